//! Finished recordings, kept until every destination has them and for 30 days more.

mod garmin;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use anyhow::{Context, bail};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use spotter_link::MAX_RECORDING_BYTES;
use spotter_model::gym::{Delivery, Ending, LastWorkout, Upload};
use spotter_model::recording::Recording;
use spotter_model::{AthleteName, RecordingId};
use tokio::sync::watch;

pub use self::garmin::{Parcel, Which};
use super::data_dir::{load_json, read_at_most, save, save_json};
use crate::passage::Passage;

const KEEP_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const RECEIPT: &str = "receipt.json";
const WHOLE: &str = "json";
/// Written from the whole recording, for other programs.
const EXPORTS: [(&str, Export); 2] = [
    ("tcx", |recording| Ok(spotter_files::tcx::write(recording).into())),
    ("fit", |recording| Ok(spotter_files::fit::write(recording)?)),
];

type Export = fn(&Recording) -> anyhow::Result<Vec<u8>>;

pub struct Outbox {
    folder: PathBuf,
    /// Never locked across I/O, so the control loop may ask how a delivery stands.
    items: Mutex<BTreeMap<RecordingId, Item>>,
    /// Receipts reach the disk in the order in which they changed.
    pen: Mutex<()>,
    changes: watch::Sender<()>,
}

struct Item {
    receipt: Receipt,
    /// Held here while the disk will not take it. It can be delivered all the same.
    unsaved: Option<Arc<Recording>>,
}

/// Beside each recording, so that start-up need not read them all.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Receipt {
    name: String,
    athlete: Option<AthleteName>,
    started_at: Timestamp,
    ended: Ending,
    relay: Delivery,
    delivered_at: Option<Timestamp>,
    #[serde(default)]
    simulated: bool,
    #[serde(default)]
    garmin: Passage,
}

impl Outbox {
    pub fn open(folder: PathBuf) -> anyhow::Result<Self> {
        let outbox = Self { folder, items: Mutex::default(), pen: Mutex::default(), changes: watch::Sender::new(()) };
        let files = fs::read_dir(&outbox.folder).with_context(|| format!("cannot list {}", outbox.folder.display()))?;
        for file in files.flatten() {
            let id = file
                .file_name()
                .to_str()
                .and_then(|name| name.split('.').next().filter(|_| name.ends_with(".json"))?.parse().ok());
            let Some(id) = id.filter(|id| !outbox.contains(id)) else { continue };
            // A receipt stands alone when a full disk took that, and the recording was delivered from memory.
            let is_enough =
                |receipt: &Receipt| receipt.relay == Delivery::Delivered || outbox.path(&id, WHOLE).exists();
            let kept = load_json(&outbox.path(&id, RECEIPT)).ok().flatten().filter(is_enough);
            match kept.map_or_else(|| outbox.recording(&id).map(|recording| Receipt::of(&recording)), Ok) {
                Ok(receipt) => drop(outbox.items().insert(id, Item { receipt, unsaved: None })),
                Err(error) => tracing::warn!(%id, "left a recording that cannot be read where it is: {error:#}"),
            }
        }
        Ok(outbox)
    }

    /// After an error the recording is still held, and [`Self::save`] tries again.
    pub fn add(&self, recording: Recording) -> io::Result<()> {
        let id = recording.header.id.clone();
        {
            let (mut items, mut receipt) = (self.items(), Receipt::of(&recording));
            // Recovered again after a crash, or claimed by the one whose Garmin it is already going to.
            if let Some(Item { receipt: earlier, .. }) = items.remove(&id)
                && (earlier.athlete == receipt.athlete || earlier.garmin.is_for(receipt.athlete.as_ref()))
            {
                receipt.garmin = earlier.garmin;
            }
            items.insert(id.clone(), Item { receipt, unsaved: Some(Arc::new(recording)) });
        }
        let saved = self.save(&id);
        self.changes.send_replace(());
        saved
    }

    pub fn save(&self, id: &RecordingId) -> io::Result<()> {
        let Some(recording) = self.items().get(id).and_then(|item| item.unsaved.clone()) else { return Ok(()) };
        save(&self.path(id, WHOLE), &serde_json::to_vec(&*recording)?)?;
        for (extension, write) in EXPORTS {
            match write(&recording) {
                Ok(bytes) => save(&self.path(id, extension), &bytes)?,
                Err(error) => tracing::warn!(%id, extension, %error, "a recording does not fit this format"),
            }
        }
        self.update(id, |item| item.unsaved = None)
    }

    /// Says whose a recording is. With no `id`, the one that is nobody's.
    pub fn claim(&self, id: Option<RecordingId>, athlete: AthleteName) -> anyhow::Result<RecordingId> {
        let is_open =
            |workout: &LastWorkout| workout.upload.as_ref().is_some_and(|upload| upload.relay != Delivery::Delivered);
        let open = self.workouts().into_iter().filter(is_open);
        let mut open: Vec<_> =
            open.filter(|one| if id.is_some() { one.recording == id } else { one.athlete.is_none() }).collect();
        let id = match (open.pop().and_then(|only| only.recording), open.len()) {
            (Some(only), 0) => only,
            (Some(newest), _) => {
                let others = open.iter().rev().take(20).filter_map(|other| Some(other.recording.as_ref()?.as_str()));
                bail!(
                    "several are nobody's; name one, newest first: {newest}, {}",
                    others.collect::<Vec<_>>().join(", ")
                )
            }
            (None, _) => bail!("no such recording waits to be claimed; one that was delivered cannot change hands"),
        };
        let mut recording = self.recording(&id)?;
        recording.header.athlete = Some(athlete);
        self.add(recording)?;
        Ok(id)
    }

