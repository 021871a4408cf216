//! The radio for systems without BlueZ, through btleplug. It runs on BlueZ too, which is how it is tested.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use btleplug::api::{
    BDAddr, Central, CentralEvent, CentralState, Characteristic, Manager as _, Peripheral as _, ScanFilter, WriteType,
};
use btleplug::platform::{Adapter, Manager, Peripheral as Device};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use spotter_engine::Permitted;
use spotter_gatt::Uuid16;
use spotter_model::Address;
use tokio::sync::{Mutex, OnceCell, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Peripheral, Radio, RadioError, Sighting};

const POLL: Duration = Duration::from_millis(400);
/// For starting or stopping a scan, which no caller waits out.
const SWITCH: Duration = Duration::from_secs(10);

pub struct Btleplug {
    adapter_name: Option<String>,
    /// One for the life of the process: each that is dropped leaks a task and a descriptor.
    manager: OnceCell<Manager>,
    /// Kept, since on some systems an adapter knows only the devices that it has seen itself.
    adapter: Mutex<Option<Adapter>>,
    /// How many want the adapter's one scan.
    scanners: Arc<Mutex<usize>>,
}

impl Btleplug {
    pub fn new(adapter_name: Option<String>) -> Self {
        Self { adapter_name, manager: OnceCell::new(), adapter: Mutex::default(), scanners: Arc::default() }
    }

    async fn adapter(&self) -> Result<Adapter, RadioError> {
        let mut kept = self.adapter.lock().await;
        let adapter = match &*kept {
            Some(adapter) if adapter.adapter_info().await.is_ok() => adapter.clone(),
            _ => self.choose_adapter().await?,
        };
        if kept.insert(adapter.clone()).adapter_state().await? == CentralState::PoweredOff {
            return Err(RadioError::Failed("Bluetooth is off; switch it on in the system's settings".into()));
        }
        Ok(adapter)
    }

    async fn choose_adapter(&self) -> Result<Adapter, RadioError> {
        let unreachable = |error| match RadioError::from(error) {
            RadioError::Failed(cause) => RadioError::NoService(cause),
            other => other,
        };
        let manager = self.manager.get_or_try_init(Manager::new).await.map_err(unreachable)?;
        let mut named = BTreeMap::new();
        for adapter in manager.adapters().await.map_err(unreachable)? {
            // Such as "hci0 (usb:v1D6Bp0246d0552)".
            let description = adapter.adapter_info().await?;
            named.insert(description.split(' ').next().unwrap_or_default().to_owned(), adapter);
        }
        match &self.adapter_name {
            Some(name) => named.remove(name).ok_or(RadioError::NoAdapter(format!(" named {name}"))),
            None => named.into_values().next().ok_or(RadioError::NoAdapter(String::new())),
        }
    }

    /// Scans for as long as the guard is kept. A task does the switching, so that a caller may give up at any point.
    async fn discover(&self, adapter: &Adapter) -> Result<DropGuard, RadioError> {
        let (adapter, scanners, done) = (adapter.clone(), self.scanners.clone(), CancellationToken::new());
        let guard = done.clone().drop_guard();
        let (report, started) = oneshot::channel();
        tokio::spawn(async move {
            let mut count = scanners.lock().await;
            if done.is_cancelled() {
                return;
            }
            // Asked for even when it should be running: a daemon that restarted has forgotten it.
            let result = match timeout(SWITCH, adapter.start_scan(ScanFilter::default())).await {
                _ if *count > 0 => Ok(()),
                Ok(result) => result.map_err(RadioError::from),
                Err(_) => Err(RadioError::TimedOut("starting a scan")),
            };
            *count += 1;
            drop(count);
            report.send(result).ok();
            done.cancelled().await;
            let mut count = scanners.lock().await;
            *count -= 1;
            if *count == 0 && !matches!(timeout(SWITCH, adapter.stop_scan()).await, Ok(Ok(()))) {
                tracing::debug!("could not stop a scan");
            }
        });
        started.await.map_err(|_| RadioError::Failed("the scan was ended".into()))?.map(|()| guard)
    }

    async fn device(&self, address: &Address) -> Result<Device, RadioError> {
        listed(&self.adapter().await?, address).await?.ok_or(RadioError::NotFound)
    }
}

#[async_trait]
impl Radio for Btleplug {
    async fn scan(&self, length: Duration) -> Result<Vec<Sighting>, RadioError> {
        let adapter = self.adapter().await?;
        let _discovery = self.discover(&adapter).await?;
        sleep(length).await;
        let mut sightings = vec![];
        for device in adapter.peripherals().await? {
            sightings.extend(sighting(&device).await.filter(|sighting| !sighting.roles().is_empty()));
        }
        Ok(sightings)
    }

    async fn find(&self, address: &Address) -> Result<(), RadioError> {
        let adapter = self.adapter().await?;
        // A link left by a process that died is still there, and a connected device does not advertise.
        if let Some(device) = listed(&adapter, address).await?
            && device.is_connected().await.unwrap_or(false)
        {
            return Ok(());
        }
        let _discovery = self.discover(&adapter).await?;
        loop {
            sleep(POLL).await;
            if let Some(device) = listed(&adapter, address).await?
                && sighting(&device).await.is_some()
            {
                return Ok(());
            }
        }
    }

