//! How much a recording may hold. Each is well above real use, and counts over the whole file.

use super::Unreadable;

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    most: usize,
    of: &'static str,
}

pub(crate) const SESSIONS: Limit = Limit { most: 1_000, of: "activities" };
pub(crate) const POINTS: Limit = Limit { most: 1_000_000, of: "points" };
pub(crate) const LAPS: Limit = Limit { most: 50_000, of: "laps" };
pub(crate) const SETS: Limit = Limit { most: 10_000, of: "sets" };
pub(crate) const BEATS: Limit = Limit { most: 2_000_000, of: "heartbeats" };
pub(crate) const BREAKS: Limit = Limit { most: 200_000, of: "timer events or track segments" };
pub(crate) const WEIGHINGS: Limit = Limit { most: 100_000, of: "weighings" };
pub(crate) const DEVELOPER_FIELDS: Limit = Limit { most: 256, of: "kinds of developer field" };
pub(crate) const DEPTH: Limit = Limit { most: 32, of: "levels of XML elements" };

const NAME_CHARACTERS: usize = 200;
const NOTES_CHARACTERS: usize = 4_000;

impl Limit {
    pub fn check(self, count: usize) -> Result<(), Unreadable> {
        let Self { most, of } = self;
        if count <= most { Ok(()) } else { Err(Unreadable::OverLimit(format!("the file has more than {most} {of}"))) }
    }

    pub fn push<T>(self, list: &mut Vec<T>, item: T) -> Result<(), Unreadable> {
        self.check(list.len() + 1).map(|()| list.push(item))
    }
}

/// One line, cut to length; `None` if it is blank.
pub fn name(text: &str) -> Option<String> {
    cut(text, NAME_CHARACTERS, char::is_control)
}

/// As [`name`], but longer and with its lines.
pub fn notes(text: &str) -> Option<String> {
    cut(&text.replace("\r\n", "\n"), NOTES_CHARACTERS, |character| character.is_control() && character != '\n')
}

fn cut(text: &str, most: usize, unwanted: fn(char) -> bool) -> Option<String> {
    let kept: String = text.trim_start().chars().take(most).map(|one| if unwanted(one) { ' ' } else { one }).collect();
    Some(kept.trim().to_owned()).filter(|kept| !kept.is_empty())
}
