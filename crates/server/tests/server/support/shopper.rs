//! A client that keeps a transcript as the widget does. A clone is a second tab.

use std::collections::BTreeMap;

use webnav_cards::{markdown, plain_text};
use webnav_protocol::{Button, Card, ChatRequest, Entry, Event, Pair, Refusal, State};

#[derive(Clone)]
pub struct Shopper {
    pub url: String,
    /// What every request starts from: site, conversation, revision, token, user and language.
    pub request: ChatRequest,
    pub entries: BTreeMap<u32, Entry>,
    pub state: State,
    http: reqwest::Client,
}

/// A reply that is still being read.
pub struct Events {
    response: reqwest::Response,
    unread: Vec<u8>,
}

impl Shopper {
    pub fn new(url: &str) -> Self {
        let request = ChatRequest { site: super::SITE.to_owned(), ..ChatRequest::default() };
        Self {
            url: url.to_owned(),
            request,
            entries: BTreeMap::new(),
            state: State::default(),
            http: super::http(),
        }
    }

    /// The same conversation, routed to another server.
    pub fn at(&self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self.clone() }
    }

    pub fn sign_in(&mut self, token: &str, user: &str) {
        (self.request.token, self.request.user) = (token.to_owned(), user.to_owned());
    }

    pub async fn post(&self, path: &str, request: &ChatRequest) -> Result<Events, Refusal> {
        let sent =
            self.http.post(format!("{}{path}", self.url)).body(serde_json::to_vec(request).unwrap()).send();
        let response = sent.await.unwrap();
        if !response.status().is_success() {
            return Err(serde_json::from_slice(&response.bytes().await.unwrap()).unwrap());
        }
        Ok(Events { response, unread: Vec::new() })
    }

    /// Applies the next event. None once the stream has ended or broken.
    pub async fn read(&mut self, events: &mut Events) -> Option<Event> {
        let event: Event = loop {
            match events.unread.iter().position(|&byte| byte == b'\n') {
                None => events.unread.extend(events.response.chunk().await.ok()??),
                Some(end) => {
                    if let Some(data) = events.unread.drain(..=end).as_slice().strip_prefix(b"data: ") {
                        break serde_json::from_slice(data).unwrap();
                    }
                }
            }
        };
        match event.clone() {
            Event::Conversation(secret) => self.request.conversation = secret,
            Event::Entry(entry) => {
                self.request.after = self.request.after.max(entry.revision);
                self.entries.insert(entry.id, *entry);
            }
            Event::Patch(patch) => {
                let entry = self.entries.get_mut(&patch.entry).unwrap();
                patch.apply(&mut entry.text);
            }
            Event::State(state) => self.state = *state,
        }
        Some(event)
    }

    /// Sends a request and reads until the conversation is idle.
    pub async fn send(&mut self, request: ChatRequest) -> Result<(), Refusal> {
        let mut events = self.post("/v1/chat", &request).await?;
        while let Some(event) = self.read(&mut events).await {
            if matches!(event, Event::State(state) if !state.busy) {
                break;
            }
        }
        Ok(())
    }

    pub fn message(&self, text: &str) -> ChatRequest {
        ChatRequest { text: text.to_owned(), ..self.request.clone() }
    }

    pub async fn say(&mut self, text: &str) {
        self.send(self.message(text)).await.unwrap();
    }

    pub async fn resume(&mut self) {
        self.send(self.request.clone()).await.unwrap();
    }

    pub fn action(&self, action: &str) -> ChatRequest {
        ChatRequest { action: action.to_owned(), ..self.request.clone() }
    }

    /// Asks for a tool as a button does.
    pub async fn call(&mut self, tool: &str, arguments: serde_json::Value) {
        let action = serde_json::json!({ "call": { "tool": tool, "arguments": arguments } });
        self.send(self.action(&action.to_string())).await.unwrap();
    }

    /// The request for the newest button whose label, or product's name, starts with `label`.
    pub fn button(&self, label: &str, typed: &[(&str, &str)]) -> ChatRequest {
        let is_it = |button: &&Button| button.label.starts_with(label);
        let on_card = self.entries.values().rev().find_map(|entry| {
            let card = entry.card.as_ref()?;
            let steppers = card.lines.iter().flat_map(|line| line.less.iter().chain(&line.more));
            let product = card.products.iter().find(|product| product.name.starts_with(label));
            let button = card
                .buttons
                .iter()
                .chain(steppers)
                .find(is_it)
                .or(product.and_then(|it| it.button.as_ref()))?;
            let values = card.inputs.iter().map(|input| {
                let value = typed
                    .iter()
                    .find(|(name, _)| *name == input.name)
                    .map_or(&*input.value, |(_, value)| value);
                Pair { name: input.name.clone(), value: value.to_owned() }
            });
            Some(ChatRequest { entry: entry.id, values: values.collect(), ..self.action(&button.action) })
        });
        let pinned = || {
            self.state
                .menu
                .iter()
                .chain(&self.state.basket)
                .find(is_it)
                .map(|button| self.action(&button.action))
        };
        on_card.or_else(pinned).unwrap_or_else(|| panic!("no button {label:?} in:\n{}", self.transcript()))
    }

    pub async fn press(&mut self, label: &str) {
        self.submit(label, &[]).await;
    }

    pub async fn submit(&mut self, label: &str, typed: &[(&str, &str)]) {
        self.send(self.button(label, typed)).await.unwrap();
    }

    pub fn cards(&self) -> Vec<&Card> {
        self.entries.values().filter_map(|entry| entry.card.as_ref()).collect()
    }

    pub fn last_card(&self) -> &Card {
        self.cards().pop().unwrap_or_else(|| panic!("no card in:\n{}", self.transcript()))
    }

    /// All that the shopper can read.
    pub fn transcript(&self) -> String {
        let read = |entry: &Entry| {
            format!(
                "{}\n{}\n",
                markdown::plain_text(&entry.text),
                entry.card.as_ref().map(plain_text).unwrap_or_default()
            )
        };
        self.entries.values().map(read).collect()
    }
}
