//! Asks the gate for a tool on a turn's behalf, and puts the verdict in the transcript.

use anyhow::Result;
use serde_json::Value;
use tokio::task::JoinHandle;
use webnav_model::Message;
use webnav_protocol::{Card, Entry, Speaker, Tone};

use super::offering;
use crate::base::clock::{self, MINUTE, Millis};
use crate::button::ButtonCommand;
use crate::conversation::{AwaitingLogin, Turn, note};
use crate::shop::call_log::{Asker, Outcome};
use crate::shop::gate::{self, Verdict};
use crate::shop::{Answer, Caller};

const LOGIN_WAIT: Millis = 10 * MINUTE;

/// A request to the gate. It has its own task, so that it is still logged when the shopper presses Stop.
pub struct Asked {
    asker: Asker,
    tool: String,
    arguments: Value,
    verdict: JoinHandle<Verdict>,
    /// This asks again for an earlier call, so it leaves the waiting cards for other arguments alone.
    is_repeat: bool,
}

/// What a call put in front of the shopper. After several calls, the last of these variants decides how
/// the turn goes on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shown {
    /// The gate did not send the call, and only the model is told.
    Refusal,
    Answer,
    /// A confirmation or a login card: the next step is the shopper's.
    Question,
    Stopped,
}

pub fn ask(turn: &Turn, asker: Asker, tool: &str, arguments: Value) -> Asked {
    let shop = turn.shop.clone();
    let caller = Caller { asker, ..turn.visit.caller.clone() };
    let (name, sent) = (tool.to_owned(), arguments.clone());
    let verdict = tokio::spawn(async move { gate::request(&shop, &caller, &name, sent).await });
    Asked { asker, tool: tool.to_owned(), arguments, verdict, is_repeat: false }
}

impl Asked {
    /// None if the shopper presses Stop first.
    pub(super) async fn verdict(&mut self, turn: &Turn) -> Result<Option<Verdict>> {
        if let Some(tool) = turn.shop.tools.get(&self.tool) {
            let strings = turn.strings();
            let key = if tool.ruling.needs_confirmation() { "chat.preparing" } else { "chat.running" };
            turn.set_status(strings.fill(key, &[("tool", &tool.title(strings))]));
        }
        tokio::select! {
            verdict = &mut self.verdict => Ok(Some(verdict?)),
            () = turn.stopped() => Ok(None),
        }
    }
}

/// Waits for the verdict and adds its card. `tell` wraps what the model learns of it.
pub async fn show(turn: &mut Turn, mut asked: Asked, tell: impl FnOnce(String) -> Message) -> Result<Shown> {
    let verdict = asked.verdict(turn).await?;
    show_verdict(turn, asked, verdict, tell).await
}

async fn show_verdict(
    turn: &mut Turn,
    asked: Asked,
    verdict: Option<Verdict>,
    tell: impl FnOnce(String) -> Message,
) -> Result<Shown> {
    let Asked { asker, tool, arguments, is_repeat, .. } = asked;
    match verdict {
        None => {
            turn.add(Entry::default(), &[tell("The shopper pressed Stop before this finished.".to_owned())]);
            Ok(Shown::Stopped)
        }
        Some(Verdict::NeedsConfirmation(proposal)) => {
            offering::offer(turn, proposal, is_repeat, tell).await?;
            Ok(Shown::Question)
        }
        Some(Verdict::Answered(mut answer)) => {
            let is_transient = answer.outcome == Outcome::Failed && answer.is_transient();
            // A model mends its own bad arguments; the shopper need not watch.
            answer.card.take_if(|card| {
                asker == Asker::Model && answer.outcome == Outcome::Refused && card.products.is_empty()
            });
            let told = tell(answer.told());
            if is_transient && let Some(card) = &mut answer.card {
                let again = ButtonCommand::Call { tool: tool.clone(), arguments: arguments.clone() };
                card.buttons.push(again.button(turn.strings().get("chat.retry")));
            }
            let shown = match answer.outcome {
                _ if answer.needs_login() => Shown::Question,
                Outcome::Refused if answer.card.is_none() => Shown::Refusal,
                _ => Shown::Answer,
            };
            add_answer(turn, &tool, arguments, *answer, Entry::default(), told);
            Ok(shown)
        }
    }
}

