//! One planned session.

use std::collections::BTreeSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::ActivityType;
use spotter_model::workout::{Step, Target, Workout};
use spotter_model::{Kg, Kph, Meters, Sport, WorkoutId, words};

/// `start_workout` takes it as it takes a library workout's, and the recording then carries it.
pub type SessionId = WorkoutId;

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub date: Date,
    pub sport: PlanSport,
    pub name: String,
    /// What it is for. Empty only for rest.
    pub purpose: String,
    /// The coach's word to the athlete.
    pub note: Option<String>,
    pub kind: Option<Kind>,
    /// These two outline a session. A workout's own length comes first.
    pub duration_s: Option<u32>,
    pub distance_m: Option<Meters>,
    pub workout: Option<Workout>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sets: Vec<PlannedSets>,
}

words! {
    // A closed list, with no `OTHER` in which a barred sport could hide.
    pub enum PlanSport {
        Run = "RUN",
        Walk = "WALK",
        Cycle = "CYCLE",
        Hike = "HIKE",
        Swim = "SWIM",
        Strength = "STRENGTH",
        Cardio = "CARDIO",
        Pilates = "PILATES",
        Rest = "REST",
    }
}

words! {
    pub enum Kind {
        Recovery = "recovery",
        Easy = "easy",
        Long = "long",
        Tempo = "tempo",
        Interval = "interval",
        Test = "test",
        Race = "race",
    }
}

/// Like sets of one exercise.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlannedSets {
    pub exercise: String,
    #[schemars(range(min = 1, max = 20))]
    pub sets: u32,
    #[schemars(range(min = 1, max = 200))]
    pub reps: Option<u32>,
    /// For a hold, in place of reps.
    #[schemars(range(min = 1, max = 3600))]
    pub duration_sec: Option<u32>,
    #[schemars(range(min = 0, max = 600))]
    pub weight_kg: Option<Kg>,
}

/// What tells running from walking.
#[derive(Clone, Copy, Debug)]
pub struct Gait {
    pub running_above: Kph,
    /// What shares of threshold pace are shares of. Without it, any such step is running.
    pub threshold_speed: Option<Kph>,
}

impl Session {
    pub fn new(date: Date, sport: PlanSport, name: impl Into<String>, purpose: impl Into<String>) -> Self {
        let (name, purpose) = (name.into(), purpose.into());
        let (note, kind, duration_s, distance_m, workout) = Default::default();
        Self { date, sport, name, purpose, note, kind, duration_s, distance_m, workout, sets: vec![] }
    }

    /// By date, and then swim, ride and run.
    pub fn order(&self) -> impl Ord + use<> {
        (self.date, self.sport != PlanSport::Swim, self.sport != PlanSport::Cycle, self.sport)
    }

    /// A machine cannot steer to a heart rate without bounds on its speed or power.
    pub fn is_startable(&self) -> bool {
        let is_unbounded = |step: &Step| step.target == Target::Free && step.heart_rate.is_some();
        self.workout.as_ref().is_some_and(|workout| !workout.steps().any(is_unbounded))
    }

    pub fn is_rest(&self) -> bool {
        self.sport == PlanSport::Rest
    }

    /// Every sport that it asks for, by what it does and never by its name.
    pub fn sports(&self, gait: Gait) -> BTreeSet<ActivityType> {
        let outlined = self.distance_m.zip(self.duration_s).map(|(far, s)| Kph::from_mps(far.0 / f64::from(s.max(1))));
        let own = match (&self.workout, self.sport) {
            (Some(workout), _) => Some(gait.sport_of(workout)),
            (None, PlanSport::Walk | PlanSport::Hike) if outlined.is_some_and(|speed| speed > gait.running_above) => {
                Some(ActivityType::Run)
            }
            (None, sport) => sport.activity(),
        };
        own.into_iter().chain((!self.sets.is_empty()).then_some(ActivityType::Strength)).collect()
    }
}

