//! The `spotter-relay` command.

mod admin;
mod brief;
mod delivery;
mod import;
mod proposal;
mod provider;
mod serve;

use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use spotter_model::AthleteName;
use spotter_service::{Diagnostics, Manual};

use self::admin::{AgentCommand, AppCommand, AthleteCommand, TokenCommand, Whose, agent, app, athlete, token};
use crate::data_dir::DataDir;
use crate::vault::KEY_FILE;
use crate::{Relay, Settings};

/// Serves an athlete's history and gym to AI clients over MCP.
#[derive(Parser)]
#[command(name = "spotter-relay", version)]
struct Cli {
    /// Where the database and the certificate are kept [default: the package's /var/lib/spotter-relay, or ~/.local/share/spotter]
    #[arg(long, global = true, env = "SPOTTER_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP clients and agents, and print the relay's URL
    Serve {
        /// Port 0 picks a free one [default: MCP_HOST and PORT, or 127.0.0.1:38097]
        #[arg(long, value_name = "ADDR", value_parser = crate::settings::socket_address)]
        listen: Option<SocketAddr>,
        /// Let every token call as often as it likes
        #[arg(long)]
        no_rate_limits: bool,
    },
    /// Succeed if the relay that serves this folder answers, as a container's health check
    Health,
    /// The people whose training is kept here
    #[command(subcommand)]
    Athlete(AthleteCommand),
    /// What AI clients sign in with
    #[command(subcommand)]
    Token(TokenCommand),
    /// The apps that athletes have connected by OAuth
    #[command(subcommand)]
    App(AppCommand),
    /// The computers that drive machines
    #[command(subcommand)]
    Agent(AgentCommand),
    /// Changes of plan, and clearances, that wait for the athlete's yes
    #[command(subcommand)]
    Proposal(proposal::ProposalCommand),
    /// Athletes' accounts at Garmin Connect and intervals.icu
    #[command(subcommand)]
    Provider(provider::ProviderCommand),
    /// Print an athlete's morning brief, and exit 1 if the data is too old to trust
    Brief(brief::Brief),
    /// Bring in activities and wellness: FIT, TCX, GPX, CSV, and exports from Garmin, Strava and Apple Health
    Import(import::Import),
    /// Write an athlete's whole account to a zip, and print what is left out
    Export {
        /// Whose it is
        #[arg(long, value_name = "NAME")]
        athlete: AthleteName,
        /// A new file
        file: PathBuf,
    },
    /// Write the whole relay to one file; it works while the relay runs
    Backup {
        /// A new file
        file: PathBuf,
        /// Also the key to providers' credentials, so that whoever has the file can use those accounts
        #[arg(long)]
        with_key: bool,
    },
    /// Fill a new data folder, or an empty database, from a backup
    Restore { file: PathBuf },
    /// Copy the data folder's SQLite database into the empty PostgreSQL database at DATABASE_URL
    CopyToPostgres,
    /// Print as JSON what an import would read from a file, storing nothing
    Inspect(import::Inspect),
    #[command(flatten)]
    Manual(Manual),
}

/// The runtime starts here: a crate that awaited this would compile all that it awaits a second time.
#[tokio::main]
pub async fn main() -> ExitCode {
    let cli = Cli::parse();
    let _diagnostics = Diagnostics::start("spotter-relay");
    match run(cli).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            format!("{error:#}").lines().for_each(|line| eprintln!("error: {line}"));
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        Command::Inspect(inspect) => return import::inspect(inspect),
        Command::Manual(manual) => return manual.write(Cli::command()),
        _ => {}
    }
    let folder = cli.data_dir.map_or_else(DataDir::usual, Ok)?;
    if let Command::Health = cli.command {
        return serve::check_health(&folder).await;
    }
    let mut settings = Settings::for_folder(&folder)?;
    if let Command::Serve { listen, no_rate_limits } = cli.command {
        settings.listen = listen.unwrap_or(settings.listen);
        settings.rate_limits.take_if(|_| no_rate_limits);
    }
    let relay = Relay::open(&folder, settings).await?;
    let lines = match cli.command {
        Command::Serve { .. } => serve::serve(&relay).await.map(|()| vec![]),
        Command::Athlete(command) => athlete(&relay, command).await,
        Command::Token(command) => token(&relay, command).await,
        Command::App(command) => app(&relay, command).await,
        Command::Agent(command) => agent(&relay, command).await,
        Command::Proposal(command) => proposal::run(&relay, command).await,
        Command::Provider(command) => provider::run(&relay, command).await,
        Command::Brief(command) => brief::run(&relay, command).await.map(|()| vec![]),
        Command::Import(command) => import::import(&relay, command).await.map(|()| vec![]),
        Command::Export { athlete, file } => {
            let left_out = relay.export(&athlete, &file).await;
            left_out.map(|items| items.iter().map(|item| format!("left out: {item}")).collect())
        }
        Command::Backup { file, with_key } => back_up(&relay, &file, with_key).await,
        Command::Restore { file } => relay.restore(&file).await.map(|rows| vec![format!("restored {rows} rows")]),
        Command::CopyToPostgres => relay.copy_to_postgres().await.map(|rows| vec![format!("copied {rows} rows")]),
        Command::Inspect(_) | Command::Manual(_) | Command::Health => Ok(vec![]),
    };
    relay.close().await;
    lines?.iter().try_for_each(|line| print(line))
}

async fn back_up(relay: &Relay, file: &Path, with_key: bool) -> anyhow::Result<Vec<String>> {
    // Dropping the work deletes its draft, which holds the whole database.
    let rows = tokio::select! {
        () = serve::termination()? => anyhow::bail!("interrupted, and no backup was made"),
        rows = relay.back_up(file, with_key) => rows?,
    };
    let (shared, athletes) = (&relay.shared, relay.athletes().await?.len());
    let source = if shared.store.is_postgres() { "PostgreSQL" } else { "SQLite" };
    let has_key = with_key && shared.vault.given_key.is_none();
    let key = (!has_key).then(|| format!("left out: the key, {KEY_FILE} or SPOTTER_CREDENTIALS_KEY"));
    Ok([format!("saved {rows} rows from {source}; athletes: {athletes}")].into_iter().chain(key).collect())
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(line: &str) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error).context("cannot print the result"),
        _ => Ok(()),
    }
}
