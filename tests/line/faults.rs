//! Whatever is killed or cut, the machine ends safely and the recording comes home once.

use serde_json::{Value, json};

use crate::harness::{Gym, easy_40, eventually, recording, tempo_30, when, writes};

fn elapsed(status: &Value) -> u64 {
    status["elapsed_secs"].as_u64().or(status["workout"]["elapsed_secs"].as_u64()).unwrap_or(0)
}

fn ids(activities: &[Value]) -> Vec<&Value> {
    activities.iter().map(|activity| &activity["id"]).collect()
}

#[test]
fn a_run_is_stopped_by_a_reader_and_a_ride_outlives_a_killed_relay() {
    let mut gym = Gym::new(&["--time-scale", "100"]);
    let run = gym.client.start(easy_40());
    let status = gym.client.wait_for(|status| status["speed_kmh"] == 10.0);
    assert_eq!((&status["step"]["name"], &status["incline_pct"]), (&json!("Steady"), &json!(1.0)));
    gym.client.call("set_speed", json!({"speed_kmh": 11.5})).unwrap();
    gym.client.wait_for(|status| status["speed_kmh"] == 11.5 && status["targets"][0]["outcome"] == "observed");
    let stop = gym.client_of("ada", "read").call("stop_workout", json!({})).unwrap();
    assert_eq!(stop["outcome"], "slowing");
    assert_eq!(ids(&gym.client.activities()), [&run]);
    assert!(!writes(&gym.agent_dir(), "treadmill").contains(&"07".into()), "only the athlete starts a belt");

    let ride = gym.client.start(tempo_30());
    gym.client.wait_for(|status| elapsed(status) > 200);
    gym.relay.kill();
    gym.wait_locally(|status| elapsed(status) > 400 || status["state"] == "idle");
    gym.restart_relay();

    let activities = gym.client.activities();
    assert_eq!(ids(&activities), [&ride, &run]);
    assert_eq!((&activities[0]["durationSec"], &activities[0]["type"]), (&json!(1800), &json!("CYCLE")));
    let whole = recording(&gym.agent_dir(), &ride);
    let laps: Vec<_> = whole.lap_ranges().map(|(_, range)| whole.totals_of(range)).collect();
    assert_eq!(laps.iter().map(|lap| lap.timer_s).collect::<Vec<_>>(), [600, 1200]);
    for (lap, watts) in laps.iter().zip([140.0, 210.0]) {
        assert!((lap.power.unwrap().mean.0 - watts).abs() < 5.0, "{lap:?}");
    }
    assert!(whole.samples.iter().all(|sample| sample.power.is_some() && sample.heart_rate.is_some()));
}

#[test]
fn a_cut_link_a_killed_relay_and_a_killed_agent_leave_one_whole_activity() {
    let mut gym = Gym::new(&["--time-scale", "20"]);
    let run = gym.client.start(easy_40());
    gym.client.wait_for(|status| elapsed(status) > 20);
    gym.wire.cut();
    gym.client.wait_for(|status| status["online"] == false);
    gym.wire.mend();
    gym.client.wait_for(|status| status["state"] == "running");
    gym.restart_relay();
    let reached = elapsed(&gym.client.wait_for(|status| status["state"] == "running"));
    gym.wait_locally(|status| elapsed(status) > reached + 10);
    gym.restart_agent();

    let activities = gym.client.activities();
    assert_eq!(ids(&activities), [&run]);
    assert!(activities[0]["durationSec"].as_u64().unwrap() >= reached);
    assert!(recording(&gym.agent_dir(), &run).samples[20..].iter().all(|sample| sample.speed.unwrap().0 >= 8.0));
    assert_eq!(gym.client.status()["last_workout"]["ended"], "fault");
}

#[test]
fn a_stop_for_an_offline_agent_is_delivered_when_it_is_back() {
    let gym = Gym::new(&["--time-scale", "10"]);
    gym.client.start(easy_40());
    gym.client.wait_for(|status| status["state"] == "running");
    gym.wire.cut();
    let error = gym.client.call("stop_workout", json!({})).unwrap_err();
    assert!(error.starts_with("Use the safety key") && error.contains("unreachable"), "{error}");
    gym.wire.mend();
    assert_eq!(gym.client.wait_for(|status| status["state"] == "idle")["last_workout"]["ended"], "stopped");
}

#[test]
fn killed_at_any_point_the_agent_stops_the_belt_and_recovers_the_recording() {
    let mut gym = Gym::new(&["--time-scale", "25"]);
    let mut random = fastrand::Rng::with_seed(7);
    for round in 1..=6 {
        let run = gym.client.start(easy_40());
        // Past the first seconds, so that the simulator has saved a moving belt.
        let point = random.u64(8..40);
        let reached = elapsed(&gym.client.wait_for(|status| elapsed(status) >= point));
        gym.agent.kill();
        let before = writes(&gym.agent_dir(), "treadmill").len();
        gym.restart_agent();

        let status =
            gym.wait_locally(|status| status["state"] == "idle" && status["last_workouts"][0]["recording"] == run);
        assert_eq!(status["stop"]["outcome"], "stopped");
        assert_eq!(writes(&gym.agent_dir(), "treadmill")[before..], ["00", "0801"]);
        // A real second may be lost, which is this many simulated ones.
        assert!(recording(&gym.agent_dir(), &run).samples.len() as u64 + 25 >= reached);
        gym.client.wait_for(|status| status["last_workout"]["activity_id"] == run);
        assert_eq!(gym.client.activities().len(), round);
    }
}

#[test]
fn sigterm_stops_the_machine_and_finishes_the_file() {
    let mut gym = Gym::new(&["--time-scale", "20"]);
    let ride = gym.client.start(tempo_30());
    gym.client.wait_for(|status| elapsed(status) > 20);
    assert!(gym.agent.terminate().success());
    assert!(writes(&gym.agent_dir(), "trainer").ends_with(&["050000".into(), "0801".into()]));
    assert_eq!(recording(&gym.agent_dir(), &ride).ended.as_str(), "stopped");
    assert_eq!(std::fs::read_dir(gym.agent_dir().join("journal")).unwrap().count(), 0);
}

#[test]
fn a_recording_that_is_sent_twice_is_stored_once() {
    let mut gym = Gym::new(&["--time-scale", "1000"]);
    let ride = gym.client.start(tempo_30());
    assert_eq!(ids(&gym.client.activities()), [&ride]);
    gym.agent.kill();
    std::fs::remove_file(gym.agent_dir().join(format!("recordings/{}.receipt.json", ride.as_str().unwrap()))).ok();
    let offers = |gym: &Gym| gym.agent.log().matches("offered a recording").count();
    gym.restart_agent();
    eventually(|| when(offers(&gym), |count| *count == 2));
    assert_eq!(ids(&gym.client.activities()), [&ride]);
}
