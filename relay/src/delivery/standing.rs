//! How each entry stands against the plan and the athlete's health. It is worked out on every read.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use spotter_coach::gates::Finding;
use spotter_coach::session::{Session, SessionId};
use spotter_coach::{PlanChange, Situation};
use spotter_model::text::excerpt;
use spotter_model::words;
use spotter_provider::Provider;
use spotter_science::Training;
use spotter_science::calendar::{ALL_DAYS, shift};

use super::{UPDATE, listed};
use crate::logbook::{Key, Placed, Records, Sent, Stage, Task};

words! {
    pub enum Status {
        Pending = "pending",
        Accepted = "accepted",
        Altered = "altered",
        Stopped = "stopped",
        Barred = "barred",
        Outdated = "outdated",
        Missing = "missing",
        Withdrawn = "withdrawn",
        Abandoned = "abandoned",
    }
}

pub struct Standing {
    pub key: Key,
    /// On the calendar.
    pub date: Date,
    pub name: String,
    pub status: Status,
    pub detail: Option<String>,
}

/// What a calendar should have of a session.
pub enum Wish<'a> {
    Publish(&'a Session),
    /// With the reason.
    Barred(String),
    /// It has left the plan, or is a rest.
    Gone,
    Past,
    Done,
}

/// Knows which sessions from today on are done. One that is only probably done may still be started.
pub struct Wishes<'a>(&'a Situation<'a>, BTreeSet<SessionId>);

impl<'a> Wishes<'a> {
    pub fn new(now: &'a Situation<'a>) -> Self {
        Self(now, now.done(&(now.today()..=*ALL_DAYS.end())).into_iter().collect())
    }

    pub fn of(&self, id: &SessionId) -> Wish<'a> {
        let Self(now, done) = self;
        let Some(session) = now.plan.session(id).filter(|session| !session.is_rest()) else { return Wish::Gone };
        match now.bar(session) {
            _ if session.date < now.today() => Wish::Past,
            // One that was done early is still ahead on the watch.
            Some((sport, bar)) if session.date > now.today() || !done.contains(id) => Wish::Barred(bar.briefly(sport)),
            _ if done.contains(id) => Wish::Done,
            _ => Wish::Publish(session),
        }
    }
}

/// The entries from today on, and the sessions that a delivered week has gained since. By date.
pub fn standings(records: &Records, now: &Situation) -> Vec<Standing> {
    let ahead = Vec::from_iter(ahead(records, now.today()));
    if ahead.is_empty() {
        return vec![];
    }
    let wishes = Wishes::new(now);
    let mut all = missing(records, &wishes);
    for (key, placed) in ahead {
        let mut standing = Standing::of(records, key, placed);
        let is_current = now.plan.session(&key.session).is_some_and(|session| placed.sent.is_of(session));
        let outdated = |why: &str| (Status::Outdated, Some(why.to_owned()));
        let is_there = placed.may_be_there && placed.is_publishing() && placed.stage != Stage::Abandoned;
        (standing.status, standing.detail) = match (standing.status, wishes.of(&key.session)) {
            (_, Wish::Barred(why)) if is_there => (Status::Barred, Some(format!("It is not to be done: {why}."))),
            (Status::Accepted, Wish::Gone) => outdated("The session has left the plan."),
            (Status::Accepted, Wish::Past) => outdated("The session was moved to a day that is past."),
            (Status::Accepted, Wish::Publish(session)) if session.date != standing.date => {
                outdated(&format!("The session was moved to {}.", session.date))
            }
            (Status::Accepted, Wish::Publish(session)) if !placed.sent.is_like(&Sent::of(now, session)) => {
                outdated("The session has changed, or a threshold that its targets are shares of.")
            }
            // Nothing is on the calendar, and what went wrong is no longer so.
            (Status::Barred, Wish::Publish(_)) if !placed.is_live() => (Status::Missing, None),
            (Status::Altered | Status::Stopped | Status::Barred, Wish::Gone | Wish::Done) if !placed.is_live() => {
                (Status::Withdrawn, None)
            }
            (Status::Altered, Wish::Publish(_)) if !placed.is_live() && !is_current => (Status::Missing, None),
            (Status::Barred | Status::Stopped, Wish::Barred(_) | Wish::Past) if !placed.is_live() => {
                (Status::Withdrawn, standing.detail)
            }
            (status, _) => (status, standing.detail),
        };
        all.push(standing);
    }
    all.sort_by_key(|standing| standing.date);
    all
}

/// Those that lie ahead on the calendar or in the plan.
pub fn ahead(records: &Records, today: Date) -> impl Iterator<Item = (&Key, &Placed)> {
    records.delivered.iter().filter(move |(key, placed)| {
        let planned = records.plan.session(&key.session).map(|session| session.date);
        placed.dates().chain(planned).any(|date| date >= today)
    })
}

