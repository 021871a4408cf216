mod scene;
mod time;

use std::time::Duration;

pub use scene::Snapshot;
use spotter_gatt::{MachineStatus, Uuid16};
use spotter_model::MachineKind;

use crate::athlete::Athlete;
use crate::capture::{Capture, Take};
use crate::control_point::{ControlPoint, status_bytes};
use crate::machine::{Machine, Run};
use crate::noise::Noise;
use crate::radio::{Link, Radio};
use crate::sensors::Sensors;
use crate::trainer::Trainer;
use crate::treadmill::Treadmill;
use crate::{Advertisement, AttError, Characteristic, Device, Event, Quirks};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Setup {
    pub seed: u64,
    /// Nobody gets on a machine unless told to.
    pub nobody: bool,
    pub treadmill: Quirks,
    pub trainer: Quirks,
    pub sensors: Quirks,
}

/// Every [`Device`] and one athlete, as a GATT server with one client.
///
/// Connect, subscribe and write as a client would, let time pass with [`Gym::advance`], and drain
/// [`Gym::poll_event`] after each of those. Replies to a write are queued at once; data comes on each whole second.
///
/// The athlete gets on a resting machine 3 s after a client first takes control of it on a connection, unless a stop
/// or pause, or the end of the connection, comes first. They get off on a stop, and never restart a paused belt.
#[derive(Clone, Debug)]
pub struct Gym {
    now: Duration,
    nobody: bool,
    noise: Noise,
    radio: Radio,
    athlete: Athlete,
    treadmill: Treadmill,
    trainer: Trainer,
    sensors: Sensors,
    treadmill_control: ControlPoint,
    trainer_control: ControlPoint,
    /// Stands in for every device when there is one.
    capture: Option<Capture>,
}

impl Gym {
    pub fn new(setup: Setup) -> Self {
        let mut gym = Self {
            now: Duration::ZERO,
            nobody: setup.nobody,
            noise: Noise::new(setup.seed),
            radio: Radio::default(),
            athlete: Athlete::new(),
            treadmill: Treadmill::new(setup.treadmill),
            trainer: Trainer::new(setup.trainer),
            sensors: Sensors::new(setup.sensors),
            treadmill_control: ControlPoint::default(),
            trainer_control: ControlPoint::default(),
            capture: None,
        };
        gym.wear(Some(Device::Strap));
        gym
    }

    /// Each connection plays the device's next one from `capture`: the same reads and packets at the same times,
    /// whatever is written, and to each request the reply that it got. Devices that are not in it are off.
    pub fn replaying(capture: Capture) -> Self {
        Self { capture: Some(capture), ..Self::new(Setup { nobody: true, ..Setup::default() }) }
    }

    /// From devices that are awake. Like most real ones, a device stops advertising while it has a client.
    pub fn advertisements(&self) -> Vec<Advertisement> {
        let free = Device::ALL.iter().filter(|device| self.is_awake(**device) && !self.is_connected(**device));
        free.map(|device| device.advertisement()).collect()
    }

    /// Connecting again while connected changes nothing.
    pub fn connect(&mut self, device: Device) -> Result<(), AttError> {
        if self.is_connected(device) {
            return Ok(());
        }
        if !self.is_awake(device) {
            return Err(AttError::Unreachable);
        }
        if let Some(capture) = &mut self.capture {
            capture.play_next(device, self.now);
        }
        self.radio.peripheral_mut(device).link = Some(Link::default());
        Ok(())
    }

    /// Ends control and subscriptions. A belt runs on, and a trainer keeps its load.
    pub fn disconnect(&mut self, device: Device) {
        self.radio.close(device);
        self.forget_client(device);
    }

    pub fn is_connected(&self, device: Device) -> bool {
        self.radio.peripheral(device).link.is_some()
    }

    pub fn characteristics(&self, device: Device) -> Vec<Characteristic> {
        self.take(device)
            .map_or_else(|| device.characteristics(self.quirks(device)), |take| take.characteristics(device))
    }

    pub fn read(&self, device: Device, uuid: Uuid16) -> Result<Vec<u8>, AttError> {
        self.find(device, uuid)?;
        if let Some(take) = self.take(device) {
            return take.read(uuid).ok_or(AttError::ReadNotPermitted);
        }
        let value = device.information(uuid).or_else(|| match device {
            Device::Treadmill => self.treadmill.read(uuid),
            Device::Trainer => self.trainer.read(uuid),
            _ => self.sensors.read(device, uuid),
        });
        value.ok_or(AttError::ReadNotPermitted)
    }

