//! What a merchant chooses about visiting agents.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webnav_muretai::{Did, check_grant};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    /// While off, the page has no `contact_on_muretai`, and the card and the door do not answer.
    pub handoff: bool,
    /// Stands in for the identity that we host.
    pub node: Option<Node>,
    pub dm_policy: DmPolicy,
    pub suggested_message: String,
    /// Tools for agents in the page. One that needs confirmation is not offered, listed or not.
    pub page_tools: BTreeSet<String>,
}

impl Default for Agents {
    fn default() -> Self {
        let (node, suggested_message, page_tools) = Default::default();
        Self { handoff: true, node, dm_policy: DmPolicy::Quarantine, suggested_message, page_tools }
    }
}

/// What becomes of a stranger's message.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DmPolicy {
    Quarantine,
    Open,
}

/// The merchant's own muretai node.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub did: Did,
    #[serde(default)]
    pub card_url: String,
    /// Passed on untouched until it expires.
    #[serde(default)]
    pub grant: Option<Value>,
}

impl Agents {
    pub fn is_hosted(&self) -> bool {
        self.handoff && self.node.is_none()
    }

    pub fn validate(&mut self) -> Result<()> {
        let Some(node) = &mut self.node else { return Ok(()) };
        node.card_url = node.card_url.trim().to_owned();
        ensure!(
            !node.card_url.is_empty() || node.grant.is_some(),
            "your own node needs its card's address or a contact grant"
        );
        if !node.card_url.is_empty() {
            let site = webnav_muretai::Site::parse(&node.card_url);
            node.card_url = site.context("the card's address cannot be used")?.card_url();
        }
        // A grant that has since expired must not keep other settings from being saved.
        Ok(node.grant.iter().try_for_each(|grant| check_grant(grant, &node.did, 0))?)
    }
}
