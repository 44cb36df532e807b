//! What pressing Confirm or Cancel does. A write is sent only if its card is still true.

use std::sync::Arc;

use anyhow::{Context, Result};
use webnav_cards::write::price_changes;
use webnav_protocol::{Entry, Speaker};

use super::concluding::conclude;
use super::settling::{close_unsent, find, redraw};
use super::{calling, offering};
use crate::base::clock::{self, Millis};
use crate::button::ButtonCommand;
use crate::conversation::{Turn, note};
use crate::shop::confirmation::{Confirmation, Decision};
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Answer, Proposal, Tool, call_log, code, doubts, gate};

pub async fn confirm(turn: &mut Turn, id: &str) -> Result<()> {
    let Some(write) = find(turn, id).await? else { return Ok(()) };
    let now = clock::now();
    match (write.decide(&turn.binding(), now), turn.shop.tools.get(&write.tool).cloned()) {
        (Decision::AlreadySettled, _) => Ok(()),
        (Decision::Expired, _) => close_unsent(turn, &write, Stage::Expired).await,
        (Decision::TokenMismatch, _) => refuse(turn, &write, code::TOKEN_MISMATCH, true).await,
        (Decision::Renew, _) => {
            refuse(turn, &write, code::TOKEN_MISMATCH, false).await?;
            renew(turn, write, "chat.renewed").await
        }
        (Decision::Send, None) => {
            close_unsent(turn, &write, Stage::Cancelled).await?;
            refuse(turn, &write, code::NO_SUCH_TOOL, true).await
        }
        (Decision::Send, Some(_)) if write.endpoint != turn.site.settings.actions.endpoint => {
            renew(turn, write, "chat.outdated").await
        }
        (Decision::Send, Some(tool)) => check_and_send(turn, &tool, write, now).await,
    }
}

/// `now` is when the shopper pressed Confirm, so that the card cannot expire during the checks.
async fn check_and_send(
    turn: &mut Turn,
    tool: &Arc<Tool>,
    mut write: Confirmation,
    now: Millis,
) -> Result<()> {
    turn.set_status(turn.strings().fill("chat.running", &[("tool", &tool.title(turn.strings()))]));
    let mut fresh = match gate::check_again(&turn.shop, &turn.visit.caller, tool, &write).await {
        Ok(fresh) => fresh,
        Err(answer) => return show_failed_check(turn, write, *answer).await,
    };
    fresh.cautions = price_changes(&write.quote, &fresh.quote, turn.strings());
    if !fresh.cautions.is_empty()
        || fresh.quote.len() != write.quote.len()
        || fresh.arguments != write.arguments
    {
        return offer_changed(turn, write, fresh).await;
    }
    let doubts = doubts::about(&turn.shop, &turn.visit.caller, &write).await?;
    if !doubts.keys.is_empty() && !doubts.keys.contains(&write.idempotency_key) {
        // The same write has left from another conversation since this card was shown.
        return renew(turn, write, "chat.outdated").await;
    }
    if doubts.keys.is_empty() {
        write.idempotency_key = doubts.key_by_user_id.unwrap_or(write.idempotency_key);
    }
    send(turn, tool, write, now).await
}

async fn send(turn: &mut Turn, tool: &Tool, write: Confirmation, now: Millis) -> Result<()> {
    redraw(turn, &write, Stage::Sending).await?;
    for doubt in doubts::record(&turn.shop, &turn.visit.caller, &write) {
        turn.queue_write(doubt);
    }
    let (binding, call) = (turn.binding(), call_log::write_log_entry(&turn.site, &turn.visit.caller, &write));
    let claim =
        |db, changes| async move { confirmations::claim(&db, write, &binding, &call, changes, now).await };
    let claimed = turn.save_with(claim).await?.context("the confirmation was settled elsewhere")?;
    let sending = claimed.confirmation().clone();
    let (answer, logged) = gate::send(&turn.shop, &turn.visit.caller, tool, claimed).await;
    // The gate gives up on a database that stays away. Storing the row with the card keeps the two alike.
    turn.queue_write(call_log::put(&logged));
    conclude(turn, sending, answer).await
}

/// The catalogue could not be read, or no longer has one of the products.
async fn show_failed_check(turn: &mut Turn, write: Confirmation, mut answer: Answer) -> Result<()> {
    close_unsent(turn, &write, Stage::Replaced).await?;
    if !answer.needs_login()
        && let Some(card) = &mut answer.card
    {
        card.title = turn.strings().get("chat.refused_title").to_owned();
        if card.products.is_empty() {
            card.buttons.push(ButtonCommand::Again(write.id).button(turn.strings().get("chat.review_again")));
        }
    }
    let for_model = note(&format!("The order was checked again at Confirm, and not sent: {}", answer.told()));
    calling::add_answer(turn, &write.tool, write.arguments, answer, Entry::default(), for_model);
    Ok(())
}

async fn offer_changed(turn: &mut Turn, shown: Confirmation, fresh: Proposal) -> Result<()> {
    let cause = format!("the catalogue changed after the card was shown. {}", fresh.cautions.join(" "));
    let (shop, caller) = (&turn.shop, &turn.visit.caller);
    let refusal = gate::refuse(shop, caller, &shown.tool, &shown.arguments, code::ORDER_CHANGED, cause).await;
    close_unsent(turn, &shown, Stage::Replaced).await?;
    turn.say(Speaker::Notice, "chat.order_changed");
    let tell = |card| note(&format!("The shopper pressed Confirm. Result: {} {card}", refusal.to_json()));
    offering::offer(turn, fresh, true, tell).await
}

/// Replaces a card that cannot be sent as it stands with a new one for the same write.
async fn renew(turn: &mut Turn, pending: Confirmation, why: &str) -> Result<()> {
    close_unsent(turn, &pending, Stage::Replaced).await?;
    turn.say(Speaker::Notice, why);
    calling::repeat(turn, &pending.tool, pending.arguments).await
}

pub async fn cancel(turn: &mut Turn, id: &str) -> Result<()> {
    match find(turn, id).await? {
        Some(pending) if pending.stage == Stage::Pending => {
            close_unsent(turn, &pending, Stage::Cancelled).await
        }
        _ => Ok(()),
    }
}

async fn refuse(turn: &mut Turn, write: &Confirmation, code: &str, show: bool) -> Result<()> {
    let cause = match code {
        code::TOKEN_MISMATCH => "the token at confirmation is not the one that the card was shown to",
        _ => "the tool was switched off after its card was shown",
    };
    let (tool, arguments) = (&write.tool, &write.arguments);
    let answer = gate::refuse(&turn.shop, &turn.visit.caller, tool, arguments, code, cause.to_owned()).await;
    let for_model =
        note(&format!("The shopper pressed Confirm for {tool}, but nothing was sent: {}", answer.to_json()));
    turn.add(Entry { card: if show { answer.card } else { None }, ..Entry::default() }, &[for_model]);
    Ok(())
}
