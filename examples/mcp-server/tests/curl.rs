//! The built server, called with curl as a merchant would call it.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_webnav-example-mcp-server"));
        let mut process = command.env("MCP_LISTEN", "127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url: line.rsplit(' ').next().unwrap().into() }
    }

    fn curl(&self, body: &str) -> Value {
        let options = ["-s", "--noproxy", "*", "-X", "POST", "-H", "Content-Type: application/json"];
        let output = Command::new("curl").args(options).args([&self.url, "-d", body]).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn call(&self, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        let request = json!({ "jsonrpc": "2.0", "id": "3", "method": "tools/call", "params": params });
        self.curl(&request.to_string())["result"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn it_initializes_lists_five_tools_and_lists_products() {
    let server = Server::start();
    let hello = server.curl(r#"{"jsonrpc":"2.0","id":"1","method":"initialize","params":{}}"#);
    assert_eq!((&hello["id"], &hello["result"]["protocolVersion"]), (&json!("1"), &json!("2024-11-05")));
    let list = server.curl(r#"{"jsonrpc":"2.0","id":"2","method":"tools/list"}"#);
    let tools = list["result"]["tools"].as_array().unwrap();
    let writes: Vec<_> = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] != true).collect();
    assert_eq!(tools.len(), 5);
    assert_eq!(
        writes.iter().map(|tool| &tool["name"]).collect::<Vec<_>>(),
        ["create_order", "create_refund"]
    );
    assert_eq!(server.call("list_products", json!({}))["data"]["products"][2]["price"], "22.50");
    assert_eq!(server.curl(r#"{"jsonrpc":"2.0","id":"4","method":"other"}"#)["error"]["code"], -32601);
}

#[test]
fn an_order_is_placed_found_tracked_and_refunded_once() {
    let server = Server::start();
    let order = |sku, quantity| {
        server.call("create_order", json!({ "items": [{ "sku": sku, "quantity": quantity }] }))
    };
    assert_eq!(order("NOPE", 1)["error_code"], "UNKNOWN_SKU");
    assert_eq!(order("SOCKS-1", 0)["error_code"], "INVALID_QUANTITY");
    assert_eq!(order("SOCKS-1", 3)["data"]["order_id"], "SO1002");

    let about = |tool, id| server.call(tool, json!({ "order_id": id }));
    assert_eq!(about("query_order", " so 1002")["data"]["amount"], "67.50");
    assert_eq!(about("query_order", "SO1003")["error_code"], "ORDER_NOT_FOUND");
    assert_eq!(about("query_logistics", "SO1001")["data"]["tracks"][1]["desc"], "Out for delivery");
    assert_eq!(about("create_refund", "SO1001")["data"]["amount"], "32.00");
    assert_eq!(about("create_refund", "SO1001")["error_code"], "ALREADY_REFUNDED");
}
