use crate::wire::{Reader, U8, U16, U32, Writer, bit, flags};
use crate::{DecodeError, Revolutions, Uuid16};

/// Cycling Speed and Cadence Measurement (2A5B). A [`crate::RevolutionCounter`] makes rates of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CscMeasurement {
    pub wheel: Option<Revolutions>,
    pub crank: Option<Revolutions>,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl CscMeasurement {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::CSC_MEASUREMENT, bytes);
        let flags = reader.word(U8, "flags")?;
        let wheel = Revolutions::read_if(bit(flags, 0), U32, &mut reader);
        let crank = Revolutions::read_if(bit(flags, 1), U16, &mut reader);
        if reader.truncated() && wheel.is_none() {
            return Err(reader.too_short(if bit(flags, 0) { "wheel revolutions" } else { "crank revolutions" }));
        }
        Ok(Self { wheel, crank, truncated: reader.truncated(), trailing_bytes: reader.rest().len() })
    }

    pub fn encode(&self) -> Vec<u8> {
        let writer = Writer::default().put(U8, flags([self.wheel.is_some(), self.crank.is_some()]));
        writer.revolutions(U32, self.wheel).revolutions(U16, self.crank).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_without_its_time_is_dropped() {
        let cut = CscMeasurement::decode(&[3, 9, 0, 0, 0, 0, 4, 5, 0, 1]).unwrap();
        assert_eq!((cut.wheel, cut.crank), (Some(Revolutions { count: 9, ticks: 1024 }), None));
        assert!(cut.truncated);
        assert!(CscMeasurement::decode(&[2, 5, 0, 1]).unwrap_err().to_string().contains("crank revolutions"));
    }
}
