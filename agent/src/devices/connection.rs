//! One connection to one device, from the handshake until the link is gone.

use std::time::Duration;

use futures_util::future::{BoxFuture, OptionFuture};
use futures_util::stream::{BoxStream, SelectAll};
use futures_util::{FutureExt, StreamExt};
use spotter_engine::{DeviceEvent, Greeting, Handshake, Permitted};
use spotter_gatt::Uuid16;
use tokio::sync::mpsc;
use tracing::Span;

use super::Reporter;
use super::adapter::Adapter;
use crate::radio::{Peripheral, RadioError};

/// For one read, subscription or write. BlueZ would wait 30 s, with a stop stuck behind it.
const CALL: Duration = Duration::from_secs(5);
/// Some consoles lose subscriptions that come closer together.
const SUBSCRIPTION_GAP: Duration = Duration::from_millis(100);
/// A link can die with no event, as when the daemon is killed; after this much silence the device is asked.
const PROBE_AFTER: Duration = Duration::from_secs(4);
/// A device that answers but has stopped notifying gets one fresh connection.
const RENEW_AFTER: Duration = Duration::from_secs(20);

pub struct Connection {
    peripheral: Box<dyn Peripheral>,
    packets: SelectAll<BoxStream<'static, (Uuid16, Vec<u8>)>>,
    /// The characteristic that carries its readings.
    essential: Uuid16,
    pub greeting: Greeting,
}

impl Connection {
    pub async fn greet(
        peripheral: Box<dyn Peripheral>,
        plan: Handshake,
        adapter: &Adapter,
    ) -> Result<Self, RadioError> {
        if !peripheral.has(plan.essential) {
            return Err(RadioError::Lacks(plan.essential));
        }
        let mut greeting = Greeting { advertised_name: peripheral.name(), ..Greeting::default() };
        for &uuid in plan.reads.iter().filter(|uuid| peripheral.has(**uuid)) {
            match adapter.limit("a read", CALL, peripheral.read(uuid)).await {
                Ok(bytes) => greeting.reads.push((uuid, bytes)),
                Err(error @ RadioError::TimedOut(_)) => return Err(error),
                Err(error) => tracing::debug!(%uuid, %error, "passed over an unreadable characteristic"),
            }
        }
        let mut packets = SelectAll::new();
        for &uuid in plan.subscriptions.iter().filter(|uuid| peripheral.has(**uuid)) {
            if !packets.is_empty() {
                adapter.clock.sleep(SUBSCRIPTION_GAP).await;
            }
            match adapter.limit("a subscription", CALL, peripheral.subscribe(uuid)).await {
                Ok(stream) => {
                    greeting.subscribed.push(uuid);
                    packets.push(stream.map(move |bytes| (uuid, bytes)).boxed());
                }
                // Without these a machine could not be stopped, or its console heard.
                Err(error) if [plan.essential, Uuid16::CONTROL_POINT].contains(&uuid) => return Err(error),
                Err(error) => tracing::debug!(%uuid, %error, "passed over a characteristic that does not notify"),
            }
        }
        Ok(Self { peripheral, packets, essential: plan.essential, greeting })
    }

    /// Passes packets up and writes down, and returns why it ended.
    pub async fn serve(
        self,
        mut writes: mpsc::Receiver<(Permitted, Span)>,
        reporter: &Reporter,
        adapter: &Adapter,
    ) -> RadioError {
        let Self { peripheral, mut packets, essential, greeting } = self;
        let (peripheral, clock) = (&*peripheral, &adapter.clock);
        let readable = greeting.reads.first().map(|(uuid, _)| *uuid);
        let mut closed = peripheral.closed();
        let mut writing: Option<BoxFuture<'_, Result<(), RadioError>>> = None;
        let mut probing: Option<BoxFuture<'_, Result<(), RadioError>>> = None;
        let (mut heard_at, mut probe_at) = (None, clock.now() + PROBE_AFTER);
        loop {
            tokio::select! {
                biased;
                Some((write, span)) = writes.recv(), if writing.is_none() => {
                    writing = Some(async move {
                        let written = adapter.limit("a write", CALL, peripheral.write(&write)).await;
                        span.record("delivered", written.is_ok());
                        written
                    }.boxed());
                }
                Some(result) = OptionFuture::from(writing.as_mut()) => {
                    writing = None;
                    match result {
                        Err(error @ RadioError::TimedOut(_)) => return error,
                        Err(ref error) => tracing::debug!(%error, "a write failed"),
                        Ok(()) => {}
                    }
                    reporter.report(DeviceEvent::Written { delivered: result.is_ok() }).await;
                }
                Some((characteristic, bytes)) = packets.next() => {
                    probe_at = clock.now() + PROBE_AFTER;
                    // BlueZ passes on the answer to a read as a notification too, so a probe would count as data.
                    if characteristic == essential {
                        heard_at = Some(clock.now());
                    }
                    reporter.report(DeviceEvent::Packet { characteristic, bytes }).await;
                }
                () = &mut closed => return RadioError::Failed("the link dropped".into()),
                Some(result) = OptionFuture::from(probing.as_mut()) => {
                    (probing, probe_at) = (None, clock.now() + PROBE_AFTER);
                    if let Err(error) = result {
                        return error;
                    }
                }
                () = clock.sleep_until(Some(probe_at)), if probing.is_none() => {
                    if heard_at.is_some_and(|at| clock.now().since(at) >= RENEW_AFTER) {
                        return RadioError::Failed("it stopped sending data".into());
                    }
                    probing = Some(adapter.limit("checking a silent link", CALL, probe(peripheral, readable)).boxed());
                }
            }
        }
    }
}

async fn probe(peripheral: &dyn Peripheral, readable: Option<Uuid16>) -> Result<(), RadioError> {
    match readable {
        Some(uuid) => peripheral.read(uuid).await.map(drop),
        None if peripheral.is_connected().await => Ok(()),
        None => Err(RadioError::Failed("the link died in silence".into())),
    }
}
