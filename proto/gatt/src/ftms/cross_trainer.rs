use spotter_model::{Bpm, Grade, Kph, Meters, Spm, Watts};

use super::layout::{self, Dialect, ELEVATION, Energy, Layout, MET, SLOPE, SPEED, Slot, slot};
use crate::wire::{Number, S16, U8, U16, U24, bit};
use crate::{DecodeError, Field, Uuid16};

const BACKWARD_BIT: u32 = 15;

/// Cross Trainer Data (2ACE).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrossTrainerData {
    pub speed: Field<Kph>,
    pub average_speed: Field<Kph>,
    pub distance: Field<Meters>,
    pub step_rate: Field<Spm>,
    pub average_step_rate: Field<Spm>,
    pub stride_count: Field<f64>,
    pub elevation_gain: Field<Meters>,
    pub elevation_loss: Field<Meters>,
    pub incline: Field<Grade>,
    pub ramp_deg: Field<f64>,
    /// Each maker has its own scale.
    pub resistance_raw: Field<f64>,
    pub power: Field<Watts>,
    pub average_power: Field<Watts>,
    pub energy: Energy,
    pub heart_rate: Field<Bpm>,
    pub met: Field<f64>,
    pub elapsed_s: Field<f64>,
    pub remaining_s: Field<f64>,
    pub backward: bool,
    pub dialect: Dialect,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl CrossTrainerData {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (data, flags, reader) = layout::decode::<Self>(bytes)?;
        let backward = bit(flags, BACKWARD_BIT);
        Ok(Self { backward, truncated: reader.truncated(), trailing_bytes: reader.rest().len(), ..data })
    }

    pub fn encode(&self) -> Vec<u8> {
        layout::encode(*self, u32::from(self.backward) << BACKWARD_BIT).finish()
    }

    /// The heart rate, unless it is the 0 that machines send without a sensor.
    pub fn pulse(&self) -> Option<Bpm> {
        self.heart_rate.value().filter(|rate| *rate > Bpm::ZERO)
    }
}

impl Layout for CrossTrainerData {
    const CHARACTERISTIC: Uuid16 = Uuid16::CROSS_TRAINER_DATA;
    const FLAGS: Number = U24;
    const DIALECTS: &'static [Dialect] = &[Dialect::NarrowResistance];

    fn blank(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        let [energy, hourly, by_minute] = self.energy.slots(10);
        vec![
            slot(0, "speed_kmh", SPEED, &mut self.speed),
            slot(1, "avg_speed_kmh", SPEED, &mut self.average_speed),
            slot(2, "distance_m", U24, &mut self.distance),
            slot(3, "step_rate_spm", U16.unless(&[0xffff]), &mut self.step_rate),
            slot(3, "avg_step_rate_spm", U16.unless(&[0xffff]), &mut self.average_step_rate),
            slot(4, "stride_count", U16.per(10.0), &mut self.stride_count),
            slot(5, "elev_gain_m", ELEVATION, &mut self.elevation_gain),
            slot(5, "elev_loss_m", ELEVATION, &mut self.elevation_loss),
            slot(6, "incline_pct", SLOPE, &mut self.incline),
            slot(6, "ramp_deg", SLOPE, &mut self.ramp_deg),
            slot(7, "resistance_raw", self.dialect.resistance(), &mut self.resistance_raw),
            slot(8, "power_w", S16, &mut self.power),
            slot(9, "avg_power_w", S16, &mut self.average_power),
            energy,
            hourly,
            by_minute,
            slot(11, "hr_bpm", U8, &mut self.heart_rate),
            slot(12, "met", MET, &mut self.met),
            slot(13, "elapsed_s", U16, &mut self.elapsed_s),
            slot(14, "remaining_s", U16, &mut self.remaining_s),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(packet: &str) -> CrossTrainerData {
        CrossTrainerData::decode(&hex::decode(packet).unwrap()).unwrap()
    }

    #[test]
    fn the_flags_take_three_bytes() {
        // A Life Fitness elliptical, from the TrackMyIndoorWorkout project.
        let data = decode("be2f0073022d024500006000560098020e00ffff3c0050003d000600ffffff4c2e00");
        assert_eq!((data.speed.value(), data.stride_count.value()), (Some(Kph(6.27)), Some(66.4)));
        assert_eq!((data.elapsed_s.value(), data.trailing_bytes), (Some(46.0), 0));
    }

    #[test]
    fn direction_is_a_flag_with_no_bytes() {
        let data = decode("0080006400");
        assert!(data.backward && !data.truncated);
    }
}
