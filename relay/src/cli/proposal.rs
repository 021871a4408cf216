//! `proposal`: where the athlete says yes in person.

use anyhow::{Context, bail};
use clap::{Subcommand, ValueEnum};
use spotter_coach::wording;
use spotter_model::text::printable;
use spotter_model::{AthleteId, AthleteName};

use super::{Whose, delivery};
use crate::Relay;
use crate::coaching::{self, Approver, State};
use crate::logbook::{Proposal, ProposalId, ProposalKind, Records};
use crate::store::until_not_overtaken;

#[derive(Subcommand)]
pub enum ProposalCommand {
    /// Print each open proposal's id, athlete, kind, state and summary
    List {
        #[command(flatten)]
        whose: Whose,
        /// Also those that are decided, expired or superseded
        #[arg(long)]
        all: bool,
    },
    /// Print what a proposal would change, with its warnings
    Show {
        id: ProposalId,
        #[command(flatten)]
        whose: Whose,
    },
    /// Make a proposal take effect
    Approve {
        id: ProposalId,
        #[command(flatten)]
        whose: Whose,
    },
    /// Turn a proposal down
    Reject {
        id: ProposalId,
        #[command(flatten)]
        whose: Whose,
        #[arg(long)]
        reason: Option<String>,
    },
    /// Choose whether an AI client may approve a clearance, which lifts an injury's restriction or loosens a limit
    ClearancesInChat {
        choice: Choice,
        #[arg(long, value_name = "NAME")]
        athlete: AthleteName,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Choice {
    Allow,
    Deny,
}

pub async fn run(relay: &Relay, command: ProposalCommand) -> anyhow::Result<Vec<String>> {
    let shared = &relay.shared;
    let lines =
        match command {
            ProposalCommand::List { whose, all } => {
                let mut lines = vec![];
                for (athlete, name) in athletes(relay, &whose).await? {
                    let logbook = shared.logbook(&athlete).await?;
                    let mut proposals: Vec<_> =
                        logbook.proposals.iter().map(|(id, it)| (id, it, it.state(&logbook))).collect();
                    proposals.sort_by_key(|(_, proposal, _)| proposal.made_at);
                    let wanted = proposals.into_iter().filter(|(.., state)| all || *state == State::Open);
                    lines.extend(wanted.map(|(id, it, state)| {
                        format!("{id}\t{name}\t{}\t{state}\t{}", it.kind, printable(&it.summary))
                    }));
                }
                lines
            }
            ProposalCommand::Show { id, whose } => {
                let logbook = shared.logbook(&owner(relay, &whose, &id).await?).await?;
                let lines = |proposal| [shown(&logbook, proposal), delivery::shown(&logbook, &id, proposal)].concat();
                logbook.proposals.get(&id).map(lines).unwrap_or_default()
            }
            ProposalCommand::Approve { id, whose } => {
                let athlete = owner(relay, &whose, &id).await?;
                let logbook =
                    until_not_overtaken(|| coaching::approve(shared, &athlete, &id, Approver::CommandLine)).await??;
                let proposal = logbook.proposals.get(&id);
                let mut lines = Vec::from_iter(proposal.map(|it| format!("approved {id}: {}", printable(&it.summary))));
                if proposal.is_some_and(|it| it.kind == ProposalKind::Delivery) {
                    lines.extend(delivery::carry_out(shared, &athlete, &id).await?);
                }
                lines
            }
            ProposalCommand::Reject { id, whose, reason } => {
                let (athlete, reason) =
                    (owner(relay, &whose, &id).await?, reason.map(|text| text.chars().take(500).collect::<String>()));
                until_not_overtaken(|| coaching::reject(shared, &athlete, &id, reason.clone())).await??;
                vec![format!("rejected {id}")]
            }
            ProposalCommand::ClearancesInChat { choice, athlete: name } => {
                let athlete = &relay.athlete(&name).await?.id;
                let set = || async move {
                    let mut draft = shared.draft(athlete).await?;
                    draft.approvals.clearances_in_chat = choice == Choice::Allow;
                    draft.commit().await
                };
                until_not_overtaken(set).await?;
                vec![format!(
                    "AI clients {} approve {name}'s clearances",
                    if choice == Choice::Allow { "may" } else { "may not" }
                )]
            }
        };
    Ok(lines)
}

fn shown(records: &Records, proposal: &Proposal) -> Vec<String> {
    let mut lines = vec![format!("{} ({}, from {})", proposal.summary, proposal.state(records), proposal.client)];
    lines.extend(proposal.reason.iter().map(|reason| format!("reason: {reason}")));
    for (sign, sessions) in [('-', &proposal.preview.before), ('+', &proposal.preview.after)] {
        lines.extend(sessions.iter().map(|(_, session)| {
            let content = wording::content(session).or(session.duration_s.map(spotter_model::text::clock));
            format!("{sign} {} {} {}: {}", session.date, session.sport, session.name, content.unwrap_or_default())
        }));
    }
    let weeks = proposal.preview.weeks.iter();
    lines.extend(
        weeks.map(|(monday, before, after)| format!("week of {monday}: load {} to {}", before.load, after.load)),
    );
    let review = &proposal.review;
    lines
        .extend(review.warnings.iter().chain(&review.grounding).map(|finding| format!("warning: {}", finding.message)));
    lines.extend(review.unchecked.iter().map(|finding| format!("not checked: {}", finding.message)));
    lines.iter().map(|line| printable(line).into()).collect()
}

async fn athletes(relay: &Relay, whose: &Whose) -> anyhow::Result<Vec<(AthleteId, AthleteName)>> {
    let athletes = match &whose.athlete {
        Some(name) => vec![relay.athlete(name).await?],
        None => relay.athletes().await?,
    };
    Ok(athletes.into_iter().map(|athlete| (athlete.id, athlete.name)).collect())
}

async fn owner(relay: &Relay, whose: &Whose, id: &ProposalId) -> anyhow::Result<AthleteId> {
    let mut owners = vec![];
    for (athlete, _) in athletes(relay, whose).await? {
        if relay.shared.logbook(&athlete).await?.proposals.get(id).is_some() {
            owners.push(athlete);
        }
    }
    if owners.len() > 1 {
        bail!("several athletes have a proposal {id}; give --athlete");
    }
    owners
        .pop()
        .with_context(|| format!("there is no proposal {:?}; see `spotter-relay proposal list`", id.to_string()))
}
