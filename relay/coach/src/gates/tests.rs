use spotter_model::activity::{ActivityType, StrengthSet};
use spotter_model::{Kg, Kph, Watts};

use super::Review;
use crate::availability::Weekday;
use crate::finding::Finding;
use crate::goal::{Goal, RaceKind};
use crate::plan::{Phase, Program, Week};
use crate::report::Raised;
use crate::session::PlanSport::{Cycle, Rest, Run, Strength, Walk};
use crate::session::{Kind, PlannedSets, Session};
use crate::testing::{Athlete, day, session, workout};
use crate::{Limit, PlanChange, RedFlag};

fn review(athlete: &Athlete, sessions: impl IntoIterator<Item = Session>) -> Review {
    athlete.seen(|now| now.review(&athlete.change(sessions)))
}

fn codes(findings: &[Finding]) -> Vec<&str> {
    findings.iter().map(|finding| finding.code.as_str()).collect()
}

#[track_caller]
fn assert_refused(athlete: &Athlete, sessions: impl IntoIterator<Item = Session>, expected: &[&str]) {
    assert_eq!(codes(&review(athlete, sessions).refusals), expected);
}

fn warns(athlete: &Athlete, sessions: impl IntoIterator<Item = Session>, code: &str) -> bool {
    let Review { warnings, grounding, .. } = review(athlete, sessions);
    codes(&warnings).contains(&code) || codes(&grounding).contains(&code)
}

