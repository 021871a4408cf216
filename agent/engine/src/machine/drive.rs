//! Carries a workout's demand to the gate, and keeps track of what becomes of each target.

use std::collections::VecDeque;

use spotter_model::gym::{SetBy, TargetKind, TargetOutcome, TargetStatus};
use spotter_model::{Grade, Kph, Watts};

use super::MachineEvent;
use super::belt::Belt;
use super::follower::Follower;
use super::port::Verdict;
use crate::gate::{Gate, Load, Permitted, Sight};
use crate::memory::Learned;
use crate::packet::MachineData;
use crate::time::{Moment, Timed, secs};

/// An echo comes within a write or two; past this many the oldest write is forgotten.
const ECHOES_AWAITED: usize = 4;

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
    /// Our incline writes that have not been echoed.
    inclines_written: VecDeque<Timed<Grade>>,
    incline_reading: Option<Grade>,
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
            inclines_written: VecDeque::new(),
            incline_reading: None,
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
        let speed = self.speed_write(gate, belt, sight, now).map(|write| (write, TargetKind::Speed));
        let (write, kind) =
            speed.or_else(|| Some((self.incline_write(gate, sight, now)?, TargetKind::Incline))).or_else(|| {
                let load = self.demand.load.filter(|_| !self.load.has_given_up())?.value;
                Some((gate.load(load, sight)?, kind_of(load)))
            })?;
        self.follower(kind).handle_write();
        Some((write, kind))
    }

    /// The speed that we are steering the belt to.
    pub fn speed_goal(&self) -> Option<Kph> {
        self.demand.speed.and_then(Wanted::ours).filter(|_| self.speed_control)
    }

    pub fn handle_verdict(&mut self, kind: TargetKind, verdict: Verdict, gate: &mut Gate, now: Moment) {
        match verdict {
            Verdict::Accepted => self.follower(kind).handle_answer(true),
            Verdict::Unanswered => {}
            Verdict::NotPermitted | Verdict::Undelivered => gate.forget(kind, now),
            Verdict::Rejected | Verdict::Failed => {
                self.follower(kind).handle_answer(false);
                gate.forget(kind, now);
            }
        }
    }

    /// The machine announced a target of ours, which counts as its answer.
    pub fn handle_echo(&mut self, kind: TargetKind) {
        self.follower(kind).handle_answer(true);
    }

    /// A hand, unless it is the echo of our write.
    pub fn handle_incline_announced(&mut self, incline: Grade, gate: &Gate, now: Moment) -> Option<MachineEvent> {
        // The machine may round our write to a coarser step than it told us of.
        let echoes = |written: &Timed<Grade>| written.fresh(now).is_some_and(|it| (incline - it).abs() <= Grade(0.5));
        if let Some(index) = self.inclines_written.iter().position(echoes) {
            self.inclines_written.drain(..=index);
            self.handle_echo(TargetKind::Incline);
            return None;
        }
        let in_force = self.demand.incline.map(|wanted| gate.nearest_incline(wanted.value));
        if in_force.is_some_and(|in_force| (incline - in_force).abs() < Grade(0.05)) {
            return None;
        }
        self.incline_reached = None;
        let lowered = in_force.or(self.incline_reading).is_some_and(|before| incline < before);
        Some(MachineEvent::InclineByHand { incline, lowered })
    }

    /// Tells when the readings show that a hand has moved the incline.
    pub fn handle_data(&mut self, data: &MachineData, gate: &Gate, now: Moment) -> Option<MachineEvent> {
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
        let still = self.incline_reading.replace(incline) == Some(incline);
        if still && self.incline.outcome() == TargetOutcome::Observed {
            self.incline_reached = self.demand.incline.map(|wanted| gate.nearest_incline(wanted.value));
        }
        let left = self.incline_reached.filter(|reached| (incline - *reached).abs().0 > tolerance)?;
        self.incline_reached = Some(incline);
        Some(MachineEvent::InclineByHand { incline, lowered: incline < left })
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
        let speed_is_ours = self.speed_goal().is_some();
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

    fn speed_write(&mut self, gate: &mut Gate, belt: &mut Belt, sight: Sight, now: Moment) -> Option<Permitted> {
        let (lowest, top) = (gate.envelope().lowest_speed(), gate.envelope().top_speed());
        // A belt starts from its lowest speed even when the speed is the athlete's to choose.
        let wanted = self.speed_goal().or((self.speed_control && gate.is_starting()).then_some(lowest))?;
        // A write could undo an unannounced stop. Only a belt that is gaining may still be slowed.
        let disturbed = belt.is_drifting() && (belt.is_drifting_down() || sight.belt <= Some(wanted));
        if disturbed || self.speed.has_given_up() {
            return None;
        }
        let (write, speed) = gate.speed(wanted, sight, now)?;
        // Until its unit is known a belt is held to each rung, so that miles show at walking pace.
        let allowed = self.speed_goal().map_or(top, |goal| if gate.is_unit_checked() { goal } else { speed });
        belt.handle_write(speed, allowed, top, now);
        Some(write)
    }

    fn incline_write(&mut self, gate: &mut Gate, sight: Sight, now: Moment) -> Option<Permitted> {
        let incline = self.demand.incline.and_then(Wanted::ours).filter(|_| !self.incline.has_given_up())?;
        let write = gate.incline(incline, sight)?;
        if self.inclines_written.len() == ECHOES_AWAITED {
            self.inclines_written.pop_front();
        }
        self.inclines_written.push_back(Timed::new(gate.nearest_incline(incline), now));
        self.incline_reached = None;
        Some(write)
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
