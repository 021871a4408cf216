use rustyfit::profile::mesgdef::{self, WorkoutStep};
use rustyfit::profile::typedef::{self, File, MesgNum, SubSport, WktStepDuration};
use spotter_model::workout::{Block, Intensity, MAX_STEPS, Step, StepEnd, Target};
use spotter_model::{Meters, Sport};

use super::target;
use crate::fit::{BPM_OFFSET, container};
use crate::warnings::Warnings;
use crate::workout::Error;
use crate::workout::draft::{self, Draft};

/// Room for the most steps, a repeat after each, and the notes that some services add.
const MOST_MESSAGES: usize = 4 * MAX_STEPS;

pub fn read(bytes: &[u8]) -> Result<Draft, Error> {
    let (header, steps) = messages(bytes).map_err(Error::new)?;
    let mut warnings = Warnings::default();
    let mut draft = Draft::new(sport(&header, &steps, &mut warnings)?);
    (draft.name, draft.description, draft.warnings) = (header.wkt_name.into(), header.wkt_description.into(), warnings);
    // A repeat comes after its steps and names the first of them, so each block is kept with that index.
    let mut blocks: Vec<(usize, Block)> = vec![];
    for (index, message) in steps.iter().enumerate() {
        let place = place(index);
        // The upper bits are flags.
        if message.message_index.0 != u16::MAX && usize::from(message.message_index.0 & 0x0fff) != index {
            return Err(Error::at(place, "the steps are not numbered in order from 0"));
        }
        let block = match message.duration_type {
            WktStepDuration::REPEAT_UNTIL_STEPS_CMPLT => repeat(&place, message, &mut blocks)?,
            _ => (index, Block::Step(step(&place, message, &mut draft)?)),
        };
        blocks.push(block);
    }
    for (index, block) in blocks {
        draft.push(place(index), block)?;
    }
    Ok(draft)
}

fn place(index: usize) -> String {
    format!("FIT step {}", index + 1)
}

