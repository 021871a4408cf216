//! The control loop: the one task that owns the engine, and carries out what it says.

mod causes;
mod errands;
mod handle;
mod pulse;
mod setup;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use spotter_engine::{Caller, Controller, Entry, Freshness, Moment, Output, Ticket};
use spotter_link::Heartbeat;
use spotter_model::gym::{Answer, LastWorkout, Refusal, Reply, State, Status};
use spotter_model::{AthleteName, BootId};
use spotter_service::Supervisor;
use spotter_sim::Device;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::causes::Causes;
pub use self::errands::Errands;
use self::handle::Envelope;
pub use self::handle::{Ask, Handle};
use self::pulse::Pulse;
use crate::capture::Capture;
use crate::clock::Clock;
use crate::devices::Devices;
use crate::relay::Relay;
use crate::settings::Edit;
use crate::storage::{Outbox, Room, Scribe};

/// Long enough for a belt to run down from any speed, and inside the time that a service manager allows.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(25);

pub struct Control {
    engine: Controller,
    clock: Clock,
    devices: Devices,
    errands: Errands,
    capture: Option<Capture>,
    relay: watch::Receiver<Relay>,
    household: Vec<AthleteName>,
    scribe: Scribe,
    outbox: Arc<Outbox>,
    /// The outbox's newest recording of each athlete, for those who have not trained since the agent started.
    kept: Vec<LastWorkout>,
    asks: mpsc::Receiver<Envelope>,
    freshness: Freshness,
    /// Commands expire in real time, however fast a simulation runs.
    real_time: Clock,
    pulse: Pulse,
    heartbeats: watch::Sender<Heartbeat>,
    tickets: u64,
    /// Bounded by the engine, which answers each within seconds.
    askers: BTreeMap<Ticket, oneshot::Sender<(Reply, Heartbeat)>>,
    causes: Causes,
    supervisor: Supervisor,
    room: watch::Receiver<Room>,
    logged_state: State,
}

/// What the loop drives.
pub struct Parts {
    pub engine: Controller,
    pub devices: Devices,
    pub errands: Errands,
    pub scribe: Scribe,
    pub outbox: Arc<Outbox>,
    pub capture: Option<Capture>,
    pub supervisor: Supervisor,
    pub room: watch::Receiver<Room>,
    pub relay: watch::Receiver<Relay>,
    /// Those with a section in the settings.
    pub household: Vec<AthleteName>,
}

impl Control {
    pub fn new(boot: BootId, parts: Parts) -> (Self, Handle) {
        let Parts { engine, devices, errands, scribe, outbox, capture, supervisor, room, relay, household } = parts;
        let (mut freshness, real_time) = (Freshness::new(boot), Clock::real());
        let first = Heartbeat { number: freshness.next_heartbeat(real_time.now()), status: engine.status() };
        let heartbeats = watch::Sender::new(first);
        let (handle, asks) = Handle::new(heartbeats.subscribe());
        let control = Self {
            engine,
            clock: errands.adapter.clock.clone(),
            devices,
            errands,
            scribe,
            kept: outbox.latest(),
            outbox,
            capture,
            relay,
            household,
            asks,
            freshness,
            real_time,
            pulse: Pulse::new(),
            heartbeats,
            tickets: 0,
            askers: BTreeMap::new(),
            causes: Causes::default(),
            supervisor,
            room,
            logged_state: State::Idle,
        };
        (control, handle)
    }

    /// Returns after `shutdown`, with the machine stopped and the recording saved.
    pub async fn run(mut self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let mut deliveries = self.outbox.changes();
        let mut give_up_at: Option<Instant> = None;
        self.supervisor.ready();
        loop {
            // The pulse turns this loop at least once a second.
            self.supervisor.feed_watchdog();
            self.carry_out()?;
            if give_up_at.is_some_and(|at| self.engine.is_quiet() || Instant::now() >= at) {
                break;
            }
            tokio::select! {
                biased;
                Some(envelope) = self.asks.recv() => self.handle_ask(envelope),
                () = shutdown.cancelled(), if give_up_at.is_none() => {
                    give_up_at = Some(Instant::now() + SHUTDOWN_LIMIT);
                    self.engine.handle_shutdown(self.clock.now());
                }
                event = self.devices.next_event() => {
                    let (device, event) = event?;
                    if let Some((capture, role)) = self.capture.as_ref().zip(self.devices.role(device)) {
                        capture.note_event(role, &event, self.clock.now());
                    }
                    self.engine.handle_device(device, event, self.clock.now());
                }
                Some(finished) = self.errands.next() => {
                    let (ticket, finished) = finished?;
                    self.finish_errand(ticket, finished);
                }
                () = self.clock.sleep_until(self.engine.poll_timeout()) => self.engine.handle_timeout(self.clock.now()),
                Ok(()) = self.room.changed() => self.engine.handle_room(!self.room.borrow().is_full()),
                Ok(()) = deliveries.changed() => self.kept = self.outbox.latest(),
                () = tokio::time::sleep_until(self.pulse.next_look()) => {
                    let status = self.status();
                    if self.pulse.is_worth_sending(&status, &self.heartbeats.borrow().status) {
                        self.beat(status);
                    }
                    continue;
                }
            }
            self.pulse.note_activity();
        }
        if let Some(stop) =
            self.engine.status().stop.filter(|stop| stop.outcome.is_failure() && !self.engine.is_quiet())
        {
            tracing::error!("{stop}");
        }
        self.beat(self.status());
        let Self { scribe, capture, devices, .. } = self;
        let written = tokio::task::spawn_blocking(|| (scribe.finish(), capture.map(Capture::finish)));
        tokio::join!(written, devices.close()).0?;
        Ok(())
    }

