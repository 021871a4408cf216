//! A change that waits for the athlete's yes.

use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use spotter_coach::clearance::Clearance;
use spotter_coach::gates::Review;
use spotter_coach::session::{Session, SessionId};
use spotter_coach::situation::week_of;
use spotter_coach::{Limit, Plan, PlanChange, Situation};
use spotter_link::Digest;
use spotter_model::gym::Refusal;
use spotter_model::text::excerpt;
use spotter_model::words;
use spotter_science::Training;
use spotter_science::calendar::monday_of;

use crate::delivery;
use crate::logbook::{Change, Decision, Preview, Proposal, ProposalId, ProposalKind, Records, WeekTotals};

/// The oldest that is not open gives way, and with none the oldest.
const MOST_KEPT: usize = 100;
/// On each side of a preview.
const SESSIONS_SHOWN: usize = 21;
const REFUSALS_SHOWN: usize = 4;

words! {
    pub enum State {
        Open = "open",
        Approved = "approved",
        Rejected = "rejected",
        Expired = "expired",
        /// What it was made on has changed.
        Superseded = "superseded",
    }
}

/// Runs the gates, and stores the proposal in `records`. The same change on the same plan is the same
/// proposal, until it is decided.
pub fn propose(
    records: &mut Records,
    training: &Training,
    change: Change,
    reason: Option<String>,
    client: &str,
) -> Result<ProposalId, Refusal> {
    let (now, made_on) = (Timestamp::now(), records.plan.version);
    let id = id_for(records, &change);
    let situation = records.situation(training);
    let (kind, summary, preview, review) = match &change {
        Change::Plan(change) => {
            let kind =
                if change.program.is_some() || change.end_program { ProposalKind::Program } else { ProposalKind::Plan };
            (kind, plan_summary(&records.plan, change), preview(&situation, change), gate(records, training, change)?)
        }
        Change::Delivery(order) => {
            let (review, [before, after]) = (order.gate(records, &situation)?, order.sides(records));
            let preview = Preview { entries: order.items(records, &situation), ..Preview::of(before, after) };
            (ProposalKind::Delivery, order.summary(&preview.entries), preview, review)
        }
        Change::Clearance(clearance) => {
            (ProposalKind::Clearance, clearance_summary(clearance), Preview::default(), Review::default())
        }
        Change::Erasure { summary, .. } => {
            (ProposalKind::Erasure, summary.clone(), Preview::default(), Review::default())
        }
    };
    let life = SignedDuration::from_secs(match kind {
        ProposalKind::Erasure => situation.limit(Limit::ErasureMinutes) * 60.0,
        _ => situation.limit(Limit::ProposalDays) * 86_400.0,
    } as i64);
    let standing = records.proposals.get(&id).filter(|proposal| proposal.state(records) == State::Open);
    let (made_at, expires_at) =
        standing.map_or((now, now.saturating_add(life).unwrap_or(now)), |same| (same.made_at, same.expires_at));
    let (client, decision) = (client.into(), Decision::Awaited(change));
    records.proposals.insert(
        id.clone(),
        Proposal { kind, summary, reason, client, made_at, expires_at, made_on, preview, review, decision },
    );
    if records.proposals.len() > MOST_KEPT {
        let oldest = records.proposals.iter().min_by_key(|(_, it)| (it.state(records) == State::Open, it.made_at));
        oldest.map(|(id, _)| id.clone()).into_iter().for_each(|id| drop(records.proposals.remove(&id)));
    }
    Ok(id)
}

/// One that was decided keeps its id, and with it the athlete's answer.
fn id_for(records: &Records, change: &Change) -> ProposalId {
    let text = serde_json::to_string(&(records.plan.version, change)).unwrap_or_default();
    let nth = |nth: usize| ProposalId(format!("p{:.7}", Digest::of(format!("{text}{nth}").as_bytes())));
    let is_free =
        |id: &ProposalId| records.proposals.get(id).is_none_or(|it| matches!(it.decision, Decision::Awaited(_)));
    (0..MOST_KEPT).map(nth).find(is_free).unwrap_or_else(|| nth(MOST_KEPT))
}

pub(super) fn gate(records: &Records, training: &Training, change: &PlanChange) -> Result<Review, Refusal> {
    let mut review = records.situation(training).review(change);
    review.warnings.extend(delivery::outdated_by(records, training, change));
    let Some((first, others)) = review.refusals.split_first() else { return Ok(review) };
    let mut message = first.message.clone();
    // What to do about it is said once.
    let advice = first.message.rfind(". ").map_or("", |at| &first.message[at..]);
    message.extend(others.iter().take(REFUSALS_SHOWN - 1).map(|other| {
        format!(". Also {}: {}", other.code, other.message.strip_suffix(advice).unwrap_or(&other.message))
    }));
    if let Some(more @ 1..) = review.refusals.len().checked_sub(REFUSALS_SHOWN) {
        message += &format!(". And {more} more");
    }
    Err(Refusal::new(&first.code, message))
}

