//! One proposal.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Situation;
use spotter_coach::gates::Finding;
use spotter_coach::session::{Session, SessionId};

use super::Room;
use super::delivery::{ItemView, ProgressView};
use super::session::SessionView;
use crate::coaching::{State, in_person};
use crate::logbook::{Decision, Proposal, ProposalId, ProposalKind, Records, WeekTotals};

/// A program shows its first sessions, and then only its weeks' totals.
const PROGRAM_SESSIONS: usize = 7;
const FINDINGS: usize = 12;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalBrief {
    proposal_id: ProposalId,
    kind: ProposalKind,
    state: State,
    summary: String,
    reason: Option<String>,
    proposed_by: String,
    /// The version of the plan that it was made on.
    made_on_version: u32,
    expires_at: Option<String>,
    decided_at: Option<String>,
    approved_by: Option<String>,
    /// The version that approving it led to.
    plan_version: Option<u32>,
    rejection_reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalView {
    #[serde(flatten)]
    brief: ProposalBrief,
    /// The sessions that it removes or replaces.
    before: Vec<SessionView>,
    /// The sessions that it puts in. Their ids hold once it is approved.
    after: Vec<SessionView>,
    sessions_not_shown: usize,
    totals: Vec<WeekChange>,
    /// What a delivery does to each calendar entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    entries: Option<Vec<ItemView>>,
    /// How far an approved delivery has come.
    #[serde(skip_serializing_if = "Option::is_none")]
    delivery: Option<ProgressView>,
    warnings: Vec<Finding>,
    /// Where it strays from what the athlete has really done.
    grounding_warnings: Vec<Finding>,
    /// Checks that could not run.
    unchecked: Vec<Finding>,
    /// What to do now.
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct WeekChange {
    /// Its Monday.
    week: String,
    before: WeekTotals,
    after: WeekTotals,
}

impl ProposalBrief {
    pub fn new(records: &Records, id: &ProposalId, proposal: &Proposal, room: Room) -> Self {
        let (calendar, state) = (records.calendar(), proposal.state(records));
        let (decided_at, receipt, rejection) = match &proposal.decision {
            Decision::Awaited(_) => (None, None, None),
            Decision::Approved(receipt) => (Some(receipt.at), Some(receipt), None),
            Decision::Rejected { at, reason } => (Some(*at), None, reason.as_deref()),
        };
        Self {
            proposal_id: id.clone(),
            kind: proposal.kind,
            summary: room.text(&proposal.summary),
            reason: room.optional(proposal.reason.as_deref()),
            proposed_by: room.text(&proposal.client),
            made_on_version: proposal.made_on,
            expires_at: decided_at.is_none().then(|| calendar.time(proposal.expires_at)),
            decided_at: decided_at.map(|at| calendar.time(at)),
            approved_by: receipt.map(|receipt| room.text(&receipt.by)),
            plan_version: receipt.map(|receipt| receipt.plan_version),
            rejection_reason: room.optional(rejection),
            state,
        }
    }
}

impl ProposalView {
    pub fn new(
        records: &Records,
        now: &Situation,
        id: &ProposalId,
        proposal: &Proposal,
        base_url: &str,
        room: Room,
    ) -> Self {
        let (preview, review) = (&proposal.preview, &proposal.review);
        let most = if proposal.kind == ProposalKind::Program { PROGRAM_SESSIONS } else { room.rows }.min(room.rows);
        let shown = |sessions: &[(SessionId, Session)]| -> Vec<_> {
            sessions.iter().take(most).map(|(id, session)| SessionView::new(now, id, session, room)).collect()
        };
        let (before, after) = (shown(&preview.before), shown(&preview.after));
        let is_the_athletes = proposal.kind == ProposalKind::Clearance && !records.approvals.clearances_in_chat;
        let next = match proposal.state(records) {
            State::Open if proposal.kind == ProposalKind::Erasure => Some(format!(
                "Nothing is erased yet. It takes a token with the erase scope, or the athlete at {base_url}{}.",
                crate::erasure::DATA_PAGE
            )),
            State::Open if is_the_athletes => Some(format!(
                "Nothing has changed yet. The athlete approves it themselves, {}.",
                in_person(base_url, id)
            )),
            State::Open => {
                Some("Nothing has changed yet. Show the athlete, and call approve_proposal if they agree.".into())
            }
            _ => None,
        };
        let week = |(monday, before, after): &(_, _, _)| WeekChange {
            week: ToString::to_string(monday),
            before: *before,
            after: *after,
        };
        Self {
            brief: ProposalBrief::new(records, id, proposal, room),
            sessions_not_shown: preview.left_out + preview.before.len() + preview.after.len()
                - before.len()
                - after.len(),
            totals: preview.weeks.iter().map(week).collect(),
            entries: (proposal.kind == ProposalKind::Delivery)
                .then(|| preview.entries.iter().take(room.rows).map(|item| ItemView::new(item, room)).collect()),
            delivery: ProgressView::of(records, id, proposal, room),
            warnings: findings(&review.warnings),
            grounding_warnings: findings(&review.grounding),
            unchecked: findings(&review.unchecked),
            before,
            after,
            next,
        }
    }
}

/// The first of each code always shows, however many of another there are.
pub fn findings(all: &[Finding]) -> Vec<Finding> {
    let is_first = |index: usize| all[..index].iter().all(|earlier| earlier.code != all[index].code);
    let mut shown: Vec<Finding> =
        (0..all.len()).filter(|index| *index < FINDINGS || is_first(*index)).map(|index| all[index].clone()).collect();
    if shown.len() < all.len() {
        shown.push(Finding {
            code: "more".into(),
            message: format!("and {} more of these kinds", all.len() - shown.len()),
        });
    }
    shown
}
