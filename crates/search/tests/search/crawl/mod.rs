mod again;
mod skipping;

use std::collections::HashMap;
use std::io::Read;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use url::Url;
use webnav_search::*;

const SHOP: &str = "https://shop.example";

fn at(path: &str) -> Url {
    Url::parse(SHOP).unwrap().join(path).unwrap()
}

#[derive(Default)]
struct Site {
    answers: HashMap<Url, Fetched>,
    delay: Duration,
    asked: Mutex<Vec<Url>>,
}

impl Fetch for Site {
    async fn get(&self, url: &Url, max_bytes: usize) -> Result<Fetched, String> {
        self.asked.lock().unwrap().push(url.clone());
        sleep(self.delay).await;
        let mut answer =
            self.answers.get(url).cloned().unwrap_or(Fetched { status: 404, ..Fetched::default() });
        answer.body.truncate(max_bytes);
        Ok(answer)
    }
}

impl Site {
    fn put(&mut self, path: &str, body: impl Into<Vec<u8>>) -> &mut Fetched {
        let answer = Fetched { status: 200, body: body.into(), ..Fetched::default() };
        self.answers.entry(at(path)).insert_entry(answer).into_mut()
    }

    /// A front page that links to `paths`, each of them a page.
    fn linking<S: AsRef<str>>(paths: impl IntoIterator<Item = S>) -> Self {
        let (mut site, mut links) = (Self::default(), String::new());
        for path in paths {
            let path = path.as_ref();
            site.put(path, format!("<p>Text of {path}"));
            links += &format!("<a href='{path}'>More</a>");
        }
        site.put("/", format!("<nav>{links}</nav>"));
        site
    }

    fn redirect(&mut self, path: &str, to: &str) {
        *self.put(path, "") = Fetched { status: 301, location: Some(to.into()), ..Fetched::default() };
    }

    async fn crawl(&self) -> Result<Vec<Page>, String> {
        self.crawl_after(&[]).await.changes.map(|changes| changes.pages)
    }

    async fn crawl_after(&self, stored: &[Page]) -> Outcome {
        crawl(self, &[at("/")], stored, |_| {}).await.outcome(&[])
    }

    async fn paths(&self) -> Vec<String> {
        self.crawl().await.unwrap().iter().map(|page| page.url.replace(SHOP, "")).collect()
    }

    fn was_asked(&self, part: &str) -> bool {
        self.asked.lock().unwrap().iter().any(|url| url.as_str().contains(part))
    }
}

#[tokio::test]
async fn a_page_is_its_main_content_as_markdown() {
    let mut site = Site::default();
    site.put("/", "<title>Shop</title><header>Logo</header><main><nav>Crumbs</nav><h1>Shipping</h1><script>x()</script>\
        <p>See <a href=/sizes>sizes</a> <a href='javascript:x()'>here</a><img src=a.png alt=van><button>Buy</button>\
        <table><tr><th>To<th>Days<tr><td>EU<td>3</table>\
        <details><summary>Is it tracked</summary>Yes</details>\
        <h2><button aria-expanded=false>Abroad</button></h2><div hidden>Also</div></main><footer>Legal</footer>");
    site.put("/sizes", "<title>Sizes</title><header>Logo</header><div id=sidebar>Ad</div><p>True to size");
    let pages = tokio::spawn(async move { site.crawl().await }).await.unwrap().unwrap();
    assert_eq!(
        (&*pages[0].title, &*pages[1].title, &*pages[1].markdown),
        ("Shipping", "Sizes", "True to size")
    );
    assert_eq!(
        pages[0].markdown,
        "# Shipping\n\nSee [sizes](https://shop.example/sizes) here\n\n| To | Days |\n| -- | ---- |\n| EU | 3 |\n\n\
         ###### Is it tracked\n\nYes\n\n## Abroad\n\nAlso"
    );
}

#[tokio::test]
async fn a_declared_encoding_is_honoured() {
    let mut site = Site::linking(["/a", "/b", "/c", "/d"]);
    site.put("/a", b"<p>caf\xe9").content_type = Some("text/html; Charset=ISO-8859-1".into());
    site.put("/b", b"<meta charset=\"Shift_JIS\"><p>\x91\x97\x97\xbf");
    site.put("/c", [b"<!--", &[b'x'; 9_000][..], b"--><meta charset=sjis><p>\x95\xd4\x95\x69"].concat());
    site.put("/d", b"<p>Pay\xe9 \xe0 la r\xe9ception");
    let texts: Vec<_> = site.crawl().await.unwrap().into_iter().map(|page| page.markdown).collect();
    assert_eq!(texts, ["café", "送料", "返品", "Payé à la réception"]);
}

