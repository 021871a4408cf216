//! Agents that are connected to other relays. Each relay tells the rest what its agents report, and takes commands for
//! them. A stop goes to every relay, so that it depends on no picture of who has the agent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::Either::{Left, Right};
use futures_util::future::select;
use serde::{Deserialize, Serialize};
use spotter_link::CommandId;
use spotter_model::AgentId;
use spotter_model::gym::{Answer, Command, Request};
use tokio::sync::watch::Receiver;
use tokio::time::{timeout, timeout_at};

use super::{Agents, Answered, Serial, SharedLine, Sighting, Unanswered, deadline};
use crate::bus::{Bus, Letter, Topic};
use crate::directory::Directory;
use crate::lock::lock;
use crate::store::RelayId;

/// For some relay to say that it has the agent.
const TAKEN_LIMIT: Duration = Duration::from_millis(750);

/// This relay among the others.
#[derive(Clone)]
pub struct Across {
    pub bus: Bus,
    pub me: RelayId,
}

#[derive(Serialize, Deserialize)]
struct News {
    agent: AgentId,
    relay: RelayId,
    /// `None` once it has left that relay.
    sighting: Option<Sighting>,
}

#[derive(Serialize, Deserialize)]
struct Errand {
    agent: AgentId,
    /// `None` is whichever has the agent.
    relay: Option<RelayId>,
    request: Request,
}

#[derive(Serialize, Deserialize)]
enum Word {
    Taken,
    /// With the agent as it then was, so that the caller's next command echoes what this one did.
    Done(Box<(Result<Answered, Unanswered>, News)>),
}

impl Across {
    pub(super) async fn send(
        &self,
        agent: &AgentId,
        line: &SharedLine,
        request: Request,
    ) -> Result<Answered, Unanswered> {
        if request.command != Command::Stop {
            let far = lock(&line.line).far_relay(Instant::now());
            return match far {
                Some(relay) => {
                    self.forward(Errand { agent: agent.clone(), relay: Some(relay), request }, line, None).await
                }
                None => line.ask(request).await,
            };
        }
        let near = line.ask(request.clone());
        let held = lock(&line.line).handle_stop_forwarded(Instant::now());
        let far = self.forward(Errand { agent: agent.clone(), relay: None, request }, line, held);
        let (near, far) = (std::pin::pin!(near), std::pin::pin!(far));
        match select(near, far).await {
            Left((Ok(answered), _)) | Right((Ok(answered), _)) => Ok(answered),
            Left((Err(here), far)) => far.await.map_err(|there| here.or(there)),
            Right((Err(there), near)) => near.await.map_err(|here| here.or(there)),
        }
    }

    /// `held` is the stop that its answer settles.
    async fn forward(
        &self,
        errand: Errand,
        line: &SharedLine,
        held: Option<CommandId>,
    ) -> Result<Answered, Unanswered> {
        let (outcome, news) = self.exchange(&errand).await;
        line.update(|line| {
            if let Some(id) = held {
                line.handle_far_outcome(id, matches!(outcome, Ok(Answered { reply: Ok(Answer::Stop(_)), .. })));
            }
            if let Some(News { relay, sighting: Some(sighting), .. }) = news {
                line.handle_sighting(relay, sighting, Instant::now());
            }
        });
        outcome
    }

    async fn exchange(&self, errand: &Errand) -> (Result<Answered, Unanswered>, Option<News>) {
        if !self.bus.is_up(Topic::Commands) {
            return (Err(Unanswered::CutOff), None);
        }
        let (began, limit) = (tokio::time::Instant::now(), deadline(&errand.request.command));
        let mut words = self.bus.ask(Topic::Commands, errand).await;
        let (mut awaited, mut failure) = (0_usize, None);
        // A named relay had the agent a moment ago, so it is given the whole time.
        let patience = |awaited| if awaited > 0 || errand.relay.is_some() { limit } else { TAKEN_LIMIT };
        while awaited > 0 || failure.is_none() {
            match timeout_at(began + patience(awaited), words.next()).await {
                Ok(Some(Word::Taken)) => awaited += 1,
                Ok(Some(Word::Done(done))) => match *done {
                    (Ok(answered), news) => return (Ok(answered), Some(news)),
                    (Err(why), _) => (awaited, failure) = (awaited.saturating_sub(1), Some(why)),
                },
                Ok(None) => return (Err(Unanswered::Offline), None),
                // It may still be on its way.
                Err(_) => return (Err(Unanswered::NoAnswer), None),
            }
        }
        (Err(failure.unwrap_or(Unanswered::NoAnswer)), None)
    }

