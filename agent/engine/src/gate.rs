//! The safety gate: the only code that builds a control-point write.
//!
//! Whoever proposes a target is not trusted, the rest of the engine included. The gate starts disarmed, and is asked
//! at the moment of writing, so no permission waits in a queue. What halts a machine passes in every state.

mod envelope;
mod go;

use std::cmp::Ordering;
use std::time::Duration;

use spotter_gatt::{ControlRequest, PowerRequest, Simulation, Target, Uuid16};
use spotter_model::gym::TargetKind;
use spotter_model::{Grade, Kph, MachineKind, Watts};

pub(crate) use self::envelope::Envelope;
pub use self::go::GoPressed;
use crate::incline_map::InclineMap;
use crate::packet::Capabilities;
use crate::settings::{DeviceId, DeviceSettings, Limits, SpeedUnit};
use crate::time::Moment;

/// How far a speed write may run ahead of the belt. A machine that missed some must not leap when it hears one.
const LONGEST_LEAD: Kph = Kph(3.0);

/// A write that the gate allowed. The radio takes nothing else.
#[derive(Debug, PartialEq, Eq)]
pub struct Permitted {
    device: DeviceId,
    characteristic: Uuid16,
    bytes: Vec<u8>,
}

impl Permitted {
    pub fn device(&self) -> DeviceId {
        self.device
    }

    pub fn characteristic(&self) -> Uuid16 {
        self.characteristic
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The writes that can only make a machine safer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    TakeControl,
    Stop,
    Pause,
    LowestSpeed,
    ReleaseLoad,
}

/// What the machine's readings show.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sight {
    /// They are under 3 s old.
    pub fresh: bool,
    /// The belt's last reported speed, however old.
    pub belt: Option<Kph>,
    pub falling: bool,
}

