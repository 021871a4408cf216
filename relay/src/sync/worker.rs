//! Does one connection's jobs, one at a time, until none is ready.

use std::cmp::Reverse;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use spotter_provider::history::History;
use spotter_provider::{Failure, Provider, RemoteId};

use super::{pull, push};
use crate::connections::{Facts, Job, Next, Outcome, Progress, Quota, Task, Unavailable, Write};
use crate::logbook::{Records, RemoteFile};
use crate::relay::{Client, Shared};
use crate::settings::Reach;
use crate::store::{ConnectionKey, StoreError};

/// After a fault of our own, so that it does not turn into a flood of requests.
const FAULT_PAUSE: Duration = Duration::from_secs(60);
/// A provider that answers each request slowly must not keep a turn from others for ever.
const JOB_LIMIT: Duration = Duration::from_secs(15 * 60);
/// A lost key may be put back at any time.
const UNUSABLE_PAUSE: SignedDuration = SignedDuration::from_mins(1);

/// Why a job broke off. It stays in the queue.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Provider(#[from] Failure),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// What a job works with.
pub struct Work<'a> {
    pub shared: &'a Shared,
    pub key: &'a ConnectionKey,
    pub outcome: Outcome,
}

pub async fn run(shared: Arc<Shared>, key: ConnectionKey) {
    match AssertUnwindSafe(work_through(&shared, &key)).catch_unwind().await {
        Ok(Ok(())) => return,
        Ok(Err(error)) => tracing::warn!(provider = %key.provider, %error, "a sync cannot use the database"),
        Err(_) => tracing::error!(provider = %key.provider, "a sync failed through a fault in Spotter"),
    }
    tokio::time::sleep(FAULT_PAUSE).await;
}

async fn work_through(shared: &Shared, key: &ConnectionKey) -> Result<(), StoreError> {
    while let Some((client, job)) = next_job(shared, key).await? {
        let mut work = Work { shared, key, outcome: Outcome::default() };
        let turn = shared.syncing.turns.acquire().await;
        match tokio::time::timeout(JOB_LIMIT, work.run(&client, &job)).await {
            Ok(Ok(())) => {}
            Ok(Err(Halt::Store(error))) => return Err(error),
            Ok(Err(Halt::Provider(failure))) => {
                tracing::warn!(provider = %key.provider, %failure, "a sync is paused");
                work.outcome.stopped_by = Some(failure);
            }
            Err(_) => work.outcome.try_again = true,
        }
        drop(turn);
        let (now, today) = (Timestamp::now(), shared.logbook(&key.athlete).await?.today());
        if let Client::Intervals(client) = &client {
            let quota = client.quota();
            work.outcome.quota =
                quota.map(|it| Quota { left_today: it.left_today, daily_limit: it.daily_limit, seen_at: now });
        }
        shared.change_connection(key, |state| state.progress.finish(&job, work.outcome.clone(), now, today)).await?;
        if key.provider == Provider::Garmin && shared.settings.providers.garmin == Reach::Live {
            // Garmin is said to allow about a hundred requests a minute, and days take several.
            tokio::time::sleep(Duration::from_secs(if job.task.is_backfill() { 6 } else { 1 })).await;
        }
    }
    Ok(())
}

/// With none, the connection is left to be due when there will be one.
async fn next_job(shared: &Shared, key: &ConnectionKey) -> Result<Option<(Client, Job)>, StoreError> {
    let Some(connection) = shared.connection(&key.athlete, key.provider).await?.filter(|it| it.row.key == *key) else {
        return Ok(None);
    };
    let (logbook, now) = (shared.logbook(&key.athlete).await?, Timestamp::now());
    let client = match shared.client_of(&connection) {
        Ok(client) => client,
        Err(Unavailable::Store(error)) => return Err(error),
        Err(_) => {
            let later = now.saturating_add(UNUSABLE_PAUSE).unwrap_or(now);
            return shared.schedule_connection(key, |_| ((), later)).await.map(|_| None);
        }
    };
    let (awaited_files, period) = (awaited_files(&logbook, key.provider), shared.settings.providers.sync_period);
    let next = shared.schedule_connection(key, |state| {
        let can_write = |write: &Write| push::is_ready(write, &logbook);
        match state.progress.next(&Facts { now, period, awaited_files: &awaited_files, can_write: &can_write }) {
            Next::Do(job) => (Some(job), Timestamp::UNIX_EPOCH),
            Next::WaitUntil(then) => (None, then),
        }
    });
    Ok(next.await?.flatten().map(|job| (client, job)))
}

/// The newest first.
pub fn awaited_files(records: &Records, provider: Provider) -> Vec<RemoteId> {
    let (calendar, mut awaited) = (records.calendar(), vec![]);
    for activity in records.activities.values() {
        let remotes = activity.remotes().filter(|it| it.is_at(provider) && it.file == RemoteFile::Awaited);
        awaited.extend(remotes.map(|remote| (Reverse(calendar.place(activity.start).at), remote.id.clone())));
    }
    awaited.sort();
    awaited.into_iter().map(|(_, id)| id).collect()
}

impl Work<'_> {
    async fn run(&mut self, client: &Client, job: &Job) -> Result<(), Halt> {
        match (client, &job.task) {
            (Client::Intervals(client), Task::Write(write)) => push::write(self, client, write).await,
            (Client::Intervals(client), _) => self.read(client, job).await,
            (Client::Garmin(client), _) => self.read(client, job).await,
        }
    }

    async fn read(&mut self, client: &impl History, job: &Job) -> Result<(), Halt> {
        match (&job.task, job.task.window()) {
            (Task::Profile, _) => pull::profile(self, client).await,
            (Task::FirstDay, _) => pull::first_day(self, client).await,
            (Task::File(id), _) => pull::file(self, client, id, Progress::is_last_try(job, Timestamp::now())).await,
            (Task::Read { why, .. }, Some(days)) => pull::days(self, client, &days, *why).await,
            _ => Ok(()),
        }
    }
}
