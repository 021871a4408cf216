//! What every route shares: how a request came, and how it is refused.

pub mod forwarded;
mod patterns;
mod rejection;

use std::net::SocketAddr;

use axum::extract::multipart::Field;
use http::header::HOST;
use http::request::Parts;

pub use self::forwarded::{TrustedProxy, is_trusted};
pub use self::patterns::{Host, HostPattern, Origin, OriginPattern};
pub use self::rejection::{Client, Rejection};

/// How a request came. Once past the guard, `remote` and `tls` are those of a trusted proxy's client.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub remote: SocketAddr,
    pub local: SocketAddr,
    pub tls: bool,
}

/// The scheme and host that the request was sent to.
pub fn own_origin(head: &Parts) -> Option<String> {
    let scheme = if head.extensions.get::<Peer>()?.tls { "https" } else { "http" };
    Some(format!("{scheme}://{}", authority(head)?))
}

pub fn authority(head: &Parts) -> Option<&str> {
    head.uri.authority().map(|authority| authority.as_str()).or_else(|| head.headers.get(HOST)?.to_str().ok())
}

const SHORT_BYTES: usize = 200;

/// `None` if the field is long, cut short or no text.
pub async fn short_text(mut field: Field<'_>) -> Option<String> {
    let mut bytes = vec![];
    while let Some(chunk) = field.chunk().await.ok()? {
        if bytes.len() + chunk.len() > SHORT_BYTES {
            return None;
        }
        bytes.extend_from_slice(&chunk);
    }
    String::from_utf8(bytes).ok()
}
