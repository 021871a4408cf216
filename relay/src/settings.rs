//! What an operator can set, and how it is read from the environment.

mod file;
mod providers;
mod tls;

use std::ffi::OsString;
use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use spotter_intervals::oauth::App;
use spotter_link::{Digest, RelayUrl, Secret};
use spotter_model::text::excerpt;

pub use self::providers::{ProviderSettings, Reach};
pub use self::tls::{AcmeSettings, CertificateSource};
use crate::fetch::Internet;
use crate::{BusAddress, HostPattern, Network, OriginPattern, RateLimits, TrustedProxy, Wikis};

#[derive(Clone, Debug)]
pub struct Settings {
    /// Where `serve` listens, and the address in an enrolment code made before the relay ever ran.
    pub listen: SocketAddr,
    pub mcp_path: String,
    /// `None` allows loopback, the address that was dialled, and the public URL.
    pub allowed_hosts: Option<Vec<HostPattern>>,
    /// `None` allows loopback and the public URL.
    pub allowed_origins: Option<Vec<OriginPattern>>,
    pub public_url: Option<RelayUrl>,
    pub certificate: CertificateSource,
    /// Who may send cleartext from another machine, and whose `X-Forwarded-` headers are believed.
    pub trusted_proxies: Vec<TrustedProxy>,
    /// For a relay with one athlete: a token with every scope but `erase`.
    pub auth_token: Option<Secret>,
    /// What Prometheus signs in with. Without it there is no `/metrics`.
    pub metrics_token: Option<Secret>,
    /// For a relay with one athlete: JSON workouts that join the library at each start.
    pub workouts_dir: Option<PathBuf>,
    /// `None` is SQLite in the data folder.
    pub database_url: Option<Secret>,
    /// With it, this relay is one of a cluster.
    pub nats: Option<BusAddress>,
    /// `None` turns them off.
    pub rate_limits: Option<RateLimits>,
    /// Wikipedia when read from the environment. None in `default()`, so that code reaches out only by choice.
    pub research_wikis: Wikis,
    pub providers: ProviderSettings,
    /// Before a failed delivery's second try. It doubles with each. No variable sets it.
    pub delivery_pause: Duration,
    /// What fetches go through. No variable sets it.
    pub network: Arc<dyn Network>,
}

/// One line for each, starting with its name.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct BadSettings(Vec<String>);

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 38097).into(),
            mcp_path: "/mcp".into(),
            allowed_hosts: None,
            allowed_origins: None,
            public_url: None,
            certificate: CertificateSource::SelfSigned,
            trusted_proxies: vec![],
            auth_token: None,
            metrics_token: None,
            workouts_dir: None,
            database_url: None,
            nats: None,
            rate_limits: Some(RateLimits::default()),
            research_wikis: Wikis::default(),
            providers: ProviderSettings::default(),
            delivery_pause: Duration::from_secs(60),
            network: Arc::new(Internet),
        }
    }
}

impl Settings {
    /// An empty variable counts as unset.
    pub fn from_env() -> Result<Self, BadSettings> {
        Self::read(&|name| std::env::var_os(name))
    }

    /// For the package's folder, also from the service's file, so that a command sees the relay as the service does.
    pub fn for_folder(folder: &Path) -> Result<Self, BadSettings> {
        let in_file = file::of(folder).map_err(BadSettings)?;
        Self::read(&|name| std::env::var_os(name).or_else(|| in_file.get(name).map(Into::into)))
    }

