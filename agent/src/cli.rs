//! The `spotter-agent` command. Results go to standard output, and logs and errors to standard error.

mod doctor;
mod files;
mod garmin;
mod pair;
mod process;
mod show;
mod visit;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use clap::{ArgGroup, CommandFactory, Parser, Subcommand};
use spotter_gatt::Uuid16;
use spotter_link::EnrolmentCode;
use spotter_model::gym::{Answer, StopOutcome, StopReport};
use spotter_model::{AthleteName, RecordingId};
use spotter_service::{Manual, Supervisor};

pub use self::process::{exit_code, on_termination};
use self::visit::Visit;
use crate::clock::Clock;
use crate::devices::Adapter;
use crate::local::{self, Request};
pub use crate::output::print;
use crate::radio::{self, Simulation, Simulator};
use crate::run::{Agent, Equipment};
use crate::settings::Settings;
use crate::storage::DataDir;

/// Drives Bluetooth treadmills and bike trainers, and records the workout.
#[derive(Debug, Parser)]
#[command(name = "spotter-agent", version)]
pub struct Cli {
    /// Where settings, credentials and recordings are kept [default: the package's /var/lib/spotter-agent, or ~/.local/share/spotter]
    #[arg(long, global = true, env = "SPOTTER_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Join a relay, with the code from `spotter-relay agent add`
    Enroll { code: String },
    /// Run the agent
    #[command(group(ArgGroup::new("simulated").args(Simulation::OPTIONS).multiple(true).requires("simulate")))]
    Run {
        /// Use simulated equipment and a simulated athlete
        #[arg(long)]
        simulate: bool,
        /// Write the raw Bluetooth traffic to a new FILE, without addresses, for a report. It holds heart rates
        #[arg(long, value_name = "FILE")]
        capture: Option<PathBuf>,
        #[command(flatten)]
        simulation: Simulation,
    },
    /// Offer the simulated equipment over real Bluetooth, for another computer or a phone to connect to
    Simulate(radio::Hosting),
    /// List the fitness devices nearby
    Scan {
        /// How long to listen
        #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..=120))]
        seconds: u64,
        /// List the simulated devices
        #[arg(long)]
        simulate: bool,
    },
    /// Choose the devices to use, and check a treadmill's unit
    Pair(pair::Pair),
    /// Set the power meter's zero offset. Unclip first, and keep the cranks still and upright
    Calibrate,
    /// Look for problems with the settings, Bluetooth, the devices, the relay and Garmin, and say how to fix them
    Doctor,
    /// Sign in to Garmin Connect, and see how uploads stand
    Garmin(garmin::Garmin),
    /// Say whose an automatic recording is
    Claim {
        /// Needed only when several are waiting
        recording: Option<RecordingId>,
        #[arg(long, value_name = "NAME")]
        athlete: AthleteName,
    },
    /// Check the settings file and the environment
    Validate,
    /// Arm the machine with a workout file; it begins when you do
    Start {
        file: PathBuf,
        /// Whose workout it is, when several share the agent
        #[arg(long, value_name = "NAME")]
        athlete: Option<AthleteName>,
    },
    /// Begin or resume the waiting workout. This starts the belt: use it only beside the machine
    Go,
    /// Stop the machine
    Stop {
        /// Say, from beside the machine, that it is at rest when its readings cannot
        #[arg(long)]
        at_rest: bool,
    },
    /// Show what the agent is doing
    Status {
        /// Keep showing it, once a second
        #[arg(long)]
        watch: bool,
        /// As one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Read a workout file, and print its length and number of steps as JSON
    Check { file: PathBuf },
    /// Write a workout file in another format
    Convert(files::Convert),
    /// Print one Bluetooth packet as JSON
    Decode {
        /// The characteristic, such as 2acd
        uuid16: Uuid16,
        hex: String,
        /// The packet before it, to work out a cadence
        #[arg(long, value_name = "HEX")]
        after: Option<String>,
    },
    #[command(flatten)]
    Manual(Manual),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        let data = || self.data_dir.clone().map_or_else(DataDir::usual, |path| Ok(DataDir::new(path)));
        match self.command {
            Command::Run { simulate, capture, simulation } => {
                let equipment = if simulate { Equipment::Simulated(simulation) } else { Equipment::Bluetooth };
                let agent = Agent::new(data()?, &equipment)?.capturing(capture.as_deref())?;
                agent.supervised(Supervisor::from_env()?).run(on_termination()?)
            }
            Command::Simulate(hosting) => block_on(hosting.serve(on_termination()?)),
            Command::Enroll { code } => block_on(enroll(&data()?, &code)),
            Command::Scan { seconds, simulate } => block_on(scan(&data()?, Duration::from_secs(seconds), simulate)),
            Command::Pair(pair) => pair.run(&Visit::begin(data()?)?),
            Command::Calibrate => print(show::answer(&Visit::begin(data()?)?.tell(&Request::Calibrate)?)),
            Command::Doctor => doctor::run(&data()?),
            Command::Garmin(garmin) => block_on(garmin.run(&data()?)),
            Command::Claim { recording, athlete } => block_on(tell(&data()?, Request::Claim { recording, athlete })),
            Command::Validate => print(show::settings(&Settings::load(&data()?.settings(), false)?)),
            Command::Start { file, athlete } => {
                block_on(tell(&data()?, Request::Start { workout: Box::new(files::read_workout(&file)?), athlete }))
            }
            Command::Go => block_on(tell(&data()?, Request::Go)),
            Command::Stop { at_rest: true } => block_on(tell(&data()?, Request::ConfirmRest)),
            Command::Stop { at_rest: false } => block_on(stop(data())),
            Command::Status { watch, json } => block_on(status(&data()?, watch, json)),
            Command::Check { file } => files::check(&file),
            Command::Convert(convert) => convert.run(),
            Command::Decode { uuid16, hex, after } => files::decode(uuid16, &hex, after.as_deref()),
            Command::Manual(manual) => manual.write(Self::command()),
        }
    }
}

fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

async fn enroll(data: &DataDir, code: &str) -> anyhow::Result<()> {
    let code = code.parse::<EnrolmentCode>()?;
    let enrolment = crate::enroll(data, &code, Settings::load(&data.settings(), false)?.link).await?;
    print(format_args!("Enrolled as {:?} with {}.", enrolment.name, enrolment.url))
}

async fn scan(data: &DataDir, length: Duration, simulate: bool) -> anyhow::Result<()> {
    let radio = if simulate {
        Arc::new(Simulator::new(&Simulation::default(), None)?)
    } else {
        radio::real(&Settings::load(&data.settings(), false)?.radio)?
    };
    let sightings = Adapter::new(radio, Clock::real()).scan(length).await?;
    if sightings.is_empty() {
        eprintln!("Nothing was found. Switch the equipment on, and close any other app that is connected to it.");
    }
    sightings.into_iter().try_for_each(|sighting| print(show::nearby(&sighting.into())))
}

async fn tell(data: &DataDir, request: Request) -> anyhow::Result<()> {
    print(show::answer(&local::ask(data, &request).await?.reply?))
}

/// Every failure tells the person to use the safety key first.
async fn stop(data: anyhow::Result<DataDir>) -> anyhow::Result<()> {
    let asked = async { anyhow::Ok(local::ask(&data?, &Request::Stop).await?.reply?) };
    let report = match asked.await {
        Ok(Answer::Stop(report)) => report,
        Ok(other) => StopReport { outcome: StopOutcome::Unconfirmed, detail: show::answer(&other) },
        Err(error) => StopReport { outcome: StopOutcome::Unreachable, detail: format!("{error:#}") },
    };
    if report.outcome.is_failure() { Err(anyhow!("{report}")) } else { print(report) }
}

async fn status(data: &DataDir, watch: bool, json: bool) -> anyhow::Result<()> {
    let redraw = watch && !json && std::io::IsTerminal::is_terminal(&std::io::stdout());
    loop {
        let response = local::ask(data, &Request::Status).await?;
        let text = if json { show::status_json(&response)? } else { show::status(&response) };
        print(format_args!("{}{text}", if redraw { "\x1b[H\x1b[J" } else { "" }))?;
        if !watch {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
