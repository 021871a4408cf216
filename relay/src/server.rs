//! One port for MCP, the link, uploads and `/health`.

mod activity;
mod census;
mod connection;
mod guard;
mod health;
mod housekeeping;
mod metrics;
mod tls;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use futures_util::future::BoxFuture;
use spotter_link::{BadUrl, RelayUrl};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::census::Census;
use self::tls::{Tls, Upkeep};
use crate::data_dir::Lock;
use crate::relay::{Shared, dialable, link_url};
use crate::{Relay, link, live, mcp, oauth, settings, tools, web};

/// Further connections wait in the kernel's backlog.
const MOST_CONNECTIONS: u32 = 20_000;
/// For requests in flight at shutdown. A stop needs no longer.
const DRAIN_LIMIT: Duration = Duration::from_secs(3);

/// A relay that holds its port. Nothing is answered until it [runs](Self::run).
pub struct Server {
    shared: Arc<Shared>,
    listener: TcpListener,
    address: SocketAddr,
    tls: Tls,
    renewal: Upkeep,
    _only_server: Lock,
}

impl Relay {
    /// Applies the settings for serving, and records the address for the enrolment codes made from now on.
    pub async fn listen(&self, listener: TcpListener) -> anyhow::Result<Server> {
        let shared = self.shared.clone();
        settings::mcp_path(&shared.settings.mcp_path).map_err(|problem| anyhow!("MCP_PATH: {problem}"))?;
        let only_server = shared.data_dir.lock_for_serving()?;
        self.apply_one_athlete_settings().await?;
        let address = listener.local_addr()?;
        let (tls, renewal) = Tls::start(&shared).await?;
        shared.data_dir.record_url(&shared.settings.public_url.clone().map_or_else(|| link_url(address), Ok)?)?;
        shared.data_dir.record_address(dialable(address))?;
        // Built now, so that the first stop does not wait for it.
        tools::catalogue();
        Ok(Server { shared, listener, address, tls, renewal, _only_server: only_server })
    }

    /// Where a browser reaches the relay, unless `given` says. On loopback that is cleartext, which draws no warning.
    pub(crate) fn browser_url(&self, given: Option<RelayUrl>) -> Result<String, BadUrl> {
        if let Some(url) = given.or_else(|| self.shared.settings.public_url.clone()) {
            return Ok(url.to_string());
        }
        let url = self.shared.data_dir.recorded_url().map_or_else(|| link_url(self.shared.settings.listen), Ok)?;
        let is_loopback = url.host().trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        Ok(if is_loopback { url.to_string().replacen("https:", "http:", 1) } else { url.to_string() })
    }
}

impl Server {
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// For a client on this machine: cleartext where loopback is served, and otherwise TLS.
    pub fn url(&self) -> String {
        let address = dialable(self.address);
        format!("{}://{address}", if address.ip().is_loopback() { "http" } else { "https" })
    }

    pub fn mcp_url(&self) -> String {
        self.url() + &self.shared.settings.mcp_path
    }

    /// For an agent on this machine.
    pub fn link_url(&self) -> Result<RelayUrl, BadUrl> {
        link_url(self.address)
    }

    /// Serves until `shutdown` is cancelled, then gives requests in flight three seconds.
    pub fn run(self, shutdown: CancellationToken) -> BoxFuture<'static, ()> {
        // Boxed, so that each crate that awaits it does not compile it again.
        Box::pin(self.serve(shutdown))
    }

    async fn serve(self, shutdown: CancellationToken) {
        tracing::info!(listen = %self.address, mcp = self.mcp_url(), "serving");
        // Connections end with this future, even if it is dropped.
        let (shutdown, abort) = (shutdown.child_token(), CancellationToken::new());
        let _ends = (shutdown.clone().drop_guard(), abort.clone().drop_guard());
        let app = routes(&self.shared, &shutdown);
        let housekeeping =
            AbortOnDropHandle::new(tokio::spawn(housekeeping::run(self.shared.clone(), shutdown.clone())));
        // It outlasts the drain, so that a stop from another relay is still answered.
        let _cluster = AbortOnDropHandle::new(tokio::spawn(housekeeping::keep_in_touch(self.shared.clone())));
        let _renewal = AbortOnDropHandle::new(tokio::spawn(self.renewal.run()));
        let census = Census::new(&self.shared.settings.trusted_proxies);
        let slots = Arc::new(Semaphore::new(MOST_CONNECTIONS as usize));
        let accept = async {
            while let Ok(slot) = slots.clone().acquire_owned().await {
                match self.listener.accept().await {
                    Ok((tcp, remote)) => {
                        let close = abort.child_token();
                        let Some(seat) = census.admit(remote.ip(), slot, &close) else {
                            tracing::debug!(%remote, "too many busy connections from one address");
                            continue;
                        };
                        let serve =
                            connection::serve(tcp, remote, seat, self.tls.clone(), app.clone(), shutdown.clone());
                        tokio::spawn(close.run_until_cancelled_owned(serve));
                    }
                    Err(error) => {
                        // Usually a lack of file descriptors, which trying again at once would not cure.
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                    }
                }
            }
        };
        shutdown.run_until_cancelled(accept).await;
        drop(self.listener);
        let _ = timeout(DRAIN_LIMIT, async { tokio::join!(slots.acquire_many(MOST_CONNECTIONS), housekeeping) }).await;
        let _ = timeout(Duration::from_secs(1), self.shared.audit.flush(&self.shared.store)).await;
        tracing::info!("stopped serving");
    }
}

fn routes(shared: &Arc<Shared>, shutdown: &CancellationToken) -> Router {
    let mcp_path = &shared.settings.mcp_path;
    Router::new()
        .route("/health", get(health::answer).with_state(shared.clone()))
        .route("/metrics", get(metrics::answer).with_state(shared.clone()))
        .route(mcp_path, any(mcp::answer).with_state(mcp::Endpoint::new(shared.clone())))
        .route_service(&format!("{}{{method}}", link::GRPC_PREFIX), link::service(shared.clone(), shutdown.clone()))
        .merge(crate::export::routes(shared.clone()))
        .merge(link::websocket_routes(shared, shutdown))
        .merge(web::upload_routes(shared.clone()))
        .merge(oauth::routes(shared.clone()))
        .merge(live::routes(shared.clone(), shutdown.clone()))
        .merge(web::routes(shared.clone(), oauth::pages()))
        .layer(from_fn_with_state(shared.clone(), guard::check))
}
