//! Where a relay is.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use http::Uri;
use serde::{Deserialize, Serialize};
use spotter_model::text::excerpt;

/// `https://` anywhere, or `http://` on loopback. Written without a trailing slash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RelayUrl(Uri);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadUrl {
    #[error("{0:?} is not a relay's address, such as https://relay.example.org")]
    Malformed(String),
    #[error("{0:?} is cleartext, which is only for loopback: use https")]
    Cleartext(String),
}

impl RelayUrl {
    pub fn is_tls(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    /// An IPv6 address comes without its brackets.
    pub fn host(&self) -> &str {
        self.0.host().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub fn port(&self) -> u16 {
        self.0.port_u16().unwrap_or(if self.is_tls() { 443 } else { 80 })
    }

    pub fn as_uri(&self) -> &Uri {
        &self.0
    }
}

impl FromStr for RelayUrl {
    type Err = BadUrl;

    fn from_str(text: &str) -> Result<Self, BadUrl> {
        let malformed = || BadUrl::Malformed(excerpt(text));
        let url = Self(text.trim().trim_end_matches('/').parse().map_err(|_| malformed())?);
        let authority = url.0.authority().ok_or_else(malformed)?;
        let port_is_sound = authority.as_str() == authority.host() || authority.port_u16().is_some_and(|port| port > 0);
        let web = matches!(url.0.scheme_str(), Some("http" | "https"));
        if !web || !port_is_sound || url.host().is_empty() || text.contains(['@', '?', '#']) {
            return Err(malformed());
        }
        let loopback = url.host() == "localhost" || url.host().parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        if url.is_tls() || loopback { Ok(url) } else { Err(BadUrl::Cleartext(excerpt(text))) }
    }
}

impl TryFrom<String> for RelayUrl {
    type Error = BadUrl;

    fn try_from(text: String) -> Result<Self, BadUrl> {
        text.parse()
    }
}

impl From<RelayUrl> for String {
    fn from(url: RelayUrl) -> String {
        url.to_string()
    }
}

impl fmt::Display for RelayUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.to_string().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleartext_is_for_loopback_only() {
        for text in ["http://127.0.0.1:1", "http://localhost", "http://[::1]:8", "https://relay.example.org/gym"] {
            assert_eq!(text.parse::<RelayUrl>().unwrap().to_string(), text);
        }
        for text in ["http://192.0.2.1", "http://localhost.example.org"] {
            assert!(matches!(text.parse::<RelayUrl>(), Err(BadUrl::Cleartext(_))), "{text}");
        }
    }

    #[test]
    fn only_a_plain_web_address_is_taken() {
        for text in
            ["", "relay", "ftp://a", "https://", "https://u:p@a", "https://a?b", "https://a:99999", "https://a:0"]
        {
            assert!(matches!(text.parse::<RelayUrl>(), Err(BadUrl::Malformed(_))), "{text}");
        }
        let url: RelayUrl = "https://[::1]/".parse().unwrap();
        assert_eq!((url.host(), url.port()), ("::1", 443));
    }
}
