//! A turn: the only way to change a conversation. Changes collect here, and [`Turn::save`] stores them in
//! one transaction before any follower sees them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::mpsc::Receiver;
use webnav_cards::strings::{Lang, Strings};
use webnav_model::Message;
use webnav_protocol::{Card, Entry, Event, Mark, Patch, Speaker, State, Tag};

use super::room::{Frame, Room};
use super::{Action, menu};
use crate::actions::gate::Caller;
use crate::app::App;
use crate::clock::{self, Millis, SECOND};
use crate::operations::metrics::METRICS;
use crate::operations::stopping::Admitted;
use crate::site::Site;
use crate::store::conversations::Conversation;
use crate::store::{Statement, entries};

/// A turn whose server says nothing for this long is closed by another.
const LEASE: Millis = 15 * SECOND;
const RENEW_EVERY: Duration = Duration::from_secs(4);
/// History is read from a multiple of this many entries, so that its start seldom moves.
const RECALL_STRIDE: u32 = 200;

/// Who is taking a turn, and from where.
pub struct Visit {
    pub caller: Caller,
    pub page: String,
    /// What the page said is on screen, as JSON.
    pub context: String,
}

pub struct Turn {
    pub app: App,
    pub site: Arc<Site>,
    pub visit: Visit,
    pub conversation: Conversation,
    pub has_shown_card: bool,
    /// It asks again for an earlier call, which is no change of mind about the tool's other cards.
    pub(super) is_repeating: bool,
    /// None until the turn has begun.
    room: Option<Arc<Room>>,
    admitted: Option<Admitted>,
    unsaved: Vec<Statement>,
    unpublished: Vec<Entry>,
    /// What the model has been told: in this turn, and before it too after [`Turn::recall`].
    history: Vec<Message>,
    /// The last entry of the turns before this one.
    earlier_entries: u32,
}

impl Turn {
    /// Prepares the next turn. It holds nothing until [`Turn::begin`].
    pub fn new(app: App, site: Arc<Site>, visit: Visit, conversation: Conversation) -> Self {
        let (room, admitted, unsaved, unpublished, history) = Default::default();
        let earlier_entries = conversation.last_entry;
        Self {
            has_shown_card: false,
            is_repeating: false,
            app,
            site,
            visit,
            conversation,
            room,
            admitted,
            unsaved,
            unpublished,
            history,
            earlier_entries,
        }
    }

    /// Prepares a turn that no request of the shopper's asked for.
    pub fn outside(app: &App, site: &Arc<Site>, conversation: Conversation) -> Self {
        let (conversation_id, lang) = (conversation.id.clone(), Lang::negotiate(&conversation.lang));
        let caller = Caller { conversation_id, lang, ..Caller::server() };
        let visit = Visit { caller, page: String::new(), context: String::new() };
        Self::new(app.clone(), site.clone(), visit, conversation)
    }

    /// Stores the changes so far as the whole turn, so that the conversation is never busy. False if it
    /// was not idle, or another turn got there first.
    pub async fn commit(mut self) -> Result<bool> {
        self.conversation.turn += 1;
        let statements =
            [self.conversation.begin(0, clock::now())].into_iter().chain(self.unsaved.drain(..)).collect();
        let is_stored = self.app.store.write(statements).await?;
        self.app.lobby.wake(&self.conversation.id);
        Ok(is_stored)
    }

    /// Takes the conversation and stores the changes so far. None if another turn got there first;
    /// otherwise this turn's events from the first.
    pub async fn begin(&mut self) -> Result<Option<Receiver<Frame>>> {
        self.admitted = Some(self.app.operations.stopping.admit_turn()?);
        let now = clock::now();
        let was = std::mem::replace(&mut self.conversation.deadline, now + LEASE);
        self.conversation.turn += 1;
        self.conversation.lang = self.visit.caller.lang.tag().to_owned();
        let statements =
            [self.conversation.begin(was, now)].into_iter().chain(self.unsaved.drain(..)).collect();
        if !self.app.store.write(statements).await? {
            return Ok(None);
        }
        let room = self.app.rooms.open(&self.conversation.id, self.conversation.turn);
        let events = room.join();
        self.app.lobby.wake(&self.conversation.id);
        self.room = Some(room);
        self.publish_saved();
        self.set_status(String::new());
        Ok(Some(events))
    }

    /// Does the turn's work while keeping its lease, then frees the conversation. After an error the
    /// lease runs out instead, and the turn is closed like one whose server died.
    pub async fn run(mut self, work: impl AsyncFnOnce(&mut Self) -> Result<()>) {
        let (store, id, number) =
            (self.app.store.clone(), self.conversation.id.clone(), self.conversation.turn);
        let renew = async {
            loop {
                tokio::time::sleep(RENEW_EVERY).await;
                if let Err(error) = store.extend_turn(&id, number, clock::now() + LEASE).await {
                    tracing::warn!("cannot extend a turn: {error:#}");
                }
            }
        };
        let done = tokio::select! {
            done = work(&mut self) => done,
            never = renew => never,
        };
        if let Err(error) = async {
            done?;
            self.end().await
        }
        .await
        {
            METRICS.turns_broken.inc();
            tracing::error!(site = self.site.id, conversation = id, "a turn broke off: {error:#}");
        }
    }

