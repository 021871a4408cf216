//! The relay's self-signed certificate. Agents pin it, so it is made once and kept.

use std::sync::Arc;

use anyhow::Context;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use spotter_link::Digest;
use tokio_rustls::TlsAcceptor;

use crate::data_dir::DataDir;

/// Certificate and key in one file, so that they appear together or not at all.
const FILE: &str = "relay-tls.pem";

pub struct Certificate {
    certificate: CertificateDer<'static>,
    key: PrivateKeyDer<'static>,
}

impl Certificate {
    pub fn load_or_make(data_dir: &DataDir) -> anyhow::Result<Self> {
        let pem = data_dir.read_or_make(FILE, || {
            let made = rcgen::generate_simple_self_signed(["localhost", "127.0.0.1", "::1"].map(String::from))?;
            Ok(made.cert.pem() + &made.signing_key.serialize_pem())
        })?;
        let damaged = || format!("{FILE} is damaged: restore it, or delete it and enrol every agent again");
        Ok(Self {
            certificate: CertificateDer::from_pem_slice(&pem).with_context(damaged)?,
            key: PrivateKeyDer::from_pem_slice(&pem).with_context(damaged)?,
        })
    }

    pub fn fingerprint(&self) -> Digest {
        Digest::of(&self.certificate)
    }

    pub fn acceptor(self) -> anyhow::Result<TlsAcceptor> {
        let mut config = ServerConfig::builder_with_provider(spotter_link::client::crypto_provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![self.certificate], self.key)
            .with_context(|| format!("cannot use {FILE}"))?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}
