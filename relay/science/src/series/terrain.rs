//! How steep each second was, and how much was climbed.

use super::{Channel, median};
use crate::believable::STOPPED_MPS;
use crate::grade::{STEEPEST, effort_ratio};
use crate::numbers::running_total;

/// Altitude is averaged, and grade measured, this far to either side.
const REACH_M: f64 = 25.0;

const HYSTERESIS_M: f64 = 3.0;

/// As the fields of [`crate::Series`].
#[derive(Default)]
pub(crate) struct Terrain {
    pub grade: Channel,
    pub ascent: Vec<f64>,
    is_exact: bool,
}

impl Terrain {
    pub fn of_belt(grade: Channel, distance: &[f64]) -> Self {
        let rise = |(second, step): (usize, &[f64])| (step[1] - step[0]) * grade.get(second).unwrap_or(0.0).max(0.0);
        let ascent =
            if distance.is_empty() { vec![] } else { running_total(distance.windows(2).enumerate().map(rise)) };
        Self { grade, ascent, is_exact: true }
    }

    pub fn of_ground(altitude: &Channel, distance: &[f64], at_s: &[u32]) -> Self {
        if altitude.is_empty() || distance.is_empty() {
            return Self::default();
        }
        let spans = spans(distance);
        // Weighted by distance, so that standing still does not pull the mean.
        let height = heights(altitude, distance, at_s);
        let area =
            running_total(height.iter().zip(distance.windows(2)).map(|(height, step)| height * (step[1] - step[0])));
        let run = |&(from, to): &(usize, usize)| distance[to] - distance[from];
        let smooth: Vec<f64> = spans.iter().map(|span| (area[span.1] - area[span.0]) / run(span)).collect();
        let grade = spans.iter().take(at_s.len()).map(|span| {
            (run(span) >= REACH_M).then(|| ((smooth[span.1] - smooth[span.0]) / run(span)).clamp(-STEEPEST, STEEPEST))
        });
        Self { grade: grade.collect(), ascent: ascent(&smooth), is_exact: false }
    }

    /// Nobody keeps their pace up a wall, so a wall at full pace is a fault of the altitude.
    pub fn flat_speed(&self, speed: &Channel) -> Channel {
        let flat = speed.map(|second, speed| Some(speed * self.grade.get(second).map_or(1.0, effort_ratio)));
        if self.is_exact || self.grade.is_empty() {
            return flat;
        }
        let usual = median(flat.values(..).filter(|mps| *mps >= STOPPED_MPS)).unwrap_or(0.0);
        let most = (MOST_OVER_USUAL * usual).max(ANYONES_FLAT_MPS);
        flat.map(|second, flat| Some(flat.min(most.max(ANY_PACES_RATIO * speed.get(second)?))))
    }
}

/// Above the start, without what changed during a pause or all at once.
fn heights(altitude: &Channel, distance: &[f64], at_s: &[u32]) -> Vec<f64> {
    let mut last: Option<(usize, f64)> = None;
    let mut height = 0.0;
    let heights = (0..at_s.len()).map(|second| {
        let Some(now) = altitude.get(second) else { return height };
        let (since, before) = *last.get_or_insert((second, now));
        let resumed = second > 0 && at_s[second] > at_s[second - 1] + 1;
        let possible = LARGEST_STEP_M.max(STEEPEST * (distance[second] - distance[since]));
        if !resumed && (now - before).abs() <= possible {
            height += now - before;
        }
        if now != before {
            last = Some((second, now));
        }
        height
    });
    heights.collect()
}

/// For each place, the nearest places that are [`REACH_M`] behind and ahead, or else the ends.
fn spans(distance: &[f64]) -> Vec<(usize, usize)> {
    let (mut from, mut to) = (0, 0);
    let spans = distance.iter().map(|here| {
        while distance[from + 1] <= here - REACH_M {
            from += 1;
        }
        while to + 1 < distance.len() && distance[to] < here + REACH_M {
            to += 1;
        }
        (from, to)
    });
    spans.collect()
}

/// A climb counts from its foot once it has risen by the hysteresis, and ends when it has fallen by as much.
fn ascent(heights: &[f64]) -> Vec<f64> {
    let (mut total, mut turn, mut climbing) = (0.0, f64::INFINITY, false);
    let totals = heights.iter().map(|&height| {
        let rise = height - turn;
        if rise >= HYSTERESIS_M || (climbing && rise > 0.0) {
            (total, turn, climbing) = (total + rise, height, true);
        } else if rise <= -HYSTERESIS_M || (!climbing && rise < 0.0) {
            (turn, climbing) = (height, false);
        }
        total
    });
    totals.collect()
}

/// A larger change between two readings is an altimeter setting itself.
const LARGEST_STEP_M: f64 = 25.0;

/// A flat speed from altitude is believed up to the highest of these: over the median, over the speed, and outright.
const MOST_OVER_USUAL: f64 = 1.35;

const ANY_PACES_RATIO: f64 = 1.2;

const ANYONES_FLAT_MPS: f64 = 3.0;