    fn read(lookup: &dyn Fn(&str) -> Option<OsString>) -> Result<Self, BadSettings> {
        let mut env = Reader { lookup, problems: vec![] };
        let default = Self::default();
        let mut limits = RateLimits::default();
        for (name, limit) in [
            ("SPOTTER_CALLS_PER_MINUTE", &mut limits.calls.per_minute),
            ("SPOTTER_CALLS_PER_DAY", &mut limits.calls.per_day),
            ("SPOTTER_CALLS_AT_ONCE", &mut limits.calls.at_once),
            ("SPOTTER_STATUS_CALLS_PER_MINUTE", &mut limits.status.per_minute),
            ("SPOTTER_STATUS_CALLS_PER_DAY", &mut limits.status.per_day),
            ("SPOTTER_STATUS_CALLS_AT_ONCE", &mut limits.status.at_once),
        ] {
            *limit = env.get(name, |text| a(text, "a whole number above 0")).map_or(*limit, NonZeroU32::get);
        }
        let port = env.get("PORT", |text| a(text, "a port from 0 to 65535")).unwrap_or(default.listen.port());
        let mcp_path = env.get("MCP_PATH", mcp_path).unwrap_or(default.mcp_path);
        let settings = Self {
            listen: (env.get("MCP_HOST", ip_address).unwrap_or(default.listen.ip()), port).into(),
            allowed_hosts: env.get("MCP_ALLOWED_HOSTS", list),
            allowed_origins: env.get("MCP_ALLOWED_ORIGINS", list),
            // People paste the address that they give their client.
            public_url: env.get("PUBLIC_URL", |text| text.strip_suffix(&mcp_path).unwrap_or(text).parse()),
            certificate: env.certificate(),
            trusted_proxies: env.get("SPOTTER_TRUSTED_PROXIES", list).unwrap_or_default(),
            auth_token: env.get("MCP_AUTH_TOKEN", auth_token),
            metrics_token: env.get("SPOTTER_METRICS_TOKEN", auth_token),
            workouts_dir: env.get("TREADMILL_WORKOUTS_DIR", folder),
            database_url: env.get("DATABASE_URL", database_url),
            nats: env.get("NATS_URL", str::parse),
            rate_limits: Some(limits),
            research_wikis: env.get("SPOTTER_RESEARCH_HOSTS", str::parse).unwrap_or_else(Wikis::wikipedia),
            providers: env.providers(),
            delivery_pause: default.delivery_pause,
            network: default.network,
            mcp_path,
        };
        if env.problems.is_empty() && settings.nats.is_some() {
            env.problems.extend(settings.lacks_for_a_cluster().map(|lack| format!("NATS_URL: {lack}")));
        }
        if env.problems.is_empty() { Ok(settings) } else { Err(BadSettings(env.problems)) }
    }

    fn lacks_for_a_cluster(&self) -> impl Iterator<Item = &'static str> {
        let lacks = [
            (
                self.database_url.as_ref().is_none_or(|url| url.expose().starts_with("sqlite:")),
                "needs a DATABASE_URL of PostgreSQL, which the relays share",
            ),
            (
                self.providers.credentials_key.is_none(),
                "needs SPOTTER_CREDENTIALS_KEY, the same on every relay: that in relay-credentials.key, or for a new \
                 database one from `openssl rand -hex 32`",
            ),
            (self.public_url.is_none(), "needs PUBLIC_URL, the address of the load balancer"),
            (
                matches!(self.certificate, CertificateSource::Acme(_)),
                "cannot go with SPOTTER_ACME, whose challenge may reach another relay; use certificate files, or end \
                 TLS at the load balancer",
            ),
        ];
        lacks.into_iter().filter_map(|(is_lacking, lack)| is_lacking.then_some(lack))
    }
}

struct Reader<'a> {
    lookup: &'a dyn Fn(&str) -> Option<OsString>,
    problems: Vec<String>,
}

impl Reader<'_> {
    fn get<T, E: Display>(&mut self, name: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Option<T> {
        let parsed = match (self.lookup)(name)?.to_str().map(str::trim) {
            Some("") => return None,
            Some(text) => parse(text).map_err(|problem| problem.to_string()),
            None => Err("is not UTF-8".into()),
        };
        parsed.map_err(|problem| self.problems.push(format!("{name}: {problem}"))).ok()
    }

    fn providers(&mut self) -> ProviderSettings {
        let id = self.get("SPOTTER_INTERVALS_CLIENT_ID", String::from_str);
        let secret = self.get("SPOTTER_INTERVALS_CLIENT_SECRET", auth_token);
        if id.is_some() != secret.is_some() {
            self.problems
                .push("SPOTTER_INTERVALS_CLIENT_ID: goes together with SPOTTER_INTERVALS_CLIENT_SECRET".into());
        }
        let key = |text: &str| text.parse::<Digest>().map(|_| Secret::new(text)).map_err(|_| "must be 64 hex digits");
        ProviderSettings {
            garmin: self.get("SPOTTER_GARMIN_URL", str::parse).unwrap_or(Reach::Live),
            intervals: self.get("SPOTTER_INTERVALS_URL", str::parse).unwrap_or(Reach::Live),
            intervals_app: id.zip(secret).map(|(client_id, client_secret)| App { client_id, client_secret }),
            intervals_key: self.get("INTERVALS_API_KEY", auth_token),
            credentials_key: self.get("SPOTTER_CREDENTIALS_KEY", key),
            sync_period: self.get("SPOTTER_SYNC_MINUTES", sync_period).unwrap_or(Some(Duration::from_secs(3600))),
        }
    }

    /// The files are read only by `serve`, so that other commands need no right to the key.
    fn certificate(&mut self) -> CertificateSource {
        let acme = AcmeSettings {
            contact: self.get("SPOTTER_ACME_CONTACT", email),
            directory: self.get("SPOTTER_ACME_DIRECTORY", https_url),
            extra_root: self.get("SPOTTER_ACME_ROOT", PathBuf::from_str),
        };
        let files = (self.get("SPOTTER_TLS_CERT", PathBuf::from_str), self.get("SPOTTER_TLS_KEY", PathBuf::from_str));
        let problem = match (self.get("SPOTTER_ACME", switch).unwrap_or(false), files) {
            (false, (None, None)) => return CertificateSource::SelfSigned,
            (false, (Some(chain), Some(key))) => return CertificateSource::Files { chain, key },
            (true, (None, None)) => return CertificateSource::Acme(acme),
            (true, _) => "SPOTTER_ACME: cannot be on together with SPOTTER_TLS_CERT or SPOTTER_TLS_KEY",
            (false, (Some(_), None)) => "SPOTTER_TLS_KEY: is needed with SPOTTER_TLS_CERT",
            (false, (None, Some(_))) => "SPOTTER_TLS_CERT: is needed with SPOTTER_TLS_KEY",
        };
        self.problems.push(problem.into());
        CertificateSource::SelfSigned
    }
}

