//! What the readers of health exports share. Exports write zero or less for "not measured", and now and then
//! nonsense: both become `None`.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use spotter_model::activity::{About, ActivityType, Session};
use spotter_model::wellness::Wellness;

pub use crate::contents::bounds::{name, notes};
pub use crate::contents::naming::maker;
use crate::contents::readings::keep_plausible;
use crate::table::sports;

pub fn date(date: Date) -> Option<Date> {
    (1970..2100).contains(&date.year()).then_some(date)
}

/// `None` for a session that lasted no time.
pub fn summary(mut session: Session) -> Option<Session> {
    keep_plausible(&mut session);
    session.stated.distance_m.take_if(|distance| distance.0 == 0.0);
    session.stated.timer_s.or(session.stated.elapsed_s).and(Some(session))
}

pub fn wellness(values: Wellness) -> Wellness {
    Wellness {
        sleep_score: within(values.sleep_score, 1.0..=100.0),
        rmssd_ms: within(values.rmssd_ms, 1.0..=500.0),
        sdnn_ms: within(values.sdnn_ms, 1.0..=500.0),
        resting_hr: within(values.resting_hr, 20.0..=150.0),
        stress: within(values.stress, 0.0..=100.0),
        readiness: within(values.readiness, 0.0..=100.0),
        weight_kg: within(values.weight_kg, 15.0..=400.0),
        body_fat_pct: within(values.body_fat_pct, 2.0..=75.0),
        ..values
    }
}

pub fn within<T: Copy + Into<f64>>(value: Option<T>, range: RangeInclusive<f64>) -> Option<T> {
    value.filter(|value| range.contains(&(*value).into()))
}

/// From words such as `trail_running` or `Table Tennis`.
pub fn sport(words: &str) -> About {
    let sport = sports::named(words);
    About {
        kind: Some(sport.map_or(ActivityType::Other, |sport| sport.kind)),
        sport: Some(sport.map_or("generic", |sport| sport.name).into()),
        indoor: sport.is_some_and(|sport| sport.indoor).then_some(true),
        ..About::default()
    }
}
