//! A message's fields by number, without building the library's struct of all of them.

use rustyfit::proto::{Message, Value};

use crate::contents::bounds;

/// Each gives `None` for a field that is absent or marked invalid.
pub trait Fields {
    fn value(&self, field: u8) -> Option<&Value>;

    fn scaled<T: From<f64>>(&self, field: u8, scale: f64) -> Option<T> {
        Some((number(self.value(field)?)? / scale).into())
    }

    fn whole(&self, field: u8) -> Option<u32> {
        self.scaled(field, 1.0).map(|value: f64| value as u32)
    }

    fn byte(&self, field: u8) -> Option<u8> {
        self.whole(field)?.try_into().ok()
    }

    fn short(&self, field: u8) -> Option<u16> {
        self.whole(field)?.try_into().ok()
    }

    fn text(&self, field: u8) -> Option<String> {
        match self.value(field)? {
            Value::String(text) => bounds::name(text),
            Value::ArrayString(texts) => bounds::name(texts.first()?),
            _ => None,
        }
    }
}

impl Fields for Message {
    fn value(&self, field: u8) -> Option<&Value> {
        self.fields.iter().find(|found| found.num == field).map(|found| &found.value)
    }
}

/// The largest value of each type means "invalid". Of a list, the first.
#[inline]
pub fn number(value: &Value) -> Option<f64> {
    fn valid<T: PartialEq + Into<f64>>(value: T, invalid: T) -> Option<f64> {
        (value != invalid).then(|| value.into())
    }
    match value {
        Value::Uint8(value) => valid(*value, u8::MAX),
        Value::Int8(value) => valid(*value, i8::MAX),
        Value::Uint16(value) => valid(*value, u16::MAX),
        Value::Int16(value) => valid(*value, i16::MAX),
        Value::Uint32(value) => valid(*value, u32::MAX),
        Value::Int32(value) => valid(*value, i32::MAX),
        Value::Float32(value) => value.is_finite().then(|| (*value).into()),
        Value::Float64(value) => value.is_finite().then_some(*value),
        Value::ArrayUint16(values) => valid(*values.first()?, u16::MAX),
        _ => None,
    }
}

/// The two 12-bit numbers in three bytes, lowest bits first.
pub fn twelve_bits([a, b, c]: [u8; 3]) -> [u32; 2] {
    let all = u32::from_le_bytes([a, b, c, 0]);
    [all & 0xfff, all >> 12]
}

/// The first count from `before` on that ends in these twelve bits.
pub fn rolled_over(before: u32, low_bits: u32) -> u32 {
    before.wrapping_add(low_bits.wrapping_sub(before) & 0xfff)
}
