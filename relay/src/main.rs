use std::process::ExitCode;

fn main() -> ExitCode {
    spotter_relay::cli::main()
}
