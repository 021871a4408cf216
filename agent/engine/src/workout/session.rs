//! One workout from arming to its end: `connecting`, `ready`, `running` and `paused`.

mod commands;

use std::time::Duration;

use spotter_model::gym::{Ending, PauseCause, SetBy, State, TargetKind, TargetOutcome, Warning};
use spotter_model::recording::Sample;
use spotter_model::{Grade, Kph, MachineKind, Meters};

use super::sequencer::{CUE_SECONDS, Moved};
use super::{Pilot, Recorder};
use crate::gate::GoPressed;
use crate::machine::{COUNTDOWN, Goal, Machine, MachineEvent};
use crate::refusal::Refused;
use crate::sensors::Sensors;
use crate::settings::DeviceId;
use crate::time::{Moment, Streak, Timed, secs};

const CONNECT_FOR: Duration = secs(60);
const WAIT_FOR_ATHLETE: Duration = secs(120);
const LONGEST_PAUSE: Duration = secs(15 * 60);
const LONGEST_BLIND: Duration = secs(15);
const RUNS_DOWN_WITHIN: Duration = secs(5);
const COASTING: Duration = secs(3);
/// A console announces its starting speed, and people press more than once; neither is a choice of speed.
const GRACE: Duration = secs(2);

#[derive(Debug)]
pub struct Session {
    pub machine: DeviceId,
    pub strap: Option<DeviceId>,
    pub sensors: Sensors,
    pub recorder: Recorder,
    pub pilot: Pilot,
    phase: Timed<Phase>,
    auto_pause: bool,
    coasting: Streak,
    covered: Meters,
    said: Option<Timed<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Connecting,
    Ready,
    Running,
    Paused(PauseCause),
}

/// Why a workout is over.
#[derive(Clone, Debug)]
pub struct End {
    pub ending: Ending,
    pub reason: Option<String>,
    /// It never got as far as waiting for the athlete.
    pub refusal: Option<Refused>,
}

impl End {
    pub fn new(ending: Ending) -> Self {
        Self { ending, reason: None, refusal: None }
    }

    pub fn because(ending: Ending, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(ending) }
    }

    fn refused(refusal: Refused) -> Self {
        Self { ending: Ending::Fault, reason: Some(refusal.to_string()), refusal: Some(refusal) }
    }
}

impl Session {
    pub fn new(
        machine: &mut Machine,
        strap: Option<DeviceId>,
        (sensors, recorder, pilot): (Sensors, Recorder, Pilot),
        auto_pause: bool,
        now: Moment,
    ) -> Self {
        machine.engage();
        Self {
            machine: machine.id,
            strap,
            sensors,
            recorder,
            pilot,
            phase: Timed::new(Phase::Connecting, now),
            auto_pause,
            coasting: Streak::default(),
            covered: Meters::ZERO,
            said: None,
        }
    }

    pub fn handle_event(&mut self, event: MachineEvent, machine: &mut Machine, now: Moment) -> Option<End> {
        use MachineEvent as Event;
        use PauseCause::{Console, MachineLost};
        // While we are halting the belt, nothing that it does is the athlete's wish to go on.
        let listening = machine.halt_goal().is_none();
        match (event, self.phase.value) {
            (Event::SafetyKey, _) => return Some(End::new(Ending::SafetyKey)),
            (Event::ConsoleStop, _) | (Event::ConsolePause, Phase::Connecting | Phase::Ready) => {
                return Some(End::because(Ending::Stopped, "stopped on the console"));
            }
            (Event::Runaway { speed, target }, _) => {
                let reason =
                    format!("the belt ran at {speed} with a target of {target}, so it may read miles as kilometres");
                return Some(End::because(Ending::Fault, reason));
            }
            (Event::ConsolePause | Event::BeltCameToRest, Phase::Running | Phase::Paused(MachineLost)) => {
                self.pause(Console, machine, now);
            }
            (Event::SpeedByHand { speed, lowered, .. }, Phase::Running) if lowered || self.phase_age(now) >= GRACE => {
                self.pilot.handle_speed_by_hand(speed, lowered);
            }
            (Event::InclineByHand { incline, lowered }, Phase::Running) => {
                self.pilot.handle_incline_by_hand(incline, lowered)
            }
            (Event::BeltStarted, Phase::Ready | Phase::Paused(_)) if listening => self.run(true, None, machine, now),
            (Event::SpeedByHand { announced: true, .. } | Event::SilentPress, Phase::Ready | Phase::Paused(_))
                if listening && !self.is_running_down(machine, now) =>
            {
                self.run(false, None, machine, now);
            }
            (Event::ConsoleStart, Phase::Paused(Console))
                if listening && (machine.kind == MachineKind::Trainer || machine.is_belt_moving(now)) =>
            {
                self.run(true, None, machine, now);
            }
            _ => {}
        }
        None
    }

