//! Holding a heart rate, and the ceiling: the second half of rule 7.

use serde_json::json;
use spotter_model::gym::{Adjustment, Command, Role, SetBy, TargetKind};
use spotter_model::{Bpm, Grade, Kph, Watts};
use spotter_sim::{Button, Device, Load, Profile};

use crate::pair::{Pair, Rig};
use crate::plans::{ride, ride_at, run, run_at};

fn run_holding(rate: u32) -> Command {
    run(json!([{"open": true, "hr_bpm": rate, "min_speed_kmh": 5, "max_speed_kmh": 13}]))
}

fn ride_holding(rate: u32) -> Command {
    ride(json!([{"open": true, "hr_bpm": rate, "min_power_w": 80, "max_power_w": 280}]))
}

fn with_ceiling(rig: Rig) -> Rig {
    rig.set(|settings| settings.limits.heart_rate_ceiling = Some(Bpm(170.0)))
}

fn go_over_the_ceiling(pair: &mut Pair) {
    pair.gym.force_heart_rate(Some(Bpm(171.0)));
    pair.wait(13.0);
}

#[test]
fn steering_settles_on_the_heart_rate_without_overshoot_or_hunting() {
    for profile in [Profile::Standard, Profile::NoisyStrap] {
        for goal in [125, 140, 160] {
            for (rig, start) in [(Rig::treadmill(), run_holding(goal)), (Rig::trainer(), ride_holding(goal))] {
                let mut pair = rig.quirks(profile).running(start);
                pair.wait(880.0);
                let samples = pair.samples();
                let errors =
                    |from: usize| samples[from..].iter().filter_map(|it| Some(it.heart_rate?.0 - f64::from(goal)));
                assert!(errors(0).all(|error| error <= 3.0), "{profile} overshoots {goal}");
                assert!(errors(600).all(|error| error.abs() <= 3.0), "{profile} misses {goal}");
                let mut efforts: Vec<f64> = samples
                    .iter()
                    .filter_map(|it| it.target_speed.map(f64::from).or(it.target_power.map(f64::from)))
                    .collect();
                efforts.dedup();
                let turns = efforts.windows(3).filter(|three| (three[1] > three[0]) != (three[2] > three[1])).count();
                assert!(turns <= 2, "{profile} hunts round {goal}: {efforts:?}");
            }
        }
    }
}

#[test]
fn steering_stays_inside_the_bounds_of_its_step() {
    let mut pair = Rig::treadmill().running(run_holding(140));
    for (rate, bound) in [(90.0, 13.0), (180.0, 5.0)] {
        pair.gym.force_heart_rate(Some(Bpm(rate)));
        pair.wait(400.0);
        assert_eq!((pair.belt(), pair.target(TargetKind::Speed).set_by), (bound, SetBy::HeartRate));
    }
}

#[test]
fn a_heart_rate_step_without_bounds_is_refused() {
    assert_eq!(Rig::treadmill().idle().refusal(run(json!([{"open": true, "hr_bpm": 140}]))), "bounds_needed");
}

#[test]
fn doubt_about_the_strap_freezes_increases_and_after_15_s_eases_off() {
    let doubts: [fn(&mut Pair, u32); 3] = [
        |pair, _| pair.gym.wear(None),
        |pair, _| pair.gym.force_heart_rate(Some(Bpm(30.0))),
        |pair, second| pair.gym.force_heart_rate(Some(Bpm(if second % 2 == 0 { 60.0 } else { 100.0 }))),
    ];
    for doubt in doubts {
        let mut pair = Rig::trainer().running(ride_holding(170));
        pair.wait(92.5);
        let before = pair.erg();
        assert!(before > 120.0);
        for second in 0..20 {
            doubt(&mut pair, second);
            pair.wait(1.0);
            assert!(pair.erg() == before || second >= 15, "{second}");
        }
        assert_eq!(pair.erg(), 80.0);
        assert!(pair.warning("heart_rate_doubtful").is_some());
    }
}

#[test]
fn the_cue_gives_the_reason_for_easing_in_place_of_the_steps_target() {
    let mut pair = with_ceiling(Rig::treadmill()).running(run_at(12.0));
    assert!(pair.cue().contains("12 km/h"), "{}", pair.cue());
    go_over_the_ceiling(&mut pair);
    assert_eq!(pair.cue(), "Easing off: heart rate was over the ceiling of 170 bpm for 10 s.");
}

