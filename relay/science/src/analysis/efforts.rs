//! The fastest stretch of each standard distance in a run.

use std::ops::Range;

use spotter_model::Meters;

use super::{Digest, EFFORT_DISTANCES, Effort};
use crate::numbers::round;
use crate::{Series, believable};

/// A summary may be this much longer than a distance and still count as it.
const MOST_OVER: f64 = 1.03;
/// Exports round to 10 m, so they give the half marathon as 21.09 or 21.10 km.
const ROUNDING_M: f64 = 10.0;

pub fn best(series: &Series, digest: &Digest) -> Vec<Effort> {
    let legs = legs(series);
    let efforts = EFFORT_DISTANCES.into_iter().filter_map(|distance| {
        let recorded = legs.iter().filter_map(|leg| fastest(leg, distance)).min_by(|a, b| a.0.total_cmp(&b.0));
        let (elapsed_s, effort_ratio) =
            recorded.or_else(|| whole(digest, distance).filter(|_| series.carried.is_empty()))?;
        let effort = Effort { distance, elapsed_s: round(elapsed_s, 1), flat_s: round(elapsed_s / effort_ratio, 1) };
        (distance.0 / elapsed_s <= believable::fastest_run_mps(elapsed_s) && effort.flat_s.is_finite())
            .then_some(effort)
    });
    efforts.collect()
}

/// The time and effort ratio of a run that is this distance and little more.
fn whole(digest: &Digest, distance: Meters) -> Option<(f64, f64)> {
    let figures = &digest.figures;
    let least = distance.0 - if distance.0 % ROUNDING_M == 0.0 { 0.0 } else { ROUNDING_M };
    let run = believable::within(figures.distance, least..=MOST_OVER * distance.0)?;
    Some((f64::from(figures.elapsed_s) * (distance / run), digest.flat_speed? / figures.speed()?))
}

#[derive(Clone, Copy)]
struct Mark {
    at_s: f64,
    metres: f64,
    flat_metres: f64,
}

/// The marks of each part of the run between rides in a vehicle.
fn legs(series: &Series) -> Vec<Vec<Mark>> {
    if series.distance.is_empty() {
        return vec![];
    }
    let starts = std::iter::once(0).chain(series.carried.iter().map(|ride| ride.end));
    let ends = series.carried.iter().map(|ride| ride.start).chain([series.len()]);
    starts.zip(ends).map(|(start, end)| marks(series, start..end)).collect()
}

/// One at the start of each second, and one more before each pause and at the end.
fn marks(series: &Series, seconds: Range<usize>) -> Vec<Mark> {
    let mut marks = Vec::with_capacity(seconds.len() + 1);
    let mut extra = 0.0;
    for second in seconds.clone() {
        let (at_s, metres) = (series.at_s[second], series.distance[second]);
        marks.push(Mark { at_s: at_s.into(), metres, flat_metres: metres + extra });
        let step = series.speed.get(second).unwrap_or(0.0);
        extra += series.flat_speed.get(second).unwrap_or(step) - step;
        if second + 1 == seconds.end || series.at_s[second + 1] > at_s + 1 {
            let metres = (metres + step).min(series.distance[second + 1]);
            marks.push(Mark { at_s: (at_s + 1).into(), metres, flat_metres: metres + extra });
        }
    }
    marks
}

/// Its time and effort ratio. Speed is even between marks, so the best stretch starts or ends at one.
fn fastest(marks: &[Mark], Meters(distance): Meters) -> Option<(f64, f64)> {
    let mut best: Option<(Mark, Mark)> = None;
    let mut offer = |from: Mark, to: Mark| {
        if best.is_none_or(|(start, end)| to.at_s - from.at_s < end.at_s - start.at_s) {
            best = Some((from, to));
        }
    };
    let mut start = 0;
    for end in 1..marks.len() {
        while marks[end].metres - marks[start].metres >= distance {
            offer(marks[start], between(marks[end - 1], marks[end], marks[start].metres + distance));
            start += 1;
        }
        if start > 0 {
            offer(between(marks[start - 1], marks[start], marks[end].metres - distance), marks[end]);
        }
    }
    best.map(|(from, to)| (to.at_s - from.at_s, (to.flat_metres - from.flat_metres) / distance))
}

fn between(from: Mark, to: Mark, metres: f64) -> Mark {
    let share = ((metres - from.metres) / (to.metres - from.metres).max(f64::EPSILON)).clamp(0.0, 1.0);
    let mix = |from: f64, to: f64| from + share * (to - from);
    Mark { at_s: mix(from.at_s, to.at_s), metres, flat_metres: mix(from.flat_metres, to.flat_metres) }
}
