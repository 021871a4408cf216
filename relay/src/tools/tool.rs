//! One tool, and the wrapper round every call to it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use spotter_model::words;
use spotter_service::traces;
use tokio_util::task::AbortOnDropHandle;
use tracing::field::Empty;
use tracing::{Instrument, info_span};

use super::failure::OVERTAKEN;
use super::gym::alarm;
use super::{Call, Failure, Json, Outcome, arguments, schema};
use crate::auth::Meter;
use crate::store::MOST_TRIES;
use crate::{Scope, Scopes};

/// From the request's arrival. Clients are promised an answer within 25 s.
const DEADLINE: Duration = Duration::from_secs(24);
/// As compact JSON.
pub const MAX_ANSWER_BYTES: usize = 40_000;
const MAX_FAILURE_CHARS: usize = 2000;

type Run = dyn Fn(Call, Map<String, Value>) -> BoxFuture<'static, Outcome<Json>> + Send + Sync;

pub struct Tool {
    pub group: Group,
    pub name: &'static str,
    pub title: &'static str,
    pub description: String,
    pub effect: Effect,
    pub scope: Scope,
    /// A further scope that some arguments need. The tool checks it itself.
    scope_of_part: fn(&Value) -> Option<Scope>,
    /// `None` is never limited, and is accepted without the database.
    pub meter: Option<Meter>,
    /// It reads from beyond the relay and the athlete's gym.
    pub is_open_world: bool,
    /// A client that runs MCP Apps draws its answer with the chart page.
    pub is_drawn: bool,
    pub input: Arc<Map<String, Value>>,
    /// Made when wanted, since together they would hold several megabytes.
    pub output: fn() -> Map<String, Value>,
    /// Whether its arguments can report symptoms that stop a workout.
    takes_red_flags: bool,
    /// Whether the `erase` scope opens it too. It must then check for itself what that allows.
    erases: bool,
    run: Arc<Run>,
}

words! {
    pub enum Group {
        Gym = "gym",
        History = "history",
        Analysis = "analysis",
        Journal = "journal",
        Coach = "coach",
        Account = "account",
    }
}

/// What a tool does to the world. Its scope and its annotations both follow from this, so they cannot disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Not marked destructive, since a client would then ask before stopping. What was recorded is kept.
    Stops,
    Arms,
    Adjusts,
    Writes,
}

impl Tool {
    pub(super) fn new<Arguments, Answer, Work>(
        group: Group,
        name: &'static str,
        title: &'static str,
        effect: Effect,
        function: fn(Call, Arguments) -> Work,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema + Send + 'static,
        Answer: Serialize + JsonSchema + 'static,
        Work: Future<Output = Outcome<Answer>> + Send + 'static,
    {
        let mut input = schema::of_input::<Arguments>();
        let description = input.shift_remove("description").and_then(|text| text.as_str().map(String::from));
        let input = Arc::new(input);
        let shape = input.clone();
        let run = move |call: Call, given: Map<String, Value>| -> BoxFuture<'static, Outcome<Json>> {
            let shape = shape.clone();
            Box::pin(async move {
                let mut tries = 1..MOST_TRIES;
                loop {
                    let arguments = match effect {
                        Effect::Stops => arguments::decode_what_fits(given.clone(), &shape)?,
                        _ => arguments::decode(given.clone(), &shape)?,
                    };
                    match function(call.clone(), arguments).await {
                        Err(failure) if failure.code == OVERTAKEN && tries.next().is_some() => {}
                        outcome => return Json::of(&outcome?),
                    }
                }
            })
        };
        Self {
            description: description.unwrap_or_default(),
            meter: (effect != Effect::Stops).then_some(Meter::Calls),
            output: schema::of_output::<Answer>,
            scope: effect.scope(),
            scope_of_part: |_| None,
            is_open_world: false,
            is_drawn: false,
            takes_red_flags: false,
            erases: false,
            run: Arc::new(run),
            group,
            name,
            title,
            effect,
            input,
        }
    }

    pub(super) fn metered(self, meter: Meter) -> Self {
        Self { meter: Some(meter), ..self }
    }

