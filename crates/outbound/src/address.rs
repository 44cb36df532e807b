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
        // An IPv6-only host reaches IPv4 servers through NAT64, so we classify the IPv4 address inside.
        IpAddr::V6(address) if NAT64.contains(&address) => {
            classify(Ipv4Addr::from_bits(address.to_bits() as u32).into())
        }
        IpAddr::V6(address) => {
            let listed = V6.iter().find(|(range, _)| range.contains(&address)).map(|(_, why)| *why);
            if listed.is_none() && !GLOBAL_UNICAST.contains(&address) {
                Some(Reserved::Special)
            } else {
                listed
            }
        }
    }
}

/// Nothing here is dialled: each address meets the classifier, or a request that is never sent.
#[cfg(test)]
mod tests {
    use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

    use http::Method;

    use super::Reserved::*;
    use super::classify;
    use crate::{GuardPolicy, Outbound};

    #[test]
    fn each_range_is_refused_to_its_edges_and_no_further() {
        let table = [
            (Some(Unspecified), "0.0.0.0 0.255.255.255 :: ::ffff:0.0.0.0"),
            (Some(Loopback), "127.0.0.0 127.255.255.255 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1"),
            (Some(Private), "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255"),
            (Some(Private), "fc00:: fdff:ffff::1 fd00:ec2::254 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1"),
            (Some(CarrierNat), "100.64.0.0 100.100.100.200 100.127.255.255"),
            (Some(LinkLocal), "169.254.0.0 169.254.169.254 169.254.255.255 168.63.129.16 fe80::1 febf::1"),
            (Some(Multicast), "224.0.0.0 239.255.255.255 ff02::1"),
            (Some(Tunnel), "::127.0.0.1 ::8.8.8.8 2002:7f00:1:: 2002:808:808:: 2001:0:808:808::80ff:fffe"),
            (
                Some(Special),
                "192.0.0.192 192.0.2.1 192.88.99.1 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1",
            ),
            (Some(Special), "240.0.0.0 255.255.255.255 2001:db8::1 2001:2::1 3fff::1 100::1 64:ff9b:1::1"),
            (Some(Special), "::ffff:0:7f00:1 1fff::1 4000::1"),
            (None, "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0"),
            (None, "169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0"),
            (None, "198.17.255.255 198.20.0.0 223.255.255.255 2001:200:: 2003:: 2606:4700::1"),
            (None, "::ffff:8.8.8.8 64:ff9b::808:808"),
        ];
        for (expected, addresses) in table {
            for address in addresses.split(' ') {
                assert_eq!(classify(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn no_spelling_or_wrapping_changes_the_verdict_on_an_ipv4_address() {
        let mut random = fastrand::Rng::with_seed(7);
        let outbound = Outbound::new(GuardPolicy::default());
        let admitted = |host: String| {
            outbound.request(Method::GET, &format!("https://{host}/").parse().unwrap()).is_ok()
        };
        for _ in 0..3000 {
            let first = random.choice([0, 10, 100, 127, 169, 172, 192, 198, random.clone().u8(..)]).unwrap();
            let [a, b, c, d] = [first, random.u8(..), random.u8(..), random.u8(..)];
            let address = Ipv4Addr::new(a, b, c, d);
            let (bits, public) = (address.to_bits(), classify(address.into()).is_none());
            assert!(!(public && (address.is_private() || address.is_loopback() || address.is_link_local())));
            for host in [
                format!("{address}"),
                format!("{address}."),
                format!("{bits}"),
                format!("{bits:#x}"),
                format!("0{a:o}.{b:#x}.{}", bits & 0xffff),
                format!("shop.example@{address}"),
                format!("[::ffff:{address}]"),
                format!("[64:ff9b::{address}]"),
            ] {
                assert_eq!(admitted(host.clone()), public, "{host}");
            }
            let bits = u128::from(bits);
            for tunnel in [bits, 0x2002 << 112 | bits << 80, 0x2001 << 112 | (bits ^ 0xffff_ffff)] {
                assert!(classify(IpAddr::V6(Ipv6Addr::from_bits(tunnel))).is_some());
            }
        }
    }
}
