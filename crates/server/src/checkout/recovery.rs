//! Closes the turns whose server died, and tells the shopper what became of their writes.

use std::time::Duration;

use anyhow::Result;

use super::concluding::conclude;
use crate::base::{METRICS, clock};
use crate::conversation::{self, Conversations, Turn, Visit};
use crate::db::Db;
use crate::shop::call_log::{self, Outcome};
use crate::shop::confirmations::{self, Stage};
use crate::shop::{Answer, Caller, Shops, code};
use crate::site::Sites;

pub async fn close_overdue_turns(
    db: &Db,
    sites: &Sites,
    shops: &Shops,
    conversations: &Conversations,
) -> Result<()> {
    let close_if_overdue = async |site_id: &str, id: &str| {
        let Some(site) = sites.get(site_id).await? else { return Ok(()) };
        let conversation = conversations.find(site_id, id).await?;
        let Some(overdue) = conversation.filter(|it| it.is_busy() && it.deadline < clock::now()) else {
            return Ok(());
        };
        let draft = conversations.draft(&site, overdue);
        let caller = Caller { conversation_id: id.to_owned(), lang: draft.lang, ..Caller::server() };
        let visit = Visit { caller, page: String::new(), context: String::new() };
        if let Some((turn, _)) = draft.begin(shops.of(&site)?, visit).await? {
            turn.run(close).await;
        }
        anyhow::Ok(())
    };
    for (site_id, id) in conversation::overdue_turns(db, clock::now()).await? {
        if let Err(error) = close_if_overdue(&site_id, &id).await {
            tracing::error!(site = site_id, conversation = id, "cannot close a turn: {error:#}");
        }
    }
    Ok(())
}

async fn close(turn: &mut Turn) -> Result<()> {
    let writes = confirmations::in_stage(turn.db(), &turn.conversation().id, Stage::Sending).await?;
    if writes.is_empty() {
        turn.offer_retry("chat.interrupted");
    }
    for write in writes {
        let answer = match call_log::logged_answer(turn.db(), &write.id).await? {
            Some(logged) => Answer::recalled(logged, &turn.shop, &write.tool, turn.lang),
            None => {
                tracing::warn!(site = turn.site.id, id = write.id, tool = ?write.tool, "a write's outcome is unknown");
                METRICS.count_call(true, Outcome::Unknown.name(), Duration::ZERO);
                turn.queue_write(call_log::give_up(&write.id, code::INTERRUPTED));
                Answer::unknown(code::INTERRUPTED, String::new(), turn.strings())
            }
        };
        conclude(turn, write, answer).await?;
    }
    Ok(())
}
