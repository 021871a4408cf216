//! An OAuth client, as it describes itself. Nothing in it is vouched for, except the host of a metadata document.

use serde::{Deserialize, Serialize};
use spotter_model::text::printable;
use url::{Host, Url};

use super::Fault;

const MOST_CALLBACKS: usize = 10;
const MAX_CALLBACK_BYTES: usize = 512;
const MAX_NAME_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    /// One that registration gave out, or the URL of a metadata document.
    pub id: String,
    pub name: String,
    pub callbacks: Vec<String>,
}

/// Other fields are ignored, keys and ways to authenticate among them: every app is a public client.
#[derive(Deserialize)]
struct Metadata {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Vec<String>,
}

impl App {
    /// From the body of a registration (RFC 7591).
    pub fn registering(id: String, json: &[u8]) -> Result<Self, Fault> {
        Self::new(id, metadata(json)?)
    }

    /// From the metadata document that was found at `url`.
    pub fn published(url: &str, json: &[u8]) -> Result<Self, Fault> {
        let metadata = metadata(json)?;
        if metadata.client_id.as_deref() != Some(url) {
            return Err(Fault::new("invalid_client_metadata", "its client_id is not its own URL"));
        }
        Self::new(url.into(), metadata)
    }

    /// Callbacks that cannot be used are left out, so that an app which lists others too can still connect.
    fn new(id: String, Metadata { client_name, redirect_uris: mut callbacks, .. }: Metadata) -> Result<Self, Fault> {
        callbacks.retain(|callback| usable(callback).is_some());
        if !(1..=MOST_CALLBACKS).contains(&callbacks.len()) {
            let why = format!(
                "redirect_uris needs 1 to {MOST_CALLBACKS} URLs that are https, or http on localhost, 127.0.0.1 or \
                [::1], with no fragment or user name and {MAX_CALLBACK_BYTES} bytes at most"
            );
            return Err(Fault::new("invalid_redirect_uri", why));
        }
        // These would turn round the words that follow the name.
        let is_bidi_control = |it: &char| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let name = client_name.unwrap_or_default();
        let name: String =
            printable(&name).trim().chars().filter(|it| !is_bidi_control(it)).take(MAX_NAME_CHARS).collect();
        Ok(Self { id, name: if name.is_empty() { "Unnamed app".into() } else { name }, callbacks })
    }

    /// Where to send the athlete back: a URL that the app listed, to the letter but for the port on loopback.
    pub fn callback<'a>(&'a self, asked: Option<&'a str>) -> Option<(&'a str, Url)> {
        let asked = match (asked, self.callbacks.as_slice()) {
            (Some(asked), _) => asked,
            (None, [only]) => only,
            (None, _) => return None,
        };
        let loopback = on_loopback(asked);
        let is_listed =
            self.callbacks.iter().any(|it| it == asked || loopback.is_some() && on_loopback(it) == loopback);
        Some((asked, usable(asked).filter(|_| is_listed)?))
    }
}

/// The URL of the app's metadata document, if its id is one: https with a path, written as it would be fetched.
pub fn document_url(id: &str) -> Option<Url> {
    usable(id).filter(|url| url.scheme() == "https" && url.path() != "/" && url.as_str() == id)
}

/// The host that published the app's metadata document.
pub fn publisher(id: &str) -> Option<String> {
    document_url(id)?.host_str().map(String::from)
}

/// What to show of a callback. `None` is the athlete's own computer.
pub fn destination(callback: &str) -> Option<String> {
    usable(callback).filter(|url| url.scheme() == "https")?.host_str().map(String::from)
}

fn metadata(json: &[u8]) -> Result<Metadata, Fault> {
    let why = "the metadata must be a JSON object with a list of redirect_uris, and any client_name as text";
    serde_json::from_slice(json).map_err(|_| Fault::new("invalid_client_metadata", why))
}

fn usable(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    // The host goes into a Content-Security-Policy, where punctuation has a meaning.
    let has_plain_host = match url.host()? {
        Host::Domain(name) => name.bytes().all(|it| it.is_ascii_alphanumeric() || b".-_".contains(&it)),
        Host::Ipv4(_) | Host::Ipv6(_) => true,
    };
    let is_plain = text.len() <= MAX_CALLBACK_BYTES
        && text.bytes().all(|it| it.is_ascii_graphic())
        && (url.username(), url.password(), url.fragment()) == ("", None, None);
    (has_plain_host && is_plain && (url.scheme() == "https" || on_loopback(text).is_some())).then_some(url)
}

/// What comes before and after the port. A program on the athlete's computer takes any that is free (RFC 8252, 7.3).
fn on_loopback(text: &str) -> Option<(&str, &str)> {
    ["http://localhost", "http://127.0.0.1", "http://[::1]"].into_iter().find_map(|start| {
        let rest = text.strip_prefix(start)?;
        let rest = rest.strip_prefix(':').map_or(rest, |port| port.trim_start_matches(|it: char| it.is_ascii_digit()));
        (rest.is_empty() || rest.starts_with(['/', '?'])).then_some((start, rest))
    })
}