    /// Called after every input, and as time passes.
    pub fn update(&mut self, machine: &mut Machine, now: Moment) -> Option<End> {
        if let Some(end) = self.change_phase(machine, now) {
            return Some(end);
        }
        self.sensors.handle_timeout(self.is_running(), now);
        while self.recorder.is_sample_due(now) {
            if self.record_second(machine, now) == Moved::PastTheEnd {
                return Some(End::new(Ending::Completed));
            }
        }
        if self.is_running() {
            machine.set_demand(self.pilot.demand(machine));
        }
        self.recorder.is_full().then(|| End::because(Ending::Completed, "it reached the longest that can be recorded"))
    }

    pub fn state(&self) -> (State, Option<PauseCause>) {
        match self.phase.value {
            Phase::Connecting => (State::Connecting, None),
            Phase::Ready => (State::Ready, None),
            Phase::Running => (State::Running, None),
            Phase::Paused(cause) => (State::Paused, Some(cause)),
        }
    }

    /// Nobody has come, so whatever the belt does is someone else's business.
    pub fn has_begun(&self) -> bool {
        self.recorder.next_sample_at().is_some()
    }

    pub fn cue(&self, machine: &Machine, now: Moment) -> String {
        let said = self.said.as_ref().filter(|said| now.since(said.at) < secs(CUE_SECONDS.into()));
        let said = said.map(|said| said.value.clone());
        // A coach's words follow what the athlete has to do, and never replace it.
        let own = || self.pilot.easing().unwrap_or_else(|| self.pilot.sequencer.cue());
        let words = said.or_else(|| self.is_running().then(own));
        self.instruction(machine, now)
            .into_iter()
            .chain(by_hand_cues(machine))
            .chain(words)
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn warnings(&self, machine: &Machine, now: Moment) -> Vec<Warning> {
        let kind = machine.kind;
        let blind = (self.is_running() && !machine.sight(now).fresh && self.phase_age(now) >= GRACE).then(|| {
            Warning::new("stale_readings", format!("The {kind} has stopped reporting, so nothing will rise."))
        });
        let ignored =
            machine.targets().into_iter().filter(|target| target.outcome == TargetOutcome::Ignored).map(|target| {
                Warning::new("target_ignored", format!("The {kind} is not following its {} target.", target.kind))
            });
        let no_pulse = (self.pilot.has_ceiling() && self.sensors.heart_rate(now).is_none()).then(|| {
            Warning::new(
                "ceiling_without_heart_rate",
                "There is no heart rate, so the ceiling protects nobody. Check the strap.",
            )
        });
        blind.into_iter().chain(no_pulse).chain(ignored).chain(self.pilot.warnings(now)).collect()
    }

    fn instruction(&self, machine: &Machine, now: Moment) -> Option<String> {
        let kind = machine.kind;
        let how = match kind {
            MachineKind::Trainer => "start pedalling",
            MachineKind::Treadmill if machine.is_belt_moving(now) && machine.halt_goal().is_none() => {
                "press faster or slower on the console, or run `spotter-agent go`"
            }
            MachineKind::Treadmill => "step on and press start on the console, or run `spotter-agent go`",
        };
        Some(match self.phase.value {
            Phase::Connecting => format!("Connecting to the {kind}. Once it is ready, {how}."),
            Phase::Ready => format!("To begin, {how}. The workout waits {} s.", WAIT_FOR_ATHLETE.as_secs()),
            Phase::Paused(_) if !machine.is_connected() => match kind {
                MachineKind::Treadmill => {
                    "The treadmill is out of reach and may still be running. Use its console.".into()
                }
                MachineKind::Trainer => "The trainer is out of reach. Reconnecting.".into(),
            },
            Phase::Paused(PauseCause::Request | PauseCause::Console) if kind == MachineKind::Trainer => {
                "Paused. To go on, ask to resume, or run `spotter-agent go`.".into()
            }
            Phase::Paused(_) => format!("Paused. To go on, {how}."),
            Phase::Running => return None,
        })
    }

    fn change_phase(&mut self, machine: &mut Machine, now: Moment) -> Option<End> {
        use PauseCause::{AthleteStopped, MachineLost};
        let age = self.phase_age(now);
        let is_belt = machine.kind == MachineKind::Treadmill;
        let pedalling = self.sensors.is_pedalling(now).filter(|_| !is_belt);
        self.coasting.observe(self.is_running() && pedalling == Some(false), now);
        match self.phase.value {
            Phase::Connecting if machine.is_prepared() => {
                if let Err(refusal) = self.pilot.sequencer.check(machine.envelope(), 1.0) {
                    return Some(End::refused(refusal));
                }
                self.phase = Timed::new(Phase::Ready, now);
            }
            Phase::Connecting if age >= CONNECT_FOR => {
                return Some(End::refused(Refused::MachineNotFound(machine.kind)));
            }
            Phase::Ready if age >= WAIT_FOR_ATHLETE => return Some(End::new(Ending::NobodyCame)),
            Phase::Paused(cause) if age >= LONGEST_PAUSE => {
                return Some(match cause {
                    MachineLost => {
                        End::because(Ending::Fault, "the machine was lost, and nobody went on in 15 minutes")
                    }
                    _ => End::because(Ending::Stopped, "paused for 15 minutes"),
                });
            }
            Phase::Ready | Phase::Paused(AthleteStopped | MachineLost)
                if pedalling == Some(true) && machine.is_prepared() =>
            {
                self.run(true, None, machine, now);
            }
            // The pause never reached it.
            Phase::Paused(PauseCause::Request)
                if machine.learned.unsettled && machine.is_belt_moving(now) && machine.halt_goal().is_none() =>
            {
                machine.begin_halt(Goal::Pause, now);
            }
            Phase::Running if !machine.is_connected() => self.pause(MachineLost, machine, now),
            Phase::Running if machine.has_missed_go(now) => {
                machine.disarm();
                self.phase = Timed::new(Phase::Paused(AthleteStopped), now);
            }
            Phase::Running | Phase::Paused(MachineLost)
                if is_belt && machine.unheard_for(now).is_some_and(|time| time.min(age) >= LONGEST_BLIND) =>
            {
                return Some(End::because(Ending::Fault, "the treadmill sent no readings for 15 s"));
            }
            Phase::Running if is_belt && age >= COUNTDOWN && machine.is_belt_at_rest(now) => {
                self.pause(AthleteStopped, machine, now);
            }
            Phase::Running if self.auto_pause && self.coasting.has_lasted(COASTING, now) => {
                self.pause(AthleteStopped, machine, now);
            }
            _ => {}
        }
        None
    }

    /// Every way into `running`. For a belt, each caller has a local act in hand.
    fn run(&mut self, from_rest: bool, go: Option<GoPressed>, machine: &mut Machine, now: Moment) {
        if self.has_begun() {
            self.pilot.handle_resume(machine);
        } else {
            self.sensors.forget_beats();
            self.recorder.begin(now);
            self.recorder.start_lap(|start_s| self.pilot.sequencer.lap(start_s));
        }
        machine.arm(from_rest, go, now);
        self.phase = Timed::new(Phase::Running, now);
    }

    fn pause(&mut self, cause: PauseCause, machine: &mut Machine, now: Moment) {
        match (machine.kind, cause) {
            (MachineKind::Trainer, _) => machine.release_load(),
            (MachineKind::Treadmill, PauseCause::Request | PauseCause::AthleteStopped) => {
                machine.begin_halt(Goal::Pause, now)
            }
            (MachineKind::Treadmill, PauseCause::Console | PauseCause::MachineLost) => machine.disarm(),
        }
        let since = if self.is_running() { now } else { self.phase.at };
        self.phase = Timed::new(Phase::Paused(cause), since);
    }

    fn record_second(&mut self, machine: &mut Machine, now: Moment) -> Moved {
        let targets = machine.targets();
        let target = |kind| targets.iter().find(|target| target.kind == kind).map(|target| target.value);
        let sample = Sample {
            paused: !self.is_running(),
            target_speed: target(TargetKind::Speed).map(Into::into),
            target_incline: target(TargetKind::Incline).or(target(TargetKind::Slope)).map(Into::into),
            target_power: target(TargetKind::Power).map(Into::into),
            ..self.sensors.take_sample(now)
        };
        let total = sample.distance.unwrap_or(self.covered);
        self.recorder.add(sample);
        // A belt that runs on through a pause takes no target, so the only way to ease it is to halt it.
        let adrift = !self.is_running() && machine.is_belt_moving(now) && machine.halt_goal().is_none();
        if adrift && self.pilot.watch_ceiling(&self.sensors, now) {
            machine.begin_halt(Goal::Pause, now);
        }
        if !self.is_running() {
            return Moved::Within;
        }
        let distance = total - std::mem::replace(&mut self.covered, total);
        self.pilot.tick(&self.sensors, now);
        let moved = self.pilot.move_on(false, now, |sequencer| Ok(sequencer.tick(distance))).unwrap_or(Moved::Within);
        self.note_lap(moved);
        moved
    }

    fn note_lap(&mut self, moved: Moved) {
        if moved == Moved::ToAnotherStep {
            self.recorder.start_lap(|start_s| self.pilot.sequencer.lap(start_s));
        }
    }

    /// A console may announce lower speeds on its way to a pause, and those are no wish to go on.
    fn is_running_down(&self, machine: &Machine, now: Moment) -> bool {
        let halted = matches!(self.phase.value, Phase::Paused(cause) if cause != PauseCause::MachineLost);
        halted && (self.phase_age(now) < RUNS_DOWN_WITHIN || machine.sight(now).falling)
    }

    fn is_running(&self) -> bool {
        self.phase.value == Phase::Running
    }

    fn phase_age(&self, now: Moment) -> Duration {
        now.since(self.phase.at)
    }
}

/// What the athlete has to set on a console that does not follow us.
fn by_hand_cues(machine: &Machine) -> impl Iterator<Item = String> {
    let ignored = machine.targets().into_iter();
    ignored.filter(|target| target.outcome == TargetOutcome::Ignored && target.set_by != SetBy::Console).filter_map(
        |target| match target.kind {
            TargetKind::Speed => {
                Some(format!("Set the speed to {} on the console.", Kph((target.value * 10.0).round() / 10.0)))
            }
            TargetKind::Incline => Some(format!("Set the incline to {} on the console.", Grade(target.value))),
            TargetKind::Power | TargetKind::Slope => None,
        },
    )
}