    /// On BlueZ, btleplug also waits here for the services, so a device that is slow to list them can time out.
    async fn connect(&self, address: &Address) -> Result<(), RadioError> {
        let device = self.device(address).await?;
        // A scan stops in the background, and some adapters cannot connect until it has.
        sleep(POLL).await;
        Ok(device.connect().await?)
    }

    async fn open(&self, address: &Address) -> Result<Box<dyn Peripheral>, RadioError> {
        let device = self.device(address).await?;
        let events = Mutex::new(self.adapter().await?.events().await?);
        device.discover_services().await?;
        let offered = device.characteristics().into_iter();
        let characteristics = offered.filter_map(|one| Some((Uuid16::from_u128(one.uuid.as_u128())?, one))).collect();
        let name = device.properties().await?.and_then(|seen| seen.advertisement_name.or(seen.local_name));
        Ok(Box::new(Connected { device, name, events, characteristics }))
    }

    async fn disconnect(&self, address: &Address) {
        if let Err(error) = async { Ok::<_, RadioError>(self.device(address).await?.disconnect().await?) }.await {
            tracing::debug!(%error, "could not disconnect");
        }
    }
}

struct Connected {
    device: Device,
    name: Option<String>,
    events: Mutex<BoxStream<'static, CentralEvent>>,
    characteristics: BTreeMap<Uuid16, Characteristic>,
}

impl Connected {
    fn characteristic(&self, uuid: Uuid16) -> Result<&Characteristic, RadioError> {
        self.characteristics.get(&uuid).ok_or(RadioError::Lacks(uuid))
    }
}

#[async_trait]
impl Peripheral for Connected {
    fn name(&self) -> Option<String> {
        self.name.clone()
    }

    fn has(&self, characteristic: Uuid16) -> bool {
        self.characteristics.contains_key(&characteristic)
    }

    async fn read(&self, characteristic: Uuid16) -> Result<Vec<u8>, RadioError> {
        Ok(self.device.read(self.characteristic(characteristic)?).await?)
    }

    async fn subscribe(&self, characteristic: Uuid16) -> Result<BoxStream<'static, Vec<u8>>, RadioError> {
        let characteristic = self.characteristic(characteristic)?;
        // It carries the whole device's packets, and is opened first so that none is missed.
        let packets = self.device.notifications().await?;
        self.device.subscribe(characteristic).await?;
        let uuid = characteristic.uuid;
        Ok(packets.filter_map(move |packet| std::future::ready((packet.uuid == uuid).then_some(packet.value))).boxed())
    }

    async fn write(&self, write: &Permitted) -> Result<(), RadioError> {
        let characteristic = self.characteristic(write.characteristic())?;
        Ok(self.device.write(characteristic, write.bytes(), WriteType::WithResponse).await?)
    }

    async fn closed(&self) {
        let mut events = self.events.lock().await;
        while let Some(event) = events.next().await {
            if matches!(event, CentralEvent::DeviceDisconnected(id) if id == self.device.id()) {
                return;
            }
        }
    }

    async fn is_connected(&self) -> bool {
        self.device.is_connected().await.unwrap_or(false)
    }
}

async fn listed(adapter: &Adapter, address: &Address) -> Result<Option<Device>, RadioError> {
    Ok(adapter.peripherals().await?.into_iter().find(|device| address_of(device).as_ref() == Some(address)))
}

/// macOS hides addresses, and gives each device an identifier instead.
fn address_of(device: &Device) -> Option<Address> {
    if device.address() == BDAddr::default() {
        device.id().to_string().parse().ok()
    } else {
        Some(Address::from_bytes(device.address().into_inner()))
    }
}

/// A device is listed long after it has gone; only a signal strength or a link shows that it is here.
async fn sighting(device: &Device) -> Option<Sighting> {
    let seen = device.properties().await.ok()??;
    if seen.rssi.is_none() && !device.is_connected().await.ok()? {
        return None;
    }
    let machine = Uuid16::FITNESS_MACHINE.to_u128();
    Some(Sighting {
        address: address_of(device)?,
        name: seen.advertisement_name.or(seen.local_name),
        signal_dbm: seen.rssi,
        services: seen.services.iter().filter_map(|uuid| Uuid16::from_u128(uuid.as_u128())).collect(),
        machine_data: seen.service_data.into_iter().find(|(uuid, _)| uuid.as_u128() == machine).map(|(_, data)| data),
    })
}

impl From<btleplug::Error> for RadioError {
    fn from(error: btleplug::Error) -> Self {
        match error {
            btleplug::Error::PermissionDenied => Self::NotPermitted(error.to_string()),
            btleplug::Error::DeviceNotFound => Self::NotFound,
            btleplug::Error::NoAdapterAvailable => Self::NoAdapter(String::new()),
            other => Self::Failed(other.to_string()),
        }
    }
}
