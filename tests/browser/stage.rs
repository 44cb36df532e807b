use std::cell::RefCell;

use leptos::prelude::document;
use webnav_protocol::ChatRequest;
use webnav_widget::card::{Press, Stage};
use webnav_widget::dom::El;
use webnav_widget::link::Links;

/// Keeps what cards ask for.
pub struct Recorder {
    links: Links,
    pub asked: RefCell<Vec<(ChatRequest, Press)>>,
}

impl Stage for Recorder {
    fn string(&self, _: &str) -> &str {
        "label"
    }

    fn links(&self) -> &Links {
        &self.links
    }

    fn ask(&'static self, request: ChatRequest, press: Press) {
        self.asked.borrow_mut().push((request, press));
    }

    fn leave(&self) {}
}

pub fn links() -> Links {
    Links::new("https://page.example".into(), "https://shop.example/en/")
}

pub fn recorder() -> &'static Recorder {
    Box::leak(Box::new(Recorder { links: links(), asked: RefCell::default() }))
}

/// Focus and `change` events need a document.
pub fn attached(element: El) -> El {
    document().body().unwrap().append_child(&element).unwrap();
    element
}

pub fn texts(root: &El, selector: &str) -> Vec<String> {
    root.find_all(selector).iter().map(|found| found.text_content().unwrap()).collect()
}
