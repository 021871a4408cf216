//! Units as headers and cells name them.

use super::words::listed;
use crate::contents::Units;

/// Metres, seconds or kilograms in one of the unit.
pub type Scale = f64;

pub const KM: Scale = 1000.0;
pub const MILE: Scale = 1609.344;
pub const YARD: Scale = 0.9144;
pub const FOOT: Scale = 0.3048;
pub const POUND: Scale = 0.453_592_37;
pub const MINUTE: Scale = 60.0;
pub const HOUR: Scale = 3600.0;
pub const DAY: Scale = 86_400.0;
pub const FAHRENHEIT: Scale = 5.0 / 9.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Length,
    Time,
    Mass,
    Temperature,
    /// Time for a length, which is the scale.
    Pace,
    /// A date or a time of day. It has a scale when it is in UTC.
    Moment,
    /// Has only one unit.
    Count,
    Text,
}

impl Quantity {
    /// The unit that `key` names; `Some(None)` for words that may stand where a unit does and settle nothing.
    pub fn unit(self, key: &str) -> Option<Option<Scale>> {
        let (units, neutral): (&[(&str, Scale)], &str) = match self {
            Self::Length => (
                &[
                    ("km|k|kms|kilometer|kilometers|kilometre|kilometres|公里", KM),
                    ("mi|mile|miles", MILE),
                    ("m|meter|meters|metre|metres|米", 1.0),
                    ("yd|yds|yard|yards", YARD),
                    ("ft|foot|feet", FOOT),
                    ("cm", 0.01),
                    ("mm", 0.001),
                ],
                "",
            ),
            Self::Time => (
                &[
                    ("s|sec|secs|second|seconds|sek|sekunden|秒", 1.0),
                    ("m|min|mins|minute|minutes|minuten|minuter|minutos|minuti|mmss|minsec|分|分钟", MINUTE),
                    ("h|hr|hrs|hour|hours|std|stunden|tim|timmar|heures|horas|ore|uur|hmm|hhmm|小时|時間", HOUR),
                    ("d|day|days", DAY),
                    ("ms|milliseconds", 0.001),
                ],
                "hms|hmmss|hhmmss",
            ),
            Self::Mass => (&[("kg|kgs|kilograms|公斤", 1.0), ("lb|lbs|pounds", POUND), ("g|grams", 0.001)], ""),
            Self::Temperature => (&[("c|celsius", 1.0), ("f|fahrenheit", FAHRENHEIT)], ""),
            Self::Pace => (&[("minkm|km", KM), ("minmi|minmile|mi", MILE)], ""),
            Self::Moment => (&[("utc|gmt", 1.0)], "local|hhmm|hhmmss|yyyymmdd"),
            Self::Count => (&[], "bpm|countmin|ms|w|watts|kcal|cal|rpm|spm|pct|percent|010|110|0100"),
            Self::Text => (&[], ""),
        };
        let scale = units.iter().find(|(names, _)| listed(names, key)).map(|(_, scale)| *scale);
        (scale.is_some() || key.is_empty() || listed(neutral, key)).then_some(scale)
    }
}

/// The system that a table's unit of distance gives away. Metres do not: those who count miles swim and row them too.
pub fn system_of(distance: Scale) -> Option<Units> {
    [(KM, Units::Metric), (MILE, Units::Imperial)].into_iter().find(|(scale, _)| *scale == distance).map(|pair| pair.1)
}
