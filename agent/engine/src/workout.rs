//! A workout under way: its states, its steps, what it asks of the machine, and what is recorded.

mod allowance;
mod automatic;
mod erg;
mod heart;
mod pilot;
mod recorder;
mod sequencer;
mod session;

pub use self::automatic::Automatic;
pub use self::pilot::Pilot;
pub use self::recorder::{Entry, Recorder};
pub use self::sequencer::Sequencer;
pub use self::session::{End, Session};
