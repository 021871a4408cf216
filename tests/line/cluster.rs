//! Two relays on one PostgreSQL and one NATS, each with a data folder of its own.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use spotter_link::EnrolmentCode;
use tempfile::TempDir;

use crate::harness::{Client, Running, Wire, easy_40, eventually, run, setting, tempo_30, when, writes};

const KEY: &str = "5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f";
const TURN_TAKEN: &str = "this relay now syncs and delivers";

/// The agent is on the first relay.
struct Cluster {
    _agent: Running,
    relays: [Running; 2],
    clients: [Client; 2],
    /// What stands between the agent and the relays, and between the relays and their two servers.
    balancer: Wire,
    postgres: Wire,
    nats: Wire,
    nats_server: Option<Server>,
    folder: TempDir,
}

/// Killed when dropped.
struct Server(Child);

impl Server {
    fn nats_behind(wire: &Wire) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("nats-server");
        command.args(["-a", "127.0.0.1", "-p", "-1", "--user", "spotter", "--pass", "p@ss", "--ports_file_dir"]);
        let nats = Self(command.arg(folder.path()).stderr(Stdio::null()).spawn().expect("nats-server is missing"));
        let ports: Value = eventually(|| {
            let file = std::fs::read_dir(folder.path()).unwrap().next().ok_or("no ports file")?.unwrap();
            serde_json::from_slice(&std::fs::read(file.path()).unwrap()).map_err(|_| "half a ports file")
        });
        wire.lead_to(ports["nats"][0].as_str().unwrap().strip_prefix("nats://").unwrap());
        nats
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

impl Cluster {
    fn new(time_scale: &str) -> Self {
        let (folder, [balancer, postgres, nats]) = (tempfile::tempdir().unwrap(), [(); 3].map(|()| Wire::new()));
        let (server, schema) = (setting("SPOTTER_TEST_POSTGRES_URL"), format!("spotter_test_{}", fastrand::u64(..)));
        assert!(
            Command::new("psql").args([&server, "-qc", &format!("create schema {schema}")]).status().unwrap().success()
        );
        let address = server.split(['@', '/']).nth(3).unwrap();
        postgres.lead_to(address);
        let nats_server = Some(Server::nats_behind(&nats));
        let environment = format!(
            "DATABASE_URL={}?options[search_path]={schema}\nNATS_URL=nats://spotter:p%40ss@{}\n\
             SPOTTER_CREDENTIALS_KEY={KEY}\nPUBLIC_URL=https://{}",
            server.replace(address, &postgres.address),
            nats.address,
            balancer.address,
        );
        let [one, two, desk] = ["one", "two", "desk"].map(|name| {
            std::fs::create_dir(folder.path().join(name)).unwrap();
            std::fs::write(folder.path().join(name).join("environment"), &environment).unwrap();
            folder.path().join(name)
        });
        // At once, so that they race to make the tables and the certificate.
        let serve = ["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"];
        let relays = [one, two].map(|folder| Running::start("spotter-relay", &folder, &serve));
        let addresses = relays.each_ref().map(|relay| relay.next_line().replace("http://", ""));
        balancer.lead_to(&addresses[0]);

        let admin = |line: &str| run("spotter-relay", &desk, &Vec::from_iter(line.split(' '))).unwrap();
        admin("athlete add ada");
        let token = admin("token create --athlete ada --name test --scopes read,streams,write,machine");
        let (code, home) = (admin("agent add --athlete ada --name garage"), folder.path().join("agent"));
        run("spotter-agent", &home, &["enroll", &code]).unwrap();
        let log = home.join("machines.log");
        let options = ["run", "--simulate", "--time-scale", time_scale, "--machine-log", log.to_str().unwrap()];
        let _agent = Running::start("spotter-agent", &home, &options);
        let fingerprint = Some(code.parse::<EnrolmentCode>().unwrap().fingerprint.unwrap());
        let clients = addresses.map(|address| Client { address, token: token.clone(), fingerprint });
        clients.iter().for_each(|client| _ = client.wait_for(|status| status["online"] == true));
        Self { _agent, relays, clients, balancer, postgres, nats, nats_server, folder }
    }

