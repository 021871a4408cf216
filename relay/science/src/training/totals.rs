//! Sums and counts over days.

use std::collections::BTreeMap;

use jiff::civil::Date;
use spotter_model::Meters;
use spotter_model::activity::ActivityType;

use super::{Entry, Training};
use crate::calendar::{Days, days_between};
use crate::race::{HALF, MARATHON};

/// A watch may measure a course this much short.
const COURSE_SHARE: f64 = 0.99;

/// Of what is known: an activity without a distance adds none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub activities: u32,
    /// Those with no duration, and so no load.
    pub untimed: u32,
    pub training_days: u32,
    pub seconds: u64,
    pub distance: Meters,
    pub ascent: Meters,
    pub load: f64,
    /// Runs of at least that length. A marathon is not also a half.
    pub half_marathons: u32,
    pub marathons: u32,
}

/// Up to and including an entry: the count and distance of its sport, and the days in a row with any exercise.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub count: u32,
    pub distance: Meters,
    pub streak: u32,
}

impl Training {
    pub fn totals(&self, days: &Days, sport: Option<ActivityType>) -> Totals {
        let is_ever = self.span(days).len() == self.inputs.past().len();
        self.ever.get(&sport).filter(|_| is_ever).copied().unwrap_or_else(|| self.add_up(days, sport))
    }

    pub(super) fn add_up(&self, days: &Days, sport: Option<ActivityType>) -> Totals {
        let (mut totals, mut last) = (Totals::default(), None);
        for (entry, scored) in self.scored(days).filter(|(entry, _)| entry.is_of(sport)) {
            let figures = &entry.digest.figures;
            let distance = figures.distance.unwrap_or_default();
            let covers = |course: Meters| entry.kind == ActivityType::Run && distance >= course * COURSE_SHARE;
            totals.activities += 1;
            totals.untimed += u32::from(figures.timer_s == 0);
            totals.training_days += u32::from(last.replace(entry.date) != Some(entry.date));
            totals.seconds += u64::from(figures.timer_s);
            totals.distance = totals.distance + distance;
            totals.ascent = totals.ascent + figures.ascent.unwrap_or_default();
            totals.load += scored.load.map_or(0.0, |load| load.value);
            totals.half_marathons += u32::from(covers(HALF) && !covers(MARATHON));
            totals.marathons += u32::from(covers(MARATHON));
        }
        totals
    }

    /// By timer time, self-reported ones included.
    pub fn longest_session(&self, days: &Days, sport: ActivityType) -> Option<&Entry> {
        self.entries(days).iter().filter(|entry| entry.kind == sport).max_by_key(|entry| entry.digest.figures.timer_s)
    }

    /// On or before `date`.
    pub fn last_entry(&self, date: Date, sport: Option<ActivityType>) -> Option<&Entry> {
        self.entries(&(Date::MIN..=date)).iter().rfind(|entry| entry.is_of(sport))
    }

    /// Days in a row with any exercise. A streak that reached the day before is still alive.
    pub fn streak(&self, date: Date) -> u32 {
        let last = self.span(&(Date::MIN..=date)).next_back();
        last.filter(|last| days_between(self.inputs.entries[*last].date, date) <= 1)
            .map_or(0, |last| self.tallies[last].streak)
    }
}

pub(super) fn tally(entries: &[Entry]) -> Vec<Tally> {
    let mut by_sport: BTreeMap<ActivityType, Tally> = BTreeMap::new();
    let (mut streak, mut last) = (0, None);
    let count = |entry: &Entry| {
        streak = match last.replace(entry.date).map(|last| days_between(last, entry.date)) {
            Some(0) => streak,
            Some(1) => streak + 1,
            _ => 1,
        };
        let tally = by_sport.entry(entry.kind).or_default();
        *tally = Tally {
            count: tally.count + 1,
            distance: tally.distance + entry.digest.figures.distance.unwrap_or_default(),
            streak,
        };
        *tally
    };
    entries.iter().map(count).collect()
}
