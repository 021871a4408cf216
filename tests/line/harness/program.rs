//! The programs under test.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;

use super::{PATIENCE, eventually};

/// A file named `environment` in `folder` adds its `NAME=value` lines.
pub fn command(program: &str, folder: &Path, arguments: &[&str]) -> Command {
    let path = std::env::current_exe().unwrap().parent().unwrap().with_file_name(program);
    assert!(path.exists(), "{} is missing: run `cargo test` in the workspace's root", path.display());
    let mut command = Command::new(path);
    // No setting of this machine may leak in, and a zone far from UTC shows up mistakes with dates.
    command.env_clear().env("TZ", "Pacific/Auckland").env("SPOTTER_RESEARCH_HOSTS", "none").stdin(Stdio::null());
    command.env("SPOTTER_GARMIN_URL", "off").env("GARMIN_TOKEN_PATH", folder.join("tokens"));
    let environment = std::fs::read_to_string(folder.join("environment")).unwrap_or_default();
    command.envs(environment.lines().filter_map(|line| line.split_once('=')));
    command.args(arguments).arg("--data-dir").arg(folder);
    command
}

/// One that `tests/full` makes.
pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run this through tests/full"))
}

/// A script of `tests/clients`.
pub fn python(script: &str) -> Command {
    let mut command = Command::new(format!("{}/python/bin/python", setting("SPOTTER_TEST_TOOLS")));
    command.arg(format!("{}/clients/{script}", env!("CARGO_MANIFEST_DIR")));
    command
}

/// Likewise.
pub fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(format!("{}/clients/{script}", env!("CARGO_MANIFEST_DIR")));
    command.env("NODE_PATH", format!("{}/node/node_modules", setting("SPOTTER_TEST_TOOLS")));
    command
}

/// Standard output on success; on failure, standard error and then that.
pub fn run(program: &str, folder: &Path, arguments: &[&str]) -> Result<String, String> {
    run_typing(program, folder, arguments, "")
}

pub fn run_typing(program: &str, folder: &Path, arguments: &[&str], typed: &str) -> Result<String, String> {
    let mut keyboard = tempfile::tempfile().unwrap();
    keyboard.write_all(typed.as_bytes()).and_then(|()| keyboard.rewind()).unwrap();
    let output = command(program, folder, arguments).stdin(keyboard).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().trim().to_owned();
    assert_ne!(output.status.code(), Some(101), "{program} panicked: {}", text(output.stderr));
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text([output.stderr, output.stdout].concat())) }
}

/// Killed when dropped, and the test fails then if it ever panicked.
pub struct Running {
    child: Child,
    log: PathBuf,
    lines: mpsc::Receiver<String>,
}

impl Running {
    pub fn start(program: &str, folder: &Path, arguments: &[&str]) -> Self {
        std::fs::create_dir_all(folder).unwrap();
        let log = folder.join(format!("{program}.log"));
        let stderr = File::options().create(true).append(true).open(&log).unwrap();
        let mut child = command(program, folder, arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr)
            .spawn()
            .unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, log, lines }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn type_in(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn next_line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("nothing was printed:\n{}", self.log()))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().unwrap();
    }

    pub fn signal(&self, name: &str) {
        // The shell's own `kill`, since the program of that name is not everywhere.
        assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.id())).status().unwrap().success());
    }

    pub fn terminate(&mut self) -> ExitStatus {
        self.signal("TERM");
        eventually(|| self.child.try_wait().unwrap().ok_or("still running"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
        let log = self.log();
        if std::thread::panicking() {
            eprintln!("--- {}\n{log}", self.log.display());
        } else {
            assert!(!log.contains("panicked"), "{log}");
        }
    }
}
