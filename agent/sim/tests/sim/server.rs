//! The gym as a GATT server.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use spotter_gatt::{ControlRequest, Uuid16, describe};
use spotter_model::Kph;
use spotter_sim::{AttError, Device, Event, Gym, Profile, Setup};

use crate::client::Client;

fn advertised(gym: &Gym) -> Vec<Device> {
    gym.advertisements().iter().map(|found| Device::at(&found.address).unwrap()).collect()
}

#[test]
fn only_devices_that_are_awake_and_free_advertise() {
    let mut gym = Gym::new(Setup::default());
    gym.connect(Device::Treadmill).unwrap();
    gym.set_asleep(Device::PowerMeter, true);
    gym.set_powered(Device::FootPod, false);
    assert_eq!(advertised(&gym), [Device::Trainer, Device::Strap, Device::CadenceSensor]);
    assert_eq!(gym.connect(Device::PowerMeter), Err(AttError::Unreachable));
}

#[test]
fn changing_straps_drops_one_and_wakes_the_other() {
    let mut client = Client::new(Device::Strap, Profile::Standard);
    client.gym.wear(Some(Device::SecondStrap));
    assert_eq!(client.events(), [Event::Dropped { device: Device::Strap }]);
    assert!(advertised(&client.gym).contains(&Device::SecondStrap));
}

#[test]
fn every_characteristic_does_what_its_properties_say() {
    for &device in Device::ALL {
        let mut gym = Gym::new(Setup::default());
        gym.set_powered(device, true);
        assert_eq!(gym.read(device, Uuid16::MODEL_NUMBER), Err(AttError::NotConnected));
        gym.connect(device).unwrap();
        for found in gym.characteristics(device) {
            let value = gym.read(device, found.uuid);
            assert_eq!(value.is_ok_and(|bytes| describe(found.uuid, &bytes, None).is_ok()), found.read, "{found:?}");
            assert_eq!(gym.subscribe(device, found.uuid).is_ok(), found.notify || found.indicate, "{found:?}");
            assert_eq!(gym.write(device, found.uuid, &[0]).is_ok(), found.write, "{found:?}");
        }
    }
}

#[test]
fn writing_unsubscribed_is_att_error_fd() {
    let mut client = Client::new(Device::Treadmill, Profile::Standard);
    client.gym.unsubscribe(Device::Treadmill, Uuid16::CONTROL_POINT);
    assert_eq!(client.write(ControlRequest::RequestControl).unwrap_err().code(), Some(0xfd));
}

#[test]
fn data_comes_once_a_second_whatever_the_step() {
    for step_ms in [70, 100, 250, 7000] {
        let mut client = Client::new(Device::FootPod, Profile::Standard);
        (0..7000 / step_ms).for_each(|_| client.gym.advance(Duration::from_millis(step_ms)));
        assert_eq!(client.events().len(), 7);
    }
}

#[test]
fn a_silent_machine_stays_connected_and_obeys() {
    let mut client = Client::running(Profile::Standard);
    client.gym.set_silent(Device::Treadmill, true);
    assert_eq!(client.ask(ControlRequest::Stop), None);
    assert!(client.listen(10.0).is_empty());
    assert_eq!(client.gym.belt_speed(), Kph::ZERO);
}

#[test]
fn an_undrained_queue_loses_old_data_but_not_a_dropped_link() {
    let mut client = Client::new(Device::Strap, Profile::Standard);
    client.gym.connect(Device::FootPod).unwrap();
    client.gym.drop_link(Device::FootPod);
    client.wait(3000.0);
    let events = client.events();
    assert_eq!((events.len(), &events[0]), (1024, &Event::Dropped { device: Device::FootPod }));
}

#[test]
fn a_battery_change_is_notified_and_readable() {
    let mut client = Client::new(Device::Strap, Profile::Standard);
    client.gym.set_battery(Device::Strap, 9);
    assert_eq!(client.heard(Uuid16::BATTERY_LEVEL), [[9]]);
    assert_eq!(client.gym.read(Device::Strap, Uuid16::BATTERY_LEVEL), Ok(vec![9]));
}

#[test]
fn a_seed_fixes_every_byte() {
    let beats = |seed| {
        let mut client = Client { gym: Gym::new(Setup { seed, ..Setup::default() }), device: Device::Strap };
        client.connect();
        client.listen(20.0)
    };
    assert_eq!(beats(1), beats(1));
    assert_ne!(beats(1), beats(2));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_is_written_the_belt_stays_in_range_and_all_that_is_sent_decodes(
        profile in select(Profile::ALL),
        device in select(&[Device::Treadmill, Device::Trainer][..]),
        writes in vec((vec(prop_oneof![0..9u8, any::<u8>()], 0..4), 0.0..3.0), 0..60),
    ) {
        let mut client = Client::with_athlete(device, profile);
        client.ask(ControlRequest::RequestControl);
        for (bytes, seconds) in writes {
            if client.gym.write(device, Uuid16::CONTROL_POINT, &bytes) == Err(AttError::NotConnected) {
                client.connect();
            }
            client.wait(seconds);
            prop_assert!((0.0..=20.0).contains(&client.gym.belt_speed().0));
            for event in client.events() {
                if let Event::Notified { uuid, bytes, .. } = event {
                    prop_assert!(describe(uuid, &bytes, None).is_ok());
                }
            }
        }
    }
}
