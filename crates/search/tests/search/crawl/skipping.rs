//! What a crawl leaves out, how it says so, and how the owner gets such a page anyway.

use super::*;

fn reasons(outcome: &Outcome) -> Vec<(Reason, String)> {
    let examples = |group: &Skipped| {
        group.examples.iter().map(|example| example.url.replace(SHOP, "")).collect::<Vec<_>>()
    };
    outcome.skipped.iter().map(|group| (group.reason, examples(group).join(" "))).collect()
}

#[tokio::test(start_paused = true)]
async fn the_report_names_each_skipped_address_with_its_reason() {
    let paths = [
        "/faq",
        "/copy",
        "/policies/refunds",
        "/quiet",
        "/app",
        "/dead",
        "/trade",
        "/terms.pdf",
        "/cart",
        "/slow",
    ];
    let mut site = Site::linking(paths);
    site.put("/robots.txt", "User-agent: *\nDisallow: /policies/\nDisallow: /cart");
    let faq =
        "<nav><a href=//desk.example>Help centre</a><a href=//social.example>Follow us</a></nav><p>Ask.";
    site.put("/faq", faq);
    site.put("/copy", faq);
    site.put("/quiet", "<meta name=robots content=noindex><p>Quiet");
    site.put("/app", "<div id=app></div>");
    for (path, status) in [("/dead", 404), ("/trade", 403), ("/slow", 503)] {
        site.put(path, "").status = status;
    }
    let expected = [
        (Reason::NoAnswer, "/slow"),
        (Reason::Refused, "/trade"),
        (Reason::ClosedByRobots, "/policies/refunds"),
        (Reason::NoIndex, "/quiet"),
        (Reason::NoText, "/ /app"),
        (Reason::Document, "/terms.pdf"),
        (Reason::Elsewhere, "https://desk.example/"),
        (Reason::NotFound, "/dead"),
        (Reason::Repeat, "/copy"),
    ];
    assert_eq!(
        reasons(&site.crawl_after(&[]).await),
        expected.map(|(reason, paths)| (reason, paths.to_owned()))
    );
}

#[tokio::test]
async fn a_help_page_is_named_however_many_others_were_skipped() {
    let closed = (0..500).map(|n| format!("/closed/{n}")).chain(["/closed/returns".into(), "/faq".into()]);
    let mut site = Site::linking(closed);
    site.put("/robots.txt", "User-agent: *\nDisallow: /closed");
    let Skipped { count, examples, .. } = &site.crawl_after(&[]).await.skipped[0];
    assert_eq!((*count, examples.len(), &*examples[0].url), (501, 20, at("/closed/returns").as_str()));
}

#[tokio::test]
async fn a_long_page_is_read_whole_or_else_reported() {
    let mut site = Site::linking(["/long", "/longer"]);
    site.put("/long", format!("<p>{}<p>The end.", "word ".repeat(40_000)));
    site.put("/longer", format!("<p>The start.<!--{}", " ".repeat(MAX_RESPONSE_BYTES)));
    let outcome = site.crawl_after(&[]).await;
    assert!(reasons(&outcome).contains(&(Reason::TooLong, "/longer".into())));
    let pages = outcome.changes.unwrap().pages;
    assert!(pages[0].markdown.ends_with("The end.") && pages[1].markdown == "The start.");
}

