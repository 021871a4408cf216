//! The workouts that every new athlete's library begins with. They are then the athlete's own, to change or delete.

use anyhow::Context;
use spotter_model::WorkoutId;
use spotter_model::workout::Workout;

macro_rules! documents {
    ($($id:literal),+ $(,)?) => { [$(($id, include_str!(concat!("../../starter/", $id, ".json")))),+] };
}

pub fn workouts() -> anyhow::Result<Vec<(WorkoutId, Workout)>> {
    let documents = documents![
        "brisk-walk",
        "run-walk",
        "easy-run",
        "easy-run-by-heart-rate",
        "long-run",
        "threshold-run",
        "run-intervals",
        "hill-repeats",
        "easy-spin",
        "ramp-test",
        "endurance-ride",
        "sweet-spot",
        "threshold-ride",
        "vo2max-ride",
    ];
    let read = |(id, json): (&str, &str)| Ok((id.parse()?, Workout::from_json(json).context(id.to_owned())?));
    documents.into_iter().map(read).collect()
}
