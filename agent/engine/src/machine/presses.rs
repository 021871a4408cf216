//! Tells a press of faster or slower from speed alone, for a console that announces nothing.
//!
//! Such a press begins a workout on a belt that may be carrying someone else, so the evidence has to be plain: a
//! whole step from one long level to another. A belt that sags under a heavy step does not give that.

use std::time::Duration;

use spotter_model::Kph;

use crate::time::{Moment, Timed, secs};

/// Just under the half km/h that a few presses give. Less is taken for the belt's own unsteadiness.
pub const SMALLEST_PRESS: Kph = Kph(0.45);
const LEVEL_WITHIN: Kph = Kph(0.2);
const LEVEL_FOR: Duration = secs(5);

#[derive(Debug, Default)]
pub struct Presses {
    level: Option<Timed<Kph>>,
    plateau: Option<Kph>,
}

impl Presses {
    pub fn was_pressed(&mut self, speed: Kph, now: Moment) -> bool {
        self.level.take_if(|level| (speed - level.value).abs() > LEVEL_WITHIN);
        let level = *self.level.get_or_insert(Timed::new(speed, now));
        if speed == Kph::ZERO {
            self.plateau = None;
        } else if now.since(level.at) >= LEVEL_FOR {
            return self.plateau.replace(speed).is_some_and(|before| (speed - before).abs() >= SMALLEST_PRESS);
        }
        false
    }
}
