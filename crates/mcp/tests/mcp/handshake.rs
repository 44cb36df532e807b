use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use webnav_mcp::{Annotations, Call, Discovery, Tool};

use crate::mock::*;

#[tokio::test]
async fn the_guides_server_works_unchanged() {
    let mock = Mock::start(guide).await;
    let client = client_for(&mock.url, headers(&[("authorization", "Bearer key")]));
    let found = client.discover(PATIENT).await.unwrap();
    assert_eq!(
        (&*found.protocol_version, found.version_mismatch, &*found.server_name),
        ("2024-11-05", false, "shop")
    );
    let result = client.read(Call { headers: headers(&[("x-webnav-user-token", "t")]), ..call("a") }).await;
    assert_eq!(result.unwrap(), json!({"ok": true, "data": {"order_id": "SO1"}}));

    assert_eq!(mock.methods(), ["initialize", "notifications/initialized", "tools/list", "tools/call"]);
    let all = mock.all();
    assert_eq!(all[0].body["params"]["protocolVersion"], "2025-11-25");
    assert_eq!(all[3].body["params"], json!({"name": "query_order", "arguments": {"order_id": "SO1"}}));
    assert_eq!(all[3].header("mcp-protocol-version"), Some("2024-11-05"));
    for seen in all {
        assert_eq!(seen.header("accept"), Some("application/json, text/event-stream"));
        assert_eq!(seen.header("authorization"), Some("Bearer key"));
        assert_eq!(seen.header("x-webnav-user-token").is_some(), seen.method == "tools/call");
        assert_eq!((seen.header("transfer-encoding"), seen.connection), (None, 0));
    }
}

#[tokio::test]
async fn the_oldest_version_is_offered_after_a_refusal_whose_session_id_is_dropped() {
    for (status, code) in [(200, -32602), (400, -32000), (400, -32022)] {
        let mock = Mock::on("initialize", move |seen| match &seen.body["params"] {
            params if params["protocolVersion"] == "2024-11-05" && params.get("_meta").is_none() => {
                guide(seen)
            }
            _ => Reply::error(status, code, "Unsupported protocol version").header("mcp-session-id", "stray"),
        })
        .await;
        assert_eq!(mock.client().discover(PATIENT).await.unwrap().protocol_version, "2024-11-05");
        assert!(mock.all().iter().all(|seen| seen.session().is_none()));
    }
}

#[tokio::test]
async fn a_server_that_refuses_every_handshake_is_reported_in_its_first_words() {
    let mock = Mock::on("initialize", |_| Reply::error(200, -32602, "Closed for stocktaking")).await;
    let error = mock.client().write(call("a")).await.unwrap_err();
    assert!(error.to_string().contains("Closed for stocktaking"));
    assert_eq!(verdict(&error), ("MCP_RPC_ERROR".into(), false));
}

#[tokio::test]
async fn an_unknown_version_is_a_mismatch_and_work_goes_on() {
    for (result, shown) in [(json!({"protocolVersion": "2031-01-01"}), "2031-01-01"), (json!({}), "unknown")]
    {
        let mock = Mock::on("initialize", move |seen| seen.result(result.clone())).await;
        let found = mock.client().discover(PATIENT).await.unwrap();
        assert_eq!((&*found.protocol_version, found.version_mismatch, found.tools.len()), (shown, true, 1));
    }
}

#[tokio::test]
async fn a_refused_dropped_or_ignored_notification_stops_nothing() {
    for reply in [Reply::text(500, ""), Reply::raw("", Then::Close), Reply::raw("", Then::Hang)] {
        let mock = Mock::on("notifications/initialized", move |_| reply.clone()).await;
        assert_eq!(mock.client().discover(PATIENT).await.unwrap().tools.len(), 1);
    }
}

