//! A simulated gym that speaks GATT bytes: machines, sensors and an athlete.
//!
//! There is no I/O and no clock. The same [`Setup`] and the same calls give the same bytes.

mod athlete;
pub mod capture;
mod control_point;
mod device;
mod gym;
mod machine;
mod noise;
mod quirks;
mod radio;
mod sensors;
mod trainer;
mod treadmill;

pub use device::{Advertisement, Characteristic, Device};
pub use gym::{Gym, Setup, Snapshot};
pub use quirks::{Profile, Quirks};
pub use radio::{AttError, Event};
pub use trainer::Load;
pub use treadmill::Button;
