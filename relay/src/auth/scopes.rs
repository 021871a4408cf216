use std::fmt;
use std::str::FromStr;

use spotter_model::{UnknownWord, words};

words! {
    pub enum Scope {
        Read = "read",
        /// GPS, per-second data and original files.
        Streams = "streams",
        Write = "write",
        Machine = "machine",
        Erase = "erase",
    }
}

/// A set of scopes, written with commas. It always holds `read`, and by default nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scopes(u8);

impl Scopes {
    pub fn all_but_erase() -> Self {
        Self::default().with(Scope::Streams).with(Scope::Write).with(Scope::Machine)
    }

    pub fn with(self, scope: Scope) -> Self {
        if self.has(scope) { self } else { Self(self.0 | 1 << scope as u8) }
    }

    pub fn has(self, scope: Scope) -> bool {
        scope == Scope::Read || self.0 & 1 << scope as u8 != 0
    }
}

impl FromStr for Scopes {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<Self, UnknownWord> {
        let mut words = text.split([',', ' ']).filter(|word| !word.is_empty());
        words.try_fold(Self::default(), |scopes, word| Ok(scopes.with(word.parse()?)))
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<&str> =
            Scope::ALL.iter().filter(|scope| self.has(**scope)).map(|scope| scope.as_str()).collect();
        f.pad(&words.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn read_comes_with_every_set_and_nothing_else_does() {
        assert_eq!(Scopes::default().to_string(), "read");
        assert_eq!("machine, write".parse::<Scopes>().unwrap().to_string(), "read,write,machine");
        assert_eq!(Scopes::all_but_erase().to_string().parse(), Ok(Scopes::all_but_erase()));
        assert!("read,admin".parse::<Scopes>().unwrap_err().to_string().contains("streams"));
    }
}
