//! What people ask of the controller, from near or far.

use spotter_model::gym::{Adjustment, Answer, Command, Ending, Start, State, TargetKind};
use spotter_model::recording::Header;
use spotter_model::{AthleteName, MachineKind};

use super::replies::Awaited;
use super::{Caller, Controller, Errand, Output, find};
use crate::gate::GoPressed;
use crate::machine::{Goal, Machine};
use crate::refusal::Refused;
use crate::ticket::Ticket;
use crate::time::Moment;
use crate::workout::{Automatic, End, Pilot, Recorder, Sequencer, Session};

impl Controller {
    /// A remote command must have passed [`Freshness::check`](crate::Freshness::check).
    pub fn handle_command(&mut self, ticket: Ticket, caller: &Caller, command: Command, now: Moment) {
        let awaited = match command {
            Command::Stop => {
                self.stop(now);
                Ok(Awaited::Stop)
            }
            Command::Start(start) => self.start(*start, caller, now).map(|()| Awaited::Ready),
            Command::SetSpeed(speed) => self.set_target(TargetKind::Speed, speed.0, caller, now),
            Command::SetIncline(incline) => self.set_target(TargetKind::Incline, incline.0, caller, now),
            Command::SetPower(power) => self.set_target(TargetKind::Power, power.0, caller, now),
            Command::Adjust(adjustment) => return self.adjust(ticket, caller, adjustment, now),
            Command::ListDevices { scan } => return self.hand_over(ticket, caller, Errand::ListDevices { scan }),
            Command::Pair { role, address } => {
                return self.hand_over(
                    ticket,
                    caller,
                    Errand::Pair { role, address, athlete: caller.athlete().cloned() },
                );
            }
        };
        match awaited {
            Ok(awaited) => self.await_reply(ticket, awaited, now),
            Err(refused) => self.outputs.push_back(Output::Reply(ticket, Err(refused.into()))),
        }
        self.settle(now);
    }

    /// The start button, or `spotter-agent go`. Never call this for anything that came over the network.
    pub fn handle_go(&mut self, now: Moment) -> Result<(), Refused> {
        let state = self.state();
        let (session, machine) = self.session_of(&Caller::Local(None)).map_err(|_| Refused::NotWaiting(state))?;
        #[expect(clippy::disallowed_methods, reason = "this is the local act")]
        let result = session.go(GoPressed::at_the_machine(), machine, now);
        self.settle(now);
        result
    }

    /// Someone beside the machines says that they are at rest. Never call this for anything from the network.
    pub fn handle_rest_confirmed(&mut self, now: Moment) -> Result<(), Refused> {
        if let Some(session) = &self.session {
            return Err(Refused::Busy(format!("{:?}", session.recorder.header().name)));
        }
        self.machines.iter_mut().for_each(|machine| machine.confirm_rest(now));
        self.settle(now);
        if self.machines.iter().any(|machine| machine.is_belt_moving(now)) {
            return Err(Refused::Invalid("the treadmill reports that its belt is moving".into()));
        }
        self.forget_stop(now);
        Ok(())
    }

    fn adjust(&mut self, ticket: Ticket, caller: &Caller, adjustment: Adjustment, now: Moment) {
        let adjusted = self.session_of(caller).and_then(|(session, machine)| session.adjust(adjustment, machine, now));
        let reply = adjusted.map(|(done, end)| {
            end.into_iter().for_each(|end| self.end_workout(end, now));
            Answer::Done(done)
        });
        self.outputs.push_back(Output::Reply(ticket, reply.map_err(Into::into)));
        self.settle(now);
    }

    /// A belt is stopped whatever the workout was on. A rider can stop pedalling, so a trainer waits for an idle stop.
    fn stop(&mut self, now: Moment) {
        let driven = self.session.is_some();
        self.end_workout(End::new(Ending::Stopped), now);
        self.stop_count += u64::from(!driven);
        self.stop_reports.clear();
        let own = self.ended.as_ref().map(|(machine, ..)| *machine);
        for machine in &mut self.machines {
            match own.map(|own| own == machine.id) {
                Some(true) if driven => {}
                Some(true) | None => machine.begin_halt(Goal::Stop, now),
                Some(false) if machine.kind == MachineKind::Treadmill => machine.begin_precaution(now),
                Some(false) => {}
            }
        }
    }

