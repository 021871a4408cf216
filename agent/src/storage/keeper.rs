//! Keeps the recordings within their share of the disk. Only what every destination has is ever deleted.

use std::convert::Infallible;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use spotter_model::gym::Warning;
use tokio::sync::watch;

use super::{DataDir, Outbox};

const ROUND: Duration = Duration::from_secs(3600);
const MEGABYTE: u64 = 1_000_000;

/// In megabytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiskLimit(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    used_bytes: u64,
    limit: DiskLimit,
}

#[derive(Clone)]
pub struct Keeper {
    data: DataDir,
    outbox: Arc<Outbox>,
    room: watch::Sender<Room>,
}

impl Keeper {
    pub fn new(data: DataDir, outbox: Arc<Outbox>, limit: DiskLimit) -> Self {
        Self { data, outbox, room: watch::Sender::new(Room { used_bytes: 0, limit }) }
    }

    pub fn room(&self) -> watch::Receiver<Room> {
        self.room.subscribe()
    }

    pub async fn run(self) -> Infallible {
        let mut changes = self.outbox.changes();
        loop {
            let keeper = self.clone();
            tokio::task::spawn_blocking(move || keeper.tidy(Timestamp::now())).await.ok();
            tokio::time::timeout(ROUND, changes.changed()).await.ok();
        }
    }

    pub(super) fn tidy(&self, now: Timestamp) {
        self.outbox.remove_expired(now);
        let files = [self.data.recordings(), self.data.journals()].into_iter().flat_map(fs::read_dir).flatten();
        let used_bytes = files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum();
        let mut room = Room { used_bytes, ..*self.room.borrow() };
        while room.is_short()
            && let Some(freed) = self.outbox.remove_oldest_delivered()
        {
            room.used_bytes = room.used_bytes.saturating_sub(freed);
        }
        self.room.send_replace(room);
    }
}

impl Room {
    pub fn is_full(&self) -> bool {
        self.used_bytes >= self.limit_bytes()
    }

    pub fn warning(&self) -> Option<Warning> {
        self.is_short().then(|| {
            let message = format!(
                "Recordings that are not yet delivered take {} of the agent's {} MB, and at that limit no workout \
                 starts. Let them be delivered, or raise max_disk_mb in agent.toml.",
                self.used_bytes / MEGABYTE,
                self.limit.0
            );
            Warning::new("disk_nearly_full", message)
        })
    }

    fn is_short(&self) -> bool {
        self.used_bytes > self.limit_bytes() / 10 * 8
    }

    fn limit_bytes(&self) -> u64 {
        u64::from(self.limit.0) * MEGABYTE
    }
}

impl Default for DiskLimit {
    fn default() -> Self {
        Self(2000)
    }
}
