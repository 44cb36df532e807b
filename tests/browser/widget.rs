//! The whole widget in a frame like the loader's. The test speaks for the server.

use js_sys::{Array, Function, Reflect};
use leptos::task::tick;
use wasm_bindgen::prelude::*;
use web_sys::{Event, HtmlElement, HtmlInputElement};
use webnav_protocol::{ChatRequest, Entry, Event as ServerEvent, Mark};
use webnav_session::{Msg, Shopper};
use webnav_widget::browser::shell::Shell;
use webnav_widget::browser::{dom, json};
use webnav_widget::{Chat, mount};

/// Makes a shell whose `posted` keeps each request's body. No request is ever answered.
const MAKE_SHELL: &str = r#"
    const shadow = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "open" });
    shadow.innerHTML = `<button class=launcher></button><div class=panel>
        <div class=header><div class=avatar></div><div class=heading></div><button class=close></button></div>
        <div class=body></div><div class=composer><textarea class=input></textarea><button class=send></button></div>
    </div>`;
    const [life, posted] = [new AbortController(), []];
    window.Request = class extends (window.RealRequest ??= Request) {
        constructor(url, init) { super(url, init); posted.push(init?.body); }
    };
    window.fetch = () => new Promise(() => {});
    return {
        shadow, posted, server: "", lang: "en", profile: {}, options: { baseUrl: "https://shop.example/en/" },
        signal: life.signal, destroy: () => life.abort(), emit() {}, tell() {}, leave() {},
        all: (selector) => [...shadow.querySelectorAll(selector)],
    };
"#;

pub struct Widget {
    pub chat: Chat,
    shell: Shell,
}

impl Widget {
    pub fn new() -> Self {
        let shell: Shell = Function::new_no_args(MAKE_SHELL).call0(&JsValue::NULL).unwrap().unchecked_into();
        let chat = mount(shell.clone());
        chat.dispatch(Msg::Identified { shopper: Shopper::default(), stored: Vec::new() });
        Self { chat, shell }
    }

    pub async fn hear(&self, event: ServerEvent) {
        self.chat.dispatch(Msg::Heard(Some(event)));
        rendered().await;
    }

    pub async fn show(&self, entry: Entry) {
        self.hear(ServerEvent::Entry(entry.into())).await;
    }

    /// Shows the card as this revision of entry 7.
    pub async fn show_card(&self, revision: u32, card: &str) {
        self.show(Entry { id: 7, revision, card: Some(json::parse(card).unwrap()), ..Entry::default() })
            .await;
    }

    pub fn all(&self, selector: &str) -> Vec<HtmlElement> {
        Array::from(&self.call("all", selector)).iter().map(JsCast::unchecked_into).collect()
    }

    pub fn one(&self, selector: &str) -> HtmlElement {
        self.all(selector).pop().unwrap_or_else(|| panic!("nothing matches {selector}"))
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.all(selector).iter().map(|element| element.text_content().unwrap()).collect()
    }

    pub fn focused(&self) -> Option<HtmlElement> {
        dom::focused(&self.one(".panel"))
    }

    pub fn type_in(&self, selector: &str, text: &str) -> HtmlInputElement {
        let input: HtmlInputElement = self.one(selector).unchecked_into();
        input.focus().unwrap();
        input.set_value(text);
        input.dispatch_event(&Event::new("input").unwrap()).unwrap();
        input
    }

    /// Clicks, and returns the request that this posts.
    pub async fn press(&self, selector: &str) -> ChatRequest {
        self.one(selector).click();
        rendered().await;
        let posted = Array::from(&Reflect::get(&self.shell, &"posted".into()).unwrap());
        json::parse(&posted.pop().as_string().expect("a request")).unwrap()
    }

    pub fn destroy(&self) {
        self.call("destroy", "");
    }

    fn call(&self, method: &str, argument: &str) -> JsValue {
        let method: Function = Reflect::get(&self.shell, &method.into()).unwrap().unchecked_into();
        method.call1(&self.shell, &argument.into()).unwrap()
    }
}

impl Drop for Widget {
    fn drop(&mut self) {
        self.destroy();
    }
}

/// Waits for effects, and then for what the widget does after them.
pub async fn rendered() {
    tick().await;
    tick().await;
}

/// An entry with revision zero is still streaming.
pub fn words(id: u32, revision: u32, text: &str) -> Entry {
    Entry { id, revision, streaming: revision == 0, text: vec![Mark::Text(text.into())], ..Entry::default() }
}
