//! Mistakes get a clear answer, and change nothing.

use serde_json::json;

use crate::harness::{Client, Gym, easy_40, run, tempo_30, writes};

#[track_caller]
fn assert_refused(result: Result<serde_json::Value, String>, code: &str, mentions: &str) {
    let error = result.unwrap_err();
    assert!(error.starts_with(code) && error.contains(mentions), "{error}");
}

#[test]
fn each_mistake_is_named() {
    let mut gym = Gym::with_settings("[limits]\nmax_speed_kmh = 12", &["--time-scale", "10"]);
    let client = gym.client.clone();
    assert_refused(Client { token: "wrong".into(), ..client.clone() }.call("get_status", json!({})), "401", "token");
    assert_refused(client.call("start_workout", json!({"workout_id": "nothing"})), "unknown_workout", "nothing");
    assert_refused(client.call("set_speed", json!({"speed_kmh": 8})), "not_running", "idle");

    let mut sprint = easy_40();
    sprint["steps"][1]["speed_kmh"] = json!(12.1);
    client.call("create_workout", sprint).unwrap();
    assert_refused(client.call("start_workout", json!({"workout_id": "easy"})), "over_limit", "step 2 (\"Steady\")");
    assert_eq!(writes(&gym.agent_dir(), "treadmill"), [""; 0]);

    client.start(easy_40());
    client.wait_for(|status| status["speed_kmh"] == 8.0);
    client.call("create_workout", tempo_30()).unwrap();
    assert_refused(client.call("set_speed", json!({"speed_kmh": 12.1})), "over_limit", "12 km/h");
    assert_refused(client.call("set_speed", json!({"speed_kmh": 11.5})), "rising_too_fast", "3 km/h");
    assert_refused(client.call("set_target_power", json!({"power_w": 100})), "wrong_machine", "treadmill");
    assert_refused(client.call("start_workout", json!({"workout_id": "tempo"})), "busy", "Easy 40");
    assert_refused(gym.client_of("ada", "read").call("set_speed", json!({"speed_kmh": 7})), "", "machine");
    assert_eq!(client.status()["targets"][0]["value"], 8.0);

    gym.agent.kill();
    client.wait_for(|status| status["online"] == false);
    assert_refused(client.call("start_workout", json!({"workout_id": "tempo"})), "agent_offline", "garage");
    assert_refused(client.call("stop_workout", json!({})), "Use the safety key", "unreachable");
}

#[test]
fn a_code_works_once_and_a_revoked_agent_is_told_what_to_do() {
    let gym = Gym::new(&[]);
    gym.admin(&["agent", "revoke", "garage"]);
    gym.wait_locally(|status| status["relay"].as_str().is_some_and(|relay| relay.contains("revoked")));

    let code = gym.admin(&["agent", "add", "--athlete", "ada", "--name", "cellar"]);
    assert!(gym.locally(&["enroll", &code[..code.len() - 9]]).unwrap_err().contains("cut short"));
    gym.locally(&["enroll", &code]).unwrap();
    assert_eq!(gym.client.wait_for(|status| status["online"] == true)["agent"], "cellar");
    let elsewhere = tempfile::tempdir().unwrap();
    assert!(run("spotter-agent", elsewhere.path(), &["enroll", &code]).unwrap_err().contains("used"));
}
