//! Looks after turns from outside: passes on Stop between servers, and closes turns whose server died.

use std::time::Duration;

use anyhow::Result;
use webnav_cards::strings::Lang;

use super::{Turn, Visit, confirming};
use crate::actions::gate::Caller;
use crate::actions::{Answer, code};
use crate::app::App;
use crate::clock;
use crate::store::calls;
use crate::store::confirmations::Stage;

const EVERY: Duration = Duration::from_secs(1);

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
        let Some(site) = app.site(&site_id).await? else { continue };
        let conversation = app.store.conversation(&site_id, &conversation_id).await?;
        let Some(overdue) = conversation.filter(|it| it.is_busy() && it.deadline < clock::now()) else {
            continue;
        };
        let caller = Caller { conversation_id, lang: Lang::negotiate(&overdue.lang), ..Caller::server() };
        let visit = Visit { caller, page: String::new(), context: String::new() };
        let mut turn = Turn::new(app.clone(), site, visit, overdue);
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
        tracing::warn!(site = turn.site.id, id = write.id, tool = ?write.tool, "a write's outcome is unknown");
        turn.also(calls::give_up(&write.id, code::INTERRUPTED));
        let answer = Answer::unknown(code::INTERRUPTED, String::new(), turn.strings());
        confirming::conclude(turn, write, answer).await?;
    }
    Ok(())
}
