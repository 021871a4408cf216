//! All that the coach goes by, at one moment.

use std::collections::BTreeSet;

use jiff::civil::Date;
use spotter_model::activity::{ActivityType, StrengthSet};
use spotter_model::workout::Thresholds;
use spotter_model::{ActivityId, Kph, WorkoutId};
use spotter_science::Training;
use spotter_science::calendar::{Days, days_ending, monday_of, shift};
use spotter_science::training::{Entry, Settings};

use crate::anomaly_log::AnomalyLog;
use crate::estimate::{Estimate, Yardstick};
use crate::goal::Goals;
use crate::lift_choices::Choices;
use crate::match_answers::Answers;
use crate::memory::Memory;
use crate::restrictions::Bar;
use crate::session::{Gait, PlanSport, Session};
use crate::{Availability, Equipment, Limit, Methodology, Plan, Report, Restrictions};

pub struct Situation<'a> {
    pub training: &'a Training,
    /// In force today, estimates included.
    pub settings: Settings,
    /// Only those that the athlete gave or tested. Machines resolve shares of threshold by these.
    pub thresholds: Thresholds,
    pub methodology: &'a Methodology,
    pub availability: &'a Availability,
    pub equipment: Option<&'a BTreeSet<Equipment>>,
    pub restrictions: Restrictions<'a>,
    /// Of the [`LINGERING_DAYS`](crate::symptoms::LINGERING_DAYS) before today.
    pub earlier_reports: Vec<(Date, &'a Report)>,
    pub plan: &'a Plan,
    pub goals: &'a Goals,
    pub answers: &'a Answers,
    pub anomaly_log: &'a AnomalyLog,
    pub memory: &'a Memory,
    pub lift_choices: &'a Choices,
    pub activities: &'a dyn Activities,
}

/// What the training maths has no use for, of each activity.
pub trait Activities: Sync {
    /// The id that an activity has now, after any merging. `None` once it is removed.
    fn current_id(&self, id: &ActivityId) -> Option<&ActivityId>;
    /// The workout or session that an agent ran.
    fn workout_id(&self, id: &ActivityId) -> Option<&WorkoutId>;
    /// The session whose calendar entry a provider paired it with.
    fn paired_session(&self, id: &ActivityId) -> Option<&WorkoutId>;
    /// Whether a provider accepted the session for that day's calendar.
    fn was_delivered(&self, session: &WorkoutId, date: Date) -> bool;
    fn sets(&self, id: &ActivityId) -> &[StrengthSet];
    /// The athlete gave the sets, whatever recorded the rest.
    fn sets_are_reported(&self, id: &ActivityId) -> bool;
}

/// The longest session of a sport that the athlete is used to.
#[derive(Clone, Copy, Debug)]
pub struct Capacity<'a> {
    pub seconds: u32,
    pub entry: &'a Entry,
    /// How far back it was looked for.
    pub within_days: i32,
}

impl<'a> Situation<'a> {
    pub fn today(&self) -> Date {
        self.training.today()
    }

    pub fn this_week(&self) -> Days {
        week_of(self.today())
    }

    pub fn limit(&self, limit: Limit) -> f64 {
        self.methodology.get(limit)
    }

    pub fn gait(&self) -> Gait {
        Gait::new(self.methodology, self.thresholds)
    }

    pub fn estimate(&self, session: &Session) -> Estimate {
        Yardstick::of(&self.settings).estimate(session)
    }

    /// Whether its estimated length is a mere allowance: a distance to run, and no record to tell a time by.
    pub fn length_is_unknown(&self, session: &Session) -> bool {
        let is_untimed = session.workout.is_none() && session.duration_s.is_none() && session.distance_m.is_some();
        is_untimed && session.sport == PlanSport::Run && self.settings.threshold_speed.is_none()
    }

    /// The sport of this session that is ruled out on its day, and by what.
    pub fn bar(&self, session: &Session) -> Option<(ActivityType, Bar<'a>)> {
        let is_today = session.date == self.today();
        let of = |sport| if is_today { self.restrictions.bar(sport) } else { self.restrictions.injury(sport) };
        self.sports(session).into_iter().find_map(|sport| Some((sport, of(sport)?)))
    }

    /// As [`Session::sports`], and running too for a walk that this athlete could only do by running.
    pub fn sports(&self, session: &Session) -> BTreeSet<ActivityType> {
        let mut sports = session.sports(self.gait());
        let implied = Yardstick::of(&self.settings).implied_speed(session);
        if sports.contains(&ActivityType::Walk) && implied.is_some_and(|speed| speed > self.gait().running_above) {
            sports.insert(ActivityType::Run);
        }
        sports
    }

    pub fn capacity(&self, sport: ActivityType) -> Option<Capacity<'a>> {
        [Limit::CapacityDays, Limit::CapacityFallbackDays].into_iter().find_map(|limit| {
            let within_days = self.limit(limit) as i32;
            let entry = self.training.longest_session(&days_ending(self.today(), within_days), sport)?;
            Some(Capacity { seconds: entry.digest.figures.timer_s, entry, within_days }).filter(|it| it.seconds > 0)
        })
    }
}

impl Gait {
    pub fn new(methodology: &Methodology, thresholds: Thresholds) -> Self {
        Self { running_above: Kph(methodology.get(Limit::RunningAboveKmh)), threshold_speed: thresholds.speed }
    }
}

/// Monday to Sunday.
pub fn week_of(date: Date) -> Days {
    monday_of(date)..=shift(monday_of(date), 6)
}
