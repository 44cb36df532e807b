//! Draws the AI Actions page from a site as the form would leave it.

use std::collections::BTreeSet;

use axum::response::Response;
use maud::{Markup, html};
use webnav_connectors::{Discovery, Error, Tool};

use super::Tested;
use super::form::{ActionsForm, fingerprint, host_of};
use crate::admin::form::FormValues;
use crate::admin::page::SitePage;
use crate::admin::parts::{counted, empty, panel, sentence};
use crate::shop::policy::{Ruling, rule};
use crate::site::Site;
use crate::site::settings::{DEFAULT_TOKEN_HEADER, McpSettings};

pub const HEADERS_DROPPED: &str =
    "The endpoint's host has changed, so the earlier auth headers are not sent to it.";
const DESCRIPTION_CHARS: usize = 240;

/// What the merchant should know about the tools, here and on the overview.
pub fn tool_notices(page: &SitePage, site: &Site) -> Markup {
    let unreviewed = site.unreviewed_tools(&page.app.outbound);
    let known = &site.settings.actions.tools;
    let count = offered(site).iter().filter(|tool| !known.contains_key(&tool.name)).count();
    html! {
        @if !unreviewed.is_empty() {
            p.notice.warning {
                "Your MCP server is reached with a secret or over a private network, and any visitor can call "
                (unreviewed.join(", ")) ". "
                a href=(page.url("/actions#tools")) { "Check that these tools are meant for shoppers" } ", then save."
            }
        }
        @if count > 0 {
            p.notice.info {
                "Your MCP server offers "
                a href=(page.url("/actions#tools")) { (counted(count as i64, "new tool")) }
                ". New tools stay off until you switch them on."
            }
        }
    }
}

fn offered(site: &Site) -> &[Tool] {
    site.discovery.as_ref().map_or(&[], |discovery| &discovery.tools)
}

pub fn draw(page: &SitePage, form: &ActionsForm, site: &Site, tested: Option<&Tested>) -> Response {
    let remembered_error = page.shop.discovery_error();
    let body = html! {
        @match (tested, remembered_error) {
            (Some(Ok(discovery)), _) => (connected(discovery)),
            (Some(Err(failure)), _) => (failed(failure)),
            (None, Some(code)) if !page.has_message() => p.notice.bad {
                "The tools could not be listed last time (" code { (code) } "). Test connection names the cause."
            },
            _ => {}
        }
        @if site.discovery.as_ref().is_some_and(|discovery| discovery.version_mismatch) {
            p.notice.warning {
                code { "versionMismatch" } ": Webnav does not know this server's protocol version, and carries on."
            }
        }
        @if form.drops_headers(&page.site, site) { p.notice.warning { (HEADERS_DROPPED) } }
        (tool_notices(page, site))
        form method="post" action=(page.url("/actions")) {
            (page.csrf())
            input type="hidden" name="drawn_from" value=(fingerprint(page, &page.site));
            // Enter presses a form's first button.
            button.unseen name="intent" value="save" tabindex="-1" aria-hidden="true" {}
            input type="hidden" name="held" value=(form.sealed_headers(page));
            (panel("Connection", "Webnav calls your server itself. Shoppers' browsers never do.", connection(page, form, site)))
            (tools(page, site))
            div.buttons.save { button.primary name="intent" value="save" { "Save" } }
        }
    };
    page.render(
        "AI Actions",
        "Let the assistant look up orders, track parcels and sell, through your MCP server.",
        body,
    )
}

fn connected(discovery: &Discovery) -> Markup {
    html! {
        p.notice.good role="status" {
            strong { "Connected" @if !discovery.server_name.is_empty() { " to " (discovery.server_name) } ". " }
            "It speaks protocol " (discovery.protocol_version) " and offers " (counted(discovery.tools.len() as i64, "tool"))
            ". Nothing changes until you save."
        }
    }
}

fn failed(failure: &Error) -> Markup {
    html! {
        div.notice.bad role="alert" {
            p { strong { "No connection: " (failure.code) } }
            p { (sentence(&failure.cause)) }
            @if let Some(fix) = &failure.fix { p { (sentence(fix)) } }
        }
    }
}

