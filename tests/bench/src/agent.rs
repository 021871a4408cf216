//! A real agent on a real relay, and what the agent costs. The simulator runs inside it, and is counted with it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::Client;
use crate::process::{Process, command, run, serve, until};
use crate::table::row;

/// A trainer, a strap, a power meter and a cadence sensor, which stay connected.
pub const BIKE: &str = "auto_record = true\n[treadmill]\naddress = ''\n[foot_pod]\naddress = ''";
/// A treadmill, a strap and a foot pod, likewise.
pub const BELT: &str =
    "auto_record = true\n[trainer]\naddress = ''\n[power_meter]\naddress = ''\n[cadence_sensor]\naddress = ''";
const WEEK_SCALE: u64 = 1000;

pub struct Gym {
    pub agent: Process,
    pub relay: Process,
    pub address: String,
    token: String,
    pub folder: TempDir,
}

impl Gym {
    pub fn new(settings: &str, time_scale: u64) -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        let admin = |line: &str| run("spotter-relay", folder.path(), &Vec::from_iter(line.split(' ')));
        admin("athlete add ann --time-zone UTC")?;
        let token = admin("token create --athlete ann --name bench --scopes write,machine")?;
        let (relay, address) = serve(folder.path())?;
        run("spotter-agent", folder.path(), &["enroll", &admin("agent add --athlete ann --name gym")?])?;
        std::fs::write(folder.path().join("agent.toml"), settings)?;
        let mut agent = command("spotter-agent", folder.path(), &["run", "--simulate"])?;
        agent.envs(unit_environment());
        agent.args(["--time-scale", &time_scale.to_string(), "--machine-log"]).arg(folder.path().join("machine.log"));
        let gym = Self { agent: Process::start(&mut agent)?, relay, address, token, folder };
        gym.wait_for("the agent", |status| status["online"] == true)?;
        Ok(gym)
    }

    pub fn client(&self) -> anyhow::Result<Client> {
        Client::connect(&self.address, &self.token)
    }

    pub fn machine_log(&self) -> PathBuf {
        self.folder.path().join("machine.log")
    }

    /// Starts an hour's ride.
    pub fn ride(&self) -> anyhow::Result<Value> {
        let steps = [150, 220, 160, 240].map(|watts| json!({"duration_secs": 900, "power_w": watts}));
        let mut client = self.client()?;
        client.call(
            "create_workout",
            json!({"workout_id": "hour", "name": "An hour", "sport": "cycling", "steps": steps}),
        )?;
        Ok(client.call("start_workout", json!({"workout_id": "hour"}))?["activity_id"].take())
    }

    pub fn wait_for(&self, what: &str, holds: impl Fn(&Value) -> bool) -> anyhow::Result<()> {
        until(what, || Ok(holds(&self.client()?.call("get_status", json!({}))?).then_some(())))
    }
}

/// What the packaged agent is run with.
fn unit_environment() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../../../systemd/spotter-agent.service").lines();
    let settings = lines.filter_map(|line| line.strip_prefix("Environment=")).flat_map(str::split_whitespace);
    settings.filter_map(|setting| setting.split_once('='))
}

pub fn riding() -> anyhow::Result<()> {
    let gym = Gym::new(BIKE, 1)?;
    gym.ride()?;
    let is_connected = |device: &&Value| device["connected"] == true;
    let has_four =
        |status: &Value| status["devices"].as_array().is_some_and(|all| all.iter().filter(is_connected).count() == 4);
    gym.wait_for("a ride with four devices", |status| status["state"] == "running" && has_four(status))?;
    let (cpu, resident) = (gym.agent.cpu_share(Duration::from_secs(60))?, gym.agent.resident_mb()?);
    row(
        "Agent in a ride with four devices",
        "15 MB, 1 % of a core",
        format!("{resident:.1} MB, {cpu:.2} %"),
        resident <= 15.0 && cpu <= 1.0,
    );
    Ok(())
}

/// An hour's ride each day. The simulated athlete comes once for each connection, so that ends with the ride.
pub fn week() -> anyhow::Result<()> {
    let (gym, mut evenings) = (Gym::new(&BIKE.replace("true", "false"), WEEK_SCALE)?, vec![]);
    for _ in 0..7 {
        let id = gym.ride()?;
        until("the ride's delivery", || gym.client()?.call("get_activity", json!({"activityId": id})).map(Some))?;
        std::thread::sleep(Duration::from_secs(23 * 3600 / WEEK_SCALE));
        evenings.push(gym.agent.resident_mb()?);
    }
    let (first, last) = evenings.first().zip(evenings.last()).context("no days")?;
    let most = evenings.iter().copied().fold(0.0, f64::max);
    let peak = gym.agent.peak_mb()?;
    let measured =
        format!("{first:.1} MB after a day, {last:.1} after seven, {most:.1} at most; {peak:.1} while saving");
    row("Agent over a simulated week", "15 MB, and flat", measured, most <= 15.0 && last - first < 1.0);
    Ok(())
}