    /// Tells the others each report of one connection, and its end. The newest wins.
    pub async fn announce(self, agent: AgentId, line: Arc<SharedLine>, serial: Serial) {
        let (mut changed, mut told) = (line.changed.subscribe(), None);
        loop {
            let sighting = lock(&line.line).sighting(Some(serial), Instant::now());
            let Some((reported_at, sighting)) = sighting else { break };
            if told.replace(reported_at) != Some(reported_at) {
                self.tell(&agent, Some(sighting)).await;
            }
            let _ = changed.changed().await;
        }
        if !lock(&line.line).is_connected() {
            self.tell(&agent, None).await;
        }
    }

    async fn tell(&self, agent: &AgentId, sighting: Option<Sighting>) {
        // What waited out an outage would arrive looking fresh.
        if self.bus.is_up(Topic::Sightings) {
            self.bus.tell(Topic::Sightings, &News { agent: agent.clone(), relay: self.me.clone(), sighting }).await;
        }
    }

    /// Never returns.
    pub async fn serve(&self, agents: &Agents, directory: Receiver<Arc<Directory>>) {
        tokio::join!(self.take_errands(agents), self.follow_sightings(agents, directory));
    }

    /// For a command, which has to know whose workouts are under way. Agents report once a second.
    pub async fn listen_briefly(&self, agents: &Agents, directory: Receiver<Arc<Directory>>) -> anyhow::Result<()> {
        let _ = timeout(super::STALE_AFTER, self.follow_sightings(agents, directory)).await;
        anyhow::ensure!(self.bus.is_up(Topic::Sightings), "NATS cannot be reached, so a workout may be under way");
        Ok(())
    }

    async fn follow_sightings(&self, agents: &Agents, directory: Receiver<Arc<Directory>>) {
        let mut letters = self.bus.listen(Topic::Sightings).await;
        while let Some(Letter { content: News { agent, relay, sighting }, .. }) = letters.next().await {
            if !directory.borrow().agents.contains_key(&agent) {
                continue;
            }
            let (line, now) = (agents.line(&agent), Instant::now());
            let stop = line.update(|line| {
                match sighting {
                    Some(sighting) => line.handle_sighting(relay, sighting, now),
                    None => line.handle_gone(&relay),
                }
                line.poll_stop_to_forward(now)
            });
            if let Some((id, request)) = stop {
                let (across, errand) = (self.clone(), Errand { agent, relay: None, request });
                tokio::spawn(async move { across.forward(errand, &line, Some(id)).await });
            }
        }
    }

    async fn take_errands(&self, agents: &Agents) {
        let mut letters = self.bus.listen(Topic::Commands).await;
        while let Some(Letter { content: Errand { agent, relay, request }, reply_to }) = letters.next().await {
            let line = agents.find(&agent).filter(|line| lock(&line.line).is_connected());
            let is_mine = relay.map_or(line.is_some(), |relay| relay == self.me);
            let Some(reply_to) = reply_to.filter(|_| is_mine) else { continue };
            // Queued here and now, so that commands keep their order.
            let (across, answer) = (self.clone(), line.as_ref().map(|line| line.ask(request)));
            // Each ends by its command's deadline.
            tokio::spawn(async move {
                across.bus.reply(Topic::Commands, &reply_to, &Word::Taken).await;
                let outcome = if let Some(answer) = answer { answer.await } else { Err(Unanswered::Offline) };
                let sighting = line.and_then(|line| lock(&line.line).sighting(None, Instant::now()));
                let news = News { agent, relay: across.me.clone(), sighting: sighting.map(|(_, sighting)| sighting) };
                across.bus.reply(Topic::Commands, &reply_to, &Word::Done(Box::new((outcome, news)))).await;
            });
        }
    }
}

impl Unanswered {
    /// Of this relay's failure and the others', the one that says more.
    fn or(self, there: Self) -> Self {
        if self == Self::Offline { there } else { self }
    }
}
