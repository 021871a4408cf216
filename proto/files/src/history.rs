//! An athlete's history, from whatever they have: recordings, tables, health exports, and archives of those.

mod apple_health;
pub mod exported;
mod garmin_export;
mod inspect;
mod recording;
mod walk;

use spotter_model::words;

pub use self::inspect::{Inspection, inspect};
pub use self::recording::session_of;
pub use self::walk::{limits, open_zip, walk};
pub use crate::contents::{Contents, DateOrder, MAX_WARNINGS, Options, Units, Unreadable};

/// A file that [`walk`] came upon.
#[derive(Debug)]
pub struct Found {
    /// With the archives that hold it, such as `export.zip/activities/1.fit.gz`.
    pub path: String,
    pub item: Item,
}

#[derive(Debug)]
pub enum Item {
    /// Unpacked and not yet decoded, so that one seen before costs little. See [`Recorded::read`].
    Recording(Recorded, Vec<u8>),
    /// A table or a health export: summaries and wellness.
    Listing(Contents),
    /// Holds no history, as the photos in an account export do not. The text says what it is.
    Ignored(String),
    Failed(Unreadable),
}

words! {
    /// The formats that hold a track, and are kept as they came.
    pub enum Recorded {
        Fit = "fit",
        Tcx = "tcx",
        Gpx = "gpx",
        /// An agent's own JSON.
        Recording = "recording",
    }
}

impl Recorded {
    /// A file that is cut off gives what it holds, with a warning.
    pub fn read(self, bytes: &[u8]) -> Result<Contents, Unreadable> {
        match self {
            Self::Recording => recording::read(bytes),
            Self::Fit => crate::fit::read(bytes),
            Self::Tcx => crate::tcx::read(bytes),
            Self::Gpx => crate::gpx::read(bytes),
        }
    }
}
