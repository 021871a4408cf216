//! One suite for every simulator profile, and then what each profile is there to show.
//!
//! Ignoring speed or stop, miles, resuming fast, starting on a speed and having no status are tested with their rules.

use serde_json::json;
use spotter_engine::{CadenceCount, InclineMap};
use spotter_gatt::ControlRequest::{Pause, RequestControl, Start, Stop};
use spotter_model::gym::{
    Adjustment, Answer, Command, PauseCause, SetBy, Source, State, StopOutcome, TargetKind, TargetOutcome,
};
use spotter_model::{Grade, Kph, MachineKind, Millis, Watts};
use spotter_sim::{Button, Device, Profile};

use crate::pair::{Pair, Rig};
use crate::plans::{ride_at, run, run_at};

pub fn profiles_for(kind: MachineKind) -> impl Iterator<Item = Profile> {
    Profile::ALL
        .iter()
        .copied()
        .filter(move |profile| profile.machines().is_empty() || profile.machines().contains(&kind))
}

fn on_foot(profile: Profile) -> Rig {
    Rig::of(&[Device::Treadmill, Device::Strap, Device::FootPod]).paired(profile)
}

fn on_a_bike(profile: Profile) -> Rig {
    Rig::of(&[Device::Trainer, Device::Strap, Device::PowerMeter]).quirks(profile)
}

fn uphill(incline: f64) -> Command {
    run(json!([{"open": true, "speed_kmh": 8, "incline_pct": incline}]))
}

#[test]
fn every_treadmill_runs_takes_an_override_pauses_resumes_and_stops_truthfully() {
    for profile in profiles_for(MachineKind::Treadmill) {
        println!("{profile}");
        let quirks = profile.quirks();
        let runs_at = |pair: &Pair, speed: f64| {
            let follows = !quirks.ignores_speed && !quirks.zeros;
            let outcome = if follows { TargetOutcome::Observed } else { TargetOutcome::Ignored };
            assert_eq!((pair.state(), pair.target(TargetKind::Speed).outcome), (State::Running, outcome));
            assert!((pair.belt() - if follows { speed } else { 1.0 }).abs() < 0.1, "{}", pair.belt());
        };
        let mut pair = on_foot(profile).ready(uphill(2.0));
        pair.wait(25.0);
        pair.go().unwrap();
        pair.wait(25.0);
        runs_at(&pair, 8.0);
        assert!(matches!(pair.ask(Command::SetSpeed(Kph(10.0))), Ok(Answer::Target(target)) if target.value == 10.0));
        pair.wait(25.0);
        runs_at(&pair, 10.0);

        pair.adjust(Adjustment::Pause).unwrap();
        pair.wait(20.0);
        assert_eq!((pair.state(), pair.belt()), (State::Paused, if quirks.ignores_pause { 1.0 } else { 0.0 }));
        if quirks.ignores_pause {
            pair.press(Button::Pause);
            pair.wait(5.0);
        }
        pair.go().unwrap();
        pair.wait(25.0);
        runs_at(&pair, 10.0);
        assert_eq!(pair.gym.incline(), Grade(if quirks.ignores_incline { 0.0 } else { 2.0 }));

        assert_eq!(pair.stop().outcome.is_failure(), quirks.ignores_stop || quirks.zeros);
        pair.wait(20.0);
        let outcome = match profile {
            Profile::IgnoresStopAndPause => StopOutcome::NotResponding,
            Profile::Zeros => StopOutcome::Unconfirmed,
            _ => StopOutcome::Stopped,
        };
        assert_eq!((pair.status().stop.unwrap().outcome, pair.belt() > 0.0), (outcome, quirks.ignores_pause));
        assert_eq!(pair.ask(run_at(8.0)).is_ok(), outcome == StopOutcome::Stopped);
    }
}

