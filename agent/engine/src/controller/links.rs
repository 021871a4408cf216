//! Which devices are connected, and where what they say goes.

use super::{Controller, DeviceEvent, Output, find};
use crate::machine::MachineEvent;
use crate::packet::{Greeting, Packet};
use crate::sensors::Sensors;
use crate::settings::{DeviceId, DeviceSettings};
use crate::time::Moment;
use crate::workout::{Automatic, Session};

impl Controller {
    pub fn handle_device(&mut self, id: DeviceId, event: DeviceEvent, now: Moment) {
        if !self.devices.is_wanted(id) {
            return;
        }
        match event {
            DeviceEvent::Connected(greeting) => self.handle_link(id, Some(&greeting), now),
            DeviceEvent::Disconnected => self.handle_link(id, None, now),
            DeviceEvent::Packet { characteristic, bytes } => {
                if let Some(packet) = self.devices.decode(id, characteristic, &bytes, now) {
                    self.handle_packet(id, packet, now);
                }
            }
            DeviceEvent::Written { delivered } => {
                if let Some(machine) = find(&mut self.machines, id) {
                    machine.handle_written(delivered, now);
                } else if let Some(calibration) = self.calibration.as_mut().filter(|_| !delivered) {
                    calibration.handle_undelivered();
                }
            }
        }
        self.settle(now);
    }

    /// Machines come first in the order, so that a sensor never holds one up.
    pub(super) fn update_connections(&mut self, now: Moment) {
        let machines: Vec<DeviceId> = self.machines.iter().map(|machine| machine.id).collect();
        for id in machines.iter().copied().chain(self.devices.ids().filter(|id| !machines.contains(id))) {
            let halting = find(&mut self.machines, id).is_some_and(|machine| machine.halt_goal().is_some());
            let calibrating = self.calibration.as_ref().is_some_and(|calibration| calibration.meter == id);
            let wanted = halting || calibrating || self.is_watching() || self.is_in_session(id);
            if self.devices.want(id, wanted) {
                self.outputs.push_back(if wanted { Output::Connect(id) } else { Output::Disconnect(id) });
                if let Some(machine) = find(&mut self.machines, id) {
                    machine.handle_link(None, now);
                }
            }
        }
    }

    pub(super) fn is_in_session(&self, id: DeviceId) -> bool {
        let in_session =
            |session: &Session| self.devices.serves(id, session.recorder.header().sport.machine(), session.strap);
        self.session.as_ref().is_some_and(in_session)
    }

    fn is_watching(&self) -> bool {
        self.settings.habits.auto_record && !self.shutting_down
    }

    fn handle_link(&mut self, id: DeviceId, greeting: Option<&Greeting>, now: Moment) {
        self.devices.handle_link(id, greeting);
        if let Some(machine) = find(&mut self.machines, id) {
            // The workout must see the old link go, even when the new one is announced without that.
            machine.handle_link(None, now);
            self.update_workout(now);
        }
        if let Some(machine) = find(&mut self.machines, id).filter(|_| self.devices.is_wanted(id)) {
            machine.handle_link(greeting.map(Greeting::capabilities), now);
        }
        if let Some(session) = self.session.as_mut().filter(|session| session.machine == id && greeting.is_some()) {
            session.recorder.amend(|header| header.machine = self.devices.name(id));
        }
        self.feed_sensors(id, |sensors, device| sensors.handle_link(device.role));
    }

    fn handle_packet(&mut self, id: DeviceId, mut packet: Packet, now: Moment) {
        let events = match (find(&mut self.machines, id), &mut packet) {
            (Some(machine), Packet::Machine(data)) => machine.handle_data(data, now),
            (Some(machine), Packet::Status(status)) => machine.handle_status(status, now).into_iter().collect(),
            (Some(machine), Packet::Reply(reply)) => return machine.handle_reply(reply, now),
            (_, Packet::MeterReply(reply)) => {
                return self.calibration.iter_mut().for_each(|asked| asked.handle_reply(reply));
            }
            _ => vec![],
        };
        self.watch_for_use(id, now);
        self.feed_sensors(id, |sensors, device| sensors.handle_packet(device, &packet, now));
        for event in events {
            self.handle_machine_event(id, event, now);
        }
    }

    fn handle_machine_event(&mut self, id: DeviceId, event: MachineEvent, now: Moment) {
        let session = self.session.as_mut().filter(|session| session.machine == id);
        let Some((session, machine)) = session.zip(find(&mut self.machines, id)) else { return };
        if let Some(end) = session.handle_event(event, machine, now) {
            self.end_workout(end, now);
        }
    }

    fn feed_sensors(&mut self, id: DeviceId, feed: impl FnOnce(&mut Sensors, &DeviceSettings)) {
        let (machine, strap, sensors) = match (&mut self.session, &mut self.automatic, &mut self.ended) {
            (Some(session), ..) => (session.machine, session.strap, &mut session.sensors),
            (_, Some(automatic), _) => (automatic.machine, automatic.strap, &mut automatic.sensors),
            (.., Some((machine, _, sensors))) => (*machine, None, sensors),
            _ => return,
        };
        let serves =
            find(&mut self.machines, machine).is_some_and(|machine| self.devices.serves(id, machine.kind, strap));
        if let Some(device) = self.devices.settings(id).filter(|_| serves) {
            feed(sensors, device);
        }
    }

    fn watch_for_use(&mut self, id: DeviceId, now: Moment) {
        let free = self.is_watching() && self.has_room && self.automatic.is_none() && self.is_quiet();
        if let Some(machine) = self.machines.iter().find(|machine| free && machine.id == id && machine.is_in_use(now)) {
            self.workouts_armed += 1;
            let recording = self.boot.recording(self.workouts_armed);
            self.automatic =
                Some(Automatic::new(recording, machine, self.devices.name(id), self.new_sensors(machine.kind)));
        }
    }
}
