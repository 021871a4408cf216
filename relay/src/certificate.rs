//! A certificate with its key. The relay's own is self-signed and agents pin it, so it is made once and kept.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WantsServerCert;
use rustls::{ConfigBuilder, ServerConfig};
use spotter_link::Digest;

use crate::relay::Shared;

/// Certificate and key in one file, so that they appear together or not at all.
pub const FILE: &str = "relay-tls.pem";

pub struct Certificate {
    /// Never empty.
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
}

impl Certificate {
    /// The one that the database shares, else the data folder's. A cluster always shares one.
    pub(crate) async fn own(shared: &Shared) -> anyhow::Result<Self> {
        let mut pem = Self::shared_pem(shared).await?;
        if pem.is_none() && shared.bus.is_some() {
            Self::share(shared).await?;
            pem = Self::shared_pem(shared).await?;
        }
        let pem = pem.map_or_else(|| shared.data_dir.read_or_make(FILE, new_pem), Ok)?;
        let damaged = || format!("{FILE} is damaged: restore it, or delete it and enrol every agent again");
        Self::from_pem(&pem, &pem).with_context(damaged)
    }

    /// `None` if the database has none.
    pub(crate) async fn shared_pem(shared: &Shared) -> anyhow::Result<Option<Vec<u8>>> {
        let Some(sealed) = shared.store.shared_file(FILE).await? else { return Ok(None) };
        let pem = match shared.vault.open::<String>(FILE, &sealed) {
            Ok(pem) => Some(pem.into_bytes()),
            Err(_) => shared.data_dir.read(FILE)?.filter(|_| shared.bus.is_none()),
        };
        pem.map(Some).context(
            "SPOTTER_CREDENTIALS_KEY: is not the key of the relays that use this database; each needs the same. If \
             that is lost, restore a backup into a new database",
        )
    }

    /// Puts the data folder's into the database, or else a new one, unless the database has one.
    pub(crate) async fn share(shared: &Shared) -> anyhow::Result<()> {
        let pem = shared.data_dir.read(FILE)?.map_or_else(new_pem, |pem| Ok(String::from_utf8(pem)?))?;
        Self::from_pem(pem.as_bytes(), pem.as_bytes()).with_context(|| format!("{FILE} is damaged: restore it"))?;
        Ok(shared.store.offer_shared_file(FILE, &shared.vault.seal(FILE, &pem)?).await?)
    }

    pub fn from_pem(chain: &[u8], key: &[u8]) -> anyhow::Result<Self> {
        // The parser's own words could quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| anyhow!("there is no whole, unencrypted key in PEM"));
        Ok(Self { chain: certificates(chain)?, key: key? })
    }

    pub fn fingerprint(&self) -> Digest {
        Digest::of(&self.chain[0])
    }

    pub fn chain(&self) -> &[CertificateDer<'static>] {
        &self.chain
    }

    pub fn config(&self) -> anyhow::Result<Arc<ServerConfig>> {
        let mut config = builder()?
            .with_single_cert(self.chain.clone(), self.key.clone_key())
            .context("the key and the first certificate do not make a usable pair")?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }
}

fn new_pem() -> anyhow::Result<String> {
    let made = rcgen::generate_simple_self_signed(["localhost", "127.0.0.1", "::1"].map(String::from))?;
    Ok(made.cert.pem() + &made.signing_key.serialize_pem())
}

pub fn builder() -> Result<ConfigBuilder<ServerConfig, WantsServerCert>, rustls::Error> {
    let builder = ServerConfig::builder_with_provider(spotter_link::client::crypto_provider());
    Ok(builder.with_safe_default_protocol_versions()?.with_no_client_auth())
}

pub fn certificates(pem: &[u8]) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    all.ok().filter(|all| !all.is_empty()).context("the certificates are missing, cut short or not PEM")
}
