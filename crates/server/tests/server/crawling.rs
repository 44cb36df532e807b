//! Crawls of a site that the test serves on loopback.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::Html;
use http::{StatusCode, Uri};
use tokio::sync::RwLock;

use crate::support::{Merchant, TestApp, eventually, serve};

#[derive(Clone, Default)]
struct Storefront {
    origin: String,
    /// Answers wait while this is locked for writing.
    pages: Arc<RwLock<HashMap<&'static str, (StatusCode, String)>>>,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Storefront {
    async fn open() -> Self {
        let front = Self::default();
        let links =
            ["shipping", "returns", "sizes", "private"].map(|path| format!("<a href=/{path}>{path}</a> "));
        front
            .set("/", 200, &format!("<title>Home</title><p>Welcome.</p><nav>{}</nav>", links.concat()))
            .await;
        front.set("/robots.txt", 200, "User-agent: *\nDisallow: /private").await;
        front.set("/shipping", 200, "<h1>Shipping</h1><p>Two days.").await;
        front.set("/returns", 200, "<h1>Returns</h1><p>Sixty days.").await;
        front.set("/sizes", 200, "<h1>Sizes</h1><p>Small to large.").await;
        let served = front.clone();
        let answer = async move |uri: Uri| {
            served.asked.lock().unwrap().push(uri.path().to_owned());
            let page = served.pages.read().await.get(uri.path()).cloned();
            let (status, body) = page.unwrap_or((StatusCode::NOT_FOUND, String::new()));
            (status, Html(body))
        };
        Self { origin: serve(Router::new().fallback(answer)).await, ..front }
    }

    async fn set(&self, path: &'static str, status: u16, body: &str) {
        self.pages.write().await.insert(path, (StatusCode::from_u16(status).unwrap(), body.to_owned()));
    }

    fn times_asked(&self, path: &str) -> usize {
        self.asked.lock().unwrap().iter().filter(|asked| *asked == path).count()
    }

    async fn app(&self) -> TestApp {
        let app = TestApp::with(|app| {
            app.set("WEBNAV_PRIVATE_ORIGINS", &format!("{},{}", app.shop.origin, self.origin))
        });
        let app = app.await;
        app.run(&["site", "add", &self.origin]).await;
        app
    }

    async fn merchant(&self, app: &TestApp) -> Merchant {
        let mut merchant = app.merchant().await;
        let site_id =
            &app.sql(&format!("SELECT site_id FROM origins WHERE origin = '{}'", self.origin)).await[0];
        merchant.site = format!("/admin/sites/{site_id}");
        merchant
    }

    async fn answer(&self, app: &TestApp, question: &str) -> String {
        let mut shopper = app.shopper();
        shopper.request.site.clone_from(&self.origin);
        shopper.say(question).await;
        shopper.transcript()
    }

    async fn crawl(&self, app: &TestApp) -> String {
        app.run(&["pages", "crawl", &self.origin]).await
    }
}

async fn titles(app: &TestApp) -> Vec<String> {
    app.sql("SELECT title FROM help_pages WHERE source <> 'excluded' ORDER BY title").await
}

#[tokio::test]
async fn a_crawl_obeys_robots_txt_and_answers_link_to_its_pages() {
    let front = Storefront::open().await;
    let app = front.app().await;
    let report = front.crawl(&app).await;
    assert!(report.starts_with("Read 4 pages.\n\nClosed by robots.txt: 1 skipped. Allow Webnav"), "{report}");
    assert!(report.contains(&format!("{}/private is closed", front.origin)), "{report}");
    assert_eq!(front.times_asked("/private"), 0);
    let mut shopper = app.shopper();
    shopper.request.site.clone_from(&front.origin);
    shopper.say("how long is shipping?").await;
    assert!(shopper.transcript().contains("Two days."));
    assert_eq!(shopper.last_card().buttons[0].url, format!("{}/shipping", front.origin));
}

#[tokio::test]
async fn the_guard_keeps_a_crawl_off_a_private_origin_that_is_not_listed() {
    let (front, app) = (Storefront::open().await, TestApp::new().await);
    app.run(&["site", "add", &front.origin]).await;
    let output = app.try_run(&["pages", "crawl", &front.origin]).await;
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("WEBNAV_PRIVATE_ORIGINS")
    );
    assert!(front.asked.lock().unwrap().is_empty());
}

