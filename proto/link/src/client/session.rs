//! The two-way stream.

use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};
use tonic::Streaming;

use super::dial::{Connection, dial};
use super::{LinkError, authorized, within};
use crate::{Enrolment, FromAgent, FromRelay, Goodbye, Heartbeat, Hello, SILENCE_LIMIT, Welcome, wire};

/// Replies not yet on the wire. When it is full the link is as good as dead, and sending fails.
const REPLY_QUEUE: usize = 64;

/// An open session. Dropping the receiver, or every sender, ends it.
pub struct Session {
    pub welcome: Welcome,
    pub sender: Sender,
    pub receiver: Receiver,
}

#[derive(Clone)]
pub struct Sender {
    replies: mpsc::Sender<FromAgent>,
    heartbeat: watch::Sender<Heartbeat>,
}

pub struct Receiver {
    messages: Streaming<wire::FromRelay>,
    heard_at: Instant,
    _connection: Connection,
}

impl Session {
    pub(super) async fn open(enrolment: &Enrolment, hello: Hello) -> Result<Self, LinkError> {
        let (replies, queued) = mpsc::channel(REPLY_QUEUE);
        let (heartbeat, latest) = watch::channel(hello.heartbeat.clone());
        let rest = stream::unfold((queued, latest), |(mut queued, mut latest)| async move {
            let message = tokio::select! {
                biased;
                reply = queued.recv() => reply?,
                Ok(()) = latest.changed() => FromAgent::Heartbeat(latest.borrow_and_update().clone()),
            };
            Some((message, (queued, latest)))
        });
        let outgoing = stream::iter([FromAgent::Hello(hello)]).chain(rest).map(wire::FromAgent::from);

        let mut connection = dial(&enrolment.url, enrolment.fingerprint).await?;
        // Boxed so that the compiler can tell that the future is `Send`.
        let call = connection.link.session(authorized(enrolment, outgoing)?).boxed();
        let messages = within(SILENCE_LIMIT, call).await?.map_err(LinkError::from_call)?.into_inner();
        let mut receiver = Receiver { messages, heard_at: Instant::now(), _connection: connection };
        match within(SILENCE_LIMIT, receiver.recv()).await?? {
            FromRelay::Welcome(welcome) => Ok(Self { welcome, sender: Sender { replies, heartbeat }, receiver }),
            FromRelay::Goodbye(Goodbye::Revoked) => Err(LinkError::Revoked),
            FromRelay::Goodbye(goodbye) => Err(LinkError::TurnedAway(goodbye)),
            FromRelay::Heartbeat | FromRelay::Command { .. } => Err(LinkError::protocol("it sent no welcome")),
        }
    }
}

impl Sender {
    /// Never waits. A heartbeat replaces one that has not left yet, and replies go ahead of it.
    pub fn send(&self, message: FromAgent) -> Result<(), LinkError> {
        let sent = match message {
            FromAgent::Heartbeat(heartbeat) => self.heartbeat.send(heartbeat).is_ok(),
            other => self.replies.try_send(other).is_ok(),
        };
        if sent { Ok(()) } else { Err(LinkError::Broken("the relay takes no more messages".into())) }
    }
}

impl Receiver {
    /// The next message that this version knows. Fails after [`SILENCE_LIMIT`] without any. Safe to cancel.
    pub async fn recv(&mut self) -> Result<FromRelay, LinkError> {
        loop {
            let message = timeout_at(self.heard_at + SILENCE_LIMIT, self.messages.message())
                .await
                .map_err(|_| LinkError::Silent(SILENCE_LIMIT))?
                .map_err(LinkError::from_call)?
                .ok_or_else(|| LinkError::Broken("the relay closed the session".into()))?;
            self.heard_at = Instant::now();
            match message.try_into() {
                Ok(message) => return Ok(message),
                Err(error) => tracing::debug!(%error, "skipped a message from the relay"),
            }
        }
    }
}
