use anyhow::ensure;
use jiff::{SignedDuration, Timestamp};
use spotter_link::{EnrolmentCode, RelayUrl};
use spotter_model::{AgentId, AthleteName};

use super::{label, the_one};
use crate::Relay;
use crate::auth::{new_id, new_secret};
use crate::certificate::Certificate;
use crate::directory::{Agent, Directory};
use crate::relay::link_url;
use crate::store::Code;
use crate::under_way::UnderWay;

const CODE_LIFE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug)]
pub struct AgentEntry {
    pub id: AgentId,
    pub name: String,
    pub athletes: Vec<AthleteName>,
    pub enrolled: bool,
}

impl Relay {
    /// If the athlete has an agent of this name, the code enrols that one again and its old credential then ends.
    ///
    /// The code holds `url`, or else the public URL, or else the address where the relay last listened.
    pub async fn add_agent(
        &self,
        athlete: &AthleteName,
        name: &str,
        url: Option<RelayUrl>,
    ) -> anyhow::Result<EnrolmentCode> {
        let shared = &self.shared;
        let (athlete, name) = (self.athlete(athlete).await?, label(name)?);
        let url = match url.or_else(|| shared.settings.public_url.clone()).or_else(|| shared.data_dir.recorded_url()) {
            Some(url) => url,
            None => link_url(shared.settings.listen)?,
        };
        let fingerprint = Certificate::own(shared).await?.fingerprint();
        let id = match shared.directory().agents_of(&athlete.id).find(|agent| agent.name == name) {
            Some(known) => known.id.clone(),
            None => new_id().parse()?,
        };
        let secret = new_secret("");
        let code =
            Code { digest: secret.digest(), url: url.clone(), expires_at: Timestamp::now().checked_add(CODE_LIFE)? };
        shared.store.issue_code(&id, name, &athlete.id, &code).await?;
        let needs_pin = url.is_tls() && shared.data_dir.trusted_url().as_ref() != Some(&url);
        Ok(EnrolmentCode { fingerprint: needs_pin.then_some(fingerprint), url, secret })
    }

    /// One athlete's, or everyone's.
    pub async fn agents(&self, athlete: Option<&AthleteName>) -> anyhow::Result<Vec<AgentEntry>> {
        if let Some(name) = athlete {
            self.athlete(name).await?;
        }
        let directory = self.directory().await?;
        let mut agents: Vec<AgentEntry> = directory.agents.values().map(|agent| entry(&directory, agent)).collect();
        agents.retain(|agent| athlete.is_none_or(|name| agent.athletes.contains(name)));
        agents.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        Ok(agents)
    }

    /// Lets one more athlete use the agent. `key` is its id or name.
    pub async fn share_agent(&self, key: &str, with: &AthleteName) -> anyhow::Result<AgentEntry> {
        let (agent, athlete) = (self.agent(None, key).await?, self.athlete(with).await?);
        let clash =
            self.shared.directory().agents_of(&athlete.id).any(|own| own.name == agent.name && own.id != agent.id);
        ensure!(!clash, "{with} already has another agent named {:?}", agent.name);
        self.shared.store.share_agent(&agent.id, &athlete.id).await?;
        self.agent(None, agent.id.as_str()).await
    }

    /// Whether anyone's workout was under way when the agent was last heard from.
    pub async fn is_agent_busy(&self, athlete: Option<&AthleteName>, key: &str) -> anyhow::Result<bool> {
        let (id, directory) = (self.agent(athlete, key).await?.id, self.directory().await?);
        let under_way = UnderWay::now(&self.shared, &directory);
        Ok(directory.agents.get(&id).into_iter().flat_map(|agent| &agent.athletes).any(|it| under_way.has(&id, it)))
    }

    /// Ends the agent's credential and code, for everyone who shares it. `key` is its id or name.
    pub async fn revoke_agent(&self, athlete: Option<&AthleteName>, key: &str) -> anyhow::Result<AgentEntry> {
        let agent = self.agent(athlete, key).await?;
        self.shared.store.delete_agent(&agent.id).await?;
        self.shared.best_directory().await;
        Ok(agent)
    }

    async fn agent(&self, athlete: Option<&AthleteName>, key: &str) -> anyhow::Result<AgentEntry> {
        let mut agents = self.agents(athlete).await?;
        agents.retain(|agent| agent.id.as_str() == key || agent.name == key);
        the_one("agent", key, agents)
    }
}

fn entry(directory: &Directory, agent: &Agent) -> AgentEntry {
    let mut athletes: Vec<AthleteName> = directory.athletes_of(agent).map(|athlete| athlete.name.clone()).collect();
    athletes.sort();
    AgentEntry { id: agent.id.clone(), name: agent.name.clone(), athletes, enrolled: agent.credential.is_some() }
}
