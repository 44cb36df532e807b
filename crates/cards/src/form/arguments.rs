//! A submitted form as a tool's arguments.

use std::{collections::HashMap, sync::LazyLock};

use jsonschema::{ValidationError, error::ValidationErrorKind as Kind};
use rust_decimal::prelude::ToPrimitive;
use serde_json::{Map, Value, json};
use webnav_protocol::{InputKind, Pair};

use super::{
    MAX_FORM_ROWS, MAX_ROWS, Values, WHOLE, child, inputs,
    shape::{Member, Node, Shape, written},
};
use crate::{
    Strings, Validator,
    number::{self, Convention, Unreadable},
};

/// Typed and validated arguments, or an error for each input that needs another look. An error for the
/// whole form has an empty name.
pub fn arguments(schema: &Value, values: &[Pair], strings: Strings) -> Result<Value, Vec<Pair>> {
    let root = Node::read(schema);
    let mut reader =
        Reader { values: Values::new(values), strings, rows: 0, names: HashMap::new(), errors: Vec::new() };
    let arguments = match &root.shape {
        Shape::Object(members) => reader.object(members, "", ""),
        _ => reader.read(&root, WHOLE, "", true).unwrap_or_default(),
    };
    let unread = !reader.errors.is_empty();
    match Validator::new(schema) {
        Ok(validator) => validator.each_problem(&arguments, |problem| reader.report(problem)),
        Err(_) => reader.fail("", "cards.form.unusable"),
    }
    if reader.errors.is_empty() {
        return Ok(arguments);
    }
    Err(placed(reader.errors, unread, schema, values, strings))
}

/// Keeps one error for each control, and moves an error about a list or a group to its first control.
fn placed(errors: Vec<Pair>, unread: bool, schema: &Value, values: &[Pair], strings: Strings) -> Vec<Pair> {
    let mut controls = inputs(schema, values, &[], strings).inputs;
    controls.retain(|input| !matches!(input.kind, InputKind::Heading | InputKind::Hidden));
    let mut placed: Vec<Pair> = Vec::new();
    for Pair { name, value } in errors {
        let inside = format!("{name}/");
        let control = controls.iter().find(|input| input.name == name || input.name.starts_with(&inside));
        let name = control.map(|input| input.name.clone()).unwrap_or_default();
        // An unreadable value was left out of the arguments. The schema's complaint about that adds nothing.
        let is_echo = unread && name.is_empty() && !placed.is_empty();
        if !is_echo && placed.iter().all(|error| error.name != name) {
            placed.push(Pair { name, value });
        }
    }
    placed
}

struct Reader<'r> {
    values: Values<'r>,
    strings: Strings<'r>,
    rows: usize,
    /// The input's name for each place in the arguments. The two differ once an empty row is left out.
    names: HashMap<String, String>,
    errors: Vec<Pair>,
}

