//! How a connection stands, for a tool, the web page and the command line.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use spotter_intervals::oauth::Area;
use spotter_model::words;
use spotter_provider::Provider;

use super::worker::awaited_files;
use crate::connections::{Cause, Connection, HOW_TO_CONNECT, Method, NoteKind, State, Tally, Task, Why};
use crate::logbook::Records;
use crate::relay::Shared;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub provider: Provider,
    pub state: Health,
    pub method: Method,
    pub account: Option<String>,
    /// What the credential allows.
    pub reads: Vec<&'static str>,
    pub writes: Vec<&'static str>,
    pub uploads_workouts: bool,
    /// When recent days were last read.
    pub last_sync: Option<String>,
    /// Or the end of a pause.
    pub next_sync: Option<String>,
    /// Null where the provider does not tell.
    pub quota: Option<QuotaView>,
    pub queued: Queued,
    /// Since the account was first connected.
    pub totals: Tally,
    /// Of the last 30 days, newest first. Each cost only itself. The texts may quote the provider.
    pub problems: Vec<ProblemView>,
    pub failure: Option<String>,
    pub what_to_do: Option<String>,
}

words! {
    pub enum Health {
        Ok = "ok",
        Syncing = "syncing",
        Throttled = "throttled",
        Unreachable = "unreachable",
        Blocked = "blocked",
        SignedOut = "signed_out",
        /// The relay's settings or its key are in the way.
        Unusable = "unusable",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuotaView {
    pub left_today: u32,
    daily_limit: Option<u32>,
    as_of: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    /// Of activities and wellness, to be read or read again.
    pub days: i32,
    pub files: usize,
    pub writes: usize,
    /// The days that the backfill has yet to read. It works backwards.
    pub backfill_from: Option<String>,
    pub backfill_to: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProblemView {
    pub kind: NoteKind,
    pub count: u32,
    pub why: String,
    pub latest: String,
    pub last_at: String,
}

impl Health {
    pub fn of(shared: &Shared, connection: &Connection) -> Self {
        let (progress, now) = (&connection.state.progress, Timestamp::now());
        match progress.pause.as_ref().map(|pause| pause.cause) {
            _ if shared.client_of(connection).is_err() => Self::Unusable,
            Some(Cause::SignedOut) => Self::SignedOut,
            Some(Cause::Blocked) => Self::Blocked,
            Some(Cause::Throttled) => Self::Throttled,
            Some(Cause::Unreachable) => Self::Unreachable,
            None if progress.reserved_until().is_some_and(|until| until > now) => Self::Throttled,
            None if progress.queue.jobs.iter().any(|it| it.not_before <= now && !matches!(it.task, Task::Write(_))) => {
                Self::Syncing
            }
            None => Self::Ok,
        }
    }

    /// Waiting will not mend it.
    pub fn needs_someone(self) -> bool {
        matches!(self, Self::SignedOut | Self::Unusable)
    }
}

impl Standing {
    pub fn new(shared: &Shared, connection: &Connection, records: &Records) -> Self {
        let (State { method, account, uploads_since, progress, .. }, calendar) =
            (&connection.state, records.calendar());
        let (queued, (reads, writes)) = (Queued::new(connection, records), allowed(&connection.state));
        let state = match Health::of(shared, connection) {
            Health::Ok if queued.files > 0 && progress.queue.jobs.is_empty() => Health::Syncing,
            state => state,
        };
        let round = progress.next_round(shared.settings.providers.sync_period);
        let next = progress.pause.as_ref().map(|pause| pause.until).or(round).filter(|_| state != Health::Unusable);
        let problems = progress.notes.0.iter().rev().map(|note| ProblemView {
            kind: note.kind,
            count: note.count,
            why: note.why.clone(),
            latest: note.latest.clone(),
            last_at: calendar.time(note.last_at),
        });
        let unusable = shared.client_of(connection).err().map(|why| why.to_string());
        Self {
            provider: connection.provider(),
            method: *method,
            account: account.clone(),
            uploads_workouts: uploads_since.is_some(),
            last_sync: progress.last_sync.map(|at| calendar.time(at)),
            next_sync: next.map(|at| calendar.time(at.max(Timestamp::now()))),
            quota: progress.quota.map(|it| QuotaView {
                left_today: it.left_today,
                daily_limit: it.daily_limit,
                as_of: calendar.time(it.seen_at),
            }),
            totals: progress.tally,
            problems: problems.collect(),
            failure: unusable.or(progress.pause.as_ref().map(|pause| pause.why.clone())),
            what_to_do: what_to_do(state, &connection.state),
            state,
            reads,
            writes,
            queued,
        }
    }
}

impl Queued {
    fn new(connection: &Connection, records: &Records) -> Self {
        let tasks = || connection.state.progress.queue.jobs.iter().map(|job| &job.task);
        let reads = || {
            tasks().filter_map(|task| match task {
                Task::Read { from, to, why } => Some((*from, *to, *why)),
                _ => None,
            })
        };
        let backfill = || reads().filter(|(.., why)| *why == Why::Backfill);
        Self {
            days: reads().map(|(from, to, _)| spotter_science::calendar::days_between(from, to) + 1).sum(),
            files: awaited_files(records, connection.provider()).len(),
            writes: tasks().filter(|task| matches!(task, Task::Write(_))).count(),
            backfill_from: backfill().map(|(from, ..)| from).min().map(|date| date.to_string()),
            backfill_to: backfill().map(|(_, to, _)| to).max().map(|date| date.to_string()),
        }
    }
}

fn allowed(state: &State) -> (Vec<&'static str>, Vec<&'static str>) {
    let mut reads = vec!["activities", "wellness", "profile"];
    let mut writes = Vec::from_iter(state.may_deliver().then_some("calendar"));
    match state.method {
        Method::PersonalKey => {}
        Method::SignIn => reads.extend(["readiness", "FTP", "records", "strength sets"]),
        Method::ApiKey | Method::OAuth | Method::Environment => {
            let areas = [(Area::Activity, "activities"), (Area::Wellness, "wellness"), (Area::Settings, "gear")];
            writes.extend(areas.iter().filter(|(area, _)| state.may_write(*area)).map(|(_, what)| what));
            let areas = areas.into_iter().chain([(Area::Settings, "profile")]);
            reads = areas.filter(|(area, _)| state.may_read(*area)).map(|(_, what)| what).collect();
        }
    }
    (reads, writes)
}

fn what_to_do(health: Health, state: &State) -> Option<String> {
    let missing = state.scopes.iter().flat_map(|scopes| scopes.missing()).collect::<Vec<_>>().join(", ");
    Some(match health {
        Health::SignedOut if state.method == Method::Environment => "Correct INTERVALS_API_KEY, and restart.".into(),
        Health::SignedOut => format!("Connect again; nothing is lost. {HOW_TO_CONNECT}."),
        Health::Unusable => "Tell the relay's operator, or connect again.".into(),
        Health::Blocked => "Wait: trying sooner can prolong a block. An export can be imported meanwhile.".into(),
        Health::Throttled => "Nothing: it goes on by itself when the provider allows.".into(),
        Health::Unreachable => "Nothing: it tries again by itself. If this lasts, check the relay's network.".into(),
        Health::Ok | Health::Syncing if missing.is_empty() => return None,
        Health::Ok | Health::Syncing => format!("Connect again to allow {missing}."),
    })
}
