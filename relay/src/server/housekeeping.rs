//! What a serving relay does by itself. Each chore has its own loop, so one that stalls holds up no other.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::bus::Topic;
use crate::intake::bring_up_to_date;
use crate::relay::{REFRESH_LIMIT, Shared, follow_revocations};
use crate::turn::Turn;
use crate::under_way::note_workouts;

const POLL_PERIOD: Duration = Duration::from_millis(500);
const TIDY_PERIOD: Duration = Duration::from_secs(3600);
const AUDIT_KEPT: SignedDuration = SignedDuration::from_hours(90 * 24);
const PARTIAL_UPLOADS_KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

pub async fn run(shared: Arc<Shared>, shutdown: CancellationToken) {
    let interruptible = async { tokio::join!(follow_directory(&shared), tidy(&shared), note_workouts(&shared)) };
    // A flush is never cut short, since its lines would be lost.
    let audit = async {
        while shutdown.run_until_cancelled(sleep(POLL_PERIOD)).await.is_some() {
            shared.audit.flush(&shared.store).await;
        }
    };
    tokio::join!(shutdown.run_until_cancelled(interruptible), audit, serve_providers(&shared, &shutdown));
}

/// With the other relays of a cluster.
pub async fn keep_in_touch(shared: Arc<Shared>) {
    let Some(across) = &shared.agents.across else { return };
    let watch = async {
        let mut was_up = None;
        loop {
            sleep(POLL_PERIOD * 2).await;
            match (across.bus.is_up(Topic::Commands), was_up.replace(across.bus.is_up(Topic::Commands))) {
                (true, None | Some(false)) => tracing::info!("connected to NATS"),
                (false, None | Some(true)) => {
                    tracing::error!("cannot reach NATS at NATS_URL, and so no agent that is on another relay");
                }
                _ => {}
            }
        }
    };
    tokio::join!(
        across.serve(&shared.agents, shared.watch_directory()),
        follow_revocations(&shared, &across.bus),
        watch
    );
}

async fn serve_providers(shared: &Arc<Shared>, shutdown: &CancellationToken) {
    while let Some(turn) = shutdown.run_until_cancelled(Turn::wait(shared)).await {
        if shared.bus.is_some() {
            tracing::info!("this relay now syncs and delivers");
        }
        let work = async { tokio::join!(crate::sync::run(shared), crate::delivery::serve(shared)) };
        if shutdown.run_until_cancelled(turn.during(work)).await.is_some() {
            tracing::warn!("this relay has lost its turn to sync and deliver");
        }
        turn.end().await;
    }
}

/// Brings in what other processes change, when no request does: it is what disconnects a revoked agent.
async fn follow_directory(shared: &Shared) {
    let mut failing = false;
    loop {
        let failure = shared.fresh_directory(REFRESH_LIMIT).await.err();
        match (&failure, failing) {
            (Some(error), false) => tracing::error!(%error, "the database is failing; stop_workout still works"),
            (None, true) => tracing::info!("the database is back"),
            _ => {}
        }
        failing = failure.is_some();
        shared.metrics.note_database(!failing);
        sleep(POLL_PERIOD).await;
    }
}

async fn tidy(shared: &Shared) {
    loop {
        shared.limiter.forget_idle(Instant::now());
        let chores = async {
            let now = Timestamp::now();
            shared.store.delete_audit_before(now.checked_sub(AUDIT_KEPT)?).await?;
            shared.store.delete_uploads_before(now.checked_sub(PARTIAL_UPLOADS_KEPT)?).await?;
            shared.store.delete_grants_and_apps_expired(now).await?;
            shared.store.delete_handovers_expired(now).await?;
            for athlete in shared.store.athletes_analysed_before(spotter_science::ANALYSIS_VERSION).await? {
                bring_up_to_date(shared, &athlete).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = chores.await {
            tracing::warn!(%error, "cannot tidy the database; trying again in an hour");
        }
        sleep(TIDY_PERIOD).await;
    }
}
