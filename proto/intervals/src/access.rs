//! What a request is signed with, and what a grant covers.

use serde::{Deserialize, Serialize};
use spotter_provider::Secret;

/// Neither kind expires or rotates. It serialises in the clear, for whoever seals it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    ApiKey(Secret),
    /// From `Service::exchange`.
    AccessToken(Secret),
}

/// What a scope is about. We ask to write in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Activity,
    Wellness,
    Calendar,
    /// The profile, thresholds and gear.
    Settings,
}

impl Area {
    pub(crate) const ALL: [Self; 4] = [Self::Activity, Self::Wellness, Self::Calendar, Self::Settings];

    pub(crate) fn scope(self, writes: bool) -> String {
        let area = match self {
            Self::Activity => "ACTIVITY",
            Self::Wellness => "WELLNESS",
            Self::Calendar => "CALENDAR",
            Self::Settings => "SETTINGS",
        };
        format!("{area}:{}", if writes { "WRITE" } else { "READ" })
    }
}
