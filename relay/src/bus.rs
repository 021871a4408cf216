//! NATS, as relays use it. Every message is sealed, so only a holder of the cluster's key can read or send one.
//! Nothing is kept for a relay that is away.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, ServerAddr, Subject};
use futures_util::stream::{self, BoxStream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use spotter_link::{Digest, Secret};
use tokio::time::timeout;
use url::Url;

use crate::vault::{Key, Vault};

/// Three that go unanswered end the connection.
const PING_PERIOD: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// For room in the client's queue. After it the message is dropped.
const QUEUE_LIMIT: Duration = Duration::from_millis(200);
const FLUSH_LIMIT: Duration = Duration::from_secs(1);
/// Of one subscription, received and not yet read. Further ones are dropped.
const MOST_UNREAD: usize = 16_384;

/// `NATS_URL`: the servers of one NATS cluster, with commas between.
#[derive(Clone)]
pub struct BusAddress {
    servers: Vec<ServerAddr>,
    /// A user, or with no password a token.
    login: Option<(Secret, Option<Secret>)>,
}

#[derive(Clone)]
pub struct Bus(Arc<Inner>);

struct Inner {
    urgent: Client,
    /// A connection of its own, so that a stop never queues behind telemetry.
    telemetry: Client,
    key: Key,
    /// It follows from the key, so clusters can share a NATS.
    prefix: String,
}

spotter_model::words! {
    pub enum Topic {
        Commands = "commands",
        Sightings = "sightings",
        Revocations = "revocations",
    }
}

pub struct Letter<T> {
    pub content: T,
    pub reply_to: Option<Subject>,
}

impl Bus {
    /// Does not wait for NATS, since a relay is of use without it.
    pub async fn connect(address: &BusAddress, vault: &Vault) -> anyhow::Result<Self> {
        let connect = async |name: &'static str| {
            let options = match address.login.clone() {
                Some((user, Some(password))) => {
                    ConnectOptions::with_user_and_password(user.expose().into(), password.expose().into())
                }
                Some((token, None)) => ConnectOptions::with_token(token.expose().into()),
                None => ConnectOptions::new(),
            };
            let options = options
                .name(format!("spotter-relay {name}"))
                .no_echo()
                .retry_on_initial_connect()
                .ping_interval(PING_PERIOD)
                .reconnect_delay_callback(|tries| if tries <= 1 { Duration::ZERO } else { RETRY_PAUSE })
                .subscription_capacity(MOST_UNREAD)
                .event_callback(move |event| async move { tracing::debug!(connection = name, %event, "NATS") });
            options.connect(address.servers.as_slice()).await.context("NATS_URL: cannot be used")
        };
        let prefix = format!("spotter.v1.{:.16}", Digest::of(vault.key_for("subjects")?.bytes()));
        let (urgent, telemetry) = (connect("commands").await?, connect("telemetry").await?);
        Ok(Self(Arc::new(Inner { urgent, telemetry, key: vault.key_for("bus")?, prefix })))
    }

    pub fn is_up(&self, topic: Topic) -> bool {
        self.client(topic).connection_state() == State::Connected
    }

    /// To every other relay. While NATS is away it waits in the client's queue.
    pub async fn tell(&self, topic: Topic, content: &impl Serialize) {
        self.publish(topic, self.subject(topic), None, content).await;
    }

    /// The same, with the replies. They end at once if no other relay is listening.
    pub async fn ask<T: DeserializeOwned + Send + 'static>(
        &self,
        topic: Topic,
        content: &impl Serialize,
    ) -> BoxStream<'static, T> {
        let inbox = Subject::from(format!("{}.replies.{:032x}", self.0.prefix, rand::random::<u128>()));
        let Ok(replies) = timeout(QUEUE_LIMIT, self.subscribe(topic, inbox.clone())).await else {
            return stream::empty().boxed();
        };
        self.publish(topic, self.subject(topic), Some(inbox), content).await;
        replies.map(|letter| letter.content).boxed()
    }

    pub async fn reply(&self, topic: Topic, to: &Subject, content: &impl Serialize) {
        self.publish(topic, to.clone(), None, content).await;
    }

    /// It outlasts any outage.
    pub async fn listen<T: DeserializeOwned + Send + 'static>(&self, topic: Topic) -> BoxStream<'static, Letter<T>> {
        self.subscribe(topic, self.subject(topic)).await
    }

    /// Gives what has been told a moment to leave.
    pub async fn flush(&self) {
        let _ = timeout(FLUSH_LIMIT, async { tokio::join!(self.0.urgent.flush(), self.0.telemetry.flush()) }).await;
    }

    async fn publish(&self, topic: Topic, to: Subject, reply_to: Option<Subject>, content: &impl Serialize) {
        let (client, Some(sealed)) = (self.client(topic), self.0.key.seal(&to, content)) else { return };
        let sent = match reply_to {
            Some(inbox) => timeout(QUEUE_LIMIT, client.publish_with_reply(to, inbox, sealed.into())).await,
            None => timeout(QUEUE_LIMIT, client.publish(to, sealed.into())).await,
        };
        if !matches!(sent, Ok(Ok(()))) {
            tracing::debug!(%topic, "dropped a message for NATS");
        }
    }

    async fn subscribe<T: DeserializeOwned + Send + 'static>(
        &self,
        topic: Topic,
        subject: Subject,
    ) -> BoxStream<'static, Letter<T>> {
        let (bus, messages) = (self.clone(), stream::iter(self.client(topic).subscribe(subject).await).flatten());
        // A status is NATS's own word that nobody is there.
        let messages = messages.take_while(|message| std::future::ready(message.status.is_none()));
        let opened = move |message: async_nats::Message| {
            let content = bus.0.key.open(&message.subject, &message.payload);
            std::future::ready(content.map(|content| Letter { content, reply_to: message.reply }))
        };
        messages.filter_map(opened).boxed()
    }

    fn client(&self, topic: Topic) -> &Client {
        if topic == Topic::Sightings { &self.0.telemetry } else { &self.0.urgent }
    }

    fn subject(&self, topic: Topic) -> Subject {
        format!("{}.{topic}", self.0.prefix).into()
    }
}

