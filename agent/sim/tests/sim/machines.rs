//! Machines that follow the standard.

use spotter_gatt::ControlRequest::{Pause, RequestControl, Reset, Set, Start, Stop};
use spotter_gatt::ResultCode::{ControlNotPermitted, Failed, InvalidParameter, NotSupported, Success};
use spotter_gatt::{BikeData, MachineStatus, Resistance, ResistanceForm, Simulation, Target};
use spotter_model::{Grade, Kph, MachineKind, Watts};
use spotter_sim::Profile::Standard;
use spotter_sim::{Button, Device, Gym, Load, Setup};

use crate::client::{Client, incline, power, speed};

const MACHINES: [Device; 2] = [Device::Treadmill, Device::Trainer];

#[test]
fn without_control_even_stop_is_refused() {
    for device in MACHINES {
        let mut client = Client::new(device, Standard);
        assert_eq!([Start, Stop, Pause, Reset].map(|request| client.ask(request)), [Some(ControlNotPermitted); 4]);
    }
}

#[test]
fn control_ends_on_reset_disconnect_and_revocation() {
    for &kind in MachineKind::ALL {
        let mut client = Client::in_control(kind.into(), Standard);
        assert_eq!([Reset, Start].map(|request| client.ask(request)), [Some(Success), Some(ControlNotPermitted)]);
        client.ask(RequestControl);
        client.gym.disconnect(kind.into());
        client.connect();
        assert_eq!(client.ask(Start), Some(ControlNotPermitted));
        client.ask(RequestControl);
        client.gym.revoke_control(kind);
        assert_eq!(client.statuses(), [MachineStatus::ControlLost]);
        assert_eq!(client.ask(Start), Some(ControlNotPermitted));
    }
}

#[test]
fn start_while_running_and_stop_while_stopped_fail() {
    for device in MACHINES {
        let mut client = Client::in_control(device, Standard);
        let results = [Stop, Pause, Start, Start, Pause, Pause, Stop].map(|request| client.ask(request).unwrap());
        assert_eq!(results, [Failed, Failed, Success, Failed, Success, Failed, Success]);
    }
}

#[test]
fn targets_out_of_range_or_for_another_machine_are_refused() {
    let mut treadmill = Client::running(Standard);
    for request in [speed(0.99), speed(20.01), incline(-0.1), incline(15.1)] {
        assert_eq!(treadmill.ask(request), Some(InvalidParameter));
    }
    assert_eq!((treadmill.ask(power(100.0)), treadmill.gym.belt_target()), (Some(NotSupported), Kph(10.0)));
    let mut trainer = Client::in_control(Device::Trainer, Standard);
    let results = [power(-1.0), power(2001.0), power(2000.0), speed(5.0)].map(|request| trainer.ask(request).unwrap());
    assert_eq!(results, [InvalidParameter, InvalidParameter, Success, NotSupported]);
}

#[test]
fn belt_and_ramp_take_time() {
    let mut client = Client::running(Standard);
    client.ask(speed(16.0));
    client.ask(incline(4.0));
    client.wait(2.0);
    assert_eq!((client.gym.belt_speed().rounded(), client.gym.incline().rounded()), (Kph(13.0), Grade(1.0)));
    client.wait(10.0);
    let data = client.treadmill_data();
    assert_eq!((data.speed.value(), data.incline.value()), (Some(Kph(16.0)), Some(Grade(4.0))));
}

#[test]
fn a_paused_belt_ignores_speed_and_resumes_at_its_lowest() {
    let mut client = Client::running(Standard);
    client.ask(Pause);
    client.ask(speed(12.0));
    client.wait(10.0);
    assert_eq!(client.gym.belt_speed(), Kph::ZERO);
    client.ask(Start);
    assert_eq!(client.gym.belt_target(), Kph(1.0));
}

#[test]
fn accepted_writes_and_console_presses_are_announced() {
    let mut client = Client::running(Standard);
    client.write(speed(8.0)).unwrap();
    client.write(speed(80.0)).unwrap();
    [Button::Slower, Button::InclineUp, Button::Pause, Button::Faster].into_iter().for_each(|b| client.gym.press(b));
    let changes = [Target::Speed(Kph(8.0)), Target::Speed(Kph(7.5)), Target::Incline(Grade(0.5))];
    assert_eq!(client.statuses(), [&changes.map(MachineStatus::Changed)[..], &[MachineStatus::Paused]].concat());
}

#[test]
fn with_the_key_out_the_belt_stops_quickly_and_will_not_start() {
    let mut client = Client::running(Standard);
    client.gym.press(Button::KeyOut);
    assert_eq!(client.statuses(), [MachineStatus::SafetyKey]);
    assert_eq!(client.ask(Start), Some(Failed));
    client.wait(2.0);
    client.gym.press(Button::KeyIn);
    assert_eq!((client.gym.belt_speed(), client.gym.belt_target()), (Kph::ZERO, Kph::ZERO));
    assert_eq!(client.ask(Start), Some(Success));
}

#[test]
fn belt_and_load_outlast_the_link_but_not_the_power() {
    let (mut treadmill, mut trainer) = (Client::running(Standard), Client::in_control(Device::Trainer, Standard));
    trainer.ask(power(210.0));
    for client in [&mut treadmill, &mut trainer] {
        client.gym.drop_link(client.device);
        client.wait(60.0);
    }
    assert_eq!((treadmill.gym.belt_speed(), trainer.gym.trainer_load()), (Kph(10.0), Load::Erg(Watts(210.0))));
    for client in [&mut treadmill, &mut trainer] {
        client.gym.set_powered(client.device, false);
        client.wait(2.0);
    }
    assert_eq!((treadmill.gym.belt_speed(), trainer.gym.trainer_load()), (Kph::ZERO, Load::Free));
}

#[test]
fn resistance_or_slope_ends_erg_and_a_hill_is_harder_and_slower() {
    let mut client = Client::in_control(Device::Trainer, Standard);
    client.gym.set_pedalling(true);
    let mut ride = |request| {
        client.ask(request);
        let data = BikeData::decode(client.listen(40.0).last().unwrap()).unwrap();
        (data.power.value().unwrap().0, data.speed.value().unwrap().0)
    };
    let (erg_w, flat_kph) = ride(power(210.0));
    assert!((207.0..=213.0).contains(&erg_w) && (30.0..36.0).contains(&flat_kph), "{erg_w} {flat_kph}");
    let (hill_w, hill_kph) = ride(Set(Target::Simulation(Simulation::road(Grade(7.0)))));
    assert!(hill_w > 240.0 && (10.0..18.0).contains(&hill_kph), "{hill_w} {hill_kph}");
    assert!(ride(Set(Target::Resistance(Resistance { level: 0.0, form: ResistanceForm::Tenths }))).0 < 50.0);
}

#[test]
fn a_restored_belt_is_still_running() {
    let saved = serde_json::to_string(&Client::running(Standard).gym.snapshot()).unwrap();
    let mut client = Client { gym: Gym::new(Setup::default()), device: Device::Treadmill };
    client.gym.restore(serde_json::from_str(&saved).unwrap());
    client.connect();
    assert_eq!(client.treadmill_data().speed.value(), Some(Kph(10.0)));
    assert_eq!(client.ask(Stop), Some(ControlNotPermitted));
}
