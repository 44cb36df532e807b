//! The inbox: its list, each thread, and how shoppers and the webhook reach the shop.

pub mod list;
pub mod settings;
pub mod thread;

use maud::{Markup, html};

use super::page::{Page, SitePage};
use crate::conversation::Person;
use crate::inbox::Details;
use crate::inbox::threads::{MAX_COUNTED, ThreadState};

/// What follows "Inbox" in the navigation. It is live on the inbox's own pages.
pub fn unread_count(page: &Page, inbox_url: &str) -> Markup {
    let live = page.path.starts_with(inbox_url).then(|| format!("{inbox_url}/unread"));
    html! { span.counter data-poll=[live] { (unread_badge(page.unread)) } }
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
                a href=(page.url(path)) aria-current=[(label == current).then_some("page")] { (label) }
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

fn badges(state: Option<ThreadState>, person: Person) -> Markup {
    html! {
        @match state {
            Some(ThreadState::Unread) => span.badge.info { "Unread" },
            Some(ThreadState::Closed) => span.badge { "Closed" },
            Some(ThreadState::Read) | None => {}
        }
        @match person {
            Person::Awaited => span.badge.warning { "Waiting" },
            Person::Joined => span.badge.good { "Taken over" },
            Person::Away => {}
        }
    }
}
