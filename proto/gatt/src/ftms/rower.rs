use spotter_model::{Bpm, Meters, Watts};

use super::layout::{self, Dialect, Energy, Layout, MET, Slot, slot};
use crate::wire::{S16, U8, U16, U24};
use crate::{DecodeError, Field, Uuid16};

/// Rower Data (2AD1).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowerData {
    pub strokes_per_min: Field<f64>,
    pub stroke_count: Field<f64>,
    pub average_strokes_per_min: Field<f64>,
    pub distance: Field<Meters>,
    pub pace_s_per_500m: Field<f64>,
    pub average_pace_s_per_500m: Field<f64>,
    pub power: Field<Watts>,
    pub average_power: Field<Watts>,
    /// Each maker has its own scale.
    pub resistance_raw: Field<f64>,
    pub energy: Energy,
    pub heart_rate: Field<Bpm>,
    pub met: Field<f64>,
    pub elapsed_s: Field<f64>,
    pub remaining_s: Field<f64>,
    pub dialect: Dialect,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl RowerData {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (data, _, reader) = layout::decode::<Self>(bytes)?;
        Ok(Self { truncated: reader.truncated(), trailing_bytes: reader.rest().len(), ..data })
    }

    pub fn encode(&self) -> Vec<u8> {
        layout::encode(*self, 0).finish()
    }

    /// The heart rate, unless it is the 0 that machines send without a sensor.
    pub fn pulse(&self) -> Option<Bpm> {
        self.heart_rate.value().filter(|rate| *rate > Bpm::ZERO)
    }
}

impl Layout for RowerData {
    const CHARACTERISTIC: Uuid16 = Uuid16::ROWER_DATA;
    const DIALECTS: &'static [Dialect] = &[Dialect::NarrowResistance];

    fn blank(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        let [energy, hourly, by_minute] = self.energy.slots(8);
        vec![
            slot(0, "stroke_rate_spm", U8.per(2.0), &mut self.strokes_per_min),
            slot(0, "stroke_count", U16, &mut self.stroke_count),
            slot(1, "avg_stroke_rate_spm", U8.per(2.0), &mut self.average_strokes_per_min),
            slot(2, "distance_m", U24, &mut self.distance),
            slot(3, "pace_s_per_500m", U16, &mut self.pace_s_per_500m),
            slot(4, "avg_pace_s_per_500m", U16, &mut self.average_pace_s_per_500m),
            slot(5, "power_w", S16, &mut self.power),
            slot(6, "avg_power_w", S16, &mut self.average_power),
            slot(7, "resistance_raw", self.dialect.resistance(), &mut self.resistance_raw),
            energy,
            hourly,
            by_minute,
            slot(9, "hr_bpm", U8, &mut self.heart_rate),
            slot(10, "met", MET, &mut self.met),
            slot(11, "elapsed_s", U16, &mut self.elapsed_s),
            slot(12, "remaining_s", U16, &mut self.remaining_s),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(packet: &str) -> RowerData {
        RowerData::decode(&hex::decode(packet).unwrap()).unwrap()
    }

    #[test]
    fn reserved_bits_and_vendor_bytes_are_passed_over() {
        // A Technogym Skillrow, from the TrackMyIndoorWorkout project.
        let data = decode("0221341300310400ffffffb8010000");
        assert_eq!((data.strokes_per_min.value(), data.stroke_count.value()), (Some(26.0), Some(19.0)));
        assert_eq!((data.truncated, data.trailing_bytes), (false, 4));
    }
}
