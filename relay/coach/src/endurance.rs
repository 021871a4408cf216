//! Runs, rides and swims, built to a length.

mod basis;

use jiff::civil::Date;
use spotter_model::Sport;
use spotter_model::activity::ActivityType;
use spotter_model::workout::{Block, Intensity, Step, StepEnd, Workout};

pub use self::basis::{BELT_LIMIT, Basis};
use crate::Situation;
pub use crate::pace::Pace;
use crate::session::{Kind, PlanSport, Session};

/// The seconds of running and of walking, for each stage on the way to running without a break.
pub const RUN_WALK: [(u32, u32); 7] = [(60, 90), (90, 90), (120, 90), (180, 90), (300, 90), (420, 60), (600, 60)];
const RUN_WALK_NAME: &str = "Run and walk";
/// A warm-up, two efforts and a cool-down need this long.
pub const SHORTEST_KEY_MIN: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    Recovery,
    Easy,
    /// Easy, with a few quick seconds.
    Strides,
    Long,
    /// By its place in [`RUN_WALK`].
    RunWalk(usize),
    /// With at most so many minutes of work.
    Key(Pace, u32),
    /// A long session with so many minutes of work near its end.
    LongWith(Pace, u32),
}

impl Situation<'_> {
    /// Never longer than `minutes`. Any sport but running and cycling is an outline.
    pub fn endurance_session(&self, date: Date, sport: ActivityType, recipe: Recipe, minutes: u32) -> Session {
        let (machine, noun) = match sport {
            ActivityType::Run => (Sport::Running, "run"),
            ActivityType::Cycle => (Sport::Cycling, "ride"),
            _ => return outline(date, sport, recipe, minutes),
        };
        let recipe = match recipe {
            Recipe::Key(..) | Recipe::LongWith(..) if minutes < SHORTEST_KEY_MIN => Recipe::Easy,
            Recipe::Strides if minutes < 20 => Recipe::Easy,
            Recipe::RunWalk(_) if minutes < 10 => Recipe::Recovery,
            recipe => recipe,
        };
        let (kind, name, purpose) = match recipe {
            Recipe::Recovery => (Kind::Recovery, format!("Recovery {noun}"), "Keep moving without adding fatigue"),
            Recipe::Easy => (Kind::Easy, format!("Easy {noun}"), "Build the aerobic base, at a talking effort"),
            Recipe::Strides => {
                (Kind::Easy, format!("Easy {noun} with pick-ups"), "Build the aerobic base, and keep the legs quick")
            }
            Recipe::Long => (Kind::Long, format!("Long {noun}"), "Extend endurance, at a talking effort"),
            Recipe::RunWalk(_) => (Kind::Easy, RUN_WALK_NAME.into(), "Let bones and tendons get used to running"),
            Recipe::Key(pace, _) => (pace.kind(), format!("{} {noun}", pace.name()), pace.purpose()),
            Recipe::LongWith(..) => {
                (Kind::Long, format!("Long {noun} with race effort"), "Rehearse race effort and fuelling on tired legs")
            }
        };
        let blocks = Steps { basis: self.basis(sport) }.of(recipe, 60 * minutes.max(1));
        let workout = Workout { name: name.clone(), description: None, sport: machine, incline: None, blocks };
        let note = (minutes >= 90).then(|| "Drink, and eat 30 to 60 g of carbohydrate an hour.".into());
        let sport = if machine == Sport::Cycling { PlanSport::Cycle } else { PlanSport::Run };
        Session { kind: Some(kind), workout: Some(workout), note, ..Session::new(date, sport, name, purpose) }
    }
}

/// The place in [`RUN_WALK`] of a session that was built as one.
pub fn run_walk_stage(session: &Session) -> Option<usize> {
    let workout = session.workout.as_ref().filter(|workout| workout.name == RUN_WALK_NAME)?;
    let run = workout.steps().find(|step| step.intensity == Some(Intensity::Active))?;
    RUN_WALK.iter().position(|(run_s, _)| run.end == StepEnd::Seconds(*run_s))
}