#[derive(Debug)]
pub(crate) struct Gate {
    device: DeviceId,
    kind: MachineKind,
    envelope: Envelope,
    capabilities: Capabilities,
    target_unit: Option<SpeedUnit>,
    incline_map: InclineMap,
    speed_up: Kph,
    armed: bool,
    pace: Pace,
    paced_at: Moment,
    /// The last write of each kind, while it is believed to be in force.
    incline: Option<Grade>,
    load: Option<Load>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pace {
    /// The belt was just started. Some return to their old speed, so the first write is the lowest.
    Starting,
    /// The console set the speed, or our last write may not have arrived.
    Unknown,
    Written(Kph),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Load {
    Power(Watts),
    Slope(Grade),
}

impl Gate {
    pub fn new(
        device: DeviceId,
        kind: MachineKind,
        limits: &Limits,
        settings: &DeviceSettings,
        capabilities: Capabilities,
    ) -> Self {
        Self {
            device,
            kind,
            envelope: Envelope::new(limits, settings, &capabilities),
            capabilities,
            target_unit: settings.target_unit,
            incline_map: settings.incline_map.clone(),
            speed_up: limits.speed_up,
            armed: false,
            pace: Pace::Unknown,
            paced_at: Moment::START,
            incline: None,
            load: None,
        }
    }

    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    pub fn takes(&self, kind: TargetKind) -> bool {
        let for_belts = matches!(kind, TargetKind::Speed | TargetKind::Incline);
        for_belts == (self.kind == MachineKind::Treadmill) && self.capabilities.takes(kind)
    }

    /// Only on a local act.
    pub fn arm(&mut self, from_rest: bool, now: Moment) {
        (self.armed, self.incline, self.load) = (true, None, None);
        (self.pace, self.paced_at) = (if from_rest { Pace::Starting } else { Pace::Unknown }, now);
    }

    pub fn disarm(&mut self) {
        self.armed = false;
    }

    pub fn is_armed(&self) -> bool {
        self.armed
    }

    /// The belt was just started, and has had no speed yet.
    pub fn is_starting(&self) -> bool {
        self.pace == Pace::Starting
    }

    pub fn is_unit_checked(&self) -> bool {
        self.target_unit.is_some()
    }

    /// The last write of this kind is no longer known to be in force.
    pub fn forget(&mut self, kind: TargetKind, now: Moment) {
        match kind {
            TargetKind::Speed => (self.pace, self.paced_at) = (Pace::Unknown, now),
            TargetKind::Incline => self.incline = None,
            TargetKind::Power | TargetKind::Slope => self.load = None,
        }
    }

    /// `None` when the order does not fit this machine, or could start a belt that is at rest.
    pub fn order(&mut self, order: Order, sight: Sight) -> Option<Permitted> {
        let lowest = self.envelope.lowest_speed;
        let request = match order {
            Order::TakeControl => ControlRequest::RequestControl,
            Order::Stop => ControlRequest::Stop,
            Order::Pause => ControlRequest::Pause,
            Order::LowestSpeed if sight.fresh && sight.belt.is_some_and(|belt| belt > lowest) => self.set_speed(lowest),
            Order::ReleaseLoad if self.takes(TargetKind::Power) => {
                set_load(Load::Power(Watts(self.envelope.power.min)))
            }
            Order::ReleaseLoad if self.takes(TargetKind::Slope) => set_load(Load::Slope(Grade::ZERO)),
            Order::LowestSpeed | Order::ReleaseLoad => return None,
        };
        self.armed &= order == Order::TakeControl;
        Some(self.permit(&request))
    }

    /// The one write that moves a belt from rest.
    pub fn start_belt(&self, _proof: &GoPressed) -> Option<Permitted> {
        (self.armed && self.kind == MachineKind::Treadmill).then(|| self.permit(&ControlRequest::Start))
    }

    /// Start/Resume moves nothing on a trainer, and some need it before they take a target.
    pub fn wake_trainer(&self) -> Option<Permitted> {
        (self.kind == MachineKind::Trainer).then(|| self.permit(&ControlRequest::Start))
    }

    /// The next write on the way to `wanted`, with its speed, if one is due.
    pub fn speed(&mut self, wanted: Kph, sight: Sight, now: Moment) -> Option<(Permitted, Kph)> {
        if !self.may_write(TargetKind::Speed) || self.envelope.check_speed(wanted).is_err() {
            return None;
        }
        // A speed write starts some belts.
        let belt = sight.belt.filter(|belt| *belt > Kph::ZERO)?;
        let wanted = Kph(self.envelope.speed.nearest(wanted.0));
        let speed = match self.pace {
            Pace::Starting => self.envelope.lowest_speed.min(wanted),
            Pace::Written(written) if wanted == written => return None,
            Pace::Written(written) if wanted <= written => wanted,
            Pace::Unknown if wanted <= belt => wanted,
            Pace::Written(_) | Pace::Unknown => self.next_rung(belt, sight, now)?.min(wanted),
        };
        (self.pace, self.paced_at) = (Pace::Written(speed), now);
        Some((self.permit(&self.set_speed(speed)), speed))
    }

    pub fn incline(&mut self, wanted: Grade, sight: Sight) -> Option<Permitted> {
        if !self.may_write(TargetKind::Incline) || self.envelope.check_incline(wanted).is_err() {
            return None;
        }
        let wanted = self.nearest_incline(wanted);
        if !is_due(self.incline.and_then(|written| wanted.partial_cmp(&written)), sight) {
            return None;
        }
        self.incline = Some(wanted);
        Some(self.permit(&ControlRequest::Set(Target::Incline(self.incline_map.to_machine(wanted)))))
    }

    pub fn load(&mut self, wanted: Load, sight: Sight) -> Option<Permitted> {
        let (kind, within, wanted) = match wanted {
            Load::Power(power) => {
                (TargetKind::Power, self.envelope.check_power(power), Load::Power(self.nearest_power(power)))
            }
            Load::Slope(slope) => (TargetKind::Slope, self.envelope.check_slope(slope), wanted),
        };
        let change = match (self.load, wanted) {
            (Some(Load::Power(written)), Load::Power(wanted)) => wanted.partial_cmp(&written),
            (Some(Load::Slope(written)), Load::Slope(wanted)) => wanted.partial_cmp(&written),
            _ => None,
        };
        if !self.may_write(kind) || within.is_err() || !is_due(change, sight) {
            return None;
        }
        self.load = Some(wanted);
        Some(self.permit(&set_load(wanted)))
    }

    pub fn nearest_incline(&self, incline: Grade) -> Grade {
        Grade(self.envelope.incline.nearest(incline.0))
    }

    pub fn nearest_power(&self, power: Watts) -> Watts {
        Watts(self.envelope.power.nearest(power.0))
    }

    fn may_write(&self, kind: TargetKind) -> bool {
        self.armed && self.takes(kind)
    }

    /// Speed rises on a ladder of fixed rungs. The reported speed is never written back, as its unit may be wrong; it
    /// only says which rungs are already behind the belt.
    fn next_rung(&self, belt: Kph, sight: Sight, now: Moment) -> Option<Kph> {
        let rise = Kph(self.envelope.speed.step_below(self.speed_up.0)).max(self.envelope.speed_step());
        let wait = Duration::try_from_secs_f64(rise / self.speed_up).ok()?;
        let lowest = self.envelope.lowest_speed;
        let from = match self.pace {
            Pace::Written(written) => written,
            Pace::Starting | Pace::Unknown => lowest + rise * ((belt - lowest) / rise).floor().max(0.0),
        };
        let clear = sight.fresh && !sight.falling && now.since(self.paced_at) >= wait && from <= belt + LONGEST_LEAD;
        clear.then_some(Kph(self.envelope.speed.step_below((from + rise).0)))
    }

    fn set_speed(&self, speed: Kph) -> ControlRequest {
        // Rounded down to the wire's hundredths, so that converting never passes a limit.
        let on_the_wire = (speed.0 / self.target_unit.map_or(1.0, SpeedUnit::in_kph) * 100.0 + 1e-6).floor() / 100.0;
        ControlRequest::Set(Target::Speed(Kph(on_the_wire)))
    }

    fn permit(&self, request: &ControlRequest) -> Permitted {
        Permitted { device: self.device, characteristic: Uuid16::CONTROL_POINT, bytes: request.encode() }
    }
}

/// A power meter moves nothing, so this needs no arming.
pub(crate) fn zero_offset(meter: DeviceId) -> Permitted {
    Permitted { device: meter, characteristic: Uuid16::POWER_CONTROL_POINT, bytes: PowerRequest::ZeroOffset.encode() }
}

/// `change` is how a target compares with the one in force, if that is known. Only lowering needs no fresh readings.
fn is_due(change: Option<Ordering>, sight: Sight) -> bool {
    match change {
        Some(Ordering::Equal) => false,
        Some(Ordering::Less) => true,
        Some(Ordering::Greater) | None => sight.fresh,
    }
}

fn set_load(load: Load) -> ControlRequest {
    ControlRequest::Set(match load {
        Load::Power(power) => Target::Power(power),
        Load::Slope(slope) => Target::Simulation(Simulation::road(slope)),
    })
}

#[cfg(test)]
mod tests;
