//! Each profile misbehaves as it says.

use spotter_gatt::ControlRequest::{Pause, RequestControl, Start, Stop};
use spotter_gatt::ResultCode::{ControlNotPermitted, Failed, InvalidParameter, NotSupported, Success};
use spotter_gatt::{BikeData, HeartRateMeasurement, InclineRange, PowerMeasurement, SpeedRange, TreadmillData, Uuid16};
use spotter_model::{Grade, Kph, Meters, Millis};
use spotter_sim::Device::{self, Trainer, Treadmill};
use spotter_sim::{AttError, Button, Event, Profile};

use crate::client::{Client, incline, power, speed};

#[test]
fn ignores_speed_stays_at_the_walk_that_the_athlete_chose() {
    let mut client = Client::with_athlete(Treadmill, Profile::IgnoresSpeed);
    client.ask(RequestControl);
    client.wait(10.0);
    assert_eq!((client.ask(speed(10.0)), client.gym.belt_target()), (Some(Success), Kph(5.0)));
}

#[test]
fn fake_incline_acknowledges_and_stays_flat() {
    let mut client = Client::running(Profile::FakeIncline);
    assert_eq!((client.ask(incline(5.0)), client.gym.incline_target()), (Some(Success), Grade::ZERO));
}

#[test]
fn ignores_stop_obeys_pause() {
    let mut client = Client::running(Profile::IgnoresStop);
    assert_eq!((client.ask(Stop), client.gym.belt_target()), (Some(Success), Kph(10.0)));
    assert_eq!((client.ask(Pause), client.gym.belt_target()), (Some(Success), Kph::ZERO));
}

#[test]
fn ignores_stop_and_pause_obeys_speed_and_the_console() {
    let mut client = Client::running(Profile::IgnoresStopAndPause);
    assert_eq!([Stop, Pause, speed(1.0)].map(|request| client.ask(request)), [Some(Success); 3]);
    assert_eq!(client.gym.belt_target(), Kph(1.0));
    client.gym.press(Button::Stop);
    assert_eq!(client.gym.belt_target(), Kph::ZERO);
}

#[test]
fn no_pause_refuses_it_and_stop_flattens_the_ramp() {
    let mut client = Client::running(Profile::NoPause);
    let results = [incline(3.0), Pause, Stop].map(|request| client.ask(request).unwrap());
    assert_eq!((results, client.gym.incline_target()), ([Success, NotSupported, Success], Grade::ZERO));
}

#[test]
fn needs_motion_hangs_up_on_an_early_speed() {
    let mut client = Client::in_control(Treadmill, Profile::NeedsMotion);
    client.ask(Start);
    client.wait(1.0);
    assert_eq!(client.write(speed(5.0)), Err(AttError::NotConnected));
    assert_eq!(client.events().last(), Some(&Event::Dropped { device: Treadmill }));
    assert_eq!(Client::running(Profile::NeedsMotion).gym.belt_speed(), Kph(10.0));
}

#[test]
fn speed_starts_belt_needs_no_start() {
    let mut client = Client::in_control(Treadmill, Profile::SpeedStartsBelt);
    assert_eq!((client.ask(speed(6.0)), client.gym.belt_target()), (Some(Success), Kph(6.0)));
}

#[test]
fn resumes_fast_returns_to_its_old_speed() {
    let mut client = Client::running(Profile::ResumesFast);
    client.ask(Pause);
    client.gym.press(Button::Start);
    assert_eq!(client.gym.belt_target(), Kph(10.0));
}

#[test]
fn both_mph_profiles_run_too_fast_and_only_one_admits_it() {
    for (profile, reported, top) in [(Profile::Mph, 16.09, 20.0), (Profile::MphBoth, 10.0, 12.4)] {
        let mut client = Client::running(profile);
        assert_eq!(client.gym.belt_speed().rounded(), Kph(16.09));
        assert_eq!(client.treadmill_data().speed.value(), Some(Kph(reported)));
        let range = SpeedRange::decode(&client.gym.read(Treadmill, Uuid16::SPEED_RANGE).unwrap()).unwrap();
        assert_eq!(range.max, Kph(top));
        assert_eq!((client.ask(speed(0.62)), client.gym.belt_target()), (Some(Success), Kph(1.0)));
    }
}

#[test]
fn coarse_incline_takes_only_the_steps_of_its_range() {
    let mut client = Client::running(Profile::CoarseIncline);
    let range = InclineRange::decode(&client.gym.read(Treadmill, Uuid16::INCLINE_RANGE).unwrap()).unwrap();
    assert_eq!(range.step, Grade(1.0));
    assert_eq!([1.5, 2.0].map(|percent| client.ask(incline(percent))), [Some(InvalidParameter), Some(Success)]);
}

#[test]
fn loses_control_without_a_word_and_gives_it_back() {
    let mut client = Client::in_control(Trainer, Profile::LosesControl);
    client.wait(20.0);
    assert_eq!(client.statuses(), []);
    let results = [power(100.0), RequestControl, power(100.0)].map(|request| client.ask(request).unwrap());
    assert_eq!(results, [ControlNotPermitted, Success, Success]);
}

#[test]
fn no_indications_refuses_once_and_then_obeys_in_silence() {
    let mut client = Client::new(Treadmill, Profile::NoIndications);
    let results = [RequestControl, RequestControl, Start, speed(4.0)].map(|request| client.ask(request));
    assert_eq!((results, client.gym.belt_target()), ([Some(Failed), None, None, None], Kph(4.0)));
}

