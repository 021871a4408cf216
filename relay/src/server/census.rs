//! How many connections each address holds.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use super::activity::Activity;
use crate::auth::network_of;
use crate::edge::{TrustedProxy, is_trusted};
use crate::lock::lock;

/// Beyond it the oldest idle one makes room, since the newest may carry a stop.
const MOST_FROM_ONE_ADDRESS: usize = 256;

#[derive(Clone, Default)]
pub struct Census {
    proxies: Arc<[TrustedProxy]>,
    by_network: Arc<Mutex<HashMap<String, Held>>>,
}

/// The oldest first, each with the way to close it.
type Held = Vec<(Arc<Activity>, CancellationToken)>;

/// One connection's place, until it is dropped.
pub struct Seat {
    pub activity: Arc<Activity>,
    counted: Option<(Census, String)>,
    _slot: OwnedSemaphorePermit,
}

impl Census {
    pub fn new(proxies: &[TrustedProxy]) -> Self {
        Self { proxies: proxies.into(), ..Self::default() }
    }

    /// `close` is cancelled if the connection has to make room. `None` if all of that address's connections are busy.
    pub fn admit(&self, from: IpAddr, slot: OwnedSemaphorePermit, close: &CancellationToken) -> Option<Seat> {
        let activity = Arc::<Activity>::default();
        if from.to_canonical().is_loopback() || is_trusted(&self.proxies, from) {
            return Some(Seat { activity, counted: None, _slot: slot });
        }
        let (network, mut all) = (network_of(from), lock(&self.by_network));
        let held = all.entry(network.clone()).or_default();
        if held.len() >= MOST_FROM_ONE_ADDRESS {
            let idle = held.iter().position(|(activity, _)| !activity.is_busy())?;
            held.remove(idle).1.cancel();
        }
        held.push((activity.clone(), close.clone()));
        Some(Seat { activity, counted: Some((self.clone(), network)), _slot: slot })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let Some((census, network)) = &self.counted else { return };
        let mut all = lock(&census.by_network);
        let Some(held) = all.get_mut(network) else { return };
        held.retain(|(activity, _)| !Arc::ptr_eq(activity, &self.activity));
        if held.is_empty() {
            all.remove(network);
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use tokio::sync::Semaphore;

    use super::*;

    pub fn connect(census: &Census, from: &str) -> Option<(Seat, CancellationToken)> {
        let (slot, close) = (Arc::new(Semaphore::new(1)).try_acquire_owned().unwrap(), CancellationToken::new());
        Some((census.admit(from.parse().unwrap(), slot, &close)?, close))
    }

    fn fill(census: &Census, from: &str) -> Vec<(Seat, CancellationToken)> {
        (0..MOST_FROM_ONE_ADDRESS).map(|_| connect(census, from).unwrap()).collect()
    }

    #[test]
    fn the_oldest_idle_connection_makes_room_and_never_a_stream_or_a_websocket() {
        let census = Census::default();
        let held = fill(&census, "2001:db8::1");
        let _stream = held[0].0.activity.work();
        held[1].0.activity.upgrade();
        let _newest = connect(&census, "2001:db8::2").unwrap();
        let closed: Vec<_> = (0..held.len()).filter(|index| held[*index].1.is_cancelled()).collect();
        assert_eq!(closed, [2]);
    }

    #[test]
    fn only_an_address_whose_connections_are_all_busy_is_refused_and_never_a_proxy_or_loopback() {
        let census = Census::new(&["10.0.0.1".parse().unwrap()]);
        for (from, has_room) in [("192.0.2.1", false), ("10.0.0.1", true), ("::ffff:127.0.0.1", true)] {
            let mut held = fill(&census, from);
            held.iter().for_each(|(seat, _)| seat.activity.upgrade());
            assert_eq!(connect(&census, from).is_some(), has_room, "{from}");
            assert!(connect(&census, "192.0.2.2").is_some());
            held.pop();
            assert!(connect(&census, from).is_some());
        }
        assert!(lock(&census.by_network).is_empty());
    }
}
