//! Workout sequencer, sensor fusion and safety gate, without I/O.
//!
//! [`Controller`] is the way in. It is told what devices and people did, and when, and hands back what to do.

mod calibration;
mod controller;
mod devices;
mod freshness;
mod gate;
mod incline_map;
mod machine;
mod memory;
mod packet;
mod refusal;
mod sensors;
mod settings;
mod ticket;
mod time;
mod workout;

pub use controller::{Caller, Controller, DeviceEvent, Errand, Output, UNIT_CHECK_SPEED};
pub use freshness::Freshness;
pub use gate::Permitted;
pub use incline_map::InclineMap;
pub use memory::{Learned, Memory, Runaway};
pub use packet::{Greeting, Handshake};
pub use refusal::Refused;
pub use settings::{CadenceCount, DeviceId, DeviceSettings, Habits, Limits, Priority, Settings, Side, SpeedUnit};
pub use ticket::Ticket;
pub use time::Moment;
pub use workout::Entry;
