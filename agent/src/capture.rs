//! Writes raw Bluetooth traffic to a file, for a report that the simulator can replay.
//!
//! Devices appear by role. Their addresses, advertised names and serial numbers are never written.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use anyhow::Context;
use spotter_engine::{DeviceEvent, Moment, Permitted};
use spotter_model::gym::Role;
use spotter_sim::Device;
use spotter_sim::capture::{Line, Traffic, Value};

/// About two days of a ride with every sensor. The capture ends there.
const LARGEST_CAPTURE: u64 = 64 * 1024 * 1024;
/// When the disk falls this far behind, lines are lost rather than the control loop held up.
const QUEUE: usize = 16 * 1024;

pub struct Capture {
    lines: SyncSender<Line>,
    thread: JoinHandle<()>,
}

impl Capture {
    /// Refuses a file that exists, so that a restart cannot overwrite the capture of a crash.
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file = File::options().write(true).create_new(true).mode(0o600).open(path);
        let mut file = file.with_context(|| format!("--capture: cannot make {}", path.display()))?;
        let (lines, queued) = mpsc::sync_channel(QUEUE);
        let thread = std::thread::Builder::new().name("capture".into()).spawn(move || {
            let mut size = 0;
            let written = [Line::HEADER].into_iter().chain(queued).try_for_each(|line| {
                let line = serde_json::to_string(&line)? + "\n";
                size += line.len() as u64;
                anyhow::ensure!(size <= LARGEST_CAPTURE, "it has reached its size limit");
                Ok(file.write_all(line.as_bytes())?)
            });
            written.unwrap_or_else(|error| tracing::warn!(%error, "the capture has ended"));
        })?;
        Ok(Self { lines, thread })
    }

    pub fn note_event(&self, role: Role, event: &DeviceEvent, now: Moment) {
        match event {
            DeviceEvent::Connected(greeting) => {
                self.note(role, Traffic::Connected, now);
                greeting
                    .reads
                    .iter()
                    .for_each(|(uuid, bytes)| self.note(role, Traffic::Read(Value::new(*uuid, bytes)), now));
            }
            DeviceEvent::Packet { characteristic, bytes } => {
                self.note(role, Traffic::Notified(Value::new(*characteristic, bytes)), now)
            }
            DeviceEvent::Written { delivered: true } => {}
            DeviceEvent::Written { delivered: false } => self.note(role, Traffic::WriteFailed, now),
            DeviceEvent::Disconnected => self.note(role, Traffic::Disconnected, now),
        }
    }

    pub fn note_write(&self, role: Role, write: &Permitted, now: Moment) {
        self.note(role, Traffic::Written(Value::new(write.characteristic(), write.bytes())), now);
    }

    /// Blocks until all of it is written.
    pub fn finish(self) {
        drop(self.lines);
        self.thread.join().ok();
    }

    fn note(&self, role: Role, traffic: Traffic, now: Moment) {
        if let Some(&device) = Device::ALL.iter().find(|device| device.role() == role) {
            self.lines
                .try_send(Line::Traffic { ms: now.since(Moment::START).as_millis() as u64, device, traffic })
                .ok();
        }
    }
}

pub fn read(path: &Path) -> anyhow::Result<spotter_sim::capture::Capture> {
    let parse = || {
        let bytes = crate::storage::read_at_most(path, LARGEST_CAPTURE)?;
        anyhow::Ok(spotter_sim::capture::Capture::parse(&spotter_files::text::decode(&bytes)?)?)
    };
    parse().with_context(|| format!("--replay: cannot use {}", path.display()))
}
