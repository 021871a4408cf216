//! The link to the relay: one session at a time, for commands and live state. Workouts go on without it.

mod courier;

use std::convert::Infallible;
use std::time::Duration;

use anyhow::Context;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use spotter_link::client::{Dialer, LinkError, Preference, Session};
use spotter_link::{Backoff, Enrolment, EnrolmentCode, FromAgent, FromRelay, Goodbye, Hello, Welcome};
use spotter_model::BootId;
use tokio::sync::watch;
use tokio::time::Instant;

pub use self::courier::deliver_recordings;
use crate::control::{Ask, Handle};
use crate::relay::{LinkState, Relay};
use crate::storage::{DataDir, load_json, save_json};

/// How often the enrolment file is looked at while there is none that works.
const ENROLMENT_POLL: Duration = Duration::from_secs(1);
/// A session that lasts this long was a success. Two agents with one credential then do not take turns at full speed.
const STEADY: Duration = Duration::from_secs(5);

/// Trades `code` for a credential and keeps it. An agent that is running and not connected picks it up by itself.
pub async fn enroll(data: &DataDir, code: &EnrolmentCode, link: Preference) -> anyhow::Result<Enrolment> {
    // Before the code is spent.
    data.create()?;
    let enrolment = Dialer::new(link).enroll(code).await?;
    save_json(&data.enrolment(), &enrolment).with_context(|| format!("cannot write {}", data.enrolment().display()))?;
    Ok(enrolment)
}

pub struct Link {
    pub data: DataDir,
    pub dialer: Dialer,
    pub boot: BootId,
    pub control: Handle,
    pub relay: watch::Sender<Relay>,
}

impl Link {
    pub async fn run(self) -> Infallible {
        let mut backoff = Backoff::default();
        let mut revoked = None;
        loop {
            let enrolment = match load_json::<Enrolment>(&self.data.enrolment()) {
                Ok(Some(enrolment)) if revoked.as_ref() != Some(&enrolment) => enrolment,
                waiting => {
                    match waiting {
                        Ok(None) => self.set_state(LinkState::NotEnrolled),
                        Err(error) => self.set_state(LinkState::Down(format!("{error:#}"))),
                        Ok(Some(_)) => {}
                    }
                    tokio::time::sleep(ENROLMENT_POLL).await;
                    continue;
                }
            };
            let began = Instant::now();
            let Err(error) = self.session(&enrolment).await;
            if matches!(self.relay.borrow().state, LinkState::Connected(_)) && began.elapsed() >= STEADY {
                backoff.reset();
            }
            self.set_state(LinkState::Down(error.to_string()));
            if matches!(error, LinkError::TurnedAway(Goodbye::Revoked)) {
                revoked = Some(enrolment);
            }
            tokio::time::sleep(backoff.next_wait()).await;
        }
    }

    async fn session(&self, enrolment: &Enrolment) -> Result<Infallible, LinkError> {
        let mut heartbeats = self.control.heartbeats.clone();
        let hello = Hello::new(self.boot.clone(), heartbeats.borrow_and_update().clone());
        let Session { transport, welcome, sender, mut receiver } = self.dialer.open(enrolment, hello).await?;
        self.set_state(LinkState::Connected(transport));
        self.welcome(welcome, enrolment);
        // Bounded by the control loop's queue and the engine's.
        let mut answers = FuturesUnordered::new();
        loop {
            tokio::select! {
                biased;
                Some((id, (reply, heartbeat))) = answers.next() => sender.send(FromAgent::Reply { id, reply, heartbeat })?,
                message = receiver.recv() => match message? {
                    FromRelay::Command { id, request: Ok(request) } => {
                        let answer = self.control.submit(Ask::Remote(request)).await;
                        answers.push(answer.map(move |answer| (id, answer)));
                    }
                    FromRelay::Command { id, request: Err(refusal) } => {
                        sender.send(FromAgent::Reply { id, reply: Err(refusal), heartbeat: heartbeats.borrow().clone() })?;
                    }
                    FromRelay::Welcome(welcome) => self.welcome(welcome, enrolment),
                    FromRelay::Heartbeat => {}
                    FromRelay::Goodbye(goodbye) => return Err(LinkError::TurnedAway(goodbye)),
                },
                Ok(()) = heartbeats.changed() => sender.send(FromAgent::Heartbeat(heartbeats.borrow_and_update().clone()))?,
            }
        }
    }

    fn welcome(&self, Welcome { athletes, .. }: Welcome, enrolment: &Enrolment) {
        if self.relay.borrow().athletes != athletes {
            let (path, athletes) = (self.data.athletes(), athletes.clone());
            tokio::task::spawn_blocking(move || {
                save_json(&path, &athletes)
                    .unwrap_or_else(|error| tracing::warn!(%error, "cannot keep the list of athletes"));
            });
        }
        self.relay.send_modify(|relay| (relay.athletes, relay.enrolment) = (athletes, Some(enrolment.clone())));
    }

    fn set_state(&self, state: LinkState) {
        if self.relay.borrow().state == state {
            return;
        }
        match &state {
            LinkState::Connected(transport) => tracing::info!(%transport, "connected to the relay"),
            LinkState::Down(why) => tracing::warn!("{why}"),
            LinkState::NotEnrolled | LinkState::Connecting => {}
        }
        self.relay.send_modify(|relay| (relay.state, relay.enrolment) = (state, None));
    }
}
