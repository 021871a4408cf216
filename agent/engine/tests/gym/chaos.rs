//! Random commands, faults and presses against every profile. The referee judges each write and each answer.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use spotter_engine::Freshness;
use spotter_model::gym::{Adjustment, Command, Request, State};
use spotter_model::{Bpm, Grade, Kph, MachineKind, Watts};
use spotter_sim::{Button, Device, Profile};

use crate::expiry::issue;
use crate::pair::{Delays, Pair, Rig};
use crate::plans::{ride, run};
use crate::quirks::profiles_for;

/// For each profile. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` give a longer or a different run.
const CASES: u32 = 12;

#[derive(Clone, Debug)]
enum Act {
    /// A copy arrives after each of these many milliseconds.
    Ask(Ask, Vec<u64>),
    Adjust(Adjustment),
    /// What an athlete does to get going, whatever the state.
    GetOn,
    Press(Button),
    Go,
    Pedal(bool),
    HeartRate(f64),
    DropLink,
    RevokeControl,
    /// For this many milliseconds.
    Outage(Outage, u64),
    Crash,
    Delays(Delays),
}

#[derive(Clone, Copy, Debug)]
enum Ask {
    Start,
    Stop,
    Speed(f64),
    Incline(f64),
    Power(f64),
}

#[derive(Clone, Copy, Debug)]
enum Outage {
    Silence,
    OutOfReach,
    PowerCut,
}

enum Later {
    /// With the number of stops and crashes before it was issued.
    Arrives(Request, u32),
    Ends(Outage),
}

struct Chaos {
    pair: Pair,
    kind: MachineKind,
    freshness: Freshness,
    later: Vec<(Duration, Later)>,
    stops: u32,
}

fn act() -> impl Strategy<Value = Act> {
    let ask = prop_oneof![
        3 => Just(Ask::Start),
        2 => Just(Ask::Stop),
        5 => (0.0..15.0).prop_map(Ask::Speed),
        2 => (-2.0..10.0).prop_map(Ask::Incline),
        2 => (-10.0..500.0).prop_map(Ask::Power),
    ];
    let adjustment = prop_oneof![
        Just(Adjustment::Pause),
        Just(Adjustment::Resume),
        (1..5u32).prop_map(|step| Adjustment::Skip { step }),
        (1..5u32).prop_map(|step| Adjustment::Back { step }),
        (1..5u32, 0..30u32).prop_map(|(step, seconds)| Adjustment::Extend { step, seconds }),
        (20.0..160.0).prop_map(|percent| Adjustment::Scale { percent }),
    ];
    use Button::{Faster, InclineDown, InclineUp, KeyIn, KeyOut, Pause, Slower, Start, Stop};
    let button = prop_oneof![
        5 => prop::sample::select(&[Start, Stop, Pause, Faster, Slower, InclineUp, InclineDown, KeyOut, KeyIn][..]),
        1 => (1.0..18.0).prop_map(|speed| Button::Speed(Kph(speed))),
    ];
    let outage = prop::sample::select(&[Outage::Silence, Outage::OutOfReach, Outage::PowerCut][..]);
    prop_oneof![
        12 => (ask, prop::collection::vec(prop_oneof![0..100u64, 0..4000u64], 1..3)).prop_map(|(ask, delays)| Act::Ask(ask, delays)),
        6 => adjustment.prop_map(Act::Adjust),
        10 => Just(Act::GetOn),
        7 => button.prop_map(Act::Press),
        2 => Just(Act::Go),
        1 => any::<bool>().prop_map(Act::Pedal),
        1 => (20.0..200.0).prop_map(Act::HeartRate),
        1 => Just(Act::DropLink),
        1 => Just(Act::RevokeControl),
        2 => (outage, 0..20_000u64).prop_map(|(outage, length)| Act::Outage(outage, length)),
        1 => Just(Act::Crash),
        1 => (0..400u64, 0..400u64, 0..400u64).prop_map(|(write, reply, packet)| Act::Delays(Delays::ms(write, reply, packet))),
    ]
}

impl Chaos {
    fn new(kind: MachineKind, profile: Profile) -> Self {
        let rig = Rig::of(&[kind.into(), Device::Strap, Device::PowerMeter]).paired(profile).set(|settings| {
            let limits = &mut settings.limits;
            (limits.max_speed, limits.max_incline, limits.max_power) = (Kph(12.0), Grade(8.0), Watts(400.0));
            limits.heart_rate_ceiling = Some(Bpm(170.0));
        });
        let pair = rig.idle();
        Self { freshness: Freshness::new(pair.boot.clone()), pair, kind, later: vec![], stops: 0 }
    }

