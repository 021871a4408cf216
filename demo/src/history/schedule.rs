//! What the athlete sets out to do each day.

use std::f64::consts::TAU;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use spotter_model::workout::Intensity::{self, Active, Cooldown, Rest, Warmup};
use spotter_model::{Celsius, Meters};

use super::{History, jitter};

/// What each week is for, counted back from this one. A longer history repeats it. The last four build gently, so
/// that the load is near the usual whichever day is today.
#[rustfmt::skip]
const SEASON: [Week; 32] = {
    use Week::{Build, Easy, Ill, Race};
    const HALF: Week = Race(Event::Half);
    [
        Build(105), Build(100), Build(92), Build(85), Build(78), HALF, Build(105), Build(95),
        Build(80), Easy, Easy, Race(Event::Marathon), Build(95), Build(175), Build(160), Build(145),
        Build(110), Ill, Build(125), Easy, HALF, Build(115), Build(105), Build(95),
        Easy, Race(Event::TenK), Build(90), Build(85), Easy, Build(80), Build(80), Easy,
    ]
};
/// Its Saturday has a hike in place of a run.
const HIKING_WEEK: usize = 4;
/// Their Wednesdays' rides are a step test, and all-out efforts of 3 and 12 minutes.
const STEP_TEST_WEEK: usize = 3;
const POWER_TEST_WEEK: usize = 7;
/// The least RPE of a session whose averages would hide what it was.
const HARD: u8 = 7;
/// The least RPE of a race or a time trial.
const ALL_OUT: u8 = 9;

#[derive(Clone, Copy, PartialEq)]
pub enum Week {
    /// With the minutes of its long run.
    Build(u16),
    Easy,
    Ill,
    Race(Event),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    TenK,
    Half,
    Marathon,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sport {
    Run,
    Ride,
    Strength,
    Hike,
}

pub struct Session {
    pub date: Date,
    pub hour: i8,
    pub sport: Sport,
    pub name: String,
    pub steps: Vec<Step>,
    pub rpe: u8,
    pub is_race: bool,
    /// A chest strap records every beat.
    pub has_beats: bool,
    pub temperature: Option<Celsius>,
    /// See [`History::form`].
    pub form: f64,
    /// Between two points of its recording.
    pub tick_s: u32,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub intensity: Intensity,
    pub length: Length,
    /// A share of the day's threshold.
    pub effort: f64,
    /// Rise over run, on top of the route's own.
    pub slope: f64,
}

#[derive(Clone, Copy)]
pub enum Length {
    Minutes(f64),
    Distance(Meters),
}

/// Sport, name, RPE and steps.
pub type Workout = (Sport, &'static str, u8, Vec<Step>);

/// Oldest first.
pub fn sessions(history: &History) -> impl Iterator<Item = Session> {
    let days = history.monday(history.weeks).series(1.day()).take_while(|date| *date < history.today);
    days.filter_map(|date| {
        let (weeks_ago, week) = week_of(history, date);
        let mut rng = history.rng(date, 0);
        let stretch = stretch(weeks_ago) + 0.08 * jitter(&mut rng);
        let (sport, name, rpe, steps) = workout(weeks_ago, week, date.weekday(), stretch)?;
        let is_weekend = matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday);
        let is_race = matches!(week, Week::Race(_)) && date.weekday() == Weekday::Sunday;
        // A mild climate, whose summer is in July.
        let air = 11.0 - 6.0 * (TAU * f64::from(date.day_of_year() - 20) / 365.0).cos() + 4.0 * jitter(&mut rng);
        Some(Session {
            hour: if is_weekend { 9 } else { 18 },
            name: format!("{name} (made up)"),
            has_beats: matches!(date.weekday(), Weekday::Wednesday | Weekday::Thursday),
            temperature: is_weekend.then_some(Celsius(air.round())),
            form: history.form(date) * (1.0 + 0.012 * jitter(&mut rng)),
            date,
            sport,
            steps,
            rpe,
            is_race,
            tick_s: 6,
        })
    })
}

/// Up to yesterday, what was then done. Today always has something that a machine can run.
pub fn planned(history: &History, date: Date) -> Option<Workout> {
    // The weeks ahead are like earlier ones, and the third is for recovery.
    let (weeks_ago, week) = match (date - history.monday(0)).get_days() / 7 {
        ..=0 => week_of(history, date),
        1 => (1, Week::Build(105)),
        2 => (0, Week::Build(110)),
        _ => (1, Week::Easy),
    };
    let is_lifting_today = date == history.today && date.weekday() == Weekday::Friday;
    workout(weeks_ago, week, if is_lifting_today { Weekday::Monday } else { date.weekday() }, stretch(weeks_ago))
}

fn stretch(weeks_ago: usize) -> f64 {
    1.0 + [0.25, 0.15, 0.0, -0.15].get(weeks_ago).unwrap_or(&0.0)
}

impl Session {
    pub fn is_hard(&self) -> bool {
        self.rpe >= HARD
    }

