//! An app's request for consent, checked, and the way back to the app.

use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::StatusCode;
use jiff::Timestamp;
use spotter_link::Digest;
use url::Url;

use super::Site;
use super::parameters::Parameters;
use super::site::{is_resource, usual_scopes};
use crate::Scopes;
use crate::apps::{App, Fault, document_url};
use crate::web::{Problem, Signed};

/// A request whose app is known and whose callback is that app's. Only such a one is ever redirected.
pub struct Asking {
    pub app: App,
    pub site: Site,
    /// As the app wrote it.
    pub callback: String,
    pub callback_url: Url,
    given: Parameters,
}

pub struct Terms {
    pub challenge: Digest,
    pub scopes: Scopes,
}

impl Asking {
    pub async fn read(signed: &Signed, query: &str) -> Result<Self, Problem> {
        let given = Parameters::parse(query.as_bytes())?;
        let app = find_app(signed, given.need("client_id")?).await?;
        let unlisted = || Fault::new("invalid_redirect_uri", "redirect_uri is not an address that the app has listed");
        let (callback, callback_url) = app.callback(given.get("redirect_uri")).ok_or_else(unlisted)?;
        let (callback, site) = (callback.into(), Site::at(&signed.relay.shared, &signed.origin));
        Ok(Self { app, site, callback, callback_url, given })
    }

    pub fn terms(&self) -> Result<Terms, Fault> {
        let (given, resource) = (&self.given, self.site.resource());
        if given.need("response_type")? != "code" {
            return Err(Fault::new("unsupported_response_type", "response_type must be code"));
        }
        let challenge = URL_SAFE_NO_PAD.decode(given.need("code_challenge")?).ok();
        let challenge = challenge
            .and_then(|bytes| Digest::try_from(bytes.as_slice()).ok())
            .filter(|_| given.get("code_challenge_method") == Some("S256"))
            .ok_or_else(|| Fault::new("invalid_request", "PKCE is required, with the code_challenge_method S256"))?;
        if given.get("resource").is_some_and(|given| !is_resource(given, &resource)) {
            return Err(Fault::new("invalid_target", format!("the only resource here is {resource}")));
        }
        // Apps add words of their own, such as `offline_access`, and the answer says what they were given.
        let known = given.get("scope").unwrap_or_default().split([' ', ',']).filter_map(|word| word.parse().ok());
        let scopes = known.fold(None, |scopes: Option<Scopes>, scope| Some(scopes.unwrap_or_default().with(scope)));
        Ok(Terms { challenge, scopes: scopes.unwrap_or_else(usual_scopes) })
    }

    /// By 303, since after a 307 the browser would post the form to the app.
    pub fn send_back(&self, answer: &[(&str, &str)]) -> Response {
        let mut url = self.callback_url.clone();
        let state = self.given.get("state").map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs(answer).extend_pairs(state).append_pair("iss", &self.site.issuer);
        Redirect::to(url.as_str()).into_response()
    }

    pub fn refuse(&self, fault: &Fault) -> Response {
        self.send_back(&[("error", fault.code), ("error_description", &fault.why)])
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self::new(StatusCode::BAD_REQUEST, fault.code, format!("This app cannot be connected: {}.", fault.why))
    }
}

async fn find_app(signed: &Signed, id: &str) -> Result<App, Problem> {
    let shared = &signed.relay.shared;
    let found = match document_url(id) {
        Some(url) => {
            let app = shared.oauth.documents.app(&shared.fetcher, url, &signed.caller.athlete.id).await;
            app.map_err(|why| format!("its metadata document cannot be used, because {why}"))
        }
        None => {
            let could_be_ours = id.bytes().all(|it| it.is_ascii_hexdigit());
            let app = if could_be_ours { shared.store.app(id, Timestamp::now()).await? } else { None };
            app.ok_or_else(|| {
                "its registration is unknown or has expired. Remove Spotter in the app, and add it again".into()
            })
        }
    };
    Ok(found.map_err(|why| Fault::new("invalid_client", why))?)
}