    pub fn owner(&self, id: &RecordingId) -> Option<AthleteName> {
        self.items().get(id)?.receipt.athlete.clone()
    }

    fn contains(&self, id: &RecordingId) -> bool {
        self.items().contains_key(id)
    }

    /// The same bytes each time, so that an upload can be resumed.
    pub fn bytes(&self, id: &RecordingId) -> io::Result<Vec<u8>> {
        let unsaved = self.items().get(id).and_then(|item| item.unsaved.clone());
        match unsaved {
            Some(recording) => Ok(serde_json::to_vec(&*recording)?),
            None => read_at_most(&self.path(id, WHOLE), MAX_RECORDING_BYTES),
        }
    }

    pub fn note_delivery(&self, id: &RecordingId, delivery: Delivery, now: Timestamp) -> io::Result<()> {
        let noted = self.update(id, |Item { receipt, .. }| {
            (receipt.relay, receipt.delivered_at) = (delivery, (delivery == Delivery::Delivered).then_some(now));
        });
        self.changes.send_replace(());
        noted
    }

    /// Oldest first.
    pub fn workouts(&self) -> Vec<LastWorkout> {
        let mut receipts: Vec<_> = self.items().iter().map(|(id, item)| (id.clone(), item.receipt.clone())).collect();
        receipts.sort_by_key(|(_, receipt)| receipt.started_at);
        let workout = |(id, receipt): (_, Receipt)| LastWorkout {
            upload: Some(receipt.garmin.beside(receipt.relay)),
            athlete: receipt.athlete,
            name: receipt.name,
            ended: receipt.ended,
            reason: None,
            recording: Some(id),
        };
        receipts.into_iter().map(workout).collect()
    }

    /// The newest of each athlete, newest first.
    pub fn latest(&self) -> Vec<LastWorkout> {
        let mut seen = BTreeSet::new();
        self.workouts().into_iter().rev().filter(|workout| seen.insert(workout.athlete.clone())).collect()
    }

    /// A recording that is still on its way here counts as pending.
    pub fn upload(&self, id: &RecordingId) -> Upload {
        match self.items().get(id) {
            Some(Item { receipt, .. }) => receipt.garmin.beside(receipt.relay),
            None => Passage::default().beside(Delivery::Pending),
        }
    }

    /// Fires when a recording comes in or its delivery changes.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn remove_expired(&self, now: Timestamp) {
        while self.remove_oldest_if(|released_at| now.duration_since(released_at) > KEEP_FOR).is_some() {}
    }

    /// Of those that every destination has, and with the bytes that it took. `None` when there is no such recording.
    pub fn remove_oldest_delivered(&self) -> Option<u64> {
        self.remove_oldest_if(|_| true)
    }

    fn remove_oldest_if(&self, may_go: impl Fn(Timestamp) -> bool) -> Option<u64> {
        let id = {
            let mut items = self.items();
            let released = items.iter().filter_map(|(id, item)| Some((item.receipt.released_at()?, id)));
            let id = released.min().filter(|(at, _)| may_go(*at))?.1.clone();
            items.remove(&id);
            id
        };
        // The receipt goes last: a recording without one would be sent again.
        let files = EXPORTS.iter().map(|(extension, _)| *extension).chain([WHOLE, RECEIPT]);
        let remove = |path: PathBuf| fs::metadata(&path).and_then(|file| fs::remove_file(path).map(|()| file.len()));
        Some(files.filter_map(|extension| remove(self.path(&id, extension)).ok()).sum())
    }

    pub fn recording(&self, id: &RecordingId) -> anyhow::Result<Recording> {
        Ok(Recording::from_json(&self.bytes(id)?)?)
    }

    fn update(&self, id: &RecordingId, change: impl FnOnce(&mut Item)) -> io::Result<()> {
        let _pen = self.pen.lock().unwrap_or_else(PoisonError::into_inner);
        let receipt = self.items().get_mut(id).map(|item| {
            change(item);
            item.receipt.clone()
        });
        receipt.map_or(Ok(()), |receipt| save_json(&self.path(id, RECEIPT), &receipt))
    }

    fn path(&self, id: &RecordingId, extension: &str) -> PathBuf {
        self.folder.join(format!("{id}.{extension}"))
    }

    fn items(&self) -> MutexGuard<'_, BTreeMap<RecordingId, Item>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Receipt {
    /// Since when no destination has needed the recording.
    fn released_at(&self) -> Option<Timestamp> {
        Some(self.delivered_at?.max(self.garmin.released_at()?))
    }

    fn of(recording: &Recording) -> Self {
        Self {
            name: recording.header.name.clone(),
            athlete: recording.header.athlete.clone(),
            started_at: recording.started_at,
            ended: recording.ended,
            relay: Delivery::Pending,
            delivered_at: None,
            simulated: recording.header.simulated,
            garmin: Passage::default(),
        }
    }
}
