//! The storefront: its routes, its headers and who is visiting.

mod files;
mod gallery;
mod layout;
mod orders;
mod payment;
mod products;
mod sign_in;

use std::{convert::Infallible, sync::Arc};

use axum::{
    Router,
    extract::FromRequestParts,
    http::{HeaderValue, StatusCode, header, request::Parts},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use jiff::Timestamp;
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Options, Parser};
use url::{Url, form_urlencoded};

use crate::{
    Config, Shop, help_pages,
    identity::{Claims, Purpose},
};

const COOKIE: &str = "fellwick_session";
/// Tells an agent that reads only headers where the card is.
const AGENT_SIGNPOST: &str = r#"</.well-known/agent-card.json>; rel="service-desc", </.well-known/agent-card.json>; rel="https://muretai.net/rel/agent-entry""#;

pub fn router(config: &Config) -> Router<Arc<Shop>> {
    let policy = content_security_policy(config);
    let signpost = config.agent_upstream.as_ref().map(|_| [(header::LINK, AGENT_SIGNPOST)]);
    Router::new()
        .route(
            "/",
            get(products::home)
                .layer(map_response(move |page: Response| std::future::ready((signpost.clone(), page)))),
        )
        .route("/products/{slug}", get(products::product))
        .route("/help/{topic}", get(help))
        .route("/login", get(sign_in::form).post(sign_in::submit))
        .route("/logout", post(sign_in::sign_out))
        .route("/session", get(sign_in::session))
        .route("/orders", get(orders::list).post(orders::place))
        .route("/orders/{id}", get(orders::detail))
        .route("/pay/{id}", get(payment::bill).post(payment::pay))
        .route("/wallet", get(payment::wallet).post(payment::top_up))
        .route("/gallery", get(gallery::page))
        .route("/sitemap.xml", get(files::sitemap))
        .route("/robots.txt", get(files::robots))
        .fallback(get(files::public))
        .layer(map_response(move |mut response: Response| {
            let headers = response.headers_mut();
            headers.insert(header::CONTENT_SECURITY_POLICY, policy.clone());
            headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
            headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
            async { response }
        }))
}

/// All that the widget needs is its server in `script-src` and `connect-src`, and `'wasm-unsafe-eval'`.
fn content_security_policy(config: &Config) -> HeaderValue {
    let origin = |url: &str| Url::parse(url).expect("the address is a URL").origin().ascii_serialization();
    let (shop, webnav) = (origin(&config.public_url), origin(&config.webnav_url));
    let policy = format!(
        "default-src 'none'; script-src 'self' {webnav} 'wasm-unsafe-eval'; connect-src 'self' {webnav}; \
         style-src 'self'; img-src 'self' {shop}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    policy.try_into().expect("an origin is ASCII")
}

/// One request for a page.
struct Visit {
    shop: Arc<Shop>,
    shopper: Option<Claims>,
    now: Timestamp,
    uri: axum::http::Uri,
}

impl FromRequestParts<Arc<Shop>> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, shop: &Arc<Shop>) -> Result<Self, Infallible> {
        let now = Timestamp::now();
        let shopper = parts.headers.get_all(header::COOKIE).iter().find_map(|cookies| {
            // Every program on localhost shares these cookies, and theirs need not be ASCII.
            String::from_utf8_lossy(cookies.as_bytes())
                .split(';')
                .filter_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='))
                .find_map(|sealed| shop.signer.open(Purpose::Session, sealed, now))
        });
        Ok(Self { shop: shop.clone(), shopper, now, uri: parts.uri.clone() })
    }
}

impl Visit {
    fn query(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.uri.query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    fn here(&self) -> &str {
        self.uri.path_and_query().map_or("/", |here| here.as_str())
    }

    /// Returns the signed-in customer, or a redirect to the sign-in page, which then leads back here.
    fn customer(&self) -> Result<&str, Redirect> {
        let customer = self.shopper.as_ref().map(|shopper| shopper.customer.as_str());
        customer.ok_or_else(|| Redirect::to(&login_path(self.here())))
    }

    fn problem(&self, status: StatusCode, title: &str, message: &str) -> Response {
        let main = html! {
            .narrow {
                h1 { (title) }
                p.lede { (message) }
                a.button href="/" { "Back to the shop" }
            }
        };
        (status, self.page(title, main)).into_response()
    }

    fn not_found(&self) -> Response {
        self.problem(StatusCode::NOT_FOUND, "Off the map", "There is no page at this address.")
    }
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn login_path(next: &str) -> String {
    format!("/login?next={}", encoded(next))
}

/// Answers with a form's page. The status is an error if the form is shown again because of a mistake.
fn form_page(page: Markup, mistake: Option<&str>) -> Response {
    (mistake.map_or(StatusCode::OK, |_| StatusCode::UNPROCESSABLE_ENTITY), page).into_response()
}

async fn help(visit: Visit) -> Response {
    let Some(page) = help_pages().into_iter().find(|page| page.path == visit.uri.path()) else {
        return visit.not_found();
    };
    let mut body = String::new();
    pulldown_cmark::html::push_html(&mut body, Parser::new_ext(page.markdown, Options::ENABLE_TABLES));
    visit.page(page.title, html! { article.prose { (PreEscaped(body)) } }).into_response()
}
