//! Keeps simulated devices on the air, each on an adapter of its own.

use std::time::Duration;

use anyhow::{Context, bail};
use bluer::Adapter;
use bluer::adv::{Advertisement, AdvertisementHandle};
use bluer::gatt::local::ApplicationHandle;
use futures_util::future::join_all;
use spotter_sim::Device;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Placement;
use super::gatt::{Server, long};
use crate::output::print;
use crate::radio::bluez::Bluez;
use crate::radio::{RadioError, Simulator};

const CHECK_PERIOD: Duration = Duration::from_secs(1);
const CALLS: Duration = Duration::from_secs(30);
/// Linux's own choice is 1.28 s, which makes a device slow to find and to connect to.
const ADVERTISING_PERIOD: Duration = Duration::from_millis(200);

pub async fn serve(
    placements: Vec<Placement>,
    simulator: Simulator,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    let mut stands: Vec<Stand> = vec![];
    for Placement { device, adapter } in placements {
        let bluez = Bluez::new(adapter);
        let adapter = limit(bluez.adapter()).await?;
        if let Some(other) = stands.iter().find(|stand| stand.adapter.name() == adapter.name()) {
            let name = adapter.name();
            bail!("the {} is already on {name}; each device needs its own adapter, as in {device}@hci1", other.device);
        }
        let seen = simulator.act(|gym| gym.advertisements()).into_iter().find(|seen| seen.device == device);
        let seen = seen.with_context(|| format!("the {device} is switched off in the simulated gym"))?;
        let advertisement = Advertisement {
            local_name: Some(seen.name.into()),
            service_uuids: seen.services.into_iter().map(long).collect(),
            service_data: seen.machine_data.map(|data| (long(device.service()), data)).into_iter().collect(),
            discoverable: Some(true),
            min_interval: Some(ADVERTISING_PERIOD),
            max_interval: Some(ADVERTISING_PERIOD),
            ..Advertisement::default()
        };
        let server = Server::new(simulator.clone(), device, adapter.clone());
        stands.push(Stand { device, bluez, adapter, advertisement, server, registration: None });
    }
    for stand in &mut stands {
        limit(stand.register()).await.with_context(|| format!("cannot offer the {}", stand.device))?;
        let address = limit(async { Ok(stand.adapter.address().await?) }).await?;
        print(format_args!("{address}  {:16}  {}", stand.device.role().as_str(), stand.device.name()))?;
    }
    tokio::select! {
        () = shutdown.cancelled() => {}
        _ = join_all(stands.iter_mut().map(Stand::keep)) => {}
        never = simulator.run() => match never {},
    }
    join_all(stands.iter().map(|stand| stand.server.hang_up())).await;
    Ok(())
}

struct Stand {
    device: Device,
    bluez: Bluez,
    adapter: Adapter,
    advertisement: Advertisement,
    server: Server,
    registration: Option<(ApplicationHandle, AdvertisementHandle)>,
}

impl Stand {
    async fn register(&mut self) -> Result<(), RadioError> {
        let adapter = self.bluez.adapter().await?;
        let services = adapter.serve_gatt_application(self.server.application()).await?;
        self.registration = Some((services, adapter.advertise(self.advertisement.clone()).await?));
        Ok(())
    }

    /// A daemon that restarts forgets what was registered, and says nothing.
    async fn keep(&mut self) {
        loop {
            sleep(CHECK_PERIOD).await;
            if self.registration.is_none() {
                match limit(self.register()).await {
                    Ok(()) => tracing::info!(device = %self.device, "on the air again"),
                    Err(error) => tracing::debug!(device = %self.device, %error, "still off the air"),
                }
            } else if !limit(async { Ok(self.adapter.active_advertising_instances().await? > 0) })
                .await
                .unwrap_or(false)
            {
                tracing::warn!(device = %self.device, "off the air, as Bluetooth has gone or restarted");
                self.registration = None;
                self.server.hang_up().await;
            }
        }
    }
}

async fn limit<T>(work: impl Future<Output = Result<T, RadioError>>) -> Result<T, RadioError> {
    timeout(CALLS, work).await.unwrap_or(Err(RadioError::TimedOut("the Bluetooth service")))
}
