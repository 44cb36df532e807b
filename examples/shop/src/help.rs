//! The policy pages, which the storefront shows and the assistant answers from.

/// One policy page.
#[derive(Clone, Debug)]
pub struct HelpPage {
    /// Where the shop serves it, such as `/help/shipping`.
    pub path: &'static str,
    pub title: &'static str,
    /// The whole page, starting with its title as a heading.
    pub markdown: &'static str,
}

pub fn help_pages() -> Vec<HelpPage> {
    [
        ("/help/shipping", include_str!("../help/shipping.md")),
        ("/help/returns", include_str!("../help/returns.md")),
        ("/help/sizes", include_str!("../help/sizes.md")),
        ("/help/warranty", include_str!("../help/warranty.md")),
        ("/help/payment", include_str!("../help/payment.md")),
        (crate::CONTACT_PATH, include_str!("../help/contact.md")),
    ]
    .into_iter()
    .map(|(path, markdown)| {
        let title = markdown.lines().next().unwrap_or_default().trim_start_matches("# ");
        HelpPage { path, title, markdown }
    })
    .collect()
}