#[test]
fn an_injury_bars_its_sport_by_any_name_and_leaves_the_others_and_easing_open() {
    let mut athlete = Athlete::runner();
    athlete.thresholds.speed = Some(Kph(12.0));
    let (kept, dropped) = (athlete.plans(session(2, Run, 60)), athlete.plans(session(4, Run, 60)));
    athlete.hurt("left shin", &[ActivityType::Run]);
    let stroll = Session { workout: workout("walking", r#""speed_kmh": 9"#), ..session(1, Walk, 30) };
    let refusal = review(&athlete, [stroll]).refusals.remove(0).message;
    assert!(refusal.starts_with("2026-03-12 \"Session\"") && refusal.contains("left-shin"), "{refusal}");
    assert_refused(&athlete, [session(1, Cycle, 30), session(3, Walk, 30)], &[]);

    let eased = athlete.seen(|now| now.review(&PlanChange { remove: [dropped].into(), ..PlanChange::default() }));
    assert_eq!(eased.refusals, []);
    assert!(eased.warnings[0].message.contains(kept.as_str()), "{eased:?}");
}

#[test]
fn a_red_flag_bars_today_and_added_load_this_week() {
    let mut athlete = Athlete::runner();
    let today = athlete.plans(session(0, Run, 60));
    athlete.report.red_flags.insert(Raised { flag: RedFlag::Illness, injury_id: None });
    let moved = |to: Session| {
        let change = PlanChange { put: [(today.clone(), to)].into(), ..PlanChange::default() };
        athlete.seen(|now| now.review(&change)).refusals.len()
    };
    assert_eq!([moved(session(0, Run, 20)), moved(session(2, Run, 70))], [1, 1]);
    assert_eq!([moved(session(0, Rest, 0)), moved(session(2, Run, 60))], [0, 0]);
    assert_refused(&athlete, [session(4, Cycle, 30)], &["red_flag"]);
    assert_refused(&athlete, [session(5, Cycle, 30)], &[]);
}

#[test]
fn pain_that_is_tied_to_an_injury_bars_only_its_sports() {
    let mut athlete = Athlete::runner();
    athlete.hurt("knee", &[ActivityType::Run]);
    athlete.report.red_flags.insert(Raised { flag: RedFlag::Pain, injury_id: "knee".parse().ok() });
    assert_refused(&athlete, [session(0, Cycle, 30)], &[]);
    athlete.report.red_flags.insert(Raised { flag: RedFlag::Pain, injury_id: None });
    assert_refused(&athlete, [session(0, Cycle, 30)], &["red_flag", "red_flag"]);
}

#[test]
fn a_session_needs_a_purpose_and_a_plan_needs_a_future() {
    let athlete = Athlete::runner();
    assert_refused(&athlete, [Session { purpose: " - ".into(), ..session(1, Run, 30) }], &["no_purpose"]);
    assert_refused(&athlete, [Session { purpose: String::new(), ..session(1, Rest, 0) }], &[]);
    assert_refused(&athlete, [session(-1, Run, 30)], &["in_the_past"]);
    assert!(warns(&athlete, [session(-1, Run, 30), session(0, Run, 30)], "partly_past"));
}

#[test]
fn each_exact_target_needs_its_own_baseline() {
    let mut athlete = Athlete::default();
    let with = |sport, kind, step| Session { workout: workout(kind, step), ..session(1, sport, 30) };
    let squats = PlannedSets {
        exercise: "Back Squat".into(),
        sets: 3,
        reps: Some(5),
        duration_sec: None,
        weight_kg: Some(Kg(80.0)),
    };
    let exact = [
        with(Run, "running", r#""speed_kmh": 10"#),
        with(Cycle, "cycling", r#""power_w": 150"#),
        with(Run, "running", r#""free_ride": true, "hr_bpm": 140"#),
        Session { sets: vec![squats], ..session(1, Strength, 30) },
    ];
    exact.iter().for_each(|session| assert_refused(&athlete, [session.clone()], &["no_baseline"]));
    assert_refused(
        &athlete,
        [with(Walk, "walking", r#""speed_kmh": 5"#), with(Run, "running", r#""free_ride": true"#)],
        &[],
    );
    assert!(warns(&athlete, [with(Cycle, "cycling", r#""ftp_pct": 60"#)], "no_threshold"));

    (athlete.thresholds.speed, athlete.thresholds.power) = (Some(Kph(12.0)), Some(Watts(200.0)));
    let lift = athlete.did(-3, ActivityType::Strength, 30);
    std::sync::Arc::make_mut(&mut lift.digest).figures.mean_heart_rate = Some(120.0.into());
    let (id, exercise) = (lift.id.clone(), Some("back squat".into()));
    athlete.lifted.insert(id, vec![StrengthSet { exercise, weight_kg: Some(Kg(75.0)), ..StrengthSet::default() }]);
    assert_refused(&athlete, exact, &[]);
}

#[test]
fn a_program_starts_from_the_capacity_on_record() {
    let refusals = |athlete: &Athlete, claimed_min: u32, first_min: u32, reason: Option<&str>| {
        let program = Program {
            claimed_capacity_s: Some(60 * claimed_min),
            first_long_s: Some(60 * first_min),
            easy_start_reason: reason.map(String::from),
            ..Program::new("p", ActivityType::Run, day(5), vec![Week::new(Phase::Base)])
        };
        let review = athlete.seen(|now| now.review(&PlanChange { program: Some(program), ..PlanChange::default() }));
        codes(&review.refusals).join(" ")
    };
    let runner = Athlete::runner();
    assert_eq!([45, 75].map(|claimed| refusals(&runner, claimed, 60, None)), ["", ""]);
    assert_eq!([44, 76].map(|claimed| refusals(&runner, claimed, 60, None)), ["capacity_claim"; 2]);
    assert_eq!([36, 35].map(|first| refusals(&runner, 60, first, None)), ["", "starts_too_low"]);
    assert_eq!(refusals(&runner, 60, 20, Some("after flu")), "");
    assert_eq!([30, 90].map(|claimed| refusals(&Athlete::default(), claimed, 30, None)), ["", "capacity_claim"]);
}

#[test]
fn sessions_far_from_capacity_draw_warnings() {
    let runner = Athlete::runner();
    assert_eq!([78, 79].map(|minutes| warns(&runner, [session(6, Run, minutes)], "over_capacity")), [false, true]);
    assert_eq!([36, 35].map(|minutes| warns(&runner, [session(6, Run, minutes)], "under_capacity")), [false, true]);
    assert_eq!([29, 30].map(|minutes| warns(&runner, [session(6, Cycle, minutes)], "new_sport")), [false, true]);
    assert_eq!([75, 76].map(|minutes| warns(&runner, [session(6, Run, minutes)], "long_rise")), [false, true]);
}

#[test]
fn the_shape_of_a_week_draws_warnings() {
    let mut runner = Athlete::runner();
    let of = |kind, days: &[i32]| {
        days.iter().map(|day| Session { kind: Some(kind), ..session(*day, Run, 30) }).collect::<Vec<_>>()
    };
    assert_eq!([[0, 1, 3], [0, 1, 2]].map(|days| warns(&runner, of(Kind::Tempo, &days), "hard_days")), [false, true]);
    let after_race = |day| [of(Kind::Race, &[4]), of(Kind::Easy, &[day])].concat();
    assert_eq!([6, 5].map(|day| warns(&runner, after_race(day), "no_rest_after_race")), [false, true]);
    // Monday's 50 is done, and an easy hour is planned at 61.
    let week = |minutes| [0, 2, 4].map(|day| session(day, Run, minutes));
    assert_eq!([55, 58].map(|minutes| warns(&runner, week(minutes), "weekly_rise")), [false, true]);

    assert!(codes(&review(&runner, week(30)).unchecked).contains(&"not_available"));
    runner.availability.usual = [(Weekday::Wednesday, 45)].into();
    let fits = |day, minutes| !warns(&runner, [session(day, Run, minutes)], "not_available");
    assert_eq!([fits(0, 45), fits(0, 46), fits(1, 10)], [true, false, false]);
}

#[test]
fn a_jump_in_load_is_refused_unless_it_eases_the_plan_or_was_cleared_or_cannot_be_told() {
    let mut runner = Athlete::runner();
    let week = |minutes| (0..5).map(move |day| session(day, Run, minutes));
    assert_refused(&runner, week(45), &[]);
    assert_refused(&runner, week(150), &["load_ratio_too_high"]);
    assert_refused(&runner, [session(4, Run, 140)], &[]);

    let new = review(&Athlete::default(), week(150));
    assert!(new.refusals.is_empty() && codes(&new.unchecked).contains(&"load_ratio"), "{new:?}");

    let mut cleared = Athlete::runner();
    cleared.methodology.set(Limit::LoadRatioMax, 3.0).unwrap();
    assert_refused(&cleared, week(150), &[]);

    let last = week(150).map(|session| runner.plans(session)).last().unwrap();
    let eased = PlanChange { put: [(last, session(4, Run, 140))].into(), ..PlanChange::default() };
    assert_eq!(runner.seen(|now| now.review(&eased)).refusals, []);
}

#[test]
fn a_ratio_outside_the_band_scales_the_prescription_and_no_history_gives_none() {
    let scale =
        |athlete: &Athlete| athlete.seen(|now| (now.prescription(None).scale, now.prescription(None).ratio.is_some()));
    let mut athlete = Athlete::runner();
    athlete.did(0, ActivityType::Run, 60);
    assert_eq!([scale(&Athlete::default()), scale(&athlete)], [(1.0, false), (1.0, true)]);
    athlete.did(0, ActivityType::Cycle, 300);
    assert!(scale(&athlete).0 == 0.85 && warns(&athlete, [session(1, Run, 30)], "load_ratio"));
    athlete.entries.retain(|entry| entry.date < day(-7));
    assert_eq!(scale(&athlete).0, 1.1);
}

fn sets(exercise: &str, sets: u32, duration_sec: Option<u32>) -> PlannedSets {
    PlannedSets { exercise: exercise.into(), sets, reps: None, duration_sec, weight_kg: None }
}

#[test]
fn running_in_disguise_is_refused_and_what_may_hurt_draws_a_warning() {
    let mut athlete = Athlete::runner();
    std::sync::Arc::make_mut(&mut athlete.entries[0].digest).figures.mean_heart_rate = Some(120.0.into());
    let walk = |step| Session { workout: workout("walking", step), ..session(1, Walk, 30) };
    let far = |metres, session| Session { distance_m: Some(spotter_model::Meters(metres)), ..session };
    let lift = |name| Session { sets: vec![sets(name, 3, None)], ..session(1, Strength, 30) };
    let cardio = |metres| far(metres, session(1, crate::session::PlanSport::Cardio, 50));
    let warned = |athlete: &Athlete| {
        [cardio(10_000.0), cardio(4000.0), lift("box jump"), lift("bench press")]
            .map(|it| warns(athlete, [it], "loads_injury"))
    };
    assert_eq!(warned(&athlete), [false; 4]);
    athlete.hurt("left shin", &[ActivityType::Run]);
    assert_eq!(warned(&athlete), [true, false, true, false]);
    assert_refused(&athlete, [walk(r#""hr_bpm": 160, "hr_high_bpm": 170"#)], &["restricted_sport"]);
    assert_refused(&athlete, [far(5000.0, walk(r#""free_ride": true"#))], &["restricted_sport"]);
    assert_refused(
        &athlete,
        [walk(r#""hr_bpm": 110, "hr_high_bpm": 125"#), far(3000.0, walk(r#""free_ride": true"#))],
        &[],
    );
}

#[test]
fn new_hard_work_draws_a_warning_when_ill_sleepless_or_just_after_a_race() {
    let hills = |day| [Session { kind: Some(Kind::Interval), ..session(day, Run, 30) }];
    let warned = |athlete: &Athlete, code| [0, 4, 9].map(|day| warns(athlete, hills(day), code));
    let mut athlete = Athlete::runner();
    assert_eq!(warned(&athlete, "hard_when_unready"), [false; 3]);
    athlete.night(0).sleep_s = Some(3 * 3600);
    assert_eq!(warned(&athlete, "hard_when_unready"), [true, false, false]);
    athlete.report.red_flags.insert(Raised { flag: RedFlag::Illness, injury_id: None });
    assert_eq!(warned(&athlete, "hard_when_unready"), [true, true, false]);
    athlete.did(-8, ActivityType::Run, 240).is_race = true;
    assert_eq!(warned(&athlete, "no_rest_after_race"), [true, true, false]);
}

#[test]
fn a_weekly_lift_has_no_ratio_of_its_own_and_training_today_lowers_none() {
    let mut athlete = Athlete::runner();
    (0..10).for_each(|week| _ = athlete.did(-1 - 7 * week, ActivityType::Strength, 50));
    assert!(!warns(&athlete, [session(6, Strength, 50)], "load_ratio"));
    let ratio = |athlete: &Athlete| athlete.seen(|now| now.prescription(Some(ActivityType::Run)).ratio);
    let before = ratio(&athlete);
    athlete.did(0, ActivityType::Run, 2);
    assert_eq!(ratio(&athlete), before);
}

#[test]
fn a_timed_set_counts_its_own_length() {
    let lift =
        Session { sets: vec![sets("box jump", 5, None), sets("plank", 1, Some(2400))], ..session(1, Strength, 10) };
    let seconds = |session: &Session| Athlete::default().seen(|now| now.estimate(session).seconds);
    assert_eq!([seconds(&lift), seconds(&Session { duration_s: None, ..lift })], [2400, 3180]);
}

#[test]
fn a_heart_rate_without_bounds_cannot_be_started() {
    let steps = [r#""hr_bpm": 120"#, r#""hr_bpm": 120, "min_speed_kmh": 4, "max_speed_kmh": 6"#];
    let walks = steps.map(|step| Session { workout: workout("walking", step), ..session(1, Walk, 30) });
    assert_eq!(walks.map(|walk| walk.is_startable()), [false, true]);
}

#[test]
fn a_race_is_left_out_of_the_load_ceiling_only_as_far_as_its_distance_goes() {
    let race = |sport, minutes| [Session { kind: Some(Kind::Race), ..session(3, sport, minutes) }];
    let entered = |kind| {
        let mut athlete = Athlete::runner();
        athlete.goals.add(Goal { name: "Race".into(), date: Some(day(3)), kind: Some(kind), ..Goal::default() });
        athlete
    };
    assert_refused(&Athlete::runner(), race(Run, 360), &["load_ratio_too_high"]);
    assert_refused(&entered(RaceKind::FiveK), race(Run, 360), &["load_ratio_too_high"]);
    assert_refused(&entered(RaceKind::Marathon), race(Cycle, 360), &["load_ratio_too_high"]);
    assert_refused(&entered(RaceKind::Marathon), race(Run, 360), &[]);
    assert!(warns(&entered(RaceKind::Marathon), race(Run, 360), "over_capacity"));
    assert!(!warns(&entered(RaceKind::Half), race(Run, 120), "over_capacity"));
}
