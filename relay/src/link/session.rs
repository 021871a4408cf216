//! Runs a [`Line`](super::Line) over any pair of message streams.

use std::sync::Arc;
use std::time::Instant;

use futures_util::stream::{self, BoxStream, StreamExt};
use spotter_link::{Athlete, Digest, FromAgent, FromRelay, Goodbye, Hello, OLDEST_PROTOCOL_VERSION, SILENCE_LIMIT};
use spotter_model::AgentId;
use tokio::sync::watch;
use tokio::time::{sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::agents::{Outgoing, Serial, SharedLine};
use crate::directory::Directory;
use crate::lock::lock;
use crate::relay::Shared;

/// `None` stands for a message that could not be read, which still shows that the agent is there.
pub type Incoming = BoxStream<'static, Option<FromAgent>>;

/// Takes over from the agent's hello, and returns what to send it. The session is over when that stream ends.
pub fn open(
    shared: &Shared,
    credential: Digest,
    hello: Hello,
    incoming: Incoming,
    shutdown: CancellationToken,
) -> BoxStream<'static, FromRelay> {
    let mut directory = shared.watch_directory();
    let Some((agent, athletes)) = look_up(&mut directory, &credential) else { return only(Goodbye::Revoked) };
    if hello.protocol_version < OLDEST_PROTOCOL_VERSION {
        tracing::warn!(%agent, protocol = hello.protocol_version, "turned away an agent that is too old");
        return only(Goodbye::TooOld);
    }
    tracing::info!(%agent, version = ?hello.software_version, "agent connected");
    let line = shared.agents.line(&agent);
    let serial = line.update(|line| line.handle_hello(hello, athletes, Instant::now()));
    if let Some(across) = shared.agents.across.clone() {
        tokio::spawn(across.announce(agent.clone(), line.clone(), serial));
    }
    let session = Arc::new(Session { agent, line, serial });
    tokio::spawn(session.clone().listen(incoming, credential, directory, shutdown));
    session.outgoing()
}

struct Session {
    agent: AgentId,
    line: Arc<SharedLine>,
    serial: Serial,
}

impl Session {
    async fn listen(
        self: Arc<Self>,
        mut incoming: Incoming,
        credential: Digest,
        mut directory: watch::Receiver<Arc<Directory>>,
        shutdown: CancellationToken,
    ) {
        let mut heard_at = Instant::now();
        let (goodbye, why) = loop {
            if !lock(&self.line.line).is_open(self.serial) {
                break (None, "a newer connection took over");
            }
            if shutdown.is_cancelled() && !lock(&self.line.line).stop_is_awaited() {
                break (Some(Goodbye::ShuttingDown), "the relay is shutting down");
            }
            tokio::select! {
                message = timeout_at((heard_at + SILENCE_LIMIT).into(), incoming.next()) => match message {
                    Err(_) => break (None, "it fell silent"),
                    Ok(None) => break (None, "the connection closed"),
                    Ok(Some(message)) => {
                        heard_at = Instant::now();
                        if let Some(message) = message {
                            self.line.update(|line| line.handle_message(self.serial, message, heard_at));
                        }
                    }
                },
                Ok(()) = directory.changed() => match look_up(&mut directory, &credential) {
                    Some((_, athletes)) => self.line.update(|line| line.handle_athletes(self.serial, athletes)),
                    None => break (Some(Goodbye::Revoked), "its credential was revoked"),
                },
                () = shutdown.cancelled(), if !shutdown.is_cancelled() => {}
            }
        };
        self.line.update(|line| line.handle_end(self.serial, goodbye));
        tracing::info!(agent = %self.agent, why, "agent disconnected");
    }

    /// Nothing is queued here: a message is chosen only when the transport can take it, so a stop can overtake.
    fn outgoing(self: Arc<Self>) -> BoxStream<'static, FromRelay> {
        let changed = self.line.changed.subscribe();
        let next = |state: Option<(Arc<Self>, watch::Receiver<()>)>| async move {
            let (session, mut changed) = state?;
            loop {
                let outgoing = lock(&session.line.line).poll_outgoing(session.serial, Instant::now());
                match outgoing {
                    Outgoing::Send(message) => return Some((message, Some((session, changed)))),
                    Outgoing::Close(goodbye) => return Some((FromRelay::Goodbye(goodbye?), None)),
                    Outgoing::Wait(until) => tokio::select! {
                        _ = changed.changed() => {}
                        () = sleep_until(until.into()) => {}
                    },
                }
            }
        };
        stream::unfold(Some((self, changed)), next).boxed()
    }
}

fn look_up(directory: &mut watch::Receiver<Arc<Directory>>, credential: &Digest) -> Option<(AgentId, Vec<Athlete>)> {
    let directory = directory.borrow_and_update().clone();
    let agent = directory.agent_with(credential)?;
    let athletes = directory.athletes_of(agent);
    let mut athletes: Vec<Athlete> =
        athletes.map(|one| Athlete { name: one.name.clone(), thresholds: one.thresholds }).collect();
    athletes.sort_by(|a, b| a.name.cmp(&b.name));
    Some((agent.id.clone(), athletes))
}

fn only(goodbye: Goodbye) -> BoxStream<'static, FromRelay> {
    stream::iter([FromRelay::Goodbye(goodbye)]).boxed()
}
