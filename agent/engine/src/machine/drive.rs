//! Carries a workout's demand to the gate, and keeps track of what becomes of each target.

use spotter_model::gym::{SetBy, TargetKind, TargetOutcome, TargetStatus};
use spotter_model::{Grade, Kph, Watts};

use super::belt::Belt;
use super::follower::Follower;
use super::port::Verdict;
use crate::gate::{Gate, Load, Permitted, Sight};
use crate::memory::Learned;
use crate::packet::MachineData;
use crate::time::{Moment, Timed, secs};

/// What the workout wants of the machine now. A value set by the console is shown but never written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Demand {
    pub speed: Option<Wanted<Kph>>,
    pub incline: Option<Wanted<Grade>>,
    pub load: Option<Wanted<Load>>,
    /// The power as the athlete knows it, before it is matched to the pedals.
    pub nominal_power: Option<Watts>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wanted<T> {
    pub value: T,
    pub set_by: SetBy,
}

impl<T> Wanted<T> {
    pub fn new(value: T, set_by: SetBy) -> Self {
        Self { value, set_by }
    }

    fn ours(self) -> Option<T> {
        (self.set_by != SetBy::Console).then_some(self.value)
    }
}

#[derive(Debug)]
pub struct Drive {
    demand: Demand,
    speed_control: bool,
    speed: Follower,
    incline: Follower,
    load: Follower,
    /// Our latest incline write, to know its echo.
    incline_written: Option<Timed<Grade>>,
    /// Where the incline came to rest on a target; leaving it takes a hand.
    incline_reached: Option<Grade>,
}

impl Drive {
    pub fn new(speed_control: bool) -> Self {
        Self {
            demand: Demand::default(),
            speed_control,
            speed: Follower::new(secs(5)),
            incline: Follower::new(secs(10)),
            load: Follower::new(secs(15)),
            incline_written: None,
            incline_reached: None,
        }
    }

    pub fn set_demand(&mut self, demand: Demand, gate: &Gate) {
        self.demand = demand;
        self.speed.aim_at(demand.speed.map(|speed| speed.value.0));
        self.incline.aim_at(demand.incline.map(|incline| gate.nearest_incline(incline.value).0));
        self.load.aim_at(demand.load.map(|load| match load.value {
            Load::Power(power) => gate.nearest_power(power).0,
            Load::Slope(slope) => slope.0,
        }));
    }

    pub fn poll_write(
        &mut self,
        gate: &mut Gate,
        belt: &mut Belt,
        sight: Sight,
        now: Moment,
    ) -> Option<(Permitted, TargetKind)> {
        let speed =
            self.demand.speed.and_then(Wanted::ours).filter(|_| self.speed_control && !self.speed.has_given_up());
        // A write could undo an unannounced stop. Only a belt that is gaining may still be slowed.
        let undisturbed = |wanted: &Kph| !belt.is_drifting() || (!sight.falling && sight.belt > Some(*wanted));
        if let Some(goal) = speed.filter(undisturbed)
            && let Some((write, speed)) = gate.speed(goal, sight, now)
        {
            belt.handle_write(speed, goal, gate.envelope().top_speed(), now);
            return Some((write, TargetKind::Speed));
        }
        if let Some(incline) = self.demand.incline.and_then(Wanted::ours).filter(|_| !self.incline.has_given_up())
            && let Some(write) = gate.incline(incline, sight)
        {
            self.incline_written = Some(Timed::new(gate.nearest_incline(incline), now));
            self.incline_reached = None;
            return Some((write, TargetKind::Incline));
        }
        let load = self.demand.load.filter(|_| !self.load.has_given_up())?.value;
        Some((gate.load(load, sight)?, kind_of(load)))
    }

    pub fn handle_verdict(&mut self, kind: TargetKind, verdict: Verdict, gate: &mut Gate, now: Moment) {
        match verdict {
            Verdict::Accepted => self.follower(kind).handle_answer(true),
            Verdict::Unanswered => {}
            Verdict::NotPermitted => gate.forget(kind, now),
            Verdict::Rejected | Verdict::Failed | Verdict::Undelivered => {
                self.follower(kind).handle_answer(false);
                gate.forget(kind, now);
            }
        }
    }

    /// The machine announced a target of ours, which counts as its answer.
    pub fn handle_echo(&mut self, kind: TargetKind) {
        self.follower(kind).handle_answer(true);
    }

