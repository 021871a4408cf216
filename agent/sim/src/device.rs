//! What each device is called and what it offers.

use spotter_gatt::{DeviceText, MachineTypes, ServiceData, Uuid16};
use spotter_model::gym::Role;
use spotter_model::{Address, MachineKind, words};

use crate::Quirks;

words! {
    pub enum Device {
        Treadmill = "treadmill",
        Trainer = "trainer",
        Strap = "strap",
        /// Someone else's, and off unless worn.
        SecondStrap = "second-strap",
        PowerMeter = "power-meter",
        CadenceSensor = "cadence-sensor",
        FootPod = "foot-pod",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advertisement {
    pub device: Device,
    pub address: Address,
    pub name: &'static str,
    pub services: Vec<Uuid16>,
    /// Service data of the Fitness Machine Service, from machines only.
    pub machine_data: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Characteristic {
    pub service: Uuid16,
    pub uuid: Uuid16,
    pub read: bool,
    pub notify: bool,
    pub indicate: bool,
    /// With response.
    pub write: bool,
}

impl Device {
    pub fn address(self) -> Address {
        // The top two bits mark a random static address, which belongs to no maker.
        Address::from_bytes([0xc0, 0x51, 0x4d, 0, 0, self as u8 + 1])
    }

    pub fn at(address: &Address) -> Option<Self> {
        Self::ALL.iter().copied().find(|device| device.address() == *address)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Treadmill => "Simulated treadmill",
            Self::Trainer => "Simulated trainer",
            Self::Strap => "Simulated strap",
            Self::SecondStrap => "Simulated strap 2",
            Self::PowerMeter => "Simulated power meter",
            Self::CadenceSensor => "Simulated cadence",
            Self::FootPod => "Simulated foot pod",
        }
    }

    pub fn role(self) -> Role {
        match self {
            Self::Treadmill => Role::Treadmill,
            Self::Trainer => Role::Trainer,
            Self::Strap | Self::SecondStrap => Role::Strap,
            Self::PowerMeter => Role::PowerMeter,
            Self::CadenceSensor => Role::CadenceSensor,
            Self::FootPod => Role::FootPod,
        }
    }

    /// The one that it advertises.
    pub fn service(self) -> Uuid16 {
        match self {
            Self::Treadmill | Self::Trainer => Uuid16::FITNESS_MACHINE,
            Self::Strap | Self::SecondStrap => Uuid16::HEART_RATE,
            Self::PowerMeter => Uuid16::CYCLING_POWER,
            Self::CadenceSensor => Uuid16::CYCLING_SPEED_AND_CADENCE,
            Self::FootPod => Uuid16::RUNNING_SPEED_AND_CADENCE,
        }
    }

    /// The characteristic that carries its readings.
    pub fn data(self) -> Uuid16 {
        match self {
            Self::Treadmill => Uuid16::TREADMILL_DATA,
            Self::Trainer => Uuid16::BIKE_DATA,
            Self::Strap | Self::SecondStrap => Uuid16::HEART_RATE_MEASUREMENT,
            Self::PowerMeter => Uuid16::POWER_MEASUREMENT,
            Self::CadenceSensor => Uuid16::CSC_MEASUREMENT,
            Self::FootPod => Uuid16::RSC_MEASUREMENT,
        }
    }

    pub(crate) fn machine(self) -> Option<MachineKind> {
        self.role().machine()
    }

    pub(crate) fn advertisement(self) -> Advertisement {
        let types = self.machine().map(|kind| match kind {
            MachineKind::Treadmill => MachineTypes::TREADMILL,
            MachineKind::Trainer => MachineTypes::BIKE,
        });
        Advertisement {
            device: self,
            address: self.address(),
            name: self.name(),
            services: vec![self.service()],
            machine_data: types.map(|types| ServiceData { available: true, types }.encode()),
        }
    }

    pub(crate) fn characteristics(self, quirks: &Quirks) -> Vec<Characteristic> {
        let service = self.service();
        let plain = |uuid| Characteristic { service, uuid, read: false, notify: false, indicate: false, write: false };
        let readable = |uuid| Characteristic { read: true, ..plain(uuid) };
        let notifying = |uuid| Characteristic { notify: true, ..plain(uuid) };
        let both = |uuid| Characteristic { read: true, ..notifying(uuid) };
        let control_point = |uuid| Characteristic { indicate: true, write: true, ..plain(uuid) };

        let mut all = vec![notifying(self.data())];
        if self.machine().is_some() {
            if quirks.lists_everything {
                let data = [Uuid16::TREADMILL_DATA, Uuid16::CROSS_TRAINER_DATA, Uuid16::ROWER_DATA, Uuid16::BIKE_DATA];
                all = data.map(notifying).into();
            }
            all.push(control_point(Uuid16::CONTROL_POINT));
            if quirks.bare {
                return all;
            }
            all.extend([readable(Uuid16::MACHINE_FEATURES), both(Uuid16::TRAINING_STATUS)]);
            all.extend((!quirks.no_status).then(|| notifying(Uuid16::MACHINE_STATUS)));
        } else {
            all.push(Characteristic { service: Uuid16::BATTERY, ..both(Uuid16::BATTERY_LEVEL) });
        }
        let constants: &[Uuid16] = match self {
            Self::Treadmill => &[Uuid16::SPEED_RANGE, Uuid16::INCLINE_RANGE],
            Self::Trainer => &[Uuid16::RESISTANCE_RANGE, Uuid16::POWER_RANGE],
            Self::Strap | Self::SecondStrap => &[Uuid16::BODY_LOCATION],
            Self::PowerMeter => &[Uuid16::POWER_FEATURES, Uuid16::SENSOR_LOCATION],
            Self::CadenceSensor => &[Uuid16::CSC_FEATURES],
            Self::FootPod => &[Uuid16::RSC_FEATURES],
        };
        all.extend(constants.iter().copied().map(readable));
        all.extend((self == Self::PowerMeter).then(|| control_point(Uuid16::POWER_CONTROL_POINT)));
        let texts = [Uuid16::MANUFACTURER_NAME, Uuid16::MODEL_NUMBER, Uuid16::FIRMWARE_REVISION];
        all.extend(texts.map(|uuid| Characteristic { service: Uuid16::DEVICE_INFORMATION, ..readable(uuid) }));
        all
    }

    pub(crate) fn information(self, uuid: Uuid16) -> Option<Vec<u8>> {
        let text = match uuid {
            Uuid16::MANUFACTURER_NAME => "Spotter",
            Uuid16::MODEL_NUMBER => self.name(),
            Uuid16::FIRMWARE_REVISION => "1.0",
            _ => return None,
        };
        Some(DeviceText(text.into()).encode())
    }
}

impl From<MachineKind> for Device {
    fn from(kind: MachineKind) -> Self {
        match kind {
            MachineKind::Treadmill => Self::Treadmill,
            MachineKind::Trainer => Self::Trainer,
        }
    }
}
