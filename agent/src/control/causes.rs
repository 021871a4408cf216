//! Carries a command's trace on to the Bluetooth writes that follow it.
//!
//! The engine works each write out afresh, so none belongs to a command. A write counts as the latest unanswered one's.

use std::collections::BTreeMap;

use spotter_engine::{Permitted, Ticket};
use spotter_model::gym::{Reply, Request, Role};
use spotter_service::traces;
use tracing::field::Empty;
use tracing::{Span, info_span};

#[derive(Default)]
pub struct Causes(BTreeMap<Ticket, Span>);

impl Causes {
    pub fn note_command(&mut self, ticket: Ticket, request: &Request) {
        let span = info_span!("agent command", otel.kind = "server", command = request.command.name(), outcome = Empty);
        self.0.insert(ticket, traces::continuing(request.trace.as_ref(), span));
    }

    pub fn note_reply(&self, ticket: Ticket, reply: &Reply) {
        if let Some(span) = self.0.get(&ticket) {
            span.record("outcome", reply.as_ref().map_or_else(|refusal| &*refusal.code, |_| "ok"));
        }
    }

    pub fn keep_only(&mut self, is_unanswered: impl Fn(&Ticket) -> bool) {
        self.0.retain(|ticket, _| is_unanswered(ticket));
    }

    /// It has the op code and not the value, which says how hard someone trains.
    pub fn span_of(&self, write: &Permitted, role: Option<Role>) -> Span {
        let Some((_, cause)) = self.0.last_key_value() else { return Span::none() };
        let (device, op_code) = (role.map(|role| role.as_str()), write.bytes().first().map(|code| i64::from(*code)));
        info_span!(parent: cause, "bluetooth write", otel.kind = "client", device, op_code, delivered = Empty)
    }
}
