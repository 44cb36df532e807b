//! What surrounds every page.

use maud::{DOCTYPE, Markup, html};

use super::files;
use super::page::{Page, site_url};
use crate::site::Site;

/// A site's pages: label, path under the site, and an outline on a grid of 24.
#[rustfmt::skip]
const NAVIGATION: &[(&str, &str, &str)] = &[
    ("Overview", "/overview", "M4 20V11M10 20V4M16 20v-6M21 20H3"),
    ("Inbox", "/inbox", "M3 13h5l1.5 3h5l1.5-3h5M3 13l3-8h12l3 8v6H3z"),
    ("Conversations", "/conversations", "M4 5h16v11H10l-4 4v-4H4z"),
    ("Call log", "/calls", "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1"),
    ("AI Actions", "/actions", "M13 3 5 14h6l-1 7 8-11h-6z"),

    ("Help pages", "/help", "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6"),
    ("Assistant", "/assistant", "M4 7h9M17 7h3M15 4v6M4 17h3M11 17h9M9 14v6"),
    ("Appearance", "/appearance", "M12 3c4 4.5 6.5 8 6.5 11.5a6.5 6.5 0 0 1-13 0C5.5 11 8 7.5 12 3z"),
    ("Agents", "/agents", "M5 9h14v10H5zM12 9V5M9 13v2M15 13v2M2 13v2M22 13v2"),

    ("Privacy", "/privacy", "M12 3 5 6v6c0 4.5 3 7.5 7 9 4-1.5 7-4.5 7-9V6z"),
    ("Install", "/install", "m8 7-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14"),
];

/// Those of the pages above that staff may open.
const FOR_STAFF: [&str; 2] = ["/inbox", "/conversations"];
const SITES_ICON: &str = "M4 10v10h16V10M3 10l2-6h14l2 6zM10 20v-5h4v5";
const STAFF_ICON: &str = "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7zM3 20c0-3.5 2.5-6 6-6s6 2.5 6 6M16 4.5a3.5 3.5 0 0 1 0 6M18 14.5c2 1 3 3 3 5.5";

pub fn icon(outline: &str) -> Markup {
    html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(outline) {} } }
}

fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · Webnav" }
                link rel="icon" href=(files::url("icon.svg"));
                link rel="stylesheet" href=(files::url("dashboard.css"));
                script type="module" src=(files::url("dashboard.js")) {}
            }
            body { (body) }
        }
    }
}

fn brand() -> Markup {
    html! { a.brand href="/admin" { img src=(files::url("icon.svg")) alt="" width="26" height="26"; "Webnav" } }
}

/// A page without navigation, for someone who may not be signed in.
pub fn alone(title: &str, body: Markup) -> Markup {
    document(title, html! { main.alone { (brand()) section.panel { h1 { (title) } (body) } } })
}

pub fn framed(page: &Page, site: Option<&Site>, title: &str, main: Markup) -> Markup {
    let is_owner = page.account().is_owner();
    let link = |url: &str, outline, label: Markup| {
        html! { a href=(url) aria-current=[page.path.starts_with(url).then_some("page")] { (icon(outline)) (label) } }
    };
    let staff_link = html! { @if is_owner { (link("/admin/staff", STAFF_ICON, html! { "Staff" })) } };
    let body = html! {
        div.frame {
            header.side {
                a.skip href="#main" { "Skip to the page" }
                (brand())
                @if let Some(site) = site {
                    a.switcher href="/admin/sites" title="All sites" {
                        span { (site.name()) } (icon("m8 9 4-4 4 4M8 15l4 4 4-4"))
                    }
                    nav aria-label="Site" {
                        @for (label, path, outline) in NAVIGATION {
                            @let url = site_url(site, path);
                            @if is_owner || FOR_STAFF.contains(path) {
                                (link(&url, outline, html! {
                                    (label) @if *path == "/inbox" { (super::inbox::unread_count(page, &url)) }
                                }))
                            }
                        }
                        (staff_link)
                    }
                } @else {
                    nav aria-label="Server" { (link("/admin/sites", SITES_ICON, html! { "Sites" })) (staff_link) }
                }
                form.sign-out method="post" action="/admin/sign-out" {
                    (page.csrf())
                    @if !page.account().name.is_empty() { span.hint { "Signed in as " bdi { (page.account().name) } } }
                    button.quiet { (icon("M10 4H5v16h5M15 8l4 4-4 4M19 12H9")) span { "Sign out" } }
                }
            }
            main #main { (main) }
            div #status.status aria-live="polite" {}
            p #announcement.unseen aria-live="polite" {}
        }
    };
    document(&site.map_or(title.to_owned(), |site| format!("{title} · {}", site.name())), body)
}
