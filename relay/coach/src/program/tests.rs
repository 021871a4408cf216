mod circumstances;

use std::collections::BTreeSet;

use jiff::civil::Date;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spotter_model::activity::ActivityType::{self, Cycle, Run, Strength};
use spotter_model::workout::{Intensity, StepEnd, Thresholds, Workout, WorkoutDocument};
use spotter_model::{Kph, Meters, Watts};
use spotter_science::calendar::{monday_of, shift};

use super::*;
use crate::availability::Weekday;
use crate::gates::{Finding, Review};
use crate::goal::{Goal, RaceKind};
use crate::session::{Kind, PlanSport, Session};
use crate::testing::{Athlete, day};
use crate::{PlanChange, Situation, wording};

fn race(kind: RaceKind, weeks: usize, days: usize) -> Request {
    let distance_m = match kind {
        RaceKind::Fondo => Some(Meters(140_000.0)),
        RaceKind::Trail | RaceKind::TimeTrial | RaceKind::Other => Some(Meters(40_000.0)),
        _ => None,
    };
    let race = Goal { name: "The race".into(), kind: Some(kind), distance_m, ..Goal::default() };
    Request { race: Some(race), sport: Some(Run), weeks: Some(weeks), days: Some(days), ..Request::default() }
}

/// For ten weeks: `days` a week of `minutes`, the last of them half as long again.
fn trains(athlete: &mut Athlete, sport: ActivityType, days: usize, minutes: u32) {
    for back in -70..0 {
        let rank = [4, 1, 6, 3, 0, 2].iter().take(days).position(|it| *it == i32::rem_euclid(back, 7));
        rank.into_iter()
            .for_each(|rank| _ = athlete.did(back, sport, if rank == 0 { minutes * 3 / 2 } else { minutes }));
    }
}

fn lifting_runner() -> Athlete {
    let mut athlete = Athlete { thresholds: Thresholds { speed: Some(Kph(12.5)), power: None }, ..Athlete::default() };
    trains(&mut athlete, Run, 4, 50);
    (-70..0)
        .filter(|back: &i32| [5, 0].contains(&back.rem_euclid(7)))
        .for_each(|back| _ = athlete.did(back, Strength, 40));
    athlete
}

fn drafted(athlete: &Athlete, request: &Request) -> (PlanChange, Review) {
    athlete.seen(|now| {
        let change = now.draft_program(request).unwrap();
        let review = now.review(&change);
        (change, review)
    })
}

fn codes(findings: &[Finding]) -> BTreeSet<&str> {
    findings.iter().map(|finding| finding.code.as_str()).collect()
}

fn by_week(change: &PlanChange) -> Vec<(&Week, Vec<&Session>)> {
    let program = change.program.as_ref().unwrap();
    let mut weeks: Vec<_> = program.weeks.iter().map(|week| (week, vec![])).collect();
    change.put.values().for_each(|session| weeks[program.week_of(session.date).unwrap().0 - 1].1.push(session));
    weeks.iter_mut().for_each(|(_, sessions)| sessions.sort_by_key(|session| session.date));
    weeks
}

fn minutes(now: &Situation, sessions: &[&Session]) -> Vec<u32> {
    let training = sessions.iter().filter(|it| it.sport != PlanSport::Strength && it.kind != Some(Kind::Race));
    training.map(|session| now.estimate(session).seconds / 60).collect()
}

/// Shown by `--nocapture`, or when the test fails.
fn print(athlete: &Athlete, change: &PlanChange, review: &Review) {
    athlete.seen(|now| {
        for (week, sessions) in by_week(change) {
            let line = |it: &&Session| {
                let work = wording::content(it).filter(|_| it.kind.is_some_and(Kind::is_hard));
                let work = work.and_then(|all| Some(all.split("; ").nth(2)?.split(" at").next()?.to_owned()));
                format!(
                    "{} {} {} {}",
                    Weekday::of(it.date),
                    it.name,
                    now.estimate(it).seconds / 60,
                    work.unwrap_or_default()
                )
            };
            let (total, lines) =
                (minutes(now, &sessions).iter().sum::<u32>(), sessions.iter().map(line).collect::<Vec<_>>());
            println!("{}{} {total}: {}", week.phase, if week.is_recovery { "*" } else { "" }, lines.join("| "));
        }
    });
    println!("{:?} {:?}", review.refusals, review.warnings);
}

