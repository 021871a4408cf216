//! One treadmill or trainer: what it reports, and which write it gets next.
//!
//! Writes are not queued. Whenever the control point is free, the next one is worked out afresh from the halt or the
//! demand, so the newest target wins and a stop is always next.

mod belt;
mod control;
mod drive;
mod follower;
mod freeze;
mod halt;
mod port;

use spotter_gatt::{ControlResponse, MachineStatus, ResultCode, Target};
use spotter_model::gym::{StopOutcome, StopReport, TargetKind, TargetStatus};
use spotter_model::{Grade, Kph, MachineKind, Rpm};

use self::belt::{Belt, BeltEvent};
use self::control::Control;
use self::drive::Drive;
pub use self::drive::{Demand, Wanted};
use self::freeze::FreezeCheck;
pub use self::halt::Goal;
use self::halt::{Halt, Outset};
use self::port::{Port, Purpose, Verdict};
use crate::controller::GoPressed;
use crate::gate::{Envelope, Gate, Order, Permitted, Sight};
use crate::memory::{Learned, Runaway};
use crate::packet::{Capabilities, MachineData};
use crate::settings::{DeviceId, DeviceSettings, Limits, SpeedUnit};
use crate::time::{Moment, Timed, secs};

/// The longest that a console counts down between Start and a moving belt.
pub const COUNTDOWN: std::time::Duration = secs(10);

/// Something that happened at the machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MachineEvent {
    BeltStarted,
    BeltCameToRest,
    SpeedByHand { speed: Kph, lowered: bool },
    InclineByHand { incline: Grade, lowered: bool },
    Runaway { speed: Kph, target: Kph },
    ConsoleStart,
    ConsolePause,
    ConsoleStop,
    SafetyKey,
}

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
    go: Option<GoPressed>,
    may_start_until: Moment,
    release_due: bool,
}

