//! Decides whose recording goes next, and how long to stay away after a setback.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use jiff::Timestamp;
use spotter_garmin::{Client, Tokens};
use spotter_link::Backoff;
use spotter_model::RecordingId;
use spotter_model::gym::GarminUpload;
use spotter_provider::Failure;
use tokio::sync::watch;
use tokio::time::Instant;

use super::trip::{Setback, Trip, note};
use super::{SignIns, TokenFile};
use crate::passage::{Account, Passage};
use crate::relay::Relay;
use crate::settings::{Mode, Settings};
use crate::storage::{Outbox, Parcel};

/// How soon a new sign-in is noticed while something waits.
const LOOK: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_secs(20);
const LONGEST_RETRY: Duration = Duration::from_secs(30 * 60);
const AFTER_THROTTLING: Duration = Duration::from_secs(15 * 60);
/// Asking again can prolong a block.
const AFTER_BLOCK: Duration = Duration::from_secs(6 * 3600);
/// For what only the athlete can mend.
const DAILY: Duration = Duration::from_secs(24 * 3600);

pub struct Queue {
    outbox: Arc<Outbox>,
    settings: Settings,
    relay: watch::Receiver<Relay>,
    /// `None` with real equipment.
    time_scale: Option<f64>,
    /// Kept, because one may hold a rotated token that the disk has yet to take.
    clients: BTreeMap<TokenFile, Client>,
    holds: BTreeMap<TokenFile, Hold>,
    turns: BTreeMap<RecordingId, Turn>,
}

/// Nothing is asked of Garmin with one sign-in until the time is up or the sign-in changes.
struct Hold {
    until: Instant,
    tokens: Result<Option<Tokens>, Failure>,
    state: GarminUpload,
    why: String,
}

struct Turn {
    due: Instant,
    backoff: Backoff,
    /// The last request to send it that has been heeded.
    asked_at: Option<Timestamp>,
}

impl Queue {
    pub fn new(
        outbox: Arc<Outbox>,
        settings: Settings,
        relay: watch::Receiver<Relay>,
        time_scale: Option<f64>,
    ) -> Self {
        let (clients, holds, turns) = Default::default();
        Self { outbox, settings, relay, time_scale, clients, holds, turns }
    }

    pub(super) async fn run(&mut self) -> Infallible {
        let mut changes = self.outbox.changes();
        loop {
            changes.mark_unchanged();
            let (began, parcels) = (Instant::now(), self.outbox.bound_for_garmin());
            self.turns.retain(|id, _| parcels.iter().any(|parcel| parcel.id == *id));
            let is_idle = parcels.is_empty();
            for mut parcel in parcels {
                let before = (parcel.passage.state, parcel.passage.detail.clone());
                self.attend(&mut parcel).await;
                let (state, detail) = (parcel.passage.state, parcel.passage.detail);
                if (state, &detail) != (before.0, &before.1) {
                    tracing::info!(id = %parcel.id, %state, detail, "the upload to Garmin");
                }
            }
            let dues = self.turns.values().map(|turn| turn.due).chain(self.holds.values().map(|hold| hold.until));
            let wake = dues.filter(|due| *due > began).fold(Instant::now() + self.real(LOOK), Instant::min);
            tokio::select! {
                Ok(()) = changes.changed() => {}
                () = tokio::time::sleep_until(wake), if !is_idle => {}
            }
        }
    }

    pub(super) async fn settle(&self) {
        for client in self.clients.values() {
            client.settle().await;
        }
    }

    async fn attend(&mut self, parcel: &mut Parcel) {
        let Some((account, file)) = self.destination(parcel) else { return };
        let now = Instant::now();
        let fresh = || Turn { due: now, backoff: Backoff::new(FIRST_RETRY, LONGEST_RETRY), asked_at: None };
        let turn = self.turns.entry(parcel.id.clone()).or_insert_with(fresh);
        let is_asked = std::mem::replace(&mut turn.asked_at, parcel.passage.asked_at) != parcel.passage.asked_at;
        if let Some(hold) = self.holds.get(&file) {
            if !is_asked && now < hold.until && hold.tokens == file.read() {
                note(&self.outbox, parcel, |passage| passage.stall(hold.state, &hold.why)).ok();
                return;
            }
            self.holds.remove(&file);
        }
        if !is_asked && now < turn.due {
            return;
        }
        let step = AssertUnwindSafe(self.step(parcel, &account, &file)).catch_unwind().await;
        let step = step.unwrap_or_else(|_| Err(Setback::Unfit("the agent has a bug; please report its log".into())));
        let pause = step.unwrap_or_else(|setback| self.recover(setback, parcel, &account, file));
        let due = Instant::now() + self.real(pause);
        self.turns.entry(parcel.id.clone()).and_modify(|turn| turn.due = due);
    }

