//! Copies a whole database, from either engine to either. The tables are read off the migrations, so none is missed.

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, Row, query, query_as, query_scalar};

use super::{Pool, Store, Stored, corrupt, pool_options};

/// They say which processes are running.
const LEFT_OUT: [&str; 1] = ["turn"];
/// Emptied and not filled. Its rows open only with one key, so they travel as files.
const SEALED: &str = "shared_files";

struct Table {
    name: String,
    /// Each with its type.
    columns: Vec<(String, String)>,
}

impl Store {
    /// As it stands at one moment, and all of it or none. Gives the number of rows, or `None` if the other has athletes.
    pub async fn copy_into(&self, other: &Self) -> Stored<Option<u64>> {
        let (tables, mut rows_copied) = (tables().await?, 0);
        let one_moment = if self.is_postgres() { "begin isolation level repeatable read read only" } else { "begin" };
        on_pool!(self, from => on_pool!(other, to => {
            let (mut reading, mut writing) = (from.begin_with(one_moment).await?, to.begin().await?);
            // First, since it takes the lock that keeps an athlete from being added meanwhile.
            query("delete from directory").execute(&mut *writing).await?;
            if query_scalar::<_, i64>("select count(*) from athletes").fetch_one(&mut *writing).await? > 0 {
                return Ok(None);
            }
            for Table { name, .. } in tables.iter().rev() {
                query(AssertSqlSafe(format!("delete from {name}"))).execute(&mut *writing).await?;
            }
            for table in tables.iter().filter(|table| table.name != SEALED) {
                let (select, insert) = table.statements();
                let mut rows = query(AssertSqlSafe(select)).fetch(&mut *reading);
                while let Some(row) = rows.try_next().await? {
                    let mut put = query(AssertSqlSafe(insert.as_str()));
                    for (at, (_, kind)) in table.columns.iter().enumerate() {
                        put = match kind.as_str() {
                            "text" => put.bind(row.try_get::<Option<String>, _>(at)?),
                            "bigint" => put.bind(row.try_get::<Option<i64>, _>(at)?),
                            "double precision" => put.bind(row.try_get::<Option<f64>, _>(at)?),
                            "boolean" => put.bind(row.try_get::<Option<bool>, _>(at)?),
                            "bytea" => put.bind(row.try_get::<Option<Vec<u8>>, _>(at)?),
                            other => return Err(corrupt(format!("a column of type {other} cannot be copied"))),
                        };
                    }
                    rows_copied += put.execute(&mut *writing).await?.rows_affected();
                }
            }
            writing.commit().await?;
        }));
        Ok(Some(rows_copied))
    }
}

/// In the order of their making, so each comes after those that it refers to.
async fn tables() -> Stored<Vec<Table>> {
    const NAMES: &str = "select name from sqlite_master where type = 'table' and name not glob '_sqlx*' order by rowid";
    const COLUMNS: &str = "select name, lower(type) from pragma_table_info($1) order by cid";
    let pool = pool_options().max_connections(1).connect("sqlite::memory:").await?;
    Store { pool: Pool::Sqlite(pool.clone()) }.migrated().await?;
    let mut tables = vec![];
    for name in query_scalar::<_, String>(NAMES).fetch_all(&pool).await? {
        if !LEFT_OUT.contains(&name.as_str()) {
            tables.push(Table { columns: query_as(COLUMNS).bind(&name).fetch_all(&pool).await?, name });
        }
    }
    Ok(tables)
}

impl Table {
    fn statements(&self) -> (String, String) {
        let names = Vec::from_iter(self.columns.iter().map(|(name, _)| name.as_str())).join(", ");
        let values = Vec::from_iter((1..=self.columns.len()).map(|number| format!("${number}"))).join(", ");
        (format!("select {names} from {}", self.name), format!("insert into {} ({names}) values ({values})", self.name))
    }
}
