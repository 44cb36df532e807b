//! Answers what a shopper types: with a model where one is available, and in guided mode otherwise.

mod cues;
mod finding;
mod guided;
mod model_link;
mod own_tools;
mod prompt;
mod reply;
mod steps;

use anyhow::Result;
use webnav_protocol::{Entry, Speaker};

pub use self::model_link::ModelLink;
pub use self::prompt::{note, with_surroundings};
use self::steps::Ended;
use crate::clock;
use crate::conversation::{Action, Turn};

pub async fn answer(turn: &mut Turn, text: &str) -> Result<()> {
    if crate::inbox::takeover::passes_message_on(turn) {
        return Ok(());
    }
    let app = turn.app.clone();
    let Some(link) = &app.model else { return guided::answer(turn, text).await };
    let budget_left = i64::from(turn.site.settings.daily_tokens)
        - app.store.tokens_today(&turn.site.id, clock::now()).await?;
    if budget_left > 0 && link.is_up() && steps::converse(turn, link, budget_left).await? == Ended::Answered {
        turn.conversation.memory.knows_model_is_away = false;
        return Ok(());
    }
    if !std::mem::replace(&mut turn.conversation.memory.knows_model_is_away, true) {
        turn.say(Speaker::Notice, "chat.model_away");
    }
    guided::answer(turn, text).await
}

pub async fn retry(turn: &mut Turn, pressed: u32) -> Result<()> {
    let text = turn.conversation.memory.last_message.clone();
    if !turn.take_button(pressed, &Action::Retry).await? || text.is_empty() {
        return Ok(());
    }
    turn.add(Entry::default(), &[note("The shopper pressed Retry: answer their last message.")]);
    turn.save().await?;
    answer(turn, &text).await
}