    /// For a read that shows more than `read` allows.
    pub(super) fn needing(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub(super) fn partly_needing(self, scope_of_part: fn(&Value) -> Option<Scope>) -> Self {
        Self { scope_of_part, ..self }
    }

    pub(super) fn drawn(self) -> Self {
        Self { is_drawn: true, ..self }
    }

    pub(super) fn taking_red_flags(self) -> Self {
        Self { takes_red_flags: true, ..self }
    }

    pub(super) fn erasing(self) -> Self {
        Self { erases: true, ..self }
    }

    /// The scope that a caller who holds these needs.
    fn scope_for(&self, held: Scopes) -> Scope {
        if self.erases && held.has(Scope::Erase) { Scope::Erase } else { self.scope }
    }

    /// The scope that a call would be refused for.
    pub fn scope_lacking(&self, held: Scopes, arguments: &Value) -> Option<Scope> {
        [Some(self.scope_for(held)), (self.scope_of_part)(arguments)].into_iter().flatten().find(|it| !held.has(*it))
    }

    /// Whether this call may have to stop a machine before it does its own work.
    pub fn is_alarm(&self, arguments: &Map<String, Value>) -> bool {
        self.takes_red_flags && alarm::names_urgent_flag(arguments)
    }

    pub(super) fn open_world(self) -> Self {
        Self { is_open_world: true, ..self }
    }

    /// `groups` is a comma list, such as `gym,history`.
    pub fn is_listed(&self, groups: Option<&str>) -> bool {
        let Some(groups) = groups.filter(|groups| !groups.is_empty() && self.effect != Effect::Stops) else {
            return true;
        };
        groups.split(',').any(|group| group.trim().eq_ignore_ascii_case(self.group.as_str()))
    }

    /// Scope, deadline, panic, size and audit. The rate limit comes before this, where it can still be an HTTP 429.
    pub async fn call(&self, call: Call, arguments: Map<String, Value>) -> Outcome<Value> {
        self.call_as(self.name, call, arguments).await?.parse()
    }

    /// The same, with the answer as text, and under this name in the audit log.
    pub async fn call_as(&self, name: &'static str, call: Call, arguments: Map<String, Value>) -> Outcome<Json> {
        let must_stop = self.is_alarm(&arguments) && alarm::is_for_today(&call, &arguments);
        let scope = self.scope_for(call.caller.scopes);
        let work = Self::guarded((self.name, self.effect, scope, self.run.clone()), call.clone(), arguments);
        let span = info_span!("tool", otel.name = format!("tools/call {name}"), otel.kind = "server", outcome = Empty);
        let span = traces::continuing(call.arrival.trace.as_ref(), span);
        let work = work.instrument(span.clone());
        let mut outcome =
            if must_stop { alarm::stop_then(&call, work).instrument(span.clone()).await } else { work.await };
        if let Err(failure) = &mut outcome {
            if let Some((end, _)) = failure.text.char_indices().nth(MAX_FAILURE_CHARS) {
                failure.text.replace_range(end.., "…");
            }
            failure.code = spotter_model::text::printable(&spotter_model::text::excerpt(&failure.code)).into();
            call.log_refusal(&failure.code);
        }
        let code = outcome.as_ref().map_or_else(|failure| &*failure.code, |_| "ok");
        span.record("outcome", code);
        call.relay.metrics.note_call(name, code, call.arrival.at.elapsed());
        call.audit(name, code);
        outcome
    }

    /// It owns what it needs, so that it can outlast the answer.
    async fn guarded(
        (name, effect, scope, run): (&'static str, Effect, Scope, Arc<Run>),
        call: Call,
        arguments: Map<String, Value>,
    ) -> Outcome<Json> {
        let _permit = call.vet().await?;
        call.require(scope, name)?;
        let work = AbortOnDropHandle::new(tokio::spawn(run(call.clone(), arguments).in_current_span()));
        let answer = match tokio::time::timeout_at((call.arrival.at + DEADLINE).into(), work).await {
            Ok(Ok(outcome)) => outcome?,
            Ok(Err(_)) if effect == Effect::Stops => return Err(super::gym::stop_failed_in_relay()),
            Ok(Err(_)) => return Err(Failure::internal()),
            Err(_) => {
                let message =
                    format!("no answer in {} s; check whether it took effect, then try again", DEADLINE.as_secs());
                return Err(Failure::new("timed_out", message));
            }
        };
        let bytes = answer.as_str().len();
        if bytes > MAX_ANSWER_BYTES {
            let message =
                format!("the answer has {bytes} bytes, over {MAX_ANSWER_BYTES}; ask for less, such as a smaller page");
            return Err(Failure::new("answer_too_large", message));
        }
        Ok(answer)
    }
}

impl Effect {
    fn scope(self) -> Scope {
        match self {
            Self::Reads | Self::Stops => Scope::Read,
            Self::Arms | Self::Adjusts => Scope::Machine,
            Self::Writes => Scope::Write,
        }
    }

    pub fn is_read_only(self) -> bool {
        self == Self::Reads
    }

    pub fn is_destructive(self) -> bool {
        !matches!(self, Self::Reads | Self::Stops)
    }

    /// A start is refused while its workout runs, but arms the machine anew once that has ended.
    pub fn is_idempotent(self) -> bool {
        self != Self::Arms
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use serde::Deserialize;

    use super::*;
    use crate::tools::Arrival;
    use crate::{Relay, Settings};

    #[derive(Deserialize, JsonSchema)]
    struct Nothing {}

    async fn failure<Work: Future<Output = Outcome<String>> + Send + 'static>(
        effect: Effect,
        function: fn(Call, Nothing) -> Work,
    ) -> Failure {
        let folder = tempfile::tempdir().unwrap();
        let relay = Relay::open(folder.path(), Settings::default()).await.unwrap();
        let ann = "ann".parse().unwrap();
        relay.ensure_athlete(&ann).await.unwrap();
        let token = relay.create_token(&ann, "t", Scopes::default()).await.unwrap();
        let directory = Arc::new(relay.shared.store.directory().await.unwrap());
        let caller = relay.shared.identify(&directory, &token.digest(), jiff::Timestamp::now()).unwrap();
        let arrival = Arrival::capture(&relay.shared, &directory, &caller, Instant::now());
        let call = Call::new(relay.shared.clone(), directory, caller, arrival);
        tokio::time::pause();
        let outcome = Tool::new(Group::Gym, "test", "Test", effect, function).call(call, Map::new()).await;
        tokio::time::resume();
        outcome.unwrap_err()
    }

    #[tokio::test]
    async fn a_tool_that_panics_hangs_or_says_too_much_still_answers() {
        assert_eq!(failure(Effect::Reads, |_, _| async { panic!("a bug") }).await.code, "internal_error");
        assert_eq!(failure(Effect::Reads, |_, _| std::future::pending()).await.code, "timed_out");
        let too_much = failure(Effect::Reads, |_, _| async { Ok("x".repeat(MAX_ANSWER_BYTES)) }).await;
        assert_eq!(too_much.code, "answer_too_large");
    }

    #[tokio::test]
    async fn a_stop_that_panics_sends_the_person_to_the_safety_key() {
        assert!(failure(Effect::Stops, |_, _| async { panic!("a bug") }).await.text.starts_with("Use the safety key"));
    }
}
