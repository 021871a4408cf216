//! Thresholds, and the zones that follow from them.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use spotter_model::{Kph, words};
use spotter_science::DatedThresholds;
use spotter_science::athlete::ThresholdOrigin;
use spotter_science::training::{Origin, Setting, Settings};
use spotter_science::zones::{Zone, Zones};

use super::{pace, round};

words! {
    pub enum Kind {
        Ftp = "ftp",
        Pace = "pace",
        HeartRate = "heart_rate",
    }
}

words! {
    pub enum Test {
        TwentyMinutes = "twenty_minutes",
        EightMinutes = "eight_minutes",
        Ramp = "ramp",
        ThirtyMinutes = "thirty_minutes",
    }
}

/// In watts, seconds a kilometre or bpm.
#[derive(Serialize, JsonSchema)]
pub struct InForce {
    value: f64,
    /// Only `given` and `test` are the athlete's own.
    origin: Origin,
    since: Option<String>,
    zones: Vec<ZoneView>,
}

#[derive(Serialize, JsonSchema)]
pub struct ZoneView {
    zone: u8,
    label: &'static str,
    /// The easy end, in watts, seconds a kilometre or bpm. Null for the first zone.
    from: Option<f64>,
    /// The hard end. Null for the last zone.
    to: Option<f64>,
}

/// One that the athlete gave or tested, or that was taken from a provider.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Stated {
    /// For retract_record.
    pub id: String,
    kind: Kind,
    date: String,
    value: f64,
    origin: ThresholdOrigin,
}

impl InForce {
    pub fn new(kind: Kind, settings: &Settings) -> Option<Self> {
        match kind {
            Kind::Ftp => Self::of(settings.ftp?, settings.power_zones()?, whole),
            Kind::Pace => Self::of(settings.threshold_speed?, settings.pace_zones()?, whole_pace),
            // A default is a figure to calculate with, and no fact about this athlete.
            Kind::HeartRate if settings.threshold_hr.origin == Origin::Default => None,
            Kind::HeartRate => Self::of(settings.threshold_hr, settings.heart_rate_zones(), whole),
        }
    }

    fn of<T: Copy + From<f64> + Into<f64>>(
        it: Setting<T>,
        zones: Zones<T>,
        shown: fn(T) -> Option<f64>,
    ) -> Option<Self> {
        Some(Self {
            value: shown(it.value)?,
            origin: it.origin,
            since: it.date.map(|date| date.to_string()),
            zones: zones.all().into_iter().map(|zone| ZoneView::new(zone, shown)).collect(),
        })
    }
}

impl ZoneView {
    pub fn new<T>(zone: Zone<T>, shown: fn(T) -> Option<f64>) -> Self {
        Self { zone: zone.number, label: zone.label, from: zone.from.and_then(shown), to: zone.to.and_then(shown) }
    }
}

impl Stated {
    /// Newest first.
    pub fn latest(dated: &DatedThresholds, most: usize) -> Vec<Self> {
        let one = |kind, date: &Date, value: Option<f64>, origin| {
            Some(Self { id: format!("{kind}:{date}"), kind, date: date.to_string(), value: value?, origin })
        };
        let ftps = dated.ftp_w.iter().map(|(date, it)| one(Kind::Ftp, date, whole(it.value), it.origin));
        let paces = dated.speed_kmh.iter().map(|(date, it)| one(Kind::Pace, date, pace(it.value), it.origin));
        let rates = dated.heart_rate.iter().map(|(date, it)| one(Kind::HeartRate, date, whole(it.value), it.origin));
        let mut all: Vec<Self> =
            ftps.rev().take(most).chain(paces.rev().take(most)).chain(rates.rev().take(most)).flatten().collect();
        all.sort_by(|one, other| other.date.cmp(&one.date));
        all.truncate(most);
        all
    }
}

pub fn whole<T: Into<f64>>(value: T) -> Option<f64> {
    Some(round::<0>(value))
}

pub fn whole_pace(speed: Kph) -> Option<f64> {
    whole(speed.pace()?)
}
