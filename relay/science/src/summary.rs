//! The figures of a whole activity and of its laps.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use spotter_model::recording::Recording;
use spotter_model::workout::{Intensity, MAX_STEPS};
use spotter_model::{Bpm, Kph, Meters, Watts};

/// Laps past this count towards the whole, and get no figures of their own.
pub const MAX_LAPS: usize = MAX_STEPS;

pub fn analyse(recording: &Recording) -> Analysis {
    let laps = recording.lap_ranges().take(MAX_LAPS).map(|(lap, range)| LapFigures {
        name: lap.name.as_deref().map(spotter_model::text::excerpt),
        intensity: lap.intensity,
        figures: figures(recording, range),
    });
    Analysis { whole: figures(recording, 0..recording.samples.len()), laps: laps.collect() }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub whole: Figures,
    pub laps: Vec<LapFigures>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LapFigures {
    pub name: Option<String>,
    pub intensity: Option<Intensity>,
    pub figures: Figures,
}

/// Rounded for showing. Pauses are left out, and what no sensor measured is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    pub timer_s: u32,
    /// With pauses.
    pub elapsed_s: u32,
    pub distance: Option<Meters>,
    pub ascent: Option<Meters>,
    /// Timer time over distance, as is `mean_speed`, so that the three agree.
    pub pace_s_per_km: Option<f64>,
    pub mean_speed: Option<Kph>,
    pub mean_heart_rate: Option<Bpm>,
    pub max_heart_rate: Option<Bpm>,
    /// Revolutions a minute on a bike; steps of both feet a minute on foot.
    pub mean_cadence: Option<f64>,
    pub mean_stride: Option<Meters>,
    pub mean_power: Option<Watts>,
    pub max_power: Option<Watts>,
    /// Over the seconds that have a power reading.
    pub work_kj: Option<f64>,
}

fn figures(recording: &Recording, range: Range<usize>) -> Figures {
    let totals = recording.totals_of(range.clone());
    let active = || recording.samples.get(range.clone()).unwrap_or_default().iter().filter(|sample| !sample.paused);
    let seconds = f64::from(totals.timer_s);
    // Under a metre, a pace is only noise.
    let metres_a_second = totals.distance.filter(|distance| distance.0 >= 1.0).map(|distance| distance.0 / seconds);
    let joules = active().filter_map(|sample| sample.power).reduce(|sum, power| sum + power);
    let strides = || active().filter_map(|sample| sample.stride).filter(|stride| stride.0 > 0.0);
    Figures {
        timer_s: totals.timer_s,
        elapsed_s: totals.elapsed_s,
        distance: rounded(totals.distance, 1),
        ascent: rounded(totals.ascent, 1),
        pace_s_per_km: rounded(metres_a_second.filter(|speed| speed.is_finite()).map(|speed| 1000.0 / speed), 1),
        mean_speed: rounded(metres_a_second.map(Kph::from_mps), 2),
        mean_heart_rate: rounded(totals.heart_rate.map(|spread| spread.mean), 0),
        max_heart_rate: rounded(totals.heart_rate.map(|spread| spread.max), 0),
        mean_cadence: rounded(totals.cadence.map(|spread| spread.mean), 0),
        mean_stride: rounded(strides().reduce(|a, b| a + b).map(|sum| sum * (1.0 / strides().count() as f64)), 2),
        mean_power: rounded(totals.power.map(|spread| spread.mean), 0),
        max_power: rounded(totals.power.map(|spread| spread.max), 0),
        work_kj: rounded(joules.map(|joules| joules.0 / 1000.0), 1),
    }
}

/// None of these figures can be negative or infinite; a recording that says so has not measured it.
fn rounded<T: From<f64> + Into<f64>>(value: Option<T>, decimals: i32) -> Option<T> {
    let scale = 10f64.powi(decimals);
    let value = (value?.into() * scale).round() / scale + 0.0;
    (value.is_finite() && value >= 0.0).then(|| value.into())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn analysed(laps: Value, samples: Vec<Value>) -> Analysis {
        let file = json!({"version": 1, "id": "b-1", "name": "Run", "sport": "running", "utc_offset_s": 0,
            "started_at": "2026-03-01T10:00:00Z", "ended": "completed", "laps": laps, "samples": samples});
        analyse(&Recording::from_json(file.to_string().as_bytes()).unwrap())
    }

    #[test]
    fn pace_is_time_over_distance_and_leaves_out_a_pause() {
        // 400 s at 2.5 m/s, a minute's pause, then 250 s at 4 m/s.
        let first = (1..=400).map(|s| json!({"distance_m": 2.5 * f64::from(s), "hr_bpm": 130, "stride_m": 0.9}));
        let pause = (0..60).map(|_| json!({"distance_m": 1000, "hr_bpm": 90, "paused": true}));
        let second = (1..=250).map(|s| json!({"distance_m": 1000 + 4 * s, "hr_bpm": 156}));
        let laps = json!([{"start_s": 0}, {"start_s": 460, "intensity": "active"}]);
        let Analysis { whole, laps } = analysed(laps, first.chain(pause).chain(second).collect());
        assert_eq!((whole.timer_s, whole.elapsed_s, whole.distance), (650, 710, Some(Meters(2000.0))));
        assert_eq!((whole.pace_s_per_km, whole.mean_speed), (Some(325.0), Some(Kph(11.08))));
        assert_eq!((whole.mean_heart_rate, whole.mean_stride), (Some(Bpm(140.0)), Some(Meters(0.9))));
        assert_eq!((whole.mean_power, whole.work_kj, whole.ascent), (None, None, None));
        assert_eq!(laps.iter().map(|lap| lap.figures.pace_s_per_km).collect::<Vec<_>>(), [Some(400.0), Some(250.0)]);
    }

    #[test]
    fn coasting_lowers_power_and_a_lost_meter_does_not() {
        let samples = [json!({"power_w": 300}), json!({"power_w": 0}), json!({})].map(|sample| vec![sample; 100]);
        let whole = analysed(json!([{"start_s": 0}]), samples.concat()).whole;
        assert_eq!((whole.mean_power, whole.max_power), (Some(Watts(150.0)), Some(Watts(300.0))));
        assert_eq!((whole.work_kj, whole.distance, whole.pace_s_per_km), (Some(30.0), None, None));
    }

    #[test]
    fn impossible_readings_give_no_figure() {
        let samples = vec![json!({"power_w": 1e308, "distance_m": -5}); 3];
        let whole = analysed(json!([{"start_s": 0}]), samples).whole;
        assert_eq!((whole.mean_power, whole.distance, whole.pace_s_per_km), (None, None, None));
    }
}
