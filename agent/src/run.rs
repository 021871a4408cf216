//! Puts the agent together.

use std::fs::File;
use std::sync::Arc;

use spotter_engine::{Controller, Learned, Memory};
use spotter_model::BootId;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::clock::Clock;
use crate::control::Control;
use crate::devices::{Adapter, Devices};
use crate::link::{Link, Relay, deliver_recordings};
use crate::local::Server;
use crate::radio::{self, Simulation, Simulator};
use crate::settings::Settings;
use crate::storage::{self, DataDir, Outbox, Scribe, load_json};

#[derive(Clone, Debug)]
pub enum Equipment {
    Bluetooth,
    Simulated(Simulation),
}

/// An agent whose settings are good and whose folder is its own.
pub struct Agent {
    data: DataDir,
    settings: Settings,
    adapter: Adapter,
    simulator: Option<Simulator>,
    _lock: File,
}

impl Agent {
    pub fn new(data: DataDir, equipment: &Equipment) -> anyhow::Result<Self> {
        let settings = Settings::load(&data.settings(), matches!(equipment, Equipment::Simulated(_)))?;
        data.create()?;
        let lock = data.lock()?;
        let (adapter, simulator) = match equipment {
            Equipment::Bluetooth => (Adapter::new(radio::real(&settings.radio)?, Clock::real()), None),
            Equipment::Simulated(simulation) => {
                let simulator = Simulator::new(simulation, Some(data.simulator()))?;
                (Adapter::new(Arc::new(simulator.clone()), simulator.clock()), Some(simulator))
            }
        };
        Ok(Self { data, settings, adapter, simulator, _lock: lock })
    }

    /// Runs on this thread until `shutdown`, or until any part dies: half an agent must not stay in charge of a belt.
    ///
    /// One thread is enough, as the disk has its own, and it keeps a simulation in step with the engine.
    pub fn run(self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(4).enable_all().build()?;
        let result = runtime.block_on(self.serve(shutdown));
        runtime.shutdown_timeout(std::time::Duration::from_secs(2));
        result
    }

    async fn serve(self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let Self { data, settings, adapter, simulator, _lock } = self;
        let boot = BootId::from_random(rand::random());
        let clock = adapter.clock.clone();
        let engine = Controller::new(settings.engine.clone(), boot.clone(), memory(&data, &settings), clock.now());
        let outbox = Arc::new(Outbox::open(data.recordings())?);
        let disk = (Scribe::start(data.clone(), outbox.clone())?, outbox.clone());
        let devices = Devices::start(&settings.engine.devices, &adapter);
        let (control, handle) = Control::new(engine, boot.clone(), clock, devices, disk);
        let relay = watch::Sender::new(Relay::last_known(&data));
        let listener = Server::bind(&data)?;

        // Listed before any new workout can open one, and read while the control loop is already stopping the machine.
        let journals = storage::left_journals(&data);
        let recovering = outbox.clone();
        tokio::task::spawn_blocking(move || storage::recover(journals, &recovering));

        let mut parts = JoinSet::new();
        parts.spawn(Server { control: handle.clone(), relay: relay.subscribe(), settings }.run(listener));
        parts.spawn(deliver_recordings(outbox, relay.subscribe()));
        parts.spawn(Link { data, boot, control: handle, relay }.run());
        if let Some(simulator) = simulator {
            parts.spawn(simulator.run());
        }
        tracing::info!("the agent is running");
        // As a task of its own, it runs in turn with the simulator's steps.
        tokio::select! {
            result = tokio::spawn(control.run(shutdown)) => result?,
            Some(Err(death)) = parts.join_next() => anyhow::bail!("a part of the agent died: {death}"),
        }
    }
}

/// If the file cannot be read, nothing says that the machines are at rest.
fn memory(data: &DataDir, settings: &Settings) -> Memory {
    load_json(&data.memory()).map(Option::unwrap_or_default).unwrap_or_else(|error| {
        tracing::warn!("{error:#}; stopping every machine to be safe");
        let unsettled = Learned { unsettled: true, ..Learned::default() };
        settings.engine.devices.iter().map(|device| (device.address.clone(), unsettled)).collect()
    })
}
