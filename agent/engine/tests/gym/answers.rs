//! Rule 4: answers tell the truth. The referee holds every answer to its 3 s.

use spotter_gatt::{TreadmillData, Uuid16};
use spotter_model::gym::StopOutcome::{NotResponding, Slowing, Stopped, Unconfirmed};
use spotter_model::gym::TargetOutcome::{Acknowledged, Ignored, Observed};
use spotter_model::gym::{Answer, Command, State, TargetKind, TargetOutcome};
use spotter_model::{Kph, MachineKind, Meters};
use spotter_sim::{Button, Device, Profile, Quirks};

use crate::pair::{Delays, Pair, Rig};
use crate::plans::{ride_at, run_at};

fn outcome_of(pair: &mut Pair, target: Command) -> TargetOutcome {
    match pair.ask(target) {
        Ok(Answer::Target(target)) => target.outcome,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_belt_is_slowing_while_readings_fall_and_stopped_only_at_rest() {
    let mut pair = Rig::treadmill().running(run_at(12.0));
    assert_eq!(pair.stop().outcome, Slowing);
    assert!((1.0..11.8).contains(&pair.belt()));
    pair.wait_until(10.0, |pair| pair.status().stop.unwrap().outcome != Slowing);
    assert_eq!((pair.status().stop.unwrap().outcome, pair.belt()), (Stopped, 0.0));
}

#[test]
fn a_belt_that_runs_on_is_not_responding_and_the_first_words_name_the_safety_key() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStopAndPause).running(run_at(8.0));
    let report = pair.stop();
    assert_eq!(report.outcome, NotResponding);
    assert!(report.to_string().starts_with("Use the safety key"));
    assert!(pair.warning("belt_not_stopping").is_some());
}

#[test]
fn without_fresh_readings_a_stop_is_unconfirmed_even_when_it_worked() {
    for (rig, start, machine) in
        [(Rig::treadmill(), run_at(2.0), Device::Treadmill), (Rig::trainer(), ride_at(150.0), Device::Trainer)]
    {
        let mut pair = rig.running(start);
        pair.gym.set_silent(machine, true);
        let report = pair.stop();
        assert_eq!((report.outcome, pair.belt(), pair.gym.is_pedalling()), (Unconfirmed, 0.0, false));
        assert!(report.to_string().starts_with("Use the safety key"));
    }
}

#[test]
fn zeros_prove_rest_only_from_a_machine_that_has_shown_motion_or_has_nothing_to_stop() {
    let mut pair = Rig::treadmill().quirks(Profile::Zeros).idle();
    assert_eq!(pair.stop().outcome, Stopped);
    pair.press(Button::Start);
    pair.wait(5.0);
    assert_eq!(pair.stop().outcome, Unconfirmed);

    let mut pair = Rig::of(&[Device::Trainer, Device::PowerMeter]).quirks(Profile::Zeros).running(ride_at(150.0));
    assert_eq!(pair.stop().outcome, Unconfirmed);
    assert_eq!(Rig::trainer().ready(ride_at(150.0)).stop().outcome, Stopped);
}

#[test]
fn a_belt_that_reads_zeros_is_given_time_to_run_down_after_its_own_stop_button() {
    let mut pair = Rig::treadmill().quirks(Profile::Zeros).ready(run_at(8.0));
    pair.go().unwrap();
    pair.wait(1.0);
    pair.press(Button::Speed(Kph(16.0)));
    pair.wait(15.0);
    pair.press(Button::Stop);
    pair.wait_until(20.0, |pair| pair.status().stop.is_some_and(|report| report.outcome == Stopped));
    assert_eq!(pair.belt(), 0.0);
}

#[test]
fn a_trainer_whose_load_could_not_be_released_is_not_stopped() {
    let mut pair = Rig::trainer().quirks(Quirks { att_error_every: Some(1), ..Quirks::default() }).idle();
    pair.send(Command::Stop);
    pair.wait_for(State::Idle, 15.0);
    assert_eq!(pair.status().stop.unwrap().outcome, Unconfirmed);
}

