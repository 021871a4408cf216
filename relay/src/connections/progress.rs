//! How far one connection has come, and what it does next. No I/O; time is an argument.

use std::time::Duration;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::words;
use spotter_provider::history::{Days, MAX_DAYS};
use spotter_provider::{Failure, RemoteId};
use spotter_science::calendar::shift;

use super::{Job, Mishap, NoteKind, Notes, Queue, Tally, Task, Why, Write};

pub const MOST_YEARS: i32 = 30;
const RECENT_DAYS: i32 = 7;
/// A baseline needs 60 nights, even of someone with no activities.
const LEAST_BACKFILL_DAYS: i32 = 90;
const MOST_ASKED: usize = 10;
/// The waits between them come to nearly five days.
const MOST_TRIES: u32 = 7;
/// `sync_data` cuts the waits short, which must not use a job's tries up in one outage.
const LEAST_PATIENCE: SignedDuration = SignedDuration::from_hours(4 * 24);
/// So many jobs in a row without an answer are an outage.
const OUTAGE_STRIKES: u32 = 3;
/// Of a day's quota, kept from the backfill for recent days, edits and deliveries.
const RESERVE: u32 = 100;
const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// For an edit's activity to appear at the provider.
const WRITE_PATIENCE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub queue: Queue,
    pub pause: Option<Pause>,
    /// Jobs in a row that got no answer.
    strikes: u32,
    /// Of the last round of profile and recent days.
    began_at: Option<Timestamp>,
    /// The last day that a round covered. `None` before the first, which also starts the backfill.
    covered_until: Option<Date>,
    pub last_sync: Option<Timestamp>,
    /// Every job up to this id is done or has to wait, the backfill apart.
    caught_up: u64,
    pub quota: Option<Quota>,
    pub tally: Tally,
    pub notes: Notes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub cause: Cause,
    pub why: String,
    pub until: Timestamp,
}

words! {
    pub enum Cause {
        SignedOut = "signed_out",
        Blocked = "blocked",
        Throttled = "throttled",
        Unreachable = "unreachable",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quota {
    pub left_today: u32,
    pub daily_limit: Option<u32>,
    pub seen_at: Timestamp,
}

pub struct Facts<'a> {
    pub now: Timestamp,
    pub period: Option<Duration>,
    /// The newest first.
    pub awaited_files: &'a [RemoteId],
    /// False while its activity is not at the provider.
    pub can_write: &'a dyn Fn(&Write) -> bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Do(Job),
    WaitUntil(Timestamp),
}

/// What came of one job.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub tally: Tally,
    pub mishaps: Vec<Mishap>,
    pub was_answered: bool,
    /// Something is missing that may yet come.
    pub try_again: bool,
    /// Nothing else would fare better.
    pub stopped_by: Option<Failure>,
    pub follow_ups: Vec<Task>,
    pub first_day: Option<Date>,
    pub quota: Option<Quota>,
}

pub fn earliest_day(today: Date) -> Date {
    shift(today, -366 * MOST_YEARS)
}

impl Progress {
    pub fn next(&mut self, facts: &Facts) -> Next {
        let next = self.choose(facts);
        if !matches!(&next, Next::Do(job) if !job.task.is_backfill()) {
            self.caught_up = self.queue.last_id;
        }
        next
    }

    fn choose(&mut self, Facts { now, period, awaited_files, can_write }: &Facts) -> Next {
        if let Some(pause) = self.pause.as_ref().filter(|pause| pause.until > *now) {
            return Next::WaitUntil(pause.until);
        }
        let is_stranded = |job: &Job| matches!(&job.task, Task::Write(write) if !can_write(write));
        self.queue.jobs.retain(|job| !is_stranded(job) || now.duration_since(job.queued_at) < WRITE_PATIENCE);
        if self.next_round(*period).is_some_and(|due| due <= *now) {
            self.begin_round(*now);
        }
        let reserved_until = self.reserved_until().unwrap_or_default();
        let ready_at =
            |job: &Job| if job.task.is_backfill() { job.not_before.max(reserved_until) } else { job.not_before };
        let file = awaited_files.iter().map(|id| Task::File(id.clone())).find(|task| !self.queue.has(task));
        let file = file.map(|task| Job::new(task, *now));
        let jobs = || self.queue.jobs.iter().filter(|job| !is_stranded(job)).chain(&file);
        match jobs().filter(|job| ready_at(job) <= *now).min_by_key(|job| job.task.rank()) {
            Some(job) => Next::Do(job.clone()),
            None => {
                let then = jobs().map(ready_at).chain(self.next_round(*period)).min();
                // It has run out, and no job is about to show that.
                self.pause.take_if(|pause| pause.cause.is_an_order());
                Next::WaitUntil(then.unwrap_or(Timestamp::MAX))
            }
        }
    }

