//! The tool-calling loop: the model speaks, its calls go to the gate, and it speaks again.

use anyhow::Result;
use webnav_cards::markdown;
use webnav_model::{Message, Request, ToolCall, estimate_tokens, trim};
use webnav_protocol::{Button, Card, Entry};

use super::own_tools::{self, OwnTool};
use super::reply::{self, End};
use super::{ModelLink, prompt};
use crate::clock;
use crate::conversation::{self, Asked, Shown, Turn};
use crate::operations::metrics::METRICS;
use crate::store::calls::Asker;
use crate::store::token_use;

const MAX_STEPS: usize = 6;
const MAX_CALLS: usize = 12;
const HISTORY_TOKENS: usize = 6000;

#[derive(PartialEq)]
pub(super) enum Ended {
    Answered,
    /// The model failed, said nothing, or used up its steps or the budget.
    WithoutAnswer,
}

pub(super) async fn converse(turn: &mut Turn, link: &ModelLink, mut budget_left: i64) -> Result<Ended> {
    let site = turn.site.clone();
    let system = prompt::system(&site);
    let tools = site.tools.for_model.get_or_init(|| own_tools::offer(&site));
    turn.recall().await?;
    let (mut calls_left, mut sources) = (MAX_CALLS, Vec::new());
    for _ in 0..MAX_STEPS {
        let messages = trim(turn.history(), HISTORY_TOKENS);
        let reply = reply::stream(turn, &link.model, Request { system: &system, messages, tools }).await;
        let (calls, tokens) = match &reply.end {
            End::Complete { calls, tokens } => (calls.clone(), *tokens as i64),
            End::Failed(_) if reply.text.is_empty() => (Vec::new(), 0),
            // The provider bills a reply that was cut off, and does not say how much.
            _ => (
                Vec::new(),
                estimate_tokens(&(serde_json::to_string(messages)? + &system + &reply.text)) as i64,
            ),
        };
        budget_left -= tokens;
        METRICS.model_tokens.inc_by(tokens as u64);
        turn.also(token_use::add(&site.id, tokens, clock::now()));
        let has_spoken = !reply.text.trim().is_empty();
        if has_spoken || !calls.is_empty() {
            let card = (has_spoken && !sources.is_empty())
                .then(|| Card { buttons: sources.split_off(0), ..Card::default() });
            let entry = Entry { text: markdown::render(&reply.text), card, ..Entry::default() };
            turn.add(entry, &[Message::Assistant { text: reply.text, calls: calls.clone() }]);
        }
        match reply.end {
            End::Complete { .. } => link.answered(),
            End::Stopped => return Ok(stopped(turn)),
            End::Failed(cause) => {
                link.failed(&cause);
                return Ok(Ended::WithoutAnswer);
            }
        }
        if calls.is_empty() {
            // A search that only the model saw leaves the shopper with nothing.
            let has_answered = has_spoken || turn.has_shown_card;
            return Ok(if has_answered { Ended::Answered } else { Ended::WithoutAnswer });
        }
        if has_spoken {
            turn.save().await?;
        }
        match run_calls(turn, calls, &mut calls_left, &mut sources).await? {
            Shown::Answer => {}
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

fn stopped(turn: &mut Turn) -> Ended {
    turn.offer_retry(if turn.app.operations.stopping.has_begun() {
        "chat.interrupted"
    } else {
        "chat.stopped"
    });
    Ended::Answered
}

enum Running {
    AtGate(Asked),
    Own(OwnTool),
    OverLimit,
}

/// Starts all the calls at once, and shows each answer in the order asked.
async fn run_calls(
    turn: &mut Turn,
    calls: Vec<ToolCall>,
    calls_left: &mut usize,
    sources: &mut Vec<Button>,
) -> Result<Shown> {
    let begin = |call: ToolCall| {
        let running = match (calls_left.checked_sub(1), OwnTool::named(&call.name, &turn.site)) {
            (None, _) => Running::OverLimit,
            (_, Some(tool)) => Running::Own(tool),
            (_, None) => {
                Running::AtGate(conversation::ask(turn, Asker::Model, &call.name, call.arguments.clone()))
            }
        };
        *calls_left = calls_left.saturating_sub(1);
        (call, running)
    };
    let running: Vec<_> = calls.into_iter().map(begin).collect();
    let mut all = Shown::Answer;
    for (ToolCall { id, name, arguments, .. }, running) in running {
        let tell = |content| Message::Result { call_id: id, name, content };
        match running {
            Running::AtGate(asked) => all = all.max(conversation::show(turn, asked, tell).await?),
            Running::Own(tool) => all = all.max(tool.run(turn, &arguments, sources, tell).await?),
            Running::OverLimit => {
                turn.add(Entry::default(), &[tell(format!("Not run: a turn may make {MAX_CALLS} calls."))]);
                continue;
            }
        }
        turn.save().await?;
    }
    Ok(all)
}
