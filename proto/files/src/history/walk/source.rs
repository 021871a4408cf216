//! One file's bytes as they are unpacked, and why they ended.

use std::io::{self, ErrorKind, Read};

use super::limits::{Budget, MAX_FILE_BYTES};
use crate::contents::Unreadable;

/// Remembers its first error and repeats it, so a parser may take any error for the end.
pub struct Source<'a> {
    input: &'a mut dyn Read,
    budget: &'a Budget,
    is_unpacked: bool,
    fault: Option<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// What came before is sound.
    Cut,
    /// What came before cannot be trusted.
    Damaged(String),
}

impl<'a> Source<'a> {
    pub fn new(input: &'a mut dyn Read, budget: &'a Budget, is_unpacked: bool) -> Self {
        Self { input, budget, is_unpacked, fault: None }
    }

    /// Reads on until `bytes` has that length, or there is no more.
    pub fn fill(&mut self, bytes: &mut Vec<u8>, length: u64) {
        if let Err(error) = self.take(length.saturating_sub(bytes.len() as u64)).read_to_end(bytes) {
            self.fault.get_or_insert(Fault::from(&error));
        }
    }

    /// `head` and all that follows it, up to a cut.
    pub fn whole(&mut self, mut head: Vec<u8>) -> Result<Vec<u8>, Unreadable> {
        self.fill(&mut head, MAX_FILE_BYTES + 1);
        match self.fault() {
            Some(fault @ Fault::Damaged(_)) => Err(fault.into()),
            _ if head.len() as u64 > MAX_FILE_BYTES => {
                Err(Unreadable::OverLimit(format!("it is over {} MiB, the limit for one file", MAX_FILE_BYTES >> 20)))
            }
            _ => Ok(head),
        }
    }

    pub fn fault(&self) -> Option<Fault> {
        self.fault.clone()
    }

    pub fn is_cut(&self) -> bool {
        self.fault == Some(Fault::Cut)
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.fault {
            Some(Fault::Cut) => return Err(ErrorKind::UnexpectedEof.into()),
            Some(Fault::Damaged(cause)) => return Err(io::Error::other(cause.clone())),
            None => {}
        }
        let read = self.input.read(buffer);
        let read = if self.is_unpacked { read.and_then(|count| self.budget.unpack(count)) } else { read };
        read.inspect_err(|error| self.fault = (error.kind() != ErrorKind::Interrupted).then(|| error.into()))
    }
}

impl From<&io::Error> for Fault {
    fn from(error: &io::Error) -> Self {
        if error.kind() == ErrorKind::UnexpectedEof { Self::Cut } else { Self::Damaged(error.to_string()) }
    }
}

impl From<Fault> for Unreadable {
    fn from(fault: Fault) -> Self {
        Self::Damaged(match fault {
            Fault::Cut => "it is cut off before anything that can be used; download or copy it again".into(),
            Fault::Damaged(cause) => format!("it is damaged or cannot be read ({cause}); download or copy it again"),
        })
    }
}
