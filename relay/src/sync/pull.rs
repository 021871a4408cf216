//! The jobs that read from a provider. An activity arrives as its row, and its file joins it by the import's rules.

use std::collections::HashMap;

use spotter_intervals::oauth::Area;
use spotter_model::ActivityId;
use spotter_model::activity::{ActivityType, Session};
use spotter_model::wellness::Reading;
use spotter_provider::history::{Days, Found, History, Listed};
use spotter_provider::{Failure, Provider, RemoteId};

use super::worker::{Halt, Work};
use super::{adopt, gear, push};
use crate::connections::{Mishap, NoteKind, Why};
use crate::import::{self, Report};
use crate::intake::{self, Arrival, Intake, Taken};
use crate::logbook::{Activity, MAX_ACTIVITIES, Origin, Records, Remote, RemoteFile};
use crate::relay::Draft;
use crate::store::{StoreError, corrupt, until_not_overtaken};

/// The athlete's other writes wait for no more rows than this.
const ROWS_A_COMMIT: usize = 10;

pub async fn profile(work: &mut Work<'_>, client: &impl History) -> Result<(), Halt> {
    let Some(athlete) = work.found("the profile", client.athlete().await)? else { return Ok(()) };
    let (shared, key) = (work.shared, work.key);
    let adopt = || async {
        let mut draft = shared.draft(&key.athlete).await?;
        adopt::athlete(&mut draft, key.provider, &athlete);
        draft.commit().await
    };
    until_not_overtaken(adopt).await?;
    Ok(())
}

pub async fn first_day(work: &mut Work<'_>, client: &impl History) -> Result<(), Halt> {
    let first = work.outcome.part(NoteKind::Endpoint, "the oldest activity", client.first_day().await)?;
    work.outcome.first_day = first.flatten();
    Ok(())
}

pub async fn days(work: &mut Work<'_>, client: &impl History, days: &Days, why: Why) -> Result<(), Halt> {
    if let Some(rows) = work.listed(Area::Activity, "the activities", days, client.activities(days).await).await? {
        activities(work, client, rows, why).await?;
        if why == Why::Recent {
            push::queue_uploads(work, days).await?;
        }
    }
    if let Some(mut readings) = work.listed(Area::Wellness, "wellness", days, client.wellness(days).await).await? {
        let logbook = work.shared.logbook(&work.key.athlete).await?;
        readings.retain(|reading| days.contains(&reading.date));
        if work.key.provider == Provider::Intervals {
            readings.iter_mut().for_each(|reading: &mut Reading| push::drop_our_own(reading, &logbook));
        }
        work.outcome.tally.wellness_days += import::take_wellness(work.shared, &work.key.athlete, readings).await?;
    }
    Ok(())
}

async fn activities(work: &mut Work<'_>, client: &impl History, rows: Vec<Listed>, why: Why) -> Result<(), Halt> {
    let (shared, key) = (work.shared, work.key);
    let logbook = shared.logbook(&key.athlete).await?;
    let (known, mut ready) = (rows_of(&logbook, key.provider), vec![]);
    for Listed { id, mut session, may_have_file, entry, gear, external_id } in rows {
        let earlier = known.get(&id);
        if session.about.kind == Some(ActivityType::Strength) {
            let sets =
                work.outcome.part(NoteKind::Endpoint, format!("the sets of activity {id}"), client.sets(&id).await)?;
            session.sets = sets.or_else(|| earlier.map(|(_, row)| row.sets.clone())).unwrap_or_default();
        }
        session.about.gear = gear.and_then(|id| gear::name(&logbook, key.provider, &id)).or(session.about.gear);
        let file = match earlier.map(|(remote, _)| remote.file) {
            Some(RemoteFile::Failed) if why == Why::Asked => RemoteFile::Awaited,
            Some(file) => file,
            None if !may_have_file || external_id.is_some_and(|id| push::is_ours(&id, &logbook)) => RemoteFile::Settled,
            None => RemoteFile::Awaited,
        };
        ready.push((Remote { provider: key.provider, id, entry, file, is_of_former_account: false }, session));
    }
    let analyse = move || Vec::from_iter(ready.into_iter().map(|(remote, session)| Arrival::of_row(remote, session)));
    for arrivals in tokio::task::spawn_blocking(analyse).await.map_err(corrupt)?.chunks(ROWS_A_COMMIT) {
        let store = || async { take_rows(shared.draft(&key.athlete).await?, key.provider, arrivals).await };
        for taken in until_not_overtaken(store).await? {
            match taken {
                Taken::Added(_) => work.outcome.tally.added += 1,
                Taken::Merged(_) => work.outcome.tally.merged += 1,
                Taken::Known(_) | Taken::Retracted => {}
                Taken::LogbookFull => {
                    let why = format!("an athlete may have {MAX_ACTIVITIES} activities");
                    work.outcome.mishaps.push(Mishap::new(NoteKind::BadRow, "new activities", why));
                }
            }
        }
    }
    Ok(())
}

