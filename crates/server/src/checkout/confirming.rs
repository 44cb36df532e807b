//! A confirmation's life in the transcript: offered, then confirmed, cancelled, replaced or expired.

use anyhow::{Context, Result};
use webnav_cards::plain_text;
use webnav_model::Message;
use webnav_protocol::{Card, Completed, Entry, Speaker, Tone};

use super::{basket, calling};
use crate::base::clock;
use crate::button::ButtonCommand;
use crate::conversation::{Turn, note};
use crate::shop::call_log::{self, Outcome};
use crate::shop::confirmation::{Confirmation, Decision};
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Answer, Proposal, code, gate};

pub(super) async fn offer(
    turn: &mut Turn,
    proposal: Proposal,
    is_repeat: bool,
    tell: impl FnOnce(String) -> Message,
) -> Result<()> {
    // The look-ups below must see this turn's earlier cards.
    turn.save().await?;
    let tool = proposal.tool.name();
    let pending = confirmations::in_stage(turn.db(), &turn.conversation().id, Stage::Pending).await?;
    for earlier in pending.iter().filter(|earlier| earlier.tool == tool) {
        let is_same = earlier.arguments == proposal.arguments;
        if earlier.turn < turn.conversation().turn && (is_same || !is_repeat) {
            close_unsent(turn, earlier, Stage::Replaced).await?;
        } else if is_same {
            turn.add(
                Entry::default(),
                &[tell("Not sent. The shopper already has a card for this.".to_owned())],
            );
            return Ok(());
        }
    }
    let binding = turn.binding();
    let in_doubt = confirmations::writes_in_doubt(
        turn.db(),
        &turn.site.id,
        &turn.conversation().id,
        tool,
        &binding,
        clock::now(),
    )
    .await?;
    let same_write = in_doubt.iter().find(|write| write.arguments == proposal.arguments);
    let strings = turn.strings();
    let mut card = proposal.card(&turn.site, strings);
    if same_write.is_some() || in_doubt.iter().any(|write| write.stage != Stage::Errored) {
        card.cautions.push(strings.get("chat.caution_unknown").to_owned());
    }
    let told = tell(format!(
        "Not sent. It runs only if the shopper presses Confirm on this card:\n{}",
        plain_text(&card)
    ));
    let mut confirmation = Confirmation::new(proposal, binding, clock::now());
    card.buttons = vec![
        ButtonCommand::Confirm(confirmation.id.clone()).primary(strings.get("chat.confirm")),
        ButtonCommand::Cancel(confirmation.id.clone()).button(strings.get("chat.cancel")),
    ];
    if let Some(same_write) = same_write {
        confirmation.idempotency_key.clone_from(&same_write.idempotency_key);
    }
    confirmation.turn = turn.conversation().turn;
    confirmation.entry = turn.add(Entry { card: Some(card), ..Entry::default() }, &[told]);
    let insert = confirmations::insert(&turn.conversation().id, &confirmation);
    turn.queue_write(insert);
    Ok(())
}

pub async fn confirm(turn: &mut Turn, id: &str) -> Result<()> {
    let Some(confirmation) = find(turn, id).await? else { return Ok(()) };
    let (binding, now) = (turn.binding(), clock::now());
    let tool = turn.shop.tools.get(&confirmation.tool).cloned();

    match (confirmation.decide(&binding, now), tool) {
        (Decision::AlreadySettled, _) => Ok(()),
        (Decision::Expired, _) => close_unsent(turn, &confirmation, Stage::Expired).await,
        (Decision::TokenMismatch, _) => refuse(turn, &confirmation, code::TOKEN_MISMATCH, true).await,
        (Decision::Renew, _) => {
            refuse(turn, &confirmation, code::TOKEN_MISMATCH, false).await?;
            renew(turn, confirmation, "chat.renewed").await
        }
        (Decision::Send, None) => {
            close_unsent(turn, &confirmation, Stage::Cancelled).await?;
            refuse(turn, &confirmation, code::NO_SUCH_TOOL, true).await
        }
        (Decision::Send, Some(_)) if is_outdated(turn, &confirmation).await? => {
            renew(turn, confirmation, "chat.outdated").await
        }
        (Decision::Send, Some(tool)) => {
            redraw(turn, &confirmation, Stage::Sending).await?;
            let call = call_log::write_log_entry(&turn.site, &turn.visit.caller, &confirmation);
            let claim = |db, changes| async move {
                confirmations::claim(&db, confirmation, &binding, &call, changes, now).await
            };
            let claimed = turn.save_with(claim).await?.context("the confirmation was settled elsewhere")?;
            turn.set_status(turn.strings().fill("chat.running", &[("tool", &tool.title(turn.strings()))]));
            let sending = claimed.confirmation().clone();
            let answer = gate::send(&turn.shop, &turn.visit.caller, &tool, claimed).await;
            conclude(turn, sending, answer).await
        }
    }
}

