use serde::{Deserialize, Serialize};

use super::{Inventory, Role, State, TargetStatus};
use crate::workout::{Thresholds, Workout};
use crate::{Address, AthleteName, BootId, Grade, Kph, RecordingId, TraceParent, Watts, WorkoutId, words};

/// Everything a remote caller can ask. Starting a belt is not among it. A repeat of any command is harmless.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Stop,
    Start(Box<Start>),
    SetSpeed(Kph),
    SetIncline(Grade),
    SetPower(Watts),
    Adjust(Adjustment),
    ListDevices {
        scan: bool,
    },
    /// No address unpairs.
    Pair {
        role: Role,
        address: Option<Address>,
    },
}

impl Command {
    /// Its kind, with none of its values.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::Start(_) => "start",
            Self::SetSpeed(_) => "set_speed",
            Self::SetIncline(_) => "set_incline",
            Self::SetPower(_) => "set_power",
            Self::Adjust(_) => "adjust",
            Self::ListDevices { .. } => "list_devices",
            Self::Pair { .. } => "pair",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub workout_id: Option<WorkoutId>,
    pub workout: Workout,
    pub thresholds: Thresholds,
}

/// A command with who sent it, and what they knew of the agent at that moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub athlete: AthleteName,
    pub command: Command,
    /// Only a stop may come without one.
    pub echo: Option<Echo>,
    pub trace: Option<TraceParent>,
}

/// The agent's own words sent back, so that it can tell a stale command without comparing clocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Echo {
    pub boot: BootId,
    pub heartbeat: u64,
    pub stop_count: u64,
    pub recording: Option<RecordingId>,
}

pub type Reply = Result<Answer, Refusal>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Stop(StopReport),
    Armed(Armed),
    Target(TargetStatus),
    Devices(Inventory),
    /// Carried out; the text says what changed.
    Done(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Armed {
    pub recording: RecordingId,
    /// `Ready`, or `Connecting` when the machine is slow to answer.
    pub state: State,
    /// What the athlete has to do next.
    pub instruction: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StopReport {
    pub outcome: StopOutcome,
    /// What was seen, in a sentence.
    pub detail: String,
}

words! {
    /// From best to worst.
    pub enum StopOutcome {
        Stopped = "stopped",
        Slowing = "slowing",
        Unconfirmed = "unconfirmed",
        NotResponding = "not_responding",
        Unreachable = "unreachable",
    }
}

impl StopOutcome {
    /// Whether the machine may still be running.
    pub fn is_failure(self) -> bool {
        self > Self::Slowing
    }
}

impl StopReport {
    /// In the detail of a ride's stop, whose outcome is then the trainer's alone.
    pub const TREADMILL_UNREACHED: &str = "the treadmill, which this workout did not use, has not been reached so far: \
        if it is running, use its safety key";
}

/// A failure opens with what the person must do, ahead of any code.
impl std::fmt::Display for StopReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.outcome.is_failure() {
            f.write_str("Use the safety key or the machine's own stop button now. ")?;
        }
        write!(f, "{}: {}", self.outcome, self.detail)
    }
}

/// An expected "no".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Refusal {
    /// Stable, such as `over_limit`. Text rather than a list, so that a relay passes on a newer agent's codes.
    pub code: String,
    /// Says what would work.
    pub message: String,
}

impl Refusal {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}

/// A change to the running workout. Each is absolute or names its step, so that a repeat changes nothing more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjustment {
    Pause,
    /// Trainers only: a belt is resumed at the machine.
    Resume,
    /// Leave step number `step` for the next.
    Skip {
        step: u32,
    },
    /// Leave step number `step` for the one before.
    Back {
        step: u32,
    },
    /// Make step number `step` this much longer than written.
    Extend {
        step: u32,
        seconds: u32,
    },
    /// Run this and all later steps at a percentage of their written speed or power.
    Scale {
        percent: f64,
    },
    Cue {
        text: String,
    },
}
