//! One treadmill or trainer: what is wanted of it, and what is known of it.

mod belt;
mod control;
mod descent;
mod drive;
mod follower;
mod freeze;
mod halt;
mod mileage;
mod port;
mod presses;
mod reports;
mod writes;

use std::time::Duration;

use spotter_model::gym::{StopOutcome, StopReport, TargetKind, TargetStatus};
use spotter_model::{Kph, MachineKind};

use self::belt::Belt;
use self::control::Control;
use self::drive::Drive;
pub use self::drive::{Demand, Wanted};
use self::freeze::FreezeCheck;
pub use self::halt::Goal;
use self::halt::{Halt, Outset};
use self::mileage::Mileage;
use self::port::Port;
use self::presses::Presses;
pub use self::reports::MachineEvent;
use crate::gate::{Envelope, Gate, GoPressed, Sight};
use crate::memory::Learned;
use crate::packet::Capabilities;
use crate::settings::{DeviceId, DeviceSettings, Limits};
use crate::time::{Moment, STALE, Timed, secs};

/// The longest that a console counts down between Start and a moving belt.
pub const COUNTDOWN: Duration = secs(10);

#[derive(Debug)]
pub struct Machine {
    pub id: DeviceId,
    pub kind: MachineKind,
    pub learned: Learned,
    settings: DeviceSettings,
    limits: Limits,
    gate: Gate,
    drive: Drive,
    link: Option<Link>,
    /// A workout wants control of it.
    engaged: bool,
    halt: Option<Halt>,
    /// Until the machine has answered its Start.
    go: Option<Timed<GoPressed>>,
    may_start_until: Moment,
    release_due: bool,
    /// Lifts the lock that a runaway put on speed control, for one workout.
    checking_unit: bool,
}

/// What is true only of one connection.
#[derive(Debug, Default)]
struct Link {
    port: Port,
    control: Control,
    belt: Belt,
    freeze: FreezeCheck,
    mileage: Mileage,
    /// Only where the console cannot announce them.
    presses: Option<Presses>,
    opened_at: Moment,
    first_motion_at: Option<Moment>,
    /// Its readings have moved, or gone on for long enough to be believed.
    awake: bool,
    /// A belt's speed, or a trainer's power.
    motion: Option<Timed<f64>>,
    /// Any data; a trainer's fields may come on separate clocks.
    heard_at: Option<Moment>,
    woken: bool,
    /// Until then, a stop or pause status is the echo of our own.
    halt_echo_until: Moment,
    /// Until then, our last speed write may land after a press on the console.
    crossing_until: Moment,
}

impl Machine {
    pub fn new(id: DeviceId, kind: MachineKind, settings: &DeviceSettings, limits: &Limits, learned: Learned) -> Self {
        Self {
            id,
            kind,
            learned,
            settings: settings.clone(),
            limits: *limits,
            gate: Gate::new(id, kind, limits, settings, Capabilities::default()),
            drive: Drive::new(false),
            link: None,
            engaged: false,
            halt: None,
            go: None,
            may_start_until: Moment::START,
            release_due: false,
            checking_unit: false,
        }
    }

    /// `None` when the link is gone. Either way the gate is disarmed.
    pub fn handle_link(&mut self, capabilities: Option<Capabilities>, now: Moment) {
        self.disarm();
        self.link = capabilities.map(|capabilities| {
            self.gate = Gate::new(self.id, self.kind, &self.limits, &self.settings, capabilities);
            Link { opened_at: now, presses: (!capabilities.announces).then(Presses::default), ..Link::default() }
        });
        if let Some(halt) = &mut self.halt {
            halt.handle_link(self.link.is_some(), now);
        }
    }

    /// Takes control when connected, and wakes a trainer; moves nothing.
    pub fn engage(&mut self) {
        self.engaged = true;
    }

    pub fn let_go(&mut self) {
        self.disarm();
        (self.engaged, self.release_due, self.checking_unit) = (false, false, false);
    }

    pub fn begin_unit_check(&mut self) {
        self.checking_unit = true;
    }

    /// Only on a local act. With `go`, a belt that is not moving is started.
    pub fn arm(&mut self, from_rest: bool, go: Option<GoPressed>, now: Moment) {
        self.gate.arm(from_rest, now);
        self.drive = Drive::new(!self.is_speed_control_off());
        self.go = go.filter(|_| from_rest && self.kind == MachineKind::Treadmill).map(|go| Timed::new(go, now));
        (self.learned.unsettled, self.release_due) = (true, false);
        if let Some(link) = &mut self.link {
            link.halt_echo_until = now;
        }
    }

    pub fn disarm(&mut self) {
        self.gate.disarm();
        self.go = None;
        self.drive.set_demand(Demand::default(), &self.gate);
    }

    /// A trainer's pause.
    pub fn release_load(&mut self) {
        self.disarm();
        self.release_due = true;
    }

    pub fn set_demand(&mut self, demand: Demand) {
        if self.gate.is_armed() {
            self.drive.set_demand(demand, &self.gate);
        }
    }

