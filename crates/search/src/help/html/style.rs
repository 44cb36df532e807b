//! Finds what CSS hides, in `style` attributes and in the page's own `<style>` elements.

use std::collections::HashSet;

use cssparser::{ParseError, Parser, Token};

const COMBINATORS: [char; 6] = [' ', '\n', '\t', '>', '+', '~'];

/// Each property and its value, in lower case and without `!important`.
fn declarations(style: &str) -> impl Iterator<Item = (String, String)> {
    style.split(';').filter_map(|declaration| {
        let (property, value) = declaration.split_once(':')?;
        let value = value.split('!').next().unwrap_or_default();
        Some((property.trim().to_ascii_lowercase(), value.trim().to_ascii_lowercase()))
    })
}

pub(super) fn declares(style: &str, property: &str, value: &str) -> bool {
    declarations(style).any(|(name, given)| name.starts_with(property) && given.contains(value))
}

/// Opacity does not count, because pages that fade in start with none.
pub(super) fn hides(style: &str) -> bool {
    let is_far_away = |length: &str| {
        length.trim_end_matches(char::is_alphabetic).parse::<f32>().is_ok_and(|length| length <= -999.0)
    };
    let last_display = declarations(style).filter(|(property, _)| property == "display").last();
    last_display.is_some_and(|(_, value)| value == "none")
        || declarations(style).any(|(property, value)| match &*property {
            "visibility" => value == "hidden",
            "left" | "top" | "text-indent" | "margin-left" => is_far_away(&value),
            _ => false,
        })
}

pub(super) fn shows(style: &str) -> bool {
    !hides(style)
        && declarations(style).any(|(property, _)| property == "display" || property == "visibility")
}

#[derive(Default)]
pub(super) struct Sheet {
    hiding: Vec<String>,
    /// The classes and ids, as `.a` and `#b`, that some rule shows: when open, or on some screens.
    shown: HashSet<String>,
}

impl Sheet {
    pub fn add(&mut self, css: &str) {
        self.add_rules(&mut Parser::new(css), false);
    }

    /// The selectors that hide something which no other rule shows. A theme has rules for all its pages,
    /// so those that need a class or an id which is not `on_page` are left out.
    pub fn hiding(&self, on_page: &HashSet<String>) -> impl Iterator<Item = &str> {
        self.hiding.iter().map(String::as_str).filter(|selector| {
            // A rule with a state, such as `:not(.open)`, hides only in that state.
            !selector.contains([':', '['])
                && selector.split(COMBINATORS).flat_map(subject_names).all(|name| on_page.contains(name))
                && !subject_names(selector).any(|name| self.shown.contains(name))
        })
    }

    pub fn may_show_class(&self, class: &str) -> bool {
        self.shown.contains(&format!(".{class}"))
    }

    fn add_rules(&mut self, parser: &mut Parser, is_conditional: bool) {
        parser.skip_whitespace();
        let mut start = parser.position();
        loop {
            let end = parser.position();
            match parser.next() {
                Ok(Token::CurlyBracketBlock) => {
                    let prelude = parser.slice(start..end).trim();
                    _ = parser.parse_nested_block(|block| {
                        self.add_rule(prelude, block, is_conditional);
                        Ok::<_, ParseError<()>>(())
                    });
                }
                Ok(Token::Semicolon) => {}
                Ok(_) => continue,
                Err(_) => return,
            }
            parser.skip_whitespace();
            start = parser.position();
        }
    }

    fn add_rule(&mut self, prelude: &str, block: &mut Parser, is_conditional: bool) {
        if prelude.starts_with('@') {
            let is_for_print = prelude.contains("print") && !prelude.contains("screen");
            if !is_for_print {
                self.add_rules(block, true);
            }
            return;
        }
        block.skip_whitespace();
        let start = block.position();
        while block.next().is_ok() {}
        let (style, selectors) = (block.slice_from(start), prelude.split(',').map(str::trim));
        if shows(style) {
            self.shown.extend(selectors.flat_map(subject_names).map(str::to_owned));
        } else if hides(style) && !is_conditional {
            self.hiding.extend(selectors.map(str::to_owned));
        }
    }
}

/// The classes and ids of the element that a selector styles: `.b` and `.c` in `.a > p.b.c`.
fn subject_names(selector: &str) -> impl Iterator<Item = &str> {
    let subject = selector.rsplit(COMBINATORS).next().unwrap_or_default();
    subject.match_indices(['.', '#']).map(move |(start, _)| {
        let length = subject[start + 1..].find(['.', '#', ':', '[', ')']);
        &subject[start..length.map_or(subject.len(), |length| start + 1 + length)]
    })
}
