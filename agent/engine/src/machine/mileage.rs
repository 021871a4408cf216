//! Some treadmills take and report miles an hour, so their speed agrees with our target. Their distance does not.

use std::ops::RangeInclusive;
use std::time::Duration;

use spotter_model::{Kph, Meters};

use crate::time::{Moment, STALE, Timed, secs};

/// Over less than these, a counter's rounding and lateness could pass for miles.
const SHORTEST: Duration = secs(5);
const NEAREST: Meters = Meters(10.0);
/// Distance counted over distance expected.
const MILES: RangeInclusive<f64> = 1.45..=1.8;

#[derive(Debug, Default)]
pub struct Mileage {
    speed: Option<Timed<Kph>>,
    counter: Option<Meters>,
    /// A comparison runs from one step of the counter to another, so that a coarse counter will do.
    from: Option<Timed<Meters>>,
    expected: Meters,
}

impl Mileage {
    /// True when a comparison has just ended, and says so.
    pub fn reads_miles(&mut self, speed: Option<Kph>, counter: Option<Meters>, now: Moment) -> bool {
        if let Some(speed) = speed {
            self.handle_speed(speed, now);
        }
        let Some(counter) = counter else { return false };
        let Some(before) = self.counter.replace(counter).filter(|before| *before != counter) else { return false };
        let from = self.from.filter(|_| counter > before && self.speed.is_some_and(|speed| speed.fresh(now).is_some()));
        if from.is_some_and(|from| now.since(from.at) < SHORTEST || counter - from.value < NEAREST) {
            return false;
        }
        self.from = Some(Timed::new(counter, now));
        let expected = std::mem::take(&mut self.expected);
        from.is_some_and(|from| MILES.contains(&((counter - from.value) / expected)))
    }

    fn handle_speed(&mut self, speed: Kph, now: Moment) {
        match self.speed.replace(Timed::new(speed, now)) {
            // A counter that lags would seem to gain on a slowing belt.
            Some(before) if now.since(before.at) < STALE && speed > before.value - Kph(0.3) => {
                let mean = (speed + before.value) * 0.5;
                self.expected = self.expected + Meters(mean.mps() * now.since(before.at).as_secs_f64());
            }
            _ => self.from = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_taken_for_miles(reported: f64, truly: f64, counter_step: f64) -> bool {
        let mut mileage = Mileage::default();
        (0..600).any(|second| {
            let counter = (Kph(truly).mps() * second as f64 / counter_step).floor() * counter_step;
            mileage.reads_miles(Some(Kph(reported)), Some(Meters(counter)), Moment::START + secs(second))
        })
    }

    #[test]
    fn miles_show_on_a_fine_or_a_coarse_counter_and_kilometres_never_do() {
        for counter_step in [1.0, 10.0, 100.0] {
            for speed in (10..=160).map(|tenths| f64::from(tenths) / 10.0) {
                assert!(is_taken_for_miles(speed, speed * Kph::PER_MPH, counter_step), "{speed} by {counter_step}");
                assert!(!is_taken_for_miles(speed, speed * 1.05, counter_step), "{speed} by {counter_step}");
            }
        }
    }
}
