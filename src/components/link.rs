//! Links and images, whose addresses are checked before they reach the DOM.

use leptos::ev::ErrorEvent;
use web_sys::HtmlElement;

use super::text::Phrase;
use crate::browser::links::Link;
use crate::chat::{t, use_runtime};
use crate::view::*;

/// Opens a new tab, and shows its host if it leaves the shop.
#[component]
pub fn Anchor(
    link: Link,
    label: String,
    #[prop(optional_no_strip)] name: Option<String>,
    #[prop(optional)] class: &'static str,
    #[prop(optional)] part: Option<&'static str>,
) -> impl IntoView {
    view! {
        <a class=class part=part aria-label=name href=link.href target="_blank" rel="noopener">
            <Phrase text=label />
            <Phrase class="host" text=link.other_host.unwrap_or_default() />
        </a>
    }
}

#[component]
pub fn ContactLink(#[prop(optional)] class: &'static str) -> impl IntoView {
    let site = &use_runtime().site;
    let link = site.links.in_shop(&site.profile.contact_url);
    link.map(|link| view! { <Anchor link label=t("contact") class /> })
}

#[component]
pub fn Picture(address: String) -> impl IntoView {
    view! { <div class="picture"><Image address /></div> }
}

/// Hidden if it does not load, so that its frame shows in its place.
#[component]
pub fn Image(address: String, #[prop(optional)] part: Option<&'static str>) -> impl IntoView {
    let hide = |error: ErrorEvent| event_target::<HtmlElement>(&error).set_hidden(true);
    use_runtime().site.links.in_shop(&address).map(|link| {
        view! {
            <img
                class=part.unwrap_or_default()
                part=part
                alt=""
                loading="lazy"
                src=link.href
                on:error=hide
            />
        }
    })
}
