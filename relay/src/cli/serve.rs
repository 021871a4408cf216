//! `spotter-relay serve` and `health`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use http::Request;
use spotter_provider::http::Http;
use spotter_service::Supervisor;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::print;
use crate::Relay;
use crate::data_dir::DataDir;

const WATCHDOG_PERIOD: Duration = Duration::from_secs(1);
const HEALTH_LIMIT: Duration = Duration::from_secs(3);

pub async fn serve(relay: &Relay) -> anyhow::Result<()> {
    let termination = termination()?;
    let address = relay.shared.settings.listen;
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let server = relay.listen(listener).await?;
    print(&server.url())?;
    let _watchdog = AbortOnDropHandle::new(tokio::spawn(show_life(Supervisor::from_env()?)));
    let shutdown = CancellationToken::new();
    let signalled = async {
        termination.await;
        shutdown.cancel();
    };
    tokio::join!(server.run(shutdown.clone()), signalled);
    Ok(())
}

/// Ends at SIGTERM or SIGINT, neither of which ends the process from now on.
pub fn termination() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// A task like those that carry a stop, so it falls silent when they cannot run.
async fn show_life(mut supervisor: Supervisor) {
    supervisor.ready();
    loop {
        supervisor.feed_watchdog();
        tokio::time::sleep(WATCHDOG_PERIOD).await;
    }
}

/// It opens no database, since a relay that has lost its own can still deliver a stop.
pub async fn check_health(folder: &Path) -> anyhow::Result<()> {
    let address =
        DataDir::recorded_address(folder).with_context(|| format!("no relay has served {}", folder.display()))?;
    let (http, unanswered) = (Http::new()?, || format!("the relay at {address} does not answer"));
    let asked = http.send(Request::get(format!("http://{address}/health")), vec![]);
    let answer = tokio::time::timeout(HEALTH_LIMIT, asked).await.with_context(unanswered)?.with_context(unanswered)?;
    // The relay may refuse this host, or cleartext on this address, and that is a sign of life too.
    ensure!(!answer.status.is_server_error(), "{address} answers {}", answer.status);
    print("ok")
}
