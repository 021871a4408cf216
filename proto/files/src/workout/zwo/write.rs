use spotter_model::Sport;
use spotter_model::workout::{Band, Cue, Intensity, Ramp, StepEnd, Target, Thresholds, Workout};

use crate::warnings::Warnings;
use crate::workout::Error;
use crate::workout::number::show;
use crate::workout::shape::{self, Numbered, is_steady};
use crate::xml::Xml;

/// Of the race paces that Zwift knows, 10 km is the nearest to threshold.
const TEN_KM_PACE: &str = "2";

pub fn write(workout: &Workout, thresholds: Thresholds, warnings: &mut Warnings) -> Result<String, Error> {
    let on_foot = workout.sport != Sport::Cycling;
    let by_distance = on_foot && matches!(workout.steps().next().map(|step| step.end), Some(StepEnd::Distance(_)));
    if workout.sport == Sport::Walking {
        warnings.add("ZWO has no walking, so the workout is marked as a run");
    }
    let mut writer = Writer { workout, thresholds, by_distance, warnings };
    let mut tags = vec![];
    for (times, steps) in shape::blocks(workout) {
        let parts = steps.iter().map(|step| writer.part(*step)).collect::<Result<Vec<_>, _>>()?;
        if let Some(tag) = intervals(times, &parts) {
            tags.push(tag);
            continue;
        }
        for (part, step) in parts.iter().zip(steps) {
            if part.intensity.is_some() && !matches!(single(part).name, "Warmup" | "Cooldown") {
                writer.warnings.at(step, "ZWO has no place for this intensity, so it is left out");
            }
        }
        tags.extend((0..times).flat_map(|_| parts.iter().map(single)));
    }
    Ok(Xml::document(|xml| {
        xml.element("workout_file", &[], |xml| {
            xml.text("name", &workout.name);
            xml.text("description", workout.description.as_deref().unwrap_or_default());
            xml.text("sportType", if on_foot { "run" } else { "bike" });
            xml.text("durationType", if by_distance { "distance" } else { "time" });
            xml.element("workout", &[], |xml| tags.iter().for_each(|tag| tag.write(xml, on_foot)));
        });
    }))
}

struct Writer<'a> {
    workout: &'a Workout,
    thresholds: Thresholds,
    by_distance: bool,
    warnings: &'a mut Warnings,
}

/// A step in ZWO's terms.
struct Part {
    length: String,
    /// Of the threshold; `None` for a free step.
    percent: Option<Ramp<f64>>,
    cadence: Option<Band<f64>>,
    intensity: Option<Intensity>,
    cues: Vec<Cue>,
}

impl Writer<'_> {
    fn part(&mut self, at: Numbered) -> Result<Part, Error> {
        let refuse = |problem| Err(Error::at(at, format!("{problem}, or write FIT or JSON")));
        let length = match at.step.end {
            StepEnd::Seconds(seconds) if !self.by_distance => seconds.to_string(),
            StepEnd::Distance(distance) if self.by_distance => show(distance.0, 2),
            StepEnd::Open => return refuse("ZWO cannot hold an open step; give it a length"),
            _ if self.workout.sport == Sport::Cycling => return refuse("a ZWO ride goes by time; give it a duration"),
            _ => return refuse("ZWO cannot mix time and distance; end every step the same way"),
        };
        let percent = match at.relative(self.thresholds, self.warnings)? {
            Target::Free => None,
            Target::ThresholdPower(percent) => Some(percent),
            Target::ThresholdPace(percent) => {
                self.warnings.add("ZWO has no threshold pace, so speeds are shares of 10 km pace, about 2 % faster");
                Some(percent)
            }
            _ => return Err(at.no_such_target("ZWO")),
        };
        if at.step.name.is_some() {
            self.warnings.at(at, "ZWO has no step names, so they are left out");
        }
        if at.step.heart_rate.is_some() {
            self.warnings.at(at, "ZWO has no heart rate, so that advice is left out");
        }
        let cues = at.cues_with_incline(self.workout, self.warnings);
        Ok(Part { length, percent, cadence: at.step.cadence, intensity: at.step.intensity, cues })
    }
}

struct Tag {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    cues: Vec<Cue>,
}

/// The one repeat that ZWO has: a steady effort and a steady rest. `None` if anything would be lost in it.
fn intervals(times: u32, parts: &[Part]) -> Option<Tag> {
    let [on, off] = parts else { return None };
    let (on_percent, off_percent) = (on.percent.filter(is_steady)?.start, off.percent.filter(is_steady)?.start);
    let plain = |part: &Part, role| {
        part.cues.is_empty() && part.intensity.is_none_or(|given| given == role && off_percent < on_percent)
    };
    if !plain(on, Intensity::Active)
        || !plain(off, Intensity::Rest)
        || off.cadence.is_some_and(|rpm| rpm.low != rpm.high)
    {
        return None;
    }
    let mut attributes = vec![
        ("Repeat", times.to_string()),
        ("OnDuration", on.length.clone()),
        ("OffDuration", off.length.clone()),
        ("OnPower", fraction(on_percent)),
        ("OffPower", fraction(off_percent)),
    ];
    attributes.extend(cadence(on.cadence));
    attributes.extend(off.cadence.map(|rpm| ("CadenceResting", show(rpm.low, 0))));
    Some(Tag { name: "IntervalsT", attributes, cues: vec![] })
}

fn single(part: &Part) -> Tag {
    let name = match (part.percent, part.intensity) {
        (None, _) => "FreeRide",
        // Programs disagree on which way a falling warm-up or a rising cool-down runs.
        (Some(ramp), Some(Intensity::Warmup)) if ramp.start <= ramp.end => "Warmup",
        (Some(ramp), Some(Intensity::Cooldown)) if ramp.start >= ramp.end => "Cooldown",
        (Some(ramp), _) if is_steady(&ramp) => "SteadyState",
        (Some(_), _) => "Ramp",
    };
    let mut attributes = vec![("Duration", part.length.clone())];
    match part.percent {
        Some(ramp) if name == "SteadyState" => attributes.push(("Power", fraction(ramp.start))),
        Some(ramp) => attributes.extend([("PowerLow", fraction(ramp.start)), ("PowerHigh", fraction(ramp.end))]),
        None => {}
    }
    attributes.extend(cadence(part.cadence));
    Tag { name, attributes, cues: part.cues.clone() }
}

fn cadence(cadence: Option<Band<f64>>) -> Vec<(&'static str, String)> {
    match cadence {
        Some(Band { low, high }) if low == high => vec![("Cadence", show(low, 0))],
        Some(Band { low, high }) => vec![("CadenceLow", show(low, 0)), ("CadenceHigh", show(high, 0))],
        None => vec![],
    }
}

fn fraction(percent: f64) -> String {
    show(percent / 100.0, 4)
}

impl Tag {
    fn write(&self, xml: &mut Xml, on_foot: bool) {
        let mut attributes: Vec<_> = self.attributes.iter().map(|(name, value)| (*name, value.as_str())).collect();
        if on_foot {
            attributes.push(("pace", TEN_KM_PACE));
        }
        if self.cues.is_empty() {
            return xml.empty(self.name, &attributes);
        }
        xml.element(self.name, &attributes, |xml| {
            for cue in &self.cues {
                xml.empty("textevent", &[("timeoffset", &cue.at_secs.to_string()), ("message", &cue.text)]);
            }
        });
    }
}
