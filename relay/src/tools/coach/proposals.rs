//! `list_proposals`, `approve_proposal` and `reject_proposal`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_coach::gates::Finding;
use spotter_coach::session::{PlanSport, SessionId};

use super::REASON_CHARS;
use crate::Scope;
use crate::coaching::{self, Approver, State};
use crate::delivery::see_through;
use crate::logbook::{Proposal, ProposalId, ProposalKind, Records};
use crate::tools::account::ways_to_erase;
use crate::tools::views::delivery::ProgressView;
use crate::tools::views::fitted;
use crate::tools::views::proposal::{ProposalBrief, ProposalView, findings};
use crate::tools::{Call, Failure, Outcome, given};

const MOST_LISTED: usize = 20;
/// From the request's arrival. A delivery then goes on in the background.
const DELIVERY_LIMIT: Duration = Duration::from_secs(20);

/// Lists the proposals that wait for an answer, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListProposals {
    /// Also those that are decided, expired or superseded.
    all: Option<bool>,
    /// Shows this one in full.
    proposal_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Proposals {
    /// Twenty at most.
    proposals: Vec<ProposalBrief>,
    total: usize,
    proposal: Option<ProposalView>,
}

pub async fn list_proposals(call: Call, ListProposals { all, proposal_id }: ListProposals) -> Outcome<Proposals> {
    let logbook = call.logbook().await?;
    let (training, id) = (logbook.training().await, proposal_id.as_deref().map(ProposalId::from));
    let (now, one) = (logbook.situation(&training), id.as_ref().map(|id| find(&logbook, id)).transpose()?);
    let is_wanted = |proposal: &Proposal| all == Some(true) || proposal.state(&logbook) == State::Open;
    let mut listed: Vec<_> = logbook.proposals.iter().filter(|(_, proposal)| is_wanted(proposal)).collect();
    listed.sort_by_key(|(_, proposal)| std::cmp::Reverse(proposal.made_at));
    Ok(fitted(|room| Proposals {
        proposals: listed.iter().take(MOST_LISTED).map(|(id, it)| ProposalBrief::new(&logbook, id, it, room)).collect(),
        total: listed.len(),
        proposal: id
            .as_ref()
            .zip(one)
            .map(|(id, proposal)| ProposalView::new(&logbook, &now, id, proposal, &call.base_url(), room)),
    }))
}

/// Makes a proposal take effect, once the athlete has agreed to it. The gates run again, and it is refused if the plan
/// has moved on. Approving a delivery again finishes it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApproveProposal {
    proposal_id: String,
}

/// The same, however often it is approved.
#[derive(Serialize, JsonSchema)]
pub struct Approved {
    #[serde(flatten)]
    brief: ProposalBrief,
    /// The first of those that it put in the plan.
    sessions: Vec<Planned>,
    warnings: Vec<Finding>,
    /// How far a delivery has come by now.
    #[serde(skip_serializing_if = "Option::is_none")]
    delivery: Option<ProgressView>,
}

#[derive(Serialize, JsonSchema)]
struct Planned {
    id: SessionId,
    date: String,
    sport: PlanSport,
    name: String,
}

pub async fn approve_proposal(call: Call, ApproveProposal { proposal_id }: ApproveProposal) -> Outcome<Approved> {
    let id = ProposalId::from(proposal_id.as_str());
    let (may_erase, may_write) = (call.caller.scopes.has(Scope::Erase), call.caller.scopes.has(Scope::Write));
    let lack = match find(&*call.logbook().await?, &id)?.kind {
        ProposalKind::Erasure => (!may_erase).then(|| ways_to_erase(&call, &id)),
        _ => (!may_write).then(|| "approving anything but an erasure needs the write scope".into()),
    };
    if let Some(message) = lack {
        return Err(Failure::new("insufficient_scope", message));
    }
    let approver = Approver::Client { name: &call.caller.client, base_url: &call.base_url(), may_erase };
    let mut logbook = coaching::approve(&call.relay, call.athlete(), &id, approver).await??;
    if find(&logbook, &id)?.kind == ProposalKind::Delivery {
        logbook = see_through(&call.relay, call.athlete(), &id, (call.arrival.at + DELIVERY_LIMIT).into()).await?;
    }
    let proposal = find(&logbook, &id)?;
    Ok(fitted(|room| {
        let sessions = proposal.preview.after.iter().map(|(id, session)| Planned {
            id: id.clone(),
            date: session.date.to_string(),
            sport: session.sport,
            name: room.text(&session.name),
        });
        let (brief, warnings) =
            (ProposalBrief::new(&logbook, &id, proposal, room), findings(&proposal.review.warnings));
        Approved {
            brief,
            sessions: sessions.collect(),
            warnings,
            delivery: ProgressView::of(&logbook, &id, proposal, room),
        }
    }))
}

/// Turns a proposal down, so that it can no longer be approved. Nothing else changes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RejectProposal {
    proposal_id: String,
    reason: Option<String>,
}

pub async fn reject_proposal(
    call: Call,
    RejectProposal { proposal_id, reason }: RejectProposal,
) -> Outcome<ProposalBrief> {
    let (id, reason) =
        (ProposalId::from(proposal_id.as_str()), given::optional_text("reason", reason.as_deref(), REASON_CHARS)?);
    let logbook = coaching::reject(&call.relay, call.athlete(), &id, reason).await??;
    let proposal = find(&logbook, &id)?;
    Ok(fitted(|room| ProposalBrief::new(&logbook, &id, proposal, room)))
}

pub(super) fn find<'a>(records: &'a Records, id: &ProposalId) -> Outcome<&'a Proposal> {
    records.proposals.get(id).ok_or_else(|| Failure::from(coaching::unknown(id)))
}
