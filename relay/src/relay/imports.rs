//! Which imports are under way.

use std::collections::HashMap;
use std::sync::Mutex;

use spotter_model::AthleteId;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::lock::lock;

/// Others wait their turn.
const RUNNING_AT_ONCE: usize = 2;

pub struct Imports {
    pub turns: Semaphore,
    pub athletes: Mutex<HashMap<AthleteId, Places>>,
}

#[derive(Default)]
pub struct Places {
    pub under_way: u32,
    pub erased: CancellationToken,
}

impl Default for Imports {
    fn default() -> Self {
        Self { turns: Semaphore::new(RUNNING_AT_ONCE), athletes: Mutex::default() }
    }
}

impl Imports {
    /// Ends the athlete's imports.
    pub fn forget(&self, athlete: &AthleteId) {
        lock(&self.athletes).remove(athlete).into_iter().for_each(|places| places.erased.cancel());
    }
}
