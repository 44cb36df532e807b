//! What a form sent, and the controls that show it again.
//!
//! A page draws its form from a [`FormValues`]: one made of the stored values at first, and the one that was
//! posted after a refusal, so that nothing has to be typed twice.

use axum::Form;
use axum::extract::{FromRequest, Request};
use maud::{Markup, Render, html};

use super::problem::Problem;

/// The fields of a posted form or, on a GET, of the query.
#[derive(Clone, Default)]
pub struct FormValues(Vec<(String, String)>);

impl<S: Send + Sync> FromRequest<S> for FormValues {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let Form(fields) =
            Form::<Vec<(String, String)>>::from_request(request, state).await.map_err(|refusal| {
                Problem::new(refusal.status(), "This form cannot be read", refusal.body_text())
            })?;
        Ok(Self(fields.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n"))).collect()))
    }
}

impl FormValues {
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    /// Every value of a field, exactly as it was sent.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Whether a checkbox with this name and value is ticked.
    pub fn has(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|own| own == value)
    }

    /// The field without the space around it; empty when it is missing.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default().trim()
    }

    /// The lines of a field that are not blank.
    pub fn lines(&self, name: &str) -> Vec<String> {
        self.get(name).lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    pub fn input<'a>(&'a self, name: &'a str, label: &'a str) -> Input<'a> {
        let (value, control) = (self.get(name), Control::Line("text"));
        Input { name, label, value, control, hint: "", placeholder: "", autocomplete: "off", required: false }
    }

    /// An on-off control, which is on when the field `name` has `value`.
    pub fn switch(&self, name: &str, value: &str, label: impl Render) -> Markup {
        let is_on = self.has(name, value);
        html! { label.check { input type="checkbox" role="switch" name=(name) value=(value) checked[is_on]; span { (label) } } }
    }

    /// One of a few values, each given with its label.
    pub fn segments(&self, name: &str, label: &str, choices: &[(&str, &str)]) -> Markup {
        html! {
            fieldset.field {
                legend { (label) }
                div.segments {
                    @for (value, label) in choices {
                        label { input type="radio" name=(name) value=(value) checked[self.get(name) == *value]; (label) }
                    }
                }
            }
        }
    }
}

enum Control<'a> {
    Line(&'a str),
    Rows(u8),
    Select(&'a [(&'a str, &'a str)]),
}

/// A control with its label and hint.
pub struct Input<'a> {
    name: &'a str,
    label: &'a str,
    value: &'a str,
    control: Control<'a>,
    hint: &'a str,
    placeholder: &'a str,
    autocomplete: &'a str,
    required: bool,
}

impl<'a> Input<'a> {
    /// The input's `type`.
    pub fn kind(self, kind: &'a str) -> Self {
        Self { control: Control::Line(kind), ..self }
    }

    /// A secret, which is never sent back to the browser.
    pub fn password(self, autocomplete: &'a str) -> Self {
        Self { value: "", autocomplete, ..self.kind("password") }
    }

    pub fn autocomplete(self, autocomplete: &'a str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn rows(self, rows: u8) -> Self {
        Self { control: Control::Rows(rows), ..self }
    }

    /// Each choice is a value and its label.
    pub fn select(self, choices: &'a [(&'a str, &'a str)]) -> Self {
        Self { control: Control::Select(choices), ..self }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn placeholder(self, placeholder: &'a str) -> Self {
        Self { placeholder, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }
}

impl Render for Input<'_> {
    fn render(&self) -> Markup {
        let &Self { name, value, required, .. } = self;
        let id = format!("field-{name}");
        let hint = (!self.hint.is_empty()).then(|| format!("hint-{name}"));
        let placeholder = Some(self.placeholder).filter(|text| !text.is_empty());
        html! {
            div.field {
                label for=(id) { (self.label) }
                @match self.control {
                    Control::Line(kind) => {
                        input id=(id) type=(kind) name=(name) value=(value) required[required] dir="auto"
                            placeholder=[placeholder] autocomplete=(self.autocomplete) aria-describedby=[&hint];
                    }
                    Control::Rows(rows) => {
                        textarea id=(id) name=(name) rows=(rows) required[required] dir="auto"
                            placeholder=[placeholder] aria-describedby=[&hint] { (value) }
                    }
                    Control::Select(choices) => {
                        select id=(id) name=(name) aria-describedby=[&hint] {
                            @for (choice, label) in choices { option value=(choice) selected[*choice == value] { (label) } }
                        }
                    }
                }
                @if let Some(id) = &hint { p.hint id=(id) { (self.hint) } }
            }
        }
    }
}
