//! An activity in brief, and what the athlete has said of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_model::activity::{ActivityType, Mood, Start, StrengthSet};
use spotter_model::{ActivityId, Bpm, Celsius, Kcal, Kg, Watts};
use spotter_provider::Provider;
use spotter_science::Training;
use spotter_science::load::LoadMethod;
use spotter_science::strength::one_rep_max;
use spotter_science::training::{Assessment, WorkoutType};

use super::{Room, pace, round};
use crate::logbook::{Activity, Calendar, Derived, Logbook, Records};

/// What it takes to show activities of one logbook.
pub struct Viewer<'a> {
    records: &'a Records,
    calendar: Calendar,
    derived: Arc<Derived>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    id: ActivityId,
    name: Option<String>,
    r#type: ActivityType,
    /// Inferred, unless it is a race.
    workout_type: Option<WorkoutType>,
    start_time: String,
    date: String,
    /// Not counting pauses. 0 when it is not known.
    duration_sec: u32,
    /// 0 when no distance was measured.
    distance_meters: f64,
    /// Null for a ride.
    avg_pace_sec_per_km: Option<f64>,
    avg_heart_rate: Option<Bpm>,
    max_heart_rate: Option<Bpm>,
    /// Steps of both feet a minute, or revolutions a minute on a bike.
    avg_cadence: Option<f64>,
    elevation_gain_meters: Option<f64>,
    calories: Option<Kcal>,
    /// From 0 to 100. Our own stand-in, not validated.
    run_score: Option<f64>,
    /// Banister TRIMP, from heart rate. Fitness is built on `load`, not on this.
    training_load: Option<f64>,
    is_race: bool,
    race_name: Option<String>,
    location: Option<String>,
    device_name: Option<String>,
    /// The maker or service that leads: `spotter` for an agent's recording, `file` when it is not known.
    source: String,
    #[serde(flatten)]
    additions: Additions,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Additions {
    /// One scale for every sport: an hour at threshold is 100.
    load: Option<f64>,
    load_method: Option<LoadMethod>,
    avg_power_watts: Option<Watts>,
    max_power_watts: Option<Watts>,
    /// The athlete's word, with nothing measured.
    self_reported: Option<bool>,
    /// The time of day is not known, and `startTime` says noon.
    day_only: Option<bool>,
    /// Everything that was merged into it, the lead first.
    sources: Option<Vec<String>>,
    /// The providers that it was synced from.
    synced_from: Option<BTreeSet<Provider>>,
    /// Both count until update_activity is given the athlete's answer.
    possible_duplicate_of: Option<Vec<ActivityId>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Remarks {
    /// From 0 to 10.
    workout_rpe: Option<f64>,
    user_reflection: Option<Reflection>,
    notes: Option<String>,
    gear: Option<String>,
    weather: Option<Weather>,
    /// Like sets in a row are one entry.
    sets: Vec<LikeSets>,
    /// More than those listed, when there was no space for all.
    set_count: usize,
}

#[derive(Serialize, JsonSchema)]
struct Reflection {
    mood: Option<Mood>,
    text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Weather {
    temperature_c: Celsius,
    humidity_pct: Option<f64>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LikeSets {
    #[serde(flatten)]
    set: StrengthSet,
    count: usize,
    /// Estimated, from sets of up to ten reps.
    one_rep_max_kg: Option<Kg>,
}

impl<'a> Viewer<'a> {
    pub async fn of(logbook: &'a Logbook) -> Self {
        Self { records: logbook, calendar: logbook.calendar(), derived: logbook.derived().await }
    }

    /// Those that may be the same activity.
    pub fn doubts(&self, id: &ActivityId) -> impl Iterator<Item = &ActivityId> {
        let pairs = self.derived.doubts.iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        BTreeSet::from_iter(pairs.filter(|(one, _)| *one == id).map(|(_, other)| other)).into_iter()
    }

    pub fn training(&self) -> &Training {
        &self.derived.training
    }

    pub fn summary(&self, id: &ActivityId, activity: &Activity, assessed: Option<&Assessment>, room: Room) -> Summary {
        let (placed, figures, kind) = (self.calendar.place(activity.start), activity.digest.figures, activity.kind());
        let is_race = self.derived.raced.is_race(id, activity);
        let load = assessed.and_then(|it| it.load);
        let sources = activity.told_apart().map(|source| room.text(source.outline.source_name()));
        let providers: BTreeSet<_> = activity.remotes().map(|remote| remote.provider).collect();
        let doubts: Vec<_> = self.doubts(id).take(room.rows / 5).cloned().collect();
        Summary {
            id: id.clone(),
            name: room.optional(activity.text(|about| &about.name)),
            r#type: kind,
            workout_type: assessed.and_then(|it| it.workout_type),
            start_time: placed.to_string(),
            date: placed.date.to_string(),
            duration_sec: figures.timer_s,
            distance_meters: round::<0>(figures.distance.unwrap_or_default()),
            avg_pace_sec_per_km: figures.speed().and_then(pace).filter(|_| kind != ActivityType::Cycle),
            avg_heart_rate: figures.mean_heart_rate,
            max_heart_rate: figures.max_heart_rate,
            avg_cadence: figures.mean_cadence,
            elevation_gain_meters: figures.ascent.map(round::<0>),
            calories: assessed.and_then(|it| it.calories).map(|(calories, _)| calories),
            run_score: assessed.and_then(|it| it.run_score).map(|score| round::<0>(score.score)),
            training_load: assessed.and_then(|it| it.trimp).map(round::<1>),
            is_race,
            race_name: room
                .optional(activity.edits.race_name.as_deref().or(self.derived.raced.name(id)).filter(|_| is_race)),
            location: room.optional(activity.text(|about| &about.location)),
            device_name: room.optional(activity.about.device.as_deref()),
            source: sources.clone().next().unwrap_or_default(),
            additions: Additions {
                load: load.map(|load| round::<1>(load.value)),
                load_method: load.map(|load| load.method),
                avg_power_watts: figures.mean_power,
                max_power_watts: figures.max_power,
                self_reported: activity.is_self_reported().then_some(true),
                day_only: matches!(activity.start, Start::Day(_)).then_some(true),
                sources: (2..=room.rows / 2).contains(&sources.clone().count()).then(|| sources.collect()),
                synced_from: (!providers.is_empty()).then_some(providers),
                possible_duplicate_of: (!doubts.is_empty()).then_some(doubts),
            },
        }
    }

    pub fn remarks(&self, activity: &Activity, room: Room) -> Remarks {
        let (mood, text) = (activity.told(|about| about.mood), room.optional(activity.edits.reflection.as_deref()));
        let gear = self.records.gear_of(activity, &self.calendar).map(|gear| gear.name.as_str());
        let like_sets = |sets: &[StrengthSet]| {
            let set = sets.first()?;
            Some(LikeSets {
                set: StrengthSet { exercise: room.optional(set.exercise.as_deref()), ..set.clone() },
                count: sets.len(),
                one_rep_max_kg: set.weight_kg.zip(set.reps).and_then(|(weight, reps)| one_rep_max(weight, reps)),
            })
        };
        Remarks {
            workout_rpe: activity.told(|about| about.rpe),
            user_reflection: (mood.is_some() || text.is_some()).then_some(Reflection { mood, text }),
            notes: room.optional(activity.text(|about| &about.notes)),
            gear: room.optional(gear.or(activity.text(|about| &about.gear))),
            weather: activity.told(|about| about.weather).map(|weather| Weather {
                temperature_c: weather.temperature_c.rounded(),
                humidity_pct: weather.humidity_pct.map(round::<0>),
            }),
            sets: activity.sets().chunk_by(PartialEq::eq).filter_map(like_sets).take(room.rows).collect(),
            set_count: activity.sets().len(),
        }
    }
}