    async fn end(&mut self) -> Result<()> {
        self.conversation.deadline = 0;
        self.save().await?;
        self.room().publish_state(self.state());
        Ok(())
    }

    pub async fn save(&mut self) -> Result<()> {
        let changes = self.take_changes();
        ensure!(self.app.store.write(changes).await?, "another server has closed it");
        self.publish_saved();
        Ok(())
    }

    /// For a transaction other than [`Turn::save`]'s. Call [`Turn::publish_saved`] once it has committed.
    pub(super) fn take_changes(&mut self) -> Vec<Statement> {
        let now = clock::now();
        if self.conversation.is_busy() {
            self.conversation.deadline = now + LEASE;
        }
        [self.conversation.advance(now)].into_iter().chain(self.unsaved.drain(..)).collect()
    }

    pub(super) fn publish_saved(&mut self) {
        for entry in std::mem::take(&mut self.unpublished) {
            self.room().publish(Event::Entry(entry.into()));
        }
    }

    /// Stores `statement` with the next save.
    pub fn also(&mut self, statement: Statement) {
        self.unsaved.push(statement);
    }

    pub fn next_entry_id(&self) -> u32 {
        self.conversation.last_entry + 1
    }

    /// Adds an entry for the shopper, and `told` to the model's history.
    pub fn add(&mut self, entry: Entry, told: &[Message]) -> u32 {
        let id = self.next_entry_id();
        self.conversation.last_entry = id;
        self.has_shown_card |= entry.card.is_some();
        self.put(Entry { id, ..entry }, told);
        self.history.extend_from_slice(told);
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
        let card = Card { buttons: vec![Action::Retry.button(strings.get("chat.retry"))], ..Card::default() };
        let card = Some(card).filter(|_| !self.conversation.memory.last_message.is_empty());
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
    pub async fn take_button(&mut self, entry: u32, action: &Action) -> Result<bool> {
        let action = action.encode();
        let Some(mut entry) = self.entry(entry).await? else { return Ok(false) };
        let has_it = |card: &mut Card| card.buttons.iter().any(|button| button.action == action);
        let Some(mut card) = entry.card.take_if(has_it) else { return Ok(false) };
        card.buttons.retain(|button| button.action != action);
        self.replace_card(entry, Some(card).filter(|card| *card != Card::default()));
        Ok(true)
    }

    fn put(&mut self, mut entry: Entry, told: &[Message]) {
        self.conversation.revision += 1;
        entry.revision = self.conversation.revision;
        self.unsaved.push(entries::put(&self.conversation.id, &entry, told, clock::now()));
        self.unpublished.push(entry);
    }

    pub async fn entry(&self, id: u32) -> Result<Option<Entry>> {
        match self.unpublished.iter().rfind(|entry| entry.id == id) {
            Some(entry) => Ok(Some(entry.clone())),
            None => self.app.store.entry(&self.conversation.id, id).await,
        }
    }

    /// Puts the latest of the earlier turns in front of [`Turn::history`].
    pub async fn recall(&mut self) -> Result<()> {
        let last = std::mem::take(&mut self.earlier_entries);
        if last > 0 {
            let after = (last / RECALL_STRIDE).saturating_sub(1) * RECALL_STRIDE;
            let earlier = self.app.store.told_between(&self.conversation.id, after, last).await?;
            self.history.splice(..0, earlier);
        }
        Ok(())
    }

    pub fn history(&self) -> &[Message] {
        &self.history
    }

    /// Streams text into the entry that the next [`Turn::add`] completes.
    pub fn stream(&self, patch: Patch, is_first: bool) {
        let id = self.next_entry_id();
        self.room().publish(if is_first {
            let mut draft = Entry { id, streaming: true, ..Entry::default() };
            patch.apply(&mut draft.text);
            Event::Entry(draft.into())
        } else {
            Event::Patch(Patch { entry: id, ..patch })
        });
    }

    /// Says which tool is running; empty for none.
    pub fn set_status(&self, status: String) {
        self.room().publish_state(State { status, ..self.state() });
    }

    pub fn stopped(&self) -> impl Future<Output = ()> + use<> {
        self.room().stopped()
    }

    pub fn strings(&self) -> Strings<'_> {
        self.site.strings(self.visit.caller.lang)
    }

    fn state(&self) -> State {
        menu::state(&self.site, self.visit.caller.lang, &self.conversation)
    }

    fn room(&self) -> &Room {
        self.room.as_ref().expect("the turn has begun")
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let Some(room) = &self.room {
            self.app.rooms.close(&self.conversation.id, room);
        }
    }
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