    fn start(&mut self, start: Start, caller: &Caller, now: Moment) -> Result<(), Refused> {
        self.expect_free(caller)?;
        if !self.has_room {
            return Err(Refused::NoRoom);
        }
        let Start { workout_id, workout, thresholds } = start;
        let kind = workout.sport.machine();
        let index = self.machines.iter().position(|machine| machine.kind == kind).ok_or(Refused::NoMachine(kind))?;
        if self.machines[index].is_in_precaution() {
            return Err(Refused::StillStopping);
        }
        let is_elsewhere = |it: &&Automatic| it.machine != self.machines[index].id && it.state().0 == State::Running;
        if let Some(automatic) = self.automatic.as_ref().filter(is_elsewhere) {
            return Err(caller.busy_with(automatic.recorder.header()));
        }
        let sequencer = Sequencer::new(&workout, thresholds)?;
        sequencer.check(self.machines[index].envelope(), 1.0)?;

        self.end_workout(End::new(Ending::Completed), now);
        self.forget_stop(now);
        self.workouts_armed += 1;
        let athlete = caller.athlete();
        let limits = &self.settings.limits;
        let ceiling = athlete.and_then(|name| self.settings.ceilings.get(name).copied()).or(limits.heart_rate_ceiling);
        let pilot = Pilot::new(sequencer, limits, ceiling, self.settings.habits.power_match);
        let recorder = Recorder::new(Header {
            id: self.boot.recording(self.workouts_armed),
            athlete: athlete.cloned(),
            name: workout.name.clone(),
            sport: workout.sport,
            workout_id,
            workout: Some(workout),
            machine: self.devices.name(self.machines[index].id),
            simulated: false,
        });
        let parts = (self.new_sensors(kind), recorder, pilot);
        let strap = self.devices.strap_of(athlete);
        self.session =
            Some(Session::new(&mut self.machines[index], strap, parts, self.settings.habits.auto_pause, now));
        Ok(())
    }

    pub(super) fn expect_free(&self, caller: &Caller) -> Result<(), Refused> {
        if let Some(header) = self.session.as_ref().map(|session| session.recorder.header()) {
            Err(caller.busy_with(header))
        } else if self.calibration.is_some() {
            Err(Refused::Busy("a calibration".into()))
        } else if self.shutting_down {
            Err(Refused::ShuttingDown)
        } else if self.is_stopping() {
            Err(Refused::StillStopping)
        } else if self
            .machines
            .iter()
            .any(|machine| machine.kind == MachineKind::Treadmill && machine.learned.unsettled)
        {
            Err(Refused::RestUnconfirmed)
        } else {
            Ok(())
        }
    }

    fn set_target(&mut self, kind: TargetKind, value: f64, caller: &Caller, now: Moment) -> Result<Awaited, Refused> {
        let (session, machine) = self.session_of(caller)?;
        session.set_target(kind, value, machine, now).map(|()| Awaited::Target(kind))
    }

    fn session_of(&mut self, caller: &Caller) -> Result<(&mut Session, &mut Machine), Refused> {
        let absent = match self.state() {
            State::Running | State::Paused => Refused::NotDriving,
            state => Refused::NotRunning(state),
        };
        let session = self.session.as_mut().ok_or(absent.clone())?;
        if !caller.may_steer(session.recorder.header().athlete.as_ref()) {
            return Err(Refused::NotYours);
        }
        let machine = find(&mut self.machines, session.machine).ok_or(absent)?;
        Ok((session, machine))
    }
}

impl Caller {
    fn athlete(&self) -> Option<&AthleteName> {
        match self {
            Self::Remote(athlete) => Some(athlete),
            Self::Local(athlete) => athlete.as_ref(),
        }
    }

    fn busy_with(&self, header: &Header) -> Refused {
        let theirs = self.may_steer(header.athlete.as_ref());
        Refused::Busy(if theirs { format!("{:?}", header.name) } else { "another athlete's workout".into() })
    }

    fn may_steer(&self, owner: Option<&AthleteName>) -> bool {
        matches!(self, Self::Local(_)) || owner.is_none() || owner == self.athlete()
    }
}
