//! How a session becomes part of a logbook: as a new activity, or as one more source of one that is there.

mod arrival;
mod combine;
mod overlap;
mod rework;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spotter_model::ActivityId;

pub use self::arrival::Arrival;
use self::overlap::{Relation, relation};
pub use self::rework::{Originals, bring_up_to_date, rework};
use crate::logbook::{Activity, Calendar, MAX_ACTIVITIES, Outline, Retraction, Source};
use crate::relay::Draft;
use crate::store::StoreError;

/// Further copies of an activity add nothing, and only a recording still gets in, in place of the last.
const MOST_SOURCES: usize = 12;
/// Two things that start further apart than their length and this are never one: a day, for a wrong time zone.
const REACH_S: i64 = 26 * 3600;
/// Far more than anyone does in the days around an activity.
const MOST_COMPARED: usize = 2000;
/// An activity asks about no more of its neighbours than this.
const MOST_DOUBTS: usize = 5;

/// What became of an arrival.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Taken {
    Added(ActivityId),
    Merged(ActivityId),
    /// It has come before, and is part of this activity.
    Known(ActivityId),
    /// The athlete removed it.
    Retracted,
    LogbookFull,
}

/// Takes arrivals into one draft, whose activities nothing else may change meanwhile.
pub struct Intake {
    /// Whether what the athlete removed may come back.
    restore: bool,
    calendar: Calendar,
    by_source: HashMap<ActivityId, ActivityId>,
    /// Unix seconds. An entry may be out of date, so each is only a candidate.
    by_start: BTreeMap<i64, BTreeSet<ActivityId>>,
    longest_s: i64,
}

impl Intake {
    pub fn new(draft: &Draft, restore: bool) -> Self {
        let (by_source, by_start) = Default::default();
        let mut intake = Self { restore, calendar: draft.calendar(), by_source, by_start, longest_s: 0 };
        draft.activities.iter().for_each(|(id, activity)| intake.index(id, activity));
        intake
    }

    pub async fn take(&mut self, draft: &mut Draft<'_>, arrival: Arrival) -> Result<Taken, StoreError> {
        let Arrival { source, mut activity, detail } = arrival;
        if let Some(id) = self.by_source.get(&source.id) {
            return Ok(Taken::Known(id.clone()));
        }
        let alike = self.neighbours(draft, &source.outline).into_iter().filter_map(|(id, relation)| match relation {
            Relation::Same { fit } => Some((fit, id)),
            Relation::Unsure | Relation::Apart => None,
        });
        let mut alike: Vec<(f64, ActivityId)> = alike.collect();
        alike.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        let same = alike.pop().map(|(_, id)| id);
        let retracted = draft.retractions.iter().find(|(_, gone)| {
            // Whatever the athlete says, or does on the machine, is new: only a copy from elsewhere is kept out.
            let is_copy = same.is_none() && !source.outline.is_self_reported() && source.outline.agent.is_none();
            gone.sources.contains(&source.id)
                || is_copy && matches!(relation(&gone.outline, &source.outline, &self.calendar), Relation::Same { .. })
        });
        match retracted.map(|(id, _)| id.clone()) {
            Some(id) if self.restore => drop(draft.retractions.remove(&id)),
            Some(_) => return Ok(Taken::Retracted),
            None => {}
        }
        let is_full = draft.activities.len() >= MAX_ACTIVITIES;
        let taken = match same.and_then(|id| Some((draft.activities.get_mut(&id)?, id))) {
            Some((same, id)) if same.sources.len() >= MOST_SOURCES && source.file().is_none() => {
                return Ok(Taken::Known(id));
            }
            Some((same, id)) => {
                same.sources.truncate(MOST_SOURCES - 1);
                let outline = source.outline.clone();
                // In front, so that a later export of a row corrects an earlier one.
                same.sources.insert(0, source);
                for (_, part) in alike {
                    absorb_part(draft, &id, &part, &outline);
                }
                rework(draft, &id).await?;
                Taken::Merged(id)
            }
            None if is_full => return Ok(Taken::LogbookFull),
            None => {
                draft.set_activity_detail(&source.id, &detail)?;
                let id = source.id.clone();
                activity.sources.push(source);
                draft.activities.insert(id.clone(), activity);
                Taken::Added(id)
            }
        };
        if let Taken::Added(id) | Taken::Merged(id) = &taken {
            self.raise_doubts(draft, id);
        }
        Ok(taken)
    }

    /// Whatever an activity still overlaps after merging would be counted twice, so the athlete is asked.
    fn raise_doubts(&mut self, draft: &mut Draft, id: &ActivityId) {
        let Some(activity) = draft.activities.get(id) else { return };
        self.index(id, activity);
        let is_open = |other: &ActivityId| {
            let has_spoken_of =
                |theirs: &Activity| theirs.maybe_same_as.contains(id) || theirs.distinct_from.contains(id);
            other != id
                && !activity.distinct_from.contains(other)
                && !draft.activities.get(other).is_some_and(has_spoken_of)
        };
        let neighbours = activity.sources.iter().take(1).flat_map(|lead| self.neighbours(draft, &lead.outline));
        let doubts = neighbours.map(|(other, _)| other).filter(is_open).take(MOST_DOUBTS).collect();
        if let Some(activity) = draft.activities.get_mut(id) {
            activity.maybe_same_as = doubts;
        }
    }

