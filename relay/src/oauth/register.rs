//! Dynamic registration (RFC 7591). Anyone may register, so a registration grants nothing and is not kept for long.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::State;
use axum::{Extension, Json};
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::parameters::{read, too_many};
use crate::apps::{App, after};
use crate::auth::{network_of, new_id};
use crate::edge::{Peer, Rejection};
use crate::relay::Shared;

/// Until an athlete connects it.
const UNUSED_LIFE: SignedDuration = SignedDuration::from_hours(24);
/// That no athlete has connected now. The one that would expire first makes room.
const MOST_UNUSED: u32 = 1000;

pub async fn answer(
    State(shared): State<Arc<Shared>>,
    Extension(peer): Extension<Peer>,
    body: Body,
) -> Result<(StatusCode, Json<Value>), Rejection> {
    let admitted = shared.oauth.registrations.admit(&network_of(peer.remote.ip()), Instant::now());
    admitted.map_err(|wait| too_many("registrations from this address", wait))?;
    let (app, now) = (App::registering(format!("{}{}", new_id(), new_id()), &read(body).await?)?, Timestamp::now());
    shared.store.insert_app(&app, after(now, UNUSED_LIFE), MOST_UNUSED).await?;
    let registered = json!({
        "client_id": app.id,
        "client_id_issued_at": now.as_second(),
        "client_name": app.name,
        "redirect_uris": app.callbacks,
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    });
    Ok((StatusCode::CREATED, Json(registered)))
}
