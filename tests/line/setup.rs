//! Pairing, calibrating and finding faults.

use serde_json::{Value, json};

use crate::harness::{Gym, Running, easy_40, eventually, recording, run_typing, tempo_30, when, writes};

const TRAINER: &str = "C0:51:4D:00:00:02";

fn devices(gym: &Gym, scan: bool) -> Value {
    gym.client.call("list_devices", json!({"scan": scan})).unwrap()["agents"][0].take()
}

fn find<'a>(list: &'a Value, key: &str, value: &str) -> Option<&'a Value> {
    list.as_array().unwrap().iter().find(|entry| entry[key] == value)
}

#[test]
fn a_client_finds_a_trainer_pairs_it_and_learns_what_it_obeys() {
    let mut gym = Gym::with_settings("# Ours\n[trainer]\naddress = ''\n", &["--time-scale", "20"]);
    gym.client.call("create_workout", tempo_30()).unwrap();
    assert!(gym.client.call("start_workout", json!({"workout_id": "tempo"})).unwrap_err().starts_with("no_machine"));
    assert_eq!(find(&devices(&gym, true)["nearby"], "address", TRAINER).unwrap()["roles"], json!(["trainer"]));
    let pair = |gym: &Gym, role: &str, address: Value| {
        gym.client.call("pair_device", json!({"role": role, "address": address}))
    };
    pair(&gym, "trainer", json!(TRAINER)).unwrap();
    assert!(pair(&gym, "power_meter", json!(TRAINER)).unwrap_err().contains("already paired as the trainer"));
    assert!(pair(&gym, "strap", json!("my strap")).unwrap_err().starts_with("invalid_argument: address"));
    pair(&gym, "power_meter", Value::Null).unwrap();

    gym.client.start(tempo_30());
    let status = gym.client.wait_for(|status| status["targets"][0]["outcome"] == "observed");
    assert_eq!(status["metrics"]["power"]["source"], "machine");
    gym.client.call("set_target_power", json!({"power_w": 250})).unwrap();
    gym.client.wait_for(|status| status["power_w"].as_f64() > Some(240.0));
    assert!(pair(&gym, "trainer", Value::Null).unwrap_err().starts_with("busy"));
    let during = devices(&gym, true);
    assert!(during["nearby"].is_null() && during["note"].as_str().unwrap().starts_with("busy"), "{during}");
    gym.client.call("stop_workout", json!({})).unwrap();
    gym.client.activities();

    assert!(gym.agent.terminate().success());
    gym.restart_agent();
    let paired = eventually(|| when(devices(&gym, false)["paired"].take(), Value::is_array));
    assert_eq!(find(&paired, "role", "trainer").unwrap()["obeys"]["power"], true);
    assert_eq!(find(&paired, "role", "power_meter"), None);
    assert!(std::fs::read_to_string(gym.agent_dir().join("agent.toml")).unwrap().starts_with("# Ours"));
}

#[test]
fn guided_pairing_finds_a_treadmills_units_at_walking_pace() {
    // The first treadmill; start it for me; the console shows the speed that was asked. A runaway repeats the walk.
    for (profile, units) in [
        ("standard", "takes kmh, reports kmh"),
        ("mph", "takes mph, reports kmh"),
        ("mph-both", "takes mph, reports mph"),
    ] {
        let gym = Gym::new(&["--nobody", "--treadmill", profile, "--time-scale", "15"]);
        let said = run_typing("spotter-agent", &gym.agent_dir(), &["pair", "treadmill"], "1\n2\n1\n").unwrap();
        assert!(said.ends_with(units), "{profile}: {said}");
        let speeds = writes(&gym.agent_dir(), "treadmill").into_iter().filter(|write| write.starts_with("02"));
        let hundredths = speeds.map(|write| u16::from_le_bytes(hex::decode(&write[2..]).unwrap().try_into().unwrap()));
        assert!(hundredths.max().unwrap() <= 300, "{profile}");
        assert_eq!(gym.client.call("list_activities", json!({})).unwrap()["total"], 0);

        gym.client.start(easy_40());
        gym.locally(&["go"]).unwrap();
        let status = gym.client.wait_for(|status| status["elapsed_secs"].as_u64() > Some(40));
        assert!((status["speed_kmh"].as_f64().unwrap() - 8.0).abs() < 0.2, "{profile}: {status}");
    }
}

