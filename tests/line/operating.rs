//! What an operator sees from outside: traces, metrics, logs, systemd's notices and the disk.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::{Value, json};

use crate::harness::{Client, Gym, Running, easy_40, eventually, run, when};

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const CLIENT_SPAN: &str = "00f067aa0ba902b7";

/// An OTLP receiver. It keeps each span with the name of its service.
struct Collector {
    environment: String,
    spans: Arc<Mutex<Vec<(String, Span)>>>,
}

impl Collector {
    fn new() -> Self {
        let (listener, spans) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let environment = format!(
            "OTEL_EXPORTER_OTLP_ENDPOINT=http://{}\nOTEL_BSP_SCHEDULE_DELAY=50",
            listener.local_addr().unwrap()
        );
        let kept = spans.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(|stream| BufReader::new(stream.unwrap())) {
                let head: Vec<_> =
                    (&mut stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let mut body = vec![0; length.unwrap_or_default()];
                if head.first().is_none_or(|line| line != "POST /v1/traces HTTP/1.1")
                    || stream.read_exact(&mut body).is_err()
                {
                    continue;
                }
                for batch in ExportTraceServiceRequest::decode(&*body).unwrap().resource_spans {
                    let service = attribute(&batch.resource.unwrap().attributes, "service.name");
                    let spans = batch.scope_spans.into_iter().flat_map(|scope| scope.spans);
                    kept.lock().unwrap().extend(spans.map(|span| (service.clone(), span)));
                }
                stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").ok();
            }
        });
        Self { environment, spans }
    }

    /// The first child of `parent`, its first child, and so on.
    fn line_from(&self, mut parent: Vec<u8>) -> Vec<(String, Span)> {
        let spans = self.spans.lock().unwrap();
        let child = || {
            let children = spans.iter().filter(|(_, span)| span.parent_span_id == parent);
            let first = children.min_by_key(|(_, span)| span.start_time_unix_nano)?;
            parent = first.1.span_id.clone();
            Some(first.clone())
        };
        std::iter::from_fn(child).collect()
    }
}

fn attribute(attributes: &[KeyValue], key: &str) -> String {
    match attributes.iter().find(|it| it.key == key).and_then(|it| it.value.clone()?.value) {
        Some(any_value::Value::StringValue(text)) => text,
        other => format!("{other:?}"),
    }
}

fn running(environment: &str) -> Gym {
    let gym = Gym::with_environment(environment, "", &["--time-scale", "5"]);
    gym.client.start(easy_40());
    gym.client.wait_for(|status| status["speed_kmh"] == 8.0);
    gym
}

