//! Output against heart rate.

use std::ops::Range;

use spotter_model::activity::{ActivityType, Session};
use spotter_model::{Bpm, Kph};

use super::{Digest, Steady};
use crate::numbers::round;
use crate::power;
use crate::series::{Channel, Series};

const SHORTEST_STEADY_S: u32 = 20 * 60;
/// Heart rate takes this long to settle.
const SETTLING_S: u32 = 5 * 60;
const WARM_UP_S: usize = 10 * 60;
const SHORTEST_FOR_DECOUPLING_S: usize = 30 * 60;
/// Weighted output over its mean.
const MOST_VARIABILITY: f64 = 1.10;
/// The harder half's output over the easier's.
const MOST_BETWEEN_HALVES: f64 = 1.15;
/// Likewise, for decoupling; and the fall in heart rate that shows that the athlete eased off.
const SAME_EFFORT: f64 = 1.05;
const EASED_BPM: f64 = 2.0;
/// Elapsed over timer time. A rest lowers the heart rate and costs no speed.
const MOST_PAUSED: f64 = 1.15;
/// Of the seconds, those with both output and heart rate.
const LEAST_COVERAGE: f64 = 0.8;
/// A summary shows less of what happened, so it must be clearer.
const MOST_PAUSED_IN_SUMMARY: f64 = 1.05;
const MOST_PEAK_OVER_MEAN: f64 = 1.15;

pub fn steady(series: &Series, digest: &Digest) -> Option<Steady> {
    let figures = &digest.figures;
    if figures.timer_s < SHORTEST_STEADY_S || digest.reps > 0 {
        return None;
    }
    let (seconds, flat_speed, heart_rate) = if series.flat_speed.is_empty() || series.heart_rate.is_empty() {
        let mean = figures.mean_heart_rate?;
        let is_even = figures.max_heart_rate? / mean <= MOST_PEAK_OVER_MEAN
            && f64::from(figures.elapsed_s) <= MOST_PAUSED_IN_SUMMARY * f64::from(figures.timer_s);
        (figures.timer_s - SETTLING_S, digest.flat_speed.filter(|_| is_even)?, mean)
    } else {
        let seconds = SETTLING_S as usize..series.len();
        let is_long = series.len() as f64 >= LEAST_COVERAGE * f64::from(SHORTEST_STEADY_S);
        let (mps, bpm) = output_and_heart_rate(&series.flat_speed, series, seconds.clone())
            .filter(|_| is_long && unsteadiness(&series.flat_speed, series, seconds.clone()).is_none())?;
        (seconds.len() as u32, Kph::from_mps(mps), Bpm(bpm))
    };
    Some(Steady { seconds, flat_speed: flat_speed.rounded(), heart_rate: Bpm(round(heart_rate.0, 1)) })
}

pub fn efficiency(session: &Session, series: &Series, digest: &Digest) -> Option<f64> {
    if series.calm_heart_rate.is_empty() && !series.heart_rate.is_empty() {
        return None;
    }
    let output = match session.about.kind? {
        ActivityType::Cycle => digest.weighted_power?.0,
        _ => digest.flat_speed.filter(|_| digest.speed_is_trusted)?.mps() * 60.0,
    };
    Some(round(output / digest.figures.mean_heart_rate?.0, 3))
}

pub fn steady_decoupling_pct(session: &Session, series: &Series, digest: &Digest) -> Option<f64> {
    let output = aerobic_output(session.about.kind?, series, digest).ok()?;
    decoupling_pct(output, series, steady_seconds(output, series, digest).ok()?)
}

/// What heart rate is held against: power on a bike, and flat speed on foot. The error says why there is none.
pub fn aerobic_output<'a>(
    sport: ActivityType,
    series: &'a Series,
    digest: &Digest,
) -> Result<&'a Channel, &'static str> {
    match sport {
        ActivityType::Cycle if series.power.is_empty() => {
            Err("it has no power, and a bike's speed does not show effort")
        }
        ActivityType::Cycle => Ok(&series.power),
        _ if !sport.is_on_foot() => Err("it needs a ride, or an activity on foot"),
        _ if !digest.speed_is_trusted || series.flat_speed.is_empty() => {
            Err("it has no believable speed from satellites or a belt")
        }
        _ => Ok(&series.flat_speed),
    }
}

