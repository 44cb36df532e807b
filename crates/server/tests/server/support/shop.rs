//! An MCP server with the five known tools, which records every call and can be told to misbehave.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::HeaderMap;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct ShopCall {
    pub tool: String,
    pub arguments: Value,
    pub headers: HeaderMap,
}

impl ShopCall {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

pub enum ShopReply {
    /// The JSON-RPC result.
    Result(Value),
    Http(Response),
}

type Handler = Arc<dyn Fn(ShopCall) -> BoxFuture<'static, ShopReply> + Send + Sync>;

#[derive(Clone)]
pub struct MockShop {
    pub origin: String,
    state: Arc<Mutex<Shop>>,
}

#[derive(Default)]
struct Shop {
    tools: Vec<Value>,
    handlers: HashMap<String, Handler>,
    calls: Vec<ShopCall>,
}

impl MockShop {
    pub async fn start() -> Self {
        let state = Arc::new(Mutex::new(Shop { tools: known_tools(), ..Shop::default() }));
        Self {
            origin: super::serve(Router::new().route("/mcp", post(endpoint)).with_state(state.clone())).await,
            state,
        }
    }

    pub fn endpoint(&self) -> String {
        format!("{}/mcp", self.origin)
    }

    /// Adds a tool to `tools/list`, or replaces the one with its name.
    pub fn offer(&self, tool: Value) {
        let tools = &mut self.state.lock().unwrap().tools;
        tools.retain(|other| other["name"] != tool["name"]);
        tools.push(tool);
    }

    /// The names of its tools, as `--tools` takes them.
    pub fn tool_names(&self) -> String {
        let tools = &self.state.lock().unwrap().tools;
        tools.iter().filter_map(|tool| tool["name"].as_str()).collect::<Vec<_>>().join(",")
    }

    pub fn on<F>(&self, tool: &str, handler: impl Fn(ShopCall) -> F + Send + Sync + 'static)
    where
        F: Future<Output = ShopReply> + Send + 'static,
    {
        self.state
            .lock()
            .unwrap()
            .handlers
            .insert(tool.to_owned(), Arc::new(move |call| handler(call).boxed()));
    }

    pub fn answer(&self, tool: &str, result: Value) {
        self.on(tool, move |_| std::future::ready(ShopReply::Result(result.clone())));
    }

    pub fn calls(&self, tool: &str) -> Vec<ShopCall> {
        self.state.lock().unwrap().calls.iter().filter(|call| call.tool == tool).cloned().collect()
    }
}

async fn endpoint(
    State(shop): State<Arc<Mutex<Shop>>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let result = match request["method"].as_str().unwrap() {
        "initialize" => {
            json!({ "protocolVersion": "2024-11-05", "serverInfo": { "name": "mock" }, "capabilities": {} })
        }
        "tools/list" => json!({ "tools": shop.lock().unwrap().tools }),
        "tools/call" => {
            let params = &request["params"];
            let call = ShopCall {
                tool: params["name"].as_str().unwrap().to_owned(),
                arguments: params["arguments"].clone(),
                headers,
            };
            shop.lock().unwrap().calls.push(call.clone());
            let handler = shop.lock().unwrap().handlers.get(&call.tool).cloned();
            match handler {
                None => usual_result(&call),
                Some(handler) => match handler(call).await {
                    ShopReply::Result(result) => result,
                    ShopReply::Http(response) => return response,
                },
            }
        }
        _ => json!({}),
    };
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })).into_response()
}

fn known_tools() -> Vec<Value> {
    let text = json!({ "type": "string" });
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required });
    let by_order = object(json!({ "order_id": text }), &["order_id"]);
    let item = object(
        json!({ "sku": text, "quantity": { "type": "integer", "minimum": 1 }, "name": text }),
        &["sku", "quantity"],
    );
    let order = object(json!({ "items": { "type": "array", "items": item }, "address": text }), &["items"]);
    let refund = object(json!({ "order_id": text, "reason": text }), &["order_id"]);
    let tool = |name, hint: &str, schema: &Value| json!({ "name": name, "inputSchema": schema, "annotations": { hint: true } });
    vec![
        tool("list_products", "readOnlyHint", &object(json!({}), &[])),
        tool("query_order", "readOnlyHint", &by_order),
        tool("query_logistics", "readOnlyHint", &by_order),
        tool("create_order", "destructiveHint", &order),
        tool("create_refund", "destructiveHint", &refund),
    ]
}

fn usual_result(call: &ShopCall) -> Value {
    let order_id = &call.arguments["order_id"];
    let data = match call.tool.as_str() {
        "list_products" => json!({ "products": [
            { "sku": "MUG-1", "name": "Enamel mug", "price": "12.10", "currency": "USD" },
            { "sku": "TEA-2", "name": "Smoked tea", "price": "7.20", "currency": "USD" },
        ] }),
        "query_order" => {
            json!({ "order_id": order_id, "status": "paid", "amount": "31.40", "currency": "USD" })
        }
        "query_logistics" => {
            json!({ "order_id": order_id, "carrier": "Post", "tracks": [{ "time": "09:00", "desc": "Sorted" }] })
        }
        "create_order" => {
            json!({ "order_id": "SO-1001", "pay_url": "https://shop.example/pay/SO-1001", "amount": "31.40" })
        }
        "create_refund" => json!({ "refund_id": "RF-1", "status": "pending", "amount": "31.40" }),
        _ => json!({ "done": true }),
    };
    json!({ "ok": true, "data": data })
}
