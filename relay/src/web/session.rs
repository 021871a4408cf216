//! A signed-in browser. Its cookie is a token of the kind `browser`, so it too is known without the database.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{FromRequest, FromRequestParts, Request};
use http::header::{COOKIE, SET_COOKIE};
use http::request::Parts;
use http::{HeaderMap, HeaderName, Method, StatusCode};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use spotter_link::Digest;
use spotter_model::AthleteId;

use super::{Frame, Problem, Section};
use crate::auth::{WEB_PAGE, new_id, new_secret};
use crate::directory::{Caller, Directory, Token, TokenKind};
use crate::edge::own_origin;
use crate::relay::Shared;
use crate::store::StoreError;
use crate::{Relay, Scopes, TokenId};

const LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
/// The oldest is signed out.
const MOST_BROWSERS: u32 = 10;
const MAX_FORM_BYTES: usize = 64 * 1024;
const FORM_LIMIT: Duration = Duration::from_secs(10);

/// The athlete in person. Anyone else is sent to sign in.
#[derive(Clone)]
pub struct Signed {
    pub relay: Relay,
    pub directory: Arc<Directory>,
    pub caller: Caller,
    pub arrived: Instant,
    /// Where the browser reaches the relay.
    pub origin: String,
    csrf: String,
}

/// A form that came from one of our own pages.
pub struct Posted<T>(pub Signed, pub T);

impl Signed {
    /// From memory alone, for a stop.
    pub fn recognise(relay: &Relay, head: &Parts) -> Option<Self> {
        Self::among(relay, relay.shared.directory(), head, Instant::now())
    }

    fn among(relay: &Relay, directory: Arc<Directory>, head: &Parts, arrived: Instant) -> Option<Self> {
        let origin = origin(&relay.shared, head);
        let secret = cookie(&head.headers, cookie_name(&origin))?;
        let caller =
            directory.caller(&Digest::of(secret.as_bytes()), Timestamp::now(), |kind| kind == TokenKind::Browser)?;
        let csrf = Digest::of(format!("csrf {secret}").as_bytes()).to_string();
        Some(Self { relay: relay.clone(), directory, caller, arrived, origin, csrf })
    }

    pub fn frame(&self, title: &str, section: Section) -> Frame {
        let (athlete, csrf) = (self.caller.athlete.name.to_string(), self.csrf.clone());
        let agents = self.directory.agents_of(&self.caller.athlete.id);
        let mut workouts = agents.filter_map(|agent| self.relay.shared.agents.last_seen(&agent.id));
        let under_way = workouts.any(|it| it.athlete.as_ref() == Some(&self.caller.athlete.name));
        Frame { title: title.into(), section: Some(section), athlete, csrf, notice: None, under_way }
    }

    pub fn check_csrf(&self, given: &str) -> Result<(), Problem> {
        // By digest, so that timing tells nothing.
        if Digest::of(given.as_bytes()) == Digest::of(self.csrf.as_bytes()) {
            return Ok(());
        }
        let message = "That form did not come from this sign-in. Go back, reload the page and try again.";
        Err(Problem::new(StatusCode::FORBIDDEN, "bad_csrf", message))
    }
}

impl FromRequestParts<Relay> for Signed {
    type Rejection = Problem;

    async fn from_request_parts(head: &mut Parts, relay: &Relay) -> Result<Self, Problem> {
        let (arrived, directory) = (Instant::now(), relay.shared.best_directory().await);
        let next = head.uri.path_and_query().filter(|_| head.method == Method::GET).map_or("/", |path| path.as_str());
        Self::among(relay, directory, head, arrived).ok_or_else(|| Problem::SignInFirst(next.into()))
    }
}

impl<T: DeserializeOwned> FromRequest<Relay> for Posted<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, relay: &Relay) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Proof {
            #[serde(default)]
            csrf: String,
        }
        let (mut head, body) = request.into_parts();
        let (signed, bytes) = (Signed::from_request_parts(&mut head, relay).await?, form_bytes(body).await?);
        signed.check_csrf(&fields::<Proof>(&bytes)?.csrf)?;
        Ok(Self(signed, fields(&bytes)?))
    }
}

pub async fn form_bytes(body: axum::body::Body) -> Result<axum::body::Bytes, Problem> {
    match tokio::time::timeout(FORM_LIMIT, axum::body::to_bytes(body, MAX_FORM_BYTES)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) => Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "body_too_large",
            "That form is too large, or was cut short.",
        )),
        Err(_) => Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", "That form took too long to arrive.")),
    }
}

pub fn fields<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let bad = |error| Problem::new(StatusCode::BAD_REQUEST, "bad_form", format!("That form cannot be read: {error}."));
    serde_urlencoded::from_bytes(bytes).map_err(bad)
}

/// The public URL if the request came by its host, since a proxy may have ended the TLS.
pub fn origin(shared: &Shared, head: &Parts) -> String {
    let own = own_origin(head).unwrap_or_default();
    let host = |url: &str| url.split_once("://").map(|(_, host)| host.trim_end_matches('/').to_ascii_lowercase());
    let public =
        shared.settings.public_url.as_ref().map(ToString::to_string).filter(|public| host(public) == host(&own));
    public.map_or(own, |public| public.trim_end_matches('/').into())
}

/// Signs the athlete in, and gives the header that tells the browser.
pub async fn begin(
    shared: &Shared,
    athlete: &AthleteId,
    origin: &str,
) -> Result<[(HeaderName, String); 1], StoreError> {
    let (secret, now) = (new_secret("sps_"), Timestamp::now());
    let token = Token {
        id: TokenId(new_id()),
        kind: TokenKind::Browser,
        athlete: athlete.clone(),
        name: WEB_PAGE.into(),
        digest: secret.digest(),
        scopes: Scopes::all_but_erase().with(crate::Scope::Erase),
        expires_at: now.saturating_add(LIFE).unwrap_or(now),
        resource: None,
    };
    shared.store.insert_browser(&token, MOST_BROWSERS).await?;
    shared.best_directory().await;
    Ok(set_cookie(origin, secret.expose(), LIFE))
}

pub async fn end(signed: &Signed) -> Result<[(HeaderName, String); 1], StoreError> {
    signed.relay.shared.store.delete_token(&signed.caller.token).await?;
    signed.relay.shared.best_directory().await;
    Ok(set_cookie(&signed.origin, "", SignedDuration::ZERO))
}

/// `Lax`, because an app sends the athlete here from another site to give consent.
fn set_cookie(origin: &str, value: &str, life: SignedDuration) -> [(HeaderName, String); 1] {
    let (name, secure) = (cookie_name(origin), if origin.starts_with("https:") { "; Secure" } else { "" });
    [(SET_COOKIE, format!("{name}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}", life.as_secs()))]
}

/// The prefix keeps a neighbouring subdomain from planting one.
fn cookie_name(origin: &str) -> &'static str {
    if origin.starts_with("https:") { "__Host-spotter" } else { "spotter" }
}

fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let pairs = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(';'));
    pairs.filter_map(|pair| pair.trim().split_once('=')).find(|(key, _)| *key == name).map(|(_, value)| value)
}
