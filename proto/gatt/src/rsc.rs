use spotter_model::{Kph, Meters};

use crate::wire::{Number, Reader, U8, U16, U32, Writer, bit, flags};
use crate::{DecodeError, Uuid16};

/// 1/256 m/s, counted for one km/h.
const SPEED: Number = U16.per(256.0 / 3.6);

/// Running Speed and Cadence Measurement (2A53).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RscMeasurement {
    pub speed: Kph,
    /// Some sensors count every step and some one leg; the packet does not say which. `None` only when cut off.
    pub cadence_per_min: Option<f64>,
    pub stride: Option<Meters>,
    pub distance: Option<Meters>,
    /// As against walking, on sensors that can tell.
    pub running: bool,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

impl RscMeasurement {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::RSC_MEASUREMENT, bytes);
        let flags = reader.word(U8, "flags")?;
        Ok(Self {
            speed: reader.need(SPEED, "speed")?,
            cadence_per_min: reader.take(U8),
            stride: reader.take_if(bit(flags, 0), U16.per(100.0)),
            distance: reader.take_if(bit(flags, 1), U32.per(10.0)),
            running: bit(flags, 2),
            truncated: reader.truncated(),
            trailing_bytes: reader.rest().len(),
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        Writer::default()
            .put(U8, flags([self.stride.is_some(), self.distance.is_some(), self.running]))
            .put(SPEED, self.speed)
            .put(U8, self.cadence_per_min.unwrap_or(0.0))
            .put_some(U16.per(100.0), self.stride)
            .put_some(U32.per(10.0), self.distance)
            .finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_comes_in_256ths_of_a_metre_a_second() {
        // A Technogym Run, from the TrackMyIndoorWorkout project.
        let pod = RscMeasurement::decode(&hex::decode("035c03a18200f6090000").unwrap()).unwrap();
        assert_eq!((pod.speed.rounded(), pod.cadence_per_min), (Kph(12.09), Some(161.0)));
        assert_eq!((pod.stride, pod.distance), (Some(Meters(1.3)), Some(Meters(255.0))));
    }
}
