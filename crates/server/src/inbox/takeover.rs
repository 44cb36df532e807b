//! The merchant's side: taking a conversation over, replying, and handing it back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};
use webnav_protocol::{Entry, Speaker};

use crate::app::App;
use crate::assistant::note;
use crate::clock::{self, MINUTE, Millis};
use crate::conversation::{Turn, paragraph};
use crate::site::Site;
use crate::store::conversations::Channel;
use crate::store::inbox::{self, Person, ThreadState};

/// How long a shopper's stream stays open for a person who has not joined.
const WAITING: Millis = 15 * MINUTE;
/// How long a person keeps a conversation without replying.
pub const SILENCE: Millis = 10 * MINUTE;

/// Marks the thread unread if a person is expected to read the shopper's message. True if that person
/// has the conversation, so that the assistant must keep quiet.
pub fn passes_message_on(turn: &mut Turn) -> bool {
    let person = turn.conversation.memory.reaching.person;
    if person != Person::Away {
        raise(turn, ThreadState::Unread);
    }
    person == Person::Joined
}

pub(super) fn set_person(turn: &mut Turn, person: Person) {
    let lapses_at = match person {
        Person::Away => 0,
        Person::Awaited => clock::now() + WAITING,
        Person::Joined => clock::now() + SILENCE,
    };
    turn.conversation.memory.reaching.person = person;
    turn.also(inbox::set_person(&turn.conversation.id, person, lapses_at));
}

fn raise(turn: &mut Turn, state: ThreadState) {
    turn.also(inbox::raise(&turn.conversation.id, &turn.site.id, state, clock::now()));
}

fn announce(turn: &mut Turn, key: &str, event: &str) {
    let text = paragraph(turn.strings().get(key));
    turn.add(Entry { speaker: Speaker::Notice, text, ..Entry::default() }, &[note(event)]);
}

/// Ends a wait or a takeover. The string `key` tells the shopper of a takeover's end.
pub(super) fn release(turn: &mut Turn, key: &str) {
    match turn.conversation.memory.reaching.person {
        Person::Away => {}
        Person::Awaited => {
            announce(turn, "inbox.nobody", "Nobody from the shop joined. Its staff have the form.")
        }
        Person::Joined => announce(turn, key, "The person from the shop has left. You answer again."),
    }
    set_person(turn, Person::Away);
}

pub(super) async fn end_lapsed(app: &App) -> Result<()> {
    for (site_id, id) in app.store.lapsed_threads(clock::now()).await? {
        if let Err(error) = end_if_idle(app, &site_id, &id).await {
            tracing::error!(site = site_id, conversation = id, "cannot end a takeover: {error:#}");
        }
    }
    Ok(())
}

/// One that is busy, or that changes meanwhile, is seen again on the next look.
async fn end_if_idle(app: &App, site_id: &str, id: &str) -> Result<()> {
    let Some(site) = app.site(site_id).await? else { return Ok(()) };
    let Some(idle) = app.store.conversation(site_id, id).await?.filter(|it| !it.is_busy()) else {
        return Ok(());
    };
    let mut turn = Turn::outside(app, &site, idle);
    turn.also(inbox::still_lapsed(id, clock::now()));
    release(&mut turn, "inbox.stepped_away");
    turn.commit().await.map(drop)
}

pub enum Step {
    TakeOver,
    /// Takes over too. A second reply with the same `id` is dropped.
    Reply {
        id: String,
        text: String,
    },
    HandBack,
    /// Hands back too.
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

/// Takes a step between the shopper's turns. Joining stops a turn that the assistant is taking; any other
/// turn, and a write on its way, is waited for.
pub async fn take(app: &App, site: &Arc<Site>, conversation_id: &str, step: &Step) -> Result<Taken> {
    let give_up_at = Instant::now() + app.config.write_timeout() * 2;
    while Instant::now() < give_up_at {
        let Some(conversation) = app.store.conversation(&site.id, conversation_id).await? else {
            return Ok(Taken::Gone);
        };
        if conversation.is_busy() {
            let memory = &conversation.memory;
            let is_answering = memory.reaching.person != Person::Joined && !memory.last_message.is_empty();
            if is_answering
                && conversation.channel == Channel::Widget
                && matches!(step, Step::TakeOver | Step::Reply { .. })
            {
                app.stop_turn(&conversation).await?;
            }
        } else {
            let mut turn = Turn::outside(app, site, conversation);
            apply(&mut turn, step);
            if turn.commit().await? {
                return Ok(Taken::Yes);
            }
        }
        sleep(Duration::from_millis(100)).await;
    }
    Ok(Taken::Busy)
}

fn apply(turn: &mut Turn, step: &Step) {
    match step {
        Step::TakeOver => join(turn),
        Step::Reply { id, .. } if turn.conversation.memory.has_seen(id) => {}
        Step::Reply { id, text } => {
            turn.conversation.memory.note_request(id);
            // An agent is not waiting on the line: it reads the reply when it next writes.
            match turn.conversation.channel {
                Channel::Agent => raise(turn, ThreadState::Read),
                _ => join(turn),
            }
            let told = note(&format!("The person from the shop wrote to the shopper: {text}"));
            turn.add(Entry { speaker: Speaker::Person, text: paragraph(text), ..Entry::default() }, &[told]);
        }
        Step::HandBack => release(turn, "inbox.handed_back"),
        Step::Close => {
            release(turn, "inbox.handed_back");
            raise(turn, ThreadState::Closed);
        }
    }
}

fn join(turn: &mut Turn) {
    if turn.conversation.memory.reaching.person != Person::Joined {
        announce(turn, "inbox.joined", "A person from the shop has joined, and answers in your place.");
    }
    raise(turn, ThreadState::Read);
    set_person(turn, Person::Joined);
}
