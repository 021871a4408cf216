//! The messages of a FIT file and of those chained to it, as far as they can be read.

use std::convert::Infallible;

use embedded_io::{ErrorType, Read};
use rustyfit::proto::{Message, MessageDefinition};
use rustyfit::{Decoder, DecoderError, DecoderEvent, StreamingIterator};

use crate::contents::Unreadable;
use crate::fit::container::{checksum, is_fit};

/// Stands in for each file's header, whose length may be wrong: the decoder then reads until the bytes run out.
const ENDLESS: &[u8] = b"\x0c\x20\0\0\xff\xff\xff\xff.FIT";
/// Empty fields take time to decode and no room in the file, so only a few are let through.
const MOST_EMPTY_FIELDS: usize = 8;

/// `Some` says what is wrong with the file.
pub fn messages(
    mut bytes: &[u8],
    mut visit: impl FnMut(&Message) -> Result<(), Unreadable>,
) -> Result<Option<String>, Unreadable> {
    if !is_fit(bytes) {
        return Err(Unreadable::Damaged("the file does not begin with a FIT header".into()));
    }
    // The library's check refuses a sound file whose header has a checksum of 0. Packed fields are unpacked by
    // those who want them, which is much quicker.
    let mut decoder = Decoder::builder().checksum(false).expand_components(false).build();
    let mut damage = None;
    while is_fit(bytes) {
        let (data, rest, fault) = split(bytes);
        let mut stream = decoder.stream(Joined(ENDLESS, data));
        let broken = loop {
            match stream.next() {
                Some(Ok(DecoderEvent::Message(message))) => visit(message)?,
                Some(Ok(DecoderEvent::MessageDefinition(definition))) if is_hollow(definition) => break true,
                Some(Ok(_)) => {}
                None | Some(Err(DecoderError::UnexpectedEof)) => break false,
                Some(Err(_)) => break true,
            }
        };
        damage = damage.or(broken.then_some("the FIT file is damaged part of the way through")).or(fault);
        bytes = rest;
    }
    // Anything else after the last file is padding, unless it is the start of one more.
    let begun = matches!(bytes, [12 | 14, ..]) && bytes.len() < ENDLESS.len();
    Ok(damage.or(begun.then_some(CUT_OFF)).map(Into::into))
}

const CUT_OFF: &str = "the FIT file is cut off";

/// The first file's messages, what follows that file, and what is wrong with it.
fn split(bytes: &[u8]) -> (&[u8], &[u8], Option<&'static str>) {
    let [header, _, _, _, a, b, c, d, ..] = *bytes else { return (&[], &[], Some(CUT_OFF)) };
    let (header, length) = (usize::from(header), u32::from_le_bytes([a, b, c, d]) as usize);
    let body = bytes.get(header..).unwrap_or_default();
    let Some((sealed, rest)) = body.split_at_checked(length.saturating_add(2)) else {
        return (body.get(..length).unwrap_or(body), &[], Some(CUT_OFF));
    };
    let data = &sealed[..length];
    // A device fills in the length when it closes the file.
    if length == 0 && !rest.is_empty() && !is_fit(rest) {
        (body, &[], Some("the FIT file was never closed by its device"))
    } else if checksum(&bytes[..header + sealed.len()]) == 0 || checksum(sealed) == 0 {
        (data, rest, None)
    } else {
        (data, rest, Some("the FIT file's checksum is wrong, so some values may be too"))
    }
}

fn is_hollow(definition: &MessageDefinition) -> bool {
    let native = definition.field_definitions.iter().map(|field| field.size);
    let sizes = native.chain(definition.developer_field_definitions.iter().map(|field| field.size));
    sizes.filter(|size| *size == 0).count() > MOST_EMPTY_FIELDS
}

struct Joined<'a>(&'a [u8], &'a [u8]);

impl ErrorType for Joined<'_> {
    type Error = Infallible;
}

impl Read for Joined<'_> {
    #[inline]
    fn read(&mut self, into: &mut [u8]) -> Result<usize, Infallible> {
        if self.0.is_empty() { self.1.read(into) } else { self.0.read(into) }
    }
}
