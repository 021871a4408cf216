//! The long view that a plan's weeks belong to.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::ActivityType;
use spotter_model::words;
use spotter_science::calendar::{Days, days_between, shift};

use crate::availability::Weekday;
use crate::finding::Finding;
use crate::goal::{Goal, GoalId, Goals, MOST_GOALS, Priority, Race, RaceKind};

pub const MOST_WEEKS: usize = 52;

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    pub sport: ActivityType,
    /// A Monday.
    pub start: Date,
    pub weeks: Vec<Week>,
    /// The longest session that it takes the athlete to be used to.
    pub claimed_capacity_s: Option<u32>,
    pub first_long_s: Option<u32>,
    /// Why it starts well under that capacity.
    pub easy_start_reason: Option<String>,
    pub setup: Option<Setup>,
    /// What its drafting found, which the gates pass on as warnings.
    #[serde(default)]
    pub cautions: Vec<Finding>,
}

/// What a program was drafted for, kept so that its later weeks can be drafted again.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub goal_id: Option<GoalId>,
    pub race: Option<Goal>,
    /// `None` for a triathlon.
    pub sport: Option<ActivityType>,
    pub days: usize,
    pub long_day: Weekday,
    pub strength_days: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Week {
    pub phase: Phase,
    pub is_recovery: bool,
}

words! {
    pub enum Phase {
        Base = "base",
        Build = "build",
        Peak = "peak",
        Taper = "taper",
    }
}

impl Week {
    pub fn new(phase: Phase) -> Self {
        Self { phase, is_recovery: false }
    }

    pub fn focus(&self) -> &'static str {
        match self.phase {
            _ if self.is_recovery => "absorb the training",
            Phase::Base => "easy volume",
            Phase::Build => "longer and stronger",
            Phase::Peak => "race-specific work",
            Phase::Taper => "fresh and sharp",
        }
    }
}

impl Setup {
    pub fn race_date(&self) -> Option<Date> {
        self.race.as_ref()?.date
    }

    pub fn race_kind(&self) -> Option<RaceKind> {
        self.race.as_ref()?.kind
    }
}

impl Program {
    pub fn new(name: impl Into<String>, sport: ActivityType, start: Date, weeks: Vec<Week>) -> Self {
        let (claimed_capacity_s, first_long_s, easy_start_reason, setup, cautions) = Default::default();
        Self {
            name: name.into(),
            sport,
            start,
            weeks,
            claimed_capacity_s,
            first_long_s,
            easy_start_reason,
            setup,
            cautions,
        }
    }

    pub fn days(&self) -> Days {
        self.start..=shift(self.start, 7 * self.weeks.len().min(MOST_WEEKS) as i32 - 1)
    }

    /// With its number, from 1.
    pub fn week_of(&self, date: Date) -> Option<(usize, &Week)> {
        let index = usize::try_from(days_between(self.start, date)).ok()? / 7;
        Some((index + 1, self.weeks.get(index)?))
    }
}

impl Goals {
    /// Saves the race that a program was drafted for, unless it is saved already, and ties the program to it.
    pub fn adopt(&mut self, setup: &mut Setup) {
        let Some(race) = setup.race.as_ref().filter(|_| setup.goal_id.is_none()) else { return };
        let is_same = |saved: &&Race| (saved.goal.kind, saved.goal.date) == (race.kind, race.date);
        let saved = self.races().iter().find(is_same).map(|saved| saved.id.clone());
        let has_room = self.by_id.len() < MOST_GOALS;
        setup.goal_id =
            saved.or_else(|| has_room.then(|| self.add(Goal { priority: Some(Priority::A), ..race.clone() })));
    }
}
