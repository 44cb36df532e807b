//! A confirmation, and the rule for what pressing Confirm does.

use serde_json::Value;

use super::confirmations::Stage;
use super::{Priced, Proposal};
use crate::base::clock::{MINUTE, Millis};
use crate::base::random_id;

pub const LIFETIME: Millis = 10 * MINUTE;

#[derive(Clone)]
pub struct Confirmation {
    pub id: String,
    pub turn: i64,
    /// The entry that holds its card.
    pub entry: u32,
    /// The only MCP server that it can be sent to.
    pub endpoint: String,
    pub tool: String,
    /// The only arguments that can run.
    pub arguments: Value,
    /// The products and prices that its card shows.
    pub quote: Vec<Priced>,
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
            endpoint: proposal.endpoint,
            tool: proposal.tool.name().to_owned(),
            arguments: proposal.arguments,
            quote: proposal.quote,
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

#[cfg(test)]
mod tests {
    use super::*;

    fn anyone(random: &mut fastrand::Rng) -> Binding {
        let mut pick = |names: [&str; 3]| names[random.usize(..3)].to_owned();
        Binding { credential: pick(["", "first", "second"]), shopper: pick(["", "ann", "bo"]) }
    }

    #[test]
    fn only_a_live_pending_card_under_its_own_token_is_sent() {
        use Stage::*;
        let mut random = fastrand::Rng::with_seed(3);
        let stages = [Pending, Cancelled, Replaced, Expired, Sending, Done, Sent, Failed, Unknown, Repeated];
        let mut decisions = Vec::new();
        for _ in 0..20_000 {
            let card = Confirmation {
                id: String::new(),
                turn: 1,
                entry: 1,
                endpoint: String::new(),
                tool: String::new(),
                arguments: Value::Null,
                quote: Vec::new(),
                binding: anyone(&mut random),
                idempotency_key: String::new(),
                stage: random.choice(stages).unwrap(),
                expires_at: 10,
            };
            let (by, now) = (anyone(&mut random), random.i64(8..12));
            let decision = card.decide(&by, now);
            let is_live = card.stage == Pending && now < 10;
            assert_eq!(decision == Decision::Send, is_live && by.credential == card.binding.credential);
            assert_eq!(decision == Decision::AlreadySettled, card.stage != Pending);
            assert_eq!(decision == Decision::Expired, card.stage == Pending && now >= 10);
            if decision == Decision::Renew {
                let shown_to = &card.binding;
                let is_stranger = by.shopper.is_empty() || by.shopper != shown_to.shopper;
                assert!(!by.credential.is_empty() && (shown_to.credential.is_empty() || !is_stranger));
            }
            decisions.push(decision);
        }
        assert!(
            [Decision::Send, Decision::Renew, Decision::TokenMismatch]
                .iter()
                .all(|it| decisions.contains(it))
        );
    }
}
