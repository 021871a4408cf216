use spotter_model::{Bpm, Millis};

use crate::wire::{Number, Reader, U8, U16, Writer, bit, flags};
use crate::{DecodeError, Uuid16};

/// 1/1024 s.
const RR: Number = U16.per(1.024);
/// As many as fit the longest attribute value, 512 bytes, after the other fields.
const MOST_BEATS: usize = 253;

/// Heart Rate Measurement (2A37).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeartRateMeasurement {
    /// As sent; see [`Self::pulse`].
    pub rate: Bpm,
    /// `None` when the sensor cannot tell. Only a hint: some send a good rate with no contact.
    pub contact: Option<bool>,
    pub energy_kj: Option<f64>,
    /// RR intervals, oldest first, impossible ones included.
    pub beats: Vec<Millis>,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl HeartRateMeasurement {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::HEART_RATE_MEASUREMENT, bytes);
        let flags = reader.word(U8, "flags")?;
        let rate = reader.need(if bit(flags, 0) { U16 } else { U8 }, "heart rate")?;
        let energy_kj = reader.take_if(bit(flags, 3), U16);
        let count = if bit(flags, 4) { reader.rest().len().div_ceil(RR.width).min(MOST_BEATS) } else { 0 };
        Ok(Self {
            rate,
            contact: bit(flags, 2).then_some(bit(flags, 1)),
            energy_kj,
            beats: (0..count).filter_map(|_| reader.take(RR)).collect(),
            truncated: reader.truncated(),
            trailing_bytes: reader.rest().len(),
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let wide = self.rate.rounded() > Bpm(255.0);
        let touching = self.contact == Some(true);
        let flags = flags([wide, touching, self.contact.is_some(), self.energy_kj.is_some(), !self.beats.is_empty()]);
        let writer =
            Writer::default().put(U8, flags).put(if wide { U16 } else { U8 }, self.rate).put_some(U16, self.energy_kj);
        self.beats.iter().take(MOST_BEATS).fold(writer, |writer, beat| writer.put(RR, *beat)).finish()
    }

    /// The rate, unless it is the 0 that a strap sends off the skin.
    pub fn pulse(&self) -> Option<Bpm> {
        (self.rate > Bpm::ZERO).then_some(self.rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> HeartRateMeasurement {
        HeartRateMeasurement::decode(bytes).unwrap()
    }

    #[test]
    fn beats_follow_a_wide_rate_and_energy() {
        let heart = decode(&[0x19, 0x2c, 1, 7, 0, 0, 4, 0, 2]);
        assert_eq!((heart.rate, heart.energy_kj), (Bpm(300.0), Some(7.0)));
        assert_eq!(heart.beats, [Millis(1000.0), Millis(500.0)]);
    }

    #[test]
    fn contact_counts_only_when_supported() {
        assert_eq!([2, 4, 6].map(|flags| decode(&[flags, 80]).contact), [None, Some(false), Some(true)]);
    }

    #[test]
    fn half_a_beat_is_dropped_and_marked() {
        let heart = decode(&[0x10, 60, 0, 4, 9]);
        assert_eq!((heart.beats.len(), heart.truncated), (1, true));
    }

    #[test]
    fn a_rate_of_zero_is_no_pulse() {
        assert_eq!((decode(&[4, 0]).pulse(), decode(&[4, 91]).pulse()), (None, Some(Bpm(91.0))));
    }
}