fn a<T: FromStr>(text: &str, what: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("{:?} is not {what}", excerpt(text)))
}

fn list<T: FromStr>(text: &str) -> Result<Vec<T>, T::Err> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::parse).collect()
}

fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "on" | "true" | "1" => Ok(true),
        "off" | "false" | "0" => Ok(false),
        _ => Err(format!("{:?} is neither on nor off", excerpt(text))),
    }
}

fn sync_period(text: &str) -> Result<Option<Duration>, String> {
    match text.parse::<u64>() {
        _ if text.eq_ignore_ascii_case("off") => Ok(None),
        Ok(minutes @ 15..=1440) => Ok(Some(Duration::from_secs(60 * minutes))),
        _ => Err(format!("{:?} is neither off nor a number from 15 to 1440", excerpt(text))),
    }
}

fn email(text: &str) -> Result<String, String> {
    let address = text.strip_prefix("mailto:").unwrap_or(text);
    let is_one = address.matches('@').count() == 1 && !address.contains([' ', ',']);
    if is_one { Ok(address.into()) } else { Err(format!("{:?} is not one email address", excerpt(text))) }
}

fn https_url(text: &str) -> Result<String, String> {
    let is_https = text.parse().is_ok_and(|url: http::Uri| url.scheme_str() == Some("https"));
    if is_https { Ok(text.into()) } else { Err(format!("{:?} is not an https address", excerpt(text))) }
}

fn ip_address(text: &str) -> Result<IpAddr, String> {
    match text {
        "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
        _ => a(text.trim_matches(['[', ']']), "an IP address, such as 127.0.0.1 or 0.0.0.0"),
    }
}

/// Reads the value of `--listen`: an IP address or `localhost`, and a port.
pub fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let (host, port) = text.rsplit_once(':').ok_or("give an address and a port, such as 127.0.0.1:38097")?;
    Ok((ip_address(host)?, a(port, "a port from 0 to 65535")?).into())
}

/// The first part of each path that the relay serves besides MCP.
const OWN_PATHS: &[&str] = &[
    "",
    ".well-known",
    "account",
    "activities",
    "assets",
    "export",
    "health",
    "import",
    "injuries",
    "link",
    "live",
    "metrics",
    "oauth",
    "plan",
    "proposals",
    "sign-in",
    "sign-out",
    "stop",
    "welcome",
    "workouts",
];

pub(crate) fn mcp_path(text: &str) -> Result<String, String> {
    let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c));
    let first = text.split('/').nth(1).unwrap_or_default();
    let taken = OWN_PATHS.contains(&first) || first.starts_with("spotter.link.");
    if text.starts_with('/') && plain && !taken {
        Ok(text.into())
    } else {
        Err(format!("{:?} is not a free path of letters, digits and -_.~, such as /mcp", excerpt(text)))
    }
}

fn auth_token(text: &str) -> Result<Secret, &'static str> {
    let fits = text.chars().all(|c| c.is_ascii_graphic());
    if fits { Ok(Secret::new(text)) } else { Err("must be ASCII with no spaces, to fit in a header") }
}

fn folder(text: &str) -> Result<PathBuf, String> {
    std::fs::read_dir(text).map(|_| text.into()).map_err(|error| format!("cannot read the folder {text:?}: {error}"))
}

