//! Activity and workout file formats.
