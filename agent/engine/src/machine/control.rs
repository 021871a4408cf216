//! Permission to command a machine, which it can refuse or withdraw.

use std::time::Duration;

use super::port::Verdict;
use crate::time::{Moment, secs};

/// Short, because a lower target waits behind it.
const LONGEST_BACK_OFF: Duration = secs(2);

#[derive(Debug, Default)]
pub struct Control {
    standing: Standing,
    ask_at: Moment,
    /// Times it was lost since a target was last accepted.
    losses: u32,
    asked_twice: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Standing {
    #[default]
    Lacking,
    Held,
    /// Asked for, and not plainly granted. Some machines obey all the same.
    Doubtful,
}

impl Control {
    pub fn is_lacking(&self) -> bool {
        self.standing == Standing::Lacking
    }

    pub fn is_held(&self) -> bool {
        self.standing == Standing::Held
    }

    pub fn may_ask(&self, now: Moment) -> bool {
        now >= self.ask_at
    }

    pub fn handle_request_verdict(&mut self, verdict: Verdict) {
        // A request that did not arrive is made once more; not for ever, as a stop may be waiting.
        self.asked_twice = verdict == Verdict::Undelivered && !self.asked_twice;
        self.standing = match verdict {
            Verdict::Accepted => Standing::Held,
            _ if self.asked_twice => Standing::Lacking,
            _ => Standing::Doubtful,
        };
    }

    pub fn handle_command_verdict(&mut self, verdict: Verdict, now: Moment) {
        match verdict {
            Verdict::NotPermitted => self.handle_loss(now),
            Verdict::Accepted => (self.standing, self.losses) = (Standing::Held, 0),
            _ => {}
        }
    }

    pub fn handle_loss(&mut self, now: Moment) {
        let back_off = Duration::from_millis(250).saturating_mul(1 << self.losses.min(8));
        (self.standing, self.ask_at) = (Standing::Lacking, now + back_off.min(LONGEST_BACK_OFF));
        self.losses = self.losses.saturating_add(1);
    }
}
