//! What an agent has said of itself over one connection, to this relay or to another.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use spotter_link::Heartbeat;
use spotter_model::BootId;
use spotter_model::gym::Echo;

use super::recording;
use crate::agents::Live;

/// A status this old is not shown, and the agent would drop a command that echoed it.
pub const STALE_AFTER: Duration = Duration::from_secs(3);

pub struct Reports {
    pub boot: BootId,
    software_version: String,
    pub heartbeat: Heartbeat,
    pub connected_at: Instant,
    pub reported_at: Instant,
    /// When the stop count or the workout last changed, and the echo before that.
    before: (Instant, Option<Echo>),
}

/// The same, as one relay tells another. It has spans for times, since their clocks need not agree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub boot: BootId,
    pub software_version: String,
    pub heartbeat: Heartbeat,
    pub connected_for: Duration,
    pub age: Duration,
}

impl Reports {
    pub fn new(boot: BootId, software_version: String, heartbeat: Heartbeat, now: Instant) -> Self {
        Self { boot, software_version, heartbeat, connected_at: now, reported_at: now, before: (now, None) }
    }

    pub fn is_fresh(&self, now: Instant) -> bool {
        now - self.reported_at <= STALE_AFTER
    }

    pub fn live(&self, now: Instant) -> Live {
        let software_version = self.software_version.clone();
        Live { status: self.heartbeat.status.clone(), age: now - self.reported_at, software_version }
    }

    pub fn sighting(&self, now: Instant) -> Sighting {
        Sighting {
            boot: self.boot.clone(),
            software_version: self.software_version.clone(),
            heartbeat: self.heartbeat.clone(),
            connected_for: now - self.connected_at,
            age: now - self.reported_at,
        }
    }

    /// A request never echoes a stop or a workout that came after it, however long it took to get here.
    pub fn echo_at(&self, arrived: Instant) -> Option<Echo> {
        let (changed_at, earlier) = &self.before;
        if arrived < *changed_at { earlier.clone() } else { Some(self.echo()) }
    }

    pub fn apply(&mut self, heartbeat: Heartbeat, now: Instant) {
        // A reply may overtake an older heartbeat.
        if heartbeat.number < self.heartbeat.number {
            return;
        }
        let (old, new) = (&self.heartbeat.status, &heartbeat.status);
        if old.stop_count != new.stop_count || recording(old) != recording(new) {
            self.before = (now, Some(self.echo()));
        }
        (self.heartbeat, self.reported_at) = (heartbeat, now);
    }

    fn echo(&self) -> Echo {
        let Heartbeat { number, status } = &self.heartbeat;
        let recording = recording(status).cloned();
        Echo { boot: self.boot.clone(), heartbeat: *number, stop_count: status.stop_count, recording }
    }
}
