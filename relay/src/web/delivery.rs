//! The part of a proposal's page that only a delivery has.

use std::time::Duration;

use spotter_model::AthleteId;

use super::measures::{day, label, moment};
use crate::coaching::State;
use crate::delivery::{Outcome, Progress, Status, see_through};
use crate::logbook::{Item, Proposal, ProposalId, Records};
use crate::relay::Shared;
use crate::store::StoreError;

/// The page then says that it goes on.
const WAITING_LIMIT: Duration = Duration::from_secs(10);

pub struct Delivery {
    /// How it went, with its tone.
    pub progress: Option<(String, &'static str)>,
    pub may_retry: bool,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub date: String,
    pub name: String,
    pub action: String,
    pub status: Option<(String, &'static str)>,
    pub detail: Option<String>,
    pub losses: Vec<String>,
}

/// What to say of an approval, once any delivery has had its try.
pub async fn approved(shared: &Shared, athlete: &AthleteId, id: &ProposalId) -> Result<String, StoreError> {
    let logbook = see_through(shared, athlete, id, tokio::time::Instant::now() + WAITING_LIMIT).await?;
    let is_delivery = logbook.proposals.get(id).is_some_and(|proposal| !proposal.preview.entries.is_empty());
    Ok(if is_delivery { "Approved." } else { "Approved. It has taken effect." }.into())
}

impl Delivery {
    pub fn of(records: &Records, id: &ProposalId, proposal: &Proposal) -> Option<Self> {
        let items = Some(&proposal.preview.entries).filter(|items| !items.is_empty())?;
        let progress = (proposal.state(records) == State::Approved).then(|| Progress::of(records, id));
        let row = |item: &Item| {
            let entry = progress.iter().flat_map(|it| &it.entries).find(|entry| entry.key == item.key);
            let from = item.from.map(|date| format!(" from {}", day(date))).unwrap_or_default();
            Row {
                date: day(item.date),
                name: item.name.clone(),
                action: format!("{}{from} · {}", label(item.verb), item.key.calendar.title()),
                status: entry.map(|entry| (label(entry.status), tone(entry.status))),
                detail: entry.and_then(|entry| entry.detail.clone()),
                losses: item.losses.clone(),
            }
        };
        let told = |it: &Progress| {
            let is_amiss = matches!(it.outcome, Outcome::Waiting | Outcome::Incomplete);
            (it.in_words(|at| moment(records, at)), if is_amiss { "notice warn" } else { "" })
        };
        Some(Self {
            progress: progress.as_ref().map(told),
            may_retry: progress.as_ref().is_some_and(|progress| progress.may_retry),
            rows: items.iter().map(row).collect(),
        })
    }
}

fn tone(status: Status) -> &'static str {
    match status {
        Status::Accepted => "good",
        Status::Altered | Status::Barred => "bad",
        Status::Pending | Status::Stopped | Status::Outdated | Status::Missing => "warn",
        Status::Withdrawn | Status::Abandoned => "",
    }
}
