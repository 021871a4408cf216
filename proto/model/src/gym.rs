//! What can be asked of an agent, and what it answers and reports.

mod command;
mod devices;
mod status;

pub use self::command::*;
pub use self::devices::*;
pub use self::status::*;