impl FromStr for BusAddress {
    /// The value is never quoted, as it may hold a password.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "must be like nats://host:4222 or tls://user:password@host, or a comma list of such";
        let decoded = |text: &str| Secret::new(percent_encoding::percent_decode_str(text).decode_utf8_lossy());
        let (mut servers, mut login) = (vec![], None);
        for server in text.split(',').map(str::trim) {
            let mut url = Url::parse(server).ok().filter(|url| ["nats", "tls"].contains(&url.scheme())).ok_or(FORM)?;
            if !url.username().is_empty() {
                login = Some((decoded(url.username()), url.password().map(decoded)));
            }
            url.set_username("").and_then(|()| url.set_password(None)).map_err(|()| FORM)?;
            servers.push(url.as_str().parse().map_err(|_| FORM)?);
        }
        Ok(Self { servers, login })
    }
}

impl fmt::Debug for BusAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.servers.iter().map(ServerAddr::host)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_its_login_taken_out() {
        let address: BusAddress = "nats://me:p%40ss@one:4223, tls://two".parse().unwrap();
        let (user, password) = address.login.as_ref().unwrap();
        assert_eq!((user.expose(), password.as_ref().map(Secret::expose)), ("me", Some("p@ss")));
        assert!(!address.servers[0].has_user_pass() && address.servers[1].tls_required());
        assert_eq!(format!("{address:?}"), r#"["one", "two"]"#);
        assert!(
            ["one:4222", "http://one", "nats://one,", "nats://"].iter().all(|bad| bad.parse::<BusAddress>().is_err())
        );
    }
}
