use std::fmt;

use spotter_model::text::excerpt;
use spotter_model::workout::{Band, Block, Intensity, MAX_STEPS, Ramp, Step, StepEnd, Target};
use spotter_model::{Kph, Meters, Sport, Watts};

use crate::workout::draft::{self, Draft};
use crate::workout::{Error, number};
use crate::xml::tree::{self, Element};

pub fn read(text: &str) -> Result<Draft, Error> {
    let root = tree::parse(text, &["name", "description", "author", "category", "subcategory"]).map_err(Error::new)?;
    if !root.is("workout_file") {
        return Err(Error::at(At(&root), "this XML is not a ZWO workout, which begins with <workout_file>"));
    }
    let mut lists = root.children.iter().filter(|child| child.is("workout"));
    let (Some(list), None) = (lists.next(), lists.next()) else {
        return Err(Error::at(At(&root), "must hold exactly one <workout>"));
    };
    let mut reader = Reader::new(&root)?;
    for element in &list.children {
        reader.block(element)?;
    }
    Ok(reader.draft)
}

#[derive(Clone, Copy)]
struct At<'a>(&'a Element);

impl fmt::Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}> on line {}", self.0.name, self.0.line)
    }
}

/// What a `Power` of 1 stands for.
#[derive(Clone, Copy)]
enum Whole {
    ThresholdPower,
    Power(Watts),
    RacePace,
    Speed(Kph),
}

/// The attributes that can give a steady effort.
struct Effort {
    single: &'static str,
    low: &'static str,
    high: &'static str,
    zone: &'static str,
}

const STEADY: Effort = Effort { single: "Power", low: "PowerLow", high: "PowerHigh", zone: "Zone" };
const ON: Effort = Effort { single: "OnPower", low: "PowerOnLow", high: "PowerOnHigh", zone: "PowerOnZone" };
const OFF: Effort = Effort { single: "OffPower", low: "PowerOffLow", high: "PowerOffHigh", zone: "PowerOffZone" };

struct Reader {
    draft: Draft,
    whole: Whole,
    by_distance: bool,
}

impl Reader {
    fn new(root: &Element) -> Result<Self, Error> {
        let sports = [
            ("bike", Sport::Cycling),
            ("ride", Sport::Cycling),
            ("cycling", Sport::Cycling),
            ("run", Sport::Running),
            ("running", Sport::Running),
            ("walk", Sport::Walking),
        ];
        let mut draft = Draft::new(choice(root, "sportType", &sports)?.unwrap_or(Sport::Cycling));
        let text = |name| root.field(name).map(|field| field.text.clone()).unwrap_or_default();
        (draft.name, draft.description) = (text("name"), text("description"));
        let on_foot = draft.sport != Sport::Cycling;
        let stated = choice(root, "durationType", &[("time", false), ("distance", true)])?;
        if on_foot && stated.is_none() {
            draft.warnings.add("a run's Duration is in metres; for seconds, add <durationType>time</durationType>");
        }
        let fixed = root.field(if on_foot { "thresholdSecPerKm" } else { "ftpOverride" });
        let fixed = fixed.map(|field| number::parse(&field.text).map_err(|problem| Error::at(At(field), problem)));
        let whole = match fixed.transpose()?.filter(|value| *value > 0.0) {
            Some(seconds) if on_foot => {
                let speed = Kph(3600.0 / seconds);
                draft.warnings.add(&format!("speeds follow the file's threshold of {speed}, not the athlete's"));
                Whole::Speed(speed)
            }
            Some(watts) => Whole::Power(Watts(watts)),
            None if on_foot => Whole::RacePace,
            None => Whole::ThresholdPower,
        };
        Ok(Self { draft, whole, by_distance: stated.unwrap_or(on_foot) })
    }

    fn block(&mut self, element: &Element) -> Result<(), Error> {
        let at = At(element);
        if element.is("textevent") || element.is("gameplayevent") {
            self.draft.warnings.at(at, "an event outside any step is left out");
            return Ok(());
        }
        let (times, mut steps) = self.steps(element).map_err(|problem| Error::at(at, problem))?;
        if element.attribute("Incline").is_some() {
            self.draft.warnings.at(at, "Incline is left out, since programs disagree on its unit");
        }
        let is_message = |child: &&Element| child.is("textevent") || child.is("TextNotification");
        // A step left open by mistake would swallow those after it.
        if let Some(stray) = element.children.iter().find(|child| !is_message(child) && !child.is("gameplayevent")) {
            return Err(Error::at(At(stray), format!("cannot stand inside <{}>", element.name)));
        }
        let messages: Vec<_> = element.children.iter().filter(is_message).collect();
        if times > 1 && messages.is_empty() && !steps.is_empty() {
            return self.draft.push(at, Block::Repeat { times, steps });
        }
        // Messages are timed from the start of the whole set, so its rounds differ.
        steps = (0..times).flat_map(|_| steps.clone()).collect();
        for message in messages {
            self.message(message, &mut steps);
        }
        steps.into_iter().try_for_each(|step| self.draft.push(at, Block::Step(step)))
    }

