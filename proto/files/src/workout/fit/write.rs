use std::ops::RangeInclusive;

use rustyfit::profile::mesgdef::{self, WorkoutStep};
use rustyfit::profile::typedef::{DateTime, File, MessageIndex, WktStepDuration, WktStepTarget as Kind};
use spotter_model::Sport;
use spotter_model::workout::{Intensity, StepEnd, Target, Thresholds, Workout};

use crate::fit::{self, BPM_OFFSET, WATTS_OFFSET, container};
use crate::warnings::Warnings;
use crate::workout::Error;
use crate::workout::shape::{self, Numbered, is_steady};

/// A file must have a date and a workout has none. A fixed one, the start of 2020, keeps the bytes repeatable.
const CREATED_UNIX_S: i64 = 1_577_836_800;

pub fn write(workout: &Workout, thresholds: Thresholds, warnings: &mut Warnings) -> Result<Vec<u8>, Error> {
    let mut steps = vec![];
    for (times, block) in shape::blocks(workout) {
        let first = steps.len();
        for at in block {
            steps.push(step(at, workout, thresholds, warnings)?);
        }
        if times > 1 {
            let mut repeat = WorkoutStep::new();
            (repeat.duration_type, repeat.duration_value) = (WktStepDuration::REPEAT_UNTIL_STEPS_CMPLT, first as u32);
            (repeat.target_type, repeat.target_value) = (Kind::OPEN, times);
            steps.push(repeat);
        }
    }
    let mut header = mesgdef::Workout::new();
    (header.sport, header.sub_sport) = fit::indoor(workout.sport);
    header.num_valid_steps = steps.len() as u16;
    header.wkt_name = text("name", &workout.name, warnings);
    header.wkt_description = text("description", workout.description.as_deref().unwrap_or_default(), warnings);
    let identity = serde_json::to_string(&(workout, thresholds)).map_err(Error::new)?;
    container::encode(|put| {
        put(container::file_id(File::WORKOUT, &identity, DateTime::from_unix_timestamp(CREATED_UNIX_S)));
        put(header.into());
        for (step, index) in steps.into_iter().zip(0..) {
            put(WorkoutStep { message_index: MessageIndex(index), ..step }.into());
        }
    })
    .map_err(Error::new)
}

fn step(
    at: Numbered,
    workout: &Workout,
    thresholds: Thresholds,
    warnings: &mut Warnings,
) -> Result<WorkoutStep, Error> {
    let mut message = WorkoutStep::new();
    message.wkt_step_name = text(at, at.step.name.as_deref().unwrap_or_default(), warnings);
    message.intensity = fit::intensity(at.step.intensity.unwrap_or(Intensity::Active));
    (message.duration_type, message.duration_value) = match at.step.end {
        StepEnd::Seconds(seconds) => (WktStepDuration::TIME, seconds * 1000),
        StepEnd::Distance(distance) => (WktStepDuration::DISTANCE, (distance.0 * 100.0).round() as u32),
        StepEnd::Open => (WktStepDuration::OPEN, u32::MAX),
    };

    let legs = if workout.sport == Sport::Cycling { 1.0 } else { 2.0 };
    let (bpm, rpm) = (|bpm: f64| bpm.round() as u32 + BPM_OFFSET, |cadence: f64| (cadence / legs).round() as u32);
    let mut targets = [
        machine_target(at, thresholds, warnings)?.map(|(kind, value)| (kind, value, value)),
        at.step.heart_rate.map(|band| (Kind::HEART_RATE, bpm(band.low.0), bpm(band.high.0))),
        at.step.cadence.map(|band| (Kind::CADENCE, rpm(band.low), rpm(band.high))),
    ]
    .into_iter()
    .flatten();
    // Zone 0 means that the range is given.
    message.target_value = 0;
    (message.target_type, message.custom_target_value_low, message.custom_target_value_high) =
        targets.next().unwrap_or((Kind::OPEN, u32::MAX, u32::MAX));
    if let Some((kind, low, high)) = targets.next() {
        (message.secondary_target_type, message.secondary_target_value) = (kind, 0);
        (message.secondary_custom_target_value_low, message.secondary_custom_target_value_high) = (low, high);
    }
    if targets.next().is_some() {
        warnings.at(at, "a FIT step has two targets at most, so the cadence is left out");
    }

    let cues = at.cues_with_incline(workout, warnings);
    if cues.iter().any(|cue| cue.at_secs > 0) {
        warnings.at(at, "FIT has one note for a step, so its cues all show at the start");
    }
    message.notes = text(at, &cues.into_iter().map(|cue| cue.text).collect::<Vec<_>>().join(" "), warnings);
    Ok(message)
}

fn machine_target(at: Numbered, thresholds: Thresholds, warnings: &mut Warnings) -> Result<Option<(Kind, u32)>, Error> {
    // FIT has shares of threshold power, but not of threshold pace.
    let target = match at.step.target {
        Target::ThresholdPace(_) => at.absolute(thresholds, warnings)?,
        target => target,
    };
    // The ends of each range would read as no target, or as the other unit.
    let mut whole = |value: f64, range: RangeInclusive<u32>| {
        let whole = (value.round() as u32).clamp(*range.start(), *range.end());
        if (f64::from(whole) - value).abs() > 0.005 {
            warnings.at(at, "the power is rounded to a whole number that FIT can hold");
        }
        whole
    };
    Ok(Some(match target {
        Target::Free => return Ok(None),
        Target::Speed(speed) if is_steady(&speed) => (Kind::SPEED, (speed.start.mps() * 1000.0).round() as u32),
        Target::Power(power) if is_steady(&power) => {
            (Kind::POWER, WATTS_OFFSET + whole(power.start.0, 1..=u16::MAX.into()))
        }
        Target::ThresholdPower(share) if is_steady(&share) => (Kind::POWER, whole(share.start, 1..=WATTS_OFFSET - 1)),
        Target::Speed(_) | Target::Power(_) | Target::ThresholdPower(_) => {
            return Err(Error::at(at, "FIT cannot hold a ramp; split it into steady steps, or write ZWO or JSON"));
        }
        _ => return Err(at.no_such_target("FIT")),
    }))
}

fn text(place: impl std::fmt::Display, text: &str, warnings: &mut Warnings) -> Box<str> {
    if text.len() > container::TEXT_BYTES {
        warnings.at(place, &format!("text is cut to the {} bytes that FIT holds", container::TEXT_BYTES));
    }
    container::text(text)
}