#[test]
fn every_trainer_rides_takes_an_override_pauses_resumes_and_stops_truthfully() {
    for profile in profiles_for(MachineKind::Trainer) {
        println!("{profile}");
        let holds = |pair: &Pair, power: f64| {
            let outcome = if profile == Profile::Zeros { TargetOutcome::Acknowledged } else { TargetOutcome::Observed };
            assert_eq!((pair.state(), pair.target(TargetKind::Power).outcome), (State::Running, outcome));
            assert!((power * 0.9..=power).contains(&pair.erg()), "{}", pair.erg());
        };
        let mut pair = on_a_bike(profile).running(ride_at(150.0));
        holds(&pair, 150.0);
        let answer = pair.ask(Command::SetPower(Watts(200.0)));
        assert!(matches!(answer, Ok(Answer::Target(target)) if target.outcome == TargetOutcome::Acknowledged));
        pair.wait(25.0);
        holds(&pair, 200.0);
        pair.adjust(Adjustment::Pause).unwrap();
        pair.wait(10.0);
        assert_eq!((pair.state(), pair.erg()), (State::Paused, 0.0));
        pair.adjust(Adjustment::Resume).unwrap();
        pair.wait(25.0);
        holds(&pair, 200.0);
        assert_eq!(pair.stop().outcome.is_failure(), profile == Profile::Zeros);
        pair.wait_for(State::Idle, 10.0);
        assert_eq!(pair.erg(), 0.0);
    }
}

#[test]
fn every_treadmill_records_the_distance_that_the_belt_covered_and_is_no_runaway() {
    for profile in profiles_for(MachineKind::Treadmill) {
        let unchecked = !profile.quirks().takes_mph;
        let mut pair =
            on_foot(profile).set(|it| _ = it.devices[0].target_unit.take_if(|_| unchecked)).ready(run_at(10.0));
        pair.go().unwrap();
        let mut covered = 0.0;
        for _ in 0..300 {
            pair.wait(0.5);
            covered += pair.gym.belt_speed().mps() / 2.0;
        }
        assert!((pair.distance() - covered).abs() < 6.0, "{profile}: {} of {covered}", pair.distance());
        assert_eq!((pair.state(), pair.warning("bad_packets")), (State::Running, None), "{profile}");
    }
}

#[test]
fn an_incline_that_is_only_acknowledged_ends_up_ignored() {
    let pair = on_foot(Profile::FakeIncline).running(uphill(3.0));
    assert_eq!(pair.target(TargetKind::Incline).outcome, TargetOutcome::Ignored);
    assert_eq!(pair.memory[&Device::Treadmill.address()].obeys_incline, Some(false));
}

#[test]
fn a_belt_that_ignores_one_of_stop_and_pause_gets_the_other() {
    let mut pair = on_foot(Profile::IgnoresStop).running(run_at(8.0));
    pair.take_requests();
    pair.stop();
    pair.wait_for(State::Idle, 10.0);
    assert_eq!(pair.take_requests(), [Stop, Pause]);

    let mut pair = on_foot(Profile::NoPause).running(run_at(8.0));
    pair.take_requests();
    pair.adjust(Adjustment::Pause).unwrap();
    pair.wait(10.0);
    assert_eq!((pair.take_requests(), pair.state()), (vec![Pause, Stop], State::Paused));
}

#[test]
fn no_speed_is_written_before_the_belt_moves() {
    let mut pair = on_foot(Profile::NeedsMotion).ready(run_at(8.0));
    pair.go().unwrap();
    pair.wait(15.0);
    assert_eq!(pair.belt(), 8.0);
    assert!(pair.writes.iter().all(|write| write.belt > Kph::ZERO || matches!(write.request, RequestControl | Start)));
}

#[test]
fn an_incline_is_rounded_to_the_machines_step_or_to_the_one_in_its_settings() {
    let mut quirks = Profile::CoarseIncline.quirks();
    assert_eq!(Rig::treadmill().quirks(quirks).running(uphill(2.4)).gym.incline(), Grade(2.0));
    quirks.bare = true;
    let rig = Rig::treadmill().quirks(quirks);
    assert_eq!(rig.clone().running(uphill(2.4)).target(TargetKind::Incline).outcome, TargetOutcome::Ignored);
    let pair = rig.set(|settings| settings.devices[0].incline_step = Some(Grade(1.0))).running(uphill(2.4));
    assert_eq!(pair.gym.incline(), Grade(2.0));
}

#[test]
fn a_frozen_speed_does_not_hide_a_pause() {
    let mut quirks = Profile::FrozenWhenPaused.quirks();
    quirks.no_status = true;
    let mut pair = Rig::treadmill().quirks(quirks).running(run_at(8.0));
    pair.press(Button::Pause);
    pair.wait(11.0);
    assert_eq!((pair.paused_by(), pair.status().readings.speed_kmh), (Some(PauseCause::Console), Some(Kph::ZERO)));
    pair.wait(10.0);
    pair.press(Button::Start);
    pair.wait(15.0);
    assert_eq!((pair.state(), pair.belt()), (State::Running, 8.0));
}

