use spotter_model::activity::ActivityType::{Cycle, Run, Strength, Walk};

use super::AnomalyKind::{Duration, Missed, ProbableMatch, Unplanned, WrongSport};
use super::AnomalyState::{Asked, Open, Resolved};
use super::*;
use crate::anomaly_log::MOST_KEPT;
use crate::session::{PlanSport, SessionId};
use crate::testing::{Athlete, TODAY, day, session};

fn raised(athlete: &Athlete) -> Vec<Anomaly> {
    athlete.seen(|now| now.anomalies())
}

fn kinds(athlete: &Athlete) -> Vec<AnomalyKind> {
    raised(athlete).iter().map(|anomaly| anomaly.kind).collect()
}

fn planning_a_run(from_today: i32) -> (Athlete, SessionId) {
    let mut athlete = Athlete::default();
    let id = athlete.plans(session(from_today, PlanSport::Run, 100));
    (athlete, id)
}

#[test]
fn a_miss_goes_from_open_to_asked_to_resolved_and_never_back() {
    let (mut athlete, id) = planning_a_run(-1);
    let name = raised(&athlete)[0].id.to_string();
    for (state, said, then) in [(Asked, None, Asked), (Resolved, Some("Late"), Resolved), (Asked, None, Resolved)] {
        let before = athlete.seen(|now| now.anomaly(&name)).unwrap();
        athlete.anomaly_log.advance(&before, state, said.map(Into::into), TODAY);
        assert_eq!(athlete.seen(|now| now.anomaly(&name)).unwrap().state, then);
        assert_eq!(kinds(&athlete).is_empty(), then == Resolved);
    }
    assert_eq!(athlete.seen(|now| now.anomaly(&name)).unwrap().explanation.unwrap(), "Late");
    athlete.plan.sessions.insert(id, session(-2, PlanSport::Run, 100).into());
    assert_eq!(raised(&athlete)[0].state, Open, "moved, and missed again");
}

#[test]
fn a_late_activity_closes_a_miss_and_a_probable_match_is_a_question_until_answered() {
    let (mut athlete, id) = planning_a_run(-1);
    assert_eq!(kinds(&athlete), [Missed]);
    athlete.did(-1, Run, 50);
    assert_eq!(kinds(&athlete), [ProbableMatch]);
    athlete.says(&id, 0, false).unwrap();
    assert_eq!(kinds(&athlete), [Missed, Unplanned]);
    athlete.says(&id, 0, true).unwrap();
    assert_eq!(kinds(&athlete), [Duration]);
}

#[test]
fn a_duration_is_off_beyond_thirty_percent_restarts_included() {
    for (parts, is_off) in [(&[69][..], true), (&[70], false), (&[130], false), (&[131], true), (&[50, 50], false)] {
        let (mut athlete, id) = planning_a_run(0);
        parts.iter().for_each(|minutes| athlete.runs(&id, 0, *minutes));
        assert_eq!(kinds(&athlete), if is_off { vec![Duration] } else { vec![] }, "{parts:?}");
    }
    let (mut untimed, _) = planning_a_run(-1);
    untimed.did(-1, Run, 0).self_reported = true;
    assert_eq!(kinds(&untimed), []);
}

#[test]
fn another_sport_in_a_sessions_place_is_one_anomaly_and_waits_for_the_day_to_end() {
    for (from_today, expected) in [(-1, vec![WrongSport]), (0, vec![])] {
        let (mut athlete, id) = planning_a_run(from_today);
        athlete.did(from_today, Cycle, 30);
        assert_eq!(kinds(&athlete), expected);
        athlete.says(&id, 0, true).unwrap();
        assert_eq!(kinds(&athlete), []);
    }
}

#[test]
fn only_real_training_on_a_day_that_the_plan_covers_is_unplanned() {
    let mut athlete = Athlete::default();
    athlete.plans(session(-1, PlanSport::Rest, 0));
    for (from_today, sport, minutes) in [(-9, Run, 60), (-2, Run, 60), (-1, Walk, 59), (0, Run, 9)] {
        athlete.did(from_today, sport, minutes);
    }
    assert_eq!(kinds(&athlete), []);
    athlete.did(-1, Walk, 60);
    athlete.did(0, Strength, 0).self_reported = true;
    assert_eq!(kinds(&athlete), [Unplanned; 2]);
    athlete.plans(session(-3, PlanSport::Rest, 0));
    assert_eq!(kinds(&athlete), [Unplanned; 3], "the plan now runs through Monday");
}

#[test]
fn a_miss_names_the_injury_only_if_it_had_begun() {
    let (mut athlete, _) = planning_a_run(-1);
    athlete.hurt("shin", &[Run]);
    assert!(raised(&athlete)[0].message.ends_with("was not done."));
    athlete.injuries.values_mut().for_each(|injury| injury.onset = Some(day(-1)));
    assert!(raised(&athlete)[0].message.ends_with("The injury shin barred RUN."));
}

#[test]
fn what_was_asked_stays_asked_through_a_merge() {
    let mut athlete = Athlete::default();
    athlete.plans(session(-1, PlanSport::Rest, 0));
    athlete.did(-1, Run, 30);
    athlete.did(-1, Run, 30);
    let asked = raised(&athlete).remove(1);
    athlete.anomaly_log.advance(&asked, Asked, None, TODAY);
    athlete.merges(1, 0);
    assert_eq!(raised(&athlete).iter().map(|it| it.state).collect::<Vec<_>>(), [Asked]);
    assert_eq!(athlete.seen(|now| now.anomaly(&asked.id.0)), raised(&athlete).pop());
}

#[test]
fn old_anomalies_lapse_and_the_log_is_bounded() {
    assert_eq!([0, 1].map(|more| kinds(&planning_a_run(-LOOK_BACK_DAYS - more).0).len()), [1, 0]);
    let mut log = AnomalyLog::default();
    for nth in 0..=MOST_KEPT as i32 {
        log.advance(&Anomaly::new(Missed, nth, TODAY, String::new()), Asked, None, day(nth));
    }
    assert_eq!((log.0.len(), log.0.values().map(|it| it.on).min()), (MOST_KEPT, Some(day(1))));
}
