//! Injuries and red flags between an athlete and a machine.

use serde_json::{Value, json};
use spotter_model::gym::{Adjustment, Command, State, Status, StopOutcome};
use spotter_relay::{Allowance, RateLimits, Settings};
use sqlx::Connection;

use crate::support::*;

fn shin() -> Value {
    json!({"site": "left shin", "description": "sore", "restrictedSports": ["RUN"]})
}

fn chest_pain() -> Value {
    json!({"redFlags": ["chest_pain"]})
}

#[tokio::test]
async fn a_start_is_judged_by_what_the_belt_would_do_under_the_limits_of_the_moment() {
    let gym = Gym::set_up().await;
    let (ann, agent) = (&gym.ann, gym.agent("pi", Status::default()).await);
    let steps = json!([{"duration_secs": 600, "speed_kmh": 6.5}]);
    let walk =
        json!([{"date": day(1), "purpose": "air", "workout": {"name": "Walk", "sport": "walking", "steps": steps}}]);
    ann.ok("set_threshold", json!({"kind": "pace", "value": 300})).await;
    let planned = plan(ann, walk).await.remove(0);
    let by_share = json!([{"duration_secs": 600, "threshold_pace_pct": 55}]);
    ann.ok("create_workout", json!({"name": "stroll", "sport": "walking", "steps": by_share})).await;
    let notes = ann.ok("update_injury", shin()).await["notes"].take();
    assert!(notes[0].as_str().unwrap().contains("triage") && notes[1].is_null(), "{notes}");

    ann.ok("set_threshold", json!({"kind": "pace", "value": 240})).await;
    assert_starts(&ann.refused("start_workout", json!({"workout_id": "stroll"})).await, "restricted_sport: ");
    let tighter = ann.ok("update_profile", json!({"methodology": [{"name": "runningAboveKmh", "value": 6}]})).await;
    assert!(tighter["notes"][0].as_str().unwrap().contains(planned.as_str().unwrap()), "{tighter}");
    assert!(ann.refused("start_workout", json!({"workout_id": planned})).await.contains("left shin"));
    assert_eq!(agent.commands(), []);
    ann.ok("set_threshold", json!({"kind": "pace", "value": 400})).await;
    ann.ok("start_workout", json!({"workout_id": "stroll"})).await;
}

#[tokio::test]
async fn an_injury_in_mid_run_gives_a_cue_and_leaves_easing_which_needs_no_logbook() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    let note = gym.ann.ok("update_injury", shin()).await["notes"][0].to_string();
    assert!(["goes on as written", "cannot be sped up", "stop_workout"].iter().all(|it| note.contains(it)), "{note}");
    assert_starts(&gym.ann.refused("set_speed", json!({"speed_kmh": 8.1})).await, "restricted_sport: ");
    assert!(matches!(agent.commands()[..], [Command::Adjust(Adjustment::Cue { .. })]));

    sqlx::query("alter table athletes rename column revision to lost")
        .execute(&mut gym.database().await)
        .await
        .unwrap();
    assert_starts(&gym.ann.refused("set_speed", json!({"speed_kmh": 8.1})).await, "storage_unavailable: ");
    gym.ann.ok("set_speed", json!({"speed_kmh": 6})).await;
    gym.ann.ok("adjust_workout", json!({"action": "pause"})).await;
}

#[tokio::test]
async fn news_cancels_an_armed_workout_only_if_it_bars_it() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", Status { state: State::Ready, ..running(None) }).await;
    gym.ann.ok("update_injury", json!({"site": "wrist", "description": "sore", "restrictedSports": ["CYCLE"]})).await;
    gym.ann.ok("log_wellness", json!({"painInjury": "wrist"})).await;
    gym.ann.ok("log_wellness", json!({"redFlags": ["illness"], "date": day(-2)})).await;
    assert_eq!(agent.commands(), []);
    let echo = gym.ann.ok("log_wellness", json!({"redFlags": ["illness"]})).await;
    assert!(echo["notes"][0].as_str().unwrap().contains("was cancelled"), "{echo}");
    assert_eq!(agent.commands(), [Command::Stop]);
}

#[tokio::test]
async fn an_injury_that_overtakes_a_start_does_not_leave_it_standing() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", Status::default()).await;
    gym.ann.ok("create_workout", easy_run()).await;
    agent.script().dawdles = true;
    let report = async {
        agent.until("the start is on its way", |script| !script.requests.is_empty()).await;
        gym.ann.ok("update_injury", shin()).await;
        agent.script().dawdles = false;
    };
    let (refusal, ()) = tokio::join!(gym.ann.refused("start_workout", json!({"workout_id": "easy-40"})), report);
    assert!(refusal.starts_with("restricted_sport: ") && refusal.contains("was cancelled"), "{refusal}");
    assert_eq!(agent.commands()[1..], [Command::Stop]);
}

