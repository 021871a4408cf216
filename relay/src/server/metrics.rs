//! `/metrics`, for Prometheus.

use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use crate::auth::bearer;
use crate::bus::Topic;
use crate::edge::Rejection;
use crate::relay::Shared;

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
    metrics.register(&mut registry);
    let enrolled = || directory.agents.values().filter(|agent| agent.credential.is_some());
    let online =
        Vec::from_iter(enrolled().filter_map(|agent| Some(shared.agents.live(&agent.id)?.status.workout.is_some())));
    let mut gauge = |name, help, value: usize| registry.register(name, help, ConstGauge::new(value as i64));
    gauge("agents_enrolled", "Agents that hold a credential", enrolled().count());
    gauge("agents_online", "Agents that are reporting, to any relay", online.len());
    gauge("workouts_under_way", "Of those, the ones with a workout", online.iter().filter(|busy| **busy).count());
    gauge("database_up", "Whether the database answers", metrics.is_database_up().into());
    if let Some(bus) = &shared.bus {
        gauge("nats_up", "Whether the other relays can be reached", bus.is_up(Topic::Commands).into());
    }
    registry
}
