//! Training maths: plain functions from sessions to figures. `docs/metrics.md` gives each method and its source.

pub mod analysis;
pub mod athlete;
pub mod believable;
pub mod calendar;
pub mod climbs;
pub mod comparison;
pub mod critical;
pub mod energy;
pub mod execution;
mod figures;
pub mod fitness;
pub mod form;
pub mod grade;
pub mod heat;
mod histogram;
pub mod hrv;
pub mod intervals;
pub mod load;
pub mod norms;
pub mod numbers;
pub mod power;
pub mod race;
mod reps;
pub mod series;
pub mod splits;
pub mod stops;
pub mod strength;
pub mod stretch;
pub mod thinning;
pub mod training;
pub mod trial;
pub mod trimp;
pub mod vdot;
pub mod wellness;
pub mod zones;

pub use analysis::{Analysis, Detail, Digest, analyse, guess_type};
pub use athlete::{DatedThresholds, Person, Sex};
pub use figures::Figures;
pub use histogram::Histogram;
pub use series::Series;
pub use training::Training;
pub use wellness::WellnessLog;

/// Stored with each [`Analysis`]. Raise it when a method changes, and the relay works old activities out again.
pub const ANALYSIS_VERSION: u32 = 1;
