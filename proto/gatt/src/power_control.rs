//! The Cycling Power Control Point (2A66).

use std::ops::RangeInclusive;

use crate::wire::{Number, Reader, S16, U8, U16, Writer};
use crate::{DecodeError, ResultCode, Uuid16};

const SET_CRANK_LENGTH: u8 = 0x04;
const READ_CRANK_LENGTH: u8 = 0x05;
const ZERO_OFFSET: u8 = 0x0c;
pub(crate) const RESPONSE: u8 = 0x20;

const CRANK_LENGTH: Number = U16.per(2.0);
const REAL_CRANKS_MM: RangeInclusive<f64> = 100.0..=250.0;

#[derive(Clone, Debug, PartialEq)]
pub enum PowerRequest {
    /// With the cranks unloaded. The reply takes some seconds.
    ZeroOffset,
    ReadCrankLength,
    SetCrankLength {
        mm: f64,
    },
    Other {
        opcode: u8,
        parameter: Vec<u8>,
    },
}

impl PowerRequest {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::POWER_CONTROL_POINT, bytes);
        Ok(match reader.byte("opcode")? {
            ZERO_OFFSET => Self::ZeroOffset,
            READ_CRANK_LENGTH => Self::ReadCrankLength,
            SET_CRANK_LENGTH => Self::SetCrankLength { mm: reader.need(CRANK_LENGTH, "crank length")? },
            opcode => Self::Other { opcode, parameter: reader.rest().to_vec() },
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let writer = Writer::default().put(U8, self.opcode());
        match self {
            Self::ZeroOffset | Self::ReadCrankLength => writer,
            Self::SetCrankLength { mm } => writer.put(CRANK_LENGTH, *mm),
            Self::Other { parameter, .. } => writer.bytes(parameter),
        }
        .finish()
    }

    pub fn opcode(&self) -> u8 {
        match self {
            Self::ZeroOffset => ZERO_OFFSET,
            Self::ReadCrankLength => READ_CRANK_LENGTH,
            Self::SetCrankLength { .. } => SET_CRANK_LENGTH,
            Self::Other { opcode, .. } => *opcode,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerResponse {
    pub request_opcode: u8,
    /// `None` from a Stages crank, which sends its length with no result before it.
    pub result: Option<ResultCode>,
    pub value: Option<PowerValue>,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PowerValue {
    /// In the maker's own unit. -1 is no failure.
    Offset(i16),
    CrankLength {
        mm: f64,
    },
}

impl PowerResponse {
    pub fn new(request_opcode: u8, result: ResultCode, value: Option<PowerValue>) -> Self {
        Self { request_opcode, result: Some(result), value, truncated: false, trailing_bytes: 0 }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::POWER_CONTROL_POINT, bytes);
        let first = reader.byte("response code")?;
        if first != RESPONSE {
            return Err(reader.invalid("response code", first));
        }
        let request_opcode = reader.byte("request opcode")?;
        let bare_length = request_opcode == READ_CRANK_LENGTH && is_a_crank_length(reader.rest());
        let result = if bare_length { None } else { Some(reader.byte("result")?.into()) };
        let value = match (request_opcode, result) {
            (ZERO_OFFSET, Some(ResultCode::Success)) => reader.take(S16).map(|raw: f64| PowerValue::Offset(raw as i16)),
            (READ_CRANK_LENGTH, Some(ResultCode::Success) | None) => {
                reader.take(CRANK_LENGTH).map(|mm| PowerValue::CrankLength { mm })
            }
            _ => None,
        };
        Ok(Self { request_opcode, result, value, truncated: reader.truncated(), trailing_bytes: reader.rest().len() })
    }

    pub fn encode(&self) -> Vec<u8> {
        let writer = Writer::default().bytes(&[RESPONSE, self.request_opcode]).put_some(U8, self.result.map(u8::from));
        match self.value {
            Some(PowerValue::Offset(raw)) => writer.put(S16, raw),
            Some(PowerValue::CrankLength { mm }) => writer.put(CRANK_LENGTH, mm),
            None => writer,
        }
        .finish()
    }
}

fn is_a_crank_length(bytes: &[u8]) -> bool {
    let length = Reader::new(Uuid16::POWER_CONTROL_POINT, bytes).take(CRANK_LENGTH);
    bytes.len() == CRANK_LENGTH.width && length.is_some_and(|mm: f64| REAL_CRANKS_MM.contains(&mm))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_of_minus_one_is_a_success() {
        let expected = PowerResponse::new(ZERO_OFFSET, ResultCode::Success, Some(PowerValue::Offset(-1)));
        assert_eq!(PowerResponse::decode(&[0x20, 0x0c, 1, 0xff, 0xff]), Ok(expected));
    }

    #[test]
    fn a_length_without_a_result_is_told_from_a_cut_reply() {
        let bare = PowerResponse::decode(&[0x20, 5, 0x4a, 1]).unwrap();
        assert_eq!((bare.result, bare.value), (None, Some(PowerValue::CrankLength { mm: 165.0 })));
        let cut = PowerResponse::decode(&[0x20, 5, 1, 0x59]).unwrap();
        assert_eq!((cut.result, cut.value, cut.truncated), (Some(ResultCode::Success), None, true));
    }
}
