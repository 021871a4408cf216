//! Two athletes on one agent, and recordings that nobody started.

use spotter_engine::Caller;
use spotter_model::gym::{Adjustment, Command, Ending, State};
use spotter_model::{AthleteName, Bpm, Kph, Sport};
use spotter_sim::{Button, Device};

use crate::pair::{Pair, Rig, remote};
use crate::plans::run_at;

fn name(athlete: &str) -> AthleteName {
    athlete.parse().unwrap()
}

fn household() -> Rig {
    Rig::of(&[Device::Strap, Device::SecondStrap, Device::Treadmill, Device::Trainer]).set(|settings| {
        (settings.devices[0].athlete, settings.devices[1].athlete) = (Some(name("ada")), Some(name("bo")));
        settings.ceilings.insert(name("bo"), Bpm(150.0));
    })
}

fn watching() -> Pair {
    let mut pair = household().set(|settings| settings.habits.auto_record = true).idle();
    pair.wait(5.0);
    pair
}

#[test]
fn another_athlete_can_stop_a_workout_but_not_steer_it_or_learn_its_name() {
    let mut pair = household().running(run_at(8.0));
    pair.caller = remote("bo");
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(9.0))), "not_your_workout");
    assert_eq!(pair.adjust(Adjustment::Skip { step: 1 }), Err("not_your_workout".into()));
    assert!(pair.ask(run_at(8.0)).unwrap_err().message.starts_with("another athlete's workout"));
    assert!(!pair.stop().outcome.is_failure());
    assert_eq!(pair.header().athlete, Some(name("ada")));
}

#[test]
fn strap_ceiling_and_last_workout_are_each_athletes_own() {
    let mut pair = household().idle();
    pair.gym.set_powered(Device::SecondStrap, true);
    pair.gym.force_heart_rate(Some(Bpm(160.0)));
    for (caller, strap, other, speed) in [
        (remote("ada"), Device::Strap, Device::SecondStrap, 10.0),
        (Caller::Local(Some(name("bo"))), Device::SecondStrap, Device::Strap, 7.0),
    ] {
        pair.caller = caller;
        pair.begin(run_at(10.0));
        pair.wait(20.0);
        assert!(pair.gym.is_connected(strap) && !pair.gym.is_connected(other));
        assert_eq!(pair.belt(), speed);
        pair.stop();
        pair.wait_for(State::Idle, 10.0);
    }
    let athletes: Vec<_> = pair.status().last_workouts.into_iter().map(|last| last.athlete).collect();
    assert_eq!(athletes, [Some(name("bo")), Some(name("ada"))]);
}

#[test]
fn someone_elses_strap_is_never_recorded() {
    let mut pair = watching();
    pair.caller = remote("bo");
    pair.begin(run_at(8.0));
    pair.wait(10.0);
    assert!(pair.gym.is_connected(Device::Strap));
    assert!(pair.samples().iter().all(|sample| sample.heart_rate.is_none() && sample.beats.is_empty()));
}

#[test]
fn an_automatic_recording_drives_nothing_and_belongs_to_the_owner_of_the_strap() {
    let mut pair = watching();
    pair.gym.wear(Some(Device::SecondStrap));
    pair.press(Button::Start);
    pair.press(Button::Speed(Kph(9.0)));
    pair.wait(120.0);
    assert_eq!((pair.state(), pair.refusal(Command::SetSpeed(Kph(5.0)))), (State::Running, "not_running".into()));
    pair.press(Button::Stop);
    pair.wait_for(State::Idle, 190.0);
    assert_eq!((pair.take_requests(), pair.ending()), (vec![], Some(Ending::Completed)));
    assert_eq!((pair.header().athlete.clone(), pair.header().sport), (Some(name("bo")), Sport::Running));
    assert!((280.0..305.0).contains(&pair.distance()) && pair.samples()[60].heart_rate.is_some());
}

#[test]
fn with_no_strap_or_two_an_automatic_recording_waits_to_be_claimed() {
    for worn in [false, true] {
        let mut pair = watching();
        [Device::Strap, Device::SecondStrap].into_iter().for_each(|strap| pair.gym.set_powered(strap, worn));
        pair.gym.set_pedalling(true);
        pair.wait(30.0);
        assert_eq!((pair.header().athlete.clone(), pair.header().sport), (None, Sport::Cycling));
    }
}

#[test]
fn a_pedal_turned_in_passing_is_not_recorded() {
    let mut pair = watching();
    pair.gym.set_pedalling(true);
    pair.wait(3.0);
    pair.gym.set_pedalling(false);
    pair.wait(30.0);
    assert!(pair.journal.is_empty() && pair.ending().is_none());
}

#[test]
fn a_stop_halts_the_belt_of_an_automatic_recording_and_a_start_takes_over_from_one() {
    for (command, ending, speed) in [(Command::Stop, Ending::Stopped, 0.0), (run_at(8.0), Ending::Completed, 1.0)] {
        let mut pair = watching();
        pair.press(Button::Start);
        pair.wait(30.0);
        pair.ask(command).unwrap();
        pair.wait(10.0);
        assert_eq!((pair.ending(), pair.belt()), (Some(ending), speed));
    }
}

#[test]
fn without_room_on_the_disk_no_recording_begins_and_a_stop_still_halts_the_belt() {
    let mut pair = watching();
    pair.controller.handle_room(false);
    assert_eq!(pair.refusal(run_at(8.0)), "disk_full");
    pair.press(Button::Start);
    pair.wait(30.0);
    assert!(pair.journal.is_empty() && pair.belt() > 0.0);
    pair.stop();
    pair.wait(10.0);
    assert_eq!(pair.belt(), 0.0);
}

#[test]
fn a_start_does_not_cut_short_what_is_being_recorded_on_the_other_machine() {
    let mut pair = Rig::of(&[Device::Treadmill, Device::Trainer]).set(|it| it.habits.auto_record = true).idle();
    pair.wait(5.0);
    pair.press(Button::Start);
    pair.wait_for(State::Running, 20.0);
    let refusal = pair.ask(crate::plans::ride_at(150.0)).unwrap_err();
    assert!(refusal.code == "busy" && refusal.message.contains("Treadmill walk"), "{refusal:?}");
    pair.press(Button::Stop);
    pair.wait_for(State::Paused, 20.0);
    pair.ask(crate::plans::ride_at(150.0)).unwrap();
}
