//! From a document to a checked workout. Every error names the field.

use std::ops::RangeInclusive;

use super::{Band, Block, Cue, Ramp, Step, StepDocument, StepEnd, Target, Workout, WorkoutDocument};
use crate::MachineKind;

/// With repeats written out.
pub const MAX_STEPS: usize = 1000;
pub const MAX_SECONDS: u32 = 24 * 3600;
/// As compact JSON, so that any workout fits in one tool reply.
pub const MAX_DOCUMENT_BYTES: usize = 32 * 1024;

// What a document may say at all. The limits that protect the athlete are the agent's.
const SPEED: RangeInclusive<f64> = 0.1..=50.0;
const POWER: RangeInclusive<f64> = 0.0..=3000.0;
const GRADE: RangeInclusive<f64> = -30.0..=40.0;
const PACE_SHARE: RangeInclusive<f64> = 10.0..=300.0;
const POWER_SHARE: RangeInclusive<f64> = 0.0..=1000.0;
const HEART_RATE: RangeInclusive<f64> = 40.0..=230.0;
const CADENCE: RangeInclusive<f64> = 10.0..=260.0;
const DISTANCE: RangeInclusive<f64> = 1.0..=500_000.0;
const NAME_CHARS: usize = 120;
const CUE_CHARS: usize = 500;
const DESCRIPTION_CHARS: usize = 4000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct BadWorkout {
    /// A path such as `steps[2].speed_kmh`.
    pub field: String,
    pub problem: String,
}

fn bad<T>(field: &str, problem: impl Into<String>) -> Result<T, BadWorkout> {
    Err(BadWorkout { field: field.into(), problem: problem.into() })
}

impl BadWorkout {
    fn under(self, index: usize) -> Self {
        let dot = if self.field.is_empty() { "" } else { "." };
        Self { field: format!("steps[{index}]{dot}{}", self.field), ..self }
    }
}

impl Workout {
    pub fn from_json(text: &str) -> Result<Self, BadWorkout> {
        let mut json = serde_json::Deserializer::from_str(text);
        let document: WorkoutDocument = serde_path_to_error::deserialize(&mut json).or_else(|error| {
            let path = error.path().to_string();
            bad(if matches!(path.as_str(), "." | "?") { "workout" } else { &path }, error.inner().to_string())
        })?;
        json.end().or_else(|error| bad("workout", error.to_string()))?;
        document.try_into()
    }

    /// Holds a workout that was built in code, as file readers do, to the rules of a document.
    pub fn checked(self) -> Result<Self, BadWorkout> {
        WorkoutDocument::from(self).try_into()
    }
}

impl TryFrom<WorkoutDocument> for Workout {
    type Error = BadWorkout;

    fn try_from(document: WorkoutDocument) -> Result<Self, BadWorkout> {
        let bytes = serde_json::to_vec(&document).map_or(usize::MAX, |json| json.len());
        let WorkoutDocument { name, description, sport, incline_pct, steps } = document;
        if name.trim().is_empty() {
            return bad("name", "must not be empty");
        }
        short("name", &name, NAME_CHARS)?;
        short("description", description.as_deref().unwrap_or_default(), DESCRIPTION_CHARS)?;
        let incline = within("incline_pct", incline_pct, GRADE)?;
        if sport.machine() == MachineKind::Trainer && incline.is_some_and(|incline| incline.0 != 0.0) {
            return bad("incline_pct", "is for treadmills; give a cycling step slope_pct instead");
        }
        let blocks = each(steps, |step| block(step, sport.machine()))?;
        let workout = Self { name, description, sport, incline, blocks };
        if workout.steps().nth(MAX_STEPS).is_some() {
            return bad("steps", format!("come to more than {MAX_STEPS} with repeats written out"));
        }
        let seconds = |step: &Step| if let StepEnd::Seconds(seconds) = step.end { seconds } else { 0 };
        if workout.steps().map(seconds).sum::<u32>() > MAX_SECONDS {
            return bad("steps", "last more than 24 hours together");
        }
        if bytes > MAX_DOCUMENT_BYTES {
            return bad("steps", format!("take {bytes} bytes, over {MAX_DOCUMENT_BYTES}: use repeats or fewer cues"));
        }
        Ok(workout)
    }
}

