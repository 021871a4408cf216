//! Rule 3: stop always gets through.

use spotter_engine::Entry;
use spotter_gatt::ControlRequest::{Pause, RequestControl, Set, Start, Stop};
use spotter_gatt::Target;
use spotter_model::gym::{Adjustment, Command, Ending, State, StopOutcome};
use spotter_model::{Grade, Kph, MachineKind, Watts};
use spotter_sim::{Button, Device, Profile};

use crate::pair::{Delays, Rig};
use crate::plans::{ride_at, run_at};

#[test]
fn a_stop_is_the_next_write_after_the_one_in_flight_and_cancels_the_rest() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.take_requests();
    pair.delays = Delays::ms(300, 300, 15);
    let tickets = [Command::SetSpeed(Kph(11.0)), Command::SetIncline(Grade(3.0))].map(|target| pair.send(target));
    pair.stop();
    pair.wait_for(State::Idle, 10.0);
    assert_eq!(pair.take_requests(), [Set(Target::Speed(Kph(9.0))), Stop]);
    for ticket in tickets {
        assert_eq!(pair.reply(ticket).unwrap().as_ref().unwrap_err().code, "overtaken_by_stop");
    }
}

#[test]
fn a_stop_does_not_wait_out_a_reply_that_never_comes() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.gym.set_silent(Device::Treadmill, true);
    pair.send(Command::SetSpeed(Kph(7.0)));
    pair.send(Command::Stop);
    pair.wait(0.75);
    assert_eq!(pair.gym.belt_target(), Kph::ZERO);
}

#[test]
fn a_stop_cancels_arming_and_a_go_that_is_not_yet_sent() {
    let mut pair = Rig::treadmill().idle();
    let start = pair.send(run_at(8.0));
    pair.stop();
    assert_eq!(pair.reply(start).unwrap().as_ref().unwrap_err().code, "overtaken_by_stop");
    pair.wait_for(State::Idle, 5.0);

    pair.ask(run_at(8.0)).unwrap();
    pair.gym.revoke_control(MachineKind::Treadmill);
    pair.wait(0.1);
    pair.go().unwrap();
    pair.stop();
    pair.wait_for(State::Idle, 20.0);
    assert!(!pair.take_requests().contains(&Start));
    assert!(pair.go().is_err() && pair.journal.is_empty());
}

#[test]
fn an_idle_agent_connects_stops_a_moving_belt_and_lets_go() {
    let mut pair = Rig::treadmill().idle();
    pair.press(Button::Start);
    pair.press(Button::Speed(Kph(6.0)));
    pair.gym.set_asleep(Device::Treadmill, true);
    assert_eq!(pair.stop().outcome, StopOutcome::Unconfirmed);
    pair.wait(56.0);
    pair.gym.set_asleep(Device::Treadmill, false);
    pair.wait_for(State::Idle, 10.0);
    assert_eq!((pair.belt(), pair.take_requests()), (0.0, vec![RequestControl, Stop]));
    assert_eq!(pair.status().stop.unwrap().outcome, StopOutcome::Stopped);
    assert!(!pair.gym.is_connected(Device::Treadmill));
}

#[test]
fn an_idle_agent_tries_each_machine_for_60_s() {
    let mut pair = Rig::of(&[Device::Treadmill, Device::Trainer]).idle();
    pair.gym.set_powered(Device::Treadmill, false);
    pair.send(Command::Stop);
    assert!((60.0..60.3).contains(&pair.wait_for(State::Idle, 61.0)));
    assert_eq!(pair.status().stop.unwrap().outcome, StopOutcome::Unconfirmed);
    assert!(pair.writes.iter().any(|write| write.device == Device::Trainer && write.request == Stop));
}

#[test]
fn a_stop_takes_control_again_if_need_be() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.take_requests();
    pair.gym.revoke_control(MachineKind::Treadmill);
    pair.wait(0.02);
    pair.send(Command::Stop);
    pair.wait(0.1);
    assert_eq!(pair.take_requests(), [RequestControl, Stop]);
}

#[test]
fn a_belt_that_does_not_slow_gets_pause_then_the_lowest_speed_again_and_again() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStopAndPause).running(run_at(8.0));
    pair.take_requests();
    pair.send(Command::Stop);
    pair.wait(300.0);
    let requests = pair.take_requests();
    assert_eq!(requests[..3], [Stop, Pause, Set(Target::Speed(Kph(1.0)))]);
    assert!(requests[requests.len() - 3..].contains(&Stop) && requests.len() > 100);
    assert_eq!((pair.state(), pair.belt()), (State::Stopping, 1.0));
    pair.press(Button::Speed(Kph(5.0)));
    pair.wait(15.0);
    assert_eq!(pair.belt(), 1.0);
}

#[test]
fn the_lowest_speed_is_not_sent_to_a_belt_that_may_have_obeyed_unseen() {
    for tenths in 0..60 {
        let mut pair = Rig::treadmill().quirks(Profile::SpeedStartsBelt).running(run_at(12.0));
        pair.take_requests();
        pair.gym.set_silent(Device::Treadmill, true);
        pair.crash(0.5);
        pair.wait(f64::from(tenths) / 10.0);
        pair.gym.set_silent(Device::Treadmill, false);
        pair.wait(1.0);
        pair.gym.set_silent(Device::Treadmill, true);
        pair.wait(12.0);
        assert_eq!(pair.take_speeds(), [0.0; 0], "after {tenths} tenths");
    }
}

