//! A workout from start to end, and what its status says on the way.

use serde_json::json;
use spotter_engine::Entry;
use spotter_gatt::{ControlRequest, Uuid16};
use spotter_model::gym::{Adjustment, Answer, Command, Ending, SetBy, Source, State, TargetKind, TargetOutcome};
use spotter_model::{Grade, Kph, Watts};
use spotter_sim::{Button, Device};

use crate::pair::Rig;
use crate::plans::{easy_40, ride, ride_at, run, run_at, tempo_30};

#[test]
fn easy_40_runs_to_its_end_with_exact_laps_and_every_beat() {
    let mut pair = Rig::of(&[Device::Treadmill, Device::Strap, Device::FootPod]).idle();
    pair.begin(easy_40());
    pair.wait(0.001);
    let beats_before = pair.beats_heard;
    pair.wait(200.0);
    assert_eq!((pair.belt(), pair.gym.incline()), (8.0, Grade(1.0)));
    pair.wait(200.0);
    assert_eq!(pair.belt(), 10.0);
    pair.wait_for(State::Stopping, 2001.0);
    let beats = pair.beats_heard - beats_before;
    pair.wait_for(State::Idle, 10.0);

    assert_eq!((pair.belt(), pair.ending()), (0.0, Some(Ending::Completed)));
    assert_eq!(pair.laps(), [(1, 300), (2, 2100)]);
    assert!((6480.0..6500.0).contains(&pair.distance()), "{}", pair.distance());
    let samples = pair.samples();
    // The second in which the clock starts holds up to three more.
    let kept: usize = samples.iter().map(|sample| sample.beats.len()).sum();
    assert!(beats > 5000 && (beats..=beats + 3).contains(&kept), "{kept} of {beats}");
    let late = samples[2000];
    assert_eq!((late.speed, late.target_speed, late.incline), (Some(Kph(10.0)), Some(Kph(10.0)), Some(Grade(1.0))));
    assert!((160.0..172.0).contains(&late.cadence.unwrap()) && late.stride.is_some() && late.heart_rate.is_some());
    assert!(matches!(pair.entries().next(), Some(Entry::Header(_))));
    assert_eq!(pair.entries().last(), Some(&Entry::Ended(Ending::Completed)));
    assert_eq!(pair.header().machine.as_deref(), Some("Simulated treadmill"));
    assert_eq!(pair.status().last_workouts[0].recording.as_ref(), Some(&pair.header().id));
    assert!(!pair.gym.is_connected(Device::Treadmill) && !pair.gym.is_connected(Device::Strap));
}

#[test]
fn tempo_30_runs_to_its_end_with_exact_laps() {
    let mut rig = Rig::of(&[Device::Trainer, Device::Strap, Device::PowerMeter, Device::CadenceSensor]);
    rig.setup.nobody = false;
    let mut pair = rig.ready(tempo_30());
    pair.wait_for(State::Running, 6.0);
    pair.wait_for(State::Idle, 1805.0);

    assert_eq!((pair.erg(), pair.ending()), (0.0, Some(Ending::Completed)));
    assert_eq!(pair.laps(), [(1, 600), (2, 1200)]);
    let samples = pair.samples();
    for (lap, target) in [(&samples[..600], 140.0), (&samples[600..], 210.0)] {
        let mean = lap.iter().map(|sample| sample.power.unwrap().0).sum::<f64>() / lap.len() as f64;
        assert!((mean - target).abs() < 2.0, "{mean}");
        assert_eq!(lap[100].target_power, Some(Watts(target)));
    }
    assert!((14_000.0..18_000.0).contains(&pair.distance()), "{}", pair.distance());
}

#[test]
fn a_workout_passes_through_every_state_in_order() {
    let mut pair = Rig::treadmill().idle();
    assert_eq!((pair.state(), pair.controller.poll_timeout()), (State::Idle, None));
    let ticket = pair.send(run(json!([{"duration_secs": 30, "speed_kmh": 6}])));
    assert_eq!(pair.state(), State::Connecting);
    pair.wait_for(State::Ready, 2.0);
    let Some(Ok(Answer::Armed(armed))) = pair.reply(ticket) else { panic!("not armed") };
    assert!(armed.state == State::Ready && armed.instruction.contains("press start"));
    pair.wait(2.0);
    pair.press(Button::Start);
    pair.wait_for(State::Running, 2.0);
    pair.wait(10.0);
    pair.adjust(Adjustment::Pause).unwrap();
    assert_eq!(pair.state(), State::Paused);
    pair.wait(10.0);
    pair.press(Button::Start);
    pair.wait_for(State::Running, 2.0);
    pair.wait_for(State::Stopping, 22.0);
    pair.wait_for(State::Idle, 7.0);
    assert_eq!(pair.laps(), [(1, 30)]);
    assert_eq!(pair.controller.poll_timeout(), None);
}