    /// The times that an element runs, and its steps.
    fn steps(&mut self, element: &Element) -> Result<(u32, Vec<Step>), String> {
        let kind = element.name.to_ascii_lowercase();
        if kind == "intervalst" {
            return self.intervals(element);
        }
        let (target, intensity) = match kind.as_str() {
            "steadystate" | "solidstate" => (self.steady(element, &STEADY)?, None),
            "warmup" => (self.ramp(element)?, Some(Intensity::Warmup)),
            "cooldown" => (self.ramp(element)?, Some(Intensity::Cooldown)),
            "ramp" => (self.ramp(element)?, None),
            "freeride" | "freerun" | "maxeffort" => (Target::Free, None),
            _ => {
                let known = "SteadyState, Warmup, Cooldown, Ramp, IntervalsT, FreeRide or MaxEffort";
                return Err(format!("is not a known step; use {known}"));
            }
        };
        let name = (kind == "maxeffort").then(|| "Max effort".into());
        let cadence = cadence(element)?;
        let step =
            self.end(element, "Duration")?.map(|end| Step { name, intensity, cadence, ..Step::new(end, target) });
        Ok((1, step.into_iter().collect()))
    }

    fn intervals(&mut self, element: &Element) -> Result<(u32, Vec<Step>), String> {
        let times = value(element, "Repeat")?.ok_or("needs Repeat")?;
        if times.fract() != 0.0 || !(1.0..=MAX_STEPS as f64).contains(&times) {
            return Err(format!("Repeat must be a whole number from 1 to {MAX_STEPS}"));
        }
        let resting = value(element, "CadenceResting")?.filter(|rpm| *rpm > 0.0).map(|rpm| draft::band(rpm, rpm));
        let mut steps = vec![];
        for (length, effort, cadence) in [("OnDuration", &ON, cadence(element)?), ("OffDuration", &OFF, resting)] {
            if let Some(end) = self.end(element, length)? {
                steps.push(Step { cadence, ..Step::new(end, self.steady(element, effort)?) });
            }
        }
        // Over-unders are written the same way, and their "off" may be the harder half.
        if let [on, off] = &mut steps[..]
            && level(off.target) < level(on.target)
        {
            (on.intensity, off.intensity) = (Some(Intensity::Active), Some(Intensity::Rest));
        }
        Ok((times as u32, steps))
    }

    /// `None` for a step of no length.
    fn end(&mut self, element: &Element, attribute: &str) -> Result<Option<StepEnd>, String> {
        let length = value(element, attribute)?.ok_or(format!("needs {attribute}"))?;
        if length < 0.5 {
            self.draft.warnings.at(At(element), "a step of no length is left out");
            return Ok(None);
        }
        Ok(Some(match self.by_distance {
            true => StepEnd::Distance(Meters(length).rounded()),
            false => StepEnd::Seconds(length.round() as u32),
        }))
    }

    fn steady(&mut self, element: &Element, effort: &Effort) -> Result<Target, String> {
        let ends = (share(element, effort.low)?, share(element, effort.high)?);
        let share = match (share(element, effort.single)?, ends) {
            // Some editors write a 0 beside the range that they mean.
            (Some(single), _) if single > 0.0 => single,
            (_, (Some(low), Some(high))) => {
                if low != high {
                    self.draft.warnings.at(At(element), draft::RANGE);
                }
                f64::midpoint(low, high)
            }
            (Some(single), _) => single,
            (None, _) => {
                let zone = value(element, effort.zone)?.filter(|_| matches!(self.whole, Whole::ThresholdPower));
                let zone = zone.ok_or(format!("needs {}, or {} and {}", effort.single, effort.low, effort.high))?;
                let (percent, warning) = draft::power_zone(zone as u32)?;
                self.draft.warnings.at(At(element), &warning);
                percent / 100.0
            }
        };
        self.target(element, Ramp::steady(share))
    }

