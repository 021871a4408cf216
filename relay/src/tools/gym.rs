//! Tools that reach an agent.

mod access;
mod adjust;
pub mod alarm;
mod devices;
mod gates;
mod status;
mod stop;
pub mod watching;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::gym::{Answer, Command, Start, State, TargetKind, TargetOutcome};
use spotter_model::{Grade, Kph, RecordingId, Watts, WorkoutId};

pub use self::access::own_workout;
use self::access::{Access, choose_agent};
pub use self::adjust::adjust_workout;
pub use self::devices::{list_devices, pair_device};
pub use self::gates::enforce;
pub use self::status::{GymStatus, get_status};
pub use self::stop::{stop_failed_in_relay, stop_workout};
use super::{Call, Failure, Outcome, library};
use crate::agents::{STALE_AFTER, Unanswered};
use crate::directory::Agent;

/// Arms the treadmill or trainer with a library workout or a planned session, unless an injury or a red flag bars its
/// sport. Nothing moves until the athlete starts the belt or pedals, which they have 120 s to do: pass `instruction` on
/// to them, then follow get_status.
#[derive(Deserialize, JsonSchema)]
pub struct StartWorkout {
    /// From list_workouts, or a session's id from get_plan.
    workout_id: WorkoutId,
    /// Its name or id; needed only with several agents.
    agent: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    /// `ready`, or `connecting` while the machine is slow to answer.
    state: State,
    /// What the athlete has to do now.
    instruction: String,
    workout_id: WorkoutId,
    name: String,
    /// For get_activity, once the workout has ended and been delivered.
    activity_id: RecordingId,
    agent: String,
    /// Tell the athlete before they begin.
    #[serde(skip_serializing_if = "Option::is_none")]
    caution: Option<String>,
}

pub async fn start_workout(call: Call, StartWorkout { workout_id, agent }: StartWorkout) -> Outcome<Started> {
    let workout = library::load(&call, &workout_id).await?;
    let agent = choose_agent(&call, agent.as_deref())?.ok_or_else(no_agent)?;
    let logbook = call.logbook().await?;
    gates::check_start(&logbook, &workout)?;
    // The machine gets the very thresholds that the workout was judged by.
    let thresholds = logbook.current_thresholds();
    let sport = logbook.gait().sport_of(&workout);
    let start = Start { workout_id: Some(workout_id.clone()), workout: workout.clone(), thresholds };
    let answer = command(&call, agent, Command::Start(Box::new(start))).await;
    if answer.as_ref().err().is_none_or(|failure| failure.code == NO_ANSWER) {
        gates::recheck_start(&call, agent, &workout, thresholds).await?;
    }
    let (Answer::Armed(armed), name) = (answer?, workout.name) else { return Err(odd_answer()) };
    let (state, instruction, activity_id) = (armed.state, armed.instruction, armed.recording);
    let caution = gates::caution(&logbook, sport);
    Ok(Started { state, instruction, caution, workout_id, name, activity_id, agent: agent.name.clone() })
}

/// Sets the speed of a running treadmill workout until its step ends. A speed beyond the agent's limits is refused,
/// not reduced. To stop, use stop_workout.
#[derive(Deserialize, JsonSchema)]
pub struct SetSpeed {
    speed_kmh: Kph,
    /// Its name or id; needed only with several agents.
    agent: Option<String>,
}

/// Sets the incline of a running treadmill workout until its step ends. An incline beyond the agent's limits is
/// refused.
#[derive(Deserialize, JsonSchema)]
pub struct SetIncline {
    incline_pct: Grade,
    /// Its name or id; needed only with several agents.
    agent: Option<String>,
}

/// Sets the power that the trainer holds in a running workout, until its step ends. A power beyond the agent's limits
/// is refused.
#[derive(Deserialize, JsonSchema)]
pub struct SetTargetPower {
    power_w: Watts,
    /// Its name or id; needed only with several agents.
    agent: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct TargetSet {
    /// `observed`: the machine's readings show it. `acknowledged`: the machine took it, and get_status follows it up.
    /// `ignored`: the machine did not follow, so the athlete must set it by hand.
    outcome: TargetOutcome,
    kind: TargetKind,
    /// In the unit that ends the kind's name.
    value: f64,
    agent: String,
}

pub async fn set_speed(call: Call, SetSpeed { speed_kmh, agent }: SetSpeed) -> Outcome<TargetSet> {
    set_target(&call, agent, Command::SetSpeed(speed_kmh)).await
}

pub async fn set_incline(call: Call, SetIncline { incline_pct, agent }: SetIncline) -> Outcome<TargetSet> {
    set_target(&call, agent, Command::SetIncline(incline_pct)).await
}

pub async fn set_target_power(call: Call, SetTargetPower { power_w, agent }: SetTargetPower) -> Outcome<TargetSet> {
    set_target(&call, agent, Command::SetPower(power_w)).await
}

async fn set_target(call: &Call, agent: Option<String>, target: Command) -> Outcome<TargetSet> {
    let agent = choose_agent(call, agent.as_deref())?.ok_or_else(no_agent)?;
    let Answer::Target(set) = change(call, agent, target).await? else { return Err(odd_answer()) };
    Ok(TargetSet { outcome: set.outcome, kind: set.kind, value: set.value, agent: agent.name.clone() })
}

async fn change(call: &Call, agent: &Agent, change: Command) -> Outcome<Answer> {
    gates::check_change(call, agent, &change).await?;
    command(call, agent, change).await
}

/// Anything but a stop.
async fn command(call: &Call, agent: &Agent, command: Command) -> Outcome<Answer> {
    let name = &agent.name;
    let busy = || {
        Failure::new(
            "busy",
            format!("someone else is using {name}; wait for them, or in an emergency call stop_workout"),
        )
    };
    if call.relay.agents.live(&agent.id).is_some_and(|live| Access::of(call, agent, &live.status) == Access::Busy) {
        return Err(busy());
    }
    if call.arrival.at.elapsed() > STALE_AFTER {
        return Err(Failure::new(
            "stale_command",
            "the request was held up, and nothing was sent; check get_status and send it again",
        ));
    }
    let (code, message) = match call.send(&agent.id, command).await {
        // The agent's refusal would name the other athlete's workout.
        Ok(answered) if answered.reply.is_err() && Access::of(call, agent, &answered.status) == Access::Busy => {
            return Err(busy());
        }
        Ok(answered) => return Ok(answered.reply?),
        Err(Unanswered::Offline | Unanswered::CutOff) => return Err(offline(agent)),
        Err(Unanswered::Congested) => (
            "agent_congested",
            format!("{name} has too many commands waiting, and nothing was sent; try again shortly"),
        ),
        Err(Unanswered::Overtaken) => {
            ("stale_command", "a stop came first, and nothing was sent; check get_status".into())
        }
        Err(Unanswered::NoAnswer) => {
            (NO_ANSWER, format!("{name} did not answer, and may have acted; check get_status"))
        }
    };
    Err(Failure::new(code, message))
}

const NO_ANSWER: &str = "no_answer";
const HOW_TO_ENROL: &str =
    "no agent is enrolled; run `spotter-relay agent add`, then `spotter-agent enroll` by the machine";

fn no_agent() -> Failure {
    Failure::new("no_agent", HOW_TO_ENROL)
}

fn offline(agent: &Agent) -> Failure {
    let message =
        format!("{} is offline, and nothing was sent; check its power and network, then try again", agent.name);
    Failure::new("agent_offline", message)
}

fn odd_answer() -> Failure {
    Failure::new(
        "unreadable_answer",
        "the agent's answer does not fit the command, and it may have acted; check get_status",
    )
}
