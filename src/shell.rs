//! What the loader lends the wasm. `www/shell.d.ts` describes each member.

use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, AddEventListenerOptions, Event, EventTarget, ShadowRoot};

use crate::dom::{El, callback};

#[wasm_bindgen]
extern "C" {
    pub type Shell;

    #[wasm_bindgen(method, getter)]
    fn shadow(this: &Shell) -> ShadowRoot;
    #[wasm_bindgen(method, getter)]
    pub fn signal(this: &Shell) -> AbortSignal;
    #[wasm_bindgen(method)]
    pub fn emit(this: &Shell, name: &str, detail: &JsValue);
    #[wasm_bindgen(method, js_name = tell)]
    fn tell_note(this: &Shell, note: &js_sys::Array);
    #[wasm_bindgen(method)]
    pub fn adopt(this: &Shell, token: &str, user: &str);
    #[wasm_bindgen(method)]
    pub fn leave(this: &Shell);
}

impl Shell {
    /// One of the loader's elements.
    pub fn part(&self, selector: &str) -> El {
        self.shadow().query_selector(selector).ok().flatten().unwrap_throw().into()
    }

    pub fn tell(&self, name: &str, first: &str, second: &str) {
        self.tell_note(&js_sys::Array::of3(&name.into(), &first.into(), &second.into()));
    }

    /// Listens to something of the page's, for as long as the widget is there.
    pub fn listen(&self, target: &EventTarget, name: &str, hear: impl Fn(Event) + 'static) {
        let options = AddEventListenerOptions::new();
        options.set_signal(&self.signal());
        let hear = callback(Box::new(hear));
        _ = target.add_event_listener_with_callback_and_add_event_listener_options(name, &hear, &options);
    }
}
