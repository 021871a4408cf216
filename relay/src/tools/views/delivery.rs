//! Sessions on calendars.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Situation;
use spotter_coach::session::SessionId;
use spotter_provider::Provider;

use super::Room;
use crate::coaching::State;
use crate::delivery::{Calendars, Outcome, Progress, Standing, Status, UPDATE, standings};
use crate::logbook::{Item, Proposal, ProposalId, ProposalKind, Records, Verb};

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ItemView {
    calendar: Provider,
    action: Verb,
    session_id: SessionId,
    date: String,
    moved_from: Option<String>,
    name: String,
    /// What this calendar cannot take as it is.
    not_carried: Vec<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EntryView {
    calendar: Provider,
    session_id: SessionId,
    date: String,
    name: String,
    /// `accepted` is by the provider, as read back. Nothing here tells what is on a watch.
    status: Status,
    detail: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct ProgressView {
    outcome: Outcome,
    summary: String,
    entries: Vec<EntryView>,
    next: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryView {
    /// Those that can be written to.
    calendars: Vec<Provider>,
    /// From today on.
    entries: Vec<EntryView>,
    entries_not_shown: usize,
    notes: Vec<String>,
}

/// How many entries from today on have each status.
#[derive(Serialize, JsonSchema)]
pub struct Tally {
    status: Status,
    entries: usize,
}

impl ItemView {
    pub fn new(item: &Item, room: Room) -> Self {
        Self {
            calendar: item.key.calendar,
            action: item.verb,
            session_id: item.key.session.clone(),
            date: item.date.to_string(),
            moved_from: item.from.map(|date| date.to_string()),
            name: room.text(&item.name),
            not_carried: item.losses.iter().map(|loss| room.text(loss)).collect(),
        }
    }
}

/// If not all fit, those that went well give way.
fn entries(all: &[Standing], room: Room) -> Vec<EntryView> {
    let mut shown = Vec::from_iter(all);
    shown.sort_by_key(|entry| matches!(entry.status, Status::Accepted | Status::Withdrawn));
    shown.truncate(room.rows);
    shown.sort_by_key(|entry| entry.date);
    let view = |entry: &Standing| EntryView {
        calendar: entry.key.calendar,
        session_id: entry.key.session.clone(),
        date: entry.date.to_string(),
        name: room.text(&entry.name),
        status: entry.status,
        detail: room.optional(entry.detail.as_deref()),
    };
    shown.into_iter().map(view).collect()
}

impl ProgressView {
    /// `None` for anything but an approved delivery.
    pub fn of(records: &Records, id: &ProposalId, proposal: &Proposal, room: Room) -> Option<Self> {
        let is_delivered = proposal.kind == ProposalKind::Delivery && proposal.state(records) == State::Approved;
        let progress = is_delivered.then(|| Progress::of(records, id))?;
        let next = match progress.outcome {
            Outcome::Done | Outcome::Superseded => None,
            Outcome::UnderWay => Some("Do not call it delivered yet. list_proposals with this id tells how it ends."),
            _ if progress.may_retry => Some(
                "Tell the athlete each detail. approve_proposal again tries at once; propose_delivery with action \
                 abandon gives it up.",
            ),
            _ => Some("Tell the athlete each detail. An altered session can be changed, or go to the other calendar."),
        };
        Some(Self {
            outcome: progress.outcome,
            summary: progress.in_words(|at| records.calendar().time(at)),
            entries: entries(&progress.entries, room),
            next: next.map(String::from),
        })
    }
}

impl DeliveryView {
    pub fn new(records: &Records, now: &Situation, calendars: &Calendars, room: Room) -> Self {
        let all = standings(records, now);
        let live = all.iter().filter(|entry| !matches!(entry.status, Status::Withdrawn | Status::Abandoned));
        let stranded = live.filter_map(|it| calendars.reaches(&it.key, records.delivered.get(&it.key)?).err());
        let obstacles = calendars.usual(records).err().into_iter().chain(stranded).map(|refusal| refusal.message);
        let notes = std::collections::BTreeSet::from_iter(obstacles);
        Self {
            calendars: calendars.writable().collect(),
            entries: entries(&all, room),
            entries_not_shown: all.len().saturating_sub(room.rows),
            notes: Tally::steps(&Tally::of(&all)).into_iter().flatten().chain(notes).collect(),
        }
    }
}

impl Tally {
    pub fn of(all: &[Standing]) -> Vec<Self> {
        let tally = |&status| Self { status, entries: all.iter().filter(|entry| entry.status == status).count() };
        Status::ALL.iter().map(tally).filter(|tally| tally.entries > 0).collect()
    }

    /// What to do of what may mislead the athlete, and of the rest.
    pub fn steps(tallies: &[Self]) -> [Option<String>; 2] {
        let has = |status| tallies.iter().any(|tally| tally.status == status);
        let grave = match (has(Status::Barred), has(Status::Altered)) {
            (true, _) => Some(format!("Barred sessions are still on a calendar: {UPDATE} withdraws them.")),
            (_, true) => Some("A calendar altered a workout. Tell the athlete what get_plan (delivery) says.".into()),
            _ => None,
        };
        let other = match (has(Status::Outdated) || has(Status::Missing), has(Status::Stopped)) {
            (true, _) => Some(format!("A calendar no longer follows the plan: {UPDATE} updates it.")),
            (_, true) => Some(format!("A delivery stopped half done; get_plan (delivery) says why. {UPDATE} retries.")),
            _ => None,
        };
        [grave, other]
    }
}