    pub fn subscribe(&mut self, device: Device, uuid: Uuid16) -> Result<(), AttError> {
        let characteristic = self.find(device, uuid)?;
        if !characteristic.notify && !characteristic.indicate {
            return Err(AttError::NotSupported);
        }
        let gap = self.quirks(device).subscription_gap;
        let link = self.radio.peripheral_mut(device).link.as_mut().ok_or(AttError::NotConnected)?;
        link.subscribe(uuid, self.now, gap);
        // A capture's times count from the end of the handshake.
        if let Some(take) = self.capture.as_mut().and_then(|capture| capture.take_mut(device)) {
            take.began = self.now;
        }
        Ok(())
    }

    pub fn unsubscribe(&mut self, device: Device, uuid: Uuid16) {
        if let Some(link) = &mut self.radio.peripheral_mut(device).link {
            link.unsubscribe(uuid);
        }
    }

    /// A write with response. `Ok` is the ATT response; the control point's verdict comes as an event.
    pub fn write(&mut self, device: Device, uuid: Uuid16, bytes: &[u8]) -> Result<(), AttError> {
        if !self.find(device, uuid)?.write {
            return Err(AttError::WriteNotPermitted);
        }
        if !self.radio.is_subscribed(device, uuid) {
            return Err(AttError::NotSubscribed);
        }
        if let Some(take) = self.capture.as_mut().and_then(|capture| capture.take_mut(device)) {
            take.reply_to(bytes).into_iter().for_each(|reply| self.radio.notify(device, uuid, reply));
            return Ok(());
        }
        if let Some(kind) = device.machine() {
            return self.command(kind, bytes);
        }
        let reply = self.sensors.command_meter(bytes, self.trainer.bike.pedalling)?;
        self.radio.notify(device, uuid, reply);
        Ok(())
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.radio.poll_event()
    }

    fn command(&mut self, kind: MachineKind, bytes: &[u8]) -> Result<(), AttError> {
        let device = kind.into();
        if kind == MachineKind::Treadmill && self.treadmill.chokes_on(bytes) {
            self.drop_link(device);
            return Err(AttError::NotConnected);
        }
        let (quirks, run_before) = (*self.quirks(device), self.run(kind));
        let (control, machine): (_, &mut dyn Machine) = match kind {
            MachineKind::Treadmill => (&mut self.treadmill_control, &mut self.treadmill),
            MachineKind::Trainer => (&mut self.trainer_control, &mut self.trainer),
        };
        for (uuid, bytes) in control.write(machine, &quirks, bytes, self.now)? {
            self.radio.notify(device, uuid, bytes);
        }
        self.announce_run(kind, run_before);
        Ok(())
    }

    fn announce(&mut self, kind: MachineKind, status: MachineStatus) {
        let bytes = status_bytes(status, self.quirks(kind.into()));
        self.radio.notify(kind.into(), Uuid16::MACHINE_STATUS, bytes);
    }

    fn announce_run(&mut self, kind: MachineKind, before: Run) {
        let status = self.run(kind).training_status();
        if status != before.training_status() {
            self.radio.notify(kind.into(), Uuid16::TRAINING_STATUS, status);
        }
    }

    fn find(&self, device: Device, uuid: Uuid16) -> Result<Characteristic, AttError> {
        if !self.is_connected(device) {
            return Err(AttError::NotConnected);
        }
        self.characteristics(device).into_iter().find(|found| found.uuid == uuid).ok_or(AttError::NotFound)
    }

    fn forget_client(&mut self, device: Device) {
        if let Some(kind) = device.machine() {
            *self.control(kind) = ControlPoint::default();
        }
    }

    fn is_awake(&self, device: Device) -> bool {
        let peripheral = self.radio.peripheral(device);
        !peripheral.off && !peripheral.asleep && self.capture.as_ref().is_none_or(|capture| capture.has_more_of(device))
    }

    fn take(&self, device: Device) -> Option<&Take> {
        self.capture.as_ref()?.take(device)
    }

    fn quirks(&self, device: Device) -> &Quirks {
        match device {
            Device::Treadmill => &self.treadmill.quirks,
            Device::Trainer => &self.trainer.quirks,
            _ => &self.sensors.quirks,
        }
    }

    fn control(&mut self, kind: MachineKind) -> &mut ControlPoint {
        match kind {
            MachineKind::Treadmill => &mut self.treadmill_control,
            MachineKind::Trainer => &mut self.trainer_control,
        }
    }

    fn run(&self, kind: MachineKind) -> Run {
        match kind {
            MachineKind::Treadmill => self.treadmill.belt.run,
            MachineKind::Trainer => self.trainer.bike.run,
        }
    }
}
