//! A track as one value for each second that the timer ran. Every method that needs a track starts here.

mod channel;
mod clock;
mod motion;
mod pulse;
mod route;
mod terrain;

use std::ops::{Range, RangeInclusive};

use spotter_model::activity::{ActivityType, Point, Session};

pub use self::channel::Channel;
use self::clock::Clock;
use self::motion::Motion;
pub use self::route::Route;
use self::terrain::Terrain;
use crate::believable;
pub(crate) use crate::numbers::mean;

/// Each channel is indexed by timer second. What a body or a machine cannot do has been left out.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// When each second began, counted from the session's start with pauses.
    pub at_s: Vec<u32>,
    /// Metres before each second, and then the total. Empty if nothing moved.
    pub distance: Vec<f64>,
    /// Metres climbed, likewise. Empty without altitude or incline.
    pub ascent: Vec<f64>,
    /// Metres a second. Missing in a vehicle.
    pub speed: Channel,
    /// The same for equal effort on the flat. On foot only.
    pub flat_speed: Channel,
    /// The seconds of an activity on foot that were spent in a vehicle, in order.
    pub carried: Vec<Range<usize>>,
    /// Rise over run.
    pub grade: Channel,
    pub heart_rate: Channel,
    /// Without the stretches where the sensor was erratic, and empty if that was most of the time.
    pub calm_heart_rate: Channel,
    /// Missing while standing or coasting.
    pub cadence: Channel,
    pub power: Channel,
    pub temperature: Channel,
    /// In the units of [`spotter_model::activity::Dynamics`].
    pub stride: Channel,
    pub ground_contact: Channel,
    pub vertical_oscillation: Channel,
    pub vertical_ratio: Channel,
    pub left_contact: Channel,
    /// Metres a second.
    pub target_speed: Channel,
    pub target_power: Channel,
}

impl Series {
    /// Empty for a session with no track.
    pub fn of(session: &Session) -> Self {
        let clock = Clock::of(session);
        let channel = |range: RangeInclusive<f64>, read: fn(&Point) -> Option<f64>| {
            clock.hold(|point| read(point).filter(|value| range.contains(value)))
        };
        let cadence = channel(0.0..=*believable::CADENCE.end(), |point| point.cadence);
        let stated_speed = channel(believable::SPEED, |point| Some(point.speed?.mps()));
        let Motion { distance, speed, carried } = Motion::of(session, &clock, &stated_speed, &cadence);
        let incline = channel(believable::INCLINE, |point| Some(point.incline?.0 / 100.0));
        let terrain = if !incline.is_empty() {
            Terrain::of_belt(incline, &distance)
        } else if session.about.indoor == Some(true) || session.about.kind == Some(ActivityType::Swim) {
            Terrain::default()
        } else {
            let altitude = channel(believable::ALTITUDE, |point| Some(point.altitude?.0));
            Terrain::of_ground(&altitude, &distance, &clock.at_s)
        };
        let flat_speed = match session.about.kind.is_some_and(ActivityType::is_on_foot) {
            true => terrain.flat_speed(&speed),
            false => Channel::default(),
        };
        let heart_rate = channel(believable::HEART_RATE, |point| Some(point.heart_rate?.0));
        Self {
            distance,
            ascent: terrain.ascent,
            speed,
            flat_speed,
            carried,
            grade: terrain.grade,
            calm_heart_rate: pulse::calm(&heart_rate, &clock.at_s),
            heart_rate,
            cadence: cadence.map(|_, cadence| believable::CADENCE.contains(&cadence).then_some(cadence)),
            // A meter that only ever says zero is no meter.
            power: Some(channel(believable::POWER, |point| Some(point.power?.0)))
                .filter(|power| power.values(..).any(|watts| watts > 0.0))
                .unwrap_or_default(),
            temperature: channel(believable::TEMPERATURE, |point| Some(point.temperature?.0)),
            stride: channel(believable::STRIDE, |point| Some(point.dynamics.stride_m?.0)),
            ground_contact: channel(believable::GROUND_CONTACT, |point| Some(point.dynamics.ground_contact_ms?.0)),
            vertical_oscillation: channel(believable::OSCILLATION, |point| {
                Some(point.dynamics.vertical_oscillation_m?.0)
            }),
            vertical_ratio: channel(believable::VERTICAL_RATIO, |point| point.dynamics.vertical_ratio_pct),
            left_contact: channel(believable::LEFT_CONTACT, |point| point.dynamics.left_contact_pct),
            target_speed: channel(believable::SPEED, |point| Some(point.target_speed?.mps())),
            target_power: channel(believable::POWER, |point| Some(point.target_power?.0)),
            at_s: clock.at_s,
        }
    }

    pub fn len(&self) -> usize {
        self.at_s.len()
    }

    pub fn is_empty(&self) -> bool {
        self.at_s.is_empty()
    }

    /// The first second that begins at or after a time since the session's start.
    pub fn second_at(&self, at_s: u32) -> usize {
        self.at_s.partition_point(|at| *at < at_s)
    }

    /// The number of seconds after which the distance was nearest to `metres`.
    pub fn second_reaching(&self, metres: f64) -> usize {
        let after = self.distance.partition_point(|distance| *distance < metres).min(self.len());
        match self.distance.get(after.saturating_sub(1)..=after) {
            Some([short, past]) if metres - short < past - metres => after - 1,
            _ => after,
        }
    }

    /// With the pauses inside the stretch.
    pub fn elapsed_s(&self, seconds: Range<usize>) -> u32 {
        let stretch = self.at_s.get(seconds).unwrap_or_default();
        stretch.first().zip(stretch.last()).map_or(0, |(first, last)| last - first + 1)
    }

    pub fn distance_in(&self, seconds: Range<usize>) -> Option<f64> {
        Some(self.distance.get(seconds.end)? - self.distance.get(seconds.start)?)
    }

    pub fn ascent_in(&self, seconds: Range<usize>) -> Option<f64> {
        Some(self.ascent.get(seconds.end)? - self.ascent.get(seconds.start)?)
    }
}

/// The upper of the middle two, where there are two.
pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Each unbroken stretch of the seconds under `len` at which something holds.
pub(crate) fn stretches(len: usize, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = vec![];
    for second in (0..len).filter(|second| holds(*second)) {
        match found.last_mut() {
            Some(last) if last.end == second => last.end += 1,
            _ => found.push(second..second + 1),
        }
    }
    found
}
