//! `/proposals/ID`: a change that waits for the athlete, and their answer.

use askama::Template;
use axum::extract::Path;
use serde::Deserialize;
use serde_json::json;
use spotter_coach::gates::Finding;
use spotter_coach::session::{Session, SessionId};

use super::delivery::{self, Delivery};
use super::forms::{Told, capitalised, not_found, show_told};
use super::measures::{full_day, label, moment};
use super::plan::{Card, totals};
use super::{Frame, Posted, Section, Shown, Signed};
use crate::coaching::{self, Approver, State};
use crate::logbook::{Decision, ProposalId, ProposalKind};
use crate::store::until_not_overtaken;

#[derive(Template)]
#[template(path = "proposal.html")]
struct Page {
    frame: Frame,
    state: String,
    is_open: bool,
    is_clearance: bool,
    is_erasure: bool,
    summary: String,
    client: String,
    reason: Option<String>,
    history: String,
    /// Before and after, each under its heading.
    sides: Vec<(&'static str, Vec<Card>)>,
    left_out: usize,
    delivery: Option<Delivery>,
    /// Each Monday, with its totals before and after.
    weeks: Vec<(String, String, String)>,
    warnings: Vec<String>,
    unchecked: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Answer {
    Approve,
    Reject {
        #[serde(default)]
        reason: String,
    },
}

pub async fn page(signed: Signed, Path(id): Path<String>) -> Shown {
    render(&signed, &id.as_str().into(), None).await
}

pub async fn decide(Path(id): Path<String>, Posted(signed, answer): Posted<Answer>) -> Shown {
    let (id, shared, athlete) = (ProposalId::from(id.as_str()), &signed.relay.shared, &signed.caller.athlete.id);
    let told: Told = match answer {
        Answer::Approve => {
            let decided = until_not_overtaken(|| coaching::approve(shared, athlete, &id, Approver::Page)).await?;
            let outcome = decided.as_ref().map_or_else(|refusal| &*refusal.code, |_| "ok");
            shared.audit.note(&signed.caller, "approve_proposal", vec![], outcome);
            match decided {
                Ok(_) => Ok(delivery::approved(shared, athlete, &id).await?),
                Err(refusal) => Err(refusal.into()),
            }
        }
        Answer::Reject { reason } => {
            let arguments = json!({"proposalId": id, "reason": Some(reason.trim()).filter(|it| !it.is_empty())});
            signed.call("reject_proposal", arguments).await.map(|_| "Rejected. Nothing has changed.".into())
        }
    };
    render(&signed, &id, Some(told)).await
}

async fn render(signed: &Signed, id: &ProposalId, told: Option<Told>) -> Shown {
    let logbook = signed.relay.shared.logbook(&signed.caller.athlete.id).await?;
    let proposal = logbook.proposals.get(id).ok_or_else(|| not_found("proposal"))?;
    let training = logbook.training().await;
    let (now, state) = (logbook.situation(&training), proposal.state(&logbook));
    let (preview, review) = (&proposal.preview, &proposal.review);
    let cards = |sessions: &[(SessionId, Session)]| -> Vec<_> {
        sessions.iter().map(|(_, session)| Card::new(&logbook, &now, session)).collect()
    };
    let words = |finding: &Finding| capitalised(&finding.message);
    let when = |at| moment(&logbook, at);
    let outcome = match (&proposal.decision, state) {
        (Decision::Approved(receipt), _) => format!("Approved on {} ({}).", when(receipt.at), receipt.by),
        (Decision::Rejected { at, reason: Some(reason) }, _) => format!("Rejected on {}: {reason}", when(*at)),
        (Decision::Rejected { at, .. }, _) => format!("Rejected on {}.", when(*at)),
        (_, State::Open) => format!("It expires on {}.", when(proposal.expires_at)),
        (_, State::Expired) => "It has expired. Ask your coach to propose it again.".into(),
        _ => "What it was made on has changed since. Ask your coach to propose it again.".into(),
    };
    let mut sides = vec![("Before", cards(&preview.before)), ("After", cards(&preview.after))];
    sides.retain(|_| !preview.before.is_empty() || !preview.after.is_empty());
    let page = Page {
        frame: signed.frame(&format!("{} proposal", label(proposal.kind)), Section::Plan).after(told),
        state: label(state),
        is_open: state == State::Open,
        is_erasure: proposal.kind == ProposalKind::Erasure,
        is_clearance: proposal.kind == ProposalKind::Clearance,
        summary: proposal.summary.clone(),
        client: proposal.client.clone(),
        reason: proposal.reason.clone(),
        history: format!("Proposed on {}. {outcome}", when(proposal.made_at)),
        left_out: preview.left_out,
        delivery: Delivery::of(&logbook, id, proposal),
        weeks: preview.weeks.iter().map(|(monday, old, new)| (full_day(*monday), totals(*old), totals(*new))).collect(),
        warnings: review.warnings.iter().chain(&review.grounding).map(words).collect(),
        unchecked: review.unchecked.iter().map(words).collect(),
        sides,
    };
    show_told(&page, &page.frame)
}
