//! What is stored of proposals and of the plan's versions. `coaching` makes and approves them.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_coach::PlanChange;
use spotter_coach::clearance::Clearance;
use spotter_coach::gates::Review;
use spotter_coach::session::{Session, SessionId};
use spotter_model::text::excerpt;
use spotter_model::{AthleteId, words};

use super::delivered::{Item, Order};

/// Short enough to read out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct ProposalId(pub String);

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub kind: ProposalKind,
    /// Written by the relay, from the change itself.
    pub summary: String,
    /// Written by whoever proposed it.
    pub reason: Option<String>,
    pub client: String,
    pub made_at: Timestamp,
    pub expires_at: Timestamp,
    /// The plan's version.
    pub made_on: u32,
    pub preview: Preview,
    pub review: Review,
    pub decision: Decision,
}

words! {
    pub enum ProposalKind {
        Plan = "plan",
        Program = "program",
        Delivery = "delivery",
        Clearance = "clearance",
        Erasure = "erasure",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Plan(Box<PlanChange>),
    Delivery(Box<Order>),
    Clearance(Clearance),
    /// Of the whole account. The summary has the counts of what goes.
    Erasure {
        athlete: AthleteId,
        summary: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Awaited(Change),
    Approved(Receipt),
    Rejected { at: Timestamp, reason: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub at: Timestamp,
    pub by: String,
    /// Afterwards.
    pub plan_version: u32,
}

/// What the athlete was shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preview {
    /// The first of the sessions that it removes or replaces, and of those that it puts in.
    pub before: Vec<(SessionId, Session)>,
    pub after: Vec<(SessionId, Session)>,
    pub left_out: usize,
    /// By Monday: before and after.
    pub weeks: Vec<(Date, WeekTotals, WeekTotals)>,
    /// Of a delivery, whose `before` and `after` are the calendar's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<Item>,
}

/// Of what is planned for a week, done or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WeekTotals {
    pub sessions: u32,
    pub duration_sec: u32,
    pub load: u32,
}

impl From<&str> for ProposalId {
    fn from(text: &str) -> Self {
        Self(excerpt(text.trim()).to_ascii_lowercase())
    }
}

impl FromStr for ProposalId {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

impl fmt::Display for ProposalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Never changed by a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approvals {
    pub clearances_in_chat: bool,
}

/// How the plan came to one of its versions. It is never rewritten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub at: Timestamp,
    pub by: String,
    pub proposal: ProposalId,
    pub summary: String,
    pub reason: Option<String>,
}
