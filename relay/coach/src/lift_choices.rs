//! What the athlete has said of their lifts: all that is stored of them.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::{ActivityId, Kg, words};

use crate::exercises::{self, Exercise, LiftKey};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices(pub Vec<Choice>);

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub name: String,
    pub is_preferred: bool,
    /// One that the library lacks.
    pub exercise: Option<Exercise>,
    pub given: Option<Given>,
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub weight_kg: Kg,
    pub reps: Option<u32>,
    pub said: Said,
}

/// To a suggested progression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub from_kg: Kg,
    pub to_kg: Kg,
    pub verdict: Verdict,
    pub said: Said,
}

/// A reported activity has no time of day, so the order within a day is kept by what was on record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub on: Date,
    pub after: Option<ActivityId>,
}

impl Choices {
    pub fn iter(&self) -> impl Iterator<Item = &Choice> {
        self.0.iter()
    }

    /// Those that the athlete added, for [`exercises::search`].
    pub fn exercises(&self) -> impl Iterator<Item = &Exercise> {
        self.0.iter().filter_map(|choice| choice.exercise.as_ref())
    }
}

impl Choice {
    pub fn key(&self) -> LiftKey {
        exercises::key(&self.name)
    }

    pub(crate) fn pattern(&self) -> Option<exercises::Pattern> {
        exercises::find(&self.name).or(self.exercise.as_ref()).map(|exercise| exercise.pattern)
    }

    pub(crate) fn says_something(&self) -> bool {
        self.is_preferred || self.exercise.is_some() || self.given.is_some() || self.answer.is_some()
    }
}

words! {
    pub enum Verdict {
        Pending = "pending",
        Approved = "approved",
        Declined = "declined",
    }
}
