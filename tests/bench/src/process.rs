//! The programs that are measured, and what Linux says of them.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

const PATIENCE: Duration = Duration::from_secs(120);

/// Killed when dropped.
pub struct Process(Child);

/// One of ours, from beside this program.
pub fn command(program: &str, folder: &Path, arguments: &[&str]) -> anyhow::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name(program));
    command.env_clear().envs([
        ("SPOTTER_GARMIN_URL", "off"),
        ("RUST_LOG", "error"),
        ("SPOTTER_METRICS_TOKEN", "bench"),
    ]);
    command.args(arguments).arg("--data-dir").arg(folder).stdin(Stdio::null());
    Ok(command)
}

pub fn run(program: &str, folder: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    output(&mut command(program, folder, arguments)?)
}

pub fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// With its address.
pub fn serve(folder: &Path) -> anyhow::Result<(Process, String)> {
    let mut command = command("spotter-relay", folder, &["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"])?;
    let (mut relay, mut url) = (Process(command.stdout(Stdio::piped()).spawn()?), String::new());
    BufReader::new(relay.0.stdout.take().context("no output")?).read_line(&mut url)?;
    Ok((relay, url.trim().strip_prefix("http://").context("the relay did not start")?.into()))
}

/// Looks until `look` gives something. Its errors count as "not yet".
pub fn until<T>(what: &str, mut look: impl FnMut() -> anyhow::Result<Option<T>>) -> anyhow::Result<T> {
    let began = Instant::now();
    loop {
        match look() {
            Ok(Some(found)) => return Ok(found),
            last if began.elapsed() > PATIENCE => bail!("never came: {what}; last error: {:?}", last.err()),
            _ => std::thread::sleep(Duration::from_millis(5).max(began.elapsed() / 200)),
        }
    }
}

impl Process {
    pub fn start(command: &mut Command) -> anyhow::Result<Self> {
        Ok(Self(command.stdout(Stdio::null()).spawn()?))
    }

    pub fn resident_mb(&self) -> anyhow::Result<f64> {
        self.status_mb("VmRSS:")
    }

    pub fn peak_mb(&self) -> anyhow::Result<f64> {
        self.status_mb("VmHWM:")
    }

    /// What is resident and is not the program's own file, or a library's.
    pub fn anonymous_mb(&self) -> anyhow::Result<f64> {
        self.status_mb("RssAnon:")
    }

    /// Of all its threads, in seconds.
    pub fn cpu_time(&self) -> anyhow::Result<f64> {
        const TICKS_A_SECOND: f64 = 100.0;
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        let user_and_system = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(2);
        Ok(user_and_system.map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
    }

    /// In percent of one core, over the next `period`.
    pub fn cpu_share(&self, period: Duration) -> anyhow::Result<f64> {
        let before = self.cpu_time()?;
        std::thread::sleep(period);
        Ok(100.0 * (self.cpu_time()? - before) / period.as_secs_f64())
    }

    /// Waits for it to succeed, and gives the most that it held resident, as last read.
    pub fn finish(mut self) -> anyhow::Result<f64> {
        let mut peak = 0.0;
        let status = until("the program's end", || {
            peak = self.status_mb("VmHWM:").unwrap_or(peak);
            Ok(self.0.try_wait()?)
        })?;
        ensure!(status.success(), "the program failed: {status}");
        Ok(peak)
    }

    fn status_mb(&self, key: &str) -> anyhow::Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next());
        Ok(kib.context("the program has ended")?.parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
