//! Radio buttons, and the one button that submits the choice.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use webnav_protocol::{Choice, Submit};

use super::CardScope;
use crate::browser::dom;
use crate::chat::use_chat;
use crate::components::text::Phrase;
use crate::view::*;

/// The name under which the choice is kept among the card's typed values.
const CHOSEN: &str = "#option";

#[component]
pub fn Options(options: Vec<Choice>, submit: Submit, title: String) -> impl IntoView {
    let card = expect_context::<CardScope>();
    let label = if title.is_empty() { submit.label.clone() } else { title };
    (!options.is_empty()).then(|| {
        let radios = options.clone().into_iter().map(|choice| view! { <Radio card choice /> }).collect_view();
        view! {
            <div class="options">
                <div class="choices" role="radiogroup" aria-label=label>{radios}</div>
                <SubmitButton card options submit />
            </div>
        }
    })
}

#[component]
fn Radio(card: CardScope, choice: Choice) -> impl IntoView {
    let (key, group) = (key_of(&choice), format!("choice{}", card.entry_id()));
    view! {
        <label class="choice">
            <input class="radio" type="radio" name=group use:bind_to_session=(card, key) />
            <span class="titles">
                <Phrase class="name" text=choice.label />
                <Phrase class="muted" text=choice.hint />
            </span>
        </label>
    }
}

fn bind_to_session(radio: Element, (card, key): (CardScope, String)) {
    let chosen = key.clone();
    dom::listen(&radio, "input", move |_| card.set_typed(CHOSEN.into(), chosen.clone()));
    let radio: HtmlInputElement = radio.unchecked_into();
    effect(move || radio.set_checked(card.typed(CHOSEN).as_ref() == Some(&key)));
}

#[component]
fn SubmitButton(card: CardScope, options: Vec<Choice>, submit: Submit) -> impl IntoView {
    let chat = use_chat();
    let chosen = move || {
        let key = card.typed(CHOSEN)?;
        options.iter().find(|choice| key_of(choice) == key).cloned()
    };
    let is_disabled = {
        let chosen = chosen.clone();
        move || chosen().is_none()
    };
    let choose = move |_| {
        let Some(choice) = chosen() else { return };
        let runtime = chat.runtime();
        let Some(address) = runtime.site.links.in_page(&choice.url) else { return chat.say(choice.prompt) };
        runtime.shell.leave();
        let (target, features) = if submit.new_tab { ("_blank", "noopener") } else { ("_self", "") };
        _ = window().open_with_url_and_target_and_features(&address, target, features);
    };
    view! {
        <button class="button primary" part="button primary" type="button" disabled=is_disabled on:click=choose>
            <Phrase text=submit.label />
        </button>
    }
}

fn key_of(choice: &Choice) -> String {
    let Choice { label, hint, url, prompt } = choice;
    format!("{label} {hint} {url} {prompt}")
}
