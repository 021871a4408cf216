//! What must hold in every test, judged by the gym's true state and never by the engine's own beliefs.

use std::time::Duration;

use spotter_engine::{DeviceEvent, Limits, Settings, SpeedUnit};
use spotter_gatt::{ControlRequest, Target, Uuid16};
use spotter_model::gym::{Answer, Reply, State, StopOutcome, TargetOutcome};
use spotter_model::{Kph, Watts};
use spotter_sim::{Button, Device, Gym, Load};

use super::{Rig, Write};

/// A speed in miles is rounded on the wire and again by the machine.
const ROUNDING: f64 = 0.1;
/// How long ago a belt's speed may have been true, and still be what the engine goes by.
const HINDSIGHT: Duration = Duration::from_secs(3);

pub struct Referee {
    limits: Limits,
    kph_per_unit: f64,
    /// Such a belt can only say that its motor is off, not that it has run down.
    reads_zeros: bool,
    state: State,
    /// Someone at the treadmill has acted since the workout last began to wait.
    local_act_at: Option<Duration>,
    waiting_since: Duration,
    go_at: Option<Duration>,
    /// Someone started the belt again while a stop was being answered.
    start_pressed_at: Option<Duration>,
    halt_pressed_at: Option<Duration>,
    /// A write that was already in the air undid a press of stop or pause.
    raced_at: Option<Duration>,
    stopped: bool,
    true_speeds: Vec<(Duration, f64)>,
    heard_at: Duration,
    last_speed_write: f64,
    last_rise_at: Option<Duration>,
}

impl Referee {
    pub fn new(rig: &Rig) -> Self {
        Self {
            limits: rig.settings.limits,
            kph_per_unit: kph_per_unit(&rig.settings),
            reads_zeros: rig.setup.treadmill.zeros,
            state: State::Idle,
            local_act_at: None,
            waiting_since: Duration::ZERO,
            go_at: None,
            start_pressed_at: None,
            halt_pressed_at: None,
            raced_at: None,
            stopped: false,
            true_speeds: vec![],
            heard_at: Duration::ZERO,
            last_speed_write: 0.0,
            last_rise_at: None,
        }
    }

    pub fn note_restart(&mut self, settings: &Settings) {
        (self.limits, self.kph_per_unit) = (settings.limits, kph_per_unit(settings));
        (self.go_at, self.stopped) = (None, true);
    }

    pub fn note_stop(&mut self) {
        (self.go_at, self.stopped) = (None, true);
    }

    pub fn note_go(&mut self, gym: &Gym) {
        (self.go_at, self.local_act_at) = (Some(gym.now()), Some(gym.now()));
    }

    pub fn note_press(&mut self, button: Button, gym: &Gym) {
        let now = Some(gym.now());
        match button {
            Button::Start => (self.local_act_at, self.start_pressed_at, self.raced_at) = (now, now, None),
            Button::Faster | Button::Slower | Button::Speed(_) => self.local_act_at = now,
            Button::Stop | Button::Pause | Button::KeyOut => self.halt_pressed_at = now,
            Button::InclineUp | Button::InclineDown | Button::KeyIn => {}
        }
    }

    pub fn note_event(&mut self, device: Device, event: &DeviceEvent, gym: &Gym) {
        if device == Device::Treadmill
            && matches!(event, DeviceEvent::Packet { characteristic: Uuid16::TREADMILL_DATA, .. })
        {
            self.heard_at = gym.now();
            self.true_speeds.retain(|(at, _)| *at + HINDSIGHT >= gym.now());
        }
    }

    pub fn watch(&mut self, gym: &Gym, state: State) {
        let now = gym.now();
        if gym.is_connected(Device::Treadmill) && self.true_speeds.last().is_none_or(|(at, _)| *at < now) {
            self.true_speeds.push((now, gym.belt_speed().0));
        }
        let before = std::mem::replace(&mut self.state, state);
        if state != before && (before == State::Running || matches!(before, State::Idle | State::Stopping)) {
            (self.waiting_since, self.last_speed_write, self.last_rise_at) = (now, 0.0, None);
        }
        self.stopped &= !matches!(state, State::Connecting | State::Ready);
        if gym.belt_target() == Kph::ZERO {
            self.raced_at = None;
        }
        if let Some(at) = self.raced_at.filter(|_| gym.is_connected(Device::Treadmill)) {
            assert!(now < at + Duration::from_secs(4), "a write restarted the belt, and it was left running");
        } else {
            self.raced_at = None;
        }
    }

