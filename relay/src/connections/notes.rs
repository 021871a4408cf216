//! What a connection's syncs have brought, and what went wrong on the way.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_link::Digest;
use spotter_model::text::printable;
use spotter_model::words;
use spotter_provider::history::{Problem, ProblemKind};

/// The one that has gone unseen the longest gives way.
const MOST_NOTES: usize = 12;
/// Beyond this many of one note, a row that is read again may be counted again.
const MOST_REMEMBERED: usize = 200;
const MOST_CHARS: usize = 300;
const KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Tally {
    /// New activities.
    pub added: u32,
    /// Another view of an activity that was there.
    pub merged: u32,
    pub files: u32,
    pub wellness_days: u32,
    /// Edits and workouts that went to the provider.
    pub written: u32,
}

words! {
    pub enum NoteKind {
        Stub = "stub",
        BadRow = "bad_row",
        Endpoint = "endpoint",
        File = "file",
        Write = "write",
    }
}

/// One thing that went wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Mishap {
    pub kind: NoteKind,
    pub what: String,
    pub why: String,
}

/// Mishaps of one kind and cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub why: String,
    pub count: u32,
    pub latest: String,
    pub last_at: Timestamp,
    seen: Vec<u32>,
}

/// The most recent last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes(pub Vec<Note>);

impl Tally {
    pub fn plus(self, other: Self) -> Self {
        self.with(other, u32::saturating_add)
    }

    pub fn since(self, earlier: Self) -> Self {
        self.with(earlier, u32::saturating_sub)
    }

    fn with(self, other: Self, join: fn(u32, u32) -> u32) -> Self {
        Self {
            added: join(self.added, other.added),
            merged: join(self.merged, other.merged),
            files: join(self.files, other.files),
            wellness_days: join(self.wellness_days, other.wellness_days),
            written: join(self.written, other.written),
        }
    }
}

impl Mishap {
    pub fn new(kind: NoteKind, what: impl ToString, why: impl ToString) -> Self {
        let short = |text: String| printable(&text).chars().take(MOST_CHARS).collect();
        Self { kind, what: short(what.to_string()), why: short(why.to_string()) }
    }
}

impl From<Problem> for Mishap {
    fn from(Problem { kind, what, why, .. }: Problem) -> Self {
        let kind = match kind {
            ProblemKind::Stub => NoteKind::Stub,
            ProblemKind::BadRow => NoteKind::BadRow,
            ProblemKind::Endpoint => NoteKind::Endpoint,
        };
        Self::new(kind, what, why)
    }
}

impl Notes {
    /// The same thing is counted once, however often it is read.
    pub fn add(&mut self, Mishap { kind, what, why }: Mishap, now: Timestamp) {
        let mark = Digest::of(what.as_bytes()).as_bytes().first_chunk().copied().map_or(0, u32::from_be_bytes);
        let mut note = match self.0.iter().position(|note| note.kind == kind && note.why == why) {
            Some(at) => Note { latest: what, last_at: now, ..self.0.remove(at) },
            None => Note { kind, why, count: 0, latest: what, last_at: now, seen: vec![] },
        };
        if !note.seen.contains(&mark) {
            note.count = note.count.saturating_add(1);
            // The first are of the most recent days, which are the ones that are read again.
            note.seen.extend((note.seen.len() < MOST_REMEMBERED).then_some(mark));
        }
        self.0.push(note);
        self.0.drain(..self.0.len().saturating_sub(MOST_NOTES));
    }

    pub fn forget_old(&mut self, now: Timestamp) {
        self.0.retain(|note| now.duration_since(note.last_at) < KEPT);
    }
}
