//! Training maths: plain functions from recordings to figures.

mod summary;

pub use summary::{Analysis, Figures, LapFigures, MAX_LAPS, analyse};

/// Stored with each [`Analysis`]. Raise it when a method changes, and the relay works old activities out again.
pub const ANALYSIS_VERSION: u32 = 1;
