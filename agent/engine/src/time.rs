use std::ops::Add;
use std::time::Duration;

/// A reading this old no longer describes the present.
pub(crate) const STALE: Duration = Duration::from_secs(3);

/// A point on a monotonic clock that the caller owns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(Duration);

impl Moment {
    pub const START: Self = Self(Duration::ZERO);

    pub fn since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, later: Duration) -> Self {
        Self(self.0.saturating_add(later))
    }
}

pub(crate) const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timed<T> {
    pub value: T,
    pub at: Moment,
}

impl<T> Timed<T> {
    pub fn new(value: T, at: Moment) -> Self {
        Self { value, at }
    }

    pub fn fresh(self, now: Moment) -> Option<T> {
        (now.since(self.at) < STALE).then_some(self.value)
    }
}

/// How long a condition has held without a break.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Streak(Option<Moment>);

impl Streak {
    pub fn observe(&mut self, holds: bool, now: Moment) {
        self.0 = holds.then(|| self.0.unwrap_or(now));
    }

    pub fn holds(self) -> bool {
        self.0.is_some()
    }

    pub fn has_lasted(self, length: Duration, now: Moment) -> bool {
        self.0.is_some_and(|start| now.since(start) >= length)
    }
}
