use std::process::ExitCode;

#[tokio::main]
async fn main() -> ExitCode {
    spotter_relay::cli::main().await
}
