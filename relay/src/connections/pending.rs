//! Connections that take two steps: a password and then a code, or a visit to intervals.icu and back.

use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use spotter_garmin::{Attempt, PendingMfa, Region};
use spotter_link::Digest;
use spotter_model::AthleteId;
use spotter_provider::{Provider, Secret};

use super::Login;
use crate::auth::{Throttle, new_secret};
use crate::directory::Caller;
use crate::relay::Shared;
use crate::store::{Handover, StoreError};

const LIFE: Duration = Duration::from_secs(600);

pub enum PasswordOutcome {
    Connected,
    /// With how Garmin sent it.
    NeedsCode(String),
}

impl Shared {
    /// Counts one attempt to connect from the web page.
    pub fn admit_connecting(&self, athlete: &AthleteId) -> anyhow::Result<()> {
        admit(&self.connections.throttles.attempts, athlete)
    }

    pub fn garmin_ticket_page(&self, region: Region) -> String {
        self.connections.garmin.ticket_page(region)
    }

    /// One attempt. The password is not kept.
    pub async fn connect_by_password(
        &self,
        athlete: &AthleteId,
        region: Region,
        email: &str,
        password: &Secret,
    ) -> anyhow::Result<PasswordOutcome> {
        self.check_switched_on(Provider::Garmin)?;
        ensure!(email.contains('@') && !password.expose().is_empty(), "give both an email address and a password");
        admit(&self.connections.throttles.passwords, athlete)?;
        match self.connections.garmin.sign_in_with_password(region, email, password).await? {
            Attempt::SignedIn(tokens) => {
                self.connect(athlete, Login::GarminTokens(tokens)).await.map(|()| PasswordOutcome::Connected)
            }
            Attempt::NeedsCode(pending) => {
                let method = pending.method().into();
                self.keep_step(athlete, Handover::GarminCode, &pending).await?;
                Ok(PasswordOutcome::NeedsCode(method))
            }
        }
    }

    pub async fn awaited_code(&self, athlete: &AthleteId) -> Result<Option<PendingMfa>, StoreError> {
        Ok(self.opened_step(athlete, Handover::GarminCode, self.store.handover(athlete, Handover::GarminCode).await?))
    }

    /// After a wrong code another may be tried.
    pub async fn connect_by_code(&self, athlete: &AthleteId, code: &Secret) -> anyhow::Result<()> {
        let pending =
            self.awaited_code(athlete).await?.context("no sign-in waits for a code any longer: start again")?;
        let tokens = self.connections.garmin.sign_in_with_code(&pending, code).await?;
        self.store.take_handover(athlete, Handover::GarminCode).await?;
        self.connect(athlete, Login::GarminTokens(tokens)).await
    }

    /// Where the athlete's browser goes to give its consent.
    pub async fn begin_oauth(&self, caller: &Caller, way_back: &str) -> anyhow::Result<String> {
        self.check_switched_on(Provider::Intervals)?;
        let app = self.settings.providers.intervals_app.as_ref().context("this relay has no OAuth app")?;
        let state = new_secret("");
        self.keep_step(&caller.athlete.id, Handover::IntervalsVisit, &(&caller.token.0, state.digest())).await?;
        Ok(self.connections.intervals.authorize_url(app, way_back, state.expose()))
    }

    /// Works once, and only in the browser that set out.
    pub async fn finish_oauth(&self, caller: &Caller, state: &Secret, code: Secret) -> anyhow::Result<()> {
        let (athlete, kind) = (&caller.athlete.id, Handover::IntervalsVisit);
        let visit: Option<(String, Digest)> =
            self.opened_step(athlete, kind, self.store.take_handover(athlete, kind).await?);
        ensure!(
            visit.is_some_and(|(by, sent)| by == caller.token.0 && sent == state.digest()),
            "that answer is not to a request of this browser's, or it came too late: start again"
        );
        self.connect(athlete, Login::IntervalsCode(code)).await
    }

    /// Sealed, since a sign-in's cookies are a credential.
    async fn keep_step(&self, athlete: &AthleteId, kind: Handover, step: &impl Serialize) -> anyhow::Result<()> {
        let sealed = self.vault.seal(&format!("{athlete} {kind}"), step)?;
        Ok(self.store.hand_over(athlete, kind, &sealed, Timestamp::now().checked_add(LIFE)?).await?)
    }

    fn opened_step<T: DeserializeOwned>(
        &self,
        athlete: &AthleteId,
        kind: Handover,
        sealed: Option<Vec<u8>>,
    ) -> Option<T> {
        self.vault.open(&format!("{athlete} {kind}"), &sealed?).ok()
    }
}

fn admit(throttle: &Throttle, athlete: &AthleteId) -> anyhow::Result<()> {
    let refusal = |wait: Duration| anyhow!("too many attempts: try again in {} minutes", wait.as_secs().div_ceil(60));
    throttle.admit(athlete.as_str(), Instant::now()).map_err(refusal)
}
