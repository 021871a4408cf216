//! Distance since the workout began.
//!
//! A machine's counter is the authority, but it may start anywhere, reset, be coarse or be missing. So its forward
//! steps are summed, and speed fills in between them.

use std::time::Duration;

use spotter_model::{Kph, Meters};

/// The coarsest counters step by 100 m. A larger jump than speed explains is a counter that was set, not distance.
const LARGEST_UNEXPLAINED_STEP: Meters = Meters(150.0);

#[derive(Debug, Default)]
pub struct Odometer {
    counter: Option<Meters>,
    /// Whether the counter has stepped since counting (re)started: its first step includes distance from before.
    aligned: bool,
    counted: Meters,
    filled_in: Meters,
    total: Option<Meters>,
}

impl Odometer {
    pub fn handle_counter(&mut self, counter: Meters) {
        let Some(step) = self.counter.replace(counter).map(|before| counter - before) else { return };
        if step == Meters::ZERO {
            return;
        }
        let filled_in = std::mem::take(&mut self.filled_in);
        let stalled = filled_in > step * 2.0 + Meters(20.0);
        let believable = step > Meters::ZERO && step <= filled_in + LARGEST_UNEXPLAINED_STEP && !stalled;
        self.counted = self.counted + if believable && self.aligned { step } else { filled_in };
        self.aligned = believable;
        self.update_total();
    }

    pub fn handle_speed(&mut self, speed: Kph, lasting: Duration) {
        self.filled_in = self.filled_in + Meters(speed.mps() * lasting.as_secs_f64());
        self.update_total();
    }

    /// What the counter does until the next reading does not count.
    pub fn handle_gap(&mut self) {
        (self.counter, self.aligned) = (None, false);
    }

    pub fn total(&self) -> Option<Meters> {
        self.total
    }

    fn update_total(&mut self) {
        self.total = Some(self.total.unwrap_or_default().max(self.counted + self.filled_in));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 100 s at a reported 3 m/s, with the counter's value at each second.
    fn distance(counter: impl Fn(f64) -> Option<f64>) -> f64 {
        let mut odometer = Odometer::default();
        for second in 1..=100 {
            odometer.handle_speed(Kph::from_mps(3.0), Duration::from_secs(1));
            counter(f64::from(second)).inspect(|counter| odometer.handle_counter(Meters(*counter)));
        }
        odometer.total().unwrap().0.round()
    }

    #[test]
    fn the_counter_outranks_the_reported_speed() {
        assert_eq!(distance(|second| Some(second * 4.0)), 398.0);
    }

    #[test]
    fn an_awkward_counter_gives_the_same_distance() {
        assert_eq!(distance(|_| None), 300.0);
        assert_eq!(distance(|_| Some(0.0)), 300.0);
        assert_eq!(distance(|second| Some(14_000.0 + second * 3.0)), 300.0);
        assert_eq!(distance(|second| Some(second * 3.0 % 120.0)), 300.0);
        assert_eq!(distance(|second| Some(second * 3.0 + if second > 50.0 { 9000.0 } else { 0.0 })), 300.0);
        assert!((distance(|second| Some(((second * 3.0 + 70.0) / 100.0).floor() * 100.0)) - 300.0).abs() <= 3.0);
    }
}
