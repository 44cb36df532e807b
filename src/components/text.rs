//! Text from the shop, which may run in either direction. Empty text draws nothing.

use crate::view::*;

#[component]
pub fn Paragraph(text: String, #[prop(optional)] class: &'static str) -> impl IntoView {
    (!text.is_empty()).then(|| view! { <p class=class><bdi>{text}</bdi></p> })
}

#[component]
pub fn Phrase(text: String, #[prop(optional)] class: &'static str) -> impl IntoView {
    (!text.is_empty()).then(|| view! { <span class=class><bdi>{text}</bdi></span> })
}
