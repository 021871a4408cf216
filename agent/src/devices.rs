//! A task for each paired device, which keeps it connected for as long as the engine wants it.

mod adapter;
mod connection;

use std::time::Duration;

use spotter_engine::{DeviceEvent, DeviceId, DeviceSettings, Handshake, Permitted};
use spotter_link::Backoff;
use spotter_model::gym::Warning;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tracing::Span;

pub use self::adapter::Adapter;
use self::connection::Connection;
use crate::radio::RadioError;

/// When it is full, device tasks wait, and the Bluetooth stack holds or drops what comes meanwhile.
const REPORT_QUEUE: usize = 256;
/// Attempts that find a device and then fail, before what the system has cached about it is dropped.
const FAILURES_BEFORE_FORGETTING: u32 = 3;

pub struct Devices {
    slots: Vec<Slot>,
    reports: mpsc::Receiver<Report>,
    tasks: JoinSet<()>,
}

struct Slot {
    settings: DeviceSettings,
    wish: watch::Sender<Option<Wish>>,
    wishes: u64,
    /// Belongs to one connection, so that a write can never reach a later one.
    writer: Option<mpsc::Sender<(Permitted, Span)>>,
    trouble: Option<RadioError>,
}

/// One stretch of being wanted. Reports from an earlier one are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Wish(u64);

struct Report {
    id: DeviceId,
    wish: Wish,
    news: News,
}

enum News {
    Connected(DeviceEvent, mpsc::Sender<(Permitted, Span)>),
    Event(DeviceEvent),
    Trouble(RadioError),
}

impl Devices {
    pub fn start(devices: &[DeviceSettings], adapter: &Adapter) -> Self {
        let (sender, reports) = mpsc::channel(REPORT_QUEUE);
        let mut tasks = JoinSet::new();
        let slots = devices.iter().enumerate().map(|(index, settings)| {
            let (wish, wishes) = watch::channel(None);
            tasks.spawn(keep(DeviceId(index), settings.clone(), wishes, sender.clone(), adapter.clone()));
            Slot { settings: settings.clone(), wish, wishes: 0, writer: None, trouble: None }
        });
        Self { slots: slots.collect(), reports, tasks }
    }

    pub fn want(&mut self, id: DeviceId, wanted: bool) {
        if let Some(slot) = self.slots.get_mut(id.0) {
            (slot.wishes, slot.writer, slot.trouble) = (slot.wishes + 1, None, None);
            slot.wish.send_replace(wanted.then_some(Wish(slot.wishes)));
        }
    }

    /// A write that cannot be queued belongs to a link that is gone, which is about to be reported. `span` ends
    /// with the write.
    pub fn write(&self, write: Permitted, span: Span) {
        if let Some(writer) = self.slots.get(write.device().0).and_then(|slot| slot.writer.as_ref()) {
            writer.try_send((write, span)).ok();
        }
    }

    pub fn role(&self, id: DeviceId) -> Option<spotter_model::gym::Role> {
        Some(self.slots.get(id.0)?.settings.role)
    }

    /// Fails if a device's task has died. Safe to cancel.
    pub async fn next_event(&mut self) -> anyhow::Result<(DeviceId, DeviceEvent)> {
        loop {
            let Report { id, wish, news } = tokio::select! {
                Some(report) = self.reports.recv() => report,
                Some(ended) = self.tasks.join_next() => anyhow::bail!("a device's task ended: {ended:?}"),
                else => std::future::pending().await,
            };
            let Some(slot) = self.slots.get_mut(id.0).filter(|slot| *slot.wish.borrow() == Some(wish)) else {
                continue;
            };
            match news {
                News::Connected(event, writer) => {
                    (slot.writer, slot.trouble) = (Some(writer), None);
                    return Ok((id, event));
                }
                News::Event(event) => return Ok((id, event)),
                News::Trouble(error) => slot.trouble = Some(error),
            }
        }
    }

