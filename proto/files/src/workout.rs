//! Workout files, read into one model and written from it.
//!
//! A target never changes without a word. What cannot be carried over is an error that names its place, or a warning
//! if the workout still does what its author meant.

mod course;
mod draft;
pub(crate) mod fit;
mod number;
mod shape;
mod zwo;

use std::fmt::Display;

use spotter_model::text::printable;
use spotter_model::words;
use spotter_model::workout::{Thresholds, Workout};

use crate::fit::container::is_fit;
use crate::text;
use crate::warnings::Warnings;

/// The largest file that [`read`] takes.
pub const MAX_BYTES: usize = 1 << 20;

words! {
    /// Each word is also the format's file extension.
    pub enum Format {
        Json = "json",
        Zwo = "zwo",
        Erg = "erg",
        Mrc = "mrc",
        Fit = "fit",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    pub workout: Workout,
    /// What was assumed or left out. Show them before the workout is run.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub bytes: Vec<u8>,
    /// What was converted or left out.
    pub warnings: Vec<String>,
}

/// Why a workout cannot be read or written, beginning with the line, element or step at fault. Safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Reads any [`Format`], told apart by content. `fallback_name` is for a file that names no workout.
pub fn read(bytes: &[u8], fallback_name: &str) -> Result<Read, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(format!("the file is over {MAX_BYTES} bytes, too large for a workout")));
    }
    if is_fit(bytes) {
        return fit::read(bytes)?.finish(fallback_name);
    }
    let (text, guessed) = match text::decode(bytes) {
        Ok(text) => (text, false),
        Err(error) => (text::windows_1252(bytes).ok_or_else(|| unknown_format(error))?.into(), true),
    };
    // DOS ends a file with Ctrl-Z.
    let text = text.trim_matches(['\u{feff}', '\0', '\x1a']).replace("\r\n", "\n").replace('\r', "\n");
    let text = unfenced(&text);
    let mut read = match text.trim_start().chars().next() {
        None => return Err(Error::new("the file is empty")),
        Some('{') => Read { workout: Workout::from_json(text).map_err(Error::new)?, warnings: vec![] },
        Some('<') => zwo::read(text)?.finish(fallback_name)?,
        _ if course::is_course(text) => course::read(text)?.finish(fallback_name)?,
        _ => return Err(unknown_format("it must begin with {, with < or with [COURSE HEADER]")),
    };
    if guessed {
        read.warnings.push("the file is not Unicode, so its words are read as Windows-1252".into());
    }
    Ok(read)
}

/// Writes `workout`. `thresholds` are used only where the format lacks the unit that a step is in.
pub fn write(workout: &Workout, format: Format, thresholds: Thresholds) -> Result<Written, Error> {
    let workout = &workout.clone().checked().map_err(Error::new)?;
    if matches!(format, Format::Zwo | Format::Erg | Format::Mrc) {
        shape::check_cues_written_out(workout)?;
    }
    let mut warnings = Warnings::default();
    let bytes = match format {
        Format::Json => (serde_json::to_string_pretty(workout).map_err(Error::new)? + "\n").into(),
        Format::Zwo => zwo::write(workout, thresholds, &mut warnings)?.into(),
        Format::Erg | Format::Mrc => course::write(workout, format, thresholds, &mut warnings)?.into(),
        Format::Fit => fit::write(workout, thresholds, &mut warnings)?,
    };
    Ok(Written { bytes, warnings: warnings.into_lines() })
}

/// Without the Markdown fence that comes along when a workout is copied from a chat. Lines keep their numbers.
fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    inside.map_or(text, |inside| inside.trim_start_matches(char::is_alphanumeric))
}

fn unknown_format(cause: impl Display) -> Error {
    Error::new(format!("the file is not a JSON, ZWO, ERG, MRC or FIT workout: {cause}"))
}

impl Error {
    fn new(problem: impl Display) -> Self {
        Self(printable(&problem.to_string()).into())
    }

    fn at(place: impl Display, problem: impl Display) -> Self {
        Self::new(format!("{place}: {problem}"))
    }
}
