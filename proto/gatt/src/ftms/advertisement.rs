use crate::wire::{Reader, U8, U16, Writer, bit, bit_set};
use crate::{DecodeError, Uuid16};

/// What an advertisement carries as service data for the Fitness Machine Service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ServiceData {
    pub available: bool,
    pub types: MachineTypes,
}

bit_set! {
    MachineTypes {
        TREADMILL = 0, "treadmill";
        CROSS_TRAINER = 1, "cross_trainer";
        STEP_CLIMBER = 2, "step_climber";
        STAIR_CLIMBER = 3, "stair_climber";
        ROWER = 4, "rower";
        BIKE = 5, "bike";
    }
}

impl ServiceData {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::FITNESS_MACHINE, bytes);
        let available = bit(reader.word(U8, "flags")?, 0);
        // Every defined type lies in the low byte. Some machines send that byte second, or alone.
        let types = match reader.byte("machine type")? {
            0 => reader.rest().first().copied().unwrap_or(0),
            first => first,
        };
        Ok(Self { available, types: MachineTypes(types.into()) })
    }

    pub fn encode(&self) -> Vec<u8> {
        Writer::default().put(U8, u8::from(self.available)).put(U16, self.types.0).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_is_found_in_either_byte_or_alone() {
        for bytes in [&[1, 0x20, 0][..], &[1, 0, 0x20], &[1, 0x20]] {
            assert_eq!(ServiceData::decode(bytes), Ok(ServiceData { available: true, types: MachineTypes::BIKE }));
        }
    }
}
