//! The values of one row. One that cannot be read or believed is left out with a warning.

use std::ops::RangeInclusive;

use spotter_model::text::printable;
use unicode_normalization::UnicodeNormalization;

use super::names::Field;
use super::number::Number;
use super::rows::Row;
use super::sheet::Sheet;
use super::unit::Scale;
use crate::contents::Unreadable;
use crate::warnings::Warnings;

pub struct Cells<'a> {
    pub sheet: &'a Sheet,
    pub row: &'a Row,
    pub warnings: &'a mut Warnings,
}

impl<'a> Cells<'a> {
    pub fn text(&self, field: Field) -> Option<&'a str> {
        self.sheet.text(self.row, field)
    }

    /// On one line.
    pub fn name(&mut self, field: Field) -> Option<String> {
        let text = self.prose(field, super::MAX_NAME)?;
        Some(text.replace(char::is_whitespace, " ").trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// Up to `most` characters.
    pub fn prose(&mut self, field: Field, most: usize) -> Option<String> {
        let characters = self.text(field)?.nfc();
        let is_space = |c: char| c == '\u{a0}' || c.is_control() && !matches!(c, '\n' | '\t');
        let mut characters = characters.map(|c| if is_space(c) { ' ' } else { c });
        let text: String = characters.by_ref().take(most).collect();
        if characters.next().is_some() {
            self.warn(field, &format!("is cut to {most} characters"));
        }
        Some(text)
    }

    pub fn number(&mut self, field: Field) -> Option<Number> {
        self.sheet.number(self.row, field).or_else(|| self.unreadable(field))
    }

    /// A figure that has one unit only.
    pub fn figure<T: From<f64>>(&mut self, field: Field, range: RangeInclusive<f64>) -> Option<T> {
        self.measure(field, 1.0, range)
    }

    /// In `unit`, unless the table names another.
    pub fn measure<T: From<f64>>(&mut self, field: Field, unit: Scale, range: RangeInclusive<f64>) -> Option<T> {
        let number = self.number(field)?;
        self.believed(field, number.value * number.unit.unwrap_or(unit), range)
    }

    /// A zero outside `range` is how a source says that it had no sensor.
    pub fn believed<T: From<f64>>(&mut self, field: Field, value: f64, range: RangeInclusive<f64>) -> Option<T> {
        if range.contains(&value) {
            // A change of unit leaves noise in the last digits.
            return Some(T::from((value * 1e4).round() / 1e4));
        }
        if value != 0.0 {
            self.warn(field, "is not believable, so it is left out");
        }
        None
    }

    pub fn unreadable<T>(&mut self, field: Field) -> Option<T> {
        self.warn(field, "cannot be read, so it is left out");
        None
    }

    /// Says nothing of an empty cell.
    pub fn warn(&mut self, field: Field, what: &str) {
        if let Some((column, text)) = self.sheet.cell(self.row, field) {
            self.warnings.at(self.row.quote(text), &format!("{} {what}", column.name));
        }
    }

    pub fn needs_units(&self, field: Field, either: &str) -> Unreadable {
        let (name, text) = self.sheet.cell(self.row, field).map_or(("", ""), |(column, text)| (&column.name, text));
        let (place, name) = (self.row.quote(text), printable(name));
        Unreadable::NeedsUnits(format!("{place}: {name} may be in {either}, and nothing in the table tells which"))
    }
}
