//! What follows from the records, kept for as long as they and the day stay the same.

use std::sync::{Arc, Mutex};

use jiff::civil::Date;
use spotter_model::ActivityId;
use spotter_science::training::{Ability, Entry, Inputs, ThresholdWarning};
use spotter_science::{Training, WellnessLog};
use tokio::sync::OnceCell;

use super::activity::open_questions;
use super::{Gear, Raced, Records, Wear};
use crate::lock::lock;

/// What is not public is worked out when first asked for.
pub struct Derived {
    from: Records,
    today: Date,
    pub training: Arc<Training>,
    /// These two are of today.
    pub ability: Option<Ability>,
    pub threshold_warnings: Vec<ThresholdWarning>,
    pub raced: Raced,
    /// As [`open_questions`].
    pub doubts: Vec<(ActivityId, ActivityId)>,
    sources: OnceCell<Vec<String>>,
    texts: OnceCell<Vec<String>>,
    wear: OnceCell<Vec<Wear>>,
}

impl Derived {
    pub(super) async fn of(kept: &Mutex<Option<Arc<Self>>>, records: &Records) -> Arc<Self> {
        let today = records.today();
        if let Some(kept) = lock(kept).as_ref().filter(|kept| kept.today == today && same_inputs(&kept.from, records)) {
            return kept.clone();
        }
        let derived = Arc::new(off_thread(records, move |records| Self::new(records, today)).await);
        lock(kept).insert(derived).clone()
    }

    fn new(records: &Records, today: Date) -> Self {
        let raced = records.raced();
        let training = Arc::new(Training::new(inputs(records, &raced, today)));
        let (ability, threshold_warnings) = (training.ability(today), training.threshold_warnings(today));
        let doubts = doubts(records);
        let (sources, texts, wear) = Default::default();
        Self {
            from: records.clone(),
            today,
            training,
            ability,
            threshold_warnings,
            raced,
            doubts,
            sources,
            texts,
            wear,
        }
    }

    pub(super) fn doubts_in(kept: &Mutex<Option<Arc<Self>>>, records: &Records) -> Vec<(ActivityId, ActivityId)> {
        let kept = lock(kept).clone().filter(|kept| kept.from.activities.is(&records.activities));
        kept.map_or_else(|| doubts(records), |kept| kept.doubts.clone())
    }

    /// As [`Records::source_names`].
    pub async fn sources(&self) -> &[String] {
        let names = |records: &Records| records.source_names().into_iter().map(String::from).collect();
        self.sources.get_or_init(|| off_thread(&self.from, names)).await
    }

    /// What a search looks through, for each of the training's entries.
    pub async fn texts(&self) -> &[String] {
        let training = self.training.clone();
        let texts = move |records: &Records| {
            let text = |entry: &Entry| records.activities.get(&entry.id).map(|it| it.searchable()).unwrap_or_default();
            training.inputs.entries.iter().map(text).collect()
        };
        self.texts.get_or_init(|| off_thread(&self.from, texts)).await
    }

    /// As [`Records::worn_gear`].
    pub async fn worn_gear(&self) -> Vec<(&Gear, Wear)> {
        let wear = |records: &Records| records.worn_gear().into_iter().map(|(_, wear)| wear).collect();
        let mut gear = Vec::from_iter(self.from.gear.values());
        gear.sort_by_key(|gear| &gear.name);
        gear.into_iter().zip(self.wear.get_or_init(|| off_thread(&self.from, wear)).await.iter().copied()).collect()
    }
}

fn doubts(records: &Records) -> Vec<(ActivityId, ActivityId)> {
    open_questions(records).map(|(one, other)| (one.clone(), other.clone())).collect()
}

async fn off_thread<T: Send + 'static>(records: &Records, work: impl FnOnce(&Records) -> T + Send + 'static) -> T {
    let records = records.clone();
    let done = tokio::task::spawn_blocking(move || work(&records)).await;
    done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// Must name every shelf that anything here reads.
fn same_inputs(one: &Records, other: &Records) -> bool {
    one.profile.is(&other.profile)
        && one.time_zones.is(&other.time_zones)
        && one.thresholds.is(&other.thresholds)
        && one.activities.is(&other.activities)
        && one.days.is(&other.days)
        && one.gear.is(&other.gear)
        && one.goals.is(&other.goals)
}

fn inputs(records: &Records, raced: &Raced, today: Date) -> Inputs {
    let calendar = records.calendar();
    let entries = records.activities.iter().map(|(id, activity)| {
        let placed = calendar.place(activity.start);
        Entry {
            id: id.clone(),
            kind: activity.kind(),
            start: placed.at,
            date: placed.date,
            is_race: raced.is_race(id, activity),
            rpe: activity.told(|about| about.rpe),
            self_reported: activity.is_self_reported(),
            weather: activity.told(|about| about.weather),
            digest: activity.digest.clone(),
        }
    });
    let mut entries: Vec<Entry> = entries.collect();
    entries.sort_by_key(|entry| (entry.date, entry.start));
    let wellness = WellnessLog {
        days: records.days.iter().map(|(date, day)| (*date, day.observed.clone())).collect(),
        primary_source: records.profile.primary_source.clone(),
    };
    let (person, thresholds) = (records.profile.person, (*records.thresholds).clone());
    let volume_spike = records.profile.methodology.get(spotter_coach::Limit::VolumeSpike);
    Inputs { volume_spike, person, thresholds, wellness: Arc::new(wellness), entries, today }
}
