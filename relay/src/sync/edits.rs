//! Notices what a change to the logbook means for intervals.icu.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use spotter_coach::Report;
use spotter_intervals::Reported;
use spotter_intervals::oauth::Area;
use spotter_model::activity::{About, SELF_REPORTED};
use spotter_provider::Provider;
use spotter_science::calendar::days_between;

use super::push::at_intervals;
use crate::connections::{Field, Write};
use crate::logbook::{Day, GearKind, Records};
use crate::relay::Draft;
use crate::store::StoreError;

const PATIENCE: Duration = Duration::from_secs(2);
/// A workout this fresh may yet reach intervals.icu.
const ARRIVAL_DAYS: i32 = 7;

/// Call it just before the commit: a kill in between then costs a needless write and never a lost one, and a worker
/// waits for the draft. It asks nothing of the provider, and cannot fail.
pub async fn queue_edits(draft: &Draft<'_>) {
    let (shared, athlete) = draft.owner();
    let queue = async {
        let Some(connection) = shared.connection(athlete, Provider::Intervals).await? else { return Ok(()) };
        let mut writes = edits(draft.before(), draft);
        writes.retain(|write| connection.state.may_write(write.area()));
        if !writes.is_empty() {
            let (key, now) = (&connection.row.key, Timestamp::now());
            shared
                .change_connection(key, |it| writes.iter().for_each(|write| it.progress.add_write(write.clone(), now)))
                .await?;
            shared.syncing.wake();
        }
        Ok(())
    };
    if let Err(error) = tokio::time::timeout(PATIENCE, queue).await.unwrap_or(Err(StoreError::Stalled)) {
        tracing::warn!(%error, "an edit may not reach intervals.icu");
    }
}

fn edits(before: &Records, after: &Records) -> Vec<Write> {
    let (calendar, today, mut writes) = (after.calendar(), after.today(), vec![]);
    for (key, gear) in after.gear.iter().filter(|(_, gear)| gear.kind != GearKind::Machine) {
        if before.gear.get(key).is_none_or(|old| old.retired.is_some() != gear.retired.is_some()) {
            writes.push(Write::Gear(key.clone()));
        }
    }
    for (id, activity) in after.activities.iter().take_while(|_| !after.activities.is(&before.activities)) {
        let Some(old) = before.activities.get(id) else { continue };
        let fields = changed_fields(&old.edits.about, &activity.edits.about);
        let may_arrive =
            || !activity.is_self_reported() && days_between(calendar.place(activity.start).date, today) <= ARRIVAL_DAYS;
        if !fields.is_empty() && (at_intervals(activity).next().is_some() || may_arrive()) {
            writes.push(Write::Activity(id.clone(), fields));
        }
    }
    if !after.days.is(&before.days) {
        for date in BTreeSet::from_iter(before.days.iter().chain(after.days.iter()).map(|(date, _)| *date)) {
            let [old, new] = [before, after].map(|records| records.days.get(&date));
            let figures = |day: Option<&Day>| day?.observed.get(SELF_REPORTED).copied();
            let report = |day: Option<&Day>| day.map(|day| reported(&day.report)).unwrap_or_default();
            writes.extend((figures(new).is_some() && figures(new) != figures(old)).then_some(Write::Figures(date)));
            writes.extend((report(new) != report(old)).then_some(Write::Report(date)));
        }
    }
    let weight = after.profile.person.weight_kg;
    let is_news = weight.is_some() && weight != before.profile.person.weight_kg;
    writes.extend((is_news && !writes.contains(&Write::Figures(today))).then_some(Write::Weight(today)));
    writes
}

fn changed_fields(old: &About, new: &About) -> BTreeSet<Field> {
    let changes = [
        (Field::Name, old.name != new.name),
        (Field::Notes, old.notes != new.notes),
        (Field::Type, old.kind != new.kind),
        (Field::Gear, old.gear != new.gear),
        (Field::Rpe, old.rpe != new.rpe),
        (Field::Mood, old.mood != new.mood),
    ];
    changes.into_iter().filter_map(|(field, is_changed)| is_changed.then_some(field)).collect()
}

/// Red flags stay here, and so do the words of a day that has one, since they are likely to tell of it.
pub fn reported(report: &Report) -> Reported {
    let Report { soreness, fatigue, stress, mood, motivation, .. } = *report;
    let words = if report.red_flags.is_empty() { report.words.clone() } else { vec![] };
    Reported { soreness, fatigue, stress, mood, motivation, words }
}

impl Write {
    pub fn area(&self) -> Area {
        match self {
            Self::Activity(..) | Self::Upload(_) => Area::Activity,
            Self::Figures(_) | Self::Report(_) | Self::Weight(_) => Area::Wellness,
            Self::Gear(_) => Area::Settings,
        }
    }
}

impl std::fmt::Display for Write {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Activity(id, _) => write!(f, "the edit of activity {id}"),
            Self::Figures(date) | Self::Report(date) | Self::Weight(date) => write!(f, "wellness of {date}"),
            Self::Gear(key) => write!(f, "the gear {key:?}"),
            Self::Upload(id) => write!(f, "the upload of activity {id}"),
        }
    }
}
