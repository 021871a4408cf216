//! Who is calling, and what they may do.

mod limits;
mod passwords;
mod purpose;
mod scopes;
mod throttle;

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::HeaderMap;
use http::header::AUTHORIZATION;
use spotter_link::{Digest, Secret};

pub use self::limits::{Allowance, Exceeded, Limiter, Meter, Permit, RateLimits};
pub use self::passwords::{PASSWORD_CHARS, Passwords, Throttled};
pub use self::purpose::{Purpose, Wanted};
pub use self::scopes::{Scope, Scopes};
pub use self::throttle::{Throttle, network_of};

/// What logs and receipts call the athlete in person. No token may go by these names.
pub const WEB_PAGE: &str = "web page";
pub const COMMAND_LINE: &str = "command line";

/// Names a token without giving it away.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenId(pub(crate) String);

impl fmt::Display for TokenId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The digest of the request's bearer token. Only digests are compared, so timing tells nothing of a secret.
pub fn bearer(headers: &HeaderMap) -> Option<Digest> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Digest::of(token.trim().as_bytes()))
}

/// 256 random bits. The prefix tells people, and secret scanners, what they have found.
pub fn new_secret(prefix: &str) -> Secret {
    Secret::new(format!("{prefix}{}", URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())))
}

pub fn new_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}
