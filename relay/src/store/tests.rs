//! Each test runs on SQLite, and on the PostgreSQL server that `SPOTTER_TEST_POSTGRES_URL` names.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use spotter_link::Digest;
use spotter_model::recording::Recording;
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{AgentId, AthleteId, Kph, Watts};
use sqlx::{AssertSqlSafe, query, query_scalar};

use super::agents::CodeProblem;
use super::*;
use crate::activities::{Activity, ActivityType};
use crate::audit::AuditLine;
use crate::auth::new_id;
use crate::directory::{Athlete, Token};
use crate::{AthleteChange, Scopes, TokenId};

macro_rules! on_both_engines {
    ($($test:ident,)+) => {
        mod sqlite {
            $(
                #[tokio::test]
                async fn $test() {
                    let folder = tempfile::tempdir().unwrap();
                    super::$test(&super::Store::open_file(&folder.path().join("test.db")).await.unwrap()).await;
                }
            )+
        }

        mod postgres {
            $(
                #[tokio::test]
                #[ignore = "needs PostgreSQL"]
                async fn $test() {
                    super::in_fresh_schema(super::$test).await;
                }
            )+
        }
    };
}

on_both_engines! {
    athletes_are_unique_and_each_change_raises_the_revision,
    racing_requests_cannot_pass_the_token_limit,
    a_code_works_once_and_not_after_it_expires,
    a_library_is_one_athletes_and_keeps_any_text,
    a_full_library_still_takes_a_replacement,
    a_recording_is_stored_once_for_each_athlete,
    activities_are_filtered_and_paged_newest_first,
    an_outdated_analysis_is_found_and_replaced,
    partial_uploads_resume_and_are_bounded,
    old_audit_lines_are_cleared,
}

async fn in_fresh_schema(test: impl AsyncFnOnce(&Store)) {
    let url = std::env::var("SPOTTER_TEST_POSTGRES_URL").expect("SPOTTER_TEST_POSTGRES_URL must name a server");
    let (admin, schema) = (PgPool::connect(&url).await.unwrap(), format!("spotter_test_{}", new_id()));
    query(AssertSqlSafe(format!("create schema {schema}"))).execute(&admin).await.unwrap();
    let options = url.parse::<PgConnectOptions>().unwrap().options([("search_path", &schema)]);
    let store = Store::open_postgres(options).await.unwrap();
    test(&store).await;
    store.close().await;
    query(AssertSqlSafe(format!("drop schema {schema} cascade"))).execute(&admin).await.unwrap();
}

fn hour(count: i64) -> Timestamp {
    "2026-03-01T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(count)
}

async fn athlete(store: &Store, name: &str) -> AthleteId {
    let (id, name) = (new_id().parse().unwrap(), name.parse().unwrap());
    let athlete = Athlete { id, name, time_zone: None, thresholds: Thresholds::default() };
    assert!(store.insert_athlete(&athlete, &[]).await.unwrap());
    athlete.id
}

fn code(secret: &str) -> Code {
    Code { digest: Digest::of(secret.as_bytes()), url: "https://relay.example".parse().unwrap(), expires_at: hour(24) }
}

async fn agent(store: &Store, athlete: &AthleteId, name: &str) -> AgentId {
    let id = name.parse().unwrap();
    store.issue_code(&id, name, athlete, &code(name)).await.unwrap();
    id
}

fn workout(name: &str) -> Workout {
    let document = json!({"name": name, "sport": "cycling", "steps": [{"duration_secs": 60, "power_w": 100.5}]});
    Workout::from_json(&document.to_string()).unwrap()
}

fn file(id: &str, sport: &str, started: Timestamp) -> Vec<u8> {
    let file = json!({"version": 1, "id": id, "name": "a\0b", "sport": sport, "started_at": started, "utc_offset_s": 0,
        "ended": "completed", "laps": [{"start_s": 0}], "samples": [{"power_w": 100}]});
    file.to_string().into()
}

async fn insert(store: &Store, athlete: &AthleteId, agent: &str, file: &[u8]) -> Inserted {
    let (activity, laps) = Activity::from_recording(&Recording::from_json(file).unwrap());
    store
        .insert_recording(athlete, &agent.parse().unwrap(), (&activity, &laps), (file, Digest::of(file)))
        .await
        .unwrap()
}

async fn athletes_are_unique_and_each_change_raises_the_revision(store: &Store) {
    let id = athlete(store, "安娜").await;
    let before = store.directory().await.unwrap();
    let twin = Athlete { id: "other".parse().unwrap(), ..before.athletes[&id].clone() };
    assert!(!store.insert_athlete(&twin, &[]).await.unwrap());
    let thresholds = Thresholds { power: Some(Watts(250.0)), speed: Some(Kph(13.1)) };
    store.update_athlete(&id, &AthleteChange { time_zone: None, thresholds }).await.unwrap();
    store
        .update_athlete(&id, &AthleteChange { time_zone: Some("Asia/Tokyo".into()), ..Default::default() })
        .await
        .unwrap();
    let after = store.directory().await.unwrap();
    assert!(after.revision > before.revision);
    let expected = Athlete { id, time_zone: Some("Asia/Tokyo".into()), thresholds, ..twin };
    assert_eq!(after.athletes.into_values().collect::<Vec<_>>(), [expected]);
}

