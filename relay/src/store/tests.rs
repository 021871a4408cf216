//! Each test runs on SQLite, and on the PostgreSQL server that `SPOTTER_TEST_POSTGRES_URL` names.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use spotter_link::Digest;
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{AgentId, AthleteId, Kph, Watts};
use sqlx::{AssertSqlSafe, query, query_scalar};

use super::agents::CodeProblem;
use super::audit::AuditLine;
use super::*;
use crate::apps::{App, Grant};
use crate::auth::new_id;
use crate::directory::{Athlete, Token, TokenKind};
use crate::{Scopes, TokenId};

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
    a_grant_advances_once_keeps_its_app_and_takes_its_tokens_with_it,
    a_code_works_once_and_not_after_it_expires,
    a_library_is_one_athletes_and_keeps_any_text,
    a_full_library_still_takes_a_replacement,
    of_two_commits_on_one_revision_one_wins_whole,
    a_reader_hears_of_each_change_and_removal_of_its_own_athlete,
    partial_uploads_resume_and_are_bounded,
    old_audit_lines_are_cleared,
    a_connection_has_one_holder_and_one_that_was_replaced_saves_nothing,
    the_turn_is_taken_over_only_from_a_holder_that_has_stopped_beating,
    a_handover_is_taken_once_and_not_after_it_expires,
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
    assert!(store.insert_athlete(&id, &name, &[]).await.unwrap());
    id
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

fn row(key: &str, document: Option<&str>) -> Row {
    Row { kind: "days".into(), key: key.into(), document: document.map(String::from) }
}

async fn athletes_are_unique_and_each_change_raises_the_revision(store: &Store) {
    let id = athlete(store, "安娜").await;
    let before = store.directory().await.unwrap();
    assert!(!store.insert_athlete(&"other".parse().unwrap(), &before.athletes[&id].name, &[]).await.unwrap());
    let (time_zone, thresholds) =
        (Some("Asia/Tokyo".into()), Thresholds { power: Some(Watts(250.0)), speed: Some(Kph(13.1)) });
    let commit = Commit { revision: 1, directory: Some((time_zone.clone(), thresholds)), ..Commit::default() };
    store.commit(&id, &commit).await.unwrap();
    let after = store.directory().await.unwrap();
    assert!(after.revision > before.revision);
    let expected = Athlete { time_zone, thresholds, ..before.athletes[&id].clone() };
    assert_eq!(after.athletes.into_values().collect::<Vec<_>>(), [expected]);
}

