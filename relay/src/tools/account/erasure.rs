//! `propose_erasure`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::coaching;
use crate::erasure::{CANNOT_REACH, DATA_PAGE, Holdings};
use crate::logbook::{Change, ProposalId};
use crate::tools::views::fitted;
use crate::tools::views::proposal::ProposalBrief;
use crate::tools::{Call, Failure, Outcome};

/// Proposes to erase the athlete's whole account for good, only if they ask. Says what would go and what is out of
/// reach. Nothing is erased until it is approved; offer export_data first.
#[derive(Deserialize, JsonSchema)]
pub struct ProposeErasure {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErasureProposed {
    #[serde(flatten)]
    brief: ProposalBrief,
    removes: Holdings,
    cannot_reach: Vec<String>,
    /// What to do now.
    next: String,
}

pub async fn propose_erasure(call: Call, _: ProposeErasure) -> Outcome<ErasureProposed> {
    let (mut draft, removes) = (call.draft().await?, Holdings::of(&call.relay, call.athlete()).await?);
    let (training, change) = (
        draft.before().training().await,
        Change::Erasure { athlete: call.athlete().clone(), summary: removes.summary() },
    );
    let id = coaching::propose(&mut draft, &training, change, None, &call.caller.client)?;
    let logbook = draft.commit().await?;
    let proposal = logbook.proposals.get(&id).ok_or_else(Failure::internal)?;
    Ok(ErasureProposed {
        brief: fitted(|room| ProposalBrief::new(&logbook, &id, proposal, room)),
        cannot_reach: CANNOT_REACH.map(String::from).into(),
        next: format!("Nothing is erased yet. Show the athlete all of this. {}.", ways_to_erase(&call, &id)),
        removes,
    })
}

pub fn ways_to_erase(call: &Call, id: &ProposalId) -> String {
    format!(
        "Only a token with the erase scope can approve it. The athlete can erase the account themselves at \
         {}{DATA_PAGE}, or with `spotter-relay proposal approve {id}`",
        call.base_url()
    )
}
