//! A "no" at the level of HTTP.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::header::{HeaderName, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use serde_json::json;

use crate::auth::Exceeded;
use crate::store::StoreError;

/// It also rides on the response as an extension, from which the guard logs it.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    header: Option<(HeaderName, HeaderValue)>,
}

/// On a response: who asked, if their token told.
#[derive(Clone, Debug)]
pub struct Client(pub String);

impl Rejection {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), header: None }
    }

    pub fn missing_token() -> Self {
        let message = "send the header `Authorization: Bearer TOKEN`; `spotter-relay token create` makes a token";
        Self::new(StatusCode::UNAUTHORIZED, "missing_token", message)
            .with(WWW_AUTHENTICATE, HeaderValue::from_static(r#"Bearer realm="spotter""#))
    }

    pub fn invalid_token() -> Self {
        let message = "the token is unknown, revoked or expired; `spotter-relay token create` makes a new one";
        Self::new(StatusCode::UNAUTHORIZED, "invalid_token", message)
            .with(WWW_AUTHENTICATE, HeaderValue::from_static(r#"Bearer realm="spotter", error="invalid_token""#))
    }

    pub fn with(self, name: HeaderName, value: HeaderValue) -> Self {
        Self { header: Some((name, value)), ..self }
    }

    /// The same refusal, in the form that an agent reads.
    pub fn into_grpc(self) -> Response {
        let mut response = tonic::Status::permission_denied(&self.message).into_http();
        response.extensions_mut().insert(self);
        response
    }
}

impl From<Exceeded> for Rejection {
    fn from(exceeded: Exceeded) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", exceeded.to_string())
            .with(RETRY_AFTER, exceeded.retry_after_s.into())
    }
}

impl From<StoreError> for Rejection {
    fn from(error: StoreError) -> Self {
        // Housekeeping logs an outage once, with its cause.
        tracing::debug!(%error, "cannot check a token");
        let message = "the relay cannot use its database just now; stop_workout still works";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "storage_unavailable", message).with(RETRY_AFTER, 5.into())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let body = Json(json!({"error": self.code, "error_description": self.message}));
        let mut response = (self.status, body).into_response();
        response.headers_mut().extend(self.header.clone());
        response.extensions_mut().insert(self);
        response
    }
}
