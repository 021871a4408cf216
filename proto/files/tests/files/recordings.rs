//! Recordings to write.

use serde_json::{Value, json};
use spotter_model::recording::{Recording, Sample};
use spotter_model::{Bpm, Kph, Meters, Sport, Watts};

pub fn recording(sport: Sport, laps: Value, samples: Value) -> Recording {
    let file = json!({"version": 1, "id": "b-1", "name": "Easy 40", "sport": sport, "utc_offset_s": 3600,
        "started_at": "2026-03-01T10:00:00Z", "ended": "completed", "laps": laps, "samples": samples});
    serde_json::from_value(file).unwrap()
}

pub fn one_lap(sport: Sport, samples: Value) -> Recording {
    recording(sport, json!([{"start_s": 0}]), samples)
}

/// A lap with a pause in it, a lap that is all pause, and a rest.
pub fn interrupted(sport: Sport) -> Recording {
    let laps = json!([{"start_s": 0, "name": "Warm-up"}, {"start_s": 4}, {"start_s": 5, "intensity": "rest"}]);
    let paused = |distance| json!({"paused": true, "distance_m": distance, "hr_bpm": 190});
    let samples = json!([
        {"speed_kmh": 9.0, "distance_m": 2.5, "cadence": 160, "hr_bpm": 120, "power_w": 199.6},
        paused(2.5),
        paused(2.5),
        {"speed_kmh": 10.8, "distance_m": 5.5, "cadence": 172, "hr_bpm": 130, "power_w": 220.2},
        paused(5.5),
        {"speed_kmh": 3.6, "distance_m": 6.5}]);
    recording(sport, laps, samples)
}

/// One second in which every reading is `value`.
pub fn all_reading(sport: Sport, value: f64) -> Recording {
    let sample = Sample {
        speed: Some(Kph(value)),
        distance: Some(Meters(value)),
        power: Some(Watts(value)),
        cadence: Some(value),
        heart_rate: Some(Bpm(value)),
        ..Sample::default()
    };
    Recording { samples: vec![sample], ..one_lap(sport, json!([])) }
}

pub fn named(name: &str) -> Recording {
    let mut recording = recording(Sport::Running, json!([{"start_s": 0, "name": name}]), json!([{}]));
    recording.header.name = name.into();
    recording
}
