//! What the relay counts. Every label is a word of the relay's own, so none names a person or grows in number.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use spotter_model::gym::StopOutcome;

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
    pub fn register(&self, registry: &mut Registry) {
        registry.register("tool_calls", "Tool calls that have ended", self.calls.clone());
        registry.register("tool_call_seconds", "From a call's arrival to its answer", self.call_seconds.clone());
        registry.register("stops", "Stops sent to an agent, by what came of them", self.stops.clone());
        registry.register("http_refusals", "Requests that were turned away before any tool", self.refusals.clone());
    }

    pub fn is_database_up(&self) -> bool {
        self.is_database_up.load(Ordering::Relaxed)
    }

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
