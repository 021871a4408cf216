//! Brings history in from providers, and takes the athlete's edits to intervals.icu.
//!
//! Each connection has a queue of small jobs in the database (its `Progress`) and at most one worker, in the relay
//! whose turn it is. A job leaves the queue only after what it brought is stored, and may be done twice without harm.

mod adopt;
mod edits;
mod gear;
mod pull;
mod push;
mod standing;
mod worker;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::task::{AbortHandle, JoinSet};

pub use self::edits::queue_edits;
pub use self::standing::{Health, Standing};
use crate::relay::Shared;
use crate::store::ConnectionKey;

/// How soon a pause's end, or another process's change, is noticed.
const LOOK_PERIOD: Duration = Duration::from_secs(1);

/// Keeps a worker on each connection that is due, and on no other. They end when this is dropped.
pub async fn run(shared: &Arc<Shared>) {
    // The settings may have changed since each worked out when it is next due.
    while shared.store.make_connections_due().await.is_err() {
        tokio::time::sleep(LOOK_PERIOD).await;
    }
    let (mut workers, mut running) = (JoinSet::new(), HashMap::<ConnectionKey, AbortHandle>::new());
    loop {
        if let Ok(due) = shared.store.connections_due(Timestamp::now()).await {
            let due = std::collections::HashSet::<_>::from_iter(due);
            running.iter().filter(|(key, _)| !due.contains(key)).for_each(|(_, worker)| worker.abort());
            running.retain(|key, worker| due.contains(key) && !worker.is_finished());
            for key in due {
                running.entry(key.clone()).or_insert_with(|| workers.spawn(worker::run(shared.clone(), key)));
            }
        }
        tokio::select! {
            () = tokio::time::sleep(LOOK_PERIOD) => {}
            () = shared.syncing.news.notified() => {}
            Some(_) = workers.join_next() => {}
        }
    }
}
