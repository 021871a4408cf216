//! What a machine's data and statuses mean.

use spotter_gatt::{MachineStatus, Target};
use spotter_model::gym::TargetKind;
use spotter_model::{Grade, Kph, MachineKind, Rpm};

use super::{COUNTDOWN, Goal, Machine};
use crate::memory::Runaway;
use crate::packet::MachineData;
use crate::time::{Moment, STALE, Timed};

/// Something that happened at the machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MachineEvent {
    BeltStarted,
    BeltCameToRest,
    SpeedByHand {
        speed: Kph,
        lowered: bool,
        announced: bool,
    },
    /// Faster or slower, beyond doubt, on a console that cannot announce it.
    SilentPress,
    InclineByHand {
        incline: Grade,
        lowered: bool,
    },
    Runaway {
        speed: Kph,
        target: Kph,
    },
    ConsoleStart,
    ConsolePause,
    ConsoleStop,
    SafetyKey,
}

impl Machine {
    /// Corrects `data` where the machine is known to misreport.
    pub fn handle_data(&mut self, data: &mut MachineData, now: Moment) -> Vec<MachineEvent> {
        let reported = match self.kind {
            MachineKind::Treadmill => data.speed.map(f64::from),
            MachineKind::Trainer => data.power.map(f64::from).or((data.cadence == Some(Rpm::ZERO)).then_some(0.0)),
        };
        let mut events = self.read_belt(data, now);
        let Some(link) = &mut self.link else { return vec![] };
        link.heard_at = Some(now);
        // Rest is proved only by what the machine says: one that has hung looks just like one frozen in a pause.
        if let Some(motion) = reported {
            link.motion = Some(Timed::new(motion, now));
            self.learned.shown_motion |= motion > 0.0;
            // A console that is waking up sends zeros at first, whatever its belt does.
            link.awake |= motion > 0.0 || now.since(*link.first_motion_at.get_or_insert(now)) >= STALE;
            let at_rest = motion == 0.0 && self.learned.shown_motion && link.awake;
            match &mut self.halt {
                Some(halt) => halt.handle_motion(motion, link.awake, now),
                None => self.learned.unsettled &= self.engaged || !at_rest,
            }
        }
        // A stop on the console lowers some inclines too, and that is no choice of incline.
        events.extend(self.drive.handle_data(data, &self.gate, now).filter(|_| !link.belt.is_falling(now)));
        self.drive.teach(&mut self.learned);
        events.iter().for_each(|event| self.heed(*event, now));
        events
    }

    pub fn handle_status(&mut self, status: &MachineStatus, now: Moment) -> Option<MachineEvent> {
        let link = self.link.as_mut()?;
        let is_echo = now < link.halt_echo_until;
        let event = match *status {
            MachineStatus::SafetyKey => MachineEvent::SafetyKey,
            MachineStatus::Stopped if !is_echo => MachineEvent::ConsoleStop,
            MachineStatus::Paused if !is_echo => MachineEvent::ConsolePause,
            MachineStatus::Started => {
                link.belt.handle_start_announced(now);
                if self.kind == MachineKind::Treadmill && !link.belt.was_moving() {
                    self.expect_start(now);
                }
                MachineEvent::ConsoleStart
            }
            MachineStatus::Changed(Target::Speed(speed)) => {
                let speed = speed * self.settings.reading_unit.in_kph();
                if link.belt.take_echo(speed, now) {
                    self.drive.handle_echo(TargetKind::Speed);
                    return None;
                }
                link.belt.handle_target_announced(speed, now)?
            }
            MachineStatus::Changed(Target::Incline(incline)) => {
                self.drive.handle_incline_announced(self.settings.incline_map.to_true(incline), &self.gate, now)?
            }
            MachineStatus::Changed(target @ (Target::Power(_) | Target::Simulation(_))) => {
                if let (Target::Power(power), Some(halt)) = (target, &mut self.halt) {
                    halt.handle_power_announced(power);
                }
                self.drive.handle_echo(TargetKind::Power);
                return None;
            }
            MachineStatus::ControlLost | MachineStatus::Reset => {
                link.control.handle_loss(now);
                link.woken &= *status != MachineStatus::Reset;
                self.gate.forget(TargetKind::Power, now);
                return None;
            }
            _ => return None,
        };
        self.heed(event, now);
        Some(event)
    }

    /// The belt may be counting down, so for a while a zero is not rest.
    pub(super) fn expect_start(&mut self, now: Moment) {
        self.may_start_until = now + COUNTDOWN;
        if let Some(halt) = &mut self.halt {
            halt.expect_start(self.may_start_until);
        }
    }

    fn read_belt(&mut self, data: &mut MachineData, now: Moment) -> Vec<MachineEvent> {
        let Some(link) = self.link.as_mut().filter(|_| self.kind == MachineKind::Treadmill) else { return vec![] };
        link.freeze.handle_counters(data.distance, data.elapsed_s, now);
        data.speed = data.speed.map(|speed| link.freeze.true_speed(speed, now));
        if data.speed > Some(Kph::ZERO) {
            self.may_start_until = now;
        }
        let lowest = self.gate.envelope().lowest_speed();
        let event = data.speed.and_then(|speed| link.belt.handle_speed(speed, lowest, now));
        let pressed =
            data.speed.zip(link.presses.as_mut()).is_some_and(|(speed, presses)| presses.was_pressed(speed, now));
        let in_miles = link.mileage.reads_miles(data.speed, data.distance, now) && !self.gate.is_unit_checked();
        let runaway = link.belt.last_speed().zip(self.drive.speed_goal()).filter(|_| in_miles);
        let runaway = runaway.map(|(speed, target)| MachineEvent::Runaway { speed: speed * Kph::PER_MPH, target });
        runaway.or(event).into_iter().chain(pressed.then_some(MachineEvent::SilentPress)).collect()
    }

    /// The console's word takes effect here, before the workout has heard of it.
    fn heed(&mut self, event: MachineEvent, now: Moment) {
        match event {
            MachineEvent::SpeedByHand { .. } => self.gate.forget(TargetKind::Speed, now),
            MachineEvent::InclineByHand { .. } => self.gate.forget(TargetKind::Incline, now),
            MachineEvent::Runaway { .. } => {
                self.learned.runaway = Some(Runaway { target_unit: self.settings.target_unit });
            }
            MachineEvent::ConsolePause | MachineEvent::ConsoleStop | MachineEvent::SafetyKey => {
                self.disarm();
                let Some(link) = &mut self.link else { return };
                link.woken = false;
                // A speed write starts some belts, so one that crossed the press has to be taken back.
                if now < link.crossing_until && event == MachineEvent::ConsolePause {
                    self.begin_halt(Goal::Pause, now);
                }
            }
            MachineEvent::BeltStarted
            | MachineEvent::BeltCameToRest
            | MachineEvent::SilentPress
            | MachineEvent::ConsoleStart => {}
        }
    }
}
