//! What a page says about itself in JSON-LD.

use dom_query::Document;
use serde_json::Value;

/// The things that the page describes, without those that they refer to.
pub(super) struct LinkedData(Vec<Value>);

impl LinkedData {
    pub fn read(document: &Document) -> Self {
        let scripts = document.select("script[type='application/ld+json' i]");
        // Templates often leave raw line ends inside the strings.
        let texts = scripts.nodes().iter().map(|script| script.text().replace(['\n', '\r', '\t'], " "));
        let values: Vec<Value> = texts.filter_map(|text| serde_json::from_str(&text).ok()).collect();
        let things =
            values.iter().flat_map(each).flat_map(|thing| each(thing.get("@graph").unwrap_or(thing)));
        Self(things.cloned().collect())
    }

    pub fn of_type(&self, types: &[&str]) -> impl Iterator<Item = &Value> {
        let is_wanted = move |kind: &Value| {
            kind.as_str().and_then(|kind| kind.rsplit('/').next()).is_some_and(|kind| types.contains(&kind))
        };
        self.0.iter().filter(move |thing| each(&thing["@type"]).iter().any(is_wanted))
    }

    /// Each question of an FAQ and its answer, both of which may be HTML.
    pub fn questions(&self) -> impl Iterator<Item = (&str, &str)> {
        let listed = self.of_type(&["FAQPage"]).flat_map(|faq| each(&faq["mainEntity"]));
        listed.chain(self.of_type(&["Question"])).filter_map(|question| {
            Some((question["name"].as_str()?, each(&question["acceptedAnswer"]).first()?["text"].as_str()?))
        })
    }
}

/// JSON-LD may give one value wherever it may give a list.
fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