    /// With the belt moving, as the relay that does not have the agent has seen.
    fn running() -> Self {
        let cluster = Self::new("5");
        cluster.far().start(easy_40());
        cluster.far().wait_for(|status| status["speed_kmh"] == 8.0);
        cluster
    }

    fn far(&self) -> &Client {
        &self.clients[1]
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// On a machine that serves nothing.
    fn admin(&self, line: &str) -> Result<String, String> {
        run("spotter-relay", &self.path("desk"), &Vec::from_iter(line.split(' ')))
    }

    fn belt_was_stopped(&self) -> bool {
        writes(&self.path("agent"), "treadmill").contains(&"0801".into())
    }

    fn stop_fails(&self, with: &str) {
        let error = self.far().call("stop_workout", json!({})).unwrap_err();
        assert!(error.starts_with("Use the safety key") && error.contains("unreachable"), "{error}");
        assert!(error.contains(with) && !self.belt_was_stopped(), "{error}");
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_workout_is_started_steered_and_stopped_through_the_other_relay() {
    let cluster = Cluster::running();
    for (client, speed) in cluster.clients.iter().zip([8.5, 9.0]) {
        client.call("set_speed", json!({"speed_kmh": speed})).unwrap();
        cluster.far().wait_for(|status| status["speed_kmh"] == speed);
    }
    assert!(cluster.admin("agent revoke garage").unwrap_err().contains("a workout is under way"));
    assert_eq!(cluster.far().call("stop_workout", json!({})).unwrap()["outcome"], "slowing");
    assert!(cluster.belt_was_stopped());
    assert_eq!(cluster.far().activities().len(), 1);
    cluster.far().start(tempo_30());
    cluster.far().wait_for(|status| status["state"] == "running");
    cluster.clients[0].call("stop_workout", json!({})).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn one_relay_serves_the_providers_and_the_other_takes_over_when_it_dies() {
    let mut cluster = Cluster::new("1");
    let has_turn = |relay: &Running| relay.log().contains(TURN_TAKEN);
    let first = eventually(|| cluster.relays.iter().position(has_turn).ok_or("nobody has the turn"));
    assert!(!has_turn(&cluster.relays[1 - first]));
    cluster.relays[first].kill();
    eventually(|| when(has_turn(&cluster.relays[1 - first]), |has| *has));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_workout_outlives_its_relay_and_is_stopped_through_the_other() {
    let mut cluster = Cluster::running();
    cluster.relays[0].kill();
    cluster.far().wait_for(|status| status["online"] == false);
    cluster.stop_fails("garage");

    cluster.balancer.lead_to(&cluster.far().address);
    assert_eq!(cluster.far().activities().len(), 1);
    assert_eq!(cluster.far().status()["last_workout"]["ended"], "stopped");
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_stop_crosses_relays_while_postgres_is_stalled() {
    let cluster = Cluster::running();
    cluster.postgres.cut();
    assert!(cluster.far().call("get_profile", json!({})).unwrap_err().starts_with("503"));
    assert_eq!(cluster.far().call("stop_workout", json!({})).unwrap()["outcome"], "slowing");
    eventually(|| when(cluster.relays.each_ref().map(Running::log).concat(), |log| log.contains("lost its turn")));
    cluster.postgres.mend();
    eventually(|| cluster.far().call("get_activity", json!({"activityId": "latest"})));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn without_nats_a_stop_says_unreachable_and_arrives_once_it_is_back() {
    let mut cluster = Cluster::running();
    cluster.nats.cut();
    cluster.stop_fails("did not answer");
    cluster.nats_server = None;
    eventually(|| when(cluster.relays[1].log(), |log| log.contains("cannot reach NATS")));
    cluster.stop_fails("lost touch with the others");
    cluster.far().wait_for(|status| status["online"] == false);
    cluster.clients[0].call("set_speed", json!({"speed_kmh": 8.5})).unwrap();

    cluster.nats_server = Some(Server::nats_behind(&cluster.nats));
    cluster.nats.mend();
    assert_eq!(cluster.far().wait_for(|status| status["state"] == "idle")["last_workout"]["ended"], "stopped");
    assert!(!cluster.relays[1].log().contains("p@ss") && !cluster.relays[1].log().contains("p%40ss"));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_revocation_reaches_relays_that_cannot_read_the_database() {
    let cluster = Cluster::new("1");
    let (desk, direct) = (cluster.path("desk/environment"), setting("SPOTTER_TEST_POSTGRES_URL"));
    let environment = std::fs::read_to_string(&desk).unwrap();
    let address = direct.split(['@', '/']).nth(3).unwrap();
    std::fs::write(&desk, environment.replace(&cluster.postgres.address, address)).unwrap();
    cluster.postgres.cut();
    cluster.far().call("stop_workout", json!({})).unwrap();
    cluster.admin("token revoke test").unwrap();
    for client in &cluster.clients {
        eventually(|| {
            when(client.call("stop_workout", json!({})).err(), |error| {
                error.as_ref().is_some_and(|it| it.starts_with("503"))
            })
        });
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn any_relay_honours_anothers_link_and_one_with_another_key_does_not_start() {
    let cluster = Cluster::new("1");
    let link = cluster.clients[0].call("export_data", json!({})).unwrap();
    let url = link["url"].as_str().unwrap();
    assert_eq!(cluster.far().get(&url[url.find("/export/").unwrap()..]), 200);

    let desk = cluster.path("desk/environment");
    std::fs::write(&desk, std::fs::read_to_string(&desk).unwrap().replace(KEY, &"0".repeat(64))).unwrap();
    assert!(
        cluster.admin("serve --listen 127.0.0.1:0").unwrap_err().contains("SPOTTER_CREDENTIALS_KEY: is not the key")
    );
}

#[test]
#[ignore = "needs PostgreSQL, NATS and Caddy"]
fn the_shipped_balancer_takes_a_stop_past_a_frozen_relay() {
    let cluster = Cluster::running();
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (settings, log) = (cluster.path("Caddyfile"), cluster.path("caddy.log"));
    let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/../docker/Caddyfile");
    std::fs::write(&settings, format!("{{\nadmin off\ndefault_bind 127.0.0.1\n}}\nimport {shipped}\n")).unwrap();
    let mut caddy = Command::new("caddy");
    caddy.args(["run", "--config"]).arg(settings).stderr(std::fs::File::create(&log).unwrap());
    caddy.env("HOME", cluster.path("caddy")).env("SPOTTER_DOMAIN", format!("http://{address}"));
    // The relay that it prefers is the one without the agent.
    caddy.env("SPOTTER_RELAYS", format!("{} {}", cluster.far().address, cluster.clients[0].address));
    let _caddy = Server(caddy.spawn().expect("caddy is missing"));
    let client = Client { address, fingerprint: None, ..cluster.far().clone() };
    eventually(|| client.call("get_status", json!({})));

    cluster.relays[1].signal("STOP");
    eventually(|| when(std::fs::read_to_string(&log).unwrap(), |log| log.contains("HTTP request failed")));
    assert_eq!(client.call("stop_workout", json!({})).unwrap()["outcome"], "slowing");
    assert!(cluster.belt_was_stopped());
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_clusters_backup_serves_its_agents_and_tokens_without_the_key() {
    let cluster = Cluster::new("1");
    let (backup, new) = (cluster.path("all.zip").display().to_string(), cluster.path("new"));
    assert!(cluster.admin(&format!("backup {backup}")).unwrap().contains("from PostgreSQL; athletes: 1"));
    run("spotter-relay", &new, &["restore", &backup]).unwrap();
    let relay = Running::start("spotter-relay", &new, &["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"]);
    let client = Client { address: relay.next_line().replace("http://", ""), ..cluster.far().clone() };
    cluster.balancer.lead_to(&client.address);
    drop(cluster.relays);
    client.wait_for(|status| status["online"] == true);
}
