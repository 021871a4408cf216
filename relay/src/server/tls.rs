//! Which certificate a client is shown: the relay's own, or one that was issued to it, from files or by ACME.

mod acme;
mod files;

use std::sync::{Arc, Mutex};

use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::{Acceptor, ParsedCertificate};
use rustls::{RootCertStore, ServerConfig};
use spotter_link::client::{PINNED_PROTOCOL, crypto_provider};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_rustls::LazyConfigAcceptor;
use tokio_rustls::server::TlsStream;

use crate::certificate::Certificate;
use crate::lock::lock;
use crate::relay::Shared;
use crate::settings::CertificateSource;

#[derive(Clone)]
pub struct Tls {
    own: Arc<ServerConfig>,
    issued: Arc<Issued>,
    challenge: Option<Arc<ServerConfig>>,
}

/// Keeps the issued certificate up to date while it runs.
pub struct Upkeep(Source);

enum Source {
    None,
    Files(files::Watcher),
    Acme(acme::Client),
}

pub struct Accepted<S> {
    pub stream: TlsStream<S>,
    /// The client was shown a certificate that is publicly trusted for the name it asked for.
    pub is_public: bool,
}

/// The newest sound certificate from the source.
struct Issued {
    shared: Arc<Shared>,
    public_roots: RootCertStore,
    current: Mutex<Option<Shown>>,
}

#[derive(Clone)]
struct Shown {
    config: Arc<ServerConfig>,
    public_name: Option<String>,
}

impl Tls {
    pub async fn start(shared: &Arc<Shared>) -> anyhow::Result<(Self, Upkeep)> {
        Self::trusting(shared, public_roots()).await
    }

    async fn trusting(shared: &Arc<Shared>, public_roots: RootCertStore) -> anyhow::Result<(Self, Upkeep)> {
        let own = Certificate::own(shared).await?.config()?;
        shared.data_dir.record_trusted_url(None)?;
        let issued = Arc::new(Issued { shared: shared.clone(), public_roots, current: Mutex::default() });
        let (challenge, upkeep) = match &shared.settings.certificate {
            CertificateSource::SelfSigned => (None, Upkeep(Source::None)),
            CertificateSource::Files { chain, key } => {
                (None, Upkeep(Source::Files(files::Watcher::start(issued.clone(), chain, key)?)))
            }
            CertificateSource::Acme(settings) => {
                let client = acme::Client::start(issued.clone(), settings)?;
                (Some(client.challenge_config()?), Upkeep(Source::Acme(client)))
            }
        };
        Ok((Self { own, issued, challenge }, upkeep))
    }

    /// `None` if the client only came to check an ACME challenge.
    pub async fn accept<S: AsyncRead + AsyncWrite + Unpin>(&self, stream: S) -> std::io::Result<Option<Accepted<S>>> {
        let opening = LazyConfigAcceptor::new(Acceptor::default(), stream).await?;
        let hello = opening.client_hello();
        if let Some(challenge) = self.challenge.clone().filter(|_| rustls_acme::is_tls_alpn_challenge(&hello)) {
            opening.into_stream(challenge).await?.shutdown().await?;
            return Ok(None);
        }
        let pins = hello.alpn().into_iter().flatten().any(|protocol| protocol == PINNED_PROTOCOL);
        let issued = lock(&self.issued.current).clone().filter(|_| !pins);
        let Shown { config, public_name } = issued.unwrap_or(Shown { config: self.own.clone(), public_name: None });
        let is_public =
            public_name.zip(hello.server_name()).is_some_and(|(ours, asked)| ours.eq_ignore_ascii_case(asked));
        Ok(Some(Accepted { stream: opening.into_stream(config).await?, is_public }))
    }
}

impl Upkeep {
    pub async fn run(self) {
        match self.0 {
            Source::None => {}
            Source::Files(watcher) => watcher.run().await,
            Source::Acme(client) => client.run().await,
        }
    }
}

