//! Rule 6: the console wins.

use serde_json::json;
use spotter_engine::SpeedUnit;
use spotter_gatt::ControlRequest::Stop;
use spotter_model::gym::{Adjustment, Command, Ending, PauseCause, SetBy, State, TargetKind};
use spotter_model::{Grade, Kph, Watts};
use spotter_sim::{Button, Device, Profile};

use crate::pair::{Delays, Rig};
use crate::plans::{ride_at, run, run_at};

/// A console that announces each press, and one that does not.
const CONSOLES: [Profile; 2] = [Profile::Standard, Profile::NoStatus];

fn two_steps() -> Command {
    run(json!([
        {"duration_secs": 60, "speed_kmh": 8, "incline_pct": 2},
        {"duration_secs": 60, "speed_kmh": 10, "incline_pct": 3}]))
}

#[test]
fn the_safety_key_stop_and_pause_are_followed_at_once() {
    for (button, state, ending) in [
        (Button::KeyOut, State::Stopping, Some(Ending::SafetyKey)),
        (Button::Stop, State::Stopping, Some(Ending::Stopped)),
        (Button::Pause, State::Paused, None),
    ] {
        let mut pair = Rig::treadmill().running(run_at(8.0));
        pair.press(button);
        pair.wait(0.02);
        assert_eq!((pair.state(), pair.ending()), (state, ending));
        pair.wait(30.0);
        assert_eq!(pair.belt(), 0.0);
    }
}

#[test]
fn an_unannounced_stop_in_mid_climb_is_never_undone() {
    let mut quirks = Profile::SpeedStartsBelt.quirks();
    quirks.no_status = true;
    let mut pair = Rig::treadmill().quirks(quirks).running(two_steps());
    pair.wait(37.5);
    pair.press(Button::Stop);
    pair.wait(30.0);
    assert_eq!((pair.belt(), pair.paused_by()), (0.0, Some(PauseCause::Console)));
}

#[test]
fn a_write_that_crosses_a_press_of_stop_or_pause_does_not_leave_the_belt_running() {
    for button in [Button::Stop, Button::Pause] {
        let mut pair = Rig::treadmill().quirks(Profile::SpeedStartsBelt).running(run_at(8.0));
        pair.delays = Delays::ms(200, 15, 15);
        pair.send(Command::SetSpeed(Kph(9.0)));
        pair.press(button);
        pair.wait(1.0);
        assert_eq!(pair.gym.belt_target(), Kph::ZERO, "{button:?}");
    }
}

#[test]
fn a_speed_set_by_hand_holds_until_the_next_step() {
    for profile in CONSOLES {
        for speed in [6.0, 11.0] {
            let mut pair = Rig::treadmill().quirks(profile).running(two_steps());
            pair.take_requests();
            pair.press(Button::Speed(Kph(speed)));
            pair.wait(39.0);
            assert_eq!((pair.belt(), pair.take_requests()), (speed, vec![]), "{profile}");
            assert_eq!(pair.target(TargetKind::Speed).set_by, SetBy::Console);
            pair.wait(10.0);
            assert_eq!(pair.belt(), 10.0, "{profile}");
        }
    }
}

#[test]
fn after_a_slow_down_by_hand_nothing_remote_raises_the_speed_in_that_step() {
    for profile in CONSOLES {
        let mut pair = Rig::treadmill().quirks(profile).running(two_steps());
        pair.press(Button::Slower);
        for wait in [1.1, 5.0] {
            pair.wait(wait);
            assert_eq!(pair.refusal(Command::SetSpeed(Kph(8.1))), "console_holds", "{profile}");
            assert_eq!(pair.refusal(Command::SetSpeed(Kph(7.6))), "console_holds", "{profile}");
            assert_eq!(pair.adjust(Adjustment::Scale { percent: 105.0 }), Err("console_holds".into()));
        }
        pair.ask(Command::SetSpeed(Kph(7.0))).unwrap();
        assert_eq!(pair.refusal(Command::SetSpeed(Kph(7.1))), "console_holds");
        pair.adjust(Adjustment::Skip { step: 1 }).unwrap();
        pair.adjust(Adjustment::Back { step: 2 }).unwrap();
        pair.wait(59.0);
        assert_eq!(pair.belt(), 7.0);
        pair.wait(10.0);
        pair.ask(Command::SetSpeed(Kph(11.0))).unwrap();
    }
}

