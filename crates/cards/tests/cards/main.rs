mod attachments;
mod cards;
mod forms;
mod links;
mod markdown;
mod money;
mod numbers;
mod orders;
mod outcomes;
mod results;
mod strings;

use fastrand::Rng;
use serde_json::Value;
use webnav_cards::{CardContext, Drawn, Lang, Replacements, Strings, ToolResult, write};
use webnav_protocol::{Button, Field};

fn strings(lang: Lang) -> Strings<'static> {
    static NONE: Replacements = Replacements::new();
    Strings::new(lang, &NONE)
}

fn read(tool: &str, raw: Value) -> ToolResult {
    if tool.starts_with("create_") {
        write::read_answer(tool, &Value::Null, raw).1
    } else {
        ToolResult::read(raw)
    }
}

fn draw_in(lang: Lang, tool: &str, raw: Value) -> Drawn {
    let order_button = |sku: &str| Some(Button { action: format!("add {sku}"), ..Button::default() });
    CardContext { strings: strings(lang), currency: "USD", login_url: "/login", order_button: &order_button }
        .card(tool, &read(tool, raw))
}

fn rows(fields: &[Field]) -> Vec<(&str, &str)> {
    fields.iter().map(|field| (field.label.as_str(), field.value.as_str())).collect()
}

fn pick<'p>(rng: &mut Rng, pieces: &[&'p str]) -> &'p str {
    pieces[rng.usize(..pieces.len())]
}

/// Up to `most` pieces in a row.
fn jumble(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}

/// Any JSON made of these keys and texts.
fn any_json(rng: &mut Rng, keys: &[&str], texts: &[&str], depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 14 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i32(-2..5).into(),
        3..=5 => pick(rng, texts).into(),
        6..=7 => (0..rng.u8(..4)).map(|_| any_json(rng, keys, texts, depth - 1)).collect(),
        _ => (0..rng.u8(..6)).map(|_| (pick(rng, keys), any_json(rng, keys, texts, depth - 1))).collect(),
    }
}
