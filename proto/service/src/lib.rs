//! What both programs share with the system that runs them.

pub mod folder;
mod logs;
mod manual;
mod systemd;
pub mod traces;

pub use logs::Diagnostics;
pub use manual::Manual;
pub use systemd::Supervisor;

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}
