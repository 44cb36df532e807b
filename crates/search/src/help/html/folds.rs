//! Accordions and tabs: which hidden parts open, and the heading that each belongs under.

use std::collections::{HashMap, HashSet};

use dom_query::{Document, NodeId, NodeRef, Selection};

use super::element::{HEADINGS, is_heading, is_named, is_question, short_text};
use crate::help::MAX_TITLE_CHARS;

/// The attributes in which a control names what it opens.
const TARGETS: [&str; 6] =
    ["aria-controls", "data-bs-target", "data-target", "popovertarget", "data-tab", "href"];
/// Words in the class of a part that opens.
const PANEL_WORDS: &str = "accordion collapse collapsible tab tabs tabcontent pane answer more spoiler";
/// Words in the class of a control, or of what holds the control and its part.
const FOLD_WORDS: &str =
    "accordion collapse collapsible faq faqs question toggle toggler fold expand expander";

pub(super) struct Folds<'a> {
    hidden: &'a HashSet<NodeId>,
    targets: HashSet<String>,
}

impl<'a> Folds<'a> {
    pub fn new(document: &Document, hidden: &'a HashSet<NodeId>) -> Self {
        let mut ids = HashSet::new();
        for control in document.select("body *").nodes() {
            ids.extend(targets(control));
            // `onclick="open('returns')"`
            ids.extend(control.attr_or("onclick", "").split(['\'', '"', '#']).map(str::to_owned));
        }
        ids.remove("");
        Self { hidden, targets: ids }
    }

    /// Whether a visitor can bring a hidden element into view.
    pub fn can_open(&self, node: &NodeRef) -> bool {
        let is_marked = node.attr_or("hidden", "").eq_ignore_ascii_case("until-found")
            || matches!(&*node.attr_or("role", ""), "tabpanel" | "region")
            || ["x-show", "v-show", "x-collapse", "data-state"].iter().any(|name| node.has_attr(name))
            || node.id_attr().is_some_and(|id| self.targets.contains(&*id))
            || is_named(node, PANEL_WORDS);
        is_marked || node.prev_element_sibling().is_some_and(|above| self.opens(&above, node))
    }

    fn opens(&self, above: &NodeRef, node: &NodeRef) -> bool {
        let Some(label) = short_text(above, MAX_TITLE_CHARS) else { return false };
        if self.hidden.contains(&above.id) {
            return false;
        }
        let parts = || [*above].into_iter().chain(above.descendants_it());
        if parts().any(|part| part.has_attr("aria-expanded") && targets(&part).is_empty()) {
            return true;
        }
        let may_be_control = is_question(&label)
            || parts().any(|part| is_control(&part))
            || [Some(*above), node.parent()].iter().flatten().any(|part| is_named(part, FOLD_WORDS));
        // If an answer is in view too, the hidden one is an old answer.
        let starts_next_fold = |next: NodeRef| {
            is_heading(&next)
                || next.has_name("hr")
                || next.has_name("input")
                || short_text(&next, MAX_TITLE_CHARS)
                    .is_some_and(|text| text.is_empty() || is_question(&text))
                || (!above.has_name("p")
                    && next.node_name() == above.node_name()
                    && next.class() == above.class())
                || is_control(&next)
        };
        may_be_control && node.next_element_sibling().is_none_or(starts_next_fold)
    }
}

fn is_control(node: &NodeRef) -> bool {
    ["button", "summary", "label", "dt"].iter().any(|name| node.has_name(name))
        || node.has_attr("onclick")
        || &*node.attr_or("role", "") == "button"
        || node.attr("href").is_some_and(|href| &*href == "#" || href.starts_with("javascript:"))
}

fn targets(control: &NodeRef) -> Vec<String> {
    let mut ids = Vec::new();
    for name in TARGETS {
        let value = control.attr_or(name, "");
        if name != "href" || value.starts_with('#') {
            ids.extend(value.split_whitespace().map(|id| id.trim_start_matches('#').to_owned()));
        }
    }
    ids
}

/// Moves each tab's name to the top of its panel. In their row, all names would come before all panels.
pub(super) fn name_tabs(document: &Document) {
    let with_ids = document.select("[id]");
    let by_id: HashMap<_, _> =
        with_ids.nodes().iter().map(|node| (node.attr_or("id", "").to_string(), node)).collect();
    let tabs = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-tab], .tabs a, .tabs span[href], .tabs button";
    for tab in document.select(tabs).nodes() {
        if let Some(panel) = targets(tab).iter().find_map(|id| by_id.get(id))
            && let Some(name) = short_text(tab, MAX_TITLE_CHARS)
            && panel.id != tab.id
        {
            let heading = document.tree.new_element("h2");
            heading.set_text(name);
            panel.prepend_child(&heading);
            tab.remove_from_parent();
        }
    }
}

/// Makes a heading of each question in a folding FAQ.
pub(super) fn mark_questions(content: &Selection) {
    for control in content.select("summary, dt, button, [role=button], [aria-expanded], label").iter() {
        let node = &control.nodes()[0];
        if !heads_a_fold(node) {
            continue;
        }
        for icon in control.select("[aria-hidden=true], [class*=icon], i:empty").nodes() {
            if short_text(icon, MAX_TITLE_CHARS)
                .is_some_and(|text| !text.contains(' ') && !is_question(&text))
            {
                icon.remove_from_parent();
            }
        }
        let is_heading_already = is_heading(node) || control.select_single(HEADINGS).exists();
        if node.ancestors_it(Some(3)).any(|above| is_heading(&above)) {
            node.rename("span");
        } else if !is_heading_already {
            node.rename("h6");
        } else if node.has_name("button") {
            node.rename("div");
        }
    }
}

fn heads_a_fold(node: &NodeRef) -> bool {
    if node.has_name("summary") || node.has_name("dt") {
        return true;
    }
    let Some(label) = short_text(node, MAX_TITLE_CHARS) else { return false };
    let is_button = node.has_name("button");
    let is_marked = node.has_attr("aria-expanded") || node.has_attr("aria-controls");
    let is_followed_by_text = node.next_element_sibling().is_some_and(|next| !is_control(&next));
    let is_in_heading = node.parent().is_some_and(|parent| {
        is_heading(&parent) && short_text(&parent, MAX_TITLE_CHARS).as_ref() == Some(&label)
    });
    let is_in_fold = [Some(*node), node.parent()].iter().flatten().any(|part| is_named(part, FOLD_WORDS));
    (is_button && (is_marked || is_in_heading))
        || ((is_button || is_followed_by_text) && is_question(&label))
        || (is_followed_by_text && is_in_fold && !is_named(node, "answer content body panel"))
}
