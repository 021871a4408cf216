//! Any packet as JSON, for people and scripts.

mod machine;
mod sensor;

use serde_json::{Map, Value};

use crate::wire::bit;
use crate::{
    BatteryLevel, BikeData, CrossTrainerData, DecodeError, DeviceText, HeartRateRange, InclineRange, PowerRange,
    ResistanceRange, RowerData, SensorFeatures, SensorLocation, SpeedRange, TreadmillData, Uuid16,
};

/// One packet as a JSON object. An absent field has no key, and "not available" is `null`.
///
/// `previous` is the packet before it, from which crank and wheel counts get their rates. The Fitness Machine
/// Service's own number stands for its advertisement data.
pub fn describe(uuid: Uuid16, bytes: &[u8], previous: Option<&[u8]>) -> Result<Value, DecodeError> {
    let out = Object::default();
    let out = match uuid {
        Uuid16::TREADMILL_DATA => {
            let data = TreadmillData::decode(bytes)?;
            machine::data(data).some("steps", data.steps.value()).ending(data.truncated, data.trailing_bytes)
        }
        Uuid16::BIKE_DATA => {
            let data = BikeData::decode(bytes)?;
            machine::data(data).ending(data.truncated, data.trailing_bytes)
        }
        Uuid16::ROWER_DATA => {
            let data = RowerData::decode(bytes)?;
            machine::data(data).ending(data.truncated, data.trailing_bytes)
        }
        Uuid16::CROSS_TRAINER_DATA => {
            let data = CrossTrainerData::decode(bytes)?;
            machine::data(data).mark("backward", data.backward).ending(data.truncated, data.trailing_bytes)
        }
        Uuid16::SPEED_RANGE => machine::range(SpeedRange::decode(bytes)?, "kmh"),
        Uuid16::INCLINE_RANGE => machine::range(InclineRange::decode(bytes)?, "pct"),
        Uuid16::RESISTANCE_RANGE => machine::range(ResistanceRange::decode(bytes)?, "raw"),
        Uuid16::HEART_RATE_RANGE => machine::range(HeartRateRange::decode(bytes)?, "bpm"),
        Uuid16::POWER_RANGE => machine::range(PowerRange::decode(bytes)?, "w"),
        Uuid16::MACHINE_FEATURES => machine::features(bytes)?,
        Uuid16::CONTROL_POINT => machine::control_point(bytes)?,
        Uuid16::MACHINE_STATUS => machine::status(bytes)?,
        Uuid16::TRAINING_STATUS => machine::training_status(bytes)?,
        Uuid16::FITNESS_MACHINE => machine::service_data(bytes)?,
        Uuid16::HEART_RATE_MEASUREMENT => sensor::heart_rate(bytes)?,
        Uuid16::RSC_MEASUREMENT => sensor::rsc(bytes)?,
        Uuid16::CSC_MEASUREMENT => sensor::csc(bytes, previous)?,
        Uuid16::POWER_MEASUREMENT => sensor::power(bytes, previous)?,
        Uuid16::POWER_FEATURES => sensor::power_features(bytes)?,
        Uuid16::POWER_CONTROL_POINT => sensor::power_control_point(bytes)?,
        Uuid16::RSC_FEATURES | Uuid16::CSC_FEATURES => out.bits(SensorFeatures::decode(uuid, bytes)?.0.into()),
        Uuid16::BODY_LOCATION | Uuid16::SENSOR_LOCATION => {
            out.number("location", SensorLocation::decode(uuid, bytes)?.0)
        }
        Uuid16::BATTERY_LEVEL => out.number("battery_pct", BatteryLevel::decode(bytes)?.0),
        Uuid16::SYSTEM_ID => out.with("system_id", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
        Uuid16::MANUFACTURER_NAME
        | Uuid16::MODEL_NUMBER
        | Uuid16::SERIAL_NUMBER
        | Uuid16::FIRMWARE_REVISION
        | Uuid16::HARDWARE_REVISION
        | Uuid16::SOFTWARE_REVISION => out.with("text", DeviceText::decode(bytes)?.0),
        _ => return Err(DecodeError::NoDecoder(uuid)),
    };
    Ok(Value::Object(out.0))
}

#[derive(Default)]
struct Object(Map<String, Value>);

impl Object {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }

    fn number(self, key: &str, value: impl Into<f64>) -> Self {
        self.with(key, tidy(value.into()))
    }

    fn some(self, key: &str, value: Option<impl Into<f64>>) -> Self {
        self.maybe(key, value.map(|value| tidy(value.into())))
    }

    fn maybe(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// A key that appears only when true.
    fn mark(self, key: &str, applies: bool) -> Self {
        self.maybe(key, applies.then_some(true))
    }

    fn bits(self, word: u32) -> Self {
        self.with("feature_bits", (0..u32::BITS).filter(|index| bit(word, *index)).collect::<Value>())
    }

    fn ending(self, truncated: bool, trailing_bytes: usize) -> Self {
        self.mark("truncated", truncated).maybe("trailing_bytes", (trailing_bytes > 0).then_some(trailing_bytes))
    }
}

/// Four decimals hold the finest step on the wire. Whole numbers have no point.
fn tidy(value: f64) -> Value {
    let value = (value * 1e4).round() / 1e4;
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn not_available_is_null_and_absent_has_no_key() {
        let described = describe(Uuid16::TREADMILL_DATA, &[9, 1, 15, 0, 0xff, 0x7f], None);
        assert_eq!(described, Ok(json!({"more_data": true, "incline_pct": 1.5, "ramp_deg": null, "truncated": true})));
    }

    #[test]
    fn the_packet_before_gives_a_cadence() {
        let described = describe(Uuid16::CSC_MEASUREMENT, &[2, 3, 0, 0, 4], Some(&[2, 1, 0, 0, 0]));
        assert_eq!(described, Ok(json!({"crank_revs": 3, "crank_time_1024": 1024, "cadence_rpm": 120})));
    }

    #[test]
    fn a_control_point_write_is_described_too() {
        let described = describe(Uuid16::CONTROL_POINT, &[2, 0xe8, 3], None);
        assert_eq!(described, Ok(json!({"opcode": 2, "target_speed_kmh": 10})));
    }

    #[test]
    fn an_unknown_characteristic_is_named() {
        assert_eq!(describe(Uuid16(0xfff1), &[0], None).unwrap_err().to_string(), "there is no decoder for FFF1");
    }
}
