use schemars::JsonSchema;
use serde::Deserialize;
use spotter_coach::matching::Refusal;
use spotter_coach::session::SessionId;
use spotter_model::activity::ActivityType;
use spotter_model::{ActivityId, words};
use spotter_science::calendar::days_between;

use super::remarks::{self, Logged, NewRemarks};
use super::{Echo, Saved};
use crate::intake;
use crate::logbook::Edits;
use crate::relay::Draft;
use crate::tools::{Call, Failure, Outcome, given};

/// Corrects an activity, or adds what the athlete says of it. Give only what changes. An injury that they mention
/// goes to update_injury.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateActivity {
    /// From list_activities, or `latest`.
    activity_id: String,
    r#type: Option<ActivityType>,
    #[serde(flatten)]
    remarks: NewRemarks,
    /// The id of a possible duplicate that the athlete says is this activity. They merge for good.
    same_as: Option<String>,
    /// The id of one that they say is not.
    distinct_from: Option<String>,
    /// The id of the planned session that the athlete says this was, on any day and in any sport.
    is_session: Option<SessionId>,
    /// The id of one that they say it was not.
    is_not_session: Option<SessionId>,
    clear: Option<Vec<Remark>>,
}

words! {
    enum Remark {
        Name = "name",
        Notes = "notes",
        Gear = "gear",
        Rpe = "rpe",
        Mood = "mood",
        Reflection = "reflection",
        RaceName = "raceName",
        Location = "location",
        Weather = "weather",
    }
}

pub async fn update_activity(call: Call, change: UpdateActivity) -> Outcome<Echo<Logged>> {
    let (mut draft, mut notes) = (call.draft().await?, vec![]);
    let id = given::activity(&draft, "activityId", &change.activity_id)?.0.clone();
    if let Some(other) = &change.same_as {
        notes.extend(merge(&mut draft, &id, other).await?);
    }
    if let Some(other) = &change.distinct_from {
        let other = given::activity(&draft, "distinctFrom", other)?.0.clone();
        if other == id {
            return Err(Failure::invalid(
                "distinctFrom",
                "is this activity, or merged into it, and cannot be split off",
            ));
        }
        intake::keep_apart(&mut draft, &id, &other);
    }
    answer_match(&mut draft, &id, &change).await?;
    let activity = draft.activities.get_mut(&id).ok_or_else(Failure::internal)?;
    change.clear.iter().flatten().for_each(|remark| remark.clear(&mut activity.edits));
    let new_type = change.r#type.filter(|kind| *kind != activity.kind());
    activity.edits.about.kind = new_type.or(activity.edits.about.kind);
    change.remarks.apply(&mut draft, &id)?;
    if new_type.is_some() {
        intake::rework(&mut draft, &id).await?;
    }
    Ok(remarks::echo(&Saved::commit(draft).await?, &id, notes).await)
}

async fn answer_match(draft: &mut Draft<'_>, id: &ActivityId, change: &UpdateActivity) -> Outcome<()> {
    if change.is_session.is_some() && change.is_session == change.is_not_session {
        return Err(Failure::invalid("isNotSession", "is the same as isSession; give one of them"));
    }
    for (field, session, it_was) in
        [("isNotSession", &change.is_not_session, false), ("isSession", &change.is_session, true)]
    {
        let Some(session) = session else { continue };
        let training = draft.before().training().await;
        let answers =
            draft.situation(&training).answered(session, training.entry(id).ok_or_else(Failure::internal)?, it_was);
        *draft.match_answers = answers.map_err(|refusal| match refusal {
            Refusal::UnknownSession => Failure::new("unknown_session", format!("{field}: {refusal}")),
            _ => Failure::invalid(field, refusal),
        })?;
    }
    Ok(())
}

async fn merge(draft: &mut Draft<'_>, id: &ActivityId, other: &str) -> Outcome<Option<String>> {
    let (other, theirs) = given::activity(draft, "sameAs", other).map(|(id, it)| (id.clone(), it.clone()))?;
    let calendar = draft.calendar();
    let Some(ours) = draft.activities.get(id).filter(|_| other != *id) else { return Ok(None) };
    let (here, there) = (calendar.place(ours.start).date, calendar.place(theirs.start).date);
    let is_asked = ours.maybe_same_as.contains(&other) || theirs.maybe_same_as.contains(id);
    if !is_asked && days_between(here, there).abs() > 1 {
        return Err(Failure::invalid("sameAs", format!("is of {there}, and this activity of {here}; check the ids")));
    }
    intake::merge(draft, id, &other).await?;
    Ok(Some(format!("{other} is now part of this activity, and they count once.")))
}

impl Remark {
    /// An empty text hides the source's too. A rating or the weather goes back to the source's.
    fn clear(self, edits: &mut Edits) {
        let hidden = Some(String::new());
        match self {
            Self::Name => edits.about.name = hidden,
            Self::Notes => edits.about.notes = hidden,
            Self::Gear => edits.about.gear = hidden,
            Self::Location => edits.about.location = hidden,
            Self::Rpe => edits.about.rpe = None,
            Self::Mood => edits.about.mood = None,
            Self::Weather => edits.about.weather = None,
            Self::Reflection => edits.reflection = None,
            Self::RaceName => edits.race_name = None,
        }
    }
}
