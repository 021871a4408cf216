//! Rate limits for each token. They are counted in memory, and start afresh with the relay.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::TokenId;
use crate::lock::lock;

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateLimits {
    pub calls: Allowance,
    /// For `get_status`, which is polled all through a workout.
    pub status: Allowance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub per_minute: u32,
    pub per_day: u32,
    pub at_once: u32,
}

impl Default for RateLimits {
    fn default() -> Self {
        Self {
            calls: Allowance { per_minute: 60, per_day: 5000, at_once: 3 },
            status: Allowance { per_minute: 600, per_day: 100_000, at_once: 10 },
        }
    }
}

/// Which allowance a call is counted against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meter {
    Calls,
    Status,
}

pub struct Limiter {
    limits: Option<RateLimits>,
    usage: Mutex<HashMap<(TokenId, Meter), Usage>>,
}

/// A call in flight, until it is dropped.
pub struct Permit {
    _counted: Option<Arc<()>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("this token may make {limit} such calls {span}; try again in {retry_after_s} s. stop_workout is never limited")]
pub struct Exceeded {
    limit: u32,
    span: &'static str,
    pub retry_after_s: u64,
}

struct Usage {
    minute: Window,
    day: Window,
    /// Each permit holds a clone.
    in_flight: Arc<()>,
}

/// Opens with the first call after the one before has closed.
#[derive(Clone, Copy)]
struct Window {
    closes: Instant,
    calls: u32,
}

impl Limiter {
    pub fn new(limits: Option<RateLimits>) -> Self {
        Self { limits, usage: Mutex::default() }
    }

    /// A refused call is not counted.
    pub fn admit(&self, token: &TokenId, meter: Meter, now: Instant) -> Result<Permit, Exceeded> {
        let Some(limits) = self.limits else { return Ok(Permit { _counted: None }) };
        let allowance = match meter {
            Meter::Calls => limits.calls,
            Meter::Status => limits.status,
        };
        let closed = Window { closes: now, calls: 0 };
        let mut all = lock(&self.usage);
        let unused = || Usage { minute: closed, day: closed, in_flight: Arc::default() };
        let usage = all.entry((token.clone(), meter)).or_insert_with(unused);
        let day = usage.day.counting(allowance.per_day, DAY, "a day", now)?;
        let minute = usage.minute.counting(allowance.per_minute, MINUTE, "a minute", now)?;
        if Arc::strong_count(&usage.in_flight) > allowance.at_once as usize {
            return Err(Exceeded { limit: allowance.at_once, span: "at once", retry_after_s: 1 });
        }
        (usage.day, usage.minute) = (day, minute);
        Ok(Permit { _counted: Some(usage.in_flight.clone()) })
    }

    pub fn forget_idle(&self, now: Instant) {
        lock(&self.usage).retain(|_, usage| now < usage.day.closes.max(usage.minute.closes));
    }
}

impl Window {
    /// The window with one more call in it.
    fn counting(self, limit: u32, length: Duration, span: &'static str, now: Instant) -> Result<Self, Exceeded> {
        let open = if now < self.closes { self } else { Self { closes: now + length, calls: 0 } };
        if open.calls >= limit {
            return Err(Exceeded { limit, span, retry_after_s: (open.closes - now).as_secs_f64().ceil() as u64 });
        }
        Ok(Self { calls: open.calls + 1, ..open })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limiter() -> (Limiter, TokenId, Instant) {
        (Limiter::new(Some(RateLimits::default())), TokenId("t".into()), Instant::now())
    }

    #[test]
    fn the_call_after_sixty_waits_for_the_minute_to_end() {
        let (limiter, token, start) = limiter();
        assert!((0..60).all(|_| limiter.admit(&token, Meter::Calls, start).is_ok()));
        let later = start + Duration::from_millis(20_500);
        assert_eq!(limiter.admit(&token, Meter::Calls, later).err().unwrap().retry_after_s, 40);
        assert!(limiter.admit(&token, Meter::Status, later).is_ok());
        assert!(limiter.admit(&TokenId("other".into()), Meter::Calls, later).is_ok());
        assert!(limiter.admit(&token, Meter::Calls, start + MINUTE).is_ok());
    }

    #[test]
    fn a_day_holds_five_thousand_calls() {
        let (limiter, token, start) = limiter();
        let at = |call: u32| start + Duration::from_secs(2) * call;
        assert!((0..5000).all(|call| limiter.admit(&token, Meter::Calls, at(call)).is_ok()));
        limiter.forget_idle(at(6000));
        assert_eq!(limiter.admit(&token, Meter::Calls, at(6000)).err().unwrap().span, "a day");
        assert!(limiter.admit(&token, Meter::Calls, start + DAY).is_ok());
    }

    #[test]
    fn a_fourth_call_waits_for_one_of_three_to_end() {
        let (limiter, token, now) = limiter();
        let mut permits: Vec<Permit> = (0..3).map(|_| limiter.admit(&token, Meter::Calls, now).unwrap()).collect();
        assert_eq!(limiter.admit(&token, Meter::Calls, now).err().unwrap().span, "at once");
        permits.pop();
        assert!(limiter.admit(&token, Meter::Calls, now).is_ok());
    }
}
