//! The Fitness Machine Control Point (2AD9).

use std::fmt;

use spotter_model::Kph;

use super::layout::SPEED;
use super::target::Target;
use crate::wire::{Reader, U8, Writer};
use crate::{DecodeError, Uuid16};

/// What a client writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ControlRequest {
    RequestControl,
    /// Also gives up control.
    Reset,
    Set(Target),
    /// Start or resume. This moves a belt.
    Start,
    Stop,
    Pause,
    StartSpinDown,
    IgnoreSpinDown,
    /// An opcode that the standard reserves.
    Other(Opcode),
}

impl ControlRequest {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::read(&mut Reader::new(Uuid16::CONTROL_POINT, bytes))
    }

    pub fn encode(&self) -> Vec<u8> {
        let writer = Writer::default().put(U8, self.opcode().0);
        match self {
            Self::Set(target) => target.write(writer),
            Self::Stop | Self::StartSpinDown => writer.put(U8, 1),
            Self::Pause | Self::IgnoreSpinDown => writer.put(U8, 2),
            Self::RequestControl | Self::Reset | Self::Start | Self::Other(_) => writer,
        }
        .finish()
    }

    /// The response repeats it, and has nothing else to be matched by.
    pub fn opcode(&self) -> Opcode {
        match self {
            Self::RequestControl => Opcode::REQUEST_CONTROL,
            Self::Reset => Opcode::RESET,
            Self::Set(target) => target.opcode(),
            Self::Start => Opcode::START,
            Self::Stop | Self::Pause => Opcode::STOP_OR_PAUSE,
            Self::StartSpinDown | Self::IgnoreSpinDown => Opcode::SPIN_DOWN,
            Self::Other(opcode) => *opcode,
        }
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        let opcode = Opcode(reader.byte("opcode")?);
        let mut choose = |name, first, second| match reader.byte(name)? {
            1 => Ok(first),
            2 => Ok(second),
            other => Err(reader.invalid(name, other)),
        };
        match opcode {
            Opcode::REQUEST_CONTROL => Ok(Self::RequestControl),
            Opcode::RESET => Ok(Self::Reset),
            Opcode::START => Ok(Self::Start),
            Opcode::STOP_OR_PAUSE => choose("choice of stop or pause", Self::Stop, Self::Pause),
            Opcode::SPIN_DOWN => choose("spin-down choice", Self::StartSpinDown, Self::IgnoreSpinDown),
            _ => Ok(Target::read(opcode, reader)?.map_or(Self::Other(opcode), Self::Set)),
        }
    }
}

/// What the machine indicates in reply. Success does not prove that anything happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlResponse {
    pub request: Opcode,
    pub result: ResultCode,
    /// Spin-down speeds, or whatever else the machine appends.
    pub extra: Vec<u8>,
}

impl ControlResponse {
    pub fn new(request: Opcode, result: ResultCode) -> Self {
        Self { request, result, extra: Vec::new() }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::CONTROL_POINT, bytes);
        let first = reader.byte("response code")?;
        if first != Opcode::RESPONSE.0 {
            return Err(reader.invalid("response code", first));
        }
        let request = Opcode(reader.byte("request opcode")?);
        Ok(Self { request, result: reader.byte("result")?.into(), extra: reader.rest().to_vec() })
    }

    pub fn encode(&self) -> Vec<u8> {
        [&[Opcode::RESPONSE.0, self.request.0, self.result.into()], self.extra.as_slice()].concat()
    }

    /// The lowest and highest speed from which the rider should coast.
    pub fn spin_down_speeds(&self) -> Option<(Kph, Kph)> {
        let mut reader = Reader::new(Uuid16::CONTROL_POINT, &self.extra);
        let accepted = self.request == Opcode::SPIN_DOWN && self.result == ResultCode::Success;
        reader.take_if(accepted, SPEED).zip(reader.take(SPEED))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u8);

impl Opcode {
    pub const REQUEST_CONTROL: Self = Self(0x00);
    pub const RESET: Self = Self(0x01);
    pub const SET_SPEED: Self = Self(0x02);
    pub const SET_INCLINE: Self = Self(0x03);
    pub const SET_RESISTANCE: Self = Self(0x04);
    pub const SET_POWER: Self = Self(0x05);
    pub const SET_HEART_RATE: Self = Self(0x06);
    pub const START: Self = Self(0x07);
    pub const STOP_OR_PAUSE: Self = Self(0x08);
    pub const SET_ENERGY: Self = Self(0x09);
    pub const SET_STEPS: Self = Self(0x0a);
    pub const SET_STRIDES: Self = Self(0x0b);
    pub const SET_DISTANCE: Self = Self(0x0c);
    pub const SET_TIME: Self = Self(0x0d);
    pub const SET_TWO_ZONES: Self = Self(0x0e);
    pub const SET_THREE_ZONES: Self = Self(0x0f);
    pub const SET_FIVE_ZONES: Self = Self(0x10);
    pub const SET_SIMULATION: Self = Self(0x11);
    pub const SET_WHEEL_CIRCUMFERENCE: Self = Self(0x12);
    pub const SPIN_DOWN: Self = Self(0x13);
    pub const SET_CADENCE: Self = Self(0x14);
    pub const RESPONSE: Self = Self(0x80);
}

