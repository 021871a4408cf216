//! Rule 1: limits live on the agent.

use serde_json::json;
use spotter_model::gym::{Adjustment, Command, State};
use spotter_model::{Grade, Kph, Watts};

use crate::pair::Rig;
use crate::plans::{ride, ride_at, run, run_at};

#[test]
fn a_target_on_a_limit_is_taken_and_one_beyond_is_refused_not_clamped() {
    let mut pair = Rig::treadmill().running(run(json!([{"open": true, "speed_kmh": 15, "incline_pct": 14}])));
    pair.take_requests();
    for beyond in [16.01, f64::NAN, f64::INFINITY] {
        assert_eq!(pair.refusal(Command::SetSpeed(Kph(beyond))), "over_limit");
        assert_eq!(pair.refusal(Command::SetIncline(Grade(beyond - 1.0))), "over_limit");
    }
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(0.99))), "under_limit");
    pair.wait(5.0);
    assert_eq!(pair.take_requests(), []);
    pair.ask(Command::SetSpeed(Kph(16.0))).unwrap();
    pair.ask(Command::SetIncline(Grade(15.0))).unwrap();
    pair.wait(10.0);
    assert_eq!((pair.belt(), pair.gym.incline()), (16.0, Grade(15.0)));

    let mut pair = Rig::trainer().running(ride_at(150.0));
    for beyond in [1000.1, -0.1, f64::NAN] {
        assert_eq!(pair.refusal(Command::SetPower(Watts(beyond))), "over_limit");
    }
    assert_eq!(pair.erg(), 150.0);
    pair.ask(Command::SetPower(Watts(1000.0))).unwrap();
    assert_eq!(pair.erg(), 1000.0);
}

#[test]
fn the_machines_range_narrows_the_limits() {
    let mut pair = Rig::treadmill().set(|settings| settings.limits.max_speed = Kph(25.0)).idle();
    let refusal = pair.ask(run_at(20.1)).unwrap_err();
    assert!(refusal.message.contains("limit of 20 km/h"), "{refusal}");
    pair.begin(run_at(20.0));
    assert_eq!(pair.refusal(Command::SetIncline(Grade(-0.5))), "over_limit");
}

#[test]
fn a_workout_beyond_a_limit_is_refused_at_the_start_naming_the_step() {
    let fine = json!({"duration_secs": 60, "speed_kmh": 12, "incline_pct": 5});
    let rig = Rig::treadmill().set(|it| (it.limits.max_speed, it.limits.max_incline) = (Kph(12.0), Grade(5.0)));
    for beyond in [
        json!({"name": "Hard", "duration_secs": 60, "speed_kmh": 12.1}),
        json!({"name": "Hard", "duration_secs": 60, "speed_kmh": 8, "speed_end_kmh": 12.1}),
        json!({"name": "Hard", "duration_secs": 60, "speed_kmh": 8, "incline_pct": 5.1}),
        json!({"name": "Hard", "duration_secs": 60, "hr_bpm": 150, "min_speed_kmh": 8, "max_speed_kmh": 12.1}),
    ] {
        let mut pair = rig.clone().idle();
        let refusal = pair.ask(run(json!([fine, beyond]))).unwrap_err();
        assert!(refusal.code == "over_limit" && refusal.message.starts_with("step 2 (\"Hard\")"), "{refusal}");
        assert_eq!((pair.state(), pair.take_requests()), (State::Idle, vec![]));
        pair.ask(run(json!([fine]))).unwrap();
    }
    let mut pair = Rig::trainer().idle();
    assert_eq!(pair.refusal(ride_at(1001.0)), "over_limit");
    assert_eq!(pair.refusal(ride(json!([{"open": true, "slope_pct": 15.1}]))), "over_limit");
}

#[test]
fn a_belt_speeds_up_no_faster_than_the_setting() {
    for (rate, rungs) in [(1.0, 9), (0.5, 18)] {
        let mut pair = Rig::treadmill().set(|settings| settings.limits.speed_up = Kph(rate)).running(run_at(10.0));
        pair.wait(5.0);
        let writes = &pair.writes[1..];
        assert!(writes.windows(2).all(|two| (two[1].sent_at - two[0].sent_at).as_secs_f64() >= 1.0));
        let expected: Vec<f64> = (0..=rungs).map(|rung| 1.0 + f64::from(rung) * rate).collect();
        assert_eq!(pair.take_speeds(), expected);
    }
}

#[test]
fn remote_changes_add_at_most_3_kmh_and_4_percent_in_any_30_s() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(11.1))), "rising_too_fast");
    assert_eq!(pair.refusal(Command::SetIncline(Grade(4.1))), "rising_too_fast");
    pair.send(Command::SetSpeed(Kph(11.0)));
    pair.send(Command::SetIncline(Grade(4.0)));
    pair.wait(29.9);
    assert_eq!((pair.belt(), pair.gym.incline()), (11.0, Grade(4.0)));
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(11.1))), "rising_too_fast");
    assert_eq!(pair.refusal(Command::SetIncline(Grade(4.5))), "rising_too_fast");
    pair.wait(0.1);
    pair.ask(Command::SetSpeed(Kph(14.0))).unwrap();
    pair.ask(Command::SetIncline(Grade(8.0))).unwrap();
}

#[test]
fn overrides_and_scaling_share_one_allowance_which_is_a_setting() {
    let mut pair = Rig::treadmill().set(|settings| settings.limits.remote_speed_rise = Kph(2.0)).running(run_at(10.0));
    assert_eq!(pair.adjust(Adjustment::Scale { percent: 121.0 }), Err("rising_too_fast".into()));
    pair.adjust(Adjustment::Scale { percent: 110.0 }).unwrap();
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(12.1))), "rising_too_fast");
    pair.ask(Command::SetSpeed(Kph(12.0))).unwrap();
    assert_eq!(pair.adjust(Adjustment::Scale { percent: 111.0 }), Err("rising_too_fast".into()));
}

#[test]
fn scaling_cannot_take_a_later_step_past_a_limit() {
    let steps = json!([{"duration_secs": 60, "power_w": 100}, {"duration_secs": 60, "power_w": 800}]);
    let mut pair = Rig::trainer().running(ride(steps));
    assert_eq!(pair.adjust(Adjustment::Scale { percent: 126.0 }), Err("over_limit".into()));
    pair.adjust(Adjustment::Scale { percent: 125.0 }).unwrap();
}

#[test]
fn slowing_down_is_one_write_at_once_even_in_mid_climb() {
    let mut pair = Rig::treadmill().running(run_at(10.0));
    pair.send(Command::SetSpeed(Kph(13.0)));
    pair.wait(0.3);
    pair.take_requests();
    pair.send(Command::SetSpeed(Kph(4.0)));
    pair.wait(0.02);
    assert_eq!(pair.take_speeds(), [4.0]);
}
