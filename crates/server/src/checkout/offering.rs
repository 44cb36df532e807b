//! Puts a write in front of the shopper as a card to confirm.

use anyhow::Result;
use webnav_cards::plain_text;
use webnav_cards::write::canonical;
use webnav_model::Message;
use webnav_protocol::Entry;

use super::settling::{close_unsent, find, in_stage};
use super::{basket, calling};
use crate::base::clock;
use crate::button::ButtonCommand;
use crate::conversation::Turn;
use crate::shop::confirmation::Confirmation;
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Proposal, doubts};

/// A new card replaces those of earlier turns for the same tool. A repeat replaces only its own.
pub(super) async fn offer(
    turn: &mut Turn,
    proposal: Proposal,
    is_repeat: bool,
    tell: impl FnOnce(String) -> Message,
) -> Result<()> {
    // The look-ups below must see this turn's earlier cards.
    turn.save().await?;
    let mut card = proposal.card(turn.strings());
    let mut write = Confirmation::new(proposal, turn.binding(), clock::now());
    let request = canonical(&write.tool, &write.arguments);
    let is_same = |earlier: &Confirmation| canonical(&earlier.tool, &earlier.arguments) == request;
    for earlier in in_stage(turn, Stage::Pending).await?.iter().filter(|earlier| earlier.tool == write.tool) {
        if earlier.turn < turn.conversation().turn && (is_same(earlier) || !is_repeat) {
            close_unsent(turn, earlier, Stage::Replaced).await?;
        } else if is_same(earlier) {
            let for_model = tell("Not sent. The shopper already has a card for this.".to_owned());
            turn.add(Entry::default(), &[for_model]);
            return Ok(());
        }
    }
    basket::take_prices(turn, &write.quote).await?;

    let (mut doubts, strings) =
        (doubts::about(&turn.shop, &turn.visit.caller, &write).await?, turn.strings());
    if doubts.exist {
        card.cautions.push(strings.get("chat.caution_unknown").to_owned());
    } else if in_stage(turn, Stage::Sent).await?.iter().any(|sent| sent.tool == write.tool && is_same(sent)) {
        card.cautions.push(strings.get("chat.caution_sent").to_owned());
    }
    if let Some(key) = doubts.keys.pop() {
        write.idempotency_key = key;
    }
    let for_model = tell(format!(
        "Not sent. It runs only if the shopper presses Confirm on this card:\n{}",
        plain_text(&card)
    ));
    card.buttons = vec![
        ButtonCommand::Confirm(write.id.clone()).primary(strings.get("chat.confirm")),
        ButtonCommand::Cancel(write.id.clone()).button(strings.get("chat.cancel")),
    ];
    write.turn = turn.conversation().turn;
    write.entry = turn.add(Entry { card: Some(card), ..Entry::default() }, &[for_model]);
    let insert = confirmations::insert(&turn.conversation().id, &write);
    turn.queue_write(insert);
    Ok(())
}

/// Offers a new card for a write that did not, or may not have, run.
pub async fn again(turn: &mut Turn, id: &str, pressed: u32) -> Result<()> {
    let Some(earlier) = find(turn, id).await? else { return Ok(()) };
    // The button works once, so that a second tab cannot offer again what the first has since sent.
    let has_button = turn.take_button(pressed, &ButtonCommand::Again(earlier.id.clone())).await?;
    if !has_button || earlier.stage == Stage::Repeated {
        return Ok(());
    }
    if earlier.stage == Stage::Unknown {
        turn.queue_write(doubts::renew(&earlier));
    }
    calling::repeat(turn, &earlier.tool, earlier.arguments).await
}
