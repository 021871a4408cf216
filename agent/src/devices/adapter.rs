//! Takes turns on the one Bluetooth adapter, and puts a time limit on everything it does.
//!
//! Connects and disconnects go one at a time: overlapping ones fail, or cancel each other in some kernels. Scans are
//! shared, and give way to them, so that looking for a sleeping sensor never holds up a machine.

use std::sync::Arc;
use std::time::Duration;

use spotter_model::Address;
use tokio::sync::{RwLock, watch};

use crate::clock::Clock;
use crate::radio::{Peripheral, Radio, RadioError, Sighting};

const SEARCH: Duration = Duration::from_secs(5);
const CONNECT: Duration = Duration::from_secs(12);
/// Some straps need 20 s to list their services.
const OPEN: Duration = Duration::from_secs(30);
const DISCONNECT: Duration = Duration::from_secs(6);

#[derive(Clone)]
pub struct Adapter {
    radio: Arc<dyn Radio>,
    pub clock: Clock,
    turn: Arc<RwLock<()>>,
    /// How many are waiting for the adapter to themselves.
    queueing: watch::Sender<usize>,
}

impl Adapter {
    pub fn new(radio: Arc<dyn Radio>, clock: Clock) -> Self {
        Self { radio, clock, turn: Arc::default(), queueing: watch::Sender::new(0) }
    }

    pub async fn scan(&self, length: Duration) -> Result<Vec<Sighting>, RadioError> {
        let scan = self.sharing(|| self.radio.scan(length));
        let mut sightings = self.limit("scanning", length * 3 + CONNECT, scan).await?;
        sightings.sort_by(|one, other| (other.signal_dbm, &one.address).cmp(&(one.signal_dbm, &other.address)));
        Ok(sightings)
    }

    /// Safe to cancel.
    pub async fn find(&self, address: &Address) -> Result<(), RadioError> {
        let found = self.clock.within(SEARCH, self.sharing(|| self.radio.find(address))).await;
        found.unwrap_or(Err(RadioError::NotFound))
    }

    /// Follow it with [`Self::disconnect`], even when it fails: an abandoned attempt can linger for minutes.
    pub async fn connect(&self, address: &Address) -> Result<(), RadioError> {
        self.alone(self.limit("connecting", CONNECT, self.radio.connect(address))).await
    }

    pub async fn open(&self, address: &Address) -> Result<Box<dyn Peripheral>, RadioError> {
        self.limit("listing its services", OPEN, self.radio.open(address)).await
    }

    pub async fn disconnect(&self, address: &Address) {
        self.alone(self.clock.within(DISCONNECT, self.radio.disconnect(address))).await;
    }

    pub async fn forget(&self, address: &Address) {
        self.alone(self.clock.within(DISCONNECT, self.radio.forget(address))).await;
    }

    pub async fn limit<T>(
        &self,
        what: &'static str,
        limit: Duration,
        work: impl Future<Output = Result<T, RadioError>>,
    ) -> Result<T, RadioError> {
        self.clock.within(limit, work).await.unwrap_or(Err(RadioError::TimedOut(what)))
    }

    /// Starts `scan` again each time that it has had to give way. The caller bounds the time.
    async fn sharing<T, F: Future<Output = T>>(&self, scan: impl Fn() -> F) -> T {
        let mut queueing = self.queueing.subscribe();
        loop {
            queueing.wait_for(|count| *count == 0).await.ok();
            let _shared = self.turn.read().await;
            tokio::select! {
                biased;
                done = scan() => return done,
                _ = queueing.wait_for(|count| *count > 0) => {}
            }
        }
    }

    async fn alone<T>(&self, work: impl Future<Output = T>) -> T {
        struct Place<'a>(&'a watch::Sender<usize>);
        impl Drop for Place<'_> {
            fn drop(&mut self) {
                self.0.send_modify(|count| *count -= 1);
            }
        }
        self.queueing.send_modify(|count| *count += 1);
        let _place = Place(&self.queueing);
        let _turn = self.turn.write().await;
        work.await
    }
}
