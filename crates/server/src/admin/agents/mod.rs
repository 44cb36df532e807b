//! The Agents pages: the site's identity and tools, and who has come through its door.

pub mod set_up;
pub mod visitors;

use maud::{Markup, html};

use super::page::SitePage;

fn tabs(page: &SitePage, current: &str) -> Markup {
    html! {
        nav.segments aria-label="Agents" {
            @for (label, path) in [("Set-up", "/agents"), ("Visitors and receipts", "/agents/visitors")] {
                a href=(page.url(path)) aria-current=[(path == current).then_some("page")] { (label) }
            }
        }
    }
}
