//! Rule 2: only someone at the machine starts a belt.

use serde_json::json;
use spotter_gatt::ControlRequest::{Pause, RequestControl, Set, Start};
use spotter_gatt::Target;
use spotter_model::gym::{Adjustment, Command, Ending, State};
use spotter_model::{Grade, Kph, MachineKind, Watts};
use spotter_sim::{Button, Device, Profile};

use crate::pair::{Delays, Pair, Rig};
use crate::plans::{easy_40, run, run_at, tempo_30};

fn ready_beside_someones_walk(profile: Profile, speed: f64) -> Pair {
    let mut pair = Rig::treadmill().quirks(profile).idle();
    pair.press(Button::Start);
    pair.press(Button::Speed(Kph(speed)));
    pair.wait(10.0);
    pair.ask(run_at(8.0)).unwrap();
    pair
}

#[test]
fn a_start_only_takes_control_and_if_nobody_comes_in_120_s_nothing_is_recorded() {
    let mut pair = Rig::treadmill().ready(easy_40());
    pair.wait(119.9);
    assert_eq!(pair.state(), State::Ready);
    pair.wait_for(State::Idle, 0.5);
    assert_eq!((pair.take_requests(), pair.ending()), (vec![RequestControl], Some(Ending::NobodyCame)));
    assert!(pair.journal.is_empty() && pair.status().last_workouts[0].recording.is_none());
    assert!(!pair.gym.is_connected(Device::Treadmill));
}

#[test]
fn a_trainer_is_woken_and_its_clock_and_load_begin_with_the_first_pedal_stroke() {
    let mut pair = Rig::trainer().ready(tempo_30());
    pair.wait(60.0);
    assert_eq!((pair.take_requests(), pair.elapsed()), (vec![RequestControl, Start], 0));
    pair.gym.set_pedalling(true);
    pair.wait_for(State::Running, 1.1);
    pair.wait(3.0);
    assert_eq!((pair.take_requests(), pair.elapsed()), (vec![Set(Target::Power(Watts(140.0)))], 3));
}

#[test]
fn a_belt_going_from_rest_to_moving_begins_the_workout() {
    for profile in [Profile::Standard, Profile::NoStatus] {
        let mut pair = Rig::treadmill().quirks(profile).ready(run_at(8.0));
        pair.wait(30.0);
        pair.press(Button::Start);
        pair.wait(15.0);
        assert_eq!((pair.state(), pair.belt()), (State::Running, 8.0));
        assert!(!pair.take_requests().contains(&Start));
    }
}

#[test]
fn a_moving_belt_begins_the_workout_only_on_a_press_of_faster_or_slower() {
    for profile in [Profile::Standard, Profile::NoStatus] {
        for button in [Button::Faster, Button::Slower] {
            let mut pair = ready_beside_someones_walk(profile, 3.0);
            pair.press(Button::InclineUp);
            pair.wait(60.0);
            assert_eq!((pair.state(), pair.take_requests()), (State::Ready, vec![RequestControl]));
            pair.press(button);
            pair.wait(20.0);
            assert_eq!((pair.state(), pair.belt()), (State::Running, 8.0), "{profile} {button:?}");
        }
    }
}

#[test]
fn nobody_coming_leaves_someone_elses_walk_alone() {
    let mut pair = ready_beside_someones_walk(Profile::Standard, 5.0);
    pair.wait_for(State::Idle, 121.0);
    assert_eq!((pair.belt(), pair.take_requests()), (5.0, vec![RequestControl]));
}

#[test]
fn go_alone_sends_start_and_only_to_a_waiting_workout() {
    let mut pair = Rig::treadmill().idle();
    assert_eq!(pair.go().unwrap_err().code(), "not_waiting");
    pair.ask(run_at(8.0)).unwrap();
    pair.go().unwrap();
    assert_eq!(pair.go().unwrap_err().code(), "not_waiting");
    pair.wait(15.0);
    assert_eq!(pair.belt(), 8.0);
    assert_eq!(pair.take_requests().iter().filter(|request| **request == Start).count(), 1);
}

