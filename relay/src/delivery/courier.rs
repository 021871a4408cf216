//! Works off one calendar's tasks. Every step is committed before the next request, so a kill costs at most a look.

mod next;

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use spotter_model::text::printable;
use spotter_model::{AthleteId, Kph};
use spotter_provider::calendar::{Calendar, Entry, Journal, Marker, Placement};
use spotter_provider::{Failure, Provider};

use self::next::{Job, take_next};
use super::ledger::{keys, note_placement, stop_all};
use crate::connections::{Connection, Unavailable};
use crate::logbook::{Key, Placed, Records, Stage, Task};
use crate::relay::{Client, Shared};
use crate::store::{StoreError, until_not_overtaken};

/// With pauses that double from a minute, these span over eight hours.
const MOST_TRIES: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);
/// After so many entries with no proper answer, the rest would fare no better.
const MOST_UNANSWERED: usize = 3;
const MOST_DIFFERENCES: usize = 6;
const MOST_CHARS: usize = 400;

struct Courier<'a> {
    shared: &'a Shared,
    athlete: &'a AthleteId,
    calendar: Provider,
}

/// What left something pending.
struct Setback {
    why: String,
    may_pass: bool,
    /// The end of the connection's pause.
    not_before: Option<Timestamp>,
}

/// One entry's journal.
struct Page<'a>(&'a Courier<'a>, &'a Key, &'a Placed);

/// One try at every calendar that is due. The caller sees to it that no other is under way for this athlete.
pub async fn work(shared: &Shared, athlete: &AthleteId) -> Result<(), StoreError> {
    for calendar in Provider::ALL.iter().copied() {
        let courier = Courier { shared, athlete, calendar };
        if courier.change(|records| begin(records, calendar)).await? {
            let setback = courier.work_off().await?;
            courier.change(|records| end(records, calendar, setback.as_ref(), shared.settings.delivery_pause)).await?;
        }
    }
    Ok(())
}

/// Whether a try is due.
fn begin(records: &mut Records, calendar: Provider) -> bool {
    let Some(run) = records.delivery_runs.get_mut(&calendar).filter(|run| run.due <= Timestamp::now()) else {
        return false;
    };
    run.tries = run.tries.saturating_add(1);
    let may_try = run.tries <= MOST_TRIES;
    if !may_try {
        stop_all(records, calendar, &format!("it was cut off, and given up after {MOST_TRIES} tries"));
    }
    may_try
}

fn end(records: &mut Records, calendar: Provider, setback: Option<&Setback>, first_pause: Duration) {
    if keys(records, |key, placed| key.calendar == calendar && placed.stage == Stage::Pending).is_empty() {
        records.delivery_runs.remove(&calendar);
    }
    // An approval in the meantime has set the count back, and wants a try at once.
    let Some((run, setback)) = records.delivery_runs.get_mut(&calendar).filter(|run| run.tries > 0).zip(setback) else {
        return;
    };
    let why = short(&setback.why);
    if !setback.may_pass {
        return stop_all(records, calendar, &why);
    }
    if run.tries >= MOST_TRIES {
        return stop_all(records, calendar, &format!("it was given up after {MOST_TRIES} tries, since {why}"));
    }
    let after = |pause| Timestamp::now().saturating_add(pause).unwrap_or(run.due);
    let due = after(first_pause.saturating_mul(1 << (run.tries - 1))).max(setback.not_before.unwrap_or_default());
    (run.due, run.failure) = (due.min(after(LONGEST_PAUSE)), Some(why));
}

impl Setback {
    fn new(failure: &Failure, not_before: Option<Timestamp>) -> Self {
        Self { why: failure.to_string(), may_pass: failure.may_pass(), not_before }
    }
}

