//! Spools what is uploaded to the disk, and imports it. The routes are in `web/upload.rs`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::Multipart;
use futures_util::{Stream, StreamExt};
use http::StatusCode;
use serde::Deserialize;
use spotter_files::history::{DateOrder, Options, Units};
use spotter_model::UnknownWord;
use spotter_model::text::excerpt;
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;

use super::jobs::ERASED;
use super::{ImportOptions, Input, Report, Spelling};
use crate::auth::Meter;
use crate::directory::Caller;
use crate::edge::{Rejection, short_text};
use crate::relay::{Imports, Shared};

pub const IMPORT_PATH: &str = "/import";
/// Of one request. A larger export goes in by the command line, or in parts.
pub const MAX_UPLOAD_BYTES: u64 = 8 << 30;
/// In one form. Each holds a file descriptor.
const MOST_FILES: usize = 100;
const MOST_CHOICES: usize = 3;
/// For the next bytes, and for all of them.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const UPLOAD_LIMIT: Duration = Duration::from_secs(4 * 3600);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// Only for the report.
    name: Option<String>,
    #[serde(alias = "date_order")]
    date_order: Option<DateOrder>,
    units: Option<Units>,
    restore: bool,
    /// Never the sender's to say.
    #[serde(skip)]
    in_person: bool,
}

/// The rest of a form from the athlete's own page.
pub async fn take_form(
    shared: &Arc<Shared>,
    caller: &Caller,
    form: Multipart,
    may_restore_account: bool,
) -> Result<Report, Rejection> {
    take(
        shared,
        caller,
        Settings { in_person: may_restore_account, ..Settings::default() },
        Spelling::Page,
        Upload::Form(form),
    )
    .await
}

pub enum Upload {
    Form(Multipart),
    Whole(Body),
}

pub async fn take(
    shared: &Arc<Shared>,
    caller: &Caller,
    mut settings: Settings,
    spelling: Spelling,
    upload: Upload,
) -> Result<Report, Rejection> {
    // It counts as a call, and does not hold one of the few that may run at once for as long as it takes.
    drop(shared.limiter.admit(&caller.token, Meter::Calls, Instant::now())?);
    let job = Imports::admit(shared, &caller.athlete.id)
        .map_err(|busy| Rejection::new(StatusCode::CONFLICT, "import_busy", busy.to_string()))?;
    let mut spool = Spool { shared, erased: job.erased.clone(), bytes: 0, until: Instant::now() + UPLOAD_LIMIT };
    let inputs = match upload {
        Upload::Form(form) => spool.form(form, &mut settings).await?,
        Upload::Whole(body) => vec![spool.file(settings.name.as_deref(), body.into_data_stream()).await?],
    };
    let Settings { date_order, units, restore, in_person, .. } = settings;
    let options = ImportOptions { reading: Options { date_order, units }, restore, spelling, in_person };
    let outcome = job.start(inputs, options).await.unwrap_or_else(|_| Err("the import failed; see the log".into()));
    shared.audit.note(caller, "import_data", vec![], if outcome.is_ok() { "ok" } else { "import_failed" });
    outcome.map_err(|why| Rejection::new(StatusCode::SERVICE_UNAVAILABLE, "import_failed", why))
}

impl Settings {
    /// From a field of a form. An empty one leaves the choice open.
    fn choose(&mut self, field: &str, word: &str) -> Result<(), Rejection> {
        let unknown = |error: UnknownWord| bad(format!("{field}: {error}"));
        match field {
            "dateOrder" | "units" if word.is_empty() => {}
            "dateOrder" => self.date_order = Some(word.parse().map_err(unknown)?),
            "units" => self.units = Some(word.parse().map_err(unknown)?),
            "restore" => self.restore = word == "true",
            _ => return Err(bad("a form may hold only files, dateOrder, units and restore".into())),
        }
        Ok(())
    }
}

/// Writes what arrives to files without names, which go when they are closed.
struct Spool<'a> {
    shared: &'a Shared,
    erased: CancellationToken,
    bytes: u64,
    until: Instant,
}

impl Spool<'_> {
    async fn form(&mut self, mut form: Multipart, settings: &mut Settings) -> Result<Vec<Input>, Rejection> {
        let (mut inputs, mut choices) = (vec![], 0);
        while let Some(field) = self.in_time(form.next_field()).await?.map_err(|error| bad(error.body_text()))? {
            match field.file_name().map(String::from) {
                Some(name) if inputs.len() < MOST_FILES => inputs.push(self.file(Some(&name), field).await?),
                None if choices < MOST_CHOICES => {
                    let name = excerpt(field.name().unwrap_or_default());
                    let word = self.in_time(short_text(field)).await?;
                    settings
                        .choose(&name, &word.ok_or_else(|| bad(format!("{name}: is no file, and no short word")))?)?;
                    choices += 1;
                }
                _ => return Err(bad(format!("a form may hold {MOST_FILES} files at most; put more in a zip"))),
            }
        }
        Ok(inputs)
    }

    async fn file<E>(
        &mut self,
        name: Option<&str>,
        body: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<Input, Rejection> {
        let no_room = |error: std::io::Error| {
            let message = format!("the relay cannot keep the upload: {error}");
            Rejection::new(StatusCode::INSUFFICIENT_STORAGE, "no_room", message)
        };
        let mut file = tokio::fs::File::from_std(self.shared.data_dir.scratch_file().map_err(no_room)?);
        let mut body = std::pin::pin!(body);
        while let Some(chunk) = self.in_time(body.next()).await? {
            let chunk = chunk.map_err(|_| bad("the upload was cut short, and nothing was imported".into()))?;
            self.bytes += chunk.len() as u64;
            if self.bytes > MAX_UPLOAD_BYTES {
                return Err(too_large());
            }
            file.write_all(&chunk).await.map_err(no_room)?;
        }
        file.flush().await.map_err(no_room)?;
        Ok(Input::Upload { name: excerpt(name.unwrap_or("upload")), file: file.into_std().await })
    }

    async fn in_time<T>(&self, next: impl Future<Output = T>) -> Result<T, Rejection> {
        let limit = self.until.min(Instant::now() + SILENCE_LIMIT);
        let next = self.erased.run_until_cancelled(tokio::time::timeout_at(limit.into(), next)).await;
        next.ok_or_else(|| Rejection::new(StatusCode::GONE, "account_erased", ERASED))?.map_err(|_| {
            let message = "the upload stalled or took over four hours, and nothing was imported";
            Rejection::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", message)
        })
    }
}

pub fn bad(message: String) -> Rejection {
    Rejection::new(StatusCode::BAD_REQUEST, "bad_upload", message)
}

pub fn too_large() -> Rejection {
    let message = format!("an upload may have {} GiB at most; use `spotter-relay import`", MAX_UPLOAD_BYTES >> 30);
    Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message)
}