fn outline(date: Date, sport: ActivityType, recipe: Recipe, minutes: u32) -> Session {
    let plain = format!("Easy {}", sport.as_str().to_lowercase());
    let (name, purpose, note) = match (sport, recipe) {
        (ActivityType::Swim, Recipe::Long) => (
            "Endurance swim",
            "Swim further without a break",
            Some("Warm up, then swim three or four long, even repeats with 30 s of rest."),
        ),
        (ActivityType::Swim, Recipe::LongWith(..)) => (
            "Race-practice swim",
            "Hold an even race effort, and practise sighting",
            Some("Warm up, then swim two long repeats at race effort. Go into open water only with company."),
        ),
        (ActivityType::Swim, _) => (
            "Technique swim",
            "Swim with less effort",
            Some("Warm up, swim a few lengths of drills, then short, relaxed repeats with 20 s of rest."),
        ),
        _ => (plain.as_str(), "Build the aerobic base", None),
    };
    let session = Session::new(date, PlanSport::of(sport).unwrap_or(PlanSport::Cardio), name, purpose);
    Session { kind: Some(Kind::Easy), duration_s: Some(60 * minutes), note: note.map(String::from), ..session }
}

struct Steps {
    basis: Basis,
}

impl Steps {
    fn of(&self, recipe: Recipe, all_s: u32) -> Vec<Block> {
        let one = |pace, seconds, intensity| Block::Step(self.step(pace, seconds, intensity));
        let easy = |seconds| one(Pace::Easy, seconds, None);
        let warm_up = |seconds| one(Pace::Recovery, seconds, Some(Intensity::Warmup));
        let cool_down = |seconds| one(Pace::Recovery, seconds, Some(Intensity::Cooldown));
        match recipe {
            Recipe::Recovery => vec![one(Pace::Recovery, all_s, None)],
            Recipe::Easy | Recipe::Long if all_s < 20 * 60 => vec![easy(all_s)],
            Recipe::Easy | Recipe::Long => vec![warm_up(300), easy(all_s - 300)],
            Recipe::Strides => {
                vec![warm_up(300), easy(all_s - 960), self.repeat(Pace::Stride, 4, 20, 100), cool_down(180)]
            }
            Recipe::RunWalk(stage) => self.run_walk(stage, all_s),
            Recipe::Key(pace, work_min) => {
                let (longest_s, rest_s) = pace.repeat_s();
                // Fifteen minutes are kept for the two ends.
                let (room_s, work_s) = (all_s - 900, (60 * work_min).max(360));
                let times = work_s.div_ceil(longest_s).max(2).min(room_s / (longest_s / 2 + rest_s)).max(1);
                let each_s = (work_s / times).min(room_s / times - rest_s).min(longest_s) / 30 * 30;
                let left_s = all_s - times * (each_s + rest_s);
                let last_s = (left_s / 3 / 60 * 60).min(600);
                let lead_in = one(Pace::Easy, left_s - last_s - 300, Some(Intensity::Warmup));
                vec![warm_up(300), lead_in, self.repeat(pace, times, each_s, rest_s), cool_down(last_s)]
            }
            Recipe::LongWith(pace, work_min) => {
                let work_s = (60 * work_min).min(all_s / 3).max(300) / 300 * 300;
                let work = one(pace, work_s, Some(Intensity::Active));
                vec![warm_up(300), easy(all_s - work_s - 900), work, cool_down(600)]
            }
        }
    }

    fn run_walk(&self, stage: usize, all_s: u32) -> Vec<Block> {
        let room_s = all_s - 360;
        let fitting = RUN_WALK.iter().take(stage + 1).rfind(|(run_s, walk_s)| run_s + walk_s <= room_s);
        let (run_s, walk_s) = *fitting.unwrap_or(&RUN_WALK[0]);
        let times = room_s / (run_s + walk_s);
        let by_feel = Self { basis: Basis::Feel };
        let walk = |seconds, intensity| by_feel.step(Pace::Walk, seconds, Some(intensity));
        let steps = vec![by_feel.step(Pace::Easy, run_s, Some(Intensity::Active)), walk(walk_s, Intensity::Rest)];
        let last_s = all_s - 300 - times * (run_s + walk_s);
        let [first, last] = [walk(300, Intensity::Warmup), walk(last_s, Intensity::Cooldown)].map(Block::Step);
        vec![first, Block::Repeat { times, steps }, last]
    }

    fn repeat(&self, pace: Pace, times: u32, work_s: u32, rest_s: u32) -> Block {
        let work = self.step(pace, work_s, Some(Intensity::Active));
        Block::Repeat { times, steps: vec![work, self.step(Pace::Recovery, rest_s, Some(Intensity::Rest))] }
    }

    fn step(&self, pace: Pace, seconds: u32, intensity: Option<Intensity>) -> Step {
        let step = Step::new(StepEnd::Seconds(seconds), self.basis.target(pace));
        Step { name: Some(pace.feel().into()), incline: pace.incline(), intensity, ..step }
    }
}
