//! Finds a page's own content, and removes what merely shares the page with it.

use dom_query::{Document, NodeRef, Selection};

use super::element::{is_named, names, short_text};
use super::style;

const NEVER_CONTENT: &str = "script, style, noscript, template, svg, canvas, iframe, object, img, picture, video, \
    audio, input, select, textarea, nav, footer, dialog, [role=navigation], [role=banner], [role=contentinfo], \
    [role=search], [role=dialog], [role=alertdialog], [role=complementary]";
/// What surrounds the content of a page that does not mark its content.
const SURROUNDINGS: &str = "header:not(article *, section *), aside, #header, #footer, #sidebar, #nav, #menu, \
    div.header, div.footer, div.sidebar, .site-header, .site-footer, .navbar, .breadcrumb, .breadcrumbs, \
    .announcement-bar, .skip-link, .skip-to-content-link";
/// What shoppers wrote is not the shop's policy.
pub(super) const REVIEWS: &str = "[itemprop=review], [itemtype$='/Review'], .review, .reviews, #reviews, .comments, \
    #comments, .testimonial, .testimonials, .jdgm-widget, .yotpo, .trustpilot-widget";
const PRODUCT_CARDS: &str = ".product-card, .product-item, .product-grid, ul.products";

const CONSENT_TOOLS: &str = "onetrust cookiebot cybotcookiebotdialog cmplz usercentrics cky iubenda didomi";
const OVERLAY_WORDS: [&str; 7] = ["bar", "banner", "notice", "popup", "modal", "consent", "overlay"];
const MAX_NOTICE_CHARS: usize = 700;

pub(super) fn main_content(document: &Document) -> Selection<'_> {
    document.select(NEVER_CONTENT).remove();
    let mut marked = document.select("main, [role=main]").iter();
    let content = marked.find(|main| !main.text().trim().is_empty()).unwrap_or_else(|| {
        document.select(SURROUNDINGS).filter(":not(html, body)").remove();
        document.select_single("body")
    });
    let title = content.select_single("h1");
    let around_title: Vec<_> = title.nodes().iter().flat_map(|title| title.ancestors(None)).collect();
    let (others, blocks) = (
        content.select(&format!("{REVIEWS}, {PRODUCT_CARDS}")),
        content.select("div, section, aside, form, p"),
    );
    for node in others.nodes().iter().chain(blocks.nodes().iter().filter(|node| is_overlay(node))) {
        if !around_title.iter().any(|wrapper| wrapper.id == node.id) {
            node.remove_from_parent();
        }
    }
    content
}

/// A cookie bar or a newsletter pop-up, but not the section of a policy that is about cookies.
fn is_overlay(node: &NodeRef) -> bool {
    let names = names(node);
    let is_about = |words: &[&str]| words.iter().any(|word| names.contains(word));
    let asks_for_consent = || {
        let is_button = |part: NodeRef| {
            (part.has_name("button") || &*part.attr_or("role", "") == "button")
                && !part.has_attr("aria-expanded")
        };
        let is_outermost = node.parent().is_some_and(|parent| parent.has_name("body"));
        let floats = style::declares(&node.attr_or("style", ""), "position", "fixed");
        (is_outermost || floats)
            && short_text(node, MAX_NOTICE_CHARS).is_some_and(|text| text.to_lowercase().contains("cookie"))
            && (floats || node.descendants_it().any(is_button))
    };
    is_named(node, CONSENT_TOOLS)
        || (is_about(&["cookie", "gdpr", "newsletter"]) && is_about(&OVERLAY_WORDS))
        || (is_about(&["consent"]) && is_about(&["bar", "banner", "popup"]))
        || asks_for_consent()
}
