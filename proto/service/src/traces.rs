//! OpenTelemetry traces, over OTLP and HTTP. Without an endpoint in the environment, no span is ever made.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, ensure};
use bytes::Bytes;
use http::{Request, Response};
use opentelemetry::KeyValue;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry_http::{HttpClient, HttpError};
use opentelemetry_otlp::{SpanExporter, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use spotter_model::TraceParent;
use spotter_provider::http::Http;
use tracing::{Span, Subscriber};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::Layer;
use tracing_subscriber::registry::LookupSpan;

use crate::variable;

/// The header, and the key in an MCP request's `_meta`.
pub const PARENT: &str = "traceparent";
const ENDPOINTS: [&str; 2] = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"];
const EXPORT_LIMIT: Duration = Duration::from_secs(10);
const FLUSH_LIMIT: Duration = Duration::from_secs(2);

/// Puts a new `span` in the trace that another process began.
pub fn continuing(parent: Option<&TraceParent>, span: Span) -> Span {
    if let Some(parent) = parent.filter(|_| !span.is_disabled()) {
        let carrier = HashMap::from([(PARENT.to_owned(), parent.to_string())]);
        span.set_parent(TraceContextPropagator::new().extract(&carrier)).ok();
    }
    span
}

/// What lets another process go on from `span`.
pub fn parent(span: &Span) -> Option<TraceParent> {
    let mut carrier = HashMap::new();
    TraceContextPropagator::new().inject_context(&span.context(), &mut carrier);
    carrier.remove(PARENT)?.parse().ok()
}

/// Spans wait in a queue of 2,048 for a thread of their own. When it is full, new ones are dropped.
pub(crate) fn provider(program: &'static str) -> anyhow::Result<Option<SdkTracerProvider>> {
    let Some((name, endpoint)) = ENDPOINTS.into_iter().find_map(|name| Some((name, variable(name)?))) else {
        return Ok(None);
    };
    let is_url = ["http://", "https://"].iter().any(|scheme| endpoint.starts_with(scheme));
    ensure!(is_url, "{name}: must be a URL, such as http://127.0.0.1:4318");
    let exporter = SpanExporter::builder().with_http().with_http_client(Courier::default()).build();
    // Its own error quotes the value, which may hold a key.
    let exporter = exporter.ok().with_context(|| format!("{name}: this, or another OTEL_EXPORTER_ setting, is bad"))?;
    let resource = Resource::builder()
        .with_service_name(variable("OTEL_SERVICE_NAME").unwrap_or(program.into()))
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    // Log lines name people, so none is attached to a span.
    let provider = SdkTracerProvider::builder().with_resource(resource.build()).with_max_events_per_span(0);
    Ok(Some(provider.with_batch_exporter(exporter).build()))
}

pub(crate) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(provider: &SdkTracerProvider) -> impl Layer<S> + use<S> {
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("spotter"));
    let layer = layer.with_error_events_to_status(false).with_error_records_to_exceptions(false);
    layer.with_location(false).with_threads(false).with_target(false).with_tracked_inactivity(false)
}

pub(crate) fn flush(provider: &SdkTracerProvider) {
    provider.shutdown_with_timeout(FLUSH_LIMIT).ok();
}

#[derive(Debug, Default)]
struct Courier {
    is_failing: AtomicBool,
}

#[async_trait::async_trait]
impl HttpClient for Courier {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let sent = post(request);
        let problem = match &sent {
            Ok(response) => (!response.status().is_success()).then(|| format!("HTTP {}", response.status())),
            Err(error) => Some(error.to_string()),
        };
        if let (false, Some(problem)) = (self.is_failing.swap(problem.is_some(), Ordering::Relaxed), problem) {
            tracing::warn!(problem, "the collector takes no traces");
        }
        sent
    }
}

/// It blocks the exporter's thread, which has no runtime.
fn post(request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
    let (head, body) = request.into_parts();
    let request =
        head.headers.iter().fold(Request::post(head.uri), |request, (name, value)| request.header(name, value));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let http = Http::new()?;
    let answer = runtime.block_on(async { tokio::time::timeout(EXPORT_LIMIT, http.send(request, body)).await })??;
    Ok(Response::builder().status(answer.status).body(answer.body)?)
}
