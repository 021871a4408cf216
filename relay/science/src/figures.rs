//! The figures of a whole activity, its laps, its kilometres and its halves.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::{ActivityType, Dynamics, Lap, Session, Stated};
use spotter_model::workout::Intensity;
use spotter_model::{Bpm, Kph, Meters, Millis, Watts};

use crate::believable::{self, within};
use crate::numbers::round;
use crate::series::{Channel, Series};

/// The last split takes all that is left.
const MOST_SPLITS: usize = 500;
/// Later laps are left out.
const MOST_LAPS: usize = 500;
const SPLIT_M: f64 = 1000.0;
/// A shorter remainder has no pace worth showing, and joins the split before it.
const LEAST_SPLIT_M: f64 = 10.0;

pub fn whole(session: &Session, series: &Series) -> Figures {
    stretch(session, series, 0..series.len(), &session.stated)
}

pub fn splits(session: &Session, series: &Series) -> Vec<Figures> {
    let Some(total) = series.distance.last() else { return vec![] };
    let count = (((total - LEAST_SPLIT_M) / SPLIT_M).ceil() as usize).min(MOST_SPLITS);
    let mark = |split: usize| if split == count { *total } else { split as f64 * SPLIT_M };
    (0..count).map(|split| between(session, series, mark(split)..mark(split + 1))).collect()
}

pub fn halves(session: &Session, series: &Series) -> Option<[Figures; 2]> {
    let total = *series.distance.last().filter(|total| **total >= 2.0 * LEAST_SPLIT_M)?;
    Some([0.0..total / 2.0, total / 2.0..total].map(|metres| between(session, series, metres)))
}

pub fn laps(session: &Session, series: &Series) -> Vec<LapFigures> {
    let laps = lap_seconds(session, series).map(|(lap, seconds)| LapFigures {
        name: lap.name.clone(),
        intensity: lap.intensity,
        figures: stretch(session, series, seconds, &lap.stated),
    });
    laps.collect()
}

pub fn lap_seconds<'a>(session: &'a Session, series: &Series) -> impl Iterator<Item = (&'a Lap, Range<usize>)> {
    all_lap_seconds(session, series).take(MOST_LAPS)
}

/// Laps never overlap, even when a file has them out of order.
pub fn all_lap_seconds<'a>(session: &'a Session, series: &Series) -> impl Iterator<Item = (&'a Lap, Range<usize>)> {
    let laps = &session.track.laps;
    let mut reached = 0;
    laps.iter().enumerate().map(move |(number, lap)| {
        let start = series.second_at(lap.start_s).max(reached);
        reached = laps.get(number + 1).map_or(series.len(), |next| series.second_at(next.start_s)).max(start);
        (lap, start..reached)
    })
}

fn between(session: &Session, series: &Series, metres: Range<f64>) -> Figures {
    let is_last = series.distance.last().is_some_and(|total| metres.end >= *total);
    let end = if is_last { series.len() } else { series.second_reaching(metres.end) };
    let figures = stretch(session, series, series.second_reaching(metres.start)..end, &Stated::default());
    Figures { distance: Some(Meters(metres.end - metres.start).rounded()), ..figures }
}

