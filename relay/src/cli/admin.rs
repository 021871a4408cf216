//! The commands for athletes, tokens, apps and agents.

use clap::{Args, Subcommand};
use spotter_link::RelayUrl;
use spotter_model::workout::Thresholds;
use spotter_model::{AthleteName, Kph, Watts};

use crate::erasure::{CANNOT_REACH, Holdings};
use crate::{AthleteChange, Relay, Scopes};

#[derive(Subcommand)]
pub enum AthleteCommand {
    /// Add an athlete
    Add(AthleteDetails),
    /// Change an athlete's time zone or thresholds
    Set(AthleteDetails),
    /// Print a link that signs an athlete in to the web page and sets their password; it works once, for 24 hours
    Invite {
        name: AthleteName,
        /// Where their browser reaches the relay [default: PUBLIC_URL, or where the relay last listened]
        #[arg(long)]
        url: Option<RelayUrl>,
    },
    /// Erase an athlete and all their data for good; without --yes, only say what would go
    Erase {
        name: AthleteName,
        /// Really erase
        #[arg(long)]
        yes: bool,
    },
    /// Print each athlete's name, time zone, and where that zone comes from
    List,
}

#[derive(Args)]
pub struct AthleteDetails {
    name: AthleteName,
    /// An IANA name, such as Europe/Berlin
    #[arg(long, value_name = "TZ")]
    time_zone: Option<String>,
    /// Threshold power, for steps that give ftp_pct
    #[arg(long, value_name = "WATTS")]
    ftp_w: Option<f64>,
    /// The speed at threshold pace, for steps that give threshold_pace_pct
    #[arg(long, value_name = "KMH")]
    threshold_speed_kmh: Option<f64>,
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token, which is good for a year and is not shown again
    Create {
        #[command(flatten)]
        new: New,
        /// With commas: read, streams, write, machine, erase. Every token can read, and can stop a machine
        #[arg(long, default_value = "read")]
        scopes: Scopes,
    },
    /// Print each token's id, athlete, name, scopes and end
    List(Whose),
    /// End a token
    Revoke {
        #[command(flatten)]
        token: Which,
        #[command(flatten)]
        whose: Whose,
    },
}

#[derive(Subcommand)]
pub enum AppCommand {
    /// Print each app's id, athlete, name, scopes and callback
    List(Whose),
    /// Disconnect an app, ending all its tokens
    Revoke {
        #[command(flatten)]
        app: Which,
        #[command(flatten)]
        whose: Whose,
    },
}