    pub fn begin_halt(&mut self, goal: Goal, now: Moment) {
        self.disarm();
        match &mut self.halt {
            Some(halt) if halt.goal() == Goal::Stop || goal == Goal::Pause => {
                halt.set_bystander(false);
                halt.repeat(now);
            }
            _ => {
                let motion = self.motion(now);
                let outset = Outset {
                    kind: self.kind,
                    connected: self.link.is_some(),
                    motion,
                    suspect: self.learned.unsettled || motion.is_some_and(|motion| motion > 0.0),
                    is_bystander: false,
                    shown_motion: self.learned.shown_motion,
                    may_start_until: self.may_start_until,
                    lowest_speed: self.envelope().lowest_speed(),
                };
                self.halt = Some(Halt::new(goal, outset, now));
            }
        }
    }

    /// A stop for a belt that the workout was not driving.
    pub fn begin_precaution(&mut self, now: Moment) {
        self.begin_halt(Goal::Stop, now);
        self.halt.iter_mut().for_each(|halt| halt.set_bystander(true));
    }

    pub fn is_in_precaution(&self) -> bool {
        self.halt.as_ref().is_some_and(Halt::is_precaution)
    }

    pub fn halt_goal(&self) -> Option<Goal> {
        self.halt.as_ref().map(Halt::goal)
    }

    pub fn halt_report(&self, now: Moment) -> Option<StopReport> {
        self.halt.as_ref().map(|halt| halt.report(now))
    }

    /// Ends the halt if it has run its course. Doubt is noted from the first, so that a crash does not lose the stop.
    pub fn update_halt(&mut self, now: Moment) {
        let writing = self.link.as_ref().is_some_and(|link| link.port.is_open());
        self.learned.unsettled |= self.halt.as_ref().is_some_and(|halt| halt.leaves_doubt(now));
        if let Some(halt) = self.halt.take_if(|halt| halt.is_over(writing, now)) {
            self.learned.unsettled = halt.leaves_doubt(now);
            self.learned.obeys_stop = halt.obeyed(now).or(self.learned.obeys_stop);
        }
    }

    /// Someone beside the machine says so. Readings that show a moving belt outrank them.
    pub fn confirm_rest(&mut self, now: Moment) {
        if !self.is_belt_moving(now) {
            (self.halt, self.learned.unsettled) = (None, false);
        }
    }

    pub fn is_connected(&self) -> bool {
        self.link.is_some()
    }

    /// Control has been asked for, and answered one way or another.
    pub fn is_prepared(&self) -> bool {
        self.link.as_ref().is_some_and(|link| !link.control.is_lacking())
    }

    pub fn is_belt_moving(&self, now: Moment) -> bool {
        self.link.as_ref().and_then(|link| link.belt.speed(now)).is_some_and(|speed| speed > Kph::ZERO)
    }

    /// Zeros prove nothing from a machine whose readings have never moved.
    pub fn is_belt_at_rest(&self, now: Moment) -> bool {
        self.learned.shown_motion && self.link.as_ref().and_then(|link| link.belt.speed(now)) == Some(Kph::ZERO)
    }

    pub fn is_in_use(&self, now: Moment) -> bool {
        self.motion(now).is_some_and(|motion| motion > 0.0)
    }

    pub fn is_defying_halt(&self, now: Moment) -> bool {
        self.halt_report(now).is_some_and(|report| report.outcome == StopOutcome::NotResponding)
    }

    /// Someone may be slowing the belt on a console that does not announce it.
    pub fn is_being_slowed(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.belt.is_drifting_down())
    }

    /// Start did not get through while the press was fresh. Whoever pressed may have turned away since.
    pub fn has_missed_go(&self, now: Moment) -> bool {
        let writing = self.link.as_ref().is_some_and(|link| link.port.is_open());
        !writing && self.go.as_ref().is_some_and(|go| now.since(go.at) >= STALE)
    }

    pub fn is_speed_control_off(&self) -> bool {
        !self.checking_unit
            && self.learned.runaway.is_some_and(|runaway| runaway.target_unit == self.settings.target_unit)
    }

    /// How long this connection has gone without a reading.
    pub fn unheard_for(&self, now: Moment) -> Option<Duration> {
        Some(now.since(self.heard_at().unwrap_or(self.link.as_ref()?.opened_at)))
    }

    pub fn sight(&self, now: Moment) -> Sight {
        let belt = self.link.as_ref().map(|link| &link.belt);
        Sight {
            fresh: self.heard_at().is_some_and(|at| now.since(at) < STALE),
            belt: belt.and_then(Belt::last_speed),
            falling: belt.is_some_and(|belt| belt.is_falling(now)),
        }
    }

    pub fn envelope(&self) -> &Envelope {
        self.gate.envelope()
    }

    pub fn takes(&self, kind: TargetKind) -> bool {
        self.gate.takes(kind)
    }

    pub fn targets(&self) -> Vec<TargetStatus> {
        self.drive.targets(&self.gate)
    }

    fn heard_at(&self) -> Option<Moment> {
        let link = self.link.as_ref()?;
        if self.kind == MachineKind::Treadmill { link.motion.map(|motion| motion.at) } else { link.heard_at }
    }

    fn motion(&self, now: Moment) -> Option<f64> {
        self.link.as_ref()?.motion?.fresh(now)
    }
}
