//! `POST /v1/lead`, which `captureLead` calls.

use serde_json::{Value, json};

use crate::support::{SITE, TestApp, eventually, http};

/// The status, and the refusal's detail if any.
pub async fn send_lead(app: &TestApp, mut lead: Value) -> (u16, String) {
    lead["site"] = SITE.into();
    let request = http().post(format!("{}/v1/lead", app.url)).header("x-forwarded-for", "192.0.2.1");
    let response = request.body(lead.to_string()).send().await.unwrap();
    let status = response.status().as_u16();
    let body: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
    (status, body["detail"].as_str().unwrap_or_default().to_owned())
}

#[tokio::test]
async fn a_lead_lands_in_the_inbox_with_or_without_a_conversation() {
    let app = TestApp::new().await;
    let mut shopper = app.shopper();
    shopper.say("mug").await;
    for (name, conversation) in [("A", &*shopper.request.conversation), ("B", ""), ("C", "long gone")] {
        let page = "https://shop.example/cart?token=1";
        let lead = json!({ "name": name, "email": " Ada＠Shop.Example", "conversation": conversation, "page": page });
        assert_eq!(send_lead(&app, lead).await.0, 200);
    }
    let filed = "SELECT name || ' ' || email || ' ' || page || ' ' || channel || ' ' || state FROM requests
                 JOIN threads USING (conversation_id) JOIN conversations ON conversations.id = conversation_id ORDER BY name";
    let expected = [("A", "widget"), ("B", "lead"), ("C", "lead")]
        .map(|(name, channel)| format!("{name} ada@shop.example https://shop.example/cart {channel} unread"));
    assert_eq!(app.sql(filed).await, expected);

    shopper.post("/v1/forget", &shopper.request).await.unwrap();
    assert_eq!(app.sql("SELECT name FROM requests ORDER BY name").await, ["B", "C"]);
}

#[tokio::test]
async fn a_bad_lead_is_refused_with_its_cause() {
    let app = TestApp::new().await;
    for (lead, status, cause) in [
        (json!({ "name": "Ada" }), 400, "needs `email`, `phone` or `message`"),
        (json!({ "email": "ada@shop" }), 400, "`email`"),
        (json!({ "phone": "soon" }), 400, "`phone`"),
        (json!({ "message": "a".repeat(4001) }), 413, "`message` may have 4000"),
        (json!({ "message": "Hi", "name": "a".repeat(201) }), 413, "`name` may have 200"),
    ] {
        let refusal = send_lead(&app, lead).await;
        assert!(refusal.0 == status && refusal.1.contains(cause), "{refusal:?}");
    }
    assert!(app.sql("SELECT id FROM conversations").await.is_empty());
}

#[tokio::test]
async fn leads_are_bounded_for_each_conversation_and_each_day() {
    let app = TestApp::new().await;
    let mut shopper = app.shopper();
    shopper.say("mug").await;
    let lead = json!({ "message": "Hi", "conversation": shopper.request.conversation });
    for _ in 0..20 {
        assert_eq!(send_lead(&app, lead.clone()).await.0, 200);
    }
    assert_eq!(send_lead(&app, lead).await, (429, "a conversation may hold 20 requests".to_owned()));

    app.sql(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 99)
         INSERT INTO requests SELECT id || n, conversation_id, site_id, source, name, email, phone, message, page, at
         FROM requests, copies",
    )
    .await;
    assert!(send_lead(&app, json!({ "message": "Hi" })).await.1.contains("2000"));
    app.sql("UPDATE requests SET at = at - 86400000").await;
    assert_eq!(send_lead(&app, json!({ "message": "Hi" })).await.0, 200);
}

#[tokio::test]
async fn one_address_cannot_flood_the_inbox() {
    let app = TestApp::with(|app| {
        app.set("WEBNAV_RATE_LIMITS", "on");
        app.set("WEBNAV_TRUSTED_PROXIES", "127.0.0.1");
    })
    .await;
    let leads = (0..30).map(|_| send_lead(&app, json!({ "message": "Hi" })));
    let answers = futures_util::future::join_all(leads).await;
    let taken = answers.iter().filter(|(status, _)| *status == 200).count();
    assert!((10..30).contains(&taken) && answers.iter().any(|(status, _)| *status == 429), "{answers:?}");
    assert_eq!(app.sql("SELECT id FROM requests").await.len(), taken);
}

#[tokio::test]
async fn retention_takes_old_leads_and_counts_from_a_conversations_newest() {
    let mut app = TestApp::new().await;
    let mut shopper = app.shopper();
    shopper.say("mug").await;
    send_lead(&app, json!({ "message": "Old" })).await;
    app.sql("UPDATE conversations SET created_at = 1, updated_at = 1").await;
    send_lead(&app, json!({ "message": "New", "conversation": shopper.request.conversation })).await;
    app.kill().await;
    app.start().await;
    eventually("one is swept", async || app.sql("SELECT state FROM threads").await.len() < 2).await;
    assert_eq!(app.sql("SELECT message FROM requests").await, ["New"]);
}