impl Issued {
    /// For new connections. Those that are open go on as they were.
    fn adopt(&self, certificate: Certificate) -> anyhow::Result<()> {
        let config = certificate.config()?;
        let url =
            self.shared.settings.public_url.as_ref().filter(|url| self.is_public(certificate.chain(), url.host()));
        if let Err(error) = self.shared.data_dir.record_trusted_url(url) {
            tracing::warn!(%error, "cannot record whether the certificate is publicly trusted");
        }
        *lock(&self.current) = Some(Shown { config, public_name: url.map(|url| url.host().into()) });
        tracing::info!(fingerprint = %certificate.fingerprint(), public = url.is_some(), "certificate in use");
        Ok(())
    }

    fn is_public(&self, chain: &[CertificateDer<'_>], host: &str) -> bool {
        let (Some((leaf, rest)), Ok(name)) = (chain.split_first(), ServerName::try_from(host)) else { return false };
        let algorithms = crypto_provider().signature_verification_algorithms.all;
        let verify = |leaf: ParsedCertificate<'_>| {
            verify_server_cert_signed_by_trust_anchor(&leaf, &self.public_roots, rest, UnixTime::now(), algorithms)?;
            verify_server_name(&leaf, &name)
        };
        ParsedCertificate::try_from(leaf).and_then(verify).is_ok()
    }
}

/// The same that agents trust.
fn public_roots() -> RootCertStore {
    RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() }
}

#[cfg(test)]
mod tests {
    use rustls::ClientConfig;
    use tokio_rustls::TlsConnector;

    use super::*;
    use crate::{Relay, Settings};

    async fn is_shown_as_public(tls: &Tls, name: &'static str, client: ClientConfig) -> bool {
        let (near, far) = tokio::io::duplex(1 << 16);
        let connect = TlsConnector::from(Arc::new(client)).connect(name.try_into().unwrap(), near);
        let (connected, accepted) = tokio::join!(connect, tls.accept(far));
        connected.unwrap();
        accepted.unwrap().unwrap().is_public
    }

    #[tokio::test]
    async fn only_a_publicly_trusted_certificate_brings_hsts_and_codes_without_a_pin() {
        let folder = tempfile::tempdir().unwrap();
        let made = rcgen::generate_simple_self_signed(["gym.example".into(), "other.example".into()]).unwrap();
        let file = folder.path().join("pair.pem");
        std::fs::write(&file, made.cert.pem() + &made.signing_key.serialize_pem()).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(made.cert.der().clone()).unwrap();
        let browser = ClientConfig::builder_with_provider(crypto_provider()).with_safe_default_protocol_versions();
        let browser = browser.unwrap().with_root_certificates(roots.clone()).with_no_client_auth();
        let files = CertificateSource::Files { chain: file.clone(), key: file };
        for (url, roots, expected) in [
            ("https://gym.example", roots.clone(), true),
            ("https://gym.example", public_roots(), false),
            ("https://unnamed.example", roots, false),
        ] {
            let settings = Settings { public_url: url.parse().ok(), certificate: files.clone(), ..Settings::default() };
            let (relay, ann) = (Relay::open(folder.path(), settings).await.unwrap(), "ann".parse().unwrap());
            relay.ensure_athlete(&ann).await.unwrap();
            let (tls, _) = Tls::trusting(&relay.shared, roots).await.unwrap();
            assert_eq!(is_shown_as_public(&tls, "gym.example", browser.clone()).await, expected);
            assert!(!is_shown_as_public(&tls, "other.example", browser.clone()).await);
            assert_eq!(relay.add_agent(&ann, "pi", None).await.unwrap().fingerprint.is_none(), expected);

            let by_address = relay.add_agent(&ann, "pi", "https://192.0.2.1".parse().ok()).await.unwrap();
            let mut agent = spotter_link::client::tls_config(by_address.fingerprint).unwrap();
            agent.alpn_protocols.push(b"h2".to_vec());
            assert!(!is_shown_as_public(&tls, "gym.example", agent).await);
        }
    }
}