/// Adds the answer to a read or to a confirmed write, and remembers what later steps need of it.
pub(super) fn add_answer(
    turn: &mut Turn,
    tool: &str,
    arguments: Value,
    answer: Answer,
    entry: Entry,
    told: Message,
) {
    let (needs_login, result) = (answer.needs_login(), answer.result);
    let nothing_to_show =
        || Card { subtitle: turn.strings().get("chat.nothing_to_show").to_owned(), ..Card::default() };
    let is_silent = result.ok && entry.completed.is_none() && !matches!(told, Message::Result { .. });
    let card = answer.card.or_else(|| is_silent.then(nothing_to_show));
    let card_entry = turn.add(Entry { card, ..entry }, &[told]);
    let credential = turn.binding().credential;
    let (number, memory) = (turn.conversation().turn, turn.memory_mut());
    if result.ok {
        memory.learn(&arguments);
        memory.learn(&result.data);
    } else if needs_login {
        let (tool, expires_at) = (tool.to_owned(), clock::now() + LOGIN_WAIT);
        memory.await_login(AwaitingLogin {
            tool,
            arguments,
            credential,
            turn: number,
            card_entry,
            expires_at,
        });
    }
}

/// Runs a tool for a button or a form, with no model.
pub async fn press(turn: &mut Turn, tool: &str, arguments: Value) -> Result<()> {
    let mut asked = ask(turn, turn.visit.caller.asker, tool, arguments);
    let verdict = asked.verdict(turn).await?;
    show_pressed(turn, asked, verdict).await
}

/// As [`press`], for a call that the shopper has asked for before.
pub(super) async fn repeat(turn: &mut Turn, tool: &str, arguments: Value) -> Result<()> {
    let mut asked = Asked { is_repeat: true, ..ask(turn, turn.visit.caller.asker, tool, arguments) };
    let verdict = asked.verdict(turn).await?;
    show_pressed(turn, asked, verdict).await
}

pub(super) async fn show_pressed(turn: &mut Turn, asked: Asked, verdict: Option<Verdict>) -> Result<()> {
    let request = format!("The shopper pressed a button for {} {}.", asked.tool, asked.arguments);
    if show_verdict(turn, asked, verdict, |result| note(&format!("{request} Result: {result}"))).await?
        == Shown::Stopped
    {
        turn.say(Speaker::Notice, "chat.stopped");
    }
    Ok(())
}

/// Once the shopper has a new token, repeats the reads and offers the writes that met a login card.
pub async fn resume(turn: &mut Turn) -> Result<()> {
    let credential = turn.binding().credential;
    let is_new_token = |call: &mut AwaitingLogin| !credential.is_empty() && credential != call.credential;
    let waiting: Vec<_> = turn.memory_mut().awaiting_login.extract_if(.., is_new_token).collect();
    for call in waiting.into_iter().filter(|call| call.expires_at > clock::now()) {
        if let Some(mut entry) = turn.entry(call.card_entry).await? {
            let badge = turn.strings().get("chat.signed_in").to_owned();
            let signed_in =
                |card: Card| Card { tone: Tone::Muted, title: card.title, badge, ..Card::default() };
            let card = entry.card.take().map(signed_in);
            turn.replace_card(entry, card);
        }
        turn.save().await?;
        repeat(turn, &call.tool, call.arguments).await?;
        // Once only: a page that mints a token on each login card would otherwise loop.
        turn.memory_mut().awaiting_login.clear();
    }
    Ok(())
}

/// Whether what the shopper entered should stay on screen for another try.
pub(super) fn needs_mending(verdict: Option<&Verdict>) -> bool {
    match verdict {
        None => true,
        Some(Verdict::Answered(answer)) => !answer.result.ok && !answer.needs_login(),
        Some(Verdict::NeedsConfirmation(_)) => false,
    }
}
