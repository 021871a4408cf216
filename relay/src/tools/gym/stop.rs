//! `stop_workout`. Nothing on its way to an agent waits for the database.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::gym::{Answer, Command, StopOutcome, StopReport};

use super::access::{Access, enrolled, is_called};
use crate::agents::{Answered, Unanswered};
use crate::directory::Agent;
use crate::tools::{Call, Failure, Outcome};

/// So that no agent can make the answer too large to give.
const DETAIL_CHARS: usize = 300;

/// Emergency stop: stops the treadmill or trainer now, and keeps what was recorded. Any token may call it at any time,
/// so never ask first. If it returns an error the machine may still be running: tell the person at once to use the
/// safety key.
#[derive(Deserialize, JsonSchema)]
pub struct StopWorkout {
    /// Its name or id. Leave it out to stop every machine.
    agent: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Stopped {
    /// The worst among the agents: `stopped` is seen at rest, and `slowing` is seen to slow. The rest come as errors.
    outcome: StopOutcome,
    detail: String,
    agents: Vec<AgentStopped>,
}

#[derive(Serialize, JsonSchema)]
struct AgentStopped {
    agent: String,
    outcome: StopOutcome,
}

pub async fn stop_workout(call: Call, StopWorkout { agent: key }: StopWorkout) -> Outcome<Stopped> {
    // With nobody to stop, there is time to ask whether an agent was shared a moment ago.
    let nobody = enrolled(&call, &call.directory).is_empty();
    let directory = if nobody { call.relay.best_directory().await } else { call.directory.clone() };
    let mut agents = enrolled(&call, &directory);
    // A name that fits none stops them all.
    if let Some(named) = agents.iter().copied().find(|agent| key.as_ref().is_some_and(|key| is_called(agent, key))) {
        agents = vec![named];
    }
    let mut reports = join_all(agents.iter().map(|agent| stop(&call, agent))).await;
    reports.sort_by_key(|(_, report)| std::cmp::Reverse(report.outcome));
    let (outcome, detail) = match &reports[..] {
        [] => (StopOutcome::Unreachable, "no agent is enrolled, so the relay can reach no machine".into()),
        [(_, only)] => (only.outcome, only.detail.clone()),
        [(_, worst), ..] => {
            let each = reports.iter().map(|(agent, report)| format!("{agent} ({}): {}", report.outcome, report.detail));
            (worst.outcome, each.collect::<Vec<_>>().join("; "))
        }
    };
    if outcome.is_failure() {
        return Err(failure(StopReport { outcome, detail }));
    }
    let agents = reports.into_iter().map(|(agent, report)| AgentStopped { agent, outcome: report.outcome });
    Ok(Stopped { outcome, detail, agents: agents.collect() })
}

pub fn stop_failed_in_relay() -> Failure {
    failure(StopReport { outcome: StopOutcome::Unconfirmed, detail: "the relay failed while sending the stop".into() })
}

pub async fn stop(call: &Call, agent: &Agent) -> (String, StopReport) {
    let name = &agent.name;
    let kept = "the stop is kept in case it comes back soon, but do not count on that";
    let (outcome, detail) = match call.send(&agent.id, Command::Stop).await {
        Ok(Answered { reply: Ok(Answer::Stop(report)), status })
            if Access::of(call, agent, &status).shows_messages() =>
        {
            (report.outcome, report.detail.chars().take(DETAIL_CHARS).collect())
        }
        Ok(Answered { reply: Ok(Answer::Stop(report)), .. }) => {
            let caveat = Some(StopReport::TREADMILL_UNREACHED).filter(|caveat| report.detail.contains(caveat));
            (report.outcome, Vec::from_iter([without_readings(report.outcome)].into_iter().chain(caveat)).join("; "))
        }
        Ok(_) => (StopOutcome::Unconfirmed, format!("{name} did not say that it was stopping")),
        Err(Unanswered::Offline) => (StopOutcome::Unreachable, format!("{name} is offline; {kept}")),
        Err(Unanswered::CutOff) => (
            StopOutcome::Unreachable,
            format!("{name} is not on this relay, which has lost touch with the others; {kept}"),
        ),
        Err(_) => (StopOutcome::Unreachable, format!("{name} did not answer; {kept}")),
    };
    call.relay.metrics.note_stop(outcome);
    tracing::info!(agent = %agent.id, client = call.caller.to_string(), %outcome, "stop");
    (name.clone(), StopReport { outcome, detail })
}

/// For an athlete who stops someone else's workout.
pub fn without_readings(outcome: StopOutcome) -> &'static str {
    match outcome {
        StopOutcome::Stopped => "the machine is at rest",
        StopOutcome::Slowing => "the machine is slowing down",
        StopOutcome::Unconfirmed => "the agent cannot yet see whether the machine is stopping",
        StopOutcome::NotResponding => "the machine is not slowing down",
        StopOutcome::Unreachable => "the machine cannot be reached",
    }
}

fn failure(report: StopReport) -> Failure {
    Failure { code: report.outcome.to_string(), text: report.to_string() }
}
