//! What relays on one database leave for each other.

use jiff::Timestamp;
use spotter_model::{AthleteId, words};
use sqlx::{query, query_scalar};

use super::{Store, Stored};

words! {
    /// What one request leaves for the next, which may come to another relay. An athlete has one of each.
    pub enum Handover {
        GarminCode = "garmin_code",
        IntervalsVisit = "intervals_visit",
        Import = "import",
    }
}

impl Store {
    pub async fn turn_beats(&self) -> Stored<i64> {
        Ok(on_pool!(self, pool => query_scalar("select beats from turn").fetch_one(pool).await?))
    }

    /// If it is free or this relay's already, or else if it has had no beat since this count.
    pub async fn take_turn(&self, by: &RelayId, if_still: Option<i64>) -> Stored<bool> {
        const TAKE: &str =
            "update turn set holder = $1, beats = beats + 1 where holder is null or holder = $1 or beats = $2";
        Ok(on_pool!(self, pool => query(TAKE).bind(&by.0).bind(if_still).execute(pool).await?.rows_affected() == 1))
    }

    /// False if another has taken it over.
    pub async fn beat_turn(&self, by: &RelayId) -> Stored<bool> {
        const BEAT: &str = "update turn set beats = beats + 1 where holder = $1";
        Ok(on_pool!(self, pool => query(BEAT).bind(&by.0).execute(pool).await?.rows_affected() == 1))
    }

    pub async fn release_turn(&self, by: &RelayId) -> Stored<()> {
        const RELEASE: &str = "update turn set holder = null where holder = $1";
        on_pool!(self, pool => query(RELEASE).bind(&by.0).execute(pool).await.map(drop)?);
        Ok(())
    }

    pub async fn shared_file(&self, name: &str) -> Stored<Option<Vec<u8>>> {
        const FIND: &str = "select sealed from shared_files where name = $1";
        Ok(on_pool!(self, pool => query_scalar(FIND).bind(name).fetch_optional(pool).await?))
    }

    /// The first to be offered stays.
    pub async fn offer_shared_file(&self, name: &str, sealed: &[u8]) -> Stored<()> {
        const OFFER: &str = "insert into shared_files (name, sealed) values ($1, $2) on conflict do nothing";
        on_pool!(self, pool => query(OFFER).bind(name).bind(sealed).execute(pool).await.map(drop)?);
        Ok(())
    }

    pub async fn hand_over(&self, athlete: &AthleteId, kind: Handover, content: &[u8], ends: Timestamp) -> Stored<()> {
        const PUT: &str = "insert into handovers (athlete_id, kind, content, expires_at) values ($1, $2, $3, $4)
            on conflict (athlete_id, kind) do update set content = $3, expires_at = $4";
        on_pool!(self, pool => {
            let put = query(PUT).bind(athlete.as_str()).bind(kind.as_str()).bind(content).bind(ends.as_second());
            put.execute(pool).await.map(drop)?
        });
        Ok(())
    }

    pub async fn handover(&self, athlete: &AthleteId, kind: Handover) -> Stored<Option<Vec<u8>>> {
        const FIND: &str = "select content from handovers where athlete_id = $1 and kind = $2 and expires_at > $3";
        self.one_handover(FIND, athlete, kind).await
    }

    /// Of two that ask at once, one gets it.
    pub async fn take_handover(&self, athlete: &AthleteId, kind: Handover) -> Stored<Option<Vec<u8>>> {
        const TAKE: &str =
            "delete from handovers where athlete_id = $1 and kind = $2 and expires_at > $3 returning content";
        self.one_handover(TAKE, athlete, kind).await
    }

    pub async fn delete_handovers_expired(&self, now: Timestamp) -> Stored<()> {
        const DELETE: &str = "delete from handovers where expires_at <= $1";
        on_pool!(self, pool => query(DELETE).bind(now.as_second()).execute(pool).await.map(drop)?);
        Ok(())
    }

    async fn one_handover(&self, sql: &'static str, athlete: &AthleteId, kind: Handover) -> Stored<Option<Vec<u8>>> {
        let (athlete, now) = (athlete.as_str(), Timestamp::now().as_second());
        let mut found: Vec<Vec<u8>> = on_pool!(self, pool => query_scalar(sql).bind(athlete).bind(kind.as_str()).bind(now).fetch_all(pool).await?);
        Ok(found.pop())
    }
}

/// Tells one process from every other on its database.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RelayId(pub String);
