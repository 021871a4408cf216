//! When a heartbeat goes out: each second, and soon after any change that a watcher would act on.

use std::time::Duration;

use spotter_link::HEARTBEAT_PERIOD;
use spotter_model::gym::{Metrics, Readings, Status};
use tokio::time::Instant;

/// Bounds the work and the traffic when a simulation runs fast.
const SHORTEST_GAP: Duration = Duration::from_millis(15);

pub struct Pulse {
    sent_at: Option<Instant>,
    looked_at: Instant,
    active: bool,
}

impl Pulse {
    pub fn new() -> Self {
        Self { sent_at: None, looked_at: Instant::now(), active: true }
    }

    pub fn note_activity(&mut self) {
        self.active = true;
    }

    pub fn note_sent(&mut self) {
        self.sent_at = Some(Instant::now());
    }

    pub fn next_look(&self) -> Instant {
        match self.sent_at {
            Some(sent_at) if !self.active => sent_at + HEARTBEAT_PERIOD,
            _ => self.looked_at + SHORTEST_GAP,
        }
    }

    /// Readings alone wait for the next second, which a running workout's clock marks.
    pub fn is_worth_sending(&mut self, status: &Status, last_sent: &Status) -> bool {
        (self.looked_at, self.active) = (Instant::now(), false);
        let plain =
            |status: &Status| Status { readings: Readings::default(), metrics: Metrics::default(), ..status.clone() };
        self.sent_at.is_none_or(|at| at.elapsed() >= HEARTBEAT_PERIOD) || plain(status) != plain(last_sent)
    }
}
