//! The server's buttons. Each is a link, an action or a ready-made message.

use leptos::ev::MouseEvent;
use webnav_protocol::{Button, ChatRequest};
use webnav_session::Press;

use super::card::CardScope;
use super::icon::Icon;
use super::link::Anchor;
use super::text::Phrase;
use crate::chat::{use_chat, use_runtime};
use crate::view::*;

#[component]
pub fn ButtonView(
    button: Button,
    #[prop(default = Press::Once)] press: Press,
    /// What screen readers say, where the label alone is not enough.
    #[prop(optional)]
    name: Option<String>,
    #[prop(optional)] icon: Option<&'static str>,
) -> impl IntoView {
    let class = if button.primary { "button primary" } else { "button" };
    let label = button.label.clone();
    if let Some(link) = use_runtime().site.links.in_shop(&button.url) {
        return Either::Left(view! { <Anchor link label name class part=class /> });
    }
    // Enter in a card's input presses the primary button, as the submit button of the card's form.
    let form = use_context::<CardScope>().map(|card| card.form_element_id());
    let kind = if button.primary { "submit" } else { "button" };
    let does_nothing = button.action.is_empty() && button.prompt.is_empty();
    Either::Right(view! {
        <button
            class=class
            part=class
            type=kind
            form=form
            aria-label=name
            disabled=does_nothing
            on:click=on_press(button, press)
        >
            <Phrase text=label />
            {icon.map(|outline| view! { <Icon outline /> })}
        </button>
    })
}

/// The click handler that does what `button` says.
pub fn on_press(button: Button, press: Press) -> impl Fn(MouseEvent) + 'static {
    let (chat, card) = (use_chat(), use_context::<CardScope>());
    move |click| {
        // The second half of a double click could land on whatever has replaced the button.
        if press == Press::Once && click.detail() > 1 {
            return;
        }
        if button.action.is_empty() {
            return chat.say(button.prompt.clone());
        }
        let (entry, values) = card.map(|card| (card.entry_id(), card.values())).unwrap_or_default();
        let request = ChatRequest { action: button.action.clone(), entry, values, ..ChatRequest::default() };
        chat.ask(request, press.clone());
    }
}
