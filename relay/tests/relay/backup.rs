//! The whole relay, saved while it runs and brought back elsewhere.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;
use spotter_link::Secret;
use spotter_relay::{Relay, Settings};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use crate::export::{answers, fill};
use crate::support::*;

async fn restored(backup: &Path, settings: &Settings) -> anyhow::Result<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    let relay = Relay::open(folder.path(), settings.clone()).await.unwrap();
    let outcome = relay.restore(backup).await;
    assert_eq!(relay.athletes().await.unwrap().is_empty(), outcome.is_err());
    relay.close().await;
    outcome.map(|_| folder)
}

/// What an agent would pin.
async fn pin(gym: &Gym) -> Option<spotter_link::Digest> {
    let code = gym.admin.add_agent(&name("ann"), "probe", None).await.unwrap();
    gym.admin.revoke_agent(None, "probe").await.unwrap();
    code.fingerprint
}

#[tokio::test]
async fn a_backup_made_while_serving_gives_the_same_answers_to_the_same_token() {
    let gym = Gym::set_up().await;
    fill(&gym).await;
    let (reader, file) = (gym.client("ann", "read").await, gym.folder.path().join("all.zip"));
    let printed = String::from_utf8(gym.command(&["backup", "all.zip"]).stdout).unwrap();
    assert!(printed.starts_with("saved ") && printed.contains("left out: the key"), "{printed}");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(String::from_utf8(gym.command(&["backup", "all.zip"]).stderr).unwrap().contains("exists already"));

    let again = Gym::in_folder(restored(&file, &Settings::default()).await.unwrap(), Settings::default()).await;
    assert_eq!(answers(&again).await, answers(&gym).await);
    again.ann.with("authorization", &format!("Bearer {}", reader.token())).ok("get_profile", json!({})).await;
    assert_eq!(pin(&again).await, pin(&gym).await);
}

#[tokio::test]
async fn a_backup_holds_the_key_only_when_asked() {
    let fakes = Fakes::start().await;
    let gym = fakes.gym(&[fakes.intervals_key()]).await;
    for (with_key, state) in [(false, "unusable"), (true, "ok")] {
        let file = gym.folder.path().join(format!("{with_key}.zip"));
        gym.admin.back_up(&file, with_key).await.unwrap();
        let again = Gym::in_folder(restored(&file, &fakes.settings()).await.unwrap(), fakes.settings()).await;
        assert_eq!(again.connections().await[0]["state"], state);
    }
    let mut settings = fakes.settings();
    settings.providers.credentials_key = Some(Secret::new("0".repeat(64)));
    let refusal = restored(&gym.folder.path().join("true.zip"), &settings).await.unwrap_err();
    assert_starts(&refusal.to_string(), "nothing was restored: the backup has a key of its own");
}

#[tokio::test]
async fn a_mistyped_folder_is_not_backed_up() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, file) = (Relay::open(folder.path(), Settings::default()).await.unwrap(), folder.path().join("a.zip"));
    assert_starts(&relay.back_up(&file, false).await.unwrap_err().to_string(), "this relay has no athlete");
    assert!(!file.exists());
}

#[tokio::test]
async fn a_damaged_backup_restores_nothing_and_a_relay_in_use_is_never_overwritten() {
    let gym = Gym::set_up().await;
    let (file, bad) = (gym.folder.path().join("all.zip"), gym.folder.path().join("bad.zip"));
    gym.admin.back_up(&file, false).await.unwrap();
    let whole = std::fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for bytes in [whole[..whole.len() / 2].to_vec(), flipped, zip(&[("relay.db", b"text")]), zip(&[("a", b"b")])] {
        std::fs::write(&bad, bytes).unwrap();
        let error = restored(&bad, &Settings::default()).await.unwrap_err().to_string();
        assert!(error.contains("backup"), "{error}");
    }
    assert_eq!(gym.admin.restore(&file).await.unwrap_err().to_string(), "stop the relay first");
    let folder = gym.shut_down().await;
    let stopped = Relay::open(folder.path(), Settings::default()).await.unwrap();
    assert_starts(&stopped.restore(&file).await.unwrap_err().to_string(), "this relay has athletes");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_relay_moves_to_postgres_and_back_with_the_same_answers() {
    let server = std::env::var("SPOTTER_TEST_POSTGRES_URL").expect("SPOTTER_TEST_POSTGRES_URL must name a server");
    let schema = format!("spotter_test_{:016x}", rand::random::<u64>());
    let mut admin = PgConnection::connect(&server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("create schema {schema}"))).execute(&mut admin).await.unwrap();
    let url = format!("{server}{}options[search_path]={schema}", if server.contains('?') { '&' } else { '?' });
    let on_postgres = Settings { database_url: Some(Secret::new(url)), ..Settings::default() };

    let gym = Gym::set_up().await;
    fill(&gym).await;
    let (before, pinned) = (answers(&gym).await, pin(&gym).await);
    let mover = Relay::open(gym.folder.path(), on_postgres.clone()).await.unwrap();
    assert_starts(&mover.copy_to_postgres().await.unwrap_err().to_string(), "stop the relay first");
    let folder = gym.shut_down().await;
    let (mut other_key, key_file) = (on_postgres.clone(), folder.path().join("relay-credentials.key"));
    other_key.providers.credentials_key = Some(Secret::new("0".repeat(64)));
    std::fs::write(&key_file, "1".repeat(64)).unwrap();
    let refusal = Relay::open(folder.path(), other_key).await.unwrap().copy_to_postgres().await.unwrap_err();
    assert_starts(&refusal.to_string(), "nothing was copied: use the key");
    assert!(mover.copy_to_postgres().await.unwrap() > 30);
    let left_behind = Relay::open(folder.path(), Settings::default()).await.err().unwrap();
    assert_starts(&left_behind.to_string(), "this relay has moved to PostgreSQL");
    assert!(mover.copy_to_postgres().await.unwrap_err().to_string().contains("has athletes already"));

    // Another machine, which has only the key.
    let key = std::fs::read_to_string(key_file).unwrap();
    let mut settings = on_postgres;
    settings.providers.credentials_key = Some(Secret::new(key));
    let moved = Gym::with(settings.clone()).await;
    assert_eq!((answers(&moved).await, pin(&moved).await), (before.clone(), pinned));

    let file = folder.path().join("all.zip");
    moved.admin.back_up(&file, false).await.unwrap();
    (settings.database_url, settings.providers.credentials_key) = (None, None);
    let back = Gym::in_folder(restored(&file, &settings).await.unwrap(), settings).await;
    assert_eq!((answers(&back).await, pin(&back).await), (before, pinned));
}
