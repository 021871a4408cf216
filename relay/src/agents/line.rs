//! One agent as the relay knows it, across connections. No I/O: time is an argument, and output is polled.

mod far;
mod reports;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use spotter_link::{
    Athlete, CommandId, FromAgent, FromRelay, Goodbye, HEARTBEAT_PERIOD, Hello, PROTOCOL_VERSION, Welcome,
};
use spotter_model::gym::{Answer, Command, Echo, Request, State, Status};
use spotter_model::{BootId, RecordingId};
use tokio::sync::oneshot;

use self::far::Far;
use self::reports::Reports;
pub use self::reports::{STALE_AFTER, Sighting};
use super::{Answered, LastSeen, Live, Unanswered};

/// How long a stop is kept when the relay cannot tell which workout it was meant for.
const BLIND_STOP_LIFE: Duration = Duration::from_secs(60);
/// Commands awaiting an answer. Beyond this they are refused, all but a stop.
const MOST_PENDING: usize = 16;

type Waiter = oneshot::Sender<Result<Answered, Unanswered>>;

#[derive(Default)]
pub struct Line {
    connection: Option<Connection>,
    /// Never beside a connection.
    far: Option<Far>,
    /// The boot and number of the latest heartbeat, so that an older one from another relay counts for nothing.
    newest: Option<(BootId, u64)>,
    /// Of the latest connection.
    serial: Serial,
    /// What that connection is still to be told, once it has ended.
    goodbye: Option<Goodbye>,
    /// In the latest status, however old.
    workout: Option<LastSeen>,
    held_stop: Option<HeldStop>,
    commands: u64,
}

/// Tells one connection of an agent from the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serial(u64);

#[derive(Debug, PartialEq)]
pub enum Outgoing {
    Send(FromRelay),
    /// Nothing until then, unless the line changes.
    Wait(Instant),
    Close(Option<Goodbye>),
}

struct Connection {
    reports: Reports,
    athletes: Vec<Athlete>,
    welcomed: bool,
    heartbeat_due: Instant,
    pending: BTreeMap<CommandId, Pending>,
}

struct Pending {
    unsent: Option<Request>,
    is_stop: bool,
    waiters: Vec<Waiter>,
}

/// A stop that the agent has not answered.
struct HeldStop {
    request: Request,
    /// The answer to this command, or to a later stop, settles it.
    id: CommandId,
    workout: Option<LastSeen>,
    asked_at: Instant,
    /// While another relay may yet answer it.
    forwarded_until: Option<Instant>,
}

impl Line {
    /// Replaces any older connection.
    pub fn handle_hello(&mut self, hello: Hello, athletes: Vec<Athlete>, now: Instant) -> Serial {
        if self.held_stop.take_if(|held| !held.applies_to(&hello.heartbeat.status, now)).is_some() {
            tracing::info!("a kept stop is dropped, since what it was for is over");
        }
        let held = self.held_stop.take();
        self.workout = LastSeen::of(&hello.heartbeat.status);
        let mut connection = Connection {
            reports: Reports::new(hello.boot, hello.software_version, hello.heartbeat, now),
            athletes,
            welcomed: false,
            heartbeat_due: now + HEARTBEAT_PERIOD,
            pending: BTreeMap::new(),
        };
        if let Some(held) = held {
            let id = connection.queue_stop(self.next_id(), held.request.clone(), None);
            self.held_stop = Some(HeldStop { id, workout: self.workout.clone(), ..held });
        }
        (self.connection, self.goodbye, self.serial) = (Some(connection), None, Serial(self.serial.0 + 1));
        self.far = None;
        self.remember();
        self.serial
    }

    pub fn handle_message(&mut self, serial: Serial, message: FromAgent, now: Instant) {
        let Some(connection) = self.connection.as_mut().filter(|_| serial == self.serial) else { return };
        match message {
            FromAgent::Hello(_) => {}
            FromAgent::Heartbeat(heartbeat) => connection.reports.apply(heartbeat, now),
            FromAgent::Reply { id, reply, heartbeat } => {
                let answered = Answered { reply, status: heartbeat.status.clone() };
                // Before anyone is answered, so that their next command echoes what this one did.
                connection.reports.apply(heartbeat, now);
                self.held_stop.take_if(|held| held.id <= id && matches!(answered.reply, Ok(Answer::Stop(_))));
                for waiter in connection.pending.remove(&id).into_iter().flat_map(|pending| pending.waiters) {
                    let _ = waiter.send(Ok(answered.clone()));
                }
            }
        }
        self.remember();
    }

    pub fn handle_request(&mut self, request: Request, waiter: Waiter, now: Instant) -> Result<(), Unanswered> {
        let id = self.next_id();
        if let Some(connection) = &mut self.connection {
            connection.forget_abandoned();
        }
        if request.command == Command::Stop {
            // Sent even when the status is stale: the connection may only be slow.
            let queued = self.connection.as_mut().map(|open| open.queue_stop(id, request.clone(), Some(waiter)));
            let (id, workout) = (queued.unwrap_or(id), self.workout.clone());
            self.held_stop = Some(HeldStop { request, id, workout, asked_at: now, forwarded_until: None });
            return queued.map(drop).ok_or(Unanswered::Offline);
        }
        let connection =
            self.connection.as_mut().filter(|open| open.reports.is_fresh(now)).ok_or(Unanswered::Offline)?;
        if connection.pending.len() >= MOST_PENDING {
            return Err(Unanswered::Congested);
        }
        connection.pending.insert(id, Pending { unsent: Some(request), is_stop: false, waiters: vec![waiter] });
        Ok(())
    }

