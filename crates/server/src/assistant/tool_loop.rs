//! The tool-calling loop: the model speaks, its calls go to the gate, and it speaks again.

use anyhow::Result;
use webnav_cards::markdown;
use webnav_model::{Message, Request, ToolCall, estimate_tokens, trim};
use webnav_protocol::{Card, Entry, Speaker};

use super::briefing::Progress;
use super::model_breaker::ModelBreaker;
use super::own_tools::OwnTool;
use super::reply::{self, End};
use super::tool_offer::ToolOffer;
use super::{Assistant, Understander, prompt, token_use};
use crate::base::{METRICS, clock};
use crate::checkout::calling::{self, Asked, Shown};
use crate::conversation::{Turn, entries};
use crate::shop::call_log::Asker;

const MAX_STEPS: usize = 6;
const MAX_CALLS: usize = 12;
const HISTORY_TOKENS: usize = 6000;
/// History is read from a multiple of this many entries, so that its start seldom moves.
const RECALL_STRIDE: u32 = 200;

pub(super) enum Ended {
    Answered,
    /// The reply was stopped or cut off, and the shopper has been offered Retry.
    WithRetry,
    /// The model failed, said nothing, or used up its steps or the budget.
    WithoutAnswer,
}

impl Assistant {
    pub(super) async fn converse(
        &self,
        turn: &mut Turn,
        breaker: &ModelBreaker,
        mut budget_left: i64,
        progress: &mut Progress,
    ) -> Result<Ended> {
        let site = turn.site.clone();
        let system = prompt::system(&site);
        let offer = self.tools.get_or_make(&site, |_| Ok(ToolOffer::new(&turn.shop)))?;
        let mut history = earlier_messages(turn).await?;
        let mut calls_left = MAX_CALLS;
        for _ in 0..MAX_STEPS {
            history.extend(turn.take_model_messages());
            let messages = trim(&history, HISTORY_TOKENS);
            let tools = &offer.for_conversation(messages, &turn.shop);
            let reply =
                reply::stream(turn, &breaker.model, Request { system: &system, messages, tools }).await;
            let (calls, tokens) = match &reply.end {
                End::Complete { calls, tokens, .. } => (calls.clone(), *tokens as i64),
                End::Failed(_) if reply.text.is_empty() => (Vec::new(), 0),
                // The provider bills a reply that was cut off, and does not say how much.
                _ => (
                    Vec::new(),
                    estimate_tokens(&(serde_json::to_string(messages)? + &system + &reply.text)) as i64,
                ),
            };
            budget_left -= tokens;
            METRICS.model_tokens.inc_by(tokens as u64);
            turn.queue_write(token_use::add(&site.id, tokens, clock::now()));
            let has_spoken = !reply.text.trim().is_empty();
            progress.has_spoken |= has_spoken;
            if has_spoken || !calls.is_empty() {
                let card = (has_spoken && !progress.sources.is_empty())
                    .then(|| Card { buttons: progress.sources.split_off(0), ..Card::default() });
                let entry = Entry { text: markdown::render(&reply.text), card, ..Entry::default() };
                turn.add(entry, &[Message::Assistant { text: reply.text, calls: calls.clone() }]);
            }
            match reply.end {
                End::Complete { is_cut, .. } => {
                    breaker.answered();
                    if is_cut {
                        turn.offer_retry("chat.cut_short");
                        return Ok(Ended::WithRetry);
                    }
                }
                End::Stopped => return Ok(stopped(turn)),
                End::Failed(cause) => {
                    breaker.failed(&cause);
                    if has_spoken {
                        turn.say(Speaker::Notice, "chat.cut_short");
                    }
                    return Ok(Ended::WithoutAnswer);
                }
            }
            if calls.is_empty() {
                // A search that only the model saw leaves the shopper with nothing.
                let has_answered = has_spoken || turn.has_shown_card();
                return Ok(if has_answered { Ended::Answered } else { Ended::WithoutAnswer });
            }
            if has_spoken {
                turn.save().await?;
            }
            match run_calls(turn, &self.understander, &offer, calls, &mut calls_left, progress).await? {
                Shown::Refusal | Shown::Answer => {}
                Shown::Question => return Ok(Ended::Answered),
                Shown::Stopped => return Ok(stopped(turn)),
            }
            if budget_left <= 0 {
                break;
            }
            turn.set_status(String::new());
        }
        Ok(Ended::WithoutAnswer)
    }
}

/// What the model was told in the latest of the turns before this one.
async fn earlier_messages(turn: &Turn) -> Result<Vec<Message>> {
    let last = turn.last_earlier_entry();
    if last == 0 {
        return Ok(Vec::new());
    }
    let after = (last / RECALL_STRIDE).saturating_sub(1) * RECALL_STRIDE;
    entries::model_messages_between(turn.db(), &turn.conversation().id, after, last).await
}

fn stopped(turn: &mut Turn) -> Ended {
    let why = if turn.is_server_stopping() { "chat.interrupted" } else { "chat.stopped" };
    turn.offer_retry(why);
    Ended::WithRetry
}

enum Running {
    AtGate(Asked),
    Own(OwnTool),
    OverLimit,
}

/// Starts all the calls at once, and shows each answer in the order asked.
async fn run_calls(
    turn: &mut Turn,
    understander: &Understander,
    offer: &ToolOffer,
    calls: Vec<ToolCall>,
    calls_left: &mut usize,
    progress: &mut Progress,
) -> Result<Shown> {
    let begin = |call: ToolCall| {
        let running = match (calls_left.checked_sub(1), OwnTool::named(&call.name, &turn.shop)) {
            (None, _) => Running::OverLimit,
            (_, Some(tool)) => Running::Own(tool),
            (_, None) => {
                Running::AtGate(calling::ask(turn, Asker::Model, &call.name, call.arguments.clone()))
            }
        };
        *calls_left = calls_left.saturating_sub(1);
        (call, running)
    };
    let running: Vec<_> = calls.into_iter().map(begin).collect();
    let mut all = Shown::Answer;
    for (ToolCall { id, name, arguments, .. }, running) in running {
        let tell = |content| Message::Result { call_id: id, name: name.clone(), content };
        match running {
            Running::AtGate(asked) => {
                let shown = calling::show(turn, asked, tell).await?;
                progress.awaits_shopper |= shown == Shown::Question;
                if shown == Shown::Answer {
                    progress.answered_tools.push(name);
                }
                all = all.max(shown);
            }
            Running::Own(tool) => {
                all = all.max(tool.run(turn, understander, offer, &arguments, progress, tell).await?)
            }
            Running::OverLimit => {
                turn.add(Entry::default(), &[tell(format!("Not run: a turn may make {MAX_CALLS} calls."))]);
                continue;
            }
        }
        turn.save().await?;
    }
    Ok(all)
}