impl Reader<'_> {
    fn fail(&mut self, name: &str, key: &str) {
        self.errors.push(Pair { name: name.to_owned(), value: self.strings.get(key).to_owned() });
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|text| text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}'))
    }

    /// Whether the shopper changed anything here. A row that only holds its defaults is empty.
    fn touched(&self, node: &Node, name: &str) -> bool {
        match &node.shape {
            Shape::Object(members) => members.iter().any(|it| self.touched(&it.node, &child(name, &it.name))),
            Shape::List { row, .. } => {
                let filled = |index: usize| child(name, &index.to_string());
                let has_values =
                    |row: &String| self.values.0.keys().any(|name| name.starts_with(row.as_str()));
                let rows = 0..self.values.rows(name).min(MAX_ROWS + 1);
                rows.map(filled).filter(has_values).any(|name| self.touched(row, &name))
            }
            _ => self.text(name).is_some_and(|text| !text.is_empty() && text != node.default_text()),
        }
    }

    /// The value of the input or group `name`, which goes to `place`. `None` leaves it out.
    fn read(&mut self, node: &Node, name: &str, place: &str, required: bool) -> Option<Value> {
        self.names.insert(place.to_owned(), name.to_owned());
        let is_group = matches!(node.shape, Shape::Object(_) | Shape::List { .. });
        let text = self.text(name).unwrap_or_default().to_owned();
        let is_empty = if is_group { !self.touched(node, name) } else { text.is_empty() };
        if is_empty {
            match &node.shape {
                _ if !required => return None,
                Shape::Constant(value) => return Some(value.clone()),
                _ if node.default.is_some() => return node.default.clone(),
                _ if node.nullable => return Some(Value::Null),
                Shape::Boolean => return Some(Value::Bool(false)),
                _ if is_group => {}
                _ => {
                    self.fail(name, "cards.form.required");
                    return None;
                }
            }
        }
        match &node.shape {
            Shape::Object(members) => Some(self.object(members, name, place)),
            Shape::List { row, min, .. } => Some(self.list(row, *min, name, place)),
            _ if text == node.default_text() => node.default.clone(),
            shape => self.scalar(shape, &text).map_err(|key| self.fail(name, key)).ok(),
        }
    }

    fn object(&mut self, members: &[Member], name: &str, place: &str) -> Value {
        let member = |member: &Member| {
            let (name, place) = (child(name, &member.name), child(place, &member.name));
            Some((member.name.clone(), self.read(&member.node, &name, &place, member.required)?))
        };
        Value::Object(members.iter().filter_map(member).collect::<Map<_, _>>())
    }

    fn list(&mut self, row: &Node, min: Option<usize>, name: &str, place: &str) -> Value {
        let rows = self.values.rows(name);
        self.rows = self.rows.saturating_add(rows.max(1));
        if rows > MAX_ROWS || self.rows > MAX_FORM_ROWS {
            let value = self.strings.fill("cards.form.max_items", &[("limit", &MAX_ROWS.to_string())]);
            self.errors.push(Pair { name: name.to_owned(), value });
            return json!([]);
        }
        let names = (0..rows).map(|index| child(name, &index.to_string()));
        let mut filled: Vec<String> = names.filter(|name| self.touched(row, name)).collect();
        // A required list needs a row unless its schema says otherwise: nobody orders nothing.
        if filled.is_empty() && min != Some(0) {
            filled.push(child(name, "0"));
        }
        let entry = |(index, name): (usize, &String)| {
            self.read(row, name, &child(place, &index.to_string()), true).unwrap_or_default()
        };
        filled.iter().enumerate().map(entry).collect()
    }

    /// A typed value, or the key of the error.
    fn scalar(&self, shape: &Shape, text: &str) -> Result<Value, &'static str> {
        match shape {
            Shape::Text { kind, is_code: true } => {
                formatted(*kind, number::to_ascii_forms(text).trim().into())
            }
            Shape::Text { .. } => Ok(text.replace("\r\n", "\n").into()),
            Shape::Number { whole } => self.number(text, *whole),
            Shape::Boolean => text.to_lowercase().parse().map(Value::Bool).map_err(|_| "cards.form.choice"),
            Shape::Choice(choices) => {
                let values = || choices.iter().map(|(value, _)| value);
                let chosen = values().find(|value| written(value) == text);
                let chosen = chosen.or_else(|| values().find(|it| written(it).eq_ignore_ascii_case(text)));
                chosen.cloned().ok_or("cards.form.choice")
            }
            Shape::Constant(value) => Ok(value.clone()),
            _ if text.starts_with(['{', '[']) => {
                serde_json::from_str(text).map_err(|_| "cards.form.bad_json")
            }
            _ => Ok(serde_json::from_str(text).unwrap_or_else(|_| text.into())),
        }
    }

    fn number(&self, text: &str, whole: bool) -> Result<Value, &'static str> {
        // Spanish and Portuguese are written both ways, so `1.000` is asked about in such languages.
        let certain = !self.strings.lang().has_decimal_comma();
        let convention = Convention { dot_is_decimal: certain && !whole, comma_groups: certain };
        let amount = match number::read(number::to_ascii_forms(text).trim(), convention) {
            Ok(amount) => amount.normalize(),
            Err(Unreadable::Ambiguous) => return Err("cards.form.ambiguous"),
            Err(Unreadable::NotANumber) => return Err("cards.form.number"),
        };
        if amount.is_integer() {
            amount.to_i64().map(Value::from).ok_or("cards.form.digits")
        } else if whole {
            Err("cards.form.whole")
        } else if amount.mantissa().unsigned_abs() >= 10_u128.pow(15) {
            // A JSON number would not carry more digits unchanged.
            Err("cards.form.digits")
        } else {
            amount.to_string().parse::<f64>().map(Value::from).map_err(|_| "cards.form.number")
        }
    }

    fn report(&mut self, problem: &ValidationError) {
        let mut place = problem.instance_path().as_str().strip_prefix('/').unwrap_or_default().to_owned();
        let (key, limit) = match problem.kind() {
            Kind::Required { property } => {
                let member = child(&place, property.as_str().unwrap_or_default());
                let has_input = self.names.contains_key(&member);
                place = member;
                (if has_input { "required" } else { "invalid" }, String::new())
            }
            Kind::Minimum { limit } => ("minimum", written(limit)),
            Kind::Maximum { limit } => ("maximum", written(limit)),
            Kind::ExclusiveMinimum { limit } => ("above", written(limit)),
            Kind::ExclusiveMaximum { limit } => ("below", written(limit)),
            Kind::MultipleOf { multiple_of } => ("multiple", multiple_of.to_string()),
            Kind::MinLength { limit } => ("min_length", limit.to_string()),
            Kind::MaxLength { limit } => ("max_length", limit.to_string()),
            Kind::MinItems { limit } => ("min_items", limit.to_string()),
            Kind::MaxItems { limit } => ("max_items", limit.to_string()),
            Kind::UniqueItems => ("unique", String::new()),
            Kind::Enum { .. } => ("choice", String::new()),
            Kind::Pattern { .. } | Kind::Format { .. } => ("pattern", String::new()),
            _ => ("invalid", String::new()),
        };
        // A problem inside a JSON paragraph belongs to that paragraph.
        while !place.is_empty() && !self.names.contains_key(&place) {
            place.truncate(place.rfind('/').unwrap_or(0));
        }
        let name = self.names.get(&place).cloned().unwrap_or_default();
        let inside = format!("{name}/");
        if !self.errors.iter().any(|error| error.name == name || error.name.starts_with(&inside)) {
            let value = self.strings.fill(&format!("cards.form.{key}"), &[("limit", &limit)]);
            self.errors.push(Pair { name, value });
        }
    }
}

/// Checks the two formats that have their own controls. JSON Schema itself leaves formats unchecked.
fn formatted(kind: InputKind, value: Value) -> Result<Value, &'static str> {
    static FORMATS: LazyLock<[jsonschema::Validator; 2]> = LazyLock::new(|| {
        let options = jsonschema::options().should_validate_formats(true);
        ["email", "date"].map(|format| options.build(&json!({ "format": format })).expect("a valid schema"))
    });
    match kind {
        InputKind::Email if !FORMATS[0].is_valid(&value) => Err("cards.form.email"),
        InputKind::Date if !FORMATS[1].is_valid(&value) => Err("cards.form.date"),
        _ => Ok(value),
    }
}
