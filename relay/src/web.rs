//! The athlete's own pages. Templates are in `relay/web/templates`, and escape whatever they are given.
//!
//! A handler takes [`Signed`] to read or [`Posted`] to write, and answers with a template that extends `frame.html`.

mod account;
mod activities;
mod activity;
mod agents;
mod arming;
mod assets;
mod call;
mod chart_app;
mod charts;
mod clients;
mod commands;
mod data;
mod delivery;
mod forms;
mod frame;
mod injuries;
mod live;
mod measures;
mod outline;
mod plan;
mod proposal;
mod providers;
mod session;
mod sign_in;
mod stop;
mod upload;
mod workouts;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http::header::{ACCEPT, CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderMap, HeaderValue, StatusCode};

pub use self::chart_app::CHART_APP;
pub use self::frame::{Frame, Problem, Section, Shown, show};
pub use self::session::{Posted, Signed, origin};
pub use self::upload::routes as upload_routes;
use crate::Relay;
use crate::edge::Rejection;
use crate::relay::{Shared, WELCOME_PATH};

/// No inline script or style, and nothing from elsewhere. The consent page adds to its last directive.
pub const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    manifest-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'";

/// `more_pages` get the same frame and headers.
pub fn routes(shared: Arc<Shared>, more_pages: Router<Relay>) -> Router {
    let relay = Relay { shared };
    Router::new()
        .route("/", get(live::page))
        .route("/stop", post(stop::press))
        .route("/sign-in", get(sign_in::form).post(sign_in::submit))
        .route("/sign-out", post(sign_in::leave))
        .route(&format!("{WELCOME_PATH}/{{link}}"), get(sign_in::welcome).post(sign_in::accept))
        .route("/plan", get(plan::page).post(plan::arm))
        .route("/proposals/{id}", get(proposal::page).post(proposal::decide))
        .route("/injuries", get(injuries::page).post(injuries::save))
        .route("/activities", get(activities::page).post(activities::import).layer(DefaultBodyLimit::disable()))
        .route("/activities/{id}", get(activity::page).post(activity::answer))
        .route("/trends", get(charts::trends))
        .route("/chart", get(charts::figures))
        .route("/workouts", get(workouts::page).post(workouts::act))
        .route("/workouts/import", post(workouts::import).layer(DefaultBodyLimit::max(workouts::MAX_FORM_BYTES)))
        .route("/account", get(account::page).post(account::act))
        .route("/account/log", get(commands::page))
        .merge(data::routes())
        .merge(providers::routes())
        .route("/assets/{name}", get(assets::file))
        .merge(more_pages)
        .fallback(nowhere)
        .layer(from_fn_with_state(relay.clone(), frame::frame_problems))
        .layer(map_response(guarded))
        .with_state(relay)
}

/// For the whole relay. Only a browser gets a page.
async fn nowhere(State(relay): State<Relay>, headers: HeaderMap) -> Response {
    if headers.get(ACCEPT).is_some_and(|accepted| accepted.as_bytes().starts_with(b"text/html")) {
        return forms::not_found("page").into_response();
    }
    let message = format!("MCP is served at {}", relay.shared.settings.mcp_path);
    Rejection::new(StatusCode::NOT_FOUND, "not_found", message).into_response()
}

/// A handler may set any of these itself.
async fn guarded(mut response: Response) -> Response {
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
