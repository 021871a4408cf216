//! The way back, after a race and after a break.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::{days_between, days_ending};

use crate::outlook::Effort;
use crate::session::{Kind, Session};
use crate::{Limit, Situation};

/// From so many minutes of racing on foot: the days of rest, and the days with nothing hard or long.
const AFTER_RACE: [(f64, i32, i32); 3] = [(150.0, 3, 14), (75.0, 2, 7), (0.0, 1, 3)];
const LONGEST_RECOVERY_DAYS: i32 = AFTER_RACE[0].2;
/// For a race that was reported without its time.
const UNTIMED_MIN_PER_KM: f64 = 6.0;
/// From so many days away: the share of a usual session to come back with.
const AFTER_BREAK: [(i32, f64); 4] = [(70, 0.5), (42, 0.6), (21, 0.7), (14, 0.8)];
/// After the first session back, the share grows to the whole in this time.
const RETURN_DAYS: i32 = 14;
/// A planned session is not cut by less than this leaves.
const NEAR_ENOUGH: f64 = 0.9;

/// A day that belongs to the recovery from a race.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recovery {
    pub race: Date,
    pub days_since: i32,
    pub rest_days: i32,
    pub easy_days: i32,
}

/// A break that still lasts, or has only just ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layoff {
    /// The last day of training before it.
    pub after: Date,
    pub days: i32,
    /// Of a usual session.
    pub share: f64,
}

impl Situation<'_> {
    /// Today's, from a race that was done.
    pub fn recovery(&self) -> Option<Recovery> {
        let days = days_ending(self.today(), LONGEST_RECOVERY_DAYS + 1);
        self.training.entries(&days).iter().find(|entry| entry.is_race)?;
        let outlook = self.outlook(self.plan, &days);
        self.recovery_on(self.today(), outlook.within(&days).iter().filter(|effort| effort.planned.is_none()))
    }

    /// From whichever race among these efforts has the most of its recovery left. A day's legs are one race.
    pub fn recovery_on<'e>(&self, date: Date, efforts: impl IntoIterator<Item = &'e Effort<'e>>) -> Option<Recovery> {
        let legs: Vec<&Effort> = efforts.into_iter().filter(|it| it.is_race && it.date <= date).collect();
        let of = |race: Date| {
            let minutes: f64 = legs.iter().filter(|leg| leg.date == race).map(|leg| minutes_on_foot(leg)).sum();
            let (_, rest_days, easy_days) = AFTER_RACE.into_iter().find(|(least, ..)| minutes >= *least)?;
            let rest_days = rest_days.max(self.limit(Limit::RestDaysAfterRace) as i32);
            Some(Recovery {
                race,
                days_since: days_between(race, date),
                rest_days,
                easy_days: easy_days.max(rest_days),
            })
        };
        let lasting = legs.iter().filter_map(|leg| of(leg.date)).filter(|it| it.days_since <= it.easy_days);
        lasting.max_by_key(|it| (it.is_rest(), it.easy_days - it.days_since))
    }

    /// For a session that asks too much after a break: the break, and the share of the session that fits.
    pub fn too_soon(&self, session: &Session) -> Option<(Layoff, f64)> {
        let sport = session.sport.activity().filter(|_| session.sets.is_empty() && session.kind != Some(Kind::Race))?;
        let (layoff, planned) = (self.layoff(Some(sport))?, self.estimate(session));
        let fitting = layoff.share * f64::from(self.capacity(sport)?.seconds) / f64::from(planned.seconds.max(1));
        let is_first_back = self.training.last_entry(self.today(), Some(sport))?.date == layoff.after;
        let share = if planned.is_hard && is_first_back { fitting.min(layoff.share) } else { fitting };
        (share < NEAR_ENOUGH).then_some((layoff, share))
    }

    /// From one sport, or from all training.
    pub fn layoff(&self, sport: Option<ActivityType>) -> Option<Layoff> {
        let lately = days_ending(self.today(), RETURN_DAYS);
        let is_own = |kind| sport.is_none_or(|sport| sport == kind);
        let after = self.training.last_entry(lately.start().yesterday().ok()?, sport)?.date;
        let back = self.training.entries(&lately).iter().find(|entry| is_own(entry.kind));
        let back = back.map_or(self.today(), |entry| entry.date);
        let days = days_between(after, back);
        let (_, first) = AFTER_BREAK.into_iter().find(|(least, _)| days >= *least)?;
        let regained = f64::from(days_between(back, self.today())) / f64::from(RETURN_DAYS);
        Some(Layoff { after, days, share: first + (1.0 - first) * regained })
    }
}

impl Recovery {
    pub fn is_rest(self) -> bool {
        self.days_since <= self.rest_days
    }

    /// In the first half of it.
    pub fn is_early(self) -> bool {
        self.is_rest() || 2 * self.days_since <= self.easy_days
    }

    pub fn reason(self) -> String {
        let Self { race, rest_days, easy_days, .. } = self;
        let days = if rest_days == 1 { "a day".into() } else { format!("{rest_days} days") };
        format!("the race on {race} takes {days} of rest, and {easy_days} with nothing hard or long")
    }
}

/// Racing on a bike or in water takes about half as long to recover from.
fn minutes_on_foot(leg: &Effort) -> f64 {
    let by_distance = leg.distance.filter(|_| leg.seconds == 0 && leg.sport.is_on_foot());
    let minutes = by_distance.map_or(f64::from(leg.seconds) / 60.0, |far| UNTIMED_MIN_PER_KM * far.0 / 1000.0);
    if leg.sport.is_on_foot() { minutes } else { minutes / 2.0 }
}
