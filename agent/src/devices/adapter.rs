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
const GIVING_WAY: Duration = Duration::from_secs(60);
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
        // Time spent giving way says nothing about the device, so it does not count as searching.
        let search =
            || async { self.clock.within(SEARCH, self.radio.find(address)).await.unwrap_or(Err(RadioError::NotFound)) };
        self.limit("waiting for the adapter", GIVING_WAY, self.sharing(search)).await
    }

    /// A failed attempt can linger for minutes, so it is called off before anyone else has a turn.
    pub async fn connect(&self, address: &Address) -> Result<(), RadioError> {
        self.alone(async {
            let result = self.limit("connecting", CONNECT, self.radio.connect(address)).await;
            if result.is_err() {
                self.clock.within(DISCONNECT, self.radio.disconnect(address)).await;
            }
            result
        })
        .await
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

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    /// Connects to nothing, and notes each call as it begins and ends.
    #[derive(Default)]
    struct Deaf(Mutex<Vec<String>>);

    impl Deaf {
        async fn note(&self, call: &str, address: &Address) {
            self.0.lock().unwrap().push(format!("{call} {}", &address.as_str()[..2]));
            tokio::task::yield_now().await;
            self.0.lock().unwrap().push("done".into());
        }
    }

    #[async_trait::async_trait]
    impl Radio for Deaf {
        async fn scan(&self, _: Duration) -> Result<Vec<Sighting>, RadioError> {
            Ok(vec![])
        }

        async fn find(&self, _: &Address) -> Result<(), RadioError> {
            Ok(())
        }

        async fn connect(&self, address: &Address) -> Result<(), RadioError> {
            self.note("connect", address).await;
            Err(RadioError::NotFound)
        }

        async fn open(&self, _: &Address) -> Result<Box<dyn Peripheral>, RadioError> {
            Err(RadioError::NotFound)
        }

        async fn disconnect(&self, address: &Address) {
            self.note("disconnect", address).await;
        }
    }

    #[tokio::test]
    async fn a_failed_connect_is_called_off_before_the_next_begins() {
        let radio = Arc::new(Deaf::default());
        let adapter = Adapter::new(radio.clone(), Clock::real());
        let (one, other) = (Address::from_bytes([1; 6]), Address::from_bytes([2; 6]));
        let results = tokio::join!(adapter.connect(&one), adapter.connect(&other));
        assert_eq!(results, (Err(RadioError::NotFound), Err(RadioError::NotFound)));
        let calls = radio.0.lock().unwrap().join(", ");
        assert_eq!(calls, "connect 01, done, disconnect 01, done, connect 02, done, disconnect 02, done");
    }
}
