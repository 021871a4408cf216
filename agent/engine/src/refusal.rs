use spotter_model::gym::{Refusal, State};
use spotter_model::{Grade, Kph, MachineKind, Watts};

/// Why a command was not carried out. Each message says what would work.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refused {
    #[error("speed_kmh: {asked} is above this treadmill's limit of {limit}; ask for that or less")]
    TooFast { asked: Kph, limit: Kph },
    #[error("speed_kmh: {asked} is below this treadmill's lowest speed of {limit}; to halt the belt, stop or pause")]
    TooSlow { asked: Kph, limit: Kph },
    #[error("{field}: {asked} is outside this machine's limit of {low} to {high}; ask for a value in that range")]
    TooSteep { field: &'static str, asked: Grade, low: Grade, high: Grade },
    #[error("power_w: {asked} is outside this trainer's limit of 0 W to {limit}; ask for a value in that range")]
    TooHard { asked: Watts, limit: Watts },
    #[error("{step}: {why}")]
    InStep { step: String, why: Box<Refused> },
    #[error("its target is a share of {0}, which is not known; set that threshold, or give the step an exact target")]
    NoThreshold(&'static str),
    #[error("holding a heart rate needs bounds; give the step {0}")]
    Unbounded(&'static str),
    #[error(
        "{field}: remote changes may add {allowance} in any {window_s} s, and {left} of that is left; ask for less, or wait"
    )]
    RisingTooFast { field: &'static str, allowance: String, left: String, window_s: u64 },
    #[error("the athlete lowered it on the console, so nothing remote raises it until the next step")]
    LoweredByHand,
    #[error("heart rate went over the ceiling, so nothing rises until it has come down and the step has ended")]
    OverCeiling,
    #[error("the machine's readings are more than 3 s old, so nothing may rise; lowering and stopping still work")]
    StaleReadings,
    #[error("{0} is already under way on this agent; stop it first, or wait for its end")]
    Busy(String),
    #[error("the last stop is still being confirmed; start again when the state is idle")]
    StillStopping,
    #[error(
        "the treadmill was not seen at rest after the last stop; stop again once it is switched on, or have someone \
         beside it run `spotter-agent stop --at-rest`"
    )]
    RestUnconfirmed,
    #[error("this agent has no {0}; pair one first")]
    NoMachine(MachineKind),
    #[error("the {0} was not found; switch it on, and close any other app that is connected to it")]
    MachineNotFound(MachineKind),
    #[error("this needs a running workout, and the state is {0}")]
    NotRunning(State),
    #[error("no workout is waiting for the athlete: the state is {0}")]
    NotWaiting(State),
    #[error("this is an automatic recording, which drives nothing; start a workout to set targets")]
    NotDriving,
    #[error("the workout is on the {0}, which does not take this target")]
    WrongMachine(MachineKind),
    #[error("another athlete's workout is under way; you can only stop it")]
    NotYours,
    #[error(
        "only someone at the treadmill can restart the belt: press start on its console, or run `spotter-agent go`"
    )]
    NeedsLocalAct,
    #[error("step: the workout is at step {current}, not {named}; nothing was changed")]
    WrongStep { named: u32, current: u32 },
    #[error("{0}")]
    Invalid(String),
    #[error("a stop came before it took effect")]
    Overtaken,
    #[error("{0}, so it was dropped; check the status, and send it again if it is still wanted")]
    Expired(&'static str),
    #[error("the agent is shutting down")]
    ShuttingDown,
    #[error(
        "recordings that are not yet delivered fill the agent's disk allowance; let them be delivered, or raise \
         max_disk_mb in agent.toml and restart the agent"
    )]
    NoRoom,
    #[error(
        "a heart-rate ceiling is set on this agent, so its straps are changed beside it, with `spotter-agent pair strap`"
    )]
    StrapGuardsCeiling,
    #[error("the power meter {0}")]
    NotCalibrated(&'static str),
}

impl Refused {
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooFast { .. } | Self::TooSteep { .. } | Self::TooHard { .. } => "over_limit",
            Self::TooSlow { .. } => "under_limit",
            Self::InStep { why, .. } => why.code(),
            Self::NoThreshold(_) => "threshold_unknown",
            Self::Unbounded(_) => "bounds_needed",
            Self::RisingTooFast { .. } => "rising_too_fast",
            Self::LoweredByHand => "console_holds",
            Self::OverCeiling => "heart_rate_ceiling",
            Self::StaleReadings => "stale_readings",
            Self::Busy(_) | Self::StillStopping | Self::ShuttingDown => "busy",
            Self::NoRoom => "disk_full",
            Self::RestUnconfirmed => "rest_unconfirmed",
            Self::NoMachine(_) => "no_machine",
            Self::MachineNotFound(_) => "machine_not_found",
            Self::NotRunning(_) | Self::NotDriving => "not_running",
            Self::NotWaiting(_) => "not_waiting",
            Self::WrongMachine(_) => "wrong_machine",
            Self::NotYours => "not_your_workout",
            Self::NeedsLocalAct | Self::StrapGuardsCeiling => "needs_local_act",
            Self::WrongStep { .. } => "wrong_step",
            Self::Invalid(_) => "invalid_argument",
            Self::NotCalibrated(_) => "not_calibrated",
            Self::Overtaken => "overtaken_by_stop",
            Self::Expired(_) => "command_expired",
        }
    }
}

impl From<Refused> for Refusal {
    fn from(refused: Refused) -> Self {
        Self::new(refused.code(), refused.to_string())
    }
}
