//! Where links and images lead.

use web_sys::Url;

pub struct Links {
    /// The embedding page's origin.
    pub origin: String,
    /// The shop's address, without a final slash.
    base: String,
}

pub struct Link {
    pub href: String,
    /// The host to show beside a link that leaves the shop.
    pub other_host: Option<String>,
}

impl Links {
    /// `base_url` is the attribute as written: empty, one address, or a list whose first counts.
    pub fn new(origin: String, base_url: &str) -> Self {
        let first = base_url.split(',').next().unwrap_or_default().trim_ascii();
        let base = Url::new_with_base(first, &origin).map_or_else(|_| origin.clone(), |url| url.href());
        Self { base: base.trim_end_matches('/').into(), origin }
    }

    /// For buttons, products, images and links in text.
    pub fn in_shop(&self, address: &str) -> Option<Link> {
        let url = resolve(&self.base, address)?;
        let host = url.host();
        let is_host_of = |shop: &str| Url::new(shop).is_ok_and(|shop| shop.host() == host);
        let leaves = !host.is_empty() && !is_host_of(&self.base) && !is_host_of(&self.origin);
        Some(Link { href: url.href(), other_host: leaves.then_some(host) })
    }

    /// For a card's options, which take the host window somewhere.
    pub fn in_page(&self, address: &str) -> Option<String> {
        Some(resolve(&self.origin, address)?.href())
    }
}

/// The server has checked the scheme. Checking again keeps a fault there from running script in the shop.
fn resolve(prefix: &str, address: &str) -> Option<Url> {
    if address.is_empty() {
        return None;
    }
    let prefix = if address.starts_with('/') { prefix } else { "" };
    let url = Url::new(&format!("{prefix}{address}")).ok()?;
    matches!(url.protocol().as_str(), "http:" | "https:" | "mailto:" | "tel:").then_some(url)
}
