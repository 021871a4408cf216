use std::sync::Arc;

use spotter_model::activity::ActivityType::{Cycle, Run, Strength};
use spotter_model::{Bpm, Meters};
use spotter_science::training::{Concern, IntentBasis};

use super::*;
use crate::session::{Kind, PlanSport, Session};
use crate::testing::{Athlete, TODAY, day, session};

const MONDAY: i32 = -9;

fn last_week() -> Days {
    day(MONDAY)..=day(MONDAY + 6)
}

#[test]
fn the_athletes_word_is_counted_apart_and_a_probable_match_is_neither_done_nor_missed() {
    let mut athlete = Athlete::default();
    let ids = [0, 1, 2, 3].map(|nth| athlete.plans(session(MONDAY + nth, PlanSport::Run, 30)));
    athlete.plans(session(MONDAY + 4, PlanSport::Rest, 0));
    athlete.runs(&ids[0], MONDAY, 30);
    athlete.did(MONDAY + 1, Run, 20).self_reported = true;
    athlete.did(MONDAY + 2, Run, 40);
    athlete.did(MONDAY + 5, Cycle, 60);
    let (all, runs) =
        athlete.seen(|now| (now.compliance(&last_week()).all, now.compliance(&last_week()).by_sport[&Run]));
    assert_eq!([all.planned.count, all.completed, all.on_their_word, all.probable, all.missed], [4, 1, 1, 1, 1]);
    assert_eq!(
        [runs.planned, runs.measured, runs.self_reported, all.measured].map(|it| it.seconds / 60),
        [120, 70, 20, 130]
    );
    assert_eq!((all.adherence(), runs.measured.distance), (Some(2.0 / 3.0), None));
}

#[test]
fn a_target_is_met_from_nine_tenths_of_its_time() {
    for (from_today, minutes, is_word, expected) in [
        (-1, 89, false, Target::Short),
        (-1, 90, false, Target::Met),
        (-1, 131, false, Target::Exceeded),
        (-1, 90, true, Target::MetSelfReported),
        (-1, 0, true, Target::MetSelfReported),
        (1, 50, false, Target::InProgress),
    ] {
        let mut athlete = Athlete::default();
        athlete.plans(session(from_today, PlanSport::Strength, 100));
        athlete.did(-1, Strength, minutes).self_reported = is_word;
        let target = athlete.seen(|now| now.target(&now.compliance(&now.this_week()).by_sport[&Strength]));
        assert_eq!(target, Some(expected), "{minutes} min");
    }
}

#[test]
fn finishing_the_plan_is_not_evidence_but_a_new_best_is() {
    let mut athlete = Athlete::default();
    let id = athlete.plans(session(MONDAY, PlanSport::Run, 60));
    athlete.runs(&id, MONDAY, 60);
    let review = |athlete: &Athlete| athlete.seen(|now| now.weekly_review(&last_week()));
    let finished = review(&athlete);
    assert!(finished.done.starts_with("Of 1 planned session: 1 completed."), "{finished:?}");
    assert!(finished.evidence.is_empty() && finished.progress.starts_with("There is no evidence"));
    athlete.did(-30, Run, 40);
    for (entry, metres) in athlete.entries.iter_mut().zip([10_000.0, 7000.0]) {
        Arc::make_mut(&mut entry.digest).figures.distance = Some(Meters(metres));
    }
    assert!(review(&athlete).evidence[0].starts_with("A new best on 2026-03-02"), "{:?}", review(&athlete));
}

#[test]
fn the_next_step_is_the_most_pressing() {
    let mut athlete = Athlete::default();
    let step = |athlete: &Athlete| athlete.seen(|now| now.weekly_review(&now.this_week()).next_step);
    assert!(step(&athlete).starts_with("Plan the coming week"));
    athlete.plans(session(1, PlanSport::Run, 30));
    assert!(step(&athlete).starts_with("Carry on"));
    athlete.plans(session(-1, PlanSport::Run, 30));
    assert!(step(&athlete).starts_with("Ask about"));
    athlete.hurt("shin", &[Run]);
    assert!(step(&athlete).starts_with("Rework"));
}

#[test]
fn a_week_with_only_a_plan_has_a_report_that_minds_misses_but_not_today() {
    let mut athlete = Athlete::default();
    let report = |athlete: &Athlete| athlete.seen(|now| now.week_report(TODAY));
    assert_eq!(report(&athlete), None);
    athlete.plans(session(0, PlanSport::Run, 30));
    assert_eq!(report(&athlete).unwrap().concerns, []);
    athlete.plans(session(-1, PlanSport::Run, 30));
    let behind = report(&athlete).unwrap();
    assert_eq!(behind.concerns, [Concern::BehindPlan]);
    assert!(behind.narrative(vec![]).contains("Of 2 planned sessions: 0 completed, 1 missed, 1 still to come."));
}

#[test]
fn a_run_is_scored_against_its_session_once_that_is_certain_and_recorded_targets_come_first() {
    let mut athlete = Athlete::default();
    let id = athlete.plans(Session { kind: Some(Kind::Easy), ..session(-1, PlanSport::Run, 40) });
    let digest = Arc::make_mut(&mut athlete.did(-1, Run, 40).digest);
    (digest.figures.mean_heart_rate, digest.decoupling_pct) = (Some(Bpm(115.0)), Some(3.0));
    let intent = |athlete: &Athlete| {
        let score = athlete.seen(|now| now.assess(&athlete.entries[0].id)).unwrap().run_score?;
        score.intent.zip(score.intent_basis)
    };
    assert_eq!(intent(&athlete), Some((100.0, IntentBasis::Inferred)));
    athlete.says(&id, 0, true).unwrap();
    assert_eq!(intent(&athlete), Some((100.0, IntentBasis::Plan)));
    Arc::make_mut(athlete.plan.sessions.get_mut(&id).unwrap()).kind = Some(Kind::Tempo);
    assert_eq!(intent(&athlete), Some((0.0, IntentBasis::Plan)));
    Arc::make_mut(&mut athlete.entries[0].digest).on_target_pct = Some(80.0);
    assert_eq!(intent(&athlete), Some((80.0, IntentBasis::Targets)));
}
