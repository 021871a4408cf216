//! Fitting a step to what a format can say: the rules that all writers share.

use std::fmt;

use spotter_model::text::excerpt;
use spotter_model::workout::{Block, Cue, Ramp, Step, StepEnd, Target, Thresholds, Workout};
use spotter_model::{Kph, Sport, Watts};

use super::{Error, draft};
use crate::warnings::Warnings;

/// A step and its number, counted from 1 with repeats written out.
#[derive(Clone, Copy)]
pub struct Numbered<'a> {
    pub number: usize,
    pub step: &'a Step,
}

impl fmt::Display for Numbered<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "step {}", self.number)?;
        self.step.name.iter().try_for_each(|name| write!(f, " ({:?})", excerpt(name)))
    }
}

/// Each block as the times it runs and its steps, which have the numbers of their first round.
pub fn blocks(workout: &Workout) -> impl Iterator<Item = (u32, Vec<Numbered<'_>>)> {
    let mut next = 1;
    workout.blocks.iter().map(move |block| {
        let (times, steps) = match block {
            Block::Step(step) => (1, std::slice::from_ref(step)),
            Block::Repeat { times, steps } => (*times, &steps[..]),
        };
        let steps = steps.iter().zip(next..).map(|(step, number)| Numbered { number, step }).collect();
        next += draft::length(block);
        (times, steps)
    })
}

/// A format that writes a repeat out copies its cues, which could turn a small workout into a huge file.
pub fn check_cues_written_out(workout: &Workout) -> Result<(), Error> {
    const MOST_CUES: usize = 2000;
    match workout.steps().flat_map(|step| &step.cues).nth(MOST_CUES) {
        Some(_) => Err(Error::new(format!("with repeats written out there are over {MOST_CUES} cues; write JSON"))),
        None => Ok(()),
    }
}

impl Numbered<'_> {
    /// Says that `format` has no way to give this step's target.
    pub fn no_such_target(self, format: &str) -> Error {
        let (what, remedy) = match self.step.target {
            Target::Free => ("a step with no target", "give it a power, or write ZWO, FIT or JSON"),
            Target::Slope(_) => ("a slope", "give the step a power, or write JSON"),
            Target::SteerSpeed(_) | Target::SteerPower(_) => {
                ("steering by heart rate", "give the step a fixed target, or write JSON")
            }
            Target::Speed(_) | Target::ThresholdPace(_) => ("a speed", "write ZWO, FIT or JSON"),
            Target::Power(_) | Target::ThresholdPower(_) => ("this power", "write JSON"),
        };
        Error::at(self, format!("{format} cannot hold {what}; {remedy}"))
    }

    /// The target in watts or km/h, if it is a share of a threshold.
    pub fn absolute(self, thresholds: Thresholds, warnings: &mut Warnings) -> Result<Target, Error> {
        match self.step.target {
            Target::ThresholdPower(share) => {
                let power = self.threshold("power", thresholds.power, warnings)?;
                self.checked(Sport::Cycling, Target::Power(share.map(|share| Watts(power.0 * share / 100.0))))
            }
            Target::ThresholdPace(share) => {
                let speed = self.threshold("pace", thresholds.speed, warnings)?;
                self.checked(Sport::Running, Target::Speed(share.map(|share| Kph(speed.0 * share / 100.0))))
            }
            target => Ok(target),
        }
    }

    /// The target as a share of a threshold, if it is in watts or km/h.
    pub fn relative(self, thresholds: Thresholds, warnings: &mut Warnings) -> Result<Target, Error> {
        match self.step.target {
            Target::Power(ramp) => {
                let power = self.threshold("power", thresholds.power, warnings)?;
                self.checked(Sport::Cycling, Target::ThresholdPower(ramp.map(|watts| watts / power * 100.0)))
            }
            Target::Speed(ramp) => {
                let speed = self.threshold("pace", thresholds.speed, warnings)?;
                self.checked(Sport::Running, Target::ThresholdPace(ramp.map(|kph| kph / speed * 100.0)))
            }
            target => Ok(target),
        }
    }

    /// The cues that come before the step ends. Others never show, and in a file would land on a later step.
    pub fn cues(self, warnings: &mut Warnings) -> Vec<Cue> {
        let shows = |cue: &&Cue| !matches!(self.step.end, StepEnd::Seconds(seconds) if cue.at_secs >= seconds);
        let cues: Vec<Cue> = self.step.cues.iter().filter(shows).cloned().collect();
        if cues.len() < self.step.cues.len() {
            warnings.at(self, "a cue that comes after its step ends is left out");
        }
        cues
    }

    /// As [`Self::cues`], led by the incline: the programs that read these formats leave a treadmill to the athlete.
    pub fn cues_with_incline(self, workout: &Workout, warnings: &mut Warnings) -> Vec<Cue> {
        let mut cues = self.cues(warnings);
        let incline = self.step.incline.or(workout.incline);
        if let Some(incline) = incline.filter(|_| workout.sport != Sport::Cycling) {
            warnings.at(self, "the format has no incline, so a message asks the athlete to set it; JSON keeps it");
            cues.insert(0, Cue { at_secs: 0, text: format!("Set the incline to {incline}.") });
        }
        cues
    }

    fn threshold<T>(self, kind: &str, threshold: Option<T>, warnings: &mut Warnings) -> Result<T, Error>
    where
        T: Copy + Into<f64> + fmt::Display,
    {
        let usable = |threshold: &T| (*threshold).into().is_finite() && (*threshold).into() > 0.0;
        let Some(threshold) = threshold.filter(usable) else {
            let problem =
                format!("this format needs the target in another unit; give a threshold {kind}, or write JSON");
            return Err(Error::at(self, problem));
        };
        warnings.at(self, &format!("the target is converted, and is the same only at a threshold of {threshold}"));
        Ok(threshold)
    }

    fn checked(self, sport: Sport, target: Target) -> Result<Target, Error> {
        draft::check(sport, &Step::new(self.step.end, target))
            .map_err(|problem| Error::at(self, format!("once converted, {problem}; check the threshold")))?;
        Ok(target)
    }
}

pub fn is_steady<T: PartialEq>(ramp: &Ramp<T>) -> bool {
    ramp.start == ramp.end
}
