//! The client that the official conformance suite drives: lists the tools, then calls them.
//!
//! The suite passes the server's address as the last argument. See `tests/interop/run.sh`.

use std::time::Duration;

use serde_json::{Value, json};
use webnav_mcp::{Call, Client, Tool};
use webnav_outbound::{GuardPolicy, Outbound};

const TIMEOUT: Duration = Duration::from_secs(20);

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Failure> {
    let endpoint: url::Url = std::env::args().nth(1).ok_or("usage: conformance URL")?.parse()?;
    let policy = GuardPolicy { private_origins: vec![endpoint.origin()], allow_insecure: false };
    let client = Client::new(Outbound::new(policy), endpoint, http::HeaderMap::new());
    tokio::spawn(run(client)).await?
}

async fn run(client: Client) -> Result<(), Failure> {
    let tools = client.discover(TIMEOUT).await?.tools;
    let context: Value = match std::env::var("MCP_CONFORMANCE_CONTEXT") {
        Ok(context) => serde_json::from_str(&context)?,
        Err(_) => Value::Null,
    };
    for tool in &tools {
        let mut asked = context["toolCalls"].as_array().into_iter().flatten();
        let arguments = match asked.find(|call| call["name"] == tool.name) {
            Some(call) => call["arguments"].clone(),
            None => sample_arguments(tool, &tools[0]),
        };
        let headers = http::HeaderMap::new();
        let call = Call { session: "conformance", tool, arguments: &arguments, headers, timeout: TIMEOUT };
        let result = match tool.annotations.read_only {
            Some(true) => client.read(call).await,
            _ => client.write(call).await,
        };
        // The suite judges what we sent; some of its tools have no handler.
        println!("{}: {result:?}", tool.name);
    }
    client.close_idle(Duration::ZERO).await;
    Ok(())
}

/// A value for each required argument. One scenario wants the first tool's schema back as an object.
fn sample_arguments(tool: &Tool, first: &Tool) -> Value {
    let schema = &tool.input_schema;
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let sample = |name: &str| match schema["properties"][name]["type"].as_str() {
        Some("number" | "integer") => json!(2),
        Some("object") => first.input_schema.clone(),
        _ => json!("sample"),
    };
    required.map(|name| (name, sample(name))).collect()
}
