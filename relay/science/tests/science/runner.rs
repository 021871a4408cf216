//! Ability, predictions, bests and reports.

use std::sync::Arc;

use spotter_model::activity::ActivityType::Run;
use spotter_model::activity::Weather;
use spotter_model::wellness::Wellness;
use spotter_model::{Celsius, Kph, Meters};
use spotter_science::calendar::{ALL_DAYS, each_day};
use spotter_science::race::{HALF, MARATHON};
use spotter_science::training::{AbilityBasis, Concern, Entry, Record, Theme, Verdict, WorkoutType};
use spotter_science::{Sex, WellnessLog};

use crate::history::*;
use crate::sessions::{near, ride, run, with_altitude, with_heart_rate};

const FIVE_K: Meters = Meters(5000.0);
const TEN_K: Meters = Meters(10_000.0);

#[test]
fn a_race_sets_the_ability_and_fades_after_four_weeks() {
    let training = training([race(84, TEN_K, 2480.0), row(0, 5.0, 1800.0, None)], |_| {});
    let (fresh, faded) = (training.ability(ago(84)).unwrap(), training.ability(ago(0)).unwrap());
    near(fresh.vdot().0, 50.0, 0.05);
    near(fresh.vdot().0 - faded.vdot().0, 0.8, 1e-6);
    let (half, marathon) = (fresh.predict(HALF), fresh.predict(MARATHON));
    near(half.seconds, 5491.0, 5.0);
    near(half.high_s / half.seconds, 1.03, 1e-9);
    near(marathon.high_s / marathon.seconds, 1.07, 1e-9);
    assert!(fresh.basis == AbilityBasis::Race && marathon.confidence < half.confidence);
}

#[test]
fn a_marathon_just_run_is_the_prediction_for_the_next() {
    let training = training([race(1, MARATHON, 11_440.0)], |_| {});
    near(training.ability(ago(0)).unwrap().predict(MARATHON).seconds, 11_440.0, 10.0);
}

#[test]
fn heart_rate_lifts_an_ability_that_easy_runs_understate() {
    let ability = training(easy_runs(30, 0), known).ability(ago(0)).unwrap();
    near(ability.effective.unwrap().0, 47.15, 0.05);
    near(ability.vdot().0, 0.6 * ability.best_effort.unwrap().0 + 0.4 * 47.15, 0.05);
    assert!(training(easy_runs(30, 0), |_| {}).ability(ago(0)).unwrap().confidence < ability.confidence);
}

#[test]
fn heat_is_allowed_for_in_ability_but_not_in_bests() {
    let weather = Some(Weather { temperature_c: Celsius(30.0), humidity_pct: Some(70.0) });
    let training = training([Entry { weather, ..race(0, TEN_K, 3160.0) }], |_| {});
    near(training.ability(ago(0)).unwrap().predict(TEN_K).seconds, 3160.0 * (-0.053f64).exp(), 2.0);
    assert_eq!(training.best(Record::Fastest(TEN_K), &ALL_DAYS).unwrap().value, 3160.0);
}

#[test]
fn steep_hills_inflate_neither_ability_nor_load() {
    let hills = with_altitude(run(&[(3000, 10.0 / 3.0)]), |metres| {
        (0.2 * (metres % 1000.0 - 700.0)).max(0.0).min(1000.0 - metres % 1000.0)
    });
    let training =
        training([entry(0, &hills)], |inputs| _ = inputs.thresholds.speed_kmh.insert(ago(9), given(Kph(15.0))));
    near(training.ability(ago(0)).unwrap().predict(TEN_K).seconds, 3000.0 * 0.97, 2.0);
    let flat_speed = training.inputs.entries[0].digest.flat_speed.unwrap();
    near(assess(&training, 0).load.unwrap().intensity.unwrap(), flat_speed.0 / 15.0, 1e-9);
}

#[test]
fn an_old_history_keeps_its_date_and_loses_confidence() {
    let training = training(easy_runs(1060, 1000), known);
    let (then, now) = (training.ability(ago(1000)).unwrap(), training.ability(ago(0)).unwrap());
    assert_eq!((now.as_of, now.vdot(), now.is_stale(), then.is_stale()), (ago(1000), then.vdot(), true, false));
    near(now.confidence, then.confidence / 4.0, 1e-9);
    assert_eq!(training.ability_change(ago(0), 28, |ability| Some(ability.vdot().0)), None);
    assert!(training.abilities(ago(0)).unwrap().economy.is_some());
    near(training.loads(None).fitness(ago(0)).unwrap().ctl, 0.0, 1e-6);
}

