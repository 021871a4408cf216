//! What is stored of deliveries: one record for each session on each calendar, and the orders that proposals hold.
//! `delivery` works on them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_coach::gates::Finding;
use spotter_coach::session::{Session, SessionId};
use spotter_model::workout::Thresholds;
use spotter_model::{Bpm, Kph, words};
use spotter_provider::Provider;
use spotter_provider::calendar::Placement;

use super::ProposalId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub calendar: Provider,
    pub session: SessionId,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    /// The last that was approved for it.
    pub proposal: ProposalId,
    pub approved_at: Timestamp,
    /// When it was last published.
    pub plan_version: u32,
    /// The provider's name for the athlete.
    pub account: Option<String>,
    pub task: Task,
    pub stage: Stage,
    /// What was last approved for the calendar.
    pub sent: Sent,
    /// What the provider accepted before, until that is replaced or withdrawn.
    pub earlier: Option<Sent>,
    /// Set before the first request, and cleared once the entry is known to be gone.
    pub may_be_there: bool,
    pub placement: Placement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// With the threshold pace that intervals.icu may be given if it has none.
    Publish(Option<Kph>),
    Withdraw,
    /// A withdrawal, since the provider's copy differs in these ways.
    Altered(Vec<String>),
    /// A withdrawal, since this barred the session before it was published.
    Barred(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Pending,
    Done,
    /// Why. Nothing more is tried unless the athlete asks.
    Stopped(String),
    Abandoned,
}

/// A calendar has one while any of its tasks is pending.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub due: Timestamp,
    /// Counted as each begins, so that one which kills the relay is not repeated for ever.
    pub tries: u32,
    pub failure: Option<String>,
}

impl Key {
    pub fn new(calendar: Provider, session: &SessionId) -> Self {
        Self { calendar, session: session.clone() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.calendar, self.session)
    }
}

impl FromStr for Key {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(calendar, session): (&str, &str)| Some(Self::new(calendar.parse().ok()?, &session.parse().ok()?));
        text.split_once(':').and_then(read).ok_or("it is not a calendar and a session")
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sent {
    pub session: Session,
    /// Only those that its targets are shares of, so that a new FTP outdates no run.
    pub thresholds: Thresholds,
    pub threshold_hr: Option<Bpm>,
    pub max_hr: Option<Bpm>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    pub lines: Vec<Line>,
    /// Of the calendars that it writes to.
    pub accounts: BTreeMap<Provider, Option<String>>,
    /// The athlete's, when it was made.
    pub thresholds: Thresholds,
    /// For intervals.icu, if it has none.
    pub threshold_speed: Option<Kph>,
    pub remarks: Vec<Finding>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub key: Key,
    pub action: Action,
    /// The proposal that was last approved for this entry.
    pub follows: Option<ProposalId>,
}

words! {
    pub enum Action {
        Publish = "publish",
        Withdraw = "withdraw",
        Abandon = "abandon",
    }
}

words! {
    pub enum Verb {
        Publish = "publish",
        Move = "move",
        Replace = "replace",
        Withdraw = "withdraw",
        Abandon = "abandon",
    }
}

/// One line, as the athlete is shown it.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub key: Key,
    pub verb: Verb,
    pub date: Date,
    /// Where a move starts.
    pub from: Option<Date>,
    pub name: String,
    pub losses: Vec<String>,
}
