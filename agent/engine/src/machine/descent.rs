//! Whether a machine's readings are falling, as opposed to wobbling.

use std::time::Duration;

use spotter_model::{Kph, MachineKind};

use crate::time::Moment;

pub const BELT_NOISE: Kph = Kph(0.3);
/// In one go; or half of it, over readings that each fell.
const PLAIN_FALL: Kph = Kph(1.0);

/// Over a belt's speed or a trainer's power.
#[derive(Debug)]
pub struct Descent {
    kind: MachineKind,
    /// Where the present fall began, the last step of it that was more than noise, and the latest reading.
    levels: Option<Levels>,
    fell_at: Option<Moment>,
    falls_in_a_row: u32,
}

#[derive(Clone, Copy, Debug)]
struct Levels {
    top: f64,
    mark: f64,
    latest: f64,
}

impl Descent {
    pub fn new(kind: MachineKind, from: Option<f64>) -> Self {
        Self { kind, levels: from.map(Levels::at), fell_at: None, falls_in_a_row: 0 }
    }

    pub fn handle_motion(&mut self, motion: f64, now: Moment) {
        let levels = self.levels.get_or_insert(Levels::at(motion));
        self.falls_in_a_row = if motion < levels.latest { self.falls_in_a_row.saturating_add(1) } else { 0 };
        levels.latest = motion;
        let noise = if self.kind == MachineKind::Treadmill { BELT_NOISE.0 } else { (levels.mark * 0.15).max(10.0) };
        if motion <= levels.mark - noise {
            (levels.mark, self.fell_at) = (motion, Some(now));
        } else if motion > levels.mark {
            (*levels, self.fell_at) = (Levels::at(motion), None);
        }
    }

    /// Enough to hold back the next escalation.
    pub fn fell_within(&self, time: Duration, now: Moment) -> bool {
        self.fell_at.is_some_and(|at| now.since(at) <= time)
    }

    /// Enough to tell a person that they need not pull the safety key.
    pub fn is_plain(&self) -> bool {
        self.levels.is_some_and(|Levels { top, latest, .. }| {
            let fall = if self.falls_in_a_row >= 2 { PLAIN_FALL * 0.5 } else { PLAIN_FALL };
            self.kind == MachineKind::Trainer || top - latest >= fall.0 || latest < top / 2.0
        })
    }
}

impl Levels {
    fn at(motion: f64) -> Self {
        Self { top: motion, mark: motion, latest: motion }
    }
}