    fn perform(&mut self, act: Act) {
        let (pair, machine) = (&mut self.pair, Device::from(self.kind));
        let after = |pair: &Pair, millis| pair.gym.now() + Duration::from_millis(millis);
        match act {
            Act::Ask(ask, delays) => {
                let request = issue(command(ask, self.kind), pair, &mut self.freshness);
                let copy = |delay| (after(pair, delay), Later::Arrives(request.clone(), self.stops));
                self.later.extend(delays.into_iter().map(copy));
            }
            Act::Adjust(adjustment) => _ = pair.adjust(adjustment),
            Act::GetOn if pair.state() == State::Idle => _ = pair.send(command(Ask::Start, self.kind)),
            Act::GetOn if self.kind == MachineKind::Trainer => pair.gym.set_pedalling(true),
            Act::GetOn => [Button::KeyIn, Button::Start].into_iter().for_each(|button| pair.press(button)),
            Act::Press(button) if self.kind == MachineKind::Treadmill => pair.press(button),
            Act::Press(_) => {}
            Act::Go => _ = pair.go(),
            Act::Pedal(pedalling) => pair.gym.set_pedalling(pedalling),
            Act::HeartRate(rate) => pair.gym.force_heart_rate(Some(Bpm(rate))),
            Act::DropLink => pair.gym.drop_link(machine),
            Act::RevokeControl => pair.gym.revoke_control(self.kind),
            Act::Outage(outage, length) => {
                self.later.push((after(pair, length), Later::Ends(outage)));
                self.set_outage(outage, true);
            }
            Act::Crash => {
                pair.crash(0.7);
                (self.freshness, self.stops) = (Freshness::new(pair.boot.clone()), self.stops + 1);
            }
            Act::Delays(delays) => pair.delays = delays,
        }
    }

    fn pass(&mut self, millis: u64) {
        let end = self.pair.gym.now() + Duration::from_millis(millis);
        self.later.sort_by_key(|(at, _)| *at);
        for (at, later) in self.later.extract_if(.., |(at, _)| *at <= end).collect::<Vec<_>>() {
            self.pair.wait(at.saturating_sub(self.pair.gym.now()).as_secs_f64());
            match later {
                Later::Ends(outage) => self.set_outage(outage, false),
                Later::Arrives(request, stops_before) => self.deliver(request, stops_before),
            }
        }
        self.pair.wait(end.saturating_sub(self.pair.gym.now()).as_secs_f64());
    }

    fn deliver(&mut self, request: Request, stops_before: u32) {
        let is_stop = request.command == Command::Stop;
        if self.freshness.check(&request, &self.pair.status(), self.pair.now()).is_ok() {
            assert!(is_stop || stops_before == self.stops, "{:?} outlived a stop", request.command);
            self.stops += u32::from(is_stop);
            self.pair.send(request.command);
        } else {
            assert!(!is_stop, "a stop was dropped");
        }
    }

    fn set_outage(&mut self, outage: Outage, begins: bool) {
        let (gym, machine) = (&mut self.pair.gym, self.kind.into());
        match outage {
            Outage::Silence => gym.set_silent(machine, begins),
            Outage::OutOfReach => gym.set_asleep(machine, begins),
            Outage::PowerCut => gym.set_powered(machine, !begins),
        }
    }
}

fn command(ask: Ask, kind: MachineKind) -> Command {
    match (ask, kind) {
        (Ask::Start, MachineKind::Treadmill) => run(json!([
            {"duration_secs": 20, "speed_kmh": 9, "incline_pct": 8},
            {"duration_secs": 15, "speed_kmh": 4, "speed_end_kmh": 11},
            {"duration_secs": 10, "free_ride": true},
            {"duration_secs": 40, "hr_bpm": 150, "min_speed_kmh": 6, "max_speed_kmh": 12}])),
        (Ask::Start, MachineKind::Trainer) => ride(json!([
            {"duration_secs": 20, "power_w": 360},
            {"duration_secs": 15, "power_w": 100, "power_end_w": 300},
            {"duration_secs": 10, "slope_pct": 8},
            {"duration_secs": 40, "hr_bpm": 150, "min_power_w": 100, "max_power_w": 400}])),
        (Ask::Stop, _) => Command::Stop,
        (Ask::Speed(speed), _) => Command::SetSpeed(Kph(speed)),
        (Ask::Incline(incline), _) => Command::SetIncline(Grade(incline)),
        (Ask::Power(power), _) => Command::SetPower(Watts(power)),
    }
}

fn withstands_anything(kind: MachineKind) {
    for (seed, profile) in (0..).zip(profiles_for(kind)) {
        let mut config = Config { failure_persistence: None, ..Config::default() };
        if config.rng_seed == RngSeed::Random {
            config.rng_seed = RngSeed::Fixed(seed);
        }
        if std::env::var_os("PROPTEST_CASES").is_none() {
            config.cases = CASES;
        }
        let script = prop::collection::vec((act(), prop_oneof![0..300u64, 0..3000u64, 0..9000u64]), 1..70);
        let result = proptest::test_runner::TestRunner::new(config).run(&script, |script| {
            let mut chaos = Chaos::new(kind, profile);
            for (act, millis) in script {
                chaos.perform(act);
                chaos.pass(millis);
            }
            chaos.pass(20_000);
            // Whatever went before, a stop still works.
            let pair = &mut chaos.pair;
            pair.stop();
            pair.wait(25.0);
            prop_assert!(pair.belt() == 0.0 || (profile.quirks().ignores_pause && pair.belt() <= 1.0));
            prop_assert!(kind == MachineKind::Treadmill || pair.erg() == 0.0);
            prop_assert_eq!(pair.unanswered(), []);
            Ok(())
        });
        if let Err(proptest::test_runner::TestError::Fail(why, script)) = &result {
            panic!("{profile}: {why}\n{script:?}");
        }
        result.unwrap();
    }
}

#[test]
fn no_sequence_of_events_makes_a_treadmill_unsafe_or_an_answer_untrue() {
    withstands_anything(MachineKind::Treadmill);
}

#[test]
fn no_sequence_of_events_makes_a_trainer_unsafe_or_an_answer_untrue() {
    withstands_anything(MachineKind::Trainer);
}
