//! Drafts a program, and the sessions of its weeks.

mod cautions;
mod draft;
mod layout;
mod phases;
mod race_day;
mod sessions;
mod strand;
#[cfg(test)]
mod tests;
mod weeks;

pub use self::draft::{Request, Undraftable};
pub use self::phases::spell_out;
pub use crate::plan::{MOST_WEEKS, Phase, Program, Setup, Week};
