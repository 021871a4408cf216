//! Reading a request, and saying no in OAuth's words.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::body::{Body, Bytes};
use http::StatusCode;
use http::header::RETRY_AFTER;

use crate::apps::{Fault, MAX_BYTES};
use crate::edge::Rejection;

const BODY_LIMIT: Duration = Duration::from_secs(10);

/// A query or a form. As RFC 6749 (section 3.1) has it, an empty value is absent and no name may come twice.
pub struct Parameters(BTreeMap<String, String>);

impl Parameters {
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        if bytes.len() > MAX_BYTES {
            return Err(Fault::new("invalid_request", format!("a request may have {MAX_BYTES} bytes at most")));
        }
        let mut all = BTreeMap::new();
        for (name, value) in url::form_urlencoded::parse(bytes).into_owned().filter(|(_, value)| !value.is_empty()) {
            if all.insert(name, value).is_some() {
                return Err(Fault::new("invalid_request", "a parameter is given twice"));
            }
        }
        Ok(Self(all))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn need(&self, name: &'static str) -> Result<&str, Fault> {
        self.get(name)
            .ok_or_else(|| Fault::new("invalid_request", format!("{name} is missing from the URL-encoded fields")))
    }
}

pub async fn read(body: Body) -> Result<Bytes, Fault> {
    let bytes = tokio::time::timeout(BODY_LIMIT, axum::body::to_bytes(body, MAX_BYTES)).await;
    bytes.ok().and_then(Result::ok).ok_or_else(|| {
        let why = format!("the body must arrive within {} s, and have {MAX_BYTES} bytes at most", BODY_LIMIT.as_secs());
        Fault::new("invalid_request", why)
    })
}

pub fn too_many(what: &str, wait: Duration) -> Rejection {
    let wait_s = wait.as_secs() + 1;
    let message = format!("there have been too many {what}; try again in {wait_s} s");
    Rejection::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", message).with(RETRY_AFTER, wait_s.into())
}

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        Self::new(StatusCode::BAD_REQUEST, fault.code, fault.why)
    }
}
