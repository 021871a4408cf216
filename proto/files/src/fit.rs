//! Garmin's FIT activities. FIT workouts are in [`crate::workout`].

mod activity;
pub(crate) mod container;
mod read;

use jiff::Timestamp;
use rustyfit::profile::typedef::{self, SubSport};
use spotter_model::Sport;

pub use self::activity::write;
pub(crate) use self::read::read;

/// Smaller times count from a device's power-on, and are not dates.
const FIRST_DATE: u32 = 0x1000_0000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unwritable {
    #[error("FIT holds dates from July 1998 to 2126, and the recording starts at {0}: check the clock")]
    Date(Timestamp),
    #[error("the recording has no samples, too many, or laps that do not divide them in order")]
    Shape,
    #[error("cannot encode FIT: {0}")]
    Encoding(String),
}

pub(crate) fn indoor(sport: Sport) -> (typedef::Sport, SubSport) {
    match sport {
        Sport::Running => (typedef::Sport::RUNNING, SubSport::TREADMILL),
        Sport::Walking => (typedef::Sport::WALKING, SubSport::INDOOR_WALKING),
        Sport::Cycling => (typedef::Sport::CYCLING, SubSport::INDOOR_CYCLING),
    }
}

pub(crate) fn intensity(intensity: spotter_model::workout::Intensity) -> typedef::Intensity {
    use spotter_model::workout::Intensity::{Active, Cooldown, Rest, Warmup};
    match intensity {
        Warmup => typedef::Intensity::WARMUP,
        Active => typedef::Intensity::ACTIVE,
        Rest => typedef::Intensity::REST,
        Cooldown => typedef::Intensity::COOLDOWN,
    }
}

/// Added to watts. Smaller values are percent of threshold power.
pub(crate) const WATTS_OFFSET: u32 = 1000;

/// Added to beats a minute. Smaller values are percent of the highest heart rate.
pub(crate) const BPM_OFFSET: u32 = 100;
