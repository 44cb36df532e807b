//! Arguments as the rows of a confirmation.

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use serde_json::Value;
use webnav_protocol::Field;

use super::shape::{Node, Shape, written};
use crate::{Strings, plain::joined};

/// One row for every value that will be sent, whether or not the schema knows it. Nothing is cut.
pub fn describe(schema: &Value, arguments: &Value, strings: Strings) -> Vec<Field> {
    let mut fields = Vec::new();
    if arguments.as_object().is_none_or(|members| !members.is_empty()) {
        add(&Node::read(schema), arguments, String::new(), strings, &mut fields);
    }
    fields
}

fn add(node: &Node, value: &Value, label: String, strings: Strings, fields: &mut Vec<Field>) {
    let unknown = Node::default();
    match value {
        Value::Object(members) if !members.is_empty() => {
            let known = if let Shape::Object(known) = &node.shape { known.as_slice() } else { &[] };
            for (name, value) in members {
                let node = known.iter().find(|member| member.name == *name).map_or(&unknown, |it| &it.node);
                // A label would drop the name's invisible characters, which the shopper must see spelled out.
                let own = if name.contains(is_invisible) { name.clone() } else { node.label(name, strings) };
                add(node, value, joined(&[&label, &visible(&own)], " · "), strings, fields);
            }
        }
        Value::Array(entries) if !entries.is_empty() => {
            let row = if let Shape::List { row, .. } = &node.shape { row } else { &unknown };
            for (number, entry) in (1..).zip(entries) {
                let label = if entries.len() == 1 { label.clone() } else { format!("{label} {number}") };
                add(row, entry, label, strings, fields);
            }
        }
        _ => fields.push(Field { label, value: visible(&wording(node, value, strings)) }),
    }
}

fn wording(node: &Node, value: &Value, strings: Strings) -> String {
    let text = match value {
        Value::Bool(yes) => strings.get(if *yes { "cards.yes" } else { "cards.no" }).to_owned(),
        Value::String(text) if !text.trim_matches([' ', '\n']).is_empty() => text.clone(),
        Value::Number(_) => written(value),
        _ => strings.get("cards.form.empty").to_owned(),
    };
    let Shape::Choice(choices) = &node.shape else { return text };
    match choices.iter().find(|(choice, title)| choice == value && !title.is_empty() && *title != text) {
        Some((_, title)) => format!("{title} ({text})"),
        None => text,
    }
}

fn is_invisible(letter: char) -> bool {
    letter.is_control() && letter != '\n'
        || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{2800}' | '\u{fff9}'..='\u{fffb}')
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(letter)
}

/// Spells out the characters that would hide or reorder text, as `[U+202E]`.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_invisible(letter) {
            shown.push_str(&format!("[U+{:04X}]", u32::from(letter)));
        } else {
            shown.push(letter);
        }
    }
    shown
}
