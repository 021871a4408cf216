//! The whole gym as one state machine.

mod commands;
mod links;
mod replies;
mod setup;
mod status;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use spotter_gatt::Uuid16;
use spotter_model::gym::{Ending, LastWorkout, Progress, Reply, Role, StopReport};
use spotter_model::{AthleteName, BootId, MachineKind, RecordingId};

use self::replies::Waiting;
pub use self::setup::{Errand, UNIT_CHECK_SPEED};
use crate::calibration::Calibration;
use crate::devices::Devices;
use crate::gate::Permitted;
use crate::machine::{Goal, Machine};
use crate::memory::{Learned, Memory};
use crate::packet::Greeting;
use crate::sensors::{MeterSide, Sensors};
use crate::settings::{DeviceId, Settings, Side};
use crate::ticket::Ticket;
use crate::time::Moment;
use crate::workout::{Automatic, End, Entry, Recorder, Session};

const TICK: Duration = Duration::from_millis(250);
/// More athletes than share one gym; past it the one who trained longest ago is forgotten.
const LAST_WORKOUTS: usize = 16;

/// Drive it with the `handle_*` methods, call [`Self::poll_output`] until it gives `None` after each, and call
/// [`Self::handle_timeout`] when [`Self::poll_timeout`] says. Time never goes backwards.
#[derive(Debug)]
pub struct Controller {
    settings: Settings,
    boot: BootId,
    now: Moment,
    ticked_at: Moment,
    devices: Devices,
    machines: Vec<Machine>,
    memory: Memory,
    /// At most one of these two.
    session: Option<Session>,
    automatic: Option<Automatic>,
    /// The workout whose machine is still being stopped, and its readings.
    ended: Option<(DeviceId, Progress, Sensors)>,
    calibration: Option<Calibration>,
    workouts_armed: u64,
    stop_count: u64,
    stop_reports: BTreeMap<DeviceId, StopReport>,
    last_workouts: Vec<LastWorkout>,
    shutting_down: bool,
    /// Whether another recording may begin.
    has_room: bool,
    waiting: Vec<Waiting>,
    /// Drained by the caller after every input.
    outputs: VecDeque<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeviceEvent {
    /// Connected, and through its [`Handshake`](crate::Handshake).
    Connected(Greeting),
    Packet {
        characteristic: Uuid16,
        bytes: Vec<u8>,
    },
    /// Every write ends in this or in `Disconnected`.
    Written {
        delivered: bool,
    },
    Disconnected,
}

#[derive(Debug, PartialEq)]
pub enum Output {
    /// Connect, and reconnect whenever the link drops, until told to disconnect.
    Connect(DeviceId),
    Disconnect(DeviceId),
    /// With response. A device has at most one open at a time.
    Write(Permitted),
    Record(RecordingId, Entry),
    /// Every command gets exactly one of these two.
    Reply(Ticket, Reply),
    Errand(Ticket, Errand),
    /// Keep this for the next [`Controller::new`].
    Remember(Memory),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    Remote(AthleteName),
    /// Someone with access to the agent's machine. A name says whose workout a start is.
    Local(Option<AthleteName>),
}

impl Controller {
    /// Begins by stopping any machine that `memory` says was being driven.
    pub fn new(settings: Settings, boot: BootId, memory: Memory, now: Moment) -> Self {
        let mut controller = Self {
            devices: Devices::new(&settings.devices),
            machines: machines(&settings, &memory),
            settings,
            boot,
            now,
            ticked_at: now,
            memory,
            session: None,
            automatic: None,
            ended: None,
            calibration: None,
            workouts_armed: 0,
            stop_count: 0,
            stop_reports: BTreeMap::new(),
            last_workouts: vec![],
            shutting_down: false,
            has_room: true,
            waiting: vec![],
            outputs: VecDeque::new(),
        };
        for machine in controller.machines.iter_mut().filter(|machine| machine.learned.unsettled) {
            machine.begin_halt(Goal::Stop, now);
        }
        controller.settle(now);
        controller
    }

    pub fn handle_timeout(&mut self, now: Moment) {
        self.ticked_at = now;
        self.settle(now);
    }

    /// Stops the machine and finishes the recording. [`Self::is_quiet`] says when it is safe to exit.
    pub fn handle_shutdown(&mut self, now: Moment) {
        self.shutting_down = true;
        self.end_workout(End::because(Ending::Stopped, "the agent was shut down"), now);
        self.settle(now);
    }

    /// Without room no recording begins. One that is under way goes on, and so does watching the machines for a stop.
    pub fn handle_room(&mut self, has_room: bool) {
        self.has_room = has_room;
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        let now = self.now;
        let write = self.machines.iter_mut().find_map(|machine| machine.poll_write(now));
        let write = write.or_else(|| self.calibration.as_mut()?.poll_write());
        write.map(Output::Write).or_else(|| self.outputs.pop_front())
    }

    pub fn poll_timeout(&self) -> Option<Moment> {
        let tick = (self.devices.is_any_wanted() || !self.waiting.is_empty()).then_some(self.ticked_at + TICK)?;
        Some(self.recorder().and_then(Recorder::next_sample_at).map_or(tick, |sample| sample.min(tick)))
    }

    pub fn is_quiet(&self) -> bool {
        self.session.is_none() && !self.is_stopping()
    }

