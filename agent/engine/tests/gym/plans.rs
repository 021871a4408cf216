//! Workouts for the tests to start.

use serde_json::{Value, json};
use spotter_model::gym::{Command, Start};
use spotter_model::workout::Thresholds;

pub fn easy_40() -> Command {
    start(json!({"name": "Easy 40", "sport": "running", "incline_pct": 1.0, "steps": [
        {"name": "Warm-up", "duration_secs": 300, "speed_kmh": 8.0},
        {"name": "Steady", "duration_secs": 2100, "speed_kmh": 10.0}]}))
}

pub fn tempo_30() -> Command {
    start(json!({"name": "Tempo 30", "sport": "cycling", "steps": [
        {"name": "Warm-up", "duration_secs": 600, "power_w": 140},
        {"name": "Tempo", "duration_secs": 1200, "power_w": 210}]}))
}

pub fn run(steps: Value) -> Command {
    start(json!({"name": "Run", "sport": "running", "steps": steps}))
}

pub fn ride(steps: Value) -> Command {
    start(json!({"name": "Ride", "sport": "cycling", "steps": steps}))
}

pub fn run_at(speed_kmh: f64) -> Command {
    run(json!([{"duration_secs": 3600, "speed_kmh": speed_kmh}]))
}

pub fn ride_at(power_w: f64) -> Command {
    ride(json!([{"duration_secs": 3600, "power_w": power_w}]))
}

pub fn start(document: Value) -> Command {
    let workout = serde_json::from_value(document).unwrap();
    Command::Start(Box::new(Start { workout_id: None, workout, thresholds: Thresholds::default() }))
}
