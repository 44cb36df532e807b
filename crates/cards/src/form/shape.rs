//! A JSON Schema reduced to what a form needs.

use serde_json::{Map, Value};
use webnav_protocol::InputKind;

use crate::{Strings, humanise, loose, names, words};

/// A value whose schema passes one of these limits is entered as JSON.
const MAX_DEPTH: usize = 6;
const MAX_STEPS: usize = 2000;
const MAX_REFERENCES: usize = 16;

#[derive(Default)]
pub(super) struct Node {
    pub shape: Shape,
    pub title: String,
    pub hint: String,
    pub default: Option<Value>,
    pub nullable: bool,
}

#[derive(Default)]
pub(super) enum Shape {
    Text {
        kind: InputKind,
        /// An identifier, in which full-width letters and digits mean their ASCII forms.
        is_code: bool,
    },
    Number {
        whole: bool,
    },
    Boolean,
    /// Each value, with its title if it has one.
    Choice(Vec<(Value, String)>),
    Constant(Value),
    Object(Vec<Member>),
    List {
        row: Box<Node>,
        min: Option<usize>,
        max: Option<usize>,
    },
    #[default]
    Json,
}

pub(super) struct Member {
    pub name: String,
    pub required: bool,
    pub node: Node,
}

impl Node {
    pub fn read(schema: &Value) -> Node {
        let node = Reader { root: schema, steps: 0, within: vec![schema] }.node(schema, "", 0);
        let has_variants = ["anyOf", "oneOf"].iter().any(|keyword| schema.get(keyword).is_some());
        match node.shape {
            Shape::Object(_) => node,
            _ if has_variants => Node::default(),
            _ => Node { shape: Shape::Object(Vec::new()), ..node },
        }
    }

    /// The schema's title, a localised label for a well-known name, or the humanised name.
    pub fn label(&self, name: &str, strings: Strings) -> String {
        // Python titles every member with its own name, which must not keep a label in English.
        if !self.title.is_empty() && words(&self.title) != words(name) {
            return self.title.clone();
        }
        names::known_label(name, strings).map_or_else(|| humanise(name), str::to_owned)
    }

    /// The default as the text of an input.
    pub fn default_text(&self) -> String {
        self.default.as_ref().map(written).unwrap_or_default()
    }
}

/// A value as the text of an input.
pub(super) fn written(value: &Value) -> String {
    loose::scalar(value).unwrap_or_else(|| value.to_string())
}

/// The schemas that all apply to one value, the outermost first.
#[derive(Default)]
struct Layers<'s> {
    layers: Vec<&'s Map<String, Value>>,
    /// The branches of `anyOf` or `oneOf`, when more than one of them is not null.
    variants: Vec<&'s Value>,
    nullable: bool,
    unreadable: bool,
}

impl<'s> Layers<'s> {
    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'s Value> {
        self.layers.iter().filter_map(move |layer| layer.get(keyword))
    }

    fn get(&self, keyword: &'static str) -> Option<&'s Value> {
        self.all(keyword).next()
    }

    fn text(&self, keyword: &'static str) -> &'s str {
        self.get(keyword).and_then(Value::as_str).unwrap_or_default().trim()
    }

    fn count(&self, keyword: &'static str) -> Option<usize> {
        self.get(keyword)?.as_u64()?.try_into().ok()
    }
}

struct Reader<'s> {
    root: &'s Value,
    steps: usize,
    /// The definitions being read, to notice one that contains itself.
    within: Vec<&'s Value>,
}

impl<'s> Reader<'s> {
    fn node(&mut self, schema: &'s Value, name: &str, depth: usize) -> Node {
        let (mut layers, outside) = (Layers::default(), self.within.len());
        self.gather(schema, &mut layers, 0);
        let shape = if layers.unreadable || depth > MAX_DEPTH {
            Shape::Json
        } else {
            self.shape(&mut layers, name, depth)
        };
        self.within.truncate(outside);
        Node {
            shape,
            // The title behind a `$ref` names a class, not this member.
            title: schema["title"].as_str().unwrap_or_default().trim().to_owned(),
            hint: layers.text("description").to_owned(),
            default: layers.get("default").filter(|default| !default.is_null()).cloned(),
            nullable: layers.nullable,
        }
    }

