//! Who answers in a thread: the staff take a conversation over, reply, hand it back and close it.
//!
//! While a thread is open, each side's messages reach the other. No timer ends that. The two timers here only
//! tell a shopper who is kept waiting, and let the assistant answer meanwhile.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};
use webnav_protocol::{Entry, Speaker};

use super::messages;
use super::threads::{self, ThreadState};
use crate::base::clock::{MINUTE, Millis};
use crate::conversation::{Channel, Conversations, Draft, Person, note, paragraph};
use crate::db::Db;
use crate::site::{Site, Sites};
use crate::staff::Account;

/// How long a shopper waits for someone to join.
const WAIT_FOR_PERSON: Millis = 15 * MINUTE;
/// How long a shopper's message waits for the person who has joined.
pub const WAIT_FOR_REPLY: Millis = 10 * MINUTE;

/// Gives the staff the shopper's last message, if a thread is open. True if a person has the conversation,
/// so that the assistant must keep quiet.
pub fn passes_message_on(draft: &mut Draft) -> bool {
    let person = draft.memory().staff.person;
    match person {
        Person::Away => return false,
        // Another tab still holds the conversation.
        Person::Left => set_person(draft, Person::Reading),
        Person::Joined => draft.queue_write(threads::wait_for(&draft.conversation().id, WAIT_FOR_REPLY)),
        Person::Awaited | Person::Reading => {}
    }
    let text = draft.memory().last_message.clone();
    messages::pass_on(draft, &text, person == Person::Joined);
    person == Person::Joined
}

pub fn set_person(draft: &mut Draft, person: Person) {
    draft.memory_mut().staff.person = person;
    draft.queue_write(threads::set_person(&draft.conversation().id, person));
    if person == Person::Awaited {
        draft.queue_write(threads::wait_for(&draft.conversation().id, WAIT_FOR_PERSON));
    }
}

/// An agent learns of a reply only in the answer to a message, so it is the message after that one that
/// answers the staff.
pub fn agent_has_read(draft: &mut Draft) {
    draft.queue_write(threads::see(&draft.conversation().id, draft.conversation().revision));
    if draft.memory().staff.person.is_in_touch() {
        set_person(draft, Person::Joined);
    }
}

fn raise(draft: &mut Draft, state: ThreadState) {
    draft.queue_write(threads::raise(&draft.conversation().id, &draft.site.id, state));
}

/// Tells the shopper the strings `keys`, a line each, and tells the model `event`.
fn announce(draft: &mut Draft, keys: &[&str], event: &str) {
    let lines: Vec<_> = keys.iter().map(|key| draft.strings().get(key)).collect();
    let text = paragraph(&lines.join("\n"));
    draft.add(Entry { speaker: Speaker::Notice, text, ..Entry::default() }, &[note(event)]);
}

const NOBODY_JOINED: &str = "Nobody from the shop joined. Its staff have the form.";
const HAS_LEFT: &str = "The person from the shop has left. You answer again.";

pub(super) fn hand_back(draft: &mut Draft) {
    if draft.memory().staff.person == Person::Joined {
        announce(draft, &["inbox.handed_back"], HAS_LEFT);
        set_person(draft, Person::Reading);
    }
}

/// Tells each shopper who has waited too long that the reply will come later.
pub async fn end_lapsed(db: &Db, sites: &Sites, conversations: &Conversations) -> Result<()> {
    for (site_id, id) in threads::lapsed(db).await? {
        if let Err(error) = end_if_idle(sites, conversations, &site_id, &id).await {
            tracing::error!(site = site_id, conversation = id, "cannot end a wait: {error:#}");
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
    draft.queue_write(threads::still_lapsed(id));
    match draft.memory().staff.person {
        Person::Joined => announce(&mut draft, &["inbox.stepped_away", "inbox.will_answer"], HAS_LEFT),
        _ => announce(&mut draft, &["inbox.nobody", "inbox.will_answer"], NOBODY_JOINED),
    }
    set_person(&mut draft, Person::Reading);
    draft.commit().await.map(drop)
}

/// A change to a thread that comes from outside the shopper's turns. A second message with the same `id`
/// is dropped.
pub enum Step<'a> {
    TakeOver,
    /// Takes over too.
    Reply {
        id: &'a str,
        author: &'a Account,
        text: String,
    },
    HandBack,
    /// Hands back too.
    Close,
    /// The shopper writes on the page that a mail links to.
    Answer {
        id: &'a str,
        text: String,
    },
    /// The shopper starts a new conversation.
    Leave,
}

#[derive(PartialEq)]
pub enum Taken {
    Yes,
    /// The conversation has been deleted.
    Gone,
    /// The shopper's turn did not end in time.
    Busy,
}

/// Takes a step between the shopper's turns. Joining stops a turn that the assistant is taking; any other
/// turn, and a write on its way, is waited for.
pub async fn take(
    conversations: &Conversations,
    site: &Arc<Site>,
    conversation_id: &str,
    step: &Step<'_>,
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
                && conversation.channel.is_chat()
                && matches!(step, Step::TakeOver | Step::Reply { .. })
            {
                conversations.stop_turn(&conversation).await?;
            }
        } else {
            let mut draft = conversations.draft(site, conversation);
            apply(&mut draft, step).await?;
            if draft.commit().await? {
                return Ok(Taken::Yes);
            }
        }
        sleep(Duration::from_millis(100)).await;
    }
    Ok(Taken::Busy)
}

async fn apply(draft: &mut Draft, step: &Step<'_>) -> Result<()> {
    match step {
        Step::Reply { id, .. } | Step::Answer { id, .. } if draft.memory().has_seen(id) => {}
        Step::Reply { id, author, text } => {
            draft.memory_mut().note_request(id);
            join(draft);
            messages::add_reply(draft, author, text);
        }
        Step::Answer { id, text } => {
            draft.memory_mut().note_request(id);
            let entry = Entry { speaker: Speaker::Shopper, text: paragraph(text), ..Entry::default() };
            draft.add(entry, &[note("The shopper answered the shop's staff by mail.")]);
            messages::pass_on(draft, text, true);
        }
        Step::TakeOver => join(draft),
        Step::HandBack => hand_back(draft),
        Step::Close => close(draft).await?,
        Step::Leave => set_person(draft, Person::Left),
    }
    Ok(())
}

fn join(draft: &mut Draft) {
    raise(draft, ThreadState::Read);
    match (draft.conversation().channel, draft.memory().staff.person) {
        (Channel::Lead, _) | (_, Person::Left) => {}
        (Channel::Agent, _) => set_person(draft, Person::Reading),
        (Channel::Widget | Channel::Preview, person) => {
            if person != Person::Joined {
                announce(
                    draft,
                    &["inbox.joined"],
                    "A person from the shop has joined, and answers in your place.",
                );
            }
            set_person(draft, Person::Joined);
        }
    }
}

async fn close(draft: &mut Draft) -> Result<()> {
    if draft.memory().staff.person == Person::Awaited {
        announce(draft, &["inbox.nobody"], NOBODY_JOINED);
    }
    hand_back(draft);
    // A shopper who has yet to see the last reply may answer it, which opens the thread again.
    let thread = threads::find(draft.db(), &draft.conversation().id).await?;
    if !thread.is_some_and(|thread| thread.has_unseen_reply()) {
        set_person(draft, Person::Away);
    }
    raise(draft, ThreadState::Closed);
    Ok(())
}
