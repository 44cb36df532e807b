//! What every page has: the rail with "My orders", the footer and the widget's script tag.

use maud::{DOCTYPE, Markup, html};

use super::{Visit, login_path, orders};
use crate::{CONTACT_PATH, LOGO_PATH, NAME, catalogue::CATEGORIES, help_pages};

const ORDERS_IN_THE_RAIL: usize = 3;

impl Visit {
    pub(super) fn page(&self, title: &str, main: Markup) -> Markup {
        self.page_with_widget_in(None, title, main)
    }

    /// With a selector, the widget is drawn inside that element and has no launcher.
    pub(super) fn page_with_widget_in(&self, target: Option<&str>, title: &str, main: Markup) -> Markup {
        let config = &self.shop.config;
        let lang = self.query("lang").filter(|lang| (2..=35).contains(&lang.len()));
        html! {
            (DOCTYPE)
            // `?lang=` is for the widget, which reads it here. The shop's own text stays English.
            html lang=(lang.as_deref().unwrap_or("en")) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (title) " · " (NAME) }
                    link rel="icon" type="image/svg+xml" href=(LOGO_PATH);
                    link rel="stylesheet" href="/base.css";
                    link rel="stylesheet" href="/pages.css";
                    script src={ (config.webnav_url) "/widget.js?site=" (config.public_url) } defer
                        data-mode=[target.map(|_| "inline")] data-target=[target] {}
                    script type="module" src="/shop.js" {}
                }
                body {
                    .shop lang="en" {
                        a.skip href="#main" { "Skip to content" }
                        (self.rail())
                        main #main { (main) }
                        (footer())
                    }
                }
            }
        }
    }

    fn rail(&self) -> Markup {
        html! {
            .rail {
                header {
                    a.brand href="/" { img src=(LOGO_PATH) alt="" width="36" height="36"; (NAME) }
                    a.to-orders href="/orders" { "Orders" }
                    nav aria-label="Categories" {
                        @for category in &CATEGORIES {
                            a href={ "/#" (category.anchor()) } { (category.name) }
                        }
                    }
                }
                aside #my-orders aria-label="My orders" { (self.orders_panel(self.here())) }
            }
        }
    }

    /// `page` is where signing in should come back to.
    pub(super) fn orders_panel(&self, page: &str) -> Markup {
        html! {
            h2.eyebrow { "My orders" }
            @if let Some(shopper) = &self.shopper {
                (orders::summaries(self, &shopper.customer, ORDERS_IN_THE_RAIL))
                p.links { a href="/orders" { "All orders" } a href="/wallet" { "Wallet" } }
                form.shopper method="post" action="/logout" {
                    span { "Signed in as " bdi { (shopper.name) } }
                    button.link { "Sign out" }
                }
            } @else {
                p.muted { "Orders that you place in the chat appear here at once." }
                @if !page.starts_with("/login") {
                    a.button.quiet href=(login_path(page)) { "Sign in" }
                }
            }
        }
    }
}

fn footer() -> Markup {
    html! {
        footer {
            div {
                p.motto { "Fewer things, kept longer." }
                p.muted { (NAME) " is a demo shop for Webnav. Nothing here is for sale, and no money moves." }
            }
            nav aria-label="Help" {
                @for page in help_pages().iter().filter(|page| page.path != CONTACT_PATH) {
                    a href=(page.path) { (page.title) }
                }
            }
            nav aria-label="More" {
                a href=(CONTACT_PATH) { "Contact us" }
                a href="/gallery" { "Card gallery" }
            }
        }
    }
}

pub fn alert(message: Option<&str>) -> Markup {
    html! { @if let Some(message) = message { p.notice.mistake role="alert" { (message) } } }
}
