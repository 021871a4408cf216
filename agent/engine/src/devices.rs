//! The paired devices: which are wanted, which are connected, and what they have said about themselves.

use spotter_gatt::{DecodeError, Uuid16};
use spotter_model::gym::{DeviceStatus, Role, Warning};
use spotter_model::{AthleteName, MachineKind};

use crate::memory::{Learned, Memory};
use crate::packet::{Greeting, Packet};
use crate::settings::{DeviceId, DeviceSettings};
use crate::time::{Moment, STALE};

const LOW_BATTERY_PCT: u8 = 15;

#[derive(Debug)]
pub struct Devices(Vec<Device>);

#[derive(Debug)]
struct Device {
    settings: DeviceSettings,
    wanted: bool,
    connected: bool,
    name: Option<String>,
    battery_pct: Option<u8>,
    pulse_at: Option<Moment>,
    /// How many packets could not be read since it was last wanted, and why the latest could not.
    malformed: Option<(u32, DecodeError)>,
}

impl Devices {
    pub fn new(settings: &[DeviceSettings]) -> Self {
        let device = |settings: &DeviceSettings| Device {
            settings: settings.clone(),
            wanted: false,
            connected: false,
            name: None,
            battery_pct: None,
            pulse_at: None,
            malformed: None,
        };
        Self(settings.iter().map(device).collect())
    }

    pub fn ids(&self) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.0.len()).map(DeviceId)
    }

    pub fn settings(&self, id: DeviceId) -> Option<&DeviceSettings> {
        Some(&self.0.get(id.0)?.settings)
    }

    pub fn find(&self, role: Role) -> Option<&DeviceSettings> {
        self.0.iter().map(|device| &device.settings).find(|device| device.role == role)
    }

    pub fn name(&self, id: DeviceId) -> Option<String> {
        self.0.get(id.0)?.name.clone()
    }

    pub fn learned(&self, role: Role, memory: &Memory) -> Learned {
        self.find(role).and_then(|device| memory.get(&device.address)).copied().unwrap_or_default()
    }

    /// The athlete's own, or else one that is nobody's.
    pub fn strap_of(&self, athlete: Option<&AthleteName>) -> Option<DeviceId> {
        let owned_by = |owner: Option<&AthleteName>| {
            self.0
                .iter()
                .position(|device| device.settings.role == Role::Strap && device.settings.athlete.as_ref() == owner)
        };
        owned_by(athlete).or(owned_by(None)).map(DeviceId)
    }

    pub fn worn_straps(&self, now: Moment) -> Vec<DeviceId> {
        self.ids().filter(|id| self.0[id.0].pulse_at.is_some_and(|at| now.since(at) < STALE)).collect()
    }

    /// Whether `id` takes part when someone who wears `strap` uses a machine of this kind.
    pub fn serves(&self, id: DeviceId, kind: MachineKind, strap: Option<DeviceId>) -> bool {
        self.settings(id).is_some_and(|device| match device.role {
            Role::Strap => strap == Some(id),
            Role::Treadmill | Role::FootPod => kind == MachineKind::Treadmill,
            Role::Trainer | Role::PowerMeter | Role::CadenceSensor => kind == MachineKind::Trainer,
        })
    }

    /// Whether that is a change.
    pub fn want(&mut self, id: DeviceId, wanted: bool) -> bool {
        let Some(device) = self.0.get_mut(id.0).filter(|device| device.wanted != wanted) else { return false };
        (device.wanted, device.connected, device.malformed) = (wanted, false, None);
        true
    }

    pub fn is_wanted(&self, id: DeviceId) -> bool {
        self.0.get(id.0).is_some_and(|device| device.wanted)
    }

    pub fn is_connected(&self, id: DeviceId) -> bool {
        self.0.get(id.0).is_some_and(|device| device.connected)
    }

    pub fn is_any_wanted(&self) -> bool {
        self.0.iter().any(|device| device.wanted)
    }

    pub fn handle_link(&mut self, id: DeviceId, greeting: Option<&Greeting>) {
        let Some(device) = self.0.get_mut(id.0) else { return };
        device.connected = greeting.is_some();
        device.name = greeting.and_then(Greeting::name).or(device.name.take());
        device.battery_pct = greeting.and_then(Greeting::battery_pct).or(device.battery_pct);
    }

    /// A packet that cannot be read is counted and dropped.
    pub fn decode(&mut self, id: DeviceId, characteristic: Uuid16, bytes: &[u8], now: Moment) -> Option<Packet> {
        // A strap's guess at cadence would interleave with that of a sensor made for it.
        let has = |role| self.0.iter().any(|device| device.connected && device.settings.role == role);
        let outranked = match characteristic {
            Uuid16::RSC_MEASUREMENT => has(Role::FootPod),
            Uuid16::CSC_MEASUREMENT => has(Role::CadenceSensor),
            _ => false,
        };
        let device = self.0.get_mut(id.0).filter(|device| device.connected)?;
        if outranked && device.settings.role == Role::Strap {
            return None;
        }
        let packet = Packet::decode(&device.settings, characteristic, bytes);
        match &packet {
            Ok(Packet::Battery(percent)) => device.battery_pct = Some(*percent),
            Ok(Packet::HeartRate(measurement)) if measurement.pulse().is_some() => device.pulse_at = Some(now),
            Ok(_) => {}
            Err(error) => {
                let count = device.malformed.as_ref().map_or(0, |(count, _)| *count);
                device.malformed = Some((count.saturating_add(1), error.clone()));
            }
        }
        packet.ok()
    }

    pub fn statuses(&self) -> Vec<DeviceStatus> {
        let status = |device: &Device| DeviceStatus {
            role: device.settings.role,
            address: device.settings.address.clone(),
            name: device.name.clone(),
            athlete: device.settings.athlete.clone(),
            connected: device.connected,
            battery_pct: device.battery_pct,
        };
        self.0.iter().map(status).collect()
    }

    /// About the devices in use only.
    pub fn warnings(&self, in_use: impl Fn(DeviceId) -> bool) -> Vec<Warning> {
        let of = |device: &Device| {
            let role = device.settings.role.as_str().replace('_', " ");
            let battery = device.battery_pct.filter(|percent| *percent <= LOW_BATTERY_PCT);
            [
                battery.map(|percent| Warning::new("battery_low", format!("The {role}'s battery is at {percent} %."))),
                device.malformed.as_ref().map(|(count, error)| {
                    Warning::new(
                        "bad_packets",
                        format!("Dropped {count} unreadable from the {role}; the last: {error}."),
                    )
                }),
            ]
        };
        self.ids().filter(|id| in_use(*id)).flat_map(|id| of(&self.0[id.0])).flatten().collect()
    }
}
