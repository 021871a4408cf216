//! ERG and MRC: one layout, a list of points in minutes against watts or percent of threshold power.

mod read;
mod write;

pub use self::read::{is_course, read};
pub use self::write::write;