#[test]
fn the_athletes_word_counts_for_load_and_totals_only() {
    let training = training([Entry { self_reported: true, ..race(0, MARATHON, 9000.0) }], known);
    let totals = training.totals(&ALL_DAYS, Some(Run));
    assert_eq!((totals.marathons, totals.half_marathons, totals.load), (1, 0, 125.0));
    assert_eq!((training.ability(ago(0)), assess(&training, 0).best_efforts), (None, vec![]));
    assert!(
        [Record::Fastest(MARATHON), Record::LongestRun]
            .iter()
            .all(|record| training.best(*record, &ALL_DAYS).is_none())
    );
}

#[test]
fn a_best_is_ranked_in_all_history_and_celebrated_only_after_ten_runs() {
    let runs = (0..12).map(|n| row(40 - 2 * n, 5.0, 1500.0 - 10.0 * f64::from(n), None));
    let training = training(runs.chain([row(1, 5.0, 1390.0, None)]), |_| {});
    let times = |days| training.bests(Record::Fastest(FIVE_K), &days).iter().map(|mark| mark.value).collect::<Vec<_>>();
    assert_eq!(times(ALL_DAYS), [1390.0, 1390.0, 1400.0, 1410.0, 1420.0]);
    assert_eq!(times(ago(40)..=ago(38)), [1490.0, 1500.0]);
    let standing = |days| {
        let assessed = assess(&training, days);
        (assessed.best_efforts[0].rank, assessed.best_efforts[0].was_best, assessed.achievements.len())
    };
    assert_eq!([38, 18, 1].map(standing), [(None, true, 0), (Some(1), true, 1), (Some(2), false, 0)]);
    assert_eq!(assess(&training, 18).achievements[0].description, "23:10; the best before was 23:20.");
}

#[test]
fn counts_distances_and_streaks_have_landmarks() {
    let training = training((0..50).map(|days| row(days, 10.0, 3300.0, None)), |_| {});
    let names = (0..50).rev().flat_map(|days| assess(&training, days).achievements).map(|achievement| achievement.name);
    assert_eq!(
        names.collect::<Vec<_>>(),
        ["7-day streak", "14-day streak", "30-day streak", "50 runs", "500 km of runs"]
    );
}

#[test]
fn critical_power_comes_from_the_bests_of_different_rides() {
    // Every effort lies on work = 250 t + 18,000.
    let rides = [120, 180, 300, 480, 720, 1200]
        .map(|seconds| entry(seconds as i32 / 60, &ride(&[(seconds, 250.0 + 18_000.0 / f64::from(seconds))])));
    let training = training(rides, |_| {});
    let fit = training.critical_power(ago(0)).unwrap();
    near(fit.power, 250.0, 0.5);
    near(fit.reserve_j, 18_000.0, 200.0);
    assert_eq!(training.critical_power(ago(-100)), None);
}

#[test]
fn races_are_judged_against_the_prediction_before_each() {
    let mut collapse = race(5, HALF, 5491.0 * 1.10);
    Arc::make_mut(&mut collapse.digest).late_fade_pct = Some(20.0);
    let for_fun = Entry { is_race: true, ..row(3, 10.0, 3600.0, Some(130.0)) };
    let training = training([race(20, TEN_K, 2480.0), race(12, HALF, 5491.0 * 1.02), collapse, for_fun], known);
    let stats = training.abilities(ago(0)).unwrap().races.unwrap();
    assert_eq!((stats.races, stats.blowups, stats.usual_distance), (2, 1, HALF));
    near(stats.mean_pct, 6.0, 0.1);
    near(stats.sd_pct.unwrap(), 5.66, 0.05);
    near(stats.mean_s, 330.0, 6.0);
    near(stats.mean_loss_vdot, 3.2, 0.2);
}

