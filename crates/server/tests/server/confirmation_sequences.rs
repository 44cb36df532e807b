//! Seeded random sequences of offers, presses, expiry, token changes and shop failures, on the real server.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::json;
use webnav_protocol::ChatRequest;

use crate::support::writes::*;
use crate::support::{Shopper, TestApp};

/// A card as it was first shown, and what the rules say of it since.
struct Shown {
    confirm: String,
    cancel: String,
    order_id: String,
    token: String,
    user: String,
    is_overdue: bool,
    /// Empty while it is pending.
    badge: &'static str,
}

struct Run<'a> {
    app: &'a TestApp,
    shopper: Shopper,
    random: Rng,
    cards: BTreeMap<u32, Shown>,
    /// The idempotency key of each order's refund whose outcome is unknown.
    in_doubt: BTreeMap<String, String>,
    /// What the call log must hold of every write so far.
    outcomes: &'a mut Vec<&'static str>,
}

impl Run<'_> {
    async fn step(&mut self, seed: u64) {
        let newest = self.cards.keys().last().copied();
        let entry =
            if self.random.u8(..4) == 0 { self.random.choice(self.cards.keys().copied()) } else { newest };
        let is_pending = self.cards.values().any(|card| card.badge.is_empty());
        let mut expects_card = false;
        match (self.random.u8(..12), entry) {
            (0..=1, _) => {
                let (token, user) =
                    self.random.choice([("", ""), ("a", "1"), ("b", "1"), ("c", "2")]).unwrap();
                let token = if token.is_empty() { String::new() } else { format!("token-{token}-{seed}") };
                let user = if user.is_empty() { String::new() } else { format!("user-{user}-{seed}") };
                self.shopper.sign_in(&token, &user);
            }
            (2, Some(entry)) => {
                let card = self.cards.get_mut(&entry).unwrap();
                let id = card.confirm.split('"').nth(3).unwrap();
                self.app
                    .sql(&format!(
                        "UPDATE confirmations SET expires_at = expires_at - 660000 WHERE id = '{id}'"
                    ))
                    .await;
                card.is_overdue = true;
            }
            (3, Some(entry)) => {
                let card = self.cards.get_mut(&entry).unwrap();
                self.shopper.send(self.shopper.action(&card.cancel)).await.unwrap();
                card.badge = if card.badge.is_empty() { "Cancelled" } else { card.badge };
            }
            (roll @ 4..=10, Some(entry)) if is_pending || roll < 6 => {
                expects_card = self.confirm(entry).await
            }
            _ => {
                ask_for_refund(&mut self.shopper, self.random.choice(["SO-1", "SO-2"]).unwrap()).await;
                self.cards
                    .values_mut()
                    .filter(|card| card.badge.is_empty())
                    .for_each(|card| card.badge = "Not sent");
                expects_card = true;
            }
        }
        assert_eq!(self.note_new_card(), expects_card);
        assert_eq!(self.app.shop.calls(REFUND).len(), self.outcomes.len());
        for (entry, card) in &self.cards {
            assert_eq!(self.shopper.entries[entry].card.as_ref().unwrap().badge, card.badge);
        }
    }

    /// Whether a new card must follow.
    async fn confirm(&mut self, entry: u32) -> bool {
        let shop = &self.app.shop;
        let endings = [("ok", "Confirmed"), ("failed", "Not completed"), ("unknown", "Outcome unknown")];
        let (outcome, badge) = self.random.choice(endings).unwrap();
        match outcome {
            "unknown" => answer_status(shop, REFUND, 500),
            _ => shop.answer(REFUND, json!({ "ok": outcome == "ok" })),
        }
        let (card, earlier_keys) = (self.cards.get_mut(&entry).unwrap(), idempotency_keys(shop));
        self.shopper.send(self.shopper.action(&card.confirm)).await.unwrap();
        let ChatRequest { token, user, .. } = &self.shopper.request;
        if !card.badge.is_empty() {
            return false;
        } else if card.is_overdue {
            card.badge = "Expired";
            return false;
        } else if *token != card.token {
            let renews = !token.is_empty() && (card.token.is_empty() || *user == card.user);
            card.badge = if renews { "Not sent" } else { "" };
            return renews;
        }
        card.badge = badge;
        self.outcomes.push(outcome);
        let call = shop.calls(REFUND).pop().unwrap();
        assert_eq!(call.arguments, json!({ "order_id": card.order_id }));
        assert_eq!(call.header("x-webnav-user-token").unwrap_or_default(), card.token);
        let key = call.header("idempotency-key").unwrap().to_owned();
        match self.in_doubt.get(&card.order_id) {
            Some(first) => assert_eq!(key, *first),
            None => assert!(!earlier_keys.contains(&key)),
        }
        match outcome {
            "ok" => {
                let order_id = card.order_id.clone();
                self.in_doubt.remove(&order_id);
                let is_first_attempt =
                    |it: &&mut Shown| it.order_id == order_id && it.badge == "Outcome unknown";
                self.cards.values_mut().filter(is_first_attempt).for_each(|it| it.badge = "Sent again");
            }
            "unknown" => _ = self.in_doubt.insert(card.order_id.clone(), key),
            _ => {}
        }
        false
    }

    fn note_new_card(&mut self) -> bool {
        let mut cards =
            self.shopper.entries.values().filter_map(|entry| Some((entry.id, entry.card.as_ref()?)));
        let Some((entry, card)) =
            cards.find(|(id, card)| card.buttons.len() == 2 && !self.cards.contains_key(id))
        else {
            return false;
        };
        assert_eq!(card.cautions.is_empty(), self.in_doubt.is_empty());
        let shown = Shown {
            confirm: card.buttons[0].action.clone(),
            cancel: card.buttons[1].action.clone(),
            order_id: card.fields[0].value.clone(),
            token: self.shopper.request.token.clone(),
            user: self.shopper.request.user.clone(),
            is_overdue: false,
            badge: "",
        };
        self.cards.insert(entry, shown).is_none()
    }
}

#[tokio::test]
async fn in_any_sequence_a_card_is_sent_at_most_once_as_shown_and_under_its_own_token() {
    let app = TestApp::new().await;
    let (mut outcomes, mut endings) = (Vec::new(), BTreeSet::new());
    for seed in 0..8 {
        println!("seed {seed}");
        let (shopper, random, (cards, in_doubt)) = (app.shopper(), Rng::with_seed(seed), Default::default());
        let mut run = Run { app: &app, shopper, random, cards, in_doubt, outcomes: &mut outcomes };
        for _ in 0..60 {
            run.step(seed).await;
        }
        endings.extend(run.cards.values().map(|card| card.badge).filter(|badge| !badge.is_empty()));
    }
    assert_eq!(app.sql("SELECT outcome FROM calls WHERE is_write = 1 ORDER BY at").await, outcomes);
    assert_eq!(endings.len(), 7, "some ending was never reached: {endings:?}");
}
