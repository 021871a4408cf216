//! Which task comes next, and whether it may still be carried out.

use std::collections::BTreeSet;

use spotter_coach::Situation;
use spotter_coach::delivery::Outgoing;
use spotter_provider::Provider;
use spotter_provider::calendar::Marker;
use spotter_science::Training;
use spotter_science::calendar::monday_of;

use crate::delivery::standing::{Wish, Wishes};
use crate::logbook::{Key, Placed, Records, Stage, Task};

pub struct Job {
    pub key: Key,
    pub placed: Placed,
    pub marker: Marker,
}

/// The next that needs the provider. Those before it that do not are settled on the way.
pub fn take_next(
    records: &mut Records,
    training: &Training,
    calendar: Provider,
    account: Option<&String>,
    passed_over: &BTreeSet<Key>,
) -> Option<Job> {
    let before = records.clone();
    let now = before.situation(training);
    let wishes = Wishes::new(&now);
    loop {
        let (key, mut placed) = first(records, &wishes, calendar, passed_over)?;
        let marker = records.marker(&key.session);
        if placed.is_of_another(account) || marker.is_none() {
            placed.stage = Stage::Stopped("the calendar is now another account's".into());
        } else if placed.is_publishing() {
            judge(records, &now, &wishes, &key, &mut placed);
        }
        match (&placed.stage, placed.is_publishing()) {
            (Stage::Pending, true) => placed.may_be_there = true,
            (Stage::Pending, false) if !placed.may_be_there => placed.stage = Stage::Done,
            _ => {}
        }
        records.delivered.insert(key.clone(), placed.clone());
        if let Some(marker) = marker.filter(|_| placed.stage == Stage::Pending) {
            return Some(Job { key, placed, marker });
        }
    }
}

/// What is wrong or barred comes off first. Any other old entry goes only once the new ones of its delivery are there.
fn first(records: &Records, wishes: &Wishes, calendar: Provider, passed_over: &BTreeSet<Key>) -> Option<(Key, Placed)> {
    let waits = |key: &Key, placed: &Placed| {
        placed.task == Task::Withdraw
            && !matches!(wishes.of(&key.session), Wish::Barred(_))
            && pending(records, calendar).any(|(_, other)| other.proposal == placed.proposal && other.is_publishing())
    };
    let ready = pending(records, calendar).filter(|(key, placed)| !passed_over.contains(key) && !waits(key, placed));
    let (key, placed) = ready.min_by_key(|(_, placed)| (placed.is_publishing(), placed.sent.session.date))?;
    Some((key.clone(), placed.clone()))
}

fn pending(records: &Records, calendar: Provider) -> impl Iterator<Item = (&Key, &Placed)> {
    records.delivered.iter().filter(move |(key, placed)| key.calendar == calendar && placed.stage == Stage::Pending)
}

/// Runs the gates once more, on the day on which it is sent.
fn judge(records: &Records, now: &Situation, wishes: &Wishes, key: &Key, placed: &mut Placed) {
    let why = match wishes.of(&key.session) {
        Wish::Barred(why) => return placed.task = Task::Barred(why),
        Wish::Past => "its day has passed".into(),
        Wish::Done => "the session has been done meanwhile".into(),
        Wish::Publish(session) if placed.sent.is_of(session) => {
            let is_of_week = |other: &Placed| monday_of(other.sent.session.date) == monday_of(session.date);
            let week = pending(records, key.calendar).filter(|(_, other)| other.is_publishing() && is_of_week(other));
            let outgoing = week.map(|(key, other)| (&key.session, other.accepted().map(|sent| &sent.session)));
            let Some(finding) = now.held_back(&Outgoing::from_iter(outgoing)).remove(&key.session) else { return };
            finding.message
        }
        Wish::Publish(_) | Wish::Gone => "the plan has changed since it was approved".into(),
    };
    placed.stage = Stage::Stopped(why);
}
