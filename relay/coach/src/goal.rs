//! What the athlete is training for: races, and aims that have no start line.

mod template;

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::ActivityType;
use spotter_model::text::excerpt;
use spotter_model::{Meters, words};

pub use self::template::{RaceKind, Template};

pub const MOST_GOALS: usize = 200;
/// Of the race's distance: a watch reads a little short or long, and may run on through the cool-down.
const PLAUSIBLE_SHARE: std::ops::RangeInclusive<f64> = 0.9..=1.25;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Goals {
    pub by_id: BTreeMap<GoalId, Goal>,
    /// How many were ever saved, so that no id is given twice.
    made: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct GoalId(String);

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Goal {
    pub name: String,
    /// A race always has one.
    pub date: Option<Date>,
    /// Makes it a race.
    pub kind: Option<RaceKind>,
    pub priority: Option<Priority>,
    /// In place of the kind's.
    pub sport: Option<ActivityType>,
    pub distance_m: Option<Meters>,
    pub target_s: Option<u32>,
    pub note: Option<String>,
    pub outcome: Option<Outcome>,
    pub result_s: Option<u32>,
    pub debrief: Option<String>,
}

words! {
    pub enum Priority {
        A = "A",
        B = "B",
        C = "C",
        D = "D",
    }
}

words! {
    pub enum Outcome {
        Open = "open",
        Done = "done",
        DidNotFinish = "did_not_finish",
        Dropped = "dropped",
    }
}

/// A goal that is a race, with its kind's figures filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Race<'a> {
    pub id: &'a GoalId,
    pub goal: &'a Goal,
    pub kind: RaceKind,
    pub date: Date,
    pub priority: Priority,
}

impl Goals {
    pub fn add(&mut self, goal: Goal) -> GoalId {
        self.made = self.made.saturating_add(1);
        let id = GoalId(format!("g{}", self.made));
        self.by_id.insert(id.clone(), goal);
        id
    }

    /// By date, without those that were dropped.
    pub fn races(&self) -> Vec<Race<'_>> {
        let mut races: Vec<Race> = self.by_id.iter().filter_map(|(id, goal)| Race::of(id, goal)).collect();
        races.retain(|race| race.goal.outcome != Some(Outcome::Dropped));
        races.sort_by_key(|race| (race.date, race.priority));
        races
    }
}

impl Goal {
    /// A triathlon has none, and an `other` race only when it is given.
    pub fn sport(&self) -> Option<ActivityType> {
        self.sport.or(self.kind?.template().sport)
    }

    pub fn distance(&self) -> Option<Meters> {
        self.distance_m.or(self.kind?.template().distance)
    }

    pub fn outcome(&self) -> Outcome {
        self.outcome.unwrap_or(if self.result_s.is_some() { Outcome::Done } else { Outcome::Open })
    }

    /// Each sport of a race, with its distance where that is known.
    pub fn legs(&self) -> Vec<(ActivityType, Option<Meters>)> {
        match self.kind.map(|kind| kind.template().legs) {
            Some(legs @ [_, ..]) => legs.iter().map(|(sport, distance)| (*sport, Some(*distance))).collect(),
            _ => self.sport().map(|sport| (sport, self.distance())).into_iter().collect(),
        }
    }
}

impl<'a> Race<'a> {
    pub fn of(id: &'a GoalId, goal: &'a Goal) -> Option<Self> {
        Some(Self { id, goal, kind: goal.kind?, date: goal.date?, priority: goal.priority.unwrap_or(Priority::B) })
    }

    /// Which of its day's activities were this race: for each leg the nearest in distance, or with no distance to go by
    /// the longest. Each is given by its sport, distance and seconds.
    pub fn pick<T: Copy>(&self, day: &[(T, ActivityType, Option<Meters>, u32)]) -> Vec<T> {
        let shortest = if self.goal.outcome() == Outcome::DidNotFinish { 0.0 } else { *PLAUSIBLE_SHARE.start() };
        let best = |(sport, wanted): (ActivityType, Option<Meters>)| {
            let misfit = |distance: Option<Meters>, seconds: u32| match wanted {
                Some(wanted) => Some(distance? / wanted)
                    .filter(|share| (shortest..=*PLAUSIBLE_SHARE.end()).contains(share))
                    .map(|share| (share - 1.0).abs()),
                None => Some(-f64::from(seconds)),
            };
            let fits = day.iter().filter(|it| it.1 == sport).filter_map(|it| Some((misfit(it.2, it.3)?, it.0)));
            fits.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, key)| key)
        };
        self.goal.legs().into_iter().filter_map(best).collect()
    }
}

impl From<&str> for GoalId {
    fn from(text: &str) -> Self {
        Self(excerpt(text.trim()).to_ascii_lowercase())
    }
}

impl fmt::Display for GoalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
