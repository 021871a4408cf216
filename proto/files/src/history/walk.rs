//! Tells each file's format from its content, and opens archives.

mod archive;
mod gzip;
pub mod limits;
mod plans;
mod salvage;
mod sniff;
mod source;

use std::io::{self, BufReader, Cursor, Read, Seek};
use std::ops::ControlFlow;

pub use self::archive::open_zip;
use self::limits::{Budget, MAX_NESTING, MAX_PROLOG_BYTES};
use self::sniff::Format;
use self::source::{Fault, Source};
use super::{Found, Item, Recorded, apple_health, garmin_export};
use crate::contents::{Contents, MAX_WARNINGS, Options, Unreadable};
use crate::table;

const ACCEPTED: &str = "FIT, TCX, GPX, CSV, an agent's recording, an export from Apple Health, Garmin or Strava, \
                        or a zip or gzip of those";
const CUT_OFF: &str = "the packed file is cut off, so its end may be missing; download or copy it again";
/// Enough to tell any format, but for XML with a long prolog.
const HEAD_BYTES: u64 = 32 << 10;

/// Hands `visit` every file in `input`, until it breaks. A bad file costs only itself.
///
/// A recording whose packing is cut off is followed by an [`Item::Listing`] of the same path that holds only a
/// warning, since the recording itself may not show the cut.
pub fn walk(
    name: &str,
    mut input: impl Read + Seek,
    options: Options,
    visit: &mut dyn FnMut(Found) -> ControlFlow<()>,
) {
    let budget = Budget::default();
    let mut walker = Walker { options, budget: &budget, visit, told: false };
    let place = Place { path: name.into(), depth: 0, in_archive: false };
    let opened = budget.packed(&mut input).and_then(|mut input| {
        let mut magic = vec![];
        input.by_ref().take(4).read_to_end(&mut magic)?;
        input.rewind()?;
        Ok((sniff::is_zip(&magic), BufReader::new(input)))
    });
    let flow = match opened {
        Ok((true, mut input)) => walker.archive(&place, &mut input),
        Ok((false, mut input)) => walker.file(&place, &mut input),
        Err(error) => walker.fail(&place, Fault::from(&error).into()),
    };
    if flow.is_continue() && !walker.told {
        let _ = walker.no_history(&place, "a zip archive with no activities or health data in it");
    }
}

struct Walker<'a> {
    options: Options,
    budget: &'a Budget,
    visit: &'a mut dyn FnMut(Found) -> ControlFlow<()>,
    /// Whether anything was found that is not ignored.
    told: bool,
}

struct Place {
    path: String,
    /// The number of zips and gzips around it.
    depth: usize,
    in_archive: bool,
}

impl Place {
    /// The name never says how to read a file, only that its loss should not be passed over.
    fn is_named_as_activity(&self) -> bool {
        let name = self.path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let has_ending = [".fit", ".tcx", ".gpx"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end));
        self.in_archive && has_ending && !name.starts_with("._")
    }
}

fn misnamed() -> Unreadable {
    Unreadable::Damaged("it is named as an activity, and holds none; copy it again".into())
}

