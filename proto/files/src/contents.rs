//! What every reader of a history gives, and the parts that they share.

mod distance;
pub(crate) mod draft;
pub(crate) mod markup;
pub(crate) mod moment;
pub(crate) mod naming;
mod outcome;
pub(crate) mod readings;

pub(crate) mod bounds;

use spotter_model::activity::Session;
use spotter_model::wellness::Reading;
use spotter_model::words;

pub(crate) use self::outcome::outcome;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// The same bytes always give the same order.
    pub sessions: Vec<Session>,
    pub wellness: Vec<Reading>,
    /// What was left out or is in doubt, a sentence each. A reader gives no more than [`MAX_WARNINGS`].
    pub warnings: Vec<String>,
}

pub const MAX_WARNINGS: usize = 20;

/// What settles a file that could be read in two ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub date_order: Option<DateOrder>,
    pub units: Option<Units>,
}

words! {
    pub enum DateOrder {
        DayFirst = "day_first",
        MonthFirst = "month_first",
    }
}

words! {
    pub enum Units {
        Metric = "metric",
        Imperial = "imperial",
    }
}

/// Each text names the cause, and the line where there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Damaged(String),
    /// Sound, but no activity: a workout, a route without times, a watch's settings.
    #[error("{0}")]
    NoHistory(String),
    #[error("{0}")]
    OverLimit(String),
    /// [`Options::date_order`] settles it. The caller adds how that option is spelled.
    #[error("{0}")]
    NeedsDateOrder(String),
    /// [`Options::units`] settles it, likewise.
    #[error("{0}")]
    NeedsUnits(String),
}
