//! What a short-lived link is for.

use serde::{Deserialize, Serialize};
use spotter_files::workout::Format;
use spotter_model::{ActivityId, WorkoutId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Account { with_files: bool },
    Original(ActivityId),
    Figures(ActivityId),
    Workout(WorkoutId, Format),
}

impl Wanted {
    pub fn needs_streams(&self) -> bool {
        matches!(self, Self::Account { with_files: true } | Self::Original(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Import,
    Export(crate::auth::purpose::Wanted),
    /// Signs the athlete in to the web page, once.
    Invitation,
}
