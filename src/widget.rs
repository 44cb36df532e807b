//! The widget as a whole: what its parts share, and the calls that it takes.

use std::cell::RefCell;

use js_sys::futures::future_to_promise;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use webnav_protocol::{Button, ChatRequest, Entry, Json, Lead, Preview, Refusal, SiteProfile};

use crate::card::{Press, Stage};
use crate::conversation::Session;
use crate::dom::callback;
use crate::json::{self, Parsed};
use crate::link::Links;
use crate::panel::Panel;
use crate::shell::Shell;
use crate::transcript::Transcript;
use crate::transport;

/// The id of a previewed card, which follows the conversation until that goes on.
const PREVIEW: u32 = u32::MAX;

type Then = Box<dyn FnOnce(Result<String, Refusal>) -> Result<JsValue, Refusal>>;

pub struct Widget {
    pub shell: Shell,
    pub profile: SiteProfile,
    pub links: Links,
    server: String,
    /// Language tags by preference.
    pub lang: String,
    pub panel: Panel,
    pub transcript: Transcript,
    pub session: RefCell<Session>,
    /// While a turn runs: what it is doing, or nothing in particular.
    pub status: ArcRwSignal<Option<String>>,
    /// Why the last request got no answer. Nothing more is sent until the shopper tries again.
    pub problem: ArcRwSignal<Option<String>>,
    pub menu: ArcRwSignal<Vec<Button>>,
    /// At most one.
    pub basket: ArcRwSignal<Vec<Button>>,
    /// Requests that the server has not acknowledged, in order.
    pub outbox: ArcRwSignal<Vec<(ChatRequest, Press)>>,
}

impl Stage for Widget {
    fn string(&self, key: &str) -> &str {
        self.profile.strings.iter().find(|pair| pair.name == key).map_or("", |pair| &pair.value)
    }

    fn links(&self) -> &Links {
        &self.links
    }

    fn ask(&'static self, request: ChatRequest, press: Press) {
        self.transcript.remove(&|entry| entry.id == PREVIEW);
        if press == Press::Once {
            self.panel.follow();
        }
        self.enqueue(request, press);
    }

    fn leave(&self) {
        self.shell.leave();
    }
}

impl Widget {
    pub fn mount(shell: Shell) -> &'static Self {
        let given = Parsed(JsValue::clone(&shell));
        let options = given.member("options").unwrap_or(Parsed(JsValue::UNDEFINED));
        let mut profile: SiteProfile = given.get("profile");
        for (option, setting) in [("logo", &mut profile.logo), ("contactUrl", &mut profile.contact_url)] {
            if let Some(value) = options.get::<Option<String>>(option).filter(|value| !value.is_empty()) {
                *setting = value;
            }
        }
        let origin = window().location().origin().unwrap_or_default();
        let widget: &'static Self = Box::leak(Box::new(Self {
            links: Links::new(origin, &options.get::<String>("baseUrl")),
            server: given.get("server"),
            lang: given.get("lang"),
            panel: Panel::new(&shell),
            transcript: Transcript::default(),
            session: RefCell::default(),
            status: ArcRwSignal::new(None),
            problem: ArcRwSignal::new(None),
            menu: ArcRwSignal::new(profile.menu.clone()),
            basket: ArcRwSignal::new(Vec::new()),
            outbox: ArcRwSignal::new(Vec::new()),
            profile,
            shell,
        }));
        leptos::mount::mount_to_renderer(&widget.shell.part(".body"), || widget.fill_panel()).forget();
        widget.shell.listen(&document(), "visibilitychange", |_| widget.wake());
        widget.shell.listen(&window(), "online", |_| widget.wake());
        let end = callback(Box::new(|_| {
            widget.hang_up();
            widget.panel.lock_page(false);
        }));
        _ = widget.shell.signal().add_event_listener_with_callback("abort", &end);
        widget
    }

    pub fn call(&'static self, name: &str, value: JsValue, second: JsValue) -> JsValue {
        let [first, second] = [&value, &second].map(|value| value.as_string().unwrap_or_default());
        match name {
            "identify" => self.identify(first, &second),
            "context" => self.session.borrow_mut().context = first,
            "shown" => self.shown(value.as_bool() == Some(true)),
            "send" => self.say(first),
            "reset" => self.start_over(),
            "lead" => return self.capture_lead(Parsed(value)),
            "preview" => return self.preview(first),
            // From other tabs.
            "sibling" => self.sibling_identified(first, &second),
            "changed" => self.sibling_changed(&first, second),
            "draft" => self.sibling_typed(&first, &second),
            _ => {}
        }
        JsValue::UNDEFINED
    }

    fn say(&'static self, text: String) {
        self.ask(ChatRequest { text, ..ChatRequest::default() }, Press::Once);
        self.typed();
    }

    pub fn url(&self, route: &str) -> String {
        [&self.server, "/v1/", route].concat()
    }

    /// Posts, and settles the promise with what `then` makes of the answer. A refusal rejects it.
    pub fn post(&'static self, route: &str, body: String, then: Then) -> JsValue {
        let url = self.url(route);
        let settle = async move {
            let answer = match transport::post(&url, &body, &self.shell.signal()).await {
                Ok(response) => Ok(transport::text(response).await),
                Err(refusal) => Err(refusal),
            };
            then(answer).map_err(|refusal| js_sys::Error::new(&self.report(&refusal)).into())
        };
        future_to_promise(settle).into()
    }

    /// Tells the developer and the page, and returns what they were told.
    pub fn report(&self, refusal: &Refusal) -> String {
        let (code, detail) = match refusal.code.as_str() {
            "" => (
                "UNREACHABLE",
                self.server.clone() + " did not answer. Check that it runs and can be reached.",
            ),
            code => (code, refusal.detail.clone()),
        };
        web_sys::console::error_1(&["Webnav: ", &detail].concat().into());
        self.shell.emit("error", &json::object(&[("code", code), ("message", &detail)]));
        detail
    }

    fn capture_lead(&'static self, given: Parsed) -> JsValue {
        let ChatRequest { site, conversation, page, .. } = self.complete(ChatRequest::default());
        let [name, email, phone, message] = ["name", "email", "phone", "message"].map(|name| given.get(name));
        let lead = Lead { site, conversation, name, email, phone, message, page };
        self.post("lead", json::stringify(&lead), Box::new(|answer| answer.map(|_| JsValue::UNDEFINED)))
    }

    fn preview(&'static self, text: String) -> JsValue {
        let request = ChatRequest {
            site: self.links.origin.clone(),
            lang: self.lang.clone(),
            text,
            ..Default::default()
        };
        let show = move |answer: Result<String, Refusal>| {
            let answer = Parsed(js_sys::JSON::parse(&answer?).unwrap_or_default());
            let Preview { card, .. } = webnav_protocol::FromJson::from_json(&answer).unwrap_or_default();
            self.transcript.remove(&|entry| entry.id == PREVIEW);
            self.transcript.put(Entry { id: PREVIEW, card, ..Entry::default() }, Some(self));
            self.panel.follow();
            Ok(answer.member("notes").map_or_else(|| js_sys::Array::new().into(), |notes| notes.0))
        };
        self.post("preview", json::stringify(&request), Box::new(show))
    }
}