fn preview(now: &Situation, change: &PlanChange) -> Preview {
    let (replaced, after) = (change.replaced(now.plan), now.plan.with(change));
    let mondays: BTreeSet<Date> = change.dates(now.plan).into_iter().map(monday_of).collect();
    let totals = |monday| (monday, WeekTotals::of(now, now.plan, monday), WeekTotals::of(now, &after, monday));
    let sides = Preview::of(replaced.into_iter().collect(), change.put.iter().collect());
    Preview { weeks: mondays.into_iter().map(totals).collect(), ..sides }
}

impl Preview {
    fn of(before: Vec<(&SessionId, &Session)>, after: Vec<(&SessionId, &Session)>) -> Self {
        let left_out = before.len().saturating_sub(SESSIONS_SHOWN) + after.len().saturating_sub(SESSIONS_SHOWN);
        let shown = |mut sessions: Vec<(&SessionId, &Session)>| -> Vec<_> {
            sessions.sort_by_key(|(_, session)| session.order());
            sessions.into_iter().take(SESSIONS_SHOWN).map(|(id, session)| (id.clone(), session.clone())).collect()
        };
        Self { before: shown(before), after: shown(after), left_out, ..Self::default() }
    }
}

fn plan_summary(plan: &Plan, change: &PlanChange) -> String {
    let changed = change.put.iter().filter(|(id, new)| plan.session(id).is_some_and(|old| old != *new)).count();
    let added = change.put.keys().filter(|id| plan.session(id).is_none()).count();
    let counts = [(added, "added"), (changed, "changed"), (change.remove.len(), "removed")];
    let counts: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}")).collect();
    let dates = change.dates(plan);
    let sessions = dates.first().zip(dates.last()).map(|(first, last)| match first == last {
        true => format!("Sessions on {first}: {}.", counts.join(", ")),
        false => format!("Sessions from {first} to {last}: {}.", counts.join(", ")),
    });
    let program = change.program.as_ref().map(|program| {
        let phases = program.weeks.chunk_by(|one, next| one.phase == next.phase);
        let phases: Vec<String> = phases.map(|weeks| format!("{} {}", weeks[0].phase, weeks.len())).collect();
        let is_unsaved = program.setup.as_ref().is_some_and(|setup| setup.race.is_some() && setup.goal_id.is_none());
        let goal = if is_unsaved { " Its race is saved as a goal." } else { "" };
        format!("Program {:?} from {}, in weeks: {}.{goal}", excerpt(&program.name), program.start, phases.join(", "))
    });
    let ending = change.end_program.then(|| "The program ends.".to_owned());
    [program, ending, sessions].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn clearance_summary(clearance: &Clearance) -> String {
    let list = |sports: &BTreeSet<_>| match sports.iter().map(ToString::to_string).collect::<Vec<String>>() {
        sports if sports.is_empty() => "nothing".into(),
        sports => sports.join(", "),
    };
    match clearance {
        Clearance::Injury { id, before, status, restricted } => format!(
            "The injury {id} goes from {}, restricting {}, to {status}, restricting {}.",
            before.status,
            list(&before.restricted),
            list(restricted)
        ),
        Clearance::Limit { limit, before, value } => format!("The limit {limit} goes from {before} to {value}."),
    }
}

impl Proposal {
    pub fn state(&self, records: &Records) -> State {
        let stands = |change: &Change| match change {
            Change::Erasure { .. } => true,
            Change::Plan(_) => self.made_on == records.plan.version,
            Change::Delivery(order) => self.made_on == records.plan.version && order.stands(records),
            Change::Clearance(Clearance::Injury { id, before, .. }) => records.injuries.get(id) == Some(before),
            Change::Clearance(Clearance::Limit { limit, before, .. }) => {
                records.profile.methodology.get(*limit) == *before
            }
        };
        match &self.decision {
            Decision::Approved(_) => State::Approved,
            Decision::Rejected { .. } => State::Rejected,
            Decision::Awaited(change) if !stands(change) => State::Superseded,
            Decision::Awaited(_) if Timestamp::now() >= self.expires_at => State::Expired,
            Decision::Awaited(_) => State::Open,
        }
    }
}

impl WeekTotals {
    pub fn of(now: &Situation, plan: &Plan, monday: Date) -> Self {
        let sessions = plan.within(&week_of(monday));
        let estimates =
            sessions.iter().filter(|(_, session)| !session.is_rest()).map(|(_, session)| now.estimate(session));
        let (sessions, duration_sec, load) =
            estimates.fold((0, 0, 0.0), |(count, seconds, load), it| (count + 1, seconds + it.seconds, load + it.load));
        Self { sessions, duration_sec, load: f64::round(load) as u32 }
    }
}
