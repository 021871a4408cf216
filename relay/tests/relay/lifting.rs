//! Lifts, and planned sessions that are logged as done.

use serde_json::{Value, json};
use spotter_coach::exercises;

use crate::support::*;

fn squats(from_today: i32, reps: u32) -> Value {
    let sets = json!([{"exercise": "squats", "count": 3, "reps": reps, "weightKg": 60}]);
    json!({"type": "STRENGTH", "date": day(from_today), "sets": sets})
}

fn lifting(from_today: i32) -> Value {
    json!({"date": day(from_today), "purpose": "Strength", "durationSec": 2400, "sets": [
        {"exercise": "Barbell Back Squat", "sets": 3, "reps": 8, "weightKg": 60},
        {"exercise": "Push-up", "sets": 2, "reps": 10},
        {"exercise": "Plank", "sets": 2, "durationSec": 30}]})
}

async fn with_a_planned_lift() -> (Gym, Value) {
    let gym = Gym::set_up().await;
    gym.ann.ok("update_lift", json!({"exercise": "squat", "weightKg": 60})).await;
    let id = plan(&gym.ann, json!([lifting(0)])).await.remove(0);
    (gym, id)
}

async fn lift(gym: &Gym, name: &str) -> Value {
    gym.ann.ok("get_strength_baseline", json!({"exercise": name})).await["lifts"][0].clone()
}

/// How many activities there are, and how today's first session stands.
async fn standing(gym: &Gym) -> Value {
    let (listed, plan) = (gym.ann.ok("list_activities", json!({})).await, gym.ann.ok("get_plan", json!({})).await);
    json!([listed["total"], plan["week"]["sessions"][0]["status"]])
}

async fn watch_records_lifting(gym: &Gym) {
    let content = format!("date,type,duration_min\n{},strength,20\n", day(0));
    gym.ann.ok("import_data", json!({"content": content})).await;
}

#[tokio::test]
async fn a_progression_is_approved_once_and_goes_with_the_sets_that_earned_it() {
    let gym = Gym::set_up().await;
    gym.ann.ok("log_activity", squats(-9, 9)).await;
    let approve = json!({"exercise": "Back Squat", "progression": "approve"});
    assert_starts(&gym.ann.refused("update_lift", approve.clone()).await, "no_progression: ");
    let earned = gym.ann.ok("log_activity", squats(-2, 12)).await["after"]["id"].clone();
    let all = gym.ann.ok("get_strength_baseline", json!({})).await;
    let fields = "lifts/0/exercise lifts/0/workingBasis lifts/0/trend summary/pendingProgressions/0/toKg";
    assert_eq!(pick(&all, fields), json!(["Back squat", "self_reported", "rising", 62.5]));
    for changed in [true, false] {
        let answer = gym.ann.ok("update_lift", approve.clone()).await;
        assert_eq!(
            pick(&answer, "changed after/workingKg after/progression/status"),
            json!([changed, 62.5, "approved"])
        );
    }
    gym.ann.ok("retract_record", json!({"kind": "activity", "id": earned})).await;
    assert_eq!(pick(&lift(&gym, "squat").await, "workingKg last/reps"), json!([60.0, 9]));
}

#[tokio::test]
async fn a_weight_can_be_planned_once_one_is_given_under_any_name() {
    let gym = Gym::set_up().await;
    let asked = json!({"sessions": [lifting(1)]});
    assert!(gym.ann.refused("propose_plan", asked.clone()).await.contains("update_lift"));
    gym.ann.ok("update_lift", json!({"exercise": "squats", "weightKg": 60, "reps": 8})).await;
    plan(&gym.ann, asked["sessions"].clone()).await;
    let heavier = gym.ann.ok("update_lift", json!({"exercise": "squats", "weightKg": 65})).await;
    assert!(heavier["notes"][0].as_str().unwrap().contains("propose_plan"));
}

#[tokio::test]
async fn a_session_told_twice_and_corrected_is_one_record() {
    let (gym, id) = with_a_planned_lift().await;
    let told = json!({"sessionId": id, "deviations": [{"exercise": "squat", "weightKg": 62.5},
        {"exercise": "pushups", "count": 0}, {"exercise": "深蹲跳", "count": 2, "reps": 5}]});
    for changed in [true, false] {
        assert_eq!(gym.ann.ok("log_activity", told.clone()).await["changed"], changed);
    }
    let corrected = gym.ann.ok("log_activity", json!({"sessionId": id, "durationSec": 3000, "rpe": 6})).await;
    assert_eq!(pick(&corrected, "before/durationSec after/durationSec"), json!([2400, 3000]));
    assert_eq!(pick(&lift(&gym, "squat").await, "last/weightKg last/sets last/selfReported"), json!([62.5, 3, true]));
    assert_eq!((lift(&gym, "push-up").await, &lift(&gym, "深蹲跳").await["last"]["sets"]), (Value::Null, &json!(2)));

    gym.ann.ok("log_activity", json!({"sessionId": id, "deviations": []})).await;
    assert_eq!((&lift(&gym, "squat").await["workingKg"], lift(&gym, "深蹲跳").await), (&json!(60.0), Value::Null));
    assert_eq!(standing(&gym).await, json!([1, "self_reported"]));
}

