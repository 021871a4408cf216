//! Activities and wellness in CSV, as services export it and spreadsheets save it again.

mod activities;
mod cells;
mod dates;
mod duration;
mod grid;
mod layout;
mod moment;
mod names;
mod number;
mod place;
mod rows;
mod sheet;
pub(crate) mod sports;
mod system;
mod unit;
mod wellness;
mod words;

use std::borrow::Cow;

use self::sheet::Sheet;
use crate::contents::{Contents, MAX_WARNINGS, Options, Unreadable};
use crate::text;
use crate::warnings::Warnings;

pub const MAX_BYTES: usize = 32 << 20;
pub const MAX_ROWS: usize = 100_000;
pub const MAX_COLUMNS: usize = 500;
/// Characters kept of a name, a place or gear.
pub const MAX_NAME: usize = 200;
/// Characters kept of notes.
pub const MAX_NOTES: usize = 4000;

/// [`Unreadable::NoHistory`] for text with no header that is known here.
pub fn read(bytes: &[u8], options: Options) -> Result<Contents, Unreadable> {
    if bytes.len() > MAX_BYTES {
        return Err(Unreadable::OverLimit(format!("the table is over {} MiB; split it", MAX_BYTES >> 20)));
    }
    let mut warnings = Warnings::default();
    let text = decode(bytes, &mut warnings)?;
    let (layout, rows) = grid::read(&text, &mut warnings)?;
    let sheet = Sheet::new(layout, rows);
    let dated = dates::read(&sheet, options.date_order, &mut warnings)?;

    let mut contents = Contents::default();
    if sheet.layout.lists_activities() {
        contents.sessions = activities::read(&sheet, &dated, options.units, &mut warnings)?;
    }
    if sheet.layout.lists_wellness() {
        contents.wellness = wellness::read(&sheet, &dated, options.units, &mut warnings)?;
    }
    contents.warnings = warnings.into_lines();
    if contents.sessions.is_empty() && contents.wellness.is_empty() {
        let cause = contents.warnings.pop().map_or(String::new(), |warning| format!(": {warning}"));
        return Err(Unreadable::NoHistory(format!("the table has no row to import{cause}")));
    }
    if contents.warnings.len() > MAX_WARNINGS {
        // The last one says that there are more.
        contents.warnings.drain(MAX_WARNINGS - 1..contents.warnings.len() - 1);
    }
    Ok(contents)
}

fn decode<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Result<Cow<'a, str>, Unreadable> {
    text::decode(bytes).or_else(|error| {
        // A file that is cut off may end inside a character.
        if let Some(text) = (1..4).find_map(|cut| text::decode(&bytes[..bytes.len().saturating_sub(cut)]).ok()) {
            warnings.add("the file ends inside a character, so it may be cut off");
            return Ok(text);
        }
        warnings.add("the file is not Unicode, so its words are read as Windows-1252");
        text::windows_1252(bytes).map(Cow::from).ok_or_else(|| Unreadable::NoHistory(error.to_string()))
    })
}