#[test]
fn lost_control_is_taken_again_and_only_the_target_is_resent() {
    let mut pair = on_foot(Profile::LosesControl).running(run_at(8.0));
    pair.take_requests();
    pair.ask(Command::SetSpeed(Kph(6.0))).unwrap();
    let requests = pair.take_requests();
    assert_eq!((requests.len(), requests[1], requests[2]), (3, RequestControl, requests[0]));
}

#[test]
fn a_machine_that_never_replies_is_believed_by_its_status() {
    let mut pair = on_foot(Profile::NoIndications).running(run_at(8.0));
    for target in [Command::SetSpeed(Kph(10.0)), Command::SetIncline(Grade(3.0))] {
        pair.wait(5.0);
        let ticket = pair.send(target);
        pair.wait(0.1);
        assert!(
            matches!(pair.reply(ticket), Some(Ok(Answer::Target(it))) if it.outcome == TargetOutcome::Acknowledged)
        );
    }
}

#[test]
fn readings_that_are_split_cut_or_slow_leave_no_gap_in_a_ride() {
    for profile in
        [Profile::SplitPackets, Profile::CutPackets, Profile::SlowSpeed, Profile::ListsEverything, Profile::Bare]
    {
        let mut pair = Rig::trainer().quirks(profile).running(ride_at(200.0));
        pair.wait(40.0);
        let whole =
            pair.samples()[5..].iter().all(|it| it.speed.is_some() && it.power.is_some() && it.cadence.is_some());
        assert!(whole && pair.status().warnings.is_empty(), "{profile}");
    }
}

#[test]
fn a_machine_that_reads_zeros_gives_way_to_the_sensors() {
    let mut pair = on_foot(Profile::Zeros).ready(run_at(8.0));
    pair.go().unwrap();
    pair.wait(10.0);
    assert_eq!(pair.status().metrics.speed.unwrap().source, Source::Rsc);
    let power = on_a_bike(Profile::Zeros).running(ride_at(200.0)).status().metrics.power.unwrap();
    assert!(power.source == Source::PowerMeter && power.value > 190.0, "{power:?}");
}

#[test]
fn a_cadence_of_one_leg_is_doubled_unless_the_settings_say_otherwise() {
    for (counts, expected) in
        [(CadenceCount::Auto, 166.0), (CadenceCount::OneLeg, 166.0), (CadenceCount::BothLegs, 83.0)]
    {
        let rig = on_foot(Profile::CadencePerLeg).set(|settings| settings.devices[2].cadence_counts = counts);
        let cadence = rig.running(run_at(10.0)).status().readings.cadence_spm.unwrap();
        assert!((cadence.0 - expected).abs() < 4.0, "{counts}: {cadence}");
    }
}

#[test]
fn a_noisy_strap_never_records_a_rate_of_zero_and_keeps_even_impossible_beats() {
    let mut pair = on_foot(Profile::NoisyStrap).running(run_at(8.0));
    pair.wait(70.0);
    let samples = pair.samples();
    let rates: Vec<f64> = samples.iter().filter_map(|sample| Some(sample.heart_rate?.0)).collect();
    assert!(rates.len() > 80 && rates.iter().all(|rate| *rate > 60.0));
    assert_eq!(samples.iter().flat_map(|sample| &sample.beats).filter(|beat| **beat < Millis(200.0)).count(), 9);
}

#[test]
fn an_incline_that_is_a_level_is_mapped_both_ways_and_limited_in_true_percent() {
    let map = InclineMap::new([[0.0, 1.0], [2.0, 9.0], [8.0, 15.0]].map(|pair| pair.map(Grade)).into());
    let mut pair = Rig::treadmill().set(|settings| settings.devices[0].incline_map = map.unwrap()).running(uphill(1.0));
    assert_eq!(pair.gym.incline(), Grade(5.0));
    pair.ask(Command::SetIncline(Grade(5.0))).unwrap();
    pair.wait(30.0);
    let target = pair.target(TargetKind::Incline);
    assert_eq!((pair.gym.incline(), pair.status().readings.incline_pct), (Grade(12.0), Some(Grade(5.0))));
    assert_eq!((target.outcome, target.set_by), (TargetOutcome::Observed, SetBy::Override));
    assert_eq!(pair.refusal(Command::SetIncline(Grade(8.1))), "over_limit");
    assert_eq!(InclineMap::new(vec![[Grade(0.0), Grade(5.0)], [Grade(1.0), Grade(5.0)]]), None);
}
