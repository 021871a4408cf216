//! What an anomaly is, and how far each has been dealt with.

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::{ActivityId, words};

use crate::session::SessionId;

/// The one that was touched longest ago gives way.
pub(crate) const MOST_KEPT: usize = 500;

words! {
    pub enum AnomalyKind {
        Missed = "missed",
        Unplanned = "unplanned",
        WrongSport = "wrong_sport",
        Duration = "duration",
        ProbableMatch = "probable_match",
        Debrief = "debrief",
        PhaseOverdue = "phase_overdue",
    }
}

words! {
    pub enum AnomalyState {
        Open = "open",
        Asked = "asked",
        Resolved = "resolved",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct AnomalyId(pub(crate) String);

#[derive(Clone, Debug, PartialEq)]
pub struct Anomaly {
    pub id: AnomalyId,
    pub kind: AnomalyKind,
    pub date: Date,
    pub message: String,
    pub session: Option<SessionId>,
    pub activity: Option<ActivityId>,
    pub state: AnomalyState,
    /// The athlete's.
    pub explanation: Option<String>,
}

/// The anomalies that are no longer open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnomalyLog(pub(crate) BTreeMap<AnomalyId, Handled>);

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handled {
    pub on: Date,
    pub state: AnomalyState,
    pub explanation: Option<String>,
}

impl Anomaly {
    /// It is asked about once for each kind and `subject`, so the subject must stay the same from day to day.
    pub fn new(kind: AnomalyKind, subject: impl fmt::Display, date: Date, message: String) -> Self {
        let (id, state) = (AnomalyId(format!("{kind}:{subject}")), AnomalyState::Open);
        Self { id, kind, date, message, session: None, activity: None, state, explanation: None }
    }
}

impl AnomalyLog {
    /// A state never goes back, and the same news twice changes nothing.
    pub fn advance(&mut self, anomaly: &Anomaly, state: AnomalyState, explanation: Option<String>, today: Date) {
        let (state, explanation) = (state.max(anomaly.state), explanation.or_else(|| anomaly.explanation.clone()));
        if (state, &explanation) == (anomaly.state, &anomaly.explanation) {
            return;
        }
        self.0.remove(&anomaly.id);
        let oldest = self.0.iter().min_by_key(|(_, handled)| handled.on).map(|(id, _)| id.clone());
        if let Some(oldest) = oldest.filter(|_| self.0.len() >= MOST_KEPT) {
            self.0.remove(&oldest);
        }
        self.0.insert(anomaly.id.clone(), Handled { on: today, state, explanation });
    }
}

impl fmt::Display for AnomalyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
