//! Where a packet becomes a reading: which characteristics each role uses, and what their bytes mean.

use spotter_gatt::{
    BatteryLevel, BikeData, ControlResponse, CscMeasurement, DecodeError, DeviceText, Features, HeartRateMeasurement,
    InclineRange, MachineStatus, PowerMeasurement, PowerRange, PowerResponse, Range, RscMeasurement, Settable,
    SpeedRange, TreadmillData, Uuid16,
};
use spotter_model::gym::{Role, TargetKind};
use spotter_model::{Bpm, Grade, Kph, Meters, Rpm, Watts};

use crate::settings::DeviceSettings;

/// What the radio does on connecting to a device in some role. Whatever the device lacks is passed over.
#[derive(Clone, Copy, Debug)]
pub struct Handshake {
    /// Without this one the device is not what it was paired as.
    pub essential: Uuid16,
    pub reads: &'static [Uuid16],
    /// In order: a control point comes first, since it refuses writes until then.
    pub subscriptions: &'static [Uuid16],
}

impl Handshake {
    pub fn of(role: Role) -> Self {
        use Uuid16 as U;
        const MACHINE: &[U] = &[U::MACHINE_FEATURES, U::SPEED_RANGE, U::INCLINE_RANGE, U::POWER_RANGE, U::MODEL_NUMBER];
        let (essential, subscriptions): (_, &[U]) = match role {
            Role::Treadmill => {
                (U::TREADMILL_DATA, &[U::CONTROL_POINT, U::TREADMILL_DATA, U::MACHINE_STATUS, U::RSC_MEASUREMENT])
            }
            Role::Trainer => (U::BIKE_DATA, &[U::CONTROL_POINT, U::BIKE_DATA, U::MACHINE_STATUS]),
            Role::Strap => (
                U::HEART_RATE_MEASUREMENT,
                &[U::HEART_RATE_MEASUREMENT, U::RSC_MEASUREMENT, U::CSC_MEASUREMENT, U::BATTERY_LEVEL],
            ),
            Role::PowerMeter => {
                (U::POWER_MEASUREMENT, &[U::POWER_CONTROL_POINT, U::POWER_MEASUREMENT, U::BATTERY_LEVEL])
            }
            Role::CadenceSensor => (U::CSC_MEASUREMENT, &[U::CSC_MEASUREMENT, U::BATTERY_LEVEL]),
            Role::FootPod => (U::RSC_MEASUREMENT, &[U::RSC_MEASUREMENT, U::BATTERY_LEVEL]),
        };
        let reads = if role.machine().is_some() { MACHINE } else { &[U::BATTERY_LEVEL, U::MODEL_NUMBER] };
        Self { essential, reads, subscriptions }
    }
}

/// What a device said about itself during the handshake.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Greeting {
    pub advertised_name: Option<String>,
    pub reads: Vec<(Uuid16, Vec<u8>)>,
    pub subscribed: Vec<Uuid16>,
}

impl Greeting {
    fn read<T>(&self, wanted: Uuid16, decode: impl Fn(&[u8]) -> Result<T, DecodeError>) -> Option<T> {
        self.reads.iter().find(|(uuid, _)| *uuid == wanted).and_then(|(_, bytes)| decode(bytes).ok())
    }

    pub(crate) fn name(&self) -> Option<String> {
        let model = || self.read(Uuid16::MODEL_NUMBER, DeviceText::decode).map(|text| text.0);
        self.advertised_name.clone().or_else(model).map(|name| spotter_model::text::excerpt(&name))
    }

    pub(crate) fn battery_pct(&self) -> Option<u8> {
        self.read(Uuid16::BATTERY_LEVEL, BatteryLevel::decode).map(|level| level.0)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        let settable = self.read(Uuid16::MACHINE_FEATURES, Features::decode).and_then(|features| features.settable);
        Capabilities {
            settable,
            announces: self.subscribed.contains(&Uuid16::MACHINE_STATUS),
            speed: self.read(Uuid16::SPEED_RANGE, SpeedRange::decode).map(Span::of),
            incline: self.read(Uuid16::INCLINE_RANGE, InclineRange::decode).map(Span::of),
            power: self.read(Uuid16::POWER_RANGE, PowerRange::decode).map(Span::of),
        }
    }
}

