//! Help pages that a merchant writes or uploads.

use axum::Router;
use http::{Method, StatusCode};

use crate::support::{SITE, TestApp, eventually, serve};

async fn answer(app: &TestApp, question: &str) -> String {
    let mut shopper = app.shopper();
    shopper.say(question).await;
    shopper.transcript()
}

#[tokio::test]
async fn a_file_is_added_replaced_and_removed_while_the_server_runs() {
    let app = TestApp::new().await;
    app.add_help("/shipping", "# Shipping\n\nTwo days.").await;
    assert!(answer(&app, "shipping").await.contains("Two days."));
    let newer = app.file("page.md", "\u{feff}# Shipping\r\n\r\nThree days.\r\n");
    assert_eq!(app.run(&["pages", "add", SITE, &newer]).await, "Replaced “Shipping”.\n");
    assert!(answer(&app, "shipping").await.contains("Three days."));
    let listed = app.run(&["pages", "list", SITE]).await;
    let (id, rest) = listed.split_once('\t').unwrap();
    assert_eq!(rest, "written\tShipping\t/shipping\n");
    app.run(&["pages", "remove", SITE, id]).await;
    assert!(answer(&app, "shipping").await.contains("I found nothing"));
}

#[tokio::test]
async fn a_corrected_file_with_a_new_heading_takes_the_old_answer_out_of_use() {
    let app = TestApp::new().await;
    app.add_help("/shipping", "# Shipping\n\nTwo days.").await;
    for (old, new) in [("Shipping", "Shipping times"), ("Shipping times", "Shipping and delivery")] {
        let file = app.file("page.md", format!("# {new}\n\nNow {} days.", new.len()));
        // The first page is as release 0.1.0 stored it, which kept no file names.
        app.sql("UPDATE help_pages SET file = '' WHERE title = 'Shipping'").await;
        assert_eq!(
            app.run(&["pages", "add", SITE, &file]).await,
            format!("Replaced “{old}” with “{new}”.\n")
        );
        assert_eq!(app.sql("SELECT url FROM help_pages").await, ["/shipping"]);
        assert!(answer(&app, "shipping").await.contains(&format!("Now {} days.", new.len())));
    }
}

#[tokio::test]
async fn a_bad_file_or_address_is_named_and_nothing_is_added() {
    let app = TestApp::new().await;
    let (good, pdf) = (app.file("good.md", "Two days."), app.file("terms.pdf", "%PDF-1.7"));
    let huge = app.file("huge.txt", "word ".repeat(300_000));
    for (more, cause) in [
        (&[&*pdf][..], "“terms.pdf” is a PDF file"),
        (&[&huge], "larger than 1 MB"),
        (&["missing.md"], "cannot read missing.md"),
        (&[&good], "same name"),
        (&["--url", "javascript:alert(1)"], "is no address"),
    ] {
        let output = app.try_run(&[&["pages", "add", SITE, &good], more].concat()).await;
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(cause), "{said}");
    }
    assert_eq!(app.run(&["pages", "list", SITE]).await, "");
}

#[tokio::test]
async fn the_dashboard_writes_edits_and_deletes_a_page() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let id = merchant.get("/help/page").await.between(r#"name="id" value=""#, "\"").to_owned();
    let form = |url, text| [("id", &*id), ("title", "<b>Gifts</b>"), ("url", url), ("text", text)];
    merchant.post("/help/page", &form("gifts", "We wrap.")).await.says("is no address").says("We wrap.");
    merchant.post("/help/page", &form("/gifts", "We wrap.")).await.says("&lt;b&gt;Gifts").lacks("<b>");
    merchant.get(&format!("/help/page?id={id}")).await.says("We wrap.");
    merchant.post("/help/page", &form("/gifts", "Wrapping is free.")).await;
    assert_eq!(app.sql("SELECT markdown FROM help_pages").await, ["Wrapping is free."]);
    assert!(answer(&app, "gifts").await.contains("Wrapping is free."));
    merchant.post("/help/delete", &[("id", &id)]).await.says("No help pages yet");
}

