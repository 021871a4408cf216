//! Cranks and wheels report a running count and the time of the latest turn. A rate takes two such reports.

use std::time::Duration;

use spotter_model::Rpm;

use crate::wire::{Number, Reader, U16, Writer};

/// With no new turn for this long, the rate is 0.
const HOLD: Duration = Duration::from_secs(3);

/// Turns successive packets into a rate. `now` is measured from any fixed moment.
#[derive(Clone, Debug)]
pub struct RevolutionCounter {
    ticks_per_s: f64,
    count_mask: u32,
    fastest: Rpm,
    /// The latest turn, and when we first heard of it.
    baseline: Option<(Revolutions, Duration)>,
    rate: Option<Rpm>,
}

impl RevolutionCounter {
    /// For the crank data of either CSC or Cycling Power.
    pub fn crank() -> Self {
        Self { ticks_per_s: 1024.0, count_mask: 0xffff, fastest: Rpm(250.0), baseline: None, rate: None }
    }

    pub fn csc_wheel() -> Self {
        // About 125 km/h on a road wheel.
        Self { count_mask: u32::MAX, fastest: Rpm(1000.0), ..Self::crank() }
    }

    pub fn power_wheel() -> Self {
        Self { ticks_per_s: 2048.0, ..Self::csc_wheel() }
    }

    /// Takes a packet's count, and gives the rate as [`Self::rate`] does.
    pub fn update(&mut self, latest: Revolutions, now: Duration) -> Option<Rpm> {
        // Sensors repeat themselves between turns.
        if self.baseline.is_none_or(|(before, _)| before.count != latest.count) {
            self.rate = self.baseline.and_then(|(before, at)| self.between(before, latest, now.saturating_sub(at)));
            self.baseline = Some((latest, now));
        }
        self.rate(now)
    }

    /// The latest rate; 0 after 3 s without a turn; `None` until two reports can be compared.
    /// Whether the sensor is still there is for the caller to judge.
    pub fn rate(&self, now: Duration) -> Option<Rpm> {
        let (_, at) = self.baseline?;
        if now.saturating_sub(at) >= HOLD { Some(Rpm::ZERO) } else { self.rate }
    }

    /// Call after a reconnect: the sensor may have started counting anew.
    pub fn reset(&mut self) {
        (self.baseline, self.rate) = (None, None);
    }

    fn between(&self, before: Revolutions, latest: Revolutions, waited: Duration) -> Option<Rpm> {
        let turns = latest.count.wrapping_sub(before.count) & self.count_mask;
        let span_s = f64::from(latest.ticks.wrapping_sub(before.ticks)) / self.ticks_per_s;
        let rate = Rpm(60.0 * f64::from(turns) / span_s);
        // The sensor's clock may have gone right round if we waited nearly that long, or far longer than it shows.
        let (waited_s, slack_s) = (waited.as_secs_f64(), HOLD.as_secs_f64());
        let wrapped = waited_s + slack_s >= 65_536.0 / self.ticks_per_s || span_s + slack_s < waited_s;
        (!wrapped && rate <= self.fastest).then_some(rate)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revolutions {
    /// Rolls over at 16 bits for a crank and 32 for a wheel.
    pub count: u32,
    /// When the latest turn ended, in 1/1024 s, or 1/2048 s for a Cycling Power wheel. Rolls over.
    pub ticks: u16,
}

impl Revolutions {
    pub(crate) fn read_if(flagged: bool, count: Number, reader: &mut Reader) -> Option<Self> {
        let (count, ticks): (f64, f64) = (reader.take_if(flagged, count)?, reader.take(U16)?);
        Some(Self { count: count as u32, ticks: ticks as u16 })
    }
}

impl Writer {
    pub(crate) fn revolutions(self, count: Number, turns: Option<Revolutions>) -> Self {
        self.put_some(count, turns.map(|turns| turns.count)).put_some(U16, turns.map(|turns| turns.ticks))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Feeds `(second, count, ticks)` and gives the rate after each.
    fn rates(mut counter: RevolutionCounter, reports: &[(u64, u32, u16)]) -> Vec<Option<f64>> {
        let feed = |&(second, count, ticks)| counter.update(Revolutions { count, ticks }, Duration::from_secs(second));
        reports.iter().map(feed).map(|rate| rate.map(|rate| rate.rounded().0)).collect()
    }

    #[test]
    fn count_and_clock_may_both_roll_over() {
        assert_eq!(rates(RevolutionCounter::crank(), &[(0, 65_535, 65_000), (1, 1, 488)]), [None, Some(120.0)]);
    }

    #[test]
    fn a_repeated_packet_holds_the_rate_for_three_seconds() {
        let seen = rates(RevolutionCounter::crank(), &[(0, 1, 0), (1, 2, 1024), (3, 2, 1024), (4, 2, 1024)]);
        assert_eq!(seen, [None, Some(60.0), Some(60.0), Some(0.0)]);
    }

    #[test]
    fn cranks_that_never_turned_read_zero() {
        assert_eq!(rates(RevolutionCounter::crank(), &[(0, 7, 99), (3, 7, 99)]), [None, Some(0.0)]);
    }

    #[test]
    fn a_long_rest_or_impossible_rate_starts_a_new_baseline() {
        for (second, count, ticks) in [(65, 101, 1024), (62, 101, 63_000), (20, 101, 700), (1, 0, 1024), (1, 101, 0)] {
            let reports = [(0, 100, 0), (second, count, ticks), (second + 1, count + 1, ticks + 1024)];
            assert_eq!(rates(RevolutionCounter::crank(), &reports), [None, None, Some(60.0)], "{reports:?}");
        }
    }

    #[test]
    fn a_power_meters_wheel_clock_runs_twice_as_fast() {
        let reports = [(0, 0, 0), (1, 4, 2048)];
        assert_eq!(rates(RevolutionCounter::power_wheel(), &reports)[1], Some(240.0));
        assert_eq!(rates(RevolutionCounter::csc_wheel(), &reports)[1], Some(120.0));
    }

    #[test]
    fn a_reset_forgets_the_baseline() {
        let mut counter = RevolutionCounter::crank();
        counter.update(Revolutions::default(), Duration::ZERO);
        counter.reset();
        assert_eq!(rates(counter, &[(1, 1, 1024)]), [None]);
    }
}
