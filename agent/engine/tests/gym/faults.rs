//! Rule 7: faults end safely and lose nothing. Its heart-rate half is in `heart`.

use spotter_engine::Entry;
use spotter_gatt::ControlRequest::{RequestControl, Set, Stop};
use spotter_gatt::Target;
use spotter_model::gym::{Adjustment, Command, Ending, PauseCause, State};
use spotter_model::{Kph, Watts};
use spotter_sim::{Button, Device, Profile, Quirks};

use crate::pair::Rig;
use crate::plans::{ride_at, run_at};

#[test]
fn a_lost_belt_pauses_the_clock_keeps_recording_and_is_not_sped_up_without_a_local_act() {
    for profile in [Profile::Standard, Profile::NoStatus] {
        let mut pair = Rig::treadmill().quirks(profile).idle();
        pair.begin(run_at(12.0));
        pair.wait(4.5);
        pair.gym.set_asleep(Device::Treadmill, true);
        pair.take_requests();
        pair.wait(30.0);
        assert_eq!((pair.paused_by(), pair.elapsed()), (Some(PauseCause::MachineLost), 4));
        assert!(pair.cue().contains("may still be running"));
        assert!(pair.samples()[10..34].iter().all(|it| it.paused && it.heart_rate.is_some() && it.speed.is_none()));

        pair.gym.set_asleep(Device::Treadmill, false);
        pair.wait(30.0);
        assert_eq!((pair.state(), pair.take_requests()), (State::Paused, vec![RequestControl]));
        pair.press(Button::Faster);
        pair.wait(15.0);
        assert_eq!((pair.state(), pair.belt()), (State::Running, 12.0));
    }
}

#[test]
fn a_trainer_that_comes_back_after_a_power_cut_gets_its_load_again() {
    let mut pair = Rig::trainer().running(ride_at(200.0));
    pair.gym.set_powered(Device::Trainer, false);
    pair.wait(10.0);
    assert_eq!((pair.paused_by(), pair.elapsed()), (Some(PauseCause::MachineLost), 20));
    pair.gym.set_powered(Device::Trainer, true);
    pair.wait(20.0);
    assert_eq!((pair.state(), pair.erg()), (State::Running, 200.0));
}

#[test]
fn a_pause_releases_a_trainer_though_the_link_drops_under_the_write() {
    let mut pair = Rig::trainer().running(ride_at(200.0));
    pair.adjust(Adjustment::Pause).unwrap();
    pair.gym.drop_link(Device::Trainer);
    pair.wait(5.0);
    assert_eq!((pair.state(), pair.erg()), (State::Paused, 0.0));
}

#[test]
fn a_lower_target_is_sent_until_it_arrives() {
    for every in 2..12 {
        let quirks = Quirks { att_error_every: Some(every), ..Profile::LosesControl.quirks() };
        let mut pair = Rig::treadmill().quirks(quirks).running(run_at(8.0));
        pair.send(Command::SetSpeed(Kph(3.0)));
        pair.wait(3.0);
        assert_eq!(pair.gym.belt_target(), Kph(3.0), "{every}");
    }
}

#[test]
fn shutting_down_stops_the_machine_finishes_the_recording_and_takes_no_start() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.shut_down();
    assert_eq!(pair.entries().last(), Some(&Entry::Ended(Ending::Stopped)));
    pair.wait_until(10.0, |pair| pair.controller.is_quiet());
    assert_eq!((pair.belt(), pair.refusal(run_at(8.0))), (0.0, "busy".into()));
    pair.crash(1.0);
    assert_eq!(pair.state(), State::Idle);
}

#[test]
fn after_a_crash_the_machine_that_was_being_driven_is_stopped_first() {
    let release = Set(Target::Power(Watts::ZERO));
    for (start, stop) in
        [(run_at(8.0), vec![RequestControl, Stop]), (ride_at(200.0), vec![RequestControl, release, Stop])]
    {
        let mut pair = Rig::of(&[Device::Treadmill, Device::Trainer]).running(start.clone());
        pair.take_requests();
        pair.crash(5.0);
        assert_eq!(pair.refusal(start), "busy");
        pair.wait_for(State::Idle, 10.0);
        assert_eq!((pair.take_requests(), pair.belt()), (stop, 0.0));
    }
}

#[test]
fn a_crash_in_mid_stop_does_not_lose_the_stop() {
    let mut pair = Rig::treadmill().quirks(Profile::IgnoresStop).idle();
    pair.press(Button::Start);
    pair.stop();
    pair.crash(1.0);
    pair.wait(10.0);
    assert_eq!(pair.belt(), 0.0);
}

#[test]
fn a_pause_for_a_belt_that_is_out_of_reach_says_so_and_is_sent_however_late_it_returns() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.gym.set_asleep(Device::Treadmill, true);
    pair.wait(1.0);
    assert!(pair.adjust(Adjustment::Pause).unwrap().starts_with("The machine is out of reach"));
    pair.wait(120.0);
    pair.gym.set_asleep(Device::Treadmill, false);
    pair.wait(15.0);
    assert_eq!((pair.state(), pair.belt()), (State::Paused, 0.0));
}
