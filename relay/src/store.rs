//! The database. Each query is written once, in SQL that SQLite and PostgreSQL share.

/// Compiles `$body` for both engines.
macro_rules! on_pool {
    ($store:expr, $pool:ident => $body:expr) => {
        match &$store.pool {
            $crate::store::Pool::Sqlite($pool) => $body,
            $crate::store::Pool::Postgres($pool) => $body,
        }
    };
}

mod accounts;
mod agents;
mod audit;
mod cluster;
mod connections;
mod copy;
mod grants;
mod links;
mod logbooks;
mod passwords;
mod uploads;
mod whole_account;
mod workouts;

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};
use sqlx::{PgPool, SqlSafeStr, SqlitePool};

pub use self::agents::Code;
pub use self::audit::{AuditLine, Commanded};
pub use self::cluster::{Handover, RelayId};
pub use self::connections::{ConnectionKey, ConnectionRow};
pub use self::grants::GrantKey;
pub use self::logbooks::{Commit, Delivery, Revisions, Row};
pub use self::workouts::{MAX_WORKOUTS, Saved};

/// Append only: a database refuses to open if one that it has run is changed.
const MIGRATIONS: &[(&str, &str)] = &[("start", include_str!("../migrations/0001_start.sql"))];
/// At a change that other processes keep overtaking.
pub const MOST_TRIES: u32 = 20;
const CONNECTIONS: u32 = 8;
/// For a free connection, and for SQLite's write lock.
const WAIT_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Store {
    pool: Pool,
}

#[derive(Clone)]
enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}")]
    Database(sqlx::Error),
    #[error("cannot bring the database to this relay's version: {0}")]
    Migration(MigrateError),
    #[error("the database holds a value that cannot be read: {0}")]
    Corrupt(String),
    #[error("the database did not answer in time")]
    Stalled,
    #[error("another process changed the athlete's records first")]
    Overtaken,
}

type Stored<T> = Result<T, StoreError>;

impl Store {
    /// `postgres://…` or `sqlite:PATH`.
    pub async fn connect(url: &str) -> Stored<Self> {
        if url.starts_with("sqlite:") {
            Self::open_file(SqliteConnectOptions::from_str(url)?.get_filename()).await
        } else {
            Self::open_postgres(url.parse()?).await
        }
    }

    pub async fn open_file(path: &Path) -> Stored<Self> {
        // Made here for its mode, which SQLite gives its side files too. An existing file is left unopened, because
        // closing it would drop the locks that SQLite holds on it for this process.
        match spotter_service::folder::create_file(path) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(sqlx::Error::Io(error))?,
            _ => {}
        }
        let options =
            SqliteConnectOptions::new().filename(path).journal_mode(SqliteJournalMode::Wal).busy_timeout(WAIT_LIMIT);
        // What is deleted is overwritten, and not only marked as free.
        let options = options.pragma("secure_delete", "on");
        let pool = pool_options().test_before_acquire(false).connect_with(options).await?;
        Self { pool: Pool::Sqlite(pool) }.migrated().await
    }

    async fn open_postgres(options: PgConnectOptions) -> Stored<Self> {
        // The pool would retry a refused connection in silence, and then report only that it timed out.
        let first = tokio::time::timeout(WAIT_LIMIT, sqlx::ConnectOptions::connect(&options)).await;
        sqlx::Connection::close(first.map_err(|_| StoreError::Stalled)??).await?;
        Self { pool: Pool::Postgres(pool_options().connect_lazy_with(options)) }.migrated().await
    }

    async fn migrated(self) -> Stored<Self> {
        let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), number)| {
            Migration::new(number, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        let migrator = Migrator::with_migrations(migrations.collect());
        on_pool!(self, pool => migrator.run(pool).await).map_err(StoreError::Migration)?;
        Ok(self)
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self.pool, Pool::Postgres(_))
    }

    /// Gives up on connections that are stuck.
    pub async fn close(&self) {
        let _ =
            tokio::time::timeout(Duration::from_secs(2), async { on_pool!(self, pool => pool.close().await) }).await;
    }
}

fn pool_options<Engine: sqlx::Database>() -> PoolOptions<Engine> {
    PoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(WAIT_LIMIT)
}

/// Not a source, because sqlx's own text already holds the cause.
impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

pub fn corrupt(error: impl Display) -> StoreError {
    StoreError::Corrupt(error.to_string())
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Stored<T> {
    text.parse().map_err(corrupt)
}

pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Stored<T> {
    serde_json::from_str(text).map_err(corrupt)
}

/// People's text is stored inside JSON, which also carries the NUL that PostgreSQL's text cannot.
pub fn to_json(value: &impl serde::Serialize) -> Stored<String> {
    serde_json::to_string(value).map_err(corrupt)
}

/// Makes a change afresh for as long as another process gets in first, up to a limit.
pub async fn until_not_overtaken<T, Work: Future<Output = Stored<T>>>(change: impl Fn() -> Work) -> Stored<T> {
    for _ in 1..MOST_TRIES {
        match change().await {
            Err(StoreError::Overtaken) => {}
            outcome => return outcome,
        }
    }
    change().await
}

#[cfg(test)]
mod tests;