    fn handle_ask(&mut self, Envelope { ask, reply_to }: Envelope) {
        self.tickets += 1;
        let (ticket, now) = (Ticket(self.tickets), self.clock.now());
        self.askers.insert(ticket, reply_to);
        match self.pass_on(ticket, ask, now) {
            Ok(None) => {}
            Ok(Some(done)) => self.reply(ticket, Ok(Answer::Done(done.into()))),
            Err(refusal) => self.reply(ticket, Err(refusal)),
        }
    }

    /// `None` when the reply comes later.
    fn pass_on(&mut self, ticket: Ticket, ask: Ask, now: Moment) -> Result<Option<&'static str>, Refusal> {
        match ask {
            Ask::Remote(request) => {
                self.causes.note_command(ticket, &request);
                self.freshness.check(&request, &self.engine.status(), self.real_time.now())?;
                self.engine.handle_command(ticket, &Caller::Remote(request.athlete), request.command, now);
            }
            Ask::Local(athlete, command) => self.engine.handle_command(ticket, &Caller::Local(athlete), command, now),
            Ask::Go => return Ok(self.engine.handle_go(now).map(|()| Some("The workout is running."))?),
            Ask::ConfirmRest => {
                return Ok(self.engine.handle_rest_confirmed(now).map(|()| Some("Rest is confirmed."))?);
            }
            Ask::CheckUnit => self.engine.handle_unit_check(ticket, now),
            Ask::SetUnits { target, reading } => self.errands.draft(ticket, Edit::Units { target, reading })?,
            Ask::Calibrate => self.engine.handle_calibrate(ticket, now),
            Ask::Claim { recording, athlete } => self.errands.claim(ticket, self.outbox.clone(), recording, athlete)?,
            Ask::SendToGarmin(which) => self.errands.send_to_garmin(ticket, self.outbox.clone(), which)?,
            Ask::Status => return Ok(Some("")),
        }
        Ok(None)
    }

    fn carry_out(&mut self) -> anyhow::Result<()> {
        while let Some(output) = self.engine.poll_output() {
            match output {
                Output::Write(write) => {
                    if let Some((capture, role)) = self.capture.as_ref().zip(self.devices.role(write.device())) {
                        capture.note_write(role, &write, self.clock.now());
                    }
                    let span = self.causes.span_of(&write, self.devices.role(write.device()));
                    self.devices.write(write, span);
                }
                Output::Errand(ticket, errand) => self.begin_errand(ticket, errand),
                Output::Connect(device) => self.devices.want(device, true),
                Output::Disconnect(device) => self.devices.want(device, false),
                Output::Record(id, entry) => self.scribe.record(id, self.marked(entry))?,
                Output::Remember(memory) => self.scribe.remember(memory)?,
                Output::Reply(ticket, reply) => self.reply(ticket, reply),
            }
        }
        self.causes.keep_only(|ticket| self.askers.contains_key(ticket));
        let state = self.engine.state();
        if std::mem::replace(&mut self.logged_state, state) != state {
            tracing::info!(%state, "the gym's state changed");
        }
        Ok(())
    }

    /// The engine cannot tell a simulation. Over real Bluetooth, only the machine's name gives one away.
    fn marked(&self, mut entry: Entry) -> Entry {
        if let Entry::Header(header) = &mut entry {
            let is_hosted = Device::ALL.iter().any(|device| header.machine.as_deref() == Some(device.name()));
            header.simulated = self.errands.simulated || is_hosted;
        }
        entry
    }

    fn reply(&mut self, ticket: Ticket, reply: Reply) {
        self.causes.note_reply(ticket, &reply);
        if let Some(asker) = self.askers.remove(&ticket) {
            asker.send((reply, self.beat(self.status()))).ok();
        }
    }

    fn beat(&mut self, status: Status) -> Heartbeat {
        let heartbeat = Heartbeat { number: self.freshness.next_heartbeat(self.real_time.now()), status };
        self.pulse.note_sent();
        self.heartbeats.send_replace(heartbeat.clone());
        heartbeat
    }

    fn status(&self) -> Status {
        let mut status = self.engine.status();
        if status.state != State::Idle {
            status.warnings.extend(self.devices.warnings());
        }
        status
            .warnings
            .extend(self.scribe.warning().into_iter().chain(self.room.borrow().warning()).chain(self.strangers()));
        for last in &mut status.last_workouts {
            last.upload = last.recording.as_ref().map(|id| self.outbox.upload(id));
            last.athlete = last.recording.as_ref().and_then(|id| self.outbox.owner(id)).or(last.athlete.take());
        }
        for earlier in &self.kept {
            if status.last_workouts.iter().all(|last| last.athlete != earlier.athlete) {
                status.last_workouts.push(earlier.clone());
            }
        }
        status
    }
}