/// What is true only of one connection.
#[derive(Debug, Default)]
struct Link {
    port: Port,
    control: Control,
    belt: Belt,
    freeze: FreezeCheck,
    /// A belt's speed, or a trainer's power.
    motion: Option<Timed<f64>>,
    /// Any data; a trainer's fields may come on separate clocks.
    heard_at: Option<Moment>,
    woken: bool,
    /// Until then, a stop or pause status is the echo of our own.
    halt_echo_until: Moment,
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
        }
    }

    /// `None` when the link is gone. Either way the gate is disarmed.
    pub fn handle_link(&mut self, capabilities: Option<Capabilities>) {
        self.disarm();
        self.link = capabilities.map(|capabilities| {
            self.gate = Gate::new(self.id, self.kind, &self.limits, &self.settings, capabilities);
            Link::default()
        });
        if let Some(halt) = &mut self.halt {
            halt.handle_link(self.link.is_some());
        }
    }

    /// Corrects `data` where the machine is known to misreport.
    pub fn handle_data(&mut self, data: &mut MachineData, now: Moment) -> Vec<MachineEvent> {
        let Some(link) = &mut self.link else { return vec![] };
        link.heard_at = Some(now);
        let mut events = vec![];
        let motion = if self.kind == MachineKind::Treadmill {
            link.freeze.handle_counters(data.distance, data.elapsed_s, now);
            data.speed = data.speed.map(|speed| link.freeze.true_speed(speed, now));
            events.extend(data.speed.and_then(|speed| link.belt.handle_speed(speed, now)).map(MachineEvent::from));
            data.speed.map(f64::from)
        } else {
            data.power.map(f64::from).or((data.cadence == Some(Rpm::ZERO)).then_some(0.0))
        };
        if let Some(motion) = motion {
            link.motion = Some(Timed::new(motion, now));
            self.learned.shown_motion |= motion > 0.0;
            if let Some(halt) = &mut self.halt {
                halt.handle_motion(motion, now);
            }
        }
        // A stop on the console lowers some inclines too, and that is no choice of incline.
        let by_hand = self.drive.handle_data(data, &self.gate, now).filter(|_| !link.belt.is_falling(now));
        events.extend(by_hand.map(|(incline, lowered)| MachineEvent::InclineByHand { incline, lowered }));
        self.drive.teach(&mut self.learned);
        self.learned.unsettled &= self.engaged || self.halt.is_some() || !self.is_belt_at_rest(now);
        events.iter().for_each(|event| self.heed(*event, now));
        events
    }

    pub fn handle_status(&mut self, status: &MachineStatus, now: Moment) -> Option<MachineEvent> {
        let link = self.link.as_mut()?;
        let is_echo = now < link.halt_echo_until;
        let event = match *status {
            MachineStatus::SafetyKey => MachineEvent::SafetyKey,
            MachineStatus::Stopped if !is_echo => MachineEvent::ConsoleStop,
            MachineStatus::Paused if !is_echo => MachineEvent::ConsolePause,
            MachineStatus::Started => {
                link.belt.handle_start_announced();
                MachineEvent::ConsoleStart
            }
            MachineStatus::Changed(Target::Speed(speed)) => {
                let unit = self.settings.reading_unit.in_kph();
                link.belt.handle_target_announced(speed * unit, now)?.into()
            }
            MachineStatus::Changed(Target::Incline(incline)) => {
                let (incline, lowered) = self.drive.handle_incline_announced(incline, &self.gate, now)?;
                MachineEvent::InclineByHand { incline, lowered }
            }
            MachineStatus::Changed(Target::Power(_) | Target::Simulation(_)) => {
                self.drive.handle_echo(TargetKind::Power);
                return None;
            }
            MachineStatus::ControlLost | MachineStatus::Reset => {
                link.control.handle_loss(now);
                link.woken &= *status != MachineStatus::Reset;
                self.gate.forget(TargetKind::Power, now);
                return None;
            }
            _ => return None,
        };
        self.heed(event, now);
        Some(event)
    }

    pub fn handle_reply(&mut self, reply: &ControlResponse, now: Moment) {
        let verdict = match reply.result {
            ResultCode::Success => Verdict::Accepted,
            ResultCode::Failed => Verdict::Failed,
            ResultCode::ControlNotPermitted => Verdict::NotPermitted,
            ResultCode::NotSupported | ResultCode::InvalidParameter | ResultCode::Other(_) => Verdict::Rejected,
        };
        if let Some(link) = &mut self.link {
            link.port.handle_reply(reply.request.0, verdict);
        }
        self.close_procedure(now);
    }

    pub fn handle_written(&mut self, delivered: bool, now: Moment) {
        if let Some(link) = &mut self.link {
            link.port.handle_written(delivered, now);
        }
        self.close_procedure(now);
    }

    pub fn poll_write(&mut self, now: Moment) -> Option<Permitted> {
        self.close_procedure(now);
        let (write, purpose) = self.next_write(now)?;
        let link = self.link.as_mut()?;
        link.port.open(purpose, *write.bytes().first()?);
        if matches!(purpose, Purpose::Order(Order::Stop | Order::Pause)) {
            link.halt_echo_until = now + secs(2);
        }
        Some(write)
    }

    /// Takes control when connected, and wakes a trainer; moves nothing.
    pub fn engage(&mut self) {
        self.engaged = true;
    }

    pub fn let_go(&mut self) {
        self.disarm();
        (self.engaged, self.release_due) = (false, false);
    }

    /// Only on a local act. With `go`, a belt that is not moving is started.
    pub fn arm(&mut self, from_rest: bool, go: Option<GoPressed>, now: Moment) {
        self.gate.arm(from_rest, now);
        self.drive = Drive::new(!self.is_speed_control_off());
        self.go = go.filter(|_| from_rest && self.kind == MachineKind::Treadmill);
        (self.learned.unsettled, self.release_due) = (true, false);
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
            Some(halt) if halt.goal() == Goal::Stop => halt.repeat(now),
            _ => {
                let motion = self.motion(now);
                let outset = Outset {
                    kind: self.kind,
                    connected: self.link.is_some(),
                    motion,
                    suspect: self.learned.unsettled || motion.is_some_and(|motion| motion > 0.0),
                    shown_motion: self.learned.shown_motion,
                    may_start_until: self.may_start_until,
                };
                self.halt = Some(Halt::new(goal, outset, now));
            }
        }
    }

    pub fn halt_goal(&self) -> Option<Goal> {
        self.halt.as_ref().map(Halt::goal)
    }

    pub fn halt_report(&self, now: Moment) -> Option<StopReport> {
        self.halt.as_ref().map(|halt| halt.report(now))
    }

    /// Ends the halt if it has run its course.
    pub fn finish_halt(&mut self, now: Moment) {
        if let Some(halt) = self.halt.take_if(|halt| halt.is_over(now)) {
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
    pub fn is_being_slowed(&self, now: Moment) -> bool {
        self.link.as_ref().is_some_and(|link| link.belt.is_drifting() && link.belt.is_falling(now))
    }

    pub fn is_speed_control_off(&self) -> bool {
        self.learned.runaway.is_some_and(|runaway| runaway.target_unit == self.settings.target_unit)
    }

    pub fn target_unit(&self) -> Option<SpeedUnit> {
        self.settings.target_unit
    }

    /// When its motion was last reported.
    pub fn heard_at(&self) -> Option<Moment> {
        let link = self.link.as_ref()?;
        if self.kind == MachineKind::Treadmill { link.motion.map(|motion| motion.at) } else { link.heard_at }
    }

    pub fn sight(&self, now: Moment) -> Sight {
        let belt = self.link.as_ref().map(|link| &link.belt);
        Sight {
            fresh: self.heard_at().and_then(|at| Timed::new((), at).fresh(now)).is_some(),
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

    fn motion(&self, now: Moment) -> Option<f64> {
        self.link.as_ref()?.motion?.fresh(now)
    }

    /// The console's word takes effect here, before the workout has heard of it.
    fn heed(&mut self, event: MachineEvent, now: Moment) {
        match event {
            MachineEvent::SpeedByHand { .. } => self.gate.forget(TargetKind::Speed, now),
            MachineEvent::InclineByHand { .. } => self.gate.forget(TargetKind::Incline, now),
            MachineEvent::Runaway { .. } => self.learned.runaway = Some(Runaway { target_unit: self.target_unit() }),
            MachineEvent::BeltStarted => self.may_start_until = now,
            MachineEvent::ConsolePause | MachineEvent::ConsoleStop | MachineEvent::SafetyKey => {
                self.disarm();
                if let Some(link) = &mut self.link {
                    link.woken = false;
                }
            }
            MachineEvent::BeltCameToRest | MachineEvent::ConsoleStart => {}
        }
    }

    fn next_write(&mut self, now: Moment) -> Option<(Permitted, Purpose)> {
        let sight = self.sight(now);
        let link = self.link.as_mut().filter(|link| link.port.is_free(now))?;
        let order = |gate: &mut Gate, order| Some((gate.order(order, sight)?, Purpose::Order(order)));
        if let Some(halt) = &mut self.halt {
            // Each turn takes one order off a short plan.
            while let Some(next) = halt.next_order(now) {
                if link.control.is_lacking() && next != Order::TakeControl {
                    return order(&mut self.gate, Order::TakeControl);
                }
                halt.take_order(now);
                if let Some(write) = order(&mut self.gate, next) {
                    return Some(write);
                }
            }
            return None;
        }
        if !self.engaged {
            return None;
        }
        if link.control.is_lacking() {
            return order(&mut self.gate, Order::TakeControl).filter(|_| link.control.may_ask(now));
        }
        if std::mem::take(&mut self.release_due) {
            return order(&mut self.gate, Order::ReleaseLoad);
        }
        if let Some(start) = self.go.take().and_then(|go| self.gate.start_belt(go)) {
            self.may_start_until = now + COUNTDOWN;
            return Some((start, Purpose::Start));
        }
        // Once it has been ridden, a trainer is woken again only by the rider's return, never by a reconnect.
        if !link.woken
            && (self.gate.is_armed() || !self.learned.unsettled)
            && let Some(start) = self.gate.wake_trainer()
        {
            link.woken = true;
            return Some((start, Purpose::Start));
        }
        let (write, kind) = self.drive.poll_write(&mut self.gate, &mut link.belt, sight, now)?;
        Some((write, Purpose::Target(kind)))
    }

    fn close_procedure(&mut self, now: Moment) {
        let Some(link) = &mut self.link else { return };
        let Some((purpose, verdict)) = link.port.poll_closed(self.halt.is_some(), now) else { return };
        if purpose == Purpose::Order(Order::TakeControl) {
            return link.control.handle_request_verdict(verdict);
        }
        let had_control = link.control.is_held();
        link.control.handle_command_verdict(verdict, now);
        let retry = matches!(verdict, Verdict::NotPermitted);
        match (purpose, &mut self.halt) {
            (Purpose::Order(order), Some(halt)) => halt.handle_verdict(order, verdict, had_control),
            (Purpose::Order(order), None) => {
                self.release_due = retry && order == Order::ReleaseLoad && !self.gate.is_armed()
            }
            (Purpose::Start, _) => link.woken &= !retry,
            (Purpose::Target(kind), _) => self.drive.handle_verdict(kind, verdict, &mut self.gate, now),
        }
    }
}

impl From<BeltEvent> for MachineEvent {
    fn from(event: BeltEvent) -> Self {
        match event {
            BeltEvent::Started => Self::BeltStarted,
            BeltEvent::CameToRest => Self::BeltCameToRest,
            BeltEvent::SetByHand { speed, lowered } => Self::SpeedByHand { speed, lowered },
            BeltEvent::Runaway { speed, target } => Self::Runaway { speed, target },
        }
    }
}