    /// Brings everything up to date after an input.
    fn settle(&mut self, now: Moment) {
        if !self.devices.is_any_wanted() {
            self.ticked_at = now;
        }
        self.now = now;
        self.update_workout(now);
        for machine in &mut self.machines {
            let is_news = machine.halt_goal() == Some(Goal::Stop) && self.session.is_none();
            if let Some(report) = machine.halt_report(now).filter(|_| is_news) {
                self.stop_reports.insert(machine.id, report);
            }
            machine.update_halt(now);
        }
        if !self.is_stopping() {
            self.ended = None;
        }
        self.update_calibration(now);
        self.answer_waiting(now);
        self.update_memory();
        self.update_connections(now);
    }

    fn update_workout(&mut self, now: Moment) {
        let machines = &mut self.machines;
        let end = match (&mut self.session, &mut self.automatic, &mut self.ended) {
            (Some(session), ..) => find(machines, session.machine).and_then(|machine| session.update(machine, now)),
            (_, Some(auto), _) => {
                find(machines, auto.machine).and_then(|machine| auto.update(machine, &self.devices, now))
            }
            _ => None,
        };
        let recorder = self.session.as_mut().map(|session| &mut session.recorder);
        if let Some(recorder) = recorder.or(self.automatic.as_mut().map(|automatic| &mut automatic.recorder)) {
            self.outputs.extend(entries(recorder));
        }
        if let Some(end) = end {
            self.end_workout(end, now);
        }
    }

    /// Finishes the recording, and stops the machine if the workout was driving it.
    fn end_workout(&mut self, end: End, now: Moment) {
        self.update_memory();
        let progress = self.progress();
        if let Some(mut automatic) = self.automatic.take().filter(Automatic::has_begun) {
            self.close_recording(&mut automatic.recorder, &end);
        }
        let Some((mut session, progress)) = self.session.take().zip(progress) else { return };
        self.close_recording(&mut session.recorder, &end);
        self.stop_count += 1;
        self.refuse_waiting(end.refusal.clone());
        let Some(machine) = find(&mut self.machines, session.machine) else { return };
        machine.let_go();
        // A belt that we never drove may be carrying someone else, and is stopped only when someone asks.
        let gave_up = matches!(end.ending, Ending::NobodyCame | Ending::Fault) && !session.has_begun();
        let woken = machine.kind == MachineKind::Trainer && end.ending == Ending::NobodyCame && machine.is_connected();
        if !gave_up || woken {
            machine.begin_halt(Goal::Stop, now);
            self.ended = Some((machine.id, progress, session.sensors));
        }
    }

    fn close_recording(&mut self, recorder: &mut Recorder, end: &End) {
        let recorded = recorder.finish(end.ending);
        self.outputs.extend(entries(recorder));
        let header = recorder.header();
        self.last_workouts.retain(|earlier| earlier.athlete != header.athlete);
        self.last_workouts.truncate(LAST_WORKOUTS - 1);
        self.last_workouts.insert(
            0,
            LastWorkout {
                athlete: header.athlete.clone(),
                name: header.name.clone(),
                ended: end.ending,
                reason: end.reason.clone(),
                recording: recorded.then(|| header.id.clone()),
                upload: None,
            },
        );
    }

    fn update_memory(&mut self) {
        let one_leg = self.sensors().and_then(|sensors| sensors.meter_side.learned_one_leg());
        let meter = self.devices.find(Role::PowerMeter).filter(|_| one_leg.is_some()).map(|meter| {
            (meter, Learned { reads_one_leg: one_leg, ..self.devices.learned(Role::PowerMeter, &self.memory) })
        });
        let machines = self.machines.iter().filter_map(|machine| {
            // Marked from the moment of arming, so that it is on disk long before anything moves.
            let armed =
                self.session.as_ref().is_some_and(|session| session.machine == machine.id && machine.is_connected());
            let learned = Learned { unsettled: machine.learned.unsettled || armed, ..machine.learned };
            Some((self.devices.settings(machine.id)?, learned))
        });
        let mut changed = false;
        for (device, learned) in meter.into_iter().chain(machines) {
            if self.memory.get(&device.address).copied().unwrap_or_default() != learned {
                self.memory.insert(device.address.clone(), learned);
                changed = true;
            }
        }
        if changed {
            self.outputs.push_back(Output::Remember(self.memory.clone()));
        }
    }

    fn is_stopping(&self) -> bool {
        // A spare treadmill that is switched off must not hold up the next ride.
        self.machines.iter().any(|machine| machine.halt_goal() == Some(Goal::Stop) && !machine.is_in_precaution())
    }

    fn new_sensors(&self, kind: MachineKind) -> Sensors {
        let side = self.devices.find(Role::PowerMeter).map_or(Side::Both, |meter| meter.side);
        let learned = self.devices.learned(Role::PowerMeter, &self.memory).reads_one_leg;
        Sensors::new(kind, self.settings.priority.clone(), MeterSide::new(side, learned))
    }
}

fn machines(settings: &Settings, memory: &Memory) -> Vec<Machine> {
    let machines = settings.devices.iter().enumerate().filter_map(|(index, device)| {
        let learned = memory.get(&device.address).copied().unwrap_or_default();
        Some(Machine::new(DeviceId(index), device.role.machine()?, device, &settings.limits, learned))
    });
    machines.collect()
}

fn find(machines: &mut [Machine], id: DeviceId) -> Option<&mut Machine> {
    machines.iter_mut().find(|machine| machine.id == id)
}

fn entries(recorder: &mut Recorder) -> impl Iterator<Item = Output> {
    recorder.take_entries().into_iter().map(|entry| Output::Record(recorder.header().id.clone(), entry))
}