async fn racing_requests_cannot_pass_the_token_limit(store: &Store) {
    let (ann, bo) = (athlete(store, "ann").await, athlete(store, "bo").await);
    let token = |athlete: &AthleteId| Token {
        id: TokenId(new_id()),
        athlete: athlete.clone(),
        name: "t".into(),
        digest: Digest::of(new_id().as_bytes()),
        scopes: Scopes::all_but_erase(),
        expires_at: hour(10),
    };
    let tokens: Vec<Token> = (0..8).map(|_| token(&ann)).collect();
    let taken = futures_util::future::join_all(tokens.iter().map(|token| store.insert_token(token, 5, hour(0)))).await;
    assert_eq!(taken.into_iter().filter(|taken| *taken.as_ref().unwrap()).count(), 5);
    let (other, later) = (token(&bo), token(&ann));
    assert!(store.insert_token(&other, 5, hour(0)).await.unwrap());
    assert!(store.insert_token(&later, 5, hour(10)).await.unwrap(), "expired tokens do not count");
    store.delete_token(&later.id).await.unwrap();
    assert_eq!(store.directory().await.unwrap().tokens.into_values().collect::<Vec<_>>(), [other]);
}

async fn a_code_works_once_and_not_after_it_expires(store: &Store) {
    let (ann, bo) = (athlete(store, "ann").await, athlete(store, "bo").await);
    let (id, credential) = (agent(store, &ann, "pi").await, Digest::of(b"credential"));
    let redeem = async |secret, at| store.redeem_code(code(secret).digest, credential, hour(at)).await.unwrap();
    assert_eq!(redeem("guess", 0).await, Err(CodeProblem::Unknown));
    assert_eq!(redeem("pi", 24).await, Err(CodeProblem::Expired));
    let mut race: [_; 2] = tokio::join!(redeem("pi", 23), redeem("pi", 23)).into();
    race.sort_by_key(Result::is_err);
    assert_eq!(race, [Ok((id.clone(), "pi".into())), Err(CodeProblem::Used)]);

    store.issue_code(&id, "pi", &ann, &code("again")).await.unwrap();
    store.share_agent(&id, &bo).await.unwrap();
    assert_eq!(store.directory().await.unwrap().agent_with(&credential).unwrap().athletes.len(), 2);
    store.delete_agent(&id).await.unwrap();
    assert!(store.directory().await.unwrap().agents.is_empty());
    assert_eq!(redeem("again", 0).await, Err(CodeProblem::Unknown));
}

async fn a_library_is_one_athletes_and_keeps_any_text(store: &Store) {
    let (ann, bo, id) = (athlete(store, "ann").await, athlete(store, "bo").await, "轻松 '; --".parse().unwrap());
    let odd = workout("<b>\0 🚴 $1");
    assert_eq!(store.save_workout(&ann, &id, &workout("first")).await.unwrap(), Saved::Added);
    assert_eq!(store.save_workout(&ann, &id, &odd).await.unwrap(), Saved::Replaced);
    assert_eq!(store.workout(&bo, &id).await.unwrap(), None);
    assert_eq!(store.workouts(&bo, 0, 10).await.unwrap(), (vec![], 0));
    assert!(!store.delete_workout(&bo, &id).await.unwrap());
    assert_eq!(store.workouts(&ann, 0, 10).await.unwrap(), (vec![(id.clone(), odd)], 1));
    assert!(store.delete_workout(&ann, &id).await.unwrap());
    assert_eq!(store.workout(&ann, &id).await.unwrap(), None);
}

async fn a_full_library_still_takes_a_replacement(store: &Store) {
    const FILL: &str = "with recursive n (i) as (select 1 union all select i + 1 from n where i < $2)
        insert into workouts (athlete_id, id, document) select $1, cast(i as text), '' from n";
    let ann = athlete(store, "ann").await;
    on_pool!(store, pool => {
        query(FILL).bind(ann.as_str()).bind(i64::from(MAX_WORKOUTS)).execute(pool).await.unwrap();
    });
    let save = async |id: &str| store.save_workout(&ann, &id.parse().unwrap(), &workout("w")).await.unwrap();
    assert_eq!((save("new").await, save("7").await), (Saved::LibraryFull, Saved::Replaced));
}

