use std::process::ExitCode;

use clap::Parser;
use spotter_agent::cli::{self, Cli};

fn main() -> ExitCode {
    let cli = Cli::parse();
    cli::log_to_stderr("info");
    cli::exit_code(cli.run())
}
