//! Explains a belt's speed: is it following us, a hand on the console, or running away?
//!
//! Many consoles announce nothing, so a press is also inferred from a change that none of our writes explains.

use std::collections::VecDeque;
use std::time::Duration;

use spotter_model::Kph;

use super::MachineEvent;
use super::presses::SMALLEST_PRESS;
use crate::time::{Moment, STALE, Timed, secs};

/// Foot strikes move a measured speed by up to this much.
const NOISE: Kph = Kph(0.3);
const LEVEL_AFTER: Duration = secs(2);
/// A belt that has not reached a write by now, and is level, is not going to.
const GIVE_UP_AFTER: Duration = secs(6);
/// How long a write can still be acting on the belt or echoing back.
const WRITE_MEMORY: Duration = secs(5);
/// A belt reaches any speed that was set on its console within this.
const HAND_MEMORY: Duration = secs(20);
/// Writes come about once a second; past this many the oldest is forgotten.
const WRITES_KEPT: usize = 16;
/// How far a belt must rise from where it was before that can count as running away.
const RUNAWAY_RISE: Kph = Kph(1.0);
/// The fastest that a belt is believed to be in its first reading after an announced start.
const FIRST_READING: Kph = Kph(4.0);

#[derive(Debug, Default)]
pub struct Belt {
    reading: Option<Timed<Kph>>,
    /// The speed that readings have stayed near, and since when.
    level: Option<Timed<Kph>>,
    level_fell: bool,
    mode: Mode,
    writes: VecDeque<Write>,
    announced: Option<Kph>,
    /// The last speed that the console announced and we had not written.
    by_hand: Option<Timed<Kph>>,
    start_announced: bool,
    has_echoed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Mode {
    /// Just connected, or starting up.
    #[default]
    Unknown,
    /// On its way to our write. Rising past `alarm` is a runaway.
    Following {
        goal: Kph,
        from: Kph,
        alarm: Kph,
    },
    /// On its way to a speed that the console announced.
    Announced(Kph),
    Holding(Kph),
    /// Changing for no known reason: an unannounced press, perhaps of stop.
    Drifting {
        from: Kph,
    },
}

#[derive(Clone, Copy, Debug)]
struct Write {
    speed: Kph,
    at: Moment,
    echoed: bool,
    lowers: bool,
}

impl Belt {
    pub fn handle_speed(&mut self, speed: Kph, lowest: Kph, now: Moment) -> Option<MachineEvent> {
        let before = self.reading.replace(Timed::new(speed, now)).map(|reading| reading.value);
        let level = *self.level.get_or_insert(Timed::new(speed, now));
        if (speed - level.value).abs() >= NOISE || (speed == Kph::ZERO) != (level.value == Kph::ZERO) {
            self.level = Some(Timed::new(speed, now));
            self.level_fell = speed < level.value;
        }
        let was_moving = before.is_some_and(|before| before > Kph::ZERO);
        if speed == Kph::ZERO {
            (self.mode, self.announced) = (Mode::Unknown, None);
            self.writes.clear();
            return was_moving.then_some(MachineEvent::BeltCameToRest);
        }
        if was_moving {
            return self.explain(speed, level.value, now);
        }
        // A console that wakes up sends zeros first, then the speed of a walk that was already going on.
        let announced = std::mem::take(&mut self.start_announced);
        let long_rest = before.is_some() && now.since(level.at) >= STALE;
        let creeping = before.is_some() && speed <= lowest + NOISE;
        (long_rest || creeping || (announced && speed <= FIRST_READING)).then_some(MachineEvent::BeltStarted)
    }

    /// Some treadmills send no data at rest, so this is the only sign that the next reading is a start.
    pub fn handle_start_announced(&mut self, now: Moment) {
        self.reading.take_if(|reading| reading.fresh(now).is_none());
        self.start_announced = !self.was_moving();
        // A belt restarted while it was running down goes on changing, and that is no hand.
        if self.is_drifting() {
            self.mode = Mode::Unknown;
        }
    }

    /// Whether an announced target is the echo of a write. Each has one, perhaps rounded or in the console's other unit.
    pub fn take_echo(&mut self, target: Kph, now: Moment) -> bool {
        let near = |written: Kph, margin: f64| (target - written).abs() <= Kph(margin);
        // On a console that has let writes pass without one, a value near our own is a small press.
        let echoes = self.has_echoed || self.writes.front().is_none_or(|first| now.since(first.at) < LEVEL_AFTER);
        let echo = self.writes.iter_mut().filter(|write| !write.echoed).find(|write| {
            let age = now.since(write.at);
            let converted = [1.0, Kph::PER_MPH, 1.0 / Kph::PER_MPH].iter().any(|unit| near(write.speed * *unit, 0.17));
            (age < WRITE_MEMORY && near(write.speed, 0.03)) || (age < LEVEL_AFTER && converted && echoes)
        });
        let Some(write) = echo else { return false };
        (write.echoed, self.has_echoed, self.announced) = (true, true, Some(target));
        true
    }

