//! Apple Health's `export.xml`, read as a stream: it runs to gigabytes, nearly all of it of no use here.

mod days;
mod sleep;
mod source;
mod values;
mod workout;

use std::io::BufRead;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use self::days::{Days, Record};
use self::values::Tag;
use self::workout::Workout;
use super::limits::{MAX_EXPORTED_SESSIONS, MAX_ROW_BYTES, at_most};
use crate::contents::{Contents, Unreadable};

/// Real exports have five levels. The parser keeps the name of each open element.
const MOST_DEPTH: usize = 16;

/// `input` is UTF-8 and starts at the first element. An error in reading is taken for its end.
pub(super) fn read(input: impl BufRead) -> Result<Contents, Unreadable> {
    let mut export = Export::default();
    let (mut input, mut buffer) = (input.take(0), vec![]);
    let mut reader = parser(&mut input);
    let mut depth = 0;
    let is_cut = loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(Unreadable::OverLimit(format!("it has a tag or text of over {} MiB", MAX_ROW_BYTES >> 20)));
        }
        match event {
            Ok(Event::Start(tag)) => {
                depth += 1;
                at_most(MOST_DEPTH, depth, "levels of elements")?;
                export.open(&tag)?;
            }
            Ok(Event::Empty(tag)) => {
                export.open(&tag)?;
                export.close(tag.name().into_inner())?;
            }
            Ok(Event::End(tag)) => {
                depth = depth.saturating_sub(1);
                export.close(tag.name().into_inner())?;
            }
            Ok(Event::Eof) => break export.is_inside_something(),
            Ok(_) => {}
            Err(_) if !input.fill_buf().is_ok_and(|rest| !rest.is_empty()) => break true,
            // A parser stops at its first error, so a new one takes up after the bad tag.
            Err(_) => {
                export.unreadable += 1;
                (reader, depth) = (parser(&mut input), 0);
            }
        }
    };
    export.finish(is_cut)
}

fn parser<R: BufRead>(input: R) -> Reader<R> {
    let mut reader = Reader::from_reader(input);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    reader
}

#[derive(Default)]
struct Export {
    contents: Contents,
    days: Days,
    is_in_root: bool,
    /// The one that is open, if it is of use.
    record: Option<Record>,
    workout: Option<Workout>,
    unreadable: u64,
}

impl Export {
    fn open(&mut self, tag: &BytesStart) -> Result<(), Unreadable> {
        match (tag.name().into_inner(), &mut self.record, &mut self.workout) {
            ("HealthData", ..) => self.is_in_root = true,
            // Each ends one whose end tag was lost.
            ("Record", ..) => {
                self.close("Record")?;
                self.record = Record::new(Tag(tag));
            }
            ("Workout", ..) => {
                self.close("Record")?;
                self.close("Workout")?;
                self.workout = Workout::new(Tag(tag));
                self.unreadable += u64::from(self.workout.is_none());
            }
            ("MetadataEntry", Some(record), _) => record.note(Tag(tag)),
            (name, _, Some(workout)) => workout.open(name, Tag(tag)),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) -> Result<(), Unreadable> {
        match name {
            "HealthData" => self.is_in_root = false,
            "Record" => {
                if let Some(record) = self.record.take() {
                    self.unreadable += u64::from(self.days.add(record).is_none());
                    self.days.check_size()?;
                }
            }
            "Workout" => {
                let session = self.workout.take().map(Workout::session);
                self.unreadable += u64::from(matches!(session, Some(None)));
                self.contents.sessions.extend(session.flatten());
                at_most(MAX_EXPORTED_SESSIONS, self.contents.sessions.len(), "workouts")?;
            }
            _ => self.workout.iter_mut().for_each(|workout| workout.close(name)),
        }
        Ok(())
    }

    fn is_inside_something(&self) -> bool {
        self.is_in_root || self.record.is_some() || self.workout.is_some()
    }

    /// A workout that is still open is dropped, since its totals come last.
    fn finish(self, is_cut: bool) -> Result<Contents, Unreadable> {
        let mut contents = self.contents;
        if is_cut {
            contents.warnings.push("the export is cut off, so what came later is missing; export it again".into());
        }
        if self.unreadable > 0 {
            contents.warnings.push(format!("records left out as unreadable or implausible: {}", self.unreadable));
        }
        self.days.finish(&mut contents)?;
        if !contents.sessions.is_empty() || !contents.wellness.is_empty() {
            return Ok(contents);
        }
        let nothing = "it is an Apple Health export with no workouts, sleep, resting heart rate, HRV or weight";
        Err(match contents.warnings.first() {
            Some(cause) => Unreadable::Damaged(format!("{nothing} ({cause})")),
            None => Unreadable::NoHistory(nothing.into()),
        })
    }
}