#[test]
fn a_slow_down_by_hand_in_mid_climb_ends_the_climb() {
    for profile in CONSOLES {
        let mut pair = Rig::treadmill().quirks(profile).idle();
        pair.begin(run_at(14.0));
        pair.wait_until(10.0, |pair| pair.gym.belt_target() == Kph(9.0));
        pair.wait(0.1);
        pair.press(Button::Speed(Kph(6.0)));
        pair.wait(30.0);
        assert_eq!(pair.belt(), 6.0, "{profile}");
    }
}

#[test]
fn a_lower_target_set_while_a_hand_slows_the_belt_is_not_lost() {
    let mut pair = Rig::treadmill().quirks(Profile::NoStatus).running(two_steps());
    pair.press(Button::Slower);
    pair.wait(1.1);
    pair.send(Command::SetSpeed(Kph(4.0)));
    pair.wait(6.0);
    assert_eq!(pair.belt(), 4.0);
}

#[test]
fn an_incline_lowered_by_hand_holds_too() {
    for profile in CONSOLES {
        let mut pair = Rig::treadmill().quirks(profile).running(two_steps());
        pair.press(Button::InclineDown);
        pair.wait(5.0);
        assert_eq!(pair.refusal(Command::SetIncline(Grade(2.0))), "console_holds", "{profile}");
        pair.wait(30.0);
        assert_eq!(pair.gym.incline(), Grade(1.5));
        pair.wait(15.0);
        assert_eq!(pair.gym.incline(), Grade(3.0));
    }
}

#[test]
fn the_echo_of_our_incline_is_no_hand_and_a_press_just_after_it_is_one() {
    let mut pair = Rig::treadmill().running(two_steps());
    pair.send(Command::SetIncline(Grade(3.0)));
    pair.send(Command::SetIncline(Grade(5.0)));
    pair.wait(1.0);
    assert_eq!((pair.target(TargetKind::Incline).set_by, pair.gym.incline_target()), (SetBy::Override, Grade(5.0)));
    pair.press(Button::InclineDown);
    pair.wait(0.1);
    assert_eq!(pair.refusal(Command::SetIncline(Grade(5.5))), "console_holds");
}

#[test]
fn with_readings_3_s_old_nothing_rises_and_lowering_still_works() {
    let mut pair = Rig::treadmill().running(two_steps());
    pair.wait(33.0);
    pair.gym.set_silent(Device::Treadmill, true);
    pair.wait(2.99);
    pair.adjust(Adjustment::Scale { percent: 100.01 }).unwrap();
    pair.wait(0.01);
    pair.take_requests();
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(8.1))), "stale_readings");
    assert_eq!(pair.refusal(Command::SetIncline(Grade(2.5))), "stale_readings");
    pair.wait(8.0);
    assert_eq!((pair.step(), pair.take_requests()), (2, vec![]));
    assert!(pair.warning("stale_readings").is_some());
    pair.ask(Command::SetSpeed(Kph(6.0))).unwrap();
    assert_eq!(pair.belt(), 6.0);

    let mut pair = Rig::trainer().running(ride_at(150.0));
    pair.gym.set_silent(Device::Trainer, true);
    pair.wait(3.0);
    assert_eq!(pair.refusal(Command::SetPower(Watts(151.0))), "stale_readings");
    pair.ask(Command::SetPower(Watts(100.0))).unwrap();
    assert_eq!(pair.erg(), 100.0);
}

#[test]
fn a_connected_belt_is_stopped_after_15_s_without_readings() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.take_requests();
    pair.gym.set_silent(Device::Treadmill, true);
    pair.wait(14.9);
    assert_eq!((pair.state(), pair.take_requests()), (State::Running, vec![]));
    pair.wait(0.4);
    assert_eq!((pair.ending(), pair.take_requests()), (Some(Ending::Fault), vec![Stop]));
}

