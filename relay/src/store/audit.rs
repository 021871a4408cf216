//! The audit log.

use jiff::Timestamp;
use spotter_model::AgentId;
use sqlx::query;

use super::{Store, Stored};
use crate::audit::AuditLine;

impl Store {
    pub async fn append_audit(&self, lines: &[AuditLine]) -> Stored<()> {
        // A line about an athlete who has gone since is skipped, or it would fail its batch for ever.
        const INSERT: &str = "insert into audit (athlete_id, called_at, client, tool, agents, outcome)
            select id, $2, $3, $4, $5, $6 from athletes where id = $1";
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            for line in lines {
                query(INSERT)
                    .bind(line.athlete.as_str())
                    .bind(line.at.as_second())
                    .bind(&line.client)
                    .bind(line.tool)
                    .bind(line.agents.iter().map(AgentId::as_str).collect::<Vec<_>>().join(" "))
                    .bind(&line.outcome)
                    .execute(&mut *tx)
                    .await?;
            }
            Ok(tx.commit().await?)
        })
    }

    pub async fn delete_audit_before(&self, cutoff: Timestamp) -> Stored<()> {
        on_pool!(self, pool => {
            query("delete from audit where called_at < $1").bind(cutoff.as_second()).execute(pool).await?;
        });
        Ok(())
    }
}