#[test]
fn a_go_that_cannot_be_sent_within_3_s_is_dropped() {
    let mut pair = Rig::treadmill().ready(run_at(8.0));
    pair.delays = Delays::ms(3500, 15, 15);
    pair.gym.revoke_control(MachineKind::Treadmill);
    pair.wait(0.1);
    pair.go().unwrap();
    pair.wait(30.0);
    assert!(!pair.take_requests().contains(&Start));
    assert_eq!((pair.state(), pair.belt()), (State::Paused, 0.0));
}

#[test]
fn connecting_reconnecting_and_restarting_never_start_a_belt() {
    let mut pair = Rig::treadmill().quirks(Profile::SpeedStartsBelt).ready(run_at(8.0));
    pair.gym.drop_link(Device::Treadmill);
    pair.wait(5.0);
    pair.go().unwrap();
    pair.wait(15.0);
    pair.take_requests();
    pair.gym.set_powered(Device::Treadmill, false);
    pair.wait(5.0);
    pair.gym.set_powered(Device::Treadmill, true);
    pair.wait(20.0);
    assert_eq!(pair.take_requests(), [RequestControl]);
    pair.crash(1.0);
    pair.wait(20.0);
    assert!(pair.writes.iter().all(|write| write.request != Start && write.belt_target == Kph::ZERO));
    assert_eq!(pair.belt(), 0.0);
}

#[test]
fn pause_stops_the_belt_and_only_a_local_act_resumes_it_from_the_lowest_speed() {
    let acts: [fn(&mut Pair); 2] = [|pair| pair.press(Button::Start), |pair| pair.go().unwrap()];
    for act in acts {
        let mut pair = Rig::treadmill().running(run_at(4.0));
        pair.take_requests();
        pair.adjust(Adjustment::Pause).unwrap();
        pair.wait(20.0);
        assert_eq!(pair.adjust(Adjustment::Resume), Err("needs_local_act".into()));
        pair.wait(20.0);
        assert_eq!((pair.belt(), pair.elapsed(), pair.take_requests()), (0.0, 20, vec![Pause]));
        act(&mut pair);
        pair.wait(10.0);
        assert_eq!(pair.take_speeds(), [1.0, 2.0, 3.0, 4.0]);
    }
}

#[test]
fn a_belt_resumes_from_the_lowest_speed_even_when_the_speed_was_the_athletes_own() {
    let mut pair = Rig::treadmill().quirks(Profile::ResumesFast).running(run_at(12.0));
    pair.press(Button::Slower);
    let mut free =
        Rig::treadmill().quirks(Profile::ResumesFast).running(run(json!([{"open": true, "free_ride": true}])));
    free.press(Button::Speed(Kph(12.0)));
    for mut pair in [pair, free] {
        pair.wait(10.0);
        pair.adjust(Adjustment::Pause).unwrap();
        pair.wait(15.0);
        pair.go().unwrap();
        pair.wait(15.0);
        assert_eq!((pair.state(), pair.belt()), (State::Running, 1.0));
        assert!(pair.ask(Command::SetSpeed(Kph(11.0))).is_err());
    }
}

#[test]
fn targets_are_refused_outside_running() {
    let refuses = |pair: &mut Pair, state| {
        assert_eq!(pair.state(), state);
        for target in [Command::SetSpeed(Kph(2.0)), Command::SetIncline(Grade(1.0)), Command::SetPower(Watts(50.0))] {
            assert_eq!(pair.refusal(target), "not_running", "{state}");
        }
    };
    let mut pair = Rig::treadmill().idle();
    refuses(&mut pair, State::Idle);
    pair.send(run_at(8.0));
    refuses(&mut pair, State::Connecting);
    pair.wait(2.0);
    refuses(&mut pair, State::Ready);
    pair.go().unwrap();
    pair.wait(10.0);
    pair.adjust(Adjustment::Pause).unwrap();
    refuses(&mut pair, State::Paused);
    pair.send(Command::Stop);
    refuses(&mut pair, State::Stopping);
}
