//! Many agents on one relay. Each is the agent's own link client, over TLS, sending a real ride's status once a second.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use spotter_link::client::{Dialer, Session};
use spotter_link::{Enrolment, FromAgent, HEARTBEAT_PERIOD, Heartbeat, Hello};
use spotter_model::gym::Status;
use spotter_model::{AthleteName, BootId};
use spotter_relay::{Relay, Settings};
use tokio::runtime::Runtime;

use crate::agent::{BIKE, Gym};
use crate::client::Client;
use crate::process::{run, until};
use crate::table::{aside, growth, row};

const AGENTS_AN_ATHLETE: usize = 10;
const AT_ONCE: usize = 100;
/// Between one agent's dialling and the next one's.
const ARRIVAL_GAP: Duration = Duration::from_micros(3700);

/// Its agents leave when it is dropped.
pub struct Crowd {
    runtime: Runtime,
    enrolments: Vec<Enrolment>,
    status: Status,
    dials: Arc<AtomicUsize>,
}

impl Crowd {
    pub fn enrol(gym: &Gym, count: usize) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let enrolments = runtime.block_on(async {
            let relay = &Relay::open(gym.folder.path(), Settings::default()).await?;
            let athlete = |index: usize| format!("member-{}", index / AGENTS_AN_ATHLETE).parse::<AthleteName>();
            for index in (0..count).step_by(AGENTS_AN_ATHLETE) {
                relay.ensure_athlete(&athlete(index)?).await?;
            }
            let add = |index| async move { relay.add_agent(&athlete(index)?, &format!("agent {index}"), None).await };
            let codes: Vec<_> = stream::iter(0..count).map(add).buffered(AT_ONCE).try_collect().await?;
            relay.close().await;
            let enrol = |code| async move { anyhow::Ok(Dialer::default().enroll(&code).await?) };
            stream::iter(codes).map(enrol).buffered(8).try_collect().await
        })?;
        Ok(Self { runtime, enrolments, status: status_of_a_ride()?, dials: Arc::default() })
    }

    /// Returns when the relay has them all.
    pub fn arrive(&self, gym: &Gym) -> anyhow::Result<()> {
        for enrolment in &self.enrolments {
            let (enrolment, status, dials) = (enrolment.clone(), self.status.clone(), self.dials.clone());
            self.runtime.spawn(async move {
                loop {
                    dials.fetch_add(1, Ordering::Relaxed);
                    report(&enrolment, &status)
                        .await
                        .unwrap_or_else(|error| eprintln!("an agent dials again: {error}"));
                    tokio::time::sleep(HEARTBEAT_PERIOD).await;
                }
            });
            std::thread::sleep(ARRIVAL_GAP);
        }
        until("every agent", || self.is_whole(gym).map(|is_whole| is_whole.then_some(())))?;
        self.dials.store(0, Ordering::Relaxed);
        Ok(())
    }

    /// Whether all are online, and none has been dropped since they all were.
    pub fn has_held(&self, gym: &Gym) -> anyhow::Result<bool> {
        Ok(self.is_whole(gym)? && self.dials.load(Ordering::Relaxed) == 0)
    }

    fn is_whole(&self, gym: &Gym) -> anyhow::Result<bool> {
        let metrics = Client::connect(&gym.address, "bench")?.send("GET /metrics", b"")?;
        let online = metrics.lines().find_map(|line| line.strip_prefix("spotter_agents_online ")?.parse().ok());
        Ok(online == Some(self.enrolments.len() + 1))
    }
}

fn status_of_a_ride() -> anyhow::Result<Status> {
    let gym = Gym::new(BIKE, 20)?;
    gym.ride()?;
    gym.wait_for("a ride", |status| status["elapsed_secs"].as_u64() > Some(10))?;
    Ok(serde_json::from_str(&run("spotter-agent", gym.folder.path(), &["status", "--json"])?)?)
}

async fn report(enrolment: &Enrolment, status: &Status) -> anyhow::Result<()> {
    let mut heartbeat = Heartbeat { number: 1, status: status.clone() };
    let hello = Hello::new(BootId::from_random(1), heartbeat.clone());
    let Session { sender, mut receiver, .. } = Dialer::default().open(enrolment, hello).await?;
    let mut seconds = tokio::time::interval(HEARTBEAT_PERIOD);
    loop {
        tokio::select! {
            heard = receiver.recv() => drop(heard?),
            _ = seconds.tick() => {
                heartbeat.number += 1;
                sender.send(FromAgent::Heartbeat(heartbeat.clone()))?;
            }
        }
    }
}

pub fn measure() -> anyhow::Result<()> {
    let mut costs = vec![];
    for count in [500, 5000] {
        let gym = Gym::new(BIKE, 1)?;
        let alone_mb = gym.relay.resident_mb()?;
        let crowd = Crowd::enrol(&gym, count)?;
        crowd.arrive(&gym)?;
        let cpu = gym.relay.cpu_share(Duration::from_secs(30))?;
        let has_held = crowd.has_held(&gym)?;
        let each_kb = (gym.relay.resident_mb()? - alone_mb) * 1000.0 / count as f64;
        costs.push((cpu / count as f64, each_kb));
        let (what, measured) = (
            format!("{count} agents streaming"),
            format!("{each_kb:.0} KB each, {cpu:.0} % of a core, {} dropped", if has_held { "none" } else { "some" }),
        );
        if count < 5000 {
            aside(what, measured)
        } else {
            row(what, "100 KB each", measured, has_held && each_kb < 100.0)
        }
    }
    growth("agent", &[("time", costs[0].0, costs[1].0), ("memory", costs[0].1, costs[1].1)]);
    Ok(())
}
