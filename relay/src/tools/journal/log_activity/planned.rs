//! A planned session as done. However often it is told, it is one activity.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use spotter_coach::Situation;
use spotter_coach::matching::{REACH_DAYS, Standing};
use spotter_coach::session::{Session as Planned, SessionId};
use spotter_coach::strength::{self, Deviation};
use spotter_model::activity::{ActivityType, Session, Start, StrengthSet};
use spotter_model::text::excerpt;
use spotter_model::{ActivityId, Kg};
use spotter_science::calendar::days_between;

use super::{LogActivity, logbook_full};
use crate::intake::{self, Arrival, Intake, Taken};
use crate::logbook::{Activity, Origin, Records};
use crate::relay::Draft;
use crate::tools::{Failure, Outcome, given};

const MOST_DEVIATIONS: usize = 30;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Differed {
    exercise: String,
    /// Sets; 0 if skipped.
    #[schemars(range(min = 0, max = 20))]
    count: Option<u32>,
    #[schemars(range(min = 1, max = 1000))]
    reps: Option<u32>,
    #[schemars(range(min = 0, max = 1000))]
    weight_kg: Option<f64>,
    #[schemars(range(min = 1, max = 7200))]
    duration_sec: Option<u32>,
}

/// The activity that the session now is, and what to tell the athlete.
pub async fn log(draft: &mut Draft<'_>, said: &LogActivity, session_id: &str) -> Outcome<(ActivityId, Vec<String>)> {
    let before = draft.before().clone();
    let training = before.training().await;
    let now = before.situation(&training);
    let (session_id, planned, kind) = find(&now, said, session_id)?;
    let matching = now.matching(&(planned.date..=planned.date));
    let standing = matching.sessions.iter().find(|it| *it.id == session_id).map(|it| it.standing);
    let known = match standing {
        Some(Standing::Done(entry, _)) => Some(entry),
        _ => None,
    };
    let start = said.start(&before, known.map_or(planned.date, |entry| entry.date))?;
    let date = before.calendar().place(start).date;
    check_day(&now, planned, date)?;

    // Figures or a time of day let the usual merging decide whether a recording is this.
    let may_be_recorded = said.start_time.is_none() && (kind == ActivityType::Strength || !said.has_figures());
    let recording = recording_of(&now, &session_id, kind, date).filter(|_| may_be_recorded);
    let mut notes = vec![];
    let id = match (known, recording) {
        (Some(entry), _) if !entry.self_reported => entry.id.clone(),
        (Some(entry), Some(recording)) if is_recorded_as(&before, &entry.id, &recording) => {
            intake::merge(draft, &entry.id, &recording).await?;
            entry.id.clone()
        }
        (None, Some(recording)) => recording,
        (known, _) => {
            let earlier = known.and_then(|entry| before.activities.get(&entry.id)).and_then(summary_of);
            let summary = summarise(&now, said, planned, kind, start, earlier, &mut notes)?;
            store(draft, known.map(|entry| &entry.id), Arrival::of_planned(&session_id, summary)).await?
        }
    };
    let activity = draft.activities.get(&id).ok_or_else(Failure::internal)?;
    if !activity.is_self_reported() {
        notes.push(format!("A device recorded this session as {id}, and its measured figures stand."));
    }
    if let Some(sets) = new_sets(said, planned, activity, &mut notes)?.filter(|sets| sets != activity.sets()) {
        draft.activities.get_mut(&id).ok_or_else(Failure::internal)?.edits.sets = Some(sets);
    }
    draft.match_answers.confirm(session_id, id.clone());
    Ok((id, notes))
}

fn find<'a>(now: &Situation<'a>, said: &LogActivity, text: &str) -> Outcome<(SessionId, &'a Planned, ActivityType)> {
    let found = text.trim().parse().ok().and_then(|id| Some((now.plan.session(&id)?, id)));
    let (planned, id) = found.ok_or_else(|| {
        Failure::new(
            "unknown_session",
            format!("sessionId: the plan has no {:?}; use an id from get_plan", excerpt(text)),
        )
    })?;
    let kind = planned.sport.activity();
    let kind = kind.ok_or_else(|| Failure::invalid("sessionId", "is a rest; log what was done without it"))?;
    if said.r#type.is_some_and(|said| said != kind) {
        return Err(Failure::invalid("type", format!("the session is {kind}; log another sport without sessionId")));
    }
    Ok((id, planned, kind))
}

fn check_day(now: &Situation, planned: &Planned, date: Date) -> Outcome<()> {
    if date > now.today() {
        return Err(Failure::invalid(
            "date",
            format!("is required, since the session is planned for {}", planned.date),
        ));
    }
    if days_between(planned.date, date).abs() > REACH_DAYS {
        return Err(Failure::invalid(
            "date",
            format!("is over {REACH_DAYS} days from the session's, {}", planned.date),
        ));
    }
    Ok(())
}

/// What a device recorded of that sport on that day, unless it is another session's or the athlete has denied it.
fn recording_of(now: &Situation, id: &SessionId, kind: ActivityType, date: Date) -> Option<ActivityId> {
    let matching = now.matching(&(date..=date));
    let probable = matching.sessions.iter().filter(|it| it.id == id).filter_map(|it| it.standing.entry());
    let is_denied = |activity: &ActivityId| {
        let mut denied = now.answers.denied.iter().filter(|(session, _)| session == id);
        denied.any(|(_, other)| now.activities.current_id(other) == Some(activity))
    };
    let mut free = probable.chain(matching.unplanned.iter().copied());
    free.find(|it| it.kind == kind && !it.self_reported && !is_denied(&it.id)).map(|entry| entry.id.clone())
}

