//! Who is answering, and the menu of what can be done with the conversation.

use leptos::ev::{FocusEvent, MouseEvent};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event};
use webnav_session::Msg;

use super::frame_slot::FrameSlot;
use crate::browser::dom;
use crate::chat::{t, use_chat, use_runtime};
use crate::components::icon::{self, Icon};
use crate::components::link::{ContactLink, Image};
use crate::view::*;

#[component]
pub fn Header() -> impl IntoView {
    let role = if use_runtime().site.profile.ai { "ai" } else { "guided" };
    view! {
        <FrameSlot inside=".avatar">
            <Image address=use_runtime().site.profile.logo.clone() part="logo" />
        </FrameSlot>
        <FrameSlot inside=".heading">
            <div class="subtitle" part="subtitle">{t(role)}</div>
        </FrameSlot>
        <FrameSlot inside=".header" before=".close">
            <MoreMenu />
        </FrameSlot>
    }
}

/// The browser opens the menu. Choosing an item or leaving closes it.
#[component]
fn MoreMenu() -> impl IntoView {
    let chat = use_chat();
    let chosen = |click: MouseEvent| {
        let Some(menu) = menu_around(&click) else { return };
        _ = menu.remove_attribute("open");
        if let Some(opener) = dom::find(&menu, "summary") {
            dom::focus_without_scrolling(&opener);
        }
    };
    let left = |event: FocusEvent| {
        let Some(menu) = menu_around(&event) else { return };
        if !menu.contains(event.related_target().as_ref().map(JsCast::unchecked_ref)) {
            _ = menu.remove_attribute("open");
        }
    };
    // Safari gives a clicked button no focus, so the list takes it and the menu stays open for the click.
    view! {
        <details class="more" on:focusout=left>
            <summary aria-label=t("more")>
                <Icon outline=icon::ELLIPSIS />
            </summary>
            <div class="items" tabindex="-1" on:click=chosen>
                <button on:click=move |_| chat.dispatch(Msg::StartOver)>{t("start_over")}</button>
                <ContactLink />
                <button class="refused" on:click=move |_| chat.dispatch(Msg::Delete)>{t("delete")}</button>
            </div>
        </details>
    }
}

fn menu_around(event: &Event) -> Option<Element> {
    event_target::<Element>(event).closest("details").ok()?
}
