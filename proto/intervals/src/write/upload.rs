use http::{Method, StatusCode};
use jiff::ToSpan;
use jiff::civil::Date;
use spotter_provider::http::{encode, file_form};
use spotter_provider::{Failure, RemoteId};

use super::Fields;
use crate::Client;
use crate::access::Area;

#[derive(Clone, Copy, Debug)]
pub struct Upload<'a> {
    /// FIT or TCX.
    pub file: &'a [u8],
    /// The same for this workout every time, and for no other. It comes back as `Listed::external_id`.
    pub external_id: &'a str,
    /// When it began, to within a day.
    pub date: Date,
    pub name: Option<&'a str>,
    /// The calendar entry that it completes.
    pub entry: Option<&'a RemoteId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uploaded {
    pub id: RemoteId,
    /// `false` if it was there already. It is then left as the athlete has it, and not compared.
    pub is_new: bool,
    pub differences: Vec<String>,
}

impl Client {
    /// intervals.icu knows a duplicate only by its bytes, so `external_id` is looked for first: a file written anew
    /// makes no second activity either.
    pub async fn upload(&self, upload: &Upload<'_>) -> Result<Uploaded, Failure> {
        let days = upload.date.saturating_sub(2.days())..=upload.date.saturating_add(2.days());
        let earlier = self.activity_rows(&days).await?.into_iter().find(|row| row["external_id"] == upload.external_id);
        if let Some(id) = earlier.and_then(|row| RemoteId::of_json(&row["id"])) {
            return Ok(Uploaded { id, is_new: false, differences: vec![] });
        }

        let query = [
            ("external_id", Some(upload.external_id)),
            ("name", upload.name),
            ("paired_event_id", upload.entry.map(RemoteId::as_str)),
        ];
        let query: Vec<_> = query.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        let is_fit = upload.file.get(8..12) == Some(b".FIT");
        let (kind, form) = file_form(if is_fit { "workout.fit" } else { "workout.tcx" }, upload.file);
        let path = format!("/athlete/0/activities?{}", encode(&query));
        let answer = self.call(Area::Activity, Method::POST, &path, Some((&kind, form))).await?;
        let reply = answer.json()?;
        let id = RemoteId::of_json(&reply["id"]).or_else(|| RemoteId::of_json(&reply["activities"][0]["id"]));
        let id = id.ok_or_else(|| Failure::Unreadable("it names no activity".into()))?;
        if answer.status != StatusCode::CREATED {
            return Ok(Uploaded { id, is_new: false, differences: vec![] });
        }

        let mut fields = Fields::default();
        fields.set("external_id", "our id", Some(upload.external_id));
        fields.set("name", "the name", upload.name);
        fields.set(
            "paired_event_id",
            "the planned session",
            upload.entry.and_then(|id| id.as_str().parse::<u64>().ok()),
        );
        let held = self.get(Area::Activity, &format!("/activity/{id}")).await?;
        Ok(Uploaded { differences: fields.differences(&held), id, is_new: true })
    }
}
