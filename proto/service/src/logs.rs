//! Logs on standard error, and the spans that go to a collector.

use std::io::{self, IsTerminal};

use anyhow::{anyhow, bail};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::{traces, variable};

/// Sends the last spans when it is dropped.
pub struct Diagnostics(Option<SdkTracerProvider>);

impl Diagnostics {
    /// Reads `RUST_LOG`, `SPOTTER_LOG_FORMAT` and OpenTelemetry's variables. A bad one is named in the log and passed
    /// over, since it must not keep `stop` from running.
    pub fn start(program: &'static str) -> Self {
        let mut problems = vec![];
        let wanted = wanted().map_err(|problem| problems.push(problem)).unwrap_or_else(|()| usual());
        let as_json = as_json().map_err(|problem| problems.push(problem)).unwrap_or_default();
        let provider = traces::provider(program).map_err(|problem| problems.push(problem)).unwrap_or_default();

        let (has_traces, allowed) = (provider.is_some(), allowed());
        let filter = filter_fn(move |about| match about.is_span() {
            true => has_traces && about.target().starts_with("spotter"),
            false => [&allowed, &wanted].iter().all(|targets| targets.would_enable(about.target(), about.level())),
        });
        let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
        let lines = match as_json {
            true => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
            false => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        };
        tracing_subscriber::registry().with(provider.as_ref().map(traces::layer)).with(lines).with(filter).init();
        problems.iter().for_each(|problem| tracing::error!("{problem:#}"));
        Self(provider)
    }
}

impl Drop for Diagnostics {
    fn drop(&mut self) {
        self.0.iter().for_each(traces::flush);
    }
}

/// Whatever `RUST_LOG` says. Below these levels, libraries log headers, queries and tools' arguments.
fn allowed() -> Targets {
    Targets::new().with_default(Level::WARN).with_targets([
        ("spotter", LevelFilter::TRACE),
        ("sqlx", LevelFilter::ERROR),
        ("rmcp", LevelFilter::OFF),
        ("async_nats", LevelFilter::OFF),
    ])
}

fn usual() -> Targets {
    Targets::new().with_default(Level::INFO)
}

fn wanted() -> anyhow::Result<Targets> {
    let Some(text) = variable("RUST_LOG") else { return Ok(usual()) };
    text.parse().map_err(|error| anyhow!("RUST_LOG: {error}; give a level, or a list such as info,spotter_agent=debug"))
}

fn as_json() -> anyhow::Result<bool> {
    match variable("SPOTTER_LOG_FORMAT").map(|text| text.to_ascii_lowercase()).as_deref() {
        None | Some("text") => Ok(false),
        Some("json") => Ok(true),
        Some(_) => bail!("SPOTTER_LOG_FORMAT: must be text or json"),
    }
}
