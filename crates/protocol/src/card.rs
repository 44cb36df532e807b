//! A card and its parts. All text is final: localised, formatted and to be shown as it is.
//!
//! Every address is either absolute (http, https, mailto or tel) or a `/path` that the widget resolves.

use serde::{Deserialize, Serialize};

use crate::{is_default, wire_struct};

wire_struct! {
    /// The parts are drawn in the order of the members.
    Card {
        tone: Tone,
        title: String,
        /// A short state beside the title, such as "Not sent".
        badge: String,
        subtitle: String,
        lines: Vec<Line>,
        total: Option<Field>,
        fields: Vec<Field>,
        timeline: Vec<Step>,
        products: Vec<Product>,
        options: Vec<Choice>,
        submit: Submit,
        inputs: Vec<Input>,
        /// Names a form that moves from entry to entry, as the basket does, so that what was typed into it
        /// follows. Without a key, typed values belong to this entry alone.
        form_key: String,
        cautions: Vec<String>,
        buttons: Vec<Button>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Login,
    /// A write that waits for the shopper.
    Confirm,
    Success,
    /// A write whose outcome nobody knows.
    Warning,
    Error,
    /// Cancelled, replaced or expired: kept for the record.
    Muted,
    #[default]
    #[serde(other)]
    Plain,
}

wire_struct! {
    Field {
        label: String,
        value: String,
    }
}

wire_struct! {
    /// One product in a basket or an order.
    Line {
        name: String,
        /// The SKU and the unit price.
        detail: String,
        image: String,
        /// Zero where it is not known.
        quantity: u32,
        amount: String,
        /// Buttons for one fewer and one more; their labels are accessible names.
        less: Option<Button>,
        more: Option<Button>,
    }
}

wire_struct! {
    Step {
        title: String,
        detail: String,
        time: String,
    }
}

wire_struct! {
    Product {
        name: String,
        desc: String,
        price: String,
        /// A `/path` is prefixed with `data-base-url`, as is `url`.
        image: String,
        /// A spec without a label is a plain phrase.
        specs: Vec<Field>,
        url: String,
        button: Option<Button>,
    }
}

wire_struct! {
    /// One radio button, with `{value}` and `{label}` already replaced.
    Choice {
        label: String,
        hint: String,
        /// Where submitting takes the host window. A `/path` resolves against the page's own origin.
        url: String,
        /// Without `url`, the shopper's next message.
        prompt: String,
    }
}

wire_struct! {
    /// The button under a card's options.
    Submit {
        label: String,
        new_tab: bool,
    }
}

wire_struct! {
    Input {
        name: String,
        label: String,
        kind: InputKind,
        required: bool,
        value: String,
        hint: String,
        /// Why the last submitted value was refused.
        error: String,
        /// For `Select`.
        choices: Vec<Field>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    Paragraph,
    /// Typed as text with a numeric keypad; the server reads it.
    Number,
    Email,
    Date,
    Select,
    /// Submits `true` or nothing.
    Checkbox,
    /// No control: the label heads the inputs that follow.
    Heading,
    /// No control: the value goes back with the others.
    Hidden,
    #[default]
    #[serde(other)]
    Text,
}

wire_struct! {
    /// A link when it has `url`; otherwise it sends `action`, or `prompt` as the shopper's message.
    Button {
        label: String,
        /// Opens a new tab. A `/path` is prefixed with `data-base-url`.
        url: String,
        /// Opaque to the widget, which sends it back with the card's input values.
        action: String,
        prompt: String,
        primary: bool,
    }
}
