//! The context that a card gives its controls.

use crate::chat::{Chat, use_chat};
use crate::view::*;
use webnav_protocol::{Card, Entry, Input, Pair};
use webnav_session::{Msg, TypedValue, form_of};

/// What the shopper types lives in the session and not in the DOM, so it outlasts the card and the page.
#[derive(Clone, Copy)]
pub struct CardScope {
    entry: RwSignal<Entry>,
    chat: Chat,
}

impl CardScope {
    pub fn new(entry: RwSignal<Entry>) -> Self {
        Self { entry, chat: use_chat() }
    }

    pub fn entry_id(self) -> u32 {
        self.entry.read_untracked().id
    }

    pub fn form_element_id(self) -> String {
        format!("form{}", self.entry_id())
    }

    /// What a press on this card sends.
    pub fn values(self) -> Vec<Pair> {
        self.chat.session().values(&self.form(), &self.part(|card| &card.inputs))
    }

    /// Reads a part of the card, and subscribes to the card's changes.
    pub(super) fn part<T: Clone + Default>(self, select: fn(&Card) -> &T) -> T {
        self.entry.read().card.as_ref().map(select).cloned().unwrap_or_default()
    }

    /// The input of this name, as the server last sent it.
    pub(super) fn input(self, name: &str) -> Input {
        let entry = self.entry.read();
        let inputs = entry.card.as_ref().map_or(&[][..], |card| &card.inputs);
        inputs.iter().find(|input| input.name == name).cloned().unwrap_or_default()
    }

    pub(super) fn value(self, input: &Input) -> String {
        self.chat.session().value(&self.form(), input).to_owned()
    }

    pub(super) fn typed(self, name: &str) -> Option<String> {
        self.chat.session().typed(&self.form(), name).map(str::to_owned)
    }

    pub(super) fn set_typed(self, name: String, value: String) {
        self.chat.dispatch(Msg::Typed(TypedValue { form: self.form(), name, value }));
    }

    fn form(self) -> String {
        form_of(self.entry_id(), &self.part(|card| &card.form_key))
    }
}
