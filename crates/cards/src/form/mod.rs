//! Forms for any tool's `inputSchema`.
//!
//! An input is named by the JSON Pointer of its value without the first slash: `order_id`,
//! `address/city`, `items/0/sku`. A list's own name holds its number of rows.

mod arguments;
mod describe;
mod inputs;
mod shape;

use std::collections::HashMap;

use serde_json::Value;
use webnav_protocol::{Input, Pair};

use self::shape::{Node, Shape};
pub use self::{arguments::arguments, describe::describe, inputs::inputs};
pub use crate::{humanise, words};

const MAX_ROWS: usize = 50;
/// The rows of all lists together, since lists within lists multiply.
const MAX_FORM_ROWS: usize = 200;
/// The name of the one input of a schema that cannot be taken apart.
const WHOLE: &str = "arguments";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    pub inputs: Vec<Input>,
    /// The name of each list that can take another row, and the label for its button.
    pub lists: Vec<Pair>,
}

/// Whether there is anything to ask the shopper.
pub fn has_inputs(schema: &Value) -> bool {
    fn asks(node: &Node) -> bool {
        match &node.shape {
            Shape::Object(members) => members.iter().any(|member| asks(&member.node)),
            Shape::Constant(_) => false,
            _ => true,
        }
    }
    asks(&Node::read(schema))
}

/// Gives one of [`Form::lists`] another row.
pub fn add_row(values: &mut Vec<Pair>, list: &str) {
    let rows = Values::new(values).rows(list).max(1) + 1;
    values.retain(|pair| pair.name != list);
    values.push(Pair { name: list.to_owned(), value: rows.to_string() });
}

/// What the shopper entered, by input name.
struct Values<'v>(HashMap<&'v str, &'v str>);

impl<'v> Values<'v> {
    fn new(pairs: &'v [Pair]) -> Self {
        Values(pairs.iter().map(|pair| (pair.name.as_str(), pair.value.as_str())).collect())
    }

    fn get(&self, name: &str) -> Option<&'v str> {
        self.0.get(name).copied()
    }

    /// The rows that a list is said to have, or that have values.
    fn rows(&self, list: &str) -> usize {
        let row = |name: &&str| name.strip_prefix(list)?.strip_prefix('/')?.split('/').next()?.parse().ok();
        let filled = self.0.keys().filter_map(row).max().map_or(0, |last: usize| last.saturating_add(1));
        filled.max(self.get(list).and_then(|count| count.parse().ok()).unwrap_or(0))
    }
}

fn child(parent: &str, name: &str) -> String {
    let name = name.replace('~', "~0").replace('/', "~1");
    if parent.is_empty() { name } else { format!("{parent}/{name}") }
}
