//! Pairing and the unit check.

use spotter_model::gym::{Command, Role, State};
use spotter_sim::{Button, Device, Profile};

use crate::pair::Rig;
use crate::plans::run_at;

#[test]
fn a_belt_that_is_driven_or_may_be_running_cannot_be_unpaired() {
    let unpair = || Command::Pair { role: Role::Treadmill, address: None };
    let mut pair = Rig::treadmill().running(run_at(8.0));
    assert_eq!([pair.refusal(unpair()), pair.refusal(Command::ListDevices { scan: true })], ["busy", "busy"]);
    assert!(pair.ask(Command::ListDevices { scan: false }).is_ok());

    pair.gym.set_asleep(Device::Treadmill, true);
    pair.stop();
    pair.wait_for(State::Idle, 70.0);
    assert_eq!(pair.refusal(unpair()), "rest_unconfirmed");
    assert!(pair.controller.handle_new_devices(vec![], pair.now()).is_err());
    pair.confirm_rest().unwrap();
    assert!(pair.ask(unpair()).is_ok());
}

#[test]
fn the_unit_check_waits_for_a_local_act_stays_at_a_walk_and_records_nothing() {
    let mut pair = Rig::treadmill().quirks(Profile::Mph).running(run_at(8.0));
    pair.wait_for(State::Idle, 30.0);
    assert!(pair.warning("speed_control_off").is_some());
    let entries = pair.journal.len();
    pair.take_speeds();

    pair.check_unit();
    pair.wait(1.0);
    pair.stop();
    pair.wait_for(State::Idle, 15.0);
    assert!(pair.warning("speed_control_off").is_some(), "an abandoned check settles nothing");

    pair.check_unit();
    pair.wait(10.0);
    assert_eq!((pair.state(), pair.belt(), pair.warning("speed_control_off")), (State::Ready, 0.0, None));
    pair.press(Button::Start);
    pair.wait_until(30.0, |pair| pair.warning("speed_control_off").is_some());
    assert!(pair.take_speeds().iter().all(|speed| *speed <= 3.0));
    assert_eq!((pair.journal.len(), &pair.status().last_workouts[0].recording), (entries, &None));
    pair.controller.handle_units_set(pair.now());
    assert_eq!(pair.warning("speed_control_off"), None);
}