    /// Starts a round now, and reads `days` too. Gives a ticket for [`Self::has_caught_up`], or `None` if too many
    /// days are asked for already. A provider that has told us to wait is not asked again before its time.
    pub fn ask(&mut self, days: Option<Days>, now: Timestamp) -> Option<u64> {
        if let Some((from, to)) = days.map(Days::into_inner) {
            let task = Task::Read { from, to, why: Why::Asked };
            let is_asked = |job: &&Job| job.tries == 0 && matches!(job.task, Task::Read { why: Why::Asked, .. });
            if !self.queue.has(&task) && self.queue.jobs.iter().filter(is_asked).count() >= MOST_ASKED {
                return None;
            }
            self.queue.push(task, now);
        }
        self.pause.take_if(|pause| !pause.cause.is_an_order());
        self.queue.jobs.iter_mut().for_each(|job| job.not_before = Timestamp::UNIX_EPOCH);
        self.begin_round(now);
        Some(self.queue.last_id)
    }

    pub fn has_caught_up(&self, ticket: u64) -> bool {
        self.caught_up >= ticket
    }

    pub fn add_write(&mut self, write: Write, now: Timestamp) {
        if !self.queue.push(Task::Write(write.clone()), now) {
            let why = "too many edits were waiting, so this one was not sent; it is kept here";
            self.notes.add(Mishap::new(NoteKind::Write, write, why), now);
        }
    }

    /// Whether a failure of this job would be its last.
    pub fn is_last_try(job: &Job, now: Timestamp) -> bool {
        job.tries >= MOST_TRIES - 1 && now.duration_since(job.queued_at) >= LEAST_PATIENCE
    }

    /// While the provider has throttled or blocked us, nothing is to be asked of it.
    pub fn told_to_wait(&self, now: Timestamp) -> Option<&Pause> {
        self.pause.as_ref().filter(|pause| pause.cause.is_an_order() && pause.until > now)
    }

    /// For what a request of no job's has met, such as a delivery's.
    pub fn halt(&mut self, failure: &Failure, now: Timestamp) {
        if matches!(failure, Failure::Blocked(_) | Failure::Throttled { .. } | Failure::SignedOut(_)) {
            self.strikes = self.strikes.saturating_add(1);
            self.pause = Some(Pause::after(failure, self.strikes, now));
        }
    }

    pub fn finish(&mut self, job: &Job, outcome: Outcome, now: Timestamp, today: Date) {
        (self.tally, self.quota) = (self.tally.plus(outcome.tally), outcome.quota.or(self.quota));
        outcome.mishaps.into_iter().for_each(|mishap| self.notes.add(mishap, now));
        let is_silent = outcome.stopped_by.is_some() || outcome.try_again && !outcome.was_answered;
        self.strikes = if is_silent { self.strikes.saturating_add(1) } else { 0 };
        let outage = || Failure::Unreachable("it gives no proper answers".into());
        let stop = outcome.stopped_by.clone().or_else(|| (self.strikes >= OUTAGE_STRIKES).then(outage));
        self.pause = stop.map(|failure| Pause::after(&failure, self.strikes, now)).or(self.told_to_wait(now).cloned());
        if outcome.stopped_by.is_some() {
            return;
        }
        if self.queue.take(job) && outcome.try_again {
            let wait = MINUTE * 5 * 4_i32.pow(job.tries.min(MOST_TRIES - 2));
            if Self::is_last_try(job, now) || !self.queue.retry(job, later(now, wait)) {
                self.give_up(job, now);
            }
        }
        outcome.follow_ups.into_iter().for_each(|task| _ = self.queue.push(task, now));
        match job.task {
            Task::Profile => self.queue_recent(now, today),
            Task::Read { why: Why::Recent, .. } if outcome.was_answered => self.last_sync = Some(now),
            Task::FirstDay if !outcome.try_again || Self::is_last_try(job, now) => {
                if !outcome.was_answered {
                    self.give_up(job, now);
                }
                let least = shift(today, -LEAST_BACKFILL_DAYS);
                let from = outcome.first_day.map_or(least, |first| first.clamp(earliest_day(today), least));
                // The first round's recent days, which may be some time ago by now.
                let to = jiff::tz::Offset::UTC.to_datetime(job.queued_at).date();
                self.queue.push(Task::Read { from, to: shift(to, 2 - RECENT_DAYS).max(from), why: Why::Backfill }, now);
            }
            _ => {}
        }
    }

