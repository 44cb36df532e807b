//! The site's identity, the visitor's check of it, the policy for strangers and the tools in the page.

use anyhow::{Context, Result};
use maud::{Markup, html};
use url::Url;
use webnav_muretai::{CARD_PATH, Did, check_grant};

use super::tabs;
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::parts::{empty, panel, sentence, snippet, time};
use crate::admin::problem::{Problem, Reply};
use crate::agent::page::may_offer;
use crate::agent::{card_checks, check, handoff, hosted, proxy_lines, seconds};
use crate::site::Site;
use crate::site::agent_settings::{Agents, DmPolicy, Node};

pub async fn show(page: SitePage) -> Reply {
    whole(&page, &stored(&page.site.settings.agents)).await
}

fn stored(agents: &Agents) -> FormValues {
    let identity = match (agents.handoff, &agents.node) {
        (false, _) => "off",
        (true, None) => "hosted",
        (true, Some(_)) => "node",
    };
    let mut typed = FormValues::default()
        .with("identity", identity)
        .with("dm_policy", if agents.dm_policy == DmPolicy::Open { "open" } else { "quarantine" })
        .with("suggested_message", &agents.suggested_message);
    if let Some(Node { did, card_url, grant }) = &agents.node {
        let grant = grant.as_ref().map(ToString::to_string).unwrap_or_default();
        typed = typed.with("did", did).with("card_url", card_url).with("grant", grant);
    }
    agents.page_tools.iter().fold(typed, |typed, tool| typed.with("page_tool", tool))
}

async fn whole(page: &SitePage, typed: &FormValues) -> Reply {
    let identities = [("hosted", "Hosted here"), ("node", "My own node"), ("off", "Off")];
    let handoff = html! {
        (typed.segments("identity", "Identity", &identities))
        div.stack.for-hosted {
            (typed.segments("dm_policy", "A stranger's message", &[("quarantine", "Hold for approval"), ("open", "Answer at once")]))
            p.hint { "A held message waits in the inbox. It costs no model call and reaches no tool." }
        }
        div.stack.for-node {
            (typed.input("did", "DID").placeholder("did:key:z6Mk…").hint("The key stays on your node, which answers the messages."))
            (typed.input("card_url", "Card address").hint("Give this, a contact grant, or both."))
            (typed.input("grant", "Contact grant").rows(3)
                .hint("JSON from your node. It is passed on untouched until it expires. Its signature cannot be checked here."))
        }
        (typed.input("suggested_message", "Suggested first message").hint("Optional. A visiting agent may start with it."))
    };
    let reads: Vec<_> = page.shop.tools.enabled().filter(|tool| may_offer(tool)).collect();
    let tools = html! {
        @if reads.is_empty() { (empty("No read-only tools", "Connect your MCP server under AI Actions.")) }
        @else { div { @for tool in reads { (typed.switch("page_tool", tool.name(), html! { code { (tool.name()) } })) } } }
    };
    let body = html! {
        (tabs(page, "/agents"))
        @if page.site.settings.agents.handoff { (visitors_check(page).await?) }
        form.agents method="post" action=(page.url("/agents")) {
            (page.csrf())
            (panel("Handoff", "The page's contact_on_muretai tool sends agents to a channel where every message is signed.", handoff))
            (panel(
                "Tools in the page",
                "Any agent in a shopper's browser may call these, as that shopper. A tool that needs confirmation is never offered.",
                tools,
            ))
            div.buttons { button.primary { "Save" } }
        }
    };
    Ok(page.render("Agents", "How visiting AI agents read your shop and do business with it.", body))
}