/// Since its card was shown, the site has got another MCP server, or the same write has left from another
/// conversation under another idempotency key and has no clear answer.
async fn is_outdated(turn: &Turn, card: &Confirmation) -> Result<bool> {
    let twins = twins_in_doubt(turn, card).await?;
    let shares_key = twins.iter().any(|twin| twin.idempotency_key == card.idempotency_key);
    Ok(card.endpoint != turn.site.settings.actions.endpoint || !(twins.is_empty() || shares_key))
}

async fn twins_in_doubt(turn: &Turn, write: &Confirmation) -> Result<Vec<Confirmation>> {
    let mut twins = confirmations::writes_in_doubt(
        turn.db(),
        &turn.site.id,
        &turn.conversation().id,
        &write.tool,
        &write.binding,
        clock::now(),
    )
    .await?;
    twins.retain(|twin| twin.id != write.id && twin.arguments == write.arguments);
    Ok(twins)
}

/// Replaces a card that cannot be sent as it stands with a new one for the same write.
async fn renew(turn: &mut Turn, pending: Confirmation, why: &str) -> Result<()> {
    close_unsent(turn, &pending, Stage::Replaced).await?;
    turn.say(Speaker::Notice, why);
    calling::repeat(turn, &pending.tool, pending.arguments).await
}

/// Tells shopper and model how a claimed write ended.
pub(super) async fn conclude(turn: &mut Turn, write: Confirmation, mut answer: Answer) -> Result<()> {
    // A repeat that fails says nothing about the first attempt.
    if answer.outcome == Outcome::Failed
        && let Some(card) = &mut answer.card
        && !twins_in_doubt(turn, &write).await?.is_empty()
    {
        card.cautions.push(turn.strings().get("chat.caution_unknown").to_owned());
    }
    let told =
        note(&format!("The shopper confirmed {} {}. Result: {}", write.tool, write.arguments, answer.told()));
    let mut entry = Entry::default();
    match answer.outcome {
        Outcome::Ok => {
            settle(turn, &write, Stage::Done).await?;
            for first in confirmations::in_stage(turn.db(), &turn.conversation().id, Stage::Unknown).await? {
                if first.idempotency_key == write.idempotency_key {
                    redraw(turn, &first, Stage::Repeated).await?;
                }
            }
            turn.queue_write(confirmations::resolve_repeated(&write));
            basket::remove_ordered(turn, &write).await?;
            entry.completed =
                Some(Completed { tool: write.tool.clone(), order_id: answer.order_id().unwrap_or_default() });
        }
        Outcome::Unknown => settle(turn, &write, Stage::Unknown).await?,
        _ if answer.code() == code::TOOL_ERROR => settle(turn, &write, Stage::Errored).await?,
        _ => settle(turn, &write, Stage::Failed).await?,
    }
    let may_repeat = answer.outcome == Outcome::Unknown || answer.is_transient();
    if may_repeat && let Some(card) = &mut answer.card {
        card.buttons.push(ButtonCommand::Again(write.id).button(turn.strings().get("chat.review_again")));
    }
    calling::add_answer(turn, &write.tool, write.arguments, answer, entry, told);
    Ok(())
}

