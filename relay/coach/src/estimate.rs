//! How long, how far and how hard a planned session will be.

use spotter_model::activity::ActivityType;
use spotter_model::workout::{Intensity, Step, StepEnd, Target, Workout};
use spotter_model::{Kph, Meters, Sport, Watts};
use spotter_science::training::Settings;

use crate::pace::Pace;
use crate::session::{Kind, PlanSport, PlannedSets, Session};

/// Stand-ins for an athlete of whom nothing is known.
const USUAL_THRESHOLD_SPEED: Kph = Kph(11.0);
const USUAL_FTP: Watts = Watts(180.0);
/// Running and walking, which is all that can be counted on in a race.
const UNKNOWN_RACE_SPEED: Kph = Kph(7.5);
/// Riegel's: twice the distance takes a little over twice the time.
const FATIGUE_EXPONENT: f64 = 1.06;
const WALKING_SPEED: Kph = Kph(5.0);
/// A heart rate that asks for this share of threshold, on the flat, is not reached by walking.
const MOST_WALKING_INTENSITY: f64 = 0.75;
const OPEN_STEP_S: f64 = 300.0;
/// With its rest.
const SET_S: f64 = 150.0;
const REST_AFTER_HOLD_S: f64 = 30.0;
const HARD_STEP: f64 = 0.88;
/// So much work near threshold, or half as much above it, makes a hard day.
const HARD_SECONDS: f64 = 600.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub seconds: u32,
    /// Where the session gives one, or on foot where there is a speed to go by.
    pub distance: Option<Meters>,
    /// On the scale of 100 for an hour at threshold.
    pub load: f64,
    pub is_hard: bool,
}

/// The athlete's thresholds, or the stand-ins.
#[derive(Clone, Copy, Debug)]
pub struct Yardstick {
    speed: Kph,
    knows_speed: bool,
    power: Watts,
    heart_rate: f64,
}

impl Yardstick {
    pub fn of(settings: &Settings) -> Self {
        Self {
            speed: settings.threshold_speed.map_or(USUAL_THRESHOLD_SPEED, |speed| speed.value),
            knows_speed: settings.threshold_speed.is_some(),
            power: settings.ftp.map_or(USUAL_FTP, |power| power.value),
            heart_rate: settings.threshold_hr.value.0,
        }
    }

    pub fn estimate(&self, session: &Session) -> Estimate {
        let mut estimate = match &session.workout {
            Some(workout) => self.of_workout(workout, session),
            None => self.of_outline(session),
        };
        if session.sport != PlanSport::Strength {
            let lifting_s = sets_s(session);
            estimate.seconds += lifting_s as u32;
            estimate.load += load(usual_intensity(PlanSport::Strength, None), lifting_s);
        }
        Estimate { is_hard: estimate.is_hard || session.kind.is_some_and(Kind::is_hard), ..estimate }
    }

    /// The session without its steps and sets, and of the same size.
    pub fn outline(&self, session: &Session) -> Session {
        let Estimate { seconds, distance, .. } = self.estimate(session);
        Session { duration_s: Some(seconds), distance_m: distance, workout: None, sets: vec![], ..session.clone() }
    }

    /// The most that a workout asks for without naming a speed: by a heart rate, or by a distance in a time.
    pub fn implied_speed(&self, session: &Session) -> Option<Kph> {
        let workout = session.workout.as_ref()?;
        let free = || workout.steps().filter(|step| matches!(step.target, Target::Free | Target::Slope(_)));
        let by_pulse =
            free().filter(|step| step.heart_rate.is_some()).map(|step| self.speed_of(step, workout, session));
        let in_steps: f64 = free().map(|step| if let StepEnd::Distance(far) = step.end { far.0 } else { 0.0 }).sum();
        let far = session.distance_m.map_or(in_steps, |far| far.0.max(in_steps));
        let seconds = session.duration_s.unwrap_or_else(|| self.of_workout(workout, session).seconds);
        let by_distance = (far > 0.0).then(|| Kph::from_mps(far / f64::from(seconds.max(1))));
        let by_pulse = by_pulse.filter(|speed| *speed > WALKING_SPEED);
        by_pulse.chain(by_distance).reduce(Kph::max)
    }

    fn race_speed(&self, distance: Meters) -> Kph {
        let hours = (distance.0 / 1000.0 / self.speed.0).powf(FATIGUE_EXPONENT);
        if self.knows_speed && hours > 0.0 { Kph(distance.0 / 1000.0 / hours) } else { UNKNOWN_RACE_SPEED }
    }

