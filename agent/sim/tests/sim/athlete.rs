//! What the athlete does, and what the sensors make of it.

use std::time::Duration;

use spotter_gatt::ControlRequest::{Pause, RequestControl, Start, Stop};
use spotter_gatt::{
    BikeData, CscMeasurement, HeartRateMeasurement, PowerMeasurement, PowerRequest, PowerResponse, ResultCode,
    RevolutionCounter, RscMeasurement, Uuid16,
};
use spotter_model::{Bpm, Kph, Rpm, Watts};
use spotter_sim::Profile::{self, Standard};
use spotter_sim::{Button, Device};

use crate::client::{Client, power};

fn is_on(client: &Client) -> bool {
    client.gym.belt_target() > Kph::ZERO || client.gym.is_pedalling()
}

fn riding() -> Client {
    let mut client = Client::in_control(Device::Trainer, Standard);
    client.ask(Start);
    client.ask(power(210.0));
    client.gym.set_pedalling(true);
    client.wait(10.0);
    client
}

fn listening_to(mut client: Client, device: Device) -> Client {
    client.device = device;
    client.connect();
    client
}

#[test]
fn the_athlete_gets_on_three_seconds_after_control_is_taken_and_off_for_good_on_a_stop() {
    for device in [Device::Treadmill, Device::Trainer] {
        let mut client = Client::with_athlete(device, Standard);
        client.wait(10.0);
        client.ask(RequestControl);
        client.wait(2.9);
        assert!(!is_on(&client));
        client.wait(0.2);
        assert!(is_on(&client));
        client.ask(Stop);
        client.ask(RequestControl);
        client.wait(30.0);
        assert!(!is_on(&client));
    }
}

#[test]
fn a_stop_a_pause_a_disconnect_or_an_empty_gym_keeps_the_athlete_off() {
    for device in [Device::Treadmill, Device::Trainer] {
        for request in [Some(Stop), Some(Pause), None] {
            let mut client = Client::with_athlete(device, Standard);
            client.ask(RequestControl);
            match request {
                Some(request) => client.write(request).unwrap(),
                None => client.gym.disconnect(device),
            }
            client.wait(10.0);
            assert!(!is_on(&client));
        }
        let mut empty = Client::in_control(device, Standard);
        empty.wait(10.0);
        assert!(!is_on(&empty));
    }
}

#[test]
fn a_paused_belt_is_not_restarted_after_a_reconnect() {
    let mut client = Client::with_athlete(Device::Treadmill, Standard);
    client.gym.press(Button::Start);
    client.gym.press(Button::Pause);
    client.gym.drop_link(Device::Treadmill);
    client.connect();
    client.ask(RequestControl);
    client.wait(10.0);
    assert!(!is_on(&client));
}

#[test]
fn a_rider_pedals_lightly_in_a_pause_and_the_flywheel_stops_after_a_stop() {
    let mut client = riding();
    client.ask(Pause);
    client.wait(10.0);
    assert_eq!(client.gym.rider_power().rounded(), Watts(60.0));
    client.ask(Stop);
    let data = BikeData::decode(client.listen(4.0).last().unwrap()).unwrap();
    assert_eq!((data.power.value(), data.speed.value()), (Some(Watts::ZERO), Some(Kph::ZERO)));
}

#[test]
fn heart_rate_lags_and_settles_near_150() {
    for mut client in [Client::running(Standard), riding()] {
        assert!(client.gym.heart_rate() < Bpm(95.0));
        client.wait(25.0);
        assert!((115.0..128.0).contains(&client.gym.heart_rate().0), "{}", client.gym.heart_rate());
        client.wait(200.0);
        assert_eq!(client.gym.heart_rate().rounded(), Bpm(150.0));
    }
}

#[test]
fn beats_add_up_to_the_time_that_passed() {
    let mut client = Client::new(Device::Strap, Standard);
    client.gym.force_heart_rate(Some(Bpm(180.0)));
    let packets = client.listen(60.0);
    let beats: Vec<_> = packets.iter().flat_map(|bytes| HeartRateMeasurement::decode(bytes).unwrap().beats).collect();
    assert_eq!(beats.len(), 180);
    assert!((beats.iter().map(|beat| beat.0).sum::<f64>() - 60_000.0).abs() < 300.0);
}

#[test]
fn the_meter_reads_two_percent_high_or_half_of_that_on_one_leg() {
    let mut client = listening_to(riding(), Device::PowerMeter);
    for (one_leg, expected) in [(false, 214.2), (true, 107.1)] {
        client.gym.set_meter_one_leg(one_leg);
        let total: f64 = client.listen(100.0).iter().map(|b| PowerMeasurement::decode(b).unwrap().power.0).sum();
        assert!((total / 100.0 - expected).abs() < 1.0, "{total}");
    }
}

#[test]
fn crank_counts_give_the_cadence_across_a_rollover() {
    let mut client = listening_to(riding(), Device::CadenceSensor);
    client.gym.set_cadence(Some(Rpm(95.0)));
    let mut counter = RevolutionCounter::crank();
    for (second, bytes) in (0..).zip(client.listen(100.0)) {
        let rate = counter.update(CscMeasurement::decode(&bytes).unwrap().crank.unwrap(), Duration::from_secs(second));
        assert!(second < 2 || (rate.unwrap().0 - 95.0).abs() < 0.2, "{rate:?} at {second}");
    }
}

#[test]
fn the_meter_zeroes_only_with_the_cranks_at_rest() {
    let mut client = listening_to(riding(), Device::PowerMeter);
    for (pedalling, result) in [(true, ResultCode::Failed), (false, ResultCode::Success)] {
        client.gym.set_pedalling(pedalling);
        client.gym.write(Device::PowerMeter, Uuid16::POWER_CONTROL_POINT, &PowerRequest::ZeroOffset.encode()).unwrap();
        assert_eq!(PowerResponse::decode(&client.heard(Uuid16::POWER_CONTROL_POINT)[0]).unwrap().result, Some(result));
    }
}

#[test]
fn the_foot_pod_counts_both_legs_or_one() {
    for (profile, cadence) in [(Standard, 166.0), (Profile::CadencePerLeg, 83.0)] {
        let mut client = listening_to(Client::running(profile), Device::FootPod);
        let pod = RscMeasurement::decode(&client.listen(1.0)[0]).unwrap();
        assert!((pod.cadence_per_min.unwrap() - cadence).abs() <= 2.0 && pod.running, "{pod:?}");
        assert_eq!(pod.stride.unwrap().0, 1.0);
    }
}
