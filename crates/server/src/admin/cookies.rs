//! The dashboard's cookies. Scripts can read none of them, and none goes outside `/admin`.

use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use http::{HeaderMap, HeaderName, header};

use crate::base::Config;
use crate::base::clock::{DAY, MINUTE, Millis};

pub struct Kind {
    name: &'static str,
    pub lifetime: Millis,
}

pub const SESSION: Kind = Kind { name: "webnav_session", lifetime: 14 * DAY };
/// Marks a browser that has signed in before. It grants only a count of attempts of its own.
pub const BROWSER: Kind = Kind { name: "webnav_browser", lifetime: 365 * DAY };
/// A message for the page that a form leads to.
pub const FLASH: Kind = Kind { name: "webnav_flash", lifetime: MINUTE };

impl Kind {
    pub fn read(&self, headers: &HeaderMap) -> Option<String> {
        let lines =
            headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == self.name).map(|cookie| cookie.value().to_owned())
    }

    /// An empty value removes the cookie.
    pub fn set(&self, value: &str, secure: bool) -> (HeaderName, String) {
        let cookie = Cookie::build((self.name, value))
            .path("/admin")
            .http_only(true)
            .secure(secure)
            .same_site(SameSite::Lax)
            .max_age(Duration::milliseconds(if value.is_empty() { 0 } else { self.lifetime }));
        (header::SET_COOKIE, cookie.to_string())
    }
}

/// Whether the browser is on HTTPS. Behind a proxy, only the `Origin` of its form says so for certain.
pub fn is_secure(request: &HeaderMap, config: &Config) -> bool {
    match request.get(header::ORIGIN) {
        Some(origin) => !origin.as_bytes().starts_with(b"http://"),
        None => config.public_url().starts_with("https://"),
    }
}
