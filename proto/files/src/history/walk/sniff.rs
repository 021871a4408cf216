//! A file's format, from its first bytes.

use std::borrow::Cow;

use spotter_model::text::excerpt;

use crate::fit::container::is_fit;
use crate::history::{Recorded, garmin_export};
use crate::text;

const SPREADSHEET: &str = "a spreadsheet; save it as CSV";
const OTHER_ARCHIVE: &str = "an archive that is neither zip nor gzip; unpack it first";
const WORKOUT: &str = "a workout to do, not one that was done; the Workouts page imports those";

/// Where to look, what is there, and what that makes the file.
const SIGNATURES: &[(usize, &[u8], &str)] = &[
    (0, b"\xff\xd8\xff", "a picture"),
    (0, b"\x89PNG", "a picture"),
    (0, b"GIF8", "a picture"),
    (4, b"ftyp", "a picture or a video"),
    (0, b"%PDF", "a PDF document"),
    (0, b"\x00\x05\x16\x07", "what macOS notes about another file"),
    (0, b"\xd0\xcf\x11\xe0", "an old or encrypted Office document; save a spreadsheet as CSV"),
    (0, b"SQLite format 3\0", "a database"),
    (0, b"7z\xbc\xaf", OTHER_ARCHIVE),
    (0, b"Rar!\x1a", OTHER_ARCHIVE),
    (0, b"\xfd7zXZ", OTHER_ARCHIVE),
    (0, b"\x28\xb5\x2f\xfd", OTHER_ARCHIVE),
    (4, b"1AY&SY", OTHER_ARCHIVE),
    (257, b"ustar\0", OTHER_ARCHIVE),
    (257, b"ustar  \0", OTHER_ARCHIVE),
];

#[derive(Debug, PartialEq, Eq)]
pub enum Format {
    Gzip,
    Zip,
    Recorded(Recorded),
    AppleHealth,
    GarminExport,
    /// Perhaps a table.
    Text,
    /// XML whose root element is yet to come.
    Prolog,
    /// What it is, to follow "it is".
    Other(Cow<'static, str>),
}

pub fn format(head: &[u8]) -> Format {
    if is_fit(head) {
        return Format::Recorded(Recorded::Fit);
    }
    if is_zip(head) {
        return Format::Zip;
    }
    if head.starts_with(b"\x1f\x8b") {
        return Format::Gzip;
    }
    let is_there = |at: usize, signature| head.get(at..).is_some_and(|rest| rest.starts_with(signature));
    if let Some((.., what)) = SIGNATURES.iter().find(|(at, signature, _)| is_there(*at, signature)) {
        return other(what);
    }
    let text = legible(head);
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let is_binary = |c: char| c < ' ' && !c.is_whitespace() && c != '\x1a';
    match text.chars().next() {
        None if head.len() > 1024 => Format::Prolog,
        None => other("an empty file"),
        Some('<') => xml(text),
        _ if text.starts_with("[COURSE HEADER]") => other(WORKOUT),
        _ if is_json(text) => json(text),
        _ if text.chars().take(256).any(is_binary) => other("binary data of an unknown kind"),
        _ => Format::Text,
    }
}

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

pub fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, ..] | [0, 1..=0x7f, ..])
}

/// What a zip is that has an entry of this name, if it is a document and no archive.
pub fn document(entry: &[u8]) -> Option<&'static str> {
    match entry {
        b"xl/workbook.xml" | b"xl/workbook.bin" => Some(SPREADSHEET),
        b"META-INF/manifest.xml" | b"Index/Document.iwa" => Some("an office document; save a spreadsheet as CSV"),
        b"word/document.xml" | b"ppt/presentation.xml" => Some("an office document"),
        _ => None,
    }
}

/// Good enough to search, though it may end inside a character or be in an old encoding.
pub fn legible(bytes: &[u8]) -> Cow<'_, str> {
    let shortened = (0..4).filter_map(|less| bytes.get(..bytes.len().checked_sub(less)?));
    shortened.map(text::decode).find_map(Result::ok).unwrap_or_else(|| String::from_utf8_lossy(bytes))
}

/// Where the first element starts. A DTD is passed over without being parsed, since Apple has shipped broken ones.
pub fn root(xml: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += xml.get(at..)?.iter().position(|byte| *byte == b'<')?;
        at += match &xml[at..] {
            [_, b'!', b'-', b'-', rest @ ..] => 4 + rest.windows(3).position(|end| end == b"-->")?,
            [_, b'!' | b'?', ..] => 1,
            _ => return Some(at),
        };
    }
}

fn xml(text: &str) -> Format {
    let tag = root(text.as_bytes()).and_then(|at| text.get(at + 1..));
    let Some((name, _)) = tag.and_then(|tag| tag.split_once(|c: char| c.is_whitespace() || c == '>' || c == '/'))
    else {
        return Format::Prolog;
    };
    match name.rsplit(':').next().unwrap_or(name).to_ascii_lowercase().as_str() {
        "trainingcenterdatabase" => Format::Recorded(Recorded::Tcx),
        "gpx" => Format::Recorded(Recorded::Gpx),
        "healthdata" => Format::AppleHealth,
        // A piece of an export. Other programs have elements of these names too.
        "workout" | "record" if text.contains("=\"HK") || text.contains("='HK") => Format::AppleHealth,
        "clinicaldocument" => other("Apple Health's clinical copy; the history is in export.xml beside it"),
        "workout_file" => other(WORKOUT),
        "html" => other("a web page, perhaps saved in place of a download"),
        _ => Format::Other(format!("XML of another kind, with the root {:?}", excerpt(name)).into()),
    }
}

/// A table's title may begin with a bracket too.
fn is_json(text: &str) -> bool {
    let mut marks = text.chars().filter(|c| !c.is_whitespace());
    matches!((marks.next(), marks.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '[' | '"' | ']')))
}

fn json(text: &str) -> Format {
    let count = |keys: &[&str]| keys.iter().filter(|key| text.contains(&format!("\"{key}\""))).count();
    // The samples may push any of the keys out of sight, depending on the order in which they were saved.
    let (rare, common) = (count(&["utc_offset_s", "workout_id", "start_s"]), count(&["version", "sport", "ended"]));
    if text.starts_with('{') && rare >= 1 && common >= 2 {
        return Format::Recorded(Recorded::Recording);
    }
    if garmin_export::is_likely(text) {
        return Format::GarminExport;
    }
    other("JSON with no activities or health data that are known here")
}

fn other(what: &'static str) -> Format {
    Format::Other(what.into())
}