    pub fn is_all_out(&self) -> bool {
        self.rpe >= ALL_OUT
    }
}

/// With how many weeks ago it was.
pub fn week_of(history: &History, date: Date) -> (usize, Week) {
    let weeks_ago = ((history.monday(0) - date).get_days() + 6).max(0) as usize / 7;
    (weeks_ago, SEASON[weeks_ago % SEASON.len()])
}

/// `stretch` keeps easy runs from all having one length.
fn workout(weeks_ago: usize, week: Week, day: Weekday, stretch: f64) -> Option<Workout> {
    use Weekday::{Friday, Monday, Saturday, Sunday, Thursday, Tuesday, Wednesday};
    let run = |name, rpe, minutes: f64, effort| (Sport::Run, name, rpe, vec![step(Active, minutes, effort)]);
    let easy = |minutes: f64| run("Easy run", 3, minutes * stretch, 0.755);
    let spin = (Sport::Ride, "Endurance ride", 3, framed(0.5, vec![step(Active, 35.0 * stretch, 0.66)]));
    Some(match (week, day) {
        // Or a Tuesday morning would find two empty days, and the load low.
        (_, Monday) if weeks_ago == 0 => (Sport::Ride, "Recovery ride", 2, vec![step(Active, 35.0, 0.55)]),
        (_, Monday) | (Week::Ill, Tuesday | Wednesday | Thursday | Friday) | (Week::Race(_), Friday) => return None,
        (Week::Ill, _) => run("Recovery run", 4, 30.0 * stretch, 0.71),
        (Week::Race(event), Sunday) => race(event),
        (Week::Race(_), Saturday) => run("Shake-out run", 2, 22.0, 0.73),
        (Week::Build(_), Tuesday) if is_before_a_race(weeks_ago) => {
            (Sport::Run, "5K time trial", ALL_OUT, framed(0.73, vec![cover(5010.0, 1.055)]))
        }
        (Week::Build(_), Tuesday) if weeks_ago != HIKING_WEEK => hard_run(weeks_ago),
        (_, Wednesday) if weeks_ago % SEASON.len() == STEP_TEST_WEEK => {
            let steps = (0..10).map(|n| step(Active, 2.0, 0.55 + 0.05 * f64::from(n)));
            (Sport::Ride, "Step test", 5, framed(0.5, steps.collect()))
        }
        (_, Wednesday) if weeks_ago % SEASON.len() == POWER_TEST_WEEK => {
            let efforts = vec![step(Active, 3.0, 1.4), step(Rest, 15.0, 0.45), step(Active, 12.0, 1.1)];
            (Sport::Ride, "Critical power test", ALL_OUT, framed(0.5, efforts))
        }
        (Week::Build(_), Wednesday) if weeks_ago.is_multiple_of(2) => {
            (Sport::Ride, "Sweet spot ride", 7, framed(0.5, reps(3, step(Active, 8.0, 0.9), step(Rest, 3.0, 0.5))))
        }
        (_, Wednesday) => spin,
        (_, Friday) => (Sport::Strength, "Strength", 6, vec![step(Active, 42.0 * stretch, 0.45)]),
        (_, Saturday) if weeks_ago % SEASON.len() == HIKING_WEEK => {
            let leg = |minutes, effort, slope| Step { slope, ..step(Active, minutes, effort) };
            (Sport::Hike, "Hill hike", 3, vec![leg(70.0, 0.55, 0.11), leg(48.0, 0.34, -0.11)])
        }
        (Week::Build(minutes), Sunday) => run("Long run", 5, f64::from(minutes) + 10.0 * (stretch - 1.0), 0.76),
        (Week::Build(_), _) => easy(48.0),
        (_, Sunday) => easy(60.0),
        _ => easy(38.0),
    })
}

fn is_before_a_race(weeks_ago: usize) -> bool {
    weeks_ago.checked_sub(1).is_some_and(|next| matches!(SEASON[next % SEASON.len()], Week::Race(_)))
}

fn hard_run(weeks_ago: usize) -> Workout {
    let (name, rpe, main) = match weeks_ago % 3 {
        0 => ("Tempo run", 7, vec![step(Active, 24.0, 0.98)]),
        1 => ("Intervals, 5 x 800 m", 8, reps(5, cover(800.0, 1.09), step(Rest, 2.0, 0.62))),
        _ => {
            let (up, down) = (step(Active, 1.5, 1.14), step(Rest, 1.5, 0.66));
            ("Hill repeats", 7, reps(7, Step { slope: 0.06, ..up }, Step { slope: -0.06, ..down }))
        }
    };
    (Sport::Run, name, rpe, framed(0.73, main))
}

fn race(event: Event) -> Workout {
    // A watch measures a course a little long.
    let (name, rpe, parts): (_, _, &[(f64, f64)]) = match event {
        Event::TenK => ("Nowhere 10K", 9, &[(5000.0, 1.015), (5030.0, 1.025)]),
        Event::Half => ("Nowhere Half Marathon", 9, &[(10_000.0, 0.97), (11_160.0, 0.975)]),
        Event::Marathon => {
            ("Nowhere Marathon", 10, &[(21_100.0, 0.915), (9000.0, 0.9), (5000.0, 0.82), (7200.0, 0.76)])
        }
    };
    let part = |&(metres, effort)| cover(metres, effort);
    (Sport::Run, name, rpe, parts.iter().map(part).collect())
}

fn step(intensity: Intensity, minutes: f64, effort: f64) -> Step {
    Step { intensity, length: Length::Minutes(minutes), effort, slope: 0.0 }
}

fn cover(metres: f64, effort: f64) -> Step {
    Step { intensity: Active, length: Length::Distance(Meters(metres)), effort, slope: 0.0 }
}

fn reps(count: usize, work: Step, rest: Step) -> Vec<Step> {
    [work, rest].repeat(count)
}

fn framed(easy: f64, main: Vec<Step>) -> Vec<Step> {
    [vec![step(Warmup, 12.0, easy)], main, vec![step(Cooldown, 8.0, easy)]].concat()
}
