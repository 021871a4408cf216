use spotter_model::{Bpm, Grade, Kph, Meters, Watts};

use super::layout::{self, Dialect, ELEVATION, Energy, Layout, MET, SLOPE, SPEED, Slot, slot};
use crate::wire::{S16, U8, U16, U24, bit};
use crate::{DecodeError, Field, Uuid16};

/// Reserved by the standard. Huawei's extension uses it for a step count.
const STEPS_BIT: u32 = 13;

/// Treadmill Data (2ACD). A machine may spread its fields over several packets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TreadmillData {
    pub speed: Field<Kph>,
    pub average_speed: Field<Kph>,
    pub distance: Field<Meters>,
    pub incline: Field<Grade>,
    pub ramp_deg: Field<f64>,
    pub elevation_gain: Field<Meters>,
    pub elevation_loss: Field<Meters>,
    /// Its unit depends on the dialect; work pace out from speed instead.
    pub pace_raw: Field<f64>,
    pub average_pace_raw: Field<f64>,
    pub energy: Energy,
    pub heart_rate: Field<Bpm>,
    pub met: Field<f64>,
    pub elapsed_s: Field<f64>,
    pub remaining_s: Field<f64>,
    pub belt_force_n: Field<f64>,
    pub power: Field<Watts>,
    pub steps: Field<f64>,
    pub dialect: Dialect,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl TreadmillData {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (data, flags, mut reader) = layout::decode::<Self>(bytes)?;
        let steps = if holds_steps(flags, reader.rest().len()) { reader.field(U24) } else { Field::Absent };
        Ok(Self { steps, truncated: reader.truncated(), trailing_bytes: reader.rest().len(), ..data })
    }

    pub fn encode(&self) -> Vec<u8> {
        let steps = self.steps.value();
        layout::encode(*self, u32::from(steps.is_some()) << STEPS_BIT).put_some(U24, steps).finish()
    }

    /// The heart rate, unless it is the 0 that machines send without a sensor.
    pub fn pulse(&self) -> Option<Bpm> {
        self.heart_rate.value().filter(|rate| *rate > Bpm::ZERO)
    }
}

impl Layout for TreadmillData {
    const CHARACTERISTIC: Uuid16 = Uuid16::TREADMILL_DATA;
    const DIALECTS: &'static [Dialect] = &[Dialect::WidePace];

    fn blank(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        let pace = if self.dialect == Dialect::WidePace { U16 } else { U8 };
        let [energy, hourly, by_minute] = self.energy.slots(7);
        vec![
            slot(0, "speed_kmh", SPEED, &mut self.speed),
            slot(1, "avg_speed_kmh", SPEED, &mut self.average_speed),
            slot(2, "distance_m", U24, &mut self.distance),
            slot(3, "incline_pct", SLOPE, &mut self.incline),
            slot(3, "ramp_deg", SLOPE, &mut self.ramp_deg),
            slot(4, "elev_gain_m", ELEVATION.per(10.0), &mut self.elevation_gain),
            slot(4, "elev_loss_m", ELEVATION.per(10.0), &mut self.elevation_loss),
            slot(5, "pace_raw", pace, &mut self.pace_raw),
            slot(6, "avg_pace_raw", pace, &mut self.average_pace_raw),
            energy,
            hourly,
            by_minute,
            slot(8, "hr_bpm", U8, &mut self.heart_rate),
            slot(9, "met", MET, &mut self.met),
            slot(10, "elapsed_s", U16, &mut self.elapsed_s),
            slot(11, "remaining_s", U16, &mut self.remaining_s),
            slot(12, "belt_force_n", S16.unless(&[0x7fff]), &mut self.belt_force_n),
            slot(12, "power_w", S16.unless(&[0x7fff]), &mut self.power),
        ]
    }

    fn explains(flags: u32, surplus: usize) -> bool {
        surplus == 0 || holds_steps(flags, surplus)
    }
}

fn holds_steps(flags: u32, surplus: usize) -> bool {
    bit(flags, STEPS_BIT) && surplus == U24.width
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(packet: &str) -> TreadmillData {
        TreadmillData::decode(&hex::decode(packet).unwrap()).unwrap()
    }

    #[test]
    fn absent_not_available_and_zero_stay_apart() {
        // A Matrix treadmill, from the TrackMyIndoorWorkout project.
        let data = decode("9e1b000000000000000000ff7f0000ffff000000");
        assert_eq!((data.incline, data.ramp_deg), (Field::Value(Grade(0.0)), Field::NotAvailable));
        assert_eq!((data.elevation_loss, data.power), (Field::NotAvailable, Field::Absent));
    }

    #[test]
    fn a_cut_packet_keeps_its_complete_fields_and_no_more() {
        // The same machine: one byte of the hourly energy arrives, and is no value for the one-byte field after it.
        let data = decode("9e1fc60394023e01005a00ff7f3200ffff2500f4");
        assert_eq!((data.speed.value(), data.energy.total_kcal.value()), (Some(Kph(9.66)), Some(37.0)));
        assert!(data.truncated && data.energy.per_minute_kcal.is_absent() && data.heart_rate.is_absent());
    }

    #[test]
    fn a_packet_with_no_complete_field_is_an_error_that_says_what_is_missing() {
        let error = TreadmillData::decode(&[0x8c, 0x05, 0x64]).unwrap_err();
        assert_eq!(error.to_string(), "treadmill data (2ACD) is too short: it ends at byte 3, without its speed_kmh");
        assert!(TreadmillData::decode(&[0x8c]).unwrap_err().to_string().ends_with("flags"));
    }

    #[test]
    fn more_data_means_no_speed() {
        let data = decode("03008401");
        assert_eq!((data.speed, data.average_speed), (Field::Absent, Field::Value(Kph(3.88))));
    }

    #[test]
    fn steps_are_read_only_from_exactly_three_bytes() {
        assert_eq!(decode("00206400fa0000").steps, Field::Value(250.0));
        let longer = decode("00206400fa000000");
        assert_eq!((longer.steps, longer.trailing_bytes), (Field::Absent, 4));
    }

    #[test]
    fn pace_takes_the_width_that_fits() {
        for (packet, pace) in [("2004e803025b00", 2.0), ("2004e803b4005b00", 180.0)] {
            let data = decode(packet);
            assert_eq!((data.pace_raw.value(), data.elapsed_s.value()), (Some(pace), Some(91.0)));
        }
    }

    #[test]
    fn decline_and_belt_force_are_signed() {
        let data = decode("0810e803e2ffff7ff6ffff7f");
        assert_eq!((data.incline.value(), data.belt_force_n.value()), (Some(Grade(-3.0)), Some(-10.0)));
        assert_eq!(data.power, Field::NotAvailable);
    }

    #[test]
    fn the_other_half_of_a_pair_is_sent_as_not_available() {
        let data = TreadmillData { speed: Kph(10.0).into(), incline: Grade(1.5).into(), ..Default::default() };
        assert_eq!(hex::encode(data.encode()), "0800e8030f00ff7f");
    }

    #[test]
    fn a_heart_rate_of_zero_is_no_pulse() {
        assert_eq!((decode("010100").pulse(), decode("010150").pulse()), (None, Some(Bpm(80.0))));
    }
}
