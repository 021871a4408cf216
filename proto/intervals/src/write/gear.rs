use http::Method;
use jiff::civil::Date;
use serde_json::Value;
use spotter_model::Meters;
use spotter_provider::{Failure, RemoteId};

use super::{Fields, Written, difference};
use crate::Client;
use crate::access::Area;
use crate::history::athlete::is_retired;

#[derive(Clone, Debug, PartialEq)]
pub struct NewGear {
    pub name: String,
    /// Otherwise a bike.
    pub is_shoes: bool,
    /// What it had done before any activity that intervals.icu will count towards it.
    pub distance: Option<Meters>,
}

impl Client {
    /// Gear of the same name and kind that is in use is taken to be this, and is left as it is.
    pub async fn add_gear(&self, gear: &NewGear) -> Result<Written, Failure> {
        let (name, kind) = (gear.name.trim(), if gear.is_shoes { "Shoes" } else { "Bike" });
        let is_same = |row: &&Value| {
            let is_named = row["name"].as_str().is_some_and(|held| held.trim().to_lowercase() == name.to_lowercase());
            is_named && row["type"] == kind && !is_retired(row)
        };
        if let Some(id) = self.gear_rows().await?.iter().find(is_same).and_then(|row| RemoteId::of_json(&row["id"])) {
            return Ok(Written { id, differences: vec![] });
        }
        let mut fields = Fields::default();
        fields.set("name", "the name", Some(name));
        fields.set("type", "the kind", Some(kind));
        fields.set("distance", "the distance (m)", gear.distance.map(f64::from).filter(|metres| *metres > 0.0));
        let made = self.write(Area::Settings, Method::POST, "/athlete/0/gear", &fields.body()).await?;
        let id = RemoteId::of_json(&made["id"]).ok_or_else(|| Failure::Unreadable("the new gear has no id".into()))?;
        Ok(Written { differences: fields.differences(&self.gear(&id).await?), id })
    }

    /// Gives the differences. What is retired already keeps its date.
    pub async fn retire_gear(&self, id: &RemoteId, on: Date) -> Result<Vec<String>, Failure> {
        self.set_retired(id, true, &[on.to_string().into()]).await
    }

    /// Gives the differences.
    pub async fn restore_gear(&self, id: &RemoteId) -> Result<Vec<String>, Failure> {
        // Which of these clears the date is not documented.
        self.set_retired(id, false, &[Value::Null, "".into()]).await
    }

    async fn set_retired(&self, id: &RemoteId, wanted: bool, ways: &[Value]) -> Result<Vec<String>, Failure> {
        let mut gear = self.gear(id).await?;
        for way in ways {
            if is_retired(&gear) != wanted {
                // The whole record goes back, since nothing promises that a field left out is kept.
                gear["retired"] = way.clone();
                self.write(Area::Settings, Method::PUT, &format!("/athlete/0/gear/{id}"), &gear).await?;
                gear = self.gear(id).await?;
            }
        }
        let state = |is_retired| if is_retired { "it retired" } else { "it in use" };
        let is_unchanged = is_retired(&gear) != wanted;
        Ok(is_unchanged.then(|| difference("the gear", state(!wanted), state(wanted))).into_iter().collect())
    }

    async fn gear(&self, id: &RemoteId) -> Result<Value, Failure> {
        let is_it = |row: &Value| RemoteId::of_json(&row["id"]).as_ref() == Some(id);
        self.gear_rows().await?.into_iter().find(is_it).ok_or(Failure::NotFound)
    }
}
