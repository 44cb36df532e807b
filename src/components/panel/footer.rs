//! What sits between the log and the text box: suggestions, the basket, and trouble with the connection.

use webnav_session::{Msg, Problem};

use super::notices::Notices;
use crate::chat::{t, use_chat, use_runtime};
use crate::components::button::ButtonView;
use crate::components::icon::{self, Icon};
use crate::components::link::ContactLink;
use crate::components::text::Paragraph;
use crate::view::*;

#[component]
pub fn Footer() -> impl IntoView {
    let toasts = use_runtime().panel.toasts;
    view! {
        <div class="footer">
            <div class="floating">
                <div class="toasts" aria-hidden="true">
                    <Notices notices=toasts />
                </div>
                <JumpToEnd />
            </div>
            <ProblemNotice />
            <Suggestions />
            <BasketButton />
        </div>
    }
}

#[component]
fn JumpToEnd() -> impl IntoView {
    let (chat, is_following) = (use_chat(), use_runtime().log.is_following);
    view! {
        <button
            class="round"
            aria-label=t("latest")
            hidden=move || is_following.get()
            on:click=move |_| chat.runtime().log.follow()
        >
            <Icon outline=icon::ARROW_DOWN />
        </button>
    }
}

#[component]
fn ProblemNotice() -> impl IntoView {
    let chat = use_chat();
    let text = move || match chat.session().problem() {
        None => String::new(),
        Some(Problem::Offline) => t("offline"),
        Some(Problem::Refused(words)) if words.is_empty() => t("unavailable"),
        Some(Problem::Refused(words)) => words.clone(),
    };
    view! {
        <div class="problem" role="alert">
            <With value=text let:text>
                <Paragraph text />
                <button class="button" on:click=move |_| chat.dispatch(Msg::Retry)>{t("retry")}</button>
                <ContactLink class="button" />
            </With>
        </div>
    }
}

/// One row that scrolls, with a button that unfolds it until something is chosen.
#[component]
fn Suggestions() -> impl IntoView {
    let chat = use_chat();
    let buttons = move || chat.session().menu().to_vec();
    let is_unfolded = RwSignal::new(false);
    view! {
        <div class="suggestions">
            <div
                class="menu"
                part="menu"
                role="group"
                aria-label=t("suggestions")
                hidden=move || chat.session().menu().is_empty()
                on:click=move |_| is_unfolded.set(false)
            >
                <Each of=buttons let:button>
                    <ButtonView button />
                </Each>
            </div>
            <button
                class="unfold"
                aria-label=t("all_suggestions")
                aria-expanded=move || is_unfolded.get().to_string()
                on:click=move |_| is_unfolded.set(!is_unfolded.get())
            >
                <Icon outline=icon::CHEVRON_UP />
            </button>
        </div>
    }
}

#[component]
fn BasketButton() -> impl IntoView {
    let chat = use_chat();
    view! {
        <With value=move || chat.session().basket().cloned().unwrap_or_default() let:button>
            <div class="basket" part="basket">
                <ButtonView button icon=icon::BAG />
            </div>
        </With>
    }
}
