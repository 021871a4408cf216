//! What a tool is given to work with.

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use spotter_link::Digest;
use spotter_model::gym::{Command, Echo, Request};
use spotter_model::{AgentId, AthleteId, TraceParent};
use spotter_service::traces;
use tracing::{Instrument, info_span};

use super::{Failure, Outcome};
use crate::Scope;
use crate::agents::{Answered, Unanswered};
use crate::apps::STOP_GRACE;
use crate::auth::{Meter, Permit};
use crate::directory::{Caller, Directory};
use crate::lock::lock;
use crate::logbook::Logbook;
use crate::relay::{Draft, REFRESH_LIMIT, Shared};

/// One tool call. Cheap to clone.
#[derive(Clone)]
pub struct Call(Arc<Context>);

pub struct Context {
    pub relay: Arc<Shared>,
    pub directory: Arc<Directory>,
    pub caller: Caller,
    pub arrival: Arrival,
    commanded: Mutex<Vec<(AgentId, Option<String>)>>,
}

/// The caller's agents as they stood when the request came in, so that a command held up on its way cannot act on a
/// machine that has been stopped since.
pub struct Arrival {
    pub at: Instant,
    /// The scheme and host by which the request came.
    pub origin: String,
    /// The token of a request that was let in from memory and uncounted, so that it could stop a machine.
    pub unvetted: Option<Digest>,
    /// Where the client's own trace had got to.
    pub trace: Option<TraceParent>,
    /// The logbook's revision since the request came, for a tool that changes nothing.
    pub revision: Option<i64>,
    echoes: Vec<(AgentId, Echo)>,
}

impl Arrival {
    pub fn capture(relay: &Shared, directory: &Directory, caller: &Caller, at: Instant) -> Self {
        let agents = directory.agents_of(&caller.athlete.id);
        Self {
            at,
            origin: String::new(),
            unvetted: None,
            trace: None,
            revision: None,
            echoes: agents.filter_map(|agent| Some((agent.id.clone(), relay.agents.echo(&agent.id, at)?))).collect(),
        }
    }
}

impl Call {
    pub fn new(relay: Arc<Shared>, directory: Arc<Directory>, caller: Caller, arrival: Arrival) -> Self {
        Self(Arc::new(Context { relay, directory, caller, arrival, commanded: Mutex::default() }))
    }

    pub fn athlete(&self) -> &AthleteId {
        &self.caller.athlete.id
    }

    /// `what` is the tool, or the part of it, that needs the scope.
    pub fn require(&self, scope: Scope, what: &str) -> Outcome<()> {
        let held = self.caller.scopes;
        if held.has(scope) {
            return Ok(());
        }
        let command = format!("spotter-relay token create --athlete NAME --name LABEL --scopes {}", held.with(scope));
        let message = format!(
            "{what} needs the {scope} scope, and this token has {held}. Use one from {}/account, or from `{command}`",
            self.base_url()
        );
        Err(Failure::new("insufficient_scope", message))
    }

    /// Where the caller reaches this relay, with no slash at the end.
    pub fn base_url(&self) -> String {
        let public = self.relay.settings.public_url.as_ref().map(ToString::to_string);
        public.as_deref().unwrap_or(&self.arrival.origin).trim_end_matches('/').into()
    }

    pub async fn logbook(&self) -> Outcome<Arc<Logbook>> {
        Ok(match self.arrival.revision {
            Some(revision) => self.relay.logbook_at(self.athlete(), revision).await?,
            None => self.relay.logbook(self.athlete()).await?,
        })
    }

    /// If another process overtakes the commit, the tool is run again from its start, so act on nothing before it.
    pub async fn draft(&self) -> Outcome<Draft<'_>> {
        Ok(self.relay.draft(self.athlete()).await?)
    }

    pub async fn send(&self, agent: &AgentId, command: Command) -> Result<Answered, Unanswered> {
        let captured = self.arrival.echoes.iter().find(|(id, _)| id == agent).map(|(_, echo)| echo.clone());
        // An agent that was shared a moment ago was not yet in memory when the echoes were captured.
        let echo = captured.or_else(|| self.relay.agents.echo(agent, self.arrival.at));
        if echo.is_none() && command != Command::Stop {
            return Err(Unanswered::Offline);
        }
        lock(&self.commanded).push((agent.clone(), crate::audit::particulars(&command)));
        let span = info_span!("link command", otel.kind = "client", command = command.name(), agent = agent.as_str());
        let request =
            Request { athlete: self.caller.athlete.name.clone(), command, echo, trace: traces::parent(&span) };
        self.relay.agents.send(agent, request).instrument(span).await
    }

    pub fn has_commanded(&self, agent: &AgentId) -> bool {
        lock(&self.commanded).iter().any(|(commanded, _)| commanded == agent)
    }

    /// Makes the checks that an unvetted request was spared on its way in.
    pub(super) async fn vet(&self) -> Outcome<Option<Permit>> {
        let Some(token) = &self.arrival.unvetted else { return Ok(None) };
        let directory = self.relay.fresh_directory(REFRESH_LIMIT).await?;
        // An app refreshes only on a 401, which would hide what became of the stop. So its report is saved as it is.
        let caller = self.relay.identify_or_app(&directory, token, STOP_GRACE);
        let caller = caller.ok_or_else(|| Failure::new("invalid_token", "the token is revoked or expired"))?;
        let permit = self.relay.limiter.admit(&caller.token, Meter::Calls, Instant::now());
        permit.map(Some).map_err(|exceeded| Failure::new("rate_limited", exceeded.to_string()))
    }

    pub fn log_refusal(&self, code: &str) {
        tracing::warn!(status = 200, code, client = self.caller.to_string(), "refused");
    }

    pub(super) fn audit(&self, tool: &'static str, outcome: &str) {
        self.relay.audit.note(&self.caller, tool, lock(&self.commanded).clone(), outcome);
    }
}

impl Deref for Call {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0
    }
}
