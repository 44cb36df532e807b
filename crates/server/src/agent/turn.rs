//! An admitted agent's message becomes a turn like a shopper's, and the turn's entries become the reply.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::oneshot;
use webnav_muretai::Answer;
use webnav_protocol::{Entry, MAX_MESSAGE_CHARS, Speaker};

use super::command::{Command, new_code};
use super::correspondents::Correspondent;
use super::receipts::{self, Offer};
use super::sender::{BUSY, Sender};
use super::text_reply::{self, HOW_TO_CALL, PASSED_ON, Reply};
use crate::base::clock;
use crate::button::ButtonCommand;
use crate::conversation::{Person, Turn, Visit, paragraph};
use crate::dispatch::{self, Request};
use crate::inbox::{self, takeover};
use crate::shop::call_log::Asker;
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Caller, Shop};

/// Tells the model that it is talking to an agent. It takes the place of a page's context.
const SURROUNDINGS: &str =
    "The shopper is a software agent. It reads cards as text and confirms with a code.";

const UNKNOWN: &str = "The outcome is unknown: the write may have gone through. Send the same code again in \
    a minute to learn what became of it. That never runs it twice.";

/// Carries the answer to the HTTP handler. It is closed if the agent has hung up.
type Line = oneshot::Sender<Result<Answer>>;

pub(super) async fn answer(sender: Sender) -> Result<Answer> {
    let shop = sender.app.shops.with_tools(&sender.site).await?;
    let (line, answered) = oneshot::channel();
    // The turn runs in its own task, so that it ends properly even if the agent hangs up.
    tokio::spawn(async move {
        let answer = take_turn(&sender, &shop, &line).await;
        let _ = line.send(answer);
    });
    answered.await?
}

/// What to do about a message: the request to run, if any, and remarks to put at the end of the reply.
struct Plan<'a> {
    request: Option<Request>,
    remarks: Reply<'a>,
}

async fn take_turn(sender: &Sender, shop: &Arc<Shop>, line: &Line) -> Result<Answer> {
    let Sender { app, site, did, conversation_id, .. } = sender;
    while let Some((conversation, correspondent)) = sender.when_idle().await? {
        // The plan is made again on each try, because another turn may have used the code meanwhile.
        let plan = plan(sender, shop).await?;
        let caller = Caller {
            asker: Asker::SignedAgent,
            conversation_id: conversation_id.clone(),
            agent: Some(did.clone()),
            ..Caller::server()
        };
        let visit = Visit { caller, page: String::new(), context: SURROUNDINGS.to_owned() };
        let mut draft = app.conversations.draft(&shop.site, conversation);
        if !matches!(plan.request, Some(Request::Message(_))) {
            let shown: String = sender.text().chars().take(MAX_MESSAGE_CHARS).collect();
            draft.add(Entry { speaker: Speaker::Shopper, text: paragraph(&shown), ..Entry::default() }, &[]);
        }
        plan.request.iter().for_each(|request| dispatch::receive(&mut draft, shop, &visit, "", request));
        let correspondent = Correspondent { held: 0, ..correspondent };
        draft.queue_write(correspondent.put(conversation_id, &site.id));
        if let Some((turn, _)) = draft.begin(shop.clone(), visit).await? {
            let may_write =
                matches!(plan.request, Some(Request::Choice { command: ButtonCommand::Confirm(_), .. }));
            let mut answer = None;
            turn.run(async |turn| {
                answer = Some(work(turn, sender, plan, correspondent, line).await?);
                Ok(())
            })
            .await;
            return answer
                .or_else(|| may_write.then(|| sender.answer(UNKNOWN)))
                .context("its turn broke off");
        }
    }
    Ok(sender.answer(BUSY))
}

async fn plan<'a>(sender: &Sender, shop: &'a Shop) -> Result<Plan<'a>> {
    let (site, text) = (&sender.site, sender.text());
    let mut remarks = Reply::new(shop);
    let find = async |code| receipts::find_offer(&sender.app.db, &site.id, &sender.did, code).await;
    let command = Command::read(text);
    let action = match &command {
        Command::Tools => {
            shop.tools.enabled().for_each(|tool| remarks.describe(tool));
            None
        }
        Command::BadCall(cause) => {
            remarks.say(&format!("That is no tool call: {cause}. {HOW_TO_CALL}"));
            None
        }
        Command::Call { tool, arguments } => {
            // The gate refuses bad arguments too, but its card is written for a shopper and omits the cause.
            if let Some((tool, Err(cause))) = shop.tools.get(tool).map(|tool| (tool, tool.check(arguments))) {
                remarks.say(&format!("The arguments do not fit: {cause}"));
                remarks.describe(tool);
            }
            Some(ButtonCommand::Call { tool: tool.clone(), arguments: arguments.clone() })
        }
        Command::Confirm(code) => pending(find(code).await?, &mut remarks).map(ButtonCommand::Confirm),
        // An order number can look like a code, so "cancel" with an unknown code is an ordinary message.
        Command::Cancel(code) => match find(code).await? {
            None => return Ok(message(text, remarks)),
            offer => pending(offer, &mut remarks).map(ButtonCommand::Cancel),
        },
        Command::Message => return Ok(message(text, remarks)),
    };
    let request = action.map(|command| Request::Choice { command, entry: 0, values: Vec::new() });
    Ok(Plan { request, remarks })
}

