//! Units, workouts, recordings and gym state: the words that agent and relay share.

pub mod activity;
pub mod gym;
mod ids;
pub mod recording;
mod sport;
pub mod text;
mod units;
pub mod wellness;
mod words;
pub mod workout;

pub use ids::{
    ActivityId, Address, AgentId, AthleteId, AthleteName, BadId, BootId, RecordingId, TraceParent, WorkoutId,
};
pub use sport::{MachineKind, Sport};
pub use units::{Bpm, Celsius, Grade, Kcal, Kg, Kph, Meters, Millis, Rpm, Spm, Watts};
pub use words::UnknownWord;
