//! The agent's limits, narrowed by what one machine says it can do.

use std::cmp::Ordering;

use spotter_model::{Grade, Kph, Watts};

use crate::packet::{Capabilities, Span};
use crate::refusal::Refused;
use crate::settings::{DeviceSettings, Limits};

/// Below anything a belt does; a target of zero is a stop, which has its own command.
const SLOWEST: Kph = Kph(0.1);
/// Taken as the lowest speed of a treadmill that gives none.
const USUAL_LOWEST: Kph = Kph(1.0);
/// Lets through a value that is on a limit but for floating-point error.
const HAIR: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    pub(super) speed: Span,
    pub(super) incline: Span,
    pub(super) power: Span,
    pub(super) slope: Span,
    pub(super) lowest_speed: Kph,
}

impl Envelope {
    /// A machine's range that makes no sense is passed over: a range can narrow the limits but never widen them.
    pub fn new(limits: &Limits, device: &DeviceSettings, machine: &Capabilities) -> Self {
        let steepest = limits.max_incline.0;
        let in_kph = |span: Span| span.scaled(device.reading_unit.in_kph());
        let speed = narrow(Span::new(SLOWEST.0, limits.max_speed.0, 0.1), machine.speed.map(in_kph));
        let mapped = device.incline_map.ends().map(|(low, high)| Span::new(low.0, high.0, 0.1));
        let mut incline = narrow(Span::new(-steepest, steepest, 0.1), mapped.or(machine.incline));
        incline.step = device.incline_step.map_or(incline.step, |step| step.0);
        let lowest = if speed.min > SLOWEST.0 { speed.min } else { USUAL_LOWEST.0.min(speed.max) };
        Self {
            speed,
            incline,
            power: narrow(Span::new(0.0, limits.max_power.0, 1.0), machine.power),
            slope: Span::new(-steepest, steepest, 0.01),
            lowest_speed: Kph(lowest),
        }
    }

    pub fn check_speed(&self, asked: Kph) -> Result<(), Refused> {
        if self.speed.holds(asked.0) {
            Ok(())
        } else if asked.0.partial_cmp(&self.speed.min).is_some_and(Ordering::is_lt) {
            Err(Refused::TooSlow { asked, limit: Kph(self.speed.min) })
        } else {
            Err(Refused::TooFast { asked, limit: self.top_speed() })
        }
    }

    pub fn check_incline(&self, asked: Grade) -> Result<(), Refused> {
        check_grade("incline_pct", self.incline, asked)
    }

    pub fn check_slope(&self, asked: Grade) -> Result<(), Refused> {
        check_grade("slope_pct", self.slope, asked)
    }

    /// Less than the trainer's least is taken, and means as little load as it can give.
    pub fn check_power(&self, asked: Watts) -> Result<(), Refused> {
        let taken = Span { min: 0.0, ..self.power }.holds(asked.0);
        if taken { Ok(()) } else { Err(Refused::TooHard { asked, limit: self.top_power() }) }
    }

    pub fn lowest_speed(&self) -> Kph {
        self.lowest_speed
    }

    pub fn top_speed(&self) -> Kph {
        Kph(self.speed.max)
    }

    pub fn top_power(&self) -> Watts {
        Watts(self.power.max)
    }

    pub fn speed_step(&self) -> Kph {
        Kph(self.speed.step)
    }

    pub fn incline_step(&self) -> Grade {
        Grade(self.incline.step)
    }
}

fn check_grade(field: &'static str, span: Span, asked: Grade) -> Result<(), Refused> {
    if span.holds(asked.0) {
        Ok(())
    } else {
        Err(Refused::TooSteep { field, asked, low: Grade(span.min), high: Grade(span.max) })
    }
}

fn narrow(ours: Span, machine: Option<Span>) -> Span {
    let Some(machine) = machine else { return ours };
    let (min, max) = (ours.min.max(machine.min), ours.max.min(machine.max));
    let step = if machine.step > 0.0 && machine.step <= max - min { machine.step } else { ours.step };
    if min < max { Span { min, max, step } } else { ours }
}

impl Span {
    fn holds(self, value: f64) -> bool {
        (self.min - HAIR..=self.max + HAIR).contains(&value)
    }

    /// The machine's step that is nearest to `value` and inside the span.
    pub(super) fn nearest(self, value: f64) -> f64 {
        let nearest = (value / self.step).round() * self.step;
        nearest.min(self.step_below(self.max)).clamp(self.min, self.max)
    }

    pub(super) fn step_below(self, value: f64) -> f64 {
        (value / self.step + HAIR).floor() * self.step
    }
}
