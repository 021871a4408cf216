//! Sends an export as it is written. A reader that is slow slows the writer, so little is held.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::StatusCode;
use http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, RETRY_AFTER,
    X_CONTENT_TYPE_OPTIONS,
};
use spotter_model::AthleteId;
use tokio::sync::mpsc;

use super::prepare;
use crate::Scope;
use crate::auth::{Meter, Purpose, Wanted};
use crate::directory::Caller;
use crate::edge::Rejection;
use crate::lock::lock;
use crate::relay::Shared;

pub const EXPORT_PATH: &str = "/export";
pub const CHUNK_BYTES: usize = 64 << 10;
/// Each holds a thread and one file. One more is refused.
const MOST_AT_ONCE: usize = 6;
const MOST_AN_ATHLETE: usize = 2;
/// When this many are unsent, the writer waits.
const CHUNKS_AHEAD: usize = 4;
/// For the reader to take the next bytes, and all of them.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(4 * 3600);

struct Place {
    shared: Arc<Shared>,
    athlete: AthleteId,
}

pub fn routes(shared: Arc<Shared>) -> Router {
    Router::new().route(&format!("{EXPORT_PATH}/{{link}}"), get(by_link)).with_state(shared)
}

async fn by_link(State(shared): State<Arc<Shared>>, Path(link): Path<String>) -> Result<Response, Rejection> {
    let Some((caller, Purpose::Export(wanted))) = shared.follow_signed_link(&link).await? else {
        let message = "this link is unknown or has expired; ask for a new one with export_data";
        return Err(Rejection::new(StatusCode::NOT_FOUND, "unknown_link", message));
    };
    drop(shared.limiter.admit(&caller.token, Meter::Calls, Instant::now())?);
    respond(shared, &caller, &wanted).await
}

pub async fn respond(shared: Arc<Shared>, caller: &Caller, wanted: &Wanted) -> Result<Response, Rejection> {
    if wanted.needs_streams() && !caller.scopes.has(Scope::Streams) {
        let message = "this export holds tracks or per-second data, and its token lacks the streams scope";
        return Err(Rejection::new(StatusCode::FORBIDDEN, "insufficient_scope", message));
    }
    let place = Place::take(&shared, &caller.athlete.id).ok_or_else(|| {
        let message = "too many downloads are under way; try again when one has ended";
        Rejection::new(StatusCode::TOO_MANY_REQUESTS, "export_busy", message).with(RETRY_AFTER, 30.into())
    })?;
    let download = prepare(&shared, &caller.athlete, wanted).await?;
    let download = download.map_err(|gone| Rejection::new(StatusCode::GONE, "export_gone", gone.to_string()))?;
    shared.audit.note(caller, "export_data", vec![], "downloaded");
    let disposition = format!("attachment; filename=\"{}\"", download.file_name);
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, disposition.as_str()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-store"),
    ];
    let (chunks, receiver) = mpsc::channel(CHUNKS_AHEAD);
    let pipe = Pipe { chunks, place, until: Instant::now() + DOWNLOAD_LIMIT };
    let writer = tokio::task::spawn_blocking(move || download.write(&shared, pipe));
    // A body that ends in an error cuts the connection, so that part of a file cannot pass for all of it.
    let body = futures_util::stream::unfold(Some((receiver, writer)), |state| async move {
        let (mut receiver, writer) = state?;
        if let Some(chunk) = receiver.recv().await {
            return Some((Ok(chunk), Some((receiver, writer))));
        }
        let error = writer.await.unwrap_or_else(|panic| Err(panic.into())).err()?;
        tracing::warn!(%error, "an export broke off");
        Some((Err(error), None))
    });
    Ok((headers, Body::from_stream(body)).into_response())
}

impl Place {
    fn take(shared: &Arc<Shared>, athlete: &AthleteId) -> Option<Self> {
        let mut counts = lock(&shared.downloads);
        if counts.values().sum::<usize>() >= MOST_AT_ONCE || counts.get(athlete) == Some(&MOST_AN_ATHLETE) {
            return None;
        }
        *counts.entry(athlete.clone()).or_default() += 1;
        Some(Self { shared: shared.clone(), athlete: athlete.clone() })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut counts = lock(&self.shared.downloads);
        counts.entry(self.athlete.clone()).and_modify(|count| *count -= 1);
        counts.retain(|_, count| *count > 0);
    }
}

struct Pipe {
    chunks: mpsc::Sender<Bytes>,
    place: Place,
    until: Instant,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.place.shared.directory().athletes.contains_key(&self.place.athlete) {
            return Err(io::Error::other("the account was erased"));
        }
        let (now, chunk) = (Instant::now(), &bytes[..bytes.len().min(CHUNK_BYTES)]);
        let send = self.chunks.send_timeout(Bytes::copy_from_slice(chunk), SILENCE_LIMIT);
        if now > self.until || tokio::runtime::Handle::current().block_on(send).is_err() {
            // So that the writes which close the zip do not each wait again.
            self.until = now;
            return Err(io::Error::other("the reader went away or was too slow"));
        }
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Relay, Settings};

    #[tokio::test]
    async fn downloads_are_bounded_for_each_athlete_and_for_all() {
        let folder = tempfile::tempdir().unwrap();
        let shared = Relay::open(folder.path(), Settings::default()).await.unwrap().shared;
        let take = |athlete: &str| Place::take(&shared, &athlete.parse().unwrap());
        let mut places = Vec::from(["a", "a", "a", "b", "b", "c", "c", "d"].map(take));
        assert_eq!(Vec::from_iter(places.iter().map(|it| u8::from(it.is_some()))), [1, 1, 0, 1, 1, 1, 1, 0]);
        places.remove(0);
        assert!(take("d").is_some());
    }
}
