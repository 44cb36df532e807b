use http::HeaderMap;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use webnav_mcp::Call;

use crate::mock::*;

#[tokio::test]
async fn only_a_clear_refusal_says_that_a_write_did_not_run() {
    let cases = [
        (Reply::text(307, ""), "MCP_HTTP_307", false),
        (Reply::text(400, ""), "MCP_HTTP_400", false),
        (Reply::text(401, ""), "MCP_HTTP_401", false),
        (Reply::text(429, ""), "MCP_HTTP_429", false),
        (Reply::raw("HTTP/1.1 403 No\r\n\r\nnever ends", Then::Hang), "MCP_HTTP_403", false),
        (Reply::error(200, -32601, ""), "MCP_RPC_ERROR", false),
        (Reply::error(200, -32602, ""), "MCP_RPC_ERROR", false),
        (Reply::error(200, 11000, "Duplicate key"), "MCP_RPC_ERROR", true),
        (Reply::text(303, ""), "MCP_HTTP_303", true),
        (Reply::text(409, ""), "MCP_HTTP_409", true),
        (Reply::text(500, ""), "MCP_HTTP_500", true),
        (Reply::error(503, -32602, ""), "MCP_HTTP_503", true),
        (Reply::error(400, -32603, "Internal error"), "MCP_HTTP_400", true),
        (Reply::error(200, -32603, ""), "MCP_RPC_ERROR", true),
        (Reply::error(200, -32000, ""), "MCP_RPC_ERROR", true),
        (Reply::text(200, r#"{"error":"boom"}"#), "MCP_RPC_ERROR", true),
        (Reply::text(202, ""), "MCP_RPC_ERROR", true),
        (Reply::text(200, "{}"), "MCP_RPC_ERROR", true),
        (Reply::text(200, "<html>"), "MCP_RPC_ERROR", true),
        (Reply::raw("", Then::Close), "MCP_UNREACHABLE", true),
        (Reply::raw("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{", Then::Close), "MCP_UNREACHABLE", true),
        (Reply::events(": no answer\n\n", Then::Close), "MCP_UNREACHABLE", true),
    ];
    for (reply, code, may_have_run) in cases {
        let error = write_answered(move |_| reply.clone()).await.unwrap_err();
        assert_eq!(verdict(&error), (code.into(), may_have_run), "{error}");
    }
}

#[tokio::test]
async fn a_timeout_is_unknown_at_the_call_and_a_plain_failure_before_it() {
    for (silent_at, calls) in [("initialize", 0), ("ping", 0), ("tools/call", 1)] {
        let mut issued = Issued::default();
        let mock =
            Mock::start(move |seen| match seen.method == silent_at && seen.header("x-warm-up").is_none() {
                true => Reply::raw("", Then::Hang),
                false => issued.reply(seen, &Reply::text(404, "")),
            })
            .await;
        let client = mock.client();
        if silent_at != "initialize" {
            client.read(Call { headers: headers(&[("x-warm-up", "1")]), ..call("a") }).await.unwrap();
        }
        let before = mock.seen("tools/call").len();
        let error = client.write(Call { timeout: BRIEF, ..call("a") }).await.unwrap_err();
        assert_eq!(verdict(&error), ("MCP_TIMEOUT".into(), calls == 1), "{silent_at}");
        assert_eq!(mock.seen("tools/call").len() - before, calls);
    }
}

#[tokio::test]
async fn a_failed_handshake_is_not_a_call() {
    let mock = Mock::on("initialize", |_| Reply::text(503, "")).await;
    assert_eq!(verdict(&mock.client().write(call("a")).await.unwrap_err()), ("MCP_HTTP_503".into(), false));
}

#[tokio::test]
async fn a_write_to_a_server_that_has_gone_did_not_run() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client =
        client_for(&format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap(), HeaderMap::new());
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        drop(listener);
        socket.read_u8().await.unwrap();
        let hello = Reply::text(200, r#"{"result":{}}"#).header("connection", "close");
        socket.write_all(&hello.bytes).await.unwrap();
        socket.read_to_end(&mut Vec::new()).await
    });
    let error = client.write(call("a")).await.unwrap_err();
    assert_eq!(error.to_string(), "No connection could be made (connection refused).");
    assert_eq!(verdict(&error), ("MCP_UNREACHABLE".into(), false));
}

#[tokio::test]
async fn a_refused_resumption_leaves_the_outcome_unknown() {
    let mock = Mock::start(|seen| match seen.method.as_str() {
        "tools/call" => Reply::events("id: 1\nretry: 1\ndata:\n\n", Then::Close),
        "GET" => Reply::text(404, "Unknown session"),
        _ => guide(seen),
    })
    .await;
    assert!(mock.client().write(call("a")).await.unwrap_err().may_have_run());
    assert_eq!(mock.methods()[2..], ["tools/call", "GET"]);
}

#[tokio::test]
async fn a_stale_connection_is_never_a_writes_and_costs_a_read_one_more_try() {
    let mut used = std::collections::HashSet::new();
    let mock = Mock::start(move |seen| match (used.insert(seen.connection), seen.method.as_str()) {
        (false, "tools/call") => Reply::raw("", Then::Close),
        _ => guide(seen),
    })
    .await;
    let client = mock.client();
    for _ in 0..3 {
        client.write(Call { headers: headers(&[("idempotency-key", "k")]), ..call("a") }).await.unwrap();
    }
    let keys = mock.seen("tools/call");
    assert_eq!(keys.iter().map(|seen| seen.header("idempotency-key")).collect::<Vec<_>>(), [Some("k"); 3]);
    client.read(call("a")).await.unwrap();
    assert_eq!(mock.seen("tools/call").len(), 5);
}
