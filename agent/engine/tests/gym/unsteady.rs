//! Belts whose readings wander, blink or cease. The tests say what the machine reports, whatever its belt does.

use spotter_gatt::{MachineStatus, Target, TreadmillData, Uuid16};
use spotter_model::Kph;
use spotter_model::gym::{Answer, Command, Ending, SetBy, State, StopOutcome, TargetKind};
use spotter_sim::{Button, Device, Profile};

use crate::pair::{Pair, Rig};
use crate::plans::run_at;

/// One a second, in place of the simulator's own.
fn report(pair: &mut Pair, speeds: &[f64]) {
    pair.gym.set_silent(Device::Treadmill, true);
    for &speed in speeds {
        let data = TreadmillData { speed: Kph(speed).into(), ..TreadmillData::default() };
        pair.inject(Device::Treadmill, Uuid16::TREADMILL_DATA, &data.encode());
        pair.wait(1.0);
    }
}

fn announce(pair: &mut Pair, status: MachineStatus) {
    pair.inject(Device::Treadmill, Uuid16::MACHINE_STATUS, &status.encode());
}

#[test]
fn someone_elses_walk_is_not_taken_over_on_a_sag_or_a_waking_zero() {
    let sag = [[5.0; 10], [4.6; 10], [5.0; 10]].concat();
    for (profile, speeds) in [
        (Profile::Standard, [[5.0; 10], [4.0; 10]].concat()),
        (Profile::NoStatus, sag),
        (Profile::NoStatus, [&[5.0; 10][..], &[4.0; 4], &[5.0; 10]].concat()),
        (Profile::Standard, vec![0.0, 0.0, 3.5, 3.5, 3.5, 3.5]),
    ] {
        let mut pair = Rig::treadmill().quirks(profile).ready(run_at(12.0));
        report(&mut pair, &speeds);
        assert_eq!((pair.state(), pair.take_speeds()), (State::Ready, vec![]), "{speeds:?}");
    }
}

#[test]
fn a_small_press_in_mid_climb_is_heard_on_a_console_that_echoes_nothing() {
    let mut pair = Rig::treadmill().ready(run_at(12.0));
    pair.wait(5.0);
    pair.gym.set_silent(Device::Treadmill, true);
    pair.press(Button::Start);
    let mut written = vec![1.0];
    while written.last() < Some(&5.0) {
        report(&mut pair, &[written[written.len() - 1]]);
        written.extend(pair.take_speeds());
    }
    announce(&mut pair, MachineStatus::Changed(Target::Speed(Kph(4.9))));
    report(&mut pair, &[4.9; 10]);
    assert_eq!((pair.take_speeds(), pair.target(TargetKind::Speed).set_by), (vec![], SetBy::Console));
}

#[test]
fn a_dip_or_a_wobble_is_not_slowing() {
    for speeds in [[7.6, 8.0, 8.0], [8.16, 7.84, 8.16], [8.0, 8.0, 7.6]] {
        let mut pair = Rig::treadmill().quirks(Profile::IgnoresStopAndPause).running(run_at(8.0));
        let ticket = pair.send(Command::Stop);
        report(&mut pair, &speeds);
        assert!(matches!(pair.reply(ticket), Some(Ok(Answer::Stop(stop))) if stop.outcome.is_failure()), "{speeds:?}");
    }
}

#[test]
fn a_sag_is_no_hand_and_a_wobble_is_no_runaway() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    report(&mut pair, &[7.6, 7.6, 7.6, 7.6, 8.0, 8.0, 8.0, 8.0]);
    assert_eq!(pair.target(TargetKind::Speed).set_by, SetBy::Workout);

    let mut pair = Rig::treadmill().quirks(Profile::IgnoresSpeed).running(run_at(8.0));
    pair.press(Button::Speed(Kph(10.0)));
    pair.wait(30.0);
    report(&mut pair, &[9.8]);
    pair.send(Command::SetSpeed(Kph(5.0)));
    report(&mut pair, &[9.8, 10.2, 9.8, 10.2]);
    assert_eq!((pair.state(), pair.ending()), (State::Running, None::<Ending>));
}

#[test]
fn after_a_stray_zero_a_press_goes_on_as_the_cue_says() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    report(&mut pair, &[0.0]);
    pair.gym.set_silent(Device::Treadmill, false);
    pair.wait(10.0);
    assert!(pair.state() == State::Paused && pair.cue().contains("press faster or slower"));
    pair.press(Button::Slower);
    pair.wait_for(State::Running, 0.5);
}

#[test]
fn a_treadmill_that_falls_silent_as_it_comes_to_rest_resumes_and_blocks_no_start() {
    let run_down = [6.5, 5.0, 3.5, 2.0, 0.5];
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.press(Button::Pause);
    report(&mut pair, &run_down);
    pair.wait(30.0);
    pair.gym.set_silent(Device::Treadmill, false);
    pair.press(Button::Start);
    pair.wait(20.0);
    assert_eq!((pair.state(), pair.belt()), (State::Running, 8.0));

    pair.send(Command::Stop);
    report(&mut pair, &run_down);
    pair.wait_for(State::Idle, 10.0);
    assert_eq!(pair.status().stop.unwrap().outcome, StopOutcome::Unconfirmed);
    assert!(pair.ask(run_at(8.0)).is_ok());
}

#[test]
fn a_treadmill_that_falls_silent_at_speed_blocks_starts() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.send(Command::Stop);
    report(&mut pair, &[6.5, 5.0]);
    pair.wait_for(State::Idle, 70.0);
    assert_eq!(pair.refusal(run_at(8.0)), "rest_unconfirmed");
}

#[test]
fn the_zeros_of_a_waking_console_do_not_end_a_stop() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStop).running(run_at(8.0));
    pair.crash(1.0);
    pair.wait_until(5.0, |pair| pair.writes.last().unwrap().request == spotter_gatt::ControlRequest::Stop);
    report(&mut pair, &[0.0, 0.0]);
    assert_eq!(pair.state(), State::Stopping);
    pair.gym.set_silent(Device::Treadmill, false);
    pair.wait_for(State::Idle, 30.0);
    assert_eq!(pair.belt(), 0.0);
}
