//! Catches a server in the middle of a turn.

use serde_json::json;
use tokio::sync::mpsc;

use super::{Events, Says, Shopper, TestApp};

impl TestApp {
    pub async fn shopper_about_to_refund(&self) -> Shopper {
        let mut shopper = self.shopper();
        shopper.call("create_refund", json!({ "order_id": "SO-1" })).await;
        shopper
    }

    /// A shopper who has read "Once upon" of a reply that goes on with the sender.
    pub async fn shopper_in_a_reply(&self) -> (Shopper, Events, mpsc::UnboundedSender<String>) {
        let (tokens, slowly) = mpsc::unbounded_channel();
        self.model.will([Says::Slowly(slowly)]);
        tokens.send("Once upon ".to_owned()).unwrap();
        let mut shopper = self.shopper();
        let mut events = shopper.post("/v1/chat", &shopper.message("Tell me a story")).await.unwrap();
        while !shopper.transcript().contains("Once upon") {
            shopper.read(&mut events).await.unwrap();
        }
        (shopper, events, tokens)
    }

    /// Spares a test the wait for a dead turn's lease to run out.
    pub async fn let_leases_lapse(&self) {
        self.sql("UPDATE conversations SET deadline = 1 WHERE deadline > 0").await;
    }

    /// The status and the body.
    pub async fn fetch(&self, path: &str) -> (u16, String) {
        let response = super::http().get(format!("{}{path}", self.url)).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }
}
