use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spotter_files::workout::{self, Format};
use spotter_model::workout::{Band, Block, Cue, Intensity, Ramp, Step, StepEnd, Target, Workout};
use spotter_model::{Kph, Meters, Sport, Watts};

use crate::round_trip::survives;

fn ramp(low: f64, high: f64, steady: bool) -> impl Strategy<Value = Ramp<f64>> {
    (low..high, low..high, any::<bool>())
        .prop_map(move |(start, end, flat)| Ramp { start, end: if steady || flat { start } else { end } })
}

fn target(sport: Sport, steady: bool) -> BoxedStrategy<Target> {
    let power = ramp(0.0, 1500.0, steady).prop_map(|ramp| Target::Power(ramp.map(Watts)));
    let speed = ramp(2.0, 25.0, steady).prop_map(|ramp| Target::Speed(ramp.map(Kph)));
    match sport {
        Sport::Cycling => prop_oneof![power, ramp(0.0, 400.0, steady).prop_map(Target::ThresholdPower)].boxed(),
        _ => prop_oneof![speed, ramp(30.0, 150.0, steady).prop_map(Target::ThresholdPace), Just(Target::Free)].boxed(),
    }
}

fn timed() -> impl Strategy<Value = StepEnd> {
    (1..1800u32).prop_map(StepEnd::Seconds)
}

fn measured() -> impl Strategy<Value = StepEnd> {
    (1.0..5000.0).prop_map(|meters| StepEnd::Distance(Meters(meters)))
}

fn workouts(
    sport: Sport,
    steady: bool,
    end: impl Strategy<Value = StepEnd> + 'static,
) -> impl Strategy<Value = Workout> {
    let text = || vec(any::<char>(), 0..12).prop_map(String::from_iter);
    let advice = (
        proptest::option::of(text()),
        proptest::option::of(proptest::sample::select(Intensity::ALL)),
        proptest::option::of((60.0..120.0).prop_map(|low| Band { low, high: 120.0 })),
        vec((0..2000u32, text()).prop_map(|(at_secs, text)| Cue { at_secs, text }), 0..2),
    );
    let step = (end, target(sport, steady), advice)
        .prop_map(|(end, target, (name, intensity, cadence, cues))| Step {
            name,
            intensity,
            cadence,
            cues,
            ..Step::new(end, target)
        })
        .boxed();
    let repeat = (1..4u32, vec(step.clone(), 1..3)).prop_map(|(times, steps)| Block::Repeat { times, steps });
    (text(), vec(prop_oneof![step.prop_map(Block::Step), repeat], 1..5)).prop_map(move |(name, blocks)| Workout {
        name: format!("W{name}"),
        description: None,
        sport,
        incline: None,
        blocks,
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_timed_ride_survives_every_text_format(ride in workouts(Sport::Cycling, false, timed())) {
        for format in [Format::Json, Format::Zwo, Format::Erg, Format::Mrc] {
            prop_assert!(survives(&ride, format));
        }
    }

    #[test]
    fn a_run_survives_zwo(
        run in prop_oneof![workouts(Sport::Running, false, timed()), workouts(Sport::Running, false, measured())],
    ) {
        prop_assert!(survives(&run, Format::Zwo));
    }

    #[test]
    fn steady_steps_survive_fit(
        workout in proptest::sample::select(Sport::ALL)
            .prop_flat_map(|sport| workouts(sport, true, prop_oneof![timed(), measured(), Just(StepEnd::Open)])),
    ) {
        prop_assert!(survives(&workout, Format::Fit));
    }

    #[test]
    fn a_mangled_file_is_refused_or_gives_a_valid_workout(
        sample in proptest::sample::select(&[
            include_str!("../samples/ride.zwo"),
            include_str!("../samples/run.zwo"),
            include_str!("../samples/tempo.erg"),
        ][..]),
        edits in vec(any::<(proptest::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        match workout::read(&bytes, "Mangled") {
            Ok(read) => prop_assert!(survives(&read.workout, Format::Json)),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}