fn each<T>(
    steps: Vec<StepDocument>,
    check: impl Fn(StepDocument) -> Result<T, BadWorkout>,
) -> Result<Vec<T>, BadWorkout> {
    if steps.is_empty() {
        return bad("steps", "must hold at least one step");
    }
    steps.into_iter().enumerate().map(|(index, step)| check(step).map_err(|error| error.under(index))).collect()
}

fn block(mut document: StepDocument, machine: MachineKind) -> Result<Block, BadWorkout> {
    match (document.repeat.take(), document.steps.take()) {
        (None, None) => step(document, machine).map(Block::Step),
        (Some(_), None) => bad("steps", "is needed with repeat"),
        (None, Some(_)) => bad("repeat", "is needed with steps"),
        (Some(times), Some(steps)) => {
            if !(1..=MAX_STEPS).contains(&(times as usize)) {
                return bad("repeat", format!("must be from 1 to {MAX_STEPS}"));
            }
            // A name is let through, since people label their sets; the steps inside name the laps.
            if (StepDocument { name: None, ..document }) != StepDocument::default() {
                return bad("repeat", "takes only steps beside it; put lengths and targets on the steps inside");
            }
            Ok(Block::Repeat { times, steps: each(steps, |inner| step(inner, machine))? })
        }
    }
}

fn step(document: StepDocument, machine: MachineKind) -> Result<Step, BadWorkout> {
    if document.repeat.is_some() || document.steps.is_some() {
        return bad("repeat", "cannot stand inside a repeat; write the inner one out");
    }
    short("name", document.name.as_deref().unwrap_or_default(), NAME_CHARS)?;
    if machine == MachineKind::Trainer && document.incline_pct.is_some() {
        return bad("incline_pct", "is for treadmills; use slope_pct");
    }
    let end = end(&document)?;
    let heart_rate = band(("hr_bpm", document.hr_bpm), ("hr_high_bpm", document.hr_high_bpm), HEART_RATE)?;
    Ok(Step {
        end,
        target: target(&document, machine, end)?,
        incline: within("incline_pct", document.incline_pct, GRADE)?,
        heart_rate,
        cadence: band(("cadence", document.cadence), ("cadence_high", document.cadence_high), CADENCE)?,
        intensity: document.intensity,
        cues: cues(document.cues.unwrap_or_default())?,
        name: document.name,
    })
}

fn end(document: &StepDocument) -> Result<StepEnd, BadWorkout> {
    let distance = within("distance_m", document.distance_m, DISTANCE)?;
    match (document.duration_secs, distance, document.open == Some(true)) {
        (Some(seconds @ 1..=MAX_SECONDS), None, false) => Ok(StepEnd::Seconds(seconds)),
        (Some(_), None, false) => bad("duration_secs", format!("must be from 1 to {MAX_SECONDS}")),
        (None, Some(distance), false) => Ok(StepEnd::Distance(distance)),
        (None, None, true) => Ok(StepEnd::Open),
        _ => bad("", "needs exactly one of duration_secs, distance_m and \"open\": true"),
    }
}

fn target(step: &StepDocument, machine: MachineKind, end: StepEnd) -> Result<Target, BadWorkout> {
    use MachineKind::{Trainer, Treadmill};
    let speed = ramp(("speed_kmh", step.speed_kmh), ("speed_end_kmh", step.speed_end_kmh), SPEED, end)?;
    let pace = ramp(
        ("threshold_pace_pct", step.threshold_pace_pct),
        ("threshold_pace_end_pct", step.threshold_pace_end_pct),
        PACE_SHARE,
        end,
    )?;
    let power = ramp(("power_w", step.power_w), ("power_end_w", step.power_end_w), POWER, end)?;
    let ftp = ramp(("ftp_pct", step.ftp_pct), ("ftp_end_pct", step.ftp_end_pct), POWER_SHARE, end)?;
    let speeds = bounds(step, ("min_speed_kmh", step.min_speed_kmh), ("max_speed_kmh", step.max_speed_kmh), SPEED)?;
    let powers = bounds(step, ("min_power_w", step.min_power_w), ("max_power_w", step.max_power_w), POWER)?;
    let mut given = [
        ("speed_kmh", Treadmill, speed.map(Target::Speed)),
        ("threshold_pace_pct", Treadmill, pace.map(Target::ThresholdPace)),
        ("min_speed_kmh", Treadmill, speeds.map(Target::SteerSpeed)),
        ("power_w", Trainer, power.map(Target::Power)),
        ("ftp_pct", Trainer, ftp.map(Target::ThresholdPower)),
        ("min_power_w", Trainer, powers.map(Target::SteerPower)),
        ("slope_pct", Trainer, within("slope_pct", step.slope_pct, GRADE)?.map(Target::Slope)),
        ("free_ride", machine, (step.free_ride == Some(true)).then_some(Target::Free)),
    ]
    .into_iter()
    .filter_map(|(field, machine, target)| Some((field, machine, target?)));
    let fitting = match machine {
        Treadmill => "speed_kmh, threshold_pace_pct, hr_bpm",
        Trainer => "power_w, ftp_pct, slope_pct, hr_bpm",
    };
    match (given.next(), given.next()) {
        (Some((first, ..)), Some((second, ..))) => {
            bad(second, format!("cannot go with {first}: a step has one target"))
        }
        (Some((_, needs, target)), None) if needs == machine => Ok(target),
        (Some((field, ..)), None) => bad(field, format!("does not apply to a {machine}; use one of {fitting}")),
        (None, _) if step.hr_bpm.is_some() => Ok(Target::Free),
        // A forgotten target must not pass as a free step.
        (None, _) => bad("", format!("needs a target ({fitting}) or \"free_ride\": true")),
    }
}

