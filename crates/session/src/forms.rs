//! What the shopper has typed into cards. A typed value wins over the one that the server sent, and lasts
//! for as long as its form is in the transcript.

use webnav_protocol::{Input, InputKind, Pair, is_default, wire_struct};

use crate::{Note, Session};

wire_struct! {
    TypedValue {
        /// See [`form_of`].
        form: String,
        name: String,
        value: String,
    }
}

/// Names the form in an entry, given its card's `form_key`.
pub fn form_of(entry: u32, form_key: &str) -> String {
    if form_key.is_empty() { format!("#{entry}") } else { form_key.into() }
}

impl Session {
    pub fn typed(&self, form: &str, name: &str) -> Option<&str> {
        let typed = self.record.typed.iter().find(|typed| typed.form == form && typed.name == name)?;
        Some(&typed.value)
    }

    /// What an input shows, which is also what it sends.
    pub fn value<'a>(&'a self, form: &str, input: &'a Input) -> &'a str {
        let value = self.typed(form, &input.name).unwrap_or(&input.value);
        match input.kind {
            InputKind::Hidden => &input.value,
            InputKind::Select if input.choices.iter().all(|choice| choice.value != value) => "",
            _ => value,
        }
    }

    /// What a press on a card with these inputs sends.
    pub fn values(&self, form: &str, inputs: &[Input]) -> Vec<Pair> {
        let mut values = Vec::new();
        for input in inputs {
            let value = self.value(form, input);
            let is_unticked = input.kind == InputKind::Checkbox && value != "true";
            if input.kind != InputKind::Heading && !is_unticked {
                values.push(Pair { name: input.name.clone(), value: value.into() });
            }
        }
        values
    }

    pub(crate) fn type_into_form(&mut self, typed: TypedValue) {
        self.record.typed.retain(|other| other.form != typed.form || other.name != typed.name);
        self.record.typed.push(typed);
        self.touch();
        self.tell_other_tabs(Note::Edited);
    }

    /// Runs only between turns, because a turn that moves the basket first hides its old card.
    pub(crate) fn forget_closed_forms(&mut self) {
        let seen = &self.progress.seen;
        self.record.typed.retain(|typed| seen.iter().any(|seen| seen.form.as_ref() == Some(&typed.form)));
    }
}
