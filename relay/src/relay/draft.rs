//! A change to a logbook, which takes effect whole or not at all.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use spotter_link::Digest;
use spotter_model::{ActivityId, AthleteId};
use spotter_science::{ANALYSIS_VERSION, Detail};
use tokio::sync::OwnedMutexGuard;

use super::Shared;
use crate::logbook::{Logbook, Records, Slot};
use crate::store::{Commit, Delivery, Row, StoreError, from_json, to_json};

/// The `kind` under which an activity's [`Detail`] is stored.
pub const ACTIVITY_DETAIL: &str = "activity";

/// Derefs to the records as they will be. The athlete's other writes wait until it is committed or dropped.
pub struct Draft<'a> {
    shared: &'a Shared,
    athlete: AthleteId,
    before: Arc<Logbook>,
    records: Records,
    details: Vec<Row>,
    files: HashMap<Digest, Arc<[u8]>>,
    delivery: Option<Delivery>,
    slot: Arc<Slot>,
    _turn: OwnedMutexGuard<()>,
}

impl Shared {
    pub async fn draft(&self, athlete: &AthleteId) -> Result<Draft<'_>, StoreError> {
        let slot = self.logbooks.slot(athlete);
        let turn = slot.writing.clone().lock_owned().await;
        let before = self.logbook(athlete).await?;
        Ok(Draft {
            shared: self,
            athlete: athlete.clone(),
            records: Records::clone(&before),
            details: vec![],
            files: HashMap::new(),
            delivery: None,
            _turn: turn,
            before,
            slot,
        })
    }

    pub async fn activity_detail(&self, athlete: &AthleteId, id: &ActivityId) -> Result<Detail, StoreError> {
        let document = self.store.detail(athlete, ACTIVITY_DETAIL, id.as_str()).await?;
        Ok(document.as_deref().map(from_json).transpose()?.unwrap_or_default())
    }
}

impl Draft<'_> {
    /// Fails with [`StoreError::Overtaken`] if another process wrote first: start again from a new draft.
    pub async fn commit(mut self) -> Result<Arc<Logbook>, StoreError> {
        if !self.records.time_zones.is(&self.before.time_zones) {
            self.records.carry_red_flags(&self.before);
        }
        let (before, after) = (&**self.before, &self.records);
        let records = after.changes(before)?;
        if records.is_empty() && self.delivery.is_none() {
            return Ok(self.before);
        }
        let (mut new_files, mut dropped_files) = (vec![], vec![]);
        if !after.activities.is(&before.activities) {
            let gone = before.activities.iter().filter(|(id, _)| after.activities.get(id).is_none());
            let no_detail = |id: &ActivityId| Row { kind: ACTIVITY_DETAIL.into(), key: id.to_string(), document: None };
            self.details.extend(gone.map(|(id, _)| no_detail(id)));
            let (had, has) = (files_of(before), files_of(after));
            new_files = has.difference(&had).filter_map(|digest| self.files.remove_entry(digest)).collect();
            dropped_files = had.difference(&has).copied().collect();
        }
        let in_directory = |records: &Records| (records.time_zones.current().cloned(), records.current_thresholds());
        let is_outdated = after.activities.values().any(|activity| activity.is_outdated(&after.profile));
        let commit = Commit {
            revision: self.before.revision() + 1,
            analysis_version: if is_outdated { 0 } else { ANALYSIS_VERSION },
            directory: Some(in_directory(after)).filter(|now| *now != in_directory(before)),
            details: self.details,
            delivery: self.delivery,
            records,
            new_files,
            dropped_files,
        };
        self.shared.store.commit(&self.athlete, &commit).await?;
        let logbook = Arc::new(self.before.followed_by(self.records));
        self.slot.offer(logbook.clone());
        Ok(logbook)
    }

    pub fn owner(&self) -> (&Shared, &AthleteId) {
        (self.shared, &self.athlete)
    }

    /// As it was when the draft began.
    pub fn before(&self) -> &Logbook {
        &self.before
    }

    pub fn set_activity_detail(&mut self, id: &ActivityId, detail: &Detail) -> Result<(), StoreError> {
        self.set_detail(ACTIVITY_DETAIL, id.to_string(), detail)
    }

    /// Stored with the records, and not held in memory.
    pub fn set_detail(&mut self, kind: &str, key: String, detail: &impl serde::Serialize) -> Result<(), StoreError> {
        self.details.push(Row { kind: kind.into(), key, document: Some(to_json(detail)?) });
        Ok(())
    }

    /// It is stored if an activity names it as a source, and removed when the last one that does is.
    pub fn offer_file(&mut self, digest: Digest, content: Arc<[u8]>) {
        self.files.insert(digest, content);
    }

    pub async fn file(&self, digest: Digest) -> Result<Option<Arc<[u8]>>, StoreError> {
        match self.files.get(&digest) {
            Some(offered) => Ok(Some(offered.clone())),
            None => Ok(self.shared.store.file(&self.athlete, digest).await?.map(Arc::from)),
        }
    }

    pub fn note_delivery(&mut self, delivery: Delivery) {
        self.delivery = Some(delivery);
    }
}

fn files_of(records: &Records) -> BTreeSet<Digest> {
    records.activities.values().flat_map(|activity| &activity.sources).filter_map(|source| source.file()).collect()
}

impl Deref for Draft<'_> {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl DerefMut for Draft<'_> {
    fn deref_mut(&mut self) -> &mut Records {
        &mut self.records
    }
}
