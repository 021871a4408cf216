//! An agent's own recording.

use std::ops::Range;

use spotter_model::Meters;
use spotter_model::activity::{About, Beat, Dynamics, Lap, OWN_SOURCE, Point, Session, Start, Stated, Track};
use spotter_model::recording::{BadRecording, Recording, Sample, Totals};

use crate::contents::{Contents, Unreadable, bounds};

pub(super) fn read(bytes: &[u8]) -> Result<Contents, Unreadable> {
    let text = crate::text::decode(bytes).map_err(|error| Unreadable::Damaged(error.to_string()))?;
    let recording = Recording::from_json(text.as_bytes()).map_err(|error| match error {
        BadRecording::Length(1..) => Unreadable::OverLimit(error.to_string()),
        _ => Unreadable::Damaged(error.to_string()),
    })?;
    bounds::BEATS.check(recording.samples.iter().map(|sample| sample.beats.len()).sum())?;
    Ok(Contents { sessions: vec![session_of(&recording)], ..Contents::default() })
}

/// Each sample becomes the point at which its second begins, paused or not. One more marks the end.
pub fn session_of(recording: &Recording) -> Session {
    let header = &recording.header;
    let about = About {
        kind: Some(header.sport.into()),
        sport: Some(header.sport.to_string()),
        indoor: Some(true),
        name: bounds::name(&header.name),
        source: Some(OWN_SOURCE.into()),
        device: header.machine.as_deref().and_then(bounds::name),
        workout_id: header.workout_id.clone(),
        ended: Some(recording.ended),
        ..About::default()
    };
    let timed = || (1..).zip(&recording.samples);
    let laps = recording.lap_ranges().map(|(lap, range)| Lap {
        start_s: lap.start_s,
        name: lap.name.as_deref().and_then(bounds::name),
        intensity: lap.intensity,
        step: lap.step,
        stated: stated(recording.totals_of(range)),
    });
    let beats = timed().flat_map(|(at_s, sample)| sample.beats.iter().map(move |&interval| Beat { at_s, interval }));
    let track = Track {
        points: points(&recording.samples),
        pauses: pauses(&recording.samples),
        laps: laps.collect(),
        beats: beats.collect(),
        workout: header.workout.clone(),
        ..Track::default()
    };
    let start = Start::Instant { at: recording.started_at, utc_offset_s: Some(recording.utc_offset_s) };
    Session { about, stated: stated(recording.totals()), track, ..Session::new(start) }
}

fn stated(totals: Totals) -> Stated {
    Stated {
        timer_s: Some(totals.timer_s.into()),
        elapsed_s: Some(totals.elapsed_s.into()),
        distance_m: totals.distance,
        ascent_m: totals.ascent,
        ..Stated::default()
    }
}

fn points(samples: &[Sample]) -> Vec<Point> {
    // A sample's distance is that at its end.
    let at_start = samples.first().and_then(|first| first.distance).map(|_| Meters::ZERO);
    let distances = [at_start].into_iter().chain(samples.iter().map(|sample| sample.distance));
    let readings = samples.iter().chain(samples.last());
    (0..).zip(readings.zip(distances)).map(|(at_s, (sample, distance))| point(at_s, sample, distance)).collect()
}

fn point(at_s: u32, sample: &Sample, distance: Option<Meters>) -> Point {
    Point {
        at_s,
        distance,
        speed: sample.speed,
        incline: sample.incline,
        heart_rate: sample.heart_rate,
        cadence: sample.cadence,
        power: sample.power,
        dynamics: Dynamics { stride_m: sample.stride, ..Dynamics::default() },
        target_speed: sample.target_speed,
        target_power: sample.target_power,
        ..Point::default()
    }
}

fn pauses(samples: &[Sample]) -> Vec<Range<u32>> {
    let mut pauses: Vec<Range<u32>> = vec![];
    for (second, _) in (0..).zip(samples).filter(|(_, sample)| sample.paused) {
        match pauses.last_mut() {
            Some(pause) if pause.end == second => pause.end += 1,
            _ => pauses.push(second..second + 1),
        }
    }
    pauses
}
