//! Proposals, and the plan that they make.

use serde_json::{Value, json};
use spotter_relay::Settings;

use crate::support::*;

fn outlined(from_today: i32, sport: &str) -> Value {
    json!({"date": day(from_today), "sport": sport, "durationSec": 1500, "purpose": "Aerobic base"})
}

async fn propose(gym: &Gym, sessions: Value) -> Value {
    json!({"proposalId": gym.ann.ok("propose_plan", json!({"sessions": sessions})).await["proposalId"]})
}

/// Of the four weeks that get_plan shows.
async fn sessions(client: &Client) -> Vec<Value> {
    let plan = client.ok("get_plan", json!({})).await;
    let weeks = [&plan["week"]].into_iter().chain(plan["outline"].as_array().unwrap());
    weeks.flat_map(|week| week["sessions"].as_array().unwrap().clone()).collect()
}

#[tokio::test]
async fn with_no_profile_planning_asks_only_what_matters() {
    let gym = Gym::new().await;
    gym.ann.ok("update_profile", json!({"timeZone": "UTC"})).await;
    let refusal = gym.ann.refused("propose_plan", json!({"sessions": [outlined(1, "RUN")]})).await;
    assert!(
        refusal.starts_with("setup_required: ") && refusal.contains("days") && !refusal.contains("zone"),
        "{refusal}"
    );
}

#[tokio::test]
async fn nothing_changes_until_approval_and_a_second_gives_the_same_receipt_even_after_a_restart() {
    let gym = Gym::set_up().await;
    let asked =
        json!([{"date": day(0), "workoutId": "brisk-walk", "purpose": "Move", "note": "慢慢来"}, outlined(8, "RUN")]);
    let id = propose(&gym, asked.clone()).await;
    assert_eq!((propose(&gym, asked.clone()).await, sessions(&gym.ann).await), (id.clone(), vec![]));
    let receipt = gym.ann.ok("approve_proposal", id.clone()).await;
    assert_eq!(pick(&receipt, "state planVersion approvedBy"), json!(["approved", 1, "full"]));

    let gym = Gym::in_folder(gym.shut_down().await, Settings { rate_limits: None, ..Settings::default() }).await;
    assert_eq!(gym.ann.ok("approve_proposal", id).await, receipt);
    assert_starts(&gym.ann.refused("propose_plan", json!({"sessions": asked})).await, "no_change: ");
    let planned = sessions(&gym.ann).await;
    assert_eq!(pick(&planned[0], "sport status startable note"), json!(["WALK", "pending", true, "慢慢来"]));
    assert_eq!((planned.len(), pick(&planned[1], "status durationSec")), (2, json!(["upcoming", 1500])));
    assert_eq!(gym.ann.ok("get_workout", json!({"workout_id": planned[0]["id"]})).await["sport"], "walking");
}

#[tokio::test]
async fn a_session_is_moved_by_its_id_and_each_change_is_a_version() {
    let gym = Gym::set_up().await;
    let ids = plan(&gym.ann, json!([outlined(1, "RUN"), outlined(2, "CYCLE"), outlined(3, "SWIM")])).await;
    let change = json!({"sessions": [{"id": ids[0], "date": day(4)}], "replaceUntil": day(2), "reason": "Travel"});
    let proposal = gym.ann.ok("propose_plan", change).await;
    assert_eq!(pick(&proposal, "before/0/date before/1/id after/0/date"), json!([day(1), ids[1], day(4)]));
    gym.ann.ok("approve_proposal", json!({"proposalId": proposal["proposalId"]})).await;
    let left: Vec<Value> = sessions(&gym.ann).await.iter().map(|session| pick(session, "id purpose")).collect();
    assert_eq!(left, [json!([ids[2], "Aerobic base"]), json!([ids[0], "Aerobic base"])]);
    let versions = gym.ann.ok("get_plan", json!({"include": ["versions"]})).await;
    assert_eq!(pick(&versions, "versions/0/version versions/0/reason versions/1/version"), json!([2, "Travel", 1]));
}

#[tokio::test]
async fn of_rival_approvals_in_two_processes_one_wins_and_the_other_is_told_why() {
    let gym = Gym::set_up().await;
    for round in 0..5 {
        let (ours, theirs) = (
            propose(&gym, json!([outlined(round, "RUN")])).await,
            propose(&gym, json!([outlined(round, "SWIM")])).await,
        );
        let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_spotter-relay"));
        command.arg("--data-dir").arg(gym.folder.path()).args([
            "proposal",
            "approve",
            theirs["proposalId"].as_str().unwrap(),
        ]);
        let late = async {
            tokio::time::sleep(std::time::Duration::from_millis(15 * round as u64)).await;
            gym.ann.call("approve_proposal", ours).await.body["result"].clone()
        };
        let (ours, theirs) = tokio::join!(late, command.output());
        let theirs = theirs.unwrap();
        assert_eq!(ours["isError"], theirs.status.success());
        let told = format!("{ours} {}", String::from_utf8_lossy(&theirs.stderr));
        assert!(told.contains("plan_moved_on: ") && told.contains("1 added"), "{told}");
        assert_eq!(sessions(&gym.ann).await.len(), round as usize + 1);
    }
}

