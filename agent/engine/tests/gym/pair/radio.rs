//! What the agent's radio does for the engine: handshakes, reconnects, and takes time to carry things.

use std::collections::VecDeque;
use std::time::Duration;

use spotter_engine::{DeviceEvent, DeviceId, Greeting, Handshake, Permitted, Settings};
use spotter_gatt::{ControlRequest, Uuid16};
use spotter_model::Kph;
use spotter_sim::{Device, Event, Gym};

const SUBSCRIPTION_GAP: Duration = Duration::from_millis(100);
const RECONNECT_AFTER: Duration = Duration::from_millis(500);

/// A link keeps its order, so whatever is behind something slow waits for it.
#[derive(Clone, Copy, Debug)]
pub struct Delays {
    pub write: Duration,
    /// A write's response, and the control point's indication.
    pub reply: Duration,
    pub packet: Duration,
}

impl Delays {
    pub fn ms(write: u64, reply: u64, packet: u64) -> Self {
        let [write, reply, packet] = [write, reply, packet].map(Duration::from_millis);
        Self { write, reply, packet }
    }
}

impl Default for Delays {
    fn default() -> Self {
        Self::ms(15, 15, 15)
    }
}

/// A write as it reached a machine, with the belt's true state just before.
#[derive(Clone, Debug)]
pub struct Write {
    pub sent_at: Duration,
    pub at: Duration,
    pub device: Device,
    pub request: ControlRequest,
    pub belt: Kph,
    pub belt_target: Kph,
}

pub enum Happening {
    Event(DeviceId, DeviceEvent),
    Landed(Write),
}

pub struct Radio(Vec<Link>);

struct Link {
    device: Device,
    stage: Stage,
    /// When it was sent, and when it lands.
    write: Option<(Duration, Duration, Permitted)>,
    write_open: bool,
    inbound: VecDeque<(Duration, DeviceEvent)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unwanted,
    Seeking { at: Duration },
    Subscribing { done: usize, at: Duration },
    Up,
}

impl Radio {
    pub fn new(settings: &Settings) -> Self {
        Self(settings.devices.iter().map(|paired| Link::new(Device::at(&paired.address).unwrap())).collect())
    }

    pub fn device(&self, id: DeviceId) -> Device {
        self.0[id.0].device
    }

    pub fn open(&mut self, id: DeviceId, gym: &Gym) {
        assert!(self.0[id.0].stage == Stage::Unwanted, "told twice to connect");
        self.0[id.0].stage = Stage::Seeking { at: gym.now() };
    }

    pub fn close(&mut self, id: DeviceId, gym: &mut Gym) {
        gym.disconnect(self.device(id));
        self.0[id.0] = Link::new(self.device(id));
    }

    pub fn close_all(&mut self, gym: &mut Gym) {
        (0..self.0.len()).for_each(|index| self.close(DeviceId(index), gym));
    }

    pub fn write(&mut self, write: Permitted, gym: &Gym, delays: Delays) {
        let link = &mut self.0[write.device().0];
        assert!(!std::mem::replace(&mut link.write_open, true), "two writes are open at once");
        // One for a link that has already gone ends in the `Disconnected` that is on its way.
        if link.stage == Stage::Up {
            link.write = Some((gym.now(), gym.now() + delays.write, write));
        }
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.0.iter().filter_map(Link::next_due).min()
    }

    pub fn poll(&mut self, gym: &mut Gym, delays: Delays) -> Option<Happening> {
        while let Some(event) = gym.poll_event() {
            self.hear(event, gym.now(), delays);
        }
        let now = gym.now();
        for (index, link) in self.0.iter_mut().enumerate() {
            link.shake_hands(gym);
            if let Some((_, event)) = link.inbound.pop_front_if(|(at, _)| *at <= now) {
                link.write_open &= !matches!(event, DeviceEvent::Written { .. } | DeviceEvent::Disconnected);
                return Some(Happening::Event(DeviceId(index), event));
            }
            if let Some((sent_at, _, write)) = link.write.take_if(|(_, at, _)| *at <= now) {
                let (device, belt, belt_target) = (link.device, gym.belt_speed(), gym.belt_target());
                let delivered = gym.write(device, write.characteristic(), write.bytes()).is_ok();
                link.inbound.push_back((now + delays.reply, DeviceEvent::Written { delivered }));
                let request = ControlRequest::decode(write.bytes()).unwrap();
                return Some(Happening::Landed(Write { sent_at, at: now, device, request, belt, belt_target }));
            }
        }
        None
    }

    fn hear(&mut self, event: Event, now: Duration, delays: Delays) {
        let (Event::Notified { device, .. } | Event::Dropped { device }) = event;
        let Some(link) = self.0.iter_mut().find(|link| link.device == device) else { return };
        match (event, link.stage) {
            (Event::Notified { uuid: characteristic, bytes, .. }, Stage::Up) => {
                let delay = if characteristic == Uuid16::CONTROL_POINT { delays.reply } else { delays.packet };
                link.inbound.push_back((now + delay, DeviceEvent::Packet { characteristic, bytes }));
            }
            (Event::Dropped { .. }, Stage::Up | Stage::Subscribing { .. }) => {
                if link.stage == Stage::Up {
                    link.inbound.push_back((now + delays.packet, DeviceEvent::Disconnected));
                }
                let heard_at = link.inbound.iter().map(|(at, _)| *at).fold(now, Duration::max);
                (link.stage, link.write) = (Stage::Seeking { at: heard_at + RECONNECT_AFTER }, None);
            }
            _ => {}
        }
    }
}

impl Link {
    fn new(device: Device) -> Self {
        Self { device, stage: Stage::Unwanted, write: None, write_open: false, inbound: VecDeque::new() }
    }

    fn next_due(&self) -> Option<Duration> {
        let stage = match self.stage {
            Stage::Seeking { at } | Stage::Subscribing { at, .. } => Some(at),
            Stage::Unwanted | Stage::Up => None,
        };
        let write = self.write.as_ref().map(|(_, at, _)| *at);
        [stage, write, self.inbound.front().map(|(at, _)| *at)].into_iter().flatten().min()
    }

    fn shake_hands(&mut self, gym: &mut Gym) {
        let (now, device) = (gym.now(), self.device);
        let handshake = Handshake::of(device.role());
        self.stage = match self.stage {
            Stage::Seeking { at } if at <= now => match gym.connect(device) {
                Ok(()) => Stage::Subscribing { done: 0, at: now + SUBSCRIPTION_GAP },
                Err(_) => Stage::Seeking { at: now + RECONNECT_AFTER },
            },
            Stage::Subscribing { done, at } if at <= now => match handshake.subscriptions.get(done) {
                Some(&uuid) => {
                    let subscribed = gym.subscribe(device, uuid).is_ok();
                    assert!(subscribed || uuid != handshake.essential);
                    Stage::Subscribing { done: done + 1, at: now + SUBSCRIPTION_GAP }
                }
                None => {
                    let reads = handshake.reads.iter().filter_map(|&uuid| Some((uuid, gym.read(device, uuid).ok()?)));
                    let subscribed = gym.characteristics(device).iter().map(|offered| offered.uuid).collect();
                    let greeting =
                        Greeting { advertised_name: Some(device.name().into()), reads: reads.collect(), subscribed };
                    self.inbound.push_back((now, DeviceEvent::Connected(greeting)));
                    Stage::Up
                }
            },
            unchanged => unchanged,
        };
    }
}
