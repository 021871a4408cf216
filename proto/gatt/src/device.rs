//! The small characteristics in which a device tells of itself.

use spotter_model::text::printable;

use crate::wire::{Reader, U16};
use crate::{DecodeError, Uuid16};

/// The longest value that an attribute can have.
const LONGEST_TEXT: usize = 512;

/// Battery Level (2A19), in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatteryLevel(pub u8);

impl BatteryLevel {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::BATTERY_LEVEL, bytes);
        match reader.byte("percentage")? {
            percent @ 0..=100 => Ok(Self(percent)),
            other => Err(reader.invalid("percentage", other)),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        vec![self.0.min(100)]
    }
}

/// Any text of the Device Information Service (2A24 to 2A29). A serial number identifies its owner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceText(pub String);

impl DeviceText {
    /// Never fails: the text ends at the first NUL, and what is not printable UTF-8 is replaced.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let text: Vec<u8> = bytes.iter().copied().take(LONGEST_TEXT).take_while(|byte| *byte != 0).collect();
        Ok(Self(printable(&String::from_utf8_lossy(&text)).trim().into()))
    }

    pub fn encode(&self) -> Vec<u8> {
        self.0.bytes().take(self.0.floor_char_boundary(LONGEST_TEXT)).collect()
    }
}

/// RSC Feature (2A54) or CSC Feature (2A5C).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SensorFeatures(pub u16);

impl SensorFeatures {
    pub const RSC_STRIDE: u16 = 1;
    pub const RSC_DISTANCE: u16 = 1 << 1;
    pub const RSC_WALK_OR_RUN: u16 = 1 << 2;
    pub const CSC_CRANK: u16 = 1 << 1;

    pub fn decode(characteristic: Uuid16, bytes: &[u8]) -> Result<Self, DecodeError> {
        Reader::new(characteristic, bytes).word(U16, "feature bits").map(|bits| Self(bits as u16))
    }

    pub fn encode(&self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }
}

/// Body Sensor Location (2A38) or Sensor Location (2A5D). Each has its own list of codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SensorLocation(pub u8);

impl SensorLocation {
    pub const BODY_CHEST: Self = Self(1);
    pub const LEFT_PEDAL: Self = Self(7);

    pub fn decode(characteristic: Uuid16, bytes: &[u8]) -> Result<Self, DecodeError> {
        Reader::new(characteristic, bytes).byte("location").map(Self)
    }

    pub fn encode(&self) -> Vec<u8> {
        vec![self.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_padding_and_control_characters() {
        assert_eq!(DeviceText::decode(b"T\x1b9\xff \0\0junk").unwrap().0, "T 9\u{fffd}");
    }

    #[test]
    fn a_battery_is_never_over_full() {
        assert_eq!(BatteryLevel::decode(&[100]), Ok(BatteryLevel(100)));
        assert!(BatteryLevel::decode(&[101]).is_err());
        assert_eq!(BatteryLevel(255).encode(), [100]);
    }
}
