//! The simulated gym as a radio.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use futures_util::stream::{self, BoxStream, StreamExt};
use spotter_engine::{Moment, Permitted};
use spotter_gatt::Uuid16;
use spotter_model::{Address, MachineKind};
use spotter_sim::{AttError, Device, Event, Gym, Profile, Setup, Snapshot};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{Peripheral, Radio, RadioError, Sighting};
use crate::clock::{Clock, STEP};

/// Packets that a subscriber has not taken. Past it the newest are lost, as over the air.
const PACKET_QUEUE: usize = 64;
/// Time that the computer fell behind by is given up beyond this, so that the gym never races to catch up.
const LONGEST_LAG: Duration = Duration::from_millis(20);
const SAVE_PERIOD: Duration = Duration::from_millis(100);

/// How the simulated gym behaves.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Simulation {
    /// Nobody gets on the simulated machine
    #[arg(long)]
    pub nobody: bool,
    /// Run the simulation and the workout N times faster, up to 1000
    #[arg(long, value_name = "N", value_parser = time_scale)]
    pub time_scale: Option<f64>,
    /// Give the simulated treadmill a quirk, such as ignores-speed, ignores-stop or mph
    #[arg(long, value_name = "PROFILE", value_parser = |word: &str| profile(word, Some(MachineKind::Treadmill)))]
    pub treadmill: Option<Profile>,
    /// Give the simulated trainer a quirk
    #[arg(long, value_name = "PROFILE", value_parser = |word: &str| profile(word, Some(MachineKind::Trainer)))]
    pub trainer: Option<Profile>,
    /// Give the simulated sensors a quirk
    #[arg(long, value_name = "PROFILE", value_parser = |word: &str| profile(word, None))]
    pub sensors: Option<Profile>,
    /// Play back a file from --capture in place of the simulated equipment
    #[arg(long, value_name = "FILE", conflicts_with_all = ["nobody", "treadmill", "trainer", "sensors"])]
    pub replay: Option<PathBuf>,
    /// Add a JSON line to FILE for each control-point write that a simulated machine receives
    #[arg(long, value_name = "FILE")]
    pub machine_log: Option<PathBuf>,
}

impl Simulation {
    /// The names that clap knows these options by.
    pub const OPTIONS: [&str; 7] = ["replay", "nobody", "time_scale", "treadmill", "trainer", "sensors", "machine_log"];

    pub(crate) fn setup(&self) -> Setup {
        let quirks = |profile: Option<Profile>| profile.unwrap_or_default().quirks();
        Setup {
            seed: rand::random(),
            nobody: self.nobody,
            treadmill: quirks(self.treadmill),
            trainer: quirks(self.trainer),
            sensors: quirks(self.sensors),
        }
    }
}

fn time_scale(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|scale| (1.0..=1000.0).contains(scale)).ok_or("must be a number from 1 to 1000")
}

pub(super) fn profile(word: &str, machine: Option<MachineKind>) -> Result<Profile, String> {
    let fits = |profile: &Profile| {
        *profile == Profile::Standard
            || machine.map_or(profile.machines().is_empty(), |kind| profile.machines().contains(&kind))
    };
    word.parse().ok().filter(fits).ok_or_else(|| {
        let choices = Profile::ALL.iter().copied().filter(fits);
        choices.fold("choose one of".into(), |list, profile| format!("{list}\n  {profile:24}{}", profile.description()))
    })
}

#[derive(Clone)]
pub struct Simulator {
    room: Arc<Mutex<Room>>,
    steps: watch::Sender<(Moment, Instant)>,
    scale: f64,
    state_file: Option<PathBuf>,
}

struct Room {
    gym: Gym,
    links: BTreeMap<Device, Link>,
    log: Option<File>,
}

#[derive(Default)]
struct Link {
    subscribers: BTreeMap<Uuid16, mpsc::Sender<Vec<u8>>>,
    closed: CancellationToken,
}

