//! What the agent knows of its relay.

use serde::{Deserialize, Serialize};
use spotter_link::client::Transport;
use spotter_link::{Athlete, Enrolment};

use crate::storage::{DataDir, load_json};

/// How the link stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkState {
    NotEnrolled,
    /// Only until the first attempt has ended.
    Connecting,
    Connected(Transport),
    Down(String),
}

/// What the link's task tells the others.
#[derive(Clone, Debug)]
pub struct Relay {
    pub state: LinkState,
    /// While connected.
    pub enrolment: Option<Enrolment>,
    /// As last heard, so that a workout started with the relay down is still someone's.
    pub athletes: Vec<Athlete>,
}

impl Relay {
    pub fn last_known(data: &DataDir) -> Self {
        let athletes = load_json(&data.athletes()).ok().flatten().unwrap_or_default();
        let state = if data.enrolment().exists() { LinkState::Connecting } else { LinkState::NotEnrolled };
        Self { state, enrolment: None, athletes }
    }
}
