//! Puts the agent together.

use std::convert::Infallible;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use futures_util::FutureExt;
use spotter_engine::{Controller, Learned, Memory};
use spotter_link::client::Dialer;
use spotter_model::BootId;
use spotter_service::Supervisor;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::buttons::Buttons;
use crate::capture::Capture;
use crate::clock::Clock;
use crate::control::{Control, Errands, Parts};
use crate::devices::{Adapter, Devices};
use crate::garmin::{Queue, Uploader};
use crate::link::{Link, deliver_recordings};
use crate::local::Server;
use crate::radio::{self, Simulation, Simulator};
use crate::relay::Relay;
use crate::settings::Settings;
use crate::storage::{self, DataDir, Keeper, Outbox, Scribe, load_json};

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
    /// `None` with real equipment.
    time_scale: Option<f64>,
    capture: Option<Capture>,
    uploads: bool,
    supervisor: Supervisor,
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
        let time_scale = match equipment {
            Equipment::Bluetooth => None,
            Equipment::Simulated(simulation) => Some(simulation.time_scale.unwrap_or(1.0)),
        };
        Ok(Self {
            data,
            settings,
            adapter,
            simulator,
            time_scale,
            capture: None,
            uploads: true,
            supervisor: Supervisor::default(),
            _lock: lock,
        })
    }

    /// For a set-up command, which is soon over and may lack the environment that names the sign-ins.
    pub(crate) fn without_garmin(self) -> Self {
        Self { uploads: false, ..self }
    }

    pub(crate) fn supervised(self, supervisor: Supervisor) -> Self {
        Self { supervisor, ..self }
    }

    pub fn capturing(self, file: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self { capture: file.map(Capture::create).transpose()?, ..self })
    }

    /// Runs on this thread until `shutdown`, or until any part dies. Either way it stops the machine first if it can.
    ///
    /// One thread is enough, as the disk and Garmin have their own, and it keeps a simulation in step with the engine.
    pub fn run(self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(4).enable_all().build()?;
        let result = runtime.block_on(self.serve(shutdown));
        runtime.shutdown_timeout(std::time::Duration::from_secs(2));
        result
    }

    async fn serve(self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let Self { data, settings, adapter, simulator, time_scale, capture, uploads, supervisor, _lock } = self;
        let buttons = settings.buttons.as_ref().map(Buttons::open).transpose()?;
        let boot = BootId::from_random(rand::random());
        let outbox = Arc::new(Outbox::open(data.recordings())?);
        let keeper = Keeper::new(data.clone(), outbox.clone(), settings.max_disk);
        let relay = watch::Sender::new(Relay::last_known(&data));
        let parts = Parts {
            engine: Controller::new(
                settings.engine.clone(),
                boot.clone(),
                memory(&data, &settings),
                adapter.clock.now(),
            ),
            devices: Devices::start(&settings.engine.devices, &adapter),
            errands: Errands::new(adapter, data.settings(), simulator.is_some()),
            scribe: Scribe::start(data.clone(), outbox.clone())?,
            outbox: outbox.clone(),
            capture,
            supervisor,
            room: keeper.room(),
            household: settings.athletes.keys().cloned().collect(),
            relay: relay.subscribe(),
        };
        let (control, handle) = Control::new(boot.clone(), parts);
        let listener = Server::bind(&data)?;

        // Listed before any new workout can open one, and read while the control loop is already stopping the machine.
        let (journals, recovering) = (storage::left_journals(&data), outbox.clone());
        tokio::task::spawn_blocking(move || storage::recover(journals, &recovering));

        let queue = uploads.then(|| Queue::new(outbox.clone(), settings.clone(), relay.subscribe(), time_scale));
        let uploader = queue.map(|queue| Uploader::start(queue, shutdown.child_token()));

        let dialer = Dialer::new(settings.link);
        let mut tasks = JoinSet::<anyhow::Result<Infallible>>::new();
        tasks.spawn(Server { control: handle.clone(), relay: relay.subscribe(), settings }.run(listener).map(Ok));
        tasks.spawn(deliver_recordings(dialer.clone(), outbox, relay.subscribe()).map(Ok));
        tasks.spawn(keeper.run().map(Ok));
        buttons.map(|buttons| tasks.spawn(buttons.run(handle.clone())));
        simulator.map(|simulator| tasks.spawn(simulator.run().map(Ok)));
        tasks.spawn(Link { data, dialer, boot, control: handle, relay }.run().map(Ok));
        tracing::info!("the agent is running");
        // As a task of its own, it runs in turn with the simulator's steps.
        let mut control = tokio::spawn(control.run(shutdown.clone()));
        let result = async {
            tokio::select! {
                result = &mut control => result?,
                Some(ended) = tasks.join_next() => {
                    shutdown.cancel();
                    control.await??;
                    ended?.map(drop).context("a part of the agent failed")
                }
            }
        };
        let result = result.await;
        if let Some(uploader) = uploader {
            uploader.finish().await;
        }
        result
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