async fn racing_requests_cannot_pass_the_token_limit(store: &Store) {
    let (ann, bo) = (athlete(store, "ann").await, athlete(store, "bo").await);
    let token = |athlete: &AthleteId| Token {
        id: TokenId(new_id()),
        kind: TokenKind::Personal,
        athlete: athlete.clone(),
        name: "t".into(),
        digest: Digest::of(new_id().as_bytes()),
        scopes: Scopes::all_but_erase(),
        expires_at: hour(10),
        resource: None,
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

async fn a_grant_advances_once_keeps_its_app_and_takes_its_tokens_with_it(store: &Store) {
    let (ann, secret) = (athlete(store, "ann").await, Digest::of(b"secret"));
    let app = |id: &str| App { id: id.into(), name: "晨".into(), callbacks: vec![] };
    let mut grant = Grant {
        id: "g".into(),
        athlete: ann.clone(),
        app_id: "a".into(),
        app_name: "App".into(),
        callback: String::new(),
        resource: "https://gym.test/mcp".into(),
        scopes: Scopes::all_but_erase(),
        challenge: secret,
        given_at: hour(0),
        issues: 0,
        family: None,
    };
    assert!(store.insert_grant(&grant, secret, 1).await.unwrap());
    assert!(!store.insert_grant(&Grant { id: "h".into(), ..grant.clone() }, Digest::of(b""), 1).await.unwrap());
    for (id, ends) in [("a", 1), ("b", 2), ("c", 3), ("d", 4)] {
        store.insert_app(&app(id), hour(ends), 2).await.unwrap();
    }
    let kept = async |id| store.app(id, hour(0)).await.unwrap() == Some(app(id));
    assert_eq!([kept("a").await, kept("b").await, kept("c").await], [true, false, true]);

    grant.redeem(secret, secret, hour(0)).unwrap();
    let token = Token {
        id: TokenId("g".into()),
        kind: TokenKind::App,
        athlete: ann.clone(),
        name: "App".into(),
        digest: secret,
        scopes: grant.scopes,
        expires_at: hour(1),
        resource: Some(grant.resource.clone()),
    };
    let race = tokio::join!(store.advance_grant(&grant, &token), store.advance_grant(&grant, &token));
    assert!(matches!(race, (Ok(()), Err(StoreError::Overtaken)) | (Err(StoreError::Overtaken), Ok(()))), "{race:?}");
    store.delete_grants_and_apps_expired(hour(9)).await.unwrap();
    assert_eq!([kept("a").await, kept("d").await], [true, false]);
    for key in [GrantKey::Id("g"), GrantKey::Code(secret), GrantKey::Family(secret)] {
        assert_eq!(store.grant(key, hour(9)).await.unwrap().as_ref(), Some(&grant));
    }
    assert_eq!(store.grants(&ann, hour(9)).await.unwrap(), [grant]);
    assert_eq!(store.directory().await.unwrap().tokens[&secret], token);
    store.delete_grant("g").await.unwrap();
    assert!(store.directory().await.unwrap().tokens.is_empty());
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

async fn of_two_commits_on_one_revision_one_wins_whole(store: &Store) {
    let ann = athlete(store, "ann").await;
    let commit = |key| Commit { revision: 1, records: vec![row(key, Some("1"))], ..Commit::default() };
    let (first, second) = (commit("a"), commit("b"));
    let winner = match tokio::join!(store.commit(&ann, &first), store.commit(&ann, &second)) {
        (Ok(()), Err(StoreError::Overtaken)) => "a",
        (Err(StoreError::Overtaken), Ok(())) => "b",
        other => panic!("{other:?}"),
    };
    assert_eq!(store.records_since(&ann, 0).await.unwrap(), [(1, row(winner, Some("1")))]);
}

async fn a_reader_hears_of_each_change_and_removal_of_its_own_athlete(store: &Store) {
    let (ann, bo) = (athlete(store, "ann").await, athlete(store, "bo").await);
    let (digest, content): (_, std::sync::Arc<[u8]>) = (Digest::of(b"file"), b"\0\xff"[..].into());
    let delivery = Delivery { agent: "pi".parse().unwrap(), recording: "b-1".parse().unwrap(), sha256: digest };
    let rows = vec![row("a", Some("1")), row("b", Some("2"))];
    let first = Commit {
        revision: 1,
        records: rows.clone(),
        details: rows,
        new_files: vec![(digest, content)],
        delivery: Some(delivery.clone()),
        ..Commit::default()
    };
    store.commit(&ann, &first).await.unwrap();
    let kept =
        async |athlete| (store.detail(athlete, "days", "a").await.unwrap(), store.file(athlete, digest).await.unwrap());
    assert_eq!(kept(&ann).await, (Some("1".into()), Some(b"\0\xff".into())));
    assert_eq!((kept(&bo).await, store.records_since(&bo, 0).await.unwrap()), ((None, None), vec![]));

    let gone = vec![row("a", None)];
    let second = Commit {
        revision: 2,
        analysis_version: 7,
        records: gone.clone(),
        details: gone,
        dropped_files: vec![digest],
        ..Commit::default()
    };
    store.commit(&ann, &second).await.unwrap();
    assert_eq!(store.logbook_revision(&ann).await.unwrap(), 2);
    assert_eq!(
        (kept(&ann).await, store.records_since(&ann, 1).await.unwrap()),
        ((None, None), vec![(2, row("a", None))])
    );
    assert_eq!(store.delivered(&delivery.agent, &delivery.recording).await.unwrap(), Some(digest));
    assert_eq!(store.delivered(&"other".parse().unwrap(), &delivery.recording).await.unwrap(), None);
    assert_eq!(store.athletes_analysed_before(7).await.unwrap(), [bo]);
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
        command: None,
        outcome: "ok".into(),
    };
    store.append_audit(&[line(hour(1), "old"), line(hour(2), "new")]).await.unwrap();
    store.delete_audit_before(hour(2)).await.unwrap();
    let tools: Vec<String> =
        on_pool!(store, pool => query_scalar("select tool from audit").fetch_all(pool).await.unwrap());
    assert_eq!(tools, ["new"]);
}

async fn a_connection_has_one_holder_and_one_that_was_replaced_saves_nothing(store: &Store) {
    let (athlete, provider) = (athlete(store, "ann").await, spotter_provider::Provider::Garmin);
    let key = ConnectionKey { athlete: athlete.clone(), provider, id: "1".into() };
    let row = ConnectionRow { key: key.clone(), credential: Some(vec![0, 255]), state: "a".into() };
    store.put_connection(&row).await.unwrap();
    assert!(store.swap_connection_state(&row, "b", hour(1)).await.unwrap());
    assert!(!store.swap_connection_state(&row, "c", hour(0)).await.unwrap());
    assert!(store.connections_due(hour(0)).await.unwrap().is_empty());
    store.make_connections_due().await.unwrap();
    assert_eq!(store.connections_due(hour(0)).await.unwrap(), std::slice::from_ref(&key));

    let hold = async |by, from| store.hold_credential(&key, by, hour(from)..hour(from + 2)).await.unwrap();
    assert_eq!([hold("one", 0).await, hold("two", 1).await, hold("two", 2).await], [true, false, true]);
    assert!(!store.replace_credential(&key, "one", &[1]).await.unwrap());
    assert!(store.replace_credential(&key, "two", &[2]).await.unwrap());
    assert!(store.release_credential(&key, "two").await.unwrap() && hold("one", 2).await);

    let next = ConnectionRow { key: ConnectionKey { id: "2".into(), ..key.clone() }, credential: None, ..row };
    store.put_connection(&next).await.unwrap();
    assert!(
        !store.replace_credential(&key, "one", &[3]).await.unwrap() && !store.delete_connection(&key).await.unwrap()
    );
    assert_eq!(store.connections_without_credential().await.unwrap(), std::slice::from_ref(&next.key));
    assert_eq!(store.connection(&athlete, provider).await.unwrap(), Some(next));
}

async fn the_turn_is_taken_over_only_from_a_holder_that_has_stopped_beating(store: &Store) {
    let [one, other] = ["one", "other"].map(|name| crate::store::cluster::RelayId(name.into()));
    assert!(store.take_turn(&one, None).await.unwrap() && !store.take_turn(&other, None).await.unwrap());
    let seen = store.turn_beats().await.unwrap();
    assert!(store.beat_turn(&one).await.unwrap() && !store.take_turn(&other, Some(seen)).await.unwrap());
    assert!(store.take_turn(&other, Some(seen + 1)).await.unwrap() && !store.beat_turn(&one).await.unwrap());
    store.release_turn(&one).await.unwrap();
    assert!(!store.take_turn(&one, None).await.unwrap());
    store.release_turn(&other).await.unwrap();
    assert!(store.take_turn(&one, None).await.unwrap());
}

async fn a_handover_is_taken_once_and_not_after_it_expires(store: &Store) {
    let (ann, bo, kind) = (athlete(store, "ann").await, athlete(store, "bo").await, Handover::Import);
    store.hand_over(&ann, kind, b"old", Timestamp::now()).await.unwrap();
    assert_eq!(store.handover(&ann, kind).await.unwrap(), None);
    store.hand_over(&ann, kind, b"new", Timestamp::MAX).await.unwrap();
    assert_eq!(store.take_handover(&bo, kind).await.unwrap(), None);
    for expected in [Some(b"new".to_vec()), None] {
        assert_eq!(store.take_handover(&ann, kind).await.unwrap(), expected);
    }
}
