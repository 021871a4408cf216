//! Some treadmills keep reporting their last speed while paused. Their counters give them away.

use spotter_model::{Kph, Meters};

use crate::time::{Moment, secs};

#[derive(Debug, Default)]
pub struct FreezeCheck {
    speed: Option<Kph>,
    distance: Option<Meters>,
    elapsed_s: Option<u32>,
    /// The smallest step that the distance has been seen to take.
    resolution: Option<Meters>,
    clock_runs: bool,
    changed_at: Moment,
}

impl FreezeCheck {
    pub fn handle_counters(&mut self, distance: Option<Meters>, elapsed_s: Option<u32>, now: Moment) {
        if let Some(distance) = distance
            && let Some(before) = self.distance.replace(distance).filter(|before| *before != distance)
        {
            let step = (distance - before).abs();
            self.resolution = Some(self.resolution.map_or(step, |smallest| smallest.min(step)));
            self.changed_at = now;
        }
        if let Some(elapsed_s) = elapsed_s
            && self.elapsed_s.replace(elapsed_s).is_some_and(|before| before != elapsed_s)
        {
            (self.clock_runs, self.changed_at) = (true, now);
        }
    }

    /// Zero in place of `speed` once both counters, each known to work, have stood still for too long at that speed.
    pub fn true_speed(&mut self, speed: Kph, now: Moment) -> Kph {
        if self.speed.replace(speed) != Some(speed) {
            self.changed_at = now;
        }
        let still_for = now.since(self.changed_at);
        let unaccounted = Meters(speed.mps() * still_for.as_secs_f64());
        let frozen = self.clock_runs
            && still_for >= secs(4)
            && self.resolution.is_some_and(|resolution| unaccounted > resolution * 2.5);
        if frozen { Kph::ZERO } else { speed }
    }
}
