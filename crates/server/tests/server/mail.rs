//! Mail to the merchant and to shoppers, through a real SMTP server.

use serde_json::json;

use crate::leads::send_lead;
use crate::person::waiting_shopper;
use crate::support::writes::{REFUND, answer_status, refund_card};
use crate::support::{Mail, Smtp, TestApp, eventually, http};
use crate::takeover::{reply, thread};
use crate::threads::see;

async fn mailing_app() -> (TestApp, Smtp) {
    let smtp = Smtp::start("starttls").await;
    (TestApp::with(|app| smtp.serve(app)).await, smtp)
}

async fn notifying_app() -> (TestApp, Smtp) {
    let (app, smtp) = mailing_app().await;
    app.change_settings(json!({ "notify_emails": ["owner@shop.example"] })).await;
    (app, smtp)
}

/// Lets the time pass that a mail waits for, and the outbox do all that is then due.
async fn drain(app: &TestApp) {
    app.sql("UPDATE outbox SET due_at = 1 WHERE due_at > 0 AND claim = ''").await;
    let is_empty = async || app.sql("SELECT kind FROM outbox WHERE state = 'pending'").await.is_empty();
    eventually("the outbox is empty", is_empty).await;
}

fn link(app: &TestApp, mail: &Mail) -> String {
    format!("{}/thread/{}", app.url, mail.body.split_once("/thread/").unwrap().1.lines().next().unwrap())
}

async fn open(link: &str) -> (u16, String) {
    let response = http().get(link).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

async fn answer(link: &str, text: &str) -> u16 {
    let form = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("id", "1"), ("text", text)])
        .finish();
    let request = http().post(link).header("content-type", "application/x-www-form-urlencoded");
    request.body(form).send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn the_merchant_is_mailed_at_once_and_a_visitors_text_stays_text() {
    let (app, smtp) = mailing_app().await;
    let mut merchant = app.merchant().await;
    let typed = "Owner＠Shop.Example, Robin <robin@bücher.example>\r\n\r\nowner@shop.example";
    merchant
        .post("/inbox/settings", &[("step", "test_mail"), ("notify_emails", typed)])
        .await
        .says("test was delivered");
    assert_eq!(smtp.mail(1).await.to, ["owner@shop.example", "robin@xn--bcher-kva.example"]);
    let refused =
        merchant.post("/inbox/settings", &[("step", "mail"), ("notify_emails", "robin at shop")]).await;
    refused.says("is not an email address").says(">robin at shop<");

    let message = "雲 <b>\r\n.\r\nMAIL FROM:<a@b.example>\rhttps://elsewhere.example/admin";
    send_lead(&app, json!({ "name": "Ada\r\nBcc: other@mail.example", "message": message })).await;
    let mail = smtp.mail(2).await;
    assert_eq!((mail.to.len(), mail.headers.get("bcc")), (2, None));
    assert_eq!(mail.headers["subject"], "[shop.example] A new lead");
    assert!(mail.headers["content-type"].starts_with("text/plain"));
    let (written, rest) = mail.body.split_once("\n\n").unwrap();
    let lines = [
        "> Ada Bcc: other@mail.example",
        "> 雲 <b>",
        "> .",
        "> MAIL FROM:<a@b.example>",
        "> https://elsewhere.example/admin",
    ];
    assert_eq!(written.lines().collect::<Vec<_>>(), lines);
    merchant.get(rest[rest.find("/admin").unwrap()..].lines().next().unwrap()).await.says("雲 &lt;b&gt;");
}

#[tokio::test]
async fn a_flood_becomes_one_digest_and_outlives_a_restart() {
    let (mut app, smtp) = notifying_app().await;
    for number in 1..=5 {
        send_lead(&app, json!({ "message": format!("Lead {number}.") })).await;
        smtp.mail(number).await;
    }
    for number in 6..=30 {
        send_lead(&app, json!({ "message": format!("Lead {number}.") })).await;
    }
    let held = "SELECT kind FROM outbox WHERE attempts = 0 AND due_at > created_at + 60000";
    eventually("the rest is held back", async || app.sql(held).await.len() == 25).await;
    app.kill().await;
    app.sql("UPDATE outbox SET claimed_at = 1, due_at = CASE WHEN due_at > 0 THEN 1 ELSE 0 END").await;
    app.start().await;
    let digest = smtp.mail(6).await;
    assert_eq!(digest.headers["subject"], "[shop.example] 25 things need you");
    assert!(digest.body.contains("> Lead 6.") && digest.body.contains("And 5 more"), "{}", digest.body);
    drain(&app).await;
    assert_eq!(smtp.all().len(), 6);
}