fn missing(records: &Records, wishes: &Wishes) -> Vec<Standing> {
    let (plan, monday_of) = (&records.plan, spotter_science::calendar::monday_of);
    let this_monday = monday_of(wishes.0.today());
    let mut weeks = BTreeMap::<(Provider, Date), u32>::new();
    for (key, placed) in records.delivered.iter().filter(|(_, it)| it.is_live() && it.stage != Stage::Abandoned) {
        let monday = monday_of(placed.sent.session.date);
        if monday >= this_monday {
            let version = weeks.entry((key.calendar, monday)).or_insert(placed.plan_version);
            *version = placed.plan_version.min(*version);
        }
    }
    let is_known = |id| Provider::ALL.iter().any(|it| records.delivered.get(&Key::new(*it, id)).is_some());
    let mut missing = BTreeMap::new();
    for ((calendar, monday), version) in weeks {
        for (id, session) in plan.within(&(monday..=shift(monday, 6))) {
            if added_in(id) > Some(version) && !is_known(id) && matches!(wishes.of(id), Wish::Publish(_)) {
                let (key, date, name) = (Key::new(calendar, id), session.date, session.name.clone());
                let detail = Some("It was planned after its week was delivered.".into());
                // One calendar is enough, since two may put it on the watch twice.
                missing.entry(id).or_insert(Standing { key, date, name, status: Status::Missing, detail });
            }
        }
    }
    missing.into_values().collect()
}

/// The version of the plan that a session came with.
fn added_in(id: &SessionId) -> Option<u32> {
    id.as_str().strip_prefix("session-")?.split_once('.')?.0.parse().ok()
}

impl Standing {
    /// What came of the last task, whatever has become of the plan.
    pub fn of(records: &Records, key: &Key, placed: &Placed) -> Self {
        let (calendar, failure) = (key.calendar.title(), records.delivery_runs.get(&key.calendar));
        let left = match (placed.may_be_there, &placed.task) {
            (false, _) => "It is not on the calendar.",
            (true, Task::Altered(_)) => "The wrong workout is still on the calendar: do not follow it.",
            (true, Task::Publish(_)) => "An earlier or unchecked copy may be on the calendar.",
            (true, Task::Withdraw | Task::Barred(_)) => "It may still be on the calendar.",
        };
        let (status, trouble) = match &placed.stage {
            Stage::Pending => (Status::Pending, failure.and_then(|run| run.failure.as_ref())),
            Stage::Stopped(why) => (Status::Stopped, Some(why)),
            Stage::Abandoned => (Status::Abandoned, None),
            Stage::Done if placed.is_publishing() => (Status::Accepted, None),
            Stage::Done => (Status::Withdrawn, None),
        };
        let (status, cause) = match &placed.task {
            _ if status == Status::Abandoned => (status, None),
            Task::Altered(how) => (Status::Altered, Some(format!("{calendar} altered it: {}.", how.join("; ")))),
            Task::Barred(why) => (Status::Barred, Some(format!("It was not published: {why}."))),
            Task::Publish(_) | Task::Withdraw => (status, None),
        };
        let trouble = trouble.map(|why| format!("It is unfinished: {}.", why.trim_end_matches('.')));
        let is_plain = cause.is_none() && trouble.is_none() && status != Status::Abandoned;
        let detail = [cause, trouble, Some(left.into())].into_iter().flatten().collect::<Vec<_>>().join(" ");
        let Session { date, name, .. } = placed.sent.session.clone();
        Self { key: key.clone(), date, name, status, detail: (!is_plain).then_some(detail) }
    }

    fn named(&self) -> String {
        format!("{} {:?} on {}", self.date, excerpt(&self.name), self.key.calendar.title())
    }
}

impl Status {
    /// Whether a delivery with no arguments puts it right.
    pub fn is_due(self) -> bool {
        matches!(self, Self::Stopped | Self::Barred | Self::Outdated | Self::Missing)
    }
}

/// For the proposal of a change of plan.
pub fn outdated_by(records: &Records, training: &Training, change: &PlanChange) -> Option<Finding> {
    ahead(records, training.today()).next()?;
    let mut after = records.clone();
    *after.plan = records.plan.with(change);
    let is_changed = |id| change.put.contains_key(id) || change.remove.contains(id);
    let standings = standings(&after, &after.situation(training));
    let is_affected = |it: &&Standing| it.status.is_due() || it.status == Status::Pending;
    let affected = standings.iter().filter(|it| is_changed(&it.key.session)).filter(is_affected);
    let names = Some(listed(affected.map(Standing::named))).filter(|names| !names.is_empty())?;
    let message = format!("no calendar follows this change by itself ({names}). Once it is approved, call {UPDATE}");
    Some(Finding { code: "outdates_delivery".into(), message })
}

/// For an answer that has just barred a sport.
pub fn barred_note(records: &Records, training: &Training) -> Option<String> {
    let standings = standings(records, &records.situation(training));
    let names = listed(standings.iter().filter(|it| it.status == Status::Barred).map(Standing::named));
    (!names.is_empty()).then(|| {
        format!("Barred sessions are still on a calendar, and perhaps on the watch: {names}. The coach takes them off by {UPDATE}.")
    })
}
