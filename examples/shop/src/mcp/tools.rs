//! The tools: what each takes, and what it does.

use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::results;
use crate::{
    Shop,
    ledger::{self, Ledger, MAX_NOTE_CHARS, Receipt, Refusal, refuse},
    order::Order,
};

const MAX_KEY_BYTES: usize = 255;

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn text(title: &str, description: &str) -> Value {
    json!({ "type": "string", "title": title, "description": description, "maxLength": MAX_NOTE_CHARS })
}

pub fn list() -> Value {
    let read = |name: &str, title: &str, description: &str, schema: &Value| {
        let annotations = json!({ "title": title, "readOnlyHint": true, "openWorldHint": false });
        json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations })
    };
    let write = |name: &str, title: &str, description: &str, schema: &Value| {
        let annotations = json!({
            "title": title, "readOnlyHint": false, "destructiveHint": true,
            "idempotentHint": false, "openWorldHint": false,
        });
        json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations })
    };

    let nothing = json!({ "type": "object", "properties": {} });
    let order_id = text("Order number", "It starts with FW- and is shown under My orders.");
    let one_order = object(json!({ "order_id": order_id }), &["order_id"]);
    let item = json!({
        "sku": { "type": "string", "title": "SKU", "description": "A SKU from the catalogue." },
        "quantity": { "type": "integer", "title": "Quantity", "minimum": 1, "maximum": ledger::MAX_QUANTITY },
        "name": { "type": "string", "title": "Name" },
    });
    let new_order = json!({
        "items": {
            "type": "array", "title": "Items", "minItems": 1, "maxItems": ledger::MAX_LINES,
            "items": object(item, &["sku", "quantity"]),
        },
        "address": text("Delivery address", "Where the parcel should go."),
    });
    let new_order = object(new_order, &["items"]);
    let refund = json!({ "order_id": order_id, "reason": text("Reason", "What was wrong, if anything.") });
    let refund = object(refund, &["order_id"]);
    let amount = json!({
        "type": "integer", "title": "Amount in dollars", "default": ledger::USUAL_TOP_UP,
        "minimum": ledger::TOP_UP_DOLLARS.start(), "maximum": ledger::TOP_UP_DOLLARS.end(),
    });
    let top_up = object(json!({ "amount": amount }), &[]);

    json!({ "tools": [
        read("list_products", "Browse products", "Lists every product for sale.", &nothing),
        read("list_categories", "Shop by category", "Lets the shopper pick a category of products.", &nothing),
        read("list_orders", "My orders", "Lists the shopper's orders, newest first.", &nothing),
        read("query_order", "Order details", "Gives the status, items and total of one order.", &one_order),
        read("query_logistics", "Track an order", "Tells where an order's parcel is.", &one_order),
        write("create_order", "Place an order", "Orders products. Sizes are picked at payment.", &new_order),
        write("create_refund", "Request a refund", "Refunds a whole order, or cancels an unpaid one.", &refund),
        read("top_up_wallet", "Top up my wallet", "Shows the wallet's balance and ways to add to it.", &top_up),
    ] })
}

#[derive(Deserialize)]
struct AboutOrder {
    order_id: String,
    reason: Option<String>,
}

#[derive(Deserialize)]
struct NewOrder {
    items: Vec<Item>,
    address: Option<String>,
}

#[derive(Deserialize)]
struct Item {
    sku: String,
    quantity: u32,
}

#[derive(Deserialize)]
struct TopUp {
    amount: Option<u64>,
}

pub struct Call<'a> {
    pub shop: &'a Shop,
    pub name: &'a str,
    pub arguments: &'a Value,
    pub customer: Option<String>,
    pub idempotency_key: Option<&'a str>,
    pub now: Timestamp,
}