#[test]
fn a_flood_of_stops_or_pauses_does_not_hold_up_the_escalation() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStopAndPause).running(run_at(8.0));
    for _ in 0..800 {
        pair.send(Command::Stop);
        pair.wait(0.01);
    }
    assert_eq!(pair.gym.belt_target(), Kph(1.0));
    pair.wait(3.0);
    assert_eq!(pair.unanswered(), []);

    let mut pair = Rig::treadmill().quirks(Profile::NoPause).running(run_at(8.0));
    for _ in 0..8 {
        pair.adjust(Adjustment::Pause).unwrap();
        pair.wait(0.5);
    }
    assert_eq!(pair.gym.belt_target(), Kph::ZERO);
}

#[test]
fn every_stop_reaches_the_machine_however_late_in_the_one_before() {
    for tenths in 80..100 {
        let mut pair = Rig::treadmill().quirks(Profile::IgnoresStop).idle();
        pair.send(Command::Stop);
        pair.wait(f64::from(tenths) / 10.0);
        pair.take_requests();
        pair.stop();
        assert!(pair.take_requests().contains(&Stop), "after {tenths} tenths");
    }
}

#[test]
fn a_trainer_has_its_load_released_and_then_gets_stop() {
    let mut pair = Rig::trainer().running(ride_at(200.0));
    pair.take_requests();
    pair.stop();
    pair.wait_for(State::Idle, 3.0);
    assert_eq!(pair.take_requests(), [Set(Target::Power(Watts::ZERO)), Stop]);
}

#[test]
fn what_was_recorded_is_kept() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.stop();
    assert_eq!((pair.laps(), pair.entries().last()), (vec![(1, 20)], Some(&Entry::Ended(Ending::Stopped))));
}

#[test]
fn no_start_is_taken_until_rest_is_seen() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.gym.set_asleep(Device::Treadmill, true);
    pair.stop();
    assert_eq!(pair.refusal(run_at(8.0)), "busy");
    pair.wait_for(State::Idle, 60.0);
    pair.crash(1.0);
    pair.wait_for(State::Idle, 61.0);
    assert_eq!(pair.refusal(run_at(8.0)), "rest_unconfirmed");
    assert!(pair.warning("rest_unconfirmed").is_some());
    pair.gym.set_asleep(Device::Treadmill, false);
    pair.stop();
    pair.wait_for(State::Idle, 10.0);
    pair.ask(run_at(8.0)).unwrap();
}

#[test]
fn someone_at_the_machine_can_confirm_rest_unless_the_belt_reports_motion() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStopAndPause).running(run_at(8.0));
    assert_eq!(pair.confirm_rest().unwrap_err().code(), "busy");
    pair.stop();
    assert!(pair.confirm_rest().is_err());
    assert_eq!(pair.refusal(run_at(8.0)), "busy");
    pair.gym.set_powered(Device::Treadmill, false);
    pair.wait(5.0);
    pair.confirm_rest().unwrap();
    pair.ask(run_at(8.0)).unwrap();
}

#[test]
fn a_stop_during_a_ride_also_stops_a_belt_that_someone_started_by_hand() {
    for auto_record in [false, true] {
        let rig = Rig::of(&[Device::Treadmill, Device::Trainer]).set(|it| it.habits.auto_record = auto_record);
        let mut pair = rig.running(ride_at(150.0));
        pair.press(Button::Start);
        pair.press(Button::Speed(Kph(9.0)));
        pair.wait(15.0);
        assert_ne!(pair.stop().outcome, StopOutcome::Stopped);
        assert_eq!((pair.gym.belt_target(), pair.refusal(ride_at(150.0))), (Kph::ZERO, "busy".into()));
        pair.wait_for(State::Idle, 20.0);
        assert_eq!((pair.belt(), pair.status().stop.unwrap().outcome), (0.0, StopOutcome::Stopped));
    }
}

#[test]
fn a_treadmill_that_is_out_of_reach_is_named_in_a_rides_stop_and_stopped_when_it_is_back() {
    let mut pair = Rig::of(&[Device::Treadmill, Device::Trainer]).running(ride_at(150.0));
    pair.press(Button::Start);
    pair.gym.set_asleep(Device::Treadmill, true);
    let report = pair.stop();
    assert!(report.outcome == StopOutcome::Stopped && report.detail.contains("use its safety key"), "{report}");
    pair.wait_for(State::Idle, 3.0);
    assert_eq!(pair.refusal(run_at(8.0)), "busy");
    pair.begin(ride_at(150.0));
    assert!(pair.belt() > 0.0);
    pair.gym.set_asleep(Device::Treadmill, false);
    pair.wait(15.0);
    assert_eq!((pair.state(), pair.belt(), pair.status().stop), (State::Running, 0.0, None));
}

#[test]
fn a_rides_stop_does_not_take_a_treadmills_zeros_for_rest() {
    let mut pair = Rig::of(&[Device::Treadmill, Device::Trainer]).quirks(Profile::Zeros).ready(ride_at(150.0));
    pair.press(Button::Start);
    pair.press(Button::Speed(Kph(9.0)));
    pair.wait(15.0);
    let report = pair.stop();
    assert!(report.outcome == StopOutcome::Unconfirmed && report.detail.contains("treadmill reads zero"), "{report}");
}