/// What is stated, where it is believable, and otherwise what was recorded.
pub fn stretch(session: &Session, series: &Series, seconds: Range<usize>, stated: &Stated) -> Figures {
    let all = || seconds.clone();
    let stated_elapsed_s = within(stated.elapsed_s, believable::DURATION);
    let timer_s = within(stated.timer_s, believable::DURATION)
        .or((!seconds.is_empty()).then_some(seconds.len() as f64))
        .or(stated_elapsed_s)
        .unwrap_or(0.0);
    let elapsed_s = stated_elapsed_s.unwrap_or_else(|| series.elapsed_s(all()).into()).max(timer_s);
    let could_cover = |metres: &Meters| timer_s == 0.0 || believable::SPEED.contains(&(metres.0 / timer_s));
    let distance = within(stated.distance_m, believable::DISTANCE)
        .filter(|metres| metres.0 > 0.0 && could_cover(metres))
        .or_else(|| series.distance_in(all()).map(Meters));
    let heart_rate = |stated, recorded: Option<f64>| within(stated, believable::HEART_RATE).or(recorded.map(Bpm));
    let power = |stated, recorded: Option<f64>| within(stated, believable::MEAN_POWER).or(recorded.map(Watts));
    let recorded_power = series.power.mean(all());
    // Some devices leave coasting out of their mean.
    let counts_zeros = |stated: &Watts| recorded_power.is_none_or(|recorded| stated.0 <= 1.05 * recorded + 1.0);
    let mean_power = power(stated.mean_power_w.filter(counts_zeros), recorded_power);
    let joules =
        series.power.values(all()).reduce(|sum, watts| sum + watts).or(mean_power.map(|mean| mean.0 * timer_s));
    let mean_cadence = within(stated.mean_cadence, believable::CADENCE).or_else(|| series.cadence.mean(all()));
    let stride = || {
        let stepping = all().filter_map(|second| series.speed.get(second).zip(series.cadence.get(second)));
        let (mps, cadence) = stepping
            .reduce(|sums, step| (sums.0 + step.0, sums.1 + step.1))
            .or_else(|| Some((distance?.0 / timer_s, mean_cadence?)))?;
        within(Some(Meters(60.0 * mps / cadence)), believable::STRIDE)
    };
    let mut dynamics = Dynamics::default();
    if session.about.kind.is_some_and(ActivityType::is_on_foot) {
        dynamics = form(series, all(), &stated.dynamics);
        dynamics.stride_m = dynamics.stride_m.or_else(stride).map(Meters::rounded);
    }
    Figures {
        timer_s: timer_s.round() as u32,
        elapsed_s: elapsed_s.round() as u32,
        distance: distance.map(Meters::rounded),
        ascent: within(stated.ascent_m, believable::ASCENT)
            .or_else(|| series.ascent_in(all()).map(Meters))
            .map(|ascent| Meters(round(ascent.0, 1))),
        mean_heart_rate: heart_rate(stated.mean_hr, series.heart_rate.mean(all())).map(Bpm::rounded),
        max_heart_rate: heart_rate(stated.max_hr, series.heart_rate.max(all())).map(Bpm::rounded),
        mean_cadence: mean_cadence.map(|cadence| round(cadence, 1)),
        mean_power: mean_power.map(Watts::rounded),
        max_power: power(stated.max_power_w, series.power.max(all())).map(Watts::rounded),
        work_kj: joules.map(|joules| round(joules / 1000.0, 1)),
        dynamics,
    }
}

fn form(series: &Series, seconds: Range<usize>, stated: &Dynamics) -> Dynamics {
    let mean = |stated: Option<f64>, limits, channel: &Channel, decimals| {
        Some(round(within(stated, limits).or_else(|| channel.mean(seconds.clone()))?, decimals))
    };
    let (contact, oscillation) =
        (stated.ground_contact_ms.map(f64::from), stated.vertical_oscillation_m.map(f64::from));
    Dynamics {
        stride_m: mean(stated.stride_m.map(f64::from), believable::STRIDE, &series.stride, 2).map(Meters),
        ground_contact_ms: mean(contact, believable::GROUND_CONTACT, &series.ground_contact, 0).map(Millis),
        vertical_oscillation_m: mean(oscillation, believable::OSCILLATION, &series.vertical_oscillation, 3).map(Meters),
        vertical_ratio_pct: mean(stated.vertical_ratio_pct, believable::VERTICAL_RATIO, &series.vertical_ratio, 1),
        left_contact_pct: mean(stated.left_contact_pct, believable::LEFT_CONTACT, &series.left_contact, 1),
    }
}

/// Of a whole activity or a stretch of it, without pauses.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    pub timer_s: u32,
    /// With pauses, so never under `timer_s`.
    pub elapsed_s: u32,
    pub distance: Option<Meters>,
    pub ascent: Option<Meters>,
    pub mean_heart_rate: Option<Bpm>,
    pub max_heart_rate: Option<Bpm>,
    /// Revolutions a minute on a bike; steps of both feet a minute on foot.
    pub mean_cadence: Option<f64>,
    pub mean_power: Option<Watts>,
    pub max_power: Option<Watts>,
    /// Over the seconds that have a power reading.
    pub work_kj: Option<f64>,
    #[serde(skip_serializing_if = "Dynamics::is_empty")]
    pub dynamics: Dynamics,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LapFigures {
    pub name: Option<String>,
    pub intensity: Option<Intensity>,
    pub figures: Figures,
}

impl Figures {
    /// Distance over timer time, so that the three agree. Under a metre it would be only noise.
    pub fn speed(&self) -> Option<Kph> {
        let distance = self.distance.filter(|distance| distance.0 >= 1.0 && self.timer_s > 0)?;
        Some(Kph::from_mps(distance.0 / f64::from(self.timer_s)))
    }
}
