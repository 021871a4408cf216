//! The relay's end of the link: its transports, and the upload of recordings. Commands go through `agents`.

mod grpc;
mod session;
mod upload;
mod websocket;

use axum::response::Response;
use spotter_link::Call;

pub use self::grpc::{GRPC_PREFIX, service};
pub use self::websocket::routes as websocket_routes;
use crate::edge::Rejection;

/// Whether `path` is one of the link's, over either transport.
pub fn serves(path: &str) -> bool {
    path.starts_with(GRPC_PREFIX) || Call::ALL.iter().any(|call| call.path() == path)
}

/// The guard's refusal, in the headers that an agent reads. Only gRPC wants it under status 200.
pub fn turn_away(path: &str, rejection: Rejection) -> Response {
    let mut response = rejection.into_grpc();
    if !path.starts_with(GRPC_PREFIX) {
        *response.status_mut() = http::StatusCode::FORBIDDEN;
    }
    response
}
