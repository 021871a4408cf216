//! Requests in one athlete's name.

use std::sync::{Arc, Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use serde_json::Value;
use spotter_provider::Failure;
use spotter_provider::http::{Answer, secret_header};

use crate::Service;
use crate::access::{Area, Credential};

/// Clones share what they know of the quota.
#[derive(Clone, Debug)]
pub struct Client {
    service: Service,
    credential: Credential,
    quota: Arc<Mutex<Option<Quota>>>,
}

/// How many more requests are allowed. All athletes of an OAuth app share one quota.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    /// In a rolling 15 minutes.
    pub left_now: u32,
    /// Until midnight UTC.
    pub left_today: u32,
    pub daily_limit: Option<u32>,
}

impl Client {
    pub fn new(service: Service, credential: Credential) -> Self {
        Self { service, credential, quota: Arc::default() }
    }

    /// As the last answer told it. Many accounts are never told.
    pub fn quota(&self) -> Option<Quota> {
        *self.quota.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Revokes an access token, and succeeds if that is already done. Only its owner can revoke a key.
    pub async fn disconnect(&self) -> Result<(), Failure> {
        match self.credential {
            Credential::ApiKey(_) => Ok(()),
            Credential::AccessToken(_) => match self.send(Method::DELETE, "/disconnect-app", None).await?.success() {
                Ok(_) | Err(Failure::SignedOut(_)) => Ok(()),
                Err(failure) => Err(failure),
            },
        }
    }

    pub(crate) async fn get(&self, area: Area, path: &str) -> Result<Value, Failure> {
        match self.call(area, Method::GET, path, None).await?.json()? {
            object @ Value::Object(_) => Ok(object),
            _ => Err(Failure::Unreadable("it is not an object".into())),
        }
    }

    /// As [`Self::get`], where it may well not exist.
    pub(crate) async fn find(&self, area: Area, path: &str) -> Result<Option<Value>, Failure> {
        found(self.get(area, path).await)
    }

    pub(crate) async fn list(&self, area: Area, path: &str) -> Result<Vec<Value>, Failure> {
        match self.call(area, Method::GET, path, None).await?.json()? {
            Value::Array(rows) => Ok(rows),
            _ => Err(Failure::Unreadable("it is not a list".into())),
        }
    }

    pub(crate) async fn write(&self, area: Area, method: Method, path: &str, body: &Value) -> Result<Value, Failure> {
        self.call(area, method, path, Some(("application/json", body.to_string().into_bytes()))).await?.json()
    }

    /// `body` comes with its content type. Any status but 2xx is a failure.
    pub(crate) async fn call(
        &self,
        area: Area,
        method: Method,
        path: &str,
        body: Option<(&str, Vec<u8>)>,
    ) -> Result<Answer, Failure> {
        let scope = area.scope(method != Method::GET);
        self.send(method, path, body).await?.success().map_err(|failure| match (failure, &self.credential) {
            (Failure::SignedOut(_), Credential::ApiKey(_)) => Failure::SignedOut(
                "intervals.icu does not know this API key; copy it again from Settings, Developer Settings".into(),
            ),
            (Failure::SignedOut(_), Credential::AccessToken(_)) => {
                Failure::SignedOut("access was withdrawn at intervals.icu; connect again".into())
            }
            (Failure::Forbidden(status), Credential::AccessToken(_)) => {
                Failure::Forbidden(format!("{status}; connect intervals.icu again, and allow {scope}"))
            }
            (Failure::Blocked(_), _) => Failure::Blocked(
                "Cloudflare turned the request away, which says nothing about the credential; try later".into(),
            ),
            (failure, _) => failure,
        })
    }

    async fn send(&self, method: Method, path: &str, body: Option<(&str, Vec<u8>)>) -> Result<Answer, Failure> {
        let authorization = secret_header(&match &self.credential {
            Credential::ApiKey(key) => format!("Basic {}", STANDARD.encode(format!("API_KEY:{}", key.expose().trim()))),
            Credential::AccessToken(token) => format!("Bearer {}", token.expose()),
        })?;
        let request = self.service.request(method, &format!("/api/v1{path}")).header(AUTHORIZATION, authorization);
        let answer = match body {
            Some((kind, body)) => self.service.send(request.header(CONTENT_TYPE, kind), body).await?,
            None => self.service.send(request, vec![]).await?,
        };
        *self.quota.lock().unwrap_or_else(PoisonError::into_inner) = quota(&answer);
        Ok(answer)
    }
}

pub(crate) fn found<T>(answer: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match answer {
        Err(Failure::NotFound) => Ok(None),
        answer => answer.map(Some),
    }
}

fn quota(answer: &Answer) -> Option<Quota> {
    let pair = |name| -> Option<(u32, u32)> {
        let (now, today) = answer.header(name)?.split_once(',')?;
        now.trim().parse().ok().zip(today.trim().parse().ok())
    };
    let (left_now, left_today) = pair("x-ratelimit-remaining")?;
    Some(Quota { left_now, left_today, daily_limit: pair("x-ratelimit-limit").map(|(_, daily)| daily) })
}
