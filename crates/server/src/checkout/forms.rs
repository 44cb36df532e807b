//! A form for any tool, made from its `inputSchema`.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};
use webnav_cards::form;
use webnav_cards::strings::Strings;
use webnav_protocol::{Card, Entry, Pair};

use super::calling;
use crate::button::ButtonCommand;
use crate::conversation::Turn;
use crate::shop::Tool;

pub async fn open(turn: &mut Turn, name: &str, values: Vec<Pair>) -> Result<()> {
    match turn.shop.tools.get(name).filter(|tool| form::has_inputs(&tool.spec.input_schema)) {
        Some(tool) => {
            let card = card(tool, &turn.memory().fill_in(values), &[], turn.strings());
            turn.add_card(card);
            Ok(())
        }
        None => calling::press(turn, name, json!({})).await,
    }
}

pub async fn add_row(
    turn: &mut Turn,
    name: &str,
    list: &str,
    entry: u32,
    mut values: Vec<Pair>,
) -> Result<()> {
    if let Some((tool, entry)) = open_form(turn, name, entry).await? {
        form::add_row(&mut values, list);
        let card = card(&tool, &values, &[], turn.strings());
        turn.replace_card(entry, Some(card));
    }
    Ok(())
}

pub async fn submit(turn: &mut Turn, name: &str, entry: u32, values: Vec<Pair>) -> Result<()> {
    let Some((tool, entry)) = open_form(turn, name, entry).await? else {
        // The gate says why a tool has gone; a form that another tab has submitted needs no answer.
        let is_gone = turn.shop.tools.get(name).is_none();
        return if is_gone { calling::press(turn, name, json!({})).await } else { Ok(()) };
    };
    let arguments = match form::arguments(&tool.spec.input_schema, &values, turn.strings()) {
        Ok(arguments) => arguments,
        Err(errors) => {
            let card = card(&tool, &values, &errors, turn.strings());
            turn.replace_card(entry, Some(card));
            return Ok(());
        }
    };
    let mut asked = calling::ask(turn, turn.visit.caller.asker, name, arguments);
    let verdict = asked.verdict(turn).await?;
    // After an error the form stays, so that a mistyped order id is mended and not typed again.
    let kept = calling::needs_mending(verdict.as_ref()).then(|| card(&tool, &values, &[], turn.strings()));
    turn.replace_card(entry, kept);
    calling::show_pressed(turn, asked, verdict).await
}

/// The tool and its form's entry, if that form is still on screen.
async fn open_form(turn: &Turn, name: &str, entry: u32) -> Result<Option<(Arc<Tool>, Entry)>> {
    let submit = ButtonCommand::Submit { tool: name.to_owned() }.encode();
    let is_form = |entry: &Entry| {
        entry.card.iter().flat_map(|card| &card.buttons).any(|button| button.action == submit)
    };
    Ok(turn.shop.tools.get(name).cloned().zip(turn.entry(entry).await?.filter(is_form)))
}

fn card(tool: &Tool, values: &[Pair], errors: &[Pair], strings: Strings) -> Card {
    let label = if tool.ruling.needs_confirmation() { "chat.review" } else { "chat.submit" };
    let mut card = fields(tool, &tool.spec.input_schema, values, errors, strings);
    card.buttons.push(ButtonCommand::Submit { tool: tool.name().to_owned() }.primary(strings.get(label)));
    card
}

/// The inputs for `schema`, with their errors and a button for each list that can grow.
pub(super) fn fields(
    tool: &Tool,
    schema: &Value,
    values: &[Pair],
    errors: &[Pair],
    strings: Strings,
) -> Card {
    let form = form::inputs(schema, values, errors, strings);
    let add_row = |list: Pair| {
        ButtonCommand::AddRow { tool: tool.name().to_owned(), list: list.name }.button(&list.value)
    };
    Card {
        title: tool.title(strings),
        inputs: form.inputs,
        cautions: errors
            .iter()
            .filter(|error| error.name.is_empty())
            .map(|error| error.value.clone())
            .collect(),
        buttons: form.lists.into_iter().map(add_row).collect(),
        ..Card::default()
    }
}
