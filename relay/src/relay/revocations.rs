//! A token or an agent that is revoked on one relay ends on the others at once, even if they cannot reach the database.

use futures_util::StreamExt;
use spotter_link::Digest;

use super::Shared;
use crate::bus::{Bus, Topic};
use crate::directory::Directory;

/// Well inside NATS's usual limit of 1 MB.
const SECRETS_A_MESSAGE: usize = 1000;

pub async fn announce_revocations(bus: &Bus, before: &Directory, now: &Directory) {
    for secrets in before.secrets_gone_from(now).chunks(SECRETS_A_MESSAGE) {
        bus.tell(Topic::Revocations, &secrets).await;
    }
}

pub async fn follow_revocations(shared: &Shared, bus: &Bus) {
    let mut letters = bus.listen::<Vec<Digest>>(Topic::Revocations).await;
    while let Some(letter) = letters.next().await {
        shared.forget_secrets(&letter.content);
    }
}
