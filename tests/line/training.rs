//! Training through the tools: adjustments, the starter library, and a household.

use serde_json::json;

use crate::harness::{Gym, easy_40, eventually, tempo_30, when};

#[test]
fn a_run_is_adjusted_and_only_a_local_act_resumes_it() {
    let gym = Gym::new(&["--time-scale", "10"]);
    let adjust = |arguments| gym.client.call("adjust_workout", arguments);
    gym.client.start(easy_40());
    gym.client.wait_for(|status| status["speed_kmh"] == 8.0);
    assert!(adjust(json!({"action": "skip"})).unwrap_err().ends_with("the workout is at step 1"));
    assert_eq!(adjust(json!({"action": "skip", "step": 1})).unwrap()["step"]["name"], "Steady");
    assert!(adjust(json!({"action": "skip", "step": 1})).unwrap_err().starts_with("wrong_step"));
    let step = adjust(json!({"action": "extend", "step": 2, "seconds": 600})).unwrap()["step"].take();
    assert_eq!(step["elapsed_secs"].as_u64().unwrap() + step["remaining_secs"].as_u64().unwrap(), 2700);
    adjust(json!({"action": "scale", "percent": 90})).unwrap();
    gym.client.wait_for(|status| status["speed_kmh"] == 9.0);
    assert_eq!(adjust(json!({"action": "back", "step": 2})).unwrap()["step"]["number"], 1);

    assert_eq!(adjust(json!({"action": "pause"})).unwrap()["state"], "paused");
    gym.client.wait_for(|status| status["speed_kmh"] == 0.0);
    assert!(adjust(json!({"action": "resume"})).unwrap_err().starts_with("needs_local_act"));
    eventually(|| gym.locally(&["go"]));
    gym.client.wait_for(|status| status["speed_kmh"] == 7.2);
    eventually(|| {
        adjust(json!({"action": "cue", "text": "肩の力を抜いて"})).unwrap();
        when(gym.client.status(), |status| status["cue"].as_str().unwrap().contains("肩の力を抜いて"))
    });
    gym.client.call("stop_workout", json!({})).unwrap();
    let laps =
        gym.client.call("get_activity", json!({"activityId": gym.client.activities()[0]["id"]})).unwrap()["laps"]
            .take();
    assert_eq!(laps.as_array().unwrap().len(), 3);
}

#[test]
fn every_starter_workout_can_be_armed_within_the_default_limits() {
    let gym = Gym::new(&["--nobody", "--time-scale", "20"]);
    let start = |id: &_| gym.client.call("start_workout", json!({"workout_id": id}));
    assert!(start(&json!("sweet-spot")).unwrap_err().starts_with("threshold_unknown"));
    gym.admin(&["athlete", "set", "ada", "--ftp-w", "300", "--threshold-speed-kmh", "15"]);
    let library = gym.client.call("list_workouts", json!({})).unwrap()["workouts"].take();
    for workout in library.as_array().unwrap() {
        assert_eq!(start(&workout["workout_id"]).unwrap()["name"], workout["name"]);
        gym.locally(&["stop"]).unwrap();
        gym.client.wait_for(|status| status["state"] == "idle");
    }
}

#[test]
fn in_a_household_a_workout_is_its_starters_and_anyone_can_stop_it() {
    let gym = Gym::with_settings("[athletes.ada]\nstrap = 'C0:51:4D:00:00:03'", &["--time-scale", "20"]);
    gym.admin(&["athlete", "add", "bo"]);
    gym.admin(&["agent", "share", "garage", "--athlete", "bo"]);
    let bo = gym.client_of("bo", "read,write,machine");
    let adas = gym.client.start(tempo_30());
    gym.client.wait_for(|status| status["hr_bpm"].as_f64() > Some(0.0) && status["elapsed_secs"].as_u64() > Some(5));
    let seen = bo.status();
    assert_eq!((&seen["state"], &seen["hr_bpm"], &seen["workout"]), (&json!("busy"), &json!(0.0), &json!(null)));
    assert!(bo.call("set_target_power", json!({"power_w": 300})).unwrap_err().starts_with("busy"));
    bo.call("stop_workout", json!({})).unwrap();
    assert_eq!(gym.client.activities()[0]["id"], adas);

    let file = gym.agent_dir().join("ride.json");
    std::fs::write(&file, r#"{"name": "Bo's", "sport": "cycling", "steps": [{"duration_secs": 15, "power_w": 100}]}"#)
        .unwrap();
    assert!(gym.locally(&["start", file.to_str().unwrap()]).unwrap_err().starts_with("athlete_needed"));
    gym.locally(&["start", file.to_str().unwrap(), "--athlete", "bo"]).unwrap();
    let bos = bo.activities();
    assert_eq!((bos.len(), &bos[0]["name"], &bos[0]["avgHeartRate"]), (1, &json!("Bo's"), &json!(null)));
    assert_eq!(gym.client.activities().len(), 1);
}

#[test]
fn an_automatic_recording_with_no_known_strap_waits_to_be_claimed() {
    let mut gym = Gym::new(&["--time-scale", "30"]);
    gym.admin(&["athlete", "add", "bo"]);
    gym.admin(&["agent", "share", "garage", "--athlete", "bo"]);
    let bo = gym.client_of("bo", "read");
    // Someone is on a running belt that the agent knows nothing about.
    gym.client.start(easy_40());
    gym.client.wait_for(|status| status["elapsed_secs"].as_u64() > Some(30));
    gym.agent.kill();
    std::fs::remove_file(gym.agent_dir().join("memory.json")).unwrap();
    std::fs::write(gym.agent_dir().join("agent.toml"), "auto_record = true").unwrap();
    gym.restart_agent();

    gym.wait_locally(|status| status["workout"]["name"] == "Treadmill run" && status["relay"] == "connected");
    bo.call("stop_workout", json!({})).unwrap();
    gym.wait_locally(|status| status["last_workouts"][0]["upload"]["relay"] == "unclaimed");
    assert!(gym.locally(&["claim", "--athlete", "cy"]).unwrap_err().starts_with("unknown_athlete"));
    gym.locally(&["claim", "--athlete", "bo"]).unwrap();
    let bos = bo.activities();
    assert_eq!((bos.len(), &bos[0]["type"]), (1, &json!("RUN")));
    assert!(gym.locally(&["claim", "--athlete", "ada"]).unwrap_err().starts_with("not_claimed"));
}
