use serde_json::json;
use spotter_link::Secret;
use spotter_relay::Settings;

use crate::support::*;

async fn with_an_empty_library() -> Gym {
    let gym = Gym::new().await;
    for workout in gym.ann.ok("list_workouts", json!({})).await["workouts"].as_array().unwrap() {
        gym.ann.ok("delete_workout", json!({"workout_id": workout["workout_id"]})).await;
    }
    gym
}

#[tokio::test]
async fn every_new_athlete_gets_the_starter_library_once() {
    let gym = with_an_empty_library().await;
    let library = gym.client("bo", "read").await.ok("list_workouts", json!({})).await;
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/starter")).unwrap().count();
    assert!(library["total"] == files && files >= 12, "{library}");
    assert_eq!(gym.client("ann", "read").await.ok("list_workouts", json!({})).await["total"], 0);
}

#[tokio::test]
async fn a_document_comes_back_as_it_went_in() {
    let gym = with_an_empty_library().await;
    let tempo = json!({"name": "Tempo 30", "sport": "cycling", "steps": [
        {"name": "Warm-up", "duration_secs": 600, "power_w": 140.0},
        {"name": "Tempo", "duration_secs": 1200, "power_w": 210.0}]});
    let reps = json!({"name": "दौड़ 🏃 <script>", "sport": "running", "steps": [{"repeat": 4, "steps": [
        {"distance_m": 400.0, "speed_kmh": 14.0},
        {"open": true, "free_ride": true, "cues": [{"at_secs": 5, "text": "走"}]}]}]});
    for (mut document, id, total) in
        [(easy_run(), "easy-40", json!(2400)), (tempo, "tempo-30", json!(1800)), (reps, "दौड़-🏃-script", json!(null))]
    {
        let created = gym.ann.ok("create_workout", document.clone()).await;
        assert_eq!(pick(&created, "workout_id total_secs replaced"), json!([id, total, false]));
        document["workout_id"] = id.into();
        assert_eq!(gym.ann.ok("get_workout", json!({"workout_id": id})).await, document);
        assert_eq!(gym.ann.ok("create_workout", document).await["replaced"], true);
    }
    assert_eq!(gym.ann.ok("list_workouts", json!({})).await["total"], 3);
}

#[tokio::test]
async fn refusals_name_the_field_and_what_would_work() {
    let gym = with_an_empty_library().await;
    assert!(gym.ann.refused("get_workout", json!({"workout_id": "x"})).await.contains("create_workout"));
    gym.ann.ok("create_workout", easy_run()).await;
    let unknown = gym.ann.refused("start_workout", json!({"workout_id": "easy"})).await;
    assert_eq!(unknown, r#"unknown_workout: workout_id: there is no "easy"; use one of "easy-40""#);
    assert_starts(
        &gym.ann.refused("get_workout", json!({"workout_id": "../x"})).await,
        "invalid_argument: workout_id: ",
    );
    assert_eq!(gym.ann.refused("get_workout", json!({})).await, "invalid_argument: workout_id: is required");
    let mut bad = easy_run();
    bad["steps"][1]["speed_kmh"] = 90.into();
    assert_starts(&gym.ann.refused("create_workout", bad).await, "invalid_argument: steps[1].speed_kmh: must be from");
}

#[tokio::test]
async fn a_name_that_gives_anothers_id_does_not_replace_it() {
    let (gym, mut workout) = (Gym::new().await, easy_run());
    gym.ann.ok("create_workout", workout.clone()).await;
    workout["name"] = "Easy +40".into();
    assert_starts(
        &gym.ann.refused("create_workout", workout).await,
        "invalid_argument: workout_id: \"easy-40\", made from",
    );
}

#[tokio::test]
async fn a_running_workout_cannot_be_deleted() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    let easy = || json!({"workout_id": "easy-40"});
    gym.ann.ok("create_workout", easy_run()).await;
    assert_starts(&gym.ann.refused("delete_workout", easy()).await, "workout_running: ");
    agent.script().status = Default::default();
    eventually("idle", async || gym.ann.status().await["state"] == "idle").await;
    gym.ann.ok("delete_workout", easy()).await;
    assert_starts(&gym.ann.refused("get_workout", easy()).await, "unknown_workout: ");
}

#[tokio::test]
async fn a_page_of_the_longest_names_fits_in_one_answer() {
    let gym = with_an_empty_library().await;
    for number in 0..41 {
        let mut workout = easy_run();
        (workout["workout_id"], workout["name"]) =
            (format!("{}{number:02}", "🏃".repeat(62)).into(), "🏃".repeat(120).into());
        gym.ann.ok("create_workout", workout).await;
    }
    for (page, length, next) in [(1, 40, json!(2)), (2, 1, json!(null)), (u32::MAX, 0, json!(null))] {
        let list = gym.ann.ok("list_workouts", json!({"page": page})).await;
        assert_eq!((list["workouts"].as_array().unwrap().len(), &list["next_page"]), (length, &next));
    }
}

#[tokio::test]
async fn a_one_athlete_relay_takes_its_token_and_workouts_from_its_settings() {
    let files = tempfile::tempdir().unwrap();
    std::fs::write(files.path().join("Monday.JSON"), format!("\u{feff}{:#}", easy_run())).unwrap();
    std::fs::write(files.path().join("broken.json"), "{").unwrap();
    let auth_token = Some(Secret::new("from-the-environment"));
    let gym = Gym::with(Settings { auth_token, workouts_dir: Some(files.path().into()), ..Settings::default() }).await;
    let list = Client::new(gym.address, "from-the-environment").ok("list_workouts", json!({})).await;
    let has = |id: &str| list["workouts"].as_array().unwrap().iter().any(|workout| workout["workout_id"] == id);
    assert!(has("Monday") && !has("broken"), "{list}");

    let gym = Gym::in_folder(gym.shut_down().await, Settings::default()).await;
    assert_eq!(Client::new(gym.address, "from-the-environment").call("list_workouts", json!({})).await.status, 401);
}
