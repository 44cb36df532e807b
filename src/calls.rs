//! The calls that the loader passes on, from the page's API and from other tabs.

use js_sys::{Error, Function, Promise};
use wasm_bindgen::JsValue;
use webnav_protocol::{ChatRequest, Lead, Preview, Refusal};
use webnav_session::{Msg, Note, Shopper};

use crate::browser::{json, storage};
use crate::chat::Chat;

pub fn answer(chat: Chat, name: &str, first: JsValue, second: JsValue) -> JsValue {
    let text = |value: &JsValue| value.as_string().unwrap_or_default();
    let shopper = || Shopper { token: text(&first), user: text(&second) };
    match name {
        "identify" => chat.dispatch(Msg::Identified { shopper: shopper(), stored: storage::records() }),
        "context" => chat.dispatch(Msg::ContextSet(text(&first))),
        "shown" => set_shown(chat, first.is_truthy()),
        "send" => send(chat, text(&first)),
        "reset" => chat.dispatch(Msg::StartOver),
        "lead" => return capture_lead(chat, &first),
        "preview" => return preview(chat, text(&first)),
        "sibling" => {
            chat.dispatch(Msg::OtherTabIdentified { shopper: shopper(), stored: storage::records() })
        }
        "advanced" => hear_other_tab(chat, Note::Advanced, first),
        "edited" => hear_other_tab(chat, Note::Edited, first),
        _ => {}
    }
    JsValue::UNDEFINED
}

fn set_shown(chat: Chat, is_shown: bool) {
    let runtime = chat.runtime();
    runtime.panel.set_shown(is_shown, runtime.shell.covers_page());
    runtime.log.keep_up();
    chat.dispatch(Msg::Shown(is_shown));
}

fn send(chat: Chat, text: String) {
    chat.say(text);
    // The loader empties the text box when that is where the message came from.
    chat.dispatch(Msg::Drafted(chat.runtime().shell.text_box().value()));
}

fn hear_other_tab(chat: Chat, note: Note, record: JsValue) {
    if let Some(record) = json::read(record) {
        chat.dispatch(Msg::OtherTab(note, record));
    }
}

fn capture_lead(chat: Chat, given: &JsValue) -> JsValue {
    let ChatRequest { site, page, .. } = chat.runtime().with_page(ChatRequest::default());
    let conversation = chat.session().conversation().to_owned();
    let member = |name| json::text_member(given, name);
    let (name, email, phone, message) = (member("name"), member("email"), member("phone"), member("message"));
    let lead = Lead { site, conversation, name, email, phone, message, page };
    promise(chat, "lead", json::stringify(&lead), |_, _| JsValue::UNDEFINED)
}

fn preview(chat: Chat, text: String) -> JsValue {
    promise(
        chat,
        "preview",
        chat.runtime().body(ChatRequest { text, ..ChatRequest::default() }),
        |chat, answer| {
            let Preview { card, notes } = json::parse(answer).unwrap_or_default();
            chat.dispatch(Msg::Previewed(card.map(Box::new)));
            json::write(&notes)
        },
    )
}

/// Posts, and resolves to what `then` makes of the answer. A refusal is reported, and rejects.
fn promise(chat: Chat, route: &str, body: String, then: fn(Chat, &str) -> JsValue) -> JsValue {
    let mut post = |resolve: Function, reject: Function| {
        let settle = move |answer: Result<String, Refusal>| {
            _ = match answer {
                Ok(answer) => resolve.call1(&JsValue::NULL, &then(chat, &answer)),
                Err(refusal) => reject.call1(&JsValue::NULL, &Error::new(&chat.runtime().report(refusal))),
            };
        };
        chat.runtime().post(route, body.clone(), Box::new(settle));
    };
    Promise::new(&mut post).into()
}
