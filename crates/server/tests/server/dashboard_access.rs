//! Who gets into the dashboard.

use http::Method;

use crate::support::{Merchant, PASSWORD, TestApp};

const FORM: &str = "application/x-www-form-urlencoded";

/// Every route in the dashboard's table, for a site that exists.
fn guarded_paths(merchant: &Merchant) -> Vec<String> {
    let paths = webnav::admin::guarded_paths().into_iter();
    paths
        .map(|path| path.replace("/admin/sites/{site}", &merchant.site).replace(['{', '}', '*'], ""))
        .collect()
}

async fn sign_in(browser: &mut Merchant, password: &str) -> u16 {
    browser.post("/admin/sign-in", &[("password", password)]).await.status
}

async fn is_signed_in(browser: &mut Merchant) -> bool {
    browser.get("/admin/sites").await.path == "/admin/sites"
}

#[tokio::test]
async fn no_route_answers_without_a_live_session() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let signed_out = merchant.clone();
    merchant.post("/admin/sign-out", &[]).await.says("Sign in");
    let mut made_up = Merchant::stranger(&app.url);
    let link = app.password_link().await;
    made_up.cookies.insert("webnav_session".into(), link.rsplit('/').next().unwrap().into());

    for mut browser in [Merchant::stranger(&app.url), made_up, signed_out] {
        for path in guarded_paths(&merchant) {
            for method in [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::DELETE] {
                let shown =
                    browser.send_once(method, &path, FORM, format!("csrf={}", merchant.csrf).into()).await;
                assert_eq!((shown.status, shown.html.as_str()), (303, ""), "{path}");
                assert!(shown.headers["location"].to_str().unwrap().starts_with("/admin/sign-in"), "{path}");
            }
        }
    }
}

#[tokio::test]
async fn no_route_takes_a_post_without_this_sessions_token_or_from_another_site() {
    let app = TestApp::new().await;
    let mut merchant = app.merchant().await;
    let mut other_session = merchant.clone();
    sign_in(&mut other_session, PASSWORD).await;
    let mut other_site = merchant.clone();
    other_site.headers.insert("sec-fetch-site", "same-site".parse().unwrap());

    for path in guarded_paths(&merchant) {
        assert_eq!(merchant.send(Method::POST, &path, FORM, "a=b".into()).await.status, 403, "{path}");
        assert_eq!(other_session.post(&path, &[]).await.status, 403, "{path}");
        assert_eq!(other_site.post(&path, &[]).await.status, 403, "{path}");
    }
    assert_eq!(sign_in(&mut other_site, PASSWORD).await, 403);
    merchant.post("/admin/sites", &[("address", "other.example")]).await.says("Added https://other.example.");
}

#[tokio::test]
async fn the_printed_link_sets_the_password_once() {
    let mut app = TestApp::new().await;
    let log = app.log();
    let link = log[log.find("/admin/set-up/").unwrap()..].lines().next().unwrap();
    let mut browser = Merchant::stranger(&app.url);
    browser.get("/admin").await.says("Not set up yet");
    assert_eq!(browser.post("/admin/set-up/another", &[("password", PASSWORD)]).await.status, 410);
    browser.post(link, &[("password", "short")]).await.says("needs 10 to");
    browser.post(link, &[("password", PASSWORD)]).await;
    assert!(is_signed_in(&mut browser).await);
    assert_eq!(browser.post(link, &[("password", "someone else's choice")]).await.status, 410);
    assert!(app.sql("SELECT password_hash FROM accounts").await[0].starts_with("$argon2id$"));

    app.kill().await;
    app.start().await;
    assert!(app.log().contains("Dashboard: http://") && app.log().matches("/set-up/").count() == 1);
    browser.url = app.url.clone();
    assert!(is_signed_in(&mut browser).await);
}

#[tokio::test]
async fn a_reset_ends_the_old_password_and_its_sessions() {
    let app = TestApp::new().await;
    let mut old = app.merchant().await;
    Merchant::stranger(&app.url).post(&app.password_link().await, &[("password", "ｎｅｗ password 1")]).await;
    assert!(!is_signed_in(&mut old).await);
    assert_eq!(sign_in(&mut old, PASSWORD).await, 422);
    sign_in(&mut old, "new password 1").await;
    assert!(is_signed_in(&mut old).await);
}

#[tokio::test]
async fn sessions_and_links_expire() {
    let app = TestApp::new().await;
    let (mut merchant, link) = (app.merchant().await, app.password_link().await);
    app.sql("UPDATE passes SET expires_at = 1").await;
    assert!(!is_signed_in(&mut merchant).await);
    assert_eq!(merchant.get(&link).await.status, 410);
}

#[tokio::test]
async fn wrong_passwords_make_strangers_wait_but_not_a_known_browser() {
    let app = TestApp::new().await;
    let mut known = app.merchant().await;
    known.post("/admin/sign-out", &[]).await;
    let guess = async |_| sign_in(&mut Merchant::stranger(&app.url), "not the password").await;
    let mut statuses = futures_util::future::join_all((0..8).map(guess)).await;
    statuses.sort_unstable();
    assert_eq!(statuses, [422, 422, 422, 422, 422, 429, 429, 429]);

    let mut new = Merchant::stranger(&app.url);
    new.cookies.insert("webnav_browser".into(), "made.up".into());
    assert_eq!(sign_in(&mut new, PASSWORD).await, 429);
    sign_in(&mut known, PASSWORD).await;
    assert!(is_signed_in(&mut known).await);

    app.sql("UPDATE sign_in_attempts SET expires_at = expires_at - 5 * 60 * 1000").await;
    sign_in(&mut new, PASSWORD).await;
    assert!(is_signed_in(&mut new).await);
}

#[tokio::test]
async fn signing_in_leads_back_to_the_dashboard_only_and_sets_guarded_cookies() {
    let app = TestApp::new().await;
    let mut browser = app.merchant().await;
    browser.headers.insert("origin", "https://chat.shop.example".parse().unwrap());
    for (next, expected) in [("/admin/sites", "/admin/sites"), ("//other.example/admin/", "/admin")] {
        let form = format!("password={PASSWORD}&next={next}");
        let shown = browser.send_once(Method::POST, "/admin/sign-in", FORM, form.into()).await;
        assert_eq!(shown.headers["location"], expected);
        let cookie = shown.headers["set-cookie"].to_str().unwrap();
        assert!(cookie.contains("HttpOnly; SameSite=Lax; Secure; Path=/admin"), "{cookie}");
    }
    let page = browser.get("/install").await;
    page.lacks("style=").lacks("<script>");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
}
