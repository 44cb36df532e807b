use wasm_bindgen_test::wasm_bindgen_test;
use webnav_widget::browser::links::Links;

fn links() -> Links {
    Links::new("https://page.example".into(), "https://shop.example/en/")
}

#[wasm_bindgen_test]
fn a_path_follows_the_base_url_however_that_is_written() {
    for (base, expected) in [
        ("", "https://page.example/cart"),
        ("https://shop.example", "https://shop.example/cart"),
        (" https://shop.example/en/ , https://second.example", "https://shop.example/en/cart"),
        ("/store", "https://page.example/store/cart"),
    ] {
        let links = Links::new("https://page.example".into(), base);
        assert_eq!(links.in_shop("/cart").unwrap().href, expected);
        assert_eq!(links.in_page("/cart").unwrap(), "https://page.example/cart");
    }
}

#[wasm_bindgen_test]
fn a_path_never_leaves_the_page() {
    for path in ["//other.example", "/\\other.example", "/@other.example", "/../../x"] {
        assert!(links().in_page(path).unwrap().starts_with("https://page.example/"), "{path}");
    }
}

#[wasm_bindgen_test]
fn only_a_link_that_leaves_the_shop_shows_its_host() {
    for (address, host) in [
        ("/help", None),
        ("https://page.example/a", None),
        ("mailto:help@shop.example", None),
        ("https://shop.example.other.example", Some("shop.example.other.example")),
        ("https://shop.example@other.example", Some("other.example")),
    ] {
        assert_eq!(links().in_shop(address).unwrap().other_host.as_deref(), host, "{address}");
    }
}
