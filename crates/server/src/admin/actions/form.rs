//! The AI Actions form, as changes to a site that may not be saved yet.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::site::settings::{DEFAULT_TOKEN_HEADER, ToolSettings};
use crate::site::{Site, origin};

pub struct ActionsForm {
    pub typed: FormValues,
    held: Held,
    /// Some were typed for another host than the one that the form now names.
    dropped_held: bool,
}

/// Auth headers that were typed and are not saved yet. They wait in the form, encrypted, so that their
/// values never return to the browser and need not be typed again after a test.
#[derive(Default, Serialize, Deserialize)]
struct Held {
    session: String,
    /// The host that they were typed for; empty while the endpoint was no address.
    host: String,
    headers: BTreeMap<String, String>,
}

/// Stands for the stored choices that a form was drawn from.
pub fn fingerprint(page: &SitePage, site: &Site) -> String {
    let actions = serde_json::to_string(&site.settings.actions).expect("settings are plain data");
    page.app.keys.hash("actions form", &[&actions])
}

pub fn host_of(endpoint: &str) -> String {
    origin::origin(endpoint).unwrap_or_default()
}

impl ActionsForm {
    pub fn new(page: &SitePage, typed: FormValues) -> Self {
        let opened = page.app.keys.decrypt(typed.get("held")).ok();
        let held = opened.and_then(|json| serde_json::from_slice::<Held>(&json).ok());
        let mut held = held.filter(|held| held.session == page.session.id).unwrap_or_default();
        held.session.clone_from(&page.session.id);
        held.headers.retain(|name, _| !typed.has("remove_header", name));

        let (host, mut dropped_held) = (host_of(typed.get("endpoint")), false);
        if !host.is_empty() {
            if !held.host.is_empty() && held.host != host {
                dropped_held = !std::mem::take(&mut held.headers).is_empty();
            }
            held.host = host;
        }
        let (name, value) = (header_name(&typed), typed.get("header_value"));
        if !name.is_empty() && !value.is_empty() {
            held.headers.insert(name, value.to_owned());
        }
        Self { typed, held, dropped_held }
    }

    /// Whether the site's actions have been changed since this form was drawn, as in another tab.
    pub fn is_stale(&self, page: &SitePage, site: &Site) -> bool {
        self.typed.get("drawn_from") != fingerprint(page, site)
    }

    pub fn sealed_headers(&self, page: &SitePage) -> String {
        page.app.keys.encrypt(&serde_json::to_vec(&self.held).expect("headers are plain data"))
    }

    pub fn unsaved_headers(&self) -> impl Iterator<Item = &String> {
        self.held.headers.keys()
    }

    /// Whether moving from one endpoint to the other leaves auth headers behind.
    pub fn drops_headers(&self, from: &Site, to: &Site) -> bool {
        let has_moved = host_of(&from.settings.actions.endpoint) != host_of(&to.settings.actions.endpoint);
        self.dropped_held || has_moved && !from.secrets.auth_headers.is_empty()
    }

    /// Applies all that it can even when it fails, so that the form can be drawn again from `site`.
    pub fn apply(&self, site: &mut Site) -> Result<()> {
        let typed = &self.typed;
        let endpoint_set = site.set_endpoint(typed.get("endpoint"));
        site.secrets.auth_headers.retain(|name, _| !typed.has("remove_header", name));
        for (name, value) in &self.held.headers {
            site.set_auth_header(name, value);
        }

        let actions = &mut site.settings.actions;
        actions.enabled = typed.get("mode") == "mcp";
        actions.token_header = match typed.get("token_header") {
            "" => DEFAULT_TOKEN_HEADER.to_owned(),
            name => name.to_owned(),
        };
        let set = |name| typed.all(name).collect::<BTreeSet<_>>();
        let (enabled, confirmed, unannotated) = (set("enabled"), set("confirm"), set("unannotated"));
        let more = typed.get("confirm_more").split(['\n', ',', '，', '、', ' ']).map(str::trim);
        let listed = confirmed.difference(&unannotated).copied().chain(more);
        actions.confirm_tools = listed.filter(|name| !name.is_empty()).map(str::to_owned).collect();
        // That a tool only reads was said of one server, and does not hold for another's tool of that name.
        let is_same_host = typed.get("tools_host") == host_of(&actions.endpoint);
        for name in typed.all("tool") {
            let read = is_same_host && unannotated.contains(name) && !confirmed.contains(name);
            actions.tools.insert(name.to_owned(), ToolSettings { enabled: enabled.contains(name), read });
        }

        let (name, value) = (header_name(typed), typed.get("header_value"));
        ensure!(name.is_empty() || !value.is_empty(), "the header {name} needs a value");
        ensure!(
            value.is_empty() || !name.is_empty(),
            "the header needs a name: enter it, and its value again"
        );
        endpoint_set
    }
}

fn header_name(typed: &FormValues) -> String {
    typed.get("header_name").trim_end_matches(':').trim().to_lowercase()
}
