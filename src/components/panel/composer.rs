//! The loader's text box, adopted where it stands so that typing and composition carry on.

use webnav_session::Msg;

use super::frame_slot::FrameSlot;
use crate::browser::dom;
use crate::chat::{t, use_chat, use_runtime};
use crate::components::icon::{self, Icon};
use crate::view::*;

#[component]
pub fn Composer() -> impl IntoView {
    let (chat, panel) = (use_chat(), use_runtime().panel);
    let text_box = use_runtime().shell.text_box();
    text_box.set_placeholder(&t("placeholder"));
    dom::listen(&text_box, "input", move |event| chat.dispatch(Msg::Drafted(event_target_value(&event))));

    effect(move || {
        dom::set_length(&text_box, "height", None);
        if !chat.session().draft().is_empty() && panel.is_shown.get() {
            dom::set_length(&text_box, "height", Some(text_box.scroll_height()));
        }
    });

    view! {
        <FrameSlot inside=".composer" before=".send">
            <button
                class="stop"
                part="stop"
                aria-label=t("stop")
                hidden=move || chat.session().status().is_none()
                on:click=move |_| chat.dispatch(Msg::Stop)
            >
                <Icon outline=icon::SQUARE />
            </button>
        </FrameSlot>
    }
}