#[test]
fn a_marathon_on_four_days_starts_from_capacity_keeps_the_lifting_and_tapers() {
    let athlete = lifting_runner();
    let (change, review) = drafted(&athlete, &race(RaceKind::Marathon, 18, 4));
    print(&athlete, &change, &review);
    assert_eq!((codes(&review.refusals), codes(&review.warnings)), Default::default());
    let (program, weeks) = (change.program.as_ref().unwrap(), by_week(&change));
    assert_eq!((program.claimed_capacity_s, program.first_long_s), (Some(75 * 60), Some(75 * 60)));
    let lengths: Vec<Vec<u32>> = athlete.seen(|now| weeks.iter().map(|(_, it)| minutes(now, it)).collect());
    assert!((160..=180).contains(lengths.iter().flatten().max().unwrap()));
    let totals: Vec<u32> = lengths.iter().map(|week| week.iter().sum()).collect();
    assert!(totals[14..].is_sorted_by(|one, next| one > next) && totals[17] < totals[14] / 2, "{totals:?}");
    for (week, sessions) in &weeks[1..17] {
        let lifts = sessions.iter().filter(|it| it.sport == PlanSport::Strength).count();
        assert_eq!((sessions.len(), lifts), (6, 2));
        assert!(week.phase != Phase::Taper || sessions.iter().any(|it| it.kind == Some(Kind::Tempo)));
    }
}

#[test]
fn a_beginner_runs_and_walks_by_feel_and_is_told_that_a_marathon_is_too_soon() {
    let athlete = Athlete::default();
    let (change, review) = drafted(&athlete, &race(RaceKind::FiveK, 12, 3));
    print(&athlete, &change, &review);
    assert_eq!(codes(&review.warnings), ["starts_monday", "targets"].into());
    let weeks = by_week(&change);
    assert!(weeks[0].1.len() == 3 && weeks[0].1.iter().all(|it| it.name == "Run and walk"));
    assert!(weeks[10].1.iter().all(|it| it.name != "Run and walk" && !it.kind.unwrap().is_hard()));
    assert!(codes(&drafted(&athlete, &race(RaceKind::Marathon, 12, 4)).1.warnings).contains("not_enough_time"));
}

#[test]
fn a_fondo_keeps_within_the_time_available_and_says_when_that_is_too_little() {
    let mut athlete =
        Athlete { thresholds: Thresholds { speed: None, power: Some(Watts(240.0)) }, ..Athlete::default() };
    trains(&mut athlete, Cycle, 4, 80);
    athlete.availability.usual = Weekday::ALL.iter().copied().zip([0, 75, 60, 90, 0, 300, 120]).collect();
    let (change, review) = drafted(&athlete, &race(RaceKind::Fondo, 16, 4));
    print(&athlete, &change, &review);
    assert_eq!((codes(&review.refusals), codes(&review.warnings)), Default::default());
    athlete.availability.usual.insert(Weekday::Saturday, 150);
    assert_eq!(codes(&drafted(&athlete, &race(RaceKind::Fondo, 16, 4)).1.warnings), ["not_enough_time"].into());
}

#[test]
fn claims_and_injuries_are_left_to_the_gates() {
    let mut athlete = lifting_runner();
    let refused = |athlete: &Athlete, request| drafted(athlete, &request).1.refusals.first().map(|it| it.code.clone());
    let asked = || race(RaceKind::Half, 12, 4);
    assert_eq!(refused(&athlete, Request { claimed_capacity_s: Some(9000), ..asked() }).unwrap(), "capacity_claim");
    let low = Request { first_long_s: Some(1800), ..asked() };
    assert_eq!(refused(&athlete, low.clone()).unwrap(), "starts_too_low");
    assert_eq!(refused(&athlete, Request { easy_start_reason: Some("after flu".into()), ..low }), None);
    athlete.hurt("shin", &[Run]);
    assert_eq!(refused(&athlete, asked()).unwrap(), "restricted_sport");
}

