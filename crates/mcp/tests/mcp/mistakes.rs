use http::HeaderMap;
use webnav_mcp::{Call, Client};
use webnav_outbound::GuardPolicy;

use crate::guard::on_loopback;
use crate::mock::*;

#[tokio::test]
async fn each_usual_mistake_has_its_code_and_fix() {
    let old_stream = Reply::events(": hello\n\nevent: endpoint\ndata: /messages?id=1\n\n", Then::Hang);
    let cases = [
        (Reply::text(404, "<h1>Not found</h1>"), None, "MCP_HTTP_404", "Check the path"),
        (Reply::text(401, ""), None, "MCP_HTTP_401", "auth header"),
        (Reply::text(421, "Invalid Host header"), None, "MCP_HTTP_421", "allowed hosts"),
        (Reply::text(200, "\n<!doctype html>"), None, "MCP_RPC_ERROR", "login page"),
        (Reply::text(200, r#"{"status":"up"}"#), None, "MCP_RPC_ERROR", "JSON-RPC 2.0"),
        (Reply::text(405, ""), Some(old_stream.clone()), "MCP_HTTP_405", "Streamable HTTP"),
        (old_stream, None, "MCP_RPC_ERROR", "Streamable HTTP"),
    ];
    for (post, get, code, fix) in cases {
        let mock =
            Mock::start(move |seen| get.clone().filter(|_| seen.method == "GET").unwrap_or(post.clone()))
                .await;
        let error = mock.client().discover(PATIENT).await.unwrap_err();
        assert_eq!(verdict(&error), (code.into(), false));
        assert!(error.fix().contains(fix), "{error}");
    }
}

#[tokio::test]
async fn a_name_that_does_not_resolve_is_named_without_the_rest_of_the_address() {
    let url = "https://shop.invalid/mcp?key=hush".parse().unwrap();
    let client = Client::new(on_loopback(GuardPolicy::default()), url, HeaderMap::new());
    let error = client.discover(PATIENT).await.unwrap_err();
    assert!(error.fix().contains("DNS"), "{error}");
    assert!(!format!("{error:?}").contains("hush"));
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_its_address_is_named() {
    let elsewhere = Mock::start(guide).await;
    for location in [elsewhere.url.to_string(), "/mcp/".into()] {
        let target = location.clone();
        let mock = Mock::start(move |_| Reply::text(307, "").header("location", &target)).await;
        let error = mock.client().discover(PATIENT).await.unwrap_err();
        assert!(error.fix().contains(mock.url.join(&location).unwrap().as_str()));
        assert_eq!((error.code(), mock.all().len()), ("MCP_HTTP_307".into(), 1));
    }
    assert!(elsewhere.all().is_empty());
}

#[tokio::test]
async fn an_error_never_holds_a_header_value_that_the_server_echoed() {
    let mut random = fastrand::Rng::with_seed(19);
    let mock = Mock::on("tools/call", move |seen| {
        let [key, token] = ["authorization", "x-token"].map(|name| seen.header(name).unwrap());
        // Wherever the quotation is cut short, no start of a value may be left.
        let echo = format!("{}{key}{token} {}", "茶".repeat(random.usize(250..300)), &key[7..]);
        match random.u8(..4) {
            0 => Reply::error(200, -32602, &echo),
            1 => Reply::error(403, -32000, &echo),
            2 => Reply::events(&format!("data: {{\"error\":\"{echo}\"}}\n\n"), Then::Close),
            _ => Reply::text(302, "").header("location", &format!("/login?t={}", token.replace('+', "%2B"))),
        }
    })
    .await;
    let client = client_for(&mock.url, headers(&[("authorization", "Bearer ZZ-shop-key")]));
    for _ in 0..100 {
        let error =
            client.read(Call { headers: headers(&[("x-token", "ZZ+user")]), ..call("a") }).await.unwrap_err();
        let all = format!("{error} {error:?} {:?}", error.fix());
        assert!(!all.contains('Z') && all.contains('…'), "{all}");
    }
}

#[tokio::test]
async fn a_merchants_header_cannot_reframe_or_reroute_a_request() {
    let mock = Mock::start(guide).await;
    let odd =
        [("host", "other"), ("content-length", "1"), ("content-type", "text/plain"), ("mcp-session-id", "x")];
    client_for(&mock.url, headers(&odd)).write(call("a")).await.unwrap();
    for seen in mock.all() {
        assert!(odd.iter().all(|(name, value)| seen.header(name) != Some(value)), "{seen:?}");
    }
}
