//! FIT workouts, as watches and bike computers take them.

mod read;
mod target;
mod write;

pub use self::read::read;
pub use self::write::write;
