//! The sport of a session that names none.

use spotter_model::Kph;
use spotter_model::activity::{ActivityType, Session};

use crate::believable::STOPPED_MPS;
use crate::figures;
use crate::series::{Series, mean, median};

/// From the usual speed, cadence and power. `Other` when they could mean more than one sport.
pub fn guess_type(session: &Session) -> ActivityType {
    let series = Series::of(session);
    let figures = figures::whole(session, &series);
    let speeds = series.speed.smoothed(7);
    let moving = || speeds.values(..).filter(|mps| *mps >= STOPPED_MPS);
    let kmh = median(moving()).map(Kph::from_mps).or(figures.speed()).map(f64::from);
    let cadence = median(series.cadence.values(..)).or(figures.mean_cadence);
    // A slow ride still rolls down hills faster than anyone runs.
    let fast_share = mean(moving().map(|mps| f64::from(Kph::from_mps(mps).0 > 23.0))).unwrap_or(0.0);
    let has_power = figures.mean_power.is_some();
    let has_form = session.stated.dynamics.ground_contact_ms.is_some() || !series.ground_contact.is_empty();
    // Without a sport, a reader cannot tell whether a cadence counts one foot or both.
    match (kmh, cadence) {
        (None, _) if !session.sets.is_empty() => ActivityType::Strength,
        (Some(50.0..), _) => ActivityType::Other,
        (Some(7.0..22.0), _) if has_form => ActivityType::Run,
        (Some(6.0..22.0), Some(140.0..)) => ActivityType::Run,
        (Some(19.0..), _) => ActivityType::Cycle,
        (Some(_), _) if fast_share > 0.05 => ActivityType::Cycle,
        (Some(_), None) if fast_share > 0.01 => ActivityType::Other,
        (None, Some(50.0..125.0)) if has_power => ActivityType::Cycle,
        (Some(11.0..), Some(40.0..70.0)) => ActivityType::Cycle,
        (Some(7.0..16.0), None) if !has_power => ActivityType::Run,
        (Some(6.0..17.0), Some(70.0..)) => ActivityType::Run,
        (Some(2.0..7.0), None | Some(40.0..)) if !has_power => ActivityType::Walk,
        _ => ActivityType::Other,
    }
}
