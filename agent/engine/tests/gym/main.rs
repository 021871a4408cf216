//! The engine against the simulated gym, on one fake clock.

#![allow(clippy::unwrap_used, dead_code)]

mod pair;
mod plans;
mod workouts;