impl Simulator {
    /// With a `state_file` the machines outlive the process, as real ones do.
    pub fn new(simulation: &Simulation, state_file: Option<PathBuf>) -> anyhow::Result<Self> {
        let open = |path| {
            File::options().create(true).append(true).open(path).with_context(|| format!("cannot write to {path:?}"))
        };
        let log = simulation.machine_log.as_ref().map(open).transpose()?;
        let mut gym = match &simulation.replay {
            Some(path) => Gym::replaying(crate::capture::read(path)?),
            None => Gym::new(simulation.setup()),
        };
        let saved = state_file.as_ref().and_then(|path| std::fs::read(path).ok());
        if let Some(snapshot) = saved.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            gym.restore(snapshot);
        }
        Ok(Self {
            room: Arc::new(Mutex::new(Room { gym, links: BTreeMap::new(), log })),
            steps: watch::Sender::new((Moment::START, Instant::now())),
            scale: simulation.time_scale.unwrap_or(1.0),
            state_file,
        })
    }

    pub fn clock(&self) -> Clock {
        Clock::Simulated { steps: self.steps.subscribe(), scale: self.scale }
    }

    /// Lets time pass, for ever. On a single-threaded runtime, everything that one step causes happens before the next.
    pub async fn run(self) -> std::convert::Infallible {
        let mut due = Instant::now();
        let (mut saved, mut saved_at) = (self.room().gym.snapshot(), due);
        loop {
            due = due.max(Instant::now() - LONGEST_LAG) + STEP.div_f64(self.scale);
            if due > Instant::now() {
                tokio::time::sleep_until(due).await;
            }
            tokio::task::yield_now().await;
            let now = self.act(|gym| {
                gym.advance(STEP);
                gym.now()
            });
            self.steps.send_replace((Moment::START + now, Instant::now()));
            if saved_at.elapsed() >= SAVE_PERIOD {
                (saved, saved_at) = (self.save_if_changed(&saved), Instant::now());
            }
        }
    }

    fn save_if_changed(&self, saved: &Snapshot) -> Snapshot {
        let snapshot = self.room().gym.snapshot();
        if let Some(path) = self.state_file.as_ref().filter(|_| snapshot != *saved) {
            let draft = path.with_extension("new");
            let json = serde_json::to_vec(&snapshot).map_err(std::io::Error::from);
            if let Err(error) =
                json.and_then(|json| std::fs::write(&draft, json)).and_then(|()| std::fs::rename(draft, path))
            {
                tracing::debug!(%error, "could not save the simulated machines");
            }
        }
        snapshot
    }

    /// The stream ends with the link, or when the same subscription is made again.
    pub(super) fn subscribe(&self, device: Device, uuid: Uuid16) -> Result<BoxStream<'static, Vec<u8>>, AttError> {
        let (sender, mut packets) = mpsc::channel(PACKET_QUEUE);
        let mut room = self.room();
        room.gym.subscribe(device, uuid)?;
        room.links.entry(device).or_default().subscribers.insert(uuid, sender);
        Ok(stream::poll_fn(move |context| packets.poll_recv(context)).boxed())
    }

    /// A client that has ended its last subscription is taken to have gone.
    #[cfg(target_os = "linux")]
    pub(super) fn unsubscribe(&self, device: Device, uuid: Uuid16) {
        self.act(|gym| gym.unsubscribe(device, uuid));
        let gone = self.room().links.get_mut(&device).is_none_or(|link| {
            link.subscribers.remove(&uuid);
            link.subscribers.is_empty()
        });
        if gone {
            self.release(device);
        }
    }

    pub(super) fn write(&self, device: Device, uuid: Uuid16, bytes: &[u8]) -> Result<(), AttError> {
        if let Some(log) = self.room().log.as_mut().filter(|_| device.role().machine().is_some()) {
            let unix_us = jiff::Timestamp::now().as_microsecond();
            let line = serde_json::json!({"unix_us": unix_us, "device": device, "hex": hex::encode(bytes)});
            if let Err(error) = log.write_all(format!("{line}\n").as_bytes()) {
                tracing::warn!(%error, "could not add to the machine log");
            }
        }
        self.act(|gym| gym.write(device, uuid, bytes))
    }

    pub(super) fn release(&self, device: Device) {
        self.act(|gym| gym.disconnect(device));
        self.room().links.remove(&device);
    }

    /// Does something to the gym, and delivers what comes of it.
    pub(super) fn act<T>(&self, action: impl FnOnce(&mut Gym) -> T) -> T {
        let mut room = self.room();
        let result = action(&mut room.gym);
        while let Some(event) = room.gym.poll_event() {
            match event {
                Event::Notified { device, uuid, bytes } => {
                    if let Some(subscriber) = room.links.get(&device).and_then(|link| link.subscribers.get(&uuid)) {
                        subscriber.try_send(bytes).ok();
                    }
                }
                Event::Dropped { device } => {
                    room.links.remove(&device).into_iter().for_each(|link| link.closed.cancel())
                }
            }
        }
        result
    }

    fn room(&self) -> MutexGuard<'_, Room> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Radio for Simulator {
    async fn scan(&self, _length: Duration) -> Result<Vec<Sighting>, RadioError> {
        let advertisements = self.room().gym.advertisements().into_iter();
        let sightings = advertisements.map(|seen| Sighting {
            address: seen.address,
            name: Some(seen.name.into()),
            signal_dbm: Some(-50),
            services: seen.services,
            machine_data: seen.machine_data,
        });
        Ok(sightings.collect())
    }

    async fn find(&self, address: &Address) -> Result<(), RadioError> {
        while !self.room().gym.advertisements().iter().any(|seen| seen.address == *address) {
            self.clock().sleep(Duration::from_millis(500)).await;
        }
        Ok(())
    }

    async fn connect(&self, address: &Address) -> Result<(), RadioError> {
        let device = Device::at(address).ok_or(RadioError::NotFound)?;
        Ok(self.act(|gym| gym.connect(device))?)
    }

    async fn open(&self, address: &Address) -> Result<Box<dyn Peripheral>, RadioError> {
        let mut room = self.room();
        let device = Device::at(address).filter(|device| room.gym.is_connected(*device)).ok_or(RadioError::NotFound)?;
        let closed = room.links.entry(device).or_default().closed.clone();
        Ok(Box::new(Connected { simulator: self.clone(), device, closed }))
    }

    async fn disconnect(&self, address: &Address) {
        if let Some(device) = Device::at(address) {
            self.release(device);
        }
    }
}

struct Connected {
    simulator: Simulator,
    device: Device,
    closed: CancellationToken,
}

#[async_trait]
impl Peripheral for Connected {
    fn name(&self) -> Option<String> {
        Some(self.device.name().into())
    }

    fn has(&self, characteristic: Uuid16) -> bool {
        self.simulator.room().gym.characteristics(self.device).iter().any(|offered| offered.uuid == characteristic)
    }

    async fn read(&self, characteristic: Uuid16) -> Result<Vec<u8>, RadioError> {
        Ok(self.simulator.room().gym.read(self.device, characteristic)?)
    }

    async fn subscribe(&self, characteristic: Uuid16) -> Result<BoxStream<'static, Vec<u8>>, RadioError> {
        Ok(self.simulator.subscribe(self.device, characteristic)?)
    }

    async fn write(&self, write: &Permitted) -> Result<(), RadioError> {
        Ok(self.simulator.write(self.device, write.characteristic(), write.bytes())?)
    }

    async fn closed(&self) {
        self.closed.cancelled().await;
    }

    async fn is_connected(&self) -> bool {
        !self.closed.is_cancelled()
    }
}

impl From<AttError> for RadioError {
    fn from(error: AttError) -> Self {
        Self::Failed(error.to_string())
    }
}