#[tokio::test]
async fn a_zipped_sitemap_is_read_up_to_the_size_of_a_response() {
    let xml = format!(
        "<urlset><url><loc>/near</loc></url>{}<url><loc>/far</loc></url>",
        " ".repeat(MAX_RESPONSE_BYTES)
    );
    let mut zipped = Vec::new();
    flate2::read::GzEncoder::new(xml.as_bytes(), flate2::Compression::fast())
        .read_to_end(&mut zipped)
        .unwrap();
    let mut site = Site::default();
    site.put("/robots.txt", "Sitemap: https://shop.example/pages.xml.gz");
    site.put("/pages.xml.gz", zipped);
    site.put("/near", "<p>Near");
    site.put("/far", "<p>Far");
    assert_eq!(site.paths().await, ["/near"]);
}

#[tokio::test]
async fn sitemaps_are_found_through_robots_and_indexes_even_when_cut_short() {
    let mut site = Site::default();
    site.put("/robots.txt", "\u{feff}Sitemap: https://shop.example/index.xml\r\n");
    let entry = |path: &str| format!("<sitemap><loc>{SHOP}{path}</loc></sitemap>");
    let products: String = (0..30).map(|n| entry(&format!("/products-{n}.xml"))).collect();
    site.put(
        "/index.xml",
        format!("<sitemapindex>{products}{}{}</sitemapindex>", entry("/index.xml"), entry("/s?a=1&amp;b=2")),
    );
    site.put(
        "/s?a=1&b=2",
        format!(
            "<urlset><url><loc> <![CDATA[{SHOP}/a]]> </loc><image:loc>{SHOP}/photo</image:loc></url><url><lo"
        ),
    );
    site.put("/a", "<p>A");
    assert_eq!(site.paths().await, ["/a"]);
    assert!(!site.was_asked("photo") && !site.was_asked("products-9"));
}

#[tokio::test]
async fn no_request_leaves_the_origins_or_robots_rules() {
    let elsewhere = [
        "https://other.example/x",
        "http://shop.example/x",
        "https://shop.example:8443/x",
        "https://u@shop.example/x",
    ];
    let own = ["/out", "/in", "/sneak", "/loop", "/secret/x", "/cart/add", "/?add-to-cart=1", "/terms.pdf"];
    let mut site = Site::linking(elsewhere.into_iter().chain(own));
    site.put("/robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: webnav\nDisallow: /secret\nSitemap: https://other.example/x");
    site.put("/sitemap.xml", "<urlset><url><loc>https://other.example/x</loc></url></urlset>");
    site.redirect("/out", "//other.example/x");
    site.redirect("/sneak", "/secret/x");
    site.redirect("/loop", "/loop");
    site.redirect("/in", "final#top");
    site.put("/final", "<p>Here");
    assert_eq!(site.paths().await, ["/final"]);
    assert!(site.was_asked("sitemap.xml"));
    assert!(!site.was_asked("/x") && !site.was_asked("cart") && !site.was_asked("pdf"));
}

#[tokio::test]
async fn redirects_between_given_origins_are_followed() {
    let mut site = Site::default();
    site.redirect("/robots.txt", "https://www.shop.example/robots.txt");
    site.redirect("/", "https://www.shop.example/");
    site.put("https://www.shop.example/", "<p>Home");
    let pages = crawl(&site, &[at("/"), at("https://www.shop.example")], &[], |_| {})
        .await
        .outcome(&[])
        .changes
        .unwrap()
        .pages;
    assert_eq!(pages.iter().map(|page| &*page.url).collect::<Vec<_>>(), ["https://www.shop.example/"]);
    let error = site.crawl().await.unwrap_err();
    assert!(error.contains("www.shop.example/robots.txt, which is not one of the site's origins"), "{error}");
}

