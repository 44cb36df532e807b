//! Writes that may have run. For a day, a repeat by the same shopper gets a warning and the first attempt's
//! idempotency key, even in a new conversation and after the first one was deleted.

use anyhow::Result;
use serde_json::Value;
use webnav_cards::write::canonical;

use super::confirmation::Confirmation;
use super::confirmations::{self, Stage};
use super::{Caller, Shop};
use crate::base::clock::{self, DAY, Millis};
use crate::db::{Statement, sql};

/// A shopper who sends the same write later than this means a new one, so it gets a new idempotency key.
const DOUBT_LASTS: Millis = DAY;

/// What a shopper's earlier writes to one tool mean for another.
#[derive(Default)]
pub struct Doubts {
    /// One of them may have run.
    pub exist: bool,
    /// The keys of those that are this same write, the newest last.
    pub keys: Vec<String>,
    /// The key of this same write under the same user id. Anyone can claim a user id, so this may go to the
    /// shop, which knows whose token it has, but must change nothing that the caller sees.
    pub key_by_user_id: Option<String>,
}

/// The keyed hashes that a caller is recognised by. Each is empty where the caller has no such thing.
struct Holders {
    credential: String,
    /// The browser together with who is signed in, so that two accounts on one computer stay apart.
    browser: String,
    /// The browser as it was before the shopper signed in.
    browser_as_guest: String,
    user: String,
}

impl Holders {
    fn of(shop: &Shop, caller: &Caller, tool: &str) -> Self {
        let hash = |kind: &str, id: &str, account: &str| match id {
            "" => String::new(),
            id => shop.keys.hash("doubt", &[&shop.site.id, tool, kind, id, account]),
        };
        let credential = shop.binding(caller).credential;
        let browser_as_guest = hash("guest", &caller.browser, "");
        if credential.is_empty() {
            let (credential, user) = Default::default();
            return Self { credential, browser: browser_as_guest.clone(), browser_as_guest, user };
        }
        Self {
            credential: hash("credential", &credential, ""),
            browser: hash("signed in", &caller.browser, &caller.user),
            browser_as_guest,
            user: hash("user", &caller.user, ""),
        }
    }
}

fn fingerprint(shop: &Shop, tool: &str, arguments: &Value) -> String {
    shop.keys.hash("write", &[&shop.site.id, tool, &canonical(tool, arguments)])
}

/// Looks up the doubts that bear on `write`, apart from its own.
pub async fn about(shop: &Shop, caller: &Caller, write: &Confirmation) -> Result<Doubts> {
    let (holders, now) = (Holders::of(shop, caller, &write.tool), clock::now());
    let stored = shop.db.rows::<(i64, String, String)>(sql!(
        "SELECT is_proven, fingerprint, idempotency_key FROM doubts
         WHERE holder IN ($1, $2, $3, $4) AND expires_at > $5 AND confirmation_id <> $6 ORDER BY expires_at",
        holders.credential,
        holders.browser,
        holders.browser_as_guest,
        holders.user,
        now,
        &write.id,
    ));
    let mut earlier = stored.await?;
    // A client that sends neither a token nor a browser id is recognised by its conversation alone.
    for unknown in confirmations::in_stage(&shop.db, &caller.conversation_id, Stage::Unknown).await? {
        if unknown.tool == write.tool && unknown.expires_at > now - DOUBT_LASTS {
            earlier.push((1, fingerprint(shop, &unknown.tool, &unknown.arguments), unknown.idempotency_key));
        }
    }
    let (own, mut doubts) = (fingerprint(shop, &write.tool, &write.arguments), Doubts::default());
    for (is_proven, fingerprint, key) in earlier {
        doubts.exist |= is_proven == 1;
        match (fingerprint == own, is_proven == 1) {
            (true, true) => doubts.keys.push(key),
            (true, false) => doubts.key_by_user_id = Some(key),
            (false, _) => {}
        }
    }
    Ok(doubts)
}

/// A write is in doubt from its claim until a clear answer, so these go in the claim's transaction.
pub fn record(shop: &Shop, caller: &Caller, write: &Confirmation) -> Vec<Statement> {
    let Holders { credential, browser, user, .. } = Holders::of(shop, caller, &write.tool);
    let fingerprint = fingerprint(shop, &write.tool, &write.arguments);
    let insert = |(holder, is_proven): (String, bool)| {
        sql!(
            "INSERT INTO doubts (confirmation_id, holder, is_proven, fingerprint, idempotency_key, site_id, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &write.id,
            holder,
            is_proven,
            &fingerprint,
            &write.idempotency_key,
            &shop.site.id,
            clock::now() + DOUBT_LASTS,
        )
    };
    let holders = [(credential, true), (browser, true), (user, false)];
    holders.into_iter().filter(|(holder, _)| !holder.is_empty()).map(insert).collect()
}

/// The shop has answered this attempt, which says nothing about earlier ones.
pub fn end(write: &Confirmation) -> Statement {
    sql!("DELETE FROM doubts WHERE confirmation_id = $1", &write.id)
}

/// The write has succeeded, which also settles the same shopper's earlier attempts under its key. Someone who
/// only claims their user id cannot take their warning away.
pub fn resolve(conversation_id: &str, done: &Confirmation) -> [Statement; 2] {
    macro_rules! with_attempts {
        ($before:literal, $after:literal) => {
            sql!(
                concat!(
                    $before,
                    "(SELECT id FROM confirmations WHERE conversation_id = $1
                      UNION SELECT earlier.confirmation_id FROM doubts own JOIN doubts earlier USING (holder)
                      WHERE own.confirmation_id = $2 AND own.is_proven = 1)",
                    $after
                ),
                conversation_id,
                &done.id,
                &done.idempotency_key,
            )
        };
    }
    [
        with_attempts!(
            "UPDATE confirmations SET state = 'repeated' WHERE id IN ",
            " AND state = 'unknown' AND idempotency_key = $3"
        ),
        with_attempts!(
            "DELETE FROM doubts WHERE idempotency_key = $3 AND (is_proven = 0 OR confirmation_id IN ",
            ")"
        ),
    ]
}

/// Makes an unknown write count as today's, for a shopper who returns to its card on a later day.
pub fn renew(unknown: &Confirmation) -> Statement {
    sql!("UPDATE confirmations SET expires_at = $2 WHERE id = $1", &unknown.id, clock::now())
}

pub fn delete_expired(site_id: &str) -> Statement {
    sql!("DELETE FROM doubts WHERE site_id = $1 AND expires_at < $2", site_id, clock::now())
}
