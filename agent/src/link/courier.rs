//! Takes finished recordings to the relay, on a connection of their own so that they never delay a stop.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use spotter_link::client::Dialer;
use spotter_link::{Backoff, Enrolment, Uploaded};
use spotter_model::RecordingId;
use spotter_model::gym::Delivery;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::relay::Relay;
use crate::storage::Outbox;

/// How often what the relay turned down is offered again.
const ROUND: Duration = Duration::from_secs(3600);

pub async fn deliver_recordings(dialer: Dialer, outbox: Arc<Outbox>, mut relay: watch::Receiver<Relay>) -> Infallible {
    let mut arrivals = outbox.changes();
    let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(300));
    let mut offer_all = true;
    loop {
        let enrolment = relay.borrow_and_update().enrolment.clone();
        let mut failed = false;
        for workout in outbox.workouts() {
            let standing = workout.upload.as_ref().map(|upload| upload.relay);
            let due = standing == Some(Delivery::Pending) || (offer_all && standing != Some(Delivery::Delivered));
            if let Some((id, enrolment)) = workout.recording.filter(|_| due).zip(enrolment.as_ref())
                && let Err(error) = deliver(&dialer, &outbox, &id, enrolment).await
            {
                tracing::warn!(%id, "could not deliver a recording yet: {error:#}");
                failed = true;
            }
        }
        if !failed {
            backoff.reset();
        }
        offer_all = tokio::select! {
            Ok(()) = arrivals.changed() => false,
            // A new session, or a change in who shares the agent.
            Ok(()) = relay.changed() => true,
            () = tokio::time::sleep(if failed { backoff.next_wait() } else { ROUND }) => true,
        };
    }
}

async fn deliver(dialer: &Dialer, outbox: &Arc<Outbox>, id: &RecordingId, enrolment: &Enrolment) -> anyhow::Result<()> {
    let (outbox, id) = (outbox.clone(), id.clone());
    let reading = (outbox.clone(), id.clone());
    let bytes = spawn_blocking(move || reading.0.bytes(&reading.1)).await??;
    let delivery = match dialer.upload(enrolment, &id, &bytes).await? {
        Uploaded::Stored | Uploaded::AlreadyStored => Delivery::Delivered,
        Uploaded::Unclaimed => Delivery::Unclaimed,
        Uploaded::Refused(why) => {
            tracing::warn!(%id, %why, "the relay refused a recording");
            Delivery::Refused
        }
    };
    tracing::info!(%id, %delivery, "offered a recording to the relay");
    Ok(spawn_blocking(move || outbox.note_delivery(&id, delivery, Timestamp::now())).await??)
}