    /// The machine says its target is now `target`, and that is no echo.
    pub fn handle_target_announced(&mut self, target: Kph, now: Moment) -> Option<MachineEvent> {
        if self.announced.replace(target) == Some(target) {
            return None;
        }
        self.by_hand = Some(Timed::new(target, now));
        let speed = self.speed(now).filter(|speed| *speed > Kph::ZERO && target > Kph::ZERO)?;
        let before = match self.mode {
            Mode::Announced(earlier) => earlier,
            Mode::Following { .. } => self.writes.back().map_or(speed, |write| write.speed),
            Mode::Unknown | Mode::Holding(_) | Mode::Drifting { .. } => speed,
        };
        if (target - before).abs() < Kph(0.05) {
            return None;
        }
        self.mode = Mode::Announced(target);
        self.writes.clear();
        Some(MachineEvent::SpeedByHand { speed: target, lowered: target < before, announced: true })
    }

    /// We wrote `speed`. The belt may run up to `goal`, and never past `limit`.
    pub fn handle_write(&mut self, speed: Kph, goal: Kph, limit: Kph, now: Moment) {
        if self.writes.len() == WRITES_KEPT {
            self.writes.pop_front();
        }
        let current = self.last_speed().unwrap_or_default();
        let lowers = speed < current - NOISE || self.writes.back().is_some_and(|before| speed < before.speed);
        self.writes.push_back(Write { speed, at: now, echoed: false, lowers });
        let from = match self.mode {
            Mode::Following { from, .. } => from.min(current),
            // A belt that the console is speeding up goes on for a moment before it heeds us.
            _ if self.is_changing(now) && !self.level_fell => current + Kph(3.0),
            _ => current,
        };
        let highest = self.acting_writes(now).map(|write| write.speed).fold(goal, Kph::max);
        let alarm = (highest * 1.15).min(limit) + Kph(0.5);
        self.mode = Mode::Following { goal, from, alarm: alarm.max(from + RUNAWAY_RISE) };
    }

    pub fn speed(&self, now: Moment) -> Option<Kph> {
        self.reading?.fresh(now)
    }

    pub fn last_speed(&self) -> Option<Kph> {
        Some(self.reading?.value)
    }

    pub fn was_moving(&self) -> bool {
        self.last_speed().is_some_and(|speed| speed > Kph::ZERO)
    }

    pub fn is_falling(&self, now: Moment) -> bool {
        self.level_fell && self.is_changing(now)
    }

    /// Someone may have a hand on the console.
    pub fn is_drifting(&self) -> bool {
        matches!(self.mode, Mode::Drifting { .. })
    }

    pub fn is_drifting_down(&self) -> bool {
        self.is_drifting() && self.level_fell
    }

    fn is_changing(&self, now: Moment) -> bool {
        self.level.is_some_and(|level| now.since(level.at) < LEVEL_AFTER)
    }

    fn explain(&mut self, speed: Kph, level_before: Kph, now: Moment) -> Option<MachineEvent> {
        let level = !self.is_changing(now);
        let (mode, event) = match self.mode {
            Mode::Following { goal, from, alarm } => return self.follow(speed, level_before, (goal, from, alarm), now),
            Mode::Announced(target) if self.is_falling(now) && speed < target - NOISE => {
                (Mode::Drifting { from: target }, None)
            }
            Mode::Announced(target) if level && (speed - target).abs() < NOISE => (Mode::Holding(speed), None),
            Mode::Unknown if level => (Mode::Holding(speed), None),
            Mode::Holding(from) if (speed - from).abs() >= NOISE => (Mode::Drifting { from }, None),
            Mode::Drifting { from } if level => {
                let by_hand = MachineEvent::SpeedByHand { speed, lowered: speed < from, announced: false };
                (Mode::Holding(speed), ((speed - from).abs() >= SMALLEST_PRESS).then_some(by_hand))
            }
            unchanged => (unchanged, None),
        };
        self.mode = mode;
        event
    }

    fn follow(&mut self, speed: Kph, level_before: Kph, course: (Kph, Kph, Kph), now: Moment) -> Option<MachineEvent> {
        let (goal, from, alarm) = course;
        let last = *self.writes.back()?;
        // The rungs of a climb explain no fall.
        let lowerings = self.acting_writes(now).filter(|write| write.lowers);
        let lowest = lowerings.map(|write| write.speed).fold(last.speed, Kph::min);
        // A belt that ignores us goes on to the speed that was set on its console.
        let by_hand = self.by_hand.filter(|hand| now.since(hand.at) < HAND_MEMORY);
        let alarm = by_hand.map_or(alarm, |hand| alarm.max(hand.value + NOISE));
        let level_for = self.level.map_or(Duration::ZERO, |level| now.since(level.at.max(last.at)));
        let settled_elsewhere = level_for >= GIVE_UP_AFTER;
        // Asked to slow down, a belt that reads miles ends up at 1.61 times the target without ever rising.
        let in_miles = settled_elsewhere && from - speed >= NOISE && (1.57..=1.65).contains(&(speed / last.speed));
        if in_miles || (speed > alarm && speed > level_before) {
            self.mode = Mode::Unknown;
            return Some(MachineEvent::Runaway { speed, target: goal });
        }
        if self.is_falling(now) && speed < lowest - NOISE {
            self.mode = Mode::Drifting { from: level_before.max(last.speed) };
        } else if settled_elsewhere || (level_for >= LEVEL_AFTER && (speed - last.speed).abs() < NOISE) {
            self.mode = Mode::Holding(speed);
        }
        None
    }

    /// The recent writes, and the one that was in force before them.
    fn acting_writes(&self, now: Moment) -> impl Iterator<Item = &Write> {
        let recent = self.writes.iter().filter(|write| now.since(write.at) < WRITE_MEMORY).count();
        self.writes.iter().rev().take(recent + 1)
    }
}