impl Walker<'_> {
    fn file(&mut self, place: &Place, input: &mut dyn Read) -> ControlFlow<()> {
        if place.depth > MAX_NESTING {
            let problem = format!("it is packed more than {MAX_NESTING} times over; unpack it first");
            return self.fail(place, Unreadable::OverLimit(problem));
        }
        let mut source = Source::new(input, self.budget, place.depth > 0);
        let mut bytes = vec![];
        source.fill(&mut bytes, HEAD_BYTES);
        if sniff::format(&bytes) == Format::Prolog {
            source.fill(&mut bytes, MAX_PROLOG_BYTES);
        }
        match sniff::format(&bytes) {
            Format::Gzip => {
                let inside = Place { path: place.path.clone(), depth: place.depth + 1, ..*place };
                self.file(&inside, &mut gzip::Members::new(BufReader::new(Cursor::new(bytes).chain(source))))
            }
            Format::Zip => self.spilled(place, &bytes, &mut source),
            Format::Recorded(format) => match source.whole(bytes) {
                Ok(bytes) => self.recording(place, format, bytes, source.is_cut()),
                Err(problem) => self.fail(place, problem),
            },
            Format::Text => {
                let contents = source
                    .whole(bytes)
                    .and_then(|bytes| table::read(whole_lines(&bytes, source.is_cut()), self.options));
                self.listing(place, contents, &source)
            }
            Format::AppleHealth => {
                let contents = read_apple_health(bytes, &mut source);
                self.listing(place, contents, &source)
            }
            Format::GarminExport => {
                let contents = source.whole(bytes).and_then(|bytes| garmin_export::read(&sniff::legible(&bytes)));
                self.listing(place, contents, &source)
            }
            Format::Prolog => self.other(place, "XML with no element near its start", &source),
            Format::Other(what) => self.other(place, &what, &source),
        }
    }

    /// A zip is read from its end, so one that is packed itself goes to a file with no name first.
    fn spilled(&mut self, place: &Place, head: &[u8], source: &mut Source) -> ControlFlow<()> {
        let spill = tempfile::tempfile().and_then(|mut file| {
            match io::copy(&mut head.chain(&mut *source), &mut file) {
                // Its entries have checksums of their own, so what came before a fault is worth reading.
                Err(error) if source.fault().is_none() => Err(error),
                _ => Ok(file),
            }
        });
        match (spill, self.budget.spent()) {
            (_, Some(limit)) => self.fail(place, limit),
            (Ok(file), None) => self.archive(place, &mut BufReader::new(file)),
            (Err(error), None) => {
                let problem = format!("it could not be unpacked to the folder for temporary files ({error})");
                self.fail(place, Unreadable::Damaged(problem))
            }
        }
    }

    fn recording(&mut self, place: &Place, format: Recorded, bytes: Vec<u8>, is_cut: bool) -> ControlFlow<()> {
        match (plans::instead_of_activity(format, &bytes, place), is_cut) {
            (Some(_), true) => self.fail(place, Fault::Cut.into()),
            (Some(what), false) => self.no_history(place, what),
            (None, false) => self.tell(place, Item::Recording(format, bytes)),
            (None, true) => {
                self.tell(place, Item::Recording(format, bytes))?;
                self.tell(place, Item::Listing(Contents { warnings: vec![CUT_OFF.into()], ..Contents::default() }))
            }
        }
    }

    fn listing(&mut self, place: &Place, contents: Result<Contents, Unreadable>, source: &Source) -> ControlFlow<()> {
        match (contents, source.fault()) {
            (Ok(contents), None) => self.tell(place, Item::Listing(contents)),
            (Ok(mut contents), Some(Fault::Cut)) => {
                contents.warnings.insert(0, CUT_OFF.into());
                contents.warnings.truncate(MAX_WARNINGS);
                self.tell(place, Item::Listing(contents))
            }
            (_, Some(fault)) => self.fail(place, fault.into()),
            (Err(Unreadable::NoHistory(_)), None) if place.is_named_as_activity() => self.fail(place, misnamed()),
            (Err(Unreadable::NoHistory(what)), None) if place.in_archive => self.tell(place, Item::Ignored(what)),
            (Err(Unreadable::NoHistory(what)), None) => self.fail(place, unaccepted(&what)),
            (Err(problem), None) => self.fail(place, problem),
        }
    }

    fn other(&mut self, place: &Place, what: &str, source: &Source) -> ControlFlow<()> {
        match source.fault() {
            Some(fault) => self.fail(place, fault.into()),
            None if place.is_named_as_activity() => self.fail(place, misnamed()),
            None => self.no_history(place, what),
        }
    }

    fn no_history(&mut self, place: &Place, what: &str) -> ControlFlow<()> {
        if place.in_archive {
            return self.tell(place, Item::Ignored(what.into()));
        }
        self.fail(place, unaccepted(&format!("it is {what}")))
    }

    /// Once the budget is spent, that is the cause of whatever failed, and the walk ends.
    fn fail(&mut self, place: &Place, problem: Unreadable) -> ControlFlow<()> {
        let Some(limit) = self.budget.spent() else { return self.tell(place, Item::Failed(problem)) };
        self.tell(place, Item::Failed(limit))?;
        ControlFlow::Break(())
    }

    fn tell(&mut self, place: &Place, item: Item) -> ControlFlow<()> {
        self.told |= !matches!(item, Item::Ignored(_));
        (self.visit)(Found { path: place.path.clone(), item })
    }
}

fn unaccepted(cause: &str) -> Unreadable {
    Unreadable::NoHistory(format!("{}. What can be imported is {ACCEPTED}", cause.trim_end_matches('.')))
}

fn read_apple_health(mut head: Vec<u8>, source: &mut Source) -> Result<Contents, Unreadable> {
    // Only an editor saves it as UTF-16, and an editor holds it whole too.
    if sniff::is_utf16(&head) {
        head = sniff::legible(&source.whole(head)?).into_owned().into_bytes();
    }
    let elements = head.get(sniff::root(&head).unwrap_or(0)..).unwrap_or_default();
    apple_health::read(BufReader::with_capacity(64 << 10, elements.chain(source)))
}

/// Half a row could pass for a whole one with a smaller number at its end.
fn whole_lines(text: &[u8], is_cut: bool) -> &[u8] {
    if !is_cut {
        return text;
    }
    let end = text.iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
    // In big-endian UTF-16 the first half of the line feed is before `end`.
    &text[..if sniff::is_utf16(text) { end & !1 } else { end }]
}
