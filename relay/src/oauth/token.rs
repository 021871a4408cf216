//! The token endpoint, and revocation (RFC 7009).

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use jiff::Timestamp;
use serde_json::{Value, json};
use spotter_link::{Digest, Secret};

use super::parameters::{Parameters, read, too_many};
use super::site::{is_resource, with_spaces};
use crate::TokenId;
use crate::apps::{ACCESS_LIFE, Fault, Grant, Spent, after};
use crate::auth::new_secret;
use crate::directory::{Token, TokenKind};
use crate::edge::Rejection;
use crate::relay::{REFRESH_LIMIT, Shared};
use crate::store::{GrantKey, MOST_TRIES, StoreError};

pub async fn answer(State(shared): State<Arc<Shared>>, body: Body) -> Result<Json<Value>, Rejection> {
    let given = Parameters::parse(&read(body).await?)?;
    // On a task of its own, so that an app that hangs up cannot cut short the ending of a grant.
    let exchange = tokio::spawn(async move {
        for _ in 0..MOST_TRIES {
            let now = Timestamp::now();
            let (grant, refresh) = match given.need("grant_type")? {
                "authorization_code" => by_code(&shared, &given, now).await?,
                "refresh_token" => by_refresh(&shared, &given, now).await?,
                _ => Err(Fault::new("unsupported_grant_type", "use authorization_code or refresh_token"))?,
            };
            match issue(&shared, &grant, &refresh, now).await {
                Err(StoreError::Overtaken) => {}
                issued => return Ok(Json(issued?)),
            }
        }
        Err(Rejection::from(StoreError::Overtaken))
    });
    exchange.await.map_err(|_| StoreError::Stalled)?
}

/// Either kind of token ends the whole grant. One that is unknown is no error, since it is as good as revoked.
pub async fn revoke(State(shared): State<Arc<Shared>>, body: Body) -> Result<Json<Value>, Rejection> {
    let given = Parameters::parse(&read(body).await?)?;
    let (token, directory) = (given.need("token")?, shared.fresh_directory(REFRESH_LIMIT).await?);
    let key = match directory.tokens.get(&digest(token)) {
        Some(access) => GrantKey::Id(&access.id.0),
        None => GrantKey::Family(digest(family_of(token))),
    };
    if let Some(grant) = shared.store.grant(key, Timestamp::now()).await? {
        if given.get("client_id").is_some_and(|id| id != grant.app_id) {
            Err(invalid_grant("the token belongs to another client"))?;
        }
        shared.end_grant(&grant.id).await?;
    }
    Ok(Json(json!({})))
}

impl Shared {
    /// Its tokens and links end with it.
    pub async fn end_grant(&self, id: &str) -> Result<(), StoreError> {
        self.store.delete_grant(id).await?;
        self.best_directory().await;
        Ok(())
    }
}

async fn by_code(shared: &Shared, given: &Parameters, now: Timestamp) -> Result<(Grant, Secret), Rejection> {
    let (code, verifier) = (given.need("code")?, given.need("code_verifier")?);
    let mut grant = find(shared, given, GrantKey::Code(digest(code)), now).await?;
    // Checked first, so that someone who has only seen the code can neither use it up nor end the grant by a replay.
    if !(43..=128).contains(&verifier.len()) || digest(verifier) != grant.challenge {
        Err(invalid_grant("code_verifier must have 43 to 128 characters, and match the code_challenge"))?;
    }
    if given.get("redirect_uri").is_some_and(|callback| callback != grant.callback) {
        Err(invalid_grant("redirect_uri is not the one that the code was sent to"))?;
    }
    let family = new_secret("spr_");
    let refresh = next_in(family.expose());
    match grant.redeem(family.digest(), refresh.digest(), now) {
        Ok(()) => Ok((grant, refresh)),
        Err(spent) => Err(refuse(shared, &grant, spent).await?.into()),
    }
}

/// A `scope` is ignored, as RFC 6749 (section 3.3) allows: apps repeat what they asked for, not what they were given.
async fn by_refresh(shared: &Shared, given: &Parameters, now: Timestamp) -> Result<(Grant, Secret), Rejection> {
    let token = given.need("refresh_token")?;
    let mut grant = find(shared, given, GrantKey::Family(digest(family_of(token))), now).await?;
    let refresh = next_in(family_of(token));
    if let Err(spent) = grant.rotate(digest(token), refresh.digest(), now) {
        return Err(refuse(shared, &grant, spent).await?.into());
    }
    shared.oauth.refreshes.admit(&grant.id, Instant::now()).map_err(|wait| too_many("refreshes", wait))?;
    Ok((grant, refresh))
}

async fn find(shared: &Shared, given: &Parameters, key: GrantKey<'_>, now: Timestamp) -> Result<Grant, Rejection> {
    let app = given.need("client_id")?;
    let grant = shared.store.grant(key, now).await?.filter(|grant| grant.app_id == app);
    let grant = grant.ok_or_else(|| invalid_grant("the grant is unknown, expired, revoked or another client's"))?;
    if given.get("resource").is_some_and(|resource| !is_resource(resource, &grant.resource)) {
        Err(Fault::new("invalid_target", format!("this grant is for the resource {}", grant.resource)))?;
    }
    Ok(grant)
}

async fn refuse(shared: &Shared, grant: &Grant, spent: Spent) -> Result<Fault, StoreError> {
    if spent == Spent::RepeatedTooOften {
        return Ok(Fault::new("invalid_request", "this refresh was repeated too often; use a token that it gave"));
    }
    shared.end_grant(&grant.id).await?;
    tracing::warn!(grant = grant.id, app = grant.app_name, "a spent code or token came again; the app is disconnected");
    Ok(invalid_grant("this was used before, so the grant is revoked; connect again"))
}

async fn issue(shared: &Shared, grant: &Grant, refresh: &Secret, now: Timestamp) -> Result<Value, StoreError> {
    let access = new_secret("spa_");
    let token = Token {
        id: TokenId(grant.id.clone()),
        kind: TokenKind::App,
        athlete: grant.athlete.clone(),
        // Marked, so that in the log of commands no app can pass for the web page or a personal token.
        name: format!("{} (app)", grant.app_name),
        digest: access.digest(),
        scopes: grant.scopes,
        expires_at: after(now, ACCESS_LIFE),
        resource: Some(grant.resource.clone()),
    };
    shared.store.advance_grant(grant, &token).await?;
    // So that its first call, if that is a stop, finds it in memory.
    shared.best_directory().await;
    Ok(json!({
        "access_token": access,
        "token_type": "Bearer",
        "expires_in": ACCESS_LIFE.as_secs(),
        "refresh_token": refresh,
        "scope": with_spaces(grant.scopes),
    }))
}

fn next_in(family: &str) -> Secret {
    new_secret(&format!("{family}."))
}

fn family_of(token: &str) -> &str {
    token.split_once('.').map_or(token, |(family, _)| family)
}

fn digest(secret: &str) -> Digest {
    Digest::of(secret.as_bytes())
}

fn invalid_grant(why: &str) -> Fault {
    Fault::new("invalid_grant", why)
}