    fn of_outline(&self, session: &Session) -> Estimate {
        let usual = usual_intensity(session.sport, session.kind);
        let usual_speed = match session.sport {
            PlanSport::Run => {
                let raced = session.distance_m.filter(|_| session.kind == Some(Kind::Race));
                Some(raced.map_or(self.speed * usual, |distance| self.race_speed(distance)))
            }
            PlanSport::Walk => Some(WALKING_SPEED),
            PlanSport::Hike => Some(Kph(4.0)),
            PlanSport::Cycle => Some(Kph(25.0)),
            PlanSport::Swim => Some(Kph(2.5)),
            _ => None,
        };
        let by_distance = session.distance_m.zip(usual_speed).map(|(distance, speed)| distance.0 / speed.mps());
        let lifting_s = (session.sport == PlanSport::Strength).then(|| sets_s(session));
        let seconds = session.duration_s.map(f64::from).or(by_distance).or(lifting_s).unwrap_or_default();
        let held_s = session.sets.iter().map(|sets| f64::from(sets.sets) * hold_s(sets)).sum();
        let seconds = if lifting_s.is_some() { seconds.max(held_s) } else { seconds };
        let is_on_foot = session.sport.activity().is_some_and(ActivityType::is_on_foot) && seconds > 0.0;
        let distance = session.distance_m.or(usual_speed.filter(|_| is_on_foot).map(|it| Meters(it.mps() * seconds)));
        let paced = distance.filter(|_| session.sport == PlanSport::Run && seconds > 0.0);
        let intensity = paced.map_or(usual, |distance| Kph::from_mps(distance.0 / seconds) / self.speed);
        let is_hard = intensity >= HARD_STEP && seconds >= HARD_SECONDS;
        let is_told = self.knows_speed || session.distance_m.is_some() || session.sport != PlanSport::Run;
        let distance = distance.filter(|_| is_told);
        Estimate { seconds: seconds.round() as u32, distance, load: load(intensity, seconds), is_hard }
    }

    fn of_workout(&self, workout: &Workout, session: &Session) -> Estimate {
        let is_open = |step: &&Step| step.end == StepEnd::Open;
        let timed = |step: &Step| match step.end {
            StepEnd::Seconds(seconds) => f64::from(seconds),
            StepEnd::Distance(distance) => distance.0 / self.speed_of(step, workout, session).mps().max(0.3),
            StepEnd::Open => 0.0,
        };
        // The open steps share what is left of the session's stated length.
        let left_s = session.duration_s.map(|all| f64::from(all) - workout.steps().map(timed).sum::<f64>());
        let open_s =
            left_s.filter(|left| *left > 0.0).map(|left| left / workout.steps().filter(is_open).count() as f64);
        let (mut seconds, mut metres, mut fourths, mut hard_s) = (0.0, 0.0, 0.0, 0.0);
        for step in workout.steps() {
            let step_s = if is_open(&step) { open_s.unwrap_or(OPEN_STEP_S) } else { timed(step) };
            let intensity = self.intensity(step, workout, session) * hill_factor(step, workout);
            seconds += step_s;
            metres += step_s * self.speed_of(step, workout, session).mps();
            fourths += step_s * intensity.powi(4);
            hard_s += step_s * f64::from(u8::from(intensity >= HARD_STEP) + u8::from(intensity > 1.02));
        }
        let is_told = |step: &Step| {
            matches!(step.end, StepEnd::Distance(_)) || matches!(step.target, Target::Speed(_) | Target::SteerSpeed(_))
        };
        let has_distance = match workout.sport {
            Sport::Cycling => false,
            Sport::Walking => true,
            Sport::Running => self.knows_speed || workout.steps().all(is_told),
        };
        Estimate {
            seconds: seconds.round() as u32,
            distance: if has_distance { Some(Meters(metres.round())) } else { session.distance_m },
            load: load((fourths / seconds.max(1.0)).powf(0.25), seconds),
            is_hard: hard_s >= HARD_SECONDS,
        }
    }

    fn speed_of(&self, step: &Step, workout: &Workout, session: &Session) -> Kph {
        let (intensity, is_free) =
            (self.intensity(step, workout, session), matches!(step.target, Target::Free | Target::Slope(_)));
        let is_walked = match (workout.sport, step.heart_rate) {
            (Sport::Walking, Some(_)) => intensity / hill_factor(step, workout) < MOST_WALKING_INTENSITY,
            _ => step.heart_rate.is_none() && step.name.as_deref() == Some(Pace::Walk.feel()),
        };
        match workout.sport {
            Sport::Cycling => Kph(28.0),
            _ if is_free && is_walked => WALKING_SPEED,
            Sport::Running | Sport::Walking => self.speed * intensity,
        }
    }

