//! Any JSON Schema, reduced to the part that all four providers accept.
//!
//! One refused schema fails every request, so only known keywords of the right type pass. The
//! result guides the model and may allow more than the original: validate against the original.

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

const MAX_DEPTH: usize = 16;
/// References can multiply a small schema, so only this many are written out.
const MAX_REFERENCES: usize = 200;
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

/// OpenAI and Anthropic want a plain object at the root, with no alternatives.
pub(crate) fn portable(root: &Value) -> Schema {
    let mut schema = Reducer { root, open: vec!["#"], references: 0 }.reduce(root, 0);
    let mut properties = take_object(&mut schema, "properties");
    if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf") {
        for alternative in alternatives.iter_mut().filter_map(Value::as_object_mut) {
            for (name, property) in take_object(alternative, "properties") {
                match properties.get_mut(&name) {
                    Some(known) if *known == property || property == json!({}) => {}
                    Some(known) if *known != json!({}) => allow_also(known, property),
                    _ => drop(properties.insert(name, property)),
                }
            }
        }
    }
    let mut object = Schema::new();
    object.insert("type".into(), "object".into());
    object.insert("properties".into(), properties.into());
    object.extend(schema.into_iter().filter(|(key, _)| key == "required" || key == "additionalProperties"));
    object
}

fn allow_also(known: &mut Value, alternative: Value) {
    match known.get_mut("anyOf") {
        Some(Value::Array(alternatives)) => alternatives.push(alternative),
        _ => *known = json!({ "anyOf": [known.take(), alternative] }),
    }
}

fn take_object(schema: &mut Schema, key: &str) -> Schema {
    schema.get_mut(key).and_then(Value::as_object_mut).map(std::mem::take).unwrap_or_default()
}

struct Reducer<'a> {
    root: &'a Value,
    /// The references being written out, so that a recursive one stops.
    open: Vec<&'a str>,
    references: usize,
}

impl<'a> Reducer<'a> {
    fn reduce(&mut self, node: &'a Value, depth: usize) -> Schema {
        let mut schema = Schema::new();
        if depth >= MAX_DEPTH {
            return schema;
        }
        let Some(node) = node.as_object() else { return schema };
        for (key, value) in node {
            if let Some((key, value)) = self.keyword(key, value, depth + 1) {
                schema.insert(key.to_owned(), value);
            }
        }
        if let Some(reference) = node.get("$ref").and_then(Value::as_str) {
            merge(&mut schema, self.follow(reference, depth + 1));
        }
        for part in node.get("allOf").and_then(Value::as_array).into_iter().flatten() {
            merge(&mut schema, self.reduce(part, depth + 1));
        }
        // OpenAI refuses an array without `items`, and Gemini a required name that is not described.
        if schema.get("type").is_some_and(|kind| listed(kind).iter().any(|kind| kind == "array")) {
            schema.entry("items").or_insert_with(|| json!({}));
        }
        if let Some(Value::Array(required)) = schema.get("required").cloned()
            && let Value::Object(properties) = schema.entry("properties").or_insert_with(|| json!({}))
        {
            for name in required.iter().filter_map(Value::as_str) {
                properties.entry(name).or_insert_with(|| json!({}));
            }
        }
        schema
    }

    fn keyword(&mut self, key: &'a str, value: &'a Value, depth: usize) -> Option<(&'a str, Value)> {
        Some(match (key, value) {
            ("type", _) => {
                let known = listed(value).iter().filter(|kind| TYPES.iter().any(|known| kind == known));
                match distinct(known).as_slice() {
                    [] => return None,
                    [kind] => (key, kind.clone()),
                    kinds => (key, kinds.into()),
                }
            }
            ("properties", Value::Object(properties)) => {
                let reduced = properties.iter().map(|(name, node)| (name, self.reduce(node, depth)));
                (key, reduced.collect())
            }
            ("required", Value::Array(names)) => {
                (key, distinct(names.iter().filter(|name| name.is_string())).into())
            }
            ("anyOf" | "oneOf", Value::Array(nodes)) if !nodes.is_empty() => {
                ("anyOf", nodes.iter().map(|node| self.reduce(node, depth)).collect())
            }
            ("items" | "additionalProperties", Value::Object(_)) => (key, self.reduce(value, depth).into()),
            ("const", _) => ("enum", json!([value])),
            ("enum", Value::Array(values)) if !values.is_empty() => (key, value.clone()),
            // `maxItems` is left out, because Gemini refuses a large one.
            ("minLength" | "maxLength" | "minItems", _) if value.is_u64() => (key, value.clone()),
            ("description" | "title" | "format", Value::String(_))
            | ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Value::Number(_))
            | ("additionalProperties", Value::Bool(_))
            | ("default", _) => (key, value.clone()),
            _ => return None,
        })
    }

    fn follow(&mut self, reference: &'a str, depth: usize) -> Schema {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let Some(target) = target else { return Schema::new() };
        if self.open.contains(&reference) || self.references == MAX_REFERENCES {
            return Schema::new();
        }
        self.references += 1;
        self.open.push(reference);
        let schema = self.reduce(target, depth);
        self.open.pop();
        schema
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn distinct<'a>(strings: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let mut seen = std::collections::HashSet::new();
    strings.filter(|string| seen.insert(string.as_str())).cloned().collect()
}

/// Adds what `part` says to `schema`, which wins where they differ.
fn merge(schema: &mut Schema, part: Schema) {
    for (key, value) in part {
        match (key.as_str(), schema.get_mut(&key), value) {
            ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                for (name, property) in more {
                    match (known.get_mut(&name), property) {
                        (Some(Value::Object(known)), Value::Object(property)) => merge(known, property),
                        (_, property) => drop(known.insert(name, property)),
                    }
                }
            }
            ("required", Some(Value::Array(known)), Value::Array(more)) => {
                *known = distinct(known.iter().chain(&more));
            }
            (_, Some(_), _) => {}
            (_, None, value) => drop(schema.insert(key, value)),
        }
    }
}