impl Call<'_> {
    /// The result, or `None` when there is no such tool.
    pub fn run(&self) -> Option<Value> {
        let Self { shop, now, .. } = *self;
        let outcome = match self.name {
            "list_products" => Ok(results::products(shop)),
            "list_categories" => Ok(results::categories()),
            "list_orders" => self.list_orders(),
            "query_order" => self.own_order().map(|order| results::order(shop, &order, now)),
            "query_logistics" => self.own_order().map(|order| results::logistics(&order, now)),
            "create_order" => self.create_order().map(|order| results::placed(shop, &order)),
            "create_refund" => self.create_refund().map(|order| results::refund(&order)),
            "top_up_wallet" => self.top_up_wallet(),
            _ => return None,
        };
        Some(outcome.unwrap_or_else(results::refusal))
    }

    fn customer(&self) -> Result<&str, Refusal> {
        self.customer.as_deref().map_or_else(|| refuse(results::AUTH_REQUIRED, "Please sign in first."), Ok)
    }

    fn arguments<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        let none = json!({});
        T::deserialize(if self.arguments.is_null() { &none } else { self.arguments }).or_else(|error| {
            refuse("INVALID_ARGUMENTS", format!("The arguments do not fit: {:.200}.", error.to_string()))
        })
    }

    fn list_orders(&self) -> Result<Value, Refusal> {
        let customer = self.customer()?;
        Ok(results::orders(&self.shop.ledger().account(customer, self.now).orders, self.now))
    }

    fn own_order(&self) -> Result<Order, Refusal> {
        let (customer, AboutOrder { order_id, .. }) = (self.customer()?, self.arguments()?);
        self.shop.ledger().account(customer, self.now).order(&order_id).cloned()
    }

    fn create_order(&self) -> Result<Order, Refusal> {
        self.once(|ledger, customer| {
            let NewOrder { items, address } = self.arguments()?;
            let items: Vec<_> = items.iter().map(|item| (item.sku.as_str(), item.quantity)).collect();
            ledger.place(customer, &items, address, self.now)
        })
    }

    fn create_refund(&self) -> Result<Order, Refusal> {
        self.once(|ledger, customer| {
            let AboutOrder { order_id, reason } = self.arguments()?;
            ledger.account(customer, self.now).refund(&order_id, reason, self.now).cloned()
        })
    }

    /// This is a read, because it only offers ways to pay. The shopper pays on the wallet page.
    fn top_up_wallet(&self) -> Result<Value, Refusal> {
        let (customer, TopUp { amount }) = (self.customer()?, self.arguments()?);
        let amount = ledger::top_up_amount(amount.unwrap_or(ledger::USUAL_TOP_UP))?;
        Ok(results::top_up(self.shop.ledger().account(customer, self.now).wallet, amount))
    }

    /// Runs a write unless its idempotency key has been used. The lock is held throughout, so two copies
    /// that arrive together cannot both run.
    fn once(
        &self,
        write: impl FnOnce(&mut Ledger, &str) -> Result<Order, Refusal>,
    ) -> Result<Order, Refusal> {
        let customer = self.customer()?;
        let mut ledger = self.shop.ledger();
        let Some(key) = self.idempotency_key else {
            return write(&mut ledger, customer);
        };
        if key.len() > MAX_KEY_BYTES {
            return refuse("TOO_LONG", format!("The Idempotency-Key is longer than {MAX_KEY_BYTES} bytes."));
        }
        let request = self.fingerprint();
        let account = ledger.account(customer, self.now);
        match account.receipts.get(key) {
            Some(receipt) if receipt.request == request => account.order(&receipt.order.to_string()).cloned(),
            Some(_) => refuse("IDEMPOTENCY_CONFLICT", "That Idempotency-Key was used for another request."),
            None => {
                let order = write(&mut ledger, customer)?;
                let receipt = Receipt { request, order: order.number };
                ledger.account(customer, self.now).receipts.insert(key.to_owned(), receipt);
                Ok(order)
            }
        }
    }

    fn fingerprint(&self) -> [u8; 32] {
        let mut request = json!([self.name, self.arguments]);
        request.sort_all_objects();
        Sha256::digest(request.to_string()).into()
    }
}
