//! Who is answering, and the menu of what can be done with the conversation.

use wasm_bindgen::JsCast;
use web_sys::FocusEvent;

use crate::card::Stage;
use crate::dom::{El, el, icon, part};
use crate::widget::Widget;

impl Widget {
    pub(super) fn fill_header(&'static self) {
        let role = self.string(if self.profile.ai { "ai" } else { "guided" });
        self.shell.part(".heading").add(part("div", "subtitle").text(role));
        if let Some(logo) = self.links.image(&self.profile.logo) {
            self.shell.part(".avatar").add(logo.attr("class", "logo").attr("part", "logo"));
        }
        let close = self.shell.part(".close");
        _ = self.shell.part(".header").insert_before(&self.more_menu(), Some(&close));
    }

    fn more_menu(&'static self) -> El {
        let opener = el("summary", "").attr("aria-label", self.string("more"));
        let menu = el("details", "more").child(opener.clone().child(icon("M5 12h.01M12 12h.01M19 12h.01")));
        let item = |key| el("button", "").text(self.string(key));
        // Safari gives a clicked button no focus, so the list takes it and the menu stays open for the click.
        let items = el("div", "items")
            .attr("tabindex", "-1")
            .child(item("start_over").on("click", |_| self.start_over()))
            .maybe(self.contact_link(""))
            .child(item("delete").attr("class", "refused").on("click", |_| self.delete()));
        let (chosen, left) = (menu.clone(), menu.clone());
        let items = items.on("click", move |_| {
            chosen.flag("open", false);
            opener.focus_in_place();
        });
        menu.child(items).on("focusout", move |event| {
            let next = event.unchecked_ref::<FocusEvent>().related_target();
            if !left.contains(next.as_ref().map(JsCast::unchecked_ref)) {
                left.flag("open", false);
            }
        })
    }

    pub(super) fn contact_link(&self, class: &str) -> Option<El> {
        let (anchor, host) = self.links.anchor(class, &self.profile.contact_url)?;
        Some(anchor.text(self.string("contact")).maybe(host))
    }
}
