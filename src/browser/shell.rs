//! What the loader lends the wasm. `www/shell.d.ts` describes each member.

use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, HtmlElement, HtmlInputElement, ShadowRoot};
use webnav_session::{Note, Record};

use super::{dom, json};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Shell;

    #[wasm_bindgen(method, getter)]
    fn shadow(this: &Shell) -> ShadowRoot;
    #[wasm_bindgen(method, getter)]
    pub fn server(this: &Shell) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn options(this: &Shell) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn lang(this: &Shell) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn profile(this: &Shell) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn signal(this: &Shell) -> AbortSignal;
    #[wasm_bindgen(method)]
    pub fn emit(this: &Shell, name: &str, detail: &JsValue);
    #[wasm_bindgen(method)]
    fn tell(this: &Shell, call: &Array);
    #[wasm_bindgen(method)]
    pub fn adopt(this: &Shell, token: &str, user: &str);
    #[wasm_bindgen(method)]
    pub fn leave(this: &Shell);
}

impl Shell {
    /// One of the elements that `www/loader/frame.ts` makes.
    pub fn part(&self, selector: &str) -> HtmlElement {
        self.shadow().query_selector(selector).ok().flatten().unwrap_throw().unchecked_into()
    }

    /// It is a text area, whose `value` is read and set as an input's is.
    pub fn text_box(&self) -> HtmlInputElement {
        self.part(".input").unchecked_into()
    }

    pub fn covers_page(&self) -> bool {
        dom::matches(&self.part(".panel"), ":modal")
    }

    pub fn tell_other_tabs(&self, note: Note, record: &Record) {
        let name = match note {
            Note::Advanced => "advanced",
            Note::Edited => "edited",
        };
        self.tell(&Array::of2(&name.into(), &json::write(record)));
    }

    /// Runs when the widget is destroyed.
    pub fn on_end(&self, end: impl FnOnce() + 'static) {
        let signal = self.signal();
        let listener = Closure::once_into_js(move || {
            // The loader keeps the signal, which would keep the whole wasm instance through this listener.
            signal.set_onabort(None);
            end();
        });
        self.signal().set_onabort(Some(listener.unchecked_ref()));
    }
}
