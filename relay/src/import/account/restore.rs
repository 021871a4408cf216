//! Makes an empty account the exported one.
//!
//! Files and details go in first, a few at a time, and nothing refers to them. Then all records go in with one commit.
//! So a restore that breaks off leaves the account empty, and the same import finishes it.

use std::collections::BTreeMap;

use anyhow::{anyhow, ensure};
use spotter_coach::Methodology;
use spotter_link::Digest;
use spotter_model::AthleteId;

use super::archive::Export;
use crate::AthleteChange;
use crate::admin::starter;
use crate::export::files_of;
use crate::export::manifest::{DETAILS, file_entry};
use crate::intake::bring_up_to_date;
use crate::logbook::{Change, Decision, Logbook, Records, zone_named};
use crate::relay::Shared;
use crate::store::{Commit, MAX_WORKOUTS, StoreError, corrupt};

/// A transaction ends with the entry that passes this.
const BATCH_BYTES: u64 = 16 << 20;

/// What the types of the records do not already ensure.
pub async fn check(records: &Records) -> anyhow::Result<()> {
    for (limit, value) in records.profile.methodology.changed() {
        Methodology::default().set(*limit, *value)?;
    }
    for zone in records.time_zones.first.iter().chain(records.time_zones.moves.values()) {
        zone_named(zone).map_err(anyhow::Error::msg)?;
    }
    AthleteChange { time_zone: None, thresholds: records.current_thresholds() }.checked()?;
    ensure!(records.activities.values().all(|it| !it.sources.is_empty()), "an activity has no source");
    let logbook = Logbook::unstored(records.clone());
    let trial = tokio::spawn(async move {
        let training = logbook.training().await;
        logbook.situation(&training).review_standing([training.today()].into());
    });
    trial.await.map_err(|_| anyhow!("its figures are beyond what can be worked out"))
}

/// False, and nothing is restored, if the account is not empty.
pub async fn whole(shared: &Shared, athlete: &AthleteId, export: &Export) -> Result<bool, StoreError> {
    let logbook = shared.logbook(athlete).await?;
    if !logbook.is_new()? {
        return Ok(false);
    }
    let revision = store_files_and_details(shared, athlete, export, logbook.revision()).await?;
    store_library(shared, athlete, export).await?;
    let mut draft = shared.draft(athlete).await?;
    if draft.before().revision() != revision {
        return Err(StoreError::Overtaken);
    }
    let added_with = std::mem::replace(&mut *draft, export.records.clone());
    if draft.time_zones.current().is_none() {
        draft.time_zones = added_with.time_zones;
    }
    if *draft.thresholds == Default::default() {
        draft.thresholds = added_with.thresholds;
    }
    crate::delivery::pause_restored(&mut draft);
    // It was asked of another account.
    for (id, proposal) in export.records.proposals.iter() {
        if matches!(proposal.decision, Decision::Awaited(Change::Erasure { .. })) {
            draft.proposals.remove(id);
        }
    }
    draft.commit().await?;
    bring_up_to_date(shared, athlete).await?;
    Ok(true)
}

pub fn warnings(export: &Export) -> Vec<String> {
    let missing = originals(export).keys().filter(|name| !export.archive.has(name)).count();
    let files = format!("{missing} original files are not in the export; their activities have their figures only");
    let kinds = export.unknown_kinds.iter().map(|kind| format!("this relay does not know {kind:?}, and left it out"));
    (missing > 0).then_some(files).into_iter().chain(kinds).collect()
}

/// By the names of their entries.
fn originals(export: &Export) -> BTreeMap<String, Digest> {
    let files = export.records.activities.values().flat_map(files_of);
    files.map(|(digest, ending)| (file_entry(digest, ending), digest)).collect()
}

/// Gives the revision afterwards. Any other write meanwhile overtakes it.
async fn store_files_and_details(
    shared: &Shared,
    athlete: &AthleteId,
    export: &Export,
    revision: i64,
) -> Result<i64, StoreError> {
    let originals = originals(export);
    let entries = export.archive.manifest.entries.iter();
    let entries =
        Vec::from_iter(entries.filter(|(name, _)| name.starts_with(DETAILS) || originals.contains_key(*name)));
    let (mut commit, mut bytes) = (Commit { revision: revision + 1, ..Commit::default() }, 0);
    for &(name, entry) in &entries {
        let is_last = entries.last().is_some_and(|(last, _)| *last == name);
        let (archive, file, name) = (export.archive.clone(), originals.get(name).copied(), name.clone());
        let add = move || {
            match file {
                Some(digest) => commit.new_files.push((digest, archive.read(&name)?.into())),
                None => commit.details.extend(archive.rows(&name)?),
            }
            anyhow::Ok(commit)
        };
        commit = tokio::task::spawn_blocking(add).await.map_err(corrupt)?.map_err(corrupt)?;
        bytes += entry.bytes;
        if bytes > BATCH_BYTES || is_last {
            shared.store.commit(athlete, &commit).await?;
            (commit, bytes) = (Commit { revision: commit.revision + 1, ..Commit::default() }, 0);
        }
    }
    Ok(commit.revision - 1)
}

/// The starter workouts give way. Any that the athlete has saved here stay as they are.
async fn store_library(shared: &Shared, athlete: &AthleteId, export: &Export) -> Result<(), StoreError> {
    let (store, starters) = (&shared.store, starter::workouts().map_err(corrupt)?);
    let (untouched, own): (Vec<_>, Vec<_>) =
        store.workouts(athlete, 0, MAX_WORKOUTS).await?.0.into_iter().partition(|kept| starters.contains(kept));
    for (id, _) in &untouched {
        if !export.workouts.contains_key(id) {
            store.delete_workout(athlete, id).await?;
        }
    }
    for (id, workout) in &export.workouts {
        if own.iter().all(|(own, _)| own != id) {
            store.save_workout(athlete, id, workout).await?;
        }
    }
    Ok(())
}