/// A second strength session in a day is rare, where a second run is not.
fn is_recorded_as(records: &Records, told: &ActivityId, recording: &ActivityId) -> bool {
    let is_apart = |one, other| records.activities.get(one).is_some_and(|it| it.distinct_from.contains(other));
    let is_untimed_lifting = |it: &Activity| it.kind() == ActivityType::Strength && matches!(it.start, Start::Day(_));
    records.activities.get(told).is_some_and(is_untimed_lifting)
        && !is_apart(told, recording)
        && !is_apart(recording, told)
}

fn summary_of(activity: &Activity) -> Option<&Session> {
    match &activity.sources.first()?.origin {
        Origin::Summary(summary) => Some(summary),
        Origin::File { .. } => None,
    }
}

/// What is said now, over what was said `earlier`, over the plan.
fn summarise(
    now: &Situation,
    said: &LogActivity,
    planned: &Planned,
    kind: ActivityType,
    start: Start,
    earlier: Option<&Session>,
    notes: &mut Vec<String>,
) -> Outcome<Session> {
    let mut summary = said.summary(kind, start)?;
    let stated = &mut summary.stated;
    if let Some(earlier) = earlier {
        stated.timer_s = stated.timer_s.or(earlier.stated.timer_s);
        stated.distance_m = stated.distance_m.or(earlier.stated.distance_m);
        stated.ascent_m = stated.ascent_m.or(earlier.stated.ascent_m);
        stated.mean_hr = stated.mean_hr.or(earlier.stated.mean_hr);
        stated.mean_power_w = stated.mean_power_w.or(earlier.stated.mean_power_w);
        summary.start = if said.date.is_none() && said.start_time.is_none() { earlier.start } else { start };
        (summary.about, summary.sets) = (earlier.about.clone(), earlier.sets.clone());
    } else {
        if !said.has_figures() {
            let is_by_distance = planned.workout.is_none() && planned.duration_s.is_none() && planned.sets.is_empty();
            stated.distance_m = planned.distance_m.filter(|_| is_by_distance);
            stated.timer_s = Some(now.estimate(planned).seconds.into()).filter(|_| !is_by_distance);
            notes.push("Its length is the plan's. If it differed, give durationSec or distanceMeters.".into());
        }
        summary.about.name = summary.about.name.or(Some(planned.name.clone()));
    }
    if said.has_figures() {
        super::check_figures(&summary)?;
    }
    Ok(summary)
}

async fn store(draft: &mut Draft<'_>, known: Option<&ActivityId>, arrival: Arrival) -> Outcome<ActivityId> {
    let id = match known {
        Some(id) => id.clone(),
        None => match Intake::new(draft, true).take(draft, arrival.clone()).await? {
            Taken::Added(id) | Taken::Merged(id) => return Ok(id),
            Taken::Known(id) => id,
            Taken::Retracted | Taken::LogbookFull => return Err(logbook_full()),
        },
    };
    intake::restate(draft, &id, arrival).await?;
    Ok(id)
}

/// `None` leaves the activity's sets as they are.
fn new_sets(
    said: &LogActivity,
    planned: &Planned,
    activity: &Activity,
    notes: &mut Vec<String>,
) -> Outcome<Option<Vec<StrengthSet>>> {
    let differed = match (&said.deviations, said.remarks.sets()?) {
        (Some(_), Some(_)) => return Err(Failure::invalid("deviations", "give either these or all of the sets")),
        (Some(differed), None) if differed.len() > MOST_DEVIATIONS => {
            return Err(Failure::invalid("deviations", format!("may have {MOST_DEVIATIONS} entries at most")));
        }
        (Some(differed), None) => differed.as_slice(),
        (None, None) if !planned.sets.is_empty() && !activity.sets_are_reported() => &[],
        (None, _) => return Ok(None),
    };
    let deviations = differed.iter().enumerate().map(|(index, it)| it.checked(index)).collect::<Outcome<Vec<_>>>()?;
    let recorded = if activity.is_self_reported() { &[][..] } else { &activity.recorded_sets };
    let sets = strength::as_done(&planned.sets, &deviations, recorded);
    let sets = sets.map_err(|unclear| Failure::invalid("deviations", unclear))?;
    if sets.is_empty() && !planned.sets.is_empty() {
        return Err(Failure::invalid("deviations", "skip every exercise, so there is nothing to log"));
    }
    let key = spotter_coach::exercises::key;
    let added = deviations.iter().filter(|it| planned.sets.iter().all(|sets| key(&sets.exercise) != key(&it.exercise)));
    notes.extend(added.take(5).map(|it| format!("{:?} was not planned, so it was added.", excerpt(&it.exercise))));
    Ok(Some(sets))
}

impl Differed {
    fn checked(&self, index: usize) -> Outcome<Deviation> {
        Ok(Deviation {
            exercise: given::text(&format!("deviations[{index}].exercise"), &self.exercise, 80)?,
            sets: self.count,
            reps: self.reps,
            weight: self.weight_kg.map(|kg| Kg(kg).rounded()),
            hold_s: self.duration_sec,
        })
    }
}
