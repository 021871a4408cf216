//! Counts attempts by those who have no token, such as sign-ins.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock::lock;

/// When this many are being counted, a new key is refused until one's period ends.
const MOST_KEYS: usize = 20_000;

pub struct Throttle {
    most: u32,
    period: Duration,
    counts: Mutex<HashMap<String, (Instant, u32)>>,
}

impl Throttle {
    pub fn new(most: u32, period: Duration) -> Self {
        Self { most, period, counts: Mutex::default() }
    }

    /// Counts one attempt, or says how long it has to wait.
    pub fn admit(&self, key: &str, now: Instant) -> Result<(), Duration> {
        let mut counts = lock(&self.counts);
        if counts.len() >= MOST_KEYS && !counts.contains_key(key) {
            counts.retain(|_, (ends, _)| *ends > now);
            if counts.len() >= MOST_KEYS {
                return Err(self.period);
            }
        }
        let (ends, count) = counts.entry(key.into()).or_insert((now, 0));
        if *ends <= now {
            (*ends, *count) = (now + self.period, 0);
        }
        if *count >= self.most {
            return Err(*ends - now);
        }
        *count += 1;
        Ok(())
    }

    /// Takes back one attempt, which turned out to be honest.
    pub fn forgive(&self, key: &str) {
        if let Some((_, count)) = lock(&self.counts).get_mut(key) {
            *count = count.saturating_sub(1);
        }
    }
}

/// One subscriber has a whole IPv6 network.
pub fn network_of(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("{:x?}", &address.segments()[..4]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[test]
    fn a_key_waits_out_its_period_and_holds_up_no_other() {
        let (throttle, now) = (Throttle::new(2, MINUTE), Instant::now());
        assert_eq!([(); 3].map(|()| throttle.admit("a", now)), [Ok(()), Ok(()), Err(MINUTE)]);
        assert_eq!([throttle.admit("b", now), throttle.admit("a", now + MINUTE)], [Ok(()), Ok(())]);
    }

    #[test]
    fn a_flood_of_keys_is_bounded_and_passes() {
        let (throttle, now) = (Throttle::new(2, MINUTE), Instant::now());
        assert_eq!((0..MOST_KEYS + 5).filter(|key| throttle.admit(&key.to_string(), now).is_ok()).count(), MOST_KEYS);
        assert_eq!(throttle.admit("new", now + MINUTE), Ok(()));
    }

    #[test]
    fn addresses_of_one_ipv6_network_count_together() {
        let [one, same, other] =
            ["2001:db8::1", "2001:db8::2:1", "2001:db8:0:1::1"].map(|it| network_of(it.parse().unwrap()));
        assert!(one == same && one != other);
    }
}
