//! Crawls of a site that the test serves on loopback.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::Html;
use http::{StatusCode, Uri};
use tokio::sync::RwLock;

use crate::support::{TestApp, eventually, serve};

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
    assert_eq!(front.crawl(&app).await, "Read 4 pages.\n");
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
    let mut merchant = app.merchant().await;
    let site_id = &app.sql("SELECT site_id FROM origins WHERE origin LIKE 'http://%'").await[0];
    merchant.site = format!("/admin/sites/{site_id}");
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
    front.crawl(&app).await;
    assert_eq!(titles(&app).await, ["Our returns", "Shipping", "Sizes"]);
    merchant.post("/help/forget", &[]).await.says("Start crawling");
    assert_eq!(titles(&app).await, ["Our returns"]);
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
