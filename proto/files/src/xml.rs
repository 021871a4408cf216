//! Writing XML that is well formed whatever text goes in.

pub(crate) mod tree;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

pub(crate) struct Xml(Writer<Vec<u8>>);

impl Xml {
    pub fn document(root: impl FnOnce(&mut Self)) -> String {
        let mut xml = Self(Writer::new_with_indent(Vec::new(), ' ', 1));
        xml.emit(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        root(&mut xml);
        let mut bytes = xml.0.into_inner();
        bytes.push(b'\n');
        String::from_utf8(bytes).expect("only text was written")
    }

    pub fn element(&mut self, name: &str, attributes: &[(&str, &str)], children: impl FnOnce(&mut Self)) {
        self.emit(Event::Start(tag(name, attributes)));
        children(self);
        self.emit(Event::End(BytesEnd::new(name)));
    }

    pub fn empty(&mut self, name: &str, attributes: &[(&str, &str)]) {
        self.emit(Event::Empty(tag(name, attributes)));
    }

    pub fn text(&mut self, name: &str, text: &str) {
        self.element(name, &[], |xml| xml.emit(Event::Text(BytesText::new(&allowed(text)))));
    }

    /// Writes nothing for `None`.
    pub fn number(&mut self, name: &str, value: Option<f64>) {
        if let Some(value) = value {
            self.text(name, &value.to_string());
        }
    }

    fn emit(&mut self, event: Event) {
        self.0.write_event(event).expect("writing to memory cannot fail");
    }
}

fn tag<'a>(name: &'a str, attributes: &[(&str, &str)]) -> BytesStart<'a> {
    let mut tag = BytesStart::new(name);
    for (name, value) in attributes {
        tag.push_attribute((*name, allowed(value).as_str()));
    }
    tag
}

/// Characters that XML 1.0 forbids, even escaped, become spaces.
fn allowed(text: &str) -> String {
    let forbidden = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    text.replace(forbidden, " ")
}
