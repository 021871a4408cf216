//! Control from beside the machine.

use serde_json::json;

use crate::harness::{Gym, easy_40, writes};

#[test]
fn a_workout_runs_with_no_relay_and_is_delivered_later() {
    let mut gym = Gym::new(&["--nobody", "--time-scale", "5"]);
    gym.relay.kill();
    let (file, mut workout) = (gym.agent_dir().join("easy.json"), easy_40());
    workout.as_object_mut().unwrap().remove("workout_id");
    std::fs::write(&file, workout.to_string()).unwrap();

    assert!(gym.locally(&["go"]).unwrap_err().starts_with("not_waiting"));
    assert!(gym.locally(&["start", file.to_str().unwrap()]).unwrap().starts_with("ready"));
    assert_eq!(writes(&gym.agent_dir(), "treadmill"), ["00"]);
    gym.locally(&["go"]).unwrap();
    gym.wait_locally(|status| status["readings"]["speed_kmh"] == 8.0);
    assert_eq!(writes(&gym.agent_dir(), "treadmill")[..2], ["00", "07"]);
    let shown = gym.locally(&["status"]).unwrap();
    assert!(shown.contains("1 of 2, Warm-up") && shown.contains("8.0 km/h"), "{shown}");
    assert!(gym.locally(&["stop"]).unwrap().starts_with("slowing"));

    gym.restart_relay();
    let activities = gym.client.activities();
    assert_eq!(activities.iter().map(|activity| &activity["name"]).collect::<Vec<_>>(), [&json!("Easy 40")]);
}

#[test]
fn a_second_agent_on_one_folder_is_refused() {
    let gym = Gym::new(&[]);
    assert!(gym.locally(&["run", "--simulate"]).unwrap_err().contains("already running"));
    assert!(gym.locally(&["status"]).unwrap().contains("idle"));
}
