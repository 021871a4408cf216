//! A zip archive, read by its directory.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use spotter_model::text::printable;
use zip::CompressionMethod::{Deflated, Stored};
use zip::ZipArchive;
use zip::result::ZipError;

use super::limits::MAX_ENTRIES;
use super::source::Fault;
use super::{Place, Walker, sniff};
use crate::contents::Unreadable;

/// Of an entry's name as it is reported.
const MOST_NAME_BYTES: usize = 512;
/// The end record, the longest comment, and the locator of a zip64 end record.
const TAIL_BYTES: u64 = 22 + 0xffff + 20;
const OTHER_METHOD: &str = "it is packed by a method other than deflate; unpack the zip and import the files";

pub trait Seekable: BufRead + Seek {}
impl<T: BufRead + Seek> Seekable for T {}

/// `None` unless it is a whole zip, with no more entries than [`MAX_ENTRIES`].
pub fn open_zip<R: Read + Seek>(mut input: R) -> Option<ZipArchive<R>> {
    let mut magic = [0; 4];
    input.rewind().and_then(|()| input.read_exact(&mut magic)).ok()?;
    let fits = sniff::is_zip(&magic) && zip64_entries(&mut io::BufReader::new(&mut input)).ok()? <= MAX_ENTRIES;
    fits.then(|| ZipArchive::new(input).ok())?.filter(|archive| archive.offset() == 0)
}

impl Walker<'_> {
    pub(super) fn archive(&mut self, place: &Place, input: &mut dyn Seekable) -> ControlFlow<()> {
        // The library loads the whole directory, so a huge one is refused first.
        if let Err(limit) = self.budget.has_room_for(zip64_entries(input).unwrap_or(0)) {
            return self.fail(place, limit);
        }
        // A directory that starts elsewhere is that of an inner zip, and ours is lost.
        let directory = ZipArchive::new(&mut *input).ok().filter(|archive| archive.offset() == 0);
        let Some((start, shown)) = directory.map(|archive| (archive.central_directory_start(), archive.len())) else {
            self.salvage(place, input)?;
            let problem = "the zip archive is cut off or damaged (its list of files is missing), so only the files \
                           before that point were read; download or copy it again";
            return self.fail(place, Unreadable::Damaged(problem.into()));
        };
        // The library shows one entry of each name, and believes a count that some programs let wrap at 65,536.
        if lists_more_than(shown, start, input).unwrap_or(false) {
            return self.salvage(place, input);
        }
        let mut archive = match ZipArchive::new(input) {
            Ok(archive) => archive,
            Err(error) => return self.fail(place, unreadable(error)),
        };
        if let Some(what) = archive.file_names_raw().find_map(sniff::document) {
            return self.no_history(place, what);
        }
        if let Err(limit) = self.budget.enter(archive.len() as u64) {
            return self.fail(place, limit);
        }
        let names: Vec<Vec<u8>> = archive.file_names_raw().map(Vec::from).collect();
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !is_folder(name)) {
            let place = place.entry(name);
            match archive.by_index(index) {
                Ok(entry) if !matches!(entry.compression(), Stored | Deflated) => {
                    self.fail(&place, Unreadable::NoHistory(OTHER_METHOD.into()))?;
                }
                Ok(mut entry) => self.file(&place, &mut entry)?,
                Err(error) => self.fail(&place, unreadable(error))?,
            }
        }
        ControlFlow::Continue(())
    }
}

impl Place {
    /// The name is only ever shown, so its encoding does not matter.
    pub(super) fn entry(&self, name: &[u8]) -> Self {
        let name = String::from_utf8_lossy(name.get(..MOST_NAME_BYTES).unwrap_or(name)).replace('\\', "/");
        Self { path: format!("{}/{}", self.path, printable(&name)), depth: self.depth + 1, in_archive: true }
    }
}

pub fn is_folder(name: &[u8]) -> bool {
    matches!(name.last(), Some(b'/' | b'\\'))
}

pub fn unreadable(error: ZipError) -> Unreadable {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword => {
            Unreadable::NoHistory("it is encrypted; unpack the zip with its password and import the files".into())
        }
        ZipError::CompressionMethodNotSupported(_) => Unreadable::NoHistory(OTHER_METHOD.into()),
        ZipError::Io(error) => Fault::from(&error).into(),
        error => Fault::Damaged(error.to_string()).into(),
    }
}

/// The most entries that a zip64 end record claims. Without one there are at most 65,535.
fn zip64_entries(input: &mut dyn Seekable) -> io::Result<u64> {
    let length = input.seek(SeekFrom::End(0))?;
    input.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
    let mut tail = vec![];
    input.take(TAIL_BYTES).read_to_end(&mut tail)?;
    let number = |bytes: &[u8], at: usize| bytes[at..].first_chunk().copied().map_or(0, u64::from_le_bytes);
    let mut most = 0;
    for locator in tail.windows(16).filter(|window| window.starts_with(b"PK\x06\x07")) {
        let mut record = [0; 40];
        let read = input.seek(SeekFrom::Start(number(locator, 8))).and_then(|_| input.read_exact(&mut record));
        if read.is_ok() && record.starts_with(b"PK\x06\x06") {
            most = most.max(number(&record, 24)).max(number(&record, 32));
        }
    }
    Ok(most)
}

/// Steps over that many records of the directory at `start`, and looks for another.
fn lists_more_than(count: usize, start: u64, input: &mut dyn Seekable) -> io::Result<bool> {
    input.seek(SeekFrom::Start(start))?;
    let mut record = [0; 46];
    for _ in 0..count {
        input.read_exact(&mut record)?;
        // Of its name, extra fields and comment.
        let lengths = [28, 30, 32].map(|at| i64::from(u16::from_le_bytes([record[at], record[at + 1]])));
        input.seek_relative(lengths.iter().sum())?;
    }
    input.read_exact(&mut record[..4])?;
    Ok(record.starts_with(b"PK\x01\x02"))
}
