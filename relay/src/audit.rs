//! Who called which tool. Lines wait in memory, so that no call waits for the database on their account.

use std::sync::Mutex;

use jiff::Timestamp;
use spotter_model::gym::{Adjustment, Command};
use spotter_model::text::excerpt;
use spotter_model::{AgentId, AthleteId};

use crate::directory::Caller;
use crate::lock::lock;
use crate::store::{AuditLine, Store};

/// When this many are waiting, further lines are dropped and their number is logged.
const MOST_WAITING: usize = 20_000;

#[derive(Default)]
pub struct Audit(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    lines: Vec<AuditLine>,
    dropped: u64,
}

/// What the tool's name does not already say.
pub fn particulars(command: &Command) -> Option<String> {
    Some(match command {
        Command::Stop | Command::ListDevices { .. } => return None,
        Command::Start(start) => excerpt(&start.workout.name),
        Command::SetSpeed(speed) => speed.to_string(),
        Command::SetIncline(incline) => incline.to_string(),
        Command::SetPower(power) => power.to_string(),
        Command::Adjust(Adjustment::Pause) => "pause".into(),
        Command::Adjust(Adjustment::Resume) => "resume".into(),
        Command::Adjust(Adjustment::Skip { .. }) => "skip".into(),
        Command::Adjust(Adjustment::Back { .. }) => "back".into(),
        Command::Adjust(Adjustment::Extend { seconds, .. }) => format!("extend by {seconds} s"),
        Command::Adjust(Adjustment::Scale { percent }) => format!("scale to {percent} %"),
        Command::Adjust(Adjustment::Cue { .. }) => "cue".into(),
        Command::Pair { role, address: Some(address) } => format!("{role} {address}"),
        Command::Pair { role, address: None } => format!("no {role}"),
    })
}

impl Audit {
    pub fn note(&self, caller: &Caller, tool: &'static str, sent: Vec<(AgentId, Option<String>)>, outcome: &str) {
        let (athlete, client) = (caller.athlete.id.clone(), caller.client.clone());
        let command = sent.iter().find_map(|(_, command)| command.clone());
        let agents = sent.into_iter().map(|(agent, _)| agent).collect();
        self.record(AuditLine {
            athlete,
            at: Timestamp::now(),
            client,
            tool,
            agents,
            command,
            outcome: outcome.into(),
        });
    }

    pub fn forget(&self, athlete: &AthleteId) {
        lock(&self.0).lines.retain(|line| line.athlete != *athlete);
    }

    fn record(&self, line: AuditLine) {
        let mut waiting = lock(&self.0);
        if waiting.lines.len() < MOST_WAITING {
            waiting.lines.push(line);
        } else {
            waiting.dropped += 1;
        }
    }

    /// Lines that cannot be written wait for the next flush.
    pub async fn flush(&self, store: &Store) {
        let Waiting { lines, dropped } = std::mem::take(&mut *lock(&self.0));
        if dropped > 0 {
            tracing::warn!(dropped, "audit lines were lost because the database fell behind");
        }
        if !lines.is_empty()
            && let Err(error) = store.append_audit(&lines).await
        {
            tracing::debug!(%error, "cannot write the audit log");
            lines.into_iter().for_each(|line| self.record(line));
        }
    }
}