pub async fn cancel(turn: &mut Turn, id: &str) -> Result<()> {
    match find(turn, id).await? {
        Some(pending) if pending.stage == Stage::Pending => {
            close_unsent(turn, &pending, Stage::Cancelled).await
        }
        _ => Ok(()),
    }
}

/// Offers a new card for a write that did not, or may not have, run.
pub async fn again(turn: &mut Turn, id: &str, pressed: u32) -> Result<()> {
    let Some(earlier) = find(turn, id).await? else { return Ok(()) };
    // The button works once, so that a second tab cannot offer again what the first has since sent.
    if !turn.take_button(pressed, &ButtonCommand::Again(earlier.id)).await?
        || earlier.stage == Stage::Repeated
    {
        return Ok(());
    }
    calling::repeat(turn, &earlier.tool, earlier.arguments).await
}

async fn find(turn: &mut Turn, id: &str) -> Result<Option<Confirmation>> {
    let confirmation = confirmations::find(turn.db(), &turn.conversation().id, id).await?;
    if confirmation.is_none() {
        turn.say(Speaker::Notice, "chat.no_such_confirmation");
    }
    Ok(confirmation)
}

async fn refuse(turn: &mut Turn, write: &Confirmation, code: &str, show: bool) -> Result<()> {
    let cause = match code {
        code::TOKEN_MISMATCH => "the token at confirmation is not the one that the card was shown to",
        _ => "the tool was switched off after its card was shown",
    };
    let (tool, arguments) = (&write.tool, &write.arguments);
    let answer = gate::refuse(&turn.shop, &turn.visit.caller, tool, arguments, code, cause.to_owned()).await;
    let told =
        note(&format!("The shopper pressed Confirm for {tool}, but nothing was sent: {}", answer.to_json()));
    turn.add(Entry { card: if show { answer.card } else { None }, ..Entry::default() }, &[told]);
    Ok(())
}

async fn close_unsent(turn: &mut Turn, pending: &Confirmation, stage: Stage) -> Result<()> {
    let told = note(&format!(
        "The card for {} {} is {}. Nothing was sent.",
        pending.tool,
        pending.arguments,
        stage.name()
    ));
    turn.add(Entry::default(), &[told]);
    settle(turn, pending, stage).await
}

async fn settle(turn: &mut Turn, confirmation: &Confirmation, stage: Stage) -> Result<()> {
    turn.queue_write(confirmations::move_to(confirmation, stage));
    redraw(turn, confirmation, stage).await
}

/// Takes the buttons off a confirmation's card and says on it what became of it.
async fn redraw(turn: &mut Turn, confirmation: &Confirmation, stage: Stage) -> Result<()> {
    let mut entry = turn.entry(confirmation.entry).await?.context("a confirmation has lost its card")?;
    let (tone, badge) = match stage {
        Stage::Pending | Stage::Sending => (Tone::Confirm, "chat.badge_sending"),
        Stage::Cancelled => (Tone::Muted, "chat.badge_cancelled"),
        Stage::Replaced => (Tone::Muted, "chat.badge_not_sent"),
        // One order, so one card that says it was placed.
        Stage::Repeated => (Tone::Muted, "chat.badge_repeated"),
        Stage::Expired => (Tone::Muted, "chat.badge_expired"),
        Stage::Done => (Tone::Success, "chat.badge_done"),
        Stage::Failed | Stage::Errored => (Tone::Muted, "chat.badge_failed"),
        Stage::Unknown => (Tone::Warning, "chat.badge_unknown"),
    };
    let strings = turn.strings();
    let again = ButtonCommand::Again(confirmation.id.clone()).button(strings.get("chat.review_again"));
    let card = Card {
        tone,
        badge: strings.get(badge).to_owned(),
        subtitle: String::new(),
        buttons: (stage == Stage::Expired).then_some(again).into_iter().collect(),
        ..entry.card.take().unwrap_or_default()
    };
    turn.replace_card(entry, Some(card));
    Ok(())
}
