//! A site's endpoint, and which of its tools are on. Any visitor can call a tool that is on, so after the
//! first connection only a person switches one on.

use anyhow::Result;
use webnav_connectors::{Discovery, STANDARD_TOOLS};
use webnav_outbound::Outbound;
use webnav_outbound::origin::{address, keys_in, origin};

use super::Site;

impl Site {
    /// Points the site at an MCP endpoint. Auth headers, and trust in the tools that are not standard, were
    /// meant for one server, so they do not follow to another.
    pub fn set_endpoint(&mut self, typed: &str) -> Result<()> {
        let endpoint = if typed.trim().is_empty() { String::new() } else { address(typed)?.into() };
        let actions = &mut self.settings.actions;
        if endpoint == actions.endpoint {
            return Ok(());
        }
        if origin(&endpoint).ok() != origin(&actions.endpoint).ok() {
            self.secrets.auth_headers.clear();
            self.settings.agents.page_tools.clear();
            for (name, tool) in &mut actions.tools {
                tool.enabled &= STANDARD_TOOLS.contains(&name.as_str());
                tool.read = false;
            }
        }
        actions.endpoint = endpoint;
        self.discovery = None;
        Ok(())
    }

    pub fn set_auth_header(&mut self, name: &str, value: &str) {
        self.secrets.auth_headers.insert(name.trim().to_lowercase(), value.trim().to_owned());
    }

    /// Whether Webnav reaches the endpoint in a way that a visitor could not: with a secret, or over a private
    /// network. Such a server may well be the administrator's.
    pub fn has_privileged_endpoint(&self, outbound: &Outbound) -> bool {
        let endpoint = &self.settings.actions.endpoint;
        let Ok(url) = endpoint.parse() else { return false };
        !self.secrets.auth_headers.is_empty()
            || outbound.is_exempt(&url)
            || url.query().is_some()
            || keys_in(endpoint).next().is_some()
    }

    /// Notes the tools that the shop offers. On a site with no switches yet, this sets their defaults.
    pub fn set_discovery(&mut self, discovery: Discovery, outbound: &Outbound) {
        if self.settings.actions.tools.is_empty() {
            let is_privileged = self.has_privileged_endpoint(outbound);
            let actions = &mut self.settings.actions;
            for tool in &discovery.tools {
                let is_on = !is_privileged || STANDARD_TOOLS.contains(&tool.name.as_str());
                actions.tools.entry(tool.name.clone()).or_default().enabled = is_on;
            }
            actions.tools_reviewed = is_privileged;
        }
        self.discovery = Some(discovery);
    }

    /// Switches on every tool that the shop offers, for a shop that is ours or a site that nobody visits.
    pub fn switch_all_tools_on(&mut self) {
        for tool in self.discovery.iter().flat_map(|discovery| &discovery.tools) {
            self.settings.actions.tools.entry(tool.name.clone()).or_default().enabled = true;
        }
    }

    /// The tools of a privileged endpoint that are on though nobody is known to have chosen that.
    pub fn unreviewed_tools(&self, outbound: &Outbound) -> Vec<&str> {
        let actions = &self.settings.actions;
        if !actions.enabled || actions.tools_reviewed || !self.has_privileged_endpoint(outbound) {
            return Vec::new();
        }
        let enabled = actions.tools.iter().filter(|(_, tool)| tool.enabled).map(|(name, _)| name.as_str());
        enabled.filter(|name| !STANDARD_TOOLS.contains(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use webnav_connectors::Tool;
    use webnav_outbound::GuardPolicy;

    use super::*;

    fn tools_that_start_on(endpoint: &str, header: Option<&str>) -> Vec<String> {
        let private_origins = vec![address("https://inside.example").unwrap().origin()];
        let outbound = Outbound::new(GuardPolicy { private_origins, allow_insecure: false });
        let tools =
            ["list_orders", "query_order"].map(|name| Tool { name: name.to_owned(), ..Tool::default() });
        let mut site = Site::new();
        site.set_endpoint(endpoint).unwrap();
        header.into_iter().for_each(|name| site.set_auth_header(name, "secret"));
        site.set_discovery(Discovery { tools: tools.into(), ..Discovery::default() }, &outbound);
        site.settings
            .actions
            .tools
            .into_iter()
            .filter(|(_, tool)| tool.enabled)
            .map(|(name, _)| name)
            .collect()
    }

    #[test]
    fn only_standard_tools_start_on_where_a_visitor_could_not_reach_the_endpoint() {
        assert_eq!(tools_that_start_on("https://shop.example/mcp", None), ["list_orders", "query_order"]);
        for (endpoint, header) in [
            ("https://shop.example/mcp", Some("X-Key")),
            ("https://shop.example/mcp?key=short", None),
            ("https://shop.example/s/0a1b2c3d4e5f6a7b/mcp", None),
            ("https://inside.example/mcp", None),
        ] {
            assert_eq!(tools_that_start_on(endpoint, header), ["query_order"], "{endpoint}");
        }
    }
}
