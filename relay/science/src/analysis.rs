//! What is worked out once from a session, when it arrives.
//!
//! Nothing here depends on the athlete's thresholds, weight or other activities, so none of it goes out of date when
//! those change. Values are rounded to what is worth storing, and what was not measured is `None`.

mod aerobic;
mod efforts;
mod guess;
mod heart;
pub(crate) mod pacing;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::{ActivityType, Session};
use spotter_model::{Bpm, Celsius, Kcal, Kph, Meters, Millis, Watts};

pub use self::aerobic::{aerobic_output, decoupling_pct, output_and_heart_rate, steady_seconds};
pub use self::guess::guess_type;
use crate::believable::{self, within};
pub use crate::figures::{Figures, LapFigures};
pub use crate::hrv::Hrv;
use crate::intervals::{Intervals, RepSet};
use crate::numbers::round;
use crate::{Histogram, Series, energy, figures, hrv, power};

/// The distances of [`Digest::best_efforts`]. Those from 400 m to 5 km also serve critical speed.
pub const EFFORT_DISTANCES: [Meters; 9] = [
    Meters(400.0),
    Meters(1000.0),
    Meters(1609.344),
    Meters(3000.0),
    Meters(5000.0),
    Meters(10_000.0),
    Meters(15_000.0),
    Meters(21_097.5),
    Meters(42_195.0),
];
/// The durations of [`Digest::power_curve`].
pub const POWER_SECONDS: [u32; 12] = [1, 5, 15, 30, 60, 120, 180, 300, 480, 720, 1200, 3600];

/// Speed from one second to the next is mostly noise, so the histogram has the mean of this many to either side.
const SPEED_REACH_S: usize = 7;

/// For a session that names no sport, set `about.kind` from [`guess_type`] first.
pub fn analyse(session: &Session) -> Analysis {
    let series = Series::of(session);
    let digest = digest(session, &series);
    let intervals: Vec<Millis> = session.track.beats.iter().map(|beat| beat.interval).collect();
    let temperature = within(session.stated.temperature_c, believable::TEMPERATURE);
    let detail = Detail {
        splits: figures::splits(session, &series),
        laps: figures::laps(session, &series),
        halves: figures::halves(session, &series),
        hr_recovery_60s: digest.sustained_heart_rate.and_then(|peak| heart::recovery(&series, peak)),
        hr_recovery_120s: within(session.stated.hr_recovery, believable::HEART_RATE_FALL).map(Bpm::rounded),
        hrv: hrv::in_exercise(&intervals),
        temperature: temperature.or_else(|| series.temperature.mean(..).map(Celsius)).map(Celsius::rounded),
    };
    Analysis { digest, detail }
}

fn digest(session: &Session, series: &Series) -> Digest {
    let (stated, figures) = (&session.stated, figures::whole(session, series));
    let speed_is_trusted = pacing::speed_is_trusted(session, series, &figures);
    let flat_speeds = series.flat_speed.smoothed(SPEED_REACH_S);
    let weighted_power = power::weighted(series.power.values(..)).map(Watts);
    let timer_s = series.len().max(figures.timer_s as usize);
    let effect = |stated| within(stated, believable::TRAINING_EFFECT).map(|effect| round(effect, 1));
    let intervals = Intervals::of(session, series);
    let mut digest = Digest {
        figures,
        has_track: !series.is_empty(),
        speed_is_trusted,
        calories: within(stated.calories, believable::CALORIES).map(Kcal::rounded),
        kcal_per_kg: energy::kcal_per_kg_on_foot(series).map(|kcal| round(kcal, 3)),
        flat_speed: pacing::flat_speed(session, series, &figures).map(Kph::rounded),
        weighted_speed: power::weighted(series.flat_speed.values(..)).map(|mps| Kph::from_mps(mps).rounded()),
        weighted_power: weighted_power.or(within(stated.weighted_power_w, believable::MEAN_POWER)).map(Watts::rounded),
        power_coverage: (!series.is_empty()).then(|| round(series.power.values(..).count() as f64 / timer_s as f64, 3)),
        device_ftp: within(stated.ftp_w, believable::MEAN_POWER).map(Watts::rounded),
        sustained_heart_rate: heart::sustained(series),
        heart_rates: Histogram::of(series.heart_rate.values(..), 1.0),
        flat_speeds: Histogram::of(flat_speeds.values(..).map(|mps| Kph::from_mps(mps).0), 0.1),
        powers: Histogram::of(series.power.values(..), 5.0),
        power_curve: power::curve(series, &POWER_SECONDS).into_iter().map(Watts::rounded).collect(),
        reps: intervals.as_ref().map_or(0, |found| found.reps.len() as u32),
        main_set: intervals.and_then(|found| found.main_set()),
        on_target_pct: pacing::on_target_pct(series),
        aerobic_effect: effect(stated.aerobic_effect),
        anaerobic_effect: effect(stated.anaerobic_effect),
        ..Digest::default()
    };
    if speed_is_trusted && session.about.kind == Some(ActivityType::Run) {
        digest.best_efforts = efforts::best(series, &digest);
        digest.steady = aerobic::steady(series, &digest);
        digest.late_fade_pct = pacing::late_fade_pct(series).filter(|_| digest.reps == 0);
    }
    digest.efficiency = aerobic::efficiency(session, series, &digest);
    digest.decoupling_pct = aerobic::steady_decoupling_pct(session, series, &digest);
    digest
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub digest: Digest,
    pub detail: Detail,
}

