//! Which agent a call means, and how much of it the caller may see.

use spotter_model::AthleteName;
use spotter_model::gym::{DeviceStatus, Progress, Role, Status};
use spotter_model::text::excerpt;

use crate::directory::{Agent, Directory};
use crate::tools::{Call, Failure, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The caller's workout is on, or nobody else uses the agent.
    Full,
    /// A shared agent with no workout. Its readings could be anyone's, and its messages are about whoever was last.
    Between { caller_was_last: bool },
    /// The workout is someone else's, or nobody's yet.
    Busy,
}

impl Access {
    pub fn of(call: &Call, agent: &Agent, status: &Status) -> Self {
        match &status.workout {
            Some(workout) if owns(call, agent, workout.athlete.as_ref()) => Self::Full,
            Some(_) => Self::Busy,
            None if agent.athletes.len() == 1 => Self::Full,
            None => {
                let caller_was_last =
                    status.last_workouts.first().is_none_or(|last| owns(call, agent, last.athlete.as_ref()));
                Self::Between { caller_was_last }
            }
        }
    }

    /// Whether the agent's own sentences may be shown: they can name a workout, a speed or a heart rate.
    pub fn shows_messages(self) -> bool {
        matches!(self, Self::Full | Self::Between { caller_was_last: true })
    }

    /// Whether a strap is connected says when its wearer trains.
    pub fn shows_device(self, call: &Call, agent: &Agent, device: &DeviceStatus) -> bool {
        match &device.athlete {
            Some(name) => owns(call, agent, Some(name)),
            None => device.role != Role::Strap || self == Self::Full || !device.connected,
        }
    }
}

/// Whether something on the agent that carries this name, or none, is the caller's.
pub fn owns(call: &Call, agent: &Agent, named: Option<&AthleteName>) -> bool {
    call.directory.owner(agent, named).is_some_and(|owner| owner.id == *call.athlete())
}

pub fn enrolled<'a>(call: &Call, directory: &'a Directory) -> Vec<&'a Agent> {
    directory.agents_of(call.athlete()).filter(|agent| agent.credential.is_some()).collect()
}

pub fn is_called(agent: &Agent, key: &str) -> bool {
    agent.name == key.trim() || agent.id.as_str() == key.trim()
}

/// The caller's workout on this agent, if it is online and has one.
pub fn own_workout(call: &Call, agent: &Agent) -> Option<Progress> {
    call.relay.agents.live(&agent.id)?.status.workout.filter(|workout| owns(call, agent, workout.athlete.as_ref()))
}

/// The one named, or the only one, or the only one that has the caller's workout. `None` if the caller has no agent.
pub fn choose_agent<'a>(call: &'a Call, key: Option<&str>) -> Outcome<Option<&'a Agent>> {
    let agents = enrolled(call, &call.directory);
    let names = || agents.iter().map(|agent| format!("{:?}", agent.name)).collect::<Vec<_>>().join(", ");
    match (key, &agents[..]) {
        (_, []) => Ok(None),
        (None, [only]) => Ok(Some(only)),
        (Some(key), _) => {
            let unknown = || {
                Failure::new("unknown_agent", format!("agent: there is no {:?}; use one of {}", excerpt(key), names()))
            };
            agents.iter().find(|agent| is_called(agent, key)).map(|agent| Some(*agent)).ok_or_else(unknown)
        }
        (None, _) => match agents.iter().filter(|agent| own_workout(call, agent).is_some()).collect::<Vec<_>>()[..] {
            [in_use] => Ok(Some(in_use)),
            _ => Err(Failure::new("agent_required", format!("agent: there are several; give one of {}", names()))),
        },
    }
}