#[tokio::test]
async fn an_unread_answer_and_an_unknown_outcome_are_mailed_once() {
    let (app, smtp) = notifying_app().await;
    let (mut shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    assert_eq!(smtp.mail(1).await.headers["subject"], "[shop.example] A shopper asks for a person");
    let thread = thread(&app).await;
    for (question, answer) in [("Which kettle?", "The red one"), ("Which order?", "SO-7")] {
        reply(&mut merchant, &thread, question).await;
        shopper.say(answer).await;
    }
    see(&shopper).await;
    drain(&app).await;
    assert!(smtp.mail(2).await.body.starts_with("> SO-7\n"), "{:?}", smtp.all());
    shopper.say("Hello?").await;
    reply(&mut merchant, &thread, "One moment").await;
    shopper.say("Fine").await;
    see(&shopper).await;
    merchant.post(&thread, &[("step", "read")]).await;
    drain(&app).await;

    answer_status(&app.shop, REFUND, 502);
    let (mut buyer, confirm) = refund_card(&app).await;
    buyer.send(confirm).await.unwrap();
    let mail = smtp.mail(3).await;
    assert_eq!(mail.headers["subject"], "[shop.example] A write's outcome is unknown");
    merchant.get(mail.body[mail.body.find("/admin").unwrap()..].lines().next().unwrap()).await.says(REFUND);
}

#[tokio::test]
async fn only_an_unseen_reply_is_mailed_to_a_shopper_and_in_their_language() {
    let (app, smtp) = mailing_app().await;
    app.change_settings(json!({ "name": "Fern & \"Co\" 雲", "contact_email": "help@shop.example" })).await;
    let (mut shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    shopper.request.lang = "de".into();
    shopper.say("Visit spam.example").await;
    let thread = thread(&app).await;
    reply(&mut merchant, &thread, "Seen at once").await;
    shopper.resume().await;
    see(&shopper).await;
    drain(&app).await;
    merchant.get(&thread).await.says(">Seen.<");

    reply(&mut merchant, &thread, "First").await;
    reply(&mut merchant, &thread, "Second").await;
    merchant.get(&thread).await.says("Not seen yet. It will be mailed");
    drain(&app).await;
    let mail = smtp.mail(1).await;
    assert_eq!((smtp.all().len(), &mail.to[..]), (1, &["ada@mail.example".to_owned()][..]));
    assert_eq!(mail.headers["subject"], "Fern & \"Co\" 雲 hat Ihnen geantwortet");
    assert_eq!(mail.headers["from"], r#""Fern & \"Co\" 雲" <chat@shop.example>"#);
    assert_eq!(mail.headers["reply-to"], "help@shop.example");
    assert!(mail.body.contains(":\nFirst\n") && mail.body.contains(":\nSecond\n"), "{}", mail.body);
    for other in ["Seen at once", "spam.example", "kettle", "Ada"] {
        assert!(!format!("{mail:?}").contains(other), "{mail:?}");
    }
    merchant.get(&thread).await.says("Not seen yet. It has been mailed.");
}

#[tokio::test]
async fn the_link_shows_the_thread_and_nothing_else_and_takes_an_answer() {
    let (app, smtp) = mailing_app().await;
    let mut shopper = waiting_shopper(&app).await;
    shopper.sign_in("token-of-a-shopper", "1");
    shopper.say("I live at 1 Private Lane").await;
    shopper.call("query_order", json!({ "order_id": "SO-PRIVATE" })).await;
    let (mut merchant, thread) = (app.merchant().await, thread(&app).await);
    reply(&mut merchant, &thread, "See https://shop.example/returns <i>").await;
    shopper.say("Written for the staff").await;
    drain(&app).await;
    let link = link(&app, &smtp.mail(1).await);

    let (_, page) = open(&link).await;
    for shown in [
        "My kettle leaks",
        r#"<a href="https://shop.example/returns">"#,
        "&lt;i&gt;",
        "Written for the staff",
    ] {
        assert!(page.contains(shown), "{page}");
    }
    assert!(!page.to_lowercase().contains("private"), "{page}");
    merchant.get(&thread).await.says("Not seen yet");
    assert_eq!(answer(&link, &"a".repeat(4001)).await, 413);
    for _resent in 0..2 {
        assert_eq!(answer(&link, "It was SO-7").await, 303);
    }
    let seen = merchant.get(&thread).await;
    assert_eq!(seen.says(">Seen.<").says("Unread").html.matches("It was SO-7").count(), 1);

    let token = link.rsplit('/').next().unwrap();
    let mut thief = app.shopper();
    for secret in [token, token.split('.').next().unwrap()] {
        thief.request.conversation = secret.to_owned();
        assert_eq!(thief.post("/v1/chat", &thief.request).await.err().unwrap().code, "NO_CONVERSATION");
    }
    assert_eq!(open(&link[..link.len() - 1]).await.0, 404);
}

#[tokio::test]
async fn a_corrected_address_gets_the_mail_and_ends_the_old_links() {
    let (app, smtp) = mailing_app().await;
    let (shopper, mut merchant) = (waiting_shopper(&app).await, app.merchant().await);
    let thread = thread(&app).await;
    reply(&mut merchant, &thread, "First").await;
    drain(&app).await;
    let old = link(&app, &smtp.mail(1).await);
    send_lead(&app, json!({ "email": "right@mail.example", "conversation": shopper.request.conversation }))
        .await;
    merchant.get(&format!("{thread}/live")).await.says("mailto:right@mail.example");
    reply(&mut merchant, &thread, "Second").await;
    drain(&app).await;
    let mail = smtp.mail(2).await;
    assert_eq!(mail.to, ["right@mail.example"]);
    assert_eq!(
        (open(&old).await.0, answer(&old, "Hi").await, open(&link(&app, &mail)).await.0),
        (404, 404, 200)
    );
}

#[tokio::test]
async fn a_lead_is_answered_by_mail_and_a_refused_address_shows_in_its_thread() {
    let (app, _smtp) = mailing_app().await;
    send_lead(&app, json!({ "email": "refused@mail.example" })).await;
    let (mut merchant, thread) = (app.merchant().await, thread(&app).await);
    merchant.post(&thread, &[("step", "reply"), ("text", "We do.")]).await.says("We do.").lacks("Taken over");
    app.sql("UPDATE outbox SET due_at = 1").await;
    eventually("it has failed", async || merchant.get(&thread).await.html.contains("There is no refused@"))
        .await;
    merchant.get("/inbox/settings").await.says("Mail to the shopper").says("Retrying");
    assert!(!app.log().contains("refused@"));
}

#[tokio::test]
async fn each_way_to_connect_works_and_each_failure_names_its_fix() {
    let [plain, starttls, smtps] =
        [Smtp::start("plain").await, Smtp::start("starttls").await, Smtp::start("smtps").await];
    let (_socket, closed) = crate::support::writes::closed_port();
    let mut app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let test = [("step", "test_mail"), ("notify_emails", "owner@shop.example")];
    merchant.post("/inbox/settings", &test).await.says("No mail goes out").says("not delivered");
    for (smtp, url, outcome) in [
        (&plain, plain.url.clone(), "test was delivered"),
        (&smtps, smtps.url.clone(), "test was delivered"),
        (&plain, plain.url.replace("?tls=off", ""), "Use a port that offers STARTTLS"),
        (&starttls, starttls.url.replace("word", "wrong"), "Check the user and the password"),
        (&smtps, starttls.url.clone(), "SSL_CERT_FILE"),
        (
            &plain,
            format!("smtp://{}", url::Url::parse(&closed).unwrap().authority()),
            "Check the host and the port",
        ),
    ] {
        app.kill().await;
        smtp.serve(&mut app);
        app.set("WEBNAV_SMTP_URL", &url);
        app.start().await;
        merchant.url.clone_from(&app.url);
        merchant.post("/inbox/settings", &test).await.says(outcome).lacks("p%2Fss");
    }
    assert_eq!([&plain, &starttls, &smtps].map(|smtp| smtp.all().len()), [1, 0, 1]);

    app.set("WEBNAV_SMTP_URL", "smtp://user:se/cret@mail.example");
    let refusal = app.refusal(&["serve"]).await;
    assert!(refusal.contains("WEBNAV_SMTP_URL") && !refusal.contains("cret"), "{refusal}");
    app.env.remove("WEBNAV_MAIL_FROM");
    assert!(app.refusal(&["serve"]).await.contains("both"));
}
