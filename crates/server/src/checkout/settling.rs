//! Moves a confirmation to its next stage, and says so on its card.

use anyhow::{Context, Result};
use webnav_protocol::{Card, Entry, Speaker, Tone};

use crate::button::ButtonCommand;
use crate::conversation::{Turn, note};
use crate::shop::confirmation::Confirmation;
use crate::shop::confirmations::{self, Stage};

/// Tells the shopper if the conversation has no such confirmation.
pub(super) async fn find(turn: &mut Turn, id: &str) -> Result<Option<Confirmation>> {
    let confirmation = confirmations::find(turn.db(), &turn.conversation().id, id).await?;
    if confirmation.is_none() {
        turn.say(Speaker::Notice, "chat.no_such_confirmation");
    }
    Ok(confirmation)
}

pub(super) async fn in_stage(turn: &Turn, stage: Stage) -> Result<Vec<Confirmation>> {
    confirmations::in_stage(turn.db(), &turn.conversation().id, stage).await
}

pub(super) async fn close_unsent(turn: &mut Turn, pending: &Confirmation, stage: Stage) -> Result<()> {
    let (tool, arguments) = (&pending.tool, &pending.arguments);
    let for_model = note(&format!("The card for {tool} {arguments} is {}. Nothing was sent.", stage.name()));
    turn.add(Entry::default(), &[for_model]);
    settle(turn, pending, stage).await
}

pub(super) async fn settle(turn: &mut Turn, confirmation: &Confirmation, stage: Stage) -> Result<()> {
    turn.queue_write(confirmations::move_to(confirmation, stage));
    redraw(turn, confirmation, stage).await
}

/// Takes the buttons off a confirmation's card and says on it what became of it.
pub(super) async fn redraw(turn: &mut Turn, confirmation: &Confirmation, stage: Stage) -> Result<()> {
    let mut entry = turn.entry(confirmation.entry).await?.context("a confirmation has lost its card")?;
    let (tone, badge) = match stage {
        Stage::Pending | Stage::Sending => (Tone::Confirm, "chat.badge_sending"),
        Stage::Cancelled => (Tone::Muted, "chat.badge_cancelled"),
        Stage::Replaced => (Tone::Muted, "chat.badge_not_sent"),
        // There is only one order, so only the repeat's card says that it was placed.
        Stage::Repeated => (Tone::Muted, "chat.badge_repeated"),
        Stage::Expired => (Tone::Muted, "chat.badge_expired"),
        Stage::Done => (Tone::Success, "chat.badge_done"),
        Stage::Sent => (Tone::Plain, "chat.badge_sent"),
        Stage::Failed => (Tone::Muted, "chat.badge_failed"),
        Stage::Unknown => (Tone::Warning, "chat.badge_unknown"),
    };
    let strings = turn.strings();
    let mut card = entry.card.take().unwrap_or_default();
    card = Card {
        tone,
        badge: strings.get(badge).to_owned(),
        subtitle: String::new(),
        buttons: Vec::new(),
        ..card
    };
    if stage == Stage::Expired {
        card.buttons
            .push(ButtonCommand::Again(confirmation.id.clone()).button(strings.get("chat.review_again")));
    }
    turn.replace_card(entry, Some(card));
    Ok(())
}
