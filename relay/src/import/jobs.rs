//! Imports that run in a serving relay. Each goes on if its caller goes away.

use std::sync::Arc;

use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use spotter_model::AthleteId;
use tokio::task::JoinHandle;
use tokio::time::interval;
use tokio_util::sync::CancellationToken;

use super::{ImportOptions, Input, Report};
use crate::lock::lock;
use crate::relay::{Imports, Shared};
use crate::store::{Handover, StoreError};

/// Being uploaded, waiting or running. One more is refused.
const MOST_AN_ATHLETE: u32 = 4;
/// How often a running import says so, for the other relays. After three that are missed it has broken off.
const SIGN_PERIOD: SignedDuration = SignedDuration::from_secs(10);
const REPORT_KEPT: SignedDuration = SignedDuration::from_hours(24);

pub const ERASED: &str = "the account has been erased";

/// Of an athlete's latest import, on any relay.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// When that was last so.
    Running(Timestamp),
    Ended(Result<Box<Report>, String>),
}

/// One of an athlete's places.
pub struct Job {
    shared: Arc<Shared>,
    athlete: AthleteId,
    /// Cancelled when the athlete is erased.
    pub erased: CancellationToken,
}

#[derive(Debug, thiserror::Error)]
#[error("{MOST_AN_ATHLETE} imports are under way for this athlete; wait for one to end")]
pub struct Busy;

impl Imports {
    pub async fn standing(shared: &Shared, athlete: &AthleteId) -> Result<Option<Standing>, StoreError> {
        let now = Timestamp::now();
        if lock(&shared.imports.athletes).get(athlete).is_some_and(|places| places.under_way > 0) {
            return Ok(Some(Standing::Running(now)));
        }
        let kept = shared.store.handover(athlete, Handover::Import).await?;
        Ok(kept.and_then(|json| serde_json::from_slice(&json).ok()).map(|standing| match standing {
            Standing::Running(at) if now.duration_since(at) > SIGN_PERIOD * 3 => {
                Standing::Ended(Err(broke_off("the relay stopped")))
            }
            standing => standing,
        }))
    }

    pub fn admit(shared: &Arc<Shared>, athlete: &AthleteId) -> Result<Job, Busy> {
        let mut athletes = lock(&shared.imports.athletes);
        let places = athletes.entry(athlete.clone()).or_default();
        if places.under_way == MOST_AN_ATHLETE {
            return Err(Busy);
        }
        places.under_way += 1;
        Ok(Job { shared: shared.clone(), athlete: athlete.clone(), erased: places.erased.clone() })
    }
}

impl Job {
    pub fn start(self, inputs: Vec<Input>, options: ImportOptions) -> JoinHandle<Result<Report, String>> {
        tokio::spawn(async move {
            let work = async {
                let _turn = self.shared.imports.turns.acquire().await;
                super::run(&self.shared, &self.athlete, inputs, options, Arc::new(())).await
            };
            let (work, mut signs) = (self.erased.run_until_cancelled(work), interval(SIGN_PERIOD.unsigned_abs()));
            let done = CancellationToken::new();
            // Never cut short, or it could land after the report.
            let sign = async {
                while done.run_until_cancelled(signs.tick()).await.is_some() {
                    self.note(&Standing::Running(Timestamp::now())).await;
                }
            };
            let (outcome, ()) = tokio::join!(work.inspect(|_| done.cancel()), sign);
            let outcome = outcome.ok_or(ERASED)?;
            let outcome = outcome.map_err(|error| {
                tracing::error!(%error, "an import broke off");
                broke_off("the database failed")
            });
            self.note(&Standing::Ended(outcome.clone().map(Box::new))).await;
            outcome
        })
    }

    async fn note(&self, standing: &Standing) {
        let (json, now) = (serde_json::to_vec(standing).unwrap_or_default(), Timestamp::now());
        let ends = now.saturating_add(REPORT_KEPT).unwrap_or(now);
        if let Err(error) = self.shared.store.hand_over(&self.athlete, Handover::Import, &json, ends).await {
            tracing::debug!(%error, "cannot note how an import stands");
        }
    }
}

fn broke_off(why: &str) -> String {
    format!("{why}, and the import broke off; what it stored stays, so import the file again")
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(places) = lock(&self.shared.imports.athletes).get_mut(&self.athlete) {
            places.under_way = places.under_way.saturating_sub(1);
        }
    }
}
