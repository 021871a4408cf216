//! `/live`: the gym as it happens, and a way to stop it, over a WebSocket. See `protocol-docs/live.md`.

mod admission;
mod commands;
mod seats;
mod socket;

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{FromRequestParts, Request, State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::get;
use http::StatusCode;
use tokio_util::sync::CancellationToken;

use self::admission::Watcher;
use self::seats::Seats;
use crate::Relay;
use crate::edge::Rejection;
use crate::relay::Shared;

const SUBPROTOCOL: &str = "spotter.live.v1";
/// From the client, whose longest message names an agent and a workout.
const MAX_MESSAGE_BYTES: usize = 4096;

#[derive(Clone)]
struct Endpoint {
    relay: Relay,
    seats: Arc<Seats>,
    shutdown: CancellationToken,
    /// The zero of `sent_ms`.
    started: Instant,
}

pub fn routes(shared: Arc<Shared>, shutdown: CancellationToken) -> Router {
    let endpoint = Endpoint { relay: Relay { shared }, seats: Arc::default(), shutdown, started: Instant::now() };
    Router::new().route("/live", get(open)).with_state(endpoint)
}

async fn open(State(endpoint): State<Endpoint>, request: Request) -> Result<Response, Rejection> {
    let (mut head, _) = request.into_parts();
    let (watcher, token) = Watcher::admit(&endpoint.relay, &head).await?;
    let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await.map_err(|cause| {
        Rejection::new(StatusCode::BAD_REQUEST, "websocket_only", format!("/live is a WebSocket: {cause}"))
    })?;
    let upgrade = upgrade
        .protocols([SUBPROTOCOL])
        .read_buffer_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES);
    let seat = endpoint.seats.take(token);
    Ok(upgrade.on_upgrade(move |socket| socket::serve(socket, watcher, seat, endpoint)))
}
