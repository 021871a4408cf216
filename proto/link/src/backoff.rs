//! How long to wait before trying again.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

/// Doubles up to a ceiling. Each wait is from half to all of that, so that agents do not return to a relay in step.
#[derive(Clone, Debug)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    failures: u32,
    jitter: RandomState,
}

impl Backoff {
    pub fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, failures: 0, jitter: RandomState::new() }
    }

    /// Counts a failure, and says how long to wait after it.
    pub fn next_wait(&mut self) -> Duration {
        let full = self.first.saturating_mul(2u32.saturating_pow(self.failures)).min(self.longest);
        self.failures = self.failures.saturating_add(1);
        let thousandths = (self.jitter.hash_one(self.failures) % 1001) as u32;
        full - full / 2000 * thousandths
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.first, self.longest);
    }
}

/// For the session. The ceiling is low because a stop may be waiting on the relay.
impl Default for Backoff {
    fn default() -> Self {
        Self::new(Duration::from_millis(250), Duration::from_secs(10))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_the_ceiling_and_start_over_on_reset() {
        let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(8));
        let mut waits = vec![];
        for full in [1, 2, 4].into_iter().chain([8; 100]).map(Duration::from_secs) {
            let wait = backoff.next_wait();
            assert!((full / 2..=full).contains(&wait), "{wait:?} for {full:?}");
            waits.push(wait);
        }
        assert!(waits[3..].iter().any(|wait| *wait != waits[3]), "no jitter");
        backoff.reset();
        assert!(backoff.next_wait() <= Duration::from_secs(1));
    }
}