/// A field's name, and its value if it was given.
type Field<T> = (&'static str, Option<T>);

fn pair<T: Copy + Into<f64>>(
    first: Field<T>,
    second: Field<T>,
    range: RangeInclusive<f64>,
) -> Result<Option<(T, T)>, BadWorkout> {
    match (within(first.0, first.1, range.clone())?, within(second.0, second.1, range)?) {
        (None, Some(_)) => bad(first.0, format!("is needed with {}", second.0)),
        (one, other) => Ok(one.map(|one| (one, other.unwrap_or(one)))),
    }
}

fn ramp<T: Copy + Into<f64>>(
    start: Field<T>,
    finish: Field<T>,
    range: RangeInclusive<f64>,
    end: StepEnd,
) -> Result<Option<Ramp<T>>, BadWorkout> {
    if finish.1.is_some() && end == StepEnd::Open {
        return bad(finish.0, "needs duration_secs or distance_m: an open step cannot ramp");
    }
    Ok(pair(start, finish, range)?.map(|(start, end)| Ramp { start, end }))
}

fn band<T: Copy + Into<f64>>(
    low: Field<T>,
    high: Field<T>,
    range: RangeInclusive<f64>,
) -> Result<Option<Band<T>>, BadWorkout> {
    match pair(low, high, range)? {
        Some((from, to)) if from.into() > to.into() => bad(high.0, format!("must not be below {}", low.0)),
        ends => Ok(ends.map(|(low, high)| Band { low, high })),
    }
}

fn bounds<T: Copy + Into<f64>>(
    step: &StepDocument,
    low: Field<T>,
    high: Field<T>,
    range: RangeInclusive<f64>,
) -> Result<Option<Band<T>>, BadWorkout> {
    match (low.1, high.1) {
        (Some(_), None) => bad(high.0, format!("is needed with {}", low.0)),
        (Some(_), Some(_)) if step.hr_bpm.is_none() => {
            bad("hr_bpm", format!("is needed with {} and {}, which bound heart-rate steering", low.0, high.0))
        }
        _ => band(low, high, range),
    }
}

fn within<T: Copy + Into<f64>>(
    field: &str,
    value: Option<T>,
    range: RangeInclusive<f64>,
) -> Result<Option<T>, BadWorkout> {
    match value.map(Into::into) {
        Some(number) if !range.contains(&number) => {
            bad(field, format!("must be from {} to {}, not {number:?}", range.start(), range.end()))
        }
        _ => Ok(value),
    }
}

fn cues(mut cues: Vec<Cue>) -> Result<Vec<Cue>, BadWorkout> {
    for (index, cue) in cues.iter().enumerate() {
        short(&format!("cues[{index}].text"), &cue.text, CUE_CHARS)?;
    }
    cues.sort_by_key(|cue| cue.at_secs);
    Ok(cues)
}

fn short(field: &str, text: &str, most: usize) -> Result<(), BadWorkout> {
    if text.chars().nth(most).is_some() { bad(field, format!("must be at most {most} characters")) } else { Ok(()) }
}