#[tokio::test]
async fn chest_pain_or_dizziness_stops_the_workout_whatever_is_wrong_with_the_call() {
    let calls = Allowance { per_minute: 5, per_day: 5, at_once: 5 };
    let gym =
        Gym::with(Settings { rate_limits: Some(RateLimits { calls, ..Default::default() }), ..Default::default() });
    let gym = gym.await;
    let (agent, reader) = (gym.agent("pi", running(None)).await, gym.client("ann", "read").await);
    gym.ann.ok("log_wellness", json!({"redFlags": ["dizziness"], "date": day(-2)})).await;
    assert_eq!(agent.commands(), []);
    let notes = gym.ann.ok("log_wellness", chest_pain()).await["notes"].to_string();
    assert!(notes.contains("stopped: it was at 8.1 km/h") && notes.contains("seek medical care"), "{notes}");
    for (client, arguments, code) in [
        (&gym.ann, json!({"red_flags": "Dizziness", "mood": 11}), "invalid_argument"),
        (&gym.ann, json!({"redFlags": ["nausea", "chest pain"]}), "invalid_argument"),
        (&gym.ann, json!({"redFlags": ["chest_pain"], "date": "today"}), "invalid_argument"),
        (&gym.ann, chest_pain(), "rate_limited"),
        (&reader, chest_pain(), "insufficient_scope"),
    ] {
        let text = client.refused("log_wellness", arguments).await;
        assert_starts(&text, code);
        assert!(["stopped: ", "seek medical care", "not saved"].iter().all(|it| text.contains(it)), "{text}");
    }
    assert_eq!(agent.commands(), vec![Command::Stop; 6]);
}

#[tokio::test]
async fn chest_pain_does_not_wait_for_the_database_and_a_failed_stop_comes_first_in_the_answer() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    gym.ann.status().await;
    agent.script().stop_outcome = StopOutcome::NotResponding;
    let mut database = gym.database().await;
    let writer = database.begin_with("begin immediate").await.unwrap();
    let text = gym.ann.refused("log_wellness", chest_pain()).await;
    assert!(text.starts_with("Use the safety key") && text.contains("not_responding"), "{text}");
    writer.rollback().await.unwrap();
    let is_saved = async || gym.ann.ok("get_wellness", json!({"days": 1})).await.to_string().contains("chest_pain");
    eventually("the report is saved after all", is_saved).await;

    sqlx::query("drop table directory").execute(&mut database).await.unwrap();
    assert!(gym.ann.refused("log_wellness", chest_pain()).await.contains("storage_unavailable"));
    assert_eq!(agent.commands(), [Command::Stop, Command::Stop]);
}

#[tokio::test]
async fn a_report_leaves_a_housemates_workout_alone_online_or_not() {
    let gym = Gym::new().await;
    let (enrolment, bo) = (gym.enrol("ann", "pi").await, gym.client("bo", "write,machine").await);
    gym.admin.share_agent("pi", &name("bo")).await.unwrap();
    let agent = FakeAgent::connect(&enrolment, running(Some("ann"))).await;
    bo.ok("update_injury", shin()).await;
    bo.ok("log_wellness", chest_pain()).await;
    assert_starts(&bo.refused("set_speed", json!({"speed_kmh": 9})).await, "busy: ");
    assert_eq!(agent.commands(), []);

    drop(agent);
    eventually("it is offline", async || gym.ann.status().await["online"] == false).await;
    bo.ok("log_wellness", chest_pain()).await;
    let agent = FakeAgent::connect(&enrolment, running(Some("ann"))).await;
    gym.ann.ok("set_speed", json!({"speed_kmh": 9})).await;
    assert!(matches!(agent.commands()[..], [Command::SetSpeed(_)]));

    drop(agent);
    eventually("it is offline", async || gym.ann.status().await["online"] == false).await;
    assert_starts(&gym.ann.refused("log_wellness", chest_pain()).await, "Use the safety key");
    let agent = FakeAgent::connect(&enrolment, running(Some("ann"))).await;
    agent.until("her own stop arrives", |script| script.requests.iter().any(|it| it.command == Command::Stop)).await;
}

#[tokio::test]
async fn pain_from_an_injury_that_restricts_nothing_draws_triage_and_a_caution_at_the_start() {
    let gym = Gym::new().await;
    let _agent = gym.agent("pi", Status::default()).await;
    gym.ann.ok("create_workout", easy_run()).await;
    gym.ann.ok("update_injury", json!({"site": "Achilles", "description": "stiff", "restrictedSports": []})).await;
    let notes = gym.ann.ok("log_wellness", json!({"painInjury": "Achilles"})).await["notes"].take();
    assert!(notes.to_string().contains("It restricts no sport, so nothing is barred"), "{notes}");
    let started = gym.ann.ok("start_workout", json!({"workout_id": "easy-40"})).await;
    assert_starts(started["caution"].as_str().unwrap(), "Better not today: the injury (Achilles) hurts today");
}

#[tokio::test]
async fn a_red_flag_outlasts_a_change_of_time_zone_on_the_command_line() {
    // These two never share a date.
    let gym = Gym::new().await;
    assert!(gym.command(&["athlete", "set", "ann", "--time-zone", "Pacific/Pago_Pago"]).status.success());
    let _agent = gym.agent("pi", Status::default()).await;
    gym.ann.ok("log_wellness", json!({"redFlags": ["illness"]})).await;
    assert!(gym.command(&["athlete", "set", "ann", "--time-zone", "Pacific/Kiritimati"]).status.success());
    assert_starts(&gym.ann.refused("start_workout", json!({"workout_id": "brisk-walk"})).await, "red_flag: ");
}

#[tokio::test]
async fn a_start_on_the_day_after_chest_pain_comes_with_a_caution() {
    let gym = Gym::set_up().await;
    let _agent = gym.agent("pi", Status::default()).await;
    gym.ann.ok("log_wellness", json!({"date": day(-1), "redFlags": ["chest_pain"]})).await;
    let started = gym.ann.ok("start_workout", json!({"workout_id": "brisk-walk"})).await;
    assert!(started["caution"].as_str().unwrap().contains("chest pain was reported yesterday"), "{started}");
}
