//! The entries of `MCP_ALLOWED_HOSTS` and `MCP_ALLOWED_ORIGINS`.

use std::net::IpAddr;
use std::str::FromStr;

use http::uri::Authority;
use spotter_model::text::excerpt;

/// `name`, `name:8443` or `name:*`. With no port it matches any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern(Host);

/// `https://name`, `https://name:8443` or `https://name:*`. With no port it matches the scheme's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OriginPattern(Origin);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// Lower case, and without the brackets of an IPv6 address.
    pub name: String,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    scheme: String,
    pub host: Host,
}

impl HostPattern {
    pub fn matches(&self, host: &Host) -> bool {
        self.0.covers(host)
    }
}

impl OriginPattern {
    pub fn matches(&self, origin: &Origin) -> bool {
        self.0.scheme == origin.scheme && self.0.host.covers(&origin.host)
    }
}

impl Host {
    pub fn parse(text: &str) -> Option<Self> {
        let authority: Authority = text.parse().ok().filter(|_| !text.contains(['@', '*']))?;
        let port = if authority.as_str() == authority.host() { None } else { Some(authority.port_u16()?) };
        Some(Self { name: authority.host().trim_matches(['[', ']']).to_ascii_lowercase(), port })
    }

    pub fn ip(&self) -> Option<IpAddr> {
        self.name.parse().ok().map(|ip: IpAddr| ip.to_canonical())
    }

    pub fn is_loopback(&self) -> bool {
        self.name == "localhost" || self.ip().is_some_and(|ip| ip.is_loopback())
    }

    fn covers(&self, other: &Self) -> bool {
        self.name == other.name && (self.port.is_none() || self.port == other.port)
    }
}

impl Origin {
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, host) = text.split_once("://")?;
        let (scheme, mut host) = (scheme.to_ascii_lowercase(), Host::parse(host)?);
        host.port.get_or_insert(if scheme == "https" { 443 } else { 80 });
        Some(Self { scheme, host })
    }
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let host = Host::parse(text.strip_suffix(":*").unwrap_or(text));
        host.map(Self)
            .ok_or_else(|| format!("{:?} is not a host, such as gym.example.org or localhost:*", excerpt(text)))
    }
}

impl FromStr for OriginPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let origin = match text.strip_suffix(":*") {
            Some(rest) => {
                Origin::parse(rest).map(|origin| Origin { host: Host { port: None, ..origin.host }, ..origin })
            }
            None => Origin::parse(text.trim_end_matches('/')),
        };
        let examples = "https://gym.example.org or http://localhost:*";
        origin.map(Self).ok_or_else(|| format!("{:?} is not an origin, such as {examples}", excerpt(text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_matches_by_whole_name_and_by_port_if_one_is_given() {
        let matches =
            |pattern: &str, host| pattern.parse::<HostPattern>().unwrap().matches(&Host::parse(host).unwrap());
        assert!(matches("Gym.example", "gym.EXAMPLE:8") && matches("[::1]:*", "[::1]:8") && matches("a:8", "a:8"));
        assert!(!matches("a:8", "a:9") && !matches("a:8", "a") && !matches("gym.example", "gym.example.org"));
        assert!("*".parse::<HostPattern>().is_err() && Host::parse("me@localhost").is_none());
    }

    #[test]
    fn an_origin_matches_by_scheme_name_and_port() {
        let matches =
            |pattern: &str, text| pattern.parse::<OriginPattern>().unwrap().matches(&Origin::parse(text).unwrap());
        assert!(matches("https://a/", "https://a:443") && matches("http://a:*", "http://a:3000"));
        assert!(!matches("https://a", "https://a:8443") && !matches("https://a:*", "http://a"));
        assert!(Origin::parse("null").is_none());
    }
}
