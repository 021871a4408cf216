//! Numbers the seconds of a recording, and turns them into journal entries.

use serde::{Deserialize, Serialize};
use spotter_model::gym::Ending;
use spotter_model::recording::{Header, Lap, MAX_SAMPLES, Sample};

use crate::time::{Moment, secs};

/// One fact for the journal. A recording is its entries replayed in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// Always first. A later one replaces it.
    Header(Box<Header>),
    Lap(Lap),
    Sample(Sample),
    Ended(Ending),
}

#[derive(Debug)]
pub struct Recorder {
    header: Header,
    header_due: bool,
    /// Written only with its first sample, so that no lap is empty.
    lap_due: Option<Lap>,
    next_sample_at: Option<Moment>,
    samples: u32,
    timer_s: u32,
    kept: bool,
    /// Emptied by the controller after every input.
    entries: Vec<Entry>,
}

impl Recorder {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            header_due: true,
            lap_due: None,
            next_sample_at: None,
            samples: 0,
            timer_s: 0,
            kept: true,
            entries: vec![],
        }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn amend(&mut self, change: impl FnOnce(&mut Header)) {
        change(&mut self.header);
        self.header_due = true;
    }

    /// Time is still counted, but nothing reaches the journal.
    pub fn discard(&mut self) {
        self.kept = false;
    }

    pub fn begin(&mut self, now: Moment) {
        self.next_sample_at.get_or_insert(now + secs(1));
    }

    pub fn next_sample_at(&self) -> Option<Moment> {
        self.next_sample_at
    }

    pub fn is_sample_due(&self, now: Moment) -> bool {
        self.next_sample_at.is_some_and(|at| now >= at) && !self.is_full()
    }

    pub fn is_full(&self) -> bool {
        self.samples as usize >= MAX_SAMPLES
    }

    pub fn start_lap(&mut self, lap: impl FnOnce(u32) -> Lap) {
        self.lap_due = Some(lap(self.samples));
    }

    pub fn add(&mut self, sample: Sample) {
        self.write_header();
        self.entries.extend(self.lap_due.take().map(Entry::Lap));
        self.next_sample_at = self.next_sample_at.map(|at| at + secs(1));
        self.samples += 1;
        self.timer_s += u32::from(!sample.paused);
        self.entries.push(Entry::Sample(sample));
    }

    /// Seconds recorded, without pauses.
    pub fn timer_s(&self) -> u32 {
        self.timer_s
    }

    /// Whether there is a recording: one without a sample leaves no trace.
    pub fn finish(&mut self, ending: Ending) -> bool {
        if self.samples > 0 {
            self.write_header();
            self.entries.push(Entry::Ended(ending));
        }
        self.samples > 0 && self.kept
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        Some(std::mem::take(&mut self.entries)).filter(|_| self.kept).unwrap_or_default()
    }

    fn write_header(&mut self) {
        if std::mem::take(&mut self.header_due) {
            self.entries.push(Entry::Header(Box::new(self.header.clone())));
        }
    }
}
