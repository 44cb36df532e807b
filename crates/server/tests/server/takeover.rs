//! The merchant reads the inbox, takes a conversation over, replies and hands it back.

use serde_json::json;
use tokio::sync::{mpsc, watch};
use webnav_protocol::{Event, Speaker};

use crate::leads::send_lead;
use crate::person::waiting_shopper;
use crate::support::{Merchant, Says, ShopReply, TestApp, eventually};
use crate::threads::see;

/// The inbox's page for the only conversation.
pub async fn thread(app: &TestApp) -> String {
    format!("/inbox/{}", app.sql("SELECT id FROM conversations").await[0])
}

pub async fn reply(merchant: &mut Merchant, thread: &str, text: &str) {
    merchant.post(thread, &[("step", "reply"), ("id", text), ("text", text)]).await.says("Hand back");
}

#[tokio::test]
async fn a_request_is_listed_unread_with_its_transcript_until_it_is_read_closed_and_deleted() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    merchant.get("/inbox").await.says("Nobody is waiting").lacks(" unread<");
    waiting_shopper(&app).await.say("enamel mug").await;
    let thread = thread(&app).await;
    merchant.get("/install").await.says(r#"1<span class="unseen"> unread"#);
    merchant.get("/inbox").await.says("Ada &lt;b&gt;").says("enamel mug").says("Waiting").says(&thread);
    merchant.get(&thread).await.says("mailto:ada@mail.example").says("Enamel mug").lacks("<b>");

    merchant.post(&thread, &[("step", "read")]).await.lacks(" unread<");
    merchant.post(&thread, &[("step", "close")]).await.says("Nobody is waiting");
    merchant.get("/inbox?closed=1").await.says("enamel mug").lacks("Waiting");
    let transcript = thread.replace("/inbox", "/conversations");
    merchant.get(&thread).await.says(&transcript);
    merchant.post(&format!("{transcript}/delete"), &[]).await.says("deleted");
    assert_eq!(merchant.get(&thread).await.status, 404);
    assert!(app.sql("SELECT id FROM requests UNION SELECT state FROM threads").await.is_empty());
}

