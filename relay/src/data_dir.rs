//! The relay's files. Each name starts with `relay`, so that an agent can share the folder.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{ErrorKind, Write};
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use spotter_link::RelayUrl;
use spotter_service::folder;
use tempfile::NamedTempFile;

pub const DATABASE: &str = "relay.db";
const ADDRESS: &str = "relay.address";
const MOVED: &str = "relay.moved";
const UNDER_WAY: &str = "relay.workouts";
const TRUSTED_URL: &str = "relay-trusted.url";
const SETUP_TRIES: u32 = 3000;
const SETUP_PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct DataDir(PathBuf);

/// Held until dropped, or until the process dies.
pub struct Lock(File);

impl DataDir {
    /// The package's folder where that is installed, unless this user has a relay of their own; otherwise theirs.
    pub fn usual() -> anyhow::Result<PathBuf> {
        let own = folder::personal("spotter");
        if own.as_ref().is_ok_and(|own| own.join(DATABASE).exists()) {
            return own;
        }
        folder::packaged("spotter-relay", "spotter-relay")?.map_or(own, Ok)
    }

    /// A folder that already holds something keeps its mode, and so does a shared one.
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let create = || {
            folder::create(path)?;
            if fs::read_dir(path)?.next().is_none() && !folder::is_shared(path) {
                // A mounted volume may be writable without being ours.
                let _ = fs::set_permissions(path, Permissions::from_mode(0o700));
            }
            std::io::Result::Ok(Self(path.into()))
        };
        create().with_context(|| format!("cannot use {} as the data folder", path.display()))
    }

    pub fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    pub fn note_moved(&self) -> anyhow::Result<()> {
        self.replace(MOVED, b"relay.db was copied to PostgreSQL, and is out of date.\n")
    }

    /// What went into a database that was left behind would be missing from the one in use.
    pub fn expect_not_moved(&self) -> anyhow::Result<()> {
        let mark = self.0.join(MOVED);
        anyhow::ensure!(
            !mark.exists(),
            "this relay has moved to PostgreSQL: set DATABASE_URL, or delete {} to go back to the old data",
            mark.display()
        );
        Ok(())
    }

    /// Beside the database, since the system's folder for such files is often small or in memory.
    pub fn scratch_file(&self) -> std::io::Result<File> {
        tempfile::tempfile_in(&self.0)
    }

    pub fn scratch_folder(&self) -> std::io::Result<tempfile::TempDir> {
        tempfile::TempDir::with_prefix_in("relay-draft-", &self.0)
    }

    /// Of all that it holds, in order.
    pub fn names(&self) -> std::io::Result<BTreeSet<String>> {
        fs::read_dir(&self.0)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }

    /// SQLite does not keep two processes from running the same migration.
    pub async fn lock_for_setup(&self) -> anyhow::Result<Lock> {
        for _ in 0..SETUP_TRIES {
            if let Some(lock) = self.try_lock("relay-setup.lock")? {
                return Ok(lock);
            }
            tokio::time::sleep(SETUP_PAUSE).await;
        }
        bail!("another process is still opening the database in {}", self.0.display())
    }

    /// Two relays on one folder would each reach only some of the agents.
    pub fn lock_for_serving(&self) -> anyhow::Result<Lock> {
        self.try_lock("relay.lock")?.with_context(|| format!("another relay is serving {}", self.0.display()))
    }

    pub fn lock_for_providers(&self) -> anyhow::Result<Option<Lock>> {
        self.try_lock("relay-providers.lock")
    }

    fn try_lock(&self, name: &str) -> anyhow::Result<Option<Lock>> {
        let path = self.0.join(name);
        let cannot = || format!("cannot lock {}", path.display());
        let file = folder::open_to_append(&path).with_context(cannot)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
        }
    }

    /// Where agents could reach the relay when it last started.
    pub fn recorded_url(&self) -> Option<RelayUrl> {
        fs::read_to_string(self.0.join("relay.url")).ok()?.parse().ok()
    }

    pub fn record_url(&self, url: &RelayUrl) -> anyhow::Result<()> {
        self.replace("relay.url", format!("{url}\n").as_bytes())
    }

    /// Where the relay last listened, for a program on the same machine.
    pub fn recorded_address(folder: &Path) -> Option<SocketAddr> {
        fs::read_to_string(folder.join(ADDRESS)).ok()?.trim().parse().ok()
    }

    pub fn record_address(&self, address: SocketAddr) -> anyhow::Result<()> {
        self.replace(ADDRESS, format!("{address}\n").as_bytes())
    }

    /// Where the relay last showed a publicly trusted certificate.
    pub fn trusted_url(&self) -> Option<RelayUrl> {
        fs::read_to_string(self.0.join(TRUSTED_URL)).ok()?.parse().ok()
    }

    pub fn record_trusted_url(&self, url: Option<&RelayUrl>) -> anyhow::Result<()> {
        match url {
            Some(url) => self.replace(TRUSTED_URL, format!("{url}\n").as_bytes()),
            None if self.trusted_url().is_some() => Ok(fs::remove_file(self.0.join(TRUSTED_URL))?),
            None => Ok(()),
        }
    }

    pub fn read(&self, name: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let path = self.0.join(name);
        let content = path.try_exists().and_then(|exists| exists.then(|| fs::read(&path)).transpose());
        content.with_context(|| format!("cannot read {}", path.display()))
    }

    /// All of it or none.
    pub fn replace(&self, name: &str, content: &[u8]) -> anyhow::Result<()> {
        self.draft(content)?.persist(self.0.join(name))?;
        Ok(())
    }

    /// A line for each, as the serving relay last noted them.
    pub fn workouts_under_way(&self) -> BTreeSet<String> {
        fs::read_to_string(self.0.join(UNDER_WAY)).unwrap_or_default().lines().map(String::from).collect()
    }

    pub fn note_workouts(&self, lines: &BTreeSet<String>) -> anyhow::Result<()> {
        self.replace(UNDER_WAY, lines.iter().flat_map(|line| [line, "\n"]).collect::<String>().as_bytes())
    }

    /// The file's content. If it is missing it is made, once, however many processes ask.
    pub fn read_or_make(&self, name: &str, make: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<Vec<u8>> {
        let path = self.0.join(name);
        if !path.try_exists()?
            && let Err(failure) = self.draft(make()?.as_bytes())?.persist_noclobber(&path)
            && failure.error.kind() != ErrorKind::AlreadyExists
        {
            return Err(failure.error).with_context(|| format!("cannot write {}", path.display()));
        }
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// It is on the disk.
    fn draft(&self, content: &[u8]) -> anyhow::Result<NamedTempFile> {
        let mut file = NamedTempFile::with_prefix_in("relay-draft-", &self.0)?;
        folder::share(file.as_file(), file.path())?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned holds a copy of the descriptor.
        let _ = self.0.unlock();
    }
}