    /// The new incline, and whether it is lower, when the announcement is not the echo of our write.
    pub fn handle_incline_announced(&mut self, incline: Grade, gate: &Gate, now: Moment) -> Option<(Grade, bool)> {
        let in_force = self.demand.incline.map(|wanted| gate.nearest_incline(wanted.value));
        let just_written = self.incline_written.and_then(|written| written.fresh(now));
        // The machine may round our write to a coarser step than it told us of.
        let echo = just_written.is_some_and(|written| (incline - written).abs() <= Grade(0.5));
        if echo || in_force.is_some_and(|in_force| (incline - in_force).abs() < Grade(0.05)) {
            return None;
        }
        self.incline_reached = None;
        Some((incline, in_force.is_some_and(|in_force| incline < in_force)))
    }

    /// The new incline, and whether it is lower, when the readings show that a hand has moved it.
    pub fn handle_data(&mut self, data: &MachineData, gate: &Gate, now: Moment) -> Option<(Grade, bool)> {
        let envelope = gate.envelope();
        if let Some(speed) = data.speed {
            self.speed.handle_reading(Some(speed.0), envelope.speed_step().0.max(0.15), now);
        }
        if let (Some(power), Some(Wanted { value: Load::Power(goal), .. })) = (data.power, self.demand.load) {
            self.load.handle_reading(Some(power.0).filter(|power| *power > 0.0), (goal.0 * 0.06).max(10.0), now);
        }
        let incline = data.incline?;
        let tolerance = envelope.incline_step().0.max(0.5) * 0.6;
        self.incline.handle_reading(Some(incline.0), tolerance, now);
        if self.incline.outcome() == TargetOutcome::Observed {
            self.incline_reached = self.demand.incline.map(|wanted| gate.nearest_incline(wanted.value));
        }
        let left = self.incline_reached.filter(|reached| (incline - *reached).abs().0 > tolerance)?;
        self.incline_reached = Some(incline);
        Some((incline, incline < left))
    }

    pub fn targets(&self, gate: &Gate) -> Vec<TargetStatus> {
        let status = |kind, value, set_by, follower: &Follower| {
            let written = gate.takes(kind) && (kind != TargetKind::Speed || self.speed_control);
            let outcome = match follower.outcome() {
                TargetOutcome::Observed => TargetOutcome::Observed,
                _ if set_by == SetBy::Console => TargetOutcome::Acknowledged,
                _ if !written => TargetOutcome::Ignored,
                outcome => outcome,
            };
            TargetStatus { kind, value, set_by, outcome }
        };
        let Demand { speed, incline, load, nominal_power } = self.demand;
        let load = load.map(|load| {
            let value = match load.value {
                Load::Power(power) => nominal_power.unwrap_or(power).rounded().0,
                Load::Slope(slope) => slope.rounded().0,
            };
            status(kind_of(load.value), value, load.set_by, &self.load)
        });
        let speed = speed.map(|speed| status(TargetKind::Speed, speed.value.rounded().0, speed.set_by, &self.speed));
        let incline =
            incline.map(|grade| status(TargetKind::Incline, grade.value.rounded().0, grade.set_by, &self.incline));
        [speed, incline, load].into_iter().flatten().collect()
    }

    pub fn teach(&self, learned: &mut Learned) {
        let speed_is_ours = self.speed_control && self.demand.speed.and_then(Wanted::ours).is_some();
        let incline_is_ours = self.demand.incline.and_then(Wanted::ours).is_some();
        let load_is_power = self.demand.load.is_some_and(|load| kind_of(load.value) == TargetKind::Power);
        for (counts, follower, obeys) in [
            (speed_is_ours, &self.speed, &mut learned.obeys_speed),
            (incline_is_ours, &self.incline, &mut learned.obeys_incline),
            (load_is_power, &self.load, &mut learned.obeys_power),
        ] {
            *obeys = follower.evidence().filter(|_| counts).or(*obeys);
        }
    }

    fn follower(&mut self, kind: TargetKind) -> &mut Follower {
        match kind {
            TargetKind::Speed => &mut self.speed,
            TargetKind::Incline => &mut self.incline,
            TargetKind::Power | TargetKind::Slope => &mut self.load,
        }
    }
}

fn kind_of(load: Load) -> TargetKind {
    match load {
        Load::Power(_) => TargetKind::Power,
        Load::Slope(_) => TargetKind::Slope,
    }
}
