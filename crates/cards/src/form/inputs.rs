//! The inputs of a form.

use serde_json::Value;
use webnav_protocol::{Field, Input, InputKind, Pair};

use super::{
    Form, MAX_FORM_ROWS, MAX_ROWS, Values, WHOLE, child,
    shape::{Node, Shape, written},
};
use crate::{Strings, names};

/// The form for a schema, holding these values (else the defaults) and showing these errors.
pub fn inputs(schema: &Value, values: &[Pair], errors: &[Pair], strings: Strings) -> Form {
    let root = Node::read(schema);
    let mut builder = Builder {
        values: Values::new(values),
        errors: Values::new(errors),
        strings,
        rows: 0,
        form: Form::default(),
    };
    match &root.shape {
        Shape::Object(_) => builder.add(&root, "", "", true),
        _ => builder.add(&root, WHOLE, strings.get("cards.form.details"), true),
    }
    builder.form
}

struct Builder<'b> {
    values: Values<'b>,
    errors: Values<'b>,
    strings: Strings<'b>,
    rows: usize,
    form: Form,
}

impl Builder<'_> {
    /// `required` holds only if everything around the value is required too, since an optional group may stay empty.
    fn add(&mut self, node: &Node, name: &str, label: &str, required: bool) {
        let required = required && !node.nullable;
        let mut input = Input {
            name: name.to_owned(),
            label: label.to_owned(),
            required,
            value: self.values.get(name).map_or_else(|| node.default_text(), str::to_owned),
            hint: node.hint.clone(),
            error: self.errors.get(name).unwrap_or_default().to_owned(),
            ..Input::default()
        };
        match &node.shape {
            Shape::Constant(_) => return,
            Shape::Object(_) => return self.group(node, input),
            Shape::List { row, min, max } => return self.list(row, *min, *max, input),
            Shape::Text { kind, .. } => input.kind = *kind,
            Shape::Number { .. } => input.kind = InputKind::Number,
            // An unticked box submits nothing, so it can neither undo a default nor differ from "not set".
            Shape::Boolean if node.default == Some(Value::Bool(true)) || node.nullable => {
                input.kind = InputKind::Select;
                input.choices = [true, false].map(|yes| self.choice(&yes.into(), "", name)).into();
            }
            Shape::Boolean => (input.kind, input.required) = (InputKind::Checkbox, false),
            Shape::Choice(choices) => {
                input.kind = InputKind::Select;
                input.choices =
                    choices.iter().map(|(value, title)| self.choice(value, title, name)).collect();
            }
            Shape::Json => {
                input.kind = InputKind::Paragraph;
                input.hint =
                    format!("{} {}", input.hint, self.strings.get("cards.form.json")).trim().to_owned();
            }
        }
        self.form.inputs.push(input);
    }

    fn group(&mut self, node: &Node, heading: Input) {
        let Shape::Object(members) = &node.shape else { return };
        let (name, required) = (heading.name.clone(), heading.required);
        if !name.is_empty() {
            let kind = InputKind::Heading;
            self.form.inputs.push(Input { kind, required: false, value: String::new(), ..heading });
        }
        // Nothing marks the end of a heading's inputs, so plain members go before the groups.
        let (groups, plain): (Vec<_>, Vec<_>) = members.iter().partition(|member| has_heading(&member.node));
        for member in plain.into_iter().chain(groups) {
            let label = member.node.label(&member.name, self.strings);
            self.add(&member.node, &child(&name, &member.name), &label, required && member.required);
        }
    }

    fn list(&mut self, row: &Node, min: Option<usize>, max: Option<usize>, list: Input) {
        let most = max.unwrap_or(MAX_ROWS).min(MAX_ROWS).min(MAX_FORM_ROWS.saturating_sub(self.rows));
        let rows = self.values.rows(&list.name).max(min.unwrap_or(1)).max(1).min(most);
        self.rows += rows;
        let (kind, name) = (InputKind::Hidden, list.name.clone());
        self.form.inputs.push(Input { kind, name, value: rows.to_string(), ..Input::default() });
        let first = self.form.inputs.len();
        for index in 0..rows {
            let label = if rows == 1 { list.label.clone() } else { format!("{} {}", list.label, index + 1) };
            let required = list.required && index < min.unwrap_or(1);
            self.add(row, &child(&list.name, &index.to_string()), &label, required);
        }
        if let Some(input) = self.form.inputs.get_mut(first).filter(|input| input.hint.is_empty()) {
            input.hint = list.hint;
        }
        if rows < most {
            let value = self.strings.fill("cards.form.add", &[("label", &list.label)]);
            self.form.lists.push(Pair { name: list.name, value });
        }
    }

    fn choice(&self, value: &Value, title: &str, name: &str) -> Field {
        let label = match value {
            _ if !title.is_empty() => title.to_owned(),
            Value::Bool(yes) => self.strings.get(if *yes { "cards.yes" } else { "cards.no" }).to_owned(),
            Value::String(text) if name.ends_with("status") => names::status(text, self.strings),
            _ => names::readable(&written(value)),
        };
        Field { label, value: written(value) }
    }
}

fn has_heading(node: &Node) -> bool {
    match &node.shape {
        Shape::List { row, .. } => has_heading(row),
        shape => matches!(shape, Shape::Object(_)),
    }
}
