//! What a later crawl does to the pages of an earlier one.

use super::*;

const HELP: [&str; 4] = ["/shipping", "/returns", "/sizes", "/care"];
const MIRROR: &str = "https://www.shop.example";

fn shop_on(origins: &[&str]) -> Site {
    let mut site = Site::default();
    for origin in origins {
        let links = HELP.map(|path| format!("<a href={path}>More</a>")).concat();
        site.put(&format!("{origin}/"), format!("<h1>Shop</h1><p>Welcome.<nav>{links}</nav>"));
        HELP.iter()
            .for_each(|path| _ = site.put(&format!("{origin}{path}"), format!("<h1>{path}</h1><p>Text.")));
    }
    site
}

async fn after(change: impl FnOnce(&mut Site)) -> Result<Changes, String> {
    let mut site = shop_on(&[SHOP]);
    let stored = site.crawl().await.unwrap();
    change(&mut site);
    site.crawl_after(&stored).await.changes
}

fn everywhere(site: &mut Site, change: impl Fn(&mut Site, &str)) {
    ["/"].iter().chain(&HELP).for_each(|path| change(site, path));
}

fn paths<'a>(urls: impl IntoIterator<Item = &'a String>) -> String {
    let mut paths: Vec<_> = urls.into_iter().map(|url| url.replace(SHOP, "").replace(MIRROR, "")).collect();
    paths.sort();
    paths.join(" ")
}

