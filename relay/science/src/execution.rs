//! Each step of a workout against what it asked for.

mod asked;

use std::ops::Range;

use spotter_model::activity::Session;
use spotter_model::workout::{Intensity, StepEnd, Thresholds};
use spotter_model::{Grade, words};

pub use self::asked::{Aim, Asked, Quantity};
use crate::analysis::pacing::{POWER_MARGIN, SPEED_MARGIN, TARGET_REACH_S};
use crate::figures::all_lap_seconds;
use crate::series::{Channel, Series, mean};
use crate::stretch::Stretch;

/// Of a step's length.
const SKIPPED_SHARE: f64 = 0.1;
const WHOLE_SHARE: f64 = 0.9;
/// A belt or a pair of legs takes up to this long to reach a target, and a heart up to this long.
const SETTLING_S: usize = 20;
const HEART_SETTLING_S: usize = 120;
/// As a share of the target and a least margin, in bpm and in steps or revolutions a minute.
const HEART_MARGIN: (f64, f64) = (0.0, 3.0);
const CADENCE_MARGIN: (f64, f64) = (0.0, 3.0);
/// A machine's target that is this share of the margin from the step's was changed, if it lasts.
const CHANGED_SHARE: f64 = 0.5;
const SHORTEST_CHANGE_S: usize = 5;
const INCLINE_MARGIN: Grade = Grade(1.0);

#[derive(Clone, Debug)]
pub struct Execution {
    pub steps: Vec<Executed>,
}

#[derive(Clone, Debug)]
pub struct Executed {
    pub asked: Asked,
    /// It counts towards the verdict: no warm-up, rest or cool-down, unless the workout has nothing else.
    pub is_work: bool,
    pub outcome: StepOutcome,
    /// More than one after going back.
    pub attempts: usize,
    /// The longest attempt.
    pub stretch: Option<Stretch>,
    pub held: Option<Held>,
    pub incline: Option<Grade>,
}

/// Means after the step has settled, in the unit of the aim.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub target: f64,
    pub actual: f64,
    pub on_target_pct: f64,
    /// For how many seconds the machine was set to something else, and to what.
    pub changed: Option<(usize, f64)>,
}

words! {
    pub enum StepOutcome {
        Hit = "hit",
        Over = "over",
        Under = "under",
        Done = "done",
        Unmeasured = "unmeasured",
        CutShort = "cut_short",
        Skipped = "skipped",
        NotReached = "not_reached",
    }
}

impl Execution {
    /// `None` if the recording follows no workout.
    pub fn of(session: &Session, series: &Series, thresholds: Thresholds) -> Option<Self> {
        let steps = asked::steps(session, thresholds);
        let mut attempts: Vec<Vec<Range<usize>>> = vec![vec![]; steps.len()];
        let mut before = None;
        for (lap, seconds) in all_lap_seconds(session, series) {
            let of_step = lap.step.and_then(|step| attempts.get_mut((step as usize).checked_sub(1)?));
            match of_step {
                Some(of_step) if before == lap.step => of_step.last_mut()?.end = seconds.end,
                Some(of_step) => of_step.push(seconds),
                None => {}
            }
            before = lap.step;
        }
        let last_reached = attempts.iter().rposition(|attempts| !attempts.is_empty())?;
        let is_work = |step: &Asked| step.intensity.is_none_or(|intensity| intensity == Intensity::Active);
        let has_work = steps.iter().any(is_work);
        let executed = steps.into_iter().zip(attempts).enumerate().map(|(index, (asked, attempts))| {
            let longest = attempts.iter().max_by_key(|seconds| seconds.len()).filter(|seconds| !seconds.is_empty());
            let mut step = Executed {
                is_work: is_work(&asked) || !has_work,
                outcome: if index > last_reached { StepOutcome::NotReached } else { StepOutcome::Skipped },
                attempts: attempts.len(),
                stretch: longest.map(|seconds| Stretch::of(session, series, seconds.clone())),
                held: longest.and_then(|seconds| Held::of(series, &asked, seconds.clone())),
                incline: longest
                    .and_then(|seconds| series.grade.mean(settled(seconds.clone(), SETTLING_S)))
                    .filter(|_| asked.incline.is_some())
                    .map(|grade| Grade(100.0 * grade)),
                asked,
            };
            step.outcome = step.judged().unwrap_or(step.outcome);
            step
        });
        Some(Self { steps: executed.collect() })
    }

    pub fn work(&self) -> impl Iterator<Item = &Executed> {
        self.steps.iter().filter(|step| step.is_work)
    }
}

