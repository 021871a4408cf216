//! A certificate that the relay orders and renews itself, proving its name by TLS-ALPN-01 (RFC 8737).

use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use futures_util::StreamExt;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{ClientConfig, ServerConfig};
use rustls_acme::acme::{ACME_TLS_ALPN_NAME, LETS_ENCRYPT_PRODUCTION_DIRECTORY};
use rustls_acme::{AccountCache, AcmeConfig, CertCache, ResolvesServerCertAcme};
use spotter_link::Digest;
use spotter_link::client::crypto_provider;

use super::{Issued, files, public_roots};
use crate::certificate::{Certificate, builder, certificates};
use crate::lock::lock;
use crate::settings::AcmeSettings;

/// The library would wait for ever on an authority that falls silent, so it is started afresh this often.
const ROUND: Duration = Duration::from_secs(6 * 3600);

pub struct Client {
    domain: String,
    directory: String,
    contact: Option<String>,
    https: Arc<ClientConfig>,
    keeper: Keeper,
    challenges: Arc<Challenges>,
}

/// Puts each certificate to use, and keeps it and the account's key in the data folder.
#[derive(Clone)]
struct Keeper {
    issued: Arc<Issued>,
    account_file: String,
    certificate_file: String,
    /// Also in memory, so that a full disk does not cause an order in every round.
    newest: Arc<Mutex<Option<Vec<u8>>>>,
}

/// Those of the current round.
#[derive(Debug, Default)]
struct Challenges(Mutex<Option<Arc<ResolvesServerCertAcme>>>);

impl Client {
    /// Dials nobody.
    pub(super) fn start(issued: Arc<Issued>, settings: &AcmeSettings) -> anyhow::Result<Self> {
        let url = issued.shared.settings.public_url.as_ref();
        let domain = url.filter(|url| url.is_tls() && url.host().parse::<IpAddr>().is_err());
        let domain =
            domain.context("SPOTTER_ACME: needs PUBLIC_URL, with https and a name")?.host().to_ascii_lowercase();
        let mut roots = public_roots();
        if let Some(path) = &settings.extra_root {
            let pem = files::read("SPOTTER_ACME_ROOT", path).map_err(anyhow::Error::msg)?;
            for root in certificates(&pem).context("SPOTTER_ACME_ROOT")? {
                roots.add(root).context("SPOTTER_ACME_ROOT")?;
            }
        }
        let https = ClientConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions()?;
        let https = Arc::new(https.with_root_certificates(roots).with_no_client_auth());
        let directory = settings.directory.clone().unwrap_or(LETS_ENCRYPT_PRODUCTION_DIRECTORY.into());
        // So that a move from a staging directory, or to another name, starts anew.
        let tag = |text: &str| format!("{:.16}", Digest::of(text.as_bytes()).to_string());
        let keeper = Keeper {
            account_file: format!("relay-acme-{}.key", tag(&directory)),
            certificate_file: format!("relay-acme-{}.pem", tag(&format!("{directory} {domain}"))),
            newest: Arc::default(),
            issued,
        };
        if let Some(pem) = keeper.issued.shared.data_dir.read(&keeper.certificate_file)?
            && let Err(error) = keeper.adopt(&pem)
        {
            tracing::warn!(file = keeper.certificate_file, error = format!("{error:#}"), "ordering a new certificate");
        }
        Ok(Self { domain, directory, contact: settings.contact.clone(), https, keeper, challenges: Arc::default() })
    }

    pub fn challenge_config(&self) -> anyhow::Result<Arc<ServerConfig>> {
        let mut config = builder()?.with_cert_resolver(self.challenges.clone());
        config.alpn_protocols = vec![ACME_TLS_ALPN_NAME.to_vec()];
        Ok(Arc::new(config))
    }

    pub async fn run(self) {
        loop {
            let mut events = AcmeConfig::new_with_client_config([&self.domain], self.https.clone())
                .directory(&self.directory)
                .contact(self.contact.iter().map(|address| format!("mailto:{address}")))
                .cache(self.keeper.clone())
                .state();
            *lock(&self.challenges.0) = Some(events.resolver());
            let round = async {
                while let Some(event) = events.next().await {
                    if let Err(error) = event {
                        tracing::warn!(domain = self.domain, %error, "ACME failed");
                    }
                }
            };
            let _ = tokio::time::timeout(ROUND, round).await;
        }
    }
}

impl Keeper {
    fn adopt(&self, pem: &[u8]) -> anyhow::Result<()> {
        self.issued.adopt(Certificate::from_pem(pem, pem)?)?;
        *lock(&self.newest) = Some(pem.into());
        Ok(())
    }
}

#[tonic::async_trait]
impl CertCache for Keeper {
    type EC = anyhow::Error;

    async fn load_cert(&self, _: &[String], _: &str) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(lock(&self.newest).clone())
    }

    async fn store_cert(&self, _: &[String], _: &str, pem: &[u8]) -> anyhow::Result<()> {
        let (keeper, pem) = (self.clone(), pem.to_vec());
        let store = move || {
            keeper.adopt(&pem)?;
            keeper.issued.shared.data_dir.replace(&keeper.certificate_file, &pem)
        };
        tokio::task::spawn_blocking(store).await?
    }
}

#[tonic::async_trait]
impl AccountCache for Keeper {
    type EA = anyhow::Error;

    async fn load_account(&self, _: &[String], _: &str) -> anyhow::Result<Option<Vec<u8>>> {
        self.issued.shared.data_dir.read(&self.account_file)
    }

    async fn store_account(&self, _: &[String], _: &str, key: &[u8]) -> anyhow::Result<()> {
        self.issued.shared.data_dir.replace(&self.account_file, key)
    }
}

impl ResolvesServerCert for Challenges {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        lock(&self.0).as_ref()?.resolve(hello)
    }
}
