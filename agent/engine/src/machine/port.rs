//! The control point takes one procedure at a time: a write, its ATT response, and then an indication.

use std::time::Duration;

use spotter_model::gym::TargetKind;

use crate::gate::Order;
use crate::time::{Moment, secs};

const REPLY_WAIT: Duration = secs(2);
/// Real replies take under 200 ms. A stop waits no longer for one, and nor does a machine that never sends any.
const SHORT_REPLY_WAIT: Duration = Duration::from_millis(400);
/// Spaces out attempts when writes fail at once.
const REST_AFTER_ERROR: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Order(Order),
    Start,
    Target(TargetKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// Not supported, or a bad parameter.
    Rejected,
    Failed,
    NotPermitted,
    /// The write itself failed.
    Undelivered,
    /// Delivered, with no reply: unknown, not failed.
    Unanswered,
}

impl Verdict {
    /// The machine did not consider the request, so it is worth making again.
    pub fn is_unheard(self) -> bool {
        matches!(self, Self::NotPermitted | Self::Undelivered)
    }
}

#[derive(Debug, Default)]
pub struct Port {
    open: Option<Procedure>,
    never_replies: bool,
    free_at: Moment,
}

#[derive(Clone, Copy, Debug)]
struct Procedure {
    purpose: Purpose,
    opcode: u8,
    delivered_at: Option<Moment>,
    /// A reply can reach us ahead of the write's own response.
    verdict: Option<Verdict>,
}

impl Port {
    pub fn is_free(&self, now: Moment) -> bool {
        self.open.is_none() && now >= self.free_at
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, purpose: Purpose, opcode: u8) {
        self.open = Some(Procedure { purpose, opcode, delivered_at: None, verdict: None });
    }

    pub fn handle_written(&mut self, delivered: bool, now: Moment) {
        let Some(open) = &mut self.open else { return };
        open.delivered_at = Some(now);
        if !delivered {
            open.verdict.get_or_insert(Verdict::Undelivered);
            self.free_at = now + REST_AFTER_ERROR;
        }
    }

    /// Replies carry no sequence number, so one for another opcode is a late one, and is dropped.
    pub fn handle_reply(&mut self, opcode: u8, verdict: Verdict) {
        if let Some(open) = self.open.as_mut().filter(|open| open.opcode == opcode) {
            open.verdict = Some(verdict);
            self.never_replies = false;
        }
    }

    pub fn poll_closed(&mut self, hurry: bool, now: Moment) -> Option<(Purpose, Verdict)> {
        let open = self.open?;
        let waited = now.since(open.delivered_at?);
        let wait = if hurry || self.never_replies { SHORT_REPLY_WAIT } else { REPLY_WAIT };
        let verdict = open.verdict.or((waited >= wait).then_some(Verdict::Unanswered))?;
        self.never_replies |= verdict == Verdict::Unanswered && waited >= REPLY_WAIT;
        self.open = None;
        Some((open.purpose, verdict))
    }
}