#[test]
fn interrupting_the_unit_check_stops_the_belt() {
    let gym = Gym::new(&["--nobody", "--time-scale", "3"]);
    let mut pairing = Running::start("spotter-agent", &gym.agent_dir(), &["pair", "treadmill"]);
    pairing.type_in("1\n2\n");
    gym.wait_locally(|status| status["readings"]["speed_kmh"] == 3.0);
    assert!(!pairing.terminate().success());
    assert!(writes(&gym.agent_dir(), "treadmill").contains(&"0801".into()));
}

#[test]
fn settings_for_a_misspelt_athlete_are_pointed_out() {
    let gym = Gym::with_settings("[athletes.Ada]\nheart_rate_ceiling_bpm = 150", &[]);
    gym.client.wait_for(|status| status["warnings"][0]["code"] == "unknown_athlete");
    assert!(gym.locally(&["doctor"]).unwrap_err().contains("the athlete Ada apply to nobody"));
}

#[test]
fn a_meter_is_calibrated_between_workouts() {
    let gym = Gym::new(&["--time-scale", "10"]);
    assert!(gym.locally(&["calibrate"]).unwrap().starts_with("The zero offset is set"));
    gym.client.start(tempo_30());
    assert!(gym.locally(&["calibrate"]).unwrap_err().starts_with("busy"));
}

#[test]
fn the_doctor_passes_a_sound_gym_and_names_an_unreachable_relay() {
    let mut gym = Gym::new(&[]);
    let sound = gym.locally(&["doctor"]).unwrap();
    assert!(sound.contains("the treadmill is in range") && sound.contains("the relay is connected"), "{sound}");
    gym.relay.kill();
    gym.wait_locally(|status| status["relay"] != "connected");
    let report = gym.locally(&["doctor"]).unwrap_err();
    assert!(report.contains("PROBLEM") && report.contains("check that the relay is running"), "{report}");
}

#[test]
fn a_capture_holds_no_address_and_replays_as_the_same_ride() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.jsonl");
    let mut gym = Gym::new(&["--time-scale", "20", "--trainer", "odd-replies", "--capture", file.to_str().unwrap()]);
    let mut short = tempo_30();
    (short["steps"][0]["duration_secs"], short["steps"][1]["duration_secs"]) = (json!(20), json!(20));
    let original = gym.client.start(short.clone());
    gym.client.activities();
    assert!(gym.agent.terminate().success());
    let capture = std::fs::read_to_string(&file).unwrap();
    assert!(
        capture.contains("\"written\"") && !capture.to_uppercase().replace(':', "").contains("C0514D"),
        "{capture}"
    );

    gym.restart_agent_with(&["--time-scale", "20", "--replay", file.to_str().unwrap()]);
    gym.wait_locally(|status| status["relay"] == "connected");
    let replayed = gym.client.start(short);
    gym.client.activities();
    let [original, replayed] = [original, replayed].map(|id| recording(&gym.agent_dir(), &id));
    // A packet can fall on either side of a sample, so the seconds at the two ends may differ.
    let beats = |ride: &spotter_model::recording::Recording| {
        ride.samples.iter().flat_map(|sample| sample.beats.clone()).collect::<Vec<_>>()
    };
    let middle = &beats(&original)[10..40];
    assert!(beats(&replayed).windows(middle.len()).any(|window| window == middle));
    let [one, other] = [&original, &replayed].map(|ride| ride.totals().power.unwrap().mean.0);
    assert!(one > 100.0 && (one - other).abs() < 8.0, "{one} W against {other} W");
}
