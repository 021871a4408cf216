//! Activity and workout file formats, a module for each.

mod contents;
pub mod fit;
mod gpx;
pub mod history;
pub mod table;
pub mod tcx;
pub mod text;
mod warnings;
pub mod workout;
mod xml;
