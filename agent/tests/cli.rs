//! The commands that need no running agent. Those that do are in the workspace's `tests` folder.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

/// Standard output on success, standard error on failure.
fn agent(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spotter-agent"));
    let output = command.env_clear().args(arguments).arg("--data-dir").arg(folder).output().unwrap();
    assert_ne!(output.status.code(), Some(101), "it panicked");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn decode(arguments: &[&str]) -> Result<Value, String> {
    agent(Path::new("unused"), &[&["decode"], arguments].concat()).map(|line| serde_json::from_str(&line).unwrap())
}

#[test]
fn a_cut_packet_gives_its_whole_fields_or_says_what_is_missing() {
    assert_eq!(decode(&["2acd", "04 00 e8 03 10"]), Ok(json!({"speed_kmh": 10, "truncated": true})));
    assert!(decode(&["2acd", "04"]).unwrap_err().contains("treadmill data"));
    assert!(decode(&["2acd", "0g"]).unwrap_err().contains("not a packet in hex"));
    assert!(decode(&["ffff", "00"]).unwrap_err().contains("FFFF"));
}

#[test]
#[ignore = "needs the shared test files"]
fn every_packet_from_a_real_device_decodes_as_expected() {
    let shared = std::env::var("SPOTTER_SHARED").expect("SPOTTER_SHARED must name the folder of shared test files");
    let vectors: Vec<Value> =
        serde_json::from_slice(&std::fs::read(format!("{shared}/vectors/ble.json")).unwrap()).unwrap();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let text = |key: &str| vector[key].as_str();
        let mut arguments = vec![text("characteristic").unwrap(), text("hex").unwrap()];
        arguments.extend(text("prev_hex").into_iter().flat_map(|before| ["--after", before]));
        let decoded = decode(&arguments).unwrap();
        for (key, expected) in vector["expect"].as_object().unwrap() {
            assert!(
                decoded.get(key).is_some_and(|found| close(found, expected)),
                "{}: {key} in {decoded}",
                vector["id"]
            );
        }
    }
}

fn close(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Number(one), Value::Number(other)) => (one.as_f64().unwrap() - other.as_f64().unwrap()).abs() <= 0.011,
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| close(a, b))
        }
        _ => found == expected,
    }
}

#[test]
fn bad_settings_stop_the_agent_with_a_line_for_each() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("agent.toml"), "\u{feff}[limits]\r\nmax_speed_kmh = 99\r\nmax_power = 1\r\n")
        .unwrap();
    let error = agent(folder.path(), &["run", "--simulate"]).unwrap_err();
    let names: Vec<_> = error.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(names, ["limits.max_speed_kmh", "limits.max_power"]);
}

#[test]
fn a_stop_with_no_agent_running_says_to_use_the_safety_key() {
    let folder = tempfile::tempdir().unwrap();
    let error = agent(folder.path(), &["stop"]).unwrap_err();
    assert!(error.starts_with("Use the safety key") && error.contains("no agent is running"), "{error}");
}

#[test]
fn simulation_options_need_a_simulation() {
    assert!(agent(Path::new("unused"), &["run", "--time-scale", "10"]).unwrap_err().contains("--simulate"));
}

#[test]
fn a_scan_says_what_each_device_can_be_paired_as() {
    let found = agent(Path::new("unused"), &["scan", "--simulate"]).unwrap();
    let roles: Vec<_> = found.lines().map(|line| line.split_whitespace().nth(1).unwrap()).collect();
    assert_eq!(roles, ["treadmill", "trainer", "strap", "power_meter", "cadence_sensor", "foot_pod"]);
}

#[test]
fn a_workout_converts_to_every_format_and_never_over_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let steps = json!([{"duration_secs": 60, "power_w": 100}, {"duration_secs": 30, "power_w": 300}]);
    std::fs::write(path("in.json"), json!({"name": "Ride", "sport": "cycling", "steps": steps}).to_string()).unwrap();
    let convert = |out: &str| agent(folder.path(), &["convert", &path("in.json"), &path(out), "--ftp-w", "200"]);
    for out in ["out.json", "out.ZWO", "out.erg", "out.mrc", "out.fit"] {
        convert(out).unwrap();
        assert_eq!(agent(folder.path(), &["check", &path(out)]).unwrap().trim(), r#"{"total_s":90,"steps":2}"#);
    }
    assert!(convert("out.erg").unwrap_err().contains("exists"));
    assert!(convert("out.txt").unwrap_err().contains("zwo"));
}
