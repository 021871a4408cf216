//! `/health`: a sign of life for anyone, and detail for a token.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use http::HeaderMap;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::auth::bearer;
use crate::directory::Agent;
use crate::edge::Rejection;
use crate::relay::{REFRESH_LIMIT, Shared};

pub async fn answer(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Result<Json<Value>, Rejection> {
    // No database here: a supervisor must not restart a relay that can still deliver a stop.
    let Some(token) = bearer(&headers) else { return Ok(Json(json!({"status": "ok"}))) };
    let directory = shared.fresh_directory(REFRESH_LIMIT).await?;
    let caller = shared.identify(&directory, &token, Timestamp::now()).ok_or_else(Rejection::invalid_token)?;
    let (zone, origin) = caller.athlete.zone();
    let agent = |agent: &Agent| {
        let version = shared.agents.live(&agent.id).map(|live| live.software_version);
        let enrolled = agent.credential.is_some();
        json!({"id": agent.id, "name": agent.name, "enrolled": enrolled,
            "online": version.is_some(), "version": version})
    };
    Ok(Json(json!({
        "status": "ok",
        "version": env!("CARGO_PKG_VERSION"),
        "athlete": caller.athlete.name,
        "scopes": caller.scopes.to_string(),
        "time_zone": {"name": zone.iana_name(), "origin": origin},
        "agents": directory.agents_of(&caller.athlete.id).map(agent).collect::<Vec<_>>(),
    })))
}