fn message<'a>(text: &str, mut remarks: Reply<'a>) -> Plan<'a> {
    let fits = (1..=MAX_MESSAGE_CHARS).contains(&text.chars().count());
    if !fits {
        remarks.say(&text_reply::wrong_length());
    }
    Plan { request: fits.then(|| Request::Message(text.to_owned())), remarks }
}

/// Returns the id of the offer's confirmation if it is still pending. Otherwise it explains why in `remarks`.
fn pending(offer: Option<Offer>, remarks: &mut Reply) -> Option<String> {
    match offer {
        Some(Offer { stage: Stage::Pending, confirmation_id, .. }) => return Some(confirmation_id),
        Some(Offer { stage, order_id, .. }) => {
            let order = if order_id.is_empty() { order_id } else { format!(" Order: {order_id}.") };
            remarks.say(&format!(
                "That code is spent, so nothing was sent now. Outcome: {}.{order}",
                stage.name()
            ));
        }
        None => remarks.say("Your DID was given no such code, so nothing was sent."),
    }
    None
}

/// Runs inside the turn, so that no other message's entries can slip into this reply.
async fn work(
    turn: &mut Turn,
    sender: &Sender,
    plan: Plan<'_>,
    correspondent: Correspondent,
    line: &Line,
) -> Result<Answer> {
    if let Some(Request::Choice { command: ButtonCommand::Confirm(id), .. }) = &plan.request {
        turn.queue_write(receipts::accept(id, &sender.knock.message));
    }
    let is_for_staff =
        matches!(plan.request, Some(Request::Message(_))) && turn.memory().staff.person == Person::Joined;
    if let Some(request) = plan.request {
        dispatch::handle(&sender.app.assistant, turn, request).await?;
    }
    turn.save().await?;

    let shop = turn.shop.clone();
    let (mut reply, mut offers) = (Reply::new(&shop), Vec::new());
    let pending = confirmations::in_stage(&sender.app.db, &sender.conversation_id, Stage::Pending).await?;
    let (mut asks_for_person, mut has_heard_from_person) = (false, false);
    for mut entry in sender.undelivered(&correspondent).await? {
        let mut actions = entry.card.iter().flat_map(|card| &card.buttons).filter_map(text_reply::command);
        asks_for_person |= actions.any(|action| matches!(action, ButtonCommand::SendToPerson));
        has_heard_from_person |= entry.speaker == Speaker::Person;
        match pending.iter().find(|write| write.entry == entry.id) {
            Some(write) => {
                let code = new_code();
                reply.offer(entry.card.take().unwrap_or_default(), write, &code);
                offers.push((&write.id, code));
            }
            None => reply.entry(entry),
        }
    }
    if asks_for_person {
        inbox::file_from_agent(turn, &sender.did, sender.text(), true).await?;
        takeover::set_person(turn, Person::Reading);
    }
    if is_for_staff {
        reply.say(PASSED_ON);
    }
    reply.say(&plan.remarks.text());
    if offers.is_empty() {
        if pending.iter().any(|write| write.expires_at > clock::now()) {
            reply.say(
                "A write is waiting. It runs only if you send \"confirm\" and its code, and nothing else.",
            );
        }
        reply.name_tools();
    }
    if reply.is_empty() {
        reply.say("The shop has nothing to add.");
    }
    let answer = sender.answer(&reply.text());
    // If the agent has hung up, the entries stay undelivered and go out with its next answer.
    if !line.is_closed() {
        for (confirmation_id, code) in offers {
            turn.queue_write(receipts::offer(confirmation_id, &sender.site.id, &code, &answer.message));
        }
        if has_heard_from_person {
            takeover::agent_has_read(turn);
        }
        let told = Correspondent { delivered: turn.conversation().revision, ..correspondent };
        turn.queue_write(told.put(&sender.conversation_id, &sender.site.id));
    }
    turn.save().await?;
    Ok(answer)
}