#[tokio::test]
async fn tools_are_read_from_every_page_however_sloppy() {
    let mock = Mock::on("tools/list", |seen| {
        seen.result(match seen.body["params"]["cursor"].as_str() {
            None => json!({"nextCursor": "2", "tools": [
                {"name": "a", "title": "Top", "annotations": {"title": "Inner", "readOnlyHint": true}}, null, {},
            ]}),
            // The same cursor again, and a tool that we have.
            Some(_) => json!({"nextCursor": "2", "tools": [
                {"name": "a"},
                {"name": "b", "description": null, "annotations": {"title": "下單", "destructiveHint": "True"}},
            ]}),
        })
    })
    .await;
    let found = mock.client().discover(PATIENT).await.unwrap();
    let tool = |name: &str, title: &str, annotations| Tool {
        name: name.into(),
        title: Some(title.into()),
        description: String::new(),
        input_schema: json!({"type": "object", "properties": {}}),
        annotations,
    };
    let read = Annotations { read_only: Some(true), ..Annotations::default() };
    let write = Annotations { destructive: Some(true), ..Annotations::default() };
    assert_eq!(found.tools, [tool("a", "Top", read), tool("b", "下單", write)]);
    assert_eq!(mock.seen("tools/list").len(), 2);

    let stored = serde_json::to_value(&found).unwrap();
    assert_eq!(stored["tools"][1]["annotations"], json!({"destructiveHint": true}));
    assert_eq!(serde_json::from_value::<Discovery>(stored).unwrap(), found);
}

fn only_2026(seen: &Seen) -> Reply {
    let version = &seen.body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
    if version != "2026-07-28" || seen.header("mcp-protocol-version") != version.as_str() {
        return Reply::error(400, -32022, "Unsupported protocol version");
    }
    let marked = |kind, name| json!({"type": kind, "x-mcp-header": name});
    let count = json!({"properties": {"count": marked("integer", "Count")}});
    seen.result(match seen.method.as_str() {
        "server/discover" => json!({
            "supportedVersions": ["2026-07-28"], "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "new"}},
        }),
        "tools/list" => json!({"tools": [
            {"name": "下單", "inputSchema": {"properties": {"note": marked("string", "Note"), "box": count}}},
            {"name": "invalid", "inputSchema": {"properties": {"list": marked("array", "List")}}},
        ]}),
        _ => seen.body["params"]["arguments"].clone(),
    })
}

fn decoded(header: &str) -> String {
    match header.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap(),
        None => header.trim().to_owned(),
    }
}

#[tokio::test]
async fn a_2026_server_gets_metadata_and_any_argument_survives_its_header() {
    let mock = Mock::start(only_2026).await;
    let client = mock.client();
    let found = client.discover(PATIENT).await.unwrap();
    assert_eq!((&*found.protocol_version, &*found.server_name, found.tools.len()), ("2026-07-28", "new", 1));
    assert_eq!(mock.methods(), ["initialize", "server/discover", "tools/list"]);

    let mut random = fastrand::Rng::with_seed(11);
    let parts = ["a", " ", "\t", "\r\n", "x: y", "\0", "世界", "=?base64?", "?="];
    for _ in 0..200 {
        let note: String = (0..random.usize(..4)).map(|_| parts[random.usize(..parts.len())]).collect();
        let arguments = json!({"note": note, "box": {"count": 2.0}});
        client.read(Call { tool: &found.tools[0], arguments: &arguments, ..call("a") }).await.unwrap();
        let seen = mock.all().pop().unwrap();
        assert_eq!(decoded(seen.header("mcp-param-note").unwrap()), note);
        assert_eq!(decoded(seen.header("mcp-name").unwrap()), "下單");
        assert_eq!(
            (seen.header("mcp-method"), seen.header("mcp-param-count")),
            (Some("tools/call"), Some("2"))
        );
    }
}

#[tokio::test]
async fn an_unfinished_result_is_not_success() {
    let client = Mock::start(only_2026).await.client();
    let cases: [(Value, bool); 3] = [
        (json!({"resultType": "input_required", "inputRequests": {"sure": {}}}), false),
        (json!({"resultType": "input_required", "requestState": "half-way"}), true),
        (json!({"resultType": "task"}), true),
    ];
    for (result, may_have_run) in cases {
        let error = client.write(Call { arguments: &result, ..call("a") }).await.unwrap_err();
        assert_eq!(verdict(&error), ("MCP_RPC_ERROR".into(), may_have_run));
    }
}

#[tokio::test]
async fn a_server_upgraded_to_2026_is_followed() {
    let mut answered = 0;
    let mock = Mock::start(move |seen| {
        answered += 1;
        if answered <= 3 { guide(seen) } else { only_2026(seen) }
    })
    .await;
    let client = mock.client();
    assert_eq!(client.read(call("a")).await.unwrap()["ok"], true);
    assert_eq!(client.read(call("a")).await.unwrap(), json!({"order_id": "SO1"}));
}
