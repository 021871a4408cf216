//! What the treadmill says of itself.

use spotter_gatt::{Energy, Features, Field, Measured, Settable, TreadmillData, Uuid16};
use spotter_model::{Bpm, Kph, Meters};

use super::{Belt, Treadmill};
use crate::machine::{self, Run};

const WOBBLE: [f64; 7] = [0.14, 0.0, -0.14, 0.08, -0.05, 0.11, -0.14];

impl Treadmill {
    pub fn read(&self, uuid: Uuid16) -> Option<Vec<u8>> {
        let measured = Measured::DISTANCE | Measured::INCLINE | Measured::ENERGY | Measured::ELAPSED_TIME;
        Some(match uuid {
            Uuid16::MACHINE_FEATURES => {
                Features { measured, settable: Some(Settable::SPEED | Settable::INCLINE) }.encode()
            }
            Uuid16::SPEED_RANGE => self.speeds().encode(),
            Uuid16::INCLINE_RANGE => self.inclines().encode(),
            Uuid16::TRAINING_STATUS => self.belt.run.training_status(),
            _ => return None,
        })
    }

    pub fn packets(&self, second: u64) -> Vec<Vec<u8>> {
        let belt = if self.quirks.zeros { &Belt::default() } else { &self.belt };
        let frozen = self.quirks.frozen_when_paused && belt.run == Run::Paused;
        let wobbles = self.quirks.unsteady_speed && belt.speed >= Kph(2.0);
        let speed = belt.speed + if wobbles { Kph(WOBBLE[second as usize % WOBBLE.len()]) } else { Kph::ZERO };
        let mut data = TreadmillData {
            speed: self.as_reported(if frozen { belt.speed_at_pause } else { speed }).into(),
            distance: Meters(belt.counters.distance.0.floor()).into(),
            incline: belt.incline.into(),
            energy: Energy { total_kcal: belt.counters.energy_kcal.floor().into(), ..Energy::default() },
            elapsed_s: belt.counters.elapsed_s.into(),
            ..TreadmillData::default()
        };
        if self.quirks.cut_packets {
            data.average_speed = self.as_reported(belt.counters.average_speed()).into();
            (data.elevation_gain, data.heart_rate) = (Field::NotAvailable, Bpm::ZERO.into());
        }
        machine::packets(&self.quirks, second, data.encode(), || {
            let speed = TreadmillData { speed: data.speed, ..TreadmillData::default() };
            [TreadmillData { speed: Field::Absent, ..data }.encode(), speed.encode()]
        })
    }
}
