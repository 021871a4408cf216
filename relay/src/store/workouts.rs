//! Each athlete's library.

use spotter_model::workout::Workout;
use spotter_model::{AthleteId, WorkoutId};
use sqlx::{query, query_as, query_scalar};

use super::{Store, Stored, from_json, parse, to_json};

/// In one library.
pub const MAX_WORKOUTS: u32 = 1000;

pub(super) const INSERT_WORKOUT: &str = "insert into workouts (athlete_id, id, document) values ($1, $2, $3)";
const COUNT: &str = "select count(*) from workouts where athlete_id = $1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    Added,
    Replaced,
    LibraryFull,
}

impl Store {
    pub async fn save_workout(&self, athlete: &AthleteId, id: &WorkoutId, workout: &Workout) -> Stored<Saved> {
        // Changes nothing, and makes saves to one library take turns.
        const LOCK: &str = "update athletes set time_zone = time_zone where id = $1";
        const REPLACE: &str = "update workouts set document = $3 where athlete_id = $1 and id = $2";
        let (athlete, id, document) = (athlete.as_str(), id.as_str(), to_json(workout)?);
        on_pool!(self, pool => {
            let mut tx = pool.begin().await?;
            query(LOCK).bind(athlete).execute(&mut *tx).await?;
            let replaced = query(REPLACE).bind(athlete).bind(id).bind(&document).execute(&mut *tx).await?;
            let count: i64 = query_scalar(COUNT).bind(athlete).fetch_one(&mut *tx).await?;
            let saved = if replaced.rows_affected() == 1 {
                Saved::Replaced
            } else if count >= MAX_WORKOUTS.into() {
                Saved::LibraryFull
            } else {
                query(INSERT_WORKOUT).bind(athlete).bind(id).bind(&document).execute(&mut *tx).await?;
                Saved::Added
            };
            tx.commit().await?;
            Ok(saved)
        })
    }

    pub async fn workout(&self, athlete: &AthleteId, id: &WorkoutId) -> Stored<Option<Workout>> {
        const ONE: &str = "select document from workouts where athlete_id = $1 and id = $2";
        let document: Option<String> = on_pool!(self, pool => {
            query_scalar(ONE).bind(athlete.as_str()).bind(id.as_str()).fetch_optional(pool).await?
        });
        document.as_deref().map(from_json).transpose()
    }

    /// In order of id, with the size of the whole library.
    pub async fn workouts(
        &self,
        athlete: &AthleteId,
        skip: u64,
        most: u32,
    ) -> Stored<(Vec<(WorkoutId, Workout)>, u64)> {
        const PAGE: &str = "select id, document from workouts where athlete_id = $1 order by id limit $2 offset $3";
        let (rows, total): (Vec<(String, String)>, i64) = on_pool!(self, pool => (
            query_as(PAGE).bind(athlete.as_str()).bind(i64::from(most)).bind(skip as i64).fetch_all(pool).await?,
            query_scalar(COUNT).bind(athlete.as_str()).fetch_one(pool).await?,
        ));
        let workouts = rows.iter().map(|(id, document)| Ok((parse(id)?, from_json(document)?)));
        Ok((workouts.collect::<Stored<_>>()?, total.unsigned_abs()))
    }

    /// False if there was none.
    pub async fn delete_workout(&self, athlete: &AthleteId, id: &WorkoutId) -> Stored<bool> {
        const DELETE: &str = "delete from workouts where athlete_id = $1 and id = $2";
        on_pool!(self, pool => {
            Ok(query(DELETE).bind(athlete.as_str()).bind(id.as_str()).execute(pool).await?.rows_affected() == 1)
        })
    }
}
