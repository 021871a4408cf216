//! Decides what to ask of the machine: the step's target, unless a person, a heart or a stall says otherwise.

mod course;

use spotter_model::gym::{SetBy, TargetKind, Warning};
use spotter_model::workout::Band;
use spotter_model::{Bpm, Grade, Kph, MachineKind, Rpm, Watts};

use super::allowance::Allowance;
use super::erg::{PowerMatch, StallGuard};
use super::heart::{Ceiling, Gain, Pulse, Steering};
use super::sequencer::{Aim, Moved, Sequencer};
use crate::gate::Load;
use crate::machine::{Demand, Machine, Wanted};
use crate::refusal::Refused;
use crate::sensors::Sensors;
use crate::settings::Limits;
use crate::time::Moment;

const SCALES: std::ops::RangeInclusive<f64> = 30.0..=150.0;

#[derive(Debug)]
pub struct Pilot {
    pub sequencer: Sequencer,
    speed: Held<Kph>,
    incline: Held<Grade>,
    power: Option<Watts>,
    speed_allowance: Allowance<Kph>,
    incline_allowance: Allowance<Grade>,
    pulse: Pulse,
    steering: Option<Steering>,
    ceiling: Ceiling,
    power_match: Option<PowerMatch>,
    stall: StallGuard,
}

/// A value that replaces the step's own until the step ends.
#[derive(Clone, Copy, Debug, Default)]
struct Held<T> {
    value: Option<Wanted<T>>,
    lowered_by_hand: bool,
    /// It outlasted its step, because a remote skip must not undo a hand. A lower step target replaces it.
    carried: bool,
}

impl<T: Copy + PartialOrd + Default> Held<T> {
    fn over(self, planned: Option<Wanted<T>>) -> Option<Wanted<T>> {
        match (self.value, planned) {
            (Some(held), Some(planned)) if self.carried && planned.value < held.value => Some(planned),
            (held, planned) => held.or(planned),
        }
    }

    fn set(&mut self, value: T, set_by: SetBy) {
        (self.value, self.carried) = (Some(Wanted::new(value, set_by)), false);
    }

    fn leave_step(&mut self, remotely: bool) {
        *self = if remotely && self.lowered_by_hand { Self { carried: true, ..*self } } else { Self::default() };
    }
}

impl Pilot {
    pub fn new(sequencer: Sequencer, limits: &Limits, ceiling: Option<Bpm>, power_match: bool) -> Self {
        Self {
            sequencer,
            speed: Held::default(),
            incline: Held::default(),
            power: None,
            speed_allowance: Allowance::new("speed_kmh", limits.remote_speed_rise, limits.remote_window),
            incline_allowance: Allowance::new("incline_pct", limits.remote_incline_rise, limits.remote_window),
            pulse: Pulse::default(),
            steering: None,
            ceiling: Ceiling::new(ceiling),
            power_match: power_match.then(PowerMatch::default),
            stall: StallGuard::default(),
        }
    }

    /// One second of running.
    pub fn tick(&mut self, sensors: &Sensors, now: Moment) {
        self.pulse.tick(sensors.strap_rate(now), now);
        self.watch_ceiling(sensors, now);
        self.ceiling.keep_under(self.own_effort(), None);
        let step = self.sequencer.step();
        if let Some(((bounds, gain), goal)) = steering_of(self.sequencer.aim()).zip(step.heart_rate) {
            self.steering.get_or_insert(Steering::new(None, bounds, now)).tick(&self.pulse, goal, bounds, gain, now);
        }
        let erg = self.planned_power();
        let cadence = sensors.cycling_cadence(now).filter(|_| erg.is_some());
        self.stall.tick(cadence, step.cadence.map(|band| Rpm(band.low)), now);
        if let Some(power_match) = &mut self.power_match {
            let pedals = sensors.pedal_power(now).filter(|_| erg.is_some() && !self.stall.is_released());
            power_match.tick(erg.map_or(Watts::ZERO, |erg| erg.value), pedals, sensors.trainer_power(now), now);
        }
    }

    /// Once a second. True when it has just eased off.
    pub fn watch_ceiling(&mut self, sensors: &Sensors, now: Moment) -> bool {
        let due = self.ceiling.tick(sensors.heart_rate(now), now);
        if due {
            let ours = self.own_effort().or(self.step_speed().map(|speed| speed.value.0));
            self.ceiling.ease(ours.unwrap_or(0.0), self.speed_by_hand());
        }
        due
    }

    /// Moves the sequencer with `step`, and lets go of what belonged to the step that is left.
    pub fn move_on(
        &mut self,
        remotely: bool,
        now: Moment,
        step: impl FnOnce(&mut Sequencer) -> Result<Moved, Refused>,
    ) -> Result<Moved, Refused> {
        let (effort, by_hand) = (self.own_effort(), self.speed_by_hand());
        let remotely = remotely || self.sequencer.was_cut_short();
        let moved = step(&mut self.sequencer)?;
        if moved == Moved::ToAnotherStep {
            self.speed.leave_step(remotely);
            self.incline.leave_step(remotely);
            self.power = None;
            self.ceiling.keep_under(effort, by_hand);
            self.ceiling.release_if_recovered();
            self.steering = steering_of(self.sequencer.aim()).map(|(bounds, _)| Steering::new(effort, bounds, now));
        }
        Ok(moved)
    }

