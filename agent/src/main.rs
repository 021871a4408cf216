use std::process::ExitCode;

use clap::Parser;
use spotter_agent::cli::{self, Cli};
use spotter_service::Diagnostics;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let _diagnostics = Diagnostics::start("spotter-agent");
    cli::exit_code(cli.run())
}
