//! Text that people wrote, made safe to quote or print.

use std::borrow::Cow;

/// The start of `text`, short enough to quote in an error.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    let mut start: String = text.chars().take(MOST).collect();
    if start.len() < text.len() {
        start.push('…');
    }
    start
}

/// `text` without control characters, which a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}

/// `4:05` or `1:04:05`.
pub fn clock(seconds: u32) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_ends_on_a_character() {
        assert_eq!(excerpt("跑步"), "跑步");
        assert_eq!(excerpt(&"跑".repeat(100)), format!("{}…", "跑".repeat(60)));
    }

    #[test]
    fn escape_sequences_are_defused() {
        assert_eq!(printable("a\u{1b}[2Jb"), "a [2Jb");
    }

    #[test]
    fn clock_shows_hours_only_when_there_are_some() {
        assert_eq!((clock(245).as_str(), clock(3845).as_str()), ("4:05", "1:04:05"));
    }
}