    /// `None`, with the reason noted, if the recording is not to go anywhere for now.
    fn destination(&self, parcel: &mut Parcel) -> Option<(Account, TokenFile)> {
        let (garmin, now) = (&self.settings.garmin, Timestamp::now());
        let leave_out = |parcel: &mut Parcel, state| {
            note(&self.outbox, parcel, |passage| passage.finish(state, None, now)).ok().and(None)
        };
        match (garmin.has_stand_in(), parcel.simulated, self.time_scale) {
            (false, true, _) => return leave_out(parcel, GarminUpload::Simulated),
            // A simulation touches no real account. What was really done waits for a real run.
            (false, false, Some(_)) => return None,
            _ if garmin.is_off => return leave_out(parcel, GarminUpload::Off),
            _ => {}
        }
        let by_household =
            || Account::of(parcel.athlete.as_ref(), &self.settings.household(&self.relay.borrow().athletes));
        let Some(account) = parcel.passage.account.clone().or_else(by_household) else {
            let why = "run `spotter-agent claim --athlete NAME`";
            return note(&self.outbox, parcel, |passage| passage.stall(GarminUpload::Unclaimed, why)).ok().and(None);
        };
        let pinned = note(&self.outbox, parcel, |passage| {
            passage.account = Some(account.clone());
            passage.queued_at.get_or_insert(now);
        });
        if matches!(pinned, Err(Setback::Overtaken)) {
            return None;
        }
        if garmin.policy(account.athlete.as_ref()).mode == Mode::Never && parcel.passage.asked_at.is_none() {
            return leave_out(parcel, GarminUpload::Off);
        }
        match SignIns::at(garmin.token_path.as_deref()).and_then(|sign_ins| sign_ins.find(&account)) {
            Some(file) => Some((account, file)),
            None => leave_out(parcel, GarminUpload::NotSignedIn),
        }
    }

    async fn step(&mut self, parcel: &mut Parcel, account: &Account, file: &TokenFile) -> Result<Duration, Setback> {
        let client = match self.clients.entry(file.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(self.settings.garmin.site()?.mobile(file.clone())).clone(),
        };
        let policy = self.settings.garmin.policy(account.athlete.as_ref());
        Trip { outbox: &self.outbox, parcel, client, policy, pace: self.time_scale.unwrap_or(1.0) }.step().await
    }

    /// Notes what went wrong, and says how long this recording waits. What would befall any holds up the whole sign-in.
    fn recover(&mut self, setback: Setback, parcel: &mut Parcel, account: &Account, file: TokenFile) -> Duration {
        let retry = self.turns.get_mut(&parcel.id).map_or(LONGEST_RETRY, |turn| turn.backoff.next_wait());
        let (upload, flag) = (format!("spotter-agent garmin upload {}", parcel.id), account.flag());
        // Before anyone is told, and signs in afresh.
        let tokens = file.read();
        let (state, why, hold) = match setback {
            Setback::Overtaken => return Duration::ZERO,
            Setback::Unfit(why) => {
                let why = format!("{why}; the recording is kept, and `{upload}` tries again");
                let refuse = |passage: &mut Passage| passage.finish(GarminUpload::Refused, Some(why), Timestamp::now());
                return note(&self.outbox, parcel, refuse).unwrap_or(retry);
            }
            Setback::NeedsConsent => {
                let why = format!("turn on \"Device Upload\" in Garmin Connect's settings, then run `{upload}`");
                (GarminUpload::NeedsConsent, why, Some(DAILY))
            }
            Setback::Failed(Failure::SignedOut(why)) => {
                let why = format!("{why}; run `spotter-agent garmin login{flag}`, or `ticket` or `import`");
                (GarminUpload::SignedOut, why, Some(DAILY))
            }
            Setback::Failed(failure) => {
                let (state, hold) = match failure {
                    Failure::Blocked(_) => (GarminUpload::Blocked, AFTER_BLOCK),
                    Failure::Throttled { retry_after } => {
                        (GarminUpload::Pending, retry_after.unwrap_or(AFTER_THROTTLING).max(retry))
                    }
                    _ => (GarminUpload::Pending, retry),
                };
                (state, format!("{failure}; it is tried again later"), failure.stops_everything().then_some(hold))
            }
        };
        note(&self.outbox, parcel, |passage| passage.stall(state, &why)).ok();
        let Some(hold) = hold else { return retry };
        let hold = Hold { until: Instant::now() + self.real(hold), tokens, state, why };
        self.holds.insert(file, hold);
        Duration::ZERO
    }

    /// Waits run as fast as a simulation does, which reaches only a stand-in.
    fn real(&self, wait: Duration) -> Duration {
        wait.div_f64(self.time_scale.unwrap_or(1.0))
    }
}
