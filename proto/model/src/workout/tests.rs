use serde_json::{Value, json};

use super::*;

fn read(document: &Value) -> Result<Workout, BadWorkout> {
    Workout::from_json(&document.to_string())
}

fn run_of(step: Value) -> Value {
    json!({"name": "Run", "sport": "running", "steps": [{"duration_secs": 60, "speed_kmh": 8}, step]})
}

#[test]
fn every_kind_of_step_survives_a_round_trip() {
    let run = json!({"name": "坂道", "description": "Hills", "sport": "running", "incline_pct": 1.0, "steps": [
        {"name": "Up to speed", "duration_secs": 300, "speed_kmh": 6.0, "speed_end_kmh": 9.0, "intensity": "warmup"},
        {"repeat": 4, "steps": [
            {"distance_m": 400.0, "threshold_pace_pct": 105.0, "incline_pct": 4.0, "cadence": 170.0, "cadence_high": 180.0},
            {"open": true, "free_ride": true, "cues": [{"at_secs": 10, "text": "Walk"}]}]},
        {"duration_secs": 600, "hr_bpm": 135.0, "hr_high_bpm": 145.0, "min_speed_kmh": 7.0, "max_speed_kmh": 11.0}]});
    let ride = json!({"name": "Mix", "sport": "cycling", "steps": [
        {"duration_secs": 60, "ftp_pct": 50.0, "ftp_end_pct": 75.0},
        {"duration_secs": 60, "power_w": 200.0, "hr_bpm": 150.0},
        {"duration_secs": 60, "slope_pct": -2.5},
        {"duration_secs": 60, "hr_bpm": 130.0, "min_power_w": 100.0, "max_power_w": 200.0}]});
    for (document, steps, seconds) in [(run, 10, None), (ride, 4, Some(240))] {
        let workout = read(&document).unwrap();
        assert_eq!((workout.steps().count(), workout.total_seconds()), (steps, seconds));
        assert_eq!(serde_json::to_value(&workout).unwrap(), document);
    }
}

#[test]
fn camel_case_fields_mean_the_same() {
    let camel = read(&run_of(json!({"durationSecs": 60.0, "speedKmh": 9, "inclinePct": 2}))).unwrap();
    assert_eq!(camel, read(&run_of(json!({"duration_secs": 60, "speed_kmh": 9, "incline_pct": 2}))).unwrap());
}

#[test]
fn a_mistake_names_its_field() {
    let minute = json!({"duration_secs": 60, "speed_kmh": 8});
    for (step, message) in [
        (json!({"duration_secs": 60}), "steps[1]: needs a target"),
        (json!({"duration_secs": 1.5, "speed_kmh": 8}), "steps[1].duration_secs: must be a whole number"),
        (json!({"speed_kmh": 8}), "steps[1]: needs exactly one of duration_secs"),
        (json!({"duration_secs": 0, "speed_kmh": 8}), "steps[1].duration_secs: must be from 1"),
        (json!({"duration_secs": 60, "speed_kmh": -8}), "steps[1].speed_kmh: must be from 0.1 to 50"),
        (json!({"duration_secs": 60, "speed": 8}), "steps[1].speed: unknown field"),
        (json!({"duration_secs": 60, "power_w": 200}), "steps[1].power_w: does not apply to a treadmill"),
        (json!({"duration_secs": 60, "speed_kmh": 8, "free_ride": true}), "steps[1].free_ride: cannot go with"),
        (json!({"open": true, "speed_kmh": 8, "speed_end_kmh": 9}), "steps[1].speed_end_kmh: needs duration_secs"),
        (json!({"open": true, "hr_bpm": 140, "min_speed_kmh": 8}), "steps[1].max_speed_kmh: is needed"),
        (json!({"open": true, "min_speed_kmh": 8, "max_speed_kmh": 9}), "steps[1].hr_bpm: is needed"),
        (json!({"open": true, "hr_bpm": 140, "hr_high_bpm": 130}), "steps[1].hr_high_bpm: must not be below"),
        (json!({"repeat": 2, "steps": [{"repeat": 2, "steps": [minute]}]}), "steps[1].steps[0].repeat: cannot"),
        (json!({"repeat": 2, "steps": []}), "steps[1].steps: must hold"),
        (json!({"repeat": 2, "speed_kmh": 9, "steps": [minute]}), "steps[1].repeat: takes only steps"),
        (json!({"repeat": 1000, "steps": [minute]}), "steps: come to more than 1000"),
        (json!({"duration_secs": 86_400, "speed_kmh": 8}), "steps: last more than 24 hours"),
    ] {
        let error = read(&run_of(step)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn the_schema_has_one_level_of_repeats_and_no_reference_to_itself() {
    let schema = serde_json::to_value(schemars::schema_for!(WorkoutDocument)).unwrap();
    let outer = &schema["properties"]["steps"]["items"]["properties"];
    let inner = &outer["steps"]["items"]["properties"];
    assert!(outer["repeat"].is_object() && inner["speed_kmh"].is_object() && inner["steps"].is_null());
    assert!(schema["$defs"]["StepDocument"].is_null());
}