    pub fn handle_resume(&mut self, machine: &Machine) {
        self.pulse = Pulse::default();
        // A rider starts again from standstill, so the load comes back gradually.
        if machine.kind == MachineKind::Trainer {
            self.stall.release();
        }
        // A speed chosen by hand is never written. After a slow-down, speeding up again is left to the athlete.
        if self.speed.value.is_some_and(|held| held.set_by == SetBy::Console) {
            let lowest = Wanted::new(machine.envelope().lowest_speed(), SetBy::Console);
            self.speed.value = self.speed.lowered_by_hand.then_some(lowest);
        }
    }

    pub fn handle_speed_by_hand(&mut self, speed: Kph, lowered: bool) {
        // An unannounced press is known only seconds later, and must not undo a still lower target set meanwhile.
        match self.planned_speed().filter(|ours| lowered && ours.set_by != SetBy::Console && ours.value < speed) {
            Some(ours) => self.speed.set(ours.value, ours.set_by),
            None => self.speed.set(speed, SetBy::Console),
        }
        self.speed.lowered_by_hand |= lowered;
        if !lowered {
            self.ceiling.release_if_recovered();
        }
    }

    pub fn handle_incline_by_hand(&mut self, incline: Grade, lowered: bool) {
        self.incline.set(incline, SetBy::Console);
        self.incline.lowered_by_hand |= lowered;
    }

    pub fn set_speed(&mut self, speed: Kph, machine: &Machine, now: Moment) -> Result<(), Refused> {
        machine.envelope().check_speed(speed)?;
        let reported = machine.sight(now).belt.unwrap_or_default();
        let in_force = self.demand(machine).speed.map_or(reported, |wanted| wanted.value);
        let rise = speed - if machine.is_being_slowed() { in_force.min(reported) } else { in_force };
        if rise > Kph::ZERO {
            self.may_rise(self.speed.lowered_by_hand || machine.is_being_slowed(), machine, now)?;
            self.speed_allowance.spend(rise, now)?;
        }
        self.speed.set(speed, SetBy::Override);
        Ok(())
    }

    pub fn set_incline(
        &mut self,
        incline: Grade,
        reported: Option<Grade>,
        machine: &Machine,
        now: Moment,
    ) -> Result<(), Refused> {
        machine.envelope().check_incline(incline)?;
        let rise = incline - self.demand(machine).incline.map(|wanted| wanted.value).or(reported).unwrap_or_default();
        if rise > Grade::ZERO {
            self.may_rise(self.incline.lowered_by_hand, machine, now)?;
            self.incline_allowance.spend(rise, now)?;
        }
        self.incline.set(incline, SetBy::Override);
        Ok(())
    }

    pub fn set_power(&mut self, power: Watts, machine: &Machine, now: Moment) -> Result<(), Refused> {
        machine.envelope().check_power(power)?;
        if self.planned_power().is_none_or(|planned| power > self.ceiling.apply(planned.value)) {
            self.may_rise(false, machine, now)?;
        }
        self.power = Some(power);
        Ok(())
    }

    pub fn set_scale(&mut self, percent: f64, machine: &Machine, now: Moment) -> Result<(), Refused> {
        if !SCALES.contains(&percent) {
            return Err(Refused::Invalid(format!("percent: must be from {} to {}", SCALES.start(), SCALES.end())));
        }
        let scale = percent / 100.0;
        if scale > self.sequencer.scale() {
            self.sequencer.check(machine.envelope(), scale.max(1.0))?;
            self.may_rise(self.speed.lowered_by_hand || machine.is_being_slowed(), machine, now)?;
            self.speed_allowance.spend(self.sequencer.speed_added_by(scale), now)?;
        }
        self.sequencer.set_scale(scale);
        Ok(())
    }

