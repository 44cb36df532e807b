//! The outbox's table.

use anyhow::Result;

use crate::base::clock::{self, Millis};
use crate::base::random_id;
use crate::db::{Db, Statement, named, sql};

named! {
    Kind {
        /// Announces a request to the merchant's own system.
        Webhook = "webhook",
        /// Mails the merchant about a request.
        Request = "request",
        /// Mails the merchant about a shopper's answer that nobody has read.
        Answer = "answer",
        /// Mails the merchant about a write whose outcome is unknown.
        UnknownWrite = "unknown_write",
        /// Mails the shopper a reply that they have not seen.
        Reply = "reply",
    }
}

named! {
    DeliveryState {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

/// What a delivery is about. The same kind and subject are queued only once.
#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    pub subject: String,
    pub conversation_id: String,
}

impl Item {
    pub fn new(kind: Kind, subject: &str, conversation_id: &str) -> Self {
        Self { kind, subject: subject.to_owned(), conversation_id: conversation_id.to_owned() }
    }

    pub fn queue(&self, site_id: &str, delay: Millis) -> Statement {
        let lane = match self.kind {
            Kind::Webhook => &self.subject,
            Kind::Request | Kind::Answer | Kind::UnknownWrite => site_id,
            Kind::Reply => &self.conversation_id,
        };
        let now = clock::now();
        sql!(
            "INSERT INTO outbox
             (kind, subject, site_id, conversation_id, lane, state, attempts, claim, claimed_at, due_at, cause, created_at)
             VALUES ($1, $2, $3, $4, $5, 'pending', 0, '', 0, $6, '', $7) ON CONFLICT DO NOTHING",
            self.kind.name(), &self.subject, site_id, &self.conversation_id, lane, now + delay, now,
        )
    }
}

/// The items that were due in one lane, which one attempt sends as one message.
#[derive(Clone)]
pub struct Batch {
    pub site_id: String,
    /// Oldest first, and never empty.
    pub items: Vec<Item>,
    lane: String,
    claim: String,
    /// From 1, counted for the item that has had the fewest.
    pub(super) attempt: i64,
}

/// Longest due first.
pub(super) async fn due_lanes(db: &Db, limit: i64) -> Result<Vec<String>> {
    let due = sql!(
        "SELECT lane FROM outbox WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at LIMIT $2",
        clock::now(),
        limit
    );
    Ok(db.rows(due).await?.into_iter().map(|(lane,)| lane).collect())
}

/// Takes what is due in a lane. If this server dies, it is due again at `until`. None if it has been taken.
pub(super) async fn claim(db: &Db, lane: String, until: Millis) -> Result<Option<Batch>> {
    let (claim, now) = (random_id(), clock::now());
    db.write(vec![sql!(
        "UPDATE outbox SET attempts = attempts + 1, claim = $2, claimed_at = $3, due_at = $4
         WHERE lane = $1 AND due_at > 0 AND due_at <= $3",
        &lane,
        &claim,
        now,
        until
    )])
    .await?;
    let rows = db.rows::<(String, String, String, String, i64)>(sql!(
        "SELECT kind, subject, conversation_id, site_id, attempts FROM outbox
         WHERE lane = $1 AND claimed_at = $2 AND claim = $3 ORDER BY created_at",
        &lane,
        now,
        &claim
    ));
    let mut batch = Batch { site_id: String::new(), items: Vec::new(), lane, claim, attempt: i64::MAX };
    for (kind, subject, conversation_id, site_id, attempts) in rows.await? {
        batch.items.push(Item { kind: kind.parse()?, subject, conversation_id });
        (batch.site_id, batch.attempt) = (site_id, batch.attempt.min(attempts));
    }
    Ok((!batch.items.is_empty()).then_some(batch))
}

impl Batch {
    pub fn kind(&self) -> Kind {
        self.items[0].kind
    }

    /// When each of this lane's other messages since `since` left, including those on their way.
    pub async fn others_since(&self, db: &Db, since: Millis) -> Result<Vec<Millis>> {
        let times = sql!(
            "SELECT MIN(claimed_at) FROM outbox WHERE lane = $1 AND claimed_at > $2 AND claim NOT IN ('', $3)
             GROUP BY claim ORDER BY 1",
            &self.lane,
            since,
            &self.claim
        );
        Ok(db.rows(times).await?.into_iter().map(|(at,)| at).collect())
    }

    pub(super) fn delivered(&self) -> Statement {
        let end =
            "UPDATE outbox SET state = 'delivered', due_at = 0, cause = '' WHERE lane = $1 AND claim = $2";
        sql!(end, &self.lane, &self.claim)
    }

    /// Without a time to try again, it is given up.
    pub(super) fn failed(&self, cause: &str, retry_at: Option<Millis>) -> Statement {
        let state = if retry_at.is_some() { DeliveryState::Pending } else { DeliveryState::Failed };
        let end = "UPDATE outbox SET state = $3, due_at = $4, cause = $5, claim = '' WHERE lane = $1 AND claim = $2";
        sql!(end, &self.lane, &self.claim, state.name(), retry_at.unwrap_or(0), cause)
    }

    pub(super) fn postponed(&self, until: Millis) -> Statement {
        let end = "UPDATE outbox SET attempts = attempts - 1, due_at = $3, claim = '' WHERE lane = $1 AND claim = $2";
        sql!(end, &self.lane, &self.claim, until)
    }

    pub(super) fn dropped(&self) -> Statement {
        sql!("DELETE FROM outbox WHERE lane = $1 AND claim = $2", &self.lane, &self.claim)
    }
}

/// How an item has fared.
pub struct Delivery {
    pub kind: Kind,
    pub conversation_id: String,
    pub state: DeliveryState,
    pub attempts: i64,
    pub due_at: Millis,
    pub cause: String,
    pub created_at: Millis,
}

async fn read(db: &Db, query: Statement) -> Result<Vec<Delivery>> {
    let mut deliveries = Vec::new();
    for (kind, conversation_id, state, attempts, due_at, cause, created_at) in
        db.rows::<(String, String, String, i64, i64, String, i64)>(query).await?
    {
        let (kind, state) = (kind.parse()?, state.parse()?);
        deliveries.push(Delivery { kind, conversation_id, state, attempts, due_at, cause, created_at });
    }
    Ok(deliveries)
}

pub async fn latest(db: &Db, site_id: &str, limit: i64) -> Result<Vec<Delivery>> {
    let query = sql!(
        "SELECT kind, conversation_id, state, attempts, due_at, cause, created_at FROM outbox
         WHERE site_id = $1 ORDER BY created_at DESC LIMIT $2",
        site_id,
        limit
    );
    read(db, query).await
}

pub async fn find(db: &Db, item: &Item) -> Result<Option<Delivery>> {
    let query = sql!(
        "SELECT kind, conversation_id, state, attempts, due_at, cause, created_at FROM outbox
         WHERE kind = $1 AND subject = $2",
        item.kind.name(),
        &item.subject
    );
    Ok(read(db, query).await?.pop())
}
