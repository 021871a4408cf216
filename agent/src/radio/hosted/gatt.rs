//! One simulated device's services, as BlueZ takes them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bluer::gatt::local::{
    Application, Characteristic, CharacteristicNotifier, CharacteristicNotify, CharacteristicNotifyMethod,
    CharacteristicRead, CharacteristicWrite, CharacteristicWriteMethod, ReqError, ReqResult, Service,
};
use bluer::{Adapter, Address, Uuid};
use futures_util::{FutureExt, StreamExt};
use spotter_gatt::Uuid16;
use spotter_sim::{AttError, Device};
use tokio::time::timeout;

use crate::radio::Simulator;

/// For a client to confirm an indication, or to be disconnected.
const PATIENCE: Duration = Duration::from_secs(5);

/// BlueZ does not tell a server who comes and goes, so a client is there from its first request until its last
/// subscription ends.
#[derive(Clone)]
pub struct Server {
    simulator: Simulator,
    device: Device,
    adapter: Adapter,
    client: Arc<Mutex<Option<Address>>>,
}

impl Server {
    pub fn new(simulator: Simulator, device: Device, adapter: Adapter) -> Self {
        Self { simulator, device, adapter, client: Arc::default() }
    }

    pub fn application(&self) -> Application {
        let mut services = BTreeMap::<Uuid16, Vec<Characteristic>>::new();
        for offered in self.simulator.act(|gym| gym.characteristics(self.device)) {
            services.entry(offered.service).or_default().push(self.characteristic(offered));
        }
        let service = |(uuid, characteristics)| Service {
            uuid: long(uuid),
            primary: true,
            characteristics,
            ..Service::default()
        };
        Application { services: services.into_iter().map(service).collect(), ..Application::default() }
    }

    /// A link belongs to the system, and would outlive the services.
    pub async fn hang_up(&self) {
        self.simulator.release(self.device);
        let client = self.client.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(client) = client.and_then(|address| self.adapter.device(address).ok()) {
            let result = timeout(PATIENCE, client.disconnect()).await;
            tracing::debug!(device = %self.device, ?result, "hung up");
        }
    }

    fn characteristic(&self, offered: spotter_sim::Characteristic) -> Characteristic {
        let spotter_sim::Characteristic { uuid, read, write, notify, indicate, .. } = offered;
        let (reader, writer, notifier) = (self.clone(), self.clone(), self.clone());
        Characteristic {
            uuid: long(uuid),
            read: read.then(|| CharacteristicRead {
                read,
                fun: Box::new(move |request| {
                    std::future::ready(reader.read(request.device_address, uuid, request.offset)).boxed()
                }),
                ..CharacteristicRead::default()
            }),
            write: write.then(|| CharacteristicWrite {
                write,
                method: CharacteristicWriteMethod::Fun(Box::new(move |bytes, request| {
                    writer.clone().write(request.device_address, uuid, bytes).boxed()
                })),
                ..CharacteristicWrite::default()
            }),
            notify: (notify || indicate).then(|| CharacteristicNotify {
                notify,
                indicate,
                method: CharacteristicNotifyMethod::Fun(Box::new(move |sink| {
                    notifier.subscribe(uuid, sink);
                    std::future::ready(()).boxed()
                })),
                ..CharacteristicNotify::default()
            }),
            ..Characteristic::default()
        }
    }

    fn admit(&self, client: Address) -> Result<(), AttError> {
        *self.client.lock().unwrap_or_else(PoisonError::into_inner) = Some(client);
        self.simulator.act(|gym| gym.connect(self.device))
    }

    fn read(&self, client: Address, uuid: Uuid16, offset: u16) -> ReqResult<Vec<u8>> {
        let value = self.admit(client).and_then(|()| self.simulator.act(|gym| gym.read(self.device, uuid)));
        value.map_err(refusal)?.get(offset.into()..).map(Vec::from).ok_or(ReqError::InvalidOffset)
    }

    async fn write(self, client: Address, uuid: Uuid16, bytes: Vec<u8>) -> ReqResult<()> {
        let result = self.admit(client).and_then(|()| self.simulator.write(self.device, uuid, &bytes));
        // Some quirks answer a write by dropping the link.
        if result == Err(AttError::NotConnected) {
            self.hang_up().await;
        }
        result.map_err(refusal)
    }

    /// The task ends with the subscription, or when another takes its place.
    fn subscribe(&self, uuid: Uuid16, mut sink: CharacteristicNotifier) {
        let (simulator, device) = (self.simulator.clone(), self.device);
        let Ok(mut packets) = simulator.act(|gym| gym.connect(device)).and_then(|()| simulator.subscribe(device, uuid))
        else {
            return;
        };
        tokio::spawn(async move {
            loop {
                let packet = tokio::select! {
                    biased;
                    packet = packets.next() => packet,
                    () = sink.stopped() => return simulator.unsubscribe(device, uuid),
                };
                let Some(packet) = packet else { return };
                if !matches!(timeout(PATIENCE, sink.notify(packet)).await, Ok(Ok(()))) {
                    tracing::debug!(%device, %uuid, "a packet was not taken");
                }
            }
        });
    }
}

pub fn long(uuid: Uuid16) -> Uuid {
    Uuid::from_u128(uuid.to_u128())
}

/// BlueZ lets a server choose among only a few ATT errors.
fn refusal(error: AttError) -> ReqError {
    match error {
        AttError::ReadNotPermitted | AttError::WriteNotPermitted => ReqError::NotPermitted,
        AttError::NotSupported | AttError::NotFound => ReqError::NotSupported,
        AttError::InvalidLength => ReqError::InvalidValueLength,
        AttError::Unreachable | AttError::NotConnected | AttError::NotSubscribed | AttError::Application => {
            ReqError::Failed
        }
    }
}