    pub fn demand(&self, machine: &Machine) -> Demand {
        let envelope = machine.envelope();
        if machine.kind == MachineKind::Treadmill {
            let mut speed = self.planned_speed();
            let mut incline =
                self.incline.over(self.sequencer.step().incline.map(|grade| Wanted::new(grade, SetBy::Workout)));
            if self.ceiling.is_easing() {
                let eased = self.ceiling.apply(envelope.top_speed()).max(envelope.lowest_speed());
                if speed.is_none_or(|speed| eased < speed.value) {
                    speed = Some(Wanted::new(eased, SetBy::Safety));
                }
                if incline.is_none_or(|incline| incline.value > Grade::ZERO) {
                    incline = Some(Wanted::new(Grade::ZERO, SetBy::Safety));
                }
            }
            // Scaling down may take a step below the belt's range, and easing is never refused.
            let floor = |speed: Wanted<Kph>| match envelope.check_speed(speed.value) {
                Err(Refused::TooSlow { limit, .. }) => Wanted::new(limit, speed.set_by),
                _ => speed,
            };
            return Demand { speed: speed.map(floor), incline, ..Demand::default() };
        }
        let Some(power) = self.planned_power() else {
            return Demand { load: Some(self.road(machine)), ..Demand::default() };
        };
        let eased = self.stall.apply(self.ceiling.apply(power.value));
        let matched = self.power_match.as_ref().map_or(eased, |power_match| power_match.apply(eased));
        let set_by = if eased < power.value { SetBy::Safety } else { power.set_by };
        let load = Load::Power(matched.min(envelope.top_power()).rounded());
        Demand { load: Some(Wanted::new(load, set_by)), nominal_power: Some(eased), ..Demand::default() }
    }

    pub fn has_ceiling(&self) -> bool {
        self.ceiling.limit().is_some()
    }

    pub fn easing(&self) -> Option<String> {
        let limit = self.ceiling.limit().filter(|_| self.ceiling.is_easing())?;
        Some(format!("Easing off: heart rate was over the ceiling of {limit} for 10 s."))
    }

    pub fn warnings(&self, now: Moment) -> impl Iterator<Item = Warning> {
        let ceiling = self.easing().map(|why| Warning::new("heart_rate_ceiling", why));
        let strap = (self.steering.is_some() && self.pulse.is_lost(now)).then(|| {
            Warning::new("heart_rate_doubtful", "Easing off: the strap has given no believable heart rate for 15 s.")
        });
        let stall = (self.stall.is_released() && self.planned_power().is_some()).then(|| {
            Warning::new("erg_released", "The load is eased after a low cadence, and returns as you pedal faster.")
        });
        [ceiling, strap, stall].into_iter().flatten()
    }

    fn may_rise(&self, lowered_by_hand: bool, machine: &Machine, now: Moment) -> Result<(), Refused> {
        if lowered_by_hand {
            Err(Refused::LoweredByHand)
        } else if self.ceiling.is_easing() {
            Err(Refused::OverCeiling)
        } else if !machine.sight(now).fresh {
            Err(Refused::StaleReadings)
        } else {
            Ok(())
        }
    }

    /// A free ride is a flat road, which is how a trainer leaves ERG; one without slopes gets its least load.
    fn road(&self, machine: &Machine) -> Wanted<Load> {
        match self.sequencer.aim() {
            Aim::Slope(slope) if self.ceiling.is_easing() => {
                Wanted::new(Load::Slope(slope.min(Grade::ZERO)), SetBy::Safety)
            }
            Aim::Slope(slope) if machine.takes(TargetKind::Slope) => Wanted::new(Load::Slope(slope), SetBy::Workout),
            _ if machine.takes(TargetKind::Slope) => Wanted::new(Load::Slope(Grade::ZERO), SetBy::Workout),
            _ => Wanted::new(Load::Power(Watts::ZERO), SetBy::Workout),
        }
    }

    /// The speed or power that we ask for, before any easing.
    fn own_effort(&self) -> Option<f64> {
        let speed = self.planned_speed().filter(|speed| speed.set_by != SetBy::Console);
        speed.map(|speed| speed.value.0).or(self.planned_power().map(|power| power.value.0))
    }

    fn speed_by_hand(&self) -> Option<f64> {
        self.planned_speed().filter(|speed| speed.set_by == SetBy::Console).map(|speed| speed.value.0)
    }

    fn planned_speed(&self) -> Option<Wanted<Kph>> {
        self.speed.over(self.step_speed())
    }

    fn step_speed(&self) -> Option<Wanted<Kph>> {
        match self.sequencer.aim() {
            Aim::Speed(speed) => Some(Wanted::new(speed, SetBy::Workout)),
            Aim::SteerSpeed(bounds) => Some(self.steered(bounds.low)),
            _ => None,
        }
    }

    fn planned_power(&self) -> Option<Wanted<Watts>> {
        match (self.power, self.sequencer.aim()) {
            (Some(power), _) => Some(Wanted::new(power, SetBy::Override)),
            (None, Aim::Power(power)) => Some(Wanted::new(power, SetBy::Workout)),
            (None, Aim::SteerPower(bounds)) => Some(self.steered(bounds.low)),
            _ => None,
        }
    }

    fn steered<T: From<f64>>(&self, lowest: T) -> Wanted<T> {
        Wanted::new(self.steering.as_ref().map_or(lowest, |steering| steering.effort().into()), SetBy::HeartRate)
    }
}

fn steering_of(aim: Aim) -> Option<(Band<f64>, Gain)> {
    match aim {
        Aim::SteerSpeed(Band { low, high }) => Some((Band { low: low.0, high: high.0 }, Gain::SPEED)),
        Aim::SteerPower(Band { low, high }) => Some((Band { low: low.0, high: high.0 }, Gain::POWER)),
        _ => None,
    }
}
