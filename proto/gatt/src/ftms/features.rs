use crate::wire::{Reader, U32, Writer, bit_set};
use crate::{DecodeError, Uuid16};

/// Fitness Machine Feature (2ACC). Only a claim: machines list what they lack and leave out what they have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub measured: Measured,
    /// `None` when the packet is cut before it, which is not the same as "nothing can be set".
    pub settable: Option<Settable>,
}

impl Features {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::MACHINE_FEATURES, bytes);
        let measured = Measured(reader.word(U32, "feature bits")?);
        Ok(Self { measured, settable: reader.word(U32, "target bits").ok().map(Settable) })
    }

    pub fn encode(&self) -> Vec<u8> {
        Writer::default().put(U32, self.measured.0).put_some(U32, self.settable.map(|bits| bits.0)).finish()
    }
}

bit_set! {
    /// What a machine says it reports.
    Measured {
        AVG_SPEED = 0, "avg_speed";
        CADENCE = 1, "cadence";
        DISTANCE = 2, "distance";
        INCLINE = 3, "incline";
        ELEVATION = 4, "elevation";
        PACE = 5, "pace";
        STEP_COUNT = 6, "step_count";
        RESISTANCE = 7, "resistance";
        STRIDE_COUNT = 8, "stride_count";
        ENERGY = 9, "energy";
        HEART_RATE = 10, "heart_rate";
        MET = 11, "met";
        ELAPSED_TIME = 12, "elapsed_time";
        REMAINING_TIME = 13, "remaining_time";
        POWER = 14, "power";
        BELT_FORCE = 15, "belt_force";
        USER_DATA_RETENTION = 16, "user_data_retention";
    }
}

bit_set! {
    /// The targets that a machine says it takes.
    Settable {
        SPEED = 0, "speed";
        INCLINE = 1, "incline";
        RESISTANCE = 2, "resistance";
        POWER = 3, "power";
        HEART_RATE = 4, "heart_rate";
        ENERGY = 5, "energy";
        STEPS = 6, "steps";
        STRIDES = 7, "strides";
        DISTANCE = 8, "distance";
        TIME = 9, "time";
        TIME_IN_TWO_ZONES = 10, "time_in_two_zones";
        TIME_IN_THREE_ZONES = 11, "time_in_three_zones";
        TIME_IN_FIVE_ZONES = 12, "time_in_five_zones";
        SIMULATION = 13, "simulation";
        WHEEL_CIRCUMFERENCE = 14, "wheel_circumference";
        SPIN_DOWN = 15, "spin_down";
        CADENCE = 16, "cadence";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_word_lists_the_targets() {
        // A Stages SB20, from the SB20-power-proxy project.
        let features = Features::decode(&hex::decode("8a4000000e200000").unwrap()).unwrap();
        assert_eq!(features.settable.unwrap().names(), ["incline", "resistance", "power", "simulation"]);
        assert!(features.measured.contains(Measured::CADENCE | Measured::POWER));
    }

    #[test]
    fn a_cut_packet_leaves_the_targets_unknown() {
        assert_eq!(Features::decode(&[4, 0, 0, 0, 3]), Ok(Features { measured: Measured::DISTANCE, settable: None }));
    }
}