#[derive(Subcommand)]
pub enum AgentCommand {
    /// Print a code for `spotter-agent enroll`, which works once and for 24 hours
    Add {
        #[command(flatten)]
        new: New,
        /// Where the agent reaches the relay [default: PUBLIC_URL, or where the relay last listened]
        #[arg(long)]
        url: Option<RelayUrl>,
    },
    /// Print each agent's id, name, state and athletes
    List(Whose),
    /// Let another athlete use an agent
    Share {
        #[command(flatten)]
        agent: Which,
        /// Who gains it
        #[arg(long, visible_alias = "with", value_name = "NAME")]
        athlete: AthleteName,
    },
    /// Disconnect an agent for good; its activities stay
    Revoke {
        #[command(flatten)]
        agent: Which,
        #[command(flatten)]
        whose: Whose,
        /// Even during a workout, which no client can then stop
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct New {
    /// Whose it is
    #[arg(long, value_name = "NAME")]
    athlete: AthleteName,
    /// What to call it
    #[arg(long, value_name = "LABEL")]
    name: String,
}

#[derive(Args)]
pub struct Whose {
    /// Only this athlete's
    #[arg(long, value_name = "NAME")]
    pub athlete: Option<AthleteName>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Which {
    /// Its id or name, as `list` prints them
    id: Option<String>,
    /// The same, spelled as when it was made
    #[arg(long, value_name = "LABEL")]
    name: Option<String>,
}

pub async fn athlete(relay: &Relay, command: AthleteCommand) -> anyhow::Result<Vec<String>> {
    Ok(match command {
        AthleteCommand::Add(details) => {
            relay.add_athlete(&details.name, details.change()).await?;
            vec![format!("added {}", details.name)]
        }
        AthleteCommand::Set(details) => {
            relay.update_athlete(&details.name, details.change()).await?;
            vec![format!("updated {}", details.name)]
        }
        AthleteCommand::Invite { name, url } => vec![relay.invite(&name, &relay.browser_url(url)?).await?],
        AthleteCommand::Erase { name, yes } => {
            let summary = Holdings::of(&relay.shared, &relay.athlete(&name).await?.id).await?.summary();
            anyhow::ensure!(yes, "nothing was erased. With --yes: {summary}");
            hear_of_workouts(relay).await?;
            relay.erase_athlete(&name).await?;
            std::iter::once(summary).chain(CANNOT_REACH.map(|item| format!("out of reach: {item}"))).collect()
        }
        AthleteCommand::List => {
            let line = |athlete: &crate::Athlete| {
                let (zone, origin) = athlete.zone();
                format!("{}\t{}\t{origin}", athlete.name, zone.iana_name().unwrap_or("unnamed"))
            };
            relay.athletes().await?.iter().map(line).collect()
        }
    })
}

pub async fn token(relay: &Relay, command: TokenCommand) -> anyhow::Result<Vec<String>> {
    Ok(match command {
        TokenCommand::Create { new, scopes } => {
            vec![relay.create_token(&new.athlete, &new.name, scopes).await?.expose().into()]
        }
        TokenCommand::List(whose) => {
            let line = |crate::TokenEntry { id, athlete, name, scopes, expires_at }| {
                format!("{id}\t{athlete}\t{name}\t{scopes}\t{expires_at}")
            };
            relay.tokens(whose.athlete.as_ref()).await?.into_iter().map(line).collect()
        }
        TokenCommand::Revoke { token, whose } => {
            let token = relay.revoke_token(whose.athlete.as_ref(), &token.key()).await?;
            vec![format!("revoked {}'s token {}", token.athlete, token.name)]
        }
    })
}

pub async fn app(relay: &Relay, command: AppCommand) -> anyhow::Result<Vec<String>> {
    Ok(match command {
        AppCommand::List(whose) => {
            let line = |crate::AppEntry { id, athlete, name, scopes, callback }| {
                format!("{id}\t{athlete}\t{name}\t{scopes}\t{callback}")
            };
            relay.apps(whose.athlete.as_ref()).await?.into_iter().map(line).collect()
        }
        AppCommand::Revoke { app, whose } => {
            let app = relay.revoke_app(whose.athlete.as_ref(), &app.key()).await?;
            vec![format!("revoked {}'s app {}", app.athlete, app.name)]
        }
    })
}

pub async fn agent(relay: &Relay, command: AgentCommand) -> anyhow::Result<Vec<String>> {
    let names = |athletes: &[AthleteName]| athletes.iter().map(AthleteName::as_str).collect::<Vec<_>>().join(", ");
    Ok(match command {
        AgentCommand::Add { new, url } => {
            let code = relay.add_agent(&new.athlete, &new.name, url).await?;
            tracing::info!("the code sends the agent to {}; give --url if it must dial another address", code.url);
            vec![code.encode()]
        }
        AgentCommand::List(whose) => {
            let line = |crate::AgentEntry { id, name, athletes, enrolled }| {
                format!("{id}\t{name}\t{}\t{}", if enrolled { "enrolled" } else { "waiting" }, names(&athletes))
            };
            relay.agents(whose.athlete.as_ref()).await?.into_iter().map(line).collect()
        }
        AgentCommand::Share { agent, athlete } => {
            let agent = relay.share_agent(&agent.key(), &athlete).await?;
            vec![format!("{} is shared by {}", agent.name, names(&agent.athletes))]
        }
        AgentCommand::Revoke { agent, whose, force } => {
            let key = agent.key();
            if !force {
                hear_of_workouts(relay).await?;
            }
            anyhow::ensure!(
                force || !relay.is_agent_busy(whose.athlete.as_ref(), &key).await?,
                "a workout is under way on that agent, and no client could stop it afterwards; end it, or add --force"
            );
            vec![format!("revoked the agent {}", relay.revoke_agent(whose.athlete.as_ref(), &key).await?.name)]
        }
    })
}

/// In a cluster, this folder may be no serving relay's.
async fn hear_of_workouts(relay: &Relay) -> anyhow::Result<()> {
    match &relay.shared.agents.across {
        Some(across) => across.listen_briefly(&relay.shared.agents, relay.shared.watch_directory()).await,
        None => Ok(()),
    }
}

impl AthleteDetails {
    fn change(&self) -> AthleteChange {
        let thresholds = Thresholds { power: self.ftp_w.map(Watts), speed: self.threshold_speed_kmh.map(Kph) };
        AthleteChange { time_zone: self.time_zone.clone(), thresholds }
    }
}

impl Which {
    fn key(self) -> String {
        self.id.or(self.name).unwrap_or_default()
    }
}
