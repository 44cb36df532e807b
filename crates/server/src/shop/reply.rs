//! From a shop's reply, or the lack of one, to the gate's answer.

use serde_json::Value;
use webnav_cards::write::{WriteOutcome, read_answer};
use webnav_cards::{ToolResult, listings, redact};
use webnav_connectors::{Error, bulk};
use webnav_protocol::Card;

use super::call_log::Outcome;
use super::caller::{redacted_error, secrets_of};
use super::{Answer, Caller, LIST_PRODUCTS, Shop, Tool, code};

const ONLY_SENT: &str = "The reply does not show whether the write worked: answer `ok: true` or `ok: false`.";

/// `written` has the arguments of a write, and is None for a read.
pub(super) fn read(
    shop: &Shop,
    caller: &Caller,
    tool: &Tool,
    written: Option<&Value>,
    reply: Result<Value, Error>,
) -> Answer {
    let (strings, secrets) = (shop.site.strings(caller.lang), secrets_of(&shop.site, caller.token.as_ref()));
    let mut raw = match reply {
        Ok(raw) => raw,
        Err(error) => {
            let Error { code, cause, may_have_run, .. } = redacted_error(error, &secrets);
            let message = match written {
                Some(_) if may_have_run => return Answer::unknown(&code, cause, strings),
                Some(_) => "chat.write_failed",
                None => "chat.read_failed",
            };
            return Answer::error(Outcome::Failed, &code, strings.get(message), cause, strings);
        }
    };
    let is_large = bulk::is_large(&raw);
    bulk::blocking_if(is_large, || {
        redact(&mut raw, &secrets);
        let mut answer = match written {
            Some(arguments) => answer_to_write(shop, caller, tool, read_answer(tool.name(), arguments, raw)),
            None => answer_to_read(shop, caller, tool, ToolResult::read(raw)),
        };
        if is_large {
            answer.result.display.iter_mut().chain([&mut answer.result.data]).for_each(bulk::cut_lists);
        }
        answer
    })
}

fn answer_to_read(shop: &Shop, caller: &Caller, tool: &Tool, result: ToolResult) -> Answer {
    let mut answer = drawn(shop, caller, tool, result);
    // A read's bare values get the tool's title. A write's need none, since they follow its confirmation.
    if answer.result.display.is_none()
        && let Some(card) = &mut answer.card
        && card.title.is_empty()
        && !card.fields.is_empty()
    {
        card.title = tool.title(shop.site.strings(caller.lang));
    }
    if tool.name() == LIST_PRODUCTS {
        answer.listings = listings(&answer.result);
    }
    answer
}

fn answer_to_write(shop: &Shop, caller: &Caller, tool: &Tool, read: (WriteOutcome, ToolResult)) -> Answer {
    let ((outcome, result), strings) = (read, shop.site.strings(caller.lang));
    match outcome {
        WriteOutcome::Done | WriteOutcome::NotDone => drawn(shop, caller, tool, result),
        WriteOutcome::Sent => {
            let mut answer = Answer { outcome: Outcome::Sent, ..drawn(shop, caller, tool, result) };
            let words = [&*answer.result.message, &answer.result.text, ONLY_SENT];
            answer.notes.splice(..0, words.into_iter().filter(|it| !it.is_empty()).map(str::to_owned));
            let subtitle = strings.get("chat.sent_without_words").to_owned();
            answer.card.get_or_insert(Card { subtitle, ..Card::default() });
            answer
        }
        WriteOutcome::Unknown(cause) => {
            let is_thrown = result.error_code.as_deref() == Some(code::TOOL_ERROR);
            let code = if is_thrown { code::TOOL_ERROR } else { code::UNREADABLE };
            Answer::unknown(code, cause.to_owned(), strings).quoting(result, strings)
        }
    }
}

fn drawn(shop: &Shop, caller: &Caller, tool: &Tool, result: ToolResult) -> Answer {
    let drawn = shop.with_card_context(caller.lang, |context| context.card(tool.name(), &result));
    let message = (!result.ok && !result.message.is_empty()).then(|| result.message.clone());
    Answer {
        outcome: if result.ok { Outcome::Ok } else { Outcome::Failed },
        card: drawn.card,
        notes: message.into_iter().chain(drawn.notes).collect(),
        listings: None,
        result,
    }
}
