//! Little-endian, scaled integers: what every characteristic is made of.

use crate::{DecodeError, Field, Uuid16};

/// How one quantity is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    pub width: usize,
    signed: bool,
    /// Counts on the wire for one unit.
    scale: f64,
    /// Counts that mean "not available". The first is the one we send.
    reserved: &'static [i64],
}

pub(crate) const U8: Number = Number::whole(1, false);
pub(crate) const U16: Number = Number::whole(2, false);
pub(crate) const S16: Number = Number::whole(2, true);
pub(crate) const U24: Number = Number::whole(3, false);
pub(crate) const U32: Number = Number::whole(4, false);

impl Number {
    const fn whole(width: usize, signed: bool) -> Self {
        Self { width, signed, scale: 1.0, reserved: &[] }
    }

    pub const fn per(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    pub const fn unless(self, reserved: &'static [i64]) -> Self {
        Self { reserved, ..self }
    }

    /// Whether the wire has a way to say `field`.
    pub fn can_carry(self, field: Field<f64>) -> bool {
        match field {
            Field::Absent => false,
            Field::NotAvailable => !self.reserved.is_empty(),
            Field::Value(_) => true,
        }
    }

    fn count(self, value: f64) -> i64 {
        let span = 1i64 << (8 * self.width);
        let (least, most) = if self.signed { (-span / 2, span / 2 - 1) } else { (0, span - 1) };
        // The cast saturates, and makes 0 of NaN.
        let count = ((value * self.scale).round() as i64).clamp(least, most);
        count - i64::from(self.reserved.contains(&count))
    }
}

pub(crate) fn bit(flags: u32, index: u32) -> bool {
    flags >> index & 1 == 1
}

/// A flag word from its bits, lowest first.
pub(crate) fn flags<const N: usize>(bits: [bool; N]) -> u32 {
    bits.iter().rev().fold(0, |word, set| word << 1 | u32::from(*set))
}

pub(crate) struct Reader<'a> {
    characteristic: Uuid16,
    length: usize,
    rest: &'a [u8],
    truncated: bool,
}

impl<'a> Reader<'a> {
    pub fn new(characteristic: Uuid16, bytes: &'a [u8]) -> Self {
        Self { characteristic, length: bytes.len(), rest: bytes, truncated: false }
    }

    /// A value without which the packet means nothing.
    pub fn need<T: From<f64>>(&mut self, number: Number, name: &'static str) -> Result<T, DecodeError> {
        self.take(number).ok_or_else(|| self.too_short(name))
    }

    pub fn byte(&mut self, name: &'static str) -> Result<u8, DecodeError> {
        Ok(self.word(U8, name)? as u8)
    }

    pub fn word(&mut self, number: Number, name: &'static str) -> Result<u32, DecodeError> {
        Ok(self.need::<f64>(number, name)? as u32)
    }

    pub fn take<T: From<f64>>(&mut self, number: Number) -> Option<T> {
        self.field(number).value().map(T::from)
    }

    pub fn take_if<T: From<f64>>(&mut self, flagged: bool, number: Number) -> Option<T> {
        if flagged { self.take(number) } else { None }
    }

    pub fn field(&mut self, number: Number) -> Field<f64> {
        let Some((bytes, rest)) = self.rest.split_at_checked(number.width) else {
            // Half a field must not be read as a narrower one that follows it.
            (self.rest, self.truncated) = (&[], true);
            return Field::Absent;
        };
        self.rest = rest;
        let mut count = bytes.iter().rev().fold(0i64, |count, byte| count << 8 | i64::from(*byte));
        if number.signed {
            let spare = 64 - 8 * number.width;
            count = count << spare >> spare;
        }
        if number.reserved.contains(&count) { Field::NotAvailable } else { Field::Value(count as f64 / number.scale) }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn truncated(&self) -> bool {
        self.truncated
    }

    pub fn too_short(&self, missing: &'static str) -> DecodeError {
        DecodeError::TooShort { characteristic: self.characteristic, missing, length: self.length }
    }

    pub fn invalid(&self, field: &'static str, value: u8) -> DecodeError {
        DecodeError::Invalid { characteristic: self.characteristic, field, value }
    }
}

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub fn put(self, number: Number, value: impl Into<f64>) -> Self {
        self.count(number, number.count(value.into()))
    }

    pub fn put_some(self, number: Number, value: Option<impl Into<f64>>) -> Self {
        match value {
            Some(value) => self.put(number, value),
            None => self,
        }
    }

    /// Fills a place that the flags have promised, with "not available" when there is no value.
    pub fn field(self, number: Number, field: Field<f64>) -> Self {
        match field.value().filter(|value| !value.is_nan()) {
            Some(value) => self.put(number, value),
            None => self.count(number, number.reserved.first().copied().unwrap_or(0)),
        }
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn finish(self) -> Vec<u8> {
        self.0
    }

    fn count(mut self, number: Number, count: i64) -> Self {
        self.0.extend(count.to_le_bytes().into_iter().take(number.width));
        self
    }
}

/// Declares a set of named bits.
macro_rules! bit_set {
    ($(#[$doc:meta])* $name:ident { $($constant:ident = $index:literal, $word:literal;)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub u32);

        impl $name {
            $(pub const $constant: Self = Self(1 << $index);)+

            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// The names of the bits that are set, leaving out reserved ones.
            pub fn names(self) -> Vec<&'static str> {
                let all = [$((Self::$constant, $word)),+];
                all.into_iter().filter(|(one, _)| self.contains(*one)).map(|(_, word)| word).collect()
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}
pub(crate) use bit_set;

#[cfg(test)]
mod tests {
    use super::*;

    fn written(number: Number, value: f64) -> Vec<u8> {
        Writer::default().put(number, value).finish()
    }

    #[test]
    fn a_value_out_of_range_saturates() {
        assert_eq!(written(U16.per(100.0), 655.36), [0xff, 0xff]);
        assert_eq!(written(U16.per(100.0), -1.0), [0, 0]);
        assert_eq!(written(S16, f64::NEG_INFINITY), [0, 0x80]);
        assert_eq!(written(U24, 1e30), [0xff; 3]);
        assert_eq!(written(S16, f64::NAN), [0, 0]);
    }

    #[test]
    fn a_large_value_never_becomes_not_available() {
        assert_eq!(written(S16.unless(&[0x7fff]), 1e9), [0xfe, 0x7f]);
    }
}
