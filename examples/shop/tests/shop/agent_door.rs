use axum::{
    Router,
    http::{HeaderMap, Method, StatusCode, Uri},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{Caller, open_shop, open_shop_with, serve};

async fn shop_before_an_echo() -> Caller {
    let echo = async |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        assert!(!headers.contains_key("cookie"));
        let answer = [
            ("content-type", "application/json"),
            ("allow", "POST, OPTIONS"),
            ("access-control-allow-origin", "*"),
            ("set-cookie", "a=b"),
        ];
        (StatusCode::METHOD_NOT_ALLOWED, answer, format!("{method} {uri} {body}"))
    };
    let upstream = serve(|_| Router::new().fallback(echo)).await;
    open_shop_with(|config| config.agent_upstream = Some(format!("{upstream}/door/1"))).await
}

#[tokio::test]
async fn the_card_and_the_door_answer_from_upstream() {
    let shop = shop_before_an_echo().await.signed_in("first").await;
    for (method, path, upstream_path) in [
        ("GET", "/.well-known/agent-card.json", "/door/1/.well-known/agent-card.json"),
        ("OPTIONS", "/.well-known/agent.json", "/door/1/.well-known/agent.json"),
        ("PUT", "/.well-known/agent-card.sig.json", "/door/1/.well-known/agent-card.sig.json"),
        ("POST", "/agent?a=1", "/door/1?a=1"),
        ("GET", "/agent/.well-known/agent.json", "/door/1/.well-known/agent.json"),
    ] {
        let response = shop.request(method, path).body("{}").send().await.unwrap();
        let headers = response.headers();
        assert_eq!(response.status(), 405);
        assert_eq!(headers["content-type"], "application/json");
        assert_eq!(headers["allow"], "POST, OPTIONS");
        assert_eq!(headers["access-control-allow-origin"], "*");
        assert!(!headers.contains_key("set-cookie"));
        assert_eq!(response.text().await.unwrap(), format!("{method} {upstream_path} {{}}"));
    }
}

#[tokio::test]
async fn a_path_with_dots_stays_inside_the_door() {
    let shop = shop_before_an_echo().await;
    for path in ["/agent/../2", "/agent/%2e%2e/2"] {
        // An HTTP client would resolve the dots before sending.
        let mut stream = TcpStream::connect(shop.url.trim_start_matches("http://")).await.unwrap();
        let request = format!("GET {path} HTTP/1.1\r\nHost: shop\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with("HTTP/1.1 404"), "{answer}");
    }
}

#[tokio::test]
async fn without_an_upstream_there_is_no_card() {
    assert_eq!(open_shop().await.get("/.well-known/agent-card.json").await.status(), 404);
}