fn messages(bytes: &[u8]) -> Result<(mesgdef::Workout, Vec<WorkoutStep>), String> {
    let (mut header, mut steps, mut count) = (None, vec![], 0);
    container::decode(bytes, |message| {
        count += 1;
        match message.num {
            _ if count > MOST_MESSAGES => return Err(format!("the FIT file has over {MOST_MESSAGES} messages")),
            MesgNum::FILE_ID => match mesgdef::FileId::from(message).r#type {
                File::WORKOUT => {}
                kind => return Err(format!("this FIT file's type is {kind}, not workout")),
            },
            MesgNum::WORKOUT if header.is_some() => return Err("the FIT file holds more than one workout".into()),
            MesgNum::WORKOUT => header = Some(mesgdef::Workout::from(message)),
            MesgNum::WORKOUT_STEP => {
                steps.push(WorkoutStep { unknown_fields: vec![], developer_fields: vec![], ..message.into() });
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok((header.ok_or("the FIT file holds no workout")?, steps))
}

fn sport(header: &mesgdef::Workout, steps: &[WorkoutStep], warnings: &mut Warnings) -> Result<Sport, Error> {
    use typedef::Sport as Fit;
    match (header.sport, header.sub_sport) {
        (Fit::WALKING | Fit::HIKING, _) | (_, SubSport::INDOOR_WALKING) => Ok(Sport::Walking),
        (Fit::RUNNING, _) | (_, SubSport::TREADMILL) => Ok(Sport::Running),
        (Fit::CYCLING, _) | (_, SubSport::INDOOR_CYCLING | SubSport::SPIN) => Ok(Sport::Cycling),
        // A guess must not set a belt going at a cyclist's speeds.
        (Fit::GENERIC | Fit(u8::MAX), _) if steps.iter().any(target::has_speed) => {
            Err(Error::new("the FIT workout has speeds but names no sport; save it as a run or a walk"))
        }
        (Fit::GENERIC | Fit(u8::MAX), _) => {
            warnings.add("the file names no sport, so it is read as cycling");
            Ok(Sport::Cycling)
        }
        (other, _) => Err(Error::new(format!("the FIT workout is for {other}, not running, walking or cycling"))),
    }
}

/// Takes the repeat's steps off the end of `blocks`. Repeats inside it are written out.
fn repeat(place: &str, message: &WorkoutStep, blocks: &mut Vec<(usize, Block)>) -> Result<(usize, Block), Error> {
    let (first, times) = (message.duration_value as usize, message.target_value);
    let Some(from) = blocks.iter().position(|(index, _)| *index == first) else {
        return Err(Error::at(place, "repeats from a step that is not before it, or is inside another repeat"));
    };
    if times == 0 || times == u32::MAX {
        return Err(Error::at(place, "a repeat needs a count of 1 or more"));
    }
    let inside = blocks.split_off(from);
    let length = |blocks: &[(usize, Block)]| blocks.iter().map(|(_, block)| draft::length(block)).sum::<usize>();
    if length(&inside).saturating_mul(times as usize).saturating_add(length(blocks)) > MAX_STEPS {
        return Err(draft::too_many_steps(place));
    }
    let steps = inside.into_iter().flat_map(|(_, block)| match block {
        Block::Step(step) => vec![step],
        Block::Repeat { times, steps } => (0..times).flat_map(|_| steps.clone()).collect(),
    });
    Ok((first, Block::Repeat { times, steps: steps.collect() }))
}

fn step(place: &str, message: &WorkoutStep, draft: &mut Draft) -> Result<Step, Error> {
    let mut step = Step::new(StepEnd::Open, Target::Free);
    step.name = Some(message.wkt_step_name.to_string());
    step.intensity = match message.intensity {
        typedef::Intensity::WARMUP => Some(Intensity::Warmup),
        typedef::Intensity::ACTIVE | typedef::Intensity::INTERVAL => Some(Intensity::Active),
        typedef::Intensity::REST | typedef::Intensity::RECOVERY => Some(Intensity::Rest),
        typedef::Intensity::COOLDOWN => Some(Intensity::Cooldown),
        _ => None,
    };
    let mut words = target::read(place, message, &mut step, draft).map_err(|problem| Error::at(place, problem))?;
    if let Some(condition) = end(message, &mut step).map_err(|problem| Error::at(place, problem))? {
        draft.warnings.at(place, &format!("the step lasts until it is skipped, not until {condition}"));
        words.push(format!("Skip this step when {condition}."));
    }
    for text in words.iter().map(String::as_str).chain([&*message.notes]) {
        draft.cue(place, [&mut step], 0, text);
    }
    Ok(step)
}

/// Sets the step's end, or leaves it open and gives the condition that the athlete has to watch for.
fn end(message: &WorkoutStep, step: &mut Step) -> Result<Option<String>, String> {
    use WktStepDuration as Until;
    let value = || Some(message.duration_value).filter(|value| *value != u32::MAX).ok_or("the step has no length");
    let pulse = |value| {
        if value > BPM_OFFSET { format!("{} bpm", value - BPM_OFFSET) } else { format!("{value} % of maximum") }
    };
    match message.duration_type {
        Until::TIME | Until::TIME_ONLY => {
            step.end = StepEnd::Seconds((value()?.saturating_add(500) / 1000).max(1));
        }
        Until::DISTANCE => step.end = StepEnd::Distance(Meters(f64::from(value()?) / 100.0)),
        Until::OPEN => {}
        Until::CALORIES => return Ok(Some(format!("{} kcal are spent", value()?))),
        Until::HR_LESS_THAN => return Ok(Some(format!("heart rate is below {}", pulse(value()?)))),
        // With a target this is a ceiling, and an open step would drive the athlete through it.
        Until::HR_GREATER_THAN if step.target == Target::Free => {
            return Ok(Some(format!("heart rate is above {}", pulse(value()?))));
        }
        other => return Err(format!("a step cannot end on {other}; use time, distance, the lap button or a count")),
    }
    Ok(None)
}
