//! Keeps the meaning of figures that are raised, lowered or struck out, which plain text would lose.

use dom_query::NodeRef;

use super::element::{is_named, names_money};
use super::style;

const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const LOWERED: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
/// How far from a number its currency is looked for.
const NEAR_CHARS: usize = 12;

/// `$19<sup>99</sup>` becomes $19.99, and the footnote in `$50<sup>1</sup>` becomes $50¹.
pub(super) fn rewrite(content: &NodeRef) {
    for styled in content.descendants().iter().filter(|node| node.has_name("span")) {
        if style::declares(&styled.attr_or("style", ""), "text-decoration", "line-through") {
            styled.rename("del");
        }
    }
    let texts: Vec<_> =
        content.descendants_it().filter(|node| node.is_text() && !node.text().trim().is_empty()).collect();
    for (index, node) in texts.iter().enumerate() {
        let text = node.text();
        let digits = text.trim();
        if digits.len() > 4 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            continue;
        }
        let is_inside =
            |test: &dyn Fn(&NodeRef) -> bool| node.ancestors_it(Some(3)).any(|above| test(&above));
        let is_raised = is_inside(&|above| {
            above.has_name("sup") || style::declares(&above.attr_or("style", ""), "vertical-align", "super")
        });
        let is_called_cents = is_inside(&|above| is_named(above, "cents cent fraction decimal decimals"));
        let is_set_apart = is_raised || is_called_cents || is_inside(&|above| above.has_name("small"));
        let may_be_cents = is_set_apart && digits.len() == 2 && !is_inside(&|above| is_note_link(above));
        if may_be_cents {
            let before = ending(&texts[..index]);
            let after: String = texts
                .get(index + 1)
                .map(|next| next.text().trim().chars().take(4).collect())
                .unwrap_or_default();
            let number = before.trim_end_matches(['.', ',']);
            let is_price = is_called_cents || names_money(&before) || names_money(&after);
            if is_price && number.ends_with(|c: char| c.is_ascii_digit()) {
                let mark = if number.len() < before.len() { "" } else { decimal_mark(number) };
                let whole = &texts[index - 1];
                whole.set_text(format!("{}{mark}{digits}", whole.text().trim_end()));
                node.set_text(&text[text.trim_end().len()..]);
                continue;
            }
        }
        if is_raised {
            node.set_text(shifted(&text, RAISED));
        } else if is_inside(&|above| above.has_name("sub")) {
            node.set_text(shifted(&text, LOWERED));
        }
    }
}

/// A link within the page, which by now is a `span` that has kept its `href`.
fn is_note_link(node: &NodeRef) -> bool {
    node.attr("href").is_some_and(|href| href.starts_with('#'))
}

/// The last few characters of `texts`.
fn ending(texts: &[NodeRef]) -> String {
    let joined: String =
        texts[texts.len().saturating_sub(3)..].iter().map(|node| node.text().to_string()).collect();
    let joined = joined.trim_end();
    joined[joined.char_indices().rev().nth(NEAR_CHARS).map_or(0, |(start, _)| start)..].to_owned()
}

/// A number whose thousands are set off with a point takes a comma.
fn decimal_mark(number: &str) -> &'static str {
    let above = number.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_point =
        above.strip_suffix('.').is_some_and(|above| above.ends_with(|c: char| c.is_ascii_digit()));
    match (has_point, number.len() - above.len()) {
        (true, 3) => ",",
        (true, _) => " ",
        (false, _) => ".",
    }
}

fn shifted(text: &str, digits: [char; 10]) -> String {
    text.chars().map(|c| c.to_digit(10).map_or(c, |digit| digits[digit as usize])).collect()
}