    /// With a new credential for the same account, the work goes on where it was.
    pub fn resumed(self) -> Self {
        Self { pause: None, strikes: 0, began_at: None, quota: None, ..self }
    }

    pub fn next_round(&self, period: Option<Duration>) -> Option<Timestamp> {
        let period = SignedDuration::try_from(period?).ok()?;
        Some(self.began_at.map_or(Timestamp::UNIX_EPOCH, |began| later(began, period)))
    }

    /// When the day's quota is renewed, if too little of it is left for a backfill.
    pub fn reserved_until(&self) -> Option<Timestamp> {
        let seen_s = self.quota.filter(|quota| quota.left_today < RESERVE)?.seen_at.as_second();
        Timestamp::from_second((seen_s.div_euclid(DAY.as_secs()) + 1) * DAY.as_secs()).ok()
    }

    fn begin_round(&mut self, now: Timestamp) {
        self.began_at = Some(now);
        self.queue.push(Task::Profile, now);
        self.notes.forget_old(now);
    }

    /// A day's first round looks further back, for what a watch delivered late.
    fn queue_recent(&mut self, now: Timestamp, today: Date) {
        let from = match self.covered_until {
            Some(covered) if covered < today => shift(covered, 2 - MAX_DAYS),
            _ => shift(today, 1 - RECENT_DAYS),
        };
        self.queue.push(Task::Read { from, to: today, why: Why::Recent }, now);
        if self.covered_until.replace(today).is_none() {
            self.queue.push(Task::FirstDay, now);
        }
    }

    fn give_up(&mut self, job: &Job, now: Timestamp) {
        let mishap = match (&job.task, job.task.window()) {
            (Task::Write(write), _) => Mishap::new(NoteKind::Write, write, "it kept failing; the edit is kept here"),
            (_, Some(days)) => {
                let what = format!("{} to {}", days.start(), days.end());
                Mishap::new(NoteKind::Endpoint, what, "part of it kept failing; sync_data with these dates tries again")
            }
            (Task::FirstDay, _) => {
                let why = "it could not be found, so only 90 days are read; sync_data with an earlier date reads more";
                Mishap::new(NoteKind::Endpoint, "the oldest activity", why)
            }
            _ => return,
        };
        self.notes.add(mishap, now);
    }
}

impl Cause {
    fn is_an_order(self) -> bool {
        matches!(self, Self::Blocked | Self::Throttled)
    }
}

impl Pause {
    fn after(failure: &Failure, strikes: u32, now: Timestamp) -> Self {
        let doubling = |first: SignedDuration, most| (first * (1 << strikes.saturating_sub(1).min(10))).min(most);
        let (cause, wait) = match failure {
            Failure::SignedOut(_) => (Cause::SignedOut, DAY),
            Failure::Blocked(_) => (Cause::Blocked, doubling(MINUTE * 60, DAY)),
            Failure::Throttled { retry_after } => {
                let asked = retry_after.and_then(|wait| SignedDuration::try_from(wait).ok());
                (Cause::Throttled, asked.map_or(doubling(MINUTE * 15, DAY), |it| it.max(SignedDuration::from_secs(1))))
            }
            _ => (Cause::Unreachable, doubling(MINUTE, MINUTE * 60)),
        };
        Self { cause, why: failure.to_string(), until: later(now, wait) }
    }
}

impl Outcome {
    /// What one request gave. A failure that costs only itself is noted, and one that stops everything is passed on.
    pub fn part<T>(
        &mut self,
        kind: NoteKind,
        what: impl ToString,
        answer: Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        match answer {
            Err(failure) if failure.stops_everything() => Err(failure),
            Err(failure) => {
                self.try_again |= failure.may_pass();
                self.mishaps.push(Mishap::new(kind, what, failure));
                Ok(None)
            }
            Ok(part) => {
                self.was_answered = true;
                Ok(Some(part))
            }
        }
    }
}

fn later(time: Timestamp, wait: SignedDuration) -> Timestamp {
    time.saturating_add(wait).unwrap_or(time)
}

#[cfg(test)]
mod tests;
