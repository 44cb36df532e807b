use fastrand::Rng;
use url::Url;
use webnav_cards::link::{checked, filled, image};

use crate::jumble;

#[test]
fn paths_and_four_schemes_pass() {
    for address in ["/", "/a/b?c=d\\e#f", "https://shop.example/a?b=c", "mailto:a@b.example", "tel:+15550100"]
    {
        assert_eq!(checked(address).as_deref(), Some(address));
    }
    assert_eq!(checked(" HTTPS://Shop.Example ").as_deref(), Some("https://shop.example/"));
    assert_eq!(image("mailto:a@b.example"), None);
}

#[test]
fn everything_else_is_refused() {
    let long = format!("/{}", "a".repeat(9000));
    for address in [
        "",
        "orders",
        "#top",
        "//b.example",
        "/\\b.example",
        "/\t/b.example",
        "\\\\b.example",
        "https://",
        "tel:",
        " JavaScript:go()",
        "java\nscript:go()",
        "data:text/html,x",
        "https://a.example@b.example",
        &long,
    ] {
        assert_eq!(checked(address), None, "{address}");
    }
}

#[test]
fn replacements_are_encoded_once_and_checked_afterwards() {
    assert_eq!(
        filled("/p?v={value}&l={label}", "a&{label}", "茶 1").unwrap(),
        "/p?v=a%26%7Blabel%7D&l=%E8%8C%B6%201"
    );
    assert_eq!(filled("{value}", "https://a.example/?b=c", "").unwrap(), "https://a.example/?b=c");
    assert_eq!(filled("{value}", "javascript:go()", ""), None);
    assert_eq!(filled("{value}:go()", "javascript", ""), None);
    assert_eq!(filled("/{value}/b.example", "", ""), None);
}

const PIECES: &[&str] = &[
    "/",
    "/",
    "\\",
    "\t",
    "\n",
    " ",
    ".",
    "..",
    ":",
    "@",
    "?",
    "#",
    "&",
    "%2f",
    "http:",
    "https://",
    "javascript:",
    "tel:",
    "b.example",
    "茶",
    "\u{3000}",
    "{value}",
    "{label}",
];

#[test]
fn a_browser_reads_a_passed_address_as_it_was_checked() {
    let (page, mut rng, mut passed) = (Url::parse("https://shop.example/a/").unwrap(), Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let Some(address) = checked(&jumble(&mut rng, PIECES, 6)) else { continue };
        let read = page.join(&address).unwrap();
        if address.starts_with('/') {
            assert_eq!(read.origin(), page.origin(), "{address}");
        } else {
            assert!(
                ["http", "https", "tel"].contains(&read.scheme()) && read.as_str() == address,
                "{address}"
            );
        }
        passed += 1;
    }
    assert!(passed > 1000);
}

#[test]
fn any_value_arrives_as_one_query_parameter() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let (value, label) = (jumble(&mut rng, PIECES, 6), jumble(&mut rng, PIECES, 6));
        let url =
            Url::parse(&filled("https://a.example/?v={value}&l={label}", &value, &label).unwrap()).unwrap();
        assert_eq!(url.query_pairs().map(|(_, value)| value).collect::<Vec<_>>(), [value, label]);
    }
}
