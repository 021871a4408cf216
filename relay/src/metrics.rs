//! `/metrics`, for Prometheus. Every label is a word of the relay's own, so none names a person or grows in number.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use spotter_model::gym::StopOutcome;

use crate::auth::bearer;
use crate::cluster::Topic;
use crate::relay::Shared;
use crate::server::Rejection;

const SECONDS: [f64; 10] = [0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 25.0];
/// The codes that mean the relay let the caller down. Any other is the caller's or the gym's to mend.
const FAULTS: [&str; 3] = ["internal_error", "storage_unavailable", "timed_out"];

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    calls: Family<Labels<2>, Counter>,
    call_seconds: Family<Labels<1>, Histogram>,
    stops: Family<Labels<1>, Counter>,
    refusals: Family<Labels<1>, Counter>,
    is_database_up: AtomicBool,
}

impl Metrics {
    pub fn note_call(&self, tool: &'static str, code: &str, took: Duration) {
        let outcome = match code {
            "ok" => "ok",
            _ if FAULTS.contains(&code) => "failed",
            _ => "refused",
        };
        self.calls.get_or_create(&[("tool", tool), ("outcome", outcome)]).inc();
        self.call_seconds.get_or_create(&[("tool", tool)]).observe(took.as_secs_f64());
    }

    pub fn note_stop(&self, outcome: StopOutcome) {
        self.stops.get_or_create(&[("outcome", outcome.as_str())]).inc();
    }

    pub fn note_refusal(&self, code: &'static str) {
        self.refusals.get_or_create(&[("code", code)]).inc();
    }

    pub fn note_database(&self, is_up: bool) {
        self.is_database_up.store(is_up, Ordering::Relaxed);
    }
}

impl Default for Metrics {
    fn default() -> Self {
        let stops = Family::default();
        // From zero, so that an alert sees the first failure as a rise.
        StopOutcome::ALL.iter().for_each(|outcome| drop(stops.get_or_create(&[("outcome", outcome.as_str())])));
        Self {
            calls: Family::default(),
            call_seconds: Family::new_with_constructor(|| Histogram::new(SECONDS)),
            stops,
            refusals: Family::default(),
            is_database_up: AtomicBool::new(true),
        }
    }
}

/// From memory, so it answers while the database does not.
pub async fn answer(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Result<impl IntoResponse, Rejection> {
    let off = || Rejection::new(StatusCode::NOT_FOUND, "metrics_off", "set SPOTTER_METRICS_TOKEN to serve metrics");
    if bearer(&headers) != Some(shared.settings.metrics_token.as_ref().ok_or_else(off)?.digest()) {
        let message = "send the header `Authorization: Bearer TOKEN`, with the value of SPOTTER_METRICS_TOKEN";
        let mut rejection = Rejection::invalid_token();
        rejection.message = message.into();
        return Err(rejection);
    }
    let mut text = String::new();
    // Writing to a string cannot fail.
    prometheus_client::encoding::text::encode(&mut text, &registry(&shared)).ok();
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

fn registry(shared: &Shared) -> Registry {
    let (metrics, directory) = (&shared.metrics, shared.directory());
    let mut registry = Registry::with_prefix("spotter");
    registry.register("build", "The relay's version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
    registry.register("tool_calls", "Tool calls that have ended", metrics.calls.clone());
    registry.register("tool_call_seconds", "From a call's arrival to its answer", metrics.call_seconds.clone());
    registry.register("stops", "Stops sent to an agent, by what came of them", metrics.stops.clone());
    registry.register("http_refusals", "Requests that were turned away before any tool", metrics.refusals.clone());

    let enrolled = || directory.agents.values().filter(|agent| agent.credential.is_some());
    let online =
        Vec::from_iter(enrolled().filter_map(|agent| Some(shared.agents.live(&agent.id)?.status.workout.is_some())));
    let mut gauge = |name, help, value: usize| registry.register(name, help, ConstGauge::new(value as i64));
    gauge("agents_enrolled", "Agents that hold a credential", enrolled().count());
    gauge("agents_online", "Agents that are reporting, to any relay", online.len());
    gauge("workouts_under_way", "Of those, the ones with a workout", online.iter().filter(|busy| **busy).count());
    gauge("database_up", "Whether the database answers", metrics.is_database_up.load(Ordering::Relaxed).into());
    if let Some(bus) = &shared.bus {
        gauge("nats_up", "Whether the other relays can be reached", bus.is_up(Topic::Commands).into());
    }
    registry
}
