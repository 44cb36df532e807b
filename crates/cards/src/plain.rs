//! A card as text, for models and visiting agents.

use webnav_protocol::{Card, Field, InputKind};

/// Everything that the card says, a line for each part. Products and options are numbered, so that
/// "the second one" means something, and keep their links.
pub fn plain_text(card: &Card) -> String {
    // Every member is named, so that a new part of a card does not compile until it has its text.
    let Card {
        tone: _,
        title,
        badge,
        subtitle,
        lines: items,
        total,
        fields,
        timeline,
        products,
        options,
        submit: _,
        inputs,
        cautions,
        buttons,
        form_key: _,
    } = card;
    let mut lines = vec![joined(&[title, badge], " · "), subtitle.clone()];
    for line in items {
        let name = match line.quantity {
            0 => line.name.clone(),
            quantity => format!("{quantity} × {}", line.name),
        };
        lines.push(format!("- {}", joined(&[&name, &line.detail, &line.amount], " · ")));
    }
    lines.extend(total.iter().chain(fields).map(labelled));
    for step in timeline {
        lines.push(format!("- {}", joined(&[&step.time, &step.title, &step.detail], " · ")));
    }
    for (number, product) in (1..).zip(products) {
        let specs = product.specs.iter().map(labelled).collect::<Vec<_>>().join("; ");
        let parts = [&product.name, &product.price, &product.desc, &specs, &product.url];
        lines.push(format!("{number}. {}", joined(&parts, " · ")));
    }
    for (number, option) in (1..).zip(options) {
        let prompt = if option.prompt == option.label { &String::new() } else { &option.prompt };
        lines.push(format!(
            "{number}. {}",
            joined(&[&option.label, &option.hint, &option.url, prompt], " · ")
        ));
    }
    for input in inputs.iter().filter(|input| input.kind != InputKind::Hidden) {
        lines.push(joined(&[&input.label, &joined(&[&input.value, &input.error], " · ")], ": "));
    }
    lines.extend(cautions.iter().cloned());
    let links = buttons.iter().filter(|button| !button.url.is_empty());
    lines.extend(links.map(|button| joined(&[&button.label, &button.url], ": ")));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

fn labelled(field: &Field) -> String {
    joined(&[&field.label, &field.value], ": ")
}

/// The parts that are not empty.
pub(crate) fn joined(parts: &[&String], separator: &str) -> String {
    parts.iter().filter(|part| !part.is_empty()).map(|part| part.as_str()).collect::<Vec<_>>().join(separator)
}
