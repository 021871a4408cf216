use spotter_model::{Bpm, Kph, Meters, Rpm, Watts};

use super::layout::{self, Dialect, Energy, Layout, MET, SPEED, Slot, slot};
use crate::wire::{S16, U8, U16, U24, bit};
use crate::{DecodeError, Field, Uuid16};

const CADENCE_BIT: u32 = 2;
const AVERAGE_CADENCE_BIT: u32 = 3;

/// Indoor Bike Data (2AD2). A machine may spread its fields over several packets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BikeData {
    pub speed: Field<Kph>,
    pub average_speed: Field<Kph>,
    pub cadence: Field<Rpm>,
    pub average_cadence: Field<Rpm>,
    pub distance: Field<Meters>,
    /// Each maker has its own scale.
    pub resistance_raw: Field<f64>,
    pub power: Field<Watts>,
    pub average_power: Field<Watts>,
    pub energy: Energy,
    pub heart_rate: Field<Bpm>,
    pub met: Field<f64>,
    pub elapsed_s: Field<f64>,
    pub remaining_s: Field<f64>,
    pub dialect: Dialect,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl BikeData {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (data, _, reader) = layout::decode::<Self>(bytes)?;
        Ok(Self { truncated: reader.truncated(), trailing_bytes: reader.rest().len(), ..data })
    }

    pub fn encode(&self) -> Vec<u8> {
        let both_cadences = self.cadence.value().and(self.average_cadence.value()).is_some();
        let unflagged = self.dialect == Dialect::UnflaggedCadence && both_cadences;
        layout::encode(*self, u32::from(unflagged) << CADENCE_BIT).finish()
    }

    /// The heart rate, unless it is the 0 that machines send without a sensor.
    pub fn pulse(&self) -> Option<Bpm> {
        self.heart_rate.value().filter(|rate| *rate > Bpm::ZERO)
    }
}

impl Layout for BikeData {
    const CHARACTERISTIC: Uuid16 = Uuid16::BIKE_DATA;
    const DIALECTS: &'static [Dialect] = &[Dialect::UnflaggedCadence, Dialect::NarrowResistance];

    fn blank(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        let [energy, hourly, by_minute] = self.energy.slots(8);
        vec![
            slot(0, "speed_kmh", SPEED, &mut self.speed),
            slot(1, "avg_speed_kmh", SPEED, &mut self.average_speed),
            slot(CADENCE_BIT, "cadence_rpm", U16.per(2.0), &mut self.cadence),
            slot(AVERAGE_CADENCE_BIT, "avg_cadence_rpm", U16.per(2.0), &mut self.average_cadence),
            slot(4, "distance_m", U24, &mut self.distance),
            slot(5, "resistance_raw", self.dialect.resistance(), &mut self.resistance_raw),
            slot(6, "power_w", S16, &mut self.power),
            slot(7, "avg_power_w", S16, &mut self.average_power),
            energy,
            hourly,
            by_minute,
            slot(9, "hr_bpm", U8, &mut self.heart_rate),
            slot(10, "met", MET, &mut self.met),
            slot(11, "elapsed_s", U16, &mut self.elapsed_s),
            slot(12, "remaining_s", U16, &mut self.remaining_s),
        ]
    }

    fn usual_flags(flags: u32, dialect: Dialect) -> Option<u32> {
        if dialect != Dialect::UnflaggedCadence {
            return Some(flags);
        }
        (!bit(flags, CADENCE_BIT) && bit(flags, AVERAGE_CADENCE_BIT)).then_some(flags | 1 << CADENCE_BIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(packet: &str) -> BikeData {
        BikeData::decode(&hex::decode(packet).unwrap()).unwrap()
    }

    #[test]
    fn bit_two_is_cadence() {
        // A Schwinn IC4, from the TrackMyIndoorWorkout project.
        let data = decode("44025e0bf0007a0054");
        assert_eq!((data.cadence.value(), data.power.value()), (Some(Rpm(120.0)), Some(Watts(122.0))));
    }

    #[test]
    fn cadence_without_its_flag_is_found_by_length() {
        // A Life Fitness bike, from the same project.
        let packet = "fa0b320c8909c6007c00c401000d00ce0070000a00ffffff534400";
        let data = decode(packet);
        assert_eq!((data.cadence.value(), data.power.value()), (Some(Rpm(99.0)), Some(Watts(206.0))));
        assert_eq!(hex::encode(data.encode()), packet);
    }

    #[test]
    fn two_surplus_bytes_alone_are_not_cadence() {
        let data = decode("4100c8001234");
        assert_eq!((data.cadence, data.power.value(), data.trailing_bytes), (Field::Absent, Some(Watts(200.0)), 2));
    }

    #[test]
    fn resistance_takes_one_byte_only_when_that_fits_exactly() {
        for packet in ["61001ac800", "61001a00c800", "61001a00c80000"] {
            let data = decode(packet);
            assert_eq!((data.resistance_raw.value(), data.power.value()), (Some(26.0), Some(Watts(200.0))));
        }
    }
}
