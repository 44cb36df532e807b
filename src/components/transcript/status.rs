//! The line that says what the assistant is doing.

use crate::chat::{t, use_chat};
use crate::view::*;

/// It keeps its height while idle, so that nothing moves when a turn starts.
#[component]
pub fn StatusLine() -> impl IntoView {
    let chat = use_chat();
    let text = move || match chat.session().status() {
        None | Some("") => t("working"),
        Some(status) => status.to_owned(),
    };
    view! {
        <div class="status" part="status" data-busy=move || chat.session().is_waiting()>
            <Dots />
            <With value=text let:text>
                <span>{text}</span>
            </With>
        </div>
    }
}

#[component]
fn Dots() -> impl IntoView {
    view! { <span class="dots"><i /><i /><i /></span> }
}