#[tokio::test]
async fn the_list_is_paged_without_gaps_and_a_lead_without_an_address_takes_no_reply() {
    let app = TestApp::new().await;
    for number in 0..55 {
        send_lead(&app, json!({ "message": format!("Lead {number}.") })).await;
    }
    app.sql("UPDATE threads SET updated_at = 5").await;
    app.sql("UPDATE threads SET state = 'read' WHERE conversation_id < 'Z'").await;
    let mut merchant = app.merchant().await;
    let first = merchant.get("/inbox").await;
    let older = first.between(r#"rel="next" href=""#, "\"").replace("&amp;", "&");
    let both = merchant.get(&older).await.lacks("Older").html.clone() + &first.html;
    assert!((0..55).all(|number| both.matches(&format!("Lead {number}.")).count() == 1));

    let thread = thread(&app).await;
    merchant.get(&thread).await.says("Lead from your page").says("dead-end").says("has left no address");
    assert_eq!(merchant.post(&thread, &[("step", "take_over")]).await.status, 422);
}

#[tokio::test]
async fn while_a_person_has_it_only_buttons_answer_and_afterwards_the_model_knows_what_was_said() {
    let app = TestApp::with_model().await;
    let (mut shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let thread = thread(&app).await;
    for _resent in 0..2 {
        reply(&mut merchant, &thread, "Use code *KETTLE* <i>").await;
    }
    shopper.say("enamel mug").await;
    let from_person = shopper.entries.values().filter(|entry| entry.speaker == Speaker::Person);
    assert_eq!(from_person.count(), 1);
    assert!(shopper.transcript().contains("Use code *KETTLE* <i>"));
    assert_eq!(shopper.entries.values().last().unwrap().speaker, Speaker::Shopper);
    merchant.get(&format!("{thread}/live")).await.says("enamel mug").says("Unread");

    shopper.call("create_refund", json!({ "order_id": "SO-1" })).await;
    shopper.press("Confirm").await;
    assert_eq!((app.shop.calls("create_refund").len(), app.model.requests().len()), (1, 0));

    merchant.post(&thread, &[("step", "hand_back")]).await.says("Take over");
    shopper.say("What was the code?").await;
    assert!(shopper.state.live && shopper.transcript().contains("back with the assistant"));
    assert!(app.model.requests()[0]["messages"].to_string().contains("Use code *KETTLE*"));
}

#[tokio::test]
async fn a_reply_that_cannot_be_sent_is_kept_with_the_cause() {
    let app = TestApp::new().await;
    let (_, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let (thread, long) = (thread(&app).await, "a".repeat(4001));
    merchant.post(&thread, &[("step", "reply"), ("text", &long)]).await.says("4000 characters").says(&long);
    merchant.post(&thread, &[("step", "reply"), ("text", " \n")]).await.says("is empty").says("Take over");

    app.run(&["site", "add", "https://other.example"]).await;
    let other = app.sql("SELECT site_id FROM origins WHERE origin = 'https://other.example'").await.remove(0);
    assert_eq!(merchant.get(&format!("/admin/sites/{other}{thread}")).await.status, 404);
}

#[tokio::test]
async fn taking_over_on_another_server_stops_the_model_and_reaches_the_open_stream() {
    let first = TestApp::with_model().await;
    let second = first.second_server().await;
    let (tokens, slowly) = mpsc::unbounded_channel();
    first.model.will([Says::Slowly(slowly)]);
    tokens.send("Let me think".to_owned()).unwrap();
    let (mut shopper, mut merchant) = (first.shopper(), second.merchant().await);
    let mut events = shopper.post("/v1/chat", &shopper.message("Hello")).await.unwrap();
    while !shopper.transcript().contains("Let me think") {
        shopper.read(&mut events).await.unwrap();
    }
    let thread = thread(&first).await;
    let transcript = merchant.get(&thread.replace("/inbox", "/conversations")).await;
    transcript.says(&format!(r#"{thread}">"#)).says(r#"value="take_over""#);
    merchant.post(&thread, &[("step", "take_over")]).await.says("Hand back");
    while shopper.read(&mut events).await.is_some_and(|event| !matches!(event, Event::State(it) if !it.busy))
    {
    }

    let mut events = shopper.post("/v1/chat", &shopper.request).await.unwrap();
    while !shopper.state.live {
        shopper.read(&mut events).await.unwrap();
    }
    reply(&mut merchant, &thread, "Here I am").await;
    while !shopper.transcript().contains("Here I am") {
        shopper.read(&mut events).await.unwrap();
    }
    for server in [&first, &second] {
        shopper.at(&server.url).say("Anyone?").await;
    }
    assert_eq!(first.model.requests().len(), 1);
    see(&shopper).await;
    merchant.post(&thread, &[("step", "close")]).await;
    while shopper.read(&mut events).await.is_some() {}
    assert!(!shopper.state.live);
    assert_eq!(shopper.transcript().matches("Anyone?").count(), 2);
}

#[tokio::test]
async fn taking_over_waits_for_a_write_on_its_way() {
    let app = TestApp::new().await;
    let (release, released) = watch::channel(false);
    app.shop.on("create_refund", move |_| {
        let mut released = released.clone();
        async move {
            released.wait_for(|released| *released).await.unwrap();
            ShopReply::Result(json!({ "ok": true, "data": { "refund_id": "RF-7" } }))
        }
    });
    let (mut shopper, mut merchant) = (app.shopper(), app.merchant().await);
    shopper.call("create_refund", json!({ "order_id": "SO-1" })).await;
    shopper.post("/v1/chat", &shopper.button("Confirm", &[])).await.unwrap();
    eventually("the write has left", async || app.shop.calls("create_refund").len() == 1).await;
    let thread = thread(&app).await;
    // A server with a short timeout gives up waiting, which shows that the write keeps a reply out.
    let mut impatient = app.twin();
    impatient.set("WEBNAV_MCP_TIMEOUT", "0.05");
    impatient.start().await;
    let mut colleague = merchant.clone();
    colleague.url.clone_from(&impatient.url);
    tokio::join!(reply(&mut merchant, &thread, "Here I am"), async {
        let too_early = [("step", "reply"), ("id", "early"), ("text", "Too early")];
        colleague.post(&thread, &too_early).await.says("last request is still running");
        release.send_replace(true);
    });
    shopper.resume().await;
    let transcript = shopper.transcript();
    assert!(transcript.find("RF-7").unwrap() < transcript.find("Here I am").unwrap(), "{transcript}");
    assert!(!transcript.contains("Too early"), "{transcript}");
}

#[tokio::test]
async fn a_shopper_is_never_stranded_with_a_merchant_who_has_gone() {
    let mut first = TestApp::new().await;
    let second = first.second_server().await;
    let (mut shopper, mut merchant) = (waiting_shopper(&second).await, first.merchant().await);
    let thread = thread(&first).await;
    reply(&mut merchant, &thread, "One moment").await;
    shopper.resume().await;
    shopper.press("Back to the assistant").await;
    merchant.get(&thread).await.lacks("Taken over");

    reply(&mut merchant, &thread, "Still here").await;
    first.kill().await;
    shopper.say("enamel mug").await;
    assert!(shopper.state.live && shopper.last_card().products.is_empty());
    let mut events = shopper.post("/v1/chat", &shopper.request).await.unwrap();
    second.sql("UPDATE threads SET lapses_at = lapses_at - 10 * 60000").await;
    while !shopper.transcript().contains("stepped away") {
        shopper.read(&mut events).await.unwrap();
    }
    assert_eq!(shopper.transcript().matches("stepped away").count(), 1);
    shopper.say("enamel mug").await;
    assert_eq!(shopper.last_card().products[0].name, "Enamel mug");
    assert_eq!(second.sql("SELECT state FROM threads").await, ["unread"]);
}
