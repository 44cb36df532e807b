//! From a shopper's message or choice to the turn that handles it.

use std::sync::Arc;

use anyhow::Result;
use webnav_model::Message;
use webnav_protocol::{Entry, Pair, Speaker};

use super::turn::paragraph;
use super::{Action, Follower, Turn, Visit, basket, confirming, forms, tools};
use crate::app::App;
use crate::assistant;
use crate::inbox;
use crate::site::Site;
use crate::store::conversations::Conversation;

pub enum Request {
    Message(String),
    Choice {
        action: Action,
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
}

/// Starts a turn, which runs to its end whether or not `follower` stays.
pub async fn start(
    app: &App,
    site: &Arc<Site>,
    visit: Visit,
    conversation: Conversation,
    request_id: &str,
    request: Request,
    follower: Option<&mut Follower>,
) -> Result<Started> {
    // The first request's id leads to the conversation's secret, so it is not stored as it came.
    let shown_id = if conversation.turn == 0 { "" } else { request_id };
    let request_id =
        &if request_id.is_empty() { String::new() } else { app.keys.hash("request", &[request_id]) };
    if conversation.memory.has_seen(request_id) {
        return Ok(Started::Yes);
    }
    if conversation.is_busy() {
        return Ok(Started::Busy);
    }
    let (id, revision) = (conversation.id.clone(), conversation.revision);
    let mut turn = Turn::new(app.clone(), site.clone(), visit, conversation);
    turn.conversation.memory.note_request(request_id);
    receive(&mut turn, shown_id, &request);
    // In its own task from the first write on, so that a browser that leaves cannot strand the turn.
    let begun = tokio::spawn(async move {
        let events = turn.begin().await?;
        if events.is_some() {
            tokio::spawn(turn.run(async |turn| handle(turn, request).await));
        }
        anyhow::Ok(events)
    });
    let Some(events) = begun.await?? else {
        // The turn that got there first may be this very request, sent twice.
        let winner = app.store.conversation(&site.id, &id).await?;
        return Ok(if winner.is_some_and(|it| it.memory.has_seen(request_id)) {
            Started::Yes
        } else {
            Started::Busy
        });
    };
    if let Some(follower) = follower {
        follower.attach(events, revision);
    }
    Ok(Started::Yes)
}

/// Notes a request in a turn that has yet to begin.
pub fn receive(turn: &mut Turn, shown_id: &str, request: &Request) {
    let memory = &mut turn.conversation.memory;
    match request {
        Request::Message(text) => {
            memory.last_message.clone_from(text);
            let told = Message::User(assistant::with_surroundings(text, turn));
            let entry = Entry {
                speaker: Speaker::Shopper,
                request: shown_id.to_owned(),
                text: paragraph(text),
                ..Entry::default()
            };
            turn.add(entry, &[told]);
        }
        Request::Choice { action: Action::Retry | Action::Resume, .. } => {}
        Request::Choice { .. } => memory.last_message.clear(),
    }
}

pub async fn handle(turn: &mut Turn, request: Request) -> Result<()> {
    let (action, entry, values) = match request {
        Request::Message(text) => return assistant::answer(turn, &text).await,
        Request::Choice { action, entry, values } => (action, entry, values),
    };
    match action {
        Action::Open { tool, values } => forms::open(turn, &tool, values).await,
        Action::Submit { tool } => forms::submit(turn, &tool, entry, values).await,
        Action::AddRow { tool, list } => forms::add_row(turn, &tool, &list, entry, values).await,
        Action::Call { tool, arguments } => tools::press(turn, &tool, arguments).await,
        Action::Browse { from } => basket::browse(turn, from, entry).await,
        Action::Add { sku } => basket::add(turn, &sku, entry).await,
        Action::Quantity { sku, change } => basket::change_quantity(turn, &sku, change, values).await,
        Action::Basket => basket::open(turn).await,
        Action::Checkout => basket::check_out(turn, values).await,
        Action::Confirm(id) => confirming::confirm(turn, &id).await,
        Action::Cancel(id) => confirming::cancel(turn, &id).await,
        Action::Again(id) => confirming::again(turn, &id, entry).await,
        Action::Resume => tools::resume(turn).await,
        Action::Person => inbox::press(turn).await,
        Action::SendToPerson => inbox::submit(turn, entry, &values).await,
        Action::LeavePerson => inbox::leave(turn),
        Action::Retry => assistant::retry(turn, entry).await,
    }
}
