//! Who may open the socket, and whether they still may.

use std::sync::Arc;
use std::time::Instant;

use http::header::{ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use jiff::{SignedDuration, Timestamp};
use spotter_link::Digest;

use crate::auth::bearer;
use crate::directory::TokenKind;
use crate::edge::Rejection;
use crate::oauth::Site;
use crate::relay::{REFRESH_LIMIT, Shared};
use crate::tools::{Arrival, Call};
use crate::web::Signed;
use crate::{Relay, TokenId};

/// A script in a browser can set no header but this one.
const TOKEN_SUBPROTOCOL: &str = "bearer.";

/// It holds the credential rather than the caller, so that a revocation counts from the next message.
#[derive(Clone)]
pub struct Watcher {
    pub shared: Arc<Shared>,
    credential: Credential,
}

#[derive(Clone, Copy)]
enum Credential {
    Bearer(Digest),
    Cookie(Digest),
}

impl Watcher {
    /// From memory. The database is asked only about a token that may have just been made.
    pub async fn admit(relay: &Relay, head: &Parts) -> Result<(Self, TokenId), Rejection> {
        let credential = match bearer(&head.headers).or_else(|| offered_token(&head.headers)) {
            Some(token) => Credential::Bearer(token),
            None => Credential::Cookie(own_page(relay, head)?),
        };
        let watcher = Self { shared: relay.shared.clone(), credential };
        if watcher.call().is_none() {
            watcher.shared.fresh_directory(REFRESH_LIMIT).await?;
        }
        let call = watcher.call().ok_or_else(Rejection::invalid_token)?;
        if let Credential::Bearer(token) = &credential
            && call.directory.resource_of(token).is_some_and(|it| it != Site::of(&relay.shared, head).resource())
        {
            return Err(Rejection::invalid_token());
        }
        Ok((watcher, call.caller.token.clone()))
    }

    /// One that arrives now, from memory alone. `None` once the credential is revoked or has expired.
    pub fn call(&self) -> Option<Call> {
        let (directory, now) = (self.shared.directory(), Timestamp::now());
        let caller = match &self.credential {
            Credential::Bearer(token) => self.shared.identify_or_app(&directory, token, SignedDuration::ZERO),
            Credential::Cookie(token) => directory.caller(token, now, |kind| kind == TokenKind::Browser),
        }?;
        let arrival = Arrival::capture(&self.shared, &directory, &caller, Instant::now());
        Some(Call::new(self.shared.clone(), directory, caller, arrival))
    }
}

fn offered_token(headers: &HeaderMap) -> Option<Digest> {
    let lines = headers.get_all(SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|line| line.to_str().ok());
    let token = lines.flat_map(|line| line.split(',')).find_map(|it| it.trim().strip_prefix(TOKEN_SUBPROTOCOL))?;
    Some(Digest::of(token.as_bytes()))
}

/// A browser adds its cookie for a page on any port or sibling name, and such an origin may be allowed to use tokens.
fn own_page(relay: &Relay, head: &Parts) -> Result<Digest, Rejection> {
    let signed = Signed::recognise(relay, head).ok_or_else(Rejection::missing_token)?;
    if !head.headers.get(ORIGIN).is_some_and(|theirs| theirs.as_bytes().eq_ignore_ascii_case(signed.origin.as_bytes()))
    {
        let message = "a sign-in opens /live only from the relay's own pages; from elsewhere, use a token";
        return Err(Rejection::new(StatusCode::FORBIDDEN, "origin_not_allowed", message));
    }
    let token = signed.directory.tokens.values().find(|token| token.id == signed.caller.token);
    token.map(|token| token.digest).ok_or_else(Rejection::invalid_token)
}