#[test]
fn a_second_start_is_refused_and_names_the_first() {
    let mut pair = Rig::of(&[Device::Treadmill, Device::Trainer]).ready(easy_40());
    let refusal = pair.ask(tempo_30()).unwrap_err();
    assert!(refusal.code == "busy" && refusal.message.contains("Easy 40"), "{refusal}");
    assert_eq!(pair.status().workout.unwrap().name, "Easy 40");
}

#[test]
fn a_start_needs_its_machine() {
    let mut pair = Rig::treadmill().idle();
    assert_eq!(pair.refusal(tempo_30()), "no_machine");
    pair.gym.set_powered(Device::Treadmill, false);
    assert!(matches!(pair.ask(easy_40()), Ok(Answer::Armed(armed)) if armed.state == State::Connecting));
    pair.wait_for(State::Idle, 49.0);
    let last = &pair.status().last_workouts[0];
    assert!(last.ended == Ending::Fault && last.reason.as_ref().unwrap().contains("other app"));
}

#[test]
fn a_long_pause_ends_the_workout_as_a_stop_does() {
    let mut pair = Rig::of(&[Device::Trainer]).running(ride_at(150.0));
    pair.adjust(Adjustment::Pause).unwrap();
    pair.wait(899.0);
    assert_eq!(pair.state(), State::Paused);
    pair.wait_for(State::Idle, 4.0);
    assert_eq!((pair.ending(), pair.take_requests().pop()), (Some(Ending::Stopped), Some(ControlRequest::Stop)));
}

#[test]
fn the_status_of_a_run_has_its_step_targets_readings_and_devices() {
    let status = Rig::of(&[Device::Treadmill, Device::Strap, Device::FootPod]).running(easy_40()).status();
    let workout = status.workout.unwrap();
    let step = workout.step.unwrap();
    assert_eq!((workout.elapsed_secs, workout.remaining_secs), (20, Some(2380)));
    assert_eq!(
        (step.number, step.count, step.name.as_deref(), step.remaining_secs),
        (1, 2, Some("Warm-up"), Some(280))
    );
    assert_eq!(step.next.as_deref(), Some("Steady: 35:00 at 10 km/h, incline 1 %"));
    let targets: Vec<_> = status.targets.iter().map(|it| (it.kind, it.value, it.set_by, it.outcome)).collect();
    let observed = |kind, value| (kind, value, SetBy::Workout, TargetOutcome::Observed);
    assert_eq!(targets, [observed(TargetKind::Speed, 8.0), observed(TargetKind::Incline, 1.0)]);
    let readings = status.readings;
    assert_eq!((readings.speed_kmh, readings.incline_pct, readings.power_w), (Some(Kph(8.0)), Some(Grade(1.0)), None));
    assert!(readings.hr_bpm.is_some() && readings.rr_latest_ms.is_some() && readings.cadence_spm.is_some());
    assert!((30.0..45.0).contains(&readings.distance_m.unwrap().0));
    let metrics = [status.metrics.speed, status.metrics.cadence, status.metrics.heart_rate, status.metrics.power];
    let sources = metrics.map(|metric| metric.filter(|metric| metric.age_ms <= 1000).map(|metric| metric.source));
    assert_eq!(sources, [Some(Source::Machine), Some(Source::Rsc), Some(Source::Strap), None]);
    let devices: Vec<_> = status.devices.iter().map(|device| (device.connected, device.battery_pct)).collect();
    assert_eq!(devices, [(true, None), (true, Some(85)), (true, Some(85))]);
    assert_eq!((status.cue.as_deref(), status.warnings), (Some("Warm-up: 5:00 at 8 km/h, incline 1 %"), vec![]));
}

#[test]
fn an_override_lasts_until_the_next_step() {
    let steps = json!([{"duration_secs": 40, "power_w": 140}, {"duration_secs": 40, "power_w": 140}]);
    let mut pair = Rig::trainer().running(ride(steps));
    pair.ask(Command::SetPower(Watts(180.0))).unwrap();
    assert_eq!((pair.erg(), pair.target(TargetKind::Power).set_by), (180.0, SetBy::Override));
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(8.0))), "wrong_machine");
    pair.wait(21.0);
    assert_eq!((pair.erg(), pair.target(TargetKind::Power).set_by), (140.0, SetBy::Workout));
}

#[test]
fn a_truncated_packet_is_counted_and_changes_nothing() {
    let mut pair = Rig::treadmill().running(run_at(8.0));
    pair.take_requests();
    for characteristic in [Uuid16::TREADMILL_DATA, Uuid16::MACHINE_STATUS, Uuid16::CONTROL_POINT] {
        pair.inject(Device::Treadmill, characteristic, &[]);
    }
    pair.inject(Device::Treadmill, Uuid16::TREADMILL_DATA, &[0, 0, 0x20]);
    pair.inject(Device::Strap, Uuid16::HEART_RATE_MEASUREMENT, &[0x01, 0x50]);
    assert_eq!(pair.status().readings.speed_kmh, Some(Kph(8.0)));
    assert!(pair.warning("bad_packets").unwrap().contains("from the treadmill"));
    pair.wait(5.0);
    assert_eq!((pair.state(), pair.take_requests()), (State::Running, vec![]));
}
