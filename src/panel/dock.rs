//! What sits between the log and the text box: suggestions, the basket, and trouble with the connection.

use leptos::prelude::*;
use webnav_protocol::Button;

use crate::card::button::button;
use crate::card::{Place, Press, Stage};
use crate::dom::{El, el, icon, icon_button, part, words};
use crate::widget::Widget;

const BAG: &str = "M5 8h14l1 12H4zM9 11V7a3 3 0 0 1 6 0v4";

impl Widget {
    pub(super) fn dock(&'static self) -> El {
        el("div", "dock")
            .child(el("div", "floating").child(self.panel.toasts.clone()).child(self.jump_button()))
            .child(self.problem_notice())
            .child(self.suggestions())
            .child(self.buttons(part("div", "basket"), &self.basket, BAG))
    }

    /// One row that scrolls, with a button that unfolds it until something is chosen.
    fn suggestions(&'static self) -> El {
        let unfold = icon_button("unfold", self.string("all_suggestions"), "M6 15l6-6 6 6");
        let set = move |unfold: &El, open| {
            _ = unfold.set_attribute("aria-expanded", if open { "true" } else { "false" })
        };
        set(&unfold, false);
        let (toggled, folded) = (unfold.clone(), unfold.clone());
        let menu = part("div", "menu")
            .attr("role", "group")
            .attr("aria-label", self.string("suggestions"))
            .on("click", move |_| set(&folded, false));
        el("div", "suggestions")
            .child(self.buttons(menu, &self.menu, ""))
            .child(unfold.on("click", move |_| set(&toggled, toggled.read("aria-expanded") == "false")))
    }

    fn buttons(
        &'static self,
        home: El,
        buttons: &'static ArcRwSignal<Vec<Button>>,
        outline: &'static str,
    ) -> El {
        home.bind(move |home| {
            let buttons = buttons.read();
            self.panel.rescue_focus(home);
            home.clear();
            home.flag("hidden", buttons.is_empty());
            for item in buttons.iter() {
                let item = button(item, Place { stage: self, entry: 0 }, Press::Once);
                home.add(item.maybe((!outline.is_empty()).then(|| icon(outline))));
            }
        })
    }

    fn jump_button(&'static self) -> El {
        icon_button("round", self.string("latest"), "M12 5v14M6 13l6 6 6-6")
            .on("click", |_| self.panel.follow())
            .bind(|jump| {
                let following = *self.panel.following.read();
                if following {
                    self.panel.rescue_focus(jump);
                }
                jump.flag("hidden", following);
            })
    }

    fn problem_notice(&'static self) -> El {
        el("div", "problem").attr("role", "alert").bind(|notice| {
            self.panel.rescue_focus(notice);
            notice.clear();
            if let Some(problem) = &*self.problem.read() {
                let retry = el("button", "button").text(self.string("retry")).on("click", |_| self.retry());
                notice.clone().maybe(words("p", "", problem)).child(retry).maybe(self.contact_link("button"));
            }
        })
    }
}
