//! What the athlete can say of any activity, logged or recorded.

use futures_util::future::OptionFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::activity::{Mood, StrengthSet, Weather};
use spotter_model::text::excerpt;
use spotter_model::{ActivityId, Celsius, Kg};

use super::{Echo, Saved, needed};
use crate::logbook::{Records, gear_key};
use crate::tools::views::activity::{Remarks, Summary, Viewer};
use crate::tools::views::planned::PlannedSession;
use crate::tools::{Failure, Outcome, given};

const MOST_SETS: usize = 300;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewRemarks {
    pub name: Option<String>,
    notes: Option<String>,
    /// A name from update_gear.
    gear: Option<String>,
    /// Effort, as the athlete rated it.
    #[schemars(range(min = 0, max = 10))]
    rpe: Option<f64>,
    mood: Option<Mood>,
    /// How it went, in their words.
    reflection: Option<String>,
    is_race: Option<bool>,
    race_name: Option<String>,
    /// A place name.
    location: Option<String>,
    #[schemars(range(min = -60, max = 60))]
    temperature_c: Option<f64>,
    #[schemars(range(min = 0, max = 100))]
    humidity_pct: Option<f64>,
    /// All of its strength sets.
    sets: Option<Vec<LikeSets>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LikeSets {
    exercise: String,
    /// Of like sets; 1 by default.
    #[schemars(range(min = 1, max = 50))]
    count: Option<usize>,
    #[schemars(range(min = 1, max = 1000))]
    reps: Option<u32>,
    /// None for body weight.
    #[schemars(range(min = 0, max = 1000))]
    weight_kg: Option<f64>,
    #[schemars(range(min = 1, max = 7200))]
    duration_sec: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    remarks: Remarks,
    planned_session: Option<PlannedSession>,
}

impl NewRemarks {
    /// As the athlete's edits, which win over every source.
    pub fn apply(&self, records: &mut Records, id: &ActivityId) -> Outcome<()> {
        let (gear, sets) = (self.gear(records)?, self.sets()?);
        let Some(activity) = records.activities.get_mut(id) else { return Ok(()) };
        let weather = self.weather(activity.told(|about| about.weather))?;
        let sets = sets.filter(|sets| sets != activity.sets());
        let edits = &mut activity.edits;
        for (field, new, most_chars, kept) in [
            ("name", &self.name, 120, &mut edits.about.name),
            ("notes", &self.notes, 2000, &mut edits.about.notes),
            ("location", &self.location, 120, &mut edits.about.location),
            ("reflection", &self.reflection, 2000, &mut edits.reflection),
            ("raceName", &self.race_name, 120, &mut edits.race_name),
        ] {
            *kept = given::optional_text(field, new.as_deref(), most_chars)?.or(kept.take());
        }
        let about = &mut edits.about;
        about.gear = gear.or(about.gear.take());
        about.rpe = self.rpe.or(about.rpe);
        about.mood = self.mood.or(about.mood);
        about.is_race = self.is_race.or(self.race_name.as_ref().map(|_| true)).or(about.is_race);
        about.weather = weather.or(about.weather);
        edits.sets = sets.or(edits.sets.take());
        Ok(())
    }

    pub fn sets(&self) -> Outcome<Option<Vec<StrengthSet>>> {
        let Some(given) = &self.sets else { return Ok(None) };
        let mut sets = vec![];
        for (index, like) in given.iter().enumerate() {
            if like.reps.is_none() && like.duration_sec.is_none() {
                return Err(Failure::invalid(&format!("sets[{index}]"), "needs reps or durationSec"));
            }
            let set = StrengthSet {
                exercise: Some(given::text(&format!("sets[{index}].exercise"), &like.exercise, 60)?),
                reps: like.reps,
                weight_kg: like.weight_kg.map(|kg| Kg(kg).rounded()).filter(|kg| kg.0 > 0.0),
                duration_sec: like.duration_sec,
            };
            sets.extend(std::iter::repeat_n(set, like.count.unwrap_or(1)));
            if sets.len() > MOST_SETS {
                return Err(Failure::invalid("sets", format!("must add up to at most {MOST_SETS}")));
            }
        }
        Ok(Some(sets))
    }

    fn gear(&self, records: &Records) -> Outcome<Option<String>> {
        let Some(name) = &self.gear else { return Ok(None) };
        let gear = records.gear.get(&gear_key(name)).ok_or_else(|| {
            let in_use = records.gear.values().filter(|gear| gear.retired.is_none());
            let names: Vec<_> = in_use.map(|gear| &gear.name).take(10).collect();
            Failure::invalid(
                "gear",
                format!("there is no {:?} among {names:?}; add it with update_gear", excerpt(name)),
            )
        })?;
        Ok(Some(gear.name.clone()))
    }

    fn weather(&self, known: Option<Weather>) -> Outcome<Option<Weather>> {
        if self.temperature_c.is_none() && self.humidity_pct.is_none() {
            return Ok(None);
        }
        let temperature = self.temperature_c.map(Celsius).or(known.map(|weather| weather.temperature_c));
        Ok(Some(Weather {
            temperature_c: temperature.ok_or_else(|| needed("temperatureC", "humidityPct"))?,
            humidity_pct: self.humidity_pct.or(known.and_then(|weather| weather.humidity_pct)),
        }))
    }
}

/// The activity on both sides, with its load.
pub async fn echo(saved: &Saved, id: &ActivityId, mut notes: Vec<String>) -> Echo<Logged> {
    let (logbooks, mut viewers) = ([&saved.before, &saved.after], vec![]);
    for logbook in logbooks {
        viewers.push(OptionFuture::from(logbook.activities.get(id).map(|_| Viewer::of(logbook))).await);
    }
    notes.extend(
        viewers[1].iter().flat_map(|viewer| viewer.doubts(id)).take(5).map(|other| {
            format!("It may be the same as {other}. Ask, then give update_activity sameAs or distinctFrom.")
        }),
    );
    saved.echo_each(&notes, |room| {
        [0, 1].map(|side| {
            let (activity, viewer) = (logbooks[side].activities.get(id)?, viewers[side].as_ref()?);
            let now = logbooks[side].situation(viewer.training());
            let summary = viewer.summary(id, activity, now.assess(id).as_ref(), room);
            let planned_session = PlannedSession::of(&now, id, room);
            Some(Logged { summary, remarks: viewer.remarks(activity, room), planned_session })
        })
    })
}
