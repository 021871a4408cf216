//! The one way in which anything reaches an agent. It knows no transport: those are in `link`.

mod across;
mod line;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use spotter_model::gym::{Command, Echo, Reply, Request, Status};
use spotter_model::{AgentId, AthleteName, RecordingId};
use tokio::sync::{oneshot, watch};

pub use self::across::Across;
use self::line::Line;
pub use self::line::{Outgoing, STALE_AFTER, Serial, Sighting};
use crate::lock::lock;

/// A little over what the agent allows itself: 2.4 s for a stop, 3 s for a target and 15 s for a start or a scan.
pub const STOP_DEADLINE: Duration = Duration::from_millis(2750);

const TARGET_DEADLINE: Duration = Duration::from_secs(4);

const SLOW_DEADLINE: Duration = Duration::from_secs(17);

/// In a cluster, those of every relay.
pub struct Agents {
    pub across: Option<Across>,
    /// One for each agent that has connected, been watched or been told to stop since the relay started.
    lines: Mutex<HashMap<AgentId, Arc<SharedLine>>>,
}

/// An agent that is online.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Live {
    pub status: Status,
    /// Since that status arrived.
    pub age: Duration,
    pub software_version: String,
}

/// The workout in an agent's latest status, however old that is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastSeen {
    pub recording: RecordingId,
    pub athlete: Option<AthleteName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub reply: Reply,
    /// The agent after the command.
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unanswered {
    /// Not sent.
    Offline,
    /// Not sent: too many commands are waiting for this agent.
    Congested,
    /// Not sent: a stop came first.
    Overtaken,
    /// Not sent: this relay does not have the agent, and cannot reach the others.
    CutOff,
    /// The deadline passed or the connection ended. The agent may have acted.
    NoAnswer,
}

#[derive(Default)]
pub struct SharedLine {
    pub line: Mutex<Line>,
    pub changed: watch::Sender<()>,
}

impl Agents {
    pub fn new(across: Option<Across>) -> Self {
        Self { across, lines: Mutex::default() }
    }

    /// `None` while the agent is offline, or its status is stale.
    pub fn live(&self, agent: &AgentId) -> Option<Live> {
        lock(&self.find(agent)?.line).live(Instant::now())
    }

    pub fn last_seen(&self, agent: &AgentId) -> Option<LastSeen> {
        lock(&self.find(agent)?.line).last_seen()
    }

    /// What a command must echo, for a request that arrived at `arrived`.
    pub fn echo(&self, agent: &AgentId, arrived: Instant) -> Option<Echo> {
        lock(&self.find(agent)?.line).echo(arrived, Instant::now())
    }

    /// A stop that gets no answer is also kept for the agent's return.
    pub async fn send(&self, agent: &AgentId, request: Request) -> Result<Answered, Unanswered> {
        let line = self.line(agent);
        match &self.across {
            Some(across) => across.send(agent, &line, request).await,
            None => line.ask(request).await,
        }
    }

    /// Wakes on every report from the agent, and when it comes or goes.
    pub fn changes(&self, agent: &AgentId) -> watch::Receiver<()> {
        self.line(agent).changed.subscribe()
    }

    /// Waits for as long as it takes.
    pub async fn online(&self, agent: &AgentId) {
        let _ = self.changes(agent).wait_for(|()| self.live(agent).is_some()).await;
    }

    /// For an agent that is gone, with the status that it last sent.
    pub fn forget(&self, agent: &AgentId) {
        lock(&self.lines).remove(agent);
    }

    fn find(&self, agent: &AgentId) -> Option<Arc<SharedLine>> {
        lock(&self.lines).get(agent).cloned()
    }

    pub fn line(&self, agent: &AgentId) -> Arc<SharedLine> {
        lock(&self.lines).entry(agent.clone()).or_default().clone()
    }
}

pub fn deadline(command: &Command) -> Duration {
    match command {
        Command::Stop => STOP_DEADLINE,
        Command::Start(_) | Command::ListDevices { scan: true } | Command::Pair { .. } => SLOW_DEADLINE,
        _ => TARGET_DEADLINE,
    }
}

impl SharedLine {
    /// Over this relay's own connection. The request is queued at once, before the answer is awaited.
    fn ask(&self, request: Request) -> impl Future<Output = Result<Answered, Unanswered>> + use<> {
        let ((waiter, answer), limit) = (oneshot::channel(), deadline(&request.command));
        let queued = self.update(|line| line.handle_request(request, waiter, Instant::now()));
        async move {
            queued?;
            tokio::time::timeout(limit, answer).await.ok().and_then(Result::ok).unwrap_or(Err(Unanswered::NoAnswer))
        }
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Line) -> T) -> T {
        let result = change(&mut lock(&self.line));
        self.changed.send_replace(());
        result
    }
}
