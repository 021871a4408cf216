//! `export_data`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::{WorkoutId, words};

use crate::Scope;
use crate::auth::{Purpose, Wanted};
use crate::export::{EXPORT_PATH, files_of, prepare};
use crate::tools::{Call, Failure, Outcome, given};

/// Gives a download link, good for 15 minutes, to one activity, one workout, or with neither the whole account as a
/// zip. Original files need the streams scope. Tell the athlete what is left out.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExportData {
    /// Or `latest`.
    activity_id: Option<String>,
    workout_id: Option<WorkoutId>,
    /// An activity: original or json. A workout: any but original.
    format: Option<FileFormat>,
}

words! {
    enum FileFormat {
        Original = "original",
        Json = "json",
        Zwo = "zwo",
        Erg = "erg",
        Mrc = "mrc",
        Fit = "fit",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    /// Anyone who has it can download the file, so give it only to the athlete.
    url: String,
    expires_at: String,
    file_name: String,
    /// For a workout, what the format converts or loses.
    left_out: Vec<String>,
}

pub async fn export_data(call: Call, ExportData { activity_id, workout_id, format }: ExportData) -> Outcome<Exported> {
    let has_streams = call.caller.scopes.has(Scope::Streams);
    let wanted = match (activity_id, workout_id, format) {
        (Some(_), Some(_), _) => return Err(Failure::invalid("workoutId", "give it or activityId, not both")),
        (None, None, Some(_)) => return Err(Failure::invalid("format", "leave it out: an account is always a zip")),
        (None, None, None) => Wanted::Account { with_files: has_streams },
        (None, Some(id), format) => {
            let format = format.unwrap_or(FileFormat::Json).as_str().parse();
            Wanted::Workout(id, format.map_err(|problem| Failure::invalid("format", problem))?)
        }
        (Some(id), None, format) => {
            let logbook = call.logbook().await?;
            let (id, activity) = given::activity(&logbook, "activityId", &id)?;
            match format {
                None if has_streams && files_of(activity).next().is_some() => Wanted::Original(id.clone()),
                Some(FileFormat::Original) => Wanted::Original(id.clone()),
                None | Some(FileFormat::Json) => Wanted::Figures(id.clone()),
                Some(_) => return Err(Failure::invalid("format", "must be original or json for an activity")),
            }
        }
    };
    if wanted.needs_streams() && !has_streams {
        let message = "an original file needs the streams scope. Ask for format json, or use a token from \
                       `spotter-relay token create --athlete NAME --name LABEL --scopes read,streams`";
        return Err(Failure::new("insufficient_scope", message));
    }
    let download = prepare(&call.relay, &call.caller.athlete, &wanted).await??;
    let (link, ends) = call.relay.sign_link(&call.caller, &Purpose::Export(wanted))?;
    Ok(Exported {
        url: format!("{}{EXPORT_PATH}/{link}", call.base_url()),
        expires_at: format!("{ends:.0}"),
        file_name: download.file_name,
        left_out: download.left_out,
    })
}
