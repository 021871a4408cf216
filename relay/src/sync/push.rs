//! The jobs that write to intervals.icu. Each is safe to repeat, and is read back.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::civil::Date;
use serde_json::{Map, Value};
use spotter_intervals::oauth::Area;
use spotter_intervals::{ActivityEdit, Client, NewGear, Upload, WellnessEdit};
use spotter_model::ActivityId;
use spotter_model::activity::SELF_REPORTED;
use spotter_model::recording::Recording;
use spotter_model::wellness::{Reading, Wellness};
use spotter_provider::history::{Days, History};
use spotter_provider::{Failure, Provider, RemoteId};

use super::edits::reported;
use super::gear;
use super::worker::{Halt, Work};
use crate::connections::{Field, Mishap, NoteKind, Task, Why, Write};
use crate::logbook::{Activity, GearKind, LinkedGear, Logbook, Records, Source, gear_key};
use crate::store::{StoreError, corrupt, until_not_overtaken};

/// Starts the `external_id` of an upload. The recording's id follows.
const OURS: &str = "spotter-";

/// How intervals.icu's copy differs from what was meant. `None` if there was nothing to send.
type Sent = Result<Option<Vec<String>>, Halt>;

pub async fn write(work: &mut Work<'_>, client: &Client, write: &Write) -> Result<(), Halt> {
    // The draft that queued this may not be committed yet.
    drop(work.shared.draft(&work.key.athlete).await?);
    let logbook = work.shared.logbook(&work.key.athlete).await?;
    let day = |date| logbook.days.get(date);
    let sent = match write {
        Write::Activity(id, fields) => activity(work, client, &logbook, id, fields).await,
        Write::Figures(date) => {
            figures(work, client, *date, day(date).and_then(|day| day.observed.get(SELF_REPORTED).copied())).await
        }
        Write::Weight(date) => {
            let weight_kg = logbook.profile.person.weight_kg;
            figures(work, client, *date, Some(Wellness { weight_kg, ..Wellness::default() })).await
        }
        Write::Report(date) => {
            let reported = Some(day(date).map(|day| reported(&day.report)).unwrap_or_default());
            let edit = WellnessEdit { reported, ..WellnessEdit::default() };
            client.edit_wellness(*date, &edit).await.map(Some).map_err(Halt::from)
        }
        Write::Gear(key) => one_gear(work, client, &logbook, key).await,
        Write::Upload(id) => upload(work, client, &logbook, id).await,
    };
    let sent = match sent {
        Ok(sent) => Ok(sent),
        Err(Halt::Provider(failure)) => Err(failure),
        Err(halt) => return Err(halt),
    };
    if let Some(differences) = work.outcome.part(NoteKind::Write, write, sent)?.flatten() {
        work.outcome.tally.written += u32::from(differences.is_empty());
        work.outcome.mishaps.extend(differences.iter().map(|why| Mishap::new(NoteKind::Write, write, why)));
    }
    Ok(())
}

/// False while an edit's activity is not at intervals.icu.
pub fn is_ready(write: &Write, records: &Records) -> bool {
    let Write::Activity(id, _) = write else { return true };
    records.activity(id).is_none_or(|(_, activity)| at_intervals(activity).next().is_some())
}

pub fn at_intervals(activity: &Activity) -> impl Iterator<Item = &RemoteId> {
    activity.remotes().filter(|remote| remote.is_at(Provider::Intervals)).map(|remote| &remote.id)
}

async fn activity(
    work: &Work<'_>,
    client: &Client,
    logbook: &Logbook,
    id: &ActivityId,
    fields: &BTreeSet<Field>,
) -> Sent {
    let Some((_, activity)) = logbook.activity(id) else { return Ok(None) };
    let (ours, mut edit, mut differences) = (&activity.edits.about, ActivityEdit::default(), vec![]);
    for field in fields {
        match field {
            Field::Name => edit.name = ours.name.clone().filter(|name| !name.is_empty()),
            Field::Notes => edit.notes = ours.notes.clone(),
            Field::Type => edit.kind = ours.kind,
            Field::Rpe => edit.rpe = Some(ours.rpe),
            Field::Mood => edit.mood = Some(ours.mood),
            Field::Gear => match ours.gear.as_deref() {
                Some("") => differences.push("the gear: intervals.icu has no way to take it off".into()),
                Some(name) => edit.gear = linked(work, client, logbook, &gear_key(name), &mut differences).await?,
                None => {}
            },
        }
    }
    for remote in at_intervals(activity) {
        differences.extend(client.edit_activity(remote, &edit).await?);
    }
    Ok(Some(differences))
}

async fn figures(work: &Work<'_>, client: &Client, date: Date, measured: Option<Wellness>) -> Sent {
    let Some(measured) = measured.filter(|values| !values.is_empty()) else { return Ok(None) };
    // What a device measured is never written over: intervals.icu may hold the only copy.
    let logbook = work.shared.logbook(&work.key.athlete).await?;
    let mut held = client.wellness(&(date..=date)).await?.data.into_iter().find(|reading| reading.date == date);
    held.iter_mut().for_each(|reading| drop_our_own(reading, &logbook));
    let (theirs, mut ours) = (held.map(|reading| by_name(reading.values)).unwrap_or_default(), by_name(measured));
    let is_overruled = ours.iter().any(|(name, value)| theirs.get(name).is_some_and(|held| held != value));
    let kept = is_overruled.then(|| "it has a figure of its own for that day, which is not written over".to_owned());
    ours.retain(|name, _| !theirs.contains_key(name));
    let measured: Wellness = serde_json::from_value(ours.into()).unwrap_or_default();
    if measured.is_empty() {
        return Ok(kept.map(|why| vec![why]));
    }
    // Before they are sent, so that no kill lets them come back as a measurement.
    let mark = || async {
        let mut draft = work.shared.draft(&work.key.athlete).await?;
        draft.days.or_default(date).written_through.extend(by_name(measured).into_iter().map(|(name, _)| name));
        draft.commit().await
    };
    until_not_overtaken(mark).await?;
    let differences = client.edit_wellness(date, &WellnessEdit { measured, reported: None }).await?;
    Ok(Some(differences.into_iter().chain(kept).collect()))
}

