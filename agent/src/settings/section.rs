//! Reads a TOML table key by key, so that every mistake is reported and not just the first.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use toml::{Table, Value};

pub type Problems = RefCell<Vec<String>>;

/// Reports the keys that nobody asked for when it is dropped.
pub struct Section<'a> {
    prefix: String,
    table: Table,
    known: Vec<&'static str>,
    problems: &'a Problems,
}

impl<'a> Section<'a> {
    pub fn root(table: Table, problems: &'a Problems) -> Self {
        Self { prefix: String::new(), table, known: vec![], problems }
    }

    /// Empty when it is absent.
    pub fn section(&mut self, key: &'static str) -> Self {
        let value = self.take(key);
        self.child(key, value)
    }

    /// Every key as a section of its own.
    pub fn sections(&mut self) -> Vec<(String, Self)> {
        let entries = std::mem::take(&mut self.table).into_iter();
        entries.map(|(key, value)| (key.clone(), self.child(&key, Some(value)))).collect()
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.read(key, |value| value.as_bool().ok_or("must be true or false".into()))
    }

    pub fn number<T: From<f64>>(&mut self, key: &'static str, range: RangeInclusive<f64>) -> Option<T> {
        self.read(key, |value| {
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let number = number.filter(|number| range.contains(number));
            number.map(T::from).ok_or(format!(
                "must be a number from {} to {}, not {value}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn whole(&mut self, key: &'static str, range: RangeInclusive<u32>) -> Option<u32> {
        self.read(key, |value| {
            let number =
                value.as_integer().and_then(|number| number.try_into().ok()).filter(|number| range.contains(number));
            number.ok_or(format!("must be a whole number from {} to {}, not {value}", range.start(), range.end()))
        })
    }

    pub fn word<T: FromStr<Err: Display>>(&mut self, key: &'static str) -> Option<T> {
        self.read(key, parse)
    }

    pub fn words<T: FromStr<Err: Display>>(&mut self, key: &'static str) -> Option<Vec<T>> {
        self.read(key, |value| value.as_array().ok_or("must be a list in square brackets")?.iter().map(parse).collect())
    }

    pub fn complain(&self, key: &str, problem: impl Display) {
        self.problems.borrow_mut().push(format!("{}{}: {problem}", self.prefix, key.escape_debug()));
    }

    pub fn read<T>(&mut self, key: &'static str, read: impl FnOnce(&Value) -> Result<T, String>) -> Option<T> {
        read(&self.take(key)?).inspect_err(|problem| self.complain(key, problem)).ok()
    }

    fn take(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        self.table.remove(key)
    }

    fn child(&self, key: &str, value: Option<Value>) -> Self {
        let table = match value {
            Some(Value::Table(table)) => table,
            other => {
                other.inspect(|_| self.complain(key, format_args!("must be a section, as in [{}{key}]", self.prefix)));
                Table::new()
            }
        };
        Self { prefix: format!("{}{key}.", self.prefix), table, known: vec![], problems: self.problems }
    }
}

impl Drop for Section<'_> {
    fn drop(&mut self) {
        for key in self.table.keys() {
            self.complain(key, format_args!("is not a setting; here there are {}", self.known.join(", ")));
        }
    }
}

fn parse<T: FromStr<Err: Display>>(value: &Value) -> Result<T, String> {
    value.as_str().ok_or("must be text in quotes")?.parse().map_err(|error: T::Err| error.to_string())
}
