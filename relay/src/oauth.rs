//! The relay as its own OAuth 2.1 authorization server, for apps that cannot be given a token by hand.
//!
//! An [`App`] asks, the athlete consents, and that makes a [`Grant`]. A grant's access tokens are in the directory
//! under the grant's id, so rate limits and links belong to the grant and a stop needs no database.

mod authorize;
mod connected;
mod consent;
mod parameters;
mod register;
mod site;
mod token;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, CACHE_CONTROL,
};
use http::{HeaderValue, Method, StatusCode};

pub use self::site::Site;
use crate::Relay;
use crate::relay::Shared;

const RESOURCE_METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const SERVER_METADATA_PATH: &str = "/.well-known/oauth-authorization-server";
const AUTHORIZE_PATH: &str = "/oauth/authorize";
const TOKEN_PATH: &str = "/oauth/token";
const REGISTER_PATH: &str = "/oauth/register";
const REVOKE_PATH: &str = "/oauth/revoke";
const APPS_PATH: &str = "/account/apps";

/// What an app calls.
pub fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route(RESOURCE_METADATA_PATH, get(site::resource_metadata))
        .route(&format!("{RESOURCE_METADATA_PATH}{}", shared.settings.mcp_path), get(site::resource_metadata))
        .route(SERVER_METADATA_PATH, get(site::server_metadata))
        .route(REGISTER_PATH, post(register::answer))
        .route(TOKEN_PATH, post(token::answer))
        .route(REVOKE_PATH, post(token::revoke))
        .layer(from_fn(for_any_origin))
        .with_state(shared)
}

/// What the athlete sees.
pub fn pages() -> Router<Relay> {
    Router::new()
        .route(AUTHORIZE_PATH, get(consent::ask).post(consent::decide))
        .route(APPS_PATH, get(connected::page).post(connected::disconnect))
}

/// Whether a page from anywhere may call this path. None of these reads a cookie.
pub fn is_for_any_origin(path: &str) -> bool {
    path.starts_with(RESOURCE_METADATA_PATH)
        || [SERVER_METADATA_PATH, REGISTER_PATH, TOKEN_PATH, REVOKE_PATH].contains(&path)
}

async fn for_any_origin(request: Request, next: Next) -> Response {
    let is_preflight = request.method() == Method::OPTIONS;
    let mut response = if is_preflight { StatusCode::NO_CONTENT.into_response() } else { next.run(request).await };
    for (name, value) in [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        // The wildcard leaves out this one header.
        (ACCESS_CONTROL_ALLOW_HEADERS, "*, authorization"),
        (ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
