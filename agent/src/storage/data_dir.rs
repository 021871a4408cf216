use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use spotter_service::folder;

/// The extension of a journal that was set aside.
pub const DAMAGED: &str = "damaged";

/// The agent's folder, and the names of the files in it.
#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The package's folder where that is installed, unless this user runs an agent of their own; otherwise theirs.
    pub fn usual() -> anyhow::Result<Self> {
        let own = folder::personal("spotter").map(Self);
        if own.as_ref().is_ok_and(|own| own.with_socket(|path| UnixStream::connect(path)).is_ok()) {
            return own;
        }
        folder::packaged("spotter-agent", "spotter")?.map(Self).map_or(own, Ok)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn settings(&self) -> PathBuf {
        self.0.join("agent.toml")
    }

    pub fn recordings(&self) -> PathBuf {
        self.0.join("recordings")
    }

    pub(crate) fn journals(&self) -> PathBuf {
        self.0.join("journal")
    }

    pub(crate) fn damaged_journals(&self) -> Vec<PathBuf> {
        self.journals_ending_in(DAMAGED)
    }

    pub(crate) fn journals_ending_in(&self, extension: &str) -> Vec<PathBuf> {
        let files = fs::read_dir(self.journals()).into_iter().flatten().flatten().map(|file| file.path());
        files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
    }

    pub fn enrolment(&self) -> PathBuf {
        self.0.join("enrolment.json")
    }

    pub(crate) fn athletes(&self) -> PathBuf {
        self.0.join("athletes.json")
    }

    pub(crate) fn memory(&self) -> PathBuf {
        self.0.join("memory.json")
    }

    pub(crate) fn simulator(&self) -> PathBuf {
        self.0.join("simulator.json")
    }

    pub(crate) fn create(&self) -> anyhow::Result<()> {
        [self.journals(), self.recordings()].iter().try_for_each(|path| {
            folder::create(path).with_context(|| format!("cannot use the data folder {}", self.0.display()))
        })
    }

    /// Held until the file is dropped or the process dies.
    pub(crate) fn lock(&self) -> anyhow::Result<File> {
        let path = self.0.join("agent.lock");
        let file = folder::open_to_append(&path).with_context(|| format!("cannot write to {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => bail!("an agent is already running on {}", self.0.display()),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// Calls `with` on the control socket's path. One that is too long for a socket goes through the open folder.
    pub(crate) fn with_socket<T>(&self, with: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        const NAME: &str = "agent.sock";
        const LONGEST: usize = 100;
        let path = self.0.join(NAME);
        if path.as_os_str().len() <= LONGEST || !cfg!(target_os = "linux") {
            return with(&path);
        }
        let folder = File::open(&self.0)?;
        with(Path::new(&format!("/proc/self/fd/{}/{NAME}", std::os::fd::AsRawFd::as_raw_fd(&folder))))
    }
}

/// Replaces `path` whole or not at all, and does not return until that is on the disk.
pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension("new");
    let write = || {
        fs::remove_file(&draft).ok();
        let mut file = folder::create_file(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))?;
    sync_folder_of(path)
}

pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    path.parent().filter(|folder| folder.is_dir()).map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

pub fn save_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    save(path, &serde_json::to_vec_pretty(value)?)
}

/// `None` when there is no such file.
pub fn load_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    const LARGEST: u64 = 1024 * 1024;
    let loaded = match read_at_most(path, LARGEST) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
    };
    loaded.map(Some).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_at_most(path: &Path, largest: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    File::open(path)?.take(largest + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > largest {
        return Err(io::Error::other(format!("it is larger than the limit of {} KB", largest / 1024)));
    }
    Ok(bytes)
}
