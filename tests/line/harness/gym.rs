//! Whole installations.

use std::path::{Path, PathBuf};

use serde_json::Value;
use spotter_link::EnrolmentCode;
use tempfile::TempDir;

use super::wire::Wire;
use super::{Client, Running, eventually, run, when};

/// A relay and an agent, set up by their own commands. The link and the MCP client both use TLS.
pub struct Gym {
    pub relay: Running,
    pub agent: Running,
    pub wire: Wire,
    /// The athlete `ada`, with every scope that she needs.
    pub client: Client,
    options: Vec<String>,
    folder: TempDir,
}

impl Gym {
    /// `options` go to `spotter-agent run --simulate`.
    pub fn new(options: &[&str]) -> Self {
        Self::with_settings("", options)
    }

    pub fn with_settings(settings: &str, options: &[&str]) -> Self {
        Self::with_environment("", settings, options)
    }

    /// `environment` has `NAME=value` lines for both programs.
    pub fn with_environment(environment: &str, settings: &str, options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (relay_dir, agent_dir) = (folder.path().join("relay"), folder.path().join("agent"));
        for folder in [&relay_dir, &agent_dir] {
            std::fs::create_dir(folder).and_then(|()| std::fs::write(folder.join("environment"), environment)).unwrap();
        }
        let admin = |arguments: &[&str]| run("spotter-relay", &relay_dir, arguments).unwrap();
        let wire = Wire::new();
        let (relay, address) = serve(&relay_dir, &wire);
        admin(&["athlete", "add", "ada"]);
        let token = admin(&["token", "create", "--athlete", "ada", "--name", "test", "--scopes", "read,write,machine"]);
        let code = admin(&[
            "agent",
            "add",
            "--athlete",
            "ada",
            "--name",
            "garage",
            "--url",
            &format!("https://{}", wire.address),
        ]);
        run("spotter-agent", &agent_dir, &["enroll", &code]).unwrap();
        std::fs::write(agent_dir.join("agent.toml"), settings).unwrap();
        let fingerprint = Some(code.parse::<EnrolmentCode>().unwrap().fingerprint.unwrap());
        let options: Vec<String> = options.iter().map(ToString::to_string).collect();
        let agent = run_agent(&agent_dir, &options);
        let gym = Self { relay, agent, wire, client: Client { address, token, fingerprint }, options, folder };
        gym.client.wait_for(|status| status["online"] == true);
        gym
    }

    pub fn agent_dir(&self) -> PathBuf {
        self.folder.path().join("agent")
    }

    /// A `spotter-agent` command.
    pub fn locally(&self, arguments: &[&str]) -> Result<String, String> {
        run("spotter-agent", &self.agent_dir(), arguments)
    }

    /// A `spotter-relay` command.
    pub fn admin(&self, arguments: &[&str]) -> String {
        run("spotter-relay", &self.folder.path().join("relay"), arguments).unwrap()
    }

    pub fn client_of(&self, athlete: &str, scopes: &str) -> Client {
        let token = self.admin(&["token", "create", "--athlete", athlete, "--name", scopes, "--scopes", scopes]);
        Client { token, ..self.client.clone() }
    }

    /// Waits on the agent's own status, which needs no relay.
    #[track_caller]
    pub fn wait_locally(&self, holds: impl Fn(&Value) -> bool) -> Value {
        let status =
            || self.locally(&["status", "--json"]).map_or(Value::Null, |line| serde_json::from_str(&line).unwrap());
        eventually(|| when(status(), &holds))
    }

    pub fn restart_relay(&mut self) {
        self.relay.kill();
        (self.relay, self.client.address) = serve(&self.folder.path().join("relay"), &self.wire);
    }

    pub fn restart_agent_with(&mut self, options: &[&str]) {
        self.options = options.iter().map(ToString::to_string).collect();
        self.restart_agent();
    }

    pub fn restart_agent(&mut self) {
        self.agent.kill();
        self.agent = run_agent(&self.agent_dir(), &self.options);
    }
}

fn serve(folder: &Path, wire: &Wire) -> (Running, String) {
    let relay = Running::start("spotter-relay", folder, &["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"]);
    let address = relay.next_line().strip_prefix("http://").unwrap().to_owned();
    wire.lead_to(&address);
    (relay, address)
}

fn run_agent(folder: &Path, options: &[String]) -> Running {
    let log = folder.join("machines.log");
    let mut arguments = vec!["run", "--simulate", "--machine-log", log.to_str().unwrap()];
    arguments.extend(options.iter().map(String::as_str));
    Running::start("spotter-agent", folder, &arguments)
}

pub struct Demo {
    pub process: Running,
    pub client: Client,
    /// What it printed.
    pub ready: Value,
}

impl Demo {
    pub fn new(folder: &Path, options: &[&str]) -> Self {
        let log = folder.join("machines.log");
        let usual = ["--listen", "127.0.0.1:0", "--json", "--no-rate-limits", "--machine-log", log.to_str().unwrap()];
        let process = Running::start("spotter-demo", folder, &[&usual, options].concat());
        let ready: Value = serde_json::from_str(&process.next_line()).unwrap();
        let address = ready["mcp_url"].as_str().unwrap().strip_prefix("http://").unwrap().strip_suffix("/mcp").unwrap();
        let client =
            Client { address: address.into(), token: ready["token"].as_str().unwrap().into(), fingerprint: None };
        Self { process, client, ready }
    }

    pub fn reader(&self) -> Client {
        Client { token: self.ready["read_token"].as_str().unwrap().into(), ..self.client.clone() }
    }
}