/// The small part, which is held in memory for every activity of an athlete.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    /// The source's own figures where it states believable ones, and otherwise those of the track.
    pub figures: Figures,
    /// False for a summary row or the athlete's word.
    pub has_track: bool,
    /// Distance came from satellites or a belt, and is believable: not a wrist's guess indoors, nor a car ride.
    pub speed_is_trusted: bool,
    /// The source's own.
    pub calories: Option<Kcal>,
    /// Gross energy by the ACSM equations, from a track on foot.
    pub kcal_per_kg: Option<f64>,
    /// The mean of the speed that the same effort would give on the flat. On foot only.
    pub flat_speed: Option<Kph>,
    /// The same, weighted as power is. Needs a track.
    pub weighted_speed: Option<Kph>,
    /// The track's, or else the source's own.
    pub weighted_power: Option<Watts>,
    /// The share of timer time that has a power reading, from 0 to 1. `None` without a track.
    pub power_coverage: Option<f64>,
    /// What the device was set to.
    pub device_ftp: Option<Watts>,
    /// The highest heart rate that was held for 30 s while the sensor was calm, so no bad reading.
    pub sustained_heart_rate: Option<Bpm>,
    /// Timer seconds at each heart rate in bpm, flat speed in km/h (on foot only) and power in watts.
    pub heart_rates: Option<Histogram>,
    pub flat_speeds: Option<Histogram>,
    pub powers: Option<Histogram>,
    /// For each of [`EFFORT_DISTANCES`] that a run with trusted speed covers. A summary has at most the one that it is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub best_efforts: Vec<Effort>,
    /// The best mean for each of [`POWER_SECONDS`], as far as the track lasts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub power_curve: Vec<Watts>,
    /// A steady run of 20 minutes or more with heart rate and trusted speed, less its first five.
    pub steady: Option<Steady>,
    /// Weighted watts on a bike, or flat metres a minute on foot, for each bpm.
    pub efficiency: Option<f64>,
    /// Steady efforts only.
    pub decoupling_pct: Option<f64>,
    /// Hard stretches with recoveries between them, by laps or by pace or power; 0 unless there are two or more.
    pub reps: u32,
    /// The like reps that took the most time, by which one interval session is compared with another.
    pub main_set: Option<RepSet>,
    /// How much slower, on the flat, a run's last quarter was than its first half.
    pub late_fade_pct: Option<f64>,
    /// The share of the time with a target that was spent at it.
    pub on_target_pct: Option<f64>,
    /// The device's own.
    pub aerobic_effect: Option<f64>,
    pub anaerobic_effect: Option<f64>,
}

/// The fastest stretch of one distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub distance: Meters,
    /// With any pause inside it.
    pub elapsed_s: f64,
    /// What it would have taken on the flat.
    pub flat_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steady {
    pub seconds: u32,
    pub flat_speed: Kph,
    pub heart_rate: Bpm,
}

/// The large part, which is read for one activity at a time.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// Each kilometre, and then the remainder.
    pub splits: Vec<Figures>,
    pub laps: Vec<LapFigures>,
    /// Of equal distance.
    pub halves: Option<[Figures; 2]>,
    /// The largest fall in the minute after an effort.
    pub hr_recovery_60s: Option<Bpm>,
    /// The device's own, two minutes after the end.
    pub hr_recovery_120s: Option<Bpm>,
    pub hrv: Option<Hrv>,
    /// By the device's thermometer, which a body warms.
    pub temperature: Option<Celsius>,
}
