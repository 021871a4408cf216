//! The outbox as Garmin's queue.

use std::io;

use anyhow::Context;
use jiff::Timestamp;
use spotter_model::{AthleteName, RecordingId};
use spotter_provider::RemoteId;

use super::{Item, Outbox};
use crate::passage::Passage;

/// A recording that is not done with Garmin, as it stood when it was listed.
#[derive(Clone, Debug)]
pub struct Parcel {
    pub id: RecordingId,
    pub athlete: Option<AthleteName>,
    pub simulated: bool,
    pub passage: Passage,
}

#[derive(Debug)]
pub enum Which {
    Recording(RecordingId),
    LastOf(Option<AthleteName>),
}

impl Outbox {
    /// Oldest first.
    pub fn bound_for_garmin(&self) -> Vec<Parcel> {
        let parcel = |(id, Item { receipt, .. }): (&RecordingId, &Item)| {
            let (athlete, passage) = (receipt.athlete.clone(), receipt.garmin.clone());
            (receipt.started_at, Parcel { id: id.clone(), athlete, simulated: receipt.simulated, passage })
        };
        let mut parcels: Vec<_> =
            self.items().iter().filter(|(_, item)| !item.receipt.garmin.is_done()).map(parcel).collect();
        parcels.sort_by_key(|(started_at, _)| *started_at);
        parcels.into_iter().map(|(_, parcel)| parcel).collect()
    }

    /// `false`, with nothing changed, if a claim or a request has overtaken `parcel`. After an error the change holds
    /// in memory alone.
    pub fn note_passage(&self, parcel: &mut Parcel, change: impl FnOnce(&mut Passage)) -> io::Result<bool> {
        let mut passage = parcel.passage.clone();
        change(&mut passage);
        if passage == parcel.passage {
            return Ok(true);
        }
        let mut is_current = false;
        let noted = self.update(&parcel.id, |Item { receipt, .. }| {
            is_current = receipt.athlete == parcel.athlete && receipt.garmin == parcel.passage;
            if is_current {
                (receipt.garmin, parcel.passage) = (passage.clone(), passage);
            }
        });
        self.changes.send_replace(());
        noted.map(|()| is_current)
    }

    /// Sends a recording now, whatever the settings say and whatever came of it before.
    pub fn send_to_garmin(&self, which: &Which, now: Timestamp) -> anyhow::Result<RecordingId> {
        let is_meant = |(id, item): &(&RecordingId, &Item)| match which {
            Which::Recording(meant) => *id == meant,
            Which::LastOf(athlete) => item.receipt.athlete == *athlete || item.receipt.garmin.is_for(athlete.as_ref()),
        };
        let id = self
            .items()
            .iter()
            .filter(is_meant)
            .max_by_key(|(_, item)| item.receipt.started_at)
            .map(|(id, _)| id.clone());
        let id = id.context("the agent holds no such recording")?;
        let noted = self.update(&id, |item| item.receipt.garmin.ask(now));
        self.changes.send_replace(());
        Ok(noted.map(|()| id)?)
    }

    /// The activities that are known to be made from our recordings.
    pub fn own_activities(&self) -> Vec<RemoteId> {
        self.items().values().filter_map(|item| item.receipt.garmin.own_activity.clone()).collect()
    }
}
