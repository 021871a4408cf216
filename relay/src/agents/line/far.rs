//! A line whose agent is connected to another relay. A stop is held by the relay that was asked for it.

use std::time::Instant;

use spotter_link::{CommandId, Goodbye};
use spotter_model::gym::Request;

use super::{Line, Reports, Serial, Sighting};
use crate::agents::STOP_DEADLINE;
use crate::store::RelayId;

pub struct Far {
    relay: RelayId,
    pub reports: Reports,
}

impl Line {
    /// A newer connection to another relay replaces one to this.
    pub fn handle_sighting(&mut self, relay: RelayId, seen: Sighting, now: Instant) {
        let is_old =
            self.newest.as_ref().is_some_and(|(boot, number)| *boot == seen.boot && *number >= seen.heartbeat.number);
        let is_rival = self.connection.as_ref().is_some_and(|open| open.reports.boot != seen.boot);
        let is_older = |open: &super::Connection| now - open.reports.connected_at < seen.connected_for;
        if is_old || is_rival && self.connection.as_ref().is_some_and(is_older) {
            return;
        }
        self.handle_end(self.serial, is_rival.then_some(Goodbye::Replaced));
        let mut reports = match self.far.take().filter(|far| far.reports.boot == seen.boot) {
            Some(Far { mut reports, .. }) => {
                reports.apply(seen.heartbeat, now);
                reports
            }
            None => Reports::new(seen.boot, seen.software_version, seen.heartbeat, now),
        };
        reports.reported_at = now.checked_sub(seen.age).unwrap_or(now);
        self.far = Some(Far { relay, reports });
        self.remember();
    }

    pub fn handle_gone(&mut self, relay: &RelayId) {
        self.far.take_if(|far| far.relay == *relay);
    }

    /// Where a command has to go, if not down this relay's own connection.
    pub fn far_relay(&self, now: Instant) -> Option<RelayId> {
        self.far.as_ref().filter(|far| far.reports.is_fresh(now)).map(|far| far.relay.clone())
    }

    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    /// For the other relays, with when the agent said it.
    pub fn sighting(&self, serial: Option<Serial>, now: Instant) -> Option<(Instant, Sighting)> {
        let open = self.connection.as_ref().filter(|_| serial.is_none_or(|serial| serial == self.serial))?;
        Some((open.reports.reported_at, open.reports.sighting(now)))
    }

    /// The held stop is going to the other relays. Gives the id that settles it.
    pub fn handle_stop_forwarded(&mut self, now: Instant) -> Option<CommandId> {
        let held = self.held_stop.as_mut()?;
        held.forwarded_until = Some(now + STOP_DEADLINE);
        Some(held.id)
    }

    pub fn handle_far_outcome(&mut self, id: CommandId, is_answered: bool) {
        self.held_stop.take_if(|held| held.id == id && is_answered);
        self.held_stop.iter_mut().filter(|held| held.id == id).for_each(|held| held.forwarded_until = None);
    }

    /// A held stop whose agent has turned up at another relay, in the workout that it was meant for. While this relay
    /// was cut off from the others, that may be one which it had not heard of.
    pub fn poll_stop_to_forward(&mut self, now: Instant) -> Option<(CommandId, Request)> {
        let status = &self.far.as_ref()?.reports.heartbeat.status;
        let held = self.held_stop.take_if(|held| held.forwarded_until.is_none_or(|until| until <= now))?;
        let held = Some(held).filter(|held| held.applies_to(status, now) || held.came_during(status, now))?;
        let request = held.request.clone();
        self.held_stop = Some(super::HeldStop { workout: self.workout.clone(), ..held });
        Some((self.handle_stop_forwarded(now)?, request))
    }
}
