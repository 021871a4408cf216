//! Takes in a recording, and stores it once however often it is sent.

use anyhow::Context;
use jiff::Timestamp;
use spotter_link::{Chunk, Digest, MAX_RECORDING_BYTES, UploadState, Uploaded};
use spotter_model::recording::Recording;
use spotter_model::text::excerpt;

use crate::activities::Activity;
use crate::directory::{Agent, Directory};
use crate::relay::Shared;
use crate::store::Inserted;

/// An error means that the agent should try again later.
pub async fn receive(
    shared: &Shared,
    directory: &Directory,
    agent: &Agent,
    chunk: Chunk,
) -> anyhow::Result<UploadState> {
    let store = &shared.store;
    if !(1..=MAX_RECORDING_BYTES).contains(&chunk.size) {
        let reason = format!("a recording must have from 1 to {MAX_RECORDING_BYTES} bytes");
        return Ok(UploadState::Finished(Uploaded::Refused(reason)));
    }
    if let Some(stored) = store.delivered(&agent.id, &chunk.recording).await? {
        return Ok(UploadState::Finished(compare(stored, chunk.sha256)));
    }
    let held = store.upload_length(&agent.id, chunk.sha256).await?;
    if chunk.data.is_empty() || chunk.offset != held {
        return Ok(UploadState::Received(held));
    }
    let end = held + chunk.data.len() as u64;
    if end < chunk.size {
        store.append_upload(&agent.id, chunk.sha256, held, &chunk.data, Timestamp::now()).await?;
        return Ok(UploadState::Received(end));
    }
    // The last chunk is never stored by itself, so a relay killed from here on is simply sent it again.
    let sha256 = chunk.sha256;
    let state = finish(shared, directory, agent, chunk).await?;
    store.delete_upload(&agent.id, sha256).await?;
    Ok(state)
}

async fn finish(shared: &Shared, directory: &Directory, agent: &Agent, last: Chunk) -> anyhow::Result<UploadState> {
    let Chunk { recording: id, sha256, data, .. } = last;
    let _turn = shared.analyses.acquire().await?;
    let mut file = shared.store.upload_content(&agent.id, sha256).await?;
    let read = tokio::task::spawn_blocking(move || {
        file.extend(data);
        let intact = Digest::of(&file) == sha256;
        let analyse = |recording: Recording| (Activity::from_recording(&recording), recording.header.athlete);
        intact.then(|| Recording::from_json(&file).map(analyse).map(|read| (read, file)))
    });
    let refused = |reason: String| Ok(UploadState::Finished(Uploaded::Refused(reason)));
    let (((activity, laps), named), file) = match read.await.context("the analysis failed")? {
        None => return Ok(UploadState::Received(0)),
        Some(Err(bad)) => return refused(bad.to_string().chars().take(300).collect()),
        Some(Ok(read)) => read,
    };
    if activity.id != id {
        return refused(format!("it was sent as {id}, and calls itself {}", activity.id));
    }
    let athlete = match (directory.owner(agent, named.as_ref()), named) {
        (Some(athlete), _) => &athlete.id,
        (None, None) => return Ok(UploadState::Finished(Uploaded::Unclaimed)),
        (None, Some(name)) => {
            let name = excerpt(name.as_str());
            return refused(format!("{name:?} does not share this agent; see `spotter-relay agent share`"));
        }
    };
    let outcome = match shared.store.insert_recording(athlete, &agent.id, (&activity, &laps), (&file, sha256)).await? {
        Inserted::New => Uploaded::Stored,
        Inserted::Exists(stored) => compare(stored, sha256),
    };
    Ok(UploadState::Finished(outcome))
}

/// An agent clears away what has been delivered, so other bytes under the same id must not pass for stored.
fn compare(stored: Digest, offered: Digest) -> Uploaded {
    if stored == offered {
        Uploaded::AlreadyStored
    } else {
        Uploaded::Refused("a different recording is already stored under this id".into())
    }
}
