//! Reading the two targets that a FIT step can have.

use rustyfit::profile::mesgdef::WorkoutStep;
use rustyfit::profile::typedef::{WktStepDuration, WktStepTarget as Kind};
use spotter_model::workout::{Ramp, Step, Target};
use spotter_model::{Kph, Sport, Watts};

use crate::fit::{BPM_OFFSET, WATTS_OFFSET};
use crate::workout::draft::{self, Draft};

/// Fills in `step`, and gives as sentences the targets that only the athlete can follow.
pub fn read(place: &str, message: &WorkoutStep, step: &mut Step, draft: &mut Draft) -> Result<Vec<String>, String> {
    let mut words = vec![];
    for (kind, value) in targets(message) {
        let mut warn = |text: &str| draft.warnings.at(place, text);
        let mut by_hand = |what: String| {
            warn(&format!("{what} has no value in the file that a machine can hold, so it is only a cue"));
            words.push(format!("Aim for {what}."));
        };
        let target = match (kind, value) {
            (Kind::SPEED, _) if draft.sport == Sport::Cycling => {
                return Err("a trainer cannot hold a speed; give the step a power".into());
            }
            (Kind::POWER, _) if draft.sport != Sport::Cycling => {
                return Err("a treadmill cannot hold a power; give the step a pace".into());
            }
            (Kind::SPEED | Kind::POWER, _) if step.target != Target::Free => {
                return Err("the step has two targets for the machine; keep one".into());
            }
            (Kind::SPEED | Kind::POWER, Value::Range(low, high)) => {
                if low != high {
                    warn(draft::RANGE);
                }
                Some(middle(kind, low, high)?)
            }
            (Kind::POWER, Value::Zone(zone)) => {
                let (percent, warning) = draft::power_zone(zone)?;
                warn(&warning);
                Some(Target::ThresholdPower(Ramp::steady(percent)))
            }
            (Kind::HEART_RATE, Value::Range(low, high)) if low > BPM_OFFSET => {
                step.heart_rate = Some(draft::band((low - BPM_OFFSET).into(), (high - BPM_OFFSET).into()));
                None
            }
            (Kind::HEART_RATE, Value::Range(low, high)) => {
                by_hand(match high > BPM_OFFSET {
                    true => format!("a heart rate up to {} bpm", high - BPM_OFFSET),
                    false => format!("{low} to {high} % of maximum heart rate"),
                });
                None
            }
            (Kind::CADENCE, Value::Range(low, high)) => {
                let legs = legs(draft.sport, high);
                step.cadence = Some(draft::band(f64::from(low) * legs, f64::from(high) * legs));
                None
            }
            (Kind::SPEED | Kind::HEART_RATE | Kind::CADENCE, Value::Zone(zone)) => {
                by_hand(format!("{} zone {zone}", kind.to_string().replace('_', " ")));
                None
            }
            (Kind::SPEED | Kind::POWER, Value::OneEnd) => return Err("the target's range has only one end".into()),
            _ => {
                warn(&format!("the {kind} target cannot be followed, and is left out"));
                None
            }
        };
        step.target = target.unwrap_or(step.target);
    }
    Ok(words)
}

pub fn has_speed(message: &WorkoutStep) -> bool {
    targets(message).any(|(kind, _)| kind == Kind::SPEED)
}

#[derive(Clone, Copy)]
enum Value {
    Zone(u32),
    /// The lower end first.
    Range(u32, u32),
    OneEnd,
}

fn targets(step: &WorkoutStep) -> impl Iterator<Item = (Kind, Value)> {
    // A repeat keeps its count where a step keeps its zone.
    let repeats = step.duration_type == WktStepDuration::REPEAT_UNTIL_STEPS_CMPLT;
    let both = [
        (step.target_type, step.target_value, step.custom_target_value_low, step.custom_target_value_high),
        (
            step.secondary_target_type,
            step.secondary_target_value,
            step.secondary_custom_target_value_low,
            step.secondary_custom_target_value_high,
        ),
    ];
    both.into_iter().filter(move |_| !repeats).filter_map(|(kind, zone, low, high)| {
        let kind = match kind {
            Kind::OPEN | Kind(u8::MAX) => return None,
            Kind::POWER_3S | Kind::POWER_10S | Kind::POWER_30S | Kind::POWER_LAP => Kind::POWER,
            Kind::SPEED_LAP => Kind::SPEED,
            Kind::HEART_RATE_LAP => Kind::HEART_RATE,
            kind => kind,
        };
        let value = match (zone, low, high) {
            _ if zone != 0 && zone != u32::MAX => Value::Zone(zone),
            (_, 0 | u32::MAX, 0 | u32::MAX) => return None,
            (_, u32::MAX, _) | (_, _, u32::MAX) => Value::OneEnd,
            _ => Value::Range(low.min(high), low.max(high)),
        };
        Some((kind, value))
    })
}

fn middle(kind: Kind, low: u32, high: u32) -> Result<Target, String> {
    let middle = f64::midpoint(low.into(), high.into());
    if kind == Kind::SPEED {
        Ok(Target::Speed(Ramp::steady(Kph::from_mps(middle / 1000.0).rounded())))
    } else if low >= WATTS_OFFSET {
        // The offset itself could also be 1000 % of threshold; 0 W is the safe reading.
        Ok(Target::Power(Ramp::steady(Watts(middle - f64::from(WATTS_OFFSET)))))
    } else if high < WATTS_OFFSET {
        Ok(Target::ThresholdPower(Ramp::steady(middle)))
    } else {
        Err("the power range runs from a percentage to watts; use one for both ends".into())
    }
}

/// On foot FIT counts one leg, but some programs write both, which shows in a value too high for one.
fn legs(sport: Sport, cadence: u32) -> f64 {
    match (sport, cadence) {
        (Sport::Running, ..=130) | (Sport::Walking, ..=80) => 2.0,
        _ => 1.0,
    }
}