/// What a machine says it can do; `None` where it does not say.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Capabilities {
    pub settable: Option<Settable>,
    /// It has a status characteristic, through which to tell of its console.
    pub announces: bool,
    pub speed: Option<Span>,
    pub incline: Option<Span>,
    pub power: Option<Span>,
}

impl Capabilities {
    /// A machine that lists no features is tried with everything.
    pub fn takes(&self, kind: TargetKind) -> bool {
        let flag = match kind {
            TargetKind::Speed => Settable::SPEED,
            TargetKind::Incline => Settable::INCLINE,
            TargetKind::Power => Settable::POWER,
            TargetKind::Slope => Settable::SIMULATION,
        };
        self.settable.is_none_or(|settable| settable.contains(flag))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub min: f64,
    pub max: f64,
    pub step: f64,
}

impl Span {
    pub fn new(min: f64, max: f64, step: f64) -> Self {
        Self { min, max, step }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self::new(self.min * factor, self.max * factor, self.step * factor)
    }

    fn of<T: Into<f64>>(range: Range<T>) -> Self {
        Self::new(range.min.into(), range.max.into(), range.step.into())
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Packet {
    Machine(MachineData),
    Reply(ControlResponse),
    Status(MachineStatus),
    HeartRate(HeartRateMeasurement),
    Running(RscMeasurement),
    Cadence(CscMeasurement),
    Power(PowerMeasurement),
    MeterReply(PowerResponse),
    Battery(u8),
    Other,
}

/// The fields of one treadmill or bike packet, in our units. A record may be split over several packets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MachineData {
    pub speed: Option<Kph>,
    pub incline: Option<Grade>,
    pub distance: Option<Meters>,
    pub elapsed_s: Option<u32>,
    pub steps: Option<f64>,
    pub power: Option<Watts>,
    pub cadence: Option<Rpm>,
    pub heart_rate: Option<Bpm>,
}

impl Packet {
    pub fn decode(device: &DeviceSettings, characteristic: Uuid16, bytes: &[u8]) -> Result<Self, DecodeError> {
        let in_kph = |speed: Kph| speed * device.reading_unit.in_kph();
        Ok(match characteristic {
            Uuid16::TREADMILL_DATA => {
                let data = TreadmillData::decode(bytes)?;
                Self::Machine(MachineData {
                    speed: data.speed.value().map(in_kph),
                    // Some send a level number here, from 60 to 1000.
                    incline: data
                        .incline
                        .value()
                        .map(|number| device.incline_map.to_true(number))
                        .filter(|incline| incline.abs() <= Grade(45.0)),
                    distance: data.distance.value(),
                    elapsed_s: data.elapsed_s.value().map(|seconds| seconds as u32),
                    steps: data.steps.value(),
                    heart_rate: data.pulse(),
                    ..MachineData::default()
                })
            }
            Uuid16::BIKE_DATA => {
                let data = BikeData::decode(bytes)?;
                Self::Machine(MachineData {
                    speed: data.speed.value().map(in_kph),
                    distance: data.distance.value(),
                    power: data.power.value().map(|power| power.max(Watts::ZERO)),
                    cadence: data.cadence.value(),
                    heart_rate: data.pulse(),
                    ..MachineData::default()
                })
            }
            Uuid16::CONTROL_POINT => Self::Reply(ControlResponse::decode(bytes)?),
            Uuid16::MACHINE_STATUS => Self::Status(MachineStatus::decode(bytes)?),
            Uuid16::HEART_RATE_MEASUREMENT => Self::HeartRate(HeartRateMeasurement::decode(bytes)?),
            Uuid16::RSC_MEASUREMENT => Self::Running(RscMeasurement::decode(bytes)?),
            Uuid16::CSC_MEASUREMENT => Self::Cadence(CscMeasurement::decode(bytes)?),
            Uuid16::POWER_MEASUREMENT => Self::Power(PowerMeasurement::decode(bytes)?),
            Uuid16::POWER_CONTROL_POINT => Self::MeterReply(PowerResponse::decode(bytes)?),
            Uuid16::BATTERY_LEVEL => Self::Battery(BatteryLevel::decode(bytes)?.0),
            _ => Self::Other,
        })
    }
}
