//! Text files as editors save them.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not UTF-8 or UTF-16 text (see line {line}); save it as UTF-8")]
pub struct NotText {
    line: usize,
}

/// UTF-8 or UTF-16, with or without a byte order mark. Other encodings cannot be told apart, so none is guessed.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=0x7f, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=0x7f, ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map(Cow::from).map_err(|error| stopped_after(&rest[..error.valid_up_to()]))
        }
    }
}

/// What older Windows programs write in the West. `None` for bytes that are plainly something else.
pub(crate) fn windows_1252(bytes: &[u8]) -> Option<String> {
    // Where it differs from Latin-1, from 0x80 on.
    const UPPER: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";
    let character = |byte: &u8| match byte {
        0 => None,
        0x80..=0x9f => UPPER.chars().nth(usize::from(byte - 0x80)),
        _ => Some(char::from(*byte)),
    };
    bytes.iter().map(character).collect()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, NotText> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| stopped_after(text.as_bytes()))?);
    }
    if odd_byte.is_empty() { Ok(text.into()) } else { Err(stopped_after(text.as_bytes())) }
}

fn stopped_after(good: &[u8]) -> NotText {
    NotText { line: good.split(|byte| *byte == b'\n').count() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unicode_form_reads_the_same() {
        let text = "{\"name\": \"Côte 坂\"}";
        for marked in [text.to_owned(), format!("\u{feff}{text}")] {
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [marked.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).unwrap(), text);
            }
        }
    }

    #[test]
    fn another_encoding_is_refused_with_its_line() {
        assert_eq!(decode(b"a\nC\xf4te"), Err(NotText { line: 2 }));
    }
}