/// The value is never quoted, as it may hold a password.
fn database_url(text: &str) -> Result<Secret, &'static str> {
    let known = ["postgres://", "postgresql://", "sqlite:"].iter().any(|scheme| text.starts_with(scheme));
    if known { Ok(Secret::new(text)) } else { Err("must start with postgres:// or sqlite:") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<Settings, BadSettings> {
        Settings::read(&|name| pairs.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into()))
    }

    #[test]
    fn each_bad_setting_gets_one_line_and_no_secret_is_quoted() {
        let bad = [
            ("PORT", "70000"),
            ("MCP_HOST", "my host"),
            ("MCP_PATH", "/{x}"),
            ("MCP_ALLOWED_HOSTS", "a,b:c"),
            ("MCP_ALLOWED_ORIGINS", "example.org"),
            ("PUBLIC_URL", "http://example.org"),
            ("MCP_AUTH_TOKEN", "hush hush"),
            ("TREADMILL_WORKOUTS_DIR", "no/such/folder"),
            ("DATABASE_URL", "mysql://me:hush@db"),
            ("NATS_URL", "mqtt://me:hush@bus"),
            ("SPOTTER_CALLS_AT_ONCE", "0"),
            ("SPOTTER_RESEARCH_HOSTS", "http://wiki.test"),
            ("SPOTTER_TRUSTED_PROXIES", "10.0.0.1, proxy"),
            ("SPOTTER_GARMIN_URL", "http://garmin.test"),
            ("SPOTTER_INTERVALS_URL", "https://me:hush@intervals.test"),
            ("SPOTTER_INTERVALS_CLIENT_ID", "7"),
            ("INTERVALS_API_KEY", "hush hush"),
            ("SPOTTER_CREDENTIALS_KEY", "hush"),
            ("SPOTTER_SYNC_MINUTES", "1"),
            ("SPOTTER_ACME", "perhaps"),
            ("SPOTTER_ACME_CONTACT", "ann"),
            ("SPOTTER_ACME_DIRECTORY", "http://ca.example"),
        ];
        let report = read(&bad).unwrap_err().to_string();
        assert_eq!(report.lines().count(), bad.len(), "{report}");
        assert!(bad.iter().all(|(name, _)| report.lines().any(|line| line.starts_with(&format!("{name}: ")))));
        assert!(!report.contains("hush"));
    }

    #[test]
    fn a_certificate_has_one_whole_source_and_acme_is_off_unless_asked_for() {
        let problem = |pairs| read(pairs).unwrap_err().to_string();
        assert!(problem(&[("SPOTTER_TLS_CERT", "a")]).starts_with("SPOTTER_TLS_KEY: "));
        assert!(problem(&[("SPOTTER_TLS_KEY", "a")]).starts_with("SPOTTER_TLS_CERT: "));
        assert!(problem(&[("SPOTTER_TLS_KEY", "a"), ("SPOTTER_ACME", "on")]).starts_with("SPOTTER_ACME: "));
        let unasked = read(&[("SPOTTER_ACME_CONTACT", "ann@example.org")]).unwrap();
        assert!(matches!(unasked.certificate, CertificateSource::SelfSigned));
    }

    #[test]
    fn a_cluster_is_told_all_that_it_lacks() {
        let report = read(&[("NATS_URL", "nats://bus"), ("SPOTTER_ACME", "on")]).unwrap_err().to_string();
        let named = ["DATABASE_URL", "SPOTTER_CREDENTIALS_KEY", "PUBLIC_URL", "SPOTTER_ACME"];
        assert!(report.lines().count() == 4 && named.iter().all(|name| report.contains(name)), "{report}");
    }

    #[test]
    fn settings_are_read_as_people_write_them() {
        let pairs = [
            ("PORT", ""),
            ("MCP_HOST", "::"),
            ("PUBLIC_URL", "https://gym.example.org/mcp"),
            ("SPOTTER_CALLS_PER_DAY", " 9 "),
        ];
        let settings = read(&pairs).unwrap();
        assert_eq!(settings.listen.to_string(), "[::]:38097");
        assert_eq!(settings.public_url.unwrap().to_string(), "https://gym.example.org");
        assert_eq!(settings.rate_limits.unwrap().calls.per_day, 9);
        assert_eq!(settings.research_wikis, Wikis::wikipedia());
        assert!(read(&[("SPOTTER_RESEARCH_HOSTS", "none")]).unwrap().research_wikis.is_empty());
    }
}