    fn gather(&mut self, schema: &'s Value, into: &mut Layers<'s>, hops: usize) {
        let Some(layer) = schema.as_object() else { return };
        into.layers.push(layer);
        self.steps += 1;
        if self.steps > MAX_STEPS || hops > MAX_REFERENCES {
            into.unreadable = true;
            return;
        }
        if let Some(reference) = schema["$ref"].as_str() {
            let pointer = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
            match pointer.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)) {
                Some(target) if !self.within.iter().any(|outer| std::ptr::eq(*outer, target)) => {
                    self.within.push(target);
                    self.gather(target, into, hops + 1);
                }
                _ => into.unreadable = true,
            }
        }
        for part in loose::entries(&schema["allOf"]) {
            self.gather(part, into, hops + 1);
        }
        let variants = ["anyOf", "oneOf"].into_iter().flat_map(|keyword| loose::entries(&schema[keyword]));
        let (nulls, variants): (Vec<_>, Vec<_>) = variants.partition(|variant| variant["type"] == "null");
        into.nullable |= !nulls.is_empty();
        match variants.as_slice() {
            [only] => self.gather(only, into, hops + 1),
            _ => into.variants.extend(variants),
        }
    }

    fn shape(&mut self, layers: &mut Layers<'s>, name: &str, depth: usize) -> Shape {
        let types =
            layers.get("type").map(loose::entries).unwrap_or_default().iter().filter_map(Value::as_str);
        let (nulls, mut types): (Vec<_>, Vec<_>) = types.partition(|name| *name == "null");
        layers.nullable |= !nulls.is_empty();
        types.sort_unstable();
        if let Some(constant) = layers.get("const") {
            return Shape::Constant(constant.clone());
        }
        if let Some(Value::Array(values)) = layers.get("enum") {
            let values = values.iter().filter(|value| !value.is_null());
            return Shape::Choice(values.map(|value| (value.clone(), String::new())).collect());
        }
        if layers.all("properties").any(|members| members.as_object().is_some_and(|it| !it.is_empty())) {
            return Shape::Object(self.members(layers, depth));
        }
        if layers
            .variants
            .iter()
            .any(|it| ["type", "const", "enum", "$ref"].iter().any(|key| it.get(key).is_some()))
        {
            return self.union(layers, name, depth);
        }
        match (types.as_slice(), layers.get("items")) {
            (["integer"], _) => Shape::Number { whole: true },
            (["number"] | ["integer", "number"], _) => Shape::Number { whole: false },
            (["boolean"], _) => Shape::Boolean,
            (["array"] | [], Some(row @ Value::Object(_))) if layers.get("prefixItems").is_none() => {
                Shape::List {
                    row: Box::new(self.node(row, name, depth + 1)),
                    min: layers.count("minItems"),
                    max: layers.count("maxItems"),
                }
            }
            (types, _) if types.contains(&"string") => text_shape(layers, name),
            _ => Shape::Json,
        }
    }

    fn members(&mut self, layers: &Layers<'s>, depth: usize) -> Vec<Member> {
        let mut seen = std::collections::HashSet::new();
        let required: std::collections::HashSet<_> =
            layers.all("required").flat_map(loose::entries).filter_map(Value::as_str).collect();
        let members = layers.all("properties").filter_map(Value::as_object).flatten();
        let member = |(name, schema): (&String, &'s Value)| Member {
            name: name.clone(),
            required: required.contains(name.as_str()),
            node: self.node(schema, name, depth + 1),
        };
        members.filter(|(name, schema)| **schema != false && seen.insert(*name)).map(member).collect()
    }

    /// Picks one control for all the variants. If none fits them all, it picks one that fits some.
    fn union(&mut self, layers: &Layers<'s>, name: &str, depth: usize) -> Shape {
        let (mut choices, mut others) = (Vec::new(), Vec::new());
        for variant in &layers.variants {
            let node = self.node(variant, name, depth + 1);
            match node.shape {
                Shape::Constant(value) => choices.push((value, node.title)),
                Shape::Choice(more) => choices.extend(more),
                other => others.push(other),
            }
        }
        let numbers = others.iter().filter(|shape| matches!(shape, Shape::Number { .. })).count();
        if others.is_empty() {
            Shape::Choice(choices)
        } else if choices.is_empty() && numbers == others.len() {
            Shape::Number { whole: others.iter().all(|shape| matches!(shape, Shape::Number { whole: true })) }
        } else {
            others.into_iter().find(|shape| matches!(shape, Shape::Text { .. })).unwrap_or_default()
        }
    }
}

fn text_shape(layers: &Layers, name: &str) -> Shape {
    let last_word = words(name).pop().unwrap_or_default();
    let is = |list: &str| list.split(' ').any(|word| word == last_word);
    let kind = match layers.text("format") {
        "email" => InputKind::Email,
        "date" => InputKind::Date,
        _ if is("address comment description details message note notes reason") => InputKind::Paragraph,
        _ => InputKind::Text,
    };
    let is_code = matches!(kind, InputKind::Email | InputKind::Date)
        || is("amount code email id ids no number phone postcode sku skus tel zip");
    let is_email_address = words(name).iter().any(|word| word == "email") && kind == InputKind::Paragraph;
    Shape::Text { kind: if is_email_address { InputKind::Text } else { kind }, is_code }
}
