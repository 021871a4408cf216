//! A belt and a ramp, moved by a client's requests and by the console.

mod report;

use serde::{Deserialize, Serialize};
use spotter_gatt::{ControlRequest, InclineRange, MachineStatus, ResultCode, SpeedRange, Target};
use spotter_model::{Grade, Kph};

use crate::Quirks;
use crate::machine::{Counters, Machine, Run, approach};

const SPEEDS: SpeedRange = SpeedRange::new(Kph(1.0), Kph(20.0), Kph(0.1));
/// The same belt, with miles an hour in the km/h fields.
const SPEEDS_IN_MPH: SpeedRange = SpeedRange::new(Kph(0.6), Kph(12.4), Kph(0.1));
const INCLINES: InclineRange = InclineRange::new(Grade(0.0), Grade(15.0), Grade(0.5));
const KPH_PER_S: f64 = 1.5;
/// With the motor cut, the runner's weight brakes the belt.
const UNPOWERED_KPH_PER_S: f64 = 6.0;
const GRADE_PER_S: f64 = 0.5;
const BUTTON_STEP: Kph = Kph(0.5);

/// Something done by hand at the treadmill.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Start,
    Stop,
    Pause,
    /// By 0.5 km/h.
    Faster,
    Slower,
    Speed(Kph),
    /// By one step of the range.
    InclineUp,
    InclineDown,
    KeyOut,
    KeyIn,
}

#[derive(Clone, Debug)]
pub(crate) struct Treadmill {
    pub quirks: Quirks,
    pub belt: Belt,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Belt {
    pub run: Run,
    pub speed: Kph,
    /// What the console is set to. It outlasts a pause or a stop.
    setting: Kph,
    pub incline: Grade,
    pub incline_target: Grade,
    countdown_s: f64,
    speed_at_pause: Kph,
    key_out: bool,
    motor_cut: bool,
    counters: Counters,
}

impl Treadmill {
    pub fn new(quirks: Quirks) -> Self {
        Self { quirks, belt: Belt { counters: Counters::at_power_up(&quirks), ..Belt::default() } }
    }

    /// Where the belt is heading.
    pub fn target(&self) -> Kph {
        if self.belt.run == Run::Running { self.belt.setting } else { Kph::ZERO }
    }

    pub fn advance(&mut self, seconds: f64) {
        let goal = if self.belt.countdown_s > 0.0 { Kph::ZERO } else { self.target() };
        let belt = &mut self.belt;
        let rate = if belt.motor_cut { UNPOWERED_KPH_PER_S } else { KPH_PER_S };
        belt.countdown_s = (belt.countdown_s - seconds).max(0.0);
        belt.speed = Kph(approach(belt.speed.0, goal.0, rate * seconds));
        belt.incline = Grade(approach(belt.incline.0, belt.incline_target.0, GRADE_PER_S * seconds));
        // About 70 kcal a kilometre.
        let kcal_per_s = belt.speed.mps() * 0.07;
        belt.counters.count(seconds, belt.speed, belt.run == Run::Running, kcal_per_s, &self.quirks);
    }

    /// The console works whatever the machine ignores over Bluetooth. Gives a status if anything changed.
    pub fn press(&mut self, button: Button) -> Option<MachineStatus> {
        let (setting, incline, notch) = (self.belt.setting, self.belt.incline_target, self.inclines().step);
        match button {
            Button::Start => self.start().ok(),
            Button::Pause if !self.quirks.no_pause => self.pause().ok(),
            Button::Stop | Button::Pause => self.stop().ok(),
            Button::Faster => self.speed_by_hand(setting + BUTTON_STEP),
            Button::Slower => self.speed_by_hand(setting - BUTTON_STEP),
            Button::Speed(speed) => self.speed_by_hand(speed),
            Button::InclineUp => self.incline_by_hand(incline + notch),
            Button::InclineDown => self.incline_by_hand(incline - notch),
            Button::KeyOut => {
                (self.belt.run, self.belt.motor_cut, self.belt.key_out) = (Run::Stopped, true, true);
                Some(MachineStatus::SafetyKey)
            }
            Button::KeyIn => {
                self.belt.key_out = false;
                None
            }
        }
    }

    pub fn lose_power(&mut self) {
        let Belt { speed, incline, key_out, .. } = self.belt;
        self.belt =
            Belt { speed, incline, incline_target: incline, key_out, motor_cut: true, ..Self::new(self.quirks).belt };
    }

    /// Whether this write makes the machine hang up.
    pub fn chokes_on(&self, bytes: &[u8]) -> bool {
        let is_speed = matches!(ControlRequest::decode(bytes), Ok(ControlRequest::Set(Target::Speed(_))));
        self.quirks.needs_motion && is_speed && self.belt.speed == Kph::ZERO
    }