    /// At the moment that the engine lets go of it.
    pub fn check_write(&mut self, device: Device, bytes: &[u8], gym: &Gym) {
        let request = ControlRequest::decode(bytes).unwrap();
        let (limits, now) = (self.limits, gym.now());
        let within = match request {
            ControlRequest::Set(Target::Speed(speed)) => speed * self.kph_per_unit <= limits.max_speed,
            ControlRequest::Set(Target::Incline(grade)) => grade.abs() <= limits.max_incline,
            ControlRequest::Set(Target::Simulation(road)) => road.grade.abs() <= limits.max_incline,
            ControlRequest::Set(Target::Power(power)) => power >= Watts::ZERO && power <= limits.max_power,
            ControlRequest::RequestControl | ControlRequest::Start | ControlRequest::Stop | ControlRequest::Pause => {
                true
            }
            _ => false,
        };
        assert!(within, "{request:?} at {now:?} is outside the limits");
        let halts = match request {
            ControlRequest::Set(Target::Speed(speed)) => speed * self.kph_per_unit <= Kph(1.0),
            ControlRequest::Set(Target::Power(power)) => power == Watts::ZERO,
            ControlRequest::Set(_) | ControlRequest::Start => false,
            _ => true,
        };
        if halts {
            return;
        }
        assert!(!self.stopped, "{request:?} at {now:?} follows a stop");
        let wakes_trainer = device == Device::Trainer && request == ControlRequest::Start;
        assert!(self.state == State::Running || wakes_trainer, "{request:?} at {now:?} while {}", self.state);
        if device != Device::Treadmill {
            return;
        }
        // The press may have come a little before the engine began to wait, and be seen after.
        let recent = self.local_act_at.is_some_and(|at| at + Duration::from_secs(20) >= self.waiting_since);
        assert!(recent, "{request:?} at {now:?} without a local act");
        assert!(request != ControlRequest::Start || self.is_go_fresh(now), "Start at {now:?} without go");
        if let ControlRequest::Set(Target::Speed(speed)) = request {
            self.check_rise(speed.0 * self.kph_per_unit, now);
        }
    }

    /// Once the machine has acted on it.
    pub fn check_effect(&mut self, write: &Write, gym: &Gym) {
        if write.belt_target > Kph::ZERO || gym.belt_target() == Kph::ZERO {
            return;
        }
        if write.request == ControlRequest::Start {
            self.start_pressed_at = Some(write.at);
            return;
        }
        // No client can recall a write that left before the console's word could arrive.
        let raced = self.halt_pressed_at.is_some_and(|at| write.sent_at <= at + Duration::from_secs(1));
        assert!(raced, "{write:?} started the belt");
        self.raced_at = Some(write.at);
    }

    pub fn check_reply(&self, reply: &Reply, waited: Duration, gym: &Gym) {
        let promised = match reply {
            Ok(Answer::Stop(_) | Answer::Target(_)) => 3,
            Ok(Answer::Done(_) | Answer::Devices(_)) => 0,
            Ok(Answer::Armed(_)) | Err(_) => 13,
        };
        assert!(waited <= Duration::from_secs(promised), "{reply:?} took {waited:?}");
        match reply {
            Ok(Answer::Target(target)) => assert_ne!(target.outcome, TargetOutcome::Pending),
            Ok(Answer::Stop(report)) if report.outcome == StopOutcome::Stopped => {
                let restarted = self.start_pressed_at.is_some_and(|at| at + waited + HINDSIGHT / 2 >= gym.now());
                let at_rest = (gym.belt_speed() < Kph(0.01) || self.reads_zeros) && gym.belt_target() == Kph::ZERO;
                let released = match gym.trainer_load() {
                    Load::Erg(power) => power == Watts::ZERO,
                    Load::Free => true,
                    Load::Slope(_) | Load::Resistance(_) => false,
                };
                let claims = report.detail.replace(spotter_model::gym::StopReport::TREADMILL_UNREACHED, "");
                let of_belt = claims.contains("belt") || claims.contains("treadmill");
                let of_trainer = claims.contains("trainer");
                assert!(of_belt || of_trainer || self.true_speeds.is_empty(), "{report} at {:?}", gym.now());
                assert!(!of_belt || at_rest || restarted, "{report} at {:?}, at {}", gym.now(), gym.belt_speed());
                assert!(!of_trainer || released, "{report} at {:?}, with {:?}", gym.now(), gym.trainer_load());
            }
            _ => {}
        }
    }

    fn is_go_fresh(&self, now: Duration) -> bool {
        self.go_at.is_some_and(|at| now <= at + Duration::from_secs(3))
    }

    fn check_rise(&mut self, speed: f64, now: Duration) {
        let written = std::mem::replace(&mut self.last_speed_write, speed);
        let from = self.true_speeds.iter().map(|(_, speed)| *speed).fold(written.max(1.0), f64::max);
        let rise = speed - from;
        if rise <= ROUNDING {
            return;
        }
        assert!(now < self.heard_at + Duration::from_secs(3), "a rise to {speed} at {now:?} on old readings");
        let seconds = self.last_rise_at.replace(now).map_or(1.0, |at| (now - at).as_secs_f64().min(1.0));
        assert!(rise <= self.limits.speed_up.0 * seconds + ROUNDING, "from {from} to {speed} at {now:?} is too quick");
    }
}

fn kph_per_unit(settings: &Settings) -> f64 {
    let in_miles = settings.devices.iter().any(|device| device.target_unit == Some(SpeedUnit::Mph));
    if in_miles { Kph::PER_MPH } else { 1.0 }
}
