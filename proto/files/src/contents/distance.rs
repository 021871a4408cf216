//! A distance along the track that never falls.

use std::ops::Range;

use spotter_model::Meters;
use spotter_model::activity::{Point, Position, Track};

/// The mean radius, as the IUGG gives it.
const EARTH_M: f64 = 6_371_008.8;

/// The file's own distances where it has any, and otherwise those between its positions.
pub fn settle(track: &mut Track) {
    if track.points.iter().any(|point| point.distance > Some(Meters::ZERO)) {
        mend(&mut track.points);
    } else {
        measure(&mut track.points, &track.pauses);
    }
}

/// Drops dropouts and lone wild values, and adds up a count that starts again, as some do at each lap.
fn mend(points: &mut [Point]) {
    let mut slots = points.iter_mut().map(|point| &mut point.distance).filter(|slot| slot.is_some()).peekable();
    let (mut latest, mut carried) = (Meters::ZERO, Meters::ZERO);
    while let Some(slot) = slots.next() {
        let Some(value) = slot.take() else { continue };
        let next = slots.peek().and_then(|next| **next);
        let dropout = value == Meters::ZERO && latest > Meters::ZERO;
        let lone = next.is_some_and(|next| next > Meters::ZERO && next >= latest && (value < latest || value > next));
        if dropout || lone {
            continue;
        }
        if value < latest * 0.5 {
            (carried, latest) = (carried + latest, Meters::ZERO);
        }
        latest = latest.max(value);
        *slot = Some(carried + latest);
    }
}

/// Ground covered in a pause does not count.
fn measure(points: &mut [Point], pauses: &[Range<u32>]) {
    let mut pauses = pauses.iter().peekable();
    let (mut before, mut total) = (None, Meters::ZERO);
    for point in points {
        point.distance = point.position.map(|here| {
            if let Some((then_s, there)) = before.replace((point.at_s, here)) {
                while pauses.next_if(|pause| pause.start < then_s && pause.end <= then_s).is_some() {}
                if pauses.peek().is_none_or(|pause| pause.start >= point.at_s) {
                    total = total + haversine(there, here);
                }
            }
            total
        });
    }
}

fn haversine(from: Position, to: Position) -> Meters {
    let half_chord = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let narrowing = from.latitude.to_radians().cos() * to.latitude.to_radians().cos();
    let share = half_chord(to.latitude - from.latitude) + narrowing * half_chord(to.longitude - from.longitude);
    Meters(2.0 * EARTH_M * share.clamp(0.0, 1.0).sqrt().asin())
}
