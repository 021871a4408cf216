//! How an app finds the authorization server: challenges, and the two metadata documents.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use http::header::WWW_AUTHENTICATE;
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use serde_json::{Value, json};
use url::{Position, Url};

use super::{AUTHORIZE_PATH, REGISTER_PATH, RESOURCE_METADATA_PATH, REVOKE_PATH, TOKEN_PATH};
use crate::edge::Rejection;
use crate::relay::Shared;
use crate::{Scope, Scopes, web};

/// The relay under the name by which a request reached it. Each name is an issuer and a resource of its own.
pub struct Site {
    pub issuer: String,
    mcp_path: String,
    /// Such as `?tools=gym`. Some apps want the metadata to name the URL just as it was typed.
    query: String,
}

impl Site {
    pub fn of(shared: &Shared, head: &Parts) -> Self {
        let fits_a_header =
            |query: &&str| query.bytes().all(|it| it.is_ascii_alphanumeric() || b"=,%&_-".contains(&it));
        let query = head.uri.query().filter(|query| query.starts_with("tools=")).filter(fits_a_header);
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        Self { query, ..Self::at(shared, &web::origin(shared, head)) }
    }

    pub fn at(shared: &Shared, origin: &str) -> Self {
        let issuer = Url::parse(origin).map_or_else(|_| origin.into(), |url| url.origin().ascii_serialization());
        Self { issuer, mcp_path: shared.settings.mcp_path.clone(), query: String::new() }
    }

    /// What tokens are bound to (RFC 8707).
    pub fn resource(&self) -> String {
        format!("{}{}", self.issuer, self.mcp_path)
    }

    /// Adds to a 401 where an app can get a token.
    pub fn challenge(&self, rejection: Rejection) -> Rejection {
        match rejection.code {
            "missing_token" => self.asking_for(usual_scopes(), "", rejection),
            "invalid_token" => self.asking_for(usual_scopes(), r#"error="invalid_token", "#, rejection),
            _ => rejection,
        }
    }

    /// Names what the app holds too, so that asking again loses it nothing.
    pub fn lacking(&self, tool: &str, needed: Scope, held: Scopes) -> Rejection {
        let message =
            format!("{tool} needs the {needed} scope; the athlete can tick it when connecting this app again");
        let rejection = Rejection::new(StatusCode::FORBIDDEN, "insufficient_scope", message);
        self.asking_for(held.with(needed), r#"error="insufficient_scope", "#, rejection)
    }

    fn asking_for(&self, scopes: Scopes, error: &str, rejection: Rejection) -> Rejection {
        let Self { issuer, mcp_path, query } = self;
        let metadata = format!("{issuer}{RESOURCE_METADATA_PATH}{mcp_path}{query}");
        let challenge = format!(r#"Bearer {error}resource_metadata="{metadata}", scope="{}""#, with_spaces(scopes));
        match HeaderValue::try_from(challenge) {
            Ok(challenge) => rejection.with(WWW_AUTHENTICATE, challenge),
            Err(_) => rejection,
        }
    }
}

/// RFC 9728.
pub async fn resource_metadata(State(shared): State<Arc<Shared>>, head: Parts) -> Json<Value> {
    let site = Site::of(&shared, &head);
    Json(json!({
        "resource": site.resource() + &site.query,
        "resource_name": "Spotter",
        "authorization_servers": [site.issuer],
        "scopes_supported": Scope::ALL,
        "bearer_methods_supported": ["header"],
    }))
}

/// RFC 8414.
pub async fn server_metadata(State(shared): State<Arc<Shared>>, head: Parts) -> Json<Value> {
    let issuer = Site::of(&shared, &head).issuer;
    let scopes: Vec<&str> = Scope::ALL.iter().map(|scope| scope.as_str()).chain(["offline_access"]).collect();
    Json(json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}{AUTHORIZE_PATH}"),
        "token_endpoint": format!("{issuer}{TOKEN_PATH}"),
        "registration_endpoint": format!("{issuer}{REGISTER_PATH}"),
        "revocation_endpoint": format!("{issuer}{REVOKE_PATH}"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "scopes_supported": scopes,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}

/// What coaching needs: suggested to apps, and assumed of one that asks for nothing.
pub fn usual_scopes() -> Scopes {
    Scopes::default().with(Scope::Streams).with(Scope::Write)
}

pub fn with_spaces(scopes: Scopes) -> String {
    scopes.to_string().replace(',', " ")
}

/// Whether `given` is `resource`, allowing for a query, a last slash and the case of the host.
pub fn is_resource(given: &str, resource: &str) -> bool {
    let is_it = |url: Url| url[..Position::AfterPath].trim_end_matches('/') == resource.trim_end_matches('/');
    !given.contains('#') && Url::parse(given).is_ok_and(is_it)
}
