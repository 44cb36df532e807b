//! A confirmation, and the rule for what pressing Confirm does.

use serde_json::Value;

use super::Proposal;
use crate::clock::{MINUTE, Millis};
use crate::keys::random_id;
use crate::store::confirmations::Stage;

const LIFETIME: Millis = 10 * MINUTE;

#[derive(Clone)]
pub struct Confirmation {
    pub id: String,
    pub turn: i64,
    /// The entry that holds its card.
    pub entry: u32,
    pub tool: String,
    /// The only arguments that can run.
    pub arguments: Value,
    pub binding: Binding,
    pub idempotency_key: String,
    pub stage: Stage,
    pub expires_at: Millis,
}

/// Who a confirmation was shown to, as keyed hashes. Both are empty for a guest.
#[derive(Clone, Default, PartialEq)]
pub struct Binding {
    /// Of the user token, or of an agent's DID.
    pub credential: String,
    /// Of the page's user id.
    pub shopper: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Send,
    /// Its card already says what became of it.
    AlreadySettled,
    Expired,
    /// The same shopper has a new token, or a guest has signed in: a new card follows.
    Renew,
    TokenMismatch,
}

impl Confirmation {
    /// Pending, and not yet placed in a turn.
    pub fn new(proposal: Proposal, binding: Binding, now: Millis) -> Self {
        Self {
            id: random_id(),
            turn: 0,
            entry: 0,
            tool: proposal.tool.name().to_owned(),
            arguments: proposal.arguments,
            binding,
            idempotency_key: random_id(),
            stage: Stage::Pending,
            expires_at: now + LIFETIME,
        }
    }

    pub fn decide(&self, by: &Binding, now: Millis) -> Decision {
        let shown_to = &self.binding;
        let is_same_shopper = !by.shopper.is_empty() && by.shopper == shown_to.shopper;
        if self.stage != Stage::Pending {
            Decision::AlreadySettled
        } else if now >= self.expires_at {
            Decision::Expired
        } else if by.credential == shown_to.credential {
            Decision::Send
        } else if !by.credential.is_empty() && (is_same_shopper || shown_to.credential.is_empty()) {
            Decision::Renew
        } else {
            Decision::TokenMismatch
        }
    }
}