#[test]
fn no_indications_loses_a_hasty_subscription() {
    let mut client = Client::new(Treadmill, Profile::NoIndications);
    client.gym.disconnect(Treadmill);
    client.gym.connect(Treadmill).unwrap();
    client.gym.subscribe(Treadmill, Uuid16::TREADMILL_DATA).unwrap();
    client.wait(0.029);
    client.gym.subscribe(Treadmill, Uuid16::CONTROL_POINT).unwrap();
    assert_eq!(client.write(RequestControl), Err(AttError::NotSubscribed));
}

#[test]
fn odd_replies_come_padded_and_out_of_order_and_sometimes_not_at_all() {
    let mut client = Client::running(Profile::OddReplies);
    client.write(Pause).unwrap();
    let sent = |uuid, bytes: &[u8]| Event::Notified { device: Treadmill, uuid, bytes: bytes.into() };
    let expected = [sent(Uuid16::MACHINE_STATUS, &[2, 2, 0]), sent(Uuid16::CONTROL_POINT, &[0x80, 8, 1, 2])];
    assert_eq!(client.events()[..2], expected);
    assert_eq!((client.write(Start), client.gym.belt_target()), (Err(AttError::Application), Kph::ZERO));
    assert_eq!(client.ask(Start), Some(Success));
}

#[test]
fn some_machines_list_too_little_and_some_too_much() {
    let listed = |profile| -> Vec<_> {
        Client::new(Treadmill, profile).gym.characteristics(Treadmill).iter().map(|found| found.uuid).collect()
    };
    assert_eq!(listed(Profile::Bare), [Uuid16::TREADMILL_DATA, Uuid16::CONTROL_POINT]);
    assert!(!listed(Profile::NoStatus).contains(&Uuid16::MACHINE_STATUS));
    assert!(listed(Profile::ListsEverything).contains(&Uuid16::BIKE_DATA));
    let mut client = Client::running(Profile::ListsEverything);
    client.wait(5.0);
    assert!(client.heard(Uuid16::BIKE_DATA).is_empty());
}

#[test]
fn split_packets_end_with_the_speed() {
    let packets = Client::running(Profile::SplitPackets).listen(1.0);
    let data = packets.iter().map(|bytes| TreadmillData::decode(bytes).unwrap());
    let seen: Vec<_> = data.map(|data| (data.speed.value(), data.distance.is_absent())).collect();
    assert_eq!(seen, [(None, false), (Some(Kph(10.0)), true)]);
}

#[test]
fn slow_speed_sends_three_powers_for_each_speed() {
    let packets = Client::new(Trainer, Profile::SlowSpeed).listen(9.0);
    let data: Vec<_> = packets.iter().map(|bytes| BikeData::decode(bytes).unwrap()).collect();
    assert_eq!(data.iter().filter_map(|data| data.power.value()).count(), 9);
    assert_eq!(data.iter().filter_map(|data| data.speed.value()).count(), 3);
}

#[test]
fn cut_packets_keep_speed_and_power() {
    let treadmill = Client::running(Profile::CutPackets).treadmill_data();
    assert_eq!((treadmill.truncated, treadmill.speed.value()), (true, Some(Kph(10.0))));
    let bike = BikeData::decode(&Client::new(Trainer, Profile::CutPackets).listen(1.0)[0]).unwrap();
    assert!(bike.truncated && bike.power.value().is_some());
}

#[test]
fn counters_reset_starts_at_14_km_and_falls_back_in_mid_run() {
    let mut client = Client::running(Profile::CountersReset);
    assert!(client.treadmill_data().distance.value() > Some(Meters(14_000.0)));
    client.wait(60.0);
    assert!(client.treadmill_data().distance.value().unwrap() < Meters(100.0));
}

#[test]
fn frozen_when_paused_reports_a_speed_with_no_distance_to_match() {
    let mut client = Client::running(Profile::FrozenWhenPaused);
    client.ask(Pause);
    client.wait(10.0);
    let (first, second) = (client.treadmill_data(), client.treadmill_data());
    assert_eq!((client.gym.belt_speed(), first.speed.value(), first), (Kph::ZERO, Some(Kph(10.0)), second));
}

#[test]
fn zeros_hide_a_running_belt() {
    let mut client = Client::running(Profile::Zeros);
    let data = client.treadmill_data();
    assert_eq!((data.speed.value(), data.distance.value()), (Some(Kph::ZERO), Some(Meters::ZERO)));
    assert_eq!(client.gym.belt_speed(), Kph(10.0));
}

#[test]
fn a_noisy_strap_drops_out_and_invents_beats() {
    let packets = Client::new(Device::Strap, Profile::NoisyStrap).listen(30.0);
    let hearts: Vec<_> = packets.iter().map(|bytes| HeartRateMeasurement::decode(bytes).unwrap()).collect();
    assert!(hearts.iter().all(|heart| heart.contact == Some(false)));
    assert_eq!(hearts.iter().filter(|heart| heart.pulse().is_none()).count(), 4);
    assert_eq!(hearts.iter().flat_map(|heart| &heart.beats).filter(|beat| **beat < Millis(200.0)).count(), 3);
}

#[test]
fn a_meter_that_reads_high_is_twelve_percent_over() {
    let mut client = Client::new(Device::PowerMeter, Profile::MeterReadsHigh);
    client.gym.set_pedalling(true);
    let meter = PowerMeasurement::decode(client.listen(10.0).last().unwrap()).unwrap();
    assert!((1.09..1.15).contains(&(meter.power / client.gym.rider_power())));
}
