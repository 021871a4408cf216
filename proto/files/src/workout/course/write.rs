use spotter_model::Sport;
use spotter_model::workout::{StepEnd, Target, Thresholds, Workout};

use crate::warnings::Warnings;
use crate::workout::number::show;
use crate::workout::shape::Numbered;
use crate::workout::{Error, Format};

const MESSAGE_SECONDS: u32 = 10;

pub fn write(
    workout: &Workout,
    format: Format,
    thresholds: Thresholds,
    warnings: &mut Warnings,
) -> Result<String, Error> {
    let title = format.as_str().to_ascii_uppercase();
    if workout.sport != Sport::Cycling {
        return Err(Error::new(format!("{title} holds only cycling workouts; write ZWO, FIT or JSON")));
    }
    let in_watts = format == Format::Erg;
    let mut lines: Vec<String> = vec![
        "[COURSE HEADER]".into(),
        "VERSION = 2".into(),
        "UNITS = ENGLISH".into(),
        format!("DESCRIPTION = {}", one_line(workout.description.as_deref().unwrap_or_default())),
        format!("FILE NAME = {}.{format}", one_line(&workout.name)),
        format!("MINUTES {}", if in_watts { "WATTS" } else { "PERCENT" }),
        "[END COURSE HEADER]".into(),
        "[COURSE DATA]".into(),
    ];
    let (mut start_s, mut messages) = (0, vec![]);
    for (step, number) in workout.steps().zip(1..) {
        let at = Numbered { number, step };
        let StepEnd::Seconds(seconds) = step.end else {
            return Err(Error::at(at, format!("{title} goes by time; give the step a duration, or write FIT or JSON")));
        };
        let target = if in_watts { at.absolute(thresholds, warnings) } else { at.relative(thresholds, warnings) };
        let ramp = match target? {
            Target::Power(power) => power.map(f64::from),
            Target::ThresholdPower(percent) => percent,
            _ => return Err(at.no_such_target(&title)),
        };
        for (at_s, value) in [(start_s, ramp.start), (start_s + seconds, ramp.end)] {
            lines.push(format!("{:.3}\t{}", f64::from(at_s) / 60.0, show(value, 2)));
        }
        for cue in at.cues(warnings) {
            messages.push(format!("{}\t{}\t{MESSAGE_SECONDS}", start_s + cue.at_secs, one_line(&cue.text)));
        }
        for (given, what) in [
            (step.name.is_some(), "step names"),
            (step.intensity.is_some(), "intensities"),
            (step.cadence.is_some(), "cadences"),
            (step.heart_rate.is_some(), "heart rates"),
        ] {
            if given {
                warnings.at(at, &format!("{title} has no {what}, so they are left out"));
            }
        }
        start_s += seconds;
    }
    lines.push("[END COURSE DATA]".into());
    if !messages.is_empty() {
        lines.extend(["[COURSE TEXT]".into(), messages.join("\r\n"), "[END COURSE TEXT]".into()]);
    }
    Ok(lines.join("\r\n") + "\r\n")
}

/// The format has no escapes, and some programs look for a heading anywhere in a line.
fn one_line(text: &str) -> String {
    let safe = |c| match c {
        '[' => '(',
        ']' => ')',
        '\u{2028}' | '\u{2029}' => ' ',
        _ if char::is_control(c) => ' ',
        _ => c,
    };
    text.chars().map(safe).collect()
}
