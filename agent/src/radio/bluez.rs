//! The Linux radio, through BlueZ.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bluer::gatt::WriteOp;
use bluer::gatt::remote::{Characteristic, CharacteristicWriteRequest};
use bluer::{
    Adapter, Device, DeviceEvent, DeviceProperty, DiscoveryFilter, DiscoveryTransport, ErrorKind, Session, Uuid,
};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use spotter_engine::Permitted;
use spotter_gatt::Uuid16;
use spotter_model::Address;
use tokio::sync::{Mutex, OnceCell};
use tokio::time::sleep;

use super::{Peripheral, Radio, RadioError, Sighting};

const POLL: Duration = Duration::from_millis(200);
/// BlueZ can call the services resolved before it has listed them.
const LISTING_ATTEMPTS: usize = 10;

pub struct Bluez {
    adapter_name: Option<String>,
    /// One for the life of the process: each that is dropped leaks a task.
    session: OnceCell<Session>,
    last_adapter: Mutex<Option<Adapter>>,
    /// Held while a scan is being started.
    starting: Arc<Mutex<()>>,
}

impl Bluez {
    pub fn new(adapter_name: Option<String>) -> Self {
        Self { adapter_name, session: OnceCell::new(), last_adapter: Mutex::default(), starting: Arc::default() }
    }

    /// Checked each time, since an adapter can be unplugged and the daemon restarted.
    pub(super) async fn adapter(&self) -> Result<Adapter, RadioError> {
        let last = self.last_adapter.lock().await.clone();
        // Choosing anew has BlueZ describe every attribute of every device that it knows.
        if let Some(adapter) = last
            && adapter.is_powered().await.unwrap_or(false)
        {
            return Ok(adapter);
        }
        let adapter = self.choose_adapter().await?;
        Ok(self.last_adapter.lock().await.insert(adapter).clone())
    }

    async fn choose_adapter(&self) -> Result<Adapter, RadioError> {
        let session = self.session.get_or_try_init(Session::new).await;
        let session = session.map_err(|error| RadioError::NoService(error.to_string()))?;
        let mut names = session.adapter_names().await?;
        names.sort();
        let name = names.iter().find(|name| self.adapter_name.as_ref().is_none_or(|wanted| wanted == *name));
        let wanted = self.adapter_name.as_ref().map(|name| format!(" named {name}")).unwrap_or_default();
        let adapter = session.adapter(name.ok_or(RadioError::NoAdapter(wanted))?)?;
        if !adapter.is_powered().await? {
            adapter.set_powered(true).await.map_err(|error| match RadioError::from(error) {
                // The daemon has just started, and is switching it on itself.
                RadioError::Failed(cause) if cause.contains("Error.Busy") => {
                    RadioError::Failed("the Bluetooth adapter is still starting".into())
                }
                RadioError::Failed(cause) => RadioError::Blocked(cause),
                other => other,
            })?;
        }
        Ok(adapter)
    }

    /// Scans for as long as the stream is kept. Scans of one process share one BlueZ discovery.
    async fn discover(&self, adapter: &Adapter) -> Result<BoxStream<'static, bluer::AdapterEvent>, RadioError> {
        let (adapter, turn) = (adapter.clone(), self.starting.clone().lock_owned().await);
        // In a task, as callers give up at any point. Dropped in mid-start, bluer would never stop the discovery, and
        // BlueZ would refuse every later one as already in progress.
        let start = tokio::spawn(async move {
            let _turn = turn;
            let filter = DiscoveryFilter { transport: DiscoveryTransport::Le, ..Default::default() };
            match adapter.set_discovery_filter(filter).await {
                Err(error) if error.kind != ErrorKind::DiscoveryActive => Err(error),
                _ => Ok(adapter.discover_devices().await?.boxed()),
            }
        });
        Ok(start.await.map_err(|error| RadioError::Failed(error.to_string()))??)
    }

    async fn device(&self, address: &Address) -> Result<Device, RadioError> {
        Ok(self.adapter().await?.device(parse(address)?)?)
    }
}

#[async_trait]
impl Radio for Bluez {
    async fn scan(&self, length: Duration) -> Result<Vec<Sighting>, RadioError> {
        let adapter = self.adapter().await?;
        let _discovery = self.discover(&adapter).await?;
        sleep(length).await;
        let mut sightings = vec![];
        for address in adapter.device_addresses().await? {
            // A device can be forgotten while it is being asked about.
            sightings.extend(sighting(&adapter.device(address)?).await.ok().flatten());
        }
        Ok(sightings)
    }

