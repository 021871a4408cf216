//! The one way in which a proposal takes effect. All of it is one commit, so a kill leaves the old plan or the new.

use std::sync::Arc;

use jiff::Timestamp;
use spotter_coach::PlanChange;
use spotter_coach::clearance::Clearance;
use spotter_coach::estimate::Yardstick;
use spotter_model::AthleteId;
use spotter_model::gym::Refusal;
use spotter_science::Training;

use super::State;
use super::proposal::gate;
use crate::auth::{COMMAND_LINE, WEB_PAGE};
use crate::logbook::{Change, Decision, Logbook, Proposal, ProposalId, ProposalKind, Receipt, Records, Version};
use crate::relay::{Draft, Shared};
use crate::store::StoreError;
use crate::{delivery, erasure};

/// The `kind` under which each version's [`PlanChange`] is stored, by its number.
const PLAN_VERSION: &str = "plan_version";

/// Who says yes.
#[derive(Clone, Copy, Debug)]
pub enum Approver<'a> {
    /// An AI client, by its token's label. It cannot prove that a person agreed.
    Client {
        name: &'a str,
        base_url: &'a str,
        may_erase: bool,
    },
    /// The athlete, signed in.
    Page,
    CommandLine,
}

type Decided = Result<Result<Arc<Logbook>, Refusal>, StoreError>;

/// A second approval gives the same receipt, and takes up what is unfinished of a delivery.
pub async fn approve(shared: &Arc<Shared>, athlete: &AthleteId, id: &ProposalId, approver: Approver<'_>) -> Decided {
    let mut draft = shared.draft(athlete).await?;
    let training = draft.before().training().await;
    if let Some(proposal) = draft.proposals.get(id).filter(|it| it.kind == ProposalKind::Erasure) {
        return erase(shared, athlete, &draft, (id, proposal), approver).await;
    }
    if let Some(Decision::Awaited(Change::Delivery(order))) = draft.proposals.get(id).map(|it| &it.decision)
        && let Err(refusal) = order.check_accounts(&shared.calendars(athlete).await?)
    {
        return Ok(Err(refusal));
    }
    match carry_out(&mut draft, &training, id, approver) {
        Ok(Some(change)) => {
            let version = draft.plan.version.to_string();
            draft.set_detail(PLAN_VERSION, version, &change)?;
        }
        Ok(None) => {}
        Err(refusal) => return Ok(Err(refusal)),
    }
    draft.commit().await.map(Ok)
}

pub async fn reject(shared: &Shared, athlete: &AthleteId, id: &ProposalId, reason: Option<String>) -> Decided {
    let mut draft = shared.draft(athlete).await?;
    match draft.proposals.get_mut(id).map(|proposal| &mut proposal.decision) {
        None => return Ok(Err(unknown(id))),
        Some(Decision::Approved(_)) => {
            let message = format!("{id} has been approved; to undo it, propose another change");
            return Ok(Err(Refusal::new("already_approved", message)));
        }
        Some(Decision::Rejected { .. }) => {}
        Some(decision) => *decision = Decision::Rejected { at: Timestamp::now(), reason },
    }
    draft.commit().await.map(Ok)
}

/// The logbook that it gives is only for the receipt: nothing of it is stored any more.
async fn erase(
    shared: &Arc<Shared>,
    athlete: &AthleteId,
    records: &Records,
    (id, proposal): (&ProposalId, &Proposal),
    approver: Approver<'_>,
) -> Decided {
    let by = match (proposal.state(records), approver) {
        (State::Open, Approver::Client { may_erase: true, .. } | Approver::CommandLine) => approver.name(),
        (State::Open, _) => return Ok(Err(needs_name())),
        (state, _) => return Ok(Err(not_open(records, id, proposal, state))),
    };
    let mut records = records.clone();
    let receipt = Receipt { at: Timestamp::now(), by: by.into(), plan_version: records.plan.version };
    records.proposals.insert(id.clone(), Proposal { decision: Decision::Approved(receipt), ..proposal.clone() });
    Ok(erasure::erase(shared, athlete).await?.map(|()| Arc::new(Logbook::unstored(records))))
}

fn needs_name() -> Refusal {
    Refusal::new(
        "needs_athlete",
        format!("the athlete confirms an erasure by typing their name at {}", erasure::DATA_PAGE),
    )
}

/// What the athlete lifts with their own hand is on record as a clearance, proposed and approved at once.
pub fn clear_in_person(draft: &mut Draft, training: &Training, clearance: Clearance) -> Result<(), Refusal> {
    let id = super::propose(draft, training, Change::Clearance(clearance), None, Approver::Page.name())?;
    carry_out(draft, training, &id, Approver::Page).map(drop)
}

/// The two ways in which the athlete approves something themselves.
pub fn in_person(base_url: &str, id: &ProposalId) -> String {
    format!("at {base_url}/proposals/{id} or with `spotter-relay proposal approve {id}`")
}