async fn visitors_check(page: &SitePage) -> Result<Markup, Problem> {
    let (site, did) = (&page.site, handoff::did(&page.site));
    let mut checks = Vec::new();
    for origin in &site.origins {
        checks.push((origin, card_checks::find(&page.app.db, &site.id, origin, &did).await?));
    }
    let has_lapsed =
        |node: &Node| node.grant.iter().any(|grant| check_grant(grant, &did, seconds()).is_err());
    let body = html! {
        (snippet("the DID", &did.to_string()))
        @if site.settings.agents.node.iter().any(has_lapsed) {
            p.notice.bad {
                "Your contact grant has expired. "
                @if handoff::is_offered(site, seconds()) { "Agents are sent to your card instead." }
                @else { "The page offers no handoff until you enter a new one or a card address." }
            }
        }
        @for (position, (origin, check)) in checks.iter().enumerate() {
            @let is_confirmed = check.as_ref().is_some_and(|check| check.problem.is_empty());
            div.buttons {
                strong { (origin) }
                @if is_confirmed { span.badge.good { "Confirms your DID" } }
                @else if check.is_some() { span.badge.warning { "Not confirmed" } }
                @else { span.badge { "Not checked yet" } }
                @if let Some(check) = check { span.muted { (time(check.at)) } }
            }
            @if !is_confirmed {
                p.notice.warning {
                    "Careful visitors will refuse the handoff until this address confirms your DID. "
                    @if let Some(check) = check { (sentence(&check.problem)) }
                }
                details open[position == 0] { summary { "How to mend it" } div.stack { (mending(page, origin)?) } }
            }
        }
        form method="post" action=(page.url("/agents/check")) {
            (page.csrf())
            div.buttons {
                button { "Check now" }
                span.hint { "It is also checked every " (check::EVERY.as_secs() / 60) " minutes." }
            }
        }
    };
    Ok(panel(
        "Your DID",
        "A visitor trusts it only if your shop's own address serves a signed card that names it.",
        body,
    ))
}

fn mending(page: &SitePage, origin: &str) -> Result<Markup> {
    if !page.site.settings.agents.is_hosted() {
        return Ok(html! {
            p { "Have your node serve its card and signed card at " code { (origin) (CARD_PATH) } ", naming a door on that address." }
        });
    }
    let upstream = Url::parse(&hosted::upstream(&page.app.config.public_url(), &page.site, origin))?;
    Ok(html! {
        p { "Have the web server of " (origin) " pass the card and the door on to Webnav. Until then the handoff names this server's address." }
        h3 { "nginx, in the server block, above any other location" }
        (snippet("the nginx lines", &proxy_lines::nginx(&upstream)))
        h3 { "Caddy, in the site block" }
        (snippet("the Caddy lines", &proxy_lines::caddy(&upstream)))
    })
}

pub async fn check_now(page: SitePage) -> Reply {
    check::run(&page.app, &page.site).await?;
    Ok(page.done(&page.url("/agents"), "Checked as a visitor would."))
}

pub async fn save(page: SitePage, typed: FormValues) -> Reply {
    let change = |record: &mut Site| {
        let agents = &mut record.settings.agents;
        agents.handoff = typed.get("identity") != "off";
        match typed.get("identity") {
            "node" => agents.node = Some(read_node(&typed, agents.node.as_ref())?),
            "hosted" => agents.node = None,
            _ => {}
        }
        agents.dm_policy =
            if typed.get("dm_policy") == "open" { DmPolicy::Open } else { DmPolicy::Quarantine };
        agents.suggested_message = typed.get("suggested_message").to_owned();
        agents.page_tools = typed.all("page_tool").map(str::to_owned).collect();
        Ok(())
    };
    match page.app.sites.change(&page.site.id, change).await {
        Ok(_) => Ok(page.done(&page.url("/agents"), "Saved.")),
        Err(cause) => whole(&page.refused(&cause), &typed).await,
    }
}

fn read_node(typed: &FormValues, earlier: Option<&Node>) -> Result<Node> {
    let did = Did::parse(typed.get("did")).context("the DID cannot be used")?;
    let grant = match typed.get("grant").trim_start_matches('\u{feff}') {
        "" => None,
        json => Some(serde_json::from_str(json).context("the contact grant is not JSON")?),
    };
    if let Some(new) = &grant
        && earlier.is_none_or(|earlier| earlier.grant != grant)
    {
        check_grant(new, &did, seconds())?;
    }
    Ok(Node { did, card_url: typed.get("card_url").to_owned(), grant })
}
