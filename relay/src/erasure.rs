//! Removes an athlete for good: their rows, the bytes that those leave in SQLite's files, and what is in memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use spotter_model::gym::Refusal;
use spotter_model::{AthleteId, AthleteName};

use crate::Relay;
use crate::directory::Agent;
use crate::export::files_of;
use crate::relay::{REFRESH_LIMIT, Shared};
use crate::store::StoreError;
use crate::under_way::UnderWay;

pub const DATA_PAGE: &str = "/account/data";
pub const WORKOUT_RUNNING: &str = "workout_running";
const REWRITE_TRIES: u32 = 3;

pub const CANNOT_REACH: [&str; 5] = [
    "Recordings and settings on an agent's own computer.",
    "Exports, and the operator's backups and logs.",
    "What AI clients were told, and what Garmin or any other provider has. Sessions on a calendar can no longer be \
     withdrawn afterwards, so withdraw them first.",
    "Keys and access given at Garmin or intervals.icu: the relay forgets them, but they work until they are revoked there.",
    "With PostgreSQL, its own files: they keep deleted rows until the operator clears them.",
];

/// What erasing an account removes, besides its profile, thresholds, goals, coaching memory, password and audit log.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Holdings {
    activities: usize,
    original_files: usize,
    wellness_days: usize,
    injuries: usize,
    planned_sessions: usize,
    workouts: u64,
    /// With sign-ins and connected apps.
    tokens: usize,
    /// Those that nobody else uses.
    agents: usize,
}

impl Relay {
    /// Works while another process serves. Refused while the athlete's workout is running.
    pub async fn erase_athlete(&self, name: &AthleteName) -> anyhow::Result<()> {
        Ok(erase(&self.shared, &self.athlete(name).await?.id).await??)
    }
}

pub async fn erase(shared: &Arc<Shared>, athlete: &AthleteId) -> Result<Result<(), Refusal>, StoreError> {
    let directory = shared.fresh_directory(REFRESH_LIMIT).await?;
    let under_way = UnderWay::now(shared, &directory);
    if let Some(Agent { name, .. }) = directory.agents_of(athlete).find(|agent| under_way.has(&agent.id, athlete)) {
        let message = format!(
            "a workout is under way on {name:?}, and erasing the account would take away the means to stop it. End it \
             and try again; if that agent is gone for good, `spotter-relay agent revoke --force` it first"
        );
        return Ok(Err(Refusal::new(WORKOUT_RUNNING, message)));
    }
    // A task of its own, so that a caller who goes away does not leave it half done.
    let (shared, athlete) = (shared.clone(), athlete.clone());
    let work = tokio::spawn(async move {
        shared.store.delete_athlete(&athlete).await?;
        shared.best_directory().await;
        let mut rewritten = shared.store.rewrite_file().await;
        for _ in 1..REWRITE_TRIES {
            if rewritten.is_err() {
                rewritten = shared.store.rewrite_file().await;
            }
        }
        tracing::info!("erased an athlete");
        Ok(rewritten.map_err(|error| {
            let message = format!(
                "the account is erased, but its bytes may remain in the database's files ({error}); the operator \
                 clears them with `sqlite3 relay.db 'vacuum; pragma wal_checkpoint(truncate)'`"
            );
            tracing::error!("{message}");
            Refusal::new("erased_with_traces", message)
        }))
    });
    work.await.map_err(crate::store::corrupt)?
}

impl Holdings {
    pub async fn of(shared: &Shared, athlete: &AthleteId) -> Result<Self, StoreError> {
        let (directory, logbook) = (shared.fresh_directory(REFRESH_LIMIT).await?, shared.logbook(athlete).await?);
        Ok(Self {
            activities: logbook.activities.len(),
            original_files: BTreeSet::from_iter(logbook.activities.values().flat_map(files_of)).len(),
            wellness_days: logbook.days.len(),
            injuries: logbook.injuries.len(),
            planned_sessions: logbook.plan.sessions.len(),
            workouts: shared.store.workouts(athlete, 0, 0).await?.1,
            tokens: directory.tokens.values().filter(|token| token.athlete == *athlete).count(),
            agents: directory.agents_of(athlete).filter(|agent| agent.athletes.len() == 1).count(),
        })
    }

    pub fn counts(&self) -> [(&'static str, u64); 8] {
        [
            ("Activities", self.activities as u64),
            ("Original files", self.original_files as u64),
            ("Days of wellness", self.wellness_days as u64),
            ("Injuries", self.injuries as u64),
            ("Planned sessions", self.planned_sessions as u64),
            ("Workouts", self.workouts),
            ("Tokens and sign-ins", self.tokens as u64),
            ("Unshared agents", self.agents as u64),
        ]
    }

    pub fn summary(&self) -> String {
        let counts = self.counts().map(|(what, count)| format!("{}: {count}", what.to_lowercase()));
        format!(
            "The whole account would be erased for good ({}). Copies outside the relay would stay.",
            counts.join(", ")
        )
    }
}
