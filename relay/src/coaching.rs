//! Shows the coach an athlete's records, and carries out what is approved. The rules are in `spotter_coach`.

mod approval;
mod proposal;

use spotter_coach::live::Guard;
use spotter_coach::session::Gait;
use spotter_coach::situation::Activities;
use spotter_coach::symptoms::LINGERING_DAYS;
use spotter_coach::{Restrictions, Situation};
use spotter_model::activity::StrengthSet;
use spotter_model::{ActivityId, WorkoutId};
use spotter_science::Training;
use spotter_science::calendar::shift;

pub use self::approval::{Approver, approve, clear_in_person, in_person, reject, unknown};
pub use self::proposal::{State, propose};
use crate::logbook::Records;

impl Records {
    /// `training` is this logbook's.
    pub fn situation<'a>(&'a self, training: &'a Training) -> Situation<'a> {
        Situation {
            training,
            settings: training.settings(training.today()),
            thresholds: self.current_thresholds(),
            methodology: &self.profile.methodology,
            availability: &self.profile.availability,
            equipment: self.profile.equipment.as_ref(),
            restrictions: self.restrictions_on(training.today()),
            earlier_reports: (1..=LINGERING_DAYS)
                .map(|days_ago| shift(training.today(), -days_ago))
                .filter_map(|date| Some((date, &self.days.get(&date)?.report)))
                .collect(),
            plan: &self.plan,
            goals: &self.goals,
            answers: &self.match_answers,
            anomaly_log: &self.anomaly_log,
            memory: &self.memory,
            lift_choices: &self.lift_choices,
            activities: self,
        }
    }

    /// Cheap, since it needs no [`Training`].
    pub fn restrictions_on(&self, today: jiff::civil::Date) -> Restrictions<'_> {
        Restrictions { injuries: self.injuries.iter().collect(), report: self.days.get(&today).map(|day| &day.report) }
    }

    pub fn guard(&self) -> Guard<'_> {
        Guard { restrictions: self.restrictions_on(self.today()), gait: self.gait() }
    }

    pub fn gait(&self) -> Gait {
        Gait::new(&self.profile.methodology, self.current_thresholds())
    }

    /// What has to be asked before anything can be planned. Empty once the athlete has told us about themselves.
    pub fn setup_questions(&self) -> Vec<&'static str> {
        let profile = &self.profile;
        let is_known = !profile.availability.usual.is_empty()
            || profile.equipment.is_some()
            || profile.nickname.is_some()
            || profile.person != self.provided.adopted;
        let questions = [
            (true, "On which days can they train, and for how long? (update_profile)"),
            (self.time_zones.current().is_none(), "Which time zone are they in? (update_profile)"),
            (self.injuries.is_empty(), "Does anything hurt, or rule out a sport? (update_injury, only if so)"),
            (self.activities.is_empty(), "What have they done in the last four weeks? (import_data or log_activity)"),
        ];
        questions.into_iter().filter(|(matters, _)| *matters && !is_known).map(|(_, question)| question).collect()
    }
}

impl Activities for Records {
    fn current_id(&self, id: &ActivityId) -> Option<&ActivityId> {
        self.activity(id).map(|(id, _)| id)
    }

    fn workout_id(&self, id: &ActivityId) -> Option<&WorkoutId> {
        self.activities.get(id)?.about.workout_id.as_ref()
    }

    fn paired_session(&self, id: &ActivityId) -> Option<&WorkoutId> {
        self.session_paired_with(id)
    }

    fn was_delivered(&self, session: &WorkoutId, date: jiff::civil::Date) -> bool {
        self.is_on_a_calendar(session, date)
    }

    fn sets(&self, id: &ActivityId) -> &[StrengthSet] {
        self.activities.get(id).map_or(&[], |activity| activity.sets())
    }

    fn sets_are_reported(&self, id: &ActivityId) -> bool {
        self.activities.get(id).is_some_and(|activity| activity.sets_are_reported())
    }
}
