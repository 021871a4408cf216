//! Workouts to write, and short ways to see what was read.

use serde_json::{Value, json};
use spotter_files::workout::{self, Format, Read};
use spotter_model::workout::{Thresholds, Workout};

pub fn workout(sport: &str, steps: Value) -> Workout {
    Workout::from_json(&json!({"name": "Test", "sport": sport, "steps": steps}).to_string()).unwrap()
}

pub fn read(bytes: impl AsRef<[u8]>) -> Read {
    workout::read(bytes.as_ref(), "Fallback").unwrap()
}

#[track_caller]
pub fn assert_steps(read: &Read, steps: Value) {
    assert_eq!(read.workout.blocks, workout(read.workout.sport.as_str(), steps).blocks);
}

#[track_caller]
pub fn assert_warns(warnings: &[String], words: &str) {
    assert!(warnings.iter().any(|warning| warning.contains(words)), "{words:?} is not in {warnings:?}");
}

#[track_caller]
pub fn assert_unreadable(bytes: impl AsRef<[u8]>, words: &str) {
    let error = workout::read(bytes.as_ref(), "Fallback").unwrap_err().to_string();
    assert!(error.contains(words), "{words:?} is not in {error:?}");
}

#[track_caller]
pub fn assert_unwritable(workout: &Workout, format: Format, words: &str) {
    let error = workout::write(workout, format, Thresholds::default()).unwrap_err().to_string();
    assert!(error.contains(words), "{words:?} is not in {error:?}");
}
