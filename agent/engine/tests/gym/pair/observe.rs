//! Short ways to look at what happened.

use spotter_engine::{DeviceEvent, Entry, Ticket};
use spotter_gatt::{ControlRequest, HeartRateMeasurement, Target, Uuid16};
use spotter_model::gym::{Ending, PauseCause, Reply, State, Status, TargetKind, TargetStatus};
use spotter_model::recording::{Header, Sample};
use spotter_sim::Load;

use super::Pair;

impl Pair {
    pub fn state(&self) -> State {
        self.controller.state()
    }

    pub fn status(&self) -> Status {
        self.controller.status()
    }

    pub fn reply(&self, ticket: Ticket) -> Option<&Reply> {
        self.replies.get(&ticket).map(|(_, reply)| reply)
    }

    /// Not counting those that died with a process.
    pub fn unanswered(&self) -> Vec<Ticket> {
        let alive = (0..).map(Ticket).zip(&self.asked).filter(|(_, (_, alive))| *alive);
        alive.map(|(ticket, _)| ticket).filter(|ticket| self.reply(*ticket).is_none()).collect()
    }

    /// The belt's true speed, to the hundredth.
    pub fn belt(&self) -> f64 {
        self.gym.belt_speed().rounded().0
    }

    #[track_caller]
    pub fn erg(&self) -> f64 {
        match self.gym.trainer_load() {
            Load::Erg(power) => power.0,
            other => panic!("the trainer is not in ERG: {other:?}"),
        }
    }

    #[track_caller]
    pub fn target(&self, kind: TargetKind) -> TargetStatus {
        self.status().targets.into_iter().find(|target| target.kind == kind).unwrap()
    }

    pub fn step(&self) -> u32 {
        self.status().workout.unwrap().step.unwrap().number
    }

    pub fn elapsed(&self) -> u32 {
        self.status().workout.unwrap().elapsed_secs
    }

    pub fn paused_by(&self) -> Option<PauseCause> {
        self.status().workout?.paused_by
    }

    pub fn cue(&self) -> String {
        self.status().cue.unwrap()
    }

    pub fn warning(&self, code: &str) -> Option<String> {
        self.status().warnings.into_iter().find(|warning| warning.code == code).map(|warning| warning.message)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.status().last_workouts.first().map(|last| last.ended)
    }

    /// What the machines were sent since this was last called.
    pub fn take_requests(&mut self) -> Vec<ControlRequest> {
        self.writes.drain(..).map(|write| write.request).collect()
    }

    /// The speeds among [`Self::take_requests`].
    pub fn take_speeds(&mut self) -> Vec<f64> {
        let speed =
            |request| if let ControlRequest::Set(Target::Speed(speed)) = request { Some(speed.0) } else { None };
        self.take_requests().into_iter().filter_map(speed).collect()
    }

    pub fn header(&self) -> &Header {
        self.entries()
            .rev()
            .find_map(|entry| if let Entry::Header(header) = entry { Some(header) } else { None })
            .unwrap()
    }

    pub fn samples(&self) -> Vec<&Sample> {
        self.entries().filter_map(|entry| if let Entry::Sample(sample) = entry { Some(sample) } else { None }).collect()
    }

    /// The step of each lap, and its seconds without pauses.
    pub fn laps(&self) -> Vec<(u32, u32)> {
        let (mut laps, mut samples) = (vec![], 0);
        for entry in self.entries() {
            match entry {
                Entry::Lap(lap) => {
                    assert_eq!(lap.start_s, samples);
                    laps.push((lap.step.unwrap_or(0), 0));
                }
                Entry::Sample(sample) => {
                    samples += 1;
                    laps.last_mut().unwrap().1 += u32::from(!sample.paused);
                }
                Entry::Header(_) | Entry::Ended(_) => {}
            }
        }
        laps
    }

    pub fn distance(&self) -> f64 {
        self.samples().last().unwrap().distance.unwrap().0
    }

    /// Of the latest recording.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        let latest = self.journal.last().map(|(id, _)| id);
        self.journal.iter().filter(move |(id, _)| Some(id) == latest).map(|(_, entry)| entry)
    }
}

pub fn beats_in(event: &DeviceEvent) -> usize {
    match event {
        DeviceEvent::Packet { characteristic: Uuid16::HEART_RATE_MEASUREMENT, bytes } => {
            HeartRateMeasurement::decode(bytes).unwrap().beats.len()
        }
        _ => 0,
    }
}
