//! Changes to a conversation that are not stored yet. They are stored in one transaction, and only then
//! does any follower see them.

use std::sync::Arc;

use anyhow::Result;
use webnav_cards::strings::{Lang, Strings};
use webnav_model::Message;
use webnav_protocol::{Card, Entry, Mark, Speaker, Tag};

use super::tallies::Tally;
use super::{Conversation, Conversations, Memory, entries};
use crate::base::clock::{self, Millis};
use crate::button::ButtonCommand;
use crate::db::{Db, Statement};
use crate::site::Site;

const NOTE_MARK: &str = "[event]";

/// A draft ends in one of two ways. [`Draft::commit`] stores it as a whole turn. [`Draft::begin`] makes it the
/// start of a running turn, which goes on collecting changes in it.
pub struct Draft {
    pub site: Arc<Site>,
    pub lang: Lang,
    pub(super) conversations: Conversations,
    pub(super) conversation: Conversation,
    pub(super) unpublished: Vec<Entry>,
    unsaved: Vec<Statement>,
    /// What the new entries tell the model.
    model_messages: Vec<Message>,
    /// The last entry of the turns before this one.
    last_earlier_entry: u32,
    has_shown_card: bool,
    pub(super) counted: Vec<Tally>,
}

impl Conversations {
    /// Prepares the conversation's next turn, in the language of its last one. This holds no lock.
    pub fn draft(&self, site: &Arc<Site>, conversation: Conversation) -> Draft {
        Draft {
            site: site.clone(),
            lang: Lang::negotiate(&conversation.lang),
            conversations: self.clone(),
            last_earlier_entry: conversation.last_entry,
            conversation,
            unpublished: Vec::new(),
            unsaved: Vec::new(),
            model_messages: Vec::new(),
            has_shown_card: false,
            counted: Vec::new(),
        }
    }
}

impl Draft {
    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    pub fn memory(&self) -> &Memory {
        &self.conversation.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.conversation.memory
    }

    pub fn strings(&self) -> Strings<'_> {
        self.site.strings(self.lang)
    }

    /// For reading. A read does not see this draft's changes until they are saved.
    pub fn db(&self) -> &Db {
        &self.conversations.db
    }

    /// Stores the changes as the whole turn, so that the conversation is never busy. False if it was not
    /// idle, or another turn got there first.
    pub async fn commit(mut self) -> Result<bool> {
        let is_stored = self.store_as_next_turn(0).await?;
        self.conversations.waiters.wake(&self.conversation.id);
        Ok(is_stored)
    }

    /// Succeeds only if the stored conversation is still at the turn before, with the deadline `was`.
    pub(super) async fn store_as_next_turn(&mut self, was: Millis) -> Result<bool> {
        self.conversation.turn += 1;
        let changes = self.take_changes(self.conversation.begin(was, clock::now()));
        self.db().write(changes).await
    }

    pub(super) fn take_changes(&mut self, condition: Statement) -> Vec<Statement> {
        [condition].into_iter().chain(self.unsaved.drain(..)).collect()
    }

    /// Stores `statement` in the same transaction as the entries.
    pub fn queue_write(&mut self, statement: Statement) {
        self.unsaved.push(statement);
    }

    pub fn next_entry_id(&self) -> u32 {
        self.conversation.last_entry + 1
    }

    /// Adds an entry for the shopper, and `for_model` to the model's history.
    pub fn add(&mut self, entry: Entry, for_model: &[Message]) -> u32 {
        let id = self.next_entry_id();
        self.conversation.last_entry = id;
        if let Some(card) = &entry.card {
            self.has_shown_card = true;
            self.conversation.memory.shown.note(&card.products);
        }
        self.put(Entry { id, ..entry }, for_model);
        self.model_messages.extend_from_slice(for_model);
        id
    }

    pub fn add_card(&mut self, card: Card) -> u32 {
        self.add(Entry { card: Some(card), ..Entry::default() }, &[])
    }

    /// Says the localised string `key`.
    pub fn say(&mut self, speaker: Speaker, key: &str) {
        self.add(Entry { speaker, text: paragraph(self.strings().get(key)), ..Entry::default() }, &[]);
    }

    /// Says why no answer came, and offers to try again.
    pub fn offer_retry(&mut self, key: &str) {
        let strings = self.strings();
        let card =
            Card { buttons: vec![ButtonCommand::Retry.button(strings.get("chat.retry"))], ..Card::default() };
        let card = (!self.memory().last_message.is_empty()).then_some(card);
        self.add(
            Entry { speaker: Speaker::Notice, text: paragraph(strings.get(key)), card, ..Entry::default() },
            &[],
        );
    }

    /// Replaces an earlier entry's card. None hides it.
    pub fn replace_card(&mut self, entry: Entry, card: Option<Card>) {
        self.put(Entry { card, ..entry }, &[]);
    }

    /// Takes a button that works once off its card. False if it is no longer there.
    pub async fn take_button(&mut self, entry: u32, command: &ButtonCommand) -> Result<bool> {
        let action = command.encode();
        let Some(mut entry) = self.entry(entry).await? else { return Ok(false) };
        let has_it = |card: &mut Card| card.buttons.iter().any(|button| button.action == action);
        let Some(mut card) = entry.card.take_if(has_it) else { return Ok(false) };
        card.buttons.retain(|button| button.action != action);
        self.replace_card(entry, Some(card).filter(|card| *card != Card::default()));
        Ok(true)
    }

    fn put(&mut self, mut entry: Entry, for_model: &[Message]) {
        self.conversation.revision += 1;
        entry.revision = self.conversation.revision;
        self.unsaved.push(entries::put(&self.conversation.id, &entry, for_model, clock::now()));
        self.unpublished.push(entry);
    }

    pub async fn entry(&self, id: u32) -> Result<Option<Entry>> {
        match self.unpublished.iter().rfind(|entry| entry.id == id) {
            Some(entry) => Ok(Some(entry.clone())),
            None => entries::find(self.db(), &self.conversation.id, id).await,
        }
    }

    pub fn has_shown_card(&self) -> bool {
        self.has_shown_card
    }

    pub fn last_earlier_entry(&self) -> u32 {
        self.last_earlier_entry
    }

    /// What the entries added since the last call tell the model.
    pub fn take_model_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.model_messages)
    }
}

/// Tells the model of something that it did not do itself.
pub fn note(event: &str) -> Message {
    Message::User(format!("{NOTE_MARK} {event}"))
}

pub fn is_note(text: &str) -> bool {
    text.starts_with(NOTE_MARK)
}

/// Text that is shown exactly as written.
pub fn paragraph(text: &str) -> Vec<Mark> {
    let mut marks = vec![Mark::Open(Tag::P)];
    for (number, line) in text.lines().enumerate() {
        if number > 0 {
            marks.extend([Mark::Open(Tag::Br), Mark::Close]);
        }
        marks.push(Mark::Text(line.to_owned()));
    }
    marks
}
