//! Making and ending a connection. A credential is tried before it is kept.

use std::sync::{Arc, Mutex};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use spotter_garmin::{Region, Tokens};
use spotter_intervals::Credential::ApiKey;
use spotter_link::Digest;
use spotter_model::{AthleteId, AthleteName};
use spotter_provider::{Failure, Provider, RemoteId, Secret};

use super::progress::Progress;
use super::tokens::NewTokens;
use super::{Connection, Credential, Method, State, Unavailable};
use crate::Relay;
use crate::auth::new_id;
use crate::lock::lock;
use crate::logbook::Records;
use crate::relay::{Client, Shared};
use crate::store::{ConnectionKey, ConnectionRow, to_json, until_not_overtaken};

const MOST_KEY_CHARS: usize = 4096;
const FROM_ENVIRONMENT: &str = "intervals.icu is connected by INTERVALS_API_KEY: unset that and restart the relay";

pub const TOKEN_FILE_WARNING: &str = "The token in this file rotates: when the relay or the program that wrote the file \
    renews it, the other is signed out. Stop using the file anywhere else.";

/// What an athlete gives to connect.
#[derive(Clone, Debug)]
pub enum Login {
    GarminKey {
        region: Region,
        key: Secret,
    },
    GarminTicket {
        region: Region,
        ticket: Secret,
    },
    GarminTokenFile {
        region: Region,
        content: Secret,
    },
    /// Fresh from a sign-in.
    GarminTokens(Tokens),
    IntervalsKey(Secret),
    /// What the athlete brings back from the OAuth page.
    IntervalsCode(Secret),
}

impl Relay {
    /// In place of any earlier connection to that provider. Works while another process serves.
    pub async fn connect_provider(&self, athlete: &AthleteName, login: Login) -> anyhow::Result<()> {
        self.shared.connect(&self.athlete(athlete).await?.id, login).await
    }

    /// What was synced stays. Gives what is left for the athlete to do.
    pub async fn disconnect_provider(&self, athlete: &AthleteName, provider: Provider) -> anyhow::Result<&'static str> {
        self.shared.disconnect(&self.athlete(athlete).await?.id, provider).await
    }
}

impl Shared {
    pub async fn connect(&self, athlete: &AthleteId, login: Login) -> anyhow::Result<()> {
        let provider = login.provider();
        self.check_switched_on(provider)?;
        let before = self.connection(athlete, provider).await?;
        ensure!(before.as_ref().is_none_or(|it| it.state.method != Method::Environment), FROM_ENVIRONMENT);
        let (credential, state) = self.try_login(login).await.context("nothing was connected")?;
        let (key, state) =
            (ConnectionKey { athlete: athlete.clone(), provider, id: new_id() }, state.following(before));
        let credential = Some(credential.seal(&self.vault, &key)?);
        if let Some(account) = &state.account {
            let adopt = || async {
                let mut draft = self.draft(athlete).await?;
                change_account(&mut draft, provider, account);
                draft.commit().await
            };
            until_not_overtaken(adopt).await?;
        }
        self.store.put_connection(&ConnectionRow { key, credential, state: to_json(&state)? }).await?;
        tracing::info!(%provider, method = %state.method, "connected a provider");
        self.syncing.wake();
        Ok(())
    }

    /// In place of any other. It asks nothing of the provider, so that the relay starts without it.
    pub async fn connect_from_environment(&self, athlete: &AthleteId, given: &Secret) -> anyhow::Result<()> {
        self.check_switched_on(Provider::Intervals)?;
        // Another key may be another account's, and starts afresh.
        let id = format!("{:.16}", Digest::of(format!("{athlete} {}", given.expose()).as_bytes()));
        let key = ConnectionKey { athlete: athlete.clone(), provider: Provider::Intervals, id };
        if self.connection(athlete, key.provider).await?.is_none_or(|it| it.row.key != key) {
            let state = to_json(&State::new(Method::Environment, None))?;
            self.store.put_connection(&ConnectionRow { key, credential: None, state }).await?;
        }
        Ok(())
    }

    /// Whether an agent's workouts go to intervals.icu, from today on.
    pub async fn set_uploads(&self, athlete: &AthleteId, is_on: bool) -> anyhow::Result<()> {
        let connection = self.connection(athlete, Provider::Intervals).await?;
        let key = connection.ok_or(Unavailable::NotConnected(Provider::Intervals))?.row.key;
        let set =
            |state: &mut State| state.uploads_since = is_on.then(|| state.uploads_since.unwrap_or_else(Timestamp::now));
        self.change_connection(&key, set).await?;
        Ok(())
    }