impl<'a> Approver<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::Client { name, .. } => name,
            Self::Page => WEB_PAGE,
            Self::CommandLine => COMMAND_LINE,
        }
    }
}

/// With the change of plan, if it made one.
fn carry_out(
    draft: &mut Draft,
    training: &Training,
    id: &ProposalId,
    approver: Approver,
) -> Result<Option<Box<PlanChange>>, Refusal> {
    let mut proposal = draft.proposals.get(id).cloned().ok_or_else(|| unknown(id))?;
    let change = match (proposal.state(draft), proposal.decision) {
        (State::Approved, _) => {
            delivery::resume(draft, id);
            return Ok(None);
        }
        (State::Open, Decision::Awaited(change)) => change,
        (state, decision) => return Err(not_open(draft, id, &Proposal { decision, ..proposal }, state)),
    };
    let (at, by) = (Timestamp::now(), approver.name());
    if let (Change::Clearance(_), Approver::Client { base_url, .. }) = (&change, approver)
        && !draft.approvals.clearances_in_chat
    {
        let how = in_person(base_url, id);
        let message =
            format!("a chat cannot prove that the athlete agreed, so they approve a clearance themselves, {how}");
        return Err(Refusal::new("needs_athlete", message));
    }
    let changed = match change {
        Change::Plan(change) => {
            proposal.review = gate(draft, training, &change)?;
            refuse_if_done_since(draft, training, &change)?;
            let (yardstick, mut plan) = (Yardstick::of(&training.settings(training.today())), draft.plan.with(&change));
            plan.prune(training.today(), |session| yardstick.outline(session));
            let drafted = plan.program.as_mut().filter(|_| change.program.is_some());
            if let Some(setup) = drafted.and_then(|program| program.setup.as_mut()) {
                draft.goals.adopt(setup);
            }
            draft.match_answers.prune(&plan);
            let (summary, reason) = (proposal.summary.clone(), proposal.reason.clone());
            draft
                .plan_versions
                .insert(plan.version, Version { at, by: by.into(), proposal: id.clone(), summary, reason });
            *draft.plan = plan;
            Some(change)
        }
        Change::Delivery(order) => {
            let before = Records::clone(draft);
            let now = before.situation(training);
            proposal.review = order.gate(&before, &now)?;
            order.take_effect(draft, &now, id);
            None
        }
        Change::Erasure { .. } => return Err(needs_name()),
        Change::Clearance(Clearance::Injury { id, before, status, restricted }) => {
            draft.injuries.insert(id, before.cleared(status, restricted, training.today()));
            None
        }
        Change::Clearance(Clearance::Limit { limit, value, .. }) => {
            draft
                .profile
                .methodology
                .set(limit, value)
                .map_err(|bad| Refusal::new("invalid_argument", bad.to_string()))?;
            None
        }
    };
    proposal.decision = Decision::Approved(Receipt { at, by: by.into(), plan_version: draft.plan.version });
    draft.proposals.insert(id.clone(), proposal);
    Ok(changed)
}

/// A session that was done while the proposal waited stays as it was done.
fn refuse_if_done_since(records: &Records, training: &Training, change: &PlanChange) -> Result<(), Refusal> {
    let now = records.situation(training);
    match change
        .replaced(&records.plan)
        .into_iter()
        .find(|(id, session)| change.put.get(id) != Some(session) && now.is_done(id))
    {
        Some((id, session)) => {
            let message = format!("{id} of {} has been done since this was proposed; propose it again", session.date);
            Err(Refusal::new("session_done", message))
        }
        None => Ok(()),
    }
}

fn not_open(records: &Records, id: &ProposalId, proposal: &Proposal, state: State) -> Refusal {
    let next = records.plan_versions.get(&(proposal.made_on + 1)).filter(|_| proposal.kind != ProposalKind::Clearance);
    let (code, why) = match (state, next) {
        (State::Superseded, Some(won)) => (
            "plan_moved_on",
            format!(
                "was made on version {} of the plan, which is now at {}: {} approved {} at {:.0} ({}) Read get_plan, and",
                proposal.made_on, records.plan.version, won.by, won.proposal, won.at, won.summary
            ),
        ),
        (State::Superseded, None) => ("proposal_superseded", "was made on records that have changed since;".into()),
        (State::Expired, _) => ("proposal_expired", format!("expired at {:.0};", proposal.expires_at)),
        _ => ("proposal_rejected", "was rejected;".into()),
    };
    Refusal::new(code, format!("{id} {why} propose it again if it is still wanted"))
}

pub fn unknown(id: &ProposalId) -> Refusal {
    Refusal::new("unknown_proposal", format!("proposalId: there is no {:?}; list_proposals gives them", id.to_string()))
}
