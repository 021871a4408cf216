//! Brings one machine to rest, and says truthfully how far it has got.

use std::collections::VecDeque;
use std::time::Duration;

use spotter_model::gym::{StopOutcome, StopReport};
use spotter_model::{Kph, MachineKind, Watts};

use super::port::Verdict;
use crate::gate::Order;
use crate::time::{Moment, Timed, secs};

/// Readings come once a second and a motor takes a moment, so less would escalate on a machine that obeys.
const PATIENCE: Duration = secs(2);
const CONNECT_FOR: Duration = secs(60);
/// For a machine that gives no cause for worry: a trainer, or a belt never seen to move.
const BRIEF_WATCH: Duration = secs(8);
/// A belt that ignores everything for this long is being used by someone who has it in hand.
const LONGEST: Duration = secs(30 * 60);
/// An order that fails is repeated at once this many times in each round.
const RETRIES: u8 = 2;
/// What a rider puts into a trainer that has let go.
const FREEWHEELING: Watts = Watts(30.0);
const RELEASED: Watts = Watts(75.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Stop,
    /// Treadmills only: the workout waits for the athlete to start the belt again.
    Pause,
}

/// What is known of the machine when the halt begins.
#[derive(Clone, Copy, Debug)]
pub struct Outset {
    pub kind: MachineKind,
    pub connected: bool,
    /// Kilometres an hour for a belt, watts for a trainer.
    pub motion: Option<f64>,
    /// It may well be running: we drove it, or did before a crash.
    pub suspect: bool,
    pub shown_motion: bool,
    /// A belt that was told to start counts down before it moves.
    pub may_start_until: Moment,
}

#[derive(Debug)]
pub struct Halt {
    goal: Goal,
    machine: Outset,
    plan: VecDeque<Order>,
    round: usize,
    retries: u8,
    next_round_at: Option<Moment>,
    first_write_at: Option<Moment>,
    began_at: Moment,
    /// When we last had a reason to keep trying: a request, a connection, or a moving belt.
    heard_at: Moment,
    /// Only readings from after the request count.
    reading: Option<Timed<f64>>,
    high_mark: Option<f64>,
    fell_at: Option<Moment>,
    told: bool,
    nothing_to_stop: bool,
    released: bool,
}

