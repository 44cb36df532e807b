//! A shopper asks for a person.

use serde_json::json;
use webnav_protocol::{SiteProfile, Speaker};

use crate::support::{SITE, Says, Shopper, TestApp, http};

const SEND: &str = "Ask the shop team";

/// A shopper who has sent the form, and waits.
pub async fn waiting_shopper(app: &TestApp) -> Shopper {
    let mut shopper = app.shopper();
    shopper.send(shopper.action(r#""person""#)).await.unwrap();
    let typed = [("name", "Ada <b>"), ("contact", "ada@mail.example"), ("message", "My kettle leaks")];
    shopper.submit(SEND, &typed).await;
    shopper
}

async fn menu(app: &TestApp) -> Vec<String> {
    let response = http().get(format!("{}/v1/site?site={SITE}", app.url)).send().await.unwrap();
    let profile: SiteProfile = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
    profile.menu.into_iter().map(|button| button.label).collect()
}

#[tokio::test]
async fn the_menu_ends_with_a_person_whatever_else_is_missing() {
    let app = TestApp::with_model().await;
    assert_eq!(menu(&app).await.last().unwrap(), "Talk to a person");
    let shop_is_down = json!({ "actions": { "endpoint": format!("{}/gone", app.shop.origin) } });
    for settings in [shop_is_down, json!({ "actions": { "enabled": false } })] {
        app.change_settings(settings).await;
        assert_eq!(menu(&app).await, ["Talk to a person"]);
    }
    app.model.will((0..5).map(|_| Says::Status(401)));
    let mut shopper = app.shopper();
    shopper.say("talk to a human").await;
    assert!(shopper.transcript().contains("not available just now"), "{}", shopper.transcript());
    assert_eq!(shopper.last_card().title, "Talk to a person");
    assert_eq!(shopper.state.menu[0].label, "Talk to a person");
}

#[tokio::test]
async fn the_card_links_to_the_shops_contact_details_and_is_shown_once() {
    let app = TestApp::new().await;
    app.change_settings(json!({
        "contact_email": " Help@Shop.Example", "contact_phone": "+44 (0)20 7946 0123",
        "contact_hours": "9 to 5", "contact_url": "/contact",
    }))
    .await;
    let mut shopper = app.shopper();
    shopper.request.lang = "ja".into();
    shopper.say("オペレーターお願いします").await;
    shopper.press("担当者と話す").await;
    let [contact, form] = shopper.cards()[..] else { panic!("{}", shopper.transcript()) };
    let links: Vec<_> = contact.buttons.iter().map(|button| &button.url).collect();
    assert_eq!(links, ["mailto:help@shop.example", "tel:+442079460123", "/contact"]);
    assert_eq!([&contact.fields[2].value, &form.inputs[0].label], ["9 to 5", "お名前"]);
    assert!(!shopper.state.live && app.sql("SELECT state FROM threads").await.is_empty());

    let refused = app.try_run(&["site", "set", SITE, r#"{"contact_phone":"soon"}"#]).await;
    assert!(String::from_utf8_lossy(&refused.stderr).contains("contact phone"));
}

#[tokio::test]
async fn the_model_offers_the_form_and_is_not_told_the_contact_details() {
    let app = TestApp::with_model().await;
    app.model.will([Says::Calls(vec![("ask_for_person", json!({}))])]);
    let mut shopper = app.shopper();
    shopper.say("This is useless").await;
    assert_eq!(app.model.requests().len(), 1);
    assert!(app.model.requests()[0]["tools"].to_string().contains("ask_for_person"));
    shopper.submit(SEND, &[("contact", "ada@mail.example"), ("message", "My kettle leaks")]).await;

    shopper.say("Meanwhile, hello").await;
    let told = app.model.requests()[1]["messages"].to_string();
    assert!(told.contains("My kettle leaks") && !told.contains("ada@"), "{told}");
    assert!(shopper.state.live && shopper.transcript().contains("Done."));
}

#[tokio::test]
async fn a_mistake_is_shown_on_its_input_and_the_mended_form_is_filed_once() {
    let app = TestApp::new().await;
    let mut shopper = app.shopper();
    shopper.say("real person").await;
    for contact in ["", "ada@mail"] {
        shopper.submit(SEND, &[("name", " Ada  L "), ("contact", contact), ("message", "One\r\ntwo")]).await;
        let inputs = &shopper.last_card().inputs;
        assert_eq!(
            inputs.iter().map(|input| input.error.is_empty()).collect::<Vec<_>>(),
            [true, false, true]
        );
        assert_eq!(inputs[1].value, contact);
    }
    assert!(!shopper.state.live);

    let mended = shopper.button(SEND, &[("contact", "０９０ー１２３４ー５６７８")]);
    for _tab in 0..2 {
        shopper.send(mended.clone()).await.unwrap();
    }
    let filed = app.sql("SELECT name || '|' || email || '|' || phone || '|' || message FROM requests").await;
    assert_eq!(filed, ["Ada L||090-1234-5678|One\ntwo"]);
    assert!(shopper.state.live);
    assert_eq!(shopper.last_card().title, "Sent to the shop team");
}

#[tokio::test]
async fn a_shopper_who_is_kept_waiting_is_told_and_the_thread_stays_open() {
    let app = TestApp::new().await;
    let mut shopper = waiting_shopper(&app).await;
    let mut events = shopper.post("/v1/chat", &shopper.request).await.unwrap();
    app.sql("UPDATE threads SET lapses_at = lapses_at - 15 * 60000").await;
    while !shopper.transcript().contains("Nobody could join") {
        shopper.read(&mut events).await.unwrap();
    }
    shopper.resume().await;
    assert!(shopper.state.live && shopper.transcript().contains("reply will appear here"));
    assert_eq!(shopper.entries.values().last().unwrap().speaker, Speaker::Notice);
    assert_eq!(app.sql("SELECT state || ' ' || person FROM threads").await, ["unread reading"]);
}