/// The seconds by which decoupling can be judged, or why there are none.
pub fn steady_seconds(output: &Channel, series: &Series, digest: &Digest) -> Result<Range<usize>, &'static str> {
    let seconds = WARM_UP_S..series.len();
    if series.heart_rate.is_empty() {
        Err("it has no heart rate")
    } else if digest.reps > 0 {
        Err("it has intervals, and needs one steady effort")
    } else if seconds.len() < SHORTEST_FOR_DECOUPLING_S {
        Err("it is under 40 minutes long, of which the first 10 are a warm-up")
    } else {
        let why = unsteadiness(output, series, seconds.clone()).or_else(|| change_of_effort(output, series, &seconds));
        why.map_or(Ok(seconds), Err)
    }
}

/// Less output at the same heart rate is decoupling. With a lower heart rate it was a choice.
fn change_of_effort(output: &Channel, series: &Series, seconds: &Range<usize>) -> Option<&'static str> {
    let middle = seconds.start.midpoint(seconds.end);
    let first = output_and_heart_rate(output, series, seconds.start..middle)?;
    let second = output_and_heart_rate(output, series, middle..seconds.end)?;
    if second.0 > SAME_EFFORT * first.0 {
        Some("the second half was harder than the first")
    } else {
        (first.0 > SAME_EFFORT * second.0 && first.1 - second.1 >= EASED_BPM)
            .then_some("output and heart rate both fell in the second half, as in a cool-down")
    }
}

/// The fall in output for each beat, from the first half of a stretch to the second (Friel), steady or not.
pub fn decoupling_pct(output: &Channel, series: &Series, seconds: Range<usize>) -> Option<f64> {
    let middle = seconds.start.midpoint(seconds.end);
    let ratio = |half| {
        output_and_heart_rate(output, series, half).map(|(output, bpm)| output / bpm).filter(|ratio| *ratio > 0.0)
    };
    Some(round(100.0 * (1.0 - ratio(middle..seconds.end)? / ratio(seconds.start..middle)?), 2))
}

/// Why a stretch is not steady, if it is not.
fn unsteadiness(output: &Channel, series: &Series, seconds: Range<usize>) -> Option<&'static str> {
    let middle = seconds.start.midpoint(seconds.end);
    let halves = output.mean(seconds.start..middle).zip(output.mean(middle..seconds.end));
    let weighted = power::weighted(output.values(seconds.clone()));
    if f64::from(series.elapsed_s(seconds.clone())) > MOST_PAUSED * seconds.len() as f64 {
        Some("its pauses were long enough for the heart to recover")
    } else if !halves.is_some_and(|(first, second)| first.max(second) <= MOST_BETWEEN_HALVES * first.min(second)) {
        Some("one half was much harder than the other")
    } else if !weighted.zip(output.mean(seconds)).is_some_and(|(weighted, mean)| weighted / mean <= MOST_VARIABILITY) {
        Some("the effort went up and down too much")
    } else {
        None
    }
}

/// Output and heart rate, over the seconds that have both.
pub fn output_and_heart_rate(output: &Channel, series: &Series, seconds: Range<usize>) -> Option<(f64, f64)> {
    let least = (LEAST_COVERAGE * seconds.len() as f64).max(1.0);
    let both = seconds.filter_map(|second| output.get(second).zip(series.calm_heart_rate.get(second)));
    let (count, output, bpm) =
        both.fold((0.0, 0.0, 0.0), |sums, pair| (sums.0 + 1.0, sums.1 + pair.0, sums.2 + pair.1));
    (count >= least).then(|| (output / count, bpm / count))
}
