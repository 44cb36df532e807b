//! From a shopper's message or choice to the turn that handles it.

use std::sync::Arc;

use anyhow::Result;
use webnav_model::Message;
use webnav_protocol::{Entry, Pair, Speaker};

use crate::assistant::{self, Assistant};
use crate::base::Keys;
use crate::button::ButtonCommand;
use crate::checkout::{basket, calling, confirming, forms, offering};
use crate::conversation::{Conversation, Draft, Follower, Turn, Visit, paragraph};
use crate::inbox::contact_form;
use crate::shop::Shop;

pub enum Request {
    Message(String),
    Choice {
        command: ButtonCommand,
        /// The entry whose button was pressed, and its inputs.
        entry: u32,
        values: Vec<Pair>,
    },
}

#[derive(PartialEq)]
pub enum Started {
    /// Now, or when the same request came before.
    Yes,
    Busy,
    /// Another turn began at the same moment. It may be this very request, sent twice.
    Overtaken,
}

/// The id that a browser gave its request, so that a resend starts no second turn. Both are empty for none.
#[derive(Clone)]
pub struct RequestId {
    /// As the conversation remembers it.
    pub hashed: String,
    /// As the shopper's entry shows it, so that the browser knows its own message.
    shown: String,
}

impl RequestId {
    pub fn new(id: &str, conversation: &Conversation, keys: &Keys) -> Self {
        Self {
            hashed: if id.is_empty() { String::new() } else { keys.hash("request", &[id]) },
            // The first request's id leads to the conversation's secret, so it is not stored as it came.
            shown: if conversation.turn == 0 { String::new() } else { id.to_owned() },
        }
    }
}

/// Starts a turn, which runs to its end whether or not `follower` stays.
pub async fn start(
    assistant: Arc<Assistant>,
    mut draft: Draft,
    shop: Arc<Shop>,
    visit: Visit,
    id: RequestId,
    request: Request,
    follower: &mut Follower,
) -> Result<Started> {
    if draft.memory().has_seen(&id.hashed) {
        return Ok(Started::Yes);
    }
    if draft.conversation().is_busy() {
        return Ok(Started::Busy);
    }
    let revision = draft.conversation().revision;
    draft.memory_mut().note_request(&id.hashed);
    receive(&mut draft, &shop, &visit, &id.shown, &request);
    // The turn has its own task from the first write on, so that a browser that leaves cannot strand it.
    let begun = tokio::spawn(async move {
        let Some((turn, events)) = draft.begin(shop, visit).await? else { return anyhow::Ok(None) };
        tokio::spawn(turn.run(async move |turn| handle(&assistant, turn, request).await));
        Ok(Some(events))
    });
    let Some(events) = begun.await?? else { return Ok(Started::Overtaken) };
    follower.attach(events, revision);
    Ok(Started::Yes)
}

/// Notes a request in the draft of its turn.
pub fn receive(draft: &mut Draft, shop: &Shop, visit: &Visit, shown_id: &str, request: &Request) {
    match request {
        Request::Message(text) => {
            draft.memory_mut().last_message.clone_from(text);
            let for_model =
                Message::User(assistant::with_surroundings(text, shop, visit, &draft.memory().basket));
            let entry = Entry {
                speaker: Speaker::Shopper,
                request: shown_id.to_owned(),
                text: paragraph(text),
                ..Entry::default()
            };
            draft.add(entry, &[for_model]);
        }
        Request::Choice { command: ButtonCommand::Retry | ButtonCommand::Resume, .. } => {}
        Request::Choice { .. } => draft.memory_mut().last_message.clear(),
    }
}

pub async fn handle(assistant: &Assistant, turn: &mut Turn, request: Request) -> Result<()> {
    let (command, entry, values) = match request {
        Request::Message(text) => return assistant.answer(turn, &text).await,
        Request::Choice { command, entry, values } => (command, entry, values),
    };
    match command {
        ButtonCommand::Open { tool, values } => forms::open(turn, &tool, values).await,
        ButtonCommand::Submit { tool } => forms::submit(turn, &tool, entry, values).await,
        ButtonCommand::AddRow { tool, list } => forms::add_row(turn, &tool, &list, entry, values).await,
        ButtonCommand::Call { tool, arguments } => calling::press(turn, &tool, arguments).await,
        ButtonCommand::Browse { from } => basket::browse(turn, from, entry).await,
        ButtonCommand::Add { sku } => basket::add(turn, &sku, entry).await,
        ButtonCommand::AddAll { items } => basket::add_all(turn, &items, entry).await,
        ButtonCommand::Quantity { sku, change } => basket::change_quantity(turn, &sku, change, values).await,
        ButtonCommand::Basket => basket::open(turn).await,
        ButtonCommand::Checkout => basket::check_out(turn, values).await,
        ButtonCommand::Confirm(id) => confirming::confirm(turn, &id).await,
        ButtonCommand::Cancel(id) => confirming::cancel(turn, &id).await,
        ButtonCommand::Again(id) => offering::again(turn, &id, entry).await,
        ButtonCommand::Resume => calling::resume(turn).await,
        ButtonCommand::Person => contact_form::press(turn).await,
        ButtonCommand::SendToPerson => contact_form::submit(turn, entry, &values).await,
        ButtonCommand::LeavePerson => contact_form::leave(turn),
        ButtonCommand::Passage { heading, start } => assistant.show_passage(turn, &heading, &start).await,
        ButtonCommand::Retry => assistant.retry(turn, entry).await,
    }
}