impl Executed {
    fn judged(&self) -> Option<StepOutcome> {
        let (asked, stretch) = (&self.asked, self.stretch.as_ref()?);
        let share = match asked.end {
            StepEnd::Seconds(seconds) => (stretch.seconds.len() + 1) as f64 / f64::from(seconds),
            StepEnd::Distance(length) => stretch.figures.distance.map_or(1.0, |covered| covered / length),
            StepEnd::Open => 1.0,
        };
        let off_incline = self.incline.zip(asked.incline).map(|(actual, asked)| actual - asked);
        let side = |off: f64, margin: f64| i8::from(off > margin) - i8::from(off < -margin);
        let by_aim =
            self.held.zip(asked.aim).map(|(held, aim)| side(held.actual - held.target, aim.margin(held.target)));
        let by_incline = off_incline.map_or(0, |off| side(off.0, INCLINE_MARGIN.0));
        let is_rest = asked.intensity == Some(Intensity::Rest);
        Some(match by_aim.filter(|side| *side != 0).unwrap_or(by_incline) {
            _ if share < SKIPPED_SHARE => StepOutcome::Skipped,
            _ if share < WHOLE_SHARE => StepOutcome::CutShort,
            1 => StepOutcome::Over,
            // No rest is too easy.
            -1 if !is_rest => StepOutcome::Under,
            _ if asked.aim.is_none() => StepOutcome::Done,
            _ if by_aim.is_none() => StepOutcome::Unmeasured,
            _ => StepOutcome::Hit,
        })
    }
}

impl Aim {
    /// A range is its own margin, unless it is narrower than that of a single value.
    fn margin(&self, target: f64) -> f64 {
        let (share, least) = match self.quantity {
            Quantity::Speed => SPEED_MARGIN,
            Quantity::Power => POWER_MARGIN,
            Quantity::HeartRate => HEART_MARGIN,
            Quantity::Cadence => CADENCE_MARGIN,
        };
        self.reach.max(least).max(share * target)
    }
}

impl Held {
    fn of(series: &Series, asked: &Asked, seconds: Range<usize>) -> Option<Self> {
        let aim = asked.aim?;
        let (readings, machine, settling_s): (&Channel, _, _) = match aim.quantity {
            Quantity::Speed => (&series.speed, Some(&series.target_speed), SETTLING_S),
            Quantity::Power => (&series.power, Some(&series.target_power), SETTLING_S),
            Quantity::HeartRate => (&series.heart_rate, None, HEART_SETTLING_S),
            Quantity::Cadence => (&series.cadence, None, SETTLING_S),
        };
        let set_to = |second: usize| machine?.get(second);
        let target = |second: usize| {
            let share = match asked.end {
                StepEnd::Seconds(length) => (second - seconds.start) as f64 / f64::from(length.max(2) - 1),
                StepEnd::Distance(length) => series.distance_in(seconds.start..second).unwrap_or(0.0) / length.0,
                StepEnd::Open => 0.0,
            };
            aim.middle.map(|ramp| ramp.at(share)).or_else(|| set_to(second))
        };
        let judged: Vec<(usize, f64, f64)> = settled(seconds.clone(), settling_s)
            .filter_map(|second| Some((second, target(second)?, readings.get(second)?)))
            .collect();
        let is_on_target = |&(second, target, reading): &(usize, f64, f64)| {
            let around = second.saturating_sub(TARGET_REACH_S)..series.len().min(second + TARGET_REACH_S + 1);
            let off = (reading - target).abs().min((readings.mean(around).unwrap_or(reading) - target).abs());
            f64::from(off <= aim.margin(target))
        };
        let changes = settled(seconds.clone(), settling_s).filter_map(|second| {
            let (set_to, target) = (set_to(second)?, target(second)?);
            ((set_to - target).abs() > CHANGED_SHARE * aim.margin(target)).then_some(set_to)
        });
        let changes: Vec<f64> = changes.collect();
        Some(Self {
            target: mean(judged.iter().map(|second| second.1))?,
            actual: mean(judged.iter().map(|second| second.2))?,
            on_target_pct: 100.0 * mean(judged.iter().map(is_on_target))?,
            changed: Some(changes.len()).filter(|count| *count >= SHORTEST_CHANGE_S).zip(mean(changes)),
        })
    }
}

fn settled(seconds: Range<usize>, settling_s: usize) -> Range<usize> {
    seconds.start + settling_s.min(seconds.len() / 3)..seconds.end
}
