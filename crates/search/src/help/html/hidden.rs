//! Removes the text that no visitor can see. What a click reveals stays.

use std::collections::HashSet;

use dom_query::{Document, NodeId, NodeRef};

use super::folds::Folds;
use super::style::{self, Sheet};

/// What the common CSS frameworks and themes call it. Their style sheets are not fetched.
const HIDING_CLASSES: [&str; 7] =
    ["hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible", "uk-hidden"];
const SCREEN_READER_CLASSES: [&str; 5] =
    ["sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "a-offscreen"];

/// Each selector is tried on each element, so a vast page has only its first rules applied.
const MAX_SELECTOR_TRIES: usize = 500_000;

pub(super) fn remove(document: &Document) {
    let mut sheet = Sheet::default();
    for css in document.select("style:not([media=print], noscript *)").nodes() {
        sheet.add(&css.text());
    }
    let elements = document.select("body *");
    let names = document.select("[class], [id]").nodes().iter().flat_map(selector_names).collect();
    let selectors = sheet.hiding(&names).take(MAX_SELECTOR_TRIES / (elements.length() + 1));
    let selections = selectors.filter_map(|selector| document.try_select(selector));
    let mut hidden: HashSet<NodeId> = HashSet::new();
    for selection in selections {
        let not_shown_inline =
            selection.nodes().iter().filter(|node| !style::shows(&node.attr_or("style", "")));
        hidden.extend(not_shown_inline.map(|node| node.id));
    }
    hidden.extend(elements.nodes().iter().filter(|node| hides_itself(node, &sheet)).map(|node| node.id));

    // Some pages hide all their content until a script has run.
    for content in ["main", "h1"].map(|name| document.select(name)) {
        if let [only] = content.nodes() {
            if only.has_name("main") {
                hidden.remove(&only.id);
            }
            only.ancestors_it(None).for_each(|wrapper| _ = hidden.remove(&wrapper.id));
        }
    }
    let folds = Folds::new(document, &hidden);
    let for_good: Vec<_> =
        elements.nodes().iter().filter(|node| hidden.contains(&node.id) && !folds.can_open(node)).collect();
    for node in for_good {
        // An empty cell keeps the others under their headers.
        if node.has_name("td") || node.has_name("th") {
            node.remove_children();
        } else {
            node.remove_from_parent();
        }
    }
}

fn selector_names(node: &NodeRef) -> Vec<String> {
    let classes = node.attr_or("class", "");
    classes
        .split_whitespace()
        .map(|class| format!(".{class}"))
        .chain(node.id_attr().map(|id| format!("#{id}")))
        .collect()
}

fn hides_itself(node: &NodeRef, sheet: &Sheet) -> bool {
    let inline = node.attr_or("style", "");
    if style::shows(&inline) {
        return false;
    }
    let classes = node.attr_or("class", "");
    let has_any = |wanted: &[&str]| classes.split_whitespace().any(|class| wanted.contains(&class));
    let is_shown_again = || classes.split_whitespace().any(|class| shows_on_some_screens(class, sheet));
    // In a table, such text says what an icon means.
    let explains_icon =
        || node.ancestors_it(Some(3)).any(|above| above.has_name("td") || above.has_name("th"));
    node.has_attr("hidden")
        || style::hides(&inline)
        || (has_any(&HIDING_CLASSES) && !is_shown_again())
        || (has_any(&SCREEN_READER_CLASSES) && !explains_icon())
}

/// Tailwind's `md:block`, Bootstrap's `d-md-block`, or a hiding class that the page's own CSS undoes.
fn shows_on_some_screens(class: &str, sheet: &Sheet) -> bool {
    let is_display = |end: &str| {
        ["block", "flex", "grid", "inline", "table", "visible"].iter().any(|word| end.starts_with(word))
    };
    let tailwind = class.rsplit_once(':').filter(|(when, _)| *when != "print");
    let bootstrap =
        class.strip_prefix("d-").and_then(|rest| rest.split_once('-')).filter(|(when, _)| *when != "print");
    tailwind.or(bootstrap).is_some_and(|(_, display)| is_display(display))
        || (HIDING_CLASSES.contains(&class) && sheet.may_show_class(class))
}
