//! A stranger's messages wait in the inbox. Nothing here can reach the model or a tool.

use anyhow::Result;
use webnav_model::Message;
use webnav_muretai::Answer;
use webnav_protocol::{Entry, MAX_MESSAGE_CHARS, Speaker};

use super::sender::{BUSY, Sender};
use super::{correspondents, receipts, text_reply};
use crate::conversation::{Conversations, entries, paragraph};
use crate::db::Db;
use crate::inbox::{self, messages, requests, threads};

pub const MAX_STRANGERS: usize = 200;
const MAX_MESSAGES_EACH: i64 = 5;

const HELD: &str = "Your message is held until the shop approves your DID. Nothing has been done with it. \
                    Write again later: any reply from the shop comes with the answer to your next message.";
const ENOUGH_HELD: &str = "Your earlier messages are still held until the shop approves your DID. \
                           This one was not kept. Write again later.";
const FULL: &str =
    "The shop has too many messages waiting for approval, so yours was not kept. Write again later.";

pub(super) async fn hold(sender: &Sender) -> Result<Answer> {
    let Sender { app, site, .. } = sender;
    let text = sender.text();
    if text.is_empty() || text.chars().count() > MAX_MESSAGE_CHARS {
        return Ok(sender.answer(&text_reply::wrong_length()));
    }
    while let Some((conversation, mut correspondent)) = sender.when_idle().await? {
        let is_first = correspondent.held == 0;
        if is_first && correspondents::held_conversations(&app.db, &site.id).await?.len() >= MAX_STRANGERS {
            return Ok(sender.answer(FULL));
        }
        let mut replies = sender.undelivered(&correspondent).await?;
        replies.retain(|entry| entry.speaker == Speaker::Person);
        correspondent.held = if replies.is_empty() { correspondent.held + 1 } else { 1 };
        if correspondent.held > MAX_MESSAGES_EACH {
            return Ok(sender.answer(ENOUGH_HELD));
        }
        let mut draft = app.conversations.draft(site, conversation);
        let entry = Entry { speaker: Speaker::Shopper, text: paragraph(text), ..Entry::default() };
        draft.add(entry, &[Message::User(text.to_owned())]);
        inbox::file_from_agent(&mut draft, &sender.did, text, is_first).await?;
        correspondent.delivered = draft.conversation().revision;
        draft.queue_write(threads::see(&sender.conversation_id, correspondent.delivered));
        draft.queue_write(correspondent.put(&sender.conversation_id, &site.id));
        if draft.commit().await? {
            let shop = app.shops.of(site)?;
            let mut reply = text_reply::Reply::new(&shop);
            replies.into_iter().for_each(|entry| reply.entry(entry));
            reply.say(HELD);
            return Ok(sender.answer(&reply.text()));
        }
    }
    Ok(sender.answer(BUSY))
}

/// Deletes what strangers have sent. An agent that has ordered before keeps its earlier conversation, since
/// the receipts of those orders belong to it.
pub async fn delete_held(db: &Db, conversations: &Conversations, site_id: &str) -> Result<()> {
    for id in correspondents::held_conversations(db, site_id).await? {
        if !receipts::any_in(db, &id).await? {
            conversations.forget(&id).await?;
            continue;
        }
        let earlier = entries::after(db, &id, 0).await?;
        let answered = earlier.iter().filter(|entry| entry.speaker == Speaker::Assistant);
        let last_kept = answered.map(|entry| entry.id).max().unwrap_or_default();
        let changes = vec![
            correspondents::release(&id),
            requests::delete_after_entry(&id, last_kept),
            entries::delete_after(&id, last_kept),
            messages::delete_all(&id),
            threads::close_without_preview(&id),
        ];
        db.write_durably(changes).await?;
    }
    Ok(())
}
