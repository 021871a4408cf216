//! Detrended fluctuation analysis.

use std::ops::RangeInclusive;

use spotter_model::Millis;

use crate::numbers::{Line, mean, running_total};

const BOX_BEATS: RangeInclusive<usize> = 4..=16;
/// Four of the largest box.
const FEWEST_BEATS: usize = 64;
/// Under this the intervals were worked out from a heart rate, or hardly vary at all.
const LEAST_FLUCTUATION_MS: f64 = 0.01;

/// The short-term scaling exponent α1 of the beats that were kept.
pub fn alpha1(beats: &[Option<Millis>]) -> Option<f64> {
    let kept = || beats.iter().flatten().map(|interval| interval.0);
    let centre = mean(kept()).filter(|_| kept().count() >= FEWEST_BEATS)?;
    let walk = &running_total(kept().map(|ms| ms - centre))[1..];
    let fluctuation = |size: usize| {
        let squares = walk.chunks_exact(size).filter_map(|values| {
            let points = || (0..).map(f64::from).zip(values.iter().copied());
            let line = Line::through(points)?;
            mean(points().map(|(x, y)| (y - line.at(x)).powi(2)))
        });
        let fluctuation = Some(mean(squares)?.sqrt()).filter(|ms| *ms >= LEAST_FLUCTUATION_MS)?;
        Some(((size as f64).ln(), fluctuation.ln()))
    };
    let points: Vec<(f64, f64)> = BOX_BEATS.map(fluctuation).collect::<Option<_>>()?;
    Some(Line::through(|| points.iter().copied())?.slope)
}