    async fn find(&self, address: &Address) -> Result<(), RadioError> {
        let adapter = self.adapter().await?;
        let device = adapter.device(parse(address)?)?;
        // BlueZ keeps the links of a process that died, and a connected device does not advertise.
        if device.is_connected().await.unwrap_or(false) {
            return Ok(());
        }
        let mut discovery = self.discover(&adapter).await?;
        // A device is listed long after it has gone; only a signal strength shows that it is here.
        while device.rssi().await.ok().flatten().is_none() {
            tokio::select! {
                () = sleep(POLL) => {}
                event = discovery.next() => event.map(drop).ok_or(RadioError::Failed("the scan was ended".into()))?,
            }
        }
        Ok(())
    }

    async fn connect(&self, address: &Address) -> Result<(), RadioError> {
        let device = self.device(address).await?;
        if device.is_connected().await? {
            return Ok(());
        }
        // A scan stops in the background, and some adapters cannot connect until it has.
        sleep(POLL).await;
        Ok(device.connect().await?)
    }

    async fn open(&self, address: &Address) -> Result<Box<dyn Peripheral>, RadioError> {
        let device = self.device(address).await?;
        let events = Mutex::new(device.events().await?.boxed());
        let mut characteristics = BTreeMap::new();
        for _ in 0..LISTING_ATTEMPTS {
            for service in device.services().await? {
                for characteristic in service.characteristics().await? {
                    characteristics.extend(short(characteristic.uuid().await?).map(|uuid| (uuid, characteristic)));
                }
            }
            if !characteristics.is_empty() {
                break;
            }
            sleep(POLL).await;
        }
        Ok(Box::new(Connected { name: device.name().await?, device, events, characteristics }))
    }

    async fn disconnect(&self, address: &Address) {
        if let Err(error) = async { Ok::<_, RadioError>(self.device(address).await?.disconnect().await?) }.await {
            tracing::debug!(%error, "could not disconnect");
        }
    }

    async fn forget(&self, address: &Address) {
        let removed = async { Ok::<_, RadioError>(self.adapter().await?.remove_device(parse(address)?).await?) };
        if let Err(error) = removed.await {
            tracing::debug!(%error, "could not drop a cached device");
        }
    }
}

struct Connected {
    device: Device,
    name: Option<String>,
    events: Mutex<BoxStream<'static, DeviceEvent>>,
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
        Ok(self.characteristic(characteristic)?.read().await?)
    }

    async fn subscribe(&self, characteristic: Uuid16) -> Result<BoxStream<'static, Vec<u8>>, RadioError> {
        Ok(self.characteristic(characteristic)?.notify().await?.boxed())
    }

    async fn write(&self, write: &Permitted) -> Result<(), RadioError> {
        // The plain `write` is without response.
        let request = CharacteristicWriteRequest { op_type: WriteOp::Request, ..Default::default() };
        Ok(self.characteristic(write.characteristic())?.write_ext(write.bytes(), &request).await?)
    }

    async fn closed(&self) {
        let mut events = self.events.lock().await;
        while !matches!(
            events.next().await,
            None | Some(DeviceEvent::PropertyChanged(DeviceProperty::Connected(false)))
        ) {}
    }

    async fn is_connected(&self) -> bool {
        self.device.is_connected().await.unwrap_or(false)
    }
}

async fn sighting(device: &Device) -> bluer::Result<Option<Sighting>> {
    let signal_dbm = device.rssi().await?;
    if signal_dbm.is_none() && !device.is_connected().await? {
        return Ok(None);
    }
    let mut service_data = device.service_data().await?.unwrap_or_default();
    let sighting = Sighting {
        address: Address::from_bytes(device.address().0),
        name: device.name().await?,
        signal_dbm,
        services: device.uuids().await?.unwrap_or_default().into_iter().filter_map(short).collect(),
        machine_data: service_data.remove(&Uuid::from_u128(Uuid16::FITNESS_MACHINE.to_u128())),
    };
    Ok(Some(sighting).filter(|sighting| !sighting.roles().is_empty()))
}

fn short(uuid: Uuid) -> Option<Uuid16> {
    Uuid16::from_u128(uuid.as_u128())
}

fn parse(address: &Address) -> Result<bluer::Address, RadioError> {
    address.as_str().parse().map_err(|_| RadioError::Failed(format!("{address} is not an address that Linux can use")))
}

impl From<bluer::Error> for RadioError {
    fn from(error: bluer::Error) -> Self {
        let text = error.to_string();
        let is = |name: &str| matches!(&error.kind, ErrorKind::Internal(bluer::InternalErrorKind::DBus(kind)) if kind.contains(name));
        if is("AccessDenied") {
            Self::NotPermitted(text)
        } else if is("ServiceUnknown") || is("NameHasNoOwner") || is("Spawn") || is("systemd1") {
            Self::NoService(text)
        } else {
            Self::Failed(text)
        }
    }
}
