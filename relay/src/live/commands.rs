//! What a client asks. Each command is a tool, and runs on a task of its own, so none waits for another.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use spotter_model::gym::Refusal;
use tokio::sync::{Semaphore, mpsc};

use super::admission::Watcher;
use crate::agents::STALE_AFTER;
use crate::relay::REFRESH_LIMIT;
use crate::tools::{self, Call, Tool};

/// A message's type, its tool, and that tool's `action`.
const COMMANDS: &[(&str, &str, Option<&str>)] = &[
    ("stop", "stop_workout", None),
    ("start", "start_workout", None),
    ("pause", "adjust_workout", Some("pause")),
    ("resume", "adjust_workout", Some("resume")),
    ("skip", "adjust_workout", Some("skip")),
    ("plan", "get_plan", None),
    ("workouts", "list_workouts", None),
];
/// Unanswered on one socket. A further stop waits for one of these, which takes under 3 s.
const MOST_STOPS: usize = 64;
/// Unanswered on one socket. Further ones are refused.
const MOST_OTHERS: usize = 8;

type Reply = Result<Value, Refusal>;

pub struct Commands {
    watcher: Watcher,
    /// The zero of `seen_ms`.
    started: Instant,
    outbox: mpsc::Sender<Value>,
    stops: Arc<Semaphore>,
    others: Arc<Semaphore>,
}

impl Commands {
    pub fn new(watcher: Watcher, started: Instant, outbox: mpsc::Sender<Value>) -> Self {
        let [stops, others] = [MOST_STOPS, MOST_OTHERS].map(|most| Arc::new(Semaphore::new(most)));
        Self { watcher, started, outbox, stops, others }
    }

    /// Returns once the command is on its way.
    pub async fn handle(&self, message: &[u8]) {
        let mut fields: Map<String, Value> = serde_json::from_slice(message).unwrap_or_default();
        if message.trim_ascii().eq_ignore_ascii_case(b"stop") {
            fields.insert("type".into(), "stop".into());
        }
        let id = fields.remove("id").unwrap_or_default();
        if let Err(refusal) = self.launch(id.clone(), fields).await {
            answer(&self.outbox, id, Err(refusal));
        }
    }

    async fn launch(&self, id: Value, mut fields: Map<String, Value>) -> Result<(), Refusal> {
        let tool = take_tool(&mut fields)?;
        // Made here, in the order of arrival, so that the agent drops a command that a later stop overtakes.
        let call = self.watcher.call().ok_or_else(revoked)?;
        let seen = fields.remove("seen_ms").and_then(|seen| seen.as_u64()).map(Duration::from_millis);
        let place = match tool.meter {
            None => self.stops.clone().acquire_owned().await.ok(),
            Some(_) if seen.is_some_and(|seen| self.started.elapsed().saturating_sub(seen) > STALE_AFTER) => {
                return Err(Refusal::new("stale_command", "it was held up on its way, and nothing was done"));
            }
            Some(_) => self.others.clone().try_acquire_owned().ok(),
        };
        let place = place.ok_or_else(|| Refusal::new("rate_limited", "too many commands await their answers"))?;
        let (watcher, outbox) = (self.watcher.clone(), self.outbox.clone());
        // It outlasts the socket, so hanging up cancels no stop.
        tokio::spawn(async move { (answer(&outbox, id, run(&watcher, tool, call, fields).await), place) });
        Ok(())
    }
}

/// Leaves the tool's arguments.
fn take_tool(fields: &mut Map<String, Value>) -> Result<&'static Tool, Refusal> {
    let unknown = || {
        let types = COMMANDS.iter().map(|(kind, ..)| *kind).collect::<Vec<_>>().join(", ");
        Refusal::new("bad_message", format!("send a JSON object whose `type` is one of {types}"))
    };
    let kind = fields.remove("type").unwrap_or_default();
    let is_named = |name: &str| kind.as_str().is_some_and(|kind| kind.trim().eq_ignore_ascii_case(name));
    let (_, tool, action) = COMMANDS.iter().find(|(name, ..)| is_named(name)).ok_or_else(unknown)?;
    fields.extend(action.map(|action| ("action".into(), action.into())));
    tools::find(tool).ok_or_else(unknown)
}

async fn run(watcher: &Watcher, tool: &Tool, call: Call, arguments: Map<String, Value>) -> Reply {
    let mut _permit = None;
    if let Some(meter) = tool.meter {
        let outage = |_| Refusal::new("storage_unavailable", "the relay cannot use its database; a stop still works");
        watcher.shared.fresh_directory(REFRESH_LIMIT).await.map_err(outage)?;
        watcher.call().ok_or_else(revoked)?;
        let permit = watcher.shared.limiter.admit(&call.caller.token, meter, Instant::now());
        let exceeded = permit.inspect_err(|_| call.log_refusal("rate_limited"));
        _permit = Some(exceeded.map_err(|exceeded| Refusal::new("rate_limited", exceeded.to_string()))?);
    }
    tool.call(call, arguments).await.map_err(|failure| {
        let message = failure.text.strip_prefix(&format!("{}: ", failure.code)).unwrap_or(&failure.text);
        Refusal::new(&failure.code, message)
    })
}

/// A client that does not read loses its answers, and holds up nothing.
fn answer(outbox: &mpsc::Sender<Value>, id: Value, reply: Reply) {
    let _ = outbox.try_send(match reply {
        Ok(result) => json!({"type": "answer", "id": id, "result": result}),
        Err(refusal) => json!({"type": "answer", "id": id, "error": refusal}),
    });
}

fn revoked() -> Refusal {
    Refusal::new("invalid_token", "the token is revoked or expired, and nothing was sent")
}
