//! The files in `public/`, and what crawlers ask for.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use include_dir::{Dir, include_dir};
use maud::{PreEscaped, html};

use super::Visit;
use crate::{
    LOGO_PATH,
    catalogue::{PRODUCTS, Product},
    help_pages,
};

static PUBLIC: Dir = include_dir!("$CARGO_MANIFEST_DIR/public");

pub async fn public(visit: Visit) -> Response {
    let path = match visit.uri.path() {
        "/favicon.ico" => LOGO_PATH,
        path => path,
    };
    let kind = match path.rsplit('.').next() {
        Some("svg") => "image/svg+xml",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => return visit.not_found(),
    };
    match PUBLIC.get_file(path.trim_start_matches('/')) {
        Some(file) => {
            ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=600")], file.contents())
                .into_response()
        }
        None => visit.not_found(),
    }
}

pub async fn sitemap(visit: Visit) -> impl IntoResponse {
    let help = help_pages().into_iter().map(|page| page.path.to_owned());
    let paths = ["/".to_owned()].into_iter().chain(help).chain(PRODUCTS.iter().map(Product::path));
    let xml = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="UTF-8"?>"#))
        urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" {
            @for path in paths { url { loc { (visit.shop.url(&path)) } } }
        }
    };
    ([(header::CONTENT_TYPE, "application/xml")], xml.into_string())
}

pub async fn robots(visit: Visit) -> String {
    let closed = ["/login", "/session", "/orders", "/pay/", "/wallet", "/gallery"];
    let rules = closed.map(|path| format!("Disallow: {path}\n")).concat();
    format!("User-agent: *\n{rules}\nSitemap: {}\n", visit.shop.url("/sitemap.xml"))
}
