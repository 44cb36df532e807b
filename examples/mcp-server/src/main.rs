//! The smallest MCP server that works with Webnav: the five standard tools on one HTTP route.
//!
//! It is for reading and for protocol tests. It has no sign-in and ignores `Idempotency-Key`, so do not
//! deploy it. `examples/shop/src/mcp` shows both.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};

/// SKU, name and price in cents.
const PRODUCTS: [(&str, &str, u64); 3] =
    [("MUG-1", "Enamel mug", 1600), ("FLASK-1", "Vacuum flask", 3800), ("SOCKS-1", "Wool socks", 2250)];
const MAX_ORDERS: usize = 10_000;

struct Order {
    id: String,
    status: &'static str,
    cents: u64,
    items: Vec<Value>,
    tracks: Value,
}

/// A business error: a code, and a message for the shopper.
type Refusal = (&'static str, &'static str);

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let first_order = Order {
        id: "SO1001".into(),
        status: "in_transit",
        cents: 3200,
        items: vec![json!({ "sku": "MUG-1", "name": "Enamel mug", "qty": 2 })],
        tracks: json!([
            { "time": "2026-06-12 14:30", "desc": "Collected by the carrier" },
            { "time": "2026-06-13 09:10", "desc": "Out for delivery" },
        ]),
    };
    let app = Router::new().route("/mcp", post(mcp)).with_state(Arc::new(Mutex::new(vec![first_order])));
    let address = std::env::var("MCP_LISTEN").unwrap_or("127.0.0.1:4100".into());
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("MCP endpoint: http://{}/mcp", listener.local_addr()?);
    axum::serve(listener, app).await
}

/// MCP is JSON-RPC 2.0, and Webnav needs three of its methods.
async fn mcp(State(orders): State<Arc<Mutex<Vec<Order>>>>, Json(request): Json<Value>) -> Response {
    // A message without an id is a notification, which gets no answer.
    let Some(id) = request.get("id") else { return StatusCode::ACCEPTED.into_response() };
    let result = match request["method"].as_str() {
        Some("initialize") => Ok(json!({
            "protocolVersion": "2024-11-05",
            "serverInfo": { "name": "reference-shop", "version": "1.0.0" },
            "capabilities": { "tools": {} },
        })),
        Some("tools/list") => Ok(tools()),
        Some("tools/call") => call(&mut orders.lock().unwrap(), &request["params"]),
        _ => Err(json!({ "code": -32601, "message": "Unknown method" })),
    };
    Json(match result {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
    })
    .into_response()
}

/// A tool with `readOnlyHint` runs at once. Any other needs the shopper's confirmation, headed by its
/// `title`.
fn tools() -> Value {
    let one_order = json!({
        "type": "object",
        "properties": { "order_id": { "type": "string" } },
        "required": ["order_id"],
    });
    json!({ "tools": [
        {
            "name": "list_products",
            "description": "Lists every product for sale.",
            "inputSchema": { "type": "object", "properties": {} },
            "annotations": { "title": "Browse products", "readOnlyHint": true },
        },
        {
            "name": "query_order",
            "description": "Gives the status, items and total of an order.",
            "inputSchema": one_order,
            "annotations": { "title": "Order details", "readOnlyHint": true },
        },
        {
            "name": "query_logistics",
            "description": "Tells where an order's parcel is.",
            "inputSchema": one_order,
            "annotations": { "title": "Track an order", "readOnlyHint": true },
        },
        {
            "name": "create_order",
            "description": "Orders products from list_products.",
            "inputSchema": {
                "type": "object",
                "properties": { "items": {
                    "type": "array",
                    "minItems": 1,
                    "maxItems": 50,
                    "items": {
                        "type": "object",
                        "properties": {
                            "sku": { "type": "string" },
                            "quantity": { "type": "integer", "minimum": 1, "maximum": 99 },
                        },
                        "required": ["sku", "quantity"],
                    },
                } },
                "required": ["items"],
            },
            "annotations": { "title": "Place an order", "destructiveHint": true, "idempotentHint": false },
        },
        {
            "name": "create_refund",
            "description": "Asks for a refund of a whole order.",
            "inputSchema": one_order,
            "annotations": { "title": "Request a refund", "destructiveHint": true },
        },
    ] })
}

