//! The races ahead and behind, as they stand today.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::days_between;
use spotter_science::training::Entry;

use crate::Situation;
use crate::goal::{Outcome, Priority, Race};

/// After this the athlete has little to say of a race that they did not say already.
const DEBRIEF_DAYS: i32 = 28;

/// The fitness (CTL) in a race's sport, against what its template asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FitnessGap<'a> {
    pub race: Race<'a>,
    pub sport: ActivityType,
    /// `None` with nothing on record in that sport.
    pub has: Option<f64>,
    pub needs: f64,
}

impl<'a> Situation<'a> {
    /// Of any priority, today's included.
    pub fn next_race(&self) -> Option<Race<'a>> {
        self.races_ahead().next()
    }

    /// The one to train for: the nearest A race, or else the nearest B.
    pub fn goal_race(&self) -> Option<Race<'a>> {
        self.races_ahead().filter(|race| race.priority <= Priority::B).min_by_key(|race| race.priority)
    }

    fn races_ahead(&self) -> impl Iterator<Item = Race<'a>> {
        let today = self.today();
        self.goals.races().into_iter().filter(move |race| race.date >= today && race.goal.outcome() == Outcome::Open)
    }

    /// The activities that were this race.
    pub fn raced(&self, race: &Race) -> Vec<&'a Entry> {
        let day = self.training.entries(&(race.date..=race.date)).iter().filter(|entry| entry.is_race);
        let day: Vec<_> = day.map(|it| (it, it.kind, it.digest.figures.distance, it.digest.figures.timer_s)).collect();
        race.pick(&day)
    }

    /// The A and B races that are lately over, and have no debrief.
    pub fn debriefs_due(&self) -> Vec<Race<'a>> {
        let is_over = |race: &Race| match days_between(race.date, self.today()) {
            0 => race.goal.outcome() != Outcome::Open || !self.raced(race).is_empty(),
            days => (1..=DEBRIEF_DAYS).contains(&days),
        };
        let races = self.goals.races().into_iter();
        races.filter(|race| race.priority <= Priority::B && race.goal.debrief.is_none() && is_over(race)).collect()
    }

    /// The last day of a program that has run out, and has been neither ended nor followed by another.
    pub fn phase_overdue(&self) -> Option<Date> {
        Some(*self.plan.program.as_ref()?.days().end()).filter(|last| *last < self.today())
    }

    /// For each sport that the race's template has a figure for.
    pub fn fitness_for(&self, race: Race<'a>) -> Vec<FitnessGap<'a>> {
        let gap = |&(sport, needs): &(ActivityType, f64)| {
            let has = self.training.loads(Some(sport)).fitness(self.today()).map(|fitness| fitness.ctl);
            FitnessGap { race, sport, has, needs }
        };
        race.kind.template().fitness.iter().map(gap).collect()
    }
}
