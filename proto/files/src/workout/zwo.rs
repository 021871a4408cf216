//! Zwift's XML workouts. The format has no specification; this follows the files that Zwift and its editors write.

mod read;
mod write;

pub use self::read::read;
pub use self::write::write;
