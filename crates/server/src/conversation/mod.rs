//! Conversations: drafts and turns that change them, and streams that follow them.

pub mod activity;
mod broadcast;
mod draft;
pub mod entries;
mod follow;
pub mod history;
mod memory;
mod menu;
mod record;
pub mod retention;
mod shown_products;
pub mod tallies;
mod turn;
mod waiters;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};

use self::broadcast::TurnBroadcasts;
pub use self::draft::{Draft, is_note, note, paragraph};
pub use self::follow::Follower;
pub use self::memory::{AwaitingLogin, Memory, Person};
pub use self::menu::{menu, tool_button};
pub use self::record::{Channel, Conversation, overdue_turns};
pub use self::turn::{Turn, Visit};
use self::waiters::TurnWaiters;
use crate::base::Stopping;
use crate::db::{Db, Scrubber};

/// What all the turns and streams on this server share.
#[derive(Clone)]
pub struct Conversations {
    db: Db,
    stopping: Stopping,
    scrubber: Scrubber,
    broadcasts: Arc<TurnBroadcasts>,
    waiters: TurnWaiters,
}

impl Conversations {
    pub fn new(db: Db, stopping: Stopping, scrubber: Scrubber) -> Self {
        Self { db, stopping, scrubber, broadcasts: Arc::default(), waiters: TurnWaiters::default() }
    }

    pub async fn find(&self, site_id: &str, id: &str) -> Result<Option<Conversation>> {
        record::find(&self.db, site_id, id).await
    }

    /// Asks the running turn to stop, on whichever server it runs.
    pub async fn stop_turn(&self, conversation: &Conversation) -> Result<()> {
        if conversation.is_busy() {
            self.broadcasts.stop(&conversation.id, conversation.turn);
            record::ask_to_stop(&self.db, &conversation.id, conversation.turn).await?;
        }
        Ok(())
    }

    /// Stops this server's turns that another server was asked to stop.
    pub async fn pass_on_stops(&self) -> Result<()> {
        for (conversation_id, turn) in record::turns_to_stop(&self.db).await? {
            self.broadcasts.stop(&conversation_id, turn);
        }
        Ok(())
    }

    pub fn stop_all_turns(&self) {
        self.broadcasts.stop_all();
    }

    /// Deletes every copy of the shopper's text. False while a turn is running.
    pub async fn forget(&self, id: &str) -> Result<bool> {
        let is_forgotten = retention::forget_conversation(&self.db, id).await?;
        self.scrubber.note_deletion();
        Ok(is_forgotten)
    }

    /// Stops the running turn first. A write on its way is waited for, so that the call log still learns how
    /// it ended. False if that takes longer than `patience`.
    pub async fn stop_and_forget(&self, site_id: &str, id: &str, patience: Duration) -> Result<bool> {
        let give_up_at = Instant::now() + patience;
        while let Some(conversation) = self.find(site_id, id).await? {
            self.stop_turn(&conversation).await?;
            if self.forget(id).await? {
                break;
            } else if Instant::now() > give_up_at {
                return Ok(false);
            }
            sleep(Duration::from_millis(200)).await;
        }
        Ok(true)
    }
}
