//! What the athlete's legs and heart make of a session. The heart agrees with the simulated athlete's.

use std::f64::consts::TAU;

use fastrand::Rng;
use spotter_model::workout::Intensity;
use spotter_model::{Bpm, Kg, Kph, Meters, Watts};

use super::schedule::{Length, Session, Sport, Step};
use super::{FTP, THRESHOLD_SPEED, jitter};

pub const WEIGHT: Kg = Kg(74.0);
pub const RESTING_HR: Bpm = Bpm(54.0);
pub const AEROBIC_HR: Bpm = Bpm(147.0);
pub const THRESHOLD_HR: Bpm = Bpm(168.0);
pub const MAX_HR: Bpm = Bpm(190.0);
/// Once round the only route, which has two low hills.
pub const LOOP: Meters = Meters(5000.0);
const HEART_LAG_S: f64 = 30.0;
/// In beats a minute, each hour.
const DRIFT: f64 = 4.5;

pub struct Lap {
    pub intensity: Intensity,
    pub tick_s: u32,
    pub points: Vec<Point>,
}

/// The end of one tick.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub at_s: u32,
    pub distance: Meters,
    pub altitude: Meters,
    /// Within this tick.
    pub climbed: Meters,
    pub speed: Option<Kph>,
    pub power: Option<Watts>,
    /// Steps of both feet, or turns of the cranks.
    pub cadence: Option<f64>,
    pub heart_rate: Bpm,
    /// A share of the day's threshold.
    pub effort: f64,
}

pub fn perform(session: &Session, rng: &mut Rng) -> Vec<Lap> {
    let mut now = Point { altitude: Meters(40.0), heart_rate: Bpm(88.0), ..Point::default() };
    // The heart's mood of the day, and a slow wander of the effort.
    let (strain, mut wander) = (Bpm(3.0 * jitter(rng)), 0.0);
    let mood = if session.is_all_out() { 1.0 } else { 1.0 + 0.025 * jitter(rng) };
    let lap = |step: &Step| {
        let (began, mut points) = (now, vec![]);
        while match step.length {
            Length::Minutes(minutes) => f64::from(now.at_s - began.at_s) < 60.0 * minutes,
            Length::Distance(distance) => now.distance - began.distance < distance,
        } {
            wander = 0.9 * wander + 0.014 * jitter(rng);
            let effort = step.effort * mood * (1.0 + wander);
            now = advance(now, session, step.slope, effort, rng);
            let goal = steady_heart_rate(session, &now) + strain + Bpm(4.0 * jitter(rng));
            now.heart_rate = goal + (now.heart_rate - goal) * (-f64::from(session.tick_s) / HEART_LAG_S).exp();
            points.push(now);
        }
        Lap { intensity: step.intensity, tick_s: session.tick_s, points }
    };
    session.steps.iter().map(lap).collect()
}

fn advance(before: Point, session: &Session, slope: f64, effort: f64, rng: &mut Rng) -> Point {
    let now = Point { at_s: before.at_s + session.tick_s, effort, ..before };
    let slope = slope + 0.014 * (2.0 * TAU * (before.distance / LOOP)).sin();
    let flat_speed = THRESHOLD_SPEED * (session.form * effort);
    let (speed, cadence) = match session.sport {
        Sport::Strength => return now,
        Sport::Ride => {
            let cadence = 76.0 + 16.0 * effort + 2.0 * jitter(rng);
            return Point { power: Some(FTP * (session.form * effort)), cadence: Some(cadence), ..now };
        }
        Sport::Run => {
            let speed = flat_speed * (1.0 / (1.0 + 5.4 * slope + 13.0 * slope * slope).max(0.85));
            (speed, 140.0 + 2.6 * speed.0)
        }
        Sport::Hike => {
            let speed = Kph(4.2 - 7.0 * slope + 0.3 * jitter(rng));
            (speed, 50.0 * speed.0.sqrt())
        }
    };
    let covered = Meters(speed.mps() * f64::from(session.tick_s));
    Point {
        distance: before.distance + covered,
        altitude: before.altitude + covered * slope,
        climbed: covered * slope.max(0.0),
        speed: Some(speed),
        cadence: Some(cadence + 1.5 * jitter(rng)),
        ..now
    }
}

fn steady_heart_rate(session: &Session, now: &Point) -> Bpm {
    let hours = f64::from(now.at_s) / 3600.0;
    let extra = match session.sport {
        // Sets and rests.
        Sport::Strength => 22.0 * (TAU * f64::from(now.at_s) / 170.0).sin(),
        _ if session.is_race => 2.0 + DRIFT * hours,
        _ => DRIFT * hours - 2.0,
    };
    (RESTING_HR + (THRESHOLD_HR - RESTING_HR) * now.effort + Bpm(extra)).min(MAX_HR - Bpm(4.0))
}

/// Of a lap or a session.
pub struct Totals {
    pub seconds: u32,
    pub distance: Option<Meters>,
    pub ascent: Option<Meters>,
    pub mean_hr: Bpm,
    pub max_hr: Bpm,
    pub cadence: Option<f64>,
    pub power: Option<Watts>,
    pub calories: f64,
}

impl Totals {
    pub fn of(laps: &[Lap]) -> Self {
        let points = || laps.iter().flat_map(|lap| &lap.points);
        let count = points().count() as f64;
        let mean = |value: fn(&Point) -> Option<f64>| Some(points().map(value).sum::<Option<f64>>()? / count);
        let tick_s = laps.first().map_or(0.0, |lap| f64::from(lap.tick_s));
        let seconds = count * tick_s;
        let distance = mean(|point| point.speed.map(Kph::mps)).map(|speed| Meters(speed * seconds));
        let work = points().map(|point| point.effort).sum::<f64>() * tick_s / 3600.0;
        Self {
            seconds: seconds as u32,
            ascent: distance.map(|_| Meters(points().map(|point| point.climbed.0).sum())),
            mean_hr: Bpm(points().map(|point| point.heart_rate.0).sum::<f64>() / count),
            max_hr: points().map(|point| point.heart_rate).fold(Bpm::ZERO, Bpm::max),
            cadence: mean(|point| point.cadence),
            power: mean(|point| point.power.map(f64::from)).map(Watts),
            // Running costs about a kilocalorie for each kilogram and kilometre.
            calories: work * THRESHOLD_SPEED.0 * WEIGHT.0,
            distance,
        }
    }
}
