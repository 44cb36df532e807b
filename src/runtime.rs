//! Carries out the session's commands.

use std::rc::Rc;

use leptos::prelude::{document, location_pathname};
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::console;
use webnav_protocol::{ChatRequest, Refusal};
use webnav_session::{Command, Msg, PageEvent, Press, Toast};

use crate::browser::clock::Timer;
use crate::browser::json;
use crate::browser::shell::Shell;
use crate::browser::storage::Storage;
use crate::browser::transport::{self, EventStream};
use crate::chat::Chat;
use crate::site::Site;
use crate::state::{Log, Panel, Transcript};

const NO_USER_ID: &str = "Webnav: a different token without a userId starts a new conversation. \
    To keep it, call setUserToken(token, { userId }).";

pub struct Runtime {
    pub shell: Shell,
    pub site: Site,
    pub storage: Storage,
    pub panel: Panel,
    pub log: Rc<Log>,
    pub transcript: Rc<Transcript>,
    stream: EventStream,
    timer: Timer,
}

impl Runtime {
    pub fn new(shell: Shell) -> Self {
        Self {
            site: Site::new(&shell),
            storage: Storage::default(),
            panel: Panel::default(),
            log: Rc::default(),
            transcript: Rc::default(),
            stream: EventStream::default(),
            timer: Timer::default(),
            shell,
        }
    }

    pub fn perform(&self, command: Command, chat: Chat) {
        match command {
            Command::Connect(request) => self.connect(*request, chat),
            Command::HangUp => {
                self.stream.close();
                self.timer.cancel();
            }
            Command::SetTimer(milliseconds) => {
                self.timer.start(milliseconds, move || chat.dispatch(Msg::TimerFired));
            }
            Command::Resume(action) => chat.ask(ChatRequest { action, ..Default::default() }, Press::Step),
            Command::Stop(request) => self.post("stop", self.body(*request), Box::new(drop)),
            Command::Seen(_) if document().hidden() => {}
            Command::Seen(request) => self.post("thread", self.body(*request), Box::new(drop)),
            Command::Leave(request) => self.post("leave", self.body(*request), Box::new(drop)),
            Command::Forget(request) => {
                let conversation = request.conversation.clone();
                let then = move |answer| chat.dispatch(Msg::Forgotten { conversation, answer });
                self.post("forget", self.body(*request), Box::new(then));
            }

            Command::Store(record) => self.storage.store(record),
            Command::TellOtherTabs(note, record) => self.shell.tell_other_tabs(note, &record),
            Command::Adopt(shopper) => self.shell.adopt(&shopper.token, &shopper.user),

            Command::Show(entry, arrival) => {
                let id = entry.id;
                self.transcript.show(*entry, arrival);
                self.log.reveal(id, arrival);
            }
            Command::Patch(patch) => self.transcript.patch(patch),
            Command::Remove(id) => self.transcript.remove(id),
            Command::DrawHistory => self.transcript.draw_history(),
            Command::Clear => {
                self.transcript.clear();
                self.panel.clear();
                self.log.follow();
            }
            Command::ScrollToEnd => self.log.follow(),
            Command::SetDraft(draft) => self.shell.text_box().set_value(&draft),
            Command::Announce(text) => self.panel.announce(text),
            Command::Toast(toast) => self.panel.toast(match toast {
                Toast::Added(name) => self.site.string("added").replace("{name}", &name),
                Toast::Deleted => self.site.string("deleted"),
                Toast::NotDeleted => self.site.string("not_deleted"),
            }),

            Command::Emit(event) => self.emit(event),
            Command::Report(refusal) => _ = self.report(refusal),
            Command::WarnOfNoUserId => console::warn_1(&NO_USER_ID.into()),
        }
    }

    /// Adds what every request says about the page.
    pub fn with_page(&self, request: ChatRequest) -> ChatRequest {
        let site = self.site.links.origin.clone();
        let page = site.clone() + &location_pathname().unwrap_or_default();
        ChatRequest { site, page, lang: self.site.lang.clone(), ..request }
    }

    /// Posts, and passes on the answer unless the widget has been destroyed by then.
    pub fn post(&self, route: &str, body: String, then: Box<dyn FnOnce(Result<String, Refusal>)>) {
        let (url, signal) = (self.url(route), self.shell.signal());
        spawn_local(async move {
            let answer = transport::post(&url, &body, &signal).await;
            if !signal.aborted() {
                then(answer);
            }
        });
    }

    /// Tells the developer and the page of a failure, and returns what they were told.
    pub fn report(&self, refusal: Refusal) -> String {
        let Refusal { mut code, mut detail, .. } = refusal;
        if code.is_empty() {
            code = "UNREACHABLE".into();
            detail = self.shell.server() + " did not answer. Check that it runs and can be reached.";
        }
        console::error_1(&format!("Webnav: {detail}").into());
        self.shell.emit("error", &json::object(&[("code", &code), ("message", &detail)]));
        detail
    }

    fn url(&self, route: &str) -> String {
        format!("{}/v1/{route}", self.shell.server())
    }

    fn connect(&self, mut request: ChatRequest, chat: Chat) {
        // A request without an id only resumes, and can lead to no write.
        if !request.id.is_empty() {
            request.browser = self.storage.browser_id();
        }
        self.stream.open(self.url("chat"), self.body(request), move |msg| chat.dispatch(msg));
    }

    pub fn body(&self, request: ChatRequest) -> String {
        json::stringify(&self.with_page(request))
    }

    fn emit(&self, event: PageEvent) {
        let (name, detail) = match event {
            PageEvent::Message { speaker, text } => {
                ("message", json::object(&[("speaker", speaker), ("text", &text)]))
            }
            PageEvent::Action(done) => {
                ("action", json::object(&[("tool", &done.tool), ("orderId", &done.order_id)]))
            }
            PageEvent::AuthRequired => ("auth-required", JsValue::UNDEFINED),
        };
        self.shell.emit(name, &detail);
    }
}