    async fn try_login(&self, login: Login) -> anyhow::Result<(Credential, State)> {
        let (garmin, intervals) = (&self.connections.garmin, &self.connections.intervals);
        match login {
            Login::GarminKey { region, key } => {
                let key = plain(&key)?;
                let account = garmin.personal(region, &key).check().await.map_err(explained)?;
                Ok((Credential::GarminKey { region, key }, State::new(Method::PersonalKey, account)))
            }
            Login::GarminTicket { region, ticket } => {
                self.try_tokens(garmin.sign_in_with_ticket(region, &ticket).await?, true).await
            }
            Login::GarminTokens(tokens) => self.try_tokens(tokens, true).await,
            Login::GarminTokenFile { region, content } => {
                ensure!(
                    !Tokens::is_an_agents(content.expose().as_bytes()),
                    "this is an agent's token file. Its token rotates, so sharing it would sign the agent out: give the \
                     relay a sign-in of its own"
                );
                self.try_tokens(Tokens::import(content.expose().as_bytes(), region)?, false).await
            }
            Login::IntervalsKey(key) => {
                let credential = ApiKey(plain(&key)?);
                let client = spotter_intervals::Client::new(intervals.clone(), credential.clone());
                let account = client.account().await.map_err(explained)?;
                Ok((Credential::Intervals(credential), State::new(Method::ApiKey, Some(number(&account)))))
            }
            Login::IntervalsCode(code) => {
                let app = self.settings.providers.intervals_app.as_ref().context("this relay has no OAuth app")?;
                let grant = intervals.exchange(app, &code).await?;
                let state = State::new(Method::OAuth, grant.athlete.as_ref().map(number));
                Ok((Credential::Intervals(grant.credential), State { scopes: Some(grant.scopes), ..state }))
            }
        }
    }

    async fn try_tokens(&self, given: Tokens, is_fresh: bool) -> anyhow::Result<(Credential, State)> {
        let held = NewTokens(Arc::new(Mutex::new(given.clone())));
        let checked = self.connections.garmin.mobile(held.clone()).check().await;
        let tokens = lock(&held.0).clone();
        let account = match checked {
            Ok(account) => account,
            // Garmin has just issued them, and ours is the only copy.
            Err(failure) if failure.may_pass() && (is_fresh || tokens != given) => None,
            Err(failure) => return Err(explained(failure)),
        };
        Ok((Credential::GarminTokens(tokens), State::new(Method::SignIn, account)))
    }

    pub async fn disconnect(&self, athlete: &AthleteId, provider: Provider) -> anyhow::Result<&'static str> {
        let Some(connection) = self.connection(athlete, provider).await? else {
            bail!("{} is not connected", provider.title())
        };
        ensure!(connection.state.method != Method::Environment, FROM_ENVIRONMENT);
        let client = self.provider_client(athlete, provider).await;
        self.store.delete_connection(&connection.row.key).await?;
        lock(&self.connections.clients).remove(&(athlete.clone(), provider));
        // If the log is busy, its sealed copy goes as the log is reused.
        let _ = self.store.empty_log().await;
        tracing::info!(%provider, "disconnected a provider");
        Ok(revoke(&connection, client).await)
    }
}

async fn revoke(connection: &Connection, client: Result<Client, Unavailable>) -> &'static str {
    match (connection.state.method, client) {
        (Method::OAuth, Ok(Client::Intervals(client))) if client.disconnect().await.is_ok() => {
            "The relay's access is revoked at intervals.icu."
        }
        (Method::OAuth, _) => "intervals.icu could not be told: revoke the app in its settings.",
        (Method::SignIn, _) => "The sign-in is forgotten, and lapses at Garmin by itself.",
        _ => "The key is forgotten. It works until it is revoked where it was made.",
    }
}

/// intervals.icu writes one athlete's id both with an `i` in front and without.
fn number(athlete: &RemoteId) -> String {
    athlete.as_str().trim_start_matches('i').into()
}

fn plain(key: &Secret) -> anyhow::Result<Secret> {
    let key = key.expose().trim();
    let is_plain = (1..=MOST_KEY_CHARS).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(is_plain, "that is no key: give it alone, with no spaces in it");
    Ok(Secret::new(key))
}

/// "No longer good" would be an odd thing to say of a new one.
fn explained(failure: Failure) -> anyhow::Error {
    match failure {
        Failure::SignedOut(why) => anyhow::anyhow!(why),
        other => other.into(),
    }
}

impl Login {
    pub fn provider(&self) -> Provider {
        match self {
            Self::IntervalsKey(_) | Self::IntervalsCode(_) => Provider::Intervals,
            _ => Provider::Garmin,
        }
    }
}

impl State {
    /// A key that has expired is replaced without reading years again. Another account starts afresh, and so does a
    /// credential that may read more.
    fn following(self, before: Option<Connection>) -> Self {
        let is_same =
            |old: &State| (old.method, &old.account, &old.scopes) == (self.method, &self.account, &self.scopes);
        match before.map(|it| it.state).filter(|old| self.account.is_some() && is_same(old)) {
            Some(old) => Self { uploads_since: old.uploads_since, progress: old.progress.resumed(), ..self },
            None => self,
        }
    }

    fn new(method: Method, account: Option<String>) -> Self {
        Self {
            method,
            account,
            connected_at: Timestamp::now(),
            scopes: None,
            uploads_since: None,
            progress: Progress::default(),
        }
    }
}

/// The ids of another account's activities and gear mean nothing in this one.
fn change_account(records: &mut Records, provider: Provider, account: &str) {
    let told = records.provided.by.entry(provider).or_default();
    if told.account.replace(account.into()).is_none_or(|before| before == account) {
        return;
    }
    told.gear.clear();
    let listed = records.activities.iter().filter(|(_, activity)| activity.remotes().any(|it| it.is_at(provider)));
    for id in Vec::from_iter(listed.map(|(id, _)| id.clone())) {
        let sources = records.activities.get_mut(&id).into_iter().flat_map(|activity| &mut activity.sources);
        let remotes = sources.filter_map(|source| source.remote.as_mut()).filter(|it| it.provider == provider);
        remotes.for_each(|remote| remote.is_of_former_account = true);
    }
}
