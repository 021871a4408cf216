//! A workout while it is being read, and the rules that all readers share.

use std::fmt::Display;

use spotter_model::Sport;
use spotter_model::workout::{Band, Block, Cue, MAX_STEPS, Step, StepEnd, Target, Workout};

use super::{Error, Read};
use crate::warnings::Warnings;

// The model refuses longer text. A file is not refused for its words, so they are cut.
const NAME_CHARS: usize = 120;
const CUE_CHARS: usize = 500;
const DESCRIPTION_CHARS: usize = 4000;
const MOST_CUES_A_STEP: usize = 1000;

pub const RANGE: &str = "a machine holds one value, so the target is the middle of the range";

pub struct Draft {
    pub name: String,
    pub description: String,
    pub sport: Sport,
    pub blocks: Vec<Block>,
    pub warnings: Warnings,
    /// With repeats written out.
    steps: usize,
}

impl Draft {
    pub fn new(sport: Sport) -> Self {
        let (name, description, blocks, warnings) = Default::default();
        Self { name, description, sport, blocks, warnings, steps: 0 }
    }

    /// Checks the block now, while its place in the file is known.
    pub fn push(&mut self, place: impl Display, mut block: Block) -> Result<(), Error> {
        self.steps = self.steps.saturating_add(length(&block));
        if self.steps > MAX_STEPS {
            return Err(too_many_steps(place));
        }
        let steps = match &mut block {
            Block::Step(step) => std::slice::from_mut(step),
            Block::Repeat { steps, .. } => steps,
        };
        for step in steps {
            step.name = step.name.as_deref().and_then(|name| self.words(&place, name, NAME_CHARS));
            self.drop_impossible_advice(&place, step);
            check(self.sport, step).map_err(|problem| Error::at(&place, problem))?;
        }
        self.blocks.push(block);
        Ok(())
    }

    /// Gives the cue to whichever of `steps` runs `at_s` after the first begins.
    pub fn cue<'a>(
        &mut self,
        place: impl Display,
        steps: impl IntoIterator<Item = &'a mut Step>,
        mut at_s: u32,
        text: &str,
    ) {
        for step in steps {
            match step.end {
                StepEnd::Seconds(seconds) if at_s >= seconds => at_s -= seconds,
                _ if step.cues.len() >= MOST_CUES_A_STEP => {
                    return self.warnings.at(place, "a step has too many messages; the rest are left out");
                }
                _ => {
                    // One cue shows at a time, and files split a sentence over lines that appear together.
                    let same_time = step.cues.iter().position(|cue| cue.at_secs == at_s);
                    let before = same_time.map(|index| step.cues.remove(index).text).unwrap_or_default();
                    let text = self.words(place, &format!("{before} {}", text.trim()), CUE_CHARS);
                    return step.cues.extend(text.map(|text| Cue { at_secs: at_s, text }));
                }
            }
        }
        self.warnings.at(place, "a message that comes after the end is left out");
    }

    pub fn finish(mut self, fallback_name: &str) -> Result<Read, Error> {
        if self.blocks.is_empty() {
            return Err(Error::new("the file holds no steps"));
        }
        let (name, description) = (std::mem::take(&mut self.name), std::mem::take(&mut self.description));
        let name = [&name, fallback_name].into_iter().find_map(|name| self.words("name", name, NAME_CHARS));
        let workout = Workout {
            name: name.unwrap_or_else(|| "Workout".into()),
            description: self.words("description", &description, DESCRIPTION_CHARS),
            sport: self.sport,
            incline: None,
            blocks: self.blocks,
        };
        Ok(Read { workout: workout.checked().map_err(Error::new)?, warnings: self.warnings.into_lines() })
    }

    fn words(&mut self, place: impl Display, text: &str, most: usize) -> Option<String> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c.is_control());
        let kept: String = text.chars().take(most).collect();
        if kept.len() < text.len() {
            self.warnings.at(place, &format!("text is cut to {most} characters"));
        }
        Some(kept.replace(|c: char| c.is_control() && c != '\n', " ")).filter(|kept| !kept.is_empty())
    }

    fn drop_impossible_advice(&mut self, place: impl Display, step: &mut Step) {
        let bare = Step::new(StepEnd::Open, Target::Free);
        if step.cadence.is_some() && check(self.sport, &Step { cadence: step.cadence, ..bare.clone() }).is_err() {
            step.cadence = None;
            self.warnings.at(&place, "a cadence that nobody could hold is left out");
        }
        if step.heart_rate.is_some() && check(self.sport, &Step { heart_rate: step.heart_rate, ..bare }).is_err() {
            step.heart_rate = None;
            self.warnings.at(&place, "a heart rate that nobody could hold is left out");
        }
    }
}

/// Holds one step's numbers to the model's rules.
pub fn check(sport: Sport, step: &Step) -> Result<(), String> {
    let blocks = vec![Block::Step(Step { name: None, cues: vec![], ..*step })];
    match (Workout { name: "-".into(), description: None, sport, incline: None, blocks }).checked() {
        Ok(_) => Ok(()),
        Err(bad) => Err(format!("{} {}", bad.field.trim_start_matches("steps[0]."), bad.problem)),
    }
}

/// In steps, with a repeat written out.
pub fn length(block: &Block) -> usize {
    match block {
        Block::Step(_) => 1,
        Block::Repeat { times, steps } => steps.len().saturating_mul(*times as usize),
    }
}

pub fn too_many_steps(place: impl Display) -> Error {
    Error::at(place, format!("the workout comes to more than {MAX_STEPS} steps"))
}

/// Files give a range's ends in either order.
pub fn band<T: From<f64>>(one: f64, other: f64) -> Band<T> {
    Band { low: one.min(other).into(), high: one.max(other).into() }
}

/// Percent of threshold power for a zone of the usual seven, which begin at 55, 75, 90, 105, 120 and 150.
pub fn power_zone(zone: u32) -> Result<(f64, String), String> {
    let percent = [50.0, 65.0, 82.5, 97.5, 112.5, 135.0, 150.0].get((zone as usize).wrapping_sub(1));
    let percent = percent.ok_or(format!("power zone {zone} is not one of 1 to 7"))?;
    Ok((*percent, format!("the file does not define power zone {zone}, so it is read as {percent} % of threshold")))
}
