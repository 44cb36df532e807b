//! The merchant's side: taking a conversation over, replying, and handing it back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};
use webnav_protocol::{Entry, Speaker};

use super::threads::{self, ThreadState};
use crate::base::clock::{self, MINUTE, Millis};
use crate::conversation::{Channel, Conversations, Draft, Person, note, paragraph};
use crate::db::Db;
use crate::site::{Site, Sites};

/// How long a shopper's stream stays open for a person who has not joined.
const WAITING: Millis = 15 * MINUTE;
/// How long a person keeps a conversation without replying.
pub const SILENCE: Millis = 10 * MINUTE;

/// Marks the thread unread if a person is expected to read the shopper's message. True if that person
/// has the conversation, so that the assistant must keep quiet.
pub fn passes_message_on(draft: &mut Draft) -> bool {
    let person = draft.memory().staff.person;
    if person != Person::Away {
        raise(draft, ThreadState::Unread);
    }
    person == Person::Joined
}

pub(super) fn set_person(draft: &mut Draft, person: Person) {
    let lapses_at = match person {
        Person::Away => 0,
        Person::Awaited => clock::now() + WAITING,
        Person::Joined => clock::now() + SILENCE,
    };
    draft.memory_mut().staff.person = person;
    draft.queue_write(threads::set_person(&draft.conversation().id, person, lapses_at));
}

fn raise(draft: &mut Draft, state: ThreadState) {
    draft.queue_write(threads::raise(&draft.conversation().id, &draft.site.id, state, clock::now()));
}

fn announce(draft: &mut Draft, key: &str, event: &str) {
    let text = paragraph(draft.strings().get(key));
    draft.add(Entry { speaker: Speaker::Notice, text, ..Entry::default() }, &[note(event)]);
}

/// Ends a wait or a takeover. `key` names the text that tells the shopper that a takeover has ended.
pub(super) fn release(draft: &mut Draft, key: &str) {
    match draft.memory().staff.person {
        Person::Away => {}
        Person::Awaited => {
            announce(draft, "inbox.nobody", "Nobody from the shop joined. Its staff have the form.")
        }
        Person::Joined => announce(draft, key, "The person from the shop has left. You answer again."),
    }
    set_person(draft, Person::Away);
}

/// Ends the waits and takeovers whose time is up.
pub async fn end_lapsed(db: &Db, sites: &Sites, conversations: &Conversations) -> Result<()> {
    for (site_id, id) in threads::lapsed(db, clock::now()).await? {
        if let Err(error) = end_if_idle(sites, conversations, &site_id, &id).await {
            tracing::error!(site = site_id, conversation = id, "cannot end a takeover: {error:#}");
        }
    }
    Ok(())
}

/// A conversation that is busy, or that changes meanwhile, is seen again on the next look.
async fn end_if_idle(sites: &Sites, conversations: &Conversations, site_id: &str, id: &str) -> Result<()> {
    let Some(site) = sites.get(site_id).await? else { return Ok(()) };
    let Some(idle) = conversations.find(site_id, id).await?.filter(|it| !it.is_busy()) else {
        return Ok(());
    };
    let mut draft = conversations.draft(&site, idle);
    draft.queue_write(threads::still_lapsed(id, clock::now()));
    release(&mut draft, "inbox.stepped_away");
    draft.commit().await.map(drop)
}

pub enum Step {
    TakeOver,
    /// Replying also takes over. A second reply with the same `id` is dropped.
    Reply {
        id: String,
        text: String,
    },
    HandBack,
    /// Closing also hands back.
    Close,
}

#[derive(PartialEq)]
pub enum Taken {
    Yes,
    /// The conversation has been deleted.
    Gone,
    /// The shopper's turn did not end in time.
    Busy,
}

/// Applies the step once no turn is running. Taking over or replying stops a reply that the assistant
/// is writing. For any other turn, and for a write that is on its way, we wait.
pub async fn take(
    conversations: &Conversations,
    site: &Arc<Site>,
    conversation_id: &str,
    step: &Step,
    patience: Duration,
) -> Result<Taken> {
    let give_up_at = Instant::now() + patience;
    while Instant::now() < give_up_at {
        let Some(conversation) = conversations.find(&site.id, conversation_id).await? else {
            return Ok(Taken::Gone);
        };
        if conversation.is_busy() {
            let memory = &conversation.memory;
            let is_answering = memory.staff.person != Person::Joined && !memory.last_message.is_empty();
            if is_answering
                && conversation.channel == Channel::Widget
                && matches!(step, Step::TakeOver | Step::Reply { .. })
            {
                conversations.stop_turn(&conversation).await?;
            }
        } else {
            let mut draft = conversations.draft(site, conversation);
            apply(&mut draft, step);
            if draft.commit().await? {
                return Ok(Taken::Yes);
            }
        }
        sleep(Duration::from_millis(100)).await;
    }
    Ok(Taken::Busy)
}

fn apply(draft: &mut Draft, step: &Step) {
    match step {
        Step::TakeOver => join(draft),
        Step::Reply { id, .. } if draft.memory().has_seen(id) => {}
        Step::Reply { id, text } => {
            draft.memory_mut().note_request(id);
            // An agent holds no connection open, so nobody joins. It gets the reply when it next writes.
            match draft.conversation().channel {
                Channel::Agent => raise(draft, ThreadState::Read),
                _ => join(draft),
            }
            let told = note(&format!("The person from the shop wrote to the shopper: {text}"));
            draft.add(Entry { speaker: Speaker::Person, text: paragraph(text), ..Entry::default() }, &[told]);
        }
        Step::HandBack => release(draft, "inbox.handed_back"),
        Step::Close => {
            release(draft, "inbox.handed_back");
            raise(draft, ThreadState::Closed);
        }
    }
}

fn join(draft: &mut Draft) {
    if draft.memory().staff.person != Person::Joined {
        announce(draft, "inbox.joined", "A person from the shop has joined, and answers in your place.");
    }
    raise(draft, ThreadState::Read);
    set_person(draft, Person::Joined);
}
