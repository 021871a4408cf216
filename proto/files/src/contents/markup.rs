//! A recording in XML, an element at a time. Prefixes are ignored, and a document's own entities are never expanded.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use spotter_model::text::{excerpt, printable};

use super::{Unreadable, bounds};
use crate::text;
use crate::xml::tree::content_text;

/// Each `path` runs from the root to the element itself.
pub(crate) trait Visitor {
    fn open(&mut self, path: &[&str], tag: &BytesStart) -> Result<(), Unreadable>;
    fn close(&mut self, path: &[&str], content: Content) -> Result<(), Unreadable>;
}

/// What an element without children or an attribute holds, as the file spells it.
#[derive(Clone, Copy)]
pub(crate) struct Content<'a>(&'a str);

/// Visits as much as is well formed. `Some` says why that was not all.
pub(crate) fn scan(bytes: &[u8], visitor: &mut impl Visitor) -> Result<Option<String>, Unreadable> {
    let text = decode(bytes)?;
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut path: Vec<&str> = vec![];
    let (mut content_from, mut ended) = (None, false);
    loop {
        let from = reader.buffer_position() as usize;
        let event = reader.read_event();
        let to = reader.buffer_position() as usize;
        match &event {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                // The name is borrowed from the text, which outlives the event.
                let name = text.get(from + 1..from + 1 + tag.name().into_inner().len()).unwrap_or_default();
                bounds::DEPTH.push(&mut path, name.rsplit(':').next().unwrap_or(name))?;
                visitor.open(&path, tag)?;
                content_from = Some(to);
            }
            Ok(Event::Eof) | Err(_) if ended && path.is_empty() => return Ok(None),
            Ok(Event::Eof) => return Ok(Some("the XML is cut off".into())),
            Err(error) => {
                let line = text.bytes().take(from).filter(|byte| *byte == b'\n').count() + 1;
                let problem = excerpt(&error.to_string());
                return Ok(Some(format!("the XML is cut off or broken at line {line} ({})", printable(&problem))));
            }
            Ok(_) => {}
        }
        if matches!(event, Ok(Event::End(_) | Event::Empty(_))) {
            let content = content_from.take().and_then(|start| text.get(start..from)).unwrap_or_default();
            visitor.close(&path, Content(content))?;
            path.pop();
            ended = true;
        }
    }
}

/// `read` of the attribute's value.
pub(crate) fn attribute<T>(tag: &BytesStart, name: &str, read: impl FnOnce(Content) -> Option<T>) -> Option<T> {
    let mut attributes = tag.attributes();
    let mut sound = attributes.with_checks(false).map_while(Result::ok);
    read(Content(&sound.find(|found| found.key.local_name().into_inner() == name)?.value))
}

impl<'a> Content<'a> {
    pub fn text(self) -> Cow<'a, str> {
        if self.0.contains(['&', '<']) { content_text(self.0).into() } else { self.0.trim().into() }
    }

    pub fn name(self) -> Option<String> {
        bounds::name(&self.text())
    }

    /// Programs that format numbers for their user's country write a decimal comma.
    pub fn number<T: From<f64>>(self) -> Option<T> {
        let text = self.text();
        let number: f64 = text.parse().or_else(|_| text.replace(',', ".").parse()).ok()?;
        number.is_finite().then(|| number.into())
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    text::decode(bytes).or_else(|error| {
        // A cut may fall inside a character.
        let shorter = (1..4).find_map(|lost| text::decode(bytes.get(..bytes.len().checked_sub(lost)?)?).ok());
        shorter
            .or_else(|| text::windows_1252(bytes).map(Cow::from))
            .ok_or_else(|| Unreadable::Damaged(error.to_string()))
    })
}
