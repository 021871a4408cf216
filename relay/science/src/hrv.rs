//! Heart-rate variability from beat-to-beat intervals in exercise.

mod dfa;
mod threshold;
mod windows;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use spotter_model::Millis;

pub use self::dfa::alpha1;
pub use self::threshold::{AEROBIC_ALPHA1, AerobicThreshold, HARD_ALPHA1};
pub use self::windows::{Beats, Reading, WINDOW_S, Window};
use crate::numbers::round;
use crate::series::mean;

const INTERVAL_MS: RangeInclusive<f64> = 270.0..=2000.0;
/// A beat is judged against the median of itself and this many to either side.
const NEIGHBOURS: usize = 5;
const TOLERANCE: f64 = 0.05;
const MOST_REJECTED_PCT: f64 = 5.0;
const FEWEST_BEATS: usize = 30;

/// `None` for too few beats.
pub fn in_exercise(intervals: &[Millis]) -> Option<Hrv> {
    if intervals.len() < FEWEST_BEATS {
        return None;
    }
    let beats = without_artefacts(intervals);
    let rejected_pct = rejected_pct(&beats);
    let shown = |ms: Option<Millis>| ms.filter(|_| rejected_pct <= MOST_REJECTED_PCT).map(|ms| Millis(round(ms.0, 2)));
    Some(Hrv {
        beats: u32::try_from(beats.len()).unwrap_or(u32::MAX),
        rejected_pct: round(rejected_pct, 1),
        rmssd: shown(rmssd(&beats)),
        sdnn: shown(sdnn(&beats)),
    })
}

/// Each interval, or `None` where it is rejected.
pub fn without_artefacts(intervals: &[Millis]) -> Vec<Option<Millis>> {
    let mut window = Vec::with_capacity(2 * NEIGHBOURS + 1);
    let judged = intervals.iter().enumerate().map(|(beat, interval)| {
        let around = &intervals[beat.saturating_sub(NEIGHBOURS)..(beat + NEIGHBOURS + 1).min(intervals.len())];
        window.clear();
        window.extend(around.iter().map(|interval| interval.0));
        window.sort_unstable_by(f64::total_cmp);
        let median = window[window.len() / 2].midpoint(window[(window.len() - 1) / 2]);
        (INTERVAL_MS.contains(&interval.0) && (interval.0 / median - 1.0).abs() <= TOLERANCE).then_some(*interval)
    });
    judged.collect()
}

fn rejected_pct(beats: &[Option<Millis>]) -> f64 {
    100.0 * beats.iter().filter(|beat| beat.is_none()).count() as f64 / beats.len().max(1) as f64
}

/// No difference is taken across a rejected beat.
pub fn rmssd(beats: &[Option<Millis>]) -> Option<Millis> {
    Some(Millis(mean(beats.windows(2).filter_map(|pair| Some((pair[1]? - pair[0]?).0.powi(2))))?.sqrt()))
}

/// The sample standard deviation.
pub fn sdnn(beats: &[Option<Millis>]) -> Option<Millis> {
    let kept = || beats.iter().flatten().map(|interval| interval.0);
    let (centre, count) = (mean(kept())?, kept().count());
    (count > 1).then(|| Millis((kept().map(|ms| (ms - centre).powi(2)).sum::<f64>() / (count - 1) as f64).sqrt()))
}

/// From beat-to-beat intervals during the activity, after artefacts are rejected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hrv {
    pub beats: u32,
    pub rejected_pct: f64,
    /// `None` when too many were rejected.
    pub rmssd: Option<Millis>,
    pub sdnn: Option<Millis>,
}
