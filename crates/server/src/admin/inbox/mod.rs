//! The inbox: its list, each thread, and how shoppers and the webhook reach the shop.

pub mod list;
pub mod settings;
pub mod thread;
mod thread_view;

use maud::{Markup, html};

pub use self::thread_view::take_over_panel;
use super::page::{Page, SitePage};
use crate::conversation::Person;
use crate::inbox::Details;
use crate::inbox::threads::{MAX_COUNTED, Thread, ThreadState};

/// What follows "Inbox" in the navigation. The script copies it into the tab's title.
pub fn unread_count(page: &Page, inbox_url: &str) -> Markup {
    html! { span #unread.counter data-poll={ (inbox_url) "/unread" } data-even-hidden { (unread_badge(page.unread)) } }
}

pub async fn live_unread(page: SitePage) -> Markup {
    unread_badge(page.unread)
}

fn unread_badge(unread: i64) -> Markup {
    let count = if unread < MAX_COUNTED { unread.to_string() } else { format!("{}+", MAX_COUNTED - 1) };
    html! { @if unread > 0 { span.count { (count) span.unseen { " unread" } } } }
}

fn tabs(page: &SitePage, current: &str) -> Markup {
    html! {
        nav.segments aria-label="Inbox" {
            @for (label, path) in [("Open", "/inbox"), ("Closed", "/inbox?closed=1"), ("Settings", "/inbox/settings")] {
                @if label != "Settings" || page.account().is_owner() {
                    a href=(page.url(path)) aria-current=[(label == current).then_some("page")] { (label) }
                }
            }
        }
    }
}

fn sender(details: &Details) -> &str {
    [&details.name, &details.email, &details.phone]
        .into_iter()
        .find(|it| !it.is_empty())
        .map_or("A shopper", |it| it)
}

fn badges(thread: &Thread) -> Markup {
    html! {
        @match thread.state {
            ThreadState::Unread => span.badge.info { "Unread" },
            ThreadState::Closed => span.badge { "Closed" },
            ThreadState::Read => {}
        }
        @match thread.person {
            Person::Awaited => span.badge.warning { "Waiting" },
            Person::Joined => span.badge.good { "Taken over" },
            Person::Left => span.badge { "Left the chat" },
            Person::Away | Person::Reading => {}
        }
        @if thread.has_unseen_reply() { span.badge { "Reply not seen" } }
    }
}