#[test]
fn ten_seconds_over_the_ceiling_eases_speed_and_incline_over_an_override_and_says_why() {
    let mut pair =
        with_ceiling(Rig::treadmill()).running(run(json!([{"open": true, "speed_kmh": 8, "incline_pct": 4}])));
    pair.ask(Command::SetSpeed(Kph(10.0))).unwrap();
    for (rate, seconds) in [(170.0, 30.0), (171.0, 9.0), (170.0, 2.0), (171.0, 9.0)] {
        pair.gym.force_heart_rate(Some(Bpm(rate)));
        pair.wait(seconds);
        assert_eq!((pair.belt(), pair.warning("heart_rate_ceiling")), (10.0, None));
    }
    pair.wait(3.1);
    assert_eq!((pair.gym.belt_target(), pair.gym.incline_target()), (Kph(7.0), Grade::ZERO));
    assert_eq!(pair.target(TargetKind::Speed).set_by, SetBy::Safety);
    assert!(pair.warning("heart_rate_ceiling").unwrap().contains("170 bpm"));
    assert_eq!(pair.refusal(Command::SetSpeed(Kph(7.1))), "heart_rate_ceiling");
    assert_eq!(pair.refusal(Command::SetIncline(Grade(0.5))), "heart_rate_ceiling");
    pair.wait(35.0);
    assert_eq!(pair.belt(), 4.9);
    pair.ask(Command::SetSpeed(Kph(4.0))).unwrap();
    assert_eq!(pair.gym.belt_target(), Kph(4.0));
}

#[test]
fn the_ceiling_eases_a_speed_set_by_hand() {
    for speed in [6.0, 14.0] {
        let mut pair = with_ceiling(Rig::treadmill()).running(run_at(12.0));
        pair.press(Button::Speed(Kph(speed)));
        go_over_the_ceiling(&mut pair);
        assert!(pair.gym.belt_target() < Kph(speed * 0.9), "{speed}: {}", pair.gym.belt_target());
    }
}

#[test]
fn the_ceiling_eases_a_trainer_in_erg_and_on_a_slope() {
    let mut pair = with_ceiling(Rig::trainer()).running(ride_at(200.0));
    go_over_the_ceiling(&mut pair);
    assert_eq!((pair.erg(), pair.refusal(Command::SetPower(Watts(141.0)))), (140.0, "heart_rate_ceiling".into()));
    let mut pair = with_ceiling(Rig::trainer()).running(ride(json!([{"open": true, "slope_pct": 6}])));
    go_over_the_ceiling(&mut pair);
    assert_eq!(pair.gym.trainer_load(), Load::Slope(Grade::ZERO));
}

#[test]
fn a_harder_step_raises_nothing_until_the_heart_has_come_down() {
    let steps = [8, 14, 12].map(|speed| json!({"open": true, "speed_kmh": speed}));
    let mut pair = with_ceiling(Rig::treadmill()).running(run(json!(steps)));
    go_over_the_ceiling(&mut pair);
    pair.adjust(Adjustment::Skip { step: 1 }).unwrap();
    pair.wait(10.0);
    assert_eq!(pair.belt(), 5.6);
    pair.gym.force_heart_rate(Some(Bpm(160.0)));
    pair.wait(10.0);
    pair.adjust(Adjustment::Skip { step: 2 }).unwrap();
    pair.wait(15.0);
    assert_eq!((pair.belt(), pair.warning("heart_rate_ceiling")), (12.0, None));
}

#[test]
fn the_ceiling_halts_a_belt_that_runs_on_after_a_lost_link() {
    let mut pair = with_ceiling(Rig::treadmill()).running(run_at(10.0));
    pair.gym.drop_link(Device::Treadmill);
    pair.wait(20.0);
    assert_eq!(pair.belt(), 10.0);
    go_over_the_ceiling(&mut pair);
    assert!(pair.gym.belt_target() == Kph::ZERO && pair.warning("heart_rate_ceiling").is_some());
}

#[test]
fn a_ceiling_keeps_its_strap_from_remote_callers_and_says_when_it_has_no_heart_rate() {
    let unpair = Command::Pair { role: Role::Strap, address: None };
    assert!(Rig::treadmill().idle().ask(unpair.clone()).is_ok());
    assert_eq!(with_ceiling(Rig::treadmill()).idle().refusal(unpair), "needs_local_act");

    let mut pair = with_ceiling(Rig::treadmill()).running(run_at(8.0));
    assert_eq!(pair.warning("ceiling_without_heart_rate"), None);
    pair.gym.wear(None);
    pair.wait_until(5.0, |pair| pair.warning("ceiling_without_heart_rate").is_some());
}

#[test]
fn a_press_of_faster_ends_the_easing_once_the_heart_has_come_down() {
    let mut pair = with_ceiling(Rig::treadmill()).running(run_at(10.0));
    go_over_the_ceiling(&mut pair);
    for (rate, speed) in [(168.0, 7.0), (150.0, 9.0)] {
        pair.gym.force_heart_rate(Some(Bpm(rate)));
        pair.wait(10.0);
        pair.press(Button::Speed(Kph(9.0)));
        pair.wait(10.0);
        assert_eq!(pair.belt(), speed);
    }
}
