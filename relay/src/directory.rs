//! Athletes, tokens and agents, held in memory so that a stop needs no database.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use spotter_link::{Digest, RelayUrl};
use spotter_model::workout::Thresholds;
use spotter_model::{AgentId, AthleteId, AthleteName, words};

use crate::{Scopes, TokenId};

/// The store's rows at one revision.
#[derive(Clone)]
pub struct Directory {
    pub revision: i64,
    pub athletes: BTreeMap<AthleteId, Athlete>,
    pub tokens: HashMap<Digest, Token>,
    pub agents: BTreeMap<AgentId, Agent>,
    by_credential: HashMap<Digest, AgentId>,
    by_athlete: HashMap<AthleteId, Vec<AgentId>>,
    link_hosts: HashSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Athlete {
    pub id: AthleteId,
    pub name: AthleteName,
    /// An IANA name.
    pub time_zone: Option<String>,
    pub thresholds: Thresholds,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    /// All the tokens of one grant have the grant's.
    pub id: TokenId,
    pub kind: TokenKind,
    pub athlete: AthleteId,
    pub name: String,
    pub digest: Digest,
    pub scopes: Scopes,
    pub expires_at: Timestamp,
    /// The MCP URL that an app's token is bound to.
    pub resource: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    /// The address that it was told to dial.
    pub url: RelayUrl,
    /// `None` until it has enrolled.
    pub credential: Option<Digest>,
    pub athletes: Vec<AthleteId>,
}

words! {
    pub enum TokenKind {
        Personal = "personal",
        /// Only ever in a cookie.
        Browser = "browser",
        /// An OAuth access token, which only the MCP endpoint takes.
        App = "app",
    }
}

words! {
    /// Where an athlete's time zone comes from.
    pub enum ZoneOrigin {
        Athlete = "athlete",
        System = "system",
        Default = "default",
    }
}

impl Directory {
    pub fn new(revision: i64, athletes: Vec<Athlete>, tokens: Vec<Token>, mut agents: Vec<Agent>) -> Self {
        agents.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        let mut by_athlete: HashMap<AthleteId, Vec<AgentId>> = HashMap::new();
        for agent in &agents {
            for athlete in &agent.athletes {
                by_athlete.entry(athlete.clone()).or_default().push(agent.id.clone());
            }
        }
        Self {
            revision,
            by_athlete,
            by_credential: agents.iter().filter_map(|agent| Some((agent.credential?, agent.id.clone()))).collect(),
            link_hosts: agents.iter().map(|agent| agent.url.host().to_ascii_lowercase()).collect(),
            athletes: athletes.into_iter().map(|athlete| (athlete.id.clone(), athlete)).collect(),
            tokens: tokens.into_iter().map(|token| (token.digest, token)).collect(),
            agents: agents.into_iter().map(|agent| (agent.id.clone(), agent)).collect(),
        }
    }

    /// `None` for a token that is unknown, revoked, expired or not of a `fitting` kind.
    pub fn caller(&self, token: &Digest, now: Timestamp, fitting: impl Fn(TokenKind) -> bool) -> Option<Caller> {
        let token = self.tokens.get(token).filter(|token| now < token.expires_at && fitting(token.kind))?;
        let athlete = self.athletes.get(&token.athlete)?.clone();
        Some(Caller { athlete, scopes: token.scopes, token: token.id.clone(), client: token.name.clone() })
    }

    /// `None` unless the token is an app's.
    pub fn resource_of(&self, token: &Digest) -> Option<&str> {
        self.tokens.get(token)?.resource.as_deref()
    }

    pub fn athlete_named(&self, name: &AthleteName) -> Option<&Athlete> {
        self.athletes.values().find(|athlete| athlete.name == *name)
    }

    pub fn agent_with(&self, credential: &Digest) -> Option<&Agent> {
        self.agents.get(self.by_credential.get(credential)?)
    }

    /// By name, those that have not enrolled included.
    pub fn agents_of(&self, athlete: &AthleteId) -> impl Iterator<Item = &Agent> {
        self.by_athlete.get(athlete).into_iter().flatten().filter_map(|id| self.agents.get(id))
    }

    pub fn athletes_of<'a>(&'a self, agent: &'a Agent) -> impl Iterator<Item = &'a Athlete> {
        agent.athletes.iter().filter_map(|id| self.athletes.get(id))
    }

    /// Whose a workout or recording is: the athlete it names, or with no name the agent's only athlete.
    pub fn owner<'a>(&'a self, agent: &'a Agent, named: Option<&AthleteName>) -> Option<&'a Athlete> {
        self.athletes_of(agent).find(|athlete| named.map_or(agent.athletes.len() == 1, |name| athlete.name == *name))
    }

    /// The tokens and agents' credentials that a later directory no longer has.
    pub fn secrets_gone_from(&self, later: &Self) -> Vec<Digest> {
        self.tokens.keys().chain(self.by_credential.keys()).filter(|secret| !later.knows(secret)).copied().collect()
    }

    /// `None` if it has none of them.
    pub fn without(&self, secrets: &[Digest]) -> Option<Self> {
        let mut rest = secrets.iter().any(|secret| self.knows(secret)).then(|| self.clone())?;
        for secret in secrets {
            rest.tokens.remove(secret);
            rest.by_credential.remove(secret);
        }
        Some(rest)
    }

    fn knows(&self, secret: &Digest) -> bool {
        self.tokens.contains_key(secret) || self.by_credential.contains_key(secret)
    }

    /// Whether some agent was told to dial this host.
    pub fn is_link_host(&self, host: &str) -> bool {
        self.link_hosts.contains(host)
    }
}

impl Athlete {
    pub(crate) fn zone(&self) -> (TimeZone, ZoneOrigin) {
        let own = self.time_zone.as_deref().and_then(|name| TimeZone::get(name).ok());
        own.map(|zone| (zone, ZoneOrigin::Athlete))
            .or_else(|| Some((TimeZone::try_system().ok()?, ZoneOrigin::System)))
            .unwrap_or((TimeZone::UTC, ZoneOrigin::Default))
    }
}

/// Whoever made a request, however they proved it.
#[derive(Clone, Debug)]
pub struct Caller {
    pub athlete: Athlete,
    pub scopes: Scopes,
    /// What rate limits are counted against.
    pub token: TokenId,
    /// The token's label, for logs.
    pub client: String,
}

/// `athlete/client`, for logs.
impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.athlete.name, self.client)
    }
}
