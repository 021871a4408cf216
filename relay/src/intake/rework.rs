//! Works an activity out again from its sources.

use std::sync::Arc;

use spotter_link::Digest;
use spotter_model::activity::{Session, StrengthSet};
use spotter_model::{ActivityId, AthleteId};
use spotter_science::{ANALYSIS_VERSION, Analysis};

use super::arrival::analyse_typed;
use super::combine::{combine, extend_to_whole, fuller_summary, put_in_order};
use crate::logbook::{Calendar, Origin, Source, WorkedOut};
use crate::relay::{Draft, Shared};
use crate::store::{StoreError, corrupt, until_not_overtaken};

/// The athlete's other writes wait for no more than this many.
const AT_A_TIME: usize = 20;

/// Needed after a change to the activity's sources or type. One whose files cannot be read keeps its figures.
pub async fn rework(draft: &mut Draft<'_>, id: &ActivityId) -> Result<(), StoreError> {
    let Some(mut activity) = draft.activities.get(id).cloned() else { return Ok(()) };
    let primary_source = draft.profile.primary_source.clone();
    put_in_order(&mut activity.sources, primary_source.as_deref());
    let originals = Originals::fetch(&activity.sources, |digest| draft.file(digest)).await?;
    let (calendar, edited_kind) = (draft.calendar(), activity.edits.about.kind);
    let whole = fuller_summary(&activity.sources).map(|(_, session)| session.clone());
    let corrected = corrected_sets(&activity.sources);
    let work = move || {
        let mut session = originals.combined(&calendar)?;
        session.sets = corrected.unwrap_or(session.sets);
        let own_kind = session.about.kind;
        session.about.kind = edited_kind.or(own_kind);
        let mut analysis = analyse_typed(&mut session);
        if let Some(mut whole) = whole {
            whole.about.kind = session.about.kind;
            extend_to_whole(&mut analysis.digest, analyse_typed(&mut whole).digest);
        }
        session.about.kind = own_kind.or(session.about.kind);
        Some((session, analysis))
    };
    match tokio::task::spawn_blocking(work).await.map_err(corrupt)? {
        Some((session, Analysis { digest, detail })) => {
            (activity.start, activity.about, activity.recorded_sets) = (session.start, session.about, session.sets);
            activity.digest = Arc::new(digest);
            draft.set_activity_detail(id, &detail)?;
        }
        None => tracing::warn!(activity = %id, "a file cannot be read again, so the activity keeps its figures"),
    }
    let primary_source = primary_source.filter(|_| activity.sources.len() > 1);
    activity.worked_out = WorkedOut { analysis_version: ANALYSIS_VERSION, primary_source };
    draft.activities.insert(id.clone(), activity);
    Ok(())
}

/// A provider's row has the corrections that the watch's file lacks. The athlete's word here still comes first.
fn corrected_sets(sources: &[Source]) -> Option<Vec<StrengthSet>> {
    let sets = |source: &Source| match &source.origin {
        Origin::Summary(session) if !session.sets.is_empty() => Some(session.sets.clone()),
        _ => None,
    };
    let is_reported = sources.iter().any(|source| source.outline.is_self_reported() && sets(source).is_some());
    sources.iter().filter(|source| source.remote.is_some() && !is_reported).find_map(sets)
}

/// An activity's sources with their files, not yet decoded.
pub struct Originals(Vec<(Origin, Option<Arc<[u8]>>)>);

impl Originals {
    pub async fn fetch<File>(sources: &[Source], file: impl Fn(Digest) -> File) -> Result<Self, StoreError>
    where
        File: Future<Output = Result<Option<Arc<[u8]>>, StoreError>>,
    {
        let mut originals = vec![];
        for source in sources {
            let content = match source.file() {
                Some(digest) => file(digest).await?,
                None => None,
            };
            originals.push((source.origin.clone(), content));
        }
        Ok(Self(originals))
    }

    /// Too slow for an async thread. `None` if a file cannot be read.
    pub fn combined(self, calendar: &Calendar) -> Option<Session> {
        combine(self.0.into_iter().map(|(origin, file)| read(origin, file)).collect::<Option<_>>()?, calendar)
    }
}

fn read(origin: Origin, file: Option<Arc<[u8]>>) -> Option<Session> {
    match origin {
        Origin::File { format, index, .. } => format.read(&file?).ok()?.sessions.into_iter().nth(index),
        Origin::Summary(session) => Some(*session),
    }
}

/// Reworks what an older version analysed, or what was merged under another primary source.
pub async fn bring_up_to_date(shared: &Shared, athlete: &AthleteId) -> Result<(), StoreError> {
    let some = || async move {
        let mut draft = shared.draft(athlete).await?;
        let outdated = draft.activities.iter().filter(|(_, activity)| activity.is_outdated(&draft.profile));
        let ids: Vec<ActivityId> = outdated.map(|(id, _)| id.clone()).take(AT_A_TIME).collect();
        for id in &ids {
            rework(&mut draft, id).await?;
        }
        draft.commit().await.map(|_| ids.len())
    };
    while until_not_overtaken(some).await? == AT_A_TIME {}
    Ok(())
}
