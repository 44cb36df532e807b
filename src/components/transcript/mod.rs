//! The conversation: the greeting, the entries, what is not sent yet, and what the assistant is doing.

mod prose;
mod status;

use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};
use webnav_protocol::Speaker;

use self::prose::prose;
use self::status::StatusLine;
use super::card::{CardScope, CardView};
use super::text::Phrase;
use crate::chat::{Chat, t, use_chat};
use crate::state::{Row, entry_id};
use crate::view::*;

#[component]
pub fn TranscriptView() -> impl IntoView {
    let chat = use_chat();
    let greeting = chat.runtime().site.profile.greeting.clone();
    view! {
        <div
            class="log"
            part="log"
            role="log"
            aria-label=t("transcript")
            aria-live="off"
            tabindex="0"
            use:attach_log=chat
            on:scroll=move |_| chat.runtime().log.scrolled()
            use:keep_up_on_resize=chat
        >
            <div class="flow" use:keep_up_on_resize=chat>
                {(!greeting.is_empty()).then(|| view! { <PlainMessage speaker=Speaker::Assistant text=greeting /> })}
                <div class="entries" data-streaming=move || chat.runtime().transcript.is_streaming()>
                    <Each of=move || chat.runtime().transcript.drawn_rows() let:row>
                        <EntryMessage row />
                    </Each>
                </div>
                <UnsentMessages />
                <StatusLine />
            </div>
        </div>
    }
}

fn attach_log(element: Element, chat: Chat) {
    chat.runtime().log.attach(element.unchecked_into());
}

/// An observer runs after layout, so following the end forces no layout of its own.
fn keep_up_on_resize(element: Element, chat: Chat) {
    let keep_up = Closure::<dyn Fn()>::new(move || chat.runtime().log.keep_up()).into_js_value();
    if let Ok(observer) = ResizeObserver::new(keep_up.unchecked_ref()) {
        observer.observe(&element);
        on_cleanup(move || observer.disconnect());
    }
}

#[component]
fn EntryMessage(row: Row) -> impl IntoView {
    let entry = RwSignal::from(row.entry);
    let (id, speaker) = (entry.read_untracked().id, entry.read_untracked().speaker);
    let has_card = move || entry.read().card.is_some();
    let part = format!("message {}", speaker.name());
    view! {
        <div
            class=part.clone()
            part=part
            id=entry_id(id)
            tabindex="-1"
            data-far=row.is_far
            hidden=move || entry.read().text.is_empty() && !has_card()
        >
            <SpeakerName speaker author=entry.read_untracked().author.clone() />
            <div class="bubble" part="bubble" dir="auto" use:prose=entry />
            <When is=has_card>
                <CardView card=CardScope::new(entry) />
            </When>
        </div>
    }
}

#[component]
fn UnsentMessages() -> impl IntoView {
    let chat = use_chat();
    let texts = move || chat.session().unsent_messages().map(|request| request.text.clone()).collect();
    view! {
        <div class="unsent">
            <Each of=texts let:text>
                <PlainMessage speaker=Speaker::Shopper text />
            </Each>
        </div>
    }
}

#[component]
fn PlainMessage(speaker: Speaker, text: String) -> impl IntoView {
    let part = format!("message {}", speaker.name());
    view! {
        <div class=part.clone() part=part>
            <SpeakerName speaker />
            <div class="bubble" part="bubble" dir="auto">{text}</div>
        </div>
    }
}

/// Names the speaker where otherwise only the layout would.
#[component]
fn SpeakerName(speaker: Speaker, #[prop(optional)] author: String) -> impl IntoView {
    let (class, key) = match speaker {
        Speaker::Shopper => ("unseen", "you"),
        Speaker::Person => ("who", "person"),
        Speaker::Assistant | Speaker::Notice => return None,
    };
    let text = if author.is_empty() { t(key) } else { author };
    Some(view! { <Phrase class text /> })
}
