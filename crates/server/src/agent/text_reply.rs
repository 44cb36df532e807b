//! Entries and cards as text for an agent, which has no buttons and so is told what to send instead.

use serde_json::{Value, json};
use webnav_cards::{markdown, plain_text};
use webnav_protocol::{Button, Card, Entry, Field, MAX_MESSAGE_CHARS, Mark, Speaker, Tone};

use crate::base::clock::MINUTE;
use crate::button::ButtonCommand;
use crate::shop::confirmation::{Confirmation, LIFETIME};
use crate::shop::{CREATE_ORDER, LIST_PRODUCTS, Shop, Tool};

pub(super) const HOW_TO_CALL: &str = r#"To call a tool, send only {"tool": NAME, "arguments": {…}}."#;
pub(super) const PASSED_ON: &str = "Your message is in the inbox of the shop's staff. \
                         Their reply comes with the answer to your next message.";

pub(super) fn wrong_length() -> String {
    format!("Your message was not kept: it must have from 1 to {MAX_MESSAGE_CHARS} characters.")
}

pub(super) fn command(button: &Button) -> Option<ButtonCommand> {
    serde_json::from_str(&button.action).ok()
}

/// A signed reply's text, a paragraph at a time.
pub(super) struct Reply<'a> {
    shop: &'a Shop,
    paragraphs: Vec<String>,
}

impl<'a> Reply<'a> {
    pub fn new(shop: &'a Shop) -> Self {
        Self { shop, paragraphs: Vec::new() }
    }

    pub fn text(&self) -> String {
        self.paragraphs.join("\n\n")
    }

    pub fn is_empty(&self) -> bool {
        self.paragraphs.is_empty()
    }

    pub fn say(&mut self, paragraph: &str) {
        let paragraph = paragraph.trim();
        if !paragraph.is_empty() {
            self.paragraphs.push(paragraph.to_owned());
        }
    }

    pub fn entry(&mut self, mut entry: Entry) {
        for mark in &mut entry.text {
            if let Mark::Link(url) = mark {
                self.make_absolute(url);
            }
        }
        let text = markdown::plain_text(&entry.text);
        match entry.speaker {
            Speaker::Shopper => return,
            Speaker::Person => self.say(&format!("The shop's staff wrote: {text}")),
            Speaker::Assistant | Speaker::Notice => self.say(&text),
        }
        if let Some(card) = entry.card {
            self.card(card);
        }
    }

    /// The code comes after the action, so that a reply that is cut short never has the code without
    /// the action.
    pub fn offer(&mut self, card: Card, write: &Confirmation, code: &str) {
        self.card(Card { subtitle: String::new(), ..card });
        self.say(&format!(
            "Nothing has been sent yet. The exact action is:\n{}\n\
             It runs once if, within {} minutes, you send only: confirm {code}\n\
             To drop it, send: cancel {code}",
            call(&write.tool, &write.arguments),
            LIFETIME / MINUTE,
        ));
    }

    fn card(&mut self, mut card: Card) {
        let commands: Vec<_> = card.buttons.iter().filter_map(command).collect();
        if commands.iter().any(|command| matches!(command, ButtonCommand::SendToPerson)) {
            return self.say(PASSED_ON);
        }
        for product in &mut card.products {
            if let Some(ButtonCommand::Add { sku }) = product.button.as_ref().and_then(command) {
                product.specs.insert(0, Field { label: "sku".to_owned(), value: sku });
            }
            self.make_absolute(&mut product.url);
        }
        let options = card.options.iter_mut().map(|option| &mut option.url);
        options
            .chain(card.buttons.iter_mut().map(|button| &mut button.url))
            .for_each(|url| self.make_absolute(url));
        self.say(&plain_text(&card));
        if card.tone == Tone::Login {
            self.say("The shop does not take your DID as a customer for this.");
        }
        for button in card.buttons.iter().filter(|button| !button.prompt.is_empty()) {
            self.say(&format!("{}: send \"{}\"", button.label, button.prompt));
        }
        for command in commands {
            match command {
                ButtonCommand::Open { tool, .. } | ButtonCommand::Submit { tool } => {
                    self.describe_named(&tool)
                }
                ButtonCommand::Browse { .. } => self.describe_named(LIST_PRODUCTS),
                ButtonCommand::Basket | ButtonCommand::Checkout => self.describe_named(CREATE_ORDER),
                ButtonCommand::Call { tool, arguments } => {
                    self.say(&format!("You can send: {}", call(&tool, &arguments)))
                }
                ButtonCommand::Again(_) => self.say("For a new code, send the same call again."),
                _ => {}
            }
        }
    }

    fn make_absolute(&self, url: &mut String) {
        if url.starts_with('/') {
            url.insert_str(0, &self.shop.site.origins[0]);
        }
    }

    fn describe_named(&mut self, name: &str) {
        self.shop.tools.get(name).into_iter().for_each(|tool| self.describe(tool));
    }

    pub fn describe(&mut self, tool: &Tool) {
        let kind = if tool.ruling.needs_confirmation() { "needs your confirmation" } else { "only reads" };
        let about = format!("Tool {} ({kind}). {}", tool.name(), tool.spec.description);
        self.say(&format!("{}\nSchema of its arguments: {}", about.trim_end(), tool.spec.input_schema));
    }

    /// Ends the reply with the names of the tools and how to call them.
    pub fn name_tools(&mut self) {
        let names: Vec<_> = self.shop.tools.enabled().map(|tool| tool.name()).collect();
        if !names.is_empty() {
            self.say(&format!(
                "{HOW_TO_CALL} Tools: {}. Send \"tools\" for their arguments.",
                names.join(", ")
            ));
        }
    }
}

fn call(tool: &str, arguments: &Value) -> Value {
    json!({ "tool": tool, "arguments": arguments })
}
