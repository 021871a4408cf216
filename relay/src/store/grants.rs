//! Apps that have registered, and what athletes have granted them.

use jiff::Timestamp;
use spotter_link::Digest;
use spotter_model::AthleteId;
use sqlx::{query, query_scalar};

use super::accounts::NEXT_REVISION;
use super::{Store, StoreError, Stored, from_json, to_json};
use crate::apps::{App, Grant};
use crate::directory::Token;

/// A grant's latest. Older ones stay good beside a new one, for calls that are on their way.
const ACCESS_TOKENS_KEPT: u32 = 10;
/// Past the end of its last grant, since an app comes back with the id that it has.
const USED_APP_KEPT_S: i64 = 365 * 24 * 3600;

#[derive(Clone, Copy)]
pub enum GrantKey<'a> {
    Id(&'a str),
    Code(Digest),
    Family(Digest),
}

impl Store {
    /// Leaves `most` apps that have no grant, by dropping those that would expire first.
    pub async fn insert_app(&self, app: &App, expires_at: Timestamp, most: u32) -> Stored<()> {
        const INSERT: &str = "insert into apps (id, document, expires_at) values ($1, $2, $3)";
        const MAKE_ROOM: &str =
            "delete from apps where id <> $1 and id not in (select app_id from grants) and id not in
            (select id from apps where id <> $1 and id not in (select app_id from grants)
            order by expires_at desc limit $2)";
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            query(INSERT).bind(&app.id).bind(to_json(app)?).bind(expires_at.as_second()).execute(&mut *tx).await?;
            query(MAKE_ROOM).bind(&app.id).bind(i64::from(most) - 1).execute(&mut *tx).await?;
            Ok(tx.commit().await?)
        })
    }

    pub async fn app(&self, id: &str, now: Timestamp) -> Stored<Option<App>> {
        const FIND: &str = "select document from apps where id = $1 and expires_at > $2";
        let row: Option<String> =
            on_pool!(self, pool => query_scalar(FIND).bind(id).bind(now.as_second()).fetch_optional(pool).await?);
        row.as_deref().map(from_json).transpose()
    }

    /// False if the athlete has `most` that are still good.
    pub async fn insert_grant(&self, grant: &Grant, code: Digest, most: u32) -> Stored<bool> {
        const INSERT: &str = "insert into grants (id, athlete_id, app_id, code_sha256, issues, document, expires_at)
            select $1, $2, $3, $4, 0, $5, $6
            where (select count(*) from grants where athlete_id = $2 and expires_at > $7) < $8";
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            query(NEXT_REVISION).execute(&mut *tx).await?;
            let insert = query(INSERT).bind(&grant.id).bind(grant.athlete.as_str()).bind(&grant.app_id);
            let insert = insert.bind(code.to_string()).bind(to_json(grant)?).bind(grant.expires_at().as_second());
            let inserted = insert.bind(grant.given_at.as_second()).bind(i64::from(most)).execute(&mut *tx).await?;
            tx.commit().await?;
            Ok(inserted.rows_affected() == 1)
        })
    }

    pub async fn grant(&self, key: GrantKey<'_>, now: Timestamp) -> Stored<Option<Grant>> {
        let (find, key) = match key {
            GrantKey::Id(id) => ("select document from grants where id = $1 and expires_at > $2", id.into()),
            GrantKey::Code(code) => {
                ("select document from grants where code_sha256 = $1 and expires_at > $2", code.to_string())
            }
            GrantKey::Family(name) => {
                ("select document from grants where family_sha256 = $1 and expires_at > $2", name.to_string())
            }
        };
        let row: Option<String> =
            on_pool!(self, pool => query_scalar(find).bind(&key).bind(now.as_second()).fetch_optional(pool).await?);
        row.as_deref().map(from_json).transpose()
    }

    /// Those whose code was exchanged, the one last refreshed first.
    pub async fn grants(&self, athlete: &AthleteId, now: Timestamp) -> Stored<Vec<Grant>> {
        const ALL: &str = "select document from grants where athlete_id = $1 and issues > 0 and expires_at > $2
            order by expires_at desc, id";
        let rows: Vec<String> = on_pool!(self, pool => query_scalar(ALL).bind(athlete.as_str()).bind(now.as_second()).fetch_all(pool).await?);
        rows.iter().map(|row| from_json(row)).collect()
    }

    /// Saves the grant's next issue with its access token, unless another request has changed or ended the grant.
    pub async fn advance_grant(&self, grant: &Grant, token: &Token) -> Stored<()> {
        const UPDATE: &str = "update grants set issues = $2, family_sha256 = $3, document = $4, expires_at = $5
            where id = $1 and issues = $2 - 1";
        const KEEP_APP: &str = "update apps set expires_at = $2 where id = $1";
        const MAKE_ROOM: &str = "delete from tokens where id = $1";
        const INSERT: &str = "insert into tokens
            (id, kind, athlete_id, name, secret_sha256, scopes, expires_at, grant_id, resource)
            values ($1, 'app', $2, $3, $4, $5, $6, $7, $8)";
        let (slot, ends) =
            (format!("{}-{}", grant.id, grant.issues % ACCESS_TOKENS_KEPT), grant.expires_at().as_second());
        let family = grant.family.as_ref().map(|family| family.name.to_string());
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            query(NEXT_REVISION).execute(&mut *tx).await?;
            let update = query(UPDATE).bind(&grant.id).bind(i64::from(grant.issues)).bind(&family);
            if update.bind(to_json(grant)?).bind(ends).execute(&mut *tx).await?.rows_affected() == 0 {
                return Err(StoreError::Overtaken);
            }
            query(KEEP_APP).bind(&grant.app_id).bind(ends + USED_APP_KEPT_S).execute(&mut *tx).await?;
            query(MAKE_ROOM).bind(&slot).execute(&mut *tx).await?;
            let insert = query(INSERT).bind(&slot).bind(token.athlete.as_str()).bind(&token.name);
            let insert = insert.bind(token.digest.to_string()).bind(token.scopes.to_string());
            insert.bind(token.expires_at.as_second()).bind(&grant.id).bind(&token.resource).execute(&mut *tx).await?;
            Ok(tx.commit().await?)
        })
    }

    pub async fn delete_grant(&self, id: &str) -> Stored<()> {
        self.change_directory("delete from grants where id = $1", id).await
    }

    /// The directory's revision stays, since the tokens that go with these can no longer even stop a machine.
    pub async fn delete_grants_and_apps_expired(&self, now: Timestamp) -> Stored<()> {
        for delete in ["delete from grants where expires_at <= $1", "delete from apps where expires_at <= $1"] {
            on_pool!(self, pool => query(delete).bind(now.as_second()).execute(pool).await?.rows_affected());
        }
        Ok(())
    }
}
