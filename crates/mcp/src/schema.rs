//! Mends the slips in real servers' input schemas, whose meaning is clear although no validator takes them.
//!
//! Most come from PHP, which writes an empty object as `[]` and a list with gaps as an object, and from
//! WordPress, which keeps to old drafts of JSON Schema.

use serde_json::{Map, Value, json};

const MAPS_OF_SCHEMAS: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];
const LISTS_OF_SCHEMAS: [&str; 4] = ["anyOf", "oneOf", "allOf", "prefixItems"];
const SCHEMAS: [&str; 2] = ["items", "additionalProperties"];
const NUMBERS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
const PHP_TYPES: [(&str, &str); 4] =
    [("int", "integer"), ("bool", "boolean"), ("float", "number"), ("double", "number")];

/// A valid schema keeps its meaning. The depth is bounded by that of a message.
pub(crate) fn mend(schema: &mut Value) {
    as_object(schema);
    let Value::Object(schema) = schema else { return };
    schema.retain(|keyword, value| !value.is_null() || keyword == "const" || keyword == "default");
    for (keyword, value) in schema.iter_mut() {
        match keyword.as_str() {
            "enum" | "required" => as_list(value),
            "type" => rename_types(value),
            keyword if MAPS_OF_SCHEMAS.contains(&keyword) => as_object(value),
            keyword if NUMBERS.contains(&keyword) => as_number(value),
            _ => {}
        }
    }
    gather_required(schema);
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(is_exclusive) = schema.get(flag).and_then(Value::as_bool) {
            schema.shift_remove(flag);
            if is_exclusive && let Some(limit) = schema.shift_remove(bound) {
                schema.insert(flag.to_owned(), limit);
            }
        }
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            (keyword, Value::Object(map)) if MAPS_OF_SCHEMAS.contains(&keyword) => {
                map.values_mut().for_each(mend)
            }
            (keyword, Value::Array(list)) if LISTS_OF_SCHEMAS.contains(&keyword) => {
                list.iter_mut().for_each(mend)
            }
            (keyword, value) if SCHEMAS.contains(&keyword) => mend(value),
            _ => {}
        }
    }
}

/// Draft 3 marks each property with `required: true`, where later drafts list the names beside them.
fn gather_required(schema: &mut Map<String, Value>) {
    if schema.get("required").is_some_and(Value::is_boolean) {
        schema.shift_remove("required");
    }
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let marked =
        properties.filter(|(_, property)| property["required"] == true).map(|(name, _)| name.as_str());
    let listed =
        schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let mut seen = std::collections::HashSet::new();
    let names: Vec<Value> = listed.chain(marked).filter(|name| seen.insert(*name)).map(Value::from).collect();
    if !names.is_empty() {
        schema.insert("required".to_owned(), names.into());
    }
}

fn as_object(value: &mut Value) {
    if value.is_null() || value.as_array().is_some_and(Vec::is_empty) {
        *value = json!({});
    }
}

fn as_list(value: &mut Value) {
    if let Value::Object(members) = value {
        *value = std::mem::take(members).into_values().collect();
    }
}

fn as_number(value: &mut Value) {
    if let Some(number) = value.as_str().and_then(|text| text.parse().ok()) {
        *value = Value::Number(number);
    }
}

fn rename_types(value: &mut Value) {
    if let Value::Array(types) = value {
        types.iter_mut().for_each(rename_types);
    } else if let Some((_, name)) = PHP_TYPES.iter().find(|(php, _)| value == php) {
        *value = json!(name);
    }
}
