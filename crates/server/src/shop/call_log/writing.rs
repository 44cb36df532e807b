//! What the gate writes in the call log.

use std::time::{Duration, Instant};

use serde_json::Value;
use webnav_cards::redact;

use super::{Asker, Call, Outcome};
use crate::base::clock::{self, HOUR};
use crate::base::{METRICS, random_id};
use crate::db::Db;
use crate::shop::Shop;
use crate::shop::answer::{Answer, order_id};
use crate::shop::caller::{Caller, secrets_of};
use crate::shop::confirmation::Confirmation;
use crate::shop::gate::MAX_ARGUMENT_BYTES;
use crate::site::Site;

const RETRY_EVERY: Duration = Duration::from_millis(500);
const KEEP_ANSWER_FOR: Duration = Duration::from_secs(24 * 60 * 60);

pub(in crate::shop) fn log_entry(site: &Site, caller: &Caller, tool: &str, arguments: &Value) -> Call {
    let mut arguments = arguments.clone();
    redact(&mut arguments, &secrets_of(site, caller.token.as_ref()));
    Call {
        id: random_id(),
        site_id: site.id.clone(),
        at: clock::now(),
        conversation_id: caller.conversation_id.clone(),
        asker: caller.asker,
        tool: tool.chars().take(128).collect(),
        is_write: false,
        order_id: order_id(&arguments).unwrap_or_default(),
        arguments: arguments.to_string().chars().take(MAX_ARGUMENT_BYTES).collect(),
        outcome: Outcome::Sending,
        error_code: String::new(),
        duration_ms: 0,
        notes: String::new(),
    }
}

/// How a write stands in the call log from its claim until its answer.
pub fn write_log_entry(site: &Site, caller: &Caller, write: &Confirmation) -> Call {
    Call { id: write.id.clone(), is_write: true, ..log_entry(site, caller, &write.tool, &write.arguments) }
}

pub(in crate::shop) async fn log(shop: &Shop, entry: Call, answer: &Answer, took: Duration) -> Call {
    let mut call = Call {
        outcome: answer.outcome,
        error_code: answer.code().chars().take(128).collect(),
        order_id: answer.order_id().unwrap_or(entry.order_id),
        duration_ms: took.as_millis() as i64,
        notes: answer.notes.join("\n").chars().take(4000).collect(),
        ..entry
    };
    let (outcome, code) = (call.outcome.name(), &call.error_code);
    if call.is_write {
        tracing::info!(site = call.site_id, id = call.id, tool = ?call.tool, outcome, ?code, "write");
    } else if call.asker == Asker::Server && call.conversation_id.is_empty() {
        // A refresh that fails is repeated within seconds, so those with the same result in one hour share a row.
        call.id =
            shop.keys.hash("refresh", &[&call.site_id, &call.tool, code, &(call.at / HOUR).to_string()]);
    }
    METRICS.count_call(call.is_write, outcome, took);
    if !call.is_write {
        store_within(&shop.db, &call, Duration::ZERO).await;
    } else if !store_within(&shop.db, &call, shop.timeouts.write()).await {
        // The turn cannot wait for ever, but nothing else holds the shop's answer.
        let (db, call) = (shop.db.clone(), call.clone());
        tokio::spawn(async move { store_within(&db, &call, KEEP_ANSWER_FOR).await });
    }
    call
}

/// False if the database has not taken the row within `patience`.
async fn store_within(db: &Db, call: &Call, patience: Duration) -> bool {
    let started = Instant::now();
    while let Err(error) = super::store(db, call).await {
        let outcome = call.outcome.name();
        tracing::error!(site = call.site_id, tool = ?call.tool, outcome, "cannot log a call: {error:#}");
        if started.elapsed() >= patience {
            return false;
        }
        tokio::time::sleep((started.elapsed() / 20).max(RETRY_EVERY)).await;
    }
    true
}
