//! What an operator does: athletes, tokens, agents and libraries. All of it works while another process serves.

mod agents;
mod apps;
mod one_athlete;
pub mod starter;
mod tokens;

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use spotter_model::text::excerpt;
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{AthleteId, AthleteName, RecordingId, WorkoutId};
use spotter_science::athlete::{Threshold, ThresholdOrigin};

pub use self::agents::AgentEntry;
pub use self::apps::AppEntry;
pub use self::tokens::TokenEntry;
use crate::Relay;
use crate::auth::new_id;
use crate::directory::{Athlete, Directory};
use crate::logbook::{Source, TimeZones, zone_named};
use crate::relay::{REFRESH_LIMIT, Shared};
use crate::store::{MAX_WORKOUTS, Saved, StoreError, until_not_overtaken};

/// What to set for an athlete. `None` leaves a value as it is.
#[derive(Clone, Debug, Default)]
pub struct AthleteChange {
    /// An IANA name, such as `Europe/Berlin`. It holds for all of the past too.
    pub time_zone: Option<String>,
    /// From today on.
    pub thresholds: Thresholds,
}

impl Relay {
    /// Fails if the name is taken.
    pub async fn add_athlete(&self, name: &AthleteName, details: AthleteChange) -> anyhow::Result<()> {
        ensure!(self.insert_athlete(name, details).await?, "there is already an athlete named {name}");
        Ok(())
    }

    /// Adds the athlete if they are missing, and says whether it did.
    pub async fn ensure_athlete(&self, name: &AthleteName) -> anyhow::Result<bool> {
        self.insert_athlete(name, AthleteChange::default()).await
    }

    async fn insert_athlete(&self, name: &AthleteName, details: AthleteChange) -> anyhow::Result<bool> {
        let (id, details) = (new_id().parse()?, details.checked()?);
        let is_new = self.shared.store.insert_athlete(&id, name, &starter::workouts()?).await?;
        if is_new {
            until_not_overtaken(|| details.apply(&self.shared, &id)).await?;
        }
        Ok(is_new)
    }

    pub async fn update_athlete(&self, name: &AthleteName, change: AthleteChange) -> anyhow::Result<()> {
        let (id, change) = (self.athlete(name).await?.id, change.checked()?);
        Ok(until_not_overtaken(|| change.apply(&self.shared, &id)).await?)
    }

    /// A link that signs the athlete in to the web page and lets them set a password. It works once, for a day.
    pub async fn invite(&self, name: &AthleteName, base_url: &str) -> anyhow::Result<String> {
        let secret = self.shared.make_invitation(&self.athlete(name).await?.id).await?;
        Ok(format!("{}{}/{}", base_url.trim_end_matches('/'), crate::relay::WELCOME_PATH, secret.expose()))
    }

    /// By name.
    pub async fn athletes(&self) -> anyhow::Result<Vec<Athlete>> {
        let mut athletes: Vec<Athlete> = self.directory().await?.athletes.values().cloned().collect();
        athletes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(athletes)
    }

    /// Replaces any workout of that id.
    pub async fn save_workout(&self, athlete: &AthleteName, id: &WorkoutId, workout: &Workout) -> anyhow::Result<()> {
        let workout = workout.clone().checked()?;
        let saved = self.shared.store.save_workout(&self.athlete(athlete).await?.id, id, &workout).await?;
        ensure!(saved != Saved::LibraryFull, "{athlete}'s library already holds {MAX_WORKOUTS} workouts");
        Ok(())
    }

    /// A stored recording, byte for byte as its agent sent it.
    pub async fn recording(&self, athlete: &AthleteName, id: &RecordingId) -> anyhow::Result<Option<Vec<u8>>> {
        let (athlete, id) = (self.athlete(athlete).await?.id, id.clone().into());
        let logbook = self.shared.logbook(&athlete).await?;
        let mut sources = logbook.activity(&id).into_iter().flat_map(|(_, activity)| &activity.sources);
        let Some(digest) = sources.find(|source| source.id == id).and_then(Source::file) else { return Ok(None) };
        Ok(self.shared.store.file(&athlete, digest).await?)
    }

    async fn directory(&self) -> anyhow::Result<Arc<Directory>> {
        Ok(self.shared.fresh_directory(REFRESH_LIMIT).await?)
    }

    pub(crate) async fn athlete(&self, name: &AthleteName) -> anyhow::Result<Athlete> {
        let missing =
            || format!("there is no athlete named {name}; see `spotter-relay athlete list` and `athlete add`");
        self.directory().await?.athlete_named(name).cloned().with_context(missing)
    }
}

impl AthleteChange {
    pub(crate) fn checked(mut self) -> anyhow::Result<Self> {
        if let Some(name) = &mut self.time_zone {
            *name = zone_named(name).map_err(anyhow::Error::msg)?;
        }
        let Thresholds { power, speed } = self.thresholds;
        ensure!(power.is_none_or(|power| (20.0..=700.0).contains(&power.0)), "FTP must be from 20 to 700 W");
        let plausible = speed.is_none_or(|speed| (2.0..=30.0).contains(&speed.0));
        ensure!(plausible, "the threshold speed must be from 2 to 30 km/h");
        Ok(self)
    }

    async fn apply(&self, shared: &Shared, athlete: &AthleteId) -> Result<(), StoreError> {
        let mut draft = shared.draft(athlete).await?;
        if let Some(zone) = &self.time_zone {
            *draft.time_zones = TimeZones { first: Some(zone.clone()), ..TimeZones::default() };
        }
        let (today, origin) = (draft.today(), ThresholdOrigin::Given);
        draft.thresholds.ftp_w.extend(self.thresholds.power.map(|value| (today, Threshold { value, origin })));
        draft.thresholds.speed_kmh.extend(self.thresholds.speed.map(|value| (today, Threshold { value, origin })));
        draft.commit().await.map(drop)
    }
}

/// The name of a token or an agent.
fn label(text: &str) -> anyhow::Result<&str> {
    let text = text.trim();
    let fits = (1..=64).contains(&text.chars().count()) && !text.contains(char::is_control);
    ensure!(fits, "a name must be 1 to 64 characters on one line");
    Ok(text)
}

/// The one entry that an operator meant by `key`.
fn the_one<T>(what: &str, key: &str, mut matches: Vec<T>) -> anyhow::Result<T> {
    let key = excerpt(key);
    match (matches.pop(), matches.len()) {
        (Some(only), 0) => Ok(only),
        (Some(_), others) => {
            bail!("{} {what}s are named {key:?}; give the id from `spotter-relay {what} list`", others + 1)
        }
        (None, _) => bail!("no {what} has the id or name {key:?}; see `spotter-relay {what} list`"),
    }
}
