//! What a trusted proxy says about its client.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use http::header::HOST;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, StatusCode, Uri};
use ipnet::IpNet;
use spotter_model::text::excerpt;

use super::{Peer, Rejection};

/// An entry of `SPOTTER_TRUSTED_PROXIES`: an address or a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrustedProxy(IpNet);

/// Makes `peer` and the request's host those of the real client, and refuses cleartext that crossed an open network.
pub fn resolve(proxies: &[TrustedProxy], peer: &mut Peer, head: &mut Parts) -> Result<(), Rejection> {
    if !is_trusted(proxies, peer.remote.ip()) {
        return refuse_cleartext(
            peer,
            "cleartext is only for loopback and trusted proxies: use https on this same port",
        );
    }
    // From the right, since the client may have written anything to the left of its own address.
    for hop in entries(&head.headers, "x-forwarded-for").rev() {
        let Some(hop) = address(hop) else { break };
        peer.remote = hop;
        if !is_trusted(proxies, hop.ip()) {
            break;
        }
    }
    let host = entries(&head.headers, "x-forwarded-host").next_back().map(HeaderValue::from_bytes);
    if let Some(Ok(host)) = host {
        head.headers.insert(HOST, host);
        head.uri = head.uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();
    }
    let Some(scheme) = entries(&head.headers, "x-forwarded-proto").next_back() else { return Ok(()) };
    peer.tls = scheme.eq_ignore_ascii_case(b"https") || scheme.eq_ignore_ascii_case(b"wss");
    refuse_cleartext(peer, "the proxy was reached in cleartext: use https")
}

pub fn is_trusted(proxies: &[TrustedProxy], address: IpAddr) -> bool {
    proxies.iter().any(|proxy| proxy.0.contains(&address.to_canonical()))
}

fn refuse_cleartext(peer: &Peer, message: &str) -> Result<(), Rejection> {
    let is_safe = peer.tls || peer.remote.ip().to_canonical().is_loopback();
    if is_safe { Ok(()) } else { Err(Rejection::new(StatusCode::FORBIDDEN, "https_required", message)) }
}

/// As bytes, so that what a client put first cannot make the proxy's own entry unreadable.
fn entries<'a>(headers: &'a HeaderMap, name: &'static str) -> impl DoubleEndedIterator<Item = &'a [u8]> {
    let lines = headers.get_all(name).iter();
    lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b',')).map(<[u8]>::trim_ascii)
}

/// The port is 0 unless the proxy gave one.
fn address(entry: &[u8]) -> Option<SocketAddr> {
    let text = str::from_utf8(entry).ok()?;
    text.parse().ok().or_else(|| Some(SocketAddr::new(text.trim_matches(['[', ']']).parse().ok()?, 0)))
}

impl FromStr for TrustedProxy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse().or_else(|_| text.parse().map(|address: IpAddr| IpNet::from(address.to_canonical()))) {
            Ok(network) if network.prefix_len() > 0 => Ok(Self(network)),
            Ok(_) => Err(format!("{text} would let anyone claim any address; name the proxy's own network")),
            Err(_) => Err(format!("{:?} is not an address or a network, such as 10.0.0.0/24", excerpt(text))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edge::own_origin;

    /// The client's address and the origin that it used, or the refusal's code.
    fn seen(from: &str, headers: &[(&str, &str)]) -> String {
        let proxies = ["10.0.0.0/24", "2001:db8::1"].map(|text| text.parse().unwrap());
        let request = http::Request::get("http://inner:1/mcp?a=b");
        let request = headers
            .iter()
            .fold(request, |all, (name, value)| all.header(format!("x-forwarded-{name}"), value.as_bytes()));
        let (mut head, ()) = request.body(()).unwrap().into_parts();
        let remote = SocketAddr::new(from.parse().unwrap(), 5000);
        let mut peer = Peer { remote, local: remote, tls: false };
        if let Err(rejection) = resolve(&proxies, &mut peer, &mut head) {
            return rejection.code.into();
        }
        assert_eq!(head.uri.path_and_query().unwrap(), "/mcp?a=b");
        head.extensions.insert(peer);
        format!("{} {}", peer.remote.ip(), own_origin(&head).unwrap())
    }

    #[test]
    fn only_a_trusted_proxy_is_believed() {
        let claims = [("for", "192.0.2.7"), ("proto", "https"), ("host", "gym.example")];
        for proxy in ["10.0.0.9", "::ffff:10.0.0.9", "2001:db8::1"] {
            assert_eq!(seen(proxy, &claims), "192.0.2.7 https://gym.example");
        }
        assert_eq!(seen("10.0.1.9", &claims), "https_required");
        assert_eq!(seen("127.0.0.1", &claims), "127.0.0.1 http://inner:1");
    }

    #[test]
    fn the_client_is_the_rightmost_address_that_is_not_trusted() {
        for (lines, client) in [
            (&["127.0.0.1, 192.0.2.7, 10.0.0.2"][..], "192.0.2.7"),
            (&["192.0.2.1", "192.0.2.7:443"], "192.0.2.7"),
            (&["é, [2001:db8::7]"], "2001:db8::7"),
            (&["10.0.0.3,10.0.0.2"], "10.0.0.3"),
            (&["192.0.2.1, unknown"], "10.0.0.9"),
            (&[], "10.0.0.9"),
        ] {
            let headers: Vec<_> = lines.iter().map(|line| ("for", *line)).collect();
            assert_eq!(seen("10.0.0.9", &headers), format!("{client} http://inner:1"));
        }
    }

    #[test]
    fn cleartext_to_the_proxy_is_refused_too() {
        assert_eq!(seen("10.0.0.9", &[("for", "192.0.2.7"), ("proto", "https, http")]), "https_required");
    }

    #[test]
    fn the_whole_internet_is_no_proxy() {
        assert!(["0.0.0.0/0", "::/0", "proxy", "10.0.0.0/33"].iter().all(|text| text.parse::<TrustedProxy>().is_err()));
    }
}
