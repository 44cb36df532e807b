//! An admitted agent's message becomes a turn like a shopper's, and the turn's entries become the reply.

use anyhow::{Context, Result};
use tokio::sync::oneshot;
use webnav_muretai::Answer;
use webnav_protocol::{Entry, MAX_MESSAGE_CHARS, Speaker};

use super::command::{Command, new_code};
use super::visitor::{BUSY, Visitor};
use super::wording::{self, HOW_TO_CALL, Reply};
use crate::actions::gate::Caller;
use crate::clock;
use crate::conversation::{self, Action, Request, Turn, Visit, paragraph};
use crate::inbox;
use crate::store::agents::Correspondent;
use crate::store::calls::Asker;
use crate::store::confirmations::Stage;
use crate::store::receipts::{self, Offer};

/// Tells the model who it is talking to, where a page would say what is on screen.
const SURROUNDINGS: &str =
    "The shopper is a software agent. It reads cards as text and confirms with a code.";

const UNKNOWN: &str = "The outcome is unknown: the write may have gone through. Send the same code again in \
    a minute to learn what became of it. That never runs it twice.";

/// Where the answer goes, unless the agent has hung up.
type Line = oneshot::Sender<Result<Answer>>;

pub(super) async fn answer(mut visitor: Visitor) -> Result<Answer> {
    visitor.site = visitor.app.with_tools(visitor.site.clone()).await?;
    let (line, answered) = oneshot::channel();
    // In its own task, so that an agent that hangs up cannot strand the turn.
    tokio::spawn(async move {
        let answer = take_turn(&visitor, &line).await;
        let _ = line.send(answer);
    });
    answered.await?
}

/// What a message comes to: a request for the conversation, and remarks that end the reply.
struct Plan<'a> {
    request: Option<Request>,
    remarks: Reply<'a>,
}

async fn take_turn(visitor: &Visitor, line: &Line) -> Result<Answer> {
    let Visitor { app, site, did, conversation_id, .. } = visitor;
    while let Some((conversation, correspondent)) = visitor.when_idle().await? {
        // Made anew for each try, because the turn that got there first may have used the code.
        let plan = plan(visitor).await?;
        let caller = Caller {
            asker: Asker::SignedAgent,
            conversation_id: conversation_id.clone(),
            agent: Some(did.clone()),
            ..Caller::server()
        };
        let visit = Visit { caller, page: String::new(), context: SURROUNDINGS.to_owned() };
        let mut turn = Turn::new(app.clone(), site.clone(), visit, conversation);
        if !matches!(plan.request, Some(Request::Message(_))) {
            let shown: String = visitor.text().chars().take(MAX_MESSAGE_CHARS).collect();
            turn.add(Entry { speaker: Speaker::Shopper, text: paragraph(&shown), ..Entry::default() }, &[]);
        }
        plan.request.iter().for_each(|request| conversation::receive(&mut turn, "", request));
        let correspondent = Correspondent { held: 0, ..correspondent };
        turn.also(correspondent.put(conversation_id, &site.id));
        if turn.begin().await?.is_some() {
            let may_write = matches!(plan.request, Some(Request::Choice { action: Action::Confirm(_), .. }));
            let mut answer = None;
            turn.run(async |turn| {
                answer = Some(work(turn, visitor, plan, correspondent, line).await?);
                Ok(())
            })
            .await;
            return answer
                .or_else(|| may_write.then(|| visitor.answer(UNKNOWN)))
                .context("its turn broke off");
        }
    }
    Ok(visitor.answer(BUSY))
}

async fn plan(visitor: &Visitor) -> Result<Plan<'_>> {
    let (site, text) = (&visitor.site, visitor.text());
    let mut remarks = Reply::new(site);
    let find = async |code| visitor.app.store.offer(&site.id, &visitor.did, code).await;
    let command = Command::read(text);
    let action = match &command {
        Command::Tools => {
            site.tools.enabled().for_each(|tool| remarks.describe(tool));
            None
        }
        Command::BadCall(cause) => {
            remarks.say(&format!("That is no tool call: {cause}. {HOW_TO_CALL}"));
            None
        }
        Command::Call { tool, arguments } => {
            // The gate refuses these too, but its card is for a shopper and leaves the cause out.
            if let Some((tool, Err(cause))) = site.tools.get(tool).map(|tool| (tool, tool.check(arguments))) {
                remarks.say(&format!("The arguments do not fit: {cause}"));
                remarks.describe(tool);
            }
            Some(Action::Call { tool: tool.clone(), arguments: arguments.clone() })
        }
        Command::Confirm(code) => pending(find(code).await?, &mut remarks).map(Action::Confirm),
        // An order's number can look like a code.
        Command::Cancel(code) => match find(code).await? {
            None => return Ok(message(text, remarks)),
            offer => pending(offer, &mut remarks).map(Action::Cancel),
        },
        Command::Message => return Ok(message(text, remarks)),
    };
    let request = action.map(|action| Request::Choice { action, entry: 0, values: Vec::new() });
    Ok(Plan { request, remarks })
}

fn message<'a>(text: &str, mut remarks: Reply<'a>) -> Plan<'a> {
    let fits = (1..=MAX_MESSAGE_CHARS).contains(&text.chars().count());
    if !fits {
        remarks.say(&wording::wrong_length());
    }
    Plan { request: fits.then(|| Request::Message(text.to_owned())), remarks }
}

/// The confirmation that a code can still settle. Otherwise `remarks` says why there is none.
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
    visitor: &Visitor,
    plan: Plan<'_>,
    correspondent: Correspondent,
    line: &Line,
) -> Result<Answer> {
    if let Some(Request::Choice { action: Action::Confirm(id), .. }) = &plan.request {
        turn.also(receipts::accept(id, &visitor.knock.message));
    }
    if let Some(request) = plan.request {
        conversation::handle(turn, request).await?;
    }
    turn.save().await?;

    let (mut reply, mut offers) = (Reply::new(&visitor.site), Vec::new());
    let pending = visitor.app.store.confirmations_in(&visitor.conversation_id, Stage::Pending).await?;
    let (mut asks_for_person, mut has_heard_from_person) = (false, false);
    for mut entry in visitor.undelivered(&correspondent).await? {
        let mut actions = entry.card.iter().flat_map(|card| &card.buttons).filter_map(wording::action);
        asks_for_person |= actions.any(|action| matches!(action, Action::SendToPerson));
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
    if asks_for_person || has_heard_from_person {
        inbox::file_from_agent(turn, &visitor.did, visitor.text(), asks_for_person).await?;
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
    let answer = visitor.answer(&reply.text());
    // What an agent that has hung up would miss comes with its next answer.
    if !line.is_closed() {
        for (confirmation_id, code) in offers {
            turn.also(receipts::offer(confirmation_id, &visitor.site.id, &code, &answer.message));
        }
        let told = Correspondent { delivered: turn.conversation.revision, ..correspondent };
        turn.also(told.put(&visitor.conversation_id, &visitor.site.id));
    }
    turn.save().await?;
    Ok(answer)
}
