//! A session as a calendar is given it.

use spotter_coach::session::{PlannedSets, Session};
use spotter_coach::{Situation, wording};
use spotter_model::Bpm;
use spotter_model::workout::{Target, Thresholds};
use spotter_provider::Provider;
use spotter_provider::calendar::{Content, Entry, Lift, Marker};
use spotter_science::training::Setting;

use crate::logbook::Sent;

impl Sent {
    pub fn of(now: &Situation, session: &Session) -> Self {
        let targets = || session.workout.iter().flat_map(|workout| workout.steps()).map(|step| step.target);
        let thresholds = Thresholds {
            power: now.thresholds.power.filter(|_| targets().any(|it| matches!(it, Target::ThresholdPower(_)))),
            speed: now.thresholds.speed.filter(|_| targets().any(|it| matches!(it, Target::ThresholdPace(_)))),
        };
        let stated = |rate: Setting<Bpm>| rate.is_stated().then_some(rate.value);
        let (threshold_hr, max_hr) = (stated(now.settings.threshold_hr), stated(now.settings.max_hr));
        Self { session: session.clone(), thresholds, threshold_hr, max_hr }
    }

    /// Whether a calendar would show the same of both.
    pub fn is_like(&self, other: &Self) -> bool {
        self.thresholds == other.thresholds && self.is_of(&other.session)
    }

    pub fn is_of(&self, session: &Session) -> bool {
        Session { kind: session.kind, ..self.session.clone() } == *session
    }

    /// `None` for a rest.
    pub fn entry(&self, marker: Marker) -> Option<Entry> {
        let Session { date, sport, name, purpose, note, duration_s, distance_m, workout, sets, .. } = &self.session;
        let content = match workout {
            Some(workout) => Content::Workout(workout.clone()),
            None if !sets.is_empty() => Content::Strength(sets.iter().map(lift).collect()),
            None => Content::Outline { duration_s: *duration_s, distance_m: *distance_m },
        };
        let extra = self.has_extra_sets().then(|| Session { workout: None, ..self.session.clone() });
        let extra = extra.as_ref().and_then(wording::content).map(|sets| format!("Also: {sets}"));
        let note = [Some(purpose.clone()), note.clone(), extra].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let Self { thresholds, threshold_hr, max_hr, .. } = *self;
        let (date, sport, name) = (*date, sport.activity()?, name.clone());
        Some(Entry { marker, date, sport, name, note, content, thresholds, threshold_hr, max_hr })
    }

    /// What the calendar cannot carry, a sentence each.
    pub fn losses(&self, calendar: Provider, marker: Marker) -> Vec<String> {
        let of_calendar = self.entry(marker).map(|entry| match calendar {
            Provider::Garmin => spotter_garmin::losses(&entry),
            Provider::Intervals => spotter_intervals::losses(&entry),
        });
        let sets = self.has_extra_sets().then(|| "Sets beside a workout go in the note, not as steps.".into());
        of_calendar.into_iter().flatten().chain(sets).collect()
    }

    fn has_extra_sets(&self) -> bool {
        self.session.workout.is_some() && !self.session.sets.is_empty()
    }
}

fn lift(planned: &PlannedSets) -> Lift {
    let PlannedSets { exercise, sets, reps, duration_sec, weight_kg } = planned.clone();
    Lift { exercise, sets, reps, duration_s: duration_sec, weight_kg }
}
