//! Activity and workout file formats, a module for each.

pub mod tcx;
pub mod text;
mod xml;
