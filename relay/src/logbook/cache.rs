//! The logbooks that are in use, each kept in step with the database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use spotter_model::AthleteId;

use super::Logbook;
use crate::lock::lock;
use crate::store::{Revisions, Store, StoreError, corrupt};

/// Beyond this, the one that has gone unused the longest is dropped, and is loaded again when it is next wanted.
const MOST_KEPT: usize = 256;

#[derive(Default)]
pub struct Logbooks(Mutex<HashMap<AthleteId, (Instant, Arc<Slot>)>>);

#[derive(Default)]
pub struct Slot {
    latest: Mutex<Arc<Logbook>>,
    /// The latest that was read, and when that read began.
    revisions: tokio::sync::Mutex<Option<(Instant, Revisions)>>,
    loading: tokio::sync::Mutex<()>,
    /// Held by a draft, so that only another process can get in its way.
    pub writing: Arc<tokio::sync::Mutex<()>>,
}

impl Logbooks {
    /// Of that revision or a later one.
    pub async fn at(&self, store: &Store, athlete: &AthleteId, revision: i64) -> Result<Arc<Logbook>, StoreError> {
        let slot = self.slot(athlete);
        if slot.latest().revision < revision {
            let _one_at_a_time = slot.loading.lock().await;
            let mut logbook = Logbook::clone(&slot.latest());
            if logbook.revision < revision {
                let rows = store.records_since(athlete, logbook.revision).await?;
                let load = move || {
                    for (revision, row) in rows {
                        logbook.records.load(&row)?;
                        logbook.revision = logbook.revision.max(revision);
                    }
                    logbook.revision = logbook.revision.max(revision);
                    Ok::<_, StoreError>(logbook)
                };
                slot.offer(Arc::new(tokio::task::spawn_blocking(load).await.map_err(corrupt)??));
            }
        }
        Ok(slot.latest())
    }

    /// From a read that began after this call did. Those who wait for one read share the next.
    pub async fn revisions(&self, store: &Store, athlete: &AthleteId) -> Result<Revisions, StoreError> {
        let (asked_at, slot) = (Instant::now(), self.slot(athlete));
        let mut latest = slot.revisions.lock().await;
        match *latest {
            Some((began, revisions)) if began > asked_at => Ok(revisions),
            _ => Ok(latest.insert((Instant::now(), store.revisions(athlete).await?)).1),
        }
    }

    pub fn forget(&self, athlete: &AthleteId) {
        lock(&self.0).remove(athlete);
    }

    pub fn slot(&self, athlete: &AthleteId) -> Arc<Slot> {
        let mut slots = lock(&self.0);
        if slots.len() >= MOST_KEPT && !slots.contains_key(athlete) {
            let idle = slots.iter().filter(|(_, (_, slot))| Arc::strong_count(slot) == 1);
            if let Some(oldest) = idle.min_by_key(|(_, (used, _))| *used).map(|(athlete, _)| athlete.clone()) {
                slots.remove(&oldest);
            }
        }
        let (used, slot) = slots.entry(athlete.clone()).or_insert_with(|| (Instant::now(), Arc::default()));
        *used = Instant::now();
        slot.clone()
    }
}

impl Slot {
    pub fn latest(&self) -> Arc<Logbook> {
        lock(&self.latest).clone()
    }

    pub fn offer(&self, logbook: Arc<Logbook>) {
        let mut latest = lock(&self.latest);
        if latest.revision < logbook.revision {
            *latest = logbook;
        }
    }
}
