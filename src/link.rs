//! Where links and images lead.

use web_sys::Url;

use crate::dom::{El, el};

pub struct Links {
    /// The embedding page's origin.
    pub origin: String,
    /// The shop's address, without a final slash.
    base: String,
}

impl Links {
    /// `base_url` is the attribute as written: empty, one address, or a list whose first counts.
    pub fn new(origin: String, base_url: &str) -> Self {
        let first = base_url.split(',').next().unwrap_or_default().trim_ascii();
        let base =
            Url::new_with_base(first, &origin).map(|url| url.href()).unwrap_or_else(|_| origin.clone());
        Self { base: base.trim_end_matches('/').into(), origin }
    }

    /// For buttons, products, images and links in text.
    pub fn in_shop(&self, address: &str) -> Option<Url> {
        resolve(&self.base, address)
    }

    /// For a card's options, which take the host window somewhere.
    pub fn in_page(&self, address: &str) -> Option<Url> {
        resolve(&self.origin, address)
    }

    /// A link that opens a new tab, and the note to show with it if it leaves the shop.
    pub fn anchor(&self, class: &str, address: &str) -> Option<(El, Option<El>)> {
        let url = self.in_shop(address)?;
        let host = url.host();
        let is_host_of = |shop: &str| Url::new(shop).is_ok_and(|shop| shop.host() == host);
        let leaves = !host.is_empty() && !is_host_of(&self.base) && !is_host_of(&self.origin);
        let anchor =
            el("a", class).attr("href", &url.href()).attr("target", "_blank").attr("rel", "noopener");
        Some((anchor, leaves.then(|| el("bdi", "host").text(&host))))
    }

    /// Hidden if it does not load, so that its frame shows in its place.
    pub fn image(&self, address: &str) -> Option<El> {
        let url = self.in_shop(address)?;
        let image = el("img", "").attr("loading", "lazy").attr("src", &url.href());
        image.flag("alt", true);
        Some(image.clone().on("error", move |_| image.flag("hidden", true)))
    }
}

/// The server has checked the scheme. Checking again keeps a fault there from running script in the shop.
fn resolve(prefix: &str, address: &str) -> Option<Url> {
    let prefix = if address.starts_with('/') { prefix } else { "" };
    let url = Url::new(&[prefix, address].concat()).ok()?;
    matches!(url.protocol().as_str(), "http:" | "https:" | "mailto:" | "tel:").then_some(url)
}
