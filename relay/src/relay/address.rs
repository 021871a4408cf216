//! Where a relay is reached from its own machine.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use spotter_link::{BadUrl, RelayUrl};

/// Where an agent on this machine reaches a relay that listens on `address`.
pub fn link_url(address: SocketAddr) -> Result<RelayUrl, BadUrl> {
    format!("https://{}", dialable(address)).parse()
}

pub fn dialable(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}
