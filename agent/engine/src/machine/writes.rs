//! Which write a machine gets next, and what its answer means.
//!
//! Writes are not queued. Whenever the control point is free, the next one is worked out afresh from the halt or the
//! demand, so the newest target wins and a stop is always next.

use spotter_gatt::{ControlResponse, ResultCode};
use spotter_model::gym::TargetKind;

use super::Machine;
use super::port::{Purpose, Verdict};
use crate::gate::{Gate, Order, Permitted};
use crate::time::{Moment, STALE, secs};

impl Machine {
    pub fn poll_write(&mut self, now: Moment) -> Option<Permitted> {
        self.close_procedure(now);
        let (write, purpose) = self.next_write(now)?;
        let link = self.link.as_mut()?;
        link.port.open(purpose, *write.bytes().first()?);
        match purpose {
            Purpose::Order(Order::Stop | Order::Pause) => link.halt_echo_until = now + secs(2),
            Purpose::Target(TargetKind::Speed) => link.crossing_until = now + secs(2),
            _ => {}
        }
        Some(write)
    }

    pub fn handle_written(&mut self, delivered: bool, now: Moment) {
        if let Some(link) = &mut self.link {
            link.port.handle_written(delivered, now);
        }
        self.close_procedure(now);
    }

    pub fn handle_reply(&mut self, reply: &ControlResponse, now: Moment) {
        let verdict = match reply.result {
            ResultCode::Success => Verdict::Accepted,
            ResultCode::Failed => Verdict::Failed,
            ResultCode::ControlNotPermitted => Verdict::NotPermitted,
            ResultCode::NotSupported | ResultCode::InvalidParameter | ResultCode::Other(_) => Verdict::Rejected,
        };
        if let Some(link) = &mut self.link {
            link.port.handle_reply(reply.request.0, verdict);
        }
        self.close_procedure(now);
    }

    fn next_write(&mut self, now: Moment) -> Option<(Permitted, Purpose)> {
        let sight = self.sight(now);
        let link = self.link.as_mut().filter(|link| link.port.is_free(now))?;
        let order = |gate: &mut Gate, order| Some((gate.order(order, sight)?, Purpose::Order(order)));
        if let Some(halt) = &mut self.halt {
            // Each turn takes one order off a short plan.
            while let Some(next) = halt.next_order(now) {
                if link.control.is_lacking() && next != Order::TakeControl {
                    return order(&mut self.gate, Order::TakeControl);
                }
                halt.take_order(now);
                if let Some(write) = order(&mut self.gate, next) {
                    return Some(write);
                }
            }
            return None;
        }
        if !self.engaged {
            return None;
        }
        if link.control.is_lacking() {
            return order(&mut self.gate, Order::TakeControl).filter(|_| link.control.may_ask(now));
        }
        if self.release_due {
            return order(&mut self.gate, Order::ReleaseLoad);
        }
        if let Some(go) = &self.go {
            let start = self.gate.start_belt(&go.value).filter(|_| now.since(go.at) < STALE)?;
            self.expect_start(now);
            return Some((start, Purpose::Start));
        }
        // Once it has been ridden, a trainer is woken again only by the rider's return, never by a reconnect.
        if !link.woken
            && (self.gate.is_armed() || !self.learned.unsettled)
            && let Some(start) = self.gate.wake_trainer()
        {
            link.woken = true;
            return Some((start, Purpose::Start));
        }
        let (write, kind) = self.drive.poll_write(&mut self.gate, &mut link.belt, sight, now)?;
        Some((write, Purpose::Target(kind)))
    }

    fn close_procedure(&mut self, now: Moment) {
        let Some(link) = &mut self.link else { return };
        let Some((purpose, verdict)) = link.port.poll_closed(self.halt.is_some(), now) else { return };
        if purpose == Purpose::Order(Order::TakeControl) {
            return link.control.handle_request_verdict(verdict);
        }
        let had_control = link.control.is_held();
        link.control.handle_command_verdict(verdict, now);
        match (purpose, &mut self.halt) {
            (Purpose::Order(order), Some(halt)) => halt.handle_verdict(order, verdict, had_control),
            (Purpose::Order(_), None) => self.release_due &= verdict.is_unheard(),
            (Purpose::Start, _) if verdict.is_unheard() => link.woken = false,
            (Purpose::Start, _) => self.go = None,
            (Purpose::Target(kind), _) => self.drive.handle_verdict(kind, verdict, &mut self.gate, now),
        }
    }
}
