//! How far an approved delivery has come.

use jiff::Timestamp;
use spotter_model::words;

use super::standing::{Standing, Status};
use crate::logbook::{ProposalId, Records, Stage};

words! {
    pub enum Outcome {
        Done = "done",
        UnderWay = "under_way",
        Waiting = "waiting",
        Incomplete = "incomplete",
        Superseded = "superseded",
    }
}

pub struct Progress {
    pub outcome: Outcome,
    /// Those that no later delivery has taken over, by date.
    pub entries: Vec<Standing>,
    /// Approving again would take something up.
    pub may_retry: bool,
    next_try: Option<Timestamp>,
}

impl Progress {
    pub fn of(records: &Records, id: &ProposalId) -> Self {
        let own = Vec::from_iter(records.delivered.iter().filter(|(_, placed)| placed.proposal == *id));
        let mut entries = Vec::from_iter(own.iter().map(|(key, placed)| Standing::of(records, key, placed)));
        entries.sort_by_key(|entry| entry.date);
        let pending = own.iter().filter(|(_, placed)| placed.stage == Stage::Pending);
        let runs = Vec::from_iter(pending.filter_map(|(key, _)| records.delivery_runs.get(&key.calendar)));
        let is_amiss = |entry: &Standing| matches!(entry.status, Status::Altered | Status::Stopped | Status::Barred);
        let outcome = match () {
            () if runs.iter().any(|run| run.failure.is_none()) => Outcome::UnderWay,
            () if !runs.is_empty() => Outcome::Waiting,
            () if entries.iter().any(is_amiss) => Outcome::Incomplete,
            () if entries.is_empty() => Outcome::Superseded,
            () => Outcome::Done,
        };
        let may_retry = outcome == Outcome::Waiting || own.iter().any(|(_, it)| matches!(it.stage, Stage::Stopped(_)));
        Self { outcome, entries, may_retry, next_try: runs.iter().map(|run| run.due).min() }
    }

    /// For a person. It never says that anything is on the watch.
    pub fn in_words(&self, time: impl Fn(Timestamp) -> String) -> String {
        let count = |status| self.entries.iter().filter(|entry| entry.status == status).count();
        let counts = Status::ALL.iter().map(|status| (count(*status), status)).filter(|(count, _)| *count > 0);
        let counts = Vec::from_iter(counts.map(|(count, status)| format!("{count} {status}"))).join(", ");
        match self.outcome {
            Outcome::Done if count(Status::Accepted) > 0 => format!(
                "Done: {counts}. The provider's copy was read back and is as planned. Whether it has reached the watch \
                 cannot be seen from here."
            ),
            Outcome::Done => format!("Done: {counts}."),
            Outcome::UnderWay => format!("Not finished yet: {counts}. It goes on in the background."),
            Outcome::Waiting => {
                let when = self.next_try.map(time).unwrap_or_default();
                format!("Not finished: {counts}. Nothing is lost, and the next try is at {when}.")
            }
            Outcome::Incomplete => format!("Not all was delivered: {counts}."),
            Outcome::Superseded => "Later deliveries have taken over all of its entries.".into(),
        }
    }
}
