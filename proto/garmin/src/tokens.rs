//! A sign-in to the mobile API, where it is kept, and the files that other tools write.

use std::time::Duration;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use spotter_provider::{Failure, Secret};

use crate::Region;

/// It is stored as python-garminconnect's `garmin_tokens.json`, with the region added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    #[serde(rename = "di_token")]
    pub(crate) access: Secret,
    #[serde(rename = "di_refresh_token")]
    pub(crate) refresh: Secret,
    #[serde(rename = "di_client_id")]
    pub(crate) client_id: String,
    #[serde(default)]
    pub(crate) region: Region,
}

/// Keeps one athlete's tokens. A refresh kills the refresh token that it used, so all who share a store take turns.
pub trait TokenStore: Send + Sync + 'static {
    /// Dropping it ends the turn.
    type Lock: Send + Sync;

    /// Waits, for a bounded time, until no other task or process holds the lock. It is held for one request.
    fn lock(&self) -> impl Future<Output = Result<Self::Lock, Failure>> + Send;

    /// What was last saved, by anyone. `None` if the athlete is not signed in. It is called for every request.
    fn load(&self) -> impl Future<Output = Result<Option<Tokens>, Failure>> + Send;

    /// All or nothing, and lasting once it returns.
    fn save(&self, lock: &Self::Lock, tokens: &Tokens) -> impl Future<Output = Result<(), Failure>> + Send;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTokenFile {
    #[error(
        "these are garth's tokens, which Garmin is retiring and which cannot be converted: sign in afresh, with a \
         browser ticket or your password"
    )]
    Garth,
    #[error(
        "this file comes from a sign-in that got only cookies, so it holds no tokens: sign in afresh, with a browser \
         ticket or your password"
    )]
    CookiesOnly,
    #[error("this file has no {0}: give the garmin_tokens.json of python-garminconnect 0.3 or later")]
    Lacks(&'static str),
    #[error("this is no token file: give the garmin_tokens.json of python-garminconnect 0.3 or later")]
    Unknown,
}

impl Tokens {
    /// Far more than any real one.
    pub const MAX_FILE_BYTES: usize = 64 << 10;

    /// Reads a `garmin_tokens.json`. `region` is for a file that names none, as no other tool's does.
    pub fn import(file: &[u8], region: Region) -> Result<Self, BadTokenFile> {
        let file = parsed(file).ok_or(BadTokenFile::Unknown)?;
        let is_garth = |part: &Value| ["oauth_token", "refresh_token_expires_at"].iter().any(|k| part.get(k).is_some());
        match file.get("di_token") {
            None if is_garth(&file) || is_garth(&file[0]) => return Err(BadTokenFile::Garth),
            None => return Err(BadTokenFile::Unknown),
            Some(Value::Null) if file["di_refresh_token"].is_null() => return Err(BadTokenFile::CookiesOnly),
            Some(_) => {}
        }
        let field = |name| token(&file[name]).ok_or(BadTokenFile::Lacks(name));
        let (access, refresh) = (field("di_token")?, field("di_refresh_token")?);
        let client_id = client_of(&access).map_or_else(|| field("di_client_id").map(|id| id.expose().into()), Ok)?;
        let region = file["region"].as_str().and_then(|name| name.parse().ok()).unwrap_or(region);
        Ok(Self { access, refresh, client_id, region })
    }

    /// Only Spotter writes a region into the file.
    pub fn is_an_agents(file: &[u8]) -> bool {
        parsed(file).is_some_and(|file| file.get("region").is_some())
    }

    pub fn region(&self) -> Region {
        self.region
    }

    /// From the token service's answer, which need not have a new refresh token.
    pub(crate) fn issued(answer: &Value, region: Region, client_id: &str, old: Option<&Secret>) -> Option<Self> {
        let access = token(&answer["access_token"])?;
        let refresh = token(&answer["refresh_token"]).or_else(|| old.cloned())?;
        Some(Self { client_id: client_of(&access).unwrap_or_else(|| client_id.into()), access, refresh, region })
    }
}

/// JSON, or JSON in Base64, as an editor or a shell saves it.
fn parsed(file: &[u8]) -> Option<Value> {
    let text = spotter_files::text::decode(Some(file).filter(|it| it.len() <= Tokens::MAX_FILE_BYTES)?).ok()?;
    let json = |bytes: &[u8]| serde_json::from_slice(bytes).ok();
    json(text.as_bytes()).or_else(|| json(&BASE64_STANDARD.decode(text.trim()).ok()?))
}

/// A token that does not say when it ends is used until it is refused.
pub(crate) fn ends_within(jwt: &Secret, margin: Duration) -> bool {
    time_claim(jwt, "exp").is_some_and(|end| end.duration_since(Timestamp::now()).as_secs_f64() < margin.as_secs_f64())
}

pub(crate) fn is_token(text: &str) -> bool {
    !text.is_empty() && text.len() <= 16 << 10 && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn token(value: &Value) -> Option<Secret> {
    value.as_str().filter(|text| is_token(text)).map(Secret::new)
}

fn client_of(jwt: &Secret) -> Option<String> {
    token(&claims(jwt)?["client_id"]).map(|id| id.expose().into())
}

fn time_claim(jwt: &Secret, name: &str) -> Option<Timestamp> {
    Timestamp::from_second(claims(jwt)?[name].as_i64()?).ok()
}

fn claims(jwt: &Secret) -> Option<Value> {
    let claims = jwt.expose().split('.').nth(1)?.trim_end_matches('=');
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims).ok()?).ok()
}
