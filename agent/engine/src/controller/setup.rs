//! Setting the gym up: listing and pairing devices, calibrating a meter, checking a treadmill's unit.

use spotter_model::gym::{Answer, Command, Ending, Obeys, Paired, Role, Start};
use spotter_model::workout::{Block, Ramp, Step, StepEnd, Target, Thresholds, Workout};
use spotter_model::{Address, AthleteName, Kph, MachineKind, Sport};

use super::{Caller, Controller, Output, machines};
use crate::calibration::Calibration;
use crate::devices::Devices;
use crate::machine::Machine;
use crate::refusal::Refused;
use crate::settings::{DeviceSettings, Side};
use crate::ticket::Ticket;
use crate::time::Moment;
use crate::workout::End;

/// Still a walk if the belt takes it as miles an hour.
pub const UNIT_CHECK_SPEED: Kph = Kph(3.0);

/// A command that the engine allows and cannot carry out without I/O. Whoever takes it on gives the reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    ListDevices {
        scan: bool,
    },
    /// To be finished with [`Controller::handle_new_devices`].
    Pair {
        role: Role,
        address: Option<Address>,
        athlete: Option<AthleteName>,
    },
}

impl Controller {
    /// Replaces the paired devices, and with them every [`DeviceId`](crate::DeviceId). All count as disconnected.
    pub fn handle_new_devices(&mut self, devices: Vec<DeviceSettings>, now: Moment) -> Result<(), Refused> {
        // Unpairing a belt that may be running would leave nothing able to stop it.
        self.expect_free(&Caller::Local(None))?;
        if self.machines.iter().any(Machine::is_in_precaution) {
            return Err(Refused::StillStopping);
        }
        self.end_workout(End::new(Ending::Completed), now);
        self.forget_stop(now);
        self.settings.devices = devices;
        self.devices = Devices::new(&self.settings.devices);
        self.machines = machines(&self.settings, &self.memory);
        self.settle(now);
        Ok(())
    }

    pub fn paired_devices(&self) -> Vec<Paired> {
        let paired = self.devices.statuses().into_iter().zip(&self.settings.devices).map(|(device, settings)| {
            let learned = self.memory.get(&device.address).copied().unwrap_or_default();
            let obeys = Obeys {
                speed: learned.obeys_speed,
                incline: learned.obeys_incline,
                power: learned.obeys_power,
                stop: learned.obeys_stop,
            };
            let doubled =
                if settings.side == Side::Auto { learned.reads_one_leg } else { Some(settings.side != Side::Both) };
            Paired {
                obeys: device.role.machine().map(|_| obeys),
                doubled: doubled.filter(|_| device.role == Role::PowerMeter),
                device,
            }
        });
        paired.collect()
    }

    /// Local only: the cranks must be still and unloaded, which only someone beside them knows.
    pub fn handle_calibrate(&mut self, ticket: Ticket, now: Moment) {
        let is_meter = |id: &_| self.devices.settings(*id).is_some_and(|device| device.role == Role::PowerMeter);
        let meter = self.devices.ids().find(is_meter).ok_or(Refused::NotCalibrated("is not paired; pair one first"));
        match self.expect_free(&Caller::Local(None)).and(meter) {
            Ok(meter) => self.calibration = Some(Calibration::new(ticket, meter, now)),
            Err(refused) => self.outputs.push_back(Output::Reply(ticket, Err(refused.into()))),
        }
        self.settle(now);
    }

    /// Local only. Arms a short walk that is not recorded, with speed control on for its length even after a runaway.
    pub fn handle_unit_check(&mut self, ticket: Ticket, now: Moment) {
        let step = Step::new(StepEnd::Seconds(120), Target::Speed(Ramp::steady(UNIT_CHECK_SPEED)));
        let blocks = vec![Block::Step(step)];
        let workout =
            Workout { name: "Unit check".into(), description: None, sport: Sport::Walking, incline: None, blocks };
        let start = Start { workout_id: None, workout, thresholds: Thresholds::default() };
        let was_free = self.session.is_none();
        self.handle_command(ticket, &Caller::Local(None), Command::Start(Box::new(start)), now);
        if let Some(session) = self.session.as_mut().filter(|_| was_free) {
            session.recorder.discard();
            let belts = self.machines.iter_mut().filter(|machine| machine.kind == MachineKind::Treadmill);
            belts.for_each(Machine::begin_unit_check);
        }
    }

    /// Local only: the unit check has ended with an answer, so an earlier runaway is settled.
    pub fn handle_units_set(&mut self, now: Moment) {
        self.machines.iter_mut().for_each(|machine| machine.learned.runaway = None);
        self.settle(now);
    }

    pub(super) fn hand_over(&mut self, ticket: Ticket, caller: &Caller, errand: Errand) {
        let allowed = match errand {
            // Scanning takes air time from a machine that is being driven.
            Errand::ListDevices { scan } if !scan || self.session.is_none() => Ok(()),
            Errand::Pair { role: Role::Strap, .. } if self.guards_strap_of(caller) => Err(Refused::StrapGuardsCeiling),
            Errand::ListDevices { .. } | Errand::Pair { .. } => self.expect_free(caller),
        };
        self.outputs.push_back(match allowed {
            Ok(()) => Output::Errand(ticket, errand),
            Err(refused) => Output::Reply(ticket, Err(refused.into())),
        });
    }

    /// A ceiling without its strap is no ceiling, and nothing remote lifts a limit. A shared strap may guard anyone's.
    fn guards_strap_of(&self, caller: &Caller) -> bool {
        let any_ceiling = self.settings.limits.heart_rate_ceiling.is_some() || !self.settings.ceilings.is_empty();
        any_ceiling && matches!(caller, Caller::Remote(athlete) if self.devices.strap_of(Some(athlete)).is_some())
    }

    pub(super) fn update_calibration(&mut self, now: Moment) {
        let Some(calibration) = &mut self.calibration else { return };
        if let Some(outcome) = calibration.update(self.devices.is_connected(calibration.meter), now) {
            self.outputs.push_back(Output::Reply(calibration.ticket, outcome.map(Answer::Done).map_err(Into::into)));
            self.calibration = None;
        }
    }
}
