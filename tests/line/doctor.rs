//! `doctor` on the real radio code, against a private D-Bus whose BlueZ has one thing wrong.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::harness::{command, python};

const TRAINER: &str = "AA:00:00:00:00:01";

struct Helper(Child);

impl Helper {
    /// Returns once it has printed a line.
    fn start(command: &mut Command) -> Self {
        let mut helper = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        assert!(
            BufReader::new(helper.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap() > 0,
            "{command:?} failed"
        );
        helper
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn report(fault: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (bus, config) = (format!("unix:path={}/bus", folder.path().display()), folder.path().join("bus.conf"));
    let denied = if fault == "no-permission" { "<deny send_destination='org.bluez'/>" } else { "" };
    let policy = format!("<allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/>{denied}");
    std::fs::write(
        &config,
        format!("<busconfig><listen>{bus}</listen><policy context='default'>{policy}</policy></busconfig>"),
    )
    .unwrap();
    let _daemon = Helper::start(Command::new("dbus-daemon").arg("--print-address").arg("--config-file").arg(config));
    let _bluez = Helper::start(python("broken_bluez.py").args([fault, TRAINER]).env("DBUS_SYSTEM_BUS_ADDRESS", &bus));

    let mut doctor = command("spotter-agent", folder.path(), &["doctor"]);
    let output = doctor.env("DBUS_SYSTEM_BUS_ADDRESS", &bus).env("TRAINER_BLE_ADDR", TRAINER).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs dbus-daemon and Python's dbus-fast"]
fn each_bluetooth_fault_gets_its_own_fix() {
    for (fault, fix) in [
        ("no-service", "systemctl start bluetooth"),
        ("no-permission", "add it to the bluetooth group"),
        ("no-adapter", "plug one in"),
        ("blocked", "rfkill unblock bluetooth"),
        ("held", "held by another app on this computer"),
    ] {
        let report = report(fault);
        let problems: Vec<_> = report.lines().filter(|line| line.starts_with("PROBLEM")).collect();
        assert!(matches!(problems[..], [only] if only.contains(fix)), "{fault}:\n{report}");
    }
}