#[test]
fn a_release_that_got_no_answer_is_sent_again_before_a_trainer_is_stopped() {
    let mut pair = Rig::trainer().running(ride_at(300.0));
    pair.gym.set_silent(Device::Trainer, true);
    pair.gym.revoke_control(MachineKind::Trainer);
    pair.gym.set_pedalling(false);
    pair.send(Command::Stop);
    pair.wait(0.3);
    pair.gym.set_silent(Device::Trainer, false);
    pair.wait_until(8.0, |pair| pair.status().stop.unwrap().outcome == Stopped);
    assert_eq!(pair.erg(), 0.0);
}

#[test]
fn a_belt_that_is_counting_down_is_not_stopped() {
    let quirks = Quirks { ignores_stop: true, ..Profile::NeedsMotion.quirks() };
    let acts: [fn(&mut Pair); 2] = [|pair| pair.press(Button::Start), |pair| pair.go().unwrap()];
    for act in acts {
        let mut pair = Rig::treadmill().quirks(quirks).running(run_at(3.0));
        pair.press(Button::Pause);
        pair.wait(10.0);
        act(&mut pair);
        pair.wait(0.1);
        assert!(pair.stop().outcome.is_failure());
        pair.wait_for(State::Idle, 15.0);
        assert_eq!(pair.gym.belt_target(), Kph::ZERO);
    }
}

#[test]
fn a_zero_that_was_on_its_way_before_the_stop_proves_nothing() {
    let mut pair = Rig::treadmill().quirks(Quirks { ignores_stop: true, no_status: true, ..Quirks::default() }).idle();
    pair.begin(run_at(3.0));
    pair.press(Button::Pause);
    pair.delays = Delays::ms(15, 15, 800);
    pair.wait(10.0);
    pair.press(Button::Start);
    assert!(pair.stop().outcome.is_failure());
}

#[test]
fn a_console_that_hangs_and_repeats_one_packet_is_not_stopped() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStopAndPause).running(run_at(8.0));
    pair.gym.set_silent(Device::Treadmill, true);
    pair.send(Command::Stop);
    let (speed, distance, elapsed_s) = (Kph(8.0).into(), Meters(40.0).into(), 21.0.into());
    let packet = TreadmillData { speed, distance, elapsed_s, ..TreadmillData::default() }.encode();
    for _ in 0..20 {
        pair.inject(Device::Treadmill, Uuid16::TREADMILL_DATA, &packet);
        pair.wait(1.0);
        assert!(pair.status().stop.unwrap().outcome.is_failure());
    }
}

#[test]
fn a_stop_still_waiting_is_not_called_stopped_because_rest_was_confirmed() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.gym.set_asleep(Device::Treadmill, true);
    let stop = pair.send(Command::Stop);
    pair.wait(0.5);
    pair.confirm_rest().unwrap();
    pair.wait(3.0);
    assert!(matches!(pair.reply(stop), Some(Ok(Answer::Stop(report))) if report.outcome == Unconfirmed));
}

#[test]
fn a_target_is_acknowledged_and_the_status_follows_it_up() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    assert_eq!(outcome_of(&mut pair, Command::SetSpeed(Kph(8.0))), Observed);
    assert_eq!(outcome_of(&mut pair, Command::SetSpeed(Kph(10.0))), Acknowledged);
    pair.wait_until(5.0, |pair| pair.target(TargetKind::Speed).outcome == Observed);
    assert_eq!(pair.belt(), 10.0);
}

#[test]
fn a_machine_that_ignores_speed_says_so_and_runs_the_workout_by_cues() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresSpeed).running(run_at(8.0));
    assert_eq!((pair.state(), pair.target(TargetKind::Speed).outcome), (State::Running, Ignored));
    assert_eq!(outcome_of(&mut pair, Command::SetSpeed(Kph(9.0))), Ignored);
    assert!(pair.cue().starts_with("Set the speed to 9 km/h on the console."), "{}", pair.cue());
    pair.press(Button::Speed(Kph(9.0)));
    pair.wait(10.0);
    assert_eq!((pair.state(), pair.target(TargetKind::Speed).outcome), (State::Running, Observed));
    assert!(!pair.cue().contains("console") && pair.warning("target_ignored").is_none());
}
