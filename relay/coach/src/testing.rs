//! A made-up athlete for the tests of this crate.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use spotter_model::activity::{ActivityType, StrengthSet};
use spotter_model::wellness::Wellness;
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{ActivityId, Kg, WorkoutId};
use spotter_science::athlete::{Threshold, ThresholdOrigin};
use spotter_science::calendar::shift;
use spotter_science::training::{Entry, Inputs};
use spotter_science::{DatedThresholds, Digest, Figures, Training, WellnessLog};

use crate::anomaly_log::AnomalyLog;
use crate::goal::Goals;
use crate::injury::{Mention, MentionKind, News, Source};
use crate::lift_choices::Choices;
use crate::lifts::{self, LiftChange};
use crate::match_answers::Answers;
use crate::matching::Refusal;
use crate::memory::Memory;
use crate::session::{PlanSport, Session, SessionId};
use crate::situation::Activities;
use crate::{
    Availability, Equipment, Injury, InjuryId, Methodology, Plan, PlanChange, Report, Restrictions, Situation,
};

/// A Wednesday.
pub const TODAY: Date = date(2026, 3, 11);

#[derive(Default)]
pub struct Athlete {
    pub entries: Vec<Entry>,
    pub ran: BTreeMap<ActivityId, WorkoutId>,
    pub paired: BTreeMap<ActivityId, SessionId>,
    pub delivered: BTreeMap<SessionId, Date>,
    pub lifted: BTreeMap<ActivityId, Vec<StrengthSet>>,
    /// Into which activity each was merged.
    pub merged: BTreeMap<ActivityId, ActivityId>,
    pub wellness: WellnessLog,
    pub thresholds: Thresholds,
    pub methodology: Methodology,
    pub availability: Availability,
    pub equipment: Option<BTreeSet<Equipment>>,
    pub injuries: BTreeMap<InjuryId, Injury>,
    pub report: Report,
    pub earlier_reports: BTreeMap<Date, Report>,
    pub plan: Plan,
    pub goals: Goals,
    /// After [`TODAY`], for a test that needs another day of the week.
    pub days_later: i32,
    pub answers: Answers,
    pub lift_choices: Choices,
    pub anomaly_log: AnomalyLog,
    pub memory: Memory,
}

pub fn day(from_today: i32) -> Date {
    shift(TODAY, from_today)
}

pub fn session(from_today: i32, sport: PlanSport, minutes: u32) -> Session {
    Session { duration_s: Some(60 * minutes), ..Session::new(day(from_today), sport, "Session", "fitness") }
}

