//! Only loopback servers are ever dialled here. Other addresses meet the classifier, or a request never sent.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use http::{HeaderMap, Method};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use rustls::RootCertStore;
use url::Url;
use webnav_mcp::Reserved::*;
use webnav_mcp::{Client, Error, GuardPolicy, Outbound, classify};

use crate::mock::*;

/// Resolves every name to loopback, except those under `.invalid`.
pub struct ToLoopback;

impl Resolve for ToLoopback {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            if name.as_str().ends_with(".invalid") {
                return Err("no such host".into());
            }
            Ok(Box::new([SocketAddr::from((Ipv4Addr::LOCALHOST, 0))].into_iter()) as Addrs)
        })
    }
}

pub fn on_loopback(policy: GuardPolicy) -> Outbound {
    Outbound::with_network(policy, Arc::new(ToLoopback), RootCertStore::empty())
}

fn refusal(policy: GuardPolicy, url: &str) -> Option<Error> {
    on_loopback(policy).request(Method::GET, &url.parse().unwrap()).err()
}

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
    let outbound = on_loopback(GuardPolicy::default());
    let admitted =
        |host: String| outbound.request(Method::GET, &format!("https://{host}/").parse().unwrap()).is_ok();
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

#[test]
fn local_names_and_other_schemes_are_refused_before_any_look_up() {
    for host in ["localhost", "LOCALHOST.", "shop.localhost", "127.1", "１２７.０.０.１", "[::1]"] {
        let error = refusal(GuardPolicy::default(), &format!("https://{host}/")).unwrap();
        assert!(error.to_string().contains("a loopback address"), "{error}");
        assert!(error.fix().unwrap().contains("WEBNAV_PRIVATE_ORIGINS"));
        assert_eq!(verdict(&error), ("MCP_UNREACHABLE".into(), false));
    }
    for url in
        ["http://shop.example/", "ftp://shop.example/", "file:///a", "data:,a", "blob:https://shop.example/a"]
    {
        assert!(refusal(GuardPolicy::default(), url).unwrap().to_string().contains("https://"), "{url}");
    }
    assert!(refusal(GuardPolicy::default(), "https://localhost.shop.example/").is_none());
}

#[test]
fn an_exception_covers_its_exact_origin_only() {
    let policy = allowing(&"http://127.0.0.1:4000".parse().unwrap());
    assert!(refusal(policy.clone(), "http://127.0.0.1:4000/any/path").is_none());
    for url in ["http://127.0.0.1:4001/", "https://127.0.0.1:4000/", "http://localhost:4000/"] {
        assert!(refusal(policy.clone(), url).is_some(), "{url}");
    }
    let insecure = GuardPolicy { allow_insecure: true, ..GuardPolicy::default() };
    assert!(refusal(insecure.clone(), "http://localhost:4001/").is_none());
    assert!(refusal(insecure, "file:///a").is_some());
}

#[tokio::test]
async fn a_name_that_resolves_to_loopback_is_never_dialled_though_its_other_port_is_allowed() {
    let allowed = Mock::start(guide).await;
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let outbound = on_loopback(allowing(&allowed.named("http://shop.test")));
    outbound.request(Method::GET, &allowed.named("http://shop.test")).unwrap().send().await.unwrap();

    for host in ["shop.test", "shop.test."] {
        let url: Url = format!("https://{host}:{}/", listener.local_addr().unwrap().port()).parse().unwrap();
        let error = Error::from(outbound.request(Method::GET, &url).unwrap().send().await.unwrap_err());
        assert!(error.to_string().starts_with(&format!("{host} is a loopback address")), "{error}");
        let error = Client::new(outbound.clone(), url, HeaderMap::new()).write(call("a")).await.unwrap_err();
        assert_eq!(verdict(&error), ("MCP_UNREACHABLE".into(), false));
    }
    assert!(listener.accept().is_err());
}

/// Runs one test of this binary again with more variables, which a running process cannot safely set.
pub async fn in_child(test: &str, url: &Url, variables: &[(&str, &str)]) {
    let mut child = tokio::process::Command::new(std::env::current_exe().unwrap());
    child
        .args(["--exact", test])
        .env("CHILD_URL", url.as_str())
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    let output = child.envs(variables.iter().copied()).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

/// In such a child, runs discovery against its parent's server and answers true.
pub async fn ran_as_child() -> bool {
    let Ok(url) = std::env::var("CHILD_URL") else { return false };
    client_for(&url.parse().unwrap(), HeaderMap::new()).discover(PATIENT).await.unwrap();
    true
}

#[tokio::test]
async fn proxy_variables_are_ignored() {
    if ran_as_child().await {
        return;
    }
    let (shop, proxy) = (Mock::start(guide).await, Mock::start(guide).await);
    let address = proxy.url.origin().ascii_serialization();
    let names = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];
    in_child("guard::proxy_variables_are_ignored", &shop.url, &names.map(|name| (name, address.as_str())))
        .await;
    assert_eq!((shop.seen("tools/list").len(), proxy.all().len()), (1, 0));
}
