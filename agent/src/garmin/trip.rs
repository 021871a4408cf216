//! Moves one recording a stage on. A kill at any point leaves a stage from which the next run goes on safely.

use std::ops::Range;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use spotter_garmin::Client;
use spotter_garmin::upload::{Format, Job, Outcome, Span};
use spotter_link::Digest;
use spotter_model::gym::GarminUpload;
use spotter_model::recording::Recording;
use spotter_provider::{Failure, RemoteId};

use crate::passage::{Passage, Stage, is_same_workout};
use crate::settings::{Mode, Policy};
use crate::storage::{Outbox, Parcel};

/// How long a file whose fate is unknown is given to show in the list.
const LISTED_WITHIN: Duration = Duration::from_secs(5 * 60);
const POLL_FOR: Duration = Duration::from_secs(3600);
const NAME_WITHIN: Duration = Duration::from_secs(24 * 3600);
const SAME_START: SignedDuration = SignedDuration::from_secs(1);

pub struct Trip<'a> {
    pub outbox: &'a Outbox,
    pub parcel: &'a mut Parcel,
    pub client: Client,
    pub policy: Policy,
    /// How much faster than life a simulation runs.
    pub pace: f64,
}

#[derive(Debug)]
pub enum Setback {
    Failed(Failure),
    NeedsConsent,
    /// A claim or a request has changed the parcel, so it must be listed again.
    Overtaken,
    /// Trying again would change nothing.
    Unfit(String),
}

/// How long to wait before the next step.
type Step = Result<Duration, Setback>;

