//! What a widget learns about its site before any conversation.

use crate::{Button, Card, is_default, wire_struct};

wire_struct! {
    Pair {
        name: String,
        value: String,
    }
}

wire_struct! {
    /// The answer to `GET /v1/site?site=ORIGIN&lang=TAGS`.
    SiteProfile {
        name: String,
        logo: String,
        greeting: String,
        /// `#rrggbb`.
        accent: String,
        /// `light`, `dark` or `auto`.
        theme: String,
        /// The language chosen from those asked for.
        lang: String,
        rtl: bool,
        /// A model answers, so the widget says that it is an AI.
        ai: bool,
        contact_url: String,
        /// Starter questions, then a button for each tool.
        menu: Vec<Button>,
        /// The widget's own strings, with the merchant's replacements.
        strings: Vec<Pair>,
    }
}

wire_struct! {
    /// One item of the answer to `GET /v1/agent/tools?site=ORIGIN`. The page runs it by posting
    /// `{site, tool, arguments, token}` to `/v1/agent/call` and returning the JSON that comes back.
    AgentTool {
        name: String,
        description: String,
        /// A JSON Schema, as JSON text.
        input_schema: String,
    }
}

wire_struct! {
    /// The answer to `POST /v1/preview`, whose body is `{site, lang, text}` with a tool result as `text`.
    Preview {
        card: Option<Card>,
        /// What was dropped or could not be read.
        notes: Vec<String>,
    }
}
