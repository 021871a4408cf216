//! Connecting through an app that the operator has registered with intervals.icu.

use http::Method;
use http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use spotter_files::history::exported;
use spotter_provider::http::encode;
use spotter_provider::{Failure, RemoteId, Secret};

pub use crate::access::Area;
use crate::{Credential, Service};

#[derive(Clone, Debug)]
pub struct App {
    pub client_id: String,
    pub client_secret: Secret,
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub credential: Credential,
    pub scopes: Scopes,
    pub athlete: Option<RemoteId>,
    pub name: Option<String>,
}

/// What the athlete left ticked, such as `ACTIVITY:READ`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scopes(pub Vec<String>);

impl Service {
    /// The athlete comes back to `redirect_uri` with `state`, and `code` or `error`. The caller checks `state`.
    pub fn authorize_url(&self, app: &App, redirect_uri: &str, state: &str) -> String {
        let scope = Area::ALL.map(|area| area.scope(true)).join(",");
        let query =
            [("client_id", &*app.client_id), ("redirect_uri", redirect_uri), ("scope", &scope), ("state", state)];
        format!("{}/oauth/authorize?{}", self.site, encode(&query))
    }

    pub async fn exchange(&self, app: &App, code: &Secret) -> Result<Grant, Failure> {
        let form =
            [("client_id", &*app.client_id), ("client_secret", app.client_secret.expose()), ("code", code.expose())];
        let request =
            self.request(Method::POST, "/api/oauth/token").header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let answer = self.send(request, encode(&form).into_bytes()).await?.success().map_err(|failure| match failure {
            failure if failure.may_pass() => failure,
            _ => Failure::Refused(
                "the code is used or over two minutes old, or the app's id or secret is wrong; connect again".into(),
            ),
        });
        let reply = answer?.json()?;
        let token = reply["access_token"].as_str().filter(|token| !token.is_empty());
        let token = token.ok_or_else(|| Failure::Unreadable("it holds no access token".into()))?;
        let granted: Vec<_> = reply["scope"].as_str().unwrap_or_default().split(',').map(str::trim).collect();
        let known = Area::ALL.into_iter().flat_map(|area| [area.scope(false), area.scope(true)]);
        Ok(Grant {
            credential: Credential::AccessToken(Secret::new(token)),
            scopes: Scopes(known.filter(|scope| granted.contains(&scope.as_str())).collect()),
            athlete: RemoteId::of_json(&reply["athlete"]["id"]),
            name: reply["athlete"]["name"].as_str().and_then(exported::name),
        })
    }
}

impl Scopes {
    pub fn may_read(&self, area: Area) -> bool {
        self.0.contains(&area.scope(false)) || self.may_write(area)
    }

    pub fn may_write(&self, area: Area) -> bool {
        self.0.contains(&area.scope(true))
    }

    /// What we asked for and were not given.
    pub fn missing(&self) -> Vec<String> {
        Area::ALL.into_iter().filter(|area| !self.may_write(*area)).map(|area| area.scope(true)).collect()
    }
}
