use std::collections::HashSet;

use serde_json::json;
use webnav_demo_shop::{CONTACT_PATH, LOGO_PATH, help_pages};

use crate::open_shop;

fn between<'a>(text: &'a str, start: &'a str, end: char) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap())
}

#[tokio::test]
async fn every_link_and_file_on_every_page_answers_and_nothing_is_inline() {
    let shopper = open_shop().await.signed_in("first").await;
    shopper.order("CL-BOOTS", 1).await;
    let (mut waiting, mut seen) = (vec!["/".to_owned()], HashSet::new());
    while let Some(path) = waiting.pop() {
        let page = shopper.page(&path).await;
        assert!(!page.contains("<style") && !page.contains(" style=\""), "{path}");
        assert!(between(&page, "<script", '>').all(|attributes| attributes.contains(" src=")), "{path}");
        for link in between(&page, " href=\"", '"').chain(between(&page, " src=\"", '"')) {
            if link.starts_with('/') && seen.insert(link.to_owned()) {
                waiting.push(link.to_owned());
            }
        }
    }
    for path in [CONTACT_PATH, LOGO_PATH, "/gallery", "/wallet", "/orders/FW-1002"] {
        assert!(seen.contains(path), "{path}");
    }
    assert_eq!(shopper.get("/products/nothing").await.status(), 404);
}

#[tokio::test]
async fn a_page_loads_the_widget_under_a_strict_policy() {
    let shop = open_shop().await;
    let response = shop.get("/?lang=zh-Hant").await;
    let policy = response.headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(policy.contains("script-src 'self' https://chat.example 'wasm-unsafe-eval';"), "{policy}");
    assert!(policy.contains("connect-src 'self' https://chat.example;") && !policy.contains("unsafe-inline"));
    let page = response.text().await.unwrap();
    assert!(
        page.contains(&format!(r#"<script src="https://chat.example/widget.js?site={}" defer>"#, shop.url))
    );
    assert!(page.contains(r#"<html lang="zh-Hant">"#));
    assert!(shop.page("/gallery").await.contains(r##"data-mode="inline" data-target="#preview""##));
}

#[tokio::test]
async fn the_sitemap_that_robots_txt_names_lists_the_help_and_product_pages() {
    let shop = open_shop().await;
    let robots = shop.page("/robots.txt").await;
    let sitemap = shop.page(between(&robots, "Sitemap: ", '\n').next().unwrap()).await;
    assert_eq!(between(&sitemap, "<loc>", '<').count(), 1 + 6 + 24);
    for page in help_pages() {
        assert!(sitemap.contains(&format!("<loc>{}{}</loc>", shop.url, page.path)));
        assert!(shop.page(page.path).await.contains(&format!("<h1>{}</h1>", page.title)));
    }
}

#[tokio::test]
async fn a_name_is_one_account_however_it_is_typed_and_stays_text() {
    let shop = open_shop().await;
    let id = async |name| shop.signed_in(name).await.session().await["user"]["userId"].take();
    assert_eq!(id("shopper one").await, id("  ＳHOPPER   One ").await);
    assert_ne!(id("shopper one").await, id("shopper two").await);
    assert!(shop.session().await["user"].is_null());
    assert_eq!(shop.submit("/login", &[("name", "  ")]).await.status(), 422);
    assert!(shop.signed_in("<b>旅人</b>").await.page("/").await.contains("&lt;b&gt;旅人&lt;/b&gt;"));
}

#[tokio::test]
async fn signing_in_leads_back_only_to_the_shops_own_pages() {
    let shop = open_shop().await;
    let wallet = "/wallet?amount=25&method=bank";
    let login = shop.get(wallet).await.headers()["location"].to_str().unwrap().to_owned();
    assert_eq!(shop.submit(&login, &[("name", "first")]).await.headers()["location"], wallet);
    for next in ["https://other.example/a", "//other.example/a", "/%5Cother.example/a", "/.//other.example/a"]
    {
        let response = shop.submit(&format!("/login?next={next}"), &[("name", "first")]).await;
        assert_eq!(response.headers()["location"], "/", "{next}");
    }
}

#[tokio::test]
async fn the_pay_link_takes_a_size_and_marks_the_order_paid() {
    let shop = open_shop().await;
    let shopper = shop.signed_in("first").await;
    let order = shopper.order("CL-JACKET", 1).await;
    let link = order["data"]["pay_url"].as_str().unwrap();
    let complete = [("method", "card"), ("CL-JACKET", "L")];
    assert_eq!(shop.submit("/pay/FW-1002", &complete).await.status(), 404);
    assert_eq!(shop.get(&link.replace("FW-1002", "FW-1001")).await.status(), 404);
    assert_eq!(shop.submit(link, &complete[..1]).await.status(), 422);
    assert_eq!(shopper.orders().await[0]["status"], "awaiting_payment");
    assert_eq!(shop.submit(link, &complete).await.status(), 303);
    assert_eq!(shopper.orders().await[0]["status"], "paid");
    assert!(shop.page(link).await.contains("Size L"));
}

#[tokio::test]
async fn the_wallet_is_topped_up_by_its_form_and_spent_once_by_its_owner() {
    let shop = open_shop().await;
    let shopper = shop.signed_in("first").await;
    let balance = async || shopper.call("top_up_wallet", json!({})).await["data"]["balance"].take();
    let card = shopper.call("top_up_wallet", json!({ "amount": 40 })).await["display"].take();
    let page = shopper.page(&card["submit"]["url"].as_str().unwrap().replace("{value}", "bank")).await;
    assert!(page.contains(r#"name="amount" value="40""#) && page.contains(r#"value="bank" checked"#));
    assert_eq!(shopper.submit("/wallet", &[("amount", "501"), ("method", "bank")]).await.status(), 422);
    assert_eq!(balance().await, "0.00");

    let order = shopper.order("KT-MUG", 1).await;
    let (link, from_wallet) = (order["data"]["pay_url"].as_str().unwrap(), [("method", "wallet")]);
    assert_eq!(shopper.submit(link, &from_wallet).await.status(), 422);
    shopper.submit("/wallet", &[("amount", "40"), ("method", "bank")]).await;
    for (caller, status) in [(&shop, 422), (&shopper, 303), (&shopper, 422)] {
        assert_eq!(caller.submit(link, &from_wallet).await.status(), status);
    }
    assert_eq!(balance().await, "24.00");
}
