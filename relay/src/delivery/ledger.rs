//! Keeps the records of deliveries, which are also the journal.

use jiff::Timestamp;
use jiff::civil::Date;
use spotter_provider::Provider;
use spotter_provider::calendar::Placement;
use spotter_science::calendar::shift;

use super::{entry_key, is_another};
use crate::logbook::{Key, Placed, ProposalId, Records, Run, Sent, Stage, Task};

/// After this an entry is only evidence for matching, which needs no steps or sets.
const DAYS_KEPT_WHOLE: i32 = 14;
/// Of the records that tell of neither an entry to come nor a session of the plan. The oldest give way.
const MOST_SPENT: usize = 100;

impl Placed {
    /// What the provider is known to have accepted, and has not been seen to lose.
    pub fn accepted(&self) -> Option<&Sent> {
        match (&self.task, &self.stage) {
            (Task::Publish(_), Stage::Done) => Some(&self.sent),
            _ => self.earlier.as_ref(),
        }
    }

    pub fn is_publishing(&self) -> bool {
        matches!(self.task, Task::Publish(_))
    }

    /// It is on the calendar, or may be, or is about to be.
    pub fn is_live(&self) -> bool {
        self.may_be_there || self.stage == Stage::Pending
    }

    pub fn is_of_another(&self, account: Option<&String>) -> bool {
        is_another(self.account.as_ref(), account)
    }

    /// The days on which the calendar may show it.
    pub fn dates(&self) -> impl Iterator<Item = Date> {
        self.earlier.iter().chain([&self.sent]).map(|sent| sent.session.date)
    }
}

impl Run {
    pub fn now() -> Self {
        Self { due: Timestamp::now(), tries: 0, failure: None }
    }
}

/// Takes up what is unfinished of an approved delivery, at once.
pub fn resume(records: &mut Records, id: &ProposalId) {
    let is_unfinished = |it: &Placed| it.proposal == *id && matches!(it.stage, Stage::Pending | Stage::Stopped(_));
    for key in keys(records, |_, placed| is_unfinished(placed)) {
        records.delivered.get_mut(&key).into_iter().for_each(|placed| placed.stage = Stage::Pending);
        records.delivery_runs.insert(key.calendar, Run::now());
    }
}

/// The relay that an export came from may have carried on since, so a restored account starts nothing by itself.
pub fn pause_restored(records: &mut Records) {
    for key in keys(records, |_, placed| placed.stage == Stage::Pending) {
        records.delivered.get_mut(&key).into_iter().for_each(|placed| placed.may_be_there = true);
    }
    for calendar in Provider::ALL {
        stop_all(records, *calendar, "the account was restored from an export while this was under way");
    }
}

pub fn stop_all(records: &mut Records, calendar: Provider, why: &str) {
    for key in keys(records, |key, placed| key.calendar == calendar && placed.stage == Stage::Pending) {
        records.delivered.get_mut(&key).into_iter().for_each(|placed| placed.stage = Stage::Stopped(why.into()));
    }
    records.delivery_runs.remove(&calendar);
}

pub fn keys(records: &Records, is_wanted: impl Fn(&Key, &Placed) -> bool) -> Vec<Key> {
    records.delivered.iter().filter(|(key, placed)| is_wanted(key, placed)).map(|(key, _)| key.clone()).collect()
}

/// An entry's id outlives the entry, so that withdrawing it undoes no pairing.
pub fn note_placement(records: &mut Records, key: &Key, placement: &Placement) {
    records.delivered.get_mut(key).into_iter().for_each(|placed| placed.placement = placement.clone());
    let Some(entry) = placement.entry.as_ref().map(|entry| entry_key(key.calendar, entry)) else { return };
    if records.delivered_ids.get(&entry) != Some(&key.session) {
        forget_entry(records, key);
        records.delivered_ids.insert(entry, key.session.clone());
    }
}

fn forget_entry(records: &mut Records, key: &Key) {
    let is_its = |entry: &str, session| session == &key.session && entry.starts_with(key.calendar.as_str());
    let entry = records.delivered_ids.iter().find(|(entry, session)| is_its(entry, *session));
    if let Some(entry) = entry.map(|(entry, _)| entry.clone()) {
        records.delivered_ids.remove(&entry);
    }
}

/// Leaves a small record for each session that the plan has, the entries still to come, and a few more.
pub fn prune(records: &mut Records, today: Date) {
    let is_ahead = |it: &Placed| it.stage != Stage::Abandoned && it.is_live() && it.dates().any(|date| date >= today);
    let mut spent = keys(records, |key, placed| {
        records.plan.session(&key.session).is_none() && placed.stage != Stage::Pending && !is_ahead(placed)
    });
    spent.sort_by_key(|key| std::cmp::Reverse(records.delivered.get(key).map(|placed| placed.approved_at)));
    for key in spent.iter().skip(MOST_SPENT) {
        records.delivered.remove(key);
        forget_entry(records, key);
    }
    let is_old = |it: &Placed| it.dates().all(|date| date < shift(today, -DAYS_KEPT_WHOLE));
    let is_whole = |sent: &Sent| sent.session.workout.is_some() || !sent.session.sets.is_empty();
    for key in keys(records, |_, placed| is_old(placed) && placed.earlier.iter().chain([&placed.sent]).any(is_whole)) {
        let Some(Placed { sent, earlier, .. }) = records.delivered.get_mut(&key) else { continue };
        for Sent { session, .. } in earlier.iter_mut().chain([sent]) {
            (session.workout, session.sets) = (None, vec![]);
        }
    }
}