    /// `PowerLow` is where a ramp starts and `PowerHigh` where it ends, whichever is greater.
    fn ramp(&mut self, element: &Element) -> Result<Target, String> {
        let (Some(start), Some(end)) = (share(element, "PowerLow")?, share(element, "PowerHigh")?) else {
            return self.steady(element, &STEADY);
        };
        if element.is("Cooldown") && start < end {
            self.draft.warnings.at(At(element), "a cool-down is read as falling, from PowerHigh to PowerLow");
            return self.target(element, Ramp { start: end, end: start });
        }
        self.target(element, Ramp { start, end })
    }

    fn target(&mut self, element: &Element, shares: Ramp<f64>) -> Result<Target, String> {
        let of = |whole: f64| shares.map(|share| number::tidy(share * whole));
        Ok(match self.whole {
            Whole::ThresholdPower => Target::ThresholdPower(of(100.0)),
            Whole::Power(power) => Target::Power(of(power.0).map(Watts)),
            Whole::Speed(speed) => Target::Speed(of(speed.0).map(Kph)),
            Whole::RacePace => Target::ThresholdPace(of(self.race_pace(element)?)),
        })
    }

    /// Percent of threshold speed for the race that `pace` names. An estimate may slow a belt, never speed it up.
    fn race_pace(&mut self, element: &Element) -> Result<f64, String> {
        // Riegel's formula, for a runner who covers 13 km in an hour.
        let races = [("mile", 113.0), ("5 km", 106.0), ("10 km", 102.0), ("half-marathon", 97.0), ("marathon", 93.0)];
        let Some(pace) = value(element, "pace")? else { return Ok(100.0) };
        let (race, percent) = races.get(pace as usize).ok_or("pace must be from 0 (mile) to 4 (marathon)")?;
        let reading = match *percent > 100.0 {
            true => format!("threshold pace, which makes the run about {} % slower than meant", percent - 100.0),
            false => format!("an estimated {percent} % of threshold speed"),
        };
        self.draft.warnings.add(&format!("the athlete's {race} pace is not known, so it is read as {reading}"));
        Ok(f64::min(*percent, 100.0))
    }

    fn message(&mut self, message: &Element, steps: &mut [Step]) {
        let text = message.attribute("message").or(message.attribute("text")).unwrap_or(&message.text);
        match (value(message, "timeoffset"), value(message, "distoffset")) {
            (Ok(Some(seconds)), _) => self.draft.cue(At(message), steps, seconds.round() as u32, text),
            (Ok(None), Ok(None | Some(0.0))) => self.draft.cue(At(message), steps, 0, text),
            _ => self.draft.warnings.at(At(message), "a message that has no time in seconds is left out"),
        }
    }
}

fn level(target: Target) -> f64 {
    match target {
        Target::ThresholdPower(share) | Target::ThresholdPace(share) => share.start,
        Target::Power(power) => power.start.0,
        Target::Speed(speed) => speed.start.0,
        _ => 0.0,
    }
}

fn cadence(element: &Element) -> Result<Option<Band<f64>>, String> {
    // Editors write 0 for none.
    let given = |name| Ok::<_, String>(value(element, name)?.filter(|rpm| *rpm > 0.0));
    Ok(match (given("CadenceLow")?, given("CadenceHigh")?, given("Cadence")?) {
        (Some(low), Some(high), _) => Some(draft::band(low, high)),
        (low, high, single) => single.or(low).or(high).map(|rpm| draft::band(rpm, rpm)),
    })
}

fn value(element: &Element, name: &str) -> Result<Option<f64>, String> {
    element.attribute(name).map(number::parse).transpose().map_err(|problem| format!("{name}: {problem}"))
}

fn share(element: &Element, name: &str) -> Result<Option<f64>, String> {
    match element.attribute(name).map(number::parse_small).transpose() {
        Ok(Some(share)) if share > 10.0 => Err(format!("{name} is a fraction, such as 0.75 for 75 %, not {share}")),
        share => share.map_err(|problem| format!("{name}: {problem}")),
    }
}

fn choice<T: Copy>(root: &Element, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
    let Some(field) = root.field(name) else { return Ok(None) };
    let chosen = choices.iter().find(|(word, _)| field.text.eq_ignore_ascii_case(word));
    chosen.map(|(_, choice)| Some(*choice)).ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        Error::at(At(field), format!("{:?} is not one of {}", excerpt(&field.text), words.join(", ")))
    })
}
