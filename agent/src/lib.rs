//! The running half of the agent: radio, link, journal and local control round `spotter-engine`, which decides.

mod buttons;
mod capture;
pub mod cli;
mod clock;
mod control;
mod devices;
mod garmin;
mod link;
pub mod local;
mod output;
mod passage;
mod radio;
mod relay;
mod run;
mod settings;
mod storage;

pub use link::enroll;
pub use radio::Simulation;
pub use run::{Agent, Equipment};
pub use storage::{DataDir, load_json, save_json};
