//! Athletes' accounts at Garmin Connect and intervals.icu. [`Shared::provider_client`] is the way to one.

mod connect;
mod credential;
mod notes;
mod pending;
mod progress;
mod queue;
mod tokens;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_intervals::oauth::{Area, Scopes};
use spotter_model::{AthleteId, words};
use spotter_provider::Provider;

pub use self::connect::{Login, TOKEN_FILE_WARNING};
use self::credential::Credential;
pub use self::notes::{Mishap, NoteKind, Notes, Tally};
pub use self::pending::PasswordOutcome;
pub use self::progress::{Cause, Facts, MOST_YEARS, Next, Outcome, Progress, Quota, earliest_day};
pub use self::queue::{Field, Job, Queue, Task, Why, Write};
use self::tokens::StoredTokens;
use crate::lock::lock;
use crate::relay::{Client, Connections, Shared};
use crate::settings::Reach;
use crate::store::{ConnectionKey, ConnectionRow, StoreError, from_json, to_json, until_not_overtaken};
use crate::vault::Locked;

#[derive(Clone, Debug)]
pub struct Connection {
    pub row: ConnectionRow,
    pub state: State,
}

/// All of a connection but its credential.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub method: Method,
    /// The provider's name or id for the athlete.
    pub account: Option<String>,
    pub connected_at: Timestamp,
    /// Only for OAuth.
    pub scopes: Option<Scopes>,
    /// When the athlete asked for an agent's workouts to go to intervals.icu.
    pub uploads_since: Option<Timestamp>,
    #[serde(default)]
    pub progress: Progress,
}

words! {
    pub enum Method {
        /// Garmin's, which only reads.
        PersonalKey = "personal_key",
        SignIn = "sign_in",
        ApiKey = "api_key",
        OAuth = "oauth",
        /// `INTERVALS_API_KEY`.
        Environment = "environment",
    }
}

/// Why there is no client. Each text says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("{} is not connected. {HOW_TO_CONNECT}", .0.title())]
    NotConnected(Provider),
    #[error("{} is switched off on this relay (SPOTTER_{}_URL)", .0.title(), .0.as_str().to_uppercase())]
    SwitchedOff(Provider),
    #[error("this connection needs INTERVALS_API_KEY, which this process was not given")]
    NotInEnvironment,
    #[error(transparent)]
    Locked(#[from] Locked),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub const PROVIDERS_PAGE: &str = "/account/providers";
pub const HOW_TO_CONNECT: &str = "The athlete connects on the relay's page /account/providers, or with \
    `spotter-relay provider connect`. A key or password must never be given in a chat";

impl Shared {
    /// Asks nothing of the provider.
    pub async fn provider_client(&self, athlete: &AthleteId, provider: Provider) -> Result<Client, Unavailable> {
        self.client_of(&self.connection(athlete, provider).await?.ok_or(Unavailable::NotConnected(provider))?)
    }

    pub async fn connections(&self, athlete: &AthleteId) -> Result<Vec<Connection>, StoreError> {
        let rows = self.store.connections(athlete).await?;
        rows.into_iter().map(|row| Ok(Connection { state: from_json(&row.state)?, row })).collect()
    }

    pub async fn connection(&self, athlete: &AthleteId, provider: Provider) -> Result<Option<Connection>, StoreError> {
        let found = self.connections(athlete).await?.into_iter().find(|it| it.provider() == provider);
        if found.is_none() {
            // Another process may have disconnected it.
            lock(&self.connections.clients).remove(&(athlete.clone(), provider));
        }
        Ok(found)
    }

    /// Makes it due at once. `None` if it has been removed or replaced.
    pub async fn change_connection<T>(
        &self,
        key: &ConnectionKey,
        change: impl Fn(&mut State) -> T,
    ) -> Result<Option<T>, StoreError> {
        self.schedule_connection(key, |state| (change(state), Timestamp::UNIX_EPOCH)).await
    }

    /// `change` also says when it is next due. It is run again if someone else gets in first.
    pub async fn schedule_connection<T>(
        &self,
        key: &ConnectionKey,
        change: impl Fn(&mut State) -> (T, Timestamp),
    ) -> Result<Option<T>, StoreError> {
        let once = || async {
            let found = self.connection(&key.athlete, key.provider).await?.filter(|it| it.row.key == *key);
            let Some(Connection { row, mut state }) = found else { return Ok(None) };
            let (answer, due_at) = change(&mut state);
            let is_saved = self.store.swap_connection_state(&row, &to_json(&state)?, due_at).await?;
            if is_saved { Ok(Some(answer)) } else { Err(StoreError::Overtaken) }
        };
        until_not_overtaken(once).await
    }

    pub fn client_of(&self, Connection { row, .. }: &Connection) -> Result<Client, Unavailable> {
        let (Connections { garmin, intervals, clients, .. }, key) = (&self.connections, &row.key);
        self.check_switched_on(key.provider)?;
        let credential = match (&row.credential, &self.settings.providers.intervals_key) {
            (Some(sealed), _) => Credential::open(&self.vault, key, sealed)?,
            (None, Some(given)) => Credential::Intervals(spotter_intervals::Credential::ApiKey(given.clone())),
            (None, None) => return Err(Unavailable::NotInEnvironment),
        };
        let (mut clients, whose) = (lock(clients), (key.athlete.clone(), key.provider));
        if let Some((_, client)) = clients.get(&whose).filter(|(made_for, _)| made_for == key) {
            return Ok(client.clone());
        }
        let client = match credential {
            Credential::GarminKey { region, key } => Client::Garmin(garmin.personal(region, &key)),
            Credential::GarminTokens(_) => Client::Garmin(garmin.mobile(StoredTokens {
                store: self.store.clone(),
                vault: self.vault.clone(),
                key: key.clone(),
            })),
            Credential::Intervals(it) => Client::Intervals(spotter_intervals::Client::new(intervals.clone(), it)),
        };
        clients.insert(whose, (key.clone(), client.clone()));
        Ok(client)
    }

    pub fn check_switched_on(&self, provider: Provider) -> Result<(), Unavailable> {
        match self.settings.providers.reach(provider) {
            Reach::Off => Err(Unavailable::SwitchedOff(provider)),
            Reach::Live | Reach::At(_) => Ok(()),
        }
    }
}

impl Method {
    pub fn title(self) -> &'static str {
        match self {
            Self::PersonalKey => "Personal API key",
            Self::SignIn => "Sign-in",
            Self::ApiKey => "API key",
            Self::OAuth => "OAuth",
            Self::Environment => "INTERVALS_API_KEY",
        }
    }
}

impl Connection {
    pub fn provider(&self) -> Provider {
        self.row.key.provider
    }
}

impl State {
    pub fn may_read(&self, area: Area) -> bool {
        self.scopes.as_ref().is_none_or(|scopes| scopes.may_read(area))
    }

    pub fn may_write(&self, area: Area) -> bool {
        self.method != Method::PersonalKey && self.scopes.as_ref().is_none_or(|scopes| scopes.may_write(area))
    }

    pub fn may_deliver(&self) -> bool {
        self.may_write(Area::Calendar)
    }
}
