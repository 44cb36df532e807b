//! Tells the shopper, the page and the model how a write that was sent has ended.

use anyhow::Result;
use webnav_cards::write::order::places_order;
use webnav_protocol::{Completed, Entry};

use super::settling::{in_stage, redraw, settle};
use super::{basket, calling};
use crate::button::ButtonCommand;
use crate::conversation::{Turn, note};
use crate::shop::call_log::Outcome;
use crate::shop::confirmation::Confirmation;
use crate::shop::confirmations::Stage;
use crate::shop::{Answer, Priced, doubts};

pub(super) async fn conclude(turn: &mut Turn, write: Confirmation, mut answer: Answer) -> Result<()> {
    let mut entry = Entry::default();
    match answer.outcome {
        Outcome::Ok => {
            settle_as_done(turn, &write).await?;
            if places_order(&write.tool) {
                let stated =
                    turn.shop.with_card_context(turn.lang, |context| context.order_total(&answer.result));
                turn.count_order(stated.or_else(|| Priced::sum(&write.quote)));
            }
            // The page's `action` event comes from this.
            let order_id = answer.order_id().unwrap_or_default();
            entry.completed = Some(Completed { tool: write.tool.clone(), order_id });
        }
        Outcome::Unknown | Outcome::Sending => settle(turn, &write, Stage::Unknown).await?,
        Outcome::Sent => {
            settle(turn, &write, Stage::Sent).await?;
            turn.queue_write(doubts::end(&write));
        }
        Outcome::Failed | Outcome::Refused => {
            settle(turn, &write, Stage::Failed).await?;
            turn.queue_write(doubts::end(&write));
            // A repeat that fails says nothing about the first attempt.
            if let Some(card) = &mut answer.card
                && !doubts::about(&turn.shop, &turn.visit.caller, &write).await?.keys.is_empty()
            {
                card.cautions.push(turn.strings().get("chat.caution_unknown").to_owned());
            }
        }
    }
    let for_model =
        note(&format!("The shopper confirmed {} {}. Result: {}", write.tool, write.arguments, answer.told()));
    let may_repeat = answer.outcome == Outcome::Unknown || answer.is_transient();
    if may_repeat && let Some(card) = &mut answer.card {
        card.buttons.push(ButtonCommand::Again(write.id).button(turn.strings().get("chat.review_again")));
    }
    calling::add_answer(turn, &write.tool, write.arguments, answer, entry, for_model);
    Ok(())
}

async fn settle_as_done(turn: &mut Turn, write: &Confirmation) -> Result<()> {
    settle(turn, write, Stage::Done).await?;
    for first in in_stage(turn, Stage::Unknown).await? {
        if first.idempotency_key == write.idempotency_key {
            redraw(turn, &first, Stage::Repeated).await?;
        }
    }
    for statement in doubts::resolve(&turn.conversation().id, write) {
        turn.queue_write(statement);
    }
    basket::remove_ordered(turn, write).await
}