    fn start(&mut self) -> Result<MachineStatus, ResultCode> {
        let belt = &mut self.belt;
        if belt.run == Run::Running || belt.key_out {
            return Err(ResultCode::Failed);
        }
        if belt.run == Run::Stopped && !self.quirks.counters_reset {
            belt.counters = Counters::default();
        }
        belt.setting = if self.quirks.resumes_fast { belt.setting.max(SPEEDS.min) } else { SPEEDS.min };
        (belt.run, belt.motor_cut, belt.countdown_s) = (Run::Running, false, self.quirks.start_delay.as_secs_f64());
        Ok(MachineStatus::Started)
    }

    fn stop(&mut self) -> Result<MachineStatus, ResultCode> {
        if self.belt.run == Run::Stopped {
            return Err(ResultCode::Failed);
        }
        self.belt.run = Run::Stopped;
        if self.quirks.stop_zeroes_incline {
            self.belt.incline_target = Grade::ZERO;
        }
        Ok(MachineStatus::Stopped)
    }

    fn pause(&mut self) -> Result<MachineStatus, ResultCode> {
        if self.belt.run != Run::Running {
            return Err(ResultCode::Failed);
        }
        (self.belt.run, self.belt.speed_at_pause) = (Run::Paused, self.belt.speed);
        Ok(MachineStatus::Paused)
    }

    fn speed_by_hand(&mut self, speed: Kph) -> Option<MachineStatus> {
        (self.belt.run == Run::Running).then(|| {
            self.belt.setting = within_reach(speed.rounded());
            MachineStatus::Changed(Target::Speed(self.as_reported(self.belt.setting)))
        })
    }

    fn incline_by_hand(&mut self, incline: Grade) -> Option<MachineStatus> {
        (!self.quirks.ignores_incline).then(|| {
            self.belt.incline_target = incline.max(INCLINES.min).min(INCLINES.max);
            MachineStatus::Changed(Target::Incline(self.belt.incline_target))
        })
    }

    fn set_speed(&mut self, written: Kph) -> Result<MachineStatus, ResultCode> {
        let (unit, min) = if self.quirks.takes_mph { (Kph::PER_MPH, SPEEDS_IN_MPH.min) } else { (1.0, SPEEDS.min) };
        if !(SpeedRange { min, ..self.speeds() }).contains(written) {
            return Err(ResultCode::InvalidParameter);
        }
        let taken = Kph(snap(written.0, SPEEDS.step.0)).rounded();
        if self.quirks.speed_starts_belt && self.belt.run != Run::Running {
            self.start()?;
        }
        if self.belt.run == Run::Running && !self.quirks.ignores_speed {
            self.belt.setting = within_reach(taken * unit);
        }
        Ok(MachineStatus::Changed(Target::Speed(taken)))
    }

    fn set_incline(&mut self, written: Grade) -> Result<MachineStatus, ResultCode> {
        let taken = Grade(snap(written.0, self.inclines().step.0));
        if !INCLINES.contains(written) || (self.quirks.coarse_incline && taken != written) {
            return Err(ResultCode::InvalidParameter);
        }
        if !self.quirks.ignores_incline {
            self.belt.incline_target = taken;
        }
        Ok(MachineStatus::Changed(Target::Incline(taken)))
    }

    fn reset(&mut self) -> MachineStatus {
        if !self.quirks.ignores_stop {
            self.belt.run = Run::Stopped;
        }
        (self.belt.incline_target, self.belt.counters) = (Grade::ZERO, Counters::default());
        MachineStatus::Reset
    }

    fn speeds(&self) -> SpeedRange {
        if self.quirks.reports_mph { SPEEDS_IN_MPH } else { SPEEDS }
    }

    fn inclines(&self) -> InclineRange {
        if self.quirks.coarse_incline { InclineRange { step: Grade(1.0), ..INCLINES } } else { INCLINES }
    }

    fn as_reported(&self, speed: Kph) -> Kph {
        if self.quirks.reports_mph { Kph(speed.0 / Kph::PER_MPH) } else { speed }
    }
}

impl Machine for Treadmill {
    fn obey(&mut self, request: ControlRequest) -> Result<MachineStatus, ResultCode> {
        match request {
            ControlRequest::Start => self.start(),
            ControlRequest::Stop if self.quirks.ignores_stop => Ok(MachineStatus::Stopped),
            ControlRequest::Stop => self.stop(),
            ControlRequest::Pause if self.quirks.ignores_pause => Ok(MachineStatus::Paused),
            ControlRequest::Pause if !self.quirks.no_pause => self.pause(),
            ControlRequest::Reset => Ok(self.reset()),
            ControlRequest::Set(Target::Speed(speed)) => self.set_speed(speed),
            ControlRequest::Set(Target::Incline(incline)) => self.set_incline(incline),
            _ => Err(ResultCode::NotSupported),
        }
    }
}

fn within_reach(speed: Kph) -> Kph {
    speed.max(SPEEDS.min).min(SPEEDS.max)
}

fn snap(value: f64, step: f64) -> f64 {
    (value / step).round() * step
}