#[test]
fn a_belt_that_reconnects_and_sends_no_readings_is_stopped_too() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.gym.drop_link(Device::Treadmill);
    pair.gym.set_silent(Device::Treadmill, true);
    pair.wait(15.0);
    assert_eq!(pair.belt(), 8.0);
    pair.wait(2.0);
    assert_eq!((pair.ending(), pair.gym.belt_target()), (Some(Ending::Fault), Kph::ZERO));
}

#[test]
fn a_belt_that_takes_miles_is_stopped_at_once_and_speed_control_stays_off_until_the_unit_is_set() {
    // One that also reports miles is given away only by its distance, which takes longer.
    for (profile, fastest, reading_unit) in
        [(Profile::Mph, 5.0, SpeedUnit::Kmh), (Profile::MphBoth, 13.0, SpeedUnit::Mph)]
    {
        let mut pair = Rig::treadmill().quirks(profile).running(run_at(12.0));
        let stop = pair.writes.iter().find(|write| write.request == Stop).unwrap();
        assert!(stop.belt < Kph(fastest), "{profile}: {stop:?}");
        assert!(pair.status().last_workouts[0].reason.as_ref().unwrap().contains("miles"));
        pair.wait_for(State::Idle, 10.0);

        pair.crash(1.0);
        pair.take_requests();
        pair.begin(run_at(12.0));
        pair.wait(20.0);
        assert_eq!((pair.state(), pair.take_speeds()), (State::Running, vec![]));
        assert!(pair.warning("speed_control_off").is_some() && pair.cue().contains("on the console"));

        let treadmill = &mut pair.settings.devices[0];
        (treadmill.target_unit, treadmill.reading_unit) = (Some(SpeedUnit::Mph), reading_unit);
        pair.crash(1.0);
        pair.wait_for(State::Idle, 10.0);
        pair.begin(run_at(12.0));
        pair.wait(40.0);
        assert!((pair.belt() - 12.0).abs() < 0.1 && pair.warning("speed_control_off").is_none());
    }
}

#[test]
fn a_speed_chosen_on_the_console_at_the_start_is_no_runaway() {
    for profile in [Profile::Standard, Profile::IgnoresSpeed] {
        let mut pair = Rig::treadmill().quirks(profile).ready(run_at(4.0));
        pair.wait(3.0);
        pair.press(Button::Start);
        pair.press(Button::Speed(Kph(9.0)));
        pair.wait(30.0);
        assert_eq!((pair.state(), pair.warning("speed_control_off")), (State::Running, None), "{profile}");
    }
}

#[test]
fn no_target_is_derived_from_the_reported_speed() {
    let steer = json!({"open": true, "hr_bpm": 150, "min_speed_kmh": 5, "max_speed_kmh": 12});
    for (next, written) in [(json!({"open": true, "speed_kmh": 9}), vec![7.0, 8.0, 9.0]), (steer, vec![5.0])] {
        let steps = json!([{"duration_secs": 30, "speed_kmh": 5}, next]);
        let mut pair = Rig::treadmill().quirks(Profile::NoStatus).running(run(steps));
        pair.take_requests();
        pair.press(Button::Speed(Kph(6.3)));
        pair.wait(18.0);
        assert_eq!(pair.take_speeds(), written);
    }
}

#[test]
fn taking_an_extension_back_does_not_undo_a_slow_down_by_hand() {
    let steps = json!([{"duration_secs": 30, "speed_kmh": 8}, {"open": true, "speed_kmh": 14}]);
    let mut pair = Rig::treadmill().running(run(steps));
    pair.adjust(Adjustment::Extend { step: 1, seconds: 600 }).unwrap();
    pair.wait(20.0);
    pair.press(Button::Speed(Kph(5.0)));
    pair.adjust(Adjustment::Extend { step: 1, seconds: 0 }).unwrap();
    pair.wait(20.0);
    assert_eq!((pair.step(), pair.belt()), (2, 5.0));
}