#[tokio::test]
async fn pages_outlive_a_crawl_that_fails_but_not_a_whole_one_that_misses_them() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.crawl(&app).await;
    front.set("/sizes", 404, "").await;
    front.crawl(&app).await;
    assert_eq!(titles(&app).await, ["Home", "Returns", "Shipping"]);

    front.set("/returns", 503, "").await;
    assert!(front.crawl(&app).await.contains("1 link did not answer"));
    front.set("/robots.txt", 503, "").await;
    assert!(!app.try_run(&["pages", "crawl", &front.origin]).await.status.success());
    assert_eq!(titles(&app).await, ["Home", "Returns", "Shipping"]);

    front.set("/robots.txt", 200, "").await;
    app.sql("UPDATE help_pages SET updated_at = updated_at - 8 * 86400000").await;
    front.crawl(&app).await;
    assert_eq!(titles(&app).await, ["Home", "Shipping"]);
}

#[tokio::test]
async fn any_server_shows_the_progress_and_a_crawl_respects_edits_and_deletions() {
    let front = Storefront::open().await;
    let app = front.app().await;
    let second = app.second_server().await;
    let mut merchant = front.merchant(&app).await;
    let held = front.pages.write().await;
    merchant.post("/help/crawl", &[]).await.says("data-poll");
    merchant.url.clone_from(&second.url);
    merchant.post("/help/crawl", &[]).await.says("being crawled already").says("Looking for the site");
    drop(held);
    eventually("the crawl has ended", async || {
        merchant.get("/help/progress").await.html.contains("Read 4 pages.")
    })
    .await;

    let ids = app.sql("SELECT id FROM help_pages ORDER BY title").await;
    merchant.post("/help/delete", &[("id", &ids[0])]).await;
    merchant.post("/help/page", &[("id", &ids[1]), ("title", "Our returns"), ("text", "Ninety days.")]).await;
    assert!(front.crawl(&app).await.starts_with("Read 2 pages."));
    assert_eq!(titles(&app).await, ["Our returns", "Shipping", "Sizes"]);
    merchant.post("/help/forget", &[]).await.says("Start crawling");
    assert_eq!(titles(&app).await, ["Our returns"]);
}

#[tokio::test]
async fn a_deleted_page_can_be_restored() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.crawl(&app).await;
    let mut merchant = front.merchant(&app).await;
    let id = &app.sql("SELECT id FROM help_pages WHERE title = 'Sizes'").await[0];
    let shown = merchant.post("/help/delete", &[("id", id)]).await;
    let address = format!("{}/sizes", front.origin);
    shown.says(&format!(r#"value="{address}" aria-label="Restore Sizes""#));
    merchant.post("/help/address", &[("address", &address)]).await.lacks("Deleted pages");
    front.crawl(&app).await;
    assert_eq!(titles(&app).await, ["Home", "Returns", "Shipping", "Sizes"]);
}

#[tokio::test]
async fn of_two_servers_one_runs_the_refresh_that_is_due() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.crawl(&app).await;
    front.set("/shipping", 200, "<h1>Delivery</h1><p>One day.").await;
    app.sql("UPDATE crawls SET due_at = 0").await;
    let _servers = tokio::join!(app.second_server(), app.second_server());
    eventually("the page is fresh", async || titles(&app).await[0] == "Delivery").await;
    assert_eq!(front.times_asked("/robots.txt"), 2);
}

#[tokio::test]
async fn a_placeholder_or_a_firewall_fails_the_crawl_and_deletes_nothing() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.crawl(&app).await;
    app.sql("UPDATE help_pages SET updated_at = 0").await;
    for (status, cause) in [(200, "shows a placeholder, “Back soon”"), (403, "status 403")] {
        for path in ["/", "/shipping", "/returns", "/sizes"] {
            front.set(path, status, "<h1>Back soon</h1><p>We are restocking.").await;
        }
        let output = app.try_run(&["pages", "crawl", &front.origin]).await;
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause));
        assert_eq!(titles(&app).await, ["Home", "Returns", "Shipping", "Sizes"]);
    }
}

