//! Sites, appearance, instructions and budget.

use crate::support::{SITE, TestApp, http};

async fn profile(app: &TestApp, site: &str) -> String {
    http().get(format!("{}/v1/site?site={site}&lang=fr", app.url)).send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn a_site_is_added_from_a_loosely_typed_address_changed_and_removed() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let taken = merchant.post("/admin/sites", &[("address", "SHOP.example/"), ("name", "Kept")]).await;
    taken.says("already belongs to a site").says(r#"value="Kept""#);

    let added =
        merchant.post("/admin/sites", &[("address", " Tea.Example/cart?x "), ("name", "<i>Tea")]).await;
    added.says("widget.js?site=https://tea.example").says("userId").lacks("<i>");
    merchant.site = added.path.replace("/install", "");
    merchant.get("/install").await.lacks("Added https");
    merchant.post("/install", &[("origins", "tea.example\r\nwww.tea.example, TEA.example")]).await;
    assert!(profile(&app, "https://www.tea.example").await.contains("<i>Tea"));

    merchant.post("/remove", &[("confirmation", "shop.example")]).await.says("was not removed");
    merchant.post("/remove", &[("confirmation", "Tea.example")]).await.says("Removed https://tea.example.");
    assert!(profile(&app, "https://tea.example").await.contains("SITE_NOT_REGISTERED"));
}

#[tokio::test]
async fn appearance_reaches_the_preview_at_once_and_shoppers_when_it_is_saved() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let form = |accent| {
        let wording = [("new_lang", "fr"), ("new_key", "widget.send"), ("new_text", "Hop")];
        [[("accent", accent), ("greeting", "</textarea>Salut"), ("preview_lang", "fr")], wording].concat()
    };
    merchant.post("/appearance/preview", &form("#0A5")).await.says("#00aa55").says("Hop");
    merchant
        .post("/appearance", &form("green"))
        .await
        .says("must be a colour")
        .says("&gt;Salut")
        .says("\"Hop\"");
    assert!(!profile(&app, SITE).await.contains("Salut"));

    merchant.post("/appearance", &form("#0A5")).await.says(r#"name="string_text" value="Hop""#);
    let saved = profile(&app, SITE).await;
    assert!(["#00aa55", "Salut", "\"Hop\""].iter().all(|text| saved.contains(text)), "{saved}");

    let emptied =
        [("accent", "#0A5"), ("string_lang", "fr"), ("string_key", "widget.send"), ("string_text", " ")];
    merchant.post("/appearance", &emptied).await;
    assert!(profile(&app, SITE).await.contains("Envoyer"));
}

#[tokio::test]
async fn instructions_and_budget_apply_to_the_next_message() {
    let app = TestApp::with_model().await;
    let mut merchant = app.merchant().await;
    let form = |budget| [("instructions", "Speak like a sailor."), ("daily_tokens", budget)];
    merchant.post("/assistant", &form("1.5")).await.says("must be a whole number").says("like a sailor");
    merchant.post("/assistant", &form("50,000")).await;
    app.shopper().say("hello").await;
    assert!(app.model.requests()[0].to_string().contains("Speak like a sailor."));

    merchant.post("/assistant", &form("100")).await.says("100 of 100");
    app.shopper().say("hello").await;
    assert_eq!(app.model.requests().len(), 1);
    merchant.get("/overview").await.says("budget is spent");
}

#[tokio::test]
async fn a_mistyped_placeholder_is_refused_and_one_that_is_stored_already_is_never_shown() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let wording = |text: &str| serde_json::json!({ "strings": { "*": { "chat.view_basket": text } } });
    for typed in ["Bag ({cuont})", "Bag ({ count })", "Bag ({count)", "Bag (｛count｝)"] {
        assert!(
            app.refusal(&["site", "set", SITE, &wording(typed).to_string()])
                .await
                .contains("can have {count}")
        );
    }
    let form = [("accent", "#123"), ("new_lang", "*"), ("new_key", "widget.send"), ("new_text", "Go {now}")];
    merchant.post("/appearance", &form).await.says("can have none").says(r#"value="Go {now}""#);

    app.change_settings(wording("Bag ({count})")).await;
    app.sql("UPDATE sites SET settings = REPLACE(settings, '{count}', '{cuont}'), version = version + 1")
        .await;
    app.change_settings(serde_json::json!({ "name": "Fern" })).await;
    let mut shopper = app.shopper();
    shopper.say("enamel mug").await;
    shopper.press("Enamel mug").await;
    assert!(shopper.state.basket.unwrap().label.starts_with("View basket (1)"));
}

#[tokio::test]
async fn words_in_place_of_an_address_are_refused_in_plain_words() {
    let app = TestApp::new().await;
    let refused = app.merchant().await.post("/admin/sites", &[("address", "my shop")]).await;
    refused.says("is not a web address such as shop.example.").lacks("international");
}
