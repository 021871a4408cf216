//! What people can ask of a workout under way.

use spotter_model::gym::{Adjustment, Ending, PauseCause, TargetKind};
use spotter_model::{Grade, Kph, MachineKind, Watts};

use super::{End, Phase, Session};
use crate::gate::GoPressed;
use crate::machine::Machine;
use crate::refusal::Refused;
use crate::time::{Moment, Timed};
use crate::workout::sequencer::{Moved, Sequencer};

const LONGEST_CUE: usize = 500;

impl Session {
    pub fn go(&mut self, go: GoPressed, machine: &mut Machine, now: Moment) -> Result<(), Refused> {
        if !matches!(self.phase.value, Phase::Ready | Phase::Paused(_)) {
            return Err(Refused::NotWaiting(self.state().0));
        }
        if !machine.is_connected() {
            return Err(Refused::MachineNotFound(machine.kind));
        }
        // Whoever presses go on a belt that is not seen to move vouches for its rest.
        machine.confirm_rest(now);
        if machine.halt_goal().is_some() || machine.sight(now).falling && machine.is_belt_moving(now) {
            return Err(Refused::StillStopping);
        }
        self.run(!machine.is_belt_moving(now), Some(go), machine, now);
        Ok(())
    }

    pub fn set_target(&mut self, kind: TargetKind, value: f64, machine: &Machine, now: Moment) -> Result<(), Refused> {
        self.expect_running()?;
        match (kind, machine.kind) {
            (TargetKind::Speed, MachineKind::Treadmill) => self.pilot.set_speed(Kph(value), machine, now),
            (TargetKind::Incline, MachineKind::Treadmill) => {
                self.pilot.set_incline(Grade(value), self.sensors.readings(now).incline_pct, machine, now)
            }
            (TargetKind::Power, MachineKind::Trainer) => self.pilot.set_power(Watts(value), machine, now),
            _ => Err(Refused::WrongMachine(machine.kind)),
        }
    }

    /// What changed, in words, and the end if the last step was skipped.
    pub fn adjust(
        &mut self,
        adjustment: Adjustment,
        machine: &mut Machine,
        now: Moment,
    ) -> Result<(String, Option<End>), Refused> {
        if !self.has_begun() && !matches!(adjustment, Adjustment::Cue { .. }) {
            return Err(Refused::NotRunning(self.state().0));
        }
        let done = match adjustment {
            Adjustment::Pause => {
                self.pause(PauseCause::Request, machine, now);
                match machine.kind {
                    _ if !machine.is_connected() => {
                        "The machine is out of reach and may still be running: use its console or the safety key. The \
                         workout is paused, and the machine will be told when it is back."
                    }
                    MachineKind::Treadmill => {
                        "Paused, and the belt has been told to halt. It restarts only at the machine."
                    }
                    MachineKind::Trainer => "Paused, and the trainer has been told to release its load.",
                }
                .into()
            }
            Adjustment::Resume if self.is_running() => "The workout is running.".into(),
            Adjustment::Resume if machine.kind == MachineKind::Treadmill => return Err(Refused::NeedsLocalAct),
            Adjustment::Resume if !machine.is_connected() => return Err(Refused::MachineNotFound(machine.kind)),
            Adjustment::Resume => {
                self.run(true, None, machine, now);
                "Resumed; the load returns over a few seconds.".into()
            }
            Adjustment::Skip { step } => return self.change_step(now, |sequencer| sequencer.skip(step)),
            Adjustment::Back { step } => return self.change_step(now, |sequencer| sequencer.back(step)),
            Adjustment::Extend { step, seconds } => {
                self.pilot.sequencer.extend(step, seconds)?;
                format!("Step {step} lasts {seconds} s longer than written.")
            }
            Adjustment::Scale { percent } => {
                if percent > self.pilot.sequencer.scale() * 100.0 {
                    self.expect_running()?;
                }
                self.pilot.set_scale(percent, machine, now)?;
                format!("Steps now run at {percent} % of their written speed or power.")
            }
            Adjustment::Cue { text } => {
                if text.trim().is_empty() || text.chars().nth(LONGEST_CUE).is_some() {
                    return Err(Refused::Invalid(format!("text: must have from 1 to {LONGEST_CUE} characters")));
                }
                self.said = Some(Timed::new(text, now));
                "The cue is showing.".into()
            }
        };
        Ok((done, None))
    }

    fn change_step(
        &mut self,
        now: Moment,
        step: impl FnOnce(&mut Sequencer) -> Result<Moved, Refused>,
    ) -> Result<(String, Option<End>), Refused> {
        let moved = self.pilot.move_on(true, now, step)?;
        self.note_lap(moved);
        Ok(match moved {
            Moved::PastTheEnd => {
                ("That was the last step, so the workout is over.".into(), Some(End::new(Ending::Completed)))
            }
            _ => (format!("Now at step {}.", self.pilot.sequencer.number()), None),
        })
    }

    fn expect_running(&self) -> Result<(), Refused> {
        if self.is_running() { Ok(()) } else { Err(Refused::NotRunning(self.state().0)) }
    }
}
