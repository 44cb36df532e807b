//! A client that uses the dashboard as a browser does: it keeps cookies and follows redirects.

use std::collections::BTreeMap;

use cookie::Cookie;
use http::{HeaderMap, Method, header};
use url::form_urlencoded;

use super::TestApp;

pub const PASSWORD: &str = "a password for tests";

#[derive(Clone)]
pub struct Merchant {
    pub url: String,
    pub cookies: BTreeMap<String, String>,
    /// Sent with every request.
    pub headers: HeaderMap,
    pub csrf: String,
    /// The first site's path, which any path that does not start with `/admin` is relative to.
    pub site: String,
    http: reqwest::Client,
}

/// Where a request ended, after redirects.
#[derive(Debug)]
pub struct Shown {
    pub status: u16,
    pub path: String,
    pub headers: HeaderMap,
    pub html: String,
}

impl Shown {
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.html.contains(text), "no {text:?} at {} ({}):\n{}", self.path, self.status, self.html);
        self
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.html.contains(text), "{text:?} at {}:\n{}", self.path, self.html);
        self
    }

    /// The text between the first `start` and the next `end`.
    #[track_caller]
    pub fn between(&self, start: &str, end: &str) -> &str {
        self.says(start).html.split_once(start).unwrap().1.split_once(end).unwrap().0
    }

    /// The path of the one-time link on this page.
    pub fn set_up_link(&self) -> String {
        format!("/admin/set-up/{}", self.between("/admin/set-up/", "<"))
    }
}

impl TestApp {
    /// The path of a new link that sets the password.
    pub async fn password_link(&self) -> String {
        let printed = self.run(&["admin", "reset-password"]).await;
        printed[printed.find("/admin/set-up/").unwrap()..].trim().to_owned()
    }

    /// Sets the password, which signs any earlier merchant out, and signs in.
    pub async fn merchant(&self) -> Merchant {
        let mut merchant = Merchant::stranger(&self.url);
        merchant.post(&self.password_link().await, &[("password", PASSWORD)]).await;
        let sites = merchant.get("/admin/sites").await;
        merchant.csrf = sites.between(r#"name="csrf" value=""#, "\"").to_owned();
        merchant.site = format!("/admin/sites/{}", sites.between(r#"href="/admin/sites/"#, "/"));
        merchant
    }
}

impl Merchant {
    pub fn stranger(url: &str) -> Self {
        let (cookies, headers, csrf, site) = Default::default();
        Self { url: url.to_owned(), cookies, headers, csrf, site, http: super::http() }
    }

    /// Invites NAME@shop.example to the site with this path, and returns their browser, signed in.
    pub async fn invite(&mut self, name: &str, role: &str, site: &str) -> Self {
        let (email, site_id) = (format!("{name}@shop.example"), site.rsplit('/').next().unwrap());
        let form = [("name", name), ("email", &email), ("role", role), ("site", site_id)];
        let link = self.post("/admin/staff", &form).await.set_up_link();
        let mut invited = Self { site: self.site.clone(), ..Self::stranger(&self.url) };
        invited.post(&link, &[("password", &format!("{name}'s password"))]).await;
        invited.csrf = invited.get("/admin/token").await.html;
        invited
    }

    pub async fn get(&mut self, path: &str) -> Shown {
        self.send(Method::GET, path, "text/plain", Vec::new()).await
    }

    /// Posts a form, with the CSRF token.
    pub async fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Shown {
        let body = form_urlencoded::Serializer::new(String::new())
            .append_pair("csrf", &self.csrf)
            .extend_pairs(fields)
            .finish();
        self.send(Method::POST, path, "application/x-www-form-urlencoded", body.into()).await
    }

    pub async fn send(&mut self, method: Method, path: &str, content_type: &str, body: Vec<u8>) -> Shown {
        let mut shown = self.send_once(method, path, content_type, body).await;
        while let Some(next) = shown.headers.get(header::LOCATION) {
            shown = self.send_once(Method::GET, next.to_str().unwrap(), content_type, Vec::new()).await;
        }
        shown
    }

    /// Follows no redirect.
    pub async fn send_once(
        &mut self,
        method: Method,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> Shown {
        let path = if path.starts_with("/admin") { path.to_owned() } else { format!("{}{path}", self.site) };
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = self.http.request(method, format!("{}{path}", self.url)).headers(self.headers.clone());
        let request =
            request.header(header::COOKIE, cookies.join("; ")).header(header::CONTENT_TYPE, content_type);
        let response = request.body(body).send().await.unwrap();
        for line in response.headers().get_all(header::SET_COOKIE) {
            match Cookie::parse(line.to_str().unwrap()).unwrap().name_value() {
                (name, "") => self.cookies.remove(name),
                (name, value) => self.cookies.insert(name.to_owned(), value.to_owned()),
            };
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Shown { status, path, headers, html: response.text().await.unwrap() }
    }
}