impl Courier<'_> {
    async fn work_off(&self) -> Result<Option<Setback>, StoreError> {
        let (mut unanswered, mut last_failure, mut has_pace) = (BTreeSet::new(), None, false);
        while unanswered.len() < MOST_UNANSWERED {
            // Looked up for each entry, so that nothing more is sent once the athlete disconnects.
            let connection = self.shared.connection(self.athlete, self.calendar).await?;
            let connection = connection.ok_or(Unavailable::NotConnected(self.calendar));
            let (client, connection) = match connection.and_then(|it| Ok((self.shared.client_of(&it)?, it))) {
                Ok(connected) => connected,
                Err(why) => {
                    self.change(|records| stop_all(records, self.calendar, &short(&why.to_string()))).await?;
                    return Ok(None);
                }
            };
            if let Some(pause) = connection.state.progress.told_to_wait(Timestamp::now()) {
                return Ok(Some(Setback { why: pause.why.clone(), may_pass: true, not_before: Some(pause.until) }));
            }
            let account = &connection.state.account;
            let next = || async {
                let mut draft = self.shared.draft(self.athlete).await?;
                let training = draft.before().training().await;
                let job = take_next(&mut draft, &training, self.calendar, account.as_ref(), &unanswered);
                draft.commit().await.map(|_| job)
            };
            let Some(Job { key, placed, marker }) = until_not_overtaken(next).await? else { break };
            let outcome = match self.carry_out(&client, Page(self, &key, &placed), marker, &mut has_pace).await {
                Err(failure) if failure.stops_everything() => return self.halt(&connection, &failure).await.map(Some),
                Err(failure) if failure.may_pass() => {
                    unanswered.insert(key);
                    last_failure = Some(failure);
                    continue;
                }
                outcome => outcome,
            };
            self.change(|records| settle(records, &key, &placed, &outcome)).await?;
        }
        Ok(last_failure.map(|failure| Setback::new(&failure, None)))
    }

    /// The sync shares the connection, and the provider's patience.
    async fn halt(&self, connection: &Connection, failure: &Failure) -> Result<Setback, StoreError> {
        let now = Timestamp::now();
        let halted = self.shared.change_connection(&connection.row.key, |state| {
            state.progress.halt(failure, now);
            state.progress.told_to_wait(now).map(|pause| pause.until)
        });
        Ok(Setback::new(failure, halted.await?.flatten()))
    }

    /// Gives the differences.
    async fn carry_out(
        &self,
        client: &Client,
        page: Page<'_>,
        marker: Marker,
        has_pace: &mut bool,
    ) -> Result<Vec<String>, Failure> {
        let (placed, placement) = (page.2, page.2.placement.clone());
        let (Task::Publish(speed), Some(entry)) = (&placed.task, placed.sent.entry(marker.clone())) else {
            match client {
                Client::Garmin(garmin) => garmin.withdraw(&marker, placement, &page).await?,
                Client::Intervals(intervals) => intervals.withdraw(&marker, placement, &page).await?,
            }
            return Ok(vec![]);
        };
        match client {
            Client::Garmin(garmin) => garmin.put(&entry, placement, &page).await,
            Client::Intervals(intervals) => {
                *has_pace = *has_pace || ensure_pace(intervals, &entry, *speed).await?;
                intervals.put(&entry, placement, &page).await
            }
        }
    }

    async fn change<T>(&self, change: impl Fn(&mut Records) -> T) -> Result<T, StoreError> {
        until_not_overtaken(|| async {
            let mut draft = self.shared.draft(self.athlete).await?;
            let result = change(&mut draft);
            draft.commit().await.map(|_| result)
        })
        .await
    }
}

/// Whether intervals.icu is now known to have a threshold pace. One that it has is never replaced.
async fn ensure_pace(client: &spotter_intervals::Client, entry: &Entry, ours: Option<Kph>) -> Result<bool, Failure> {
    if !spotter_intervals::needs_threshold_pace(entry) {
        return Ok(false);
    }
    let lack = match (client.threshold_speed().await?, ours) {
        (Some(_), _) => return Ok(true),
        (None, None) => "it has no Run threshold pace".into(),
        (None, Some(speed)) => match client.set_threshold_speed(speed).await?.first() {
            Some(difference) => format!("it did not keep the threshold pace ({difference})"),
            None => return Ok(true),
        },
    };
    Err(Failure::Refused(format!("{lack}, without which pace targets never reach a watch")))
}

/// `begun` is the record as the work found it. If another approval has taken it over since, that one's task stands.
fn settle(records: &mut Records, key: &Key, begun: &Placed, outcome: &Result<Vec<String>, Failure>) {
    let Some(placed) = records.delivered.get_mut(key).filter(|placed| placed.proposal == begun.proposal) else {
        return;
    };
    match outcome {
        Err(failure) => placed.stage = Stage::Stopped(short(&failure.to_string())),
        Ok(differences) if differences.is_empty() => {
            (placed.stage, placed.earlier, placed.may_be_there) = (Stage::Done, None, placed.is_publishing());
        }
        // It stays pending, now to be taken off again before a watch fetches it.
        Ok(differences) => {
            let more = differences.len().checked_sub(MOST_DIFFERENCES).filter(|more| *more > 0);
            let shown = differences.iter().take(MOST_DIFFERENCES).map(|it| short(it));
            placed.task = Task::Altered(shown.chain(more.map(|more| format!("and {more} more"))).collect());
            placed.earlier = None;
        }
    }
}

/// A provider's words are part of it.
fn short(text: &str) -> String {
    printable(text.trim_end_matches('.')).chars().take(MOST_CHARS).collect()
}

impl Journal for Page<'_> {
    async fn save(&self, placement: &Placement) -> Result<(), Failure> {
        let Self(courier, key, begun) = self;
        let saved = courier.change(|records| {
            let is_its = records.delivered.get(key).is_some_and(|placed| !placed.is_of_another(begun.account.as_ref()));
            is_its.then(|| note_placement(records, key, placement))
        });
        match saved.await {
            Ok(Some(())) => Ok(()),
            Ok(None) => Err(Failure::Unsaved("the entry is no longer this account's".into())),
            Err(error) => {
                tracing::warn!(%error, "cannot save a delivery's journal");
                Err(Failure::Unsaved("the relay cannot use its database".into()))
            }
        }
    }
}
