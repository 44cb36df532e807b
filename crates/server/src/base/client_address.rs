//! Whose address a request counts against.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use ipnet::IpNet;

/// Most providers give each customer a /64 at least, and many a /56.
const IPV6_PREFIX: u32 = 56;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClientAddress {
    Known(IpAddr),
    /// A public peer that says it forwards for someone, as a CDN does. Anyone can say so.
    Claimed {
        peer: IpAddr,
        client: IpAddr,
    },
    /// A proxy on our own network that is not trusted, or that names nobody.
    Hidden,
}

impl ClientAddress {
    pub fn new(peer: IpAddr, forwarded_for: &str, trusted: &[IpNet]) -> Self {
        let is_trusted = |address: &IpAddr| trusted.iter().any(|proxy| proxy.contains(address));
        let hop = |text: &str| {
            text.parse().or_else(|_| text.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
        };
        // From the right: only the hops that our own proxies added can be believed.
        let mut hops = forwarded_for
            .rsplit(',')
            .map_while(|text| hop(text.trim()))
            .map(|hop: IpAddr| hop.to_canonical());
        let peer = peer.to_canonical();
        if is_trusted(&peer) {
            hops.find(|hop| !is_trusted(hop)).map_or(Self::Hidden, |client| Self::Known(network_of(client)))
        } else if is_local(peer) {
            Self::Hidden
        } else {
            let peer = network_of(peer);
            hops.next().map_or(Self::Known(peer), |client| Self::Claimed { peer, client: network_of(client) })
        }
    }
}

fn is_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            v4.is_loopback()
                || v4.is_private()
                || v4.is_link_local()
                || matches!(v4.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}

fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() & u128::MAX << (128 - IPV6_PREFIX)).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::ClientAddress::*;
    use super::*;

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    fn check(peer: &str, forwarded_for: &str) -> ClientAddress {
        ClientAddress::new(ip(peer), forwarded_for, &["10.1.0.0/16".parse().unwrap()])
    }

    #[test]
    fn a_trusted_proxy_is_believed_about_the_last_hop_only() {
        assert_eq!(check("10.1.0.1", "192.0.2.1, 198.51.100.7:4711, 10.1.0.2"), Known(ip("198.51.100.7")));
        assert_eq!(check("::ffff:10.1.0.1", "198.51.100.7"), Known(ip("198.51.100.7")));
        assert_eq!(check("10.1.0.1", "192.0.2.1, unknown"), Hidden);
    }

    #[test]
    fn shoppers_behind_an_untrusted_proxy_are_not_one_address() {
        assert_eq!(check("127.0.0.1", ""), Hidden);
        assert_eq!(check("172.17.0.1", "198.51.100.7"), Hidden);
        assert_eq!(
            check("203.0.113.9", "198.51.100.7"),
            Claimed { peer: ip("203.0.113.9"), client: ip("198.51.100.7") }
        );
    }

    #[test]
    fn ipv6_counts_by_prefix() {
        assert_eq!(check("2001:db8:0:1::1", ""), check("2001:db8:0:ff::2", ""));
        assert_ne!(check("2001:db8:0:1::1", ""), check("2001:db8:0:100::1", ""));
    }
}