#[tokio::test]
async fn approval_runs_the_gates_again_and_minds_expiry_and_rejection() {
    let gym = Gym::set_up().await;
    let [run, ride, swim] = [
        propose(&gym, json!([outlined(1, "RUN")])).await,
        propose(&gym, json!([outlined(1, "CYCLE")])).await,
        propose(&gym, json!([outlined(1, "SWIM")])).await,
    ];
    gym.ann.ok("update_injury", json!({"site": "shin", "description": "Sore", "restrictedSports": ["RUN"]})).await;
    assert_starts(&gym.ann.refused("approve_proposal", run).await, "restricted_sport: ");
    gym.ann.ok("reject_proposal", ride.clone()).await;
    assert_starts(&gym.ann.refused("approve_proposal", ride).await, "proposal_rejected: ");
    let age =
        "update athletes set revision = revision + 1; update records set revision = (select revision from athletes),
        document = json_set(document, '$.expires_at', '2020-01-01T00:00:00Z') where kind = 'proposals'";
    sqlx::query(age).execute(&mut gym.database().await).await.unwrap();
    assert_starts(&gym.ann.refused("approve_proposal", swim).await, "proposal_expired: ");
    assert_eq!(gym.ann.ok("list_proposals", json!({})).await["total"], 0);
}

#[tokio::test]
async fn a_clearance_is_the_athletes_own_to_approve_and_is_void_after_worse_news() {
    let gym = Gym::set_up().await;
    let hurt = json!({"site": "left shin", "description": "Sore", "restrictedSports": ["RUN", "HIKE"]});
    gym.ann.ok("update_injury", hurt).await;
    let clear = async |sports: Value| {
        let asked = json!({"injury": "Left Shin", "sports": sports, "reason": "Two weeks without pain"});
        gym.ann.ok("propose_clearance", asked).await["proposalId"].as_str().unwrap().to_owned()
    };
    let first = clear(Value::Null).await;
    assert_starts(&gym.ann.refused("approve_proposal", json!({"proposalId": first})).await, "needs_athlete: ");
    assert!(String::from_utf8(gym.command(&["proposal", "list"]).stdout).unwrap().contains("to RESOLVED"));
    gym.ann.ok("update_injury", json!({"site": "left shin", "severity": "severe"})).await;
    assert!(!gym.command(&["proposal", "approve", &first]).status.success());

    assert!(gym.command(&["proposal", "approve", &clear(json!(["HIKE"])).await]).status.success());
    plan(&gym.ann, json!([outlined(1, "HIKE")])).await;
    gym.ann.refused("propose_plan", json!({"sessions": [outlined(2, "RUN")]})).await;
    assert!(gym.command(&["proposal", "clearances-in-chat", "allow", "--athlete", "ann"]).status.success());
    gym.ann.ok("approve_proposal", json!({"proposalId": clear(Value::Null).await})).await;
    plan(&gym.ann, json!([outlined(2, "RUN")])).await;
}

#[tokio::test]
async fn a_bad_session_is_named_by_its_field() {
    let gym = Gym::set_up().await;
    let steps = json!({"name": "x", "sport": "cycling", "steps": [{"duration_secs": 60, "speed_kmh": 9}]});
    for (start, session) in [
        ("invalid_argument: sessions[0].date: ", json!({"sport": "RUN"})),
        ("in_the_past: ", outlined(-30, "RUN")),
        ("invalid_argument: sessions[0].sport: ", outlined(1, "jog")),
        ("invalid_argument: sessions[0].workout.steps[0]", json!({"date": day(1), "workout": steps})),
        ("no_purpose: ", json!({"date": day(1), "sport": "RUN", "durationSec": 600})),
        ("no_length: ", json!({"date": day(1), "sport": "RUN", "purpose": "Base"})),
        ("unknown_session: ", json!({"id": "session-9.9"})),
    ] {
        assert_starts(&gym.ann.refused("propose_plan", json!({"sessions": [session]})).await, start);
    }
}

#[tokio::test]
async fn proposing_again_what_was_rejected_leaves_the_rejection_on_record() {
    let gym = Gym::set_up().await;
    let first = propose(&gym, json!([outlined(1, "RUN")])).await;
    gym.ann.ok("reject_proposal", first.clone()).await;
    let second = propose(&gym, json!([outlined(1, "RUN")])).await;
    assert_ne!(first, second);
    assert_eq!(propose(&gym, json!([outlined(1, "RUN")])).await, second);
    assert_starts(&gym.ann.refused("approve_proposal", first).await, "proposal_rejected: ");
    gym.ann.ok("approve_proposal", second).await;
}

#[tokio::test]
async fn a_refusal_of_many_sessions_gives_its_advice_once() {
    let gym = Gym::set_up().await;
    gym.ann.ok("update_injury", json!({"site": "shin", "description": "Sore", "restrictedSports": ["RUN"]})).await;
    let refusal = gym.ann.refused("propose_plan", json!({"sessions": [outlined(1, "RUN"), outlined(2, "RUN")]})).await;
    assert!(refusal.contains(&day(2)) && refusal.matches("another sport").count() == 1, "{refusal}");
}

#[tokio::test]
async fn a_weeks_narrative_names_its_race_and_its_injury() {
    let gym = Gym::set_up().await;
    let race = json!({"type": "RUN", "date": day(0), "durationSec": 3000, "distanceMeters": 10_000, "isRace": true});
    let notes = gym.ann.ok("log_activity", race).await["notes"].to_string();
    assert!(notes.contains("sets no best"), "{notes}");
    gym.ann.ok("update_injury", json!({"site": "shin", "description": "Sore", "restrictedSports": []})).await;
    let told = gym.ann.ok("get_weekly_report", json!({"periodKey": day(0)})).await["report"]["narrative"].to_string();
    assert!(told.contains("You raced 10.0 km in 50:00") && told.contains("An injury (shin) was reported"), "{told}");
}
