//! The envelope that `contact_on_muretai` returns.

use anyhow::Result;
use serde_json::Value;
use webnav_muretai::{CARD_PATH, Did, check_grant};

use super::{card_checks, hosted, seconds};
use crate::app::App;
use crate::site::Site;
use crate::site::agent_settings::Node;

pub fn did(site: &Site) -> Did {
    site.settings.agents.node.as_ref().map_or(*site.identity().did(), |node| node.did)
}

/// Returns the node's contact grant until it expires, and the address of its card after that.
fn connect_to(node: &Node, now: i64) -> Option<Value> {
    match &node.grant {
        Some(grant) if check_grant(grant, &node.did, now).is_ok() => Some(grant.clone()),
        _ if node.card_url.is_empty() => None,
        _ => Some(node.card_url.as_str().into()),
    }
}

pub fn is_offered(site: &Site, now: i64) -> bool {
    let agents = &site.settings.agents;
    agents.handoff && agents.node.as_ref().is_none_or(|node| connect_to(node, now).is_some())
}

/// Builds the envelope for a page on `origin`. There is none if the handoff is off or has nothing to
/// point to.
pub(super) async fn envelope(app: &App, site: &Site, origin: &str) -> Result<Option<Value>> {
    let (agents, did) = (&site.settings.agents, did(site));
    if !agents.handoff {
        return Ok(None);
    }
    let check = card_checks::find(&app.db, &site.id, origin, &did).await?;
    let on_shop = check.filter(|check| check.problem.is_empty()).map(|_| format!("{origin}{CARD_PATH}"));
    let (connect, card_url) = match &agents.node {
        Some(node) => {
            let entered = Some(node.card_url.clone()).filter(|url| !url.is_empty());
            (connect_to(node, seconds()), entered.or(on_shop))
        }
        None => {
            (Some(on_shop.unwrap_or_else(|| hosted::our_door(&app.config, site) + CARD_PATH).into()), None)
        }
    };
    let text =
        format!("Message the agent of {} on muretai to ask a question or place an order.", site.name());
    let suggestion = Some(agents.suggested_message.as_str());
    Ok(connect.map(|connect| webnav_muretai::envelope(&did, connect, card_url.as_deref(), &text, suggestion)))
}
