//! Where reps, stops and climbs are found, and what is made of them.

use spotter_model::activity::Session;
use spotter_science::Series;
use spotter_science::climbs::{ClimbRule, Hills};
use spotter_science::intervals::Intervals;
use spotter_science::numbers::interpolate;
use spotter_science::splits::Splits;
use spotter_science::stops::{Stops, Tally};
use spotter_science::stretch::Trend;

use crate::sessions::*;

pub const CLIMB: ClimbRule = ClimbRule {
    grade: 0.02,
    length: spotter_model::Meters(200.0),
    rising_grade: 0.01,
    forgiven: spotter_model::Meters(150.0),
};

fn over(profile: &'static [(f64, f64)], stretches: &[(u32, f64)]) -> Session {
    with_altitude(run(stretches), |metres| interpolate(profile.iter().copied(), metres).unwrap())
}

fn hills(session: &Session) -> Hills {
    Hills::of(session, &Series::of(session), CLIMB).unwrap()
}

#[test]
fn reps_without_laps_begin_and_end_on_the_second() {
    let session = run(&[vec![(600, 3.0)], [(90, 4.5), (70, 0.0)].repeat(5), vec![(600, 3.0)]].concat());
    let reps = Intervals::of(&session, &Series::of(&session)).unwrap().reps;
    let found: Vec<_> = reps.into_iter().map(|rep| rep.stretch.seconds).collect();
    assert_eq!(found, (0..5).map(|rep| 600 + 160 * rep..690 + 160 * rep).collect::<Vec<_>>());
}

#[test]
fn a_lull_does_not_cut_a_long_rep_in_two() {
    let rep = [(80, 4.6), (20, 3.7), (80, 4.6), (180, 3.0)];
    assert_eq!(digest(&run(&[vec![(600, 3.2)], rep.repeat(4), vec![(600, 3.2)]].concat())).reps, 4);
}

#[test]
fn a_ladder_that_slows_as_it_lengthens_has_not_faded() {
    let rung = |seconds, mps| [(seconds, mps), (90, 2.2)].repeat(2);
    let session = run(&[vec![(900, 3.0)], rung(60, 5.2), rung(120, 4.8), rung(240, 4.4), vec![(900, 3.0)]].concat());
    let intervals = Intervals::of(&session, &Series::of(&session)).unwrap();
    assert_eq!((intervals.trend(), intervals.sets), (Some(Trend::Held), vec![vec![0, 1], vec![2, 3], vec![4, 5]]));
}

#[test]
fn a_stop_is_a_recovery_only_after_a_rep() {
    let warm_up = vec![(300, 3.0), (40, 0.0), (300, 3.0), (200, 0.0), (300, 3.0)];
    let session = run(&[warm_up, [(120, 4.5), (40, 0.0)].repeat(4), vec![(300, 3.0), (20, 0.0), (300, 3.0)]].concat());
    let series = Series::of(&session);
    let stops = Stops::of(&session, &series, &Intervals::of(&session, &series).unwrap().reps, 60);
    let tally = |count, seconds| Tally { count, seconds };
    assert_eq!(stops, Stops { traffic: tally(2, 60), recovery: tally(4, 160), other: tally(1, 200) });
}

#[test]
fn a_climb_needs_two_percent_for_200_m_and_forgives_a_short_shelf() {
    let count = |profile| hills(&over(profile, &[(1000, 3.0)])).climbs.len();
    assert_eq!(count(&[(500.0, 0.0), (2500.0, 34.0)]), 0, "1.7 %");
    assert_eq!(count(&[(500.0, 0.0), (900.0, 10.0)]), 1, "2.5 %");
    assert_eq!(count(&[(500.0, 0.0), (600.0, 6.0)]), 0, "100 m");
    assert_eq!(count(&[(500.0, 0.0), (900.0, 20.0), (1020.0, 20.0), (1420.0, 40.0)]), 1, "a shelf of 120 m");
    assert_eq!(count(&[(500.0, 0.0), (900.0, 20.0), (1200.0, 20.0), (1600.0, 40.0)]), 2, "a shelf of 300 m");
    let drag = hills(&over(&[(500.0, 0.0), (800.0, 12.0), (2800.0, 36.0)], &[(1200, 3.0)]));
    near(drag.climbs[0].climbing.length, 2300.0, 60.0);
    near(drag.climbs[0].climbing.gain, 36.0, 1.0);
}

#[test]
fn a_slower_half_that_is_uphill_is_even() {
    // Minetti: 5 % costs 1.3 times the flat.
    let session = over(&[(3000.0, 0.0), (6000.0, 150.0)], &[(1000, 3.0), (1300, 3.0 / 1.3)]);
    let splits = Splits::of(&session, &Series::of(&session), 24, 2.0).unwrap();
    assert_eq!((splits.trend, splits.splits.len()), (Some(Trend::Held), 6));
    near(splits.clock_pct.unwrap(), -23.1, 0.2);
}
