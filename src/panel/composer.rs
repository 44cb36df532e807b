//! The loader's text box, adopted where it stands so that typing and composition carry on.

use leptos::prelude::*;

use super::Panel;
use crate::card::Stage;
use crate::dom::{icon_button, pixels};
use crate::widget::Widget;

impl Panel {
    pub fn fit_box(&self) {
        self.text_box.css("height", "");
        if !self.text_box.value().is_empty() && self.is_shown() {
            self.text_box.css("height", &pixels(self.text_box.scroll_height()));
        }
    }
}

impl Widget {
    pub(super) fn fill_composer(&'static self) {
        let text_box = self.panel.text_box.clone();
        text_box.attr("placeholder", self.string("placeholder")).on("input", |_| self.typed());
        let stop = icon_button("stop", self.string("stop"), "M8 8h8v8H8z")
            .attr("part", "stop")
            .on("click", |_| self.stop())
            .bind(|stop| {
                let idle = self.status.read().is_none();
                if idle {
                    self.panel.rescue_focus(stop);
                }
                stop.flag("hidden", idle);
            });
        _ = self.shell.part(".composer").insert_before(&stop, Some(&self.shell.part(".send")));
    }
}
