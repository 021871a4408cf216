//! The way to an athlete's logbook.

use std::sync::Arc;
use std::time::Duration;

use spotter_model::AthleteId;

use super::Shared;
use crate::logbook::Logbook;
use crate::store::StoreError;

impl Shared {
    /// With every change that any process has made so far.
    pub async fn logbook(&self, athlete: &AthleteId) -> Result<Arc<Logbook>, StoreError> {
        self.logbook_at(athlete, self.store.logbook_revision(athlete).await?).await
    }

    /// Of that revision or a later one.
    pub async fn logbook_at(&self, athlete: &AthleteId, revision: i64) -> Result<Arc<Logbook>, StoreError> {
        self.logbooks.at(&self.store, athlete, revision).await
    }

    /// Fresh if the database answers within `limit`, and otherwise with all that this process has seen.
    pub async fn best_logbook(&self, athlete: &AthleteId, limit: Duration) -> Arc<Logbook> {
        let fresh = tokio::time::timeout(limit, self.logbook(athlete)).await.ok().and_then(Result::ok);
        fresh.unwrap_or_else(|| self.logbooks.slot(athlete).latest())
    }
}