#[tokio::test]
async fn pages_that_opt_out_repeat_or_are_not_pages_are_left() {
    let mut site = Site::linking(["/meta", "/none", "/header", "/other-bot", "/copy", "/data", "/deep"]);
    site.put("/meta", "<meta name=ROBOTS content='NoIndex, follow'><a href=/followed>On</a>");
    site.put("/none", "<meta name=webnav content=none><a href=/unfollowed>On</a>");
    site.put("/header", "<p>Header").robots_tag = Some("noarchive, noindex".into());
    site.put("/other-bot", "<p>Same").robots_tag = Some("otherbot: noindex".into());
    site.put("/copy", "<p>Same");
    site.put("/data", "{}").content_type = Some("application/json".into());
    site.put("/deep", "<div>x".repeat(300_000));
    site.put("/followed", "<meta name=robots content='max-image-preview: none'><p>Followed");
    assert_eq!(site.paths().await, ["/other-bot", "/followed"]);
    assert!(!site.was_asked("unfollowed"));
}

#[tokio::test]
async fn help_pages_come_first_when_the_page_bound_bites() {
    let crowd = (0..400).flat_map(|n| [format!("/products/plus-size-{n}"), format!("/story-{n}")]);
    let site = Site::linking(crowd.chain(["/pages/returns".into(), "/退貨說明".into()]));
    let mut last = Progress::default();
    let pages =
        crawl(&site, &[at("/")], &[], |progress| last = progress).await.outcome(&[]).changes.unwrap().pages;
    assert_eq!([&*pages[0].url, &*pages[1].url], [at("/pages/returns").as_str(), at("/退貨說明").as_str()]);
    assert_eq!((pages.len(), last.pages, last.failed), (MAX_CRAWL_PAGES, MAX_CRAWL_PAGES, 0));
    assert!(last.waiting > 0 && !site.was_asked("products"));
}

#[tokio::test]
async fn requests_and_bytes_are_bounded() {
    for (size, most) in
        [(0, MAX_CRAWL_REQUESTS), (MAX_RESPONSE_BYTES, MAX_CRAWL_BYTES / MAX_RESPONSE_BYTES + 4)]
    {
        let mut site = Site::linking((0..most + 9).map(|n| format!("/{n}")).chain(["/faq".into()]));
        for n in 0..most + 9 {
            site.put(&format!("/{n}"), vec![0; size]).content_type = Some("image/png".into());
        }
        assert_eq!(site.paths().await, ["/faq"]);
        assert_eq!(site.asked.lock().unwrap().len(), most);
    }
}

#[tokio::test(start_paused = true)]
async fn a_crawl_delay_is_obeyed_until_time_runs_out() {
    let mut site = Site::linking((0..90).map(|n| format!("/{n}")));
    site.put("/robots.txt", "User-agent: *\nCrawl-delay: 10");
    let start = Instant::now();
    assert_eq!(site.paths().await.len(), 15);
    assert_eq!(start.elapsed(), MAX_CRAWL_TIME);
}

#[tokio::test(start_paused = true)]
async fn a_site_that_cannot_be_read_is_an_error_with_the_cause() {
    let broken = |change: fn(&mut Site)| {
        let mut site = Site::linking(["/a", "/b", "/c"]);
        change(&mut site);
        site
    };
    for (site, cause) in [
        (broken(|site| site.put("/robots.txt", "").status = 503), "robots.txt answered with status 503"),
        (broken(|site| _ = site.put("/robots.txt", "User-agent: *\nDisallow: /")), "closed to crawlers"),
        (broken(|site| site.delay = Duration::from_secs(3600)), "did not answer in time"),
        (broken(|site| _ = site.put("/", "<div id=app></div>")), "no text without JavaScript"),
        (
            broken(|site| ["/a", "/b"].into_iter().for_each(|path| site.put(path, "").status = 429)),
            "status 429",
        ),
    ] {
        let error = site.crawl().await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn any_web_of_links_and_redirects_is_crawled_within_the_rules() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut pages = 0;
    for _ in 0..60 {
        let address = |rng: &mut fastrand::Rng| {
            format!("{}/{}", ["", "", "", "/closed", "//other.example"][rng.usize(..5)], rng.u8(..8))
        };
        let mut site = Site::linking((0..6).map(|_| address(&mut rng)));
        site.put("/robots.txt", "User-agent: *\nDisallow: /closed");
        for _ in 0..20 {
            let (from, to) = (address(&mut rng), address(&mut rng));
            if rng.bool() {
                site.redirect(&from, &to);
            } else {
                site.put(&from, format!("<a href={to}#part>{from}</a>"));
            }
        }
        pages += site.crawl().await.map_or(0, |pages| pages.len());
        assert!(!site.was_asked("other.example") && !site.was_asked("closed"));
        let asked = site.asked.lock().unwrap();
        assert_eq!(asked.iter().collect::<std::collections::HashSet<_>>().len(), asked.len());
    }
    assert!(pages > 60);
}
