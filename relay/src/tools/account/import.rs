//! `import_data`.

use std::time::Duration;

use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_files::history::{DateOrder, Options, Units};
use spotter_model::text::excerpt;
use spotter_model::words;

use crate::auth::Purpose;
use crate::import::{IMPORT_PATH, ImportOptions, Input, MAX_UPLOAD_BYTES, Report, Spelling, Standing};
use crate::relay::Imports;
use crate::tools::{Call, Failure, Outcome};

/// After this the import goes on in the background.
const PATIENCE: Duration = Duration::from_secs(20);
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Imports activities and wellness: FIT, TCX, GPX, CSV, Apple Health, Garmin or Strava exports, zipped or not. Give a
/// file under 700 KB as `content` or `contentBase64`. With neither, answers with an upload link for the athlete. The
/// same activity is never counted twice.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportData {
    /// A text file.
    content: Option<String>,
    content_base64: Option<String>,
    file_name: Option<String>,
    /// Only when an import asked for it, as with `units`.
    date_order: Option<DateOrder>,
    units: Option<Units>,
    /// Also bring back activities that were retracted.
    restore: Option<bool>,
    /// Import nothing, and report on the last import, such as one by link.
    status: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    state: State,
    /// What to do next.
    hint: Option<String>,
    /// Opens in a browser, and takes a file by POST or PUT.
    upload_url: Option<String>,
    expires_at: Option<String>,
    #[serde(flatten)]
    report: Report,
}

words! {
    enum State {
        Done = "done",
        Running = "running",
        AwaitingUpload = "awaiting_upload",
        NoImport = "no_import",
    }
}

pub async fn import_data(call: Call, arguments: ImportData) -> Outcome<Imported> {
    let ImportData { content, content_base64, file_name, date_order, units, restore, status } = arguments;
    let reading = Options { date_order, units };
    let options = ImportOptions {
        reading,
        restore: restore.unwrap_or_default(),
        spelling: Spelling::Arguments,
        in_person: false,
    };
    let bytes = match (content, content_base64, status.unwrap_or_default()) {
        (None, None, true) => return standing(&call).await,
        (None, None, false) => return link(&call, options).await,
        (Some(text), None, false) => text.into_bytes(),
        (None, Some(encoded), false) => BASE64
            .decode(encoded.split_whitespace().collect::<String>())
            .map_err(|error| Failure::invalid("contentBase64", format!("is not base64: {error}")))?,
        _ => return Err(Failure::invalid("content", "give only one of content, contentBase64 and status")),
    };
    let job =
        Imports::admit(&call.relay, call.athlete()).map_err(|busy| Failure::new("import_busy", busy.to_string()))?;
    let input = Input::Inline { name: excerpt(file_name.as_deref().unwrap_or("content")), bytes };
    let Ok(ended) = tokio::time::timeout(PATIENCE, job.start(vec![input], options)).await else {
        return Ok(Imported::running());
    };
    let report = ended.unwrap_or_else(|_| Err("the import failed; see the relay's log".into())).map_err(failed)?;
    match report.failures.first().filter(|_| !report.is_success()) {
        Some(note) => Err(Failure::new("unreadable_file", note.to_string())),
        None => Ok(Imported::new(State::Done, None, report)),
    }
}

async fn link(call: &Call, options: ImportOptions) -> Outcome<Imported> {
    let (secret, ends) = call.relay.make_link(&call.caller, Purpose::Import).await?;
    let settings = [
        options.reading.date_order.map(|order| format!("dateOrder={order}")),
        options.reading.units.map(|units| format!("units={units}")),
        options.restore.then(|| "restore=true".into()),
    ];
    let query: Vec<String> = settings.into_iter().flatten().collect();
    let mark = if query.is_empty() { "" } else { "?" };
    let hint = format!(
        "The athlete opens uploadUrl in a browser, or runs `curl -T FILE 'URL'`, with up to {} GiB. Then call again \
         with status.",
        MAX_UPLOAD_BYTES >> 30
    );
    Ok(Imported {
        upload_url: Some(format!("{}{IMPORT_PATH}/{}{mark}{}", call.base_url(), secret.expose(), query.join("&"))),
        expires_at: Some(format!("{ends:.0}")),
        ..Imported::new(State::AwaitingUpload, Some(&hint), Report::default())
    })
}

async fn standing(call: &Call) -> Outcome<Imported> {
    let mut imported = match Imports::standing(&call.relay, call.athlete()).await? {
        Some(Standing::Running(_)) => Imported::running(),
        Some(Standing::Ended(last)) => Imported::new(State::Done, None, *last.map_err(failed)?),
        None => Imported::new(State::NoImport, Some("Nothing was uploaded in the last day."), Report::default()),
    };
    imported.report.ask(&*call.logbook().await?);
    Ok(imported)
}

fn failed(why: String) -> Failure {
    Failure::new("import_failed", why)
}

impl Imported {
    fn new(state: State, hint: Option<&str>, report: Report) -> Self {
        Self { state, hint: hint.map(String::from), upload_url: None, expires_at: None, report }
    }

    fn running() -> Self {
        Self::new(State::Running, Some("It goes on in the background. Call again with status."), Report::default())
    }
}
