//! Measures the real programs against their targets, and prints a row of Markdown for each. `run` builds and starts it.

mod agent;
mod baseline;
mod client;
mod crowd;
mod history;
mod imports;
mod process;
mod reads;
mod stops;
mod table;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Cli {
    /// A Python environment with requirements.txt installed
    #[arg(long, value_name = "DIR")]
    python: PathBuf,
    /// Keep the generated histories here, to use them again on the same day
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// By default, all
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Stop,
    Agent,
    Week,
    Start,
    Calls,
    Reads,
    Fit,
    Apple,
    Crowd,
}

fn main() -> anyhow::Result<()> {
    let cli = Cli::parse();
    let scratch = tempfile::tempdir()?;
    let histories = cli.keep.unwrap_or(scratch.path().into());
    table::heading()?;
    for part in Part::value_variants().iter().filter(|part| cli.parts.is_empty() || cli.parts.contains(part)) {
        match part {
            Part::Stop => stops::measure(),
            Part::Agent => agent::riding(),
            Part::Week => agent::week(),
            Part::Start => reads::start(&histories, &cli.python),
            Part::Calls => reads::calls(&histories, &cli.python),
            Part::Reads => reads::every_tool(&histories),
            Part::Fit => imports::fit(&cli.python),
            Part::Apple => imports::apple_health(),
            Part::Crowd => crowd::measure(),
        }?;
    }
    Ok(())
}
