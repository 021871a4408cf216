//! A report of chest pain or dizziness. It stops the athlete's workout first, as `stop_workout` would, and only then
//! is the report checked, counted and written.

use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;
use serde_json::{Map, Value};
use spotter_coach::RedFlag;
use spotter_model::gym::State;

use super::access::{enrolled, owns};
use super::stop;
use crate::directory::Agent;
use crate::tools::{Call, Failure, Json, Outcome, given, same_name};

pub const SEEK_CARE: &str = "Chest pain or dizziness: stop exercising and seek medical care now.";
/// How long the answer waits for the write, which goes on without it. Less when someone must reach the safety key.
const WRITE_WAIT: Duration = Duration::from_secs(10);
const WRITE_WAIT_AFTER_FAILED_STOP: Duration = Duration::from_secs(1);

/// What became of one agent.
struct Note {
    text: String,
    /// The outcome of a stop that failed.
    failure: Option<String>,
}

/// Reads only the flags, however they are written, so that no slip elsewhere can hide them.
pub fn names_urgent_flag(arguments: &Map<String, Value>) -> bool {
    let flags = named(arguments, "redFlags").map(Value::to_string).collect::<Vec<_>>().join(",").replace(' ', "");
    let mut words = flags.split([',', '"', '\\', '[', ']']);
    words.any(|word| RedFlag::ALL.iter().any(|flag| flag.is_urgent() && same_name(flag.as_str(), word)))
}

/// Only a good date before today says that it is over.
pub fn is_for_today(call: &Call, arguments: &Map<String, Value>) -> bool {
    let today = call.caller.athlete.zone().0.to_datetime(Timestamp::now()).date();
    !named(arguments, "date").filter_map(|date| given::date("date", date.as_str()?).ok()).any(|date| date < today)
}

/// `write` is the tool's own work, and answers with `notes`.
pub async fn stop_then(call: &Call, write: impl Future<Output = Outcome<Json>> + Send + 'static) -> Outcome<Json> {
    let stops = join_all(enrolled(call, &call.directory).into_iter().map(|agent| stop_own(call, agent))).await;
    let mut notes: Vec<Note> = stops.into_iter().flatten().collect();
    notes.sort_by_key(|note| note.failure.is_none());
    let failed = notes.first().and_then(|note| note.failure.clone());
    let wait = if failed.is_some() { WRITE_WAIT_AFTER_FAILED_STOP } else { WRITE_WAIT };
    let written = match tokio::time::timeout(wait, tokio::spawn(write)).await {
        Ok(finished) => finished.unwrap_or_else(|_| Err(Failure::internal())),
        Err(_) => Err(Failure::new("timed_out", "the database is slow; send the report again, which is harmless")),
    };
    let texts = notes.iter().map(|note| note.text.as_str());
    let said = texts.clone().chain([SEEK_CARE]).collect::<Vec<_>>().join(" ");
    match (failed, written) {
        (None, Ok(answer)) => {
            let mut answer = answer.parse()?;
            if let Some(notes) = answer["notes"].as_array_mut() {
                notes.splice(..0, texts.map(Value::from));
            }
            Json::of(&answer)
        }
        (None, Err(Failure { code, text })) => {
            let cause = text.strip_prefix(&format!("{code}: ")).unwrap_or(&text);
            Err(Failure::new(&code, format!("{said} The report is not saved: {cause}")))
        }
        (Some(code), written) => {
            let saved = written.map_or_else(|failure| format!("not saved: {}", failure.text), |_| "saved".into());
            Err(Failure { code, text: format!("{said} The report is {saved}") })
        }
    }
}

async fn stop_own(call: &Call, agent: &Agent) -> Option<Note> {
    let (name, agents) = (&agent.name, &call.relay.agents);
    let note = |text| Some(Note { text, failure: None });
    let Some(workout) = agents.last_seen(&agent.id) else {
        if agents.live(&agent.id).is_some_and(|live| live.status.state == State::Idle) {
            return None;
        }
        // It may have been started at the machine since. Where it can be nobody else's, a stop is left waiting.
        if agent.athletes.len() == 1 {
            let report = stop::stop(call, agent).await.1;
            if !report.outcome.is_failure() {
                return note(format!("{name} was told to stop ({report})."));
            }
        }
        return note(format!("The relay cannot tell whether {name} has a workout on. If so, use the safety key."));
    };
    if !owns(call, agent, workout.athlete.as_ref()) {
        let unclaimed = format!("{name} has a workout in nobody's name. If it is this athlete's, call stop_workout.");
        return note(unclaimed).filter(|_| workout.athlete.is_none());
    }
    match stop::stop(call, agent).await.1 {
        report if report.outcome.is_failure() => {
            Some(Note { text: format!("{report}."), failure: Some(report.outcome.to_string()) })
        }
        report => note(format!("The workout on {name} was told to stop ({report}).")),
    }
}

fn named<'a>(arguments: &'a Map<String, Value>, name: &'a str) -> impl Iterator<Item = &'a Value> {
    arguments.iter().filter(move |(spelling, _)| same_name(spelling, name)).map(|(_, value)| value)
}