#[test]
fn a_change_of_phase_drafts_the_rest_again_and_ending_takes_it_away() {
    let mut athlete = lifting_runner();
    assert_eq!(athlete.seen(|now| now.change_phase(Phase::Build)), Err(Undraftable::NoProgram));
    athlete.plan = athlete.plan.with(&drafted(&athlete, &race(RaceKind::Half, 12, 4)).0);
    athlete.plan = athlete.plan.with(&athlete.seen(|now| now.change_phase(Phase::Build)).unwrap());
    let weeks = &athlete.plan.program.as_ref().unwrap().weeks;
    assert_eq!((weeks.len(), weeks[0].phase, weeks[11].phase), (12, Phase::Build, Phase::Taper));
    assert!(athlete.plan.within(&(day(0)..=day(11))).iter().any(|(_, it)| it.kind == Some(Kind::Tempo)));
    let ended = athlete.plan.with(&athlete.seen(|now| now.end_program()).unwrap());
    assert_eq!((ended.program, ended.sessions.len()), (None, 0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_draft_passes_its_own_gates_and_has_the_rhythm_of_sound_training(
        kind in proptest::option::weighted(0.9, proptest::sample::select(RaceKind::ALL)),
        (weeks, days, long_day, race_day) in (1..=52usize, 3..=7usize, 0..7usize, 0..7i32),
        (usual_days, usual_min, lifts) in (proptest::sample::select(&[0, 2, 3, 4, 5, 6][..]), 30..90u32, 0..3usize),
        (speed, free, today) in (proptest::option::of(8.0..18.0), proptest::option::of(proptest::array::uniform7(0..4u32)), 0..7i32),
    ) {
        let mut request = kind.map_or(Request { weeks: Some(weeks), days: Some(days), ..Request::default() }, |kind| race(kind, weeks, days));
        request.long_day = Some(Weekday::ALL[long_day]);
        if let Some(race) = request.race.as_mut().filter(|_| weeks < 52) {
            (race.date, request.weeks) = (Some(shift(monday_of(day(today)), 7 * weeks as i32 + race_day)), None);
        }
        let thresholds = Thresholds { speed: speed.map(Kph), power: speed.map(|speed| Watts(20.0 * speed)) };
        let mut athlete = Athlete { thresholds, ..Athlete::default() };
        match request.race.as_ref().map(Goal::legs).as_deref() {
            Some(legs @ [_, _, _]) => legs.iter().for_each(|leg| trains(&mut athlete, leg.0, usual_days.min(2), usual_min)),
            legs => trains(&mut athlete, legs.and_then(<[_]>::first).map_or(Run, |leg| leg.0), usual_days, usual_min),
        }
        trains(&mut athlete, Strength, lifts.min(usual_days), 30);
        athlete.entries.iter_mut().for_each(|entry| entry.date = shift(entry.date, today));
        athlete.days_later = today;
        let free = free.map(|free| Weekday::ALL.iter().copied().zip(free.map(|it| [0, 45, 90, 240][it as usize])));
        athlete.availability.usual = free.into_iter().flatten().collect();
        athlete.availability.usual.entry(Weekday::ALL[long_day]).and_modify(|free| *free = 180);
        let race_date = request.race.as_ref().and_then(|race| race.date);
        athlete.availability.exceptions.extend(race_date.map(|date| (date, 600)));

        let (change, review) = drafted(&athlete, &request);
        let unwanted = ["weekly_rise", "long_rise", "hard_days", "no_rest_after_race", "not_available"];
        let is_sound = review.refusals.is_empty() && codes(&review.warnings).is_disjoint(&unwanted.into());
        if !is_sound {
            print(&athlete, &change, &review);
        }
        prop_assert!(is_sound);
        athlete.seen(|now| check_rhythm(now, &change, days));
        let raced = change.put.values().filter(|it| it.kind == Some(Kind::Race)).map(|it| it.date).max();
        prop_assert!(raced.is_some() == kind.is_some() && race_date.is_none_or(|date| raced == Some(date)));
    }
}

fn check_rhythm(now: &Situation, change: &PlanChange, days: usize) {
    let is_key = |it: &&Session| now.estimate(it).is_hard || it.kind == Some(Kind::Long);
    let key_days: BTreeSet<Date> = change.put.values().filter(is_key).map(|it| it.date).collect();
    // A triathlete's long ride and long run may share a weekend.
    let long_on = |date: Date| change.put.values().find(|it| it.date == date && it.kind == Some(Kind::Long));
    let is_weekend = |date: Date| long_on(date).zip(long_on(shift(date, 1))).is_some_and(|(a, b)| a.sport != b.sport);
    assert_eq!(key_days.iter().find(|date| key_days.contains(&shift(**date, 1)) && !is_weekend(**date)), None);
    let mut loading = 0;
    for (week, sessions) in by_week(change) {
        loading = if week.is_recovery || week.phase == Phase::Taper { 0 } else { loading + 1 };
        let training = || sessions.iter().filter(|it| it.kind != Some(Kind::Race) && it.sport != PlanSport::Strength);
        assert!(loading <= 3 && training().filter(|it| now.estimate(it).is_hard).count() <= 2);
        assert!(training().map(|it| it.date).collect::<BTreeSet<_>>().len() <= days);
        let steps =
            training().filter(|it| it.name != "Run and walk").flat_map(|it| &it.workout).flat_map(Workout::steps);
        let work = steps.filter(|step| step.intensity == Some(Intensity::Active));
        let work_s: u32 = work.map(|step| if let StepEnd::Seconds(seconds) = step.end { seconds } else { 0 }).sum();
        let is_whole =
            week.phase != Phase::Taper && sessions.first().is_some_and(|it| it.date > *now.this_week().end());
        assert!(!is_whole || work_s <= 60 * minutes(now, &sessions).iter().sum::<u32>() / 5, "{sessions:?}");
        for session in training() {
            assert!(
                session.date >= now.today()
                    && (session.sport != PlanSport::Run || now.estimate(session).seconds <= 4 * 3600)
            );
            assert_eq!(session.sports(now.gait()), session.sport.activity().into_iter().collect());
            let read_back = session.workout.clone().map(|it| Workout::try_from(WorkoutDocument::from(it)).unwrap());
            assert!(read_back == session.workout && read_back.is_some() == (session.sport != PlanSport::Swim));
        }
    }
}
