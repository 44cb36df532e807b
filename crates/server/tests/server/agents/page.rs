//! The tools that a page offers through WebMCP.

use serde_json::{Value, json};
use webnav_muretai::Identity;

use super::{envelope, now, read_json};
use crate::support::{SITE, TestApp, http};

async fn tool_names(app: &TestApp) -> Vec<String> {
    let tools = read_json(http().get(format!("{}/v1/agent/tools?site={SITE}", app.url))).await;
    tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

async fn call(app: &TestApp, tool: &str, arguments: Value) -> Value {
    let body = json!({ "site": SITE, "tool": tool, "arguments": arguments, "token": "token-1" });
    read_json(http().post(format!("{}/v1/agent/call", app.url)).body(body.to_string())).await
}

#[tokio::test]
async fn the_envelope_names_a_card_that_confirms_its_did() {
    let app = TestApp::new().await;
    assert_eq!(tool_names(&app).await, ["contact_on_muretai"]);
    let envelope = envelope(&app).await;
    let card_url = envelope["muretai"]["connect"].as_str().unwrap();
    assert_eq!(envelope["content"][0]["text"].as_str().unwrap(), envelope["text"]);
    assert_eq!(envelope["_meta"]["handoff"]["next"][0]["card"], card_url);

    let site = webnav_muretai::Site::parse(card_url).unwrap();
    let fetch = async |url| read_json(http().get(url)).await.to_string();
    let (card, signed) = (fetch(site.card_url()).await, fetch(site.signed_card_url()).await);
    let verified = site.verify_card(card.as_bytes(), signed.as_bytes(), now()).unwrap();
    assert_eq!(envelope["muretai"]["to"], verified.did.to_string());

    app.change_settings(json!({ "agents": { "handoff": false } })).await;
    assert!(tool_names(&app).await.is_empty());
    assert_eq!(super::envelope(&app).await["isError"], true);
    assert_eq!(http().get(card_url).send().await.unwrap().status(), 404);
}

#[tokio::test]
async fn only_chosen_reads_are_offered_and_they_pass_through_the_gate() {
    let app = TestApp::new().await;
    app.change_settings(json!({ "agents": { "page_tools": ["query_order", "create_refund"] } })).await;
    assert_eq!(tool_names(&app).await, ["contact_on_muretai", "query_order"]);

    let order = json!({ "order_id": "SO-1" });
    let result = call(&app, "query_order", order.clone()).await;
    assert!(result["content"][0]["text"].as_str().unwrap().contains("paid"), "{result}");
    assert_eq!(app.shop.calls("query_order")[0].header("x-webnav-user-token"), Some("token-1"));
    let code =
        async |tool, arguments| call(&app, tool, arguments).await["structuredContent"]["error_code"].take();
    assert_eq!(code("query_order", json!({})).await, "INVALID_ARGUMENTS");
    for tool in ["create_refund", "query_logistics"] {
        assert_eq!(code(tool, order.clone()).await, "NO_SUCH_TOOL");
        assert!(app.shop.calls(tool).is_empty());
    }

    app.change_settings(json!({ "actions": { "confirm_tools": ["query_order"] } })).await;
    assert_eq!(tool_names(&app).await, ["contact_on_muretai"]);
    assert_eq!(code("query_order", order).await, "NO_SUCH_TOOL");
    assert_eq!(app.shop.calls("query_order").len(), 1);
    let logged = app.sql("SELECT outcome FROM calls WHERE asker = 'page_agent' ORDER BY outcome").await;
    assert_eq!(logged, ["ok", "refused", "refused", "refused", "refused"]);
}

#[tokio::test]
async fn a_refused_request_is_a_result_with_content() {
    let app = TestApp::new().await;
    let body = json!({ "site": "https://other.example", "tool": "contact_on_muretai" }).to_string();
    let result = read_json(http().post(format!("{}/v1/agent/call", app.url)).body(body)).await;
    assert!(result["content"][0]["text"].as_str().unwrap().contains("SITE_NOT_REGISTERED"), "{result}");
}

#[tokio::test]
async fn a_merchants_own_node_is_named_with_its_grant_until_that_expires() {
    let app = TestApp::new().await;
    let our_card = envelope(&app).await["muretai"]["connect"].as_str().unwrap().to_owned();
    let did = *Identity::from_seed([7; 32]).did();
    let grant =
        |exp: i64| json!({ "typ": "contact-grant", "did": did, "uses": 5, "exp": exp, "sig": "c2ln" });
    let node = |node: Value| json!({ "agents": { "node": node } });

    app.change_settings(node(json!({ "did": did, "grant": grant(4_000_000_000) }))).await;
    let handoff = envelope(&app).await["muretai"].take();
    assert_eq!((&handoff["to"], &handoff["connect"]), (&json!(did), &grant(4_000_000_000)));
    assert_eq!(http().get(our_card).send().await.unwrap().status(), 404);

    app.change_settings(node(json!({ "grant": grant(1) }))).await;
    assert!(tool_names(&app).await.is_empty());
    app.change_settings(node(json!({ "card_url": " shop.example " }))).await;
    assert_eq!(
        envelope(&app).await["muretai"]["connect"],
        "https://shop.example/.well-known/agent-card.json"
    );

    let another = node(json!({ "did": Identity::from_seed([8; 32]).did() })).to_string();
    let refused = app.try_run(&["site", "set", SITE, &another]).await;
    assert!(String::from_utf8_lossy(&refused.stderr).contains("the contact grant is for"));
}