async fn a_recording_is_stored_once_for_each_athlete(store: &Store) {
    let (ann, bo, id) = (athlete(store, "ann").await, athlete(store, "bo").await, "b-1".parse().unwrap());
    let (ride, run) = (file("b-1", "cycling", hour(1)), file("b-1", "running", hour(2)));
    let race = tokio::join!(insert(store, &ann, "pi", &ride), insert(store, &ann, "pi", &ride));
    let exists = Inserted::Exists(Digest::of(&ride));
    assert!(race == (Inserted::New, exists) || race == (exists, Inserted::New), "{race:?}");
    assert_eq!(insert(store, &ann, "pi", &run).await, exists);
    assert_eq!(store.activity(&bo, &id).await.unwrap(), None);
    assert_eq!(store.delivered(&"other".parse().unwrap(), &id).await.unwrap(), None);
    assert_eq!(insert(store, &bo, "other", &run).await, Inserted::New);
    assert_eq!(store.delivered(&"pi".parse().unwrap(), &id).await.unwrap(), Some(Digest::of(&ride)));
    let expected = Activity::from_recording(&Recording::from_json(&ride).unwrap());
    assert_eq!(store.activity(&ann, &id).await.unwrap(), Some(expected));
    assert_eq!(store.recording(&ann, &id).await.unwrap(), Some(ride));
}

async fn activities_are_filtered_and_paged_newest_first(store: &Store) {
    let (ann, bo) = (athlete(store, "ann").await, athlete(store, "bo").await);
    for (id, sport, at) in [("b", "cycling", 2), ("a", "running", 1), ("d", "running", 4), ("c", "running", 3)] {
        insert(store, &ann, "pi", &file(id, sport, hour(at))).await;
    }
    let list = async |athlete, kind, skip, most| {
        let filter = ActivityFilter { started: hour(1)..hour(4), kind, skip, most };
        let (page, total) = store.activities(athlete, &filter).await.unwrap();
        format!("{} of {total}", page.iter().map(|activity| activity.id.as_str()).collect::<String>())
    };
    assert_eq!(list(&ann, None, 0, 9).await, "cba of 3");
    assert_eq!(list(&ann, Some(ActivityType::Run), 0, 9).await, "ca of 2");
    assert_eq!(list(&ann, None, 1, 1).await, "b of 3");
    assert_eq!(list(&bo, None, 0, 9).await, " of 0");
    assert_eq!(store.latest_activity(&ann).await.unwrap(), "d".parse().ok());
    assert_eq!(store.latest_activity(&bo).await.unwrap(), None);
}

async fn an_outdated_analysis_is_found_and_replaced(store: &Store) {
    let (ann, ride) = (athlete(store, "ann").await, file("b-1", "cycling", hour(1)));
    insert(store, &ann, "pi", &ride).await;
    on_pool!(store, pool => {
        query("update activities set analysis_version = 0, figures = '{}'").execute(pool).await.unwrap();
    });
    let id = store.outdated_activities(&ann).await.unwrap().pop().unwrap();
    store.update_analysis(&ann, &id, &spotter_science::analyse(&Recording::from_json(&ride).unwrap())).await.unwrap();
    assert_eq!(store.outdated_activities(&ann).await.unwrap(), []);
    assert_eq!(store.activity(&ann, &id).await.unwrap().unwrap().0.figures.mean_power, Some(Watts(100.0)));
}

async fn partial_uploads_resume_and_are_bounded(store: &Store) {
    let ann = athlete(store, "ann").await;
    let (pi, other) = (agent(store, &ann, "pi").await, agent(store, &ann, "other").await);
    let whole = |number: u8| Digest::of(&[number]);
    for (start, data) in [(0, &b"12\0"[..]), (0, b"xyz"), (3, b"\xff5")] {
        store.append_upload(&pi, whole(0), start, data, hour(0)).await.unwrap();
    }
    assert_eq!(store.upload_length(&pi, whole(0)).await.unwrap(), 5);
    assert_eq!(store.upload_content(&pi, whole(0)).await.unwrap(), b"12\0\xff5");
    assert_eq!(store.upload_length(&other, whole(0)).await.unwrap(), 0);
    for number in 1..=4 {
        store.append_upload(&pi, whole(number), 0, b"1", hour(number.into())).await.unwrap();
    }
    let lengths =
        async || futures_util::future::try_join_all((0..=4).map(|n| store.upload_length(&pi, whole(n)))).await;
    assert_eq!(lengths().await.unwrap(), [0, 1, 1, 1, 1]);
    store.append_upload(&pi, whole(1), 1, b"2", hour(9)).await.unwrap();
    store.delete_uploads_before(hour(3)).await.unwrap();
    store.delete_upload(&pi, whole(4)).await.unwrap();
    assert_eq!(lengths().await.unwrap(), [0, 2, 0, 1, 0]);
}

async fn old_audit_lines_are_cleared(store: &Store) {
    let ann = athlete(store, "ann").await;
    let line = |at, tool| AuditLine {
        athlete: ann.clone(),
        at,
        client: "c".into(),
        tool,
        agents: vec![],
        outcome: "ok".into(),
    };
    store.append_audit(&[line(hour(1), "old"), line(hour(2), "new")]).await.unwrap();
    store.delete_audit_before(hour(2)).await.unwrap();
    let tools: Vec<String> =
        on_pool!(store, pool => query_scalar("select tool from audit").fetch_all(pool).await.unwrap());
    assert_eq!(tools, ["new"]);
}
