//! Brings one machine to rest, and says truthfully how far it has got.

use std::collections::VecDeque;
use std::time::Duration;

use spotter_model::gym::{StopOutcome, StopReport};
use spotter_model::{Kph, MachineKind, Watts};

use super::descent::{BELT_NOISE, Descent};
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
/// From top speed to rest, for a belt whose readings cannot show it.
const RUN_DOWN: Duration = secs(15);
const FADED_AFTER: Duration = secs(5);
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
    /// The stop was for a workout on another machine, and this one may well be switched off.
    pub is_bystander: bool,
    pub shown_motion: bool,
    /// A belt that was told to start counts down before it moves.
    pub may_start_until: Moment,
    pub lowest_speed: Kph,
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
    asked_at: Moment,
    /// When we last had a reason to keep trying: a request, a connection, or a moving belt.
    heard_at: Moment,
    /// Only readings from after the request count.
    reading: Option<Timed<f64>>,
    awake: bool,
    descent: Descent,
    /// Whether the machine has had this round's stop or pause, and its first reading after that.
    round_told: bool,
    round_reading: Option<Timed<f64>>,
    /// The machine has had a stop or a pause on this connection, or on any.
    told: bool,
    ever_told: bool,
    /// A zero that was already on its way says nothing of a belt that has just been started.
    read_since_told: bool,
    nothing_to_stop: bool,
    /// What became of the latest order to release a trainer's load.
    release: Option<Verdict>,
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
            asked_at: now,
            heard_at: now,
            reading: None,
            awake: false,
            descent: Descent::new(machine.kind, machine.motion),
            round_told: false,
            round_reading: None,
            told: false,
            ever_told: false,
            read_since_told: false,
            nothing_to_stop: false,
            release: None,
        };
        halt.plan_round();
        halt
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// Nothing suggests that the belt runs. Once the treadmill is reached, this is a stop like any other.
    pub fn is_precaution(&self) -> bool {
        self.machine.is_bystander && !self.machine.suspect
    }

    pub fn set_bystander(&mut self, is_bystander: bool) {
        self.machine.is_bystander = is_bystander && !self.machine.connected;
    }

    /// Another request sends the order again without holding up the escalation, however often it comes.
    pub fn repeat(&mut self, now: Moment) {
        (self.heard_at, self.asked_at) = (now, now);
        self.plan(if self.goal == Goal::Stop { Order::Stop } else { Order::Pause });
    }

    pub fn expect_start(&mut self, until: Moment) {
        self.machine.may_start_until = until;
    }

    pub fn handle_link(&mut self, connected: bool, now: Moment) {
        (self.machine.connected, self.reading) = (connected, None);
        self.descent = Descent::new(self.machine.kind, None);
        (self.told, self.read_since_told) = (false, false);
        if connected {
            (self.round, self.retries, self.next_round_at, self.first_write_at) = (0, 0, None, None);
            (self.heard_at, self.machine.is_bystander) = (now, false);
            self.plan.clear();
            self.plan_round();
        }
    }

    pub fn handle_motion(&mut self, motion: f64, awake: bool, now: Moment) {
        self.awake = awake;
        (self.reading, self.read_since_told) = (Some(Timed::new(motion, now)), self.told);
        self.round_reading = self.round_reading.or(self.reading.filter(|_| self.round_told));
        self.machine.shown_motion |= motion > 0.0;
        if motion > 0.0 && self.is_belt() {
            (self.machine.suspect, self.machine.may_start_until, self.heard_at) = (true, now, now);
        }
        self.descent.handle_motion(motion, now);
    }

    /// A trainer that sends no replies may still announce its target.
    pub fn handle_power_announced(&mut self, power: Watts) {
        if power <= FREEWHEELING {
            self.release = Some(Verdict::Accepted);
        }
    }

    pub fn handle_verdict(&mut self, order: Order, verdict: Verdict, had_control: bool) {
        if order == Order::ReleaseLoad && self.release != Some(Verdict::Accepted) {
            self.release = Some(verdict);
        }
        if verdict.is_unheard() && self.retries < RETRIES {
            self.retries += 1;
            self.plan.push_front(order);
        } else if matches!(order, Order::Stop | Order::Pause) {
            // The standard's answer to a stop when already stopped. Only the first counts: we may have caused the rest.
            self.nothing_to_stop |= !self.ever_told && had_control && verdict == Verdict::Failed;
            (self.told, self.ever_told, self.round_told) = (true, true, true);
        }
    }

    /// The next order to write, left in place until [`Self::take_order`].
    pub fn next_order(&mut self, now: Moment) -> Option<Order> {
        let due = self.next_round_at.is_some_and(|at| now >= at) && !self.is_at_rest(now) && !self.is_slowing(now);
        let worth_it = self.machine.suspect || self.motion(now).is_some_and(|motion| motion > 0.0);
        if due && worth_it {
            // A speed write restarts some belts, so it waits for proof that the stop failed, or else is left out.
            let unproven = self.orders_of(self.round + 1) == [Order::LowestSpeed] && !self.is_seen_running_on();
            if !unproven || self.next_round_at.is_some_and(|at| now >= at + PATIENCE) {
                (self.round, self.retries, self.next_round_at) = (self.round + 1 + usize::from(unproven), 0, None);
                self.plan_round();
            }
        }
        self.plan.front().copied()
    }

    pub fn take_order(&mut self, now: Moment) {
        self.plan.pop_front();
        self.first_write_at.get_or_insert(now);
        self.next_round_at.get_or_insert(now + PATIENCE);
    }

    pub fn is_at_rest(&self, now: Moment) -> bool {
        let Some(motion) = self.motion(now).filter(|_| self.read_since_told) else { return false };
        let Outset { suspect, shown_motion, may_start_until, .. } = self.machine;
        if self.is_belt() {
            let ran_down = self.nothing_to_stop && (!suspect || now.since(self.began_at) >= RUN_DOWN);
            return motion == 0.0
                && now >= may_start_until
                && ((shown_motion && (self.awake || self.nothing_to_stop)) || ran_down);
        }
        // A rider who has got off reads zero whatever the load, so the release itself must have arrived.
        let released = match self.release {
            Some(Verdict::Unanswered) => !suspect || (self.round > 0 && self.plan.is_empty()),
            other => !other.is_some_and(Verdict::is_unheard),
        };
        let believable = released && (shown_motion || !suspect || self.nothing_to_stop);
        let eased = motion <= RELEASED.0 || self.machine.motion.is_some_and(|before| motion <= before / 2.0);
        believable && (motion <= FREEWHEELING.0 || (eased && self.release == Some(Verdict::Accepted)))
    }

    /// Whether the first order was enough, once that is known.
    pub fn obeyed(&self, now: Moment) -> Option<bool> {
        let was_moving = self.goal == Goal::Stop && self.machine.motion.is_some_and(|motion| motion > 0.0);
        (was_moving && self.is_at_rest(now)).then_some(self.round == 0)
    }

    /// `writing` is whether a write is in flight, which letting go would cut short.
    pub fn is_over(&self, writing: bool, now: Moment) -> bool {
        let harmless = !(self.is_belt() && self.machine.suspect);
        let watched = self.machine.connected && self.first_write_at.is_some_and(|at| now.since(at) >= BRIEF_WATCH);
        let done = self.is_at_rest(now)
            || self.has_faded_out(now)
            || (harmless && watched && now >= self.machine.may_start_until);
        (done && self.plan.is_empty() && !writing)
            || now.since(self.heard_at) >= CONNECT_FOR
            || now.since(self.asked_at) >= LONGEST
    }

    /// A belt that may still be running.
    pub fn leaves_doubt(&self, now: Moment) -> bool {
        self.is_belt() && self.machine.suspect && !self.is_at_rest(now) && !self.has_faded_out(now)
    }

    pub fn report(&self, now: Moment) -> StopReport {
        use StopOutcome::{NotResponding, Slowing, Stopped, Unconfirmed};
        let kind = self.machine.kind;
        let shown = |motion| if self.is_belt() { Kph(motion).to_string() } else { Watts(motion).to_string() };
        let had_time = self.first_write_at.is_some_and(|at| now.since(at) >= PATIENCE);
        let (outcome, detail) = match self.motion(now) {
            _ if self.is_at_rest(now) && self.is_belt() => (Stopped, "the belt is at rest".into()),
            _ if self.is_at_rest(now) => (Stopped, "the trainer's load is released".into()),
            _ if self.is_precaution() => (Stopped, StopReport::TREADMILL_UNREACHED.into()),
            _ if !self.machine.connected => (Unconfirmed, format!("the {kind} could not be reached so far")),
            None if self.has_faded_out(now) => (Unconfirmed, "the belt ran down, and then its readings ceased".into()),
            None => (Unconfirmed, format!("the {kind} has sent no readings since the stop")),
            Some(0.0) if now < self.machine.may_start_until => {
                (Unconfirmed, "the treadmill reads zero, but was just started and may be counting down".into())
            }
            Some(0.0) if self.machine.shown_motion || !self.read_since_told => {
                (Unconfirmed, format!("the {kind} reads zero, but has not been seen to take the stop"))
            }
            Some(0.0) => (Unconfirmed, format!("the {kind} reads zero, but its readings have never been seen to move")),
            Some(motion) if self.is_slowing(now) && self.descent.is_plain() => {
                (Slowing, format!("the {kind} is down to {}", shown(motion)))
            }
            Some(motion) if self.is_slowing(now) => {
                (Unconfirmed, format!("the {kind} has only dipped to {}", shown(motion)))
            }
            Some(motion) if had_time => (NotResponding, format!("the {kind} still reads {}", shown(motion))),
            Some(motion) => (Unconfirmed, format!("the {kind} reads {} and has only just been told", shown(motion))),
        };
        StopReport { outcome, detail }
    }

    fn plan_round(&mut self) {
        (self.round_told, self.round_reading) = (false, None);
        self.orders_of(self.round).iter().for_each(|order| self.plan(*order));
    }

    /// No order is planned twice, which bounds the plan.
    fn plan(&mut self, order: Order) {
        if !self.plan.contains(&order) {
            self.plan.push_back(order);
        }
    }

    fn orders_of(&self, round: usize) -> &'static [Order] {
        use Order::{LowestSpeed, Pause, ReleaseLoad, Stop, TakeControl};
        match (self.machine.kind, self.goal, round % 3) {
            (MachineKind::Trainer, ..) if round == 0 => &[ReleaseLoad, Stop],
            (MachineKind::Trainer, ..) => &[TakeControl, ReleaseLoad, Stop],
            (_, Goal::Stop, 0) if round == 0 => &[Stop],
            (_, Goal::Stop, 0) => &[TakeControl, Stop],
            (_, Goal::Stop, 1) | (_, Goal::Pause, 0) => &[Pause],
            (_, Goal::Pause, 1) => &[Stop],
            _ => &[LowestSpeed],
        }
    }

    fn is_seen_running_on(&self) -> bool {
        // Just under the second between readings.
        let long_enough = Duration::from_millis(800);
        let held = |(first, last): (Timed<f64>, Timed<f64>)| {
            last.at.since(first.at) >= long_enough && last.value > first.value - BELT_NOISE.0
        };
        self.round_reading.zip(self.reading).is_some_and(held)
    }

    fn is_belt(&self) -> bool {
        self.machine.kind == MachineKind::Treadmill
    }

    fn motion(&self, now: Moment) -> Option<f64> {
        self.reading?.fresh(now)
    }

    fn is_slowing(&self, now: Moment) -> bool {
        self.descent.fell_within(PATIENCE, now) && self.motion(now).is_some()
    }

    /// Some treadmills send no zero. One that fell below the slowest it can run, and then went quiet, blocks no start.
    fn has_faded_out(&self, now: Moment) -> bool {
        let is_last_gasp =
            |last: Timed<f64>| last.value < self.machine.lowest_speed.0 && now.since(last.at) >= FADED_AFTER;
        self.is_belt() && self.descent.is_plain() && self.reading.is_some_and(is_last_gasp)
    }
}
