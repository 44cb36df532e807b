//! A conversation as the shopper saw it. Links work; buttons and inputs are only pictures of themselves.

use maud::{Markup, PreEscaped, html};
use webnav_protocol::{Button, Card, Entry, Field, InputKind, Mark, Product, Speaker, Tag, Tone};

use crate::conversation::Channel;
use crate::site::Site;

pub fn transcript(site: &Site, channel: Channel, entries: &[Entry]) -> Markup {
    let origin = Origin(&site.origins[0]);
    let mut shown: Vec<_> =
        entries.iter().filter(|entry| !entry.text.is_empty() || entry.card.is_some()).collect();
    shown.sort_by_key(|entry| entry.id);
    html! {
        ol.transcript {
            @for entry in shown {
                @let (class, speaker) = match entry.speaker {
                    Speaker::Assistant => ("assistant", "Assistant"),
                    Speaker::Shopper if channel == Channel::Agent => ("shopper", "Agent"),
                    Speaker::Shopper => ("shopper", "Shopper"),
                    Speaker::Person if entry.author.is_empty() => ("person", "Owner"),
                    Speaker::Person => ("person", entry.author.as_str()),
                    Speaker::Notice => ("remark", "Notice"),
                };
                li id={ "entry-" (entry.id) } class=(class) {
                    bdi.speaker { (speaker) }
                    @if !entry.text.is_empty() { div.bubble dir="auto" { (origin.text(&entry.text)) } }
                    @if let Some(card) = &entry.card { (origin.card(card)) }
                }
            }
        }
    }
}

/// The origin that a `/path` belongs to.
struct Origin<'a>(&'a str);

impl Origin<'_> {
    fn url(&self, address: &str) -> String {
        if address.starts_with('/') { format!("{}{address}", self.0) } else { address.to_owned() }
    }

    fn text(&self, marks: &[Mark]) -> Markup {
        let (mut out, mut open) = (String::new(), Vec::new());
        for mark in marks {
            let (element, attributes) = match mark {
                Mark::Text(text) => {
                    out += &escaped(text);
                    continue;
                }
                Mark::Close => {
                    out.extend(open.pop().map(end_tag));
                    continue;
                }
                Mark::Open(tag) => (element(*tag), String::new()),
                Mark::List(start) => ("ol", format!(r#" start="{start}""#)),
                Mark::Link(url) => {
                    ("a", format!(r#" href="{}" target="_blank" rel="noreferrer""#, escaped(&self.url(url))))
                }
            };
            out += &format!("<{element}{attributes}>");
            open.push(element);
        }
        out.extend(open.into_iter().rev().map(end_tag));
        PreEscaped(out)
    }

    fn card(&self, card: &Card) -> Markup {
        // Naming every part makes a new one fail to compile here until it is drawn.
        let Card {
            tone,
            title,
            badge,
            subtitle,
            lines,
            total,
            fields: rows,
            timeline,
            products,
            options,
            submit,
            inputs,
            cautions,
            buttons,
            form_key: _,
        } = card;
        let tone = match tone {
            Tone::Plain | Tone::Muted => "",
            Tone::Login | Tone::Confirm => "info",
            Tone::Success => "good",
            Tone::Warning => "warning",
            Tone::Error => "bad",
        };
        html! {
            div class={ "card " (tone) } dir="auto" {
                @if !title.is_empty() || !badge.is_empty() {
                    div.row {
                        strong { (title) }
                        @if !badge.is_empty() { span class={ "badge " (tone) } { (badge) } }
                    }
                }
                (muted(subtitle))
                @for line in lines {
                    div.row {
                        (self.image(&line.image))
                        div.grow { (line.name) " × " (line.quantity) (muted(&line.detail)) }
                        span { (line.amount) }
                    }
                }
                @if let Some(total) = total { div.row.total { span { (total.label) } strong { (total.value) } } }
                (fields(rows))
                @if !timeline.is_empty() {
                    ol.timeline { @for step in timeline { li { (step.title) (muted(&step.detail)) (muted(&step.time)) } } }
                }
                @if !products.is_empty() {
                    ul.products tabindex="0" aria-label="Products" { @for product in products { (self.product(product)) } }
                }
                @for choice in options { div.choice { (choice.label) (muted(&choice.hint)) } }
                @if !options.is_empty() { span.pill { (submit.label) } }
                @for input in inputs {
                    @match input.kind {
                        InputKind::Hidden => {}
                        InputKind::Heading => strong { (input.label) },
                        _ => div {
                            (muted(&input.label))
                            div.choice { (input.value) }
                            @if !input.error.is_empty() { p.notice.bad { (input.error) } }
                        },
                    }
                }
                @for caution in cautions { p.notice.warning { (caution) } }
                @if !buttons.is_empty() { div.buttons { @for button in buttons { (self.button(button)) } } }
            }
        }
    }

    fn product(&self, product: &Product) -> Markup {
        html! {
            li {
                (self.image(&product.image))
                @if product.url.is_empty() { strong { (product.name) } }
                @else { a href=(self.url(&product.url)) target="_blank" rel="noreferrer" { (product.name) } }
                (muted(&product.desc))
                (fields(&product.specs))
                span { (product.price) }
                @if let Some(button) = &product.button { (self.button(button)) }
            }
        }
    }

    fn image(&self, address: &str) -> Markup {
        html! { @if !address.is_empty() { img src=(self.url(address)) alt="" loading="lazy"; } }
    }

    fn button(&self, button: &Button) -> Markup {
        html! {
            @if button.url.is_empty() { span.pill { (button.label) } }
            @else { a.pill href=(self.url(&button.url)) target="_blank" rel="noreferrer" { (button.label) } }
        }
    }
}

fn fields(fields: &[Field]) -> Markup {
    html! { @for field in fields { div.row { span.muted { (field.label) } span { (field.value) } } } }
}

fn muted(text: &str) -> Markup {
    html! { @if !text.is_empty() { p.muted { (text) } } }
}

fn escaped(text: &str) -> String {
    html! { (text) }.into_string()
}

fn end_tag(element: &str) -> String {
    if matches!(element, "br" | "hr") { String::new() } else { format!("</{element}>") }
}

fn element(tag: Tag) -> &'static str {
    match tag {
        Tag::P => "p",
        Tag::H3 => "h3",
        Tag::Ul => "ul",
        Tag::Li => "li",
        Tag::Blockquote => "blockquote",
        Tag::Pre => "pre",
        Tag::Code => "code",
        Tag::Em => "em",
        Tag::Strong => "strong",
        Tag::Del => "del",
        Tag::Table => "table",
        Tag::Tr => "tr",
        Tag::Th => "th",
        Tag::Td => "td",
        Tag::Br => "br",
        Tag::Hr => "hr",
    }
}
