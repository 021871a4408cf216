//! Whatever a file says, the analysis is finite and can be stored.

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use spotter_model::activity::{
    ActivityType, Beat, Dynamics, Guide, GuidedStep, Lap, MAX_SECONDS, Point, Session, Stated,
};
use spotter_model::workout::{Band, Intensity, StepEnd, Thresholds};
use spotter_model::{Bpm, Kph, Meters, Millis};
use spotter_science::climbs::Hills;
use spotter_science::execution::Execution;
use spotter_science::form::FormReview;
use spotter_science::intervals::Intervals;
use spotter_science::splits::Splits;
use spotter_science::stops::Stops;
use spotter_science::stretch::Stretch;
use spotter_science::{Analysis, Series, analyse, guess_type};

use crate::sessions::*;

const ODD: [f64; 10] = [0.0, -0.0, -1.0, 1e-300, 5e-324, 1e300, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![select(&ODD), 0.0..3.0, 0.0..300.0, 0.0..20_000.0]
}

fn numbers() -> impl Strategy<Value = [Option<f64>; 18]> {
    proptest::array::uniform(weighted(0.6, number()))
}

fn time() -> impl Strategy<Value = u32> {
    prop_oneof![30 => 0..3000u32, 30 => 0..60u32, 1 => select(&[MAX_SECONDS + 1, u32::MAX])]
}

fn unit<T: From<f64>>(number: Option<f64>) -> Option<T> {
    number.map(T::from)
}

fn dynamics(n: [Option<f64>; 18]) -> Dynamics {
    Dynamics {
        stride_m: unit(n[17]),
        ground_contact_ms: unit(n[16]),
        vertical_oscillation_m: unit(n[15]),
        vertical_ratio_pct: n[14],
        left_contact_pct: n[13],
    }
}

fn stated() -> impl Strategy<Value = Stated> {
    numbers().prop_map(|n| Stated {
        timer_s: n[0],
        elapsed_s: n[1],
        distance_m: unit(n[2]),
        ascent_m: unit(n[3]),
        calories: unit(n[4]),
        mean_hr: unit(n[5]),
        max_hr: unit(n[6]),
        mean_cadence: n[7],
        mean_power_w: unit(n[8]),
        max_power_w: unit(n[9]),
        weighted_power_w: unit(n[10]),
        ftp_w: unit(n[11]),
        flat_speed_kmh: unit(n[12]),
        aerobic_effect: n[13],
        anaerobic_effect: n[14],
        temperature_c: unit(n[15]),
        hr_recovery: unit(n[16]),
        dynamics: dynamics(n),
    })
}

fn point() -> impl Strategy<Value = Point> {
    (time(), numbers()).prop_map(|(at_s, n)| Point {
        at_s,
        position: None,
        altitude: unit(n[0]),
        distance: unit(n[1]),
        speed: unit(n[2]),
        incline: unit(n[3].and(n[4]).and(n[5]).filter(|_| at_s % 16 == 0)),
        heart_rate: unit(n[6]),
        cadence: n[7],
        power: unit(n[8]),
        temperature: unit(n[9]),
        dynamics: dynamics(n),
        target_speed: unit(n[10]),
        target_power: unit(n[11]),
    })
}

prop_compose! {
    /// Faults are laid over a sound run or over nothing, so that they reach the deeper methods too.
    fn session()(
        sound in vec((1..700u32, prop_oneof![Just(0.0), 0.0..6.0, 2.0..5.0, 0.0..30.0]), 0..8),
        faults in prop_oneof![Just(vec![]), vec(point(), 0..30)],
        kind in weighted(0.9, select(&[ActivityType::Run, ActivityType::Run, ActivityType::Walk, ActivityType::Cycle])),
        indoor in select(&[None, Some(true), Some(false), Some(false)]),
        stated in prop_oneof![Just(Stated::default()), stated()],
        pauses in vec((time(), time()), 0..3),
        laps in vec((time(), weighted(0.5, select(&[Intensity::Active, Intensity::Rest])), stated()), 0..6),
        beats in vec(prop_oneof![1 => number(), 30 => 500.0..510.0], 0..60),
    ) -> Session {
        let mut session = with_heart_rate(with_altitude(run(&sound), |metres| (metres / 90.0).sin() * 9.0), |at_s| 150.0 + 30.0 * (f64::from(at_s) / 40.0).sin());
        (session.about.kind, session.about.indoor, session.stated) = (kind, indoor, stated);
        session.track.points.extend(faults);
        session.track.pauses = pauses.into_iter().map(|(from, to)| from..to).collect();
        session.track.laps = laps.into_iter().map(|(start_s, intensity, stated)| Lap { start_s, intensity, stated, ..Lap::default() }).collect();
        session.track.beats = beats.into_iter().map(|ms| Beat { at_s: 0, interval: Millis(ms) }).collect();
        session
    }
}

