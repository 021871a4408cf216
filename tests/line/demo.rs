//! The demo, as a newcomer and a script use it.

use serde_json::json;

use crate::harness::{Client, Demo, Running, easy_40, writes};

#[test]
fn the_printed_line_connects_a_client() {
    let folder = tempfile::tempdir().unwrap();
    let demo = Running::start("spotter-demo", folder.path(), &["--listen", "127.0.0.1:0"]);
    let line = std::iter::repeat_with(|| demo.next_line()).find(|line| line.contains("mcp add")).unwrap();
    let between = |start: &str, end: &str| line.split(start).nth(1).unwrap().split(end).next().unwrap().to_owned();
    let client = Client { address: between("http://", "/mcp"), token: between("Bearer ", "\""), fingerprint: None };
    let status = client.status();
    assert_eq!((&status["online"], &status["state"]), (&json!(true), &json!("idle")));
}

#[test]
fn a_kept_folder_keeps_its_tokens_and_the_workout_that_ctrl_c_ended() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = Demo::new(folder.path(), &["--empty", "--time-scale", "20"]);
    let id = first.client.start(easy_40());
    first.client.wait_for(|status| status["speed_kmh"] == 8.0);
    assert!(first.process.terminate().success());
    assert_eq!(writes(folder.path(), "treadmill").last().unwrap(), "0801");

    let second = Demo::new(folder.path(), &["--empty"]);
    assert_eq!(second.ready["token"], first.ready["token"]);
    assert_eq!(second.client.activities().iter().map(|activity| &activity["id"]).collect::<Vec<_>>(), [&id]);
}

#[test]
fn when_nobody_comes_the_belt_is_sent_nothing_and_nothing_is_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let demo = Demo::new(folder.path(), &["--empty", "--nobody", "--time-scale", "100"]);
    demo.client.start(easy_40());
    let last = demo.client.wait_for(|status| status["state"] == "idle")["last_workout"].take();
    assert_eq!((&last["ended"], &last["activity_id"]), (&json!("nobody_came"), &json!(null)));
    assert_eq!(writes(folder.path(), "treadmill"), ["00"]);
    assert_eq!(demo.client.call("list_activities", json!({})).unwrap()["total"], 0);
}

#[test]
fn a_belt_that_will_not_stop_is_reported_and_brought_to_its_lowest_speed() {
    let folder = tempfile::tempdir().unwrap();
    let demo = Demo::new(folder.path(), &["--treadmill", "ignores-stop-and-pause", "--time-scale", "20"]);
    demo.client.start(easy_40());
    demo.client.wait_for(|status| status["speed_kmh"] == 8.0);
    let error = demo.reader().call("stop_workout", json!({})).unwrap_err();
    assert!(error.starts_with("Use the safety key") && error.contains("not_responding"), "{error}");
    demo.client.wait_for(|status| status["speed_kmh"] == 1.0 && status["stop"]["outcome"] == "not_responding");
    assert!(writes(folder.path(), "treadmill").windows(3).any(|three| three == ["0801", "0802", "026400"]));
}
