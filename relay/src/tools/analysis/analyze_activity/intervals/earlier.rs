//! Earlier workouts like this one, from the digests alone.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use spotter_model::ActivityId;
use spotter_science::Training;
use spotter_science::comparison::{SetChange, landmarks, nearest};
use spotter_science::intervals::RepSet;

use crate::logbook::{Activity, Records};
use crate::tools::analysis::parts::{ChangeView, SetView, progress_in_words};

const MONTH_DAYS: i32 = 30;

pub struct Earlier {
    day: Date,
    /// Every interval session of the sport before this one, latest first.
    sessions: Vec<(Date, ActivityId, RepSet)>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LikeWorkout {
    id: ActivityId,
    date: String,
    days_before: i32,
    main_set: SetView,
    this_one: ChangeView,
}

impl Earlier {
    pub fn than(activity: &Activity, records: &Records, training: &Training) -> Self {
        let (start, kind) = (records.calendar().place(activity.start), activity.kind());
        let before = training.inputs.entries.iter().rev().filter(|other| other.kind == kind && other.start < start.at);
        let sessions = before.filter_map(|other| {
            let set = other.digest.main_set?;
            // A wrist's guess at speed cannot be held against a measured one.
            let is_sound = set.power.is_some() || other.digest.speed_is_trusted == activity.digest.speed_is_trusted;
            is_sound.then(|| (other.date, other.id.clone(), set))
        });
        Self { day: start.date, sessions: sessions.collect() }
    }

    /// A few of the like ones, and in words how `set` stands against the last and against that of a month before.
    pub fn like(&self, set: &RepSet) -> (Vec<LikeWorkout>, String) {
        let compared = self.sessions.iter().filter_map(|session| Some((session, SetChange::of(&session.2, set)?)));
        let like: Vec<_> = compared.collect();
        let dates: Vec<Date> = like.iter().map(|((date, ..), _)| *date).collect();
        let days_before = |index: usize| (self.day - dates[index]).get_days();
        let view = |index: usize| {
            let ((date, id, theirs), change) = like[index];
            let (id, date, days_before) = (id.clone(), date.to_string(), days_before(index));
            LikeWorkout { id, date, days_before, main_set: theirs.into(), this_one: change.into() }
        };
        let against = |index: usize| {
            let progress = progress_in_words(set.measure, &like[index].1);
            format!(" Against the like workout of {} it was {progress}.", dates[index])
        };
        let words = match nearest(self.day, &dates, MONTH_DAYS) {
            None => " No earlier workout is like it.".into(),
            Some(0) => against(0),
            Some(month) => against(0) + &against(month),
        };
        (landmarks(self.day, &dates).into_iter().map(view).collect(), words)
    }
}