fn connection(page: &SitePage, form: &ActionsForm, site: &Site) -> Markup {
    let typed = &form.typed;
    let unsaved: BTreeSet<_> = form.unsaved_headers().collect();
    let is_same_host =
        host_of(&site.settings.actions.endpoint) == host_of(&page.site.settings.actions.endpoint);
    let mut names = unsaved.clone();
    if is_same_host {
        names.extend(page.site.secrets.auth_headers.keys());
    }
    let unfinished = if typed.get("header_value").is_empty() { typed.get("header_name") } else { "" };
    let next = FormValues::default().with("header_name", unfinished);
    html! {
        (typed.segments("mode", "Mode", &[("off", "Off"), ("mcp", "MCP")]))
        div.columns {
            (typed.input("endpoint", "MCP endpoint").placeholder("https://mcp.shop.example/mcp").hint("A public HTTPS address."))
            (typed.input("token_header", "User-token header").placeholder(DEFAULT_TOKEN_HEADER)
                .hint("Carries the signed-in shopper's token with each call."))
        }
        fieldset.field.headers {
            legend { "Auth headers" }
            p.hint { "Optional. Values are stored encrypted, never shown again, and never sent to another host." }
            @for name in names {
                @let is_unsaved = unsaved.contains(name);
                div.row.choice {
                    span.grow { code { (name) ": " span aria-hidden="true" { "••••••••" } } }
                    @if is_unsaved { span.badge.info { "Not saved yet" } }
                    label.check {
                        input type="checkbox" name="remove_header" value=(name) checked[!is_unsaved && typed.has("remove_header", name)];
                        span { "Remove" span.unseen { " " (name) } }
                    }
                }
            }
            div.columns {
                (next.input("header_name", "Header name").hint("Such as Authorization."))
                div data-never-kept { (next.input("header_value", "Header value").hint("Such as Bearer, a space and your key.")) }
            }
        }
        div.buttons {
            button name="intent" value="test" { "Test connection" }
            button.quiet name="intent" value="add" { "Add another header" }
        }
    }
}

fn tools(page: &SitePage, site: &Site) -> Markup {
    let (actions, offered) = (&site.settings.actions, offered(site));
    // A read is put on the confirm list by its checkbox, and any other name by typing it.
    let mut unticked = actions.clone();
    let reads = offered
        .iter()
        .filter(|tool| !rule(&tool.name, &tool.annotations, &McpSettings::default()).needs_confirmation());
    for tool in reads {
        unticked.confirm_tools.remove(&tool.name);
    }
    let more: Vec<_> = unticked.confirm_tools.iter().map(String::as_str).collect();
    let more = FormValues::default().with("confirm_more", more.join("\n"));
    let body = html! {
        input type="hidden" name="tools_host" value=(host_of(&actions.endpoint));
        p.notice.warning {
            strong { "Any visitor can call a tool that is on, " }
            "signed in or not, with any arguments. Your server must check the user token before it shows or changes anything private."
            @if site.has_privileged_endpoint(&page.app.outbound) {
                " This endpoint is reached with a secret or over a private network, so only the five standard tools \
                 start on. Leave off any that is made for your staff."
            }
        }
        @if !offered.is_empty() { ul.tools { @for tool in offered { (tool_row(tool, actions, &unticked)) } } }
        @else {
            (empty("No tools listed", "Test the connection to see what your server offers."))
            // Choices that were made before a failed test wait here for the next one.
            @for (name, tool) in &actions.tools {
                input type="hidden" name="tool" value=(name);
                @if tool.enabled { input type="hidden" name="enabled" value=(name); }
                @if tool.read { input type="hidden" name="unannotated" value=(name); }
            }
        }
        (more.input("confirm_more", "More tools that need confirmation").rows(2)
            .hint("Names of tools that are not listed yet, one on each line."))
    };
    let lead = "A tool that needs confirmation runs only after the shopper has pressed Confirm on its card.";
    html! { div #tools { (panel("Tools and confirmation", lead, body)) } }
}

fn tool_row(tool: &Tool, actions: &McpSettings, unticked: &McpSettings) -> Markup {
    let (name, hints) = (&tool.name, &tool.annotations);
    let (ruling, without_tick) = (rule(name, hints, actions), rule(name, hints, unticked));
    let is_unannotated = matches!(without_tick, Ruling::Unannotated | Ruling::MarkedAsRead);
    let is_fixed = without_tick.needs_confirmation() && !is_unannotated;
    let chosen = actions.tools.get(name);
    let annotations = [
        ("readOnlyHint", hints.read_only),
        ("destructiveHint", hints.destructive),
        ("idempotentHint", hints.idempotent),
        ("openWorldHint", hints.open_world),
    ];
    html! {
        li {
            input type="hidden" name="tool" value=(name);
            @if is_unannotated { input type="hidden" name="unannotated" value=(name); }
            div.about {
                label.check {
                    input type="checkbox" role="switch" name="enabled" value=(name) checked[chosen.is_some_and(|tool| tool.enabled)];
                    code { (name) }
                    @if chosen.is_none() { span.badge.info { "New" } }
                }
                @if !tool.description.is_empty() {
                    p.hint dir="auto" {
                        (tool.description.chars().take(DESCRIPTION_CHARS).collect::<String>())
                        @if tool.description.chars().count() > DESCRIPTION_CHARS { "…" }
                    }
                }
                @if let Some(problem) = crate::shop::Tool::new(tool.clone(), actions).problem() {
                    p.notice.bad { (sentence(&problem)) }
                }
                div.buttons {
                    @for (hint, value) in annotations { @if let Some(value) = value { span.badge { (hint) ": " (value) } } }
                }
            }
            div {
                label.check {
                    input type="checkbox" name="confirm" value=(name) checked[ruling.needs_confirmation()] disabled[is_fixed];
                    span { "Needs confirmation" span.unseen { ": " (name) } }
                }
                p.hint {
                    @if is_fixed { "Always, because " (ruling.reason()) "." }
                    @else if is_unannotated { "It does not say that it only reads. Untick to mark it as a read, if it changes nothing." }
                }
            }
        }
    }
}
