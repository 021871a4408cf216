//! Two corrections to a trainer's ERG target: matching it to the pedals, and letting go when the rider stalls.

use spotter_model::{Rpm, Watts};

use crate::time::{Moment, Streak, secs};

/// Trims the trainer's target so that the power meter, not the trainer, reads what the step asks for.
#[derive(Debug)]
pub struct PowerMatch {
    /// Trainer watts for each watt at the pedals.
    ratio: f64,
    target: Watts,
    settled: Streak,
}

impl Default for PowerMatch {
    fn default() -> Self {
        Self { ratio: 1.0, target: Watts::ZERO, settled: Streak::default() }
    }
}

impl PowerMatch {
    /// Meters and trainers that work differ by less. A wrong side setting must not halve or double the load.
    const MOST_SHARE: f64 = 0.1;
    const MOST: Watts = Watts(30.0);
    /// Each second's weight: about half a minute to follow, so that pedalling noise does not make it surge.
    const WEIGHT: f64 = 1.0 / 30.0;

    pub fn tick(&mut self, target: Watts, meter: Option<Watts>, trainer: Option<Watts>, now: Moment) {
        let same_target = (target - std::mem::replace(&mut self.target, target)).abs() <= Watts(5.0);
        let ratio =
            meter.zip(trainer).filter(|(meter, _)| *meter >= Watts(50.0)).map(|(meter, trainer)| trainer / meter);
        let ratio = ratio.filter(|ratio| (0.75..=1.33).contains(ratio));
        self.settled.observe(same_target && ratio.is_some(), now);
        if let Some(ratio) = ratio.filter(|_| self.settled.has_lasted(secs(10), now)) {
            self.ratio += (ratio - self.ratio) * Self::WEIGHT;
            self.ratio = self.ratio.clamp(1.0 - Self::MOST_SHARE, 1.0 + Self::MOST_SHARE);
        }
    }

    pub fn apply(&self, target: Watts) -> Watts {
        // Whole percents, so that noise does not cause a write a second.
        let share = ((self.ratio - 1.0) * 100.0).round() / 100.0;
        target + Watts((target.0 * share).clamp(-Self::MOST.0, Self::MOST.0))
    }
}

/// In ERG a falling cadence raises the resistance, which slows the rider further. This breaks that spiral.
#[derive(Debug)]
pub struct StallGuard {
    stalling: Streak,
    /// The share of the target that is applied.
    share: f64,
}

impl Default for StallGuard {
    fn default() -> Self {
        Self { stalling: Streak::default(), share: 1.0 }
    }
}

impl StallGuard {
    const STALL: Rpm = Rpm(50.0);
    const RELEASED_SHARE: f64 = 0.3;
    const RETURN_A_SECOND: f64 = 0.07;

    /// `hinted` is the lowest cadence that the step asks for: a grinding drill is no stall.
    pub fn tick(&mut self, cadence: Option<Rpm>, hinted: Option<Rpm>, now: Moment) {
        let stall = hinted.map_or(Self::STALL, |hinted| Self::STALL.min(hinted - Rpm(10.0)));
        self.stalling.observe(cadence.is_some_and(|cadence| cadence < stall), now);
        if self.stalling.has_lasted(secs(3), now) {
            self.release();
        } else if cadence.is_none_or(|cadence| cadence >= stall + Rpm(5.0)) {
            self.share = (self.share + Self::RETURN_A_SECOND).min(1.0);
        }
    }

    /// Also for a rider who starts again from standstill.
    pub fn release(&mut self) {
        self.share = Self::RELEASED_SHARE;
    }

    pub fn is_released(&self) -> bool {
        self.share < 1.0
    }

    pub fn apply(&self, target: Watts) -> Watts {
        target * self.share
    }
}
