//! Finding and pairing devices.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DeviceStatus, Role};
use crate::Address;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub paired: Vec<Paired>,
    /// `None` without a scan.
    pub nearby: Option<Vec<Nearby>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Paired {
    #[serde(flatten)]
    pub device: DeviceStatus,
    /// For a machine: what it was last seen to do, whatever it claims. Null until tried.
    pub obeys: Option<Obeys>,
    /// For a power meter: whether its reading is doubled. Null until that is clear.
    pub doubled: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Obeys {
    pub speed: Option<bool>,
    pub incline: Option<bool>,
    pub power: Option<bool>,
    pub stop: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Nearby {
    pub address: Address,
    /// The device's own words: untrusted text.
    pub name: Option<String>,
    /// What it could be paired as.
    pub roles: Vec<Role>,
    /// Nearer to 0 is closer.
    pub signal_dbm: Option<i32>,
    /// The agent's computer is already connected to it.
    pub connected: bool,
}
