//! What the engine learns about devices and needs again after a restart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use spotter_model::Address;

use crate::settings::SpeedUnit;

pub type Memory = BTreeMap<Address, Learned>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learned {
    /// We drove it, or saw it moving during a stop, and have not seen it at rest since.
    pub unsettled: bool,
    /// Its readings have shown motion, so a zero from it means rest.
    pub shown_motion: bool,
    pub runaway: Option<Runaway>,
    pub obeys_speed: Option<bool>,
    pub obeys_incline: Option<bool>,
    pub obeys_power: Option<bool>,
    pub obeys_stop: Option<bool>,
    /// For a power meter whose side is `auto`.
    pub reads_one_leg: Option<bool>,
}

/// A belt ran well above its target. Speed control stays off while the setting that allowed it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runaway {
    pub target_unit: Option<SpeedUnit>,
}
