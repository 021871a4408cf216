//! `get_status`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::gym::{
    DeviceStatus, Ending, Metric, Metrics, PauseCause, Readings, State, Status, StepProgress, StopOutcome, StopReport,
    TargetStatus, Upload, Warning,
};
use spotter_model::{Bpm, Grade, Kph, Meters, Millis, RecordingId, Rpm, Spm, Sport, Watts, WorkoutId, words};

use super::HOW_TO_ENROL;
use super::access::{Access, choose_agent, owns};
use super::stop::without_readings;
use crate::agents::Live;
use crate::directory::Agent;
use crate::tools::{Call, Outcome};

/// The gym right now: state, step, live readings, targets and what became of them, devices, warnings, and how the last
/// workout ended. Poll it during a workout. The flat readings are 0 when their source is absent; `metrics` tells absent
/// from zero. With `online` false nothing is known, and a machine may still be running.
#[derive(Deserialize, JsonSchema)]
pub struct GetStatus {
    /// Its name or id; needed only with several agents.
    agent: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct GymStatus {
    online: bool,
    agent: Option<String>,
    /// `busy` is someone else's workout, of which nothing is shown.
    state: Option<Shown>,
    /// Why there is little to show.
    note: Option<String>,
    workout: Option<Current>,
    /// Not counting pauses.
    elapsed_secs: Option<u32>,
    /// Null while a step ahead is open or ends on distance.
    remaining_secs: Option<u32>,
    step: Option<StepProgress>,
    paused_by: Option<PauseCause>,
    #[serde(flatten)]
    readings: Flat,
    targets: Vec<TargetStatus>,
    metrics: Metrics,
    devices: Vec<DeviceStatus>,
    /// What to tell the athlete now.
    cue: Option<String>,
    warnings: Vec<Warning>,
    /// How the latest stop stands.
    stop: Option<LatestStop>,
    last_workout: Option<Last>,
}

words! {
    enum Shown {
        Idle = "idle",
        Connecting = "connecting",
        Ready = "ready",
        Running = "running",
        Paused = "paused",
        Stopping = "stopping",
        Busy = "busy",
    }
}

#[derive(Serialize, JsonSchema)]
struct Current {
    workout_id: Option<WorkoutId>,
    name: String,
    sport: Sport,
    activity_id: RecordingId,
}

#[derive(Default, Serialize, JsonSchema)]
struct Flat {
    speed_kmh: Kph,
    incline_pct: Grade,
    distance_m: Meters,
    /// From the trainer.
    power_w: Watts,
    /// From the trainer.
    cadence_rpm: Rpm,
    /// From the power meter.
    power_w_pm: Watts,
    /// From the power meter.
    cadence_rpm_pm: Rpm,
    /// From the cadence sensor.
    cadence_rpm_csc: Rpm,
    cadence_spm: Spm,
    hr_bpm: Bpm,
    rr_latest_ms: Millis,
}

#[derive(Serialize, JsonSchema)]
struct LatestStop {
    outcome: StopOutcome,
    /// Starts with what the person must do, if the machine may still be running.
    detail: String,
}

#[derive(Serialize, JsonSchema)]
struct Last {
    name: String,
    ended: Ending,
    reason: Option<String>,
    /// Null when nothing was recorded.
    activity_id: Option<RecordingId>,
    upload: Option<Upload>,
}

pub async fn get_status(call: Call, GetStatus { agent }: GetStatus) -> Outcome<GymStatus> {
    let Some(agent) = choose_agent(&call, agent.as_deref())? else {
        return Ok(GymStatus { note: Some(HOW_TO_ENROL.into()), ..GymStatus::default() });
    };
    Ok(status_of(&call, agent, call.relay.agents.live(&agent.id)))
}

impl GymStatus {
    pub fn recording(&self) -> Option<&RecordingId> {
        self.workout.as_ref().map(|workout| &workout.activity_id)
    }
}

pub fn status_of(call: &Call, agent: &Agent, live: Option<Live>) -> GymStatus {
    let mut status = match live {
        Some(live) => shown(call, agent, live),
        None => {
            let note = "the agent is offline; a workout that was running goes on, and is delivered later";
            GymStatus { note: Some(note.into()), ..GymStatus::default() }
        }
    };
    status.agent = Some(agent.name.clone());
    status
}

/// Starts from nothing and adds what the caller may see, so that a new field is private until someone decides
/// otherwise.
fn shown(call: &Call, agent: &Agent, Live { status, age, .. }: Live) -> GymStatus {
    let access = Access::of(call, agent, &status);
    let Status { state, workout, targets, readings, metrics, mut devices, cue, warnings, stop, last_workouts, .. } =
        status;
    devices.retain(|device| access.shows_device(call, agent, device));
    let last = last_workouts.into_iter().find(|last| owns(call, agent, last.athlete.as_ref()));
    let mut view = GymStatus {
        online: true,
        state: Some(state.into()),
        elapsed_secs: Some(0),
        devices,
        stop: stop.map(|report| latest_stop(report, access)),
        last_workout: last.map(|last| Last {
            name: last.name,
            ended: last.ended,
            reason: last.reason,
            activity_id: last.recording,
            upload: last.upload,
        }),
        ..GymStatus::default()
    };
    if access.shows_messages() {
        (view.cue, view.warnings) = (cue, warnings);
    }
    match access {
        Access::Between { .. } => {}
        Access::Busy => {
            (view.state, view.elapsed_secs) = (Some(Shown::Busy), None);
            view.note = Some("someone else is using this agent; stop_workout still stops it".into());
        }
        Access::Full => {
            view.readings = readings.into();
            view.targets =
                targets.into_iter().map(|target| TargetStatus { value: tidy(target.value), ..target }).collect();
            let Metrics { power, cadence, heart_rate, speed } = metrics;
            let age_by = |one: Metric| Metric {
                value: tidy(one.value),
                age_ms: one.age_ms.saturating_add(age.as_millis() as u32),
                ..one
            };
            let [power, cadence, heart_rate, speed] = [power, cadence, heart_rate, speed].map(|one| one.map(age_by));
            view.metrics = Metrics { power, cadence, heart_rate, speed };
            if let Some(workout) = workout {
                (view.elapsed_secs, view.remaining_secs) = (Some(workout.elapsed_secs), workout.remaining_secs);
                (view.step, view.paused_by) = (workout.step, workout.paused_by);
                let (workout_id, name, sport, activity_id) =
                    (workout.workout_id, workout.name, workout.sport, workout.recording);
                view.workout = Some(Current { workout_id, name, sport, activity_id });
            }
        }
    }
    view
}

/// Anyone who can stop a machine may see whether it has stopped.
fn latest_stop(mut report: StopReport, access: Access) -> LatestStop {
    if !access.shows_messages() {
        report.detail = without_readings(report.outcome).into();
    }
    LatestStop {
        outcome: report.outcome,
        detail: if report.outcome.is_failure() { report.to_string() } else { report.detail },
    }
}

/// To two decimals. A value too large to round is left as it is, since JSON has no infinity.
fn tidy<T: From<f64> + Into<f64>>(value: T) -> T {
    let value: f64 = value.into();
    Some((value * 100.0).round() / 100.0 + 0.0).filter(|rounded| rounded.is_finite()).unwrap_or(value).into()
}

impl From<Readings> for Flat {
    fn from(readings: Readings) -> Self {
        macro_rules! or_zero {
            ($($field:ident),+) => { Self { $($field: tidy(readings.$field.unwrap_or_default())),+ } };
        }
        or_zero! {
            speed_kmh, incline_pct, distance_m, power_w, cadence_rpm, power_w_pm, cadence_rpm_pm, cadence_rpm_csc,
            cadence_spm, hr_bpm, rr_latest_ms
        }
    }
}

impl From<State> for Shown {
    fn from(state: State) -> Self {
        match state {
            State::Idle => Self::Idle,
            State::Connecting => Self::Connecting,
            State::Ready => Self::Ready,
            State::Running => Self::Running,
            State::Paused => Self::Paused,
            State::Stopping => Self::Stopping,
        }
    }
}
