use spotter_model::{Bpm, Grade, Kph, Watts};

use super::layout::SPEED;
use crate::wire::{Number, Reader, S16, U8, U16, Writer};
use crate::{DecodeError, Uuid16};

/// What a machine says it can be set to; never a safe limit. `step` may be 0, and `max` may lie between steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range<T> {
    pub min: T,
    pub max: T,
    /// Also 0 when the packet is cut before it.
    pub step: T,
    pub truncated: bool,
}

pub type SpeedRange = Range<Kph>;
pub type InclineRange = Range<Grade>;
/// In counts as sent: tenths of a level by the standard, but each maker has its own scale.
pub type ResistanceRange = Range<f64>;
pub type HeartRateRange = Range<Bpm>;
pub type PowerRange = Range<Watts>;

macro_rules! codec {
    ($range:ident, $characteristic:ident, $bound:expr, $step:expr) => {
        impl $range {
            pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
                read(Reader::new(Uuid16::$characteristic, bytes), $bound, $step)
            }

            pub fn encode(&self) -> Vec<u8> {
                write(*self, $bound, $step)
            }
        }
    };
}

codec!(SpeedRange, SPEED_RANGE, SPEED, SPEED);
codec!(InclineRange, INCLINE_RANGE, S16.per(10.0), U16.per(10.0));
codec!(HeartRateRange, HEART_RATE_RANGE, U8, U8);
codec!(PowerRange, POWER_RANGE, S16, U16);

impl ResistanceRange {
    /// Takes the six bytes that machines send, and the three of the GATT Specification Supplement.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (bound, step) = if bytes.len() == 3 { (U8, U8) } else { (S16, U16) };
        read(Reader::new(Uuid16::RESISTANCE_RANGE, bytes), bound, step)
    }

    pub fn encode(&self) -> Vec<u8> {
        write(*self, S16, U16)
    }
}

impl<T> Range<T> {
    pub const fn new(min: T, max: T, step: T) -> Self {
        Self { min, max, step, truncated: false }
    }
}

impl<T: PartialOrd> Range<T> {
    pub fn contains(&self, value: T) -> bool {
        self.min <= value && value <= self.max
    }
}

fn read<T: From<f64>>(mut reader: Reader, bound: Number, step: Number) -> Result<Range<T>, DecodeError> {
    Ok(Range {
        min: reader.need(bound, "minimum")?,
        max: reader.need(bound, "maximum")?,
        step: reader.take(step).unwrap_or(T::from(0.0)),
        truncated: reader.truncated(),
    })
}

fn write<T: Into<f64>>(range: Range<T>, bound: Number, step: Number) -> Vec<u8> {
    Writer::default().put(bound, range.min).put(bound, range.max).put(step, range.step).finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_incline_range_may_start_below_zero() {
        let range = InclineRange::decode(&[0xe2, 0xff, 0x96, 0, 5, 0]);
        assert_eq!(range, Ok(Range::new(Grade(-3.0), Grade(15.0), Grade(0.5))));
    }

    #[test]
    fn a_resistance_range_comes_in_six_bytes_or_three() {
        for bytes in [&[0, 0, 100, 0, 1, 0][..], &[0, 100, 1]] {
            assert_eq!(ResistanceRange::decode(bytes), Ok(Range::new(0.0, 100.0, 1.0)));
        }
    }

    #[test]
    fn a_range_needs_both_ends_but_not_its_step() {
        let cut = SpeedRange::decode(&[100, 0, 0xd0, 7]).unwrap();
        assert_eq!((cut.max, cut.step, cut.truncated), (Kph(20.0), Kph::ZERO, true));
        assert!(SpeedRange::decode(&[100, 0, 0xd0]).unwrap_err().to_string().contains("maximum"));
    }
}