#[tokio::test(start_paused = true)]
async fn a_closed_site_fails_the_crawl_and_changes_nothing() {
    // No list of phrases knows this language.
    const SHUT: &str = "<h1>Suljettu</h1><p>Palaamme pian.";
    let walls: [fn(&mut Site); 9] = [
        |site| everywhere(site, |site, path| _ = site.put(path, "<h1>We’ll be back soon!</h1>")),
        |site| everywhere(site, |site, path| _ = site.put(path, SHUT)),
        |site| everywhere(site, |site, path| _ = site.put(path, format!("{SHUT}{}", " Kiitos.".repeat(300)))),
        |site| everywhere(site, |site, path| _ = site.put(path, format!("{SHUT} Viite {path}"))),
        |site| everywhere(site, |site, path| site.put(path, "").status = 403),
        |site| HELP.iter().for_each(|path| site.put(path, "").status = 403),
        |site| HELP.iter().for_each(|path| _ = site.put(path, SHUT)),
        |site| {
            everywhere(site, |site, path| site.redirect(path, "/password"));
            site.put("/password", SHUT);
        },
        |site| {
            site.answers.clear();
            site.put("/", SHUT);
        },
    ];
    for (number, wall) in walls.into_iter().enumerate() {
        let changes = after(wall).await;
        assert!(changes.is_err(), "{number}: {changes:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_stored_page_goes_only_on_evidence_that_it_has_gone() {
    type Change = fn(&mut Site);
    let cases: [(Change, &str, &str); 11] = [
        (|site| site.put("/care", "").status = 404, "/care", ""),
        (|site| site.redirect("/care", "/sizes"), "/care", ""),
        (|site| _ = site.put("/care", "<meta name=robots content=noindex><p>Text."), "/care", ""),
        (|site| _ = site.put("/robots.txt", "User-agent: *\nDisallow: /care"), "/care", ""),
        (|site| site.put("/care", "").status = 403, "", "/care"),
        (|site| site.put("/care", "").status = 500, "", "/care"),
        (|site| _ = site.put("/care", "<meta name=robots content=noindex><p>Back soon."), "", "/care"),
        (|site| _ = site.put("/care", "<div id=app></div>"), "", "/care"),
        (|site| site.redirect("/care", "/"), "", "/care"),
        (|site| _ = site.put("/", "<h1>Under maintenance</h1>"), "", "/"),
        (
            |site| HELP.iter().for_each(|path| site.put(path, "").status = 404),
            "",
            "/care /returns /shipping /sizes",
        ),
    ];
    for (change, gone, missed) in cases {
        let changes = after(change).await.unwrap();
        assert_eq!(
            (&*paths(&changes.gone), &*paths(changes.missed.iter().map(|(url, _)| url))),
            (gone, missed)
        );
    }
}

#[tokio::test]
async fn a_site_that_is_rewritten_or_rebuilt_is_followed() {
    let changes = after(|site| {
        everywhere(site, |site, path| _ = site.put(path, format!("<h1>New {path}</h1><p>New.")))
    })
    .await;
    assert_eq!(changes.map(|changes| (changes.pages.len(), changes.gone.len())), Ok((5, 0)));
    let changes = after(|site| {
        *site = Site::linking(HELP.map(|path| format!("/pages{path}")));
    });
    let changes = changes.await.unwrap();
    assert_eq!((changes.pages.len(), &*paths(&changes.gone)), (4, "/care /returns /shipping /sizes"));
}

#[tokio::test]
async fn a_page_that_the_limit_crowds_out_is_missed_and_not_gone() {
    let stored = Site::linking(["/story"]).crawl().await.unwrap();
    let site = Site::linking((0..MAX_CRAWL_PAGES).map(|n| format!("/help/{n}")).chain(["/story".into()]));
    let Changes { gone, missed, .. } = site.crawl_after(&stored).await.changes.unwrap();
    assert_eq!((&*paths(&gone), &*paths(missed.iter().map(|(url, _)| url))), ("", "/story"));
}

#[tokio::test]
async fn a_claim_holds_however_the_address_is_spelled_and_the_origins_are_ordered() {
    let mut site = shop_on(&[SHOP, MIRROR]);
    site.redirect("/refunds", "/returns");
    site.put("/sitemap.xml", "<urlset><url><loc>/refunds</loc></url></urlset>");
    for (claim, is_left_out) in [
        (Claim::Read(format!("{SHOP}/returns")), true),
        (Claim::Read("https://former.example/returns".into()), true),
        (Claim::Written("/Returns/".into()), true),
        (Claim::Written("/refunds".into()), true),
        (Claim::Written(format!("{MIRROR}/returns")), true),
        (Claim::Written("https://carrier.example/returns".into()), false),
        (Claim::Written("/returns#gifts".into()), false),
        (Claim::Written(String::new()), false),
    ] {
        for origins in [[at(SHOP), at(MIRROR)], [at(MIRROR), at(SHOP)]] {
            let pages = crawl(&site, &origins, &[], |_| {})
                .await
                .outcome(std::slice::from_ref(&claim))
                .changes
                .unwrap()
                .pages;
            let expected =
                if is_left_out { "/ /care /shipping /sizes" } else { "/ /care /returns /shipping /sizes" };
            assert_eq!(paths(pages.iter().map(|page| &page.url)), expected, "{claim:?}");
        }
    }
}

#[tokio::test]
async fn a_mirror_adds_nothing_to_the_report() {
    let mut site = shop_on(&[SHOP, MIRROR]);
    for origin in [SHOP, MIRROR] {
        site.put(&format!("{origin}/robots.txt"), "User-agent: *\nDisallow: /care");
    }
    let skipped = crawl(&site, &[at(SHOP), at(MIRROR)], &[], |_| {}).await.outcome(&[]).skipped;
    assert_eq!(
        Vec::from_iter(skipped.iter().map(|group| (group.reason, group.count))),
        [(Reason::ClosedByRobots, 1)]
    );
}

#[tokio::test]
async fn a_different_page_at_the_same_path_of_another_origin_is_not_claimed() {
    let mut site = shop_on(&[SHOP, MIRROR]);
    site.put(&format!("{MIRROR}/returns"), "<h1>Retours</h1><p>30 jours.");
    let findings = crawl(&site, &[at(SHOP), at(MIRROR)], &[], |_| {}).await;
    let pages = findings.outcome(&[Claim::Read(format!("{SHOP}/returns"))]).changes.unwrap().pages;
    let titles: Vec<_> =
        pages.iter().filter(|page| page.url.ends_with("/returns")).map(|page| &*page.title).collect();
    assert_eq!(titles, ["Retours"]);
}
