//! What every request must pass, and the one log line for each that is refused.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::ORIGIN;
use http::request::Parts;
use spotter_link::RelayUrl;

use crate::edge::{Client, Host, Origin, Peer, Rejection, authority, forwarded, own_origin};
use crate::relay::Shared;
use crate::{link, oauth};

pub async fn check(
    State(shared): State<Arc<Shared>>,
    Extension(mut peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let (mut head, body) = request.into_parts();
    let resolved = forwarded::resolve(&shared.settings.trusted_proxies, &mut peer, &mut head);
    head.extensions.insert(peer);
    let is_link = link::serves(head.uri.path());
    let admitted = if resolved.is_ok() { admit(&shared, peer, &head, is_link).await } else { resolved };
    let response = match admitted {
        Ok(()) => next.run(Request::from_parts(head, body)).await,
        Err(rejection) if is_link => link::turn_away(head.uri.path(), rejection),
        Err(rejection) => rejection.into_response(),
    };
    let status = response.status();
    let code = response.extensions().get::<Rejection>().map(|rejection| rejection.code);
    if let Some(code) = code.or((status.as_u16() >= 400).then_some("bad_request")) {
        let client =
            response.extensions().get().map_or_else(|| peer.remote.ip().to_string(), |Client(name)| name.clone());
        shared.metrics.note_refusal(code);
        tracing::warn!(status = status.as_u16(), code, client, "refused");
    }
    response
}

async fn admit(shared: &Shared, peer: Peer, head: &Parts, is_link: bool) -> Result<(), Rejection> {
    let forbid = |code, message| Err(Rejection::new(StatusCode::FORBIDDEN, code, message));
    let host = authority(head).and_then(Host::parse);
    let known_host = match &host {
        Some(host) => host_is_allowed(shared, peer, host) || is_link && is_link_host(shared, host).await,
        None => false,
    };
    if !known_host {
        return forbid(
            "host_not_allowed",
            "the relay does not answer to this name; set PUBLIC_URL or MCP_ALLOWED_HOSTS",
        );
    }
    if oauth::is_for_any_origin(head.uri.path()) {
        return Ok(());
    }
    let mut origins = head.headers.get_all(ORIGIN).iter().map(|origin| Origin::parse(origin.to_str().ok()?));
    if !origins.all(|origin| origin.is_some_and(|origin| origin_is_allowed(shared, head, &origin))) {
        return forbid("origin_not_allowed", "pages from this origin may not call the relay; see MCP_ALLOWED_ORIGINS");
    }
    Ok(())
}

fn host_is_allowed(shared: &Shared, peer: Peer, host: &Host) -> bool {
    let is_public = |url: &RelayUrl| url.host().eq_ignore_ascii_case(&host.name);
    match &shared.settings.allowed_hosts {
        Some(patterns) => patterns.iter().any(|pattern| pattern.matches(host)),
        // DNS rebinding needs a name, so the bare address that was dialled is safe.
        None => {
            host.is_loopback()
                || host.ip() == Some(peer.local.ip().to_canonical())
                || shared.settings.public_url.as_ref().is_some_and(is_public)
        }
    }
}

/// An agent may always use the name in its enrolment code, so that no list of hosts can cut it off from a stop.
async fn is_link_host(shared: &Shared, host: &Host) -> bool {
    shared.directory().is_link_host(&host.name) || shared.best_directory().await.is_link_host(&host.name)
}

fn origin_is_allowed(shared: &Shared, head: &Parts, origin: &Origin) -> bool {
    let public = || {
        let uri = shared.settings.public_url.as_ref()?.as_uri();
        Origin::parse(&format!("{}://{}", uri.scheme()?, uri.authority()?))
    };
    let is_listed = match &shared.settings.allowed_origins {
        Some(patterns) => patterns.iter().any(|pattern| pattern.matches(origin)),
        None => origin.host.is_loopback() || public().as_ref() == Some(origin),
    };
    // Our own pages post to the name that they were opened by, which has been checked.
    let is_page = head.uri.path() != shared.settings.mcp_path;
    is_listed || is_page && own_origin(head).and_then(|own| Origin::parse(&own)).as_ref() == Some(origin)
}