#[test]
fn the_five_axes_differ_by_age_only_when_it_is_known() {
    let long = with_heart_rate(run(&[(6000, 3.0)]), |second| if second < 3300 { 140.0 } else { 147.0 });
    let entries = || easy_runs(111, 1).into_iter().chain([entry(0, &long)]);
    let unknown = training(entries(), known).abilities(ago(0)).unwrap();
    assert!([unknown.aerobic, unknown.cruise].iter().flatten().all(|axis| axis.score == axis.score_overall));
    near(unknown.endurance.unwrap().score, 67.0 * (298.0 / 8.0) / 70.0 + 33.0 * 18.0 / 30.0, 0.1);
    near(unknown.resilience.unwrap().score, 100.0 - 8.0 * 2.76, 0.5);
    near(unknown.economy.unwrap().score, 50.0, 2.0);
    let older = training(entries(), |inputs| {
        known(inputs);
        (inputs.person.sex, inputs.person.born) = (Some(Sex::Female), Some(ago(55 * 366)));
    });
    let older = older.abilities(ago(0)).unwrap();
    assert_eq!(older.age_group.as_deref(), Some("F50-59"));
    assert!([older.aerobic, older.cruise].iter().all(|axis| axis.unwrap().score > axis.unwrap().score_overall));
}

#[test]
fn an_easy_run_scores_higher_for_a_lower_heart_rate() {
    let score = |rate: f64| {
        let today = entry(0, &with_heart_rate(run(&[(3300, 10_000.0 / 3300.0)]), |_| rate));
        let assessed = assess(&training(easy_runs(20, 2).into_iter().chain([today]), known), 0);
        assert_eq!(assessed.workout_type, Some(WorkoutType::Easy));
        assessed.run_score.unwrap()
    };
    let usual = score(150.0);
    near(usual.performance.unwrap(), 75.0, 0.5);
    assert_eq!((usual.intent, usual.cost, usual.context), (Some(60.0), Some(100.0), None));
    near(usual.score, (0.4 * 60.0 + 0.3 * 75.0 + 0.2 * 100.0) / 0.9, 0.2);
    assert_eq!(score(138.0).score.round(), 100.0);
    assert_eq!(assess(&training([row(0, 5.0, 1500.0, None)], |_| {}), 0).run_score, None);
}

#[test]
fn a_week_is_judged_by_its_load_and_by_sleep() {
    // Today is a Friday, so last week ran from 11 to 5 days ago.
    let steady = training(easy_runs(80, 0), known).week_report(ago(8)).unwrap();
    assert_eq!((steady.verdict(), steady.period.days.clone()), (Verdict::OnTrack, ago(11)..=ago(5)));
    assert!(steady.narrative(vec![]).starts_with("This week you recorded 3 runs (30.0 km, 2 h 45 min) on 3 days"));

    let camp = (5..=11).map(|days| row(days, 20.0, 6600.0, Some(150.0)));
    let spike = training(easy_runs(80, 12).into_iter().chain(camp), known).week_report(ago(8)).unwrap();
    assert_eq!((spike.verdict(), &spike.themes[..]), (Verdict::Warning, &[Theme::Long, Theme::Build][..]));
    assert_eq!(spike.concerns, [Concern::LoadSpike, Concern::Overreaching, Concern::VolumeSpike, Concern::Monotony]);
    assert_eq!(spike.period.bests[0].record, Record::LongestRun);

    let night = [("watch".to_string(), Wellness { sleep_s: Some(5 * 3600), ..Wellness::default() })];
    let log = WellnessLog {
        days: each_day(&(ago(9)..=ago(0))).map(|date| (date, night.clone().into())).collect(),
        primary_source: None,
    };
    let sleepless = training([], |inputs| inputs.wellness = Arc::new(log));
    let week = sleepless.week_report(ago(8)).unwrap();
    assert_eq!(
        (week.wellness.unwrap().days_with_data, week.verdict(), week.themes),
        (5, Verdict::Attention, vec![Theme::Rest])
    );
    assert_eq!((sleepless.week_report(ago(20)), sleepless.week_report(ago(-7))), (None, None));
}

#[test]
fn the_weeks_of_a_month_add_up_to_it() {
    let training = training(easy_runs(120, 0), known);
    let november = training.month_report(ago(40)).unwrap();
    assert_eq!((november.weeks.len(), november.period.runs.activities), (6, 15));
    assert_eq!(november.weeks.iter().map(|(_, runs, _)| runs.distance.0).sum::<f64>(), 150_000.0);
    assert!(training.month_report(ago(0)).unwrap().narrative().starts_with("So far this month"));
}
