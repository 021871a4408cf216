//! Which source is believed, and what is said about the sensors.

use spotter_engine::Side;
use spotter_model::Watts;
use spotter_model::gym::{Source, State};
use spotter_sim::Device::{self, CadenceSensor, FootPod, PowerMeter, Strap, Trainer, Treadmill};

use crate::pair::{Pair, Rig};
use crate::plans::{ride_at, run_at};

fn bike(side: Side) -> Rig {
    Rig::of(&[Trainer, PowerMeter, CadenceSensor, Strap]).set(|settings| settings.devices[1].side = side)
}

/// Of power and of cadence.
fn sources(pair: &Pair) -> [Option<Source>; 2] {
    let metrics = pair.status().metrics;
    [metrics.power, metrics.cadence].map(|metric| metric.map(|metric| metric.source))
}

fn power(pair: &Pair) -> f64 {
    pair.status().metrics.power.unwrap().value
}

#[test]
fn each_lost_source_gives_way_to_the_next_and_takes_over_again() {
    let mut pair = bike(Side::Both).running(ride_at(200.0));
    assert_eq!(sources(&pair), [Some(Source::PowerMeter); 2]);
    let readings = pair.status().readings;
    assert!([readings.power_w, readings.power_w_pm].iter().all(Option::is_some));
    assert!([readings.cadence_rpm, readings.cadence_rpm_pm, readings.cadence_rpm_csc].iter().all(Option::is_some));
    for (lost, cadence) in [(PowerMeter, Source::Csc), (CadenceSensor, Source::Machine)] {
        pair.gym.set_silent(lost, true);
        pair.wait(3.5);
        assert_eq!(sources(&pair), [Some(Source::Machine), Some(cadence)]);
    }
    assert_eq!(pair.status().readings.power_w_pm, None);
    pair.gym.set_silent(PowerMeter, false);
    pair.wait(6.0);
    assert_eq!(sources(&pair), [Some(Source::PowerMeter); 2]);
    assert!(pair.samples()[3..].iter().all(|sample| sample.power > Some(Watts(150.0)) && !sample.paused));
}

#[test]
fn the_order_is_a_setting() {
    let pair = bike(Side::Both).set(|settings| settings.priority.power.reverse()).running(ride_at(200.0));
    assert_eq!(sources(&pair), [Some(Source::Machine), Some(Source::PowerMeter)]);
}

#[test]
fn a_rider_who_rests_reads_zero_and_a_lost_meter_reads_nothing() {
    let mut pair = bike(Side::Both).running(ride_at(200.0));
    pair.gym.set_pedalling(false);
    pair.wait(10.0);
    assert_eq!(pair.samples().last().unwrap().power, Some(Watts::ZERO));
    [PowerMeter, Trainer].into_iter().for_each(|device| pair.gym.set_silent(device, true));
    pair.wait(5.0);
    assert_eq!((pair.samples().last().unwrap().power, pair.status().metrics.power), (None, None));
}

#[test]
fn a_sleeping_sensor_does_not_hold_up_a_start_and_joins_when_it_wakes() {
    let mut pair = Rig::of(&[Strap, FootPod, Treadmill]).idle();
    let sleep = |pair: &mut Pair, asleep| [Strap, FootPod].map(|sensor: Device| pair.gym.set_asleep(sensor, asleep));
    sleep(&mut pair, true);
    pair.begin(run_at(8.0));
    pair.wait(10.0);
    assert_eq!((pair.state(), pair.samples().last().unwrap().heart_rate), (State::Running, None));
    sleep(&mut pair, false);
    pair.wait(4.0);
    assert!(pair.samples().last().is_some_and(|sample| sample.heart_rate.is_some() && sample.cadence.is_some()));
}

#[test]
fn a_one_sided_meter_is_doubled_by_setting_and_a_wrong_setting_is_warned_of() {
    for (side, one_leg, reads) in
        [(Side::Left, true, 1.0), (Side::Right, true, 1.0), (Side::Both, true, 0.5), (Side::Left, false, 2.0)]
    {
        let mut pair = bike(side).idle();
        pair.gym.set_meter_one_leg(one_leg);
        pair.begin(ride_at(200.0));
        pair.wait(90.0);
        assert!((power(&pair) / 200.0 / reads - 1.0).abs() < 0.06, "{side}: {}", power(&pair));
        assert_eq!(pair.warning("meter_mismatch").is_some(), reads != 1.0);
        assert!((194.0..=200.0).contains(&pair.erg()));
    }
}

#[test]
fn auto_uses_the_trainer_until_the_side_is_clear_and_remembers_the_answer() {
    for one_leg in [true, false] {
        let mut pair = bike(Side::Auto).idle();
        pair.gym.set_meter_one_leg(one_leg);
        pair.begin(ride_at(200.0));
        pair.wait(10.0);
        assert_eq!(sources(&pair)[0], Some(Source::Machine));
        pair.wait(20.0);
        assert_eq!(sources(&pair)[0], Some(Source::PowerMeter));
        assert!(pair.samples()[5..].iter().all(|sample| (185.0..215.0).contains(&sample.power.unwrap().0)));

        pair.crash(1.0);
        pair.wait_for(State::Idle, 10.0);
        pair.begin(ride_at(200.0));
        pair.wait(6.0);
        assert!(sources(&pair)[0] == Some(Source::PowerMeter) && (185.0..215.0).contains(&power(&pair)));
    }
}

#[test]
fn a_low_battery_is_warned_of() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    for (percent, warning) in [(16, None), (15, Some("The strap's battery is at 15 %."))] {
        pair.gym.set_battery(Strap, percent);
        pair.wait(1.0);
        assert_eq!(pair.warning("battery_low").as_deref(), warning);
    }
}
