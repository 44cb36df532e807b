//! `webnav probe`: Test connection, from the command line. It stores nothing.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use webnav_cards::plain_text;
use webnav_connectors::{Discovery, Error};

use crate::app::App;
use crate::assistant::configured_model;
use crate::base::{Config, clock, random_id};
use crate::conversation::{Channel, Conversation};
use crate::db::Db;
use crate::shop::confirmation::{Binding, Confirmation};
use crate::shop::gate::{self, Verdict};
use crate::shop::{Answer, Caller, Shop, call_log, confirmations};
use crate::site::Site;

#[derive(clap::Args)]
pub struct Options {
    /// The MCP endpoint
    #[arg(required_unless_present = "model")]
    url: Option<String>,
    /// Test the model in WEBNAV_MODEL instead, with one tool call
    #[arg(long, conflicts_with_all = ["url", "header", "call"])]
    model: bool,
    /// A header to send, such as an auth header or a user token
    #[arg(long, value_name = "'NAME: VALUE'")]
    header: Vec<String>,
    /// Call this tool too
    #[arg(long, value_name = "TOOL")]
    call: Option<String>,
    /// The call's arguments
    #[arg(long, value_name = "JSON", default_value = "{}", requires = "call")]
    args: String,
    /// Confirm a call that needs confirmation
    #[arg(long, requires = "call")]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The server is set up as a site in a scratch database, so that the call meets the same gate as a shopper's.
pub async fn run(config: Config, options: Options) -> Result<ExitCode> {
    let Some(url) = &options.url else { return probe_model(&config, options.json).await };
    let arguments: Value = serde_json::from_str(&options.args).context("--args is not JSON")?;
    let scratch = tempfile::tempdir()?;
    let (data_dir, master_key) = (scratch.path().to_owned(), Some(random_id().repeat(2).into()));
    let app = App::open(Config { data_dir, master_key, database_url: None, model: None, ..config }).await?;
    let set_up = |site: &mut Site| {
        site.origins = vec!["https://probe.invalid".to_owned()];
        // Leaves the usual name free for --header.
        site.settings.actions.token_header = "X-Webnav-Probe".to_owned();
        super::site::connect(site, url, &options.header)
    };
    let site = app.sites.add(set_up).await?;
    let client = gate::ShopClient::new(&site, &app.outbound)?;
    let discovery = match gate::discover(&client, &site, app.config.shop_timeouts.read).await {
        Ok(discovery) => discovery,
        Err(failure) => return Ok(report_failure(&failure, options.json)),
    };
    let discovered = |site: &mut Site| {
        site.set_discovery(discovery.clone(), &app.outbound);
        site.switch_all_tools_on();
        Ok(())
    };
    let shop = app.shops.of(&app.sites.change(&site.id, discovered).await?)?;
    let answer = match &options.call {
        Some(tool) => Some(call(&app.db, &shop, tool, arguments, options.yes).await?),
        None => None,
    };
    if options.json {
        println!("{}", to_json(&shop, &discovery, answer.as_ref()));
    } else {
        print(&shop, &discovery, answer.as_ref());
    }
    shop.close_idle(std::time::Duration::ZERO).await;
    Ok(if answer.is_none_or(|answer| answer.result.ok) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn probe_model(config: &Config, as_json: bool) -> Result<ExitCode> {
    let model = configured_model(config)?.context("there is no model to test: set WEBNAV_MODEL")?;
    let failure = model.check().await.err();
    let (cause, fix) = (failure.as_ref().map(ToString::to_string), failure.and_then(|failure| failure.fix()));
    let address = model.address();
    if as_json {
        println!("{}", json!({ "ok": cause.is_none(), "address": address, "cause": cause, "fix": fix }));
    } else {
        let verdict = cause.as_deref().unwrap_or("it called a tool and accepted the result");
        line(&format!("{} at {address}: {verdict}", model.name()));
        fix.iter().for_each(|fix| line(&format!("Fix: {fix}")));
    }
    Ok(if cause.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn call(db: &Db, shop: &Arc<Shop>, tool: &str, arguments: Value, is_confirmed: bool) -> Result<Answer> {
    if let Some(tool) = shop.tools.get(tool).filter(|tool| tool.ruling.needs_confirmation()) {
        ensure!(
            is_confirmed,
            "{} needs confirmation because {}: add --yes to run it",
            tool.name(),
            tool.ruling.reason()
        );
    }
    let caller = Caller { conversation_id: random_id(), ..Caller::server() };
    let proposal = match gate::request(shop, &caller, tool, arguments).await {
        Verdict::Answered(answer) => return Ok(*answer),
        Verdict::NeedsConfirmation(proposal) => proposal,
    };
    let (tool, guest, now) = (proposal.tool.clone(), Binding::default(), clock::now());
    let conversation = Conversation {
        turn: 1,
        ..Conversation::new(caller.conversation_id.clone(), &shop.site.id, Channel::Widget)
    };
    let write = Confirmation::new(proposal, guest.clone(), now);
    let stored = vec![conversation.begin(0, now), confirmations::insert(&conversation.id, &write)];
    let log_entry = call_log::write_log_entry(&shop.site, &caller, &write);
    let claimed = confirmations::claim(db, write, &guest, &log_entry, stored, now)
        .await?
        .context("the call was not claimed")?;
    Ok(gate::send(shop, &caller, &tool, claimed).await.0)
}

fn report_failure(failure: &Error, as_json: bool) -> ExitCode {
    let Error { code, cause, fix, .. } = failure;
    if as_json {
        let report = json!({
            "ok": false, "error_code": code, "cause": cause, "fix": fix,
            "protocol_version": null, "version_mismatch": false, "tools": [], "result": null,
        });
        println!("{report}");
    } else {
        line(&format!("{code}: {cause}"));
        fix.iter().for_each(|fix| line(&format!("Fix: {fix}")));
    }
    ExitCode::FAILURE
}

fn to_json(shop: &Shop, discovery: &Discovery, answer: Option<&Answer>) -> Value {
    let tools = shop.tools.enabled().map(|tool| {
        let (annotations, ruling) = (&tool.spec.annotations, tool.ruling);
        json!({ "name": tool.name(), "annotations": annotations, "confirm": ruling.needs_confirmation(), "reason": ruling.reason(), "problem": tool.problem() })
    });
    let result = answer.map(|answer| {
        let mut result = answer.to_json();
        result["card"] = json!(answer.card);
        result["notes"] = json!(answer.notes);
        result
    });
    json!({
        "ok": answer.is_none_or(|answer| answer.result.ok),
        "error_code": answer.and_then(|answer| answer.result.error_code.as_ref()),
        "protocol_version": discovery.protocol_version,
        "version_mismatch": discovery.version_mismatch,
        "tools": tools.collect::<Vec<_>>(),
        "result": result,
    })
}

fn print(shop: &Shop, discovery: &Discovery, answer: Option<&Answer>) {
    line(&format!("Connected to {}, protocol {}", discovery.server_name, discovery.protocol_version));
    if discovery.version_mismatch {
        line("versionMismatch: Webnav does not know this protocol version, and carries on");
    }
    for tool in shop.tools.enabled() {
        line(&format!("\n{} {}", tool.name(), json!(tool.spec.annotations)));
        line(&match tool.problem() {
            Some(problem) => format!("  cannot run: {problem}"),
            None if tool.ruling.needs_confirmation() => {
                format!("  needs confirmation: {}", tool.ruling.reason())
            }
            None => format!("  runs at once: {}", tool.ruling.reason()),
        });
    }
    if let Some(answer) = answer {
        line(&format!("\nResult: {:#}", answer.to_json()));
        if !answer.result.text_for_model.is_empty() {
            line(&format!("\nFor the model only:\n{}", answer.result.text_for_model));
        }
        answer.card.iter().for_each(|card| line(&format!("\nCard:\n{}", plain_text(card))));
        answer.notes.iter().for_each(|note| line(&format!("Note: {note}")));
    }
}

/// A server's words cannot drive the terminal.
fn line(text: &str) {
    println!("{}", text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}"));
}
