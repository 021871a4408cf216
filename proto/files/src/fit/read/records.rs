//! `record` messages, which are nearly all of a file.

use rustyfit::profile::mesgdef::{FieldDescription, Record};
use rustyfit::profile::typedef::MesgNum;
use rustyfit::proto::{Message, Value};
use spotter_model::activity::{Point, Position};
use spotter_model::{Kph, Meters, Watts};

use super::fields::{Fields, number, rolled_over, twelve_bits};
use crate::contents::{Unreadable, bounds};

const DEGREES_A_SEMICIRCLE: f64 = 180.0 / (1u32 << 31) as f64;

#[derive(Default)]
pub struct Records {
    pub points: Vec<Point>,
    /// The time of the latest record.
    pub latest: u32,
    /// What a foot pod's app wrote in a developer field, and when.
    pub pod_power: Vec<(u32, Watts)>,
    /// Developer fields, by app and number.
    described: Vec<(u8, u8)>,
    power_field: Option<((u8, u8), f64)>,
    /// In sixteenths of a metre.
    packed_distance: u32,
}

impl Records {
    pub fn take(&mut self, message: &Message) -> Result<(), Unreadable> {
        let mut point = Point::default();
        let (mut time, mut latitude, mut longitude, mut fraction) = (None, None, None, 0.0);
        for field in &message.fields {
            let Some(value) = number(&field.value) else {
                if field.num == Record::COMPRESSED_SPEED_DISTANCE {
                    self.unpack(&field.value, &mut point);
                }
                continue;
            };
            let (speed, altitude) = (|| Kph::from_mps(value / 1000.0), || Meters(value / 5.0 - 500.0));
            match field.num {
                Record::TIMESTAMP => time = Some(value as u32),
                Record::POSITION_LAT => latitude = Some(value * DEGREES_A_SEMICIRCLE),
                Record::POSITION_LONG => longitude = Some(value * DEGREES_A_SEMICIRCLE),
                Record::ENHANCED_ALTITUDE => point.altitude = Some(altitude()),
                Record::ALTITUDE => point.altitude = point.altitude.or(Some(altitude())),
                Record::ENHANCED_SPEED => point.speed = Some(speed()),
                Record::SPEED => point.speed = point.speed.or(Some(speed())),
                Record::DISTANCE => point.distance = Some(Meters(value / 100.0)),
                Record::GRADE => point.incline = Some((value / 100.0).into()),
                Record::HEART_RATE => point.heart_rate = Some(value.into()),
                Record::CADENCE => point.cadence = Some(value),
                Record::FRACTIONAL_CADENCE => fraction = value / 128.0,
                Record::POWER => point.power = Some(value.into()),
                Record::TEMPERATURE => point.temperature = Some(value.into()),
                Record::STEP_LENGTH => point.dynamics.stride_m = Some(Meters(value / 10_000.0)),
                Record::STANCE_TIME => point.dynamics.ground_contact_ms = Some((value / 10.0).into()),
                Record::VERTICAL_OSCILLATION => point.dynamics.vertical_oscillation_m = Some(Meters(value / 10_000.0)),
                Record::VERTICAL_RATIO => point.dynamics.vertical_ratio_pct = Some(value / 100.0),
                Record::STANCE_TIME_BALANCE => point.dynamics.left_contact_pct = Some(value / 100.0),
                _ => {}
            }
        }
        // One without a time belongs with the one before.
        let Some(time) = time.or(self.points.last().map(|before| before.at_s)) else { return Ok(()) };
        self.latest = time;
        point.at_s = self.latest;
        point.position = latitude.zip(longitude).map(|(latitude, longitude)| Position { latitude, longitude });
        point.cadence = point.cadence.map(|whole| whole + fraction);
        if let Some((key, scale)) = self.power_field {
            let field = message.developer_fields.iter().find(|field| (field.developer_data_index, field.num) == key);
            self.pod_power
                .extend(field.and_then(|field| number(&field.value)).map(|raw| (self.latest, Watts(raw / scale))));
        }
        bounds::POINTS.push(&mut self.points, point)
    }

    /// Only power is taken from developer fields. Apps use names such as `Speed` for values in other units.
    pub fn describe(&mut self, message: &Message) -> Result<(), Unreadable> {
        let byte = |field| message.byte(field).unwrap_or(u8::MAX);
        let key = (byte(FieldDescription::DEVELOPER_DATA_INDEX), byte(FieldDescription::FIELD_DEFINITION_NUMBER));
        if !self.described.contains(&key) {
            bounds::DEVELOPER_FIELDS.push(&mut self.described, key)?;
        }
        let lower = |field| message.text(field).unwrap_or_default().to_lowercase();
        let in_records = message.short(FieldDescription::NATIVE_MESG_NUM).is_none_or(|kind| kind == MesgNum::RECORD.0);
        let is_power = byte(FieldDescription::NATIVE_FIELD_NUM) == Record::POWER
            || ["power", "rp_power", "running power"].contains(&&*lower(FieldDescription::FIELD_NAME));
        if in_records && is_power && ["", "w", "watt", "watts"].contains(&&*lower(FieldDescription::UNITS)) {
            let scale = message.scaled(FieldDescription::SCALE, 1.0).filter(|scale| *scale > 0.0);
            self.power_field.get_or_insert((key, scale.unwrap_or(1.0)));
        }
        Ok(())
    }

    fn unpack(&mut self, value: &Value, point: &mut Point) {
        let Value::ArrayUint8(bytes) = value else { return };
        let Some(bytes) = bytes.first_chunk().filter(|bytes| **bytes != [u8::MAX; 3]) else { return };
        let [speed, distance] = twelve_bits(*bytes);
        self.packed_distance = rolled_over(self.packed_distance, distance);
        point.speed.get_or_insert(Kph::from_mps(f64::from(speed) / 100.0));
        point.distance.get_or_insert(Meters(f64::from(self.packed_distance) / 16.0));
    }
}