impl Trip<'_> {
    pub async fn step(&mut self) -> Step {
        match self.parcel.passage.stage.clone() {
            Stage::Unsent => self.send().await,
            Stage::Sent { at, file, job: Some(job) } => self.poll(at, file, &job).await,
            Stage::Sent { at, file, job: None } => self.search(at, file).await,
            Stage::Arrived { at, file, activity } => self.describe(at, file, activity).await,
            Stage::Done { .. } => Ok(Duration::ZERO),
        }
    }

    async fn send(&mut self) -> Step {
        let yields_to_watch = self.policy.mode == Mode::UnlessWatchRecorded && self.parcel.passage.asked_at.is_none();
        let waited = self.parcel.passage.queued_at.map_or(Duration::MAX, |at| self.age(at));
        if yields_to_watch && waited < self.policy.watch_wait {
            self.note(|passage| passage.stall(GarminUpload::Pending, "waiting to see whether a watch recorded it"))?;
            return Ok(self.policy.watch_wait - waited);
        }
        let recording = self.recording()?;
        let (time, content) = (time_of(&recording), export(&recording, self.policy.format)?);
        let (at, file) = (Timestamp::now(), Digest::of(&content));
        drop(recording);
        let near = match self.client.activities_near(&time).await {
            Err(failure) if !yields_to_watch && !failure.stops_everything() => vec![],
            near => near?,
        };
        // It may be there already, if it was asked for again or its receipt was lost.
        if let Some(Span { id, .. }) = same_start(&near, &time) {
            match self.client.is_made_from(id, file).await {
                Ok(true) => return self.enter(Stage::Arrived { at, file, activity: id.clone() }),
                Err(failure) if failure.stops_everything() => return Err(failure.into()),
                Ok(false) | Err(_) => {}
            }
        }
        let own = self.outbox.own_activities();
        let is_watchs = |span: &&Span| yields_to_watch && !own.contains(&span.id) && is_same_workout(&time, &span.time);
        if let Some(Span { id, .. }) = near.iter().find(is_watchs) {
            let command = format!("spotter-agent garmin upload {}", self.parcel.id);
            let why = format!("activity {id} covers the same time; `{command}` sends this one too");
            return self.finish(GarminUpload::WatchRecorded, Some(why));
        }
        let at = Timestamp::now();
        self.enter(Stage::Sent { at, file, job: None })?;
        match self.client.upload(self.policy.format, &content).await {
            Ok(outcome) => self.take(outcome, at, file),
            Err(failure) => {
                if matches!(failure, Failure::Unreachable(_) | Failure::Throttled { .. } | Failure::SignedOut(_)) {
                    self.enter(Stage::Unsent)?;
                }
                Err(failure.into())
            }
        }
    }

    async fn poll(&mut self, at: Timestamp, file: Digest, job: &Job) -> Step {
        let is_overdue = self.age(at) > POLL_FOR;
        match self.client.poll_upload(job).await {
            Err(failure) if failure.stops_everything() || failure.may_pass() && !is_overdue => Err(failure.into()),
            Ok(outcome) if !is_overdue || !matches!(outcome, Outcome::Processing(_)) => self.take(outcome, at, file),
            Ok(_) | Err(_) => self.enter(Stage::Sent { at, file, job: None }),
        }
    }

    /// Finds out what became of a file, before it is sent again.
    async fn search(&mut self, at: Timestamp, file: Digest) -> Step {
        let was_overdue = self.age(at) >= LISTED_WITHIN;
        let time = time_of(&self.recording()?);
        match same_start(&self.client.activities_near(&time).await?, &time) {
            Some(Span { id, .. }) => self.enter(Stage::Arrived { at, file, activity: id.clone() }),
            None if !was_overdue => Ok(LISTED_WITHIN.saturating_sub(self.age(at))),
            None => {
                self.enter(Stage::Unsent)?;
                Err(Failure::NoAnswer("the file did not arrive".into()).into())
            }
        }
    }

    async fn describe(&mut self, at: Timestamp, file: Digest, activity: RemoteId) -> Step {
        let header = self.recording()?.header;
        let described = match self.client.is_made_from(&activity, file).await {
            Ok(true) => {
                self.note(|passage| passage.own_activity = Some(activity.clone()))?;
                self.client.describe(&activity, &header.name, header.sport).await
            }
            Ok(false) => {
                let why =
                    format!("Garmin has it as activity {activity}, made from another file, which is left as it is");
                return self.finish(GarminUpload::Delivered, Some(why));
            }
            Err(failure) => Err(failure),
        };
        match described {
            Ok(()) => self.finish(GarminUpload::Delivered, None),
            Err(failure) if failure.may_pass() && self.age(at) < NAME_WITHIN => Err(failure.into()),
            Err(failure @ Failure::SignedOut(_)) if self.age(at) < NAME_WITHIN => Err(failure.into()),
            // The original may trail behind its activity.
            Err(Failure::NotFound) if self.age(at) < LISTED_WITHIN => Err(Failure::NotFound.into()),
            Err(failure) => {
                self.finish(GarminUpload::Delivered, Some(format!("its name and type could not be set: {failure}")))
            }
        }
    }

    fn take(&mut self, outcome: Outcome, at: Timestamp, file: Digest) -> Step {
        match outcome {
            Outcome::Processing(job) => {
                let pause = job.as_ref().map_or(LISTED_WITHIN / 10, |job| job.pause().max(self.age(at) / 4));
                self.enter(Stage::Sent { at, file, job })?;
                Ok(pause.min(LISTED_WITHIN))
            }
            Outcome::Stored(activity) | Outcome::Duplicate(Some(activity)) => {
                self.enter(Stage::Arrived { at, file, activity })
            }
            Outcome::Duplicate(None) => self.finish(GarminUpload::Delivered, Some("Garmin had it already".into())),
            Outcome::NeedsConsent => self.enter(Stage::Unsent).and(Err(Setback::NeedsConsent)),
            Outcome::Refused(why) => Err(Setback::Unfit(format!("Garmin refused the file ({why})"))),
        }
    }

    fn recording(&self) -> Result<Recording, Setback> {
        let unreadable = |error| Setback::Unfit(format!("the recording cannot be read ({error})"));
        self.outbox.recording(&self.parcel.id).map_err(unreadable)
    }

    /// If the clock has been put back, the wait is over rather than endless.
    fn age(&self, since: Timestamp) -> Duration {
        let seconds = Timestamp::now().duration_since(since).as_secs_f64();
        Duration::try_from_secs_f64(seconds * self.pace).unwrap_or(Duration::MAX)
    }

    fn enter(&mut self, stage: Stage) -> Step {
        self.note(|passage| passage.enter(stage))
    }

    fn finish(&mut self, state: GarminUpload, detail: Option<String>) -> Step {
        self.note(|passage| passage.finish(state, detail, Timestamp::now()))
    }

    fn note(&mut self, change: impl FnOnce(&mut Passage)) -> Step {
        note(self.outbox, self.parcel, change)
    }
}

pub fn note(outbox: &Outbox, parcel: &mut Parcel, change: impl FnOnce(&mut Passage)) -> Step {
    match outbox.note_passage(parcel, change) {
        Ok(true) => Ok(Duration::ZERO),
        Ok(false) => Err(Setback::Overtaken),
        Err(error) => Err(Failure::Unsaved(error.to_string()).into()),
    }
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

fn export(recording: &Recording, format: Format) -> Result<Vec<u8>, Setback> {
    match format {
        Format::Tcx => Ok(spotter_files::tcx::write(recording).into()),
        Format::Fit => spotter_files::fit::write(recording).map_err(|error| Setback::Unfit(error.to_string())),
    }
}

fn time_of(recording: &Recording) -> Range<Timestamp> {
    let length = Duration::from_secs(recording.samples.len() as u64);
    recording.started_at..recording.started_at.checked_add(length).unwrap_or(Timestamp::MAX)
}

fn same_start<'a>(spans: &'a [Span], time: &Range<Timestamp>) -> Option<&'a Span> {
    spans.iter().find(|span| span.time.start.duration_since(time.start).abs() < SAME_START)
}
