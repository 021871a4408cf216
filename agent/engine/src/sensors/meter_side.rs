//! Whether a power meter reports one leg or both. Packets do not say, so the trainer is the referee.

use spotter_model::Watts;

use crate::settings::Side;

/// Seconds of steady pedalling in one comparison.
const WINDOW: u32 = 15;

#[derive(Debug)]
pub struct MeterSide {
    setting: Side,
    learned_one_leg: Option<bool>,
    previous_trainer: Option<Watts>,
    seconds: u32,
    sums: (Watts, Watts),
    /// Scaled meter over trainer, when that was near a half or two in the last comparison.
    mismatch: Option<f64>,
}

impl MeterSide {
    pub fn new(setting: Side, learned_one_leg: Option<bool>) -> Self {
        Self { setting, learned_one_leg, previous_trainer: None, seconds: 0, sums: Default::default(), mismatch: None }
    }

    /// `None` until it is clear.
    pub fn factor(&self) -> Option<f64> {
        let one_leg = match self.setting {
            Side::Left | Side::Right => true,
            Side::Both => false,
            Side::Auto => self.learned_one_leg?,
        };
        Some(if one_leg { 2.0 } else { 1.0 })
    }

    /// Once a second, with the meter's reading before any doubling.
    pub fn tick(&mut self, meter: Option<Watts>, trainer: Option<Watts>) {
        let previous = std::mem::replace(&mut self.previous_trainer, trainer);
        let (Some(meter), Some(trainer), Some(previous)) = (meter, trainer, previous) else { return };
        if meter <= Watts::ZERO || trainer < Watts(60.0) || (trainer - previous).abs() > trainer * 0.15 {
            return;
        }
        self.sums = (self.sums.0 + meter, self.sums.1 + trainer);
        self.seconds += 1;
        if self.seconds == WINDOW {
            let (meter, trainer) = std::mem::take(&mut self.sums);
            self.seconds = 0;
            self.judge(meter / trainer);
        }
    }

    pub fn learned_one_leg(&self) -> Option<bool> {
        self.learned_one_leg
    }

    pub fn mismatch(&self) -> Option<f64> {
        self.mismatch
    }

    fn judge(&mut self, ratio: f64) {
        let near = |value: f64, to: f64| (0.8..=1.25).contains(&(value / to));
        if self.setting == Side::Auto && (near(ratio, 0.5) || near(ratio, 1.0)) {
            self.learned_one_leg = Some(near(ratio, 0.5));
        }
        let scaled = ratio * self.factor().unwrap_or(1.0);
        self.mismatch = (near(scaled, 0.5) || near(scaled, 2.0)).then_some(scaled);
    }
}
