//! Whose turn it is to sync.

use tokio::sync::{Notify, Semaphore};

/// Of all athletes together. Others wait their turn.
const JOBS_AT_ONCE: usize = 4;

pub struct Syncing {
    pub turns: Semaphore,
    pub news: Notify,
}

impl Default for Syncing {
    fn default() -> Self {
        Self { turns: Semaphore::new(JOBS_AT_ONCE), news: Notify::new() }
    }
}

impl Syncing {
    /// A connection has become due.
    pub fn wake(&self) {
        self.news.notify_one();
    }
}
