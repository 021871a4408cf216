//! The workout that a device guided the athlete through, and which of its steps each lap was.

use rustyfit::profile::mesgdef::{self, WorkoutStep};
use rustyfit::profile::typedef::{WktStepDuration as Until, WktStepTarget as Kind};
use rustyfit::proto::Message;
use spotter_model::activity::{Guide, GuidedStep, Lap};
use spotter_model::workout::{Band, MAX_STEPS, StepEnd};
use spotter_model::{Kph, Meters};

use super::fields::Fields;
use super::summary;
use crate::fit::{BPM_OFFSET, WATTS_OFFSET};

/// The upper bits of an index are flags.
const INDEX_BITS: u16 = 0x0fff;
/// A bound of a heart-rate zone that is higher has the offset in it.
const HIGHEST_BPM: u32 = 220;

#[derive(Default)]
pub struct Guided {
    /// With repeats written out, each with the index by which laps name it.
    steps: Vec<(u16, GuidedStep)>,
    messages: u16,
    /// Its order cannot be known, or it is too long. The activity is read without it.
    is_unusable: bool,
    lap_indexes: Vec<Option<u16>>,
}

impl Guided {
    pub fn take_lap(&mut self, message: &Message) {
        self.lap_indexes.push(message.short(mesgdef::Lap::WKT_STEP_INDEX).map(|index| index & INDEX_BITS));
    }

    pub fn take_step(&mut self, message: &Message) {
        self.is_unusable = self.is_unusable || self.add(message).is_none();
    }

    fn add(&mut self, message: &Message) -> Option<()> {
        let index = self.messages;
        self.messages = index.checked_add(1)?;
        if message.short(WorkoutStep::MESSAGE_INDEX).is_some_and(|stated| stated & INDEX_BITS != index) {
            return None;
        }
        let length = message.whole(WorkoutStep::DURATION_VALUE);
        let end = match message.byte(WorkoutStep::DURATION_TYPE).map(Until) {
            Some(Until::REPEAT_UNTIL_STEPS_CMPLT) => {
                return self.repeat(length?, message.whole(WorkoutStep::TARGET_VALUE)?);
            }
            Some(until) if until.to_string().starts_with("repeat") => return None,
            Some(Until::TIME | Until::TIME_ONLY) => StepEnd::Seconds((length?.saturating_add(500) / 1000).max(1)),
            Some(Until::DISTANCE) => StepEnd::Distance(Meters((f64::from(length?) / 100.0).max(1.0))),
            _ => StepEnd::Open,
        };
        let (name, intensity) =
            (message.text(WorkoutStep::WKT_STEP_NAME), summary::intensity(message, WorkoutStep::INTENSITY));
        let step = GuidedStep { name, intensity, end, guide: guide(message) };
        (self.steps.len() < MAX_STEPS).then(|| self.steps.push((index, step)))
    }

    fn repeat(&mut self, first: u32, times: u32) -> Option<()> {
        let round = self.steps.iter().position(|(index, _)| u32::from(*index) == first)?..self.steps.len();
        let added = round.len().checked_mul(times.checked_sub(1)? as usize)?;
        (added <= MAX_STEPS - round.end).then(|| (1..times).for_each(|_| self.steps.extend_from_within(round.clone())))
    }

    /// Gives each lap its step. Automatic laps within one step all name it.
    pub fn number(self, laps: &mut [Lap]) -> Vec<GuidedStep> {
        if self.is_unusable {
            return vec![];
        }
        let mut reached = 0;
        for (lap, index) in laps.iter_mut().zip(self.lap_indexes) {
            if let Some(ahead) = self.steps[reached..].iter().position(|step| Some(step.0) == index) {
                reached += ahead;
                lap.step = Some(reached as u32 + 1);
            }
        }
        self.steps.into_iter().map(|(_, step)| step).collect()
    }
}

/// Beside a zone's number, an Edge 530 writes the zone's bounds without their offset.
fn guide(message: &Message) -> Option<Guide> {
    fn band<T>(ends: [u32; 2], offset: u32, unit: fn(f64) -> T) -> Band<T> {
        let [low, high] = ends.map(|end| unit(end.saturating_sub(offset).into()));
        Band { low, high }
    }
    let is_zone = message.whole(WorkoutStep::TARGET_VALUE).is_some_and(|zone| zone > 0);
    let (one, other) =
        (message.whole(WorkoutStep::CUSTOM_TARGET_VALUE_LOW)?, message.whole(WorkoutStep::CUSTOM_TARGET_VALUE_HIGH)?);
    let ends @ [low, high] = [one.min(other), one.max(other)];
    Some(match Kind(message.byte(WorkoutStep::TARGET_TYPE)?) {
        _ if high == 0 => return None,
        Kind::SPEED | Kind::SPEED_LAP => Guide::Speed(band(ends, 0, |mm_a_second| Kph::from_mps(mm_a_second / 1000.0))),
        Kind::POWER | Kind::POWER_3S | Kind::POWER_10S | Kind::POWER_30S | Kind::POWER_LAP => match low {
            WATTS_OFFSET.. => Guide::Power(band(ends, WATTS_OFFSET, From::from)),
            _ if is_zone => Guide::Power(band(ends, 0, From::from)),
            _ if high < WATTS_OFFSET => Guide::ThresholdPower(band(ends, 0, From::from)),
            _ => return None,
        },
        Kind::HEART_RATE | Kind::HEART_RATE_LAP if high > BPM_OFFSET => {
            Guide::HeartRate(band(ends, if is_zone && high <= HIGHEST_BPM { 0 } else { BPM_OFFSET }, From::from))
        }
        Kind::CADENCE => Guide::Cadence(band(ends, 0, From::from)),
        _ => return None,
    })
}
