use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_coach::Report;
use spotter_coach::goal::GoalId;
use spotter_model::activity::SELF_REPORTED;
use spotter_model::{ActivityId, words};

use super::{Echo, Saved};
use crate::intake;
use crate::logbook::Day;
use crate::relay::Draft;
use crate::tools::views::activity::{Summary, Viewer};
use crate::tools::views::goal::GoalView;
use crate::tools::views::memory::NoteView;
use crate::tools::views::report::Reported;
use crate::tools::views::thresholds::{self, Stated};
use crate::tools::{Call, Failure, Outcome, given};

const NOTHING: &str = "Nothing was removed: there is no such record, or it has gone already.";

/// Removes one record for good: an activity with all of its recordings, which no later import brings back; what the
/// athlete reported of a day, except today's red flags; a dated threshold; a goal; or a memory.
#[derive(Deserialize, JsonSchema)]
pub struct RetractRecord {
    kind: Kind,
    /// An activity's, goal's or memory's id, the report's date, or a threshold's id from get_profile, such as ftp:2026-03-01.
    id: String,
}

words! {
    enum Kind {
        Activity = "activity",
        SelfReport = "self_report",
        Threshold = "threshold",
        Goal = "goal",
        Memory = "memory",
    }
}

/// The one that `kind` names.
#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    activity: Option<Summary>,
    self_report: Option<Reported>,
    threshold: Option<Stated>,
    goal: Option<GoalView>,
    memory: Option<NoteView>,
}

pub async fn retract_record(call: Call, RetractRecord { kind, id }: RetractRecord) -> Outcome<Echo<Record>> {
    let (draft, id) = (call.draft().await?, id.trim());
    let mut echo = match kind {
        Kind::Activity => {
            let echo = activity(draft, id).await?;
            // The file is zeroed in the database by now. If the log is busy, its copy goes as the log is reused.
            let _ = call.relay.store.empty_log().await;
            echo
        }
        Kind::SelfReport => self_report(draft, given::date("id", id)?).await?,
        Kind::Threshold => threshold(draft, id).await?,
        Kind::Goal => goal(draft, id.into()).await?,
        Kind::Memory => memory(draft, id).await?,
    };
    echo.notes.extend(echo.before.is_none().then(|| NOTHING.into()));
    Ok(echo)
}

async fn activity(mut draft: Draft<'_>, id: &str) -> Outcome<Echo<Record>> {
    // A repeated call would remove the one before it too.
    if id.eq_ignore_ascii_case("latest") {
        return Err(Failure::invalid("id", "must be the activity's own id, from list_activities"));
    }
    let id: ActivityId = id.parse().map_err(|problem| Failure::invalid("id", problem))?;
    let id = draft.activity(&id).map(|(own, _)| own.clone()).unwrap_or(id);
    let before = draft.before().clone();
    let viewer = Viewer::of(&before).await;
    let assessed = viewer.training().assess(&id);
    intake::retract(&mut draft, &id);
    Ok(Saved::commit(draft).await?.echo(&[], |logbook, room| {
        let summary = viewer.summary(&id, logbook.activities.get(&id)?, assessed.as_ref(), room);
        Some(Record { activity: Some(summary), ..Record::default() })
    }))
}

async fn self_report(mut draft: Draft<'_>, date: Date) -> Outcome<Echo<Record>> {
    let (mut day, mut notes) = (draft.days.remove(&date).unwrap_or_default(), vec![]);
    day.observed.remove(SELF_REPORTED);
    let Report { red_flags, .. } = std::mem::take(&mut day.report);
    if date >= draft.today() && !red_flags.is_empty() {
        day.report.red_flags = red_flags;
        notes.push("Today's red flags stay until the day is over.".into());
    }
    if day != Day::default() {
        draft.days.insert(date, day);
    }
    Ok(Saved::commit(draft).await?.echo(&notes, |logbook, room| {
        Some(Record { self_report: Some(Reported::new(logbook.days.get(&date), room)?), ..Record::default() })
    }))
}

async fn memory(mut draft: Draft<'_>, id: &str) -> Outcome<Echo<Record>> {
    let id = id.parse().map_err(|problem| Failure::invalid("id", problem))?;
    draft.memory.remove(id);
    Ok(Saved::commit(draft).await?.echo(&[], |logbook, room| {
        let note = NoteView::new(id, logbook.memory.get(id)?, logbook.today(), room);
        Some(Record { memory: Some(note), ..Record::default() })
    }))
}

async fn goal(mut draft: Draft<'_>, id: GoalId) -> Outcome<Echo<Record>> {
    draft.goals.by_id.remove(&id);
    Ok(Saved::commit(draft).await?.echo(&[], |logbook, room| {
        Some(Record { goal: Some(GoalView::new(&id, logbook.goals.by_id.get(&id)?, room)), ..Record::default() })
    }))
}

async fn threshold(mut draft: Draft<'_>, id: &str) -> Outcome<Echo<Record>> {
    let (kind, date) = id.split_once(':').ok_or_else(|| Failure::invalid("id", "must be such as ftp:2026-03-01"))?;
    let (kind, date) = (kind.parse().map_err(|problem| Failure::invalid("id", problem))?, given::date("id", date)?);
    match kind {
        thresholds::Kind::Ftp => _ = draft.thresholds.ftp_w.remove(&date),
        thresholds::Kind::Pace => _ = draft.thresholds.speed_kmh.remove(&date),
        thresholds::Kind::HeartRate => _ = draft.thresholds.heart_rate.remove(&date),
    }
    let id = format!("{kind}:{date}");
    Ok(Saved::commit(draft).await?.echo(&[], |logbook, _| {
        let stated = Stated::latest(&logbook.thresholds, usize::MAX).into_iter().find(|stated| stated.id == id)?;
        Some(Record { threshold: Some(stated), ..Record::default() })
    }))
}
