//! A stranger's messages wait in the inbox. Nothing here can reach the model or a tool.

use anyhow::Result;
use webnav_model::Message;
use webnav_muretai::Answer;
use webnav_protocol::{Entry, MAX_MESSAGE_CHARS, Speaker};

use super::visitor::{BUSY, Visitor};
use super::wording;
use crate::conversation::{Turn, paragraph};
use crate::inbox;

pub const MAX_STRANGERS: usize = 200;
const MAX_MESSAGES_EACH: i64 = 5;

const HELD: &str = "Your message is held until the shop approves your DID. Nothing has been done with it. \
                    Write again later: any reply from the shop comes with the answer to your next message.";
const ENOUGH_HELD: &str = "Your earlier messages are still held until the shop approves your DID. \
                           This one was not kept. Write again later.";
const FULL: &str =
    "The shop has too many messages waiting for approval, so yours was not kept. Write again later.";

pub(super) async fn hold(visitor: &Visitor) -> Result<Answer> {
    let Visitor { app, site, .. } = visitor;
    let text = visitor.text();
    if text.is_empty() || text.chars().count() > MAX_MESSAGE_CHARS {
        return Ok(visitor.answer(&wording::wrong_length()));
    }
    while let Some((conversation, mut correspondent)) = visitor.when_idle().await? {
        let is_first = correspondent.held == 0;
        if is_first && app.store.held_conversations(&site.id).await?.len() >= MAX_STRANGERS {
            return Ok(visitor.answer(FULL));
        }
        let mut replies = visitor.undelivered(&correspondent).await?;
        replies.retain(|entry| entry.speaker == Speaker::Person);
        correspondent.held = if replies.is_empty() { correspondent.held + 1 } else { 1 };
        if correspondent.held > MAX_MESSAGES_EACH {
            return Ok(visitor.answer(ENOUGH_HELD));
        }
        let mut turn = Turn::outside(app, site, conversation);
        let entry = Entry { speaker: Speaker::Shopper, text: paragraph(text), ..Entry::default() };
        turn.add(entry, &[Message::User(text.to_owned())]);
        inbox::file_from_agent(&mut turn, &visitor.did, text, is_first).await?;
        correspondent.delivered = turn.conversation.revision;
        turn.also(correspondent.put(&visitor.conversation_id, &site.id));
        if turn.commit().await? {
            let mut reply = wording::Reply::new(site);
            replies.into_iter().for_each(|entry| reply.entry(entry));
            reply.say(HELD);
            return Ok(visitor.answer(&reply.text()));
        }
    }
    Ok(visitor.answer(BUSY))
}