#[tokio::test]
async fn one_miss_deletes_no_page_however_long_ago_the_last_crawl_was() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.crawl(&app).await;
    app.sql("UPDATE help_pages SET updated_at = 0").await;
    front.set("/returns", 403, "").await;
    front.crawl(&app).await;
    front
        .merchant(&app)
        .await
        .get("/help")
        .await
        .says("Not refreshed")
        .says("/returns answered with status 403");
    assert!(front.answer(&app, "returns").await.contains("Sixty days."));
}

#[tokio::test]
async fn a_written_page_takes_the_place_of_the_crawled_one_at_once() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.crawl(&app).await;
    let file = app.file("returns.md", "# Our returns\n\nNinety days.");
    let said = app.run(&["pages", "add", &front.origin, &file, "--url", "/returns/"]).await;
    assert!(said.contains("“Returns”, which was read from the same address, is no longer used."), "{said}");
    assert!(front.answer(&app, "returns").await.contains("Ninety days."));
    front.crawl(&app).await;
    assert_eq!(titles(&app).await, ["Home", "Our returns", "Shipping", "Sizes"]);
}

#[tokio::test]
async fn deleted_pages_stay_away_even_if_edited_first_and_the_origins_swap() {
    let (front, mirror) = (Storefront::open().await, Storefront::open().await);
    let private = |app: &mut TestApp| {
        app.set("WEBNAV_PRIVATE_ORIGINS", &[&*app.shop.origin, &front.origin, &mirror.origin].join(","))
    };
    let app = TestApp::with(private).await;
    app.run(&["site", "add", &front.origin]).await;
    let mut merchant = front.merchant(&app).await;
    merchant.post("/install", &[("origins", &format!("{}\n{}", front.origin, mirror.origin))]).await;
    front.crawl(&app).await;
    let ids = app.sql("SELECT id FROM help_pages ORDER BY title").await;
    for id in &ids[1..3] {
        merchant.post("/help/page", &[("id", id), ("title", "Edited"), ("text", "Other words.")]).await;
    }
    for id in &ids[..2] {
        merchant.post("/help/delete", &[("id", id)]).await;
    }
    for origins in [format!("{}\n{}", mirror.origin, front.origin), mirror.origin.clone()] {
        merchant.post("/install", &[("origins", &origins)]).await;
        mirror.crawl(&app).await;
        assert_eq!(titles(&app).await, ["Edited", "Sizes"]);
        assert_eq!(
            app.sql("SELECT url FROM help_pages WHERE title = 'Sizes'").await,
            [format!("{}/sizes", mirror.origin)]
        );
    }
}

#[tokio::test]
async fn a_page_that_robots_txt_closes_is_added_by_its_address_and_kept_fresh() {
    let front = Storefront::open().await;
    let app = front.app().await;
    front.set("/private", 200, "<h1>Warranty</h1><p>Two years.").await;
    front.crawl(&app).await;
    let (mut merchant, address) = (front.merchant(&app).await, format!("{}/private", front.origin));
    merchant.get("/help").await.says("Closed by robots.txt").says(r#"aria-label="Add /private""#);
    merchant
        .post("/help/address", &[("address", "/missing")])
        .await
        .says("status 404")
        .says(r#"value="/missing""#);
    merchant.post("/help/address", &[("address", &app.shop.origin)]).await.says("not one of the site");
    merchant
        .post("/help/address", &[("address", " private ")])
        .await
        .says("Added “Warranty”.")
        .lacks("Add /private");
    assert_eq!(app.run(&["pages", "add", &front.origin, &address]).await, "Replaced “Warranty”.\n");
    assert_eq!(
        app.run(&["pages", "add", &front.origin, "--url", "/private"]).await,
        "Replaced “Warranty”.\n"
    );
    assert!(!front.crawl(&app).await.contains("Closed by robots.txt"));
    app.run(&["pages", "remove", &front.origin, "--crawled"]).await;
    assert!(front.answer(&app, "warranty").await.contains("Two years."));

    for (status, shown) in [(200, ""), (403, "status 403")] {
        front.set("/private", status, "<h1>Warranty</h1><p>Five years.").await;
        app.sql("UPDATE help_pages SET updated_at = 0").await;
        let _server = app.second_server().await;
        eventually("the page was read again", async || {
            front.answer(&app, "warranty").await.contains("Five years.")
                && app.sql("SELECT problem FROM help_pages").await[0].contains(shown)
        })
        .await;
    }
}
