//! `list_devices` and `pair_device`.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::gym::{Answer, Command, Inventory, Nearby, Paired, Role};
use spotter_model::{Address, AgentId};

use super::access::{Access, choose_agent, enrolled};
use super::{HOW_TO_ENROL, command, no_agent, odd_answer};
use crate::agents::Answered;
use crate::directory::Agent;
use crate::tools::{Call, Outcome};

/// Lists the athlete's agents with the devices paired to each, and what each machine has really been seen to obey.
#[derive(Deserialize, JsonSchema)]
pub struct ListDevices {
    /// Also look for devices nearby, which takes about 6 s and cannot be done during a workout.
    #[serde(default)]
    scan: bool,
    /// Its name or id. Leave it out for all.
    agent: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gyms {
    agents: Vec<Gym>,
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Gym {
    agent: String,
    id: AgentId,
    online: bool,
    /// Null while the agent is offline. Devices are connected only when they are needed.
    paired: Option<Vec<Paired>>,
    /// Null without a scan.
    nearby: Option<Vec<Nearby>>,
    /// Why a list is missing.
    note: Option<String>,
}

pub async fn list_devices(call: Call, ListDevices { scan, agent }: ListDevices) -> Outcome<Gyms> {
    let agents = match agent {
        Some(key) => choose_agent(&call, Some(&key))?.into_iter().collect(),
        None => enrolled(&call, &call.directory),
    };
    let note = agents.is_empty().then(|| HOW_TO_ENROL.into());
    Ok(Gyms { agents: join_all(agents.iter().map(|agent| survey(&call, agent, scan))).await, note })
}

async fn survey(call: &Call, agent: &Agent, scan: bool) -> Gym {
    let mut gym =
        Gym { agent: agent.name.clone(), id: agent.id.clone(), online: false, paired: None, nearby: None, note: None };
    let mut answered = call.send(&agent.id, Command::ListDevices { scan }).await;
    if let Ok(Answered { reply: Err(refusal), .. }) = &answered {
        gym.note = Some(refusal.to_string());
        answered = call.send(&agent.id, Command::ListDevices { scan: false }).await;
    }
    gym.online = call.relay.agents.live(&agent.id).is_some();
    match answered {
        Ok(Answered { reply: Ok(Answer::Devices(Inventory { mut paired, nearby })), status }) => {
            let access = Access::of(call, agent, &status);
            paired.retain(|one| access.shows_device(call, agent, &one.device));
            (gym.paired, gym.nearby) = (Some(paired), nearby);
        }
        _ => drop(gym.note.get_or_insert_with(|| "the agent did not answer; check its power and network".into())),
    }
    gym
}

/// Pairs a device from list_devices in a role, replacing any other there; it is connected when next needed. In a
/// household a strap becomes the caller's own, and unpairing that leaves them any shared one. Not during a workout. A new treadmill's unit should then be checked beside
/// it, with `spotter-agent pair treadmill`.
#[derive(Deserialize, JsonSchema)]
pub struct PairDevice {
    role: Role,
    /// Such as C4:7F:51:0A:12:9E. Null, or leaving it out, unpairs the role.
    address: Option<Address>,
    /// Its name or id; needed only with several agents.
    agent: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct PairedDevice {
    role: Role,
    /// Null when the role is now unpaired.
    address: Option<Address>,
    agent: String,
}

pub async fn pair_device(call: Call, PairDevice { role, address, agent }: PairDevice) -> Outcome<PairedDevice> {
    let agent = choose_agent(&call, agent.as_deref())?.ok_or_else(no_agent)?;
    let pair = Command::Pair { role, address: address.clone() };
    let Answer::Done(_) = command(&call, agent, pair).await? else { return Err(odd_answer()) };
    Ok(PairedDevice { role, address, agent: agent.name.clone() })
}
