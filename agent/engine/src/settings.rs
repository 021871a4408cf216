//! What the agent's owner decides. Nothing from the relay changes any limit.

use std::collections::BTreeMap;
use std::time::Duration;

use spotter_model::gym::{Role, Source};
use spotter_model::{Address, AthleteName, Bpm, Grade, Kph, Meters, Watts, words};

use crate::incline_map::InclineMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub limits: Limits,
    /// A device's [`DeviceId`] is its place here. At most one of each role, except straps.
    pub devices: Vec<DeviceSettings>,
    /// Replaces [`Limits::heart_rate_ceiling`] for that athlete.
    pub ceilings: BTreeMap<AthleteName, Bpm>,
    pub priority: Priority,
    pub habits: Habits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeviceId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub max_speed: Kph,
    /// Also bounds the slope that a trainer simulates.
    pub max_incline: Grade,
    pub max_power: Watts,
    pub heart_rate_ceiling: Option<Bpm>,
    /// How much a belt may gain each second.
    pub speed_up: Kph,
    /// What overrides and scaling together may add within `remote_window`.
    pub remote_speed_rise: Kph,
    pub remote_incline_rise: Grade,
    pub remote_window: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_speed: Kph(16.0),
            max_incline: Grade(15.0),
            max_power: Watts(1000.0),
            heart_rate_ceiling: None,
            speed_up: Kph(1.0),
            remote_speed_rise: Kph(3.0),
            remote_incline_rise: Grade(4.0),
            remote_window: Duration::from_secs(30),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Habits {
    /// Stay connected, and record any use of a machine.
    pub auto_record: bool,
    /// Stop a ride's clock while nobody pedals.
    pub auto_pause: bool,
    /// Correct the trainer's load so that the power meter reads the target.
    pub power_match: bool,
}

impl Default for Habits {
    fn default() -> Self {
        Self { auto_record: false, auto_pause: true, power_match: true }
    }
}

/// Sources for each metric, best first. One that is left out is never used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Priority {
    pub power: Vec<Source>,
    pub cycling_cadence: Vec<Source>,
    pub running_cadence: Vec<Source>,
    pub heart_rate: Vec<Source>,
    pub speed: Vec<Source>,
}

impl Default for Priority {
    fn default() -> Self {
        use Source::{Csc, Machine, PowerMeter, Rsc, Strap};
        Self {
            power: vec![PowerMeter, Machine],
            cycling_cadence: vec![PowerMeter, Csc, Machine],
            running_cadence: vec![Rsc, Machine],
            heart_rate: vec![Strap, Machine],
            speed: vec![Machine, Rsc, Csc],
        }
    }
}

/// A paired device, and the ways in which it departs from the standard.
#[derive(Clone, Debug, PartialEq)]
pub struct DeviceSettings {
    pub role: Role,
    pub address: Address,
    /// Whose strap it is; `None` for one that anybody may wear.
    pub athlete: Option<AthleteName>,
    /// The unit in which a treadmill takes targets; `None` until it has been checked, and then taken as km/h.
    pub target_unit: Option<SpeedUnit>,
    /// The unit of its readings and its range.
    pub reading_unit: SpeedUnit,
    /// For a treadmill whose incline moves in coarser steps than it says.
    pub incline_step: Option<Grade>,
    pub incline_map: InclineMap,
    pub side: Side,
    pub cadence_counts: CadenceCount,
    pub wheel: Meters,
}

impl DeviceSettings {
    pub fn new(role: Role, address: Address) -> Self {
        Self {
            role,
            address,
            athlete: None,
            target_unit: None,
            reading_unit: SpeedUnit::Kmh,
            incline_step: None,
            incline_map: InclineMap::default(),
            side: Side::Auto,
            cadence_counts: CadenceCount::Auto,
            // A 700x25c tyre.
            wheel: Meters(2.105),
        }
    }
}

words! {
    pub enum SpeedUnit {
        Kmh = "kmh",
        Mph = "mph",
    }
}

impl SpeedUnit {
    /// How many km/h one of this unit is.
    pub fn in_kph(self) -> f64 {
        match self {
            Self::Kmh => 1.0,
            Self::Mph => Kph::PER_MPH,
        }
    }
}

words! {
    /// What a power meter's reading covers. One leg is doubled.
    pub enum Side {
        Auto = "auto",
        Left = "left",
        Right = "right",
        Both = "both",
    }
}

words! {
    /// What a running sensor's cadence counts.
    pub enum CadenceCount {
        Auto = "auto",
        OneLeg = "one_leg",
        BothLegs = "both_legs",
    }
}
