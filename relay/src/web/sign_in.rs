//! Signing in and out, and the one-time link that sets a password.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, RawQuery, Request, State};
use axum::response::{IntoResponse, Redirect};
use http::StatusCode;
use http::header::{ORIGIN, RETRY_AFTER};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use spotter_link::{Digest, Secret};
use spotter_model::AthleteId;
use spotter_model::text::excerpt;

use super::session::{self, fields, form_bytes};
use super::{Frame, Posted, Problem, Shown, show};
use crate::Relay;
use crate::auth::{PASSWORD_CHARS, Throttled};
use crate::edge::{Peer, Rejection};
use crate::relay::REFRESH_LIMIT;

#[derive(Template)]
#[template(path = "sign-in.html")]
struct SignIn {
    frame: Frame,
    name: String,
    next: String,
}

#[derive(Template)]
#[template(path = "welcome.html")]
struct Welcome {
    frame: Frame,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Given {
    name: String,
    password: String,
    next: String,
    /// Sign in this once, and leave the password as it is.
    skip: Option<String>,
}

pub async fn form(RawQuery(query): RawQuery) -> Shown {
    let Given { next, .. } = fields(query.unwrap_or_default().as_bytes())?;
    show(&SignIn { frame: Frame::signed_out("Sign in"), name: String::new(), next })
}

pub async fn submit(State(relay): State<Relay>, Extension(peer): Extension<Peer>, request: Request) -> Shown {
    let (origin, Given { name, password, next, .. }) = from_own_page(&relay, request).await?;
    let (shared, name) = (&relay.shared, name.trim().chars().take(64).collect::<String>().to_lowercase());
    let directory = shared.fresh_directory(REFRESH_LIMIT).await?;
    let athlete = name.parse().ok().and_then(|name| directory.athlete_named(&name));
    let stored = match athlete {
        Some(athlete) => shared.store.password(&athlete.id).await?,
        None => None,
    };
    let checked = shared.passwords.check(peer.remote.ip(), &name, Secret::new(password), stored).await;
    let (status, code, wait_s, why) = match (checked, athlete) {
        (Ok(true), Some(athlete)) => return enter(&relay, &athlete.id, &origin, &next).await,
        (Ok(_), _) => (StatusCode::FORBIDDEN, "bad_password", 0, "That name and password do not match.".into()),
        (Err(Throttled(wait)), _) => {
            let why = format!("There have been too many attempts. Try again in {} min.", wait.as_secs().div_ceil(60));
            (StatusCode::TOO_MANY_REQUESTS, "rate_limited", wait.as_secs() + 1, why)
        }
    };
    let (logged, retry) =
        (Extension(Rejection::new(status, code, &why)), (wait_s > 0).then_some([(RETRY_AFTER, wait_s)]));
    let page = SignIn { frame: Frame::signed_out("Sign in").failed(why), name: excerpt(&name), next };
    Ok((status, logged, retry, show(&page)?).into_response())
}

pub async fn leave(Posted(signed, Given { .. }): Posted<Given>) -> Shown {
    Ok((session::end(&signed).await?, Redirect::to("/sign-in")).into_response())
}

/// Opening the link does not use it up, since chat apps open links to preview them.
pub async fn welcome(State(relay): State<Relay>, Path(link): Path<String>) -> Shown {
    show(&Welcome { frame: Frame::signed_out("Welcome"), name: invited(&relay, &link).await?.1 })
}

pub async fn accept(State(relay): State<Relay>, Path(link): Path<String>, request: Request) -> Shown {
    let (shared, (athlete, name)) = (&relay.shared, invited(&relay, &link).await?);
    let (origin, Given { password, skip, .. }) = from_own_page(&relay, request).await?;
    let hash = match skip {
        Some(_) => None,
        None if !PASSWORD_CHARS.contains(&password.chars().count()) => {
            let why = format!("A password needs {} to {} characters.", PASSWORD_CHARS.start(), PASSWORD_CHARS.end());
            let page = Welcome { frame: Frame::signed_out("Welcome").failed(why), name };
            return Ok((StatusCode::UNPROCESSABLE_ENTITY, show(&page)?).into_response());
        }
        None => {
            let busy = |_| Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", "The relay is busy. Try again.");
            Some(shared.passwords.hash(Secret::new(password)).await.map_err(busy)?)
        }
    };
    if !shared.store.accept_invitation(&Digest::of(link.as_bytes()), &athlete, hash.as_deref()).await? {
        return Err(used_up());
    }
    enter(&relay, &athlete, &origin, "/").await
}

async fn invited(relay: &Relay, link: &str) -> Result<(AthleteId, String), Problem> {
    let athlete = relay.shared.invited(&Digest::of(link.as_bytes())).await?.ok_or_else(used_up)?;
    Ok((athlete.id, athlete.name.into()))
}

fn used_up() -> Problem {
    let message = "This link has been used, or has expired. `spotter-relay athlete invite NAME` makes a new one.";
    Problem::new(StatusCode::NOT_FOUND, "unknown_link", message)
}

async fn enter(relay: &Relay, athlete: &AthleteId, origin: &str, next: &str) -> Shown {
    // Browsers read `//host` and `/\host` as another site.
    let is_ours =
        next.starts_with('/') && !next[1..].starts_with(['/', '\\']) && next.bytes().all(|it| it.is_ascii_graphic());
    let cookie = session::begin(&relay.shared, athlete, origin).await?;
    Ok((cookie, Redirect::to(if is_ours { next } else { "/" })).into_response())
}

/// Before there is a session, the browser's word on where a form came from stands in for a CSRF token.
async fn from_own_page<T: DeserializeOwned>(relay: &Relay, request: Request) -> Result<(String, T), Problem> {
    let (head, body) = request.into_parts();
    let origin = session::origin(&relay.shared, &head);
    if head.headers.get(ORIGIN).is_some_and(|theirs| !theirs.as_bytes().eq_ignore_ascii_case(origin.as_bytes())) {
        return Err(Problem::new(StatusCode::FORBIDDEN, "bad_csrf", "That form came from another site."));
    }
    Ok((origin, fields(&form_bytes(body).await?)?))
}