async fn take_rows(mut draft: Draft<'_>, provider: Provider, arrivals: &[Arrival]) -> Result<Vec<Taken>, StoreError> {
    let (mut intake, mut all) = (Intake::new(&draft, false), vec![]);
    for arrival in arrivals {
        let taken = intake.take(&mut draft, arrival.clone()).await?;
        if let Taken::Known(id) = &taken {
            intake::relist(&mut draft, id, arrival.clone()).await?;
        }
        all.push(taken);
    }
    gear::settle_distances(&mut draft, provider);
    draft.commit().await.map(|_| all)
}

pub async fn file(work: &mut Work<'_>, client: &impl History, id: &RemoteId, is_last_try: bool) -> Result<(), Halt> {
    let (shared, key) = (work.shared, work.key);
    let logbook = shared.logbook(&key.athlete).await?;
    let Some((_, activity)) = awaiting(&logbook, key.provider, id) else { return Ok(()) };
    let what = format!("the file of activity {id}, of {}", logbook.calendar().place(activity.start).date);
    let (state, report) = match work.outcome.part(NoteKind::File, &what, client.original(id).await)? {
        Some(Some(bytes)) => (RemoteFile::Settled, import::take_file(shared, &key.athlete, bytes).await?),
        Some(None) => (RemoteFile::Settled, Report::default()),
        None if work.outcome.try_again && !is_last_try => return Ok(()),
        None => (RemoteFile::Failed, Report::default()),
    };
    work.outcome.tally.files += report.files_read.min(1);
    let unread = report.failures.iter().map(|note| format!("{}; the provider's summary stands for it", note.message));
    work.outcome.mishaps.extend(unread.map(|why| Mishap::new(NoteKind::File, &what, why)));
    let settle = || async { settle(shared.draft(&key.athlete).await?, key.provider, id, state, &report).await };
    Ok(until_not_overtaken(settle).await?)
}

/// The provider says that row and file are one activity, even where an edit there has made them look like two.
async fn settle(
    mut draft: Draft<'_>,
    provider: Provider,
    remote_id: &RemoteId,
    state: RemoteFile,
    report: &Report,
) -> Result<(), StoreError> {
    let Some((id, activity)) = awaiting(&draft, provider, remote_id) else { return Ok(()) };
    let (id, is_only_a_row) = (id.clone(), activity.sources.len() == 1);
    let sources = draft.activities.get_mut(&id).into_iter().flat_map(|activity| &mut activity.sources);
    let remotes = sources.filter_map(|source| source.remote.as_mut());
    remotes.filter(|it| it.provider == provider && it.id == *remote_id).for_each(|remote| remote.file = state);
    match (report.added, report.merged + report.skipped, report.retracted, &report.activity_ids[..]) {
        (1, 0, 0, [apart]) => intake::merge(&mut draft, &id, apart).await?,
        (0, 0, 1.., _) if is_only_a_row => drop(intake::retract(&mut draft, &id)),
        _ => {}
    }
    draft.commit().await.map(drop)
}

fn awaiting<'a>(records: &'a Records, provider: Provider, id: &RemoteId) -> Option<(&'a ActivityId, &'a Activity)> {
    let is_it = |it: &Remote| it.provider == provider && it.id == *id && it.file == RemoteFile::Awaited;
    records.activities.iter().find(|(_, activity)| activity.remotes().any(is_it))
}

/// This provider's rows, as they were last listed.
pub fn rows_of(records: &Records, provider: Provider) -> HashMap<&RemoteId, (&Remote, &Session)> {
    let sources = records.activities.values().flat_map(|activity| &activity.sources);
    let rows = sources.filter_map(|source| match (&source.remote, &source.origin) {
        (Some(remote), Origin::Summary(row)) if remote.provider == provider => Some((&remote.id, (remote, &**row))),
        _ => None,
    });
    rows.collect()
}

impl Work<'_> {
    /// A refusal may pass too, and the backfill would never come back to these days.
    async fn listed<T>(
        &mut self,
        area: Area,
        what: &str,
        days: &Days,
        answer: Result<Found<T>, Failure>,
    ) -> Result<Option<T>, Halt> {
        let found = self.found(&format!("{what} of {} to {}", days.start(), days.end()), answer)?;
        if found.is_none() {
            let connection = self.shared.connection(&self.key.athlete, self.key.provider).await?;
            self.outcome.try_again |= connection.is_some_and(|it| it.state.may_read(area));
        }
        Ok(found)
    }

    fn found<T>(&mut self, what: &str, answer: Result<Found<T>, Failure>) -> Result<Option<T>, Failure> {
        let Some(Found { data, problems }) = self.outcome.part(NoteKind::Endpoint, what, answer)? else {
            return Ok(None);
        };
        self.outcome.try_again |= problems.iter().any(|problem| problem.may_pass);
        self.outcome.mishaps.extend(problems.into_iter().map(Mishap::from));
        Ok(Some(data))
    }
}
