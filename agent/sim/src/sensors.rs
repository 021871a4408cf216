//! Straps, power meter, cadence sensor and foot pod: each reports one side of the athlete.

use spotter_gatt::{
    BatteryLevel, CscMeasurement, HeartRateMeasurement, PowerFeatures, PowerMeasurement, PowerRequest, PowerResponse,
    PowerValue, ResultCode, RscMeasurement, SensorFeatures, SensorLocation, Uuid16,
};
use spotter_model::{Bpm, Kph, Millis, Watts};

use crate::athlete::{Athlete, Gait};
use crate::noise::Noise;
use crate::{AttError, Device, Quirks};

/// Pedals measure before the chain takes its share.
const METER_OVER_TRAINER: f64 = 1.02;

#[derive(Clone, Debug)]
pub(crate) struct Sensors {
    pub quirks: Quirks,
    pub meter_reports_one_leg: bool,
    batteries: [BatteryLevel; Device::ALL.len()],
    crank_length_mm: f64,
}

impl Sensors {
    pub fn new(quirks: Quirks) -> Self {
        let batteries = [BatteryLevel(85); Device::ALL.len()];
        Self { quirks, meter_reports_one_leg: false, batteries, crank_length_mm: 172.5 }
    }

    pub fn set_battery(&mut self, device: Device, level: BatteryLevel) {
        self.batteries[device as usize] = level;
    }

    pub fn read(&self, device: Device, uuid: Uuid16) -> Option<Vec<u8>> {
        let pod = SensorFeatures::RSC_STRIDE | SensorFeatures::RSC_DISTANCE | SensorFeatures::RSC_WALK_OR_RUN;
        let meter = PowerFeatures::CRANK | PowerFeatures::ZERO_OFFSET | PowerFeatures::CRANK_LENGTH;
        Some(match uuid {
            Uuid16::BATTERY_LEVEL => self.batteries[device as usize].encode(),
            Uuid16::BODY_LOCATION => SensorLocation::BODY_CHEST.encode(),
            Uuid16::SENSOR_LOCATION => SensorLocation::LEFT_PEDAL.encode(),
            Uuid16::POWER_FEATURES => meter.encode(),
            Uuid16::CSC_FEATURES => SensorFeatures(SensorFeatures::CSC_CRANK).encode(),
            Uuid16::RSC_FEATURES => SensorFeatures(pod).encode(),
            _ => return None,
        })
    }

    pub fn strap(&self, second: u64, mut rate: Bpm, mut beats: Vec<Millis>) -> Vec<u8> {
        if self.quirks.impossible_beats && second.is_multiple_of(10) {
            beats.push(Millis(180.0));
        }
        if self.quirks.strap_dropouts && second % 30 >= 26 {
            (rate, beats) = (Bpm::ZERO, Vec::new());
        }
        let contact = Some(rate > Bpm::ZERO && !self.quirks.no_contact);
        HeartRateMeasurement { rate, contact, beats, ..HeartRateMeasurement::default() }.encode()
    }

    pub fn meter(&self, athlete: &Athlete, power: Watts, noise: &mut Noise) -> Vec<u8> {
        let legs = if self.meter_reports_one_leg { 0.5 } else { 1.0 };
        let power = Watts(noise.around(power.0 * legs * (METER_OVER_TRAINER + self.quirks.meter_error), 0.02));
        PowerMeasurement { power, crank: Some(athlete.crank), ..PowerMeasurement::default() }.encode()
    }

    pub fn cadence(&self, athlete: &Athlete) -> Vec<u8> {
        CscMeasurement { crank: Some(athlete.crank), ..CscMeasurement::default() }.encode()
    }

    pub fn foot_pod(&self, athlete: &Athlete, speed: Kph, noise: &mut Noise) -> Vec<u8> {
        let gait = Gait::at(speed);
        let legs = if self.quirks.cadence_per_leg { 0.5 } else { 1.0 };
        let reading = RscMeasurement {
            speed: Kph(noise.around(speed.0, 0.01)),
            cadence_per_min: Some(noise.around(gait.cadence.0 * legs, 0.01)),
            stride: Some(gait.stride),
            distance: Some(athlete.distance_on_foot),
            running: gait.running,
            ..RscMeasurement::default()
        };
        reading.encode()
    }

    /// The meter's reply to a write to its control point.
    pub fn command_meter(&mut self, bytes: &[u8], pedalling: bool) -> Result<Vec<u8>, AttError> {
        let opcode = *bytes.first().ok_or(AttError::InvalidLength)?;
        let (result, value) = match PowerRequest::decode(bytes) {
            Ok(PowerRequest::ZeroOffset) if pedalling => (ResultCode::Failed, None),
            Ok(PowerRequest::ZeroOffset) => (ResultCode::Success, Some(PowerValue::Offset(-1))),
            Ok(PowerRequest::ReadCrankLength) => {
                (ResultCode::Success, Some(PowerValue::CrankLength { mm: self.crank_length_mm }))
            }
            Ok(PowerRequest::SetCrankLength { mm }) if (110.0..=236.5).contains(&mm) => {
                self.crank_length_mm = mm;
                (ResultCode::Success, None)
            }
            Ok(PowerRequest::Other { .. }) => (ResultCode::NotSupported, None),
            Ok(PowerRequest::SetCrankLength { .. }) | Err(_) => (ResultCode::InvalidParameter, None),
        };
        Ok(PowerResponse::new(opcode, result, value).encode())
    }
}