pub fn workout(sport: &str, step: &str) -> Option<Workout> {
    let document = format!(r#"{{"name": "w", "sport": "{sport}", "steps": [{{"duration_secs": 1800, {step}}}]}}"#);
    Some(Workout::from_json(&document).unwrap())
}

impl Athlete {
    /// An hour's run, of load 50, on Monday, Wednesday, Friday and Sunday for the ten weeks before today.
    pub fn runner() -> Self {
        let mut athlete = Self::default();
        for from_today in (-70..0).filter(|days: &i32| [0, 2, 4, 5].contains(&days.rem_euclid(7))) {
            athlete.did(from_today, ActivityType::Run, 60);
        }
        athlete
    }

    pub fn did(&mut self, from_today: i32, kind: ActivityType, minutes: u32) -> &mut Entry {
        let figures = Figures { timer_s: 60 * minutes, elapsed_s: 60 * minutes, ..Figures::default() };
        let index = self.entries.len();
        self.entries.push(Entry {
            id: format!("a{index}").parse().unwrap(),
            kind,
            start: TimeZone::UTC.to_timestamp(day(from_today).into()).unwrap(),
            date: day(from_today),
            is_race: false,
            rpe: None,
            self_reported: false,
            weather: None,
            digest: Arc::new(Digest { figures, ..Digest::default() }),
        });
        &mut self.entries[index]
    }

    /// A watch's figures for the night that ended on that day.
    pub fn night(&mut self, from_today: i32) -> &mut Wellness {
        self.wellness.days.entry(day(from_today)).or_default().entry("watch".into()).or_default()
    }

    /// Each lift with its kilograms, 0 for none, and the reps of each set.
    pub fn lifts(&mut self, from_today: i32, lifts: &[(&str, f64, &[u32])]) -> &mut Entry {
        let sets = lifts.iter().flat_map(|(name, kg, reps)| {
            let (exercise, weight_kg) = (Some(name.to_string()), (*kg > 0.0).then_some(Kg(*kg)));
            reps.iter().map(move |reps| StrengthSet {
                exercise: exercise.clone(),
                reps: Some(*reps),
                weight_kg,
                duration_sec: None,
            })
        });
        let id = self.did(from_today, ActivityType::Strength, 40).id.clone();
        self.lifted.insert(id, sets.collect());
        self.entries.last_mut().unwrap()
    }

    pub fn chooses(&mut self, name: &str, change: LiftChange) -> Result<(), lifts::Refusal> {
        self.lift_choices = self.seen(|now| now.change_lift(name, change))?;
        Ok(())
    }

    /// On a machine, by the session's id.
    pub fn runs(&mut self, session: &SessionId, from_today: i32, minutes: u32) {
        let id = self.did(from_today, ActivityType::Run, minutes).id.clone();
        self.ran.insert(id, session.clone());
    }

    /// Whether the entry at this index was the session.
    pub fn says(&mut self, session: &SessionId, entry: usize, it_was: bool) -> Result<(), Refusal> {
        self.answers = self.seen(|now| now.answered(session, &self.entries[entry], it_was))?;
        Ok(())
    }

    pub fn merges(&mut self, entry: usize, into: usize) {
        let kept = self.entries[into].id.clone();
        self.merged.insert(self.entries.remove(entry).id, kept);
    }

    pub fn hurt(&mut self, site: &str, restricted: &[ActivityType]) {
        let news = News {
            from: Source::Extracted,
            mention: Mention { date: TODAY, kind: MentionKind::Chat, activity_id: None },
            description: Some("sore".into()),
            status: None,
            severity: None,
            onset: None,
            restricted: Some(restricted.iter().copied().collect()),
        };
        self.injuries.insert(site.parse().unwrap(), Injury::new(site.into(), news).unwrap());
    }

    pub fn change(&self, sessions: impl IntoIterator<Item = Session>) -> PlanChange {
        let mut change = PlanChange::default();
        sessions.into_iter().for_each(|session| drop(change.add(&self.plan, session)));
        change
    }

    /// Past the gates.
    pub fn plans(&mut self, session: Session) -> SessionId {
        let mut change = PlanChange::default();
        let id = change.add(&self.plan, session);
        self.plan = self.plan.with(&change);
        id
    }

    pub fn seen<T>(&self, look: impl FnOnce(&Situation) -> T) -> T {
        let mut thresholds = DatedThresholds::default();
        let origin = ThresholdOrigin::Given;
        thresholds.ftp_w.extend(self.thresholds.power.map(|value| (day(-400), Threshold { value, origin })));
        thresholds.speed_kmh.extend(self.thresholds.speed.map(|value| (day(-400), Threshold { value, origin })));
        let mut entries = self.entries.clone();
        entries.sort_by_key(|entry| entry.date);
        let wellness = Arc::new(self.wellness.clone());
        let training = Training::new(Inputs {
            volume_spike: 1.5,
            person: Default::default(),
            thresholds,
            wellness,
            entries,
            today: day(self.days_later),
        });
        look(&Situation {
            training: &training,
            settings: training.settings(training.today()),
            thresholds: self.thresholds,
            methodology: &self.methodology,
            availability: &self.availability,
            equipment: self.equipment.as_ref(),
            restrictions: Restrictions { injuries: self.injuries.iter().collect(), report: Some(&self.report) },
            earlier_reports: self.earlier_reports.iter().map(|(date, report)| (*date, report)).collect(),
            plan: &self.plan,
            goals: &self.goals,
            answers: &self.answers,
            anomaly_log: &self.anomaly_log,
            memory: &self.memory,
            lift_choices: &self.lift_choices,
            activities: self,
        })
    }
}

impl Activities for Athlete {
    fn current_id(&self, id: &ActivityId) -> Option<&ActivityId> {
        let id = self.merged.get(id).unwrap_or(id);
        self.entries.iter().map(|entry| &entry.id).find(|known| *known == id)
    }

    fn workout_id(&self, id: &ActivityId) -> Option<&WorkoutId> {
        self.ran.get(id)
    }

    fn paired_session(&self, id: &ActivityId) -> Option<&SessionId> {
        self.paired.get(id)
    }

    fn was_delivered(&self, session: &SessionId, date: Date) -> bool {
        self.delivered.get(session) == Some(&date)
    }

    fn sets(&self, id: &ActivityId) -> &[StrengthSet] {
        self.lifted.get(id).map_or(&[], Vec::as_slice)
    }

    fn sets_are_reported(&self, id: &ActivityId) -> bool {
        self.entries.iter().any(|entry| entry.id == *id && entry.self_reported)
    }
}