    pub fn handle_athletes(&mut self, serial: Serial, athletes: Vec<Athlete>) {
        if let Some(connection) = self.connection.as_mut().filter(|_| serial == self.serial) {
            connection.welcomed &= connection.athletes == athletes;
            connection.athletes = athletes;
        }
    }

    /// Whoever waits on that connection gets no answer.
    pub fn handle_end(&mut self, serial: Serial, goodbye: Option<Goodbye>) {
        if serial == self.serial && self.connection.take().is_some() {
            self.goodbye = goodbye;
        }
    }

    pub fn poll_outgoing(&mut self, serial: Serial, now: Instant) -> Outgoing {
        match &mut self.connection {
            _ if serial != self.serial => Outgoing::Close(Some(Goodbye::Replaced)),
            None => Outgoing::Close(self.goodbye),
            Some(connection) => connection.poll(now),
        }
    }

    pub fn is_open(&self, serial: Serial) -> bool {
        serial == self.serial && self.connection.is_some()
    }

    /// Whether someone is waiting to hear how a stop went.
    pub fn stop_is_awaited(&self) -> bool {
        let mut pending = self.connection.iter().flat_map(|connection| connection.pending.values());
        pending.any(|pending| pending.is_stop && pending.waiters.iter().any(|waiter| !waiter.is_closed()))
    }

    pub fn live(&self, now: Instant) -> Option<Live> {
        Some(self.reports().filter(|reports| reports.is_fresh(now))?.live(now))
    }

    pub fn last_seen(&self) -> Option<LastSeen> {
        self.workout.clone()
    }

    pub fn echo(&self, arrived: Instant, now: Instant) -> Option<Echo> {
        self.reports().filter(|reports| reports.is_fresh(now))?.echo_at(arrived)
    }

    fn reports(&self) -> Option<&Reports> {
        self.connection.as_ref().map(|open| &open.reports).or(self.far.as_ref().map(|far| &far.reports))
    }

    /// Keeps what outlasts a connection.
    fn remember(&mut self) {
        if let Some(Reports { boot, heartbeat, .. }) = self.reports() {
            (self.workout, self.newest) = (LastSeen::of(&heartbeat.status), Some((boot.clone(), heartbeat.number)));
        }
    }

    fn next_id(&mut self) -> CommandId {
        self.commands += 1;
        CommandId(self.commands)
    }
}

impl Connection {
    /// Cancels the commands that have not left, so the stop is the next to go. Returns the id that will answer it.
    fn queue_stop(&mut self, id: CommandId, request: Request, waiter: Option<Waiter>) -> CommandId {
        let overtaken = self.pending.extract_if(.., |_, pending| !pending.is_stop && pending.unsent.is_some());
        for waiter in overtaken.flat_map(|(_, pending)| pending.waiters) {
            let _ = waiter.send(Err(Unanswered::Overtaken));
        }
        // In a flood of stops, a new one shares the answer of the latest, provided that nothing was sent in between.
        let crowded = self.pending.len() >= MOST_PENDING;
        let latest = self.pending.last_key_value();
        let shared = latest.filter(|(_, latest)| latest.is_stop && (crowded || latest.unsent.is_some()));
        let id = shared.map_or(id, |(latest, _)| *latest);
        let new = Pending { unsent: Some(request), is_stop: true, waiters: vec![] };
        self.pending.entry(id).or_insert(new).waiters.extend(waiter);
        id
    }

    /// A command whose caller has given up is not sent late. A stop is.
    fn forget_abandoned(&mut self) {
        self.pending.retain(|_, pending| {
            pending.waiters.retain(|waiter| !waiter.is_closed());
            !pending.waiters.is_empty() || pending.is_stop && pending.unsent.is_some()
        });
    }

    fn poll(&mut self, now: Instant) -> Outgoing {
        self.forget_abandoned();
        if !std::mem::replace(&mut self.welcomed, true) {
            let welcome = Welcome { protocol_version: PROTOCOL_VERSION, athletes: self.athletes.clone() };
            return Outgoing::Send(FromRelay::Welcome(welcome));
        }
        if let Some((id, request)) =
            self.pending.iter_mut().find_map(|(id, pending)| Some((*id, pending.unsent.take()?)))
        {
            return Outgoing::Send(FromRelay::Command { id, request: Ok(request) });
        }
        if now < self.heartbeat_due {
            return Outgoing::Wait(self.heartbeat_due);
        }
        self.heartbeat_due = now + HEARTBEAT_PERIOD;
        Outgoing::Send(FromRelay::Heartbeat)
    }
}

impl HeldStop {
    fn came_during(&self, status: &Status, now: Instant) -> bool {
        status.workout.as_ref().is_some_and(|it| Duration::from_secs(it.elapsed_secs.into()) > now - self.asked_at)
    }

    fn applies_to(&self, status: &Status, now: Instant) -> bool {
        match &self.workout {
            Some(meant) => recording(status) == Some(&meant.recording),
            None => status.state != State::Idle && now - self.asked_at <= BLIND_STOP_LIFE,
        }
    }
}

impl LastSeen {
    fn of(status: &Status) -> Option<Self> {
        let workout = status.workout.as_ref()?;
        Some(Self { recording: workout.recording.clone(), athlete: workout.athlete.clone() })
    }
}

fn recording(status: &Status) -> Option<&RecordingId> {
    status.workout.as_ref().map(|workout| &workout.recording)
}

#[cfg(test)]
mod tests;
