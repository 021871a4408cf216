//! Units, workouts, recordings and gym state: the words that agent and relay share.

pub mod gym;
mod ids;
pub mod recording;
mod sport;
pub mod text;
mod units;
mod words;
pub mod workout;

pub use ids::{Address, AgentId, AthleteId, AthleteName, BadId, BootId, RecordingId, WorkoutId};
pub use sport::{MachineKind, Sport};
pub use units::{Bpm, Grade, Kph, Meters, Millis, Rpm, Spm, Watts};
pub use words::UnknownWord;