    /// Why wanted machines are not connected. A sensor that is merely absent is no cause for a warning.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.slots.iter().filter_map(|slot| {
            let role = slot.settings.role;
            let trouble = slot
                .trouble
                .as_ref()
                .filter(|trouble| role.machine().is_some() || **trouble != RadioError::NotFound)?;
            Some(Warning::new("not_connected", format!("The {}: {trouble}.", role.as_str().replace('_', " "))))
        })
    }

    /// Disconnects everything.
    pub async fn close(self) {
        let Self { slots, reports, tasks } = self;
        drop((slots, reports));
        tasks.join_all().await;
    }
}

struct Reporter {
    id: DeviceId,
    wish: Wish,
    reports: mpsc::Sender<Report>,
}

impl Reporter {
    async fn report(&self, event: DeviceEvent) {
        self.tell(News::Event(event)).await;
    }

    async fn tell(&self, news: News) {
        self.reports.send(Report { id: self.id, wish: self.wish, news }).await.ok();
    }
}

type Wishes = watch::Receiver<Option<Wish>>;

async fn keep(
    id: DeviceId,
    device: DeviceSettings,
    mut wishes: Wishes,
    reports: mpsc::Sender<Report>,
    adapter: Adapter,
) {
    // The last wish can still be read after the engine has gone.
    while wishes.has_changed().is_ok() {
        let Ok(Some(wish)) = wishes.wait_for(Option::is_some).await.map(|wish| *wish) else { return };
        let reporter = Reporter { id, wish, reports: reports.clone() };
        // A missing sensor is looked for seldom, since scanning takes air time from the machine and from Wi-Fi.
        let longest_wait = Duration::from_secs(if device.role.machine().is_some() { 2 } else { 15 });
        let mut backoff = Backoff::new(Duration::from_millis(500), longest_wait);
        let mut failures = 0;
        while let Some((error, was_connected)) = attempt(&device, &mut wishes, &reporter, &adapter).await {
            tracing::debug!(role = %device.role, %error, "not connected");
            if was_connected {
                backoff.reset();
            }
            // A daemon or an adapter that is away says nothing against the cache, and without it reconnecting is slower.
            let suspect = matches!(error, RadioError::Lacks(_) | RadioError::TimedOut(_) | RadioError::Failed(_));
            failures = if suspect && !was_connected { failures + 1 } else { 0 };
            if failures == FAILURES_BEFORE_FORGETTING {
                adapter.forget(&device.address).await;
            }
            reporter.tell(News::Trouble(error)).await;
            if while_wished(&mut wishes, wish, adapter.clock.sleep(backoff.next_wait())).await.is_none() {
                break;
            }
        }
    }
}

/// Why it ended and whether it had been connected, or `None` if the device is no longer wanted.
async fn attempt(
    device: &DeviceSettings,
    wishes: &mut Wishes,
    reporter: &Reporter,
    adapter: &Adapter,
) -> Option<(RadioError, bool)> {
    if let Err(error) = while_wished(wishes, reporter.wish, adapter.find(&device.address)).await? {
        return Some((error, false));
    }
    if let Err(error) = adapter.connect(&device.address).await {
        return Some((error, false));
    }
    let ended = while_wished(wishes, reporter.wish, converse(device, reporter, adapter)).await;
    adapter.disconnect(&device.address).await;
    ended
}

async fn converse(device: &DeviceSettings, reporter: &Reporter, adapter: &Adapter) -> (RadioError, bool) {
    let greeted =
        async { Connection::greet(adapter.open(&device.address).await?, Handshake::of(device.role), adapter).await };
    let connection = match greeted.await {
        Ok(connection) => connection,
        Err(error) => return (error, false),
    };
    tracing::info!(role = %device.role, "connected");
    // The engine keeps one write open at a time.
    let (writer, writes) = mpsc::channel(1);
    reporter.tell(News::Connected(DeviceEvent::Connected(connection.greeting.clone()), writer)).await;
    let error = connection.serve(writes, reporter, adapter).await;
    tracing::info!(role = %device.role, %error, "lost");
    reporter.report(DeviceEvent::Disconnected).await;
    (error, true)
}

async fn while_wished<T>(wishes: &mut Wishes, wish: Wish, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        _ = wishes.wait_for(|now| *now != Some(wish)) => None,
        done = work => Some(done),
    }
}
