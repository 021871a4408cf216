use http::Method;
use serde_json::json;
use spotter_model::activity::{ActivityType, Mood};
use spotter_provider::{Failure, RemoteId};

use super::{CLEARED, Fields};
use crate::access::Area;
use crate::history::activities::{FEELS, is_stub, withheld};
use crate::{Client, sports};

/// `None` leaves a field alone, and `Some(None)` clears it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActivityEdit {
    pub name: Option<String>,
    /// An empty text clears them.
    pub notes: Option<String>,
    pub kind: Option<ActivityType>,
    /// intervals.icu has no way to take gear off an activity.
    pub gear: Option<RemoteId>,
    /// Sent as the nearest whole number from 1 to 10.
    pub rpe: Option<Option<f64>>,
    pub mood: Option<Option<Mood>>,
}

impl Client {
    /// Gives the differences.
    pub async fn edit_activity(&self, id: &RemoteId, edit: &ActivityEdit) -> Result<Vec<String>, Failure> {
        let path = format!("/activity/{id}");
        let before = self.get(Area::Activity, &path).await?;
        if is_stub(&before) {
            return Err(Failure::Refused(format!("it cannot be edited: {}", withheld(&before))));
        }
        // A trail run is a run already, and stays a trail run.
        let held_kind = before["type"].as_str().and_then(|name| sports::about(name, before["trainer"] == true).kind);
        let feel = |mood| (1..).zip(FEELS).find(|(_, known)| Some(*known) == mood).map_or(CLEARED, |(feel, _)| feel);
        let rpe = |rpe: Option<f64>| rpe.map_or(CLEARED, |rpe| (rpe.round() as i32).clamp(1, 10));

        let mut fields = Fields::default();
        fields.set("name", "the name", edit.name.as_deref());
        fields.set("description", "the notes", edit.notes.as_deref());
        fields.set("type", "the type", edit.kind.filter(|kind| Some(*kind) != held_kind).map(sports::name));
        fields.set("gear", "the gear", edit.gear.as_ref().map(|id| json!({ "id": id })));
        fields.set("icu_rpe", "the effort (RPE)", edit.rpe.map(rpe));
        fields.set("feel", "the feel (1 is strongest)", edit.mood.map(feel));
        if fields.is_empty() {
            return Ok(vec![]);
        }
        self.write(Area::Activity, Method::PUT, &path, &fields.body()).await?;
        Ok(fields.differences(&self.get(Area::Activity, &path).await?))
    }
}
