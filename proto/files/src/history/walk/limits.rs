//! How much one input may cost. Bytes are counted as they come; sizes in headers are not believed.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

use crate::contents::Unreadable;

/// Of a file that is held in memory: any but an archive or Apple's XML. A day of TCX at 1 Hz is about 60 MiB.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// Of all that is unpacked from one input, at every level. Real exports reach a tenth of it.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 30;
/// Of the bytes unpacked so far to the packed bytes read so far. XML reaches about 40, a bomb 1,000 or more.
pub const MAX_RATIO: u64 = 200;
/// What may be unpacked on top of [`MAX_RATIO`], since a small file can be very repetitive.
pub const RATIO_FREE_BYTES: u64 = 32 << 20;
/// In all the archives of one input. A Garmin export of many years has 100,000.
pub const MAX_ENTRIES: u64 = 1_000_000;
/// Of zips and gzips around a file. Account exports have two.
pub const MAX_NESTING: usize = 6;
/// Of what comes before an XML file's root element. Apple's DTD is under 10 KiB.
pub const MAX_PROLOG_BYTES: u64 = 1 << 20;
/// Of one tag in Apple's XML, or one row of Garmin's JSON.
pub const MAX_ROW_BYTES: u64 = 4 << 20;
/// In one file of Apple's or Garmin's.
pub const MAX_EXPORTED_SESSIONS: usize = 50_000;
/// In one such file, counting a day once for each source.
pub const MAX_EXPORTED_DAYS: usize = 50_000;
/// Of the stretches of sleep and the HRV readings in Apple's XML, which are kept until its end. A year has 20,000.
pub const MAX_NIGHT_RECORDS: usize = 1_000_000;

/// Refuses a health export that holds more than `most` of something.
pub(in crate::history) fn at_most(most: usize, count: usize, what: &str) -> Result<(), Unreadable> {
    if count > most { Err(Unreadable::OverLimit(format!("the export has over {most} {what}"))) } else { Ok(()) }
}

#[derive(Default)]
pub(super) struct Budget {
    length: Cell<u64>,
    read: Cell<u64>,
    unpacked: Cell<u64>,
    entries: Cell<u64>,
    /// The limit that was passed.
    spent: Cell<Option<Limit>>,
}

#[derive(Clone, Copy)]
enum Limit {
    Unpacked,
    Ratio,
    Entries,
}

/// The input itself, whose bytes earn the right to unpack more.
pub(super) struct Packed<'a, R>(R, &'a Budget);

impl Budget {
    pub fn packed<R: Seek>(&self, mut input: R) -> io::Result<Packed<'_, R>> {
        self.length.set(input.seek(SeekFrom::End(0))?);
        input.rewind()?;
        Ok(Packed(input, self))
    }

    pub fn unpack(&self, count: usize) -> io::Result<usize> {
        let unpacked = add(&self.unpacked, count as u64);
        // Entries that overlap read the same bytes again, which earns nothing more.
        let packed = self.read.get().min(self.length.get());
        if unpacked > MAX_UNPACKED_BYTES {
            self.spent.set(Some(Limit::Unpacked));
        } else if unpacked.saturating_sub(RATIO_FREE_BYTES) > packed.saturating_mul(MAX_RATIO) {
            self.spent.set(Some(Limit::Ratio));
        }
        self.spent().map_or(Ok(count), |limit| Err(io::Error::other(limit)))
    }

    pub fn enter(&self, entries: u64) -> Result<(), Unreadable> {
        self.has_room_for(entries)?;
        add(&self.entries, entries);
        Ok(())
    }

    pub fn has_room_for(&self, entries: u64) -> Result<(), Unreadable> {
        if self.entries.get().saturating_add(entries) > MAX_ENTRIES {
            self.spent.set(Some(Limit::Entries));
        }
        self.spent().map_or(Ok(()), Err)
    }

    pub fn spent(&self) -> Option<Unreadable> {
        let limit = match self.spent.get()? {
            Limit::Unpacked => format!("unpacks to over {} GiB", MAX_UNPACKED_BYTES >> 30),
            Limit::Ratio => format!("unpacks to over {MAX_RATIO} times its size"),
            Limit::Entries => format!("has over {MAX_ENTRIES} entries"),
        };
        Some(Unreadable::OverLimit(format!(
            "the archive {limit}, so the rest of it was not read; unpack it and import the files that you need"
        )))
    }
}

fn add(total: &Cell<u64>, count: u64) -> u64 {
    total.set(total.get().saturating_add(count));
    total.get()
}

impl<R: Read> Read for Packed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        add(&self.1.read, count as u64);
        Ok(count)
    }
}

impl<R: Seek> Seek for Packed<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_is_bounded_however_large_the_input() {
        let budget = Budget { length: u64::MAX.into(), read: u64::MAX.into(), ..Budget::default() };
        assert!((0..MAX_UNPACKED_BYTES >> 30).all(|_| budget.unpack(1 << 30).is_ok()));
        assert!(budget.unpack(1).unwrap_err().to_string().contains("over 64 GiB"));
    }

    #[test]
    fn entries_add_up_over_archives() {
        let budget = Budget::default();
        assert_eq!((budget.enter(MAX_ENTRIES - 1), budget.enter(1)), (Ok(()), Ok(())));
        assert!(matches!(budget.enter(1), Err(Unreadable::OverLimit(_))));
    }
}
