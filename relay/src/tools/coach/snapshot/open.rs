//! What awaits an answer.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use spotter_coach::Situation;
use spotter_coach::anomaly::AnomalyState;
use spotter_model::ActivityId;

use super::few;
use crate::coaching::State;
use crate::logbook::{Logbook, Proposal, ProposalId, ProposalKind, Records};
use crate::tools::views::Room;
use crate::tools::views::anomaly::AnomalyView;
use crate::tools::views::memory::NoteView;

/// Each list has its first few, and `counts` says how long it is.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    /// Those that were never raised, newest first.
    anomalies: Vec<AnomalyView>,
    pub possible_duplicates: Vec<Duplicate>,
    pub proposals: Vec<ProposalView>,
    decisions_due: Vec<NoteView>,
    pub counts: Counts,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub anomalies: usize,
    /// Raised already and not answered. Do not raise them again.
    anomalies_asked: usize,
    pub possible_duplicates: usize,
    pub proposals: usize,
    pub decisions_due: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Duplicate {
    pub date: String,
    activity_id: ActivityId,
    maybe_same_as: ActivityId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalView {
    pub proposal_id: ProposalId,
    kind: ProposalKind,
    pub summary: String,
    approve_with: String,
}

impl Open {
    pub fn new(records: &Logbook, now: &Situation, room: Room) -> Self {
        let (anomalies, asked): (Vec<_>, Vec<_>) =
            now.anomalies().into_iter().rev().partition(|anomaly| anomaly.state == AnomalyState::Open);
        let (calendar, decisions) = (records.calendar(), now.memory.decisions_due(now.today()));
        let doubts = records.doubts();
        let dated = |(id, other)| Some((calendar.place(records.activities.get(id)?.start).date, id, other));
        let mut duplicates: Vec<(_, &ActivityId, _)> =
            doubts.iter().map(|(one, other)| (one, other)).filter_map(dated).collect();
        duplicates.sort_by_key(|(date, ..)| Reverse(*date));
        let mut proposals: Vec<_> =
            records.proposals.iter().filter(|(_, it)| it.state(records) == State::Open).collect();
        proposals.sort_by_key(|(_, proposal)| Reverse(proposal.made_at));
        Self {
            counts: Counts {
                anomalies: anomalies.len(),
                anomalies_asked: asked.len(),
                possible_duplicates: duplicates.len(),
                proposals: proposals.len(),
                decisions_due: decisions.len(),
            },
            anomalies: first(anomalies, few(5, room), |it| AnomalyView::new(&it, room)),
            possible_duplicates: first(duplicates, few(3, room), |(date, id, other)| Duplicate {
                date: date.to_string(),
                activity_id: id.clone(),
                maybe_same_as: other.clone(),
            }),
            proposals: first(proposals, few(3, room), |(id, it)| ProposalView::new(records, id, it, room)),
            decisions_due: first(decisions, few(3, room), |(id, note)| NoteView::new(id, note, now.today(), room)),
        }
    }
}

impl ProposalView {
    fn new(records: &Records, id: &ProposalId, proposal: &Proposal, room: Room) -> Self {
        let is_the_athletes = proposal.kind == ProposalKind::Clearance && !records.approvals.clearances_in_chat;
        Self {
            proposal_id: id.clone(),
            kind: proposal.kind,
            summary: room.text(&proposal.summary),
            approve_with: match is_the_athletes {
                true => format!("the athlete opens the web page, or runs `spotter-relay proposal approve {id}`"),
                false => "approve_proposal".into(),
            },
        }
    }
}

fn first<T, View>(all: Vec<T>, most: usize, view: impl FnMut(T) -> View) -> Vec<View> {
    all.into_iter().take(most).map(view).collect()
}