    /// As a share of threshold, on the flat.
    fn intensity(&self, step: &Step, workout: &Workout, session: &Session) -> f64 {
        match step.target {
            Target::Speed(ramp) => ramp.at(0.5) / self.speed,
            Target::SteerSpeed(band) => band.middle() / self.speed,
            Target::Power(ramp) => ramp.at(0.5) / self.power,
            Target::SteerPower(band) => band.middle() / self.power,
            Target::ThresholdPace(ramp) | Target::ThresholdPower(ramp) => ramp.at(0.5) / 100.0,
            Target::Free | Target::Slope(_) => match (step.heart_rate, step.intensity) {
                (Some(band), _) => (band.middle().0 / self.heart_rate).powf(1.5),
                _ if workout.sport == Sport::Walking => WALKING_SPEED / self.speed,
                (None, Some(Intensity::Warmup | Intensity::Rest | Intensity::Cooldown)) => {
                    usual_intensity(session.sport, Some(Kind::Recovery))
                }
                (None, Some(Intensity::Active)) if session.kind.is_some_and(Kind::is_hard) => 0.98,
                (None, _) => usual_intensity(session.sport, session.kind),
            },
        }
    }
}

fn hill_factor(step: &Step, workout: &Workout) -> f64 {
    let incline = step.incline.or(workout.incline).filter(|_| workout.sport != Sport::Cycling);
    incline.map_or(1.0, |incline| spotter_science::grade::effort_ratio(incline.0 / 100.0))
}

/// Of a whole session, warm-up included.
fn usual_intensity(sport: PlanSport, kind: Option<Kind>) -> f64 {
    let (run, other) = match kind.unwrap_or(Kind::Easy) {
        Kind::Recovery => (0.70, 0.52),
        Kind::Easy => (0.78, 0.65),
        Kind::Long => (0.78, 0.67),
        Kind::Tempo => (0.88, 0.82),
        Kind::Interval | Kind::Test => (0.89, 0.85),
        Kind::Race => (0.95, 0.9),
    };
    match sport {
        PlanSport::Run => run,
        PlanSport::Cycle | PlanSport::Swim | PlanSport::Cardio => other,
        PlanSport::Strength | PlanSport::Hike => 0.7,
        PlanSport::Walk | PlanSport::Pilates => 0.5,
        PlanSport::Rest => 0.0,
    }
}

fn sets_s(session: &Session) -> f64 {
    session.sets.iter().map(|sets| f64::from(sets.sets) * SET_S.max(hold_s(sets) + REST_AFTER_HOLD_S)).sum()
}

fn hold_s(sets: &PlannedSets) -> f64 {
    sets.duration_sec.map_or(0.0, f64::from)
}

fn load(intensity: f64, seconds: f64) -> f64 {
    100.0 * seconds / 3600.0 * intensity * intensity
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    const ATHLETE: Yardstick =
        Yardstick { speed: Kph(12.0), knows_speed: true, power: Watts(250.0), heart_rate: 170.0 };

    fn estimated(sport: PlanSport, document: &str) -> (u32, Option<f64>, f64, bool) {
        let workout = Workout::from_json(document).ok();
        let estimate = ATHLETE.estimate(&Session { workout, ..Session::new(date(2026, 3, 2), sport, "", "") });
        (estimate.seconds, estimate.distance.map(|distance| distance.0), estimate.load.round(), estimate.is_hard)
    }

    #[test]
    fn an_hour_at_threshold_is_a_hundred_and_a_distance_takes_its_time() {
        let ride = r#"{"name": "a", "sport": "cycling", "steps": [{"duration_secs": 3600, "power_w": 250}]}"#;
        assert_eq!(estimated(PlanSport::Cycle, ride), (3600, None, 100.0, true));
        let run = r#"{"name": "a", "sport": "running", "steps": [{"distance_m": 9000, "threshold_pace_pct": 75}]}"#;
        assert_eq!(estimated(PlanSport::Run, run), (3600, Some(9000.0), 56.0, false));
    }

    #[test]
    fn an_outline_that_gives_a_fast_pace_is_hard_whatever_it_calls_itself() {
        let easy = Session {
            kind: Some(Kind::Easy),
            duration_s: Some(3600),
            ..Session::new(date(2026, 3, 2), PlanSport::Run, "", "")
        };
        assert_eq!((ATHLETE.estimate(&easy).load.round(), ATHLETE.estimate(&easy).is_hard), (61.0, false));
        let fast = ATHLETE.estimate(&Session { distance_m: Some(Meters(12_000.0)), ..easy });
        assert_eq!((fast.load.round(), fast.is_hard), (100.0, true));
    }
}