/// JSON has no NaN or infinity, so neither survives this.
pub fn stored(analysis: &Analysis) -> Analysis {
    let (digest, detail) = (serde_json::to_string(&analysis.digest), serde_json::to_string(&analysis.detail));
    Analysis {
        digest: serde_json::from_str(&digest.unwrap()).unwrap(),
        detail: serde_json::from_str(&detail.unwrap()).unwrap(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn any_session_gives_figures_that_can_be_stored(mut session in session()) {
        session.about.kind = session.about.kind.or_else(|| Some(guess_type(&session)));
        let analysis = analyse(&session);
        prop_assert_eq!(&stored(&analysis), &analysis);
        let Analysis { digest, detail } = analysis;
        for figures in detail.laps.iter().map(|lap| &lap.figures).chain(&detail.splits).chain([&digest.figures]) {
            prop_assert!(figures.elapsed_s >= figures.timer_s && figures.distance.is_none_or(|metres| metres.0 >= 0.0));
        }
        prop_assert!(digest.best_efforts.iter().all(|effort| effort.distance.0 / effort.elapsed_s < 9.6));
        prop_assert_ne!(digest.reps, 1);
    }

    #[test]
    fn any_session_is_cut_into_parts_that_lie_in_order_inside_it(mut session in session()) {
        let step = GuidedStep { name: None, intensity: None, end: StepEnd::Distance(Meters(100.0)), guide: Some(Guide::Speed(Band { low: Kph(9.0), high: Kph(12.0) })) };
        session.track.guided_steps = vec![step; 4];
        session.track.laps.iter_mut().zip(0..).for_each(|(lap, step)| lap.step = Some(step));
        let series = Series::of(&session);
        let intervals = Intervals::of(&session, &series);
        let reps = intervals.as_ref().map_or(&[][..], |found| &found.reps);
        let lists: [Vec<Stretch>; 4] = [
            reps.iter().map(|rep| rep.stretch.clone()).collect(),
            Splits::of(&session, &series, 5, 2.0).map(|found| found.splits).unwrap_or_default(),
            Hills::of(&session, &series, crate::parts::CLIMB).into_iter().flat_map(|found| found.climbs).map(|climb| climb.stretch).collect(),
            Execution::of(&session, &series, Thresholds::default()).into_iter().flat_map(|found| found.steps).filter_map(|step| step.stretch).collect(),
        ];
        for parts in lists {
            let marks = parts.iter().flat_map(|part| [part.seconds.start, part.seconds.end]).chain([series.len()]);
            prop_assert!(marks.is_sorted());
        }
        let stops = Stops::of(&session, &series, reps, 60);
        prop_assert!(stops.traffic.seconds + stops.recovery.seconds + stops.other.seconds <= series.elapsed_s(0..series.len()));
        let form = FormReview::of(&session, &series, intervals.as_ref());
        prop_assert!(form.ok().and_then(|form| form.output_pct()).is_none_or(f64::is_finite));
    }
}

#[test]
fn a_week_between_two_points_is_analysed() {
    let mut session = summary(600_000.0, MAX_SECONDS.into());
    let point = |at_s: u32| Point {
        at_s,
        distance: Some(Meters(at_s.into())),
        heart_rate: Some(Bpm(120.0)),
        ..Point::default()
    };
    session.track.points = vec![point(0), point(MAX_SECONDS)];
    let digest = digest(&session);
    assert_eq!((digest.flat_speed, digest.heart_rates.unwrap().total_s()), (Some(Kph(3.57)), 300));
}
