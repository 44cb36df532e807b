//! Uses every part of the product, so that every table has rows.

use serde_json::json;

use super::{Shopper, TestApp};
use crate::leads::send_lead;

impl TestApp {
    /// A shopper who leaves `words` wherever a shopper can, and a confirmation waiting at the end.
    pub async fn talkative_shopper(&self, words: &str) -> Shopper {
        let refusal =
            json!({ "ok": false, "error_code": words, "message": format!("No parcel for {words}") });
        self.shop.answer("query_logistics", refusal);
        self.change_settings(json!({ "webhook_url": format!("{}/hook", self.shop.origin) })).await;
        let mut shopper = self.shopper();
        shopper.sign_in("token-of-a-shopper", "1");
        shopper.request.page = format!("https://shop.example/{words}");
        shopper.say(&format!("{words}?")).await;
        // Longer than one of SQLite's pages.
        shopper.say(&format!("{} {words}", "ä".repeat(3000))).await;
        shopper.call("query_logistics", json!({ "order_id": "SO-7", "note": words })).await;
        let items = json!([{ "sku": "MUG-1", "quantity": 1 }]);
        shopper.call("create_order", json!({ "items": items, "address": format!("1 {words} Lane") })).await;
        shopper.press("Confirm").await;
        shopper.call("create_refund", json!({ "order_id": "SO-1001", "reason": words })).await;
        let lead = json!({ "name": words, "message": words, "conversation": shopper.request.conversation });
        assert_eq!(send_lead(self, lead).await.0, 200);
        shopper
    }

    pub async fn tables(&self) -> Vec<String> {
        self.sql(match self.is_on_postgres() {
            true => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public' ORDER BY 1",
            false => "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid",
        })
        .await
    }

    /// Each row as its SQL literals, with commas between.
    pub async fn rows(&self, table: &str) -> Vec<String> {
        let columns = match self.is_on_postgres() {
            true => format!(
                "SELECT 'quote_literal(\"' || column_name || '\")' FROM information_schema.columns
                 WHERE table_schema = 'public' AND table_name = '{table}' ORDER BY ordinal_position"
            ),
            false => format!("SELECT 'quote(\"' || name || '\")' FROM pragma_table_info('{table}')"),
        };
        let row = self.sql(&columns).await.join(" || ', ' || ");
        self.sql(&format!("SELECT {row} FROM {table} ORDER BY 1")).await
    }

    /// Every row of every table, after its table's name.
    pub async fn everything_stored(&self) -> Vec<String> {
        let mut stored = Vec::new();
        for table in self.tables().await {
            stored.extend(self.rows(&table).await.iter().map(|row| format!("{table}: {row}")));
        }
        stored
    }

    /// Adds copies of each row of `table`, which differ in their `key`.
    pub async fn multiply(&self, table: &str, key: &str, copies: usize) {
        self.load(&format!(
            "CREATE TEMPORARY TABLE copies AS SELECT * FROM {table}; {}",
            format!("UPDATE copies SET {key} = {key} || '+'; INSERT INTO {table} SELECT * FROM copies;")
                .repeat(copies)
        ))
        .await;
    }
}
