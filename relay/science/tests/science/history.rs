//! Made-up histories. Days are counted back from today.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{Date, date};
use spotter_model::activity::{ActivityType, Session};
use spotter_model::{Bpm, Meters};
use spotter_science::athlete::{Threshold, ThresholdOrigin};
use spotter_science::calendar::shift;
use spotter_science::training::{Assessment, Entry, Inputs};
use spotter_science::{Person, Training};

use crate::sessions::{digest, outdoors, summary};

pub fn ago(days: i32) -> Date {
    shift(date(2026, 12, 25), -days)
}

/// Its id is `day` and the number of days.
pub fn entry(days_ago: i32, session: &Session) -> Entry {
    Entry {
        id: format!("day{days_ago}").parse().unwrap(),
        kind: session.about.kind.unwrap(),
        start: Timestamp::UNIX_EPOCH,
        date: ago(days_ago),
        is_race: false,
        rpe: None,
        self_reported: false,
        weather: None,
        digest: Arc::new(digest(session)),
    }
}

/// A summary of a run.
pub fn row(days_ago: i32, km: f64, seconds: f64, heart_rate: Option<f64>) -> Entry {
    let mut session = summary(1000.0 * km, seconds);
    (session.stated.mean_hr, session.stated.max_hr) = (heart_rate.map(Bpm), heart_rate.map(|mean| Bpm(mean + 10.0)));
    entry(days_ago, &session)
}

pub fn race(days_ago: i32, distance: Meters, seconds: f64) -> Entry {
    Entry { is_race: true, ..row(days_ago, distance.0 / 1000.0, seconds, None) }
}

pub fn hour_of(days_ago: i32, kind: ActivityType, rpe: Option<f64>) -> Entry {
    let mut session = outdoors(kind);
    session.stated.timer_s = Some(3600.0);
    Entry { rpe, ..entry(days_ago, &session) }
}

/// 10 km in 55 minutes at 150 bpm, every other day.
pub fn easy_runs(from_ago: i32, to_ago: i32) -> Vec<Entry> {
    (to_ago..=from_ago).rev().step_by(2).map(|days| row(days, 10.0, 3300.0, Some(150.0))).collect()
}

/// With a maximum heart rate of 190 and a resting one of 50.
pub fn known(inputs: &mut Inputs) {
    inputs.person = Person { max_hr: Some(Bpm(190.0)), resting_hr: Some(Bpm(50.0)), ..inputs.person };
}

pub fn given<T>(value: T) -> Threshold<T> {
    Threshold { value, origin: ThresholdOrigin::Given }
}

pub fn training(entries: impl IntoIterator<Item = Entry>, tell: impl FnOnce(&mut Inputs)) -> Training {
    let mut inputs = Inputs {
        volume_spike: 1.5,
        person: Person::default(),
        thresholds: Default::default(),
        wellness: Default::default(),
        entries: entries.into_iter().collect(),
        today: ago(0),
    };
    tell(&mut inputs);
    Training::new(inputs)
}

pub fn assess(training: &Training, days_ago: i32) -> Assessment {
    training.assess(&format!("day{days_ago}").parse().unwrap()).unwrap()
}
