//! What became of a target: the machine's answer counts for less than its readings.

use std::time::Duration;

use spotter_model::gym::TargetOutcome;

use crate::time::{Moment, Timed};

/// A write that is refused this many times in a row is not sent again until the goal changes.
const ATTEMPTS: u8 = 3;

#[derive(Debug)]
pub struct Follower {
    /// How long the readings may make no progress before the target counts as ignored.
    patience: Duration,
    goal: Option<f64>,
    /// Until then, an answer is to an earlier goal.
    written: bool,
    acknowledged: bool,
    observed: bool,
    failures: u8,
    /// The reading at the last progress, while the goal is not met.
    progress: Option<Timed<f64>>,
    moved: bool,
    stalled: bool,
}

impl Follower {
    pub fn new(patience: Duration) -> Self {
        Self {
            patience,
            goal: None,
            written: false,
            acknowledged: false,
            observed: false,
            failures: 0,
            progress: None,
            moved: false,
            stalled: false,
        }
    }

    /// A stall carries over to the next goal, so that a machine known to ignore is not given the benefit again.
    pub fn aim_at(&mut self, goal: Option<f64>) {
        if goal.is_none() {
            *self = Self::new(self.patience);
        } else if goal != self.goal {
            *self = Self { goal, progress: self.progress, stalled: self.stalled, ..Self::new(self.patience) };
        }
    }

    pub fn handle_write(&mut self) {
        self.written = true;
    }

    pub fn handle_answer(&mut self, accepted: bool) {
        if !self.written {
            return;
        }
        self.acknowledged |= accepted;
        self.failures = if accepted { 0 } else { self.failures.saturating_add(1) };
    }

    /// `None` when the reading says nothing about the target, as with a rider who is not pedalling.
    pub fn handle_reading(&mut self, reading: Option<f64>, tolerance: f64, now: Moment) {
        let Some((goal, reading)) = self.goal.zip(reading) else {
            self.progress = None;
            return;
        };
        self.observed = (reading - goal).abs() <= tolerance;
        let mark = *self.progress.get_or_insert(Timed::new(reading, now));
        let nearer = (mark.value - goal).abs() - (reading - goal).abs() >= tolerance;
        self.moved |= nearer && self.written;
        if self.observed || nearer {
            self.progress = (!self.observed).then_some(Timed::new(reading, now));
            self.stalled = false;
        } else if now.since(mark.at) >= self.patience {
            self.stalled = true;
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.failures >= ATTEMPTS
    }

    pub fn outcome(&self) -> TargetOutcome {
        if self.observed {
            TargetOutcome::Observed
        } else if self.stalled || self.has_given_up() {
            TargetOutcome::Ignored
        } else if self.acknowledged || self.moved {
            TargetOutcome::Acknowledged
        } else {
            TargetOutcome::Pending
        }
    }

    /// Whether the machine obeys, once this target has shown it either way.
    pub fn evidence(&self) -> Option<bool> {
        match self.outcome() {
            TargetOutcome::Observed => self.moved.then_some(true),
            TargetOutcome::Ignored => Some(false),
            TargetOutcome::Pending | TargetOutcome::Acknowledged => None,
        }
    }
}
