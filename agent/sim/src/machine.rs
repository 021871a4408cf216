//! What treadmill and trainer have in common.

use serde::{Deserialize, Serialize};
use spotter_gatt::{ControlRequest, MachineStatus, ResultCode, TrainingStatus};
use spotter_model::{Kph, Meters};

use crate::Quirks;

/// What a notification holds at the default MTU.
const SHORT_PACKET: usize = 20;

pub(crate) trait Machine {
    /// Carries out a request from a client that has control, and gives the status that echoes it.
    fn obey(&mut self, request: ControlRequest) -> Result<MachineStatus, ResultCode>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Run {
    #[default]
    Stopped,
    Running,
    Paused,
}

impl Run {
    pub fn training_status(self) -> Vec<u8> {
        let code = if self == Self::Running { TrainingStatus::MANUAL } else { TrainingStatus::IDLE };
        TrainingStatus { code, ..TrainingStatus::default() }.encode()
    }
}

/// The totals on a console.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    pub distance: Meters,
    pub elapsed_s: f64,
    pub energy_kcal: f64,
}

impl Counters {
    pub fn at_power_up(quirks: &Quirks) -> Self {
        Self { distance: Meters(if quirks.counters_reset { 14_000.0 } else { 0.0 }), ..Self::default() }
    }

    pub fn count(&mut self, seconds: f64, speed: Kph, working: bool, kcal_per_s: f64, quirks: &Quirks) {
        self.distance = self.distance + Meters(speed.mps() * seconds);
        self.energy_kcal += kcal_per_s * seconds;
        if working {
            self.elapsed_s += seconds;
        }
        if quirks.counters_reset && self.elapsed_s > 60.0 {
            *self = Self::default();
        }
    }

    pub fn average_speed(&self) -> Kph {
        Kph::from_mps(self.distance.0 / self.elapsed_s.max(1.0))
    }
}

/// One second's data as the machine sends it, given the whole record and its two halves.
pub(crate) fn packets(quirks: &Quirks, second: u64, whole: Vec<u8>, halves: impl Fn() -> [Vec<u8>; 2]) -> Vec<Vec<u8>> {
    let mut packets = vec![whole];
    if quirks.split_packets {
        let [rest, speed] = halves();
        packets = vec![rest];
        packets.extend(second.is_multiple_of(quirks.speed_gap_s.saturating_add(1)).then_some(speed));
    }
    if quirks.cut_packets {
        packets.iter_mut().for_each(|packet| packet.truncate(SHORT_PACKET));
    }
    packets
}

/// `value` moved towards `goal` by no more than `most`.
pub(crate) fn approach(value: f64, goal: f64, most: f64) -> f64 {
    if (goal - value).abs() <= most { goal } else { value + most.copysign(goal - value) }
}

/// `value` after following `goal` for `seconds` with a first-order lag.
pub(crate) fn lag(value: f64, goal: f64, seconds: f64, time_constant_s: f64) -> f64 {
    goal + (value - goal) * (-seconds / time_constant_s).exp()
}
