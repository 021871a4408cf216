//! The thread that does the control loop's writing, so that a slow or full disk never holds up a stop.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use anyhow::Context;
use spotter_engine::{Entry, Memory};
use spotter_link::MAX_RECORDING_BYTES;
use spotter_model::RecordingId;
use spotter_model::gym::{Delivery, Warning};
use tokio::sync::watch;

use super::data_dir::{DAMAGED, read_at_most, save_json, sync_folder_of};
use super::journal::{Journal, Stamp};
use super::{DataDir, Outbox};

/// Over half an hour of samples. If the disk hangs for longer the agent exits, and is restarted with the machine stopped.
const QUEUE: usize = 2048;
/// What a power cut can lose. A killed process loses nothing that was written.
const SYNC_PERIOD: Duration = Duration::from_secs(4);
const RETRY_PERIOD: Duration = Duration::from_secs(1);
const EXTENSION: &str = "jsonl";

pub struct Scribe {
    jobs: SyncSender<Job>,
    origin: Instant,
    trouble: watch::Receiver<Option<String>>,
    thread: std::thread::JoinHandle<()>,
}

enum Job {
    Record(RecordingId, Box<Entry>, Stamp),
    Remember(Memory),
}

impl Scribe {
    pub fn start(data: DataDir, outbox: Arc<Outbox>) -> anyhow::Result<Self> {
        let (jobs, queued) = mpsc::sync_channel(QUEUE);
        let (report, trouble) = watch::channel(None);
        let mut desk = Desk { data, outbox, open: BTreeMap::new(), memory: None };
        let thread = std::thread::Builder::new().name("scribe".into()).spawn(move || {
            loop {
                match queued.recv_timeout(RETRY_PERIOD) {
                    Ok(job) => [job].into_iter().chain(queued.try_iter().take(QUEUE)).for_each(|job| desk.take(job)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                let now = desk.write_everything().err().map(|error| error.to_string());
                if let Some(error) = now.as_ref().filter(|_| *report.borrow() != now) {
                    tracing::error!(%error, "cannot write to the data folder; keeping the recording in memory");
                }
                report.send_replace(now);
            }
        })?;
        Ok(Self { jobs, origin: Instant::now(), trouble, thread })
    }

    pub fn record(&self, id: RecordingId, entry: Entry) -> anyhow::Result<()> {
        let now = jiff::ZonedDateTime::now();
        let stamp =
            Stamp { wall: now.timestamp(), utc_offset_s: now.offset().seconds(), monotonic: self.origin.elapsed() };
        self.send(Job::Record(id, Box::new(entry), stamp))
    }

    pub fn remember(&self, memory: Memory) -> anyhow::Result<()> {
        self.send(Job::Remember(memory))
    }

    pub fn warning(&self) -> Option<Warning> {
        self.trouble.borrow().as_ref().map(|error| {
            let message =
                format!("The agent cannot write to its disk ({error}), so a restart could lose the recording.");
            Warning::new("disk_trouble", message)
        })
    }

    /// Blocks until all that was sent has been tried.
    pub fn finish(self) {
        drop(self.jobs);
        self.thread.join().ok();
    }

    fn send(&self, job: Job) -> anyhow::Result<()> {
        self.jobs.try_send(job).ok().context("the journal takes no more: its disk hangs, or its thread has died")
    }
}

/// What is not yet safe on the disk. After an error it all stays here, and is tried again.
struct Desk {
    data: DataDir,
    outbox: Arc<Outbox>,
    open: BTreeMap<RecordingId, Page>,
    memory: Option<Memory>,
}

#[derive(Default)]
struct Page {
    /// `None` once the outbox has the recording.
    journal: Option<Journal>,
    unwritten: Vec<u8>,
    file: Option<(File, Instant)>,
}

impl Desk {
    fn take(&mut self, job: Job) {
        match job {
            Job::Remember(memory) => self.memory = Some(memory),
            Job::Record(id, entry, stamp) => {
                let page = self.open.entry(id).or_default();
                page.journal.get_or_insert_default().add(*entry, stamp, &mut page.unwritten);
            }
        }
    }

    fn write_everything(&mut self) -> io::Result<()> {
        let mut result = self.memory.as_ref().map_or(Ok(()), |memory| save_json(&self.data.memory(), memory));
        self.memory.take_if(|_| result.is_ok());
        self.open.retain(|id, page| {
            let path = self.data.journals().join(format!("{id}.{EXTENSION}"));
            let appended = page.append(&path);
            let filed = match page.journal.take_if(|journal| journal.has_ended()).and_then(Journal::into_recording) {
                Some(recording) => Some(self.outbox.add(recording)),
                None => page.journal.is_none().then(|| self.outbox.save(id)),
            };
            let done = matches!(filed, Some(Ok(())));
            if done {
                fs::remove_file(&path).ok();
            } else if let Err(error) = filed.unwrap_or(appended) {
                result = Err(error);
            }
            !done
        });
        result
    }
}

impl Page {
    fn append(&mut self, path: &Path) -> io::Result<()> {
        let (file, synced_at) = match &mut self.file {
            Some(open) => open,
            closed => {
                let file = spotter_service::folder::open_to_append(path)?;
                sync_folder_of(path)?;
                closed.insert((file, Instant::now()))
            }
        };
        // Counted by hand, because a full disk can take part of a line and the rest must follow it later.
        while !self.unwritten.is_empty() {
            match file.write(&self.unwritten)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => drop(self.unwritten.drain(..written)),
            }
        }
        if synced_at.elapsed() >= SYNC_PERIOD {
            *synced_at = Instant::now();
            file.sync_data()?;
        }
        Ok(())
    }
}

/// At start-up, these were left by a crash.
pub fn left_journals(data: &DataDir) -> Vec<PathBuf> {
    data.journals_ending_in(EXTENSION)
}

/// Turns journals into recordings. One that is damaged is set aside, never deleted.
pub fn recover(journals: Vec<PathBuf>, outbox: &Outbox) {
    for path in journals {
        if let Err(error) = recover_one(&path, outbox) {
            tracing::warn!(path = %path.display(), "left a journal where it is: {error:#}");
        }
    }
}

fn recover_one(path: &Path, outbox: &Outbox) -> anyhow::Result<()> {
    let (journal, whole) = Journal::read(&read_at_most(path, 2 * MAX_RECORDING_BYTES)?)?;
    let empty = journal.is_empty();
    let recording = journal.into_recording();
    let all_saved = whole && (empty || recording.is_some());
    // What was delivered may be longer than what a full disk let the journal hold.
    if let Some(recording) = recording.filter(|one| outbox.upload(&one.header.id).relay != Delivery::Delivered) {
        let (id, seconds) = (recording.header.id.clone(), recording.samples.len());
        outbox.add(recording)?;
        tracing::info!(%id, seconds, "recovered a recording");
    }
    if all_saved {
        return Ok(fs::remove_file(path)?);
    }
    let aside = path.with_extension(DAMAGED);
    fs::rename(path, &aside)?;
    tracing::warn!(path = %aside.display(), "set a damaged journal aside");
    Ok(())
}

#[cfg(test)]
mod tests;