#[test]
fn a_clients_trace_is_followed_from_the_tool_call_to_the_bluetooth_write() {
    let collector = Collector::new();
    let gym = running(&collector.environment);
    let params = json!({"name": "stop_workout", "_meta": {"traceparent": format!("00-{TRACE}-{CLIENT_SPAN}-01")}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    assert!(gym.client.post(&request.to_string()).unwrap().1.contains("slowing"));

    let line = eventually(|| when(collector.line_from(hex::decode(CLIENT_SPAN).unwrap()), |line| line.len() == 4));
    assert_eq!(
        Vec::from_iter(line.iter().map(|(service, span)| format!("{service}: {}", span.name))),
        [
            "spotter-relay: tools/call stop_workout",
            "spotter-relay: link command",
            "spotter-agent: agent command",
            "spotter-agent: bluetooth write",
        ]
    );
    assert!(line.iter().all(|(_, span)| hex::encode(&span.trace_id) == TRACE));
    assert_eq!(
        ["device", "op_code", "delivered"].map(|key| attribute(&line[3].1.attributes, key)),
        ["treadmill", "Some(IntValue(8))", "Some(BoolValue(true))"]
    );
    let everything = format!("{:?}", collector.spans.lock().unwrap());
    assert!(everything.contains("tools/call start_workout"));
    assert!(!["\"ada", "Easy 40", &gym.client.token].iter().any(|private| everything.contains(private)));
}

#[test]
fn a_collector_that_never_answers_holds_up_neither_a_stop_nor_an_exit() {
    let deaf = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", deaf.local_addr().unwrap());
    let mut gym = running(&format!("OTEL_EXPORTER_OTLP_ENDPOINT={endpoint}\nOTEL_BSP_SCHEDULE_DELAY=1"));
    assert_eq!(gym.client.call("stop_workout", json!({})).unwrap()["outcome"], "slowing");
    assert!(gym.agent.terminate().success() && gym.relay.terminate().success());
}

#[test]
fn metrics_count_calls_and_stops_for_their_own_token_alone() {
    let mut gym = running("SPOTTER_METRICS_TOKEN=scraper");
    let scraper = Client { token: "scraper".into(), ..gym.client.clone() };
    let shows = |lines: &[&str]| {
        let (status, text) = scraper.send("GET /metrics", "").unwrap();
        assert!(status == 200 && !text.contains("ada") && !text.contains("garage"), "{text}");
        lines.iter().for_each(|line| assert!(text.contains(&format!("\nspotter_{line}\n")), "no {line} in {text}"));
    };
    shows(&["agents_online 1", "workouts_under_way 1", "database_up 1", "stops_total{outcome=\"unreachable\"} 0"]);
    assert_eq!((gym.client.get("/metrics"), scraper.call("get_status", json!({})).is_ok()), (401, false));

    gym.client.call("set_speed", json!({"speed_kmh": 99})).unwrap_err();
    gym.agent.kill();
    gym.client.wait_for(|status| status["online"] == false);
    gym.client.call("stop_workout", json!({})).unwrap_err();
    shows(&[
        "agents_enrolled 1",
        "agents_online 0",
        "tool_calls_total{tool=\"start_workout\",outcome=\"ok\"} 1",
        "tool_calls_total{tool=\"set_speed\",outcome=\"refused\"} 1",
        "tool_call_seconds_count{tool=\"stop_workout\"} 1",
        "stops_total{outcome=\"unreachable\"} 1",
        "http_refusals_total{code=\"invalid_token\"} 2",
    ]);
    assert_eq!(Gym::new(&[]).client.get("/metrics"), 404);
}

#[test]
fn logs_are_json_and_at_no_level_hold_a_credential_or_a_tools_arguments() {
    for link in ["grpc", "websocket"] {
        let environment = "SPOTTER_LOG_FORMAT=json\nRUST_LOG=trace";
        let gym = Gym::with_environment(environment, &format!("link = {link:?}"), &["--time-scale", "5"]);
        gym.client.start(easy_40());
        gym.client.wait_for(|status| status["speed_kmh"] == 8.0);
        gym.client.call("log_wellness", json!({"weightKg": 71.875, "words": "a private ache"})).unwrap();
        gym.client.call("log_wellness", json!({"weight_kg": "a private ache"})).unwrap_err();
        gym.client.call("stop_workout", json!({})).unwrap();
        gym.client.activities();

        let enrolment = std::fs::read(gym.agent_dir().join("enrolment.json")).unwrap();
        let credential = serde_json::from_slice::<Value>(&enrolment).unwrap()["credential"].take();
        let log = gym.relay.log() + &gym.agent.log();
        let lines = Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        assert!(lines.iter().any(|line| line["message"] == "stop" && line["outcome"] == "slowing"), "{log}");
        for private in [&gym.client.token, credential.as_str().unwrap(), "private ache", ":71.875", "bpm", "kmh"] {
            assert!(!log.contains(private), "{private} is in {log}");
        }
    }
}

#[test]
fn a_bad_setting_for_logs_or_traces_is_named_and_keeps_nobody_from_stopping() {
    let gym = running("RUST_LOG=a=b=c\nSPOTTER_LOG_FORMAT=xml\nOTEL_EXPORTER_OTLP_ENDPOINT=collector");
    assert!(gym.locally(&["stop"]).unwrap().starts_with("slowing"));
    let log = gym.agent.log();
    assert!(["RUST_LOG: ", "SPOTTER_LOG_FORMAT: ", "_ENDPOINT: "].iter().all(|name| log.contains(name)), "{log}");
}

#[test]
fn each_service_tells_systemd_that_it_is_ready_and_goes_on_feeding_the_watchdog() {
    let services = [
        ("spotter-agent", ["run", "--simulate"].as_slice(), "status"),
        ("spotter-relay", &["serve", "--listen", "127.0.0.1:0"], "health"),
    ];
    for (program, arguments, check) in services {
        let folder = tempfile::tempdir().unwrap();
        let (folder, socket) = (folder.path(), folder.path().join("notify"));
        let systemd = UnixDatagram::bind(&socket).unwrap();
        systemd.set_nonblocking(true).unwrap();
        std::fs::write(folder.join("environment"), format!("NOTIFY_SOCKET={}", socket.display())).unwrap();
        let mut notice = [0; 64];
        let mut next = || {
            let length = eventually(|| systemd.recv(&mut notice));
            String::from_utf8_lossy(&notice[..length]).trim().to_owned()
        };
        let mut service = Running::start(program, folder, arguments);
        assert_eq!(next(), "READY=1");
        run(program, folder, &[check]).unwrap();
        assert_eq!([next(), next(), next()], ["WATCHDOG=1"; 3]);
        assert!(service.terminate().success());
        run(program, folder, &[check]).unwrap_err();
    }
}

#[test]
fn an_agent_at_its_disk_limit_says_so_and_starts_nothing() {
    let mut gym = Gym::with_settings("max_disk_mb = 1", &[]);
    let kept = gym.agent_dir().join("journal/old.damaged");
    std::fs::write(&kept, vec![0; 1_000_000]).unwrap();
    gym.restart_agent();
    gym.client.wait_for(|status| status["warnings"].to_string().contains("max_disk_mb"));
    gym.client.call("create_workout", easy_40()).unwrap();
    assert!(gym.client.call("start_workout", json!({"workout_id": "easy"})).unwrap_err().starts_with("disk_full"));
    assert!(kept.exists());
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    for (program, command) in [("spotter-agent", "enroll"), ("spotter-relay", "restore")] {
        let folder = tempfile::tempdir().unwrap();
        assert!(run(program, folder.path(), &["completions", "bash"]).unwrap().contains(command));
        run(program, folder.path(), &["man", folder.path().to_str().unwrap()]).unwrap();
        assert!(folder.path().join(format!("{program}-{command}.1")).exists());
    }
}
