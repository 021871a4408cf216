//! A certificate in files that something else renews.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::Issued;
use crate::certificate::{Certificate, certificates};

/// Reading the files sees what a watch on them would miss: a moved link, a remounted secret.
const PERIOD: Duration = Duration::from_secs(1);
const MAX_FILE_BYTES: u64 = 1 << 20;

pub struct Watcher {
    issued: Arc<Issued>,
    chain: PathBuf,
    key: PathBuf,
    seen: Reading,
    tried: Reading,
}

/// The chain and the key, or why one could not be read.
type Reading = Result<[Vec<u8>; 2], String>;

impl Watcher {
    pub(super) fn start(issued: Arc<Issued>, chain: &Path, key: &Path) -> anyhow::Result<Self> {
        let seen = read_pair(chain, key);
        adopt(&issued, &seen)?;
        Ok(Self { issued, chain: chain.into(), key: key.into(), tried: seen.clone(), seen })
    }

    pub async fn run(mut self) {
        loop {
            tokio::time::sleep(PERIOD).await;
            match tokio::task::spawn_blocking(move || self.look()).await {
                Ok(watcher) => self = watcher,
                Err(error) => return tracing::error!(%error, "certificate files are no longer watched"),
            }
        }
    }

    fn look(mut self) -> Self {
        let reading = read_pair(&self.chain, &self.key);
        // A chain that is written as far as its first certificate looks sound, so it must first stand still.
        if reading == self.seen && reading != self.tried {
            if let Err(error) = adopt(&self.issued, &reading) {
                tracing::warn!(error = format!("{error:#}"), "keeping the old certificate");
            }
            self.tried = reading.clone();
        }
        Self { seen: reading, ..self }
    }
}

fn adopt(issued: &Issued, reading: &Reading) -> anyhow::Result<()> {
    let [chain, key] = reading.as_ref().map_err(|problem| anyhow!("{problem}"))?;
    certificates(chain).context("SPOTTER_TLS_CERT")?;
    issued
        .adopt(Certificate::from_pem(chain, key).context("SPOTTER_TLS_KEY")?)
        .context("SPOTTER_TLS_CERT, SPOTTER_TLS_KEY")
}

fn read_pair(chain: &Path, key: &Path) -> Reading {
    Ok([read("SPOTTER_TLS_CERT", chain)?, read("SPOTTER_TLS_KEY", key)?])
}

pub(super) fn read(setting: &str, path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = vec![];
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 > MAX_FILE_BYTES => Err(format!("{setting}: {} is over 1 MiB", path.display())),
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("{setting}: cannot read {}: {error}", path.display())),
    }
}
