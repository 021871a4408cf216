//! The Fitness Machine Service (FTMS 1.0).

pub mod advertisement;
pub mod bike;
pub mod control;
pub mod cross_trainer;
pub mod features;
pub mod layout;
pub mod range;
pub mod rower;
pub mod status;
pub mod target;
pub mod treadmill;
