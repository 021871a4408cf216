//! Who is connected and subscribed, and what is on its way to the client.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use spotter_gatt::Uuid16;

use crate::Device;

/// Over two minutes of every device. When it is full, the oldest notification is lost.
const MOST_EVENTS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A notification or an indication.
    Notified { device: Device, uuid: Uuid16, bytes: Vec<u8> },
    /// The link ended without the client asking.
    Dropped { device: Device },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AttError {
    #[error("the device is off or asleep")]
    Unreachable,
    #[error("the device is not connected")]
    NotConnected,
    #[error("the device has no such characteristic")]
    NotFound,
    #[error("the characteristic cannot be read")]
    ReadNotPermitted,
    #[error("the characteristic cannot be written")]
    WriteNotPermitted,
    #[error("the characteristic neither notifies nor indicates")]
    NotSupported,
    #[error("the value is empty")]
    InvalidLength,
    #[error("ATT error 0xfd: subscribe to the control point before writing to it")]
    NotSubscribed,
    #[error("ATT error 0x80")]
    Application,
}

impl AttError {
    /// The ATT error code; `None` when there is no link to carry one.
    pub fn code(self) -> Option<u8> {
        match self {
            Self::Unreachable | Self::NotConnected => None,
            Self::ReadNotPermitted => Some(0x02),
            Self::WriteNotPermitted => Some(0x03),
            Self::NotSupported => Some(0x06),
            Self::NotFound => Some(0x0a),
            Self::InvalidLength => Some(0x0d),
            Self::Application => Some(0x80),
            Self::NotSubscribed => Some(0xfd),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Radio {
    peripherals: [Peripheral; Device::ALL.len()],
    events: VecDeque<Event>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Peripheral {
    pub off: bool,
    pub asleep: bool,
    pub silent: bool,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Link {
    subscriptions: BTreeSet<Uuid16>,
    last_subscribed_at: Option<Duration>,
}

impl Radio {
    pub fn peripheral(&self, device: Device) -> &Peripheral {
        &self.peripherals[device as usize]
    }

    pub fn peripheral_mut(&mut self, device: Device) -> &mut Peripheral {
        &mut self.peripherals[device as usize]
    }

    pub fn is_subscribed(&self, device: Device, uuid: Uuid16) -> bool {
        self.peripheral(device).link.as_ref().is_some_and(|link| link.subscriptions.contains(&uuid))
    }

    pub fn notify(&mut self, device: Device, uuid: Uuid16, bytes: Vec<u8>) {
        if self.is_subscribed(device, uuid) && !self.peripheral(device).silent {
            self.push(Event::Notified { device, uuid, bytes });
        }
    }

    /// The client hangs up, and hears no more from this link.
    pub fn close(&mut self, device: Device) {
        self.peripheral_mut(device).link = None;
        self.events.retain(|(Event::Notified { device: from, .. } | Event::Dropped { device: from })| *from != device);
    }

    pub fn drop_link(&mut self, device: Device) {
        if self.peripheral_mut(device).link.take().is_some() {
            self.push(Event::Dropped { device });
        }
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    fn push(&mut self, event: Event) {
        if self.events.len() >= MOST_EVENTS {
            let oldest = self.events.iter().position(|event| matches!(event, Event::Notified { .. }));
            self.events.remove(oldest.unwrap_or(0));
        }
        self.events.push_back(event);
    }
}

impl Link {
    /// The subscription is lost if it comes less than `gap` after the last.
    pub fn subscribe(&mut self, uuid: Uuid16, now: Duration, gap: Duration) {
        if self.last_subscribed_at.replace(now).is_none_or(|last| now.saturating_sub(last) >= gap) {
            self.subscriptions.insert(uuid);
        }
    }

    pub fn unsubscribe(&mut self, uuid: Uuid16) {
        self.subscriptions.remove(&uuid);
    }
}
