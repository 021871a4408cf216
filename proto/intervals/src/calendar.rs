//! Planned sessions as events. The modules below say what to write, and what came of it, without I/O.

mod compare;
mod harmless;
mod losses;
mod steps;
mod text;

use http::Method;
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value, json};
use spotter_provider::calendar::{Calendar, Content, Doubt, Entry, Journal, Marker, Placement};
use spotter_provider::{Failure, RemoteId};

pub use self::losses::{losses, needs_threshold_pace};
use self::steps::HeartScale;
use crate::access::Area;
use crate::client::found;
use crate::history::day;
use crate::write::Fields;
use crate::{Client, sports};

/// How far from where it should be an event whose id we lack is looked for.
const SEARCH_DAYS: i32 = 35;
const CREATE: &str = "/athlete/0/events/bulk?upsert=true&upsertOnUid=false&updatePlanApplied=false";

impl Calendar for Client {
    async fn put(&self, entry: &Entry, placement: Placement, journal: &impl Journal) -> Result<Vec<String>, Failure> {
        let groups = steps::groups(entry, self.heart_scale(entry).await?);
        let mut fields = Fields::default();
        fields.set("category", "the category", Some("WORKOUT"));
        fields.set("start_date_local", "the date", Some(format!("{}T00:00:00", entry.date)));
        fields.set("type", "the sport", Some(sports::name(entry.sport)));
        fields.set("name", "the name", Some(&*spotter_model::text::printable(&entry.name)));
        fields.set("description", "the text", Some(text::description(entry, &groups)));
        let mut event = fields.body();
        event["external_id"] = entry.marker.as_str().into();

        let id = match self.locate(&entry.marker, &placement, Some(entry.date)).await? {
            Some(id) => {
                if placement != placed(&id) {
                    journal.save(&placed(&id)).await?;
                }
                self.write(Area::Calendar, Method::PUT, &path(&id), &event).await?;
                id
            }
            None => {
                journal.save(&Placement { in_doubt: Some(Doubt::Create(entry.date)), ..Placement::default() }).await?;
                // The upsert is a second line of defence, for a request that lands after we have looked.
                let made = self.write(Area::Calendar, Method::POST, CREATE, &json!([event])).await?;
                let id = id(&made[0]).ok_or_else(|| Failure::Unreadable("the new event has no id".into()))?;
                journal.save(&placed(&id)).await?;
                id
            }
        };
        let held = self.get(Area::Calendar, &path(&id)).await?;
        Ok([fields.differences(&held), compare::differences(&groups, &held)].concat())
    }

    async fn withdraw(&self, marker: &Marker, placement: Placement, journal: &impl Journal) -> Result<(), Failure> {
        if let Some(id) = self.locate(marker, &placement, None).await? {
            found(self.call(Area::Calendar, Method::DELETE, &path(&id), None).await)?;
            if self.find(Area::Calendar, &path(&id)).await?.is_some() {
                return Err(Failure::NoAnswer("it agreed to remove the entry, and still has it".into()));
            }
        }
        journal.save(&Placement::default()).await
    }
}

impl Client {
    /// The event that carries the marker: by its saved id, else near the day in doubt and the day that it is `due`.
    async fn locate(
        &self,
        marker: &Marker,
        placement: &Placement,
        due: Option<Date>,
    ) -> Result<Option<RemoteId>, Failure> {
        if let Some(id) = &placement.entry {
            let event = self.find(Area::Calendar, &path(id)).await?;
            if event.is_some_and(|event| has_id(&event, marker) || has_text(&event, marker)) {
                return Ok(Some(id.clone()));
            }
        }
        let doubted = placement.in_doubt.map(|(Doubt::Create(date) | Doubt::Schedule(date))| date);
        let days = || doubted.into_iter().chain(due);
        let Some((first, last)) = days().min().zip(days().max()) else { return Ok(None) };
        let (oldest, newest) = (first.saturating_sub(SEARCH_DAYS.days()), last.saturating_add(SEARCH_DAYS.days()));
        let events = self.list(Area::Calendar, &format!("/athlete/0/events?oldest={oldest}&newest={newest}")).await?;
        // On any other day, our text without our id is a copy that the athlete made, and theirs.
        let is_doubted = |event| doubted.is_some() && day(event) == doubted;
        let ours = events
            .iter()
            .filter(|event| has_id(event, marker) || is_doubted(&event["start_date_local"]) && has_text(event, marker));
        Ok(ours.min_by_key(|event| event["id"].as_u64()).and_then(id))
    }

    /// What heart rates are written as shares of: intervals.icu's own figure, since it turns them back by that.
    async fn heart_scale(&self, entry: &Entry) -> Result<Option<HeartScale>, Failure> {
        let Content::Workout(workout) = &entry.content else { return Ok(None) };
        if !workout.steps().any(steps::follows_heart_rate) {
            return Ok(None);
        }
        let sport = sports::name(entry.sport);
        let theirs = match self.sport_settings(sport).await {
            Ok(settings) => HeartScale::of_settings(&settings),
            Err(Failure::Forbidden(_) | Failure::NotFound) => None,
            Err(failure) => return Err(failure),
        };
        match (theirs, HeartScale::of(entry.threshold_hr, entry.max_hr)) {
            (None, Some(ours)) => Err(Failure::Refused(format!(
                "it shows no threshold or maximum heart rate for {sport}, which heart-rate targets are shares of; set \
                 {ours} there, and allow the reading of settings"
            ))),
            _ => Ok(theirs),
        }
    }
}

fn path(id: &RemoteId) -> String {
    format!("/athlete/0/events/{id}")
}

fn id(event: &Value) -> Option<RemoteId> {
    event["id"].as_u64().map(RemoteId::from)
}

fn placed(id: &RemoteId) -> Placement {
    Placement { entry: Some(id.clone()), ..Placement::default() }
}

fn has_id(event: &Value, marker: &Marker) -> bool {
    event["external_id"] == marker.as_str()
}

/// For when `external_id` is not kept, which is promised only to OAuth apps.
fn has_text(event: &Value, marker: &Marker) -> bool {
    let line = text::marker_line(marker);
    event["external_id"].as_str().is_none_or(str::is_empty)
        && event["description"].as_str().is_some_and(|text| text.lines().any(|held| held.trim() == line))
}