    /// The activities that are not plainly apart from this one.
    fn neighbours(&self, draft: &Draft, outline: &Outline) -> Vec<(ActivityId, Relation)> {
        let at = self.calendar.place(outline.start).at.as_second();
        let (from, until) = (at - self.longest_s - REACH_S, at + length_s(outline) + REACH_S);
        let related = |id: &ActivityId| {
            let sources = &draft.activities.get(id)?.sources;
            let mut relations = spans(sources).map(|theirs| relation(theirs, outline, &self.calendar));
            let by_lead = relations.next()?;
            let is_same = |relation: &Relation| matches!(relation, Relation::Same { .. });
            let relation = match [by_lead].into_iter().chain(relations).find(is_same).unwrap_or(by_lead) {
                Relation::Apart => return None,
                // A watch that ran through two workouts of one agent.
                _ if outline.agent.is_some() && sources.iter().any(|source| source.outline.agent == outline.agent) => {
                    Relation::Unsure
                }
                relation => relation,
            };
            Some((id.clone(), relation))
        };
        let near: BTreeSet<&ActivityId> =
            self.by_start.range(from..=until).flat_map(|(_, ids)| ids).take(MOST_COMPARED).collect();
        near.into_iter().filter_map(related).collect()
    }

    fn index(&mut self, id: &ActivityId, activity: &Activity) {
        self.by_source.extend(activity.sources.iter().map(|source| (source.id.clone(), id.clone())));
        for outline in spans(&activity.sources) {
            self.by_start.entry(self.calendar.place(outline.start).at.as_second()).or_default().insert(id.clone());
            self.longest_s = self.longest_s.max(length_s(outline));
        }
    }
}

/// What tells when an activity was under way: its lead, and a summary whose totals it has taken.
fn spans(sources: &[Source]) -> impl Iterator<Item = &Outline> {
    sources
        .first()
        .into_iter()
        .chain(combine::fuller_summary(sources).map(|(whole, _)| whole))
        .map(|source| &source.outline)
}

/// A recording that was made in parts becomes one when something that spans them arrives.
fn absorb_part(draft: &mut Draft, whole: &ActivityId, part: &ActivityId, spanning: &Outline) {
    let (Some(ours), Some(theirs)) = (draft.activities.get(whole), draft.activities.get(part)) else { return };
    let agents = |activity: &Activity| activity.sources.iter().any(|source| source.outline.agent.is_some());
    let is_apart =
        ours.distinct_from.contains(part) || theirs.distinct_from.contains(whole) || agents(ours) && agents(theirs);
    let has_room = ours.sources.len() + theirs.sources.len() <= MOST_SOURCES;
    if spanning.has_track() && ours.kind() == theirs.kind() && !is_apart && has_room {
        join(draft, whole, part);
    }
}

fn length_s(outline: &Outline) -> i64 {
    outline.stretches.last().map_or(0, |stretch| stretch.end.into())
}

/// Removes an activity with its files. What came from elsewhere is remembered, so that nothing brings it back.
pub fn retract(draft: &mut Draft, id: &ActivityId) -> Option<Activity> {
    let activity = draft.activities.remove(id)?;
    let measured = || activity.sources.iter().filter(|it| !it.outline.is_self_reported() || it.remote.is_some());
    if let Some(lead) = measured().next() {
        let sources = measured().map(|source| source.id.clone()).collect();
        draft.retractions.insert(id.clone(), Retraction { sources, outline: lead.outline.clone() });
    }
    Some(activity)
}

/// Makes two activities one, on the athlete's word. It keeps the id `kept`, and that one's edits win.
pub async fn merge(draft: &mut Draft<'_>, kept: &ActivityId, other: &ActivityId) -> Result<(), StoreError> {
    join(draft, kept, other);
    rework(draft, kept).await
}

fn join(draft: &mut Draft, kept: &ActivityId, other: &ActivityId) {
    if kept == other || draft.activities.get(kept).is_none() {
        return;
    }
    if let (Some(other), Some(activity)) = (draft.activities.remove(other), draft.activities.get_mut(kept)) {
        activity.sources.extend(other.sources);
        combine::fill_words(&mut activity.edits.about, &other.edits.about);
        let (ours, theirs) = (&mut activity.edits, other.edits);
        ours.sets = ours.sets.take().or(theirs.sets);
        ours.reflection = ours.reflection.take().or(theirs.reflection);
        ours.race_name = ours.race_name.take().or(theirs.race_name);
    }
}

/// Puts the athlete's new account of an activity in place of their earlier one. No id changes.
pub async fn restate(
    draft: &mut Draft<'_>,
    id: &ActivityId,
    Arrival { source, .. }: Arrival,
) -> Result<(), StoreError> {
    let mut sources = draft.activities.get_mut(id).into_iter().flat_map(|activity| &mut activity.sources);
    let told = sources.find(|told| told.outline.is_self_reported() && told.remote.is_none());
    let Some(told) = told.filter(|told| told.origin != source.origin) else { return Ok(()) };
    (told.origin, told.outline) = (source.origin, source.outline);
    rework(draft, id).await
}

/// Puts a provider's row in place of its earlier self.
pub async fn relist(draft: &mut Draft<'_>, id: &ActivityId, Arrival { source, .. }: Arrival) -> Result<(), StoreError> {
    let is_stale = |kept: &Source| kept.id == source.id && *kept != source;
    let Some(at) = draft.activities.get(id).and_then(|it| it.sources.iter().position(is_stale)) else { return Ok(()) };
    let Some(kept) = draft.activities.get_mut(id).and_then(|it| it.sources.get_mut(at)) else { return Ok(()) };
    let is_edited = kept.origin != source.origin;
    *kept = source;
    if is_edited { rework(draft, id).await } else { Ok(()) }
}

/// The athlete says that these two are different activities.
pub fn keep_apart(draft: &mut Draft, one: &ActivityId, other: &ActivityId) {
    for (id, other) in [(one, other), (other, one)] {
        if let Some(activity) = draft.activities.get_mut(id)
            && activity.maybe_same_as.remove(other)
        {
            activity.distinct_from.insert(other.clone());
        }
    }
}
