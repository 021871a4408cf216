//! What `proposal` prints and does for a delivery.

use std::time::Duration;

use anyhow::ensure;
use spotter_model::AthleteId;
use spotter_model::text::printable;

use crate::coaching::State;
use crate::delivery::{Outcome, Progress, run_by_itself, see_through};
use crate::logbook::{Proposal, ProposalId, ProposalKind, Records};
use crate::relay::Shared;

/// For a serving relay to make its try.
const WAITING_LIMIT: Duration = Duration::from_secs(120);

/// Fails unless all of it is done.
pub async fn carry_out(shared: &Shared, athlete: &AthleteId, id: &ProposalId) -> anyhow::Result<Vec<String>> {
    run_by_itself(shared, athlete).await?;
    let logbook = see_through(shared, athlete, id, tokio::time::Instant::now() + WAITING_LIMIT).await?;
    let progress = Progress::of(&logbook, id);
    let lines = report(&logbook, &progress);
    let retry =
        if progress.may_retry { "\nApproving again tries at once. Only a serving relay tries by itself." } else { "" };
    let is_done = matches!(progress.outcome, Outcome::Done | Outcome::Superseded);
    ensure!(is_done, "{id} is approved. {}{retry}", lines.join("\n"));
    Ok(lines)
}

pub fn shown(records: &Records, id: &ProposalId, proposal: &Proposal) -> Vec<String> {
    let mut lines = vec![];
    for item in &proposal.preview.entries {
        let from = item.from.map(|date| format!(" from {date}")).unwrap_or_default();
        lines.push(format!("{}: {} {} {}{from}", item.key.calendar, item.verb, item.date, item.name));
        lines.extend(item.losses.iter().map(|loss| format!("  not carried: {loss}")));
    }
    if proposal.kind == ProposalKind::Delivery && proposal.state(records) == State::Approved {
        lines.extend(report(records, &Progress::of(records, id)));
    }
    lines.iter().map(|line| printable(line).into()).collect()
}

fn report(records: &Records, progress: &Progress) -> Vec<String> {
    let entries = progress.entries.iter().map(|entry| {
        let detail = entry.detail.as_ref().map(|detail| format!(". {detail}")).unwrap_or_default();
        printable(&format!("{}: {} {}: {}{detail}", entry.key.calendar, entry.date, entry.name, entry.status)).into()
    });
    [progress.in_words(|at| records.calendar().time(at))].into_iter().chain(entries).collect()
}
