use spotter_model::Watts;

use crate::wire::{Number, Reader, S16, U8, U16, U24, U32, Writer, bit, bit_set, flags};
use crate::{DecodeError, Revolutions, Uuid16};

/// Cycling Power Measurement (2A63).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PowerMeasurement {
    /// Nothing in the packet says whether this is one leg or both.
    pub power: Watts,
    pub balance_pct: Option<f64>,
    /// Otherwise the side is unknown.
    pub balance_is_left: bool,
    pub accumulated_torque_nm: Option<f64>,
    /// Otherwise at the wheel.
    pub torque_is_at_crank: bool,
    pub wheel: Option<Revolutions>,
    pub crank: Option<Revolutions>,
    pub force_n: Option<Extremes>,
    pub torque_nm: Option<Extremes>,
    /// Where in the turn the greatest and the least force came.
    pub angle_deg: Option<Extremes>,
    pub top_dead_spot_deg: Option<f64>,
    pub bottom_dead_spot_deg: Option<f64>,
    pub energy_kj: Option<f64>,
    pub wants_zero_offset: bool,
    pub truncated: bool,
    pub trailing_bytes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extremes {
    pub max: f64,
    pub min: f64,
}

impl PowerMeasurement {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::POWER_MEASUREMENT, bytes);
        let flags = reader.word(U16, "flags")?;
        Ok(Self {
            power: reader.need(S16, "power")?,
            balance_pct: reader.take_if(bit(flags, 0), U8.per(2.0)),
            balance_is_left: bit(flags, 1),
            accumulated_torque_nm: reader.take_if(bit(flags, 2), U16.per(32.0)),
            torque_is_at_crank: bit(flags, 3),
            wheel: Revolutions::read_if(bit(flags, 4), U32, &mut reader),
            crank: Revolutions::read_if(bit(flags, 5), U16, &mut reader),
            force_n: Extremes::read_if(bit(flags, 6), S16, &mut reader),
            torque_nm: Extremes::read_if(bit(flags, 7), S16.per(32.0), &mut reader),
            angle_deg: reader.take_if(bit(flags, 8), U24).map(Extremes::unpack),
            top_dead_spot_deg: reader.take_if(bit(flags, 9), U16),
            bottom_dead_spot_deg: reader.take_if(bit(flags, 10), U16),
            energy_kj: reader.take_if(bit(flags, 11), U16),
            wants_zero_offset: bit(flags, 12),
            truncated: reader.truncated(),
            trailing_bytes: reader.rest().len(),
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let flags = flags([
            self.balance_pct.is_some(),
            self.balance_is_left,
            self.accumulated_torque_nm.is_some(),
            self.torque_is_at_crank,
            self.wheel.is_some(),
            self.crank.is_some(),
            self.force_n.is_some(),
            self.torque_nm.is_some(),
            self.angle_deg.is_some(),
            self.top_dead_spot_deg.is_some(),
            self.bottom_dead_spot_deg.is_some(),
            self.energy_kj.is_some(),
            self.wants_zero_offset,
        ]);
        Writer::default()
            .put(U16, flags)
            .put(S16, self.power)
            .put_some(U8.per(2.0), self.balance_pct)
            .put_some(U16.per(32.0), self.accumulated_torque_nm)
            .revolutions(U32, self.wheel)
            .revolutions(U16, self.crank)
            .put_some(S16, self.force_n.map(|force| force.max))
            .put_some(S16, self.force_n.map(|force| force.min))
            .put_some(S16.per(32.0), self.torque_nm.map(|torque| torque.max))
            .put_some(S16.per(32.0), self.torque_nm.map(|torque| torque.min))
            .put_some(U24, self.angle_deg.map(Extremes::pack))
            .put_some(U16, self.top_dead_spot_deg)
            .put_some(U16, self.bottom_dead_spot_deg)
            .put_some(U16, self.energy_kj)
            .finish()
    }
}

impl Extremes {
    fn read_if(flagged: bool, number: Number, reader: &mut Reader) -> Option<Self> {
        Some(Self { max: reader.take_if(flagged, number)?, min: reader.take(number)? })
    }

    /// Two angles share three bytes, twelve bits each, the maximum's in the low half.
    fn unpack(both: f64) -> Self {
        Self { max: (both as u32 & 0xfff).into(), min: (both as u32 >> 12).into() }
    }

    fn pack(self) -> u32 {
        let twelve_bits = |angle: f64| (angle.round() as u32).min(0xfff);
        twelve_bits(self.max) | twelve_bits(self.min) << 12
    }
}

bit_set! {
    /// Cycling Power Feature (2A65).
    PowerFeatures {
        BALANCE = 0, "balance";
        TORQUE = 1, "torque";
        WHEEL = 2, "wheel";
        CRANK = 3, "crank";
        EXTREME_MAGNITUDES = 4, "extreme_magnitudes";
        EXTREME_ANGLES = 5, "extreme_angles";
        DEAD_SPOTS = 6, "dead_spots";
        ENERGY = 7, "energy";
        OFFSET_INDICATOR = 8, "offset_indicator";
        ZERO_OFFSET = 9, "zero_offset";
        MASKING = 10, "masking";
        MULTIPLE_LOCATIONS = 11, "multiple_locations";
        CRANK_LENGTH = 12, "crank_length";
        CHAIN_LENGTH = 13, "chain_length";
        CHAIN_WEIGHT = 14, "chain_weight";
        SPAN_LENGTH = 15, "span_length";
        TORQUE_BASED = 16, "torque_based";
        DIRECTION = 17, "direction";
        CALIBRATION_DATE = 18, "calibration_date";
        ENHANCED_OFFSET = 19, "enhanced_offset";
    }
}

impl PowerFeatures {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        Reader::new(Uuid16::POWER_FEATURES, bytes).word(U32, "feature bits").map(Self)
    }

    pub fn encode(&self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }

    /// 0 unspecified, 1 a whole meter by itself, 2 perhaps one part of a meter, 3 reserved.
    pub fn distributed(self) -> u8 {
        (self.0 >> 20 & 3) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(packet: &str) -> PowerMeasurement {
        PowerMeasurement::decode(&hex::decode(packet).unwrap()).unwrap()
    }

    #[test]
    fn torque_lies_between_balance_and_crank() {
        // A Stages crank, from the SB20-power-proxy project.
        let meter = decode("2f00b0005a16fbe7002571");
        assert_eq!((meter.power, meter.balance_pct), (Watts(176.0), Some(45.0)));
        assert_eq!(meter.crank, Some(Revolutions { count: 231, ticks: 28_965 }));
    }

    #[test]
    fn the_rare_fields_come_in_bit_order() {
        // Built from the standard's table: we know of no capture that sets these bits.
        let meter = decode("d01ffbff0900000000082c01f6ff4000e0ff5ae0100a00be002a00");
        assert_eq!((meter.power, meter.wheel), (Watts(-5.0), Some(Revolutions { count: 9, ticks: 2048 })));
        assert_eq!(meter.force_n, Some(Extremes { max: 300.0, min: -10.0 }));
        assert_eq!(meter.torque_nm, Some(Extremes { max: 2.0, min: -1.0 }));
        assert_eq!(meter.angle_deg, Some(Extremes { max: 90.0, min: 270.0 }));
        assert_eq!((meter.bottom_dead_spot_deg, meter.energy_kj), (Some(190.0), Some(42.0)));
        assert!(meter.wants_zero_offset && !meter.truncated);
    }
}
