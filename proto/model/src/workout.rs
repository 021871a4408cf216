//! Workouts, for machines, plans and calendars alike.
//!
//! [`WorkoutDocument`] is the flat JSON that people and AI clients write. [`Workout`] is the same thing checked, with
//! impossible combinations ruled out by its types. It serialises as its document.

mod check;
mod document;
mod render;

use serde::{Deserialize, Serialize};

pub use self::check::{BadWorkout, MAX_DOCUMENT_BYTES, MAX_SECONDS, MAX_STEPS};
pub use self::document::{StepDocument, WorkoutDocument};
use crate::{Bpm, Grade, Kph, Meters, Sport, Watts, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "WorkoutDocument", into = "WorkoutDocument")]
pub struct Workout {
    pub name: String,
    pub description: Option<String>,
    pub sport: Sport,
    /// For the steps that give none.
    pub incline: Option<Grade>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Step(Step),
    Repeat { times: u32, steps: Vec<Step> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub name: Option<String>,
    pub end: StepEnd,
    pub target: Target,
    pub incline: Option<Grade>,
    /// Steered with [`Target::SteerSpeed`] or [`Target::SteerPower`]; otherwise advice.
    pub heart_rate: Option<Band<Bpm>>,
    /// Advice only: revolutions a minute on a bike, steps a minute on foot.
    pub cadence: Option<Band<f64>>,
    pub intensity: Option<Intensity>,
    pub cues: Vec<Cue>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepEnd {
    Seconds(u32),
    Distance(Meters),
    /// Lasts until it is skipped.
    Open,
}

/// What the machine is told during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// The athlete chooses the effort.
    Free,
    Speed(Ramp<Kph>),
    /// Percent of the speed at threshold pace: more is faster.
    ThresholdPace(Ramp<f64>),
    Power(Ramp<Watts>),
    /// Percent of threshold power.
    ThresholdPower(Ramp<f64>),
    /// A trainer simulates this road.
    Slope(Grade),
    /// The step's heart rate is held by a speed within these bounds.
    SteerSpeed(Band<Kph>),
    /// The step's heart rate is held by a power within these bounds.
    SteerPower(Band<Watts>),
}

/// A value that moves evenly from `start` to `end` over a step. They are equal when it is steady.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp<T> {
    pub start: T,
    pub end: T,
}

/// A closed range; `low` and `high` are equal for a single value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band<T> {
    pub low: T,
    pub high: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    /// Seconds into the step.
    #[serde(default, alias = "atSecs")]
    pub at_secs: u32,
    pub text: String,
}

words! {
    pub enum Intensity {
        Warmup = "warmup",
        Active = "active",
        Rest = "rest",
        Cooldown = "cooldown",
    }
}

/// What relative targets are shares of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    #[serde(rename = "ftp_w")]
    pub power: Option<Watts>,
    /// The speed at threshold pace.
    #[serde(rename = "threshold_speed_kmh")]
    pub speed: Option<Kph>,
}

impl Workout {
    /// Every step in the order it runs, repeats written out.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks.iter().flat_map(|block| {
            let (times, steps) = match block {
                Block::Step(step) => (1, std::slice::from_ref(step)),
                Block::Repeat { times, steps } => (*times, &steps[..]),
            };
            (0..times).flat_map(move |_| steps)
        })
    }

    /// `None` when any step ends on something other than time.
    pub fn total_seconds(&self) -> Option<u32> {
        self.steps().try_fold(0, |total: u32, step| match step.end {
            StepEnd::Seconds(seconds) => total.checked_add(seconds),
            StepEnd::Distance(_) | StepEnd::Open => None,
        })
    }
}

impl Step {
    pub fn new(end: StepEnd, target: Target) -> Self {
        Self { name: None, end, target, incline: None, heart_rate: None, cadence: None, intensity: None, cues: vec![] }
    }
}

impl<T: Copy + From<f64> + Into<f64>> Ramp<T> {
    pub fn steady(value: T) -> Self {
        Self { start: value, end: value }
    }

    /// The value when `share` (0 to 1) of the step is done.
    pub fn at(self, share: f64) -> T {
        let (start, end) = (self.start.into(), self.end.into());
        T::from(start + (end - start) * share.clamp(0.0, 1.0))
    }

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Ramp<U> {
        Ramp { start: convert(self.start), end: convert(self.end) }
    }
}

impl<T: Copy + From<f64> + Into<f64>> Band<T> {
    pub fn middle(self) -> T {
        T::from(f64::midpoint(self.low.into(), self.high.into()))
    }
}

#[cfg(test)]
mod tests;
