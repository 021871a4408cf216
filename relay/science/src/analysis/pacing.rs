//! Whether speed can be believed, what it is worth on the flat, and how well it was held.

use spotter_model::Kph;
use spotter_model::activity::{ActivityType, OWN_SOURCE, SELF_REPORTED, Session};

use crate::believable::{self, within};
use crate::figures::Figures;
use crate::grade;
use crate::numbers::round;
use crate::series::{Series, mean};

/// Of the distance. With more, the activity's own totals mean little.
const MOST_CARRIED: f64 = 0.1;
const SLOWEST_MPS: f64 = 0.3;
const FASTEST_WALK_MPS: f64 = 4.5;
const FASTEST_RIDE_MPS: f64 = 20.0;
const SHORTEST_FOR_FADE_S: usize = 600;
/// Readings are averaged this far to either side before they are held against a target.
pub const TARGET_REACH_S: usize = 2;
/// Each is a share of the target and a least margin, in metres a second or watts.
pub const SPEED_MARGIN: (f64, f64) = (0.03, 0.3 / 3.6);
pub const POWER_MARGIN: (f64, f64) = (0.05, 10.0);

pub fn speed_is_trusted(session: &Session, series: &Series, figures: &Figures) -> bool {
    let (about, points) = (&session.about, &session.track.points);
    let fastest = match about.kind {
        Some(ActivityType::Run) => believable::fastest_run_mps(figures.timer_s.into()),
        Some(ActivityType::Walk | ActivityType::Hike) => FASTEST_WALK_MPS,
        _ => FASTEST_RIDE_MPS,
    };
    let is_believable = within(figures.speed().map(Kph::mps), SLOWEST_MPS..=fastest).is_some();
    let carried: f64 = series.carried.iter().filter_map(|ride| series.distance_in(ride.clone())).sum();
    let source = about.source.as_deref();
    let on_belt = about.kind.is_some_and(ActivityType::is_on_foot)
        && (source == Some(OWN_SOURCE)
            || session.track.from_machine
            || points.iter().any(|point| point.incline.is_some()));
    let outdoors = match about.indoor {
        Some(indoor) => !indoor,
        None => series.is_empty() || points.iter().any(|point| point.position.is_some()),
    };
    is_believable
        && (on_belt || outdoors)
        && source != Some(SELF_REPORTED)
        && series.distance.last().is_none_or(|total| carried <= MOST_CARRIED * total)
}

pub fn flat_speed(session: &Session, series: &Series, figures: &Figures) -> Option<Kph> {
    session.about.kind.filter(|kind| kind.is_on_foot())?;
    let speed = figures.speed()?;
    if let Some((flat, recorded)) = series.flat_speed.mean(..).zip(series.speed.mean(..))
        && !(series.grade.is_empty() && series.carried.is_empty())
    {
        // As a share of the activity's own speed, so that the two are equal on the flat.
        let is_whole = series.carried.is_empty() && recorded > 0.0;
        return Some(if is_whole { speed * (flat / recorded) } else { Kph::from_mps(flat) });
    }
    let stated = within(session.stated.flat_speed_kmh, 0.8 * speed.0..=4.0 * speed.0);
    let climb = figures.ascent.zip(figures.distance).filter(|_| session.about.indoor != Some(true));
    stated.or(Some(speed * climb.map_or(1.0, |(ascent, distance)| grade::loop_ratio(ascent.0, distance.0))))
}

/// The fall in flat speed from the first half of the distance to the last quarter.
pub fn late_fade_pct(series: &Series) -> Option<f64> {
    let total = series.distance.last().filter(|_| series.len() >= SHORTEST_FOR_FADE_S)?;
    // Standing about after the finish is no fade.
    let moving = |seconds| mean(series.flat_speed.values(seconds).filter(|mps| *mps >= believable::STOPPED_MPS));
    let early = moving(0..series.second_reaching(total / 2.0))?;
    let late = moving(series.second_reaching(0.75 * total)..series.len())?;
    Some(round(100.0 * (1.0 - late / early), 1))
}

/// Seconds with a target but no reading are left out.
pub fn on_target_pct(series: &Series) -> Option<f64> {
    if series.target_speed.is_empty() && series.target_power.is_empty() {
        return None;
    }
    let pairs =
        [(&series.target_power, &series.power, POWER_MARGIN), (&series.target_speed, &series.speed, SPEED_MARGIN)]
            .map(|(targets, readings, margin)| (targets, readings, readings.smoothed(TARGET_REACH_S), margin));
    let judged = (0..series.len()).filter_map(|second| {
        pairs.iter().find_map(|(targets, readings, smoothed, (share, least))| {
            let target = targets.get(second).filter(|target| *target > 0.0)?;
            let miss = (readings.get(second)? - target).abs().min((smoothed.get(second)? - target).abs());
            Some(f64::from(miss <= least.max(share * target)))
        })
    });
    Some(round(100.0 * mean(judged)?, 1))
}