/// Cycling Power's control point uses the first four too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultCode {
    Success,
    NotSupported,
    InvalidParameter,
    /// Also the standard's answer to start while running, and to stop while stopped.
    Failed,
    ControlNotPermitted,
    Other(u8),
}

impl From<u8> for ResultCode {
    fn from(code: u8) -> Self {
        match code {
            1 => Self::Success,
            2 => Self::NotSupported,
            3 => Self::InvalidParameter,
            4 => Self::Failed,
            5 => Self::ControlNotPermitted,
            other => Self::Other(other),
        }
    }
}

impl From<ResultCode> for u8 {
    fn from(result: ResultCode) -> u8 {
        match result {
            ResultCode::Success => 1,
            ResultCode::NotSupported => 2,
            ResultCode::InvalidParameter => 3,
            ResultCode::Failed => 4,
            ResultCode::ControlNotPermitted => 5,
            ResultCode::Other(code) => code,
        }
    }
}

impl fmt::Display for ResultCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Success => f.write_str("success"),
            Self::NotSupported => f.write_str("not supported"),
            Self::InvalidParameter => f.write_str("invalid parameter"),
            Self::Failed => f.write_str("failed"),
            Self::ControlNotPermitted => f.write_str("control not permitted"),
            Self::Other(code) => write!(f, "result {code:#04x}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::{Grade, Watts};

    use super::*;
    use crate::{Resistance, ResistanceForm, Simulation};

    #[test]
    fn requests_have_the_bytes_of_the_standard() {
        for (request, bytes) in [
            (ControlRequest::RequestControl, "00"),
            (ControlRequest::Reset, "01"),
            (ControlRequest::Set(Target::Speed(Kph(10.0))), "02e803"),
            (ControlRequest::Set(Target::Incline(Grade(-1.5))), "03f1ff"),
            (ControlRequest::Set(Target::Power(Watts(200.0))), "05c800"),
            (ControlRequest::Start, "07"),
            (ControlRequest::Stop, "0801"),
            (ControlRequest::Pause, "0802"),
            (ControlRequest::Set(Target::Simulation(Simulation::road(Grade(-0.49)))), "110000cfff2833"),
        ] {
            assert_eq!(hex::encode(request.encode()), bytes);
            assert_eq!(ControlRequest::decode(&request.encode()), Ok(request));
        }
    }

    #[test]
    fn a_negative_or_meaningless_speed_is_written_as_zero() {
        for speed in [-0.5, f64::NAN] {
            assert_eq!(ControlRequest::Set(Target::Speed(Kph(speed))).encode(), [2, 0, 0]);
        }
    }

    #[test]
    fn resistance_is_written_in_the_form_asked_for() {
        let written = |form| ControlRequest::Set(Target::Resistance(Resistance { level: 12.0, form })).encode();
        assert_eq!(written(ResistanceForm::Whole), [4, 12]);
        assert_eq!(written(ResistanceForm::Tenths), [4, 120]);
        assert_eq!(written(ResistanceForm::WideTenths), [4, 120, 0]);
    }

    #[test]
    fn a_response_may_have_the_target_appended() {
        let response = ControlResponse::decode(&[0x80, 5, 1, 200, 0]).unwrap();
        assert_eq!((response.request, response.result), (Opcode::SET_POWER, ResultCode::Success));
        assert_eq!(response.spin_down_speeds(), None);
    }

    #[test]
    fn an_accepted_spin_down_names_its_speeds() {
        let response = ControlResponse::decode(&[0x80, 0x13, 1, 0xb8, 0x0b, 0xac, 0x0d]).unwrap();
        assert_eq!(response.spin_down_speeds(), Some((Kph(30.0), Kph(35.0))));
    }

    #[test]
    fn an_echoed_request_is_not_taken_for_a_response() {
        assert!(matches!(ControlResponse::decode(&[2, 8, 1]), Err(DecodeError::Invalid { value: 2, .. })));
    }
}
