//! Answers wait until there is something true to say, or until their time is up.

use std::time::Duration;

use spotter_model::gym::{
    Answer, Armed, Reply, State, StopOutcome, StopReport, TargetKind, TargetOutcome, TargetStatus,
};

use super::{Controller, Output};
use crate::machine::Machine;
use crate::refusal::Refused;
use crate::ticket::Ticket;
use crate::time::Moment;

/// When this many answers are waiting, the oldest is given at once with what is known so far.
const MOST_WAITING: usize = 64;

#[derive(Debug)]
pub struct Waiting {
    ticket: Ticket,
    awaited: Awaited,
    deadline: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    Stop,
    Ready,
    Target(TargetKind),
}

impl Controller {
    pub(super) fn await_reply(&mut self, ticket: Ticket, awaited: Awaited, now: Moment) {
        // Each leaves room, after the next tick and the way back, inside what the caller was promised.
        let wait = Duration::from_millis(match awaited {
            Awaited::Stop => 2150,
            Awaited::Target(_) => 2500,
            Awaited::Ready => 12_000,
        });
        if let Some(oldest) = self.waiting.len().checked_sub(MOST_WAITING).and_then(|index| self.waiting.get_mut(index))
        {
            oldest.deadline = now;
        }
        self.waiting.push(Waiting { ticket, awaited, deadline: now + wait });
    }

    pub(super) fn answer_waiting(&mut self, now: Moment) {
        for waiting in std::mem::take(&mut self.waiting) {
            let (reply, is_final) = self.reply_so_far(waiting.awaited, now);
            if is_final || now >= waiting.deadline {
                self.outputs.push_back(Output::Reply(waiting.ticket, reply));
            } else {
                self.waiting.push(waiting);
            }
        }
    }

    /// The workout is over, so whatever waited on it will not happen.
    pub(super) fn refuse_waiting(&mut self, why: Option<Refused>) {
        let why = why.unwrap_or(Refused::Overtaken);
        let refused = self.waiting.extract_if(.., |waiting| waiting.awaited != Awaited::Stop);
        self.outputs.extend(refused.map(|waiting| Output::Reply(waiting.ticket, Err(why.clone().into()))));
    }

    /// Whoever still waits on the last stop is first told how it stood.
    pub(super) fn forget_stop(&mut self, now: Moment) {
        self.waiting.iter_mut().filter(|waiting| waiting.awaited == Awaited::Stop).for_each(|stop| stop.deadline = now);
        self.answer_waiting(now);
        self.stop_reports.clear();
    }

    /// The worst of the machines that were last told to stop.
    pub(super) fn stop_report(&self) -> Option<StopReport> {
        let outcome = self.stop_reports.values().map(|report| report.outcome).max()?;
        let details: Vec<&str> = self.stop_reports.values().map(|report| report.detail.as_str()).collect();
        Some(StopReport { outcome, detail: details.join("; ") })
    }

    fn reply_so_far(&self, awaited: Awaited, now: Moment) -> (Reply, bool) {
        let state = self.state();
        match (awaited, self.driven()) {
            (Awaited::Stop, _) => {
                let nothing =
                    || StopReport { outcome: StopOutcome::Stopped, detail: "there is no machine to stop".into() };
                let report = self.stop_report().unwrap_or_else(nothing);
                let is_final = !report.outcome.is_failure() && !self.machines.iter().any(Machine::is_in_precaution);
                (Ok(Answer::Stop(report)), is_final)
            }
            (Awaited::Ready, Some((session, machine))) => {
                let recording = session.recorder.header().id.clone();
                let armed = Armed { recording, state, instruction: session.cue(machine, now) };
                (Ok(Answer::Armed(armed)), state != State::Connecting)
            }
            (Awaited::Target(kind), Some((_, machine))) if state == State::Running => {
                match machine.targets().into_iter().find(|target| target.kind == kind) {
                    Some(target) if target.outcome == TargetOutcome::Pending => {
                        (Ok(Answer::Target(TargetStatus { outcome: TargetOutcome::Ignored, ..target })), false)
                    }
                    Some(target) => (Ok(Answer::Target(target)), true),
                    None => (Err(Refused::Expired("the step ended before the machine answered").into()), true),
                }
            }
            _ => (Err(Refused::NotRunning(state).into()), true),
        }
    }
}
