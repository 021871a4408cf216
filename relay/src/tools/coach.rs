//! The plan, and all that is around it. The rules are in `spotter_coach`.

mod clearance;
mod compliance;
mod get_plan;
mod get_reference;
mod lifts;
mod list_goals;
mod proposals;
mod propose_delivery;
mod propose_plan;
mod propose_program;
mod recall;
mod remember;
mod research;
mod resolve_anomaly;
mod session_input;
mod snapshot;
mod suggest_workout;

use spotter_coach::PlanChange;

pub use self::clearance::propose_clearance;
pub use self::compliance::get_compliance_report;
pub use self::get_plan::get_plan;
pub use self::get_reference::get_reference;
pub use self::lifts::{get_strength_baseline, update_lift};
pub use self::list_goals::list_goals;
pub use self::proposals::{approve_proposal, list_proposals, reject_proposal};
pub use self::propose_delivery::propose_delivery;
pub use self::propose_plan::propose_plan;
pub use self::propose_program::propose_program;
pub use self::recall::recall;
pub use self::remember::remember;
pub use self::research::research_topic;
pub use self::resolve_anomaly::resolve_anomaly;
pub use self::snapshot::{BriefView, get_coaching_snapshot};
pub use self::suggest_workout::suggest_workout;
use super::views::fitted;
use super::views::proposal::ProposalView;
use super::{Call, Failure, Outcome, given};
use crate::coaching;
use crate::logbook::{Change, Records};
use crate::relay::Draft;

const REASON_CHARS: usize = 500;

fn require_setup(records: &Records) -> Outcome<()> {
    let questions = records.setup_questions();
    if questions.is_empty() {
        return Ok(());
    }
    let message = format!("nothing is known of the athlete to plan by. Ask, and record: {}", questions.join(" "));
    Err(Failure::new("setup_required", message))
}

async fn submit_plan(call: &Call, draft: Draft<'_>, change: PlanChange, reason: Option<&str>) -> Outcome<ProposalView> {
    let is_same = change.changes_nothing(&draft.plan);
    let unchanged = Failure::new("no_change", "the plan is already so; get_plan shows it");
    if is_same { Err(unchanged) } else { submit(call, draft, Change::Plan(Box::new(change)), reason).await }
}

/// Runs the gates, stores the proposal and shows it.
async fn submit(call: &Call, mut draft: Draft<'_>, change: Change, reason: Option<&str>) -> Outcome<ProposalView> {
    let (training, reason) = (draft.before().training().await, given::optional_text("reason", reason, REASON_CHARS)?);
    let id = coaching::propose(&mut draft, &training, change, reason, &call.caller.client)?;
    let logbook = draft.commit().await?;
    let (now, proposal) = (logbook.situation(&training), proposals::find(&logbook, &id)?);
    Ok(fitted(|room| ProposalView::new(&logbook, &now, &id, proposal, &call.base_url(), room)))
}
