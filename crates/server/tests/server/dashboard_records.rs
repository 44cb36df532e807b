//! The call log, transcripts and the overview.

use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::json;

use crate::support::{Merchant, Says, ShopReply, Shown, TestApp, eventually};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// A read that works, one that fails, a refusal and a write with no clear answer, in one conversation.
async fn app_with_calls() -> TestApp {
    let app = TestApp::new().await;
    app.shop.answer("query_logistics", json!({ "ok": false, "error_code": "NO_PARCEL", "message": "=1+1" }));
    app.shop.on("create_refund", async |_| ShopReply::Http(StatusCode::BAD_GATEWAY.into_response()));
    let mut shopper = app.shopper();
    shopper.call("query_order", json!({ "order_id": "SO-1" })).await;
    shopper.call("query_logistics", json!({ "order_id": "@SUM(A1)" })).await;
    shopper.call("query_order", json!({ "order_id": 7, "note": MARKUP })).await;
    shopper.call("create_refund", json!({ "order_id": "SO-1" })).await;
    shopper.press("Confirm").await;
    app.sql("DELETE FROM calls WHERE asker = 'server'").await;
    app
}

fn each<'a>(page: &'a Shown, start: &str, end: &str) -> Vec<&'a str> {
    page.html.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

async fn totals(merchant: &mut Merchant) -> String {
    each(&merchant.get("/overview").await, r#"class="figure">"#, "<").join(" ")
}

#[tokio::test]
async fn each_filter_finds_its_calls_and_an_unknown_write_stands_out() {
    let app = app_with_calls().await;
    let mut merchant = app.merchant().await;
    let today = jiff::Timestamp::now().strftime("%F");
    for (query, expected) in [
        ("", "create_refund query_order query_logistics query_order"),
        ("tool=query_order", "query_order query_order"),
        ("show=writes", "create_refund"),
        ("show=unknown", "create_refund"),
        ("show=ok", "query_order"),
        ("show=failed", "query_logistics"),
        ("show=errors", "create_refund query_order query_logistics"),
        ("show=errors&tool=query_order", "query_order"),
        ("order=+ｓｏ-1+", "create_refund query_order"),
        ("order=SO-1&show=ok", "query_order"),
        ("code=no_parcel", "query_logistics"),
        ("conversation=another", ""),
        (&format!("show=writes&from=2020-01-01&to={today}"), "create_refund"),
        ("to=2020-01-01", ""),
        ("from=2999-01-01", ""),
    ] {
        let page = merchant.get(&format!("/calls?{query}")).await;
        assert_eq!(
            (page.status, each(&page, r#""wide"><code>"#, "<").join(" ").as_str()),
            (200, expected),
            "{query}"
        );
    }
    merchant
        .get("/calls")
        .await
        .says(r#"<tr class="warning">"#)
        .says("1 write with an unknown")
        .lacks(MARKUP);
    merchant.get("/calls?from=soon").await.says("is not a date");
}

#[tokio::test]
async fn paging_and_export_give_every_call_once_even_within_one_millisecond() {
    let app = app_with_calls().await;
    app.sql(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)
         INSERT INTO calls (id, site_id, at, conversation_id, asker, tool, is_write, arguments, outcome,
                            error_code, order_id, duration_ms, notes)
         SELECT 'c' || i, id, 1000 + i / 70, '', 'model', 'many', 0, '{}', 'ok', '', 'N' || i, 1, '' FROM n, sites",
    )
    .await;
    let mut merchant = app.merchant().await;
    let (mut orders, mut next) = (Vec::new(), Some("/calls?tool=many".to_owned()));
    while let Some(path) = next {
        let page = merchant.get(&path).await;
        orders.extend(each(&page, r#""hint">Order "#, "<").into_iter().map(str::to_owned));
        next = each(&page, r#"rel="next" href=""#, "\"").pop().map(|link| link.replace("&amp;", "&"));
    }
    let export = merchant.get("/calls.csv?tool=many").await;
    assert_eq!(
        export.html.lines().skip(1).map(|line| line.split('"').nth(11).unwrap()).collect::<Vec<_>>(),
        orders
    );
    assert_eq!((orders.len(), std::collections::BTreeSet::from_iter(&orders).len()), (600, 600));

    merchant.get("/calls.csv?show=failed").await.says(r#""NO_PARCEL","'@SUM(A1)""#).says("\"'=1+1\"\r\n");
}

#[tokio::test]
async fn a_transcript_shows_text_as_text_and_can_be_deleted_from_its_own_site_only() {
    let app = TestApp::with_model().await;
    let display = json!({
        "title": MARKUP, "fields": [{ "label": "Field", "value": MARKUP }], "items": [{ "title": "Sorted" }],
        "products": [{ "name": "Teapot", "image": "/a\"b.png" }], "buttons": [{ "label": "Pay", "url": "/pay" }],
    });
    app.shop.answer("query_order", json!({ "ok": true, "display": display }));
    app.model.will([
        Says::Calls(vec![("query_order", json!({ "order_id": "SO-1" }))]),
        Says::Text("It is **here**."),
    ]);
    app.shopper().say(&format!("Where? {MARKUP}")).await;
    let mut merchant = app.merchant().await;
    let list = merchant.get("/conversations").await;
    let path = list.says("Where? &lt;img").lacks(MARKUP).between(r#"class="plain" href=""#, "\"");
    let page = merchant.get(path).await;
    page.says("<strong>here</strong>").says("Sorted").says("Teapot").lacks(MARKUP).lacks("a\"b");
    page.says(r#"href="https://shop.example/pay""#);

    let other =
        merchant.post("/admin/sites", &[("address", "other.example")]).await.path.replace("/install", "");
    let elsewhere = path.replace(&merchant.site, &other);
    assert_eq!(merchant.get(&elsewhere).await.status, 404);
    merchant.post(&format!("{elsewhere}/delete"), &[]).await;
    merchant.get(path).await.says("Teapot");

    merchant.post(&format!("{path}/delete"), &[]).await.says("No conversations yet");
    merchant.get("/calls?tool=query_order").await.says("Order SO-1").says("Deleted").lacks("order_id");
    assert_eq!(totals(&mut merchant).await, "1 0 0 200");
}

#[tokio::test]
async fn the_overview_counts_each_thing_once_before_and_after_adding_up_and_deleting() {
    let mut app = app_with_calls().await;
    for question in ["Zzyzx qwerty?", "zzyzx qwerty"] {
        app.shopper().say(question).await;
    }
    app.sql("DELETE FROM calls WHERE asker = 'server'").await;
    let mut merchant = app.merchant().await;
    assert_eq!(totals(&mut merchant).await, "3 1 3 0");
    merchant.get("/overview").await.says("zzyzx qwerty").says("2 times");

    app.kill().await;
    app.sql("UPDATE calls SET at = at - 10 * 86400000").await;
    app.sql("UPDATE conversations SET created_at = created_at - 86400000 * turn").await;
    app.start().await;
    merchant.url = app.url.clone();
    let uncounted = "SELECT c.id FROM conversations c, sites WHERE c.created_at >= counted_until";
    eventually("all is added up", async || app.sql(uncounted).await.is_empty()).await;
    app.shopper().say("hello").await;
    assert_eq!(totals(&mut merchant).await, "4 1 3 0");

    for id in app.sql("SELECT id FROM conversations").await {
        merchant.post(&format!("/conversations/{id}/delete"), &[]).await.says("deleted");
    }
    assert_eq!(totals(&mut merchant).await, "4 1 3 0");
    let week = merchant.get("/overview?days=7").await;
    assert_eq!(each(week.lacks("zzyzx"), r#"class="figure">"#, "<"), ["4", "0", "0", "0"]);
}

#[tokio::test]
async fn an_order_is_found_with_or_without_its_number_sign_and_times_have_their_year() {
    let app = TestApp::new().await;
    for id in ["SO1001", "#1002"] {
        app.shopper().call("query_order", json!({ "order_id": id })).await;
    }
    let mut merchant = app.merchant().await;
    for (typed, found) in
        [("%23so1001", "SO1001"), ("＃ SO1001", "SO1001"), ("1002", "#1002"), ("%231002", "#1002")]
    {
        let page = merchant.get(&format!("/calls?order={typed}")).await;
        assert_eq!(each(&page, r#""hint">Order "#, "<"), [found]);
        page.says(&format!(", {}, ", page.between("datetime=\"", "-")));
    }
}
