//! Recordings that have partly arrived. Each is known by its agent and the digest of the whole.

use jiff::Timestamp;
use spotter_link::Digest;
use spotter_model::AgentId;
use sqlx::{query, query_scalar};

use super::{Store, Stored};

/// Unfinished uploads that an agent may have beside the one it starts. Older ones are dropped, and start again.
const OTHERS_KEPT: i64 = 3;

impl Store {
    /// How many bytes have arrived.
    pub async fn upload_length(&self, agent: &AgentId, whole: Digest) -> Stored<u64> {
        const LENGTH: &str = "select cast(coalesce(max(start + length(content)), 0) as bigint)
            from upload_chunks where agent_id = $1 and sha256 = $2";
        let length: i64 = on_pool!(self, pool => {
            query_scalar(LENGTH).bind(agent.as_str()).bind(whole.to_string()).fetch_one(pool).await?
        });
        Ok(length.unsigned_abs())
    }

    /// A chunk that is already there is left as it is.
    pub async fn append_upload(
        &self,
        agent: &AgentId,
        whole: Digest,
        start: u64,
        data: &[u8],
        now: Timestamp,
    ) -> Stored<()> {
        const MAKE_ROOM: &str = "delete from upload_chunks where agent_id = $1 and sha256 not in (select sha256
            from upload_chunks where agent_id = $1 group by sha256 order by max(received_at) desc, sha256 limit $2)";
        const INSERT: &str = "insert into upload_chunks (agent_id, sha256, start, content, received_at)
            values ($1, $2, $3, $4, $5) on conflict do nothing";
        on_pool!(self, pool => {
            if start == 0 {
                query(MAKE_ROOM).bind(agent.as_str()).bind(OTHERS_KEPT).execute(pool).await?;
            }
            let insert = query(INSERT).bind(agent.as_str()).bind(whole.to_string()).bind(start as i64);
            insert.bind(data).bind(now.as_second()).execute(pool).await?;
        });
        Ok(())
    }

    pub async fn upload_content(&self, agent: &AgentId, whole: Digest) -> Stored<Vec<u8>> {
        const CHUNKS: &str = "select content from upload_chunks where agent_id = $1 and sha256 = $2 order by start";
        let chunks: Vec<Vec<u8>> = on_pool!(self, pool => {
            query_scalar(CHUNKS).bind(agent.as_str()).bind(whole.to_string()).fetch_all(pool).await?
        });
        Ok(chunks.concat())
    }

    pub async fn delete_upload(&self, agent: &AgentId, whole: Digest) -> Stored<()> {
        const DELETE: &str = "delete from upload_chunks where agent_id = $1 and sha256 = $2";
        on_pool!(self, pool => {
            query(DELETE).bind(agent.as_str()).bind(whole.to_string()).execute(pool).await?;
        });
        Ok(())
    }

    /// Drops whole uploads that have had no chunk since `cutoff`.
    pub async fn delete_uploads_before(&self, cutoff: Timestamp) -> Stored<()> {
        const DELETE: &str = "delete from upload_chunks where (agent_id, sha256) in
            (select agent_id, sha256 from upload_chunks group by agent_id, sha256 having max(received_at) < $1)";
        on_pool!(self, pool => {
            query(DELETE).bind(cutoff.as_second()).execute(pool).await?;
        });
        Ok(())
    }
}
