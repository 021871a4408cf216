//! Everything that the agent keeps on disk.

mod data_dir;
mod journal;
mod keeper;
mod outbox;
mod scribe;

pub use self::data_dir::{DataDir, load_json, read_at_most, save, save_json, sync_folder_of};
pub use self::keeper::{DiskLimit, Keeper, Room};
pub use self::outbox::{Outbox, Parcel, Which};
pub use self::scribe::{Scribe, left_journals, recover};
