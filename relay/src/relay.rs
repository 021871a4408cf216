//! What every part of a relay shares.

mod address;
mod draft;
mod identify;
mod imports;
mod links;
mod logbooks;
mod providers;
mod revocations;
mod signed_links;
mod syncing;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::Context;
use spotter_link::Digest;
use spotter_model::{AgentId, AthleteId};
use tokio::sync::{Notify, Semaphore, watch};

pub use self::address::{dialable, link_url};
pub use self::draft::{ACTIVITY_DETAIL, Draft};
pub use self::imports::Imports;
pub use self::links::WELCOME_PATH;
pub use self::providers::{Client, Connections};
pub use self::revocations::{announce_revocations, follow_revocations};
pub use self::signed_links::LinkSigner;
use self::syncing::Syncing;
use crate::Settings;
use crate::agents::{Across, Agents};
use crate::apps::OAuth;
use crate::audit::Audit;
use crate::auth::{Limiter, Passwords, new_id};
use crate::bus::Bus;
use crate::data_dir::DataDir;
use crate::directory::Directory;
use crate::fetch::Fetcher;
use crate::logbook::Logbooks;
use crate::metrics::Metrics;
use crate::store::{RelayId, Revisions, Store, StoreError};
use crate::vault::Vault;

/// How long a request waits for the database to vouch for its token.
pub(crate) const REFRESH_LIMIT: Duration = Duration::from_secs(5);
/// The same, for a request that goes ahead from memory if the database is silent.
pub(crate) const SHORT_REFRESH_LIMIT: Duration = Duration::from_secs(1);
/// Each holds a whole recording in memory. Others wait, for as long as their caller does.
const ANALYSES_AT_ONCE: usize = 2;

/// A relay on its data folder. Clones share everything. Several processes may open one folder; one may serve it.
#[derive(Clone)]
pub struct Relay {
    pub(crate) shared: Arc<Shared>,
}

pub(crate) struct Shared {
    pub id: RelayId,
    /// Only in a cluster.
    pub bus: Option<Bus>,
    pub vault: Vault,
    pub data_dir: DataDir,
    pub settings: Settings,
    pub store: Store,
    pub logbooks: Logbooks,
    pub imports: Imports,
    pub connections: Connections,
    pub syncing: Syncing,
    pub deliveries_due: Notify,
    pub fetcher: Fetcher,
    /// How many each athlete has under way.
    pub downloads: Mutex<HashMap<AthleteId, usize>>,
    pub link_signer: LinkSigner,
    pub agents: Agents,
    pub limiter: Limiter,
    pub passwords: Passwords,
    pub oauth: OAuth,
    pub audit: Audit,
    pub metrics: Metrics,
    pub analyses: Arc<Semaphore>,
    /// `MCP_AUTH_TOKEN` and whose it is. Never stored, so that it ends with the setting.
    pub environment_token: OnceLock<(Digest, AthleteId)>,
    directory: watch::Sender<Arc<Directory>>,
    reloading: tokio::sync::Mutex<()>,
}

impl Relay {
    /// Makes the folder and the database if need be.
    pub async fn open(data_dir: &Path, settings: Settings) -> anyhow::Result<Self> {
        let data_dir = DataDir::create(data_dir)?;
        let setting_up = data_dir.lock_for_setup().await?;
        let store = match &settings.database_url {
            Some(url) => Store::connect(url.expose()).await.context("DATABASE_URL: cannot open the database")?,
            None => {
                data_dir.expect_not_moved()?;
                let file = data_dir.database();
                Store::open_file(&file).await.with_context(|| format!("cannot open {}", file.display()))?
            }
        };
        drop(setting_up);
        let id = RelayId(new_id());
        let vault = Vault { folder: data_dir.clone(), given_key: settings.providers.credentials_key.clone() };
        let (bus, link_signer) = match &settings.nats {
            Some(nats) => (Some(Bus::connect(nats, &vault).await?), LinkSigner::new(vault.key_for("links")?.bytes())),
            None => (None, LinkSigner::default()),
        };
        let shared = Shared {
            directory: watch::Sender::new(Arc::new(store.directory().await?)),
            limiter: Limiter::new(settings.rate_limits),
            logbooks: Logbooks::default(),
            imports: Imports::default(),
            connections: Connections::new(&settings.providers).context("cannot set up TLS for providers")?,
            syncing: Syncing::default(),
            deliveries_due: Notify::new(),
            downloads: Mutex::default(),
            passwords: Passwords::default(),
            fetcher: Fetcher::new(settings.network.clone()).context("cannot set up TLS for fetching")?,
            agents: Agents::new(bus.clone().map(|bus| Across { bus, me: id.clone() })),
            oauth: OAuth::default(),
            audit: Audit::default(),
            metrics: Metrics::default(),
            analyses: Arc::new(Semaphore::new(ANALYSES_AT_ONCE)),
            environment_token: OnceLock::new(),
            reloading: tokio::sync::Mutex::new(()),
            id,
            bus,
            vault,
            link_signer,
            data_dir,
            settings,
            store,
        };
        Ok(Self { shared: Arc::new(shared) })
    }