impl Halt {
    pub fn new(goal: Goal, machine: Outset, now: Moment) -> Self {
        let mut halt = Self {
            goal,
            machine,
            plan: VecDeque::new(),
            round: 0,
            retries: 0,
            next_round_at: None,
            first_write_at: None,
            began_at: now,
            heard_at: now,
            reading: None,
            high_mark: machine.motion,
            fell_at: None,
            told: false,
            nothing_to_stop: false,
            released: false,
        };
        halt.plan.extend(halt.orders_of_round());
        halt
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// Another stop sends the order again without holding up the escalation, however often it comes.
    pub fn repeat(&mut self, now: Moment) {
        self.heard_at = now;
        if !self.plan.contains(&Order::Stop) {
            self.plan.push_front(Order::Stop);
        }
    }

    pub fn handle_link(&mut self, connected: bool) {
        (self.machine.connected, self.reading, self.fell_at) = (connected, None, None);
        if connected {
            (self.round, self.retries, self.next_round_at, self.first_write_at) = (0, 0, None, None);
            self.plan = self.orders_of_round().iter().copied().collect();
        }
    }

    pub fn handle_motion(&mut self, motion: f64, now: Moment) {
        self.reading = Some(Timed::new(motion, now));
        if motion > 0.0 && self.is_belt() {
            (self.machine.suspect, self.machine.shown_motion, self.heard_at) = (true, true, now);
        }
        let mark = *self.high_mark.get_or_insert(motion);
        let noise = if self.is_belt() { 0.3 } else { (mark * 0.15).max(10.0) };
        if motion <= mark - noise {
            (self.high_mark, self.fell_at) = (Some(motion), Some(now));
        } else if motion > mark {
            (self.high_mark, self.fell_at) = (Some(motion), None);
        }
    }

    pub fn handle_verdict(&mut self, order: Order, verdict: Verdict, had_control: bool) {
        let again = matches!(verdict, Verdict::NotPermitted | Verdict::Undelivered) && self.retries < RETRIES;
        if again {
            self.retries += 1;
            self.plan.push_front(order);
            return;
        }
        if matches!(order, Order::Stop | Order::Pause) {
            // The standard's answer to a stop when already stopped. Only the first counts: we may have caused the rest.
            self.nothing_to_stop |= !self.told && had_control && verdict == Verdict::Failed;
            self.told = true;
        }
        self.released |= order == Order::ReleaseLoad && verdict == Verdict::Accepted;
    }

    /// The next order to write, left in place until [`Self::take_order`].
    pub fn next_order(&mut self, now: Moment) -> Option<Order> {
        let due = self.next_round_at.is_some_and(|at| now >= at) && !self.is_at_rest(now) && !self.is_slowing(now);
        let worth_it = self.machine.suspect || self.motion(now).is_some_and(|motion| motion > 0.0);
        if due && worth_it && self.plan.is_empty() {
            (self.round, self.retries, self.next_round_at) = (self.round + 1, 0, None);
            self.plan.extend(self.orders_of_round());
        }
        self.plan.front().copied()
    }

    pub fn take_order(&mut self, now: Moment) {
        self.plan.pop_front();
        self.first_write_at.get_or_insert(now);
        self.next_round_at.get_or_insert(now + PATIENCE);
    }

    pub fn is_at_rest(&self, now: Moment) -> bool {
        let Some(motion) = self.motion(now).filter(|_| self.told) else { return false };
        if self.is_belt() {
            return motion == 0.0 && (self.machine.shown_motion || self.nothing_to_stop);
        }
        let halved = self.machine.motion.is_some_and(|before| motion <= before / 2.0);
        motion <= FREEWHEELING.0 || (self.released && (halved || motion <= RELEASED.0))
    }

    /// Whether the first order was enough, once that is known.
    pub fn obeyed(&self, now: Moment) -> Option<bool> {
        let was_moving = self.goal == Goal::Stop && self.machine.motion.is_some_and(|motion| motion > 0.0);
        (was_moving && self.is_at_rest(now)).then_some(self.round == 0)
    }

    pub fn is_over(&self, now: Moment) -> bool {
        let harmless = !(self.is_belt() && self.machine.suspect);
        let watched = self.machine.connected && self.first_write_at.is_some_and(|at| now.since(at) >= BRIEF_WATCH);
        (self.is_at_rest(now) && self.plan.is_empty() && now >= self.machine.may_start_until)
            || (harmless && watched)
            || now.since(self.heard_at) >= CONNECT_FOR
            || now.since(self.began_at) >= LONGEST
    }

    /// A belt that may still be running.
    pub fn leaves_doubt(&self, now: Moment) -> bool {
        self.is_belt() && self.machine.suspect && !self.is_at_rest(now)
    }

    pub fn report(&self, now: Moment) -> StopReport {
        use StopOutcome::{NotResponding, Slowing, Stopped, Unconfirmed};
        let kind = self.machine.kind;
        let shown = |motion| if self.is_belt() { Kph(motion).to_string() } else { Watts(motion).to_string() };
        let had_time = self.first_write_at.is_some_and(|at| now.since(at) >= PATIENCE);
        let (outcome, detail) = match self.motion(now) {
            _ if self.is_at_rest(now) && self.is_belt() => (Stopped, "the belt is at rest".into()),
            _ if self.is_at_rest(now) => (Stopped, "the trainer's load is released".into()),
            _ if !self.machine.connected => (Unconfirmed, format!("the {kind} could not be reached so far")),
            None => (Unconfirmed, format!("the {kind} has sent no readings since the stop")),
            Some(0.0) if self.told => {
                (Unconfirmed, format!("the {kind} reads zero, but its readings have never been seen to move"))
            }
            Some(motion) if self.is_slowing(now) => (Slowing, format!("the {kind} is down to {}", shown(motion))),
            Some(motion) if had_time => (NotResponding, format!("the {kind} still reads {}", shown(motion))),
            Some(motion) => (Unconfirmed, format!("the {kind} reads {} and has only just been told", shown(motion))),
        };
        StopReport { outcome, detail }
    }

    fn orders_of_round(&self) -> &'static [Order] {
        use Order::{LowestSpeed, Pause, ReleaseLoad, Stop, TakeControl};
        match (self.machine.kind, self.goal, self.round % 3) {
            (MachineKind::Trainer, ..) => &[ReleaseLoad, Stop],
            (_, Goal::Stop, 0) if self.round == 0 => &[Stop],
            (_, Goal::Stop, 0) => &[TakeControl, Stop],
            (_, Goal::Stop, 1) | (_, Goal::Pause, 0) => &[Pause],
            (_, Goal::Pause, 1) => &[Stop],
            _ => &[LowestSpeed],
        }
    }

    fn is_belt(&self) -> bool {
        self.machine.kind == MachineKind::Treadmill
    }

    fn motion(&self, now: Moment) -> Option<f64> {
        self.reading?.fresh(now)
    }

    fn is_slowing(&self, now: Moment) -> bool {
        self.fell_at.is_some_and(|at| now.since(at) <= PATIENCE) && self.motion(now).is_some()
    }
}
