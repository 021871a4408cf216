//! Whose workouts are under way, so that nothing takes away the means to stop one.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use spotter_model::{AgentId, AthleteId};

use crate::directory::Directory;
use crate::lock::lock;
use crate::relay::Shared;

const NOTING_PERIOD: Duration = Duration::from_millis(200);

/// By what this process has seen, and what the serving relay has noted.
pub struct UnderWay(BTreeSet<String>);

impl UnderWay {
    pub fn now(shared: &Shared, directory: &Directory) -> Self {
        Self(seen(shared, directory).into_iter().chain(shared.data_dir.workouts_under_way()).collect())
    }

    pub fn has(&self, agent: &AgentId, athlete: &AthleteId) -> bool {
        self.0.contains(&mark(agent, athlete))
    }
}

/// Only a serving relay hears from agents, so it keeps a note of their workouts for the command line.
pub async fn note_workouts(shared: &Arc<Shared>) {
    let noted = Arc::new(Mutex::new(shared.data_dir.workouts_under_way()));
    loop {
        // With thousands of agents, looking takes milliseconds.
        let (shared, noted) = (shared.clone(), noted.clone());
        let note = move || {
            let (now, mut noted) = (seen(&shared, &shared.directory()), lock(&noted));
            if now != *noted {
                match shared.data_dir.note_workouts(&now) {
                    Ok(()) => *noted = now,
                    Err(error) => tracing::debug!(%error, "cannot note the workouts that are under way"),
                }
            }
        };
        tokio::task::spawn_blocking(note).await.ok();
        tokio::time::sleep(NOTING_PERIOD).await;
    }
}

/// An agent that went offline in a workout still counts, and a workout that is nobody's yet may be anyone's.
fn seen(shared: &Shared, directory: &Directory) -> BTreeSet<String> {
    let mut marks = BTreeSet::new();
    for agent in directory.agents.values() {
        let Some(workout) = shared.agents.last_seen(&agent.id) else { continue };
        let theirs =
            directory.athletes_of(agent).filter(|it| workout.athlete.as_ref().is_none_or(|name| *name == it.name));
        marks.extend(theirs.map(|athlete| mark(&agent.id, &athlete.id)));
    }
    marks
}

fn mark(agent: &AgentId, athlete: &AthleteId) -> String {
    format!("{agent} {athlete}")
}
