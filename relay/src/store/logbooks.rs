//! The rows behind a logbook, and the original files.

use std::sync::Arc;

use spotter_link::Digest;
use spotter_model::workout::Thresholds;
use spotter_model::{AgentId, AthleteId, RecordingId};
use sqlx::{query, query_as, query_scalar};

use super::accounts::NEXT_REVISION;
use super::{Store, StoreError, Stored, parse};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub kind: String,
    pub key: String,
    /// JSON; `None` removes it.
    pub document: Option<String>,
}

/// One change to one athlete's logbook.
#[derive(Debug, Default)]
pub struct Commit {
    /// One more than the revision that it was made on.
    pub revision: i64,
    /// Every activity is worked out by this version or a later one.
    pub analysis_version: u32,
    pub records: Vec<Row>,
    /// In order: a later one of the same key wins.
    pub details: Vec<Row>,
    pub new_files: Vec<(Digest, Arc<[u8]>)>,
    pub dropped_files: Vec<Digest>,
    /// The time zone and thresholds, if they changed. The directory has a copy, which agents are sent.
    pub directory: Option<(Option<String>, Thresholds)>,
    pub delivery: Option<Delivery>,
}

/// An agent's recording has arrived.
#[derive(Clone, Debug)]
pub struct Delivery {
    pub agent: AgentId,
    pub recording: RecordingId,
    pub sha256: Digest,
}

#[derive(Clone, Copy, Debug)]
pub struct Revisions {
    pub directory: i64,
    /// Of one athlete.
    pub logbook: i64,
}

impl Store {
    pub async fn revisions(&self, athlete: &AthleteId) -> Stored<Revisions> {
        const BOTH: &str = "select revision, (select revision from athletes where id = $1) from directory";
        let (directory, logbook): (_, Option<i64>) =
            on_pool!(self, pool => query_as(BOTH).bind(athlete.as_str()).fetch_one(pool).await?);
        Ok(Revisions { directory, logbook: logbook.unwrap_or_default() })
    }

    pub async fn logbook_revision(&self, athlete: &AthleteId) -> Stored<i64> {
        const REVISION: &str = "select revision from athletes where id = $1";
        let revision =
            on_pool!(self, pool => query_scalar(REVISION).bind(athlete.as_str()).fetch_optional(pool).await?);
        Ok(revision.unwrap_or_default())
    }

    /// Each with the revision that wrote it. One statement, so no commit is seen in part.
    pub async fn records_since(&self, athlete: &AthleteId, revision: i64) -> Stored<Vec<(i64, Row)>> {
        const NEWER: &str = "select revision, kind, key, document from records where athlete_id = $1 and revision > $2";
        let rows: Vec<(i64, String, String, Option<String>)> =
            on_pool!(self, pool => query_as(NEWER).bind(athlete.as_str()).bind(revision).fetch_all(pool).await?);
        Ok(rows.into_iter().map(|(revision, kind, key, document)| (revision, Row { kind, key, document })).collect())
    }

    /// Of every athlete, so that a relay finds unfinished deliveries without loading a logbook.
    pub async fn delivery_runs(&self) -> Stored<Vec<(AthleteId, String)>> {
        const RUNS: &str =
            "select athlete_id, document from records where kind = 'delivery_runs' and document is not null";
        let rows: Vec<(String, String)> = on_pool!(self, pool => query_as(RUNS).fetch_all(pool).await?);
        rows.into_iter().map(|(athlete, run)| Ok((super::parse(&athlete)?, run))).collect()
    }

