//! A relay and an agent in one process, joined by the real link.

mod household;
mod past;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use spotter_agent::cli::{exit_code, on_termination, print};
use spotter_agent::{Agent, DataDir, Equipment, Simulation};
use spotter_relay::{Relay, Settings};
use spotter_service::{Diagnostics, folder};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::household::Tokens;
use crate::past::Past;

const ONLINE_WITHIN: Duration = Duration::from_secs(30);

/// Try Spotter with no equipment: a relay, an agent, simulated machines and a simulated athlete.
#[derive(Debug, Parser)]
#[command(name = "spotter-demo", version)]
struct Cli {
    /// Keep everything here, so that tokens and activities outlast the run [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Port 0 picks a free one [default: MCP_HOST and PORT, or 127.0.0.1:38097]
    #[arg(long, value_name = "ADDR", value_parser = spotter_relay::socket_address)]
    listen: Option<SocketAddr>,
    /// When ready, print one line of JSON: mcp_url, token, read_token, web_url
    #[arg(long)]
    json: bool,
    /// Use real equipment. Without --data-dir, everything is kept in ~/.local/share/spotter-demo
    #[arg(long, conflicts_with_all = Simulation::OPTIONS)]
    bluetooth: bool,
    /// Start with no made-up training history
    #[arg(long)]
    empty: bool,
    /// Let every token call as often as it likes
    #[arg(long)]
    no_rate_limits: bool,
    #[command(flatten)]
    simulation: Simulation,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let _diagnostics = Diagnostics::start("spotter-demo");
    exit_code(run(&cli))
}

fn run(cli: &Cli) -> anyhow::Result<()> {
    let mut settings = Settings::from_env()?;
    settings.listen = cli.listen.unwrap_or(settings.listen);
    settings.rate_limits.take_if(|_| cli.no_rate_limits);
    let scratch;
    let data = match &cli.data_dir {
        Some(path) => DataDir::new(path),
        // Real workouts are never thrown away.
        None if cli.bluetooth => DataDir::new(folder::personal("spotter-demo")?),
        None => {
            scratch = tempfile::Builder::new().prefix("spotter-demo-").tempdir()?;
            DataDir::new(scratch.path())
        }
    };
    let equipment = if cli.bluetooth { Equipment::Bluetooth } else { Equipment::Simulated(cli.simulation.clone()) };
    let agent = Agent::new(data.clone(), &equipment)?;
    let shutdown = on_termination()?;
    tokio::runtime::Runtime::new()?.block_on(serve(cli, settings, &data, agent, shutdown))
}

async fn serve(
    cli: &Cli,
    settings: Settings,
    data: &DataDir,
    agent: Agent,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    let address = settings.listen;
    let listener =
        TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}; try --listen"))?;
    let relay = Relay::open(data.path(), settings).await?;
    let past = match (cli.bluetooth, cli.empty) {
        (true, _) => Past::Real,
        (false, true) => Past::Empty,
        (false, false) => Past::MadeUp,
    };
    let tokens = household::prepare(&relay, data, past).await?;
    let server = relay.listen(listener).await?;
    let (mcp_url, link_url) = (server.mcp_url(), server.link_url()?);
    let web_url = relay.invite(&household::athlete()?, &server.url()).await?;
    let agent_gone = CancellationToken::new();
    let serving = tokio::spawn(server.run(agent_gone.clone()));

    let agent_id = household::enrol(&relay, data, link_url).await?;
    let stop_agent = shutdown.clone();
    let running = tokio::task::spawn_blocking(move || agent.run(stop_agent));
    let announced = relay.wait_until_online(&agent_id, ONLINE_WITHIN).await.and_then(|()| match cli.json {
        true => print(serde_json::json!({
            "mcp_url": mcp_url, "token": tokens.full, "read_token": tokens.read, "web_url": web_url,
        })),
        false => print(welcome(&mcp_url, &web_url, &tokens, data)),
    });
    if announced.is_err() {
        shutdown.cancel();
    }
    // The relay outlasts the agent, so that a stop can be sent for as long as anything could obey it.
    let ran = running.await?;
    agent_gone.cancel();
    serving.await?;
    relay.close().await;
    ran.and(announced)
}

fn welcome(mcp_url: &str, web_url: &str, tokens: &Tokens, data: &DataDir) -> String {
    let (token, read_token, folder) = (tokens.full.expose(), tokens.read.expose(), data.path().display());
    format!(
        "\nSpotter is running. Connect Claude Code with:\n\n  \
         claude mcp add --transport http spotter {mcp_url} --header \"Authorization: Bearer {token}\"\n\n\
         Any other MCP client takes the same URL and header. Then ask it: \"List my workouts and start an easy one.\"\n\n\
         Watch and stop it in a browser (the link signs you in, once):\n\n  {web_url}\n\n\
         A token that can only read and stop: {read_token}\n\
         Recordings and settings: {folder}\n\
         Ctrl-C stops the machine and ends the demo."
    )
}
