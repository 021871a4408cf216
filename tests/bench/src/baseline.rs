//! The Python programs that Spotter is held against. Neither is asked for anything that needs the network.

use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::process::{Process, output};

const DECODE: &str = "
import sys, time
from garmin_fit_sdk import Decoder, Stream
began = time.perf_counter()
for path in sys.argv[1:]:
    messages, errors = Decoder(Stream.from_file(path)).read()
    assert messages['record_mesgs'] and not errors
print(time.perf_counter() - began)";

/// garmin-coach-mcp. It takes a while to listen.
pub struct Coach {
    pub process: Process,
    pub address: String,
    _home: TempDir,
}

impl Coach {
    pub fn start(python: &Path) -> anyhow::Result<Self> {
        let (home, address) = (tempfile::tempdir()?, std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?);
        std::fs::write(home.path().join("athlete.json"), r#"{"personal": {"name": "Ann", "age": 40, "ftp": 250}}"#)?;
        std::fs::write(home.path().join("training_config.json"), "{}")?;
        let mut command = Command::new(python.join("bin/garmin-coach-mcp"));
        command.env_clear().current_dir(&home).env("HOME", home.path()).env("COACH_DATA_DIR", home.path()).envs([
            ("GARMIN_EMAIL", "nobody@example.invalid"),
            ("GARMIN_PASSWORD", "none"),
            ("COACH_TRANSPORT", "http"),
            ("FASTMCP_PORT", &address.port().to_string()),
            ("FASTMCP_JSON_RESPONSE", "true"),
            ("FASTMCP_LOG_LEVEL", "ERROR"),
            ("FASTMCP_CHECK_FOR_UPDATES", "off"),
        ]);
        Ok(Self { process: Process::start(command.stderr(Stdio::null()))?, address: address.to_string(), _home: home })
    }
}

/// The seconds that Garmin's SDK takes to decode these, without Python's own start.
pub fn decode_with_sdk(python: &Path, files: &[impl AsRef<Path>]) -> anyhow::Result<f64> {
    let mut command = Command::new(python.join("bin/python"));
    Ok(output(command.args(["-c", DECODE]).args(files.iter().map(AsRef::as_ref)))?.parse()?)
}
