//! From a shop's reply, or the lack of one, to the gate's answer.

use serde_json::Value;
use webnav_cards::{ToolResult, listings, redact};
use webnav_connectors::{Error, bulk};

use super::call_log::Outcome;
use super::caller::{redacted_error, secrets_of};
use super::{Answer, Caller, LIST_PRODUCTS, Shop, Tool, code};

pub(super) fn read(
    shop: &Shop,
    caller: &Caller,
    tool: &Tool,
    is_write: bool,
    reply: Result<Value, Error>,
) -> Answer {
    let (strings, secrets) = (shop.site.strings(caller.lang), secrets_of(&shop.site, caller.token.as_ref()));
    let mut raw = match reply {
        Ok(raw) => raw,
        Err(error) => {
            let Error { code, cause, may_have_run, .. } = redacted_error(error, &secrets);
            if is_write && may_have_run {
                return Answer::unknown(&code, cause, strings);
            }
            let message = strings.get(if is_write { "chat.write_failed" } else { "chat.read_failed" });
            return Answer::error(Outcome::Failed, &code, message, cause, strings);
        }
    };
    if is_write && raw.as_object().is_none_or(serde_json::Map::is_empty) {
        let cause = "The server's reply could not be read: its result is empty or not an object.";
        return Answer::unknown(code::UNREADABLE, cause.to_owned(), strings);
    }
    let is_large = bulk::is_large(&raw);
    bulk::blocking_if(is_large, || {
        redact(&mut raw, &secrets);
        let mut result = ToolResult::read(raw);
        if is_write && result.is_ambiguous && result.error_code.as_deref() != Some(code::AUTH_REQUIRED) {
            let cause = "The server's reply reads as a success and as a failure: answer `ok: true`, or \
                         `ok: false` with the error.";
            return Answer::unknown(code::UNREADABLE, cause.to_owned(), strings);
        }
        let mut drawn = shop.with_card_context(caller.lang, |context| context.card(tool.name(), &result));
        // A read's bare values get the tool's title. A write's need none, since they follow its confirmation.
        if !is_write
            && result.display.is_none()
            && let Some(card) = &mut drawn.card
            && card.title.is_empty()
            && !card.fields.is_empty()
        {
            card.title = tool.title(strings);
        }
        let listings = (tool.name() == LIST_PRODUCTS).then(|| listings(&result)).flatten();
        if is_large {
            result.display.iter_mut().chain([&mut result.data]).for_each(bulk::cut_lists);
        }
        let message = (!result.ok && !result.message.is_empty()).then(|| result.message.clone());
        Answer {
            outcome: if result.ok { Outcome::Ok } else { Outcome::Failed },
            card: drawn.card,
            notes: message.into_iter().chain(drawn.notes).collect(),
            listings,
            result,
        }
    })
}
