//! Gives an athlete their data: one activity, one workout, or the whole account. Nothing here writes to the store.

mod account;
mod download;
pub mod manifest;
mod sheets;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use serde_json::json;
use spotter_files::history::Recorded;
use spotter_files::workout;
use spotter_link::Digest;
use spotter_model::AthleteName;
use spotter_model::gym::Refusal;

pub use self::account::ALWAYS_LEFT_OUT;
pub use self::download::{EXPORT_PATH, respond, routes};
use crate::Relay;
use crate::auth::Wanted;
use crate::directory::Athlete;
use crate::logbook::{Activity, Logbook, Origin, Source};
use crate::relay::Shared;
use crate::store::{StoreError, corrupt};

pub struct Download {
    /// Safe in a header and on any file system.
    pub file_name: String,
    pub left_out: Vec<String>,
    content: Content,
}

enum Content {
    Bytes(Vec<u8>),
    Account { athlete: Athlete, logbook: Arc<Logbook>, with_files: bool },
}

impl Relay {
    /// Writes the whole account to a new file that only its owner can read, and says what is left out.
    pub async fn export(&self, athlete: &AthleteName, path: &Path) -> anyhow::Result<Vec<String>> {
        let (shared, athlete, path) = (self.shared.clone(), self.athlete(athlete).await?, path.to_owned());
        let download = prepare(&shared, &athlete, &Wanted::Account { with_files: true }).await??;
        let cannot = format!("cannot write {}", path.display());
        let write = move || {
            anyhow::ensure!(!path.try_exists()?, "it is there already; give another name");
            let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            let left_out = download.write(&shared, &mut file)?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path)?;
            Ok(left_out)
        };
        tokio::task::spawn_blocking(write).await?.context(cannot)
    }
}

/// The caller has checked the scope.
pub async fn prepare(
    shared: &Shared,
    athlete: &Athlete,
    wanted: &Wanted,
) -> Result<Result<Download, Refusal>, StoreError> {
    let logbook = shared.logbook(&athlete.id).await?;
    let no = |code, message: String| Ok(Err(Refusal::new(code, message)));
    let (stem, ending, left_out, content) = match wanted {
        &Wanted::Account { with_files } => {
            let (stem, left_out) =
                (format!("spotter-{}-{}", athlete.name, logbook.today()), account::left_out(&logbook, with_files));
            (stem, "zip", left_out, Content::Account { athlete: athlete.clone(), logbook, with_files })
        }
        Wanted::Original(id) | Wanted::Figures(id) => {
            let Some((id, activity)) = logbook.activity(id) else {
                return no("unknown_activity", format!("activityId: there is no {id}; see list_activities"));
            };
            let stem = format!("{}-{}-{id}", logbook.calendar().place(activity.start).date, activity.kind());
            if let Wanted::Figures(_) = wanted {
                let detail = shared.activity_detail(&athlete.id, id).await?;
                let figures = json!({"id": id, "activity": activity, "detail": detail});
                let left_out = files_of(activity).take(1).map(|_| "The track and per-second data.".into()).collect();
                (stem, "json", left_out, Content::Bytes(serde_json::to_vec_pretty(&figures).map_err(corrupt)?))
            } else {
                let no_file = || no("no_original", format!("format: no file is kept of {id}; ask for json"));
                let Some((digest, ending)) = files_of(activity).next() else { return no_file() };
                let Some(bytes) = shared.store.file(&athlete.id, digest).await? else { return no_file() };
                let mut left_out = vec!["The athlete's edits and notes: the file is as it came.".to_owned()];
                let others = "The activity's other sources, which an export of the account has.";
                left_out.extend((activity.sources.len() > 1).then(|| others.into()));
                (stem, ending, left_out, Content::Bytes(bytes))
            }
        }
        Wanted::Workout(id, format) => {
            let found = match logbook.plan.session(id) {
                Some(session) => session.workout.clone(),
                None => shared.store.workout(&athlete.id, id).await?,
            };
            let Some(found) = found else {
                return no("unknown_workout", format!("workoutId: there is no workout {id}; see list_workouts"));
            };
            match workout::write(&found, *format, logbook.current_thresholds()) {
                Ok(written) => (id.to_string(), format.as_str(), written.warnings, Content::Bytes(written.bytes)),
                Err(why) => return no("unfit_format", format!("format: {why}; json holds any workout")),
            }
        }
    };
    Ok(Ok(Download { file_name: file_name(&stem, ending), left_out, content }))
}

impl Download {
    /// Blocks, and gives all that was left out.
    fn write(self, shared: &Shared, to: impl Write) -> anyhow::Result<Vec<String>> {
        let (mut to, mut left_out) = (BufWriter::with_capacity(download::CHUNK_BYTES, to), self.left_out);
        match self.content {
            Content::Bytes(bytes) => to.write_all(&bytes)?,
            Content::Account { athlete, logbook, with_files } => {
                left_out = account::write(shared, &athlete, &logbook, with_files, &mut to)?;
            }
        }
        to.flush()?;
        Ok(left_out)
    }
}

/// Each with its format's file ending, the lead first.
pub fn files_of(activity: &Activity) -> impl Iterator<Item = (Digest, &'static str)> {
    activity.sources.iter().filter_map(|Source { origin, .. }| match origin {
        Origin::File { sha256, format: Recorded::Recording, .. } => Some((*sha256, "json")),
        Origin::File { sha256, format, .. } => Some((*sha256, format.as_str())),
        Origin::Summary(_) => None,
    })
}

fn file_name(stem: &str, ending: &str) -> String {
    let words: Vec<&str> = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "spotter".into() } else { words.join("-").to_ascii_lowercase() };
    format!("{stem}.{ending}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_name_holds_nothing_that_a_header_or_a_path_would_act_on() {
        assert_eq!(super::file_name("../a\"; b\r\nC", "fit"), "a-b-c.fit");
        assert_eq!(super::file_name("晨跑", "zwo"), "spotter.zwo");
    }
}
