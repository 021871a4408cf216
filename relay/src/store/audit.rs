//! The audit log.

use jiff::Timestamp;
use spotter_model::{AgentId, AthleteId};
use sqlx::{QueryBuilder, query, query_as};

use super::{Store, Stored, corrupt, parse};

const LINES_A_STATEMENT: usize = 100;

impl Store {
    pub async fn append_audit(&self, lines: &[AuditLine]) -> Stored<()> {
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            for lines in lines.chunks(LINES_A_STATEMENT) {
                let mut insert = QueryBuilder::new(
                    "insert into audit (athlete_id, called_at, client, tool, agents, outcome, command) select * from (",
                );
                insert.push_values(lines, |mut row, line| {
                    row.push_bind(line.athlete.as_str()).push_bind(line.at.as_second()).push_bind(&line.client);
                    row.push_bind(line.tool).push_bind(Vec::from_iter(line.agents.iter().map(AgentId::as_str)).join(" "));
                    row.push_bind(&line.outcome).push_bind(&line.command);
                });
                // A line about an athlete who has gone since is skipped, or it would fail its batch for ever.
                insert.push(") as lines where column1 in (select id from athletes)");
                insert.build().persistent(lines.len() == LINES_A_STATEMENT).execute(&mut *tx).await?;
            }
            Ok(tx.commit().await?)
        })
    }

    /// Newest first: the athlete's own calls that reached an agent, and anyone's stops of an agent that they share.
    pub async fn commands(&self, athlete: &AthleteId, skip: u32, most: u32) -> Stored<Vec<Commanded>> {
        const PAGE: &str = "select athlete_id, called_at, client, tool, agents, outcome, command from audit
            where agents <> '' and (athlete_id = $1 or tool = 'stop_workout' and exists (
                select 1 from agent_athletes own
                where own.athlete_id = $1 and ' ' || audit.agents || ' ' like '% ' || own.agent_id || ' %'))
            order by called_at desc, tool desc limit $2 offset $3";
        type Line = (String, i64, String, String, String, String, Option<String>);
        let lines: Vec<Line> = on_pool!(self, pool => {
            query_as(PAGE).bind(athlete.as_str()).bind(i64::from(most)).bind(i64::from(skip)).fetch_all(pool).await?
        });
        let commanded = |(athlete, at, client, tool, agents, outcome, command): Line| {
            let (at, agents) = (Timestamp::from_second(at).map_err(corrupt)?, agents.split(' ').map(parse));
            Ok(Commanded {
                athlete: parse(&athlete)?,
                agents: agents.collect::<Stored<_>>()?,
                at,
                client,
                tool,
                command,
                outcome,
            })
        };
        lines.into_iter().map(commanded).collect()
    }

    pub async fn delete_audit_before(&self, cutoff: Timestamp) -> Stored<()> {
        on_pool!(self, pool => {
            query("delete from audit where called_at < $1").bind(cutoff.as_second()).execute(pool).await?;
        });
        Ok(())
    }
}

/// Arguments and answers are left out, since they are health data, but for what a machine was told.
#[derive(Clone, Debug)]
pub struct AuditLine {
    pub athlete: AthleteId,
    pub at: Timestamp,
    pub client: String,
    pub tool: &'static str,
    pub agents: Vec<AgentId>,
    pub command: Option<String>,
    /// `ok`, or the refusal's code.
    pub outcome: String,
}

/// A line that reached an agent, read back.
pub struct Commanded {
    pub athlete: AthleteId,
    pub at: Timestamp,
    pub client: String,
    pub tool: String,
    pub agents: Vec<AgentId>,
    pub command: Option<String>,
    pub outcome: String,
}
