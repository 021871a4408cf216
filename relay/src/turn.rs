//! Which one process talks to the providers. Two could each make the same calendar entry, or use up a quota.
//!
//! With SQLite it holds a lock in the data folder. With PostgreSQL it holds a row, and counts beats in it. Each process
//! times those by its own clock, so no two clocks need agree.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::data_dir::Lock;
use crate::relay::Shared;

const BEAT_PERIOD: Duration = Duration::from_secs(1);
/// With no beat stored for this long, the holder drops its work.
const GIVE_UP_AFTER: Duration = Duration::from_secs(8);
/// Longer, so that the holder has let go before another begins.
const TAKE_OVER_AFTER: Duration = Duration::from_secs(15);

pub struct Turn<'a>(&'a Shared, Hold);

enum Hold {
    Folder {
        _lock: Lock,
    },
    /// Since just before it was written.
    Row(Instant),
}

impl<'a> Turn<'a> {
    pub async fn if_free(shared: &'a Shared) -> anyhow::Result<Option<Self>> {
        Self::take(shared, None).await
    }

    /// For as long as it takes.
    pub async fn wait(shared: &'a Shared) -> Self {
        let mut unchanged_since = None;
        loop {
            if let Ok(beats) = shared.store.turn_beats().await {
                unchanged_since.take_if(|(seen, _)| *seen != beats);
                let (_, since) = *unchanged_since.get_or_insert((beats, Instant::now()));
                match Self::take(shared, (since.elapsed() >= TAKE_OVER_AFTER).then_some(beats)).await {
                    Ok(Some(turn)) => return turn,
                    Ok(None) => {}
                    Err(error) => tracing::debug!(%error, "cannot take the turn at the providers"),
                }
            }
            sleep(BEAT_PERIOD).await;
        }
    }

    /// `None` if the turn was lost first, which drops the work.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let Self(shared, Hold::Row(taken_at)) = self else { return Some(work.await) };
        let keep = async {
            let mut stored_at = *taken_at;
            loop {
                let beat = async {
                    sleep(BEAT_PERIOD).await;
                    (Instant::now(), shared.store.beat_turn(&shared.id).await)
                };
                match timeout_at(stored_at + GIVE_UP_AFTER, beat).await {
                    Ok((began, Ok(true))) => stored_at = began,
                    Ok((_, Err(_))) => {}
                    Ok((_, Ok(false))) | Err(_) => return,
                }
            }
        };
        tokio::select! {
            biased;
            () = keep => None,
            done = work => Some(done),
        }
    }

    /// So that the next need not wait to take it over.
    pub async fn end(self) {
        if let Self(shared, Hold::Row(_)) = self {
            let _ = timeout(BEAT_PERIOD, shared.store.release_turn(&shared.id)).await;
        }
    }

    async fn take(shared: &'a Shared, if_still: Option<i64>) -> anyhow::Result<Option<Self>> {
        let began = Instant::now();
        let hold = match shared.store.is_postgres() {
            true => shared.store.take_turn(&shared.id, if_still).await?.then_some(Hold::Row(began)),
            false => shared.data_dir.lock_for_providers()?.map(|_lock| Hold::Folder { _lock }),
        };
        Ok(hold.map(|hold| Self(shared, hold)))
    }
}
