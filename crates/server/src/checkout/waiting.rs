//! What withdraws a card that is waiting for Confirm, besides its own Cancel button.

use anyhow::Result;
use webnav_cards::write::{asks_to_withdraw, cancels};
use webnav_protocol::Speaker;

use super::settling::{close_unsent, in_stage};
use crate::base::clock;
use crate::conversation::Turn;
use crate::shop::CREATE_ORDER;
use crate::shop::confirmations::Stage;

/// Takes a typed "cancel" to be about the waiting cards. False if the message is left to the assistant.
pub async fn answer(turn: &mut Turn, text: &str) -> Result<bool> {
    if !asks_to_withdraw(text) {
        return Ok(false);
    }
    let mut waiting = in_stage(turn, Stage::Pending).await?;
    waiting.retain(|card| card.expires_at > clock::now());
    if waiting.is_empty() {
        return Ok(false);
    }
    // At a card that would cancel an order, "cancel" may mean yes as well as no.
    if waiting.iter().any(|card| cancels(&card.tool)) {
        turn.say(Speaker::Assistant, "chat.use_the_buttons");
        return Ok(true);
    }
    for card in &waiting {
        close_unsent(turn, card, Stage::Cancelled).await?;
    }
    turn.say(Speaker::Assistant, "chat.withdrawn");
    Ok(true)
}

/// An order that was reviewed no longer matches a basket that has been edited since. False if none waited.
pub(super) async fn withdraw_orders(turn: &mut Turn) -> Result<bool> {
    let mut orders = in_stage(turn, Stage::Pending).await?;
    orders.retain(|card| card.tool == CREATE_ORDER);
    for order in &orders {
        close_unsent(turn, order, Stage::Replaced).await?;
    }
    if !orders.is_empty() {
        // A second edit in this turn must not find them waiting.
        turn.save().await?;
    }
    Ok(!orders.is_empty())
}