pub fn drop_our_own(reading: &mut Reading, records: &Records) {
    if let Some(day) = records.days.get(&reading.date).filter(|day| !day.written_through.is_empty()) {
        let mut values = by_name(reading.values);
        values.retain(|name, _| !day.written_through.contains(name));
        reading.values = serde_json::from_value(values.into()).unwrap_or_default();
    }
}

fn by_name(values: Wellness) -> Map<String, Value> {
    serde_json::to_value(values).and_then(serde_json::from_value).unwrap_or_default()
}

async fn one_gear(work: &Work<'_>, client: &Client, logbook: &Logbook, key: &str) -> Sent {
    let mut differences = vec![];
    let Some(id) = linked(work, client, logbook, key, &mut differences).await? else { return Ok(None) };
    differences.extend(match logbook.gear.get(&key.into()).and_then(|gear| gear.retired) {
        Some(on) => client.retire_gear(&id, on).await?,
        None => client.restore_gear(&id).await?,
    });
    Ok(Some(differences))
}

/// Its id at intervals.icu, where it is added if it is new and in use.
async fn linked(
    work: &Work<'_>,
    client: &Client,
    records: &Records,
    key: &str,
    differences: &mut Vec<String>,
) -> Result<Option<RemoteId>, Halt> {
    let known = gear::remote_id(records, Provider::Intervals, key);
    let ours = records.gear.get(&key.into()).filter(|gear| gear.kind != GearKind::Machine && gear.retired.is_none());
    let Some(ours) = ours.filter(|_| known.is_none()) else { return Ok(known) };
    let (name, is_shoes) = (ours.name.clone(), ours.kind == GearKind::Shoes);
    let added = client.add_gear(&NewGear { name, is_shoes, distance: Some(ours.starting_distance) }).await?;
    let link = || async {
        let mut draft = work.shared.draft(&work.key.athlete).await?;
        let link = LinkedGear { key: key.into(), is_retired: false, total_m: None, start_m: None };
        draft.provided.by.entry(Provider::Intervals).or_default().gear.entry(added.id.clone()).or_insert(link);
        draft.commit().await
    };
    until_not_overtaken(link).await?;
    differences.extend(added.differences);
    Ok(Some(added.id))
}

/// For days that have just been listed, so that what intervals.icu has from a watch is known.
pub async fn queue_uploads(work: &mut Work<'_>, days: &Days) -> Result<(), StoreError> {
    let connection = work.shared.connection(&work.key.athlete, work.key.provider).await?;
    let Some(since) = connection.filter(|it| it.state.may_write(Area::Activity)).and_then(|it| it.state.uploads_since)
    else {
        return Ok(());
    };
    let logbook = work.shared.logbook(&work.key.athlete).await?;
    let calendar = logbook.calendar();
    for (id, activity) in logbook.activities.iter().filter(|(_, activity)| to_upload(activity).is_some()) {
        let placed = calendar.place(activity.start);
        if days.contains(&placed.date) && placed.date >= calendar.date_at(since) {
            work.outcome.follow_ups.push(Task::Write(Write::Upload(id.clone())));
        }
    }
    Ok(())
}

fn to_upload(activity: &Activity) -> Option<&Source> {
    activity
        .sources
        .iter()
        .find(|source| source.outline.agent.is_some() && !source.outline.is_simulated)
        .filter(|_| at_intervals(activity).count() == 0)
}

async fn upload(work: &mut Work<'_>, client: &Client, logbook: &Arc<Logbook>, id: &ActivityId) -> Sent {
    let connection = work.shared.connection(&work.key.athlete, work.key.provider).await?;
    let activity = logbook.activity(id).filter(|_| connection.is_some_and(|it| it.state.uploads_since.is_some()));
    let Some((activity, source)) = activity.and_then(|(_, it)| Some((it, to_upload(it)?))) else { return Ok(None) };
    let Some(digest) = source.file() else { return Ok(None) };
    let Some(bytes) = work.shared.store.file(&work.key.athlete, digest).await? else { return Ok(None) };
    let as_fit = move || {
        let recording = Recording::from_json(&bytes).map_err(|error| error.to_string())?;
        spotter_files::fit::write(&recording).map_err(|error| error.to_string())
    };
    let file = tokio::task::spawn_blocking(as_fit).await.map_err(corrupt)?;
    let file = file.map_err(|why| Failure::Refused(format!("no FIT file can be made of it: {why}")))?;
    let (date, name) = (logbook.calendar().place(activity.start).date, activity.text(|about| &about.name));
    let external_id = &format!("{OURS}{}", source.id);
    let uploaded = client.upload(&Upload { file: &file, external_id, date, name, entry: None }).await?;
    // Its row is what tells that it is there, and where edits go. The provider's day may not be ours.
    let (from, to) = (date.yesterday().unwrap_or(date), date.tomorrow().unwrap_or(date));
    work.outcome.follow_ups.push(Task::Read { from, to, why: Why::Asked });
    Ok(uploaded.is_new.then_some(uploaded.differences))
}

/// Whether this is the `external_id` of a recording that we hold.
pub fn is_ours(external_id: &str, records: &Records) -> bool {
    external_id.strip_prefix(OURS).and_then(|id| id.parse().ok()).is_some_and(|id| records.activity(&id).is_some())
}
