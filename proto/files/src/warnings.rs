//! Warnings, each said once however many steps it applies to.

use std::fmt::Display;

use spotter_model::text::printable;

const MOST_KINDS: usize = 20;
const MOST_PLACES: usize = 3;

#[derive(Default)]
pub struct Warnings {
    kinds: Vec<Kind>,
    overflowed: bool,
}

struct Kind {
    text: String,
    places: Vec<String>,
    more: usize,
    latest: String,
}

impl Warnings {
    /// About the whole workout.
    pub fn add(&mut self, text: &str) {
        self.kind(text);
    }

    pub fn at(&mut self, place: impl Display, text: &str) {
        let Some(kind) = self.kind(text) else { return };
        let place = place.to_string();
        if kind.latest == place {
            return;
        }
        kind.latest.clone_from(&place);
        if kind.places.len() < MOST_PLACES { kind.places.push(place) } else { kind.more += 1 }
    }

    pub fn into_lines(self) -> Vec<String> {
        let lines = self.kinds.into_iter().map(|Kind { text, places, more, .. }| match more {
            _ if places.is_empty() => text,
            0 => format!("{}: {text}", places.join(", ")),
            _ => format!("{} and {more} more: {text}", places.join(", ")),
        });
        let rest = self.overflowed.then(|| "there are more warnings than can be listed".into());
        lines.map(|line| printable(&line).into()).chain(rest).collect()
    }

    fn kind(&mut self, text: &str) -> Option<&mut Kind> {
        let index = self.kinds.iter().position(|kind| kind.text == text).unwrap_or(self.kinds.len());
        if index == MOST_KINDS {
            self.overflowed = true;
        } else if index == self.kinds.len() {
            self.kinds.push(Kind { text: text.into(), places: vec![], more: 0, latest: String::new() });
        }
        self.kinds.get_mut(index)
    }
}
