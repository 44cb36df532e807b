//! Looks after turns from outside: passes on Stop between servers, and closes turns whose server died.

use std::time::Duration;

use anyhow::Result;

use super::{Turn, confirming};
use crate::actions::{Answer, code};
use crate::app::App;
use crate::clock;
use crate::operations::metrics::METRICS;
use crate::store::calls::{self, Outcome};
use crate::store::confirmations::Stage;
use crate::store::conversations::Conversation;

const EVERY: Duration = Duration::from_secs(1);

impl App {
    /// Asks the running turn to stop, on whichever server it runs.
    pub async fn stop_turn(&self, conversation: &Conversation) -> Result<()> {
        if conversation.is_busy() {
            self.rooms.stop(&conversation.id, conversation.turn);
            self.store.ask_to_stop(&conversation.id, conversation.turn).await?;
        }
        Ok(())
    }
}

pub async fn watch_turns(app: App) {
    loop {
        if let Err(error) = look(&app).await {
            tracing::error!("cannot check the running turns: {error:#}");
        }
        tokio::time::sleep(EVERY).await;
    }
}

async fn look(app: &App) -> Result<()> {
    for (conversation_id, turn) in app.store.turns_to_stop().await? {
        app.rooms.stop(&conversation_id, turn);
    }
    for (site_id, conversation_id) in app.store.overdue_turns(clock::now()).await? {
        if let Err(error) = close_if_overdue(app, &site_id, &conversation_id).await {
            tracing::error!(site = site_id, conversation = conversation_id, "cannot close a turn: {error:#}");
        }
    }
    Ok(())
}

async fn close_if_overdue(app: &App, site_id: &str, conversation_id: &str) -> Result<()> {
    let Some(site) = app.site(site_id).await? else { return Ok(()) };
    let conversation = app.store.conversation(site_id, conversation_id).await?;
    if let Some(overdue) = conversation.filter(|it| it.is_busy() && it.deadline < clock::now()) {
        let mut turn = Turn::outside(app, &site, overdue);
        if turn.begin().await?.is_some() {
            turn.run(close).await;
        }
    }
    Ok(())
}

async fn close(turn: &mut Turn) -> Result<()> {
    let writes = turn.app.store.confirmations_in(&turn.conversation.id, Stage::Sending).await?;
    if writes.is_empty() {
        turn.offer_retry("chat.interrupted");
    }
    for write in writes {
        let answer = match turn.app.store.logged_answer(&write.id).await? {
            Some(logged) => Answer::recalled(logged, &turn.site, &write.tool, turn.visit.caller.lang),
            None => {
                tracing::warn!(site = turn.site.id, id = write.id, tool = ?write.tool, "a write's outcome is unknown");
                METRICS.count_call(true, Outcome::Unknown, Duration::ZERO);
                turn.also(calls::give_up(&write.id, code::INTERRUPTED));
                Answer::unknown(code::INTERRUPTED, String::new(), turn.strings())
            }
        };
        confirming::conclude(turn, write, answer).await?;
    }
    Ok(())
}
