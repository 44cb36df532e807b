//! The tools of a shop, as the merchant has set them up.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use webnav_cards::strings::Strings;
use webnav_cards::{Validator, humanise};
use webnav_connectors::{CREATE_ORDER, STANDARD_TOOLS};

use super::policy::{self, Ruling};
use crate::site::Site;
use crate::site::settings::McpSettings;

pub struct Tool {
    pub spec: webnav_connectors::Tool,
    pub enabled: bool,
    pub ruling: Ruling,
    validator: OnceLock<Result<Validator, String>>,
}

impl Tool {
    pub fn new(spec: webnav_connectors::Tool, actions: &McpSettings) -> Self {
        Self {
            enabled: actions.tools.get(&spec.name).is_some_and(|tool| tool.enabled),
            ruling: policy::rule(&spec.name, &spec.annotations, actions),
            validator: OnceLock::new(),
            spec,
        }
    }

    pub fn name(&self) -> &str {
        &self.spec.name
    }

    pub fn is_known(&self) -> bool {
        STANDARD_TOOLS.contains(&self.name())
    }

    /// The merchant's title; failing that, ours for a known tool, or the name in words.
    pub fn title(&self, strings: Strings) -> String {
        match &self.spec.title {
            Some(title) if !title.trim().is_empty() => title.clone(),
            _ if self.is_known() => strings.get(&format!("chat.tool_{}", self.name())).to_owned(),
            _ => humanise(self.name()),
        }
    }

    pub fn check(&self, arguments: &Value) -> Result<(), String> {
        if !arguments.is_object() {
            return Err("the arguments must be a JSON object".to_owned());
        }
        self.validator()?.check(arguments)
    }

    /// Why no call of this tool can be sent, if that is so.
    pub fn problem(&self) -> Option<String> {
        self.validator().err()
    }

    fn validator(&self) -> Result<&Validator, String> {
        let validator = self.validator.get_or_init(|| Validator::new(&self.spec.input_schema));
        validator.as_ref().map_err(|cause| format!("the tool's inputSchema cannot be used: {cause}"))
    }

    /// Whether a list of SKUs and quantities is all that this tool needs of each item.
    pub fn takes_basket(&self) -> bool {
        let schema = &self.spec.input_schema;
        let resolve = |part: &'_ Value| match part["$ref"].as_str() {
            Some(reference) => schema.pointer(reference.trim_start_matches('#')).cloned().unwrap_or_default(),
            None => part.clone(),
        };
        let items = resolve(&schema["properties"]["items"]);
        let item = resolve(&items["items"]);
        let declares = |member| item.get("properties").is_none_or(|members| members.get(member).is_some());
        let mut required = item["required"].as_array().into_iter().flatten();
        self.name() == CREATE_ORDER
            && !items.is_null()
            && declares("sku")
            && declares("quantity")
            && required.all(|member| member == "sku" || member == "quantity")
    }
}

pub struct Toolbox {
    all: Vec<Arc<Tool>>,
    /// `create_order`, where it is on and takes a basket.
    pub basket_order: Option<Arc<Tool>>,
}

impl Toolbox {
    pub(super) fn new(site: &Site) -> Self {
        let actions = &site.settings.actions;
        let offered = match &site.discovery {
            Some(discovery) if actions.enabled => discovery.tools.as_slice(),
            _ => &[],
        };
        let all: Vec<_> = offered.iter().map(|spec| Arc::new(Tool::new(spec.clone(), actions))).collect();
        let basket_order = all.iter().find(|tool| tool.enabled && tool.takes_basket()).cloned();
        Self { all, basket_order }
    }

    /// Also those that are switched off.
    pub fn offered(&self, name: &str) -> Option<&Arc<Tool>> {
        self.all.iter().find(|tool| tool.name() == name)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Tool>> {
        self.offered(name).filter(|tool| tool.enabled)
    }

    pub fn can_fill_basket(&self) -> bool {
        self.basket_order.is_some() && self.get(super::LIST_PRODUCTS).is_some()
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.all.iter().filter(|tool| tool.enabled)
    }
}
