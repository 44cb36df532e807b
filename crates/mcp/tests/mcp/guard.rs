//! Only loopback servers are ever dialled here. Other addresses meet the classifier, or a request never sent.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use http::{HeaderMap, Method};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use rustls::RootCertStore;
use url::Url;
use webnav_mcp::{Client, Error};
use webnav_outbound::{GuardPolicy, Outbound};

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
    on_loopback(policy).request(Method::GET, &url.parse().unwrap()).err().map(Error::from)
}

#[test]
fn local_names_and_other_schemes_are_refused_before_any_look_up() {
    for host in ["localhost", "LOCALHOST.", "shop.localhost", "127.1", "１２７.０.０.１", "[::1]"] {
        let error = refusal(GuardPolicy::default(), &format!("https://{host}/")).unwrap();
        assert!(error.to_string().contains("a loopback address"), "{error}");
        assert!(error.fix().contains("WEBNAV_PRIVATE_ORIGINS"));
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