    /// Returns once the agent is connected to this relay and has reported its status.
    pub async fn wait_until_online(&self, agent: &AgentId, limit: Duration) -> anyhow::Result<()> {
        let online = tokio::time::timeout(limit, self.shared.agents.online(agent)).await;
        online.with_context(|| format!("agent {agent} did not come online within {limit:?}"))
    }

    /// Closes the database, for every clone.
    pub async fn close(&self) {
        if let Some(bus) = &self.shared.bus {
            // It announces what this process has revoked.
            self.shared.best_directory().await;
            bus.flush().await;
        }
        self.shared.store.close().await;
    }
}

impl Shared {
    /// From memory. While serving, it trails the database by under a second unless that has stalled.
    pub fn directory(&self) -> Arc<Directory> {
        self.directory.borrow().clone()
    }

    pub fn watch_directory(&self) -> watch::Receiver<Arc<Directory>> {
        self.directory.subscribe()
    }

    /// With every change that any process has made so far. Costs one small read when there is none.
    pub async fn fresh_directory(&self, limit: Duration) -> Result<Arc<Directory>, StoreError> {
        let refresh = async { self.directory_at(self.store.revision().await?).await };
        tokio::time::timeout(limit, refresh).await.unwrap_or(Err(StoreError::Stalled))
    }

    /// The same, and from the same read the revision of the athlete's logbook.
    pub async fn fresh_for(&self, athlete: &AthleteId) -> Result<(Arc<Directory>, i64), StoreError> {
        let refresh = async {
            let Revisions { directory, logbook } = self.logbooks.revisions(&self.store, athlete).await?;
            Ok((self.directory_at(directory).await?, logbook))
        };
        tokio::time::timeout(REFRESH_LIMIT, refresh).await.unwrap_or(Err(StoreError::Stalled))
    }

    /// Of that revision or a later one.
    async fn directory_at(&self, revision: i64) -> Result<Arc<Directory>, StoreError> {
        if self.directory().revision < revision {
            let _one_at_a_time = self.reloading.lock().await;
            if self.directory().revision < revision {
                let before = self.directory.send_replace(Arc::new(self.store.directory().await?));
                forget_the_erased(self, &before, &self.directory());
                if let Some(bus) = &self.bus {
                    announce_revocations(bus, &before, &self.directory()).await;
                }
            }
        }
        Ok(self.directory())
    }

    /// On another relay's word. The revision stays, so the database is still read when it can be.
    pub fn forget_secrets(&self, secrets: &[Digest]) {
        self.directory
            .send_if_modified(|directory| directory.without(secrets).map(|rest| *directory = Arc::new(rest)).is_some());
    }

    /// Fresh if the database answers soon, and otherwise from memory: for whatever a stop depends on.
    pub async fn best_directory(&self) -> Arc<Directory> {
        self.fresh_directory(SHORT_REFRESH_LIMIT).await.unwrap_or_else(|_| self.directory())
    }
}

/// Drops what this process holds of the athletes who are gone, whichever process erased them.
fn forget_the_erased(shared: &Shared, before: &Directory, now: &Directory) {
    for athlete in before.athletes.keys().filter(|athlete| !now.athletes.contains_key(athlete)) {
        shared.imports.forget(athlete);
        shared.connections.forget(athlete);
        shared.logbooks.forget(athlete);
        shared.audit.forget(athlete);
        let own_agents = before.agents_of(athlete).filter(|agent| !now.agents.contains_key(&agent.id));
        own_agents.for_each(|agent| shared.agents.forget(&agent.id));
    }
}
