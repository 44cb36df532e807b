//! Tests a model as a conversation would use it: it must call a tool, and then accept the tool's result.

use serde_json::json;

use crate::{Chunk, Error, Message, Model, Request, ToolCall, ToolSpec, Tools};

const TOOL: &str = "query_order";
const SYSTEM: &str = "You are the assistant of an online shop. Use the tools, and answer in one sentence.";

impl Model {
    /// Makes two short requests, which the provider bills.
    pub async fn check(&self) -> Result<(), Error> {
        let properties = json!({ "order_id": { "type": "string" } });
        let tools = Tools::new(vec![ToolSpec {
            name: TOOL.into(),
            description: "Finds an order and its status.".into(),
            schema: json!({ "type": "object", "properties": properties, "required": ["order_id"] }),
        }]);
        let mut messages = vec![Message::User("Where is my order SO4711?".into())];
        let calls = self.calls(&messages, &tools).await?;
        let call_id = calls.iter().find(|call| call.name == TOOL).ok_or(Error::NoCall)?.id.clone();
        messages.push(Message::Assistant { text: String::new(), calls });
        messages.push(Message::Result { call_id, name: TOOL.into(), content: "It has been shipped.".into() });
        self.calls(&messages, &tools).await.map(drop)
    }

    async fn calls(&self, messages: &[Message], tools: &Tools) -> Result<Vec<ToolCall>, Error> {
        let mut reply = self.reply(Request { system: SYSTEM, messages, tools }).await?;
        loop {
            if let Chunk::End { calls, .. } = reply.next().await? {
                return Ok(calls);
            }
        }
    }
}
