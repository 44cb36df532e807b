//! What the staff and a shopper write to each other. A mail and its link show only these, never the rest of
//! the conversation.

use anyhow::Result;
use webnav_cards::link;
use webnav_protocol::{Entry, Mark, Speaker};

use super::threads::{self, ThreadState};
use crate::base::clock::{self, MINUTE, Millis, SECOND};
use crate::conversation::{Channel, Draft, note, paragraph};
use crate::db::{Db, Statement, sql};
use crate::outbox::Kind;
use crate::outbox::queue::Item;
use crate::staff::Account;

/// Time for someone who is at their screen to read a message, before it is mailed to them.
const TIME_TO_READ: Millis = MINUTE;
/// A lead has no chat, but may have the page from an earlier mail open, which looks every few seconds.
const TIME_FOR_LINKED_PAGE: Millis = 5 * SECOND;

pub struct Message {
    /// Zero for a request.
    pub revision: u32,
    pub is_from_staff: bool,
    /// The name that a member of staff has given.
    pub author: String,
    pub text: String,
}

/// Oldest first, with the message of each request among them.
pub async fn all(db: &Db, conversation_id: &str) -> Result<Vec<Message>> {
    let rows = db.rows::<(i64, i64, String, String, i64)>(sql!(
        "SELECT revision, from_staff, author, body, at FROM messages WHERE conversation_id = $1
         UNION ALL SELECT 0, 0, '', message, at FROM requests WHERE conversation_id = $1 AND message <> ''
         ORDER BY 5, 1",
        conversation_id
    ));
    let message = |(revision, from_staff, author, text, _): (i64, i64, _, _, _)| {
        Ok(Message { revision: revision.try_into()?, is_from_staff: from_staff == 1, author, text })
    };
    rows.await?.into_iter().map(message).collect()
}

pub fn delete_all(conversation_id: &str) -> Statement {
    sql!("DELETE FROM messages WHERE conversation_id = $1", conversation_id)
}

/// The mail about the staff's reply at this revision, or about the shopper's answer to it.
pub fn mail_about(kind: Kind, conversation_id: &str, revision: u32) -> Item {
    Item::new(kind, &format!("{conversation_id}.{revision}"), conversation_id)
}

pub(super) fn add_reply(draft: &mut Draft, author: &Account, text: &str) {
    let entry = Entry {
        speaker: Speaker::Person,
        author: author.name.clone(),
        text: with_links(text),
        ..Entry::default()
    };
    draft.add(entry, &[note(&format!("The person from the shop wrote to the shopper: {text}"))]);
    store(draft, Some(author), text);
    let (id, revision) = (draft.conversation().id.clone(), draft.conversation().revision);
    draft.memory_mut().staff.replied = revision;
    draft.queue_write(threads::raise(&id, &draft.site.id, ThreadState::Read));
    draft.queue_write(threads::note_reply(&id, revision, author.label(), text));
    let delay = match draft.conversation().channel {
        Channel::Agent => return,
        Channel::Widget | Channel::Preview => TIME_TO_READ,
        Channel::Lead => TIME_FOR_LINKED_PAGE,
    };
    draft.queue_write(mail_about(Kind::Reply, &id, revision).queue(&draft.site.id, delay));
}

/// Passes on the shopper's message, which is the draft's last entry. One that `is_only_for_staff` becomes a
/// message of the thread; one that the assistant answers too may hold anything, and stays in the transcript.
pub(super) fn pass_on(draft: &mut Draft, text: &str, is_only_for_staff: bool) {
    let (id, replied) = (draft.conversation().id.clone(), draft.memory().staff.replied);
    draft.queue_write(threads::hear(&id, &draft.site.id, text));
    if is_only_for_staff {
        store(draft, None, text);
    }
    if replied > 0 && !draft.site.settings.notify_emails.is_empty() {
        draft.queue_write(mail_about(Kind::Answer, &id, replied).queue(&draft.site.id, TIME_TO_READ));
    }
}

fn store(draft: &mut Draft, author: Option<&Account>, text: &str) {
    let conversation = draft.conversation();
    let store = sql!(
        "INSERT INTO messages (conversation_id, revision, from_staff, author, body, at) VALUES ($1, $2, $3, $4, $5, $6)",
        &conversation.id,
        conversation.revision,
        author.is_some(),
        author.map_or("", |author| &author.name),
        text,
        clock::now(),
    );
    draft.queue_write(store);
}

fn with_links(text: &str) -> Vec<Mark> {
    let linked = |mark| if let Mark::Text(line) = &mark { link::linked(line) } else { vec![mark] };
    paragraph(text).into_iter().flat_map(linked).collect()
}

/// The middle one of the waits from a thread's first request to its first reply, for requests since `since`.
pub async fn median_first_wait(db: &Db, site_id: &str, since: Millis) -> Result<Option<Millis>> {
    let waits = db.rows::<(i64,)>(sql!(
        "SELECT MIN(messages.at) - asked_at
         FROM (SELECT conversation_id, MIN(at) AS asked_at FROM requests WHERE site_id = $1 AND at >= $2
               GROUP BY conversation_id) AS asked
         JOIN messages ON messages.conversation_id = asked.conversation_id AND from_staff = 1 AND at >= asked_at
         GROUP BY asked.conversation_id, asked_at ORDER BY 1",
        site_id,
        since
    ));
    let waits = waits.await?;
    Ok(waits.get(waits.len() / 2).map(|(wait,)| *wait))
}