#[tokio::test]
async fn product_category_and_review_pages_are_not_help() {
    let json = |data: &str| format!("<script type=application/ld+json>{data}</script>");
    let tiles: String = (1..4).map(|n| format!("<li><a href=/#{n}>Mug {n}</a> <span>${n}</span>")).collect();
    let shop_as_product = json(r#"{"@type":"Product","name":"The Shop","aggregateRating":{}}"#);
    let pages = [
        ("/products/travel-size", "<h1>Soap</h1><p>Mild.".to_owned(), Some(Reason::Product)),
        (
            "/a",
            "<meta property=og:type content=product><h1>Gift size tin</h1><p>Tea.".into(),
            Some(Reason::Product),
        ),
        (
            "/b",
            json(r#"[{"@type":"Product","name":"Shipping box"}]"#) + "<h1>Shipping Box</h1><p>Strong.",
            Some(Reason::Product),
        ),
        (
            "/c",
            "<h1>Plus size friendship ring</h1><p>Gold.<button>Add to basket</button>".into(),
            Some(Reason::Product),
        ),
        ("/collections/mugs", "<h1>Mugs</h1><p>All.".into(), Some(Reason::Category)),
        ("/d", format!("<h1>Mugs</h1><ul>{tiles}</ul>"), Some(Reason::Category)),
        ("/pages/reviews", "<h1>Reviews</h1><p>Good.".into(), Some(Reason::Reviews)),
        (
            "/e",
            format!("<h1>Kind words</h1>{}", "<p class=review>Free returns!".repeat(3)),
            Some(Reason::Reviews),
        ),
        ("/f", format!("{shop_as_product}<h1>Caring for wool</h1><p>Wash cold."), None),
        ("/g", format!("<h1>Returns</h1><p>30 days.<ul class=products>{tiles}</ul>"), None),
        ("/help/category/orders", "<h1>Orders</h1><p>Ask us.".into(), None),
    ];
    let mut site = Site::linking(pages.iter().map(|(path, ..)| path));
    pages.iter().for_each(|(path, html, _)| _ = site.put(path, html.as_str()));
    let outcome = site.crawl_after(&[]).await;
    for (path, _, expected) in pages {
        let found = reasons(&outcome).into_iter().find(|(_, paths)| paths.split(' ').any(|own| own == path));
        assert_eq!(found.map(|(reason, _)| reason), expected, "{path}");
    }
    let kept = outcome.changes.unwrap().pages;
    assert_eq!(kept.len(), 3);
    assert!(kept.iter().all(|page| !page.markdown.contains("Mug")));
    assert!(!site.was_asked("/products/") && !site.was_asked("/collections/"));
}

#[tokio::test]
async fn a_front_page_keeps_its_help_and_loses_its_products() {
    let tile =
        |n| format!("<div><a href=/mug-{n}><img src=a.png></a><h3>Mug {n}</h3><span>${n}</span></div>");
    let mut site = Site::default();
    site.put(
        "/",
        format!("<h1>Shop</h1>{}<ul><li><a href=/products/tin>Tin $9</a></ul><p>Postage is <a href=/rates>$4</a>.", [1, 2, 3].map(tile).concat()),
    );
    assert_eq!(site.crawl().await.unwrap()[0].markdown, format!("# Shop\n\nPostage is [$4]({SHOP}/rates)."));
}

#[tokio::test]
async fn the_owner_can_have_a_page_that_crawlers_may_not() {
    let mut site = Site::default();
    site.put("/robots.txt", "User-agent: *\nDisallow: /");
    site.put("/policies/refunds", "<meta name=robots content=noindex><h1>Refunds</h1><p>30 days.");
    site.put("/", "<h1>Shop</h1>");
    site.put("/shut", "<h1>Back soon</h1>");
    site.redirect("/out", "https://other.example/x");
    site.redirect("/old", "/");
    let read = async |path, earlier| read_address(&site, &[at("/")], &at(path), earlier).await;
    let page = read("/policies/refunds", None).await.unwrap();
    assert_eq!(page.markdown, "# Refunds\n\n30 days.");
    for (path, earlier, cause) in [
        ("https://other.example/x", None, "not one of the site's origins"),
        ("/out", None, "not one of the site's origins"),
        ("/old", None, "front page"),
        ("/none", None, "status 404"),
        ("/shut", None, "placeholder"),
        ("/", Some(&page), "placeholder"),
    ] {
        let error = read(path, earlier).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(!site.was_asked("other.example"));
}
