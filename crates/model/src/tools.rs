//! The tools offered to a model, prepared once for every request that offers them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::arguments::conform;
use crate::names::Names;
use crate::schema::portable;
use crate::wire::Wire;

/// A tool as its MCP server describes it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// A set of tools, cheap to clone. Callers see real names only, of tools and of arguments.
#[derive(Clone, Debug, Default)]
pub struct Tools(Arc<Prepared>);

#[derive(Debug, Default)]
struct Prepared {
    /// The tools with names and schemas that every provider accepts.
    offered: Vec<ToolSpec>,
    names: Names,
    /// The renamed arguments of each tool, by its real name. Anthropic refuses some argument names.
    argument_names: HashMap<String, Names>,
    declarations: [OnceLock<Box<RawValue>>; Wire::COUNT],
}

impl Tools {
    /// Sorts by name, so that the prompt stays the same however a server orders its list. Of two
    /// tools with one name the first is kept.
    pub fn new(mut offered: Vec<ToolSpec>) -> Self {
        offered.sort_by(|a, b| a.name.cmp(&b.name));
        offered.dedup_by(|a, b| a.name == b.name);
        let names = Names::new(offered.iter().map(|tool| tool.name.as_str()));
        let mut argument_names = HashMap::new();
        for tool in &mut offered {
            tool.schema = portable(&tool.schema).into();
            if let Some(renamed) = rename_arguments(&mut tool.schema) {
                argument_names.insert(tool.name.clone(), renamed);
            }
            tool.name = names.safe(&tool.name).into_owned();
        }
        Self(Arc::new(Prepared { offered, names, argument_names, declarations: Default::default() }))
    }

    /// The `tools` member of a request, serialised once. Providers refuse an empty list.
    pub(crate) fn declarations(&self, wire: Wire) -> Option<&RawValue> {
        let Prepared { offered, declarations, .. } = &*self.0;
        if offered.is_empty() {
            return None;
        }
        Some(declarations[wire as usize].get_or_init(|| wire.declare(offered)))
    }

    /// A past call as the provider should see it. Arguments must be an object there.
    pub(crate) fn to_wire<'a>(&'a self, name: &str, arguments: &'a Value) -> (Cow<'a, str>, Arguments<'a>) {
        static NONE: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        let arguments = arguments.as_object().unwrap_or(&NONE);
        let arguments = match self.0.argument_names.get(name) {
            Some(names) => Cow::Owned(rename(arguments, |key| names.safe(key).into_owned())),
            None => Cow::Borrowed(arguments),
        };
        (self.0.names.safe(name), arguments)
    }

    /// A new call as the tool's server should see it.
    pub(crate) fn to_real(&self, name: &str, mut arguments: Value) -> (String, Value) {
        if let Some(tool) = self.0.offered.iter().find(|tool| tool.name == name) {
            conform(&mut arguments, &tool.schema);
        }
        let name = self.0.names.real(name);
        if let (Some(names), Value::Object(members)) = (self.0.argument_names.get(name), &mut arguments) {
            *members = rename(members, |key| names.real(key).to_owned());
        }
        (name.to_owned(), arguments)
    }
}

pub(crate) type Arguments<'a> = Cow<'a, Map<String, Value>>;

fn rename(members: &Map<String, Value>, spelling: impl Fn(&str) -> String) -> Map<String, Value> {
    members.iter().map(|(key, value)| (spelling(key), value.clone())).collect()
}

fn rename_arguments(schema: &mut Value) -> Option<Names> {
    let properties = schema["properties"].as_object_mut()?;
    let names = Names::new(properties.keys().map(String::as_str));
    if !names.renames_any() {
        return None;
    }
    // The real name may be all that tells the model what an argument means.
    for (real, property) in properties.iter_mut().filter(|(real, _)| names.safe(real) != **real) {
        // The name goes in the description, because Ollama drops a `title`.
        let description = property["description"].as_str().map(|more| format!("{real}: {more}"));
        property["description"] = description.unwrap_or_else(|| real.clone()).into();
    }
    *properties = rename(properties, |key| names.safe(key).into_owned());
    for name in schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        *name = name.as_str().map(|real| names.safe(real)).into();
    }
    Some(names)
}
