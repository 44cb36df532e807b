//! Which addresses are on the public internet. No I/O.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

/// Why an address is not public.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reserved {
    #[error("an unspecified address")]
    Unspecified,
    #[error("a loopback address")]
    Loopback,
    #[error("a private address")]
    Private,
    #[error("a carrier-grade NAT address")]
    CarrierNat,
    #[error("a link-local or cloud metadata address")]
    LinkLocal,
    #[error("a multicast address")]
    Multicast,
    #[error("a tunnel to an IPv4 address")]
    Tunnel,
    #[error("a reserved address")]
    Special,
}

const fn v4(octets: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::from_octets(octets), prefix)
}

const fn v6(first: u16, second: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0), prefix)
}

const V4: [(Ipv4Net, Reserved); 16] = [
    (v4([0, 0, 0, 0], 8), Reserved::Unspecified),
    (v4([10, 0, 0, 0], 8), Reserved::Private),
    (v4([100, 64, 0, 0], 10), Reserved::CarrierNat),
    (v4([127, 0, 0, 0], 8), Reserved::Loopback),
    // Azure serves its host agent from an address that looks public.
    (v4([168, 63, 129, 16], 32), Reserved::LinkLocal),
    (v4([169, 254, 0, 0], 16), Reserved::LinkLocal),
    (v4([172, 16, 0, 0], 12), Reserved::Private),
    (v4([192, 0, 0, 0], 24), Reserved::Special),
    (v4([192, 0, 2, 0], 24), Reserved::Special),
    (v4([192, 88, 99, 0], 24), Reserved::Special),
    (v4([192, 168, 0, 0], 16), Reserved::Private),
    (v4([198, 18, 0, 0], 15), Reserved::Special),
    (v4([198, 51, 100, 0], 24), Reserved::Special),
    (v4([203, 0, 113, 0], 24), Reserved::Special),
    (v4([224, 0, 0, 0], 4), Reserved::Multicast),
    (v4([240, 0, 0, 0], 4), Reserved::Special),
];

/// The first match wins.
const V6: [(Ipv6Net, Reserved); 12] = [
    (v6(0, 0, 128), Reserved::Unspecified),
    (Ipv6Net::new_assert(Ipv6Addr::LOCALHOST, 128), Reserved::Loopback),
    (v6(0, 0, 96), Reserved::Tunnel),      // IPv4-compatible
    (v6(0x2001, 0, 32), Reserved::Tunnel), // Teredo
    (v6(0x2002, 0, 16), Reserved::Tunnel), // 6to4
    (v6(0x2001, 0, 23), Reserved::Special),
    (v6(0x2001, 0xdb8, 32), Reserved::Special),
    (v6(0x3fff, 0, 20), Reserved::Special),
    (v6(0xfc00, 0, 7), Reserved::Private),
    (v6(0xfe80, 0, 10), Reserved::LinkLocal),
    (v6(0xfec0, 0, 10), Reserved::Private),
    (v6(0xff00, 0, 8), Reserved::Multicast),
];

const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);
const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);

/// `None` for a public address, else the reason to refuse it.
pub fn classify(address: IpAddr) -> Option<Reserved> {
    match address.to_canonical() {
        IpAddr::V4(address) => V4.iter().find(|(range, _)| range.contains(&address)).map(|(_, why)| *why),
        // An IPv6-only host reaches every IPv4 server this way, so the address inside decides.
        IpAddr::V6(address) if NAT64.contains(&address) => {
            classify(Ipv4Addr::from_bits(address.to_bits() as u32).into())
        }
        IpAddr::V6(address) => {
            let listed = V6.iter().find(|(range, _)| range.contains(&address)).map(|(_, why)| *why);
            listed.or((!GLOBAL_UNICAST.contains(&address)).then_some(Reserved::Special))
        }
    }
}