#[tokio::test]
async fn an_upload_adds_all_of_its_files_or_none() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    for (second, outcome, stored) in
        [("%PDF-1.7", "is a PDF file", 0), ("<h1>Sizes</h1><p>S to XL", "Added “Sizes”", 2)]
    {
        let part = |head: &str, body: &str| {
            format!("--cut\r\nContent-Disposition: form-data; {head}\r\n\r\n{body}\r\n")
        };
        let body = part("name=\"csrf\"", &merchant.csrf)
            + &part("name=\"files\"; filename=\"退貨.txt\"", "三十天內可以退貨。")
            + &part("name=\"files\"; filename=\"sizes.html\"", second)
            + "--cut--\r\n";
        merchant
            .send(Method::POST, "/help", "multipart/form-data; boundary=cut", body.into())
            .await
            .says(outcome);
        assert_eq!(app.sql("SELECT title FROM help_pages").await.len(), stored);
    }
    assert!(answer(&app, "可以退貨嗎").await.contains("三十天"));
}

#[tokio::test]
async fn an_answer_written_for_an_unanswered_question_is_used_and_takes_it_off_the_list() {
    let app = TestApp::new().await;
    for question in
        ["Is there <b>parking</b> nearby?", "is there <b>parking</b> nearby", "Who won the election?"]
    {
        answer(&app, question).await;
    }
    let mut merchant = app.merchant().await;
    let overview = merchant.get("/overview").await;
    let link = overview.says("2 times").lacks("<b>").between("/help/answer", "\"").to_owned();
    let form = merchant.get(&format!("/help/answer{link}")).await;
    let id = form.lacks("<b>").between(r#"name="id" value=""#, "\"").to_owned();
    let fields = |text| {
        [
            ("id", &*id),
            ("question", "is there <b>parking</b> nearby"),
            ("title", "Is there parking nearby?"),
            ("text", text),
        ]
    };
    merchant.post("/help/answer", &fields(" ")).await.says("has no text").says("Is there parking nearby?");
    merchant.get("/overview").await.says("parking");
    merchant.post("/help/answer", &fields("Yes, behind the mill.")).await.says("Saved the answer.");
    merchant.get("/overview").await.lacks("parking").says("Who won the election?");
    assert!(answer(&app, "Is there parking nearby?").await.contains("behind the mill"));
}

#[tokio::test]
async fn a_tried_question_shows_what_a_shopper_gets_and_leaves_no_trace() {
    let app = TestApp::new().await;
    app.add_help(
        "/help",
        "# Help\n\n## Do you wrap gifts?\n\nYes, <i>free</i>.\n\n## Is there parking?\n\nNo.",
    )
    .await;
    let mut merchant = app.merchant().await;
    merchant.get("/help").await.says("/help/try").says("The encoder is off");
    merchant.get("/overview").await.lacks("encoder");
    let tried = merchant.get("/help/try?question=do+you+wrap+gifts").await;
    tried.says("Quotes a help passage.").says("Words alone").lacks("<i>");
    assert!(tried.between("<figure", "</figure>").contains("Yes, &lt;i&gt;free"));
    let tried = merchant.get("/help/try?question=who+won+the+election").await;
    tried.says("found nothing").says("/help/answer?question=who+won+the+election").lacks("<figure");
    assert!(app.sql("SELECT id FROM conversations").await.is_empty());
    assert!(answer(&app, "do you wrap gifts").await.contains("free"));
}

#[tokio::test]
async fn the_dashboard_says_when_the_encoder_cannot_be_had() {
    let hub = serve(Router::new().fallback(async || StatusCode::SERVICE_UNAVAILABLE)).await;
    let cache = tempfile::tempdir().unwrap();
    let app = TestApp::with(|app| {
        app.set("WEBNAV_ENCODER", "someone/encoder");
        app.set("HF_ENDPOINT", &hub);
        app.set("HF_HUB_CACHE", cache.path().to_str().unwrap());
    });
    let app = app.await;
    let mut merchant = app.merchant().await;
    merchant.get("/help/try?question=parking").await.says("Words alone");
    let notice = "The encoder is not available, so words alone answer";
    eventually("the download has failed", async || {
        merchant.clone().get("/help/encoder").await.html.contains(notice)
    })
    .await;
    merchant.get("/overview").await.says(notice);
}