#[tokio::test]
async fn the_sets_go_onto_a_recording_whichever_came_first() {
    for watch_is_first in [true, false] {
        let (gym, id) = with_a_planned_lift().await;
        if !watch_is_first {
            gym.ann.ok("log_activity", json!({"sessionId": id})).await;
        }
        watch_records_lifting(&gym).await;
        let told = gym.ann.ok("log_activity", json!({"sessionId": id})).await;
        assert_eq!((&told["after"]["durationSec"], standing(&gym).await), (&json!(1200), json!([1, "completed"])));
        assert_eq!(pick(&lift(&gym, "squat").await, "last/sets workingBasis"), json!([3, "self_reported"]));
    }
}

#[tokio::test]
async fn like_runs_without_a_device_are_each_their_own_and_an_early_one_needs_its_date() {
    let gym = Gym::set_up().await;
    let run = |from_today| json!({"date": day(from_today), "sport": "RUN", "durationSec": 1500, "purpose": "Base"});
    let ids = plan(&gym.ann, json!([run(0), run(1)])).await;
    let told = gym.ann.ok("log_activity", json!({"sessionId": ids[0]})).await;
    assert_eq!(pick(&told, "after/type after/durationSec"), json!(["RUN", 1500]));
    assert!(gym.ann.refused("log_activity", json!({"sessionId": ids[1]})).await.contains("date: is required"));
    gym.ann.ok("log_activity", json!({"sessionId": ids[1], "date": day(0)})).await;
    gym.ann.ok("log_activity", json!({"sessionId": ids[1], "distanceMeters": 4000})).await;
    assert_eq!(standing(&gym).await, json!([2, "self_reported"]));
}

#[tokio::test]
async fn what_is_unclear_is_refused_by_its_field_and_stores_nothing() {
    let (gym, id) = with_a_planned_lift().await;
    let skipped = ["squat", "push-up", "plank"].map(|name| json!({"exercise": name, "count": 0}));
    for (tool, field, arguments) in [
        ("log_activity", "type", json!({"durationSec": 600})),
        ("log_activity", "type", json!({"sessionId": id, "type": "RUN"})),
        ("log_activity", "sessionId", json!({"sessionId": "nothing"})),
        ("log_activity", "sessionId", json!({"type": "STRENGTH", "deviations": []})),
        ("log_activity", "date", json!({"sessionId": id, "date": day(-61)})),
        ("log_activity", "durationSec", json!({"sessionId": id, "durationSec": 40})),
        ("log_activity", "deviations", json!({"sessionId": id, "deviations": [], "sets": []})),
        ("log_activity", "deviations", json!({"sessionId": id, "deviations": [{"exercise": "Dip", "weightKg": 5}]})),
        ("log_activity", "deviations", json!({"sessionId": id, "deviations": skipped})),
        ("update_lift", "exercise", json!({"exercise": "squat"})),
        ("update_lift", "exercise", json!({"exercise": "Belt squat", "prefer": true})),
        ("update_lift", "weightKg", json!({"exercise": "squat", "reps": 5})),
        ("update_lift", "variationOf", json!({"exercise": "Belt squat", "variationOf": "nothing"})),
    ] {
        let refusal = gym.ann.refused(tool, arguments).await;
        assert!(refusal.contains(&format!(": {field}: ")), "{field}: {refusal}");
    }
    assert_eq!(standing(&gym).await, json!([0, "pending"]));
}

#[test]
#[ignore = "needs the corpus, through SPOTTER_SHARED"]
fn the_library_knows_the_lifts_of_a_real_watch() {
    let shared = std::path::PathBuf::from(std::env::var_os("SPOTTER_SHARED").unwrap());
    let file = std::fs::read(shared.join("corpus/activities/garmin-fr965-strength-sets.fit")).unwrap();
    let session = spotter_files::history::Recorded::Fit.read(&file).unwrap().sessions.remove(0);
    let names: std::collections::BTreeSet<_> = session.sets.into_iter().filter_map(|set| set.exercise).collect();
    let unknown: Vec<_> = names.iter().filter(|name| exercises::find(name).is_none()).collect();
    assert!(!names.is_empty() && unknown.is_empty(), "{unknown:?} of {names:?}");
}

#[tokio::test]
async fn a_weight_that_looks_like_pounds_is_questioned() {
    let gym = Gym::set_up().await;
    let mut in_pounds = squats(-1, 8);
    in_pounds["sets"][0]["weightKg"] = 132.into();
    for (lifted, is_doubted) in [(squats(-5, 8), false), (squats(-3, 8), false), (in_pounds, true)] {
        let notes = gym.ann.ok("log_activity", lifted).await["notes"].to_string();
        assert_eq!(notes.contains("If that was pounds"), is_doubted, "{notes}");
    }
}