    pub async fn commit(&self, athlete: &AthleteId, commit: &Commit) -> Stored<()> {
        const ADVANCE: &str =
            "update athletes set revision = $2, analysis_version = $3 where id = $1 and revision = $2 - 1";
        const DIRECTORY: &str =
            "update athletes set time_zone = $2, ftp_w = $3, threshold_speed_kmh = $4 where id = $1";
        const RECORD: &str =
            "insert into records (athlete_id, kind, key, revision, document) values ($1, $2, $3, $4, $5)
            on conflict (athlete_id, kind, key) do update set revision = $4, document = $5";
        const DETAIL: &str = "insert into details (athlete_id, kind, key, document) values ($1, $2, $3, $4)
            on conflict (athlete_id, kind, key) do update set document = $4";
        const NO_DETAIL: &str = "delete from details where athlete_id = $1 and kind = $2 and key = $3";
        const FILE: &str = "insert into files (athlete_id, sha256, content) values ($1, $2, $3) on conflict do nothing";
        const NO_FILE: &str = "delete from files where athlete_id = $1 and sha256 = $2";
        const DELIVERY: &str =
            "insert into deliveries (athlete_id, agent_id, recording_id, sha256) values ($1, $2, $3, $4)";
        let athlete = athlete.as_str();
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            if let Some((zone, Thresholds { power, speed })) = &commit.directory {
                query(NEXT_REVISION).execute(&mut *tx).await?;
                let update = query(DIRECTORY).bind(athlete).bind(zone);
                update.bind(power.map(f64::from)).bind(speed.map(f64::from)).execute(&mut *tx).await?;
            }
            let advance = query(ADVANCE).bind(athlete).bind(commit.revision).bind(i64::from(commit.analysis_version));
            if advance.execute(&mut *tx).await?.rows_affected() == 0 {
                return Err(StoreError::Overtaken);
            }
            for Row { kind, key, document } in &commit.records {
                query(RECORD).bind(athlete).bind(kind).bind(key).bind(commit.revision).bind(document).execute(&mut *tx).await?;
            }
            for Row { kind, key, document } in &commit.details {
                match document {
                    Some(document) => query(DETAIL).bind(athlete).bind(kind).bind(key).bind(document),
                    None => query(NO_DETAIL).bind(athlete).bind(kind).bind(key),
                }
                .execute(&mut *tx)
                .await?;
            }
            for (digest, content) in &commit.new_files {
                query(FILE).bind(athlete).bind(digest.to_string()).bind(&content[..]).execute(&mut *tx).await?;
            }
            for digest in &commit.dropped_files {
                query(NO_FILE).bind(athlete).bind(digest.to_string()).execute(&mut *tx).await?;
            }
            if let Some(Delivery { agent, recording, sha256 }) = &commit.delivery {
                let insert = query(DELIVERY).bind(athlete).bind(agent.as_str()).bind(recording.as_str());
                insert.bind(sha256.to_string()).execute(&mut *tx).await?;
            }
            Ok(tx.commit().await?)
        })
    }

    pub async fn detail(&self, athlete: &AthleteId, kind: &str, key: &str) -> Stored<Option<String>> {
        const ONE: &str = "select document from details where athlete_id = $1 and kind = $2 and key = $3";
        Ok(
            on_pool!(self, pool => query_scalar(ONE).bind(athlete.as_str()).bind(kind).bind(key).fetch_optional(pool).await?),
        )
    }

    /// The bytes as they came.
    pub async fn file(&self, athlete: &AthleteId, digest: Digest) -> Stored<Option<Vec<u8>>> {
        const FILE: &str = "select content from files where athlete_id = $1 and sha256 = $2";
        Ok(on_pool!(self, pool => {
            query_scalar(FILE).bind(athlete.as_str()).bind(digest.to_string()).fetch_optional(pool).await?
        }))
    }

    /// The digest of what this agent has delivered under this id, to any athlete.
    pub async fn delivered(&self, agent: &AgentId, id: &RecordingId) -> Stored<Option<Digest>> {
        const FIND: &str = "select sha256 from deliveries where agent_id = $1 and recording_id = $2";
        let digest: Option<String> = on_pool!(self, pool => {
            query_scalar(FIND).bind(agent.as_str()).bind(id.as_str()).fetch_optional(pool).await?
        });
        digest.as_deref().map(parse).transpose()
    }

    pub async fn athletes_analysed_before(&self, version: u32) -> Stored<Vec<AthleteId>> {
        const OLD: &str = "select id from athletes where analysis_version < $1";
        let ids: Vec<String> =
            on_pool!(self, pool => query_scalar(OLD).bind(i64::from(version)).fetch_all(pool).await?);
        ids.iter().map(|id| parse(id)).collect()
    }
}