impl PlanSport {
    /// `None` for rest.
    pub fn activity(self) -> Option<ActivityType> {
        self.as_str().parse().ok()
    }

    pub fn of(activity: ActivityType) -> Option<Self> {
        activity.as_str().parse().ok()
    }
}

impl Kind {
    pub fn is_hard(self) -> bool {
        self >= Self::Tempo
    }
}

impl Gait {
    /// A belt that goes over the limit at any point is running, and one that stays under it is walking. Where the
    /// athlete chooses the speed, the workout's own word decides.
    pub fn sport_of(self, workout: &Workout) -> ActivityType {
        let is_running = |step: &Step| match self.top_speed(step) {
            Some(speed) => speed > self.running_above,
            None => workout.sport == Sport::Running || matches!(step.target, Target::ThresholdPace(_)),
        };
        match workout.sport {
            Sport::Cycling => ActivityType::Cycle,
            _ if workout.steps().any(is_running) => ActivityType::Run,
            _ => ActivityType::Walk,
        }
    }

    pub fn top_speed(self, step: &Step) -> Option<Kph> {
        match step.target {
            Target::Speed(ramp) => Some(ramp.start.max(ramp.end)),
            Target::ThresholdPace(ramp) => Some(self.threshold_speed? * (ramp.start.max(ramp.end) / 100.0)),
            Target::SteerSpeed(band) => Some(band.high),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    const GAIT: Gait = Gait { running_above: Kph(7.0), threshold_speed: Some(Kph(12.0)) };

    #[test]
    fn a_workout_is_the_sport_that_its_fastest_step_is() {
        let judged = |gait: Gait, sport: &str, step: &str| {
            let steps = format!(r#"[{{"duration_secs": 60, "speed_kmh": 5}}, {{"duration_secs": 60, {step}}}]"#);
            let document = format!(r#"{{"name": "forest walk", "sport": "{sport}", "steps": {steps}}}"#);
            gait.sport_of(&Workout::from_json(&document).unwrap()).as_str()
        };
        for (sport, step, expected) in [
            ("walking", r#""speed_kmh": 7"#, "WALK"),
            ("running", r#""speed_kmh": 7"#, "WALK"),
            ("walking", r#""speed_kmh": 7.01"#, "RUN"),
            ("walking", r#""speed_kmh": 5, "speed_end_kmh": 8"#, "RUN"),
            ("walking", r#""threshold_pace_pct": 50"#, "WALK"),
            ("walking", r#""threshold_pace_pct": 50, "threshold_pace_end_pct": 60"#, "RUN"),
            ("walking", r#""hr_bpm": 120, "min_speed_kmh": 4, "max_speed_kmh": 9"#, "RUN"),
            ("walking", r#""free_ride": true"#, "WALK"),
            ("running", r#""free_ride": true"#, "RUN"),
        ] {
            assert_eq!(judged(GAIT, sport, step), expected, "{sport} {step}");
        }
        assert_eq!(judged(Gait { threshold_speed: None, ..GAIT }, "walking", r#""threshold_pace_pct": 50"#), "RUN");
    }

    #[test]
    fn an_outlined_walk_at_a_running_pace_is_a_run_and_sets_are_strength_anywhere() {
        let walk = |metres| Session {
            duration_s: Some(3600),
            distance_m: Some(Meters(metres)),
            ..Session::new(date(2026, 3, 2), PlanSport::Walk, "Walk", "air")
        };
        assert_eq!(
            [walk(6000.0).sports(GAIT), walk(9000.0).sports(GAIT)],
            [[ActivityType::Walk].into(), [ActivityType::Run].into()]
        );
        let squats =
            PlannedSets { exercise: "squat".into(), sets: 3, reps: Some(5), duration_sec: None, weight_kg: None };
        let rest = Session { sport: PlanSport::Rest, sets: vec![squats], ..walk(0.0) };
        assert_eq!(rest.sports(GAIT), [ActivityType::Strength].into());
    }
}
