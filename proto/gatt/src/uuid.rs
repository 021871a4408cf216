use std::fmt;
use std::str::FromStr;

use spotter_model::text::excerpt;

/// A service or characteristic, by the short number that the Bluetooth SIG gave it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid16(pub u16);

macro_rules! assigned {
    ($($constant:ident = $number:literal, $name:literal;)+) => {
        impl Uuid16 {
            $(pub const $constant: Self = Self($number);)+

            /// Every number that has a constant here.
            pub const KNOWN: &'static [Self] = &[$(Self::$constant),+];

            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some($name),)+
                    _ => None,
                }
            }
        }
    };
}

assigned! {
    FITNESS_MACHINE = 0x1826, "fitness machine service";
    HEART_RATE = 0x180D, "heart rate service";
    RUNNING_SPEED_AND_CADENCE = 0x1814, "running speed and cadence service";
    CYCLING_SPEED_AND_CADENCE = 0x1816, "cycling speed and cadence service";
    CYCLING_POWER = 0x1818, "cycling power service";
    BATTERY = 0x180F, "battery service";
    DEVICE_INFORMATION = 0x180A, "device information service";

    MACHINE_FEATURES = 0x2ACC, "fitness machine feature";
    TREADMILL_DATA = 0x2ACD, "treadmill data";
    CROSS_TRAINER_DATA = 0x2ACE, "cross trainer data";
    ROWER_DATA = 0x2AD1, "rower data";
    BIKE_DATA = 0x2AD2, "indoor bike data";
    TRAINING_STATUS = 0x2AD3, "training status";
    SPEED_RANGE = 0x2AD4, "speed range";
    INCLINE_RANGE = 0x2AD5, "incline range";
    RESISTANCE_RANGE = 0x2AD6, "resistance range";
    HEART_RATE_RANGE = 0x2AD7, "heart rate range";
    POWER_RANGE = 0x2AD8, "power range";
    CONTROL_POINT = 0x2AD9, "fitness machine control point";
    MACHINE_STATUS = 0x2ADA, "fitness machine status";

    HEART_RATE_MEASUREMENT = 0x2A37, "heart rate measurement";
    BODY_LOCATION = 0x2A38, "body sensor location";
    RSC_MEASUREMENT = 0x2A53, "RSC measurement";
    RSC_FEATURES = 0x2A54, "RSC feature";
    CSC_MEASUREMENT = 0x2A5B, "CSC measurement";
    CSC_FEATURES = 0x2A5C, "CSC feature";
    SENSOR_LOCATION = 0x2A5D, "sensor location";
    POWER_MEASUREMENT = 0x2A63, "cycling power measurement";
    POWER_FEATURES = 0x2A65, "cycling power feature";
    POWER_CONTROL_POINT = 0x2A66, "cycling power control point";

    BATTERY_LEVEL = 0x2A19, "battery level";
    SYSTEM_ID = 0x2A23, "system id";
    MODEL_NUMBER = 0x2A24, "model number";
    SERIAL_NUMBER = 0x2A25, "serial number";
    FIRMWARE_REVISION = 0x2A26, "firmware revision";
    HARDWARE_REVISION = 0x2A27, "hardware revision";
    SOFTWARE_REVISION = 0x2A28, "software revision";
    MANUFACTURER_NAME = 0x2A29, "manufacturer name";
}

/// The Bluetooth base UUID. A short number fills bits 96 to 111.
const BASE: u128 = 0x0000_0000_0000_1000_8000_0080_5f9b_34fb;

impl Uuid16 {
    pub fn to_u128(self) -> u128 {
        BASE | u128::from(self.0) << 96
    }

    /// `None` for a vendor's own UUID.
    pub fn from_u128(long: u128) -> Option<Self> {
        Some(Self((long >> 96) as u16)).filter(|short| short.to_u128() == long)
    }

    /// `treadmill data (2ACD)`, for messages.
    pub fn label(self) -> String {
        self.name().map_or_else(|| self.to_string(), |name| format!("{name} ({self})"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a 16-bit UUID: use four hex digits, such as 2ACD")]
pub struct BadUuid(String);

impl FromStr for Uuid16 {
    type Err = BadUuid;

    /// Takes `2acd`, `0x2ACD` or the long form.
    fn from_str(text: &str) -> Result<Self, BadUuid> {
        let digits = text.trim().to_ascii_lowercase().replace('-', "");
        let digits = digits.strip_prefix("0x").unwrap_or(&digits);
        let uuid = match digits.len() {
            _ if !digits.chars().all(|c| c.is_ascii_hexdigit()) => None,
            4 => u16::from_str_radix(digits, 16).ok().map(Self),
            32 => u128::from_str_radix(digits, 16).ok().and_then(Self::from_u128),
            _ => None,
        };
        uuid.ok_or_else(|| BadUuid(excerpt(text)))
    }
}

impl fmt::Display for Uuid16 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04X}", self.0)
    }
}

impl fmt::Debug for Uuid16 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_long_spellings_name_the_same_characteristic() {
        for text in ["2acd", "0x2ACD", "00002acd-0000-1000-8000-00805f9b34fb"] {
            assert_eq!(text.parse(), Ok(Uuid16::TREADMILL_DATA));
        }
    }

    #[test]
    fn a_vendor_uuid_or_stray_text_is_refused() {
        for text in ["", "2ac", "+acd", "跑a", "00002acd-0000-1000-8000-00805f9b34fc"] {
            assert!(text.parse::<Uuid16>().is_err(), "{text}");
        }
    }
}
