//! Who works off deliveries, and when. It is the process whose [`Turn`] it is: a serving relay, or with none the
//! command that approved.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use spotter_model::AthleteId;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::{Outcome, Progress, courier};
use crate::logbook::{Logbook, ProposalId, Run};
use crate::relay::Shared;
use crate::store::{StoreError, from_json};
use crate::turn::Turn;

/// How soon a serving relay hears of another process's approval, or of a try that has fallen due.
const POLL_PERIOD: Duration = Duration::from_secs(1);
const WATCH_PERIOD: Duration = Duration::from_millis(50);
/// After a try that could not even be counted.
const DATABASE_PAUSE: Duration = Duration::from_secs(5);
/// Others wait their turn.
const ATHLETES_AT_ONCE: usize = 16;

/// Never returns. Dropping it ends the work, which the next start takes up.
pub async fn serve(shared: &Arc<Shared>) {
    let (mut tasks, mut busy) = (JoinSet::new(), HashMap::new());
    loop {
        // The database's failures are logged where it is watched.
        for athlete in due(shared).await.unwrap_or_default() {
            if busy.len() < ATHLETES_AT_ONCE && !busy.values().any(|other| *other == athlete) {
                busy.insert(tasks.spawn(work(shared.clone(), athlete.clone())).id(), athlete);
            }
        }
        tokio::select! {
            Some(ended) = tasks.join_next_with_id() => {
                busy.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            () = shared.deliveries_due.notified() => {}
            () = sleep(POLL_PERIOD) => {}
        }
    }
}

/// Those who have waited longest first.
async fn due(shared: &Shared) -> Result<Vec<AthleteId>, StoreError> {
    let runs = shared.store.delivery_runs().await?.into_iter();
    let mut runs = Vec::from_iter(runs.filter_map(|(athlete, run)| Some((from_json::<Run>(&run).ok()?.due, athlete))));
    runs.sort();
    Ok(runs.into_iter().filter(|(due, _)| *due <= Timestamp::now()).map(|(_, athlete)| athlete).collect())
}

async fn work(shared: Arc<Shared>, athlete: AthleteId) {
    if let Err(error) = courier::work(&shared, &athlete).await {
        tracing::warn!(%error, "a delivery cannot use the database; it goes on later");
        sleep(DATABASE_PAUSE).await;
    }
}

/// For a serving relay. Waits until the delivery has had its try, or until the deadline.
pub async fn see_through(
    shared: &Shared,
    athlete: &AthleteId,
    id: &ProposalId,
    deadline: Instant,
) -> Result<Arc<Logbook>, StoreError> {
    shared.deliveries_due.notify_one();
    loop {
        let logbook = shared.logbook(athlete).await?;
        if Progress::of(&logbook, id).outcome != Outcome::UnderWay || Instant::now() >= deadline {
            return Ok(logbook);
        }
        sleep(WATCH_PERIOD).await;
    }
}

/// For a command. Gives the try to a serving relay if there is one, and otherwise makes it.
pub async fn run_by_itself(shared: &Shared, athlete: &AthleteId) -> anyhow::Result<()> {
    if let Some(turn) = Turn::if_free(shared).await? {
        let worked = turn.during(courier::work(shared, athlete)).await;
        turn.end().await;
        worked.transpose()?;
    }
    Ok(())
}