/// These five tools get a card from their `data` alone. Add `display` to a result to design your own.
fn call(orders: &mut Vec<Order>, params: &Value) -> Result<Value, Value> {
    let arguments = &params["arguments"];
    let outcome = match params["name"].as_str() {
        Some("list_products") => Ok(list_products()),
        Some("query_order") => find(orders, arguments).map(|order| query_order(order)),
        Some("query_logistics") => find(orders, arguments).map(|order| query_logistics(order)),
        Some("create_order") => create_order(orders, arguments),
        Some("create_refund") => find(orders, arguments).and_then(create_refund),
        _ => return Err(json!({ "code": -32602, "message": "Unknown tool" })),
    };
    Ok(match outcome {
        Ok(data) => json!({ "ok": true, "data": data }),
        Err((code, message)) => json!({ "ok": false, "error_code": code, "message": message }),
    })
}

/// A real shop verifies the header `X-Webnav-User-Token` and looks only among that shopper's orders.
fn find<'a>(orders: &'a mut [Order], arguments: &Value) -> Result<&'a mut Order, Refusal> {
    let id: String = arguments["order_id"].as_str().unwrap_or_default().split_whitespace().collect();
    let order = orders.iter_mut().find(|order| order.id.eq_ignore_ascii_case(&id));
    order.ok_or(("ORDER_NOT_FOUND", "There is no order with that number."))
}

fn list_products() -> Value {
    let products = PRODUCTS.map(
        |(sku, name, cents)| json!({ "sku": sku, "name": name, "price": dollars(cents), "currency": "USD" }),
    );
    json!({ "products": products })
}

fn query_order(order: &Order) -> Value {
    let Order { id, status, cents, items, .. } = order;
    json!({ "order_id": id, "status": status, "amount": dollars(*cents), "currency": "USD", "items": items })
}

fn query_logistics(order: &Order) -> Value {
    let Order { id, status, tracks, .. } = order;
    json!({
        "order_id": id, "carrier": "Example Post", "tracking_no": format!("EP-{id}"),
        "status": status, "tracks": tracks,
    })
}

fn create_order(orders: &mut Vec<Order>, arguments: &Value) -> Result<Value, Refusal> {
    if orders.len() >= MAX_ORDERS {
        return Err(("TOO_MANY_ORDERS", "This example is full. Restart it."));
    }
    let wanted = arguments["items"].as_array().filter(|items| (1..=50).contains(&items.len()));
    let (mut cents, mut items) = (0, Vec::new());
    for item in wanted.ok_or(("INVALID_ITEMS", "An order has from 1 to 50 items."))? {
        let product = PRODUCTS.iter().find(|(sku, ..)| item["sku"] == *sku);
        let (sku, name, price) = product.ok_or(("UNKNOWN_SKU", "We do not sell that."))?;
        let quantity = item["quantity"].as_u64().filter(|quantity| (1..=99).contains(quantity));
        let quantity = quantity.ok_or(("INVALID_QUANTITY", "A quantity is from 1 to 99."))?;
        cents += price * quantity;
        items.push(json!({ "sku": sku, "name": name, "qty": quantity }));
    }
    let id = format!("SO{}", 1001 + orders.len());
    let pay_url = format!("https://shop.example/pay/{id}");
    let data = json!({ "order_id": id, "pay_url": pay_url, "amount": dollars(cents) });
    orders.push(Order { id, status: "awaiting_payment", cents, items, tracks: json!([]) });
    Ok(data)
}

fn create_refund(order: &mut Order) -> Result<Value, Refusal> {
    if order.status == "refund_requested" {
        return Err(("ALREADY_REFUNDED", "A refund of that order was already requested."));
    }
    order.status = "refund_requested";
    Ok(
        json!({ "refund_id": format!("RF-{}", order.id), "status": "pending", "amount": dollars(order.cents) }),
    )
}

/// Money travels as a decimal string, never as a float.
fn dollars(cents: u64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}
